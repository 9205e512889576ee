//! Linking.

use super::{after, assert_valid, count, fixture, valid};
use crate::modules::{lines, spirv_val};
use spirv_ops::{Module, passes::LinkOptions, spec::Opcode};

fn link(modules: &[&Module], set: impl Fn(&mut LinkOptions)) -> Result<Module, String> {
    let mut options = LinkOptions::default();
    set(&mut options);
    let linked = Module::link(modules, &options).map_err(|error| error.to_string());
    linked.inspect(assert_valid)
}

/// A module with the function `f`, which takes a pointer to a list whose nodes hold a `value`.
fn with_list(linkage: &str, value: &str) -> Module {
    let body = if linkage == "Import" {
        ""
    } else {
        "%f0 = OpLabel\nOpReturn"
    };
    valid(&format!(
        r#"OpCapability Kernel
        OpCapability Addresses
        OpCapability Linkage
        OpExtension "SPV_KHR_linkonce_odr"
        OpMemoryModel Physical32 OpenCL
        OpDecorate %f LinkageAttributes "f" {linkage}
        OpTypeForwardPointer %next CrossWorkgroup
        %void = OpTypeVoid
        %value = {value}
        %node = OpTypeStruct %value %next
        %next = OpTypePointer CrossWorkgroup %node
        %fn = OpTypeFunction %void %next
        %f = OpFunction %void None %fn
        %p = OpFunctionParameter %next
        {body}
        OpFunctionEnd
        %g = OpFunction %void None %fn
        %q = OpFunctionParameter %next
        %g0 = OpLabel
        %r = OpFunctionCall %void %f %q
        OpReturn
        OpFunctionEnd"#
    ))
}

const INT: &str = "OpTypeInt 32 0";

#[test]
fn an_import_gives_way_to_its_export() {
    let parts = ["link_array_param", "link_array_param_lib"].map(fixture);
    let linked = link(&[&parts[0], &parts[1]], |_| {}).unwrap();
    assert_eq!(count(&linked, Opcode::TypeArray), 1);
    assert_eq!(count(&linked, Opcode::Function), 2);
    assert!(!lines(&linked).concat().contains("Linkage"));
    let library = link(&[&parts[1], &parts[0]], |it| it.create_library = true).unwrap();
    assert!(lines(&library).concat().contains("\"middle_of\" Export"));
}

#[test]
fn recursive_types_are_merged() {
    let linked = link(
        &[&with_list("Import", INT), &with_list("Export", INT)],
        |_| {},
    )
    .unwrap();
    let counts = [
        Opcode::TypeStruct,
        Opcode::TypeForwardPointer,
        Opcode::Function,
    ];
    assert_eq!(counts.map(|it| count(&linked, it)), [1, 1, 3]);
}

#[test]
fn one_definition_of_a_link_once_symbol_stays() {
    let once = with_list("LinkOnceODR", INT);
    let linked = link(&[&once, &with_list("Import", INT), &once], |_| {}).unwrap();
    assert_eq!(count(&linked, Opcode::Function), 4);
}

#[test]
fn a_mismatch_names_the_symbol_and_both_types() {
    let modules = [
        &with_list("Import", INT),
        &with_list("Export", "OpTypeFloat 32"),
    ];
    let message = link(&modules, |_| {}).unwrap_err();
    let import = "module 1 imports \"f\" as `fn(CrossWorkgroup pointer<struct {u32, ";
    let export = "module 2 defines it as `fn(CrossWorkgroup pointer<struct {f32, ";
    assert!(
        message.contains(import) && message.contains(export),
        "{message}"
    );
    let linked = link(&modules, |it| it.allow_pointer_mismatch = true).unwrap();
    assert_eq!(count(&linked, Opcode::Bitcast), 1);
}

#[test]
fn missing_and_repeated_symbols_are_refused() {
    let [import, export] = ["Import", "Export"].map(|linkage| with_list(linkage, INT));
    let message = link(&[&import], |_| {}).unwrap_err();
    assert!(message.starts_with("module 1 imports \"f\", which no module exports"));
    let partial = link(&[&import], |it| it.allow_partial_linkage = true).unwrap();
    assert!(lines(&partial).concat().contains("\"f\" Import"));
    let message = link(&[&import, &export, &export], |_| {}).unwrap_err();
    assert_eq!(message, "modules 2 and 3 both export \"f\"");
}

#[test]
fn modules_must_agree() {
    let shader = fixture("link_array_param");
    let mut library = fixture("link_array_param_lib");
    let message = link(&[&shader, &with_list("Export", INT)], |it| {
        it.use_highest_version = true
    });
    assert!(message.unwrap_err().contains("Physical32 OpenCL"));
    let message = link(&[&shader, &library, &shader], |_| {}).unwrap_err();
    assert_eq!(
        message,
        "modules 1 and 3 both have the GLCompute entry point \"go\""
    );
    library.set_version(spirv_ops::spec::Version::new(1, 1));
    assert!(
        link(&[&shader, &library], |_| {})
            .unwrap_err()
            .contains("module 2 is SPIR-V 1.1")
    );
    link(&[&shader, &library], |it| it.use_highest_version = true).unwrap();
}

