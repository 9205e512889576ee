//! Copying, within a module and from another.

use super::{assert_valid, count};
use crate::modules::{SHADER, id, lines, module};
use spirv_ops::{
    Module,
    ir::{Copier, Place},
    op,
    spec::{Decoration, Opcode, Version},
};

#[test]
fn a_function_is_copied_with_its_annotations() {
    let mut module = module(SHADER);
    let main = module.function(id(20)).unwrap().id();
    let mut copier = Copier::within();
    copier.map(id(10), id(11));
    let copy = copier.function(&mut module, main).unwrap();
    assert_valid(&module);
    assert_ne!(copy, main);
    let difference = module
        .view::<op::FSub>(copier.get(id(23)).unwrap())
        .unwrap();
    assert_eq!(difference.operand_2().id(), id(11));
    assert_eq!(
        module.name(difference.result()).as_deref(),
        Some("difference")
    );
    assert!(
        module
            .decorations(difference.result())
            .eq([Decoration::NoContraction])
    );
    assert_eq!(difference.location().unwrap().line, 7);
}

#[test]
fn what_a_function_needs_comes_along_and_is_interned() {
    let source = module(SHADER);
    let main = source.function(id(20)).unwrap().id();
    let mut module = Module::new(Version::new(1, 6));
    for _ in 0..2 {
        let mut copier = Copier::from(&source);
        copier.function(&mut module, main).unwrap();
        let through_group: Vec<_> = module.decorations(copier.get(id(12)).unwrap()).collect();
        assert_eq!(
            through_group,
            [Decoration::RelaxedPrecision, Decoration::Location(0)]
        );
    }
    let once = [Opcode::TypeFloat, Opcode::ExtInstImport, Opcode::String];
    assert_eq!(once.map(|it| count(&module, it)), [1; 3]);
    let others = [
        Opcode::Constant,
        Opcode::Function,
        Opcode::Variable,
        Opcode::TypeStruct,
    ];
    assert_eq!(others.map(|it| count(&module, it)), [2, 2, 4, 0]);
    assert_eq!(lines(&module).len(), module.ops().count());
}

#[test]
fn blocks_are_copied_with_their_branches() {
    let mut module = module(SHADER);
    let blocks = [25, 27].map(|label| module.block(id(label)).unwrap().id());
    let end = module.last_op().unwrap().handle();
    let copies = Copier::within()
        .blocks(&mut module, &blocks, Place::Before(end))
        .unwrap();
    assert!(
        module
            .block(copies[0])
            .unwrap()
            .successors()
            .eq([copies[1]])
    );
}

#[test]
fn a_failed_copy_leaves_the_module_and_the_map() {
    let source = module(SHADER);
    let mut module = module(SHADER);
    let before = module.serialize();
    let ops = [source.op(id(23)).unwrap().handle()];
    let place = Place::After(module.op(id(22)).unwrap().handle());
    let mut copier = Copier::from(&source);
    let error = copier.ops(&mut module, &ops, place).unwrap_err();
    assert!(
        error.to_string().contains("%22 belongs to a function"),
        "{error}"
    );
    copier.map(id(22), id(22));
    let error = copier.ops(&mut module, &ops, Place::End).unwrap_err();
    assert!(error.to_string().contains("cannot stand"), "{error}");
    assert_eq!((module.serialize(), copier.get(id(23))), (before, None));
    copier.ops(&mut module, &ops, place).unwrap();
    assert_valid(&module);
}
