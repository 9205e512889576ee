//! What modules that no text would give are printed as.

use super::{
    all_of, assemble, fixtures, in_function, in_module, instructions, parse, print_generic,
};
use spirv_ops::{Module, mlir, spec::Opcode};

/// The module of the text, after a change to its instructions.
fn edited(text: &str, edit: impl FnOnce(&mut Vec<(Opcode, Vec<u32>)>)) -> Module {
    let module = parse(text);
    let mut all = instructions(&module);
    let mut words = module.serialize_words().unwrap()[..5].to_vec();
    edit(&mut all);
    for (opcode, operands) in all {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode.get()));
        words.extend(operands);
    }
    spirv_ops::deserialize_words(&words).unwrap()
}

/// The module of the text, with one debug name in place of all the others.
fn all_named(text: &str, name: &[u8]) -> Module {
    let padded = [name, &[0; 4]].concat();
    let name: Vec<_> = padded
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u32::from_le_bytes(bytes))
        .collect();
    edited(text, |all| {
        for (_, operands) in all.iter_mut().filter(|(opcode, _)| *opcode == Opcode::Name) {
            operands.splice(1.., name.iter().copied());
        }
    })
}

const NAMED: &str = r#"spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<A, (f32)>, Private>
    spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<B, (i32)>, Private>
    spirv.func @main() "None" { spirv.Return }
    spirv.EntryPoint "Vertex" @main"#;

#[test]
fn colliding_names_are_told_apart_and_the_entry_keeps_its_own() {
    let text = mlir::print(&all_named(&in_module(NAMED), b"main")).unwrap();
    for part in [
        "@main_0 : !spirv.ptr<!spirv.struct<main, ",
        "@main_1 : !spirv.ptr<!spirv.struct<main_0, ",
        "func @main(",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn any_name_stays_a_name() {
    let text = mlir::print(&all_named(&in_module(NAMED), b"1 <\"\n\xff>")).unwrap();
    for part in [
        r#"@"1 <\22\0A\FF>" :"#,
        "struct<_1______, ",
        "spirv.EntryPoint \"Vertex\" @main\n",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(mlir::print(&parse(&text)).unwrap(), text);
}

#[test]
fn made_up_names_do_not_become_debug_names() {
    let text = mlir::print(&all_named(&in_module(NAMED), b"")).unwrap();
    assert!(
        text.contains("@spirv_var_1 : !spirv.ptr<!spirv.struct<(i32)>"),
        "{text}"
    );
    assert_eq!(all_of(&parse(&text), Opcode::Name).len(), 1);
}

#[test]
fn an_op_whose_custom_form_would_lose_a_type_is_generic() {
    let text =
        in_function("%s = spirv.Constant 1 : si32\n\"spirv.IAdd\"(%i, %s) : (i32, si32) -> i32");
    assert!(
        mlir::print(&parse(&text))
            .unwrap()
            .contains("\"spirv.IAdd\"(%arg0, %cst_0) : (i32, si32) -> i32")
    );
}

#[test]
fn a_real_construct_from_constants_is_not_folded() {
    let ty = "!spirv.struct<(i32)>";
    let text = in_function(&format!(
        "%k = spirv.Constant 1 : i32\nspirv.CompositeConstruct %k : (i32) -> {ty}
         %s = spirv.Constant [2 : i32] : {ty}\nspirv.CompositeExtract %s[0 : i32] : {ty}"
    ));
    let again = parse(&mlir::print(&parse(&text)).unwrap());
    assert_eq!(
        [Opcode::CompositeConstruct, Opcode::ConstantComposite].map(|it| all_of(&again, it).len()),
        [1, 1]
    );
}

#[test]
fn an_empty_block_struct_is_left_implied() {
    let text =
        in_module("spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<Empty, (), Block>, Uniform>");
    let printed = mlir::print(&parse(&text)).unwrap();
    assert!(!printed.contains("lock"), "{printed}");
    assert_eq!(all_of(&parse(&printed), Opcode::Decorate).len(), 1);
}

#[test]
fn an_unknown_opcode_is_refused_with_its_place() {
    let module = edited(&in_module(""), |all| {
        all.push((Opcode::new(60000), vec![7]))
    });
    let error = mlir::print(&module).unwrap_err();
    assert_eq!(
        error.to_string(),
        "at byte 48: dialect text cannot hold opcode 60000"
    );
}

#[test]
fn a_phi_that_misses_a_predecessor_is_refused() {
    let module = edited(
        &in_function("spirv.Branch ^b(%i : i32)\n^b(%v: i32):"),
        |all| {
            all.iter_mut()
                .filter(|(opcode, _)| *opcode == Opcode::Phi)
                .for_each(|(_, operands)| operands.truncate(2));
        },
    );
    assert!(
        mlir::print(&module)
            .unwrap_err()
            .to_string()
            .contains("which has no value for block")
    );
}

#[test]
fn a_non_semantic_op_after_the_last_block_is_kept() {
    let text = in_function(
        "\"spirv.ExtInst\"() {set = \"NonSemantic.Notes\", instruction = 1} : () -> ()",
    );
    let module = edited(&text, |all| {
        let end = all.len() - 1;
        all.swap(end - 2, end - 1);
    });
    assert_eq!(
        mlir::print(&module).unwrap(),
        mlir::print(&parse(&text)).unwrap()
    );
}

#[test]
fn rare_modules_keep_their_instructions() {
    let opcodes = |module: &Module| {
        let mut all: Vec<_> = module.ops().map(|op| op.opcode().get()).collect();
        all.retain(|&opcode| opcode != Opcode::Name.get());
        all.sort_unstable();
        all
    };
    for (path, source) in fixtures("binaries") {
        let before = assemble(&source);
        for text in [mlir::print(&before).unwrap(), print_generic(&before)] {
            assert_eq!(opcodes(&parse(&text)), opcodes(&before), "{path:?}\n{text}");
        }
    }
}