#[test]
fn a_workgroup_size_may_not_override_that_of_another_module() {
    let main = "%main = OpFunction %void None %fn\n%entry = OpLabel\nOpReturn\nOpFunctionEnd";
    let mut plain = super::shader("", main);
    let entry = plain.entry_points().next().unwrap().handle();
    plain.rename_entry_point(entry, "other").unwrap();
    let with_size = |x: u32| {
        let size = format!(
            "%x = OpConstant %uint {x}
            %vector = OpTypeVector %uint 3
            %size = OpConstantComposite %vector %x %one %one
            {main}"
        );
        super::shader("OpDecorate %size BuiltIn WorkgroupSize", &size)
    };
    link(&[&plain, &with_size(1)], |_| {}).unwrap();
    let message = link(&[&plain, &with_size(8)], |_| {}).unwrap_err();
    assert!(
        message.contains("would override the size [1, 1, 1] of module 1"),
        "{message}"
    );
}

#[test]
fn a_cast_between_merged_types_becomes_a_copy() {
    let module = fixture("bitcast_between_merged_pointers");
    let canonical = after(&module, |it| Ok(it.canonicalize()?));
    for merged in [canonical, link(&[&module], |_| {}).unwrap()] {
        assert_eq!(
            [Opcode::Bitcast, Opcode::CopyObject].map(|it| count(&merged, it)),
            [0, 1]
        );
    }
}

#[test]
fn decorations_through_groups_stay_valid() {
    let kernel = valid(
        r#"OpCapability Kernel
        OpCapability Addresses
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %main "main"
        OpDecorate %table Constant
        OpDecorate %constant Constant
        %constant = OpDecorationGroup
        OpGroupDecorate %constant %table %left %right
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %global = OpTypePointer CrossWorkgroup %float
        %table = OpVariable %global CrossWorkgroup
        %fn = OpTypeFunction %void %global %global
        %main = OpFunction %void None %fn
        %left = OpFunctionParameter %global
        %right = OpFunctionParameter %global
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"#,
    );
    let linked = link(&[&kernel], |_| {}).unwrap();
    let holders = [Opcode::Variable, Opcode::FunctionParameter];
    let holders = linked.ops().filter(|op| holders.contains(&op.opcode()));
    let counts = holders.map(|op| linked.decorations(op.result().unwrap()).count());
    assert_eq!(counts.collect::<Vec<_>>(), [1, 1, 1]);
}

#[test]
#[ignore = "needs libclc-15 and spirv-val"]
fn a_kernel_that_imports_from_libclc_links() {
    let libclc = std::fs::read("/usr/lib/clc/spirv64-mesa3d-.spv").expect("libclc-15");
    let libclc = spirv_ops::deserialize(&libclc).unwrap();
    let mut kernel = valid(
        r#"OpCapability Kernel
        OpCapability Addresses
        OpCapability Linkage
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %main "main"
        OpDecorate %acos LinkageAttributes "_Z4acosf" Import
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %global = OpTypePointer CrossWorkgroup %float
        %unary = OpTypeFunction %float %float
        %fn = OpTypeFunction %void %global
        %acos = OpFunction %float None %unary
        %a = OpFunctionParameter %float
        OpFunctionEnd
        %main = OpFunction %void None %fn
        %p = OpFunctionParameter %global
        %entry = OpLabel
        %x = OpLoad %float %p
        %y = OpFunctionCall %float %acos %x
        OpStore %p %y
        OpReturn
        OpFunctionEnd"#,
    );
    kernel.set_version(libclc.header().version());
    // libclc imports functions for `half` that it does not define.
    let linked = link(&[&kernel, &libclc], |it| it.allow_partial_linkage = true).unwrap();
    let program = after(&linked, |it| it.remove_dead_code(&Default::default()));
    assert!((2..10).contains(&program.functions().count()));
    assert!(program.functions().all(|it| it.blocks().next().is_some()));
    assert_eq!(spirv_val(&program.serialize().unwrap()), Ok(()));
}

#[test]
fn symbols_are_compared_as_bytes() {
    let named = |linkage, byte| {
        let mut bytes = with_list(linkage, INT).serialize().unwrap();
        let name = bytes.chunks(4).position(|word| word == b"f\0\0\0").unwrap();
        bytes[4 * name + 1] = byte;
        spirv_ops::deserialize(&bytes).unwrap()
    };
    link(&[&named("Import", 0xe9), &named("Export", 0xe9)], |_| {}).unwrap();
    let message = link(&[&named("Import", 0xe9), &named("Export", 0xe8)], |_| {}).unwrap_err();
    assert!(message.ends_with("which no module exports"), "{message}");
}

#[test]
fn a_group_that_would_square_the_size_is_refused() {
    let each = |line: fn(usize) -> String| (0..300).map(line).collect::<String>();
    let notes = format!(
        "{}%group = OpDecorationGroup\nOpGroupDecorate %group {}",
        each(|at| format!("OpDecorate %group UserSemantic \"{at}\"\n")),
        each(|at| format!("%v{at} ")),
    );
    let rest = format!(
        "%private = OpTypePointer Private %uint
        {}%main = OpFunction %void None %fn\n%entry = OpLabel\nOpReturn\nOpFunctionEnd",
        each(|at| format!("%v{at} = OpVariable %private Private\n")),
    );
    let message = link(&[&super::shader(&notes, &rest)], |_| {}).unwrap_err();
    assert!(message.ends_with("is above the limit of 64"), "{message}");
}
