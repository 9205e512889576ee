//! The rarer forms that MLIR's parser takes, and the text of earlier releases.

use super::{all_of, fixtures, in_function, in_module, instructions, parse, reprint};
use spirv_ops::{Module, mlir, spec::Opcode};

/// A file of `forms/`. Its first line says what it must become.
fn form(name: &str) -> Module {
    let all = fixtures("forms");
    let (_, text) = all
        .iter()
        .find(|(path, _)| path.file_stem().unwrap() == name)
        .unwrap();
    parse(text)
}

fn count(module: &Module, opcode: Opcode) -> usize {
    all_of(module, opcode).len()
}

#[test]
fn every_form_is_read_and_its_text_is_stable() {
    for (path, text) in fixtures("forms") {
        let printed = reprint(&text);
        assert_eq!(reprint(&printed), printed, "{path:?}");
    }
}

#[test]
fn stored_texts_mean_what_they_did() {
    for (path, text) in fixtures("stored") {
        let name = path.file_name().unwrap().to_str().unwrap();
        let name = format!("{}.mlir", name.split('.').next().unwrap());
        let all = super::all_fixtures();
        match all.iter().find(|(path, _)| path.ends_with(&name)) {
            Some((_, current)) => assert_eq!(reprint(&reprint(&text)), *current, "{path:?}"),
            None => assert_eq!(count(&parse(&text), Opcode::TypeStruct), 6, "{path:?}"),
        }
    }
}

#[test]
fn a_cast_between_types_that_are_one_is_a_copy() {
    let module = form("bitcast_unsigned_to_signless");
    assert_eq!(
        [Opcode::Bitcast, Opcode::CopyObject].map(|it| count(&module, it)),
        [0, 1]
    );
}

#[test]
fn an_empty_struct_in_a_buffer_leaves_its_block_implied() {
    let module = form("empty_struct_in_buffer");
    assert_eq!(count(&module, Opcode::Decorate), 1);
    assert!(
        mlir::print(&module)
            .unwrap()
            .contains("<!spirv.struct<()>, StorageBuffer>")
    );
}

#[test]
fn a_tensor_of_zeros_is_null() {
    let module = form("large_zero_tensor");
    assert_eq!(count(&module, Opcode::ConstantNull), 1);
    assert!(
        mlir::print(&module)
            .unwrap()
            .contains("dense<0.000000e+00>")
    );
}

#[test]
fn a_mode_that_takes_ids_gets_its_own_opcode() {
    let module = form("local_size_id_mode");
    let modes = [Opcode::ExecutionMode, Opcode::ExecutionModeId];
    assert_eq!(modes.map(|it| count(&module, it)), [0, 1]);
}

#[test]
fn booleans_are_packed_into_bits() {
    let text = mlir::print(&form("packed_boolean_hex_constant")).unwrap();
    assert!(text.contains("dense<[true, false, true, false]>"), "{text}");
}

#[test]
fn a_scalar_fills_a_tensor_in_one_step() {
    let module = form("replicate_scalar_into_tensor");
    assert_eq!(count(&module, Opcode::ConstantCompositeReplicateEXT), 1);
}

#[test]
fn long_forms_and_foreign_values_read_like_plain_text() {
    let barrier = |scope: &str| {
        let semantics = "memory_semantics = #spirv.memory_semantics<None>";
        let op = format!("\"spirv.MemoryBarrier\"() {{memory_scope = {scope}, {semantics}}}");
        reprint(&in_function(&format!("{op} : () -> ()")))
    };
    assert_eq!(
        barrier("#spirv<scope<Device>>"),
        barrier("#spirv.scope<Device>")
    );
    let plain = in_function("");
    let aliases = "#a = dense<1> : tensor<2xindex>\n#b = \"s\" : i32\n!t = tensor<*xf32>\n";
    let noted = plain.replace(
        "\"None\" {",
        "\"None\" attributes {a = #a, b = @x::@y, c = !t} {",
    );
    assert_eq!(reprint(&format!("{aliases}{noted}")), reprint(&plain));
}

#[test]
fn a_value_from_further_down_may_be_a_constant() {
    let text = in_function(
        "spirv.Branch ^b\n^a: spirv.IAdd %k, %i {no_signed_wrap} : i32\nspirv.Return
        ^dead: spirv.IAdd %i, %i {no_signed_wrap} : i32\nspirv.Return
        ^b: %k = spirv.Constant 7 : i32\nspirv.Branch ^a\n^end:",
    );
    let module = parse(&text);
    let constant = all_of(&module, Opcode::Constant)[0][1];
    let sums = all_of(&module, Opcode::IAdd);
    assert_eq!(
        sums.iter().map(|words| words[2]).collect::<Vec<_>>(),
        [constant]
    );
    assert_eq!(count(&module, Opcode::Decorate), 1);
}

