//! Linking: the modules are copied into one, and each import then gives way to its export.

mod agreement;
mod interfaces;
mod options;
mod shared_variables;
mod symbols;
mod type_names;
mod workgroup_size;

pub use options::LinkOptions;

use super::{
    super::{forward_references, same_type_copies},
    common,
    error::PassError,
};
use crate::{
    Error, Id, Module, Op, OpRef,
    diagnostic::Cause,
    ir::{Copier, NewOp, Place},
    op,
    spec::{Opcode, Section, Trait},
    verify,
};
use alloc::{boxed::Box, vec::Vec};
use hashbrown::HashSet;
use shared_variables::Origins;
use symbols::Symbols;

/// How many words of decorations a module's groups may come to, for each word of the module. Copies
/// have them spelled out.
const MAX_GROUP_EXPANSION: usize = 64;

pub fn run(modules: &[&Module], options: &LinkOptions) -> Result<Module, PassError> {
    for (index, module) in modules.iter().enumerate() {
        check_input(module, options).map_err(|error| PassError::InModule {
            index,
            error: Box::new(error),
        })?;
    }
    let linked = link(modules, options)?;
    if !options.assume_valid {
        linked
            .verify_with(&options.verify)
            .map_err(PassError::InvalidOutput)?;
    }
    Ok(linked)
}

fn check_input(module: &Module, options: &LinkOptions) -> Result<(), PassError> {
    module.refuse_opaque("linking")?;
    refuse_wide_groups(module)?;
    if options.assume_valid {
        return Ok(());
    }
    let for_no_client = verify::Options {
        environment: Default::default(),
        ..options.verify.clone()
    };
    module
        .verify_with(&for_no_client)
        .map_err(PassError::InvalidInput)
}

fn link(modules: &[&Module], options: &LinkOptions) -> Result<Module, PassError> {
    let version = agreement::check(modules, options)?;
    let mut linked = Module::new(version);
    linked.set_limits(modules[0].limits());
    let mut symbols = Symbols::default();
    let mut declared = HashSet::new();
    let mut copiers = Vec::new();
    let mut origins = Origins::default();
    for (index, &module) in modules.iter().enumerate() {
        let mut copier = Copier::from(module);
        copy_module(module, &mut copier, &mut linked, &mut declared)?;
        symbols.add(index, module, &copier);
        copiers.push(copier);
        origins.0.push(linked.header().bound());
    }
    for (module, copier) in modules.iter().zip(&mut copiers) {
        copy_trailing_ops(module, copier, &mut linked)?;
    }
    declare_pointers_ahead(modules, &copiers, &mut linked)?;
    symbols.resolve(&mut linked, options)?;
    same_type_copies::mend(&mut linked)?;
    interfaces::settle(&mut linked, &origins)?;
    forward_references::mend(&mut linked)?;
    Ok(linked)
}

fn refuse_wide_groups(module: &Module) -> Result<(), Error> {
    if module
        .globals()
        .all(|op| op.opcode() != Opcode::DecorationGroup)
    {
        return Ok(());
    }
    let annotation_words = common::annotation_words(module);
    let spelled_out = module
        .ops()
        .filter_map(|op| Some(annotation_words[op.result()?]));
    if spelled_out.fold(0, usize::saturating_add) / module.word_count() > MAX_GROUP_EXPANSION {
        let what = "the size of the decoration groups spelled out, in times that of the module,";
        let limit = MAX_GROUP_EXPANSION;
        return Err(Cause::FixedLimit { what, limit }.into());
    }
    Ok(())
}

/// Gives back their `OpTypeForwardPointer` to the pointers that are in no cycle, and so were copied
/// without it. What holds such a pointer does not count as holding what that points at.
fn declare_pointers_ahead(
    modules: &[&Module],
    copiers: &[Copier],
    linked: &mut Module,
) -> Result<(), Error> {
    fn declarations(module: &Module) -> impl Iterator<Item = op::TypeForwardPointer<'_>> {
        module.globals().filter_map(OpRef::cast)
    }
    let mut declared: HashSet<Id> = declarations(linked)
        .map(|it| it.pointer_type().id())
        .collect();
    for (module, copier) in modules.iter().zip(copiers) {
        for own in declarations(module) {
            if let Some(pointer) = copier
                .get(own.pointer_type())
                .filter(|&it| declared.insert(it))
            {
                let new =
                    NewOp::new(Opcode::TypeForwardPointer).operand((pointer, own.storage_class()));
                linked.insert(Place::Before(linked.op(pointer)?.handle()), new)?;
            }
        }
    }
    Ok(())
}

/// Copies all but the ops after the first function that are in none. `declared` holds the
/// capabilities, extensions and the like that are there already.
fn copy_module<'m>(
    module: &'m Module,
    copier: &mut Copier,
    linked: &mut Module,
    declared: &mut HashSet<&'m [u32]>,
) -> Result<(), Error> {
    let mut definitions = Vec::new();
    let mut statements = Vec::new();
    for op in module.globals().take_while(|&op| !is_trailing(op)) {
        match (op.result(), op.section()) {
            _ if op.opcode() == Opcode::DecorationGroup => {}
            (Some(id), _) => definitions.push(id),
            // These come along with what they describe or declare.
            (None, Some(Section::Name | Section::Annotation | Section::Global)) => {}
            (None, Some(section)) if section < Section::EntryPoint && !has_ids(op) => {
                if declared.insert(op.words()) {
                    linked.insert(Place::End, NewOp::from(op))?;
                }
            }
            (None, _) => statements.push(op.handle()),
        }
    }
    definitions.extend(module.functions().map(|function| function.id().id()));
    copier.bring(linked, definitions)?;
    copier.ops(linked, &statements, Place::End).map(drop)
}

fn has_ids(op: OpRef) -> bool {
    op.operands().any(|operand| operand.id().is_some())
}

fn is_trailing(op: OpRef) -> bool {
    op.section() >= Some(Section::Function)
}

/// Copies graphs, and the non-semantic ops that describe functions from between or after them.
fn copy_trailing_ops(
    module: &Module,
    copier: &mut Copier,
    linked: &mut Module,
) -> Result<(), Error> {
    let mut trailing: Vec<Op> = Vec::new();
    let mut is_in_function = false;
    for op in module.ops().skip_while(|&op| !is_trailing(op)) {
        is_in_function |= op.opcode() == Opcode::Function;
        let is_copied = || op.result().is_some_and(|id| copier.get(id).is_some());
        if !is_in_function && !op.is(Trait::Location) && !is_copied() {
            trailing.push(op.handle());
        }
        is_in_function &= op.opcode() != Opcode::FunctionEnd;
    }
    if !trailing.is_empty() {
        let last = linked.last_op().map(|op| Place::After(op.handle()));
        copier.ops(linked, &trailing, last.unwrap_or(Place::End))?;
    }
    Ok(())
}
