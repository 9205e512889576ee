//! Linking: the modules are copied into one, and each import then gives way to its export.

mod symbols;
mod type_names;

use super::{super::same_type_copies, common, error::PassError};
use crate::{
    Error, Module, Op, OpRef,
    ir::{Copier, NewOp, Place},
    op,
    spec::{Opcode, Section, Trait, Version},
};
use alloc::{boxed::Box, format, vec::Vec};
use hashbrown::{HashMap, HashSet};
use symbols::Symbols;

/// The options of [`Module::link`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Whether exports stay exported.
    pub create_library: bool,
    /// Whether an import that no module exports may stay.
    pub allow_partial_linkage: bool,
    /// Whether an imported function's pointer parameters may point at other types than those of
    /// the export. Calls then cast their arguments.
    pub allow_pointer_mismatch: bool,
    /// Whether modules of different versions give one of the highest.
    pub use_highest_version: bool,
    /// Whether to take the modules as valid, without verifying them or the result.
    pub assume_valid: bool,
}

pub fn run(modules: &[&Module], options: &LinkOptions) -> Result<Module, PassError> {
    // All of a module is in the result, so one verdict on that is one on each. Only if something
    // fails must the module at fault be found.
    let error = match link(modules, options) {
        Ok(linked) => return Ok(linked),
        Err(error) => error,
    };
    for (index, module) in modules.iter().enumerate() {
        if let Err(error) = common::admit(module, "linking", !options.assume_valid) {
            let error = Box::new(error);
            return Err(PassError::InModule { index, error });
        }
    }
    Err(error)
}

fn link(modules: &[&Module], options: &LinkOptions) -> Result<Module, PassError> {
    for module in modules {
        module.refuse_opaque("linking")?;
    }
    let version = common_version(modules, options)?;
    check_memory_models(modules)?;
    check_entry_points(modules)?;
    let mut linked = Module::new(version);
    linked.set_limits(modules[0].limits());
    let mut symbols = Symbols::default();
    let mut declared = HashSet::new();
    let mut copiers = Vec::new();
    for (index, &module) in modules.iter().enumerate() {
        let mut copier = Copier::from(module);
        copy_module(module, &mut copier, &mut linked, &mut declared)?;
        symbols.add(index, module, &copier);
        copiers.push(copier);
    }
    for (module, copier) in modules.iter().zip(&mut copiers) {
        copy_trailing_ops(module, copier, &mut linked)?;
    }
    let was_any_resolved = symbols.resolve(&mut linked, options)?;
    same_type_copies::mend(&mut linked)?;
    if was_any_resolved || modules.iter().any(|it| it.header().version() != version) {
        linked.update_interfaces()?;
    }
    if !options.assume_valid {
        linked.verify().map_err(PassError::InvalidOutput)?;
    }
    Ok(linked)
}

fn refusal(reason: alloc::string::String) -> PassError {
    PassError::Link { reason }
}

fn common_version(modules: &[&Module], options: &LinkOptions) -> Result<Version, PassError> {
    let versions = modules.iter().map(|module| module.header().version());
    let Some(first) = versions.clone().next() else {
        return Err(refusal("there is no module to link".into()));
    };
    match (1..).zip(versions.clone()).find(|&(_, own)| own != first) {
        Some((number, own)) if !options.use_highest_version => Err(refusal(format!(
            "module 1 is SPIR-V {first} and module {number} is SPIR-V {own}; \
             --use-highest-version links them"
        ))),
        _ => Ok(versions.max().unwrap_or(first)),
    }
}

fn check_memory_models(modules: &[&Module]) -> Result<(), PassError> {
    let models = |module: &Module| match module.ops_of::<op::MemoryModel>().next() {
        Some(it) => format!("{} {}", it.addressing_model(), it.memory_model()),
        None => "none".into(),
    };
    let first = models(modules[0]);
    for (number, module) in (1..).zip(modules) {
        let own = models(module);
        if own != first {
            return Err(refusal(format!(
                "the memory model of module 1 is {first}, and that of module {number} is {own}"
            )));
        }
    }
    Ok(())
}

fn check_entry_points(modules: &[&Module]) -> Result<(), PassError> {
    let mut owners = HashMap::new();
    for (number, module) in (1..).zip(modules) {
        for entry in module.entry_points() {
            let model = entry.execution_model();
            let name = entry.name();
            if let Some(other) = owners.insert((model, name.clone()), number) {
                return Err(refusal(format!(
                    "modules {other} and {number} both have the {model} entry point {name:?}"
                )));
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