#[test]
fn composites_that_no_instruction_holds_go_on_in_others() {
    let ty = "!spirv.array<70000 x i32>";
    let ops = format!("%k = spirv.Constant dense<1> : tensor<70000xi32> : {ty}");
    let text = in_function(&format!("{ops}\nspirv.CompositeExtract %k[0 : i32] : {ty}"));
    let module = parse(&text.replace("Linkage], []", "Linkage], [SPV_INTEL_long_composites]"));
    assert_eq!(count(&module, Opcode::ConstantCompositeContinuedINTEL), 1);
    let again = parse(&mlir::print(&module).unwrap());
    assert_eq!(instructions(&again).len(), instructions(&module).len());
    assert_eq!(count(&again, Opcode::ConstantCompositeContinuedINTEL), 1);
}

#[test]
fn a_mistake_in_a_body_is_reported_before_the_brace_that_it_leaves_open() {
    let text = in_function("spirv.Not %i : i32 {\n%u = spirv.Undef : i32");
    assert_eq!(mlir::parse(&text).unwrap_err().errors()[0].line(), 4);
}

#[test]
fn other_spellings_read_like_the_usual_ones() {
    let branch = "spirv.BranchConditional %c, ^a, ^a ^a:";
    let pairs = [
        (
            "spirv.GL.FClamp(%x, %x, %x) : (f32, f32, f32) -> f32",
            "spirv.GL.FClamp %x, %x, %x : f32",
        ),
        ("spirv.BranchConditional %c, ^a(), ^a() ^a():", branch),
        (
            r#""spirv.BranchConditional"(%c)[^a, ^a]
            {operand_segment_sizes = array<i32: 1, 0, 0>} : (i1) -> () ^a:"#,
            branch,
        ),
        (
            r#""spirv.Switch"(%i)[^a, ^a, ^a] <{literals = dense<5> : vector<2xi32>,
            case_operand_segments = array<i32: 0, 0>, operandSegmentSizes = array<i32: 1, 0, 0>}>
            : (i32) -> () ^a:"#,
            "spirv.Switch %i : i32, [default: ^a, 5: ^a, 5: ^a] ^a:",
        ),
        (
            r#"spirv.MemoryBarrier <"Device">, <"Acquire" | UniformMemory>"#,
            "spirv.MemoryBarrier <Device>, <Acquire|UniformMemory>",
        ),
        (
            "%u = spirv.Undef {note} : i1 spirv.KHR.AssumeTrue %u {note = 1}",
            "%u = spirv.Undef : i1 spirv.KHR.AssumeTrue %u",
        ),
        (
            r#"%k = spirv.Constant 1 : i32
            spirv.SpecConstantOperation wraps "spirv.Not"(%k) : (i32) -> i32 {note}"#,
            r#"%k = spirv.Constant 1 : i32
            spirv.SpecConstantOperation wraps "spirv.Not"(%k) : (i32) -> i32"#,
        ),
    ];
    for (other, usual) in pairs {
        assert_eq!(reprint(&in_function(other)), reprint(&in_function(usual)));
    }
    let constant = |id| {
        reprint(&in_module(&format!(
            "spirv.SpecConstant @s spec_id({id}) = true"
        )))
    };
    assert_eq!(constant("5 : i32"), constant("5"));
}

#[test]
fn a_mask_that_is_left_out_before_another_is_empty() {
    let module = parse(&in_function(
        r#"%p = spirv.Variable : !spirv.ptr<f32, Function>
        spirv.CopyMemory "Function" %p, "Function" %p, ["Aligned", 8] : f32"#,
    ));
    assert_eq!(all_of(&module, Opcode::CopyMemory)[0][2..], [0, 2, 8]);
}

#[test]
fn one_index_reaches_the_scalar_of_any_tensor() {
    let ty = "!spirv.arm.tensor<2x3xf32>";
    let module = parse(&in_function(&format!(
        "%t = spirv.Undef : {ty}\nspirv.CompositeExtract %t[4 : i32] : {ty}"
    )));
    let float = all_of(&module, Opcode::TypeFloat)[0][0];
    assert_eq!(all_of(&module, Opcode::CompositeExtract)[0][0], float);
}

#[test]
fn ops_of_one_family_and_other_types_each_get_their_own_form() {
    let text = reprint(&in_function(
        r#"%s = spirv.Undef : si32
        spirv.IAdd %i, %i : i32
        "spirv.IAdd"(%i, %s) : (i32, si32) -> i32
        "spirv.ISub"(%i, %i) : (i32, i32) -> si32
        spirv.ISub %i, %i {no_signed_wrap} : i32
        spirv.IMul %i, %i : i32"#,
    ));
    assert_eq!(text.matches("\"spirv.I").count(), 2, "{text}");
    assert!(text.contains("spirv.ISub %arg0, %arg0 {no_signed_wrap} : i32"));
    assert!(text.contains("spirv.IMul %arg0, %arg0 : i32"));
}
