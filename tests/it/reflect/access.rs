//! Which bindings an entry point uses, and how.

use super::{bind, function, module};
use spirv_ops::{Module, reflect::Reflection};

/// For each entry point, each binding that it uses with `r`, `w` and `a`: `0r 2rwa`.
fn uses(reflection: &Reflection) -> Vec<String> {
    let entries = reflection.entry_points.iter().map(|entry| {
        let uses = entry.bindings.iter().map(|used| {
            let flags = [
                (used.access.read, 'r'),
                (used.access.write, 'w'),
                (used.access.atomic, 'a'),
            ];
            let letters: String = flags.iter().filter(|it| it.0).map(|it| it.1).collect();
            format!("{}{letters}", used.binding)
        });
        uses.collect::<Vec<_>>().join(" ")
    });
    entries.collect()
}

const RESOURCES: &str = "
    %block = OpTypeStruct %u32
    %to_block = OpTypePointer StorageBuffer %block
    %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
    %to_image = OpTypePointer UniformConstant %image
    %to_u32 = OpTypePointer StorageBuffer %u32
    %local_image = OpTypePointer Function %image
    %private_image = OpTypePointer Private %image
    %scene = OpTypeAccelerationStructureKHR
    %to_scene = OpTypePointer UniformConstant %scene
    %origin = OpConstantNull %uvec2
    %nothing = OpConstantNull %block
    %a = OpVariable %to_block StorageBuffer
    %b = OpVariable %to_block StorageBuffer
    %c = OpVariable %to_image UniformConstant
    %d = OpVariable %to_image UniformConstant
    %e = OpVariable %to_scene UniformConstant
    %kept = OpVariable %private_image Private
    %takes_two = OpTypeFunction %void %to_block %to_block
    %gives_one = OpTypeFunction %to_block %to_block";

const LIBRARY: &str = "
    %copy = OpFunction %void None %takes_two
    %to = OpFunctionParameter %to_block
    %from = OpFunctionParameter %to_block
    %copy_start = OpLabel
    OpCopyMemory %to %from
    OpReturn
    OpFunctionEnd
    %same = OpFunction %to_block None %gives_one
    %given = OpFunctionParameter %to_block
    %same_start = OpLabel
    OpReturnValue %given
    OpFunctionEnd
    %imported = OpFunction %to_block None %gives_one
    %lost = OpFunctionParameter %to_block
    OpFunctionEnd
    %paint = OpFunction %void None %fn
    %paint_start = OpLabel
    %canvas = OpLoad %image %kept
    OpImageWrite %canvas %origin %one
    OpReturn
    OpFunctionEnd";

/// One entry point for each body. `%a` to `%e` are the bindings 0 to 4.
fn uses_of(bodies: &[&str]) -> Vec<String> {
    let mut head = String::from("%debug = OpExtInstImport \"NonSemantic.Notes\"\n");
    let mut rest = String::from(RESOURCES);
    for (index, body) in bodies.iter().enumerate() {
        head += &format!("OpEntryPoint GLCompute %main{index} \"main{index}\"\n");
        rest += &function(&format!("main{index}"), body);
    }
    head.extend(
        ["a", "b", "c", "d", "e"]
            .into_iter()
            .zip(0..)
            .map(|(name, at)| bind(name, at)),
    );
    head += "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0";
    uses(&module(&head, &(rest + LIBRARY)).reflect().unwrap())
}

#[test]
fn use_through_an_argument_a_texel_pointer_and_an_atomic_counts() {
    let text = include_str!("../../fixtures/reflect/reflect_indirect_use.spvasm");
    let reflection = Module::from_assembly(text).unwrap().reflect().unwrap();
    assert_eq!(uses(&reflection), ["0", "1rwa 2rwa"]);
    assert_eq!(reflection.bindings.len(), 4);
}

#[test]
fn callers_of_one_function_are_told_apart() {
    let forth = "%x = OpFunctionCall %void %copy %a %b";
    let back = "%y = OpFunctionCall %void %copy %b %a";
    assert_eq!(uses_of(&[forth, back, ""]), ["0w 1r", "0r 1w", ""]);
}

#[test]
fn pointers_and_images_are_followed_wherever_they_go() {
    for (body, expected) in [
        (
            "%p = OpSelect %to_block %true %a %b\nOpStore %p %nothing",
            "0w 1w",
        ),
        (
            "%p = OpFunctionCall %to_block %same %b\n%v = OpLoad %block %p",
            "1r",
        ),
        ("%p = OpFunctionCall %to_block %imported %a", "0rw"),
        (
            "%p = OpAccessChain %to_u32 %a %zero\nOpAtomicStore %p %one %zero %one",
            "0wa",
        ),
        (
            "%n = OpArrayLength %u32 %a 0\n%note = OpExtInst %void %debug 1 %b",
            "0",
        ),
        ("%i = OpLoad %image %c\nOpImageWrite %i %origin %one", "2w"),
        (
            "%s = OpLoad %scene %e
             OpTraceRayKHR %s %one %one %one %one %one %one %one %one %one %one",
            "4r",
        ),
        (
            "%holder = OpVariable %local_image Function
             %i = OpLoad %image %d
             OpStore %holder %i
             %j = OpLoad %image %holder
             %texel = OpImageRead %u32 %j %origin",
            "3r",
        ),
        (
            "%i = OpLoad %image %c\nOpStore %kept %i\n%x = OpFunctionCall %void %paint",
            "2w",
        ),
        (
            "OpBranch %loop
             %loop = OpLabel
             %p = OpPhi %to_block %a %main0_start %later %loop
             OpStore %p %nothing
             %later = OpCopyObject %to_block %b
             OpBranchConditional %true %loop %end
             %end = OpLabel",
            "0w 1w",
        ),
        (
            "%v = OpLoad %block %a\n%again = OpFunctionCall %void %main0",
            "0r",
        ),
    ] {
        assert_eq!(uses_of(&[body]), [expected], "{body}");
    }
}
