//! Matching imports with exports.

use super::{
    super::{common, error::PassError},
    options::LinkOptions,
    type_names::TypeName,
};
use crate::{
    Error, Id, Module, Op, Type, Value,
    analysis::Decorations,
    ir::{Copier, NewOp, Place, TypeView},
    op,
    spec::{Capability, DecorationKind, LinkageType, Opcode},
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

/// A function or a variable with linkage, in the linked module.
#[derive(Clone, Copy)]
struct Symbol {
    id: Id,
    linkage: LinkageType,
    /// The module that it came from, counted from 1.
    module: usize,
}

/// By the bytes of their names, which need not be UTF-8, and in the order of the modules.
#[derive(Default)]
pub(super) struct Symbols(BTreeMap<Vec<u8>, Vec<Symbol>>);

impl Symbols {
    pub fn add(&mut self, index: usize, module: &Module, copier: &Copier) {
        let variables = module.global_variables().map(Value::id);
        for id in variables.chain(module.functions().map(|it| it.id().id())) {
            if let Some(applied) =
                Decorations::new(module).find(id, DecorationKind::LinkageAttributes)
                && let Some(name) = applied.op.operands().find_map(|it| it.bytes())
                && let Some(linkage) = common::linkage(module, id)
                && let Some(id) = copier.get(id)
            {
                let module = index + 1;
                let symbol = Symbol {
                    id,
                    linkage,
                    module,
                };
                self.0.entry(name.into()).or_default().push(symbol);
            }
        }
    }

    /// Has each import and each repeated definition give way.
    pub fn resolve(&self, linked: &mut Module, options: &LinkOptions) -> Result<(), PassError> {
        let mut replaced = Vec::new();
        let mut defined = Vec::new();
        let mut built_ins = Vec::new();
        let mut is_partial = false;
        for (name, symbols) in &self.0 {
            let name = &*String::from_utf8_lossy(name);
            let Some(definition) = definition(name, symbols, options)? else {
                for import in symbols {
                    // The environment provides the built-in variables of kernels.
                    if linked
                        .decoration(import.id, DecorationKind::BuiltIn)
                        .is_some()
                    {
                        built_ins.push(import.id);
                    } else if options.allow_partial_linkage {
                        is_partial = true;
                    } else {
                        return Err(PassError::Unresolved {
                            index: import.module - 1,
                            name: name.into(),
                        });
                    }
                }
                continue;
            };
            for symbol in symbols {
                if symbol.id == definition.id || symbol.linkage == LinkageType::Export {
                    defined.push(symbol.id);
                } else {
                    replace(linked, name, *symbol, definition, options)?;
                    replaced.push(symbol.id);
                }
            }
        }
        linked.erase_all(replaced)?;

        if !options.create_library {
            let is_closed = !is_partial && !options.allow_partial_linkage;
            let built_ins = built_ins.into_iter().filter(|_| is_closed);
            for id in defined.into_iter().chain(built_ins) {
                linked.remove_decoration(id, DecorationKind::LinkageAttributes);
            }
            if is_closed {
                drop_linkage_capability(linked)?;
            }
        }
        Ok(())
    }
}

/// The symbol that stands for all of its name: the export, or else the first definition that is
/// weak or `LinkOnceODR`.
fn definition(
    name: &str,
    symbols: &[Symbol],
    options: &LinkOptions,
) -> Result<Option<Symbol>, PassError> {
    let with = |linkage| symbols.iter().filter(move |it| it.linkage == linkage);
    let mut exports = with(LinkageType::Export);
    let first = exports.next();
    // Where nothing asks for the name and it is not to be exported, either can keep its own.
    let is_needed = options.create_library || with(LinkageType::Export).count() < symbols.len();
    if let (Some(first), Some(second), true) = (first, exports.next(), is_needed) {
        let reason = format!(
            "modules {} and {} both export {name:?}",
            first.module, second.module
        );
        return Err(PassError::Link { reason });
    }
    let mut definitions = symbols
        .iter()
        .filter(|it| it.linkage != LinkageType::Import);
    Ok(first.or(definitions.next()).copied())
}

/// A function's own type, or a variable's pointer type.
fn type_of(linked: &Module, symbol: Symbol) -> Result<Type, Error> {
    let op = linked.op(symbol.id)?;
    let ty = op.cast::<op::Function>().map(|it| it.function_type());
    let ty = ty.or(op.result_type());
    ty.ok_or_else(|| common::wrong_id(symbol.id, "a function or a variable"))
}

fn replace(
    linked: &mut Module,
    name: &str,
    old: Symbol,
    new: Symbol,
    options: &LinkOptions,
) -> Result<(), PassError> {
    let old_type = type_of(linked, old)?;
    let new_type = type_of(linked, new)?;
    if old_type != new_type {
        let parameters = pointer_mismatch(linked, old_type, new_type);
        let Some(parameters) = parameters.filter(|_| options.allow_pointer_mismatch) else {
            let verb = |symbol: Symbol| match symbol.linkage {
                LinkageType::Import => "imports",
                _ => "defines",
            };
            let reason = format!(
                "module {} {} {name:?} as `{}`, and module {} defines it as `{}`",
                old.module,
                verb(old),
                TypeName::new(linked, old_type),
                new.module,
                TypeName::new(linked, new_type),
            );
            return Err(PassError::Link { reason });
        };
        cast_arguments(linked, old.id, &parameters)?;
    }
    linked.replace_uses_if(old.id, new.id, |_| true)?;
    Ok(())
}

/// The parameters of `new`, if two function types differ only in parameters that are pointers.
fn pointer_mismatch(linked: &Module, old: Type, new: Type) -> Option<Vec<Type>> {
    let old = linked.view::<op::TypeFunction>(old).ok()?;
    let new = linked.view::<op::TypeFunction>(new).ok()?;
    let is_pointer = |ty| matches!(linked.type_view(ty), Some(TypeView::Pointer { .. }));
    let mut pairs = old.parameters().zip(new.parameters());
    let fits = old.return_type() == new.return_type()
        && old.parameters().count() == new.parameters().count()
        && pairs.all(|(old, new)| old == new || is_pointer(old) && is_pointer(new));
    fits.then(|| new.parameters().collect())
}

fn cast_arguments(linked: &mut Module, function: Id, parameters: &[Type]) -> Result<(), Error> {
    let calls = linked
        .uses(function)
        .filter_map(|it| it.op().cast::<op::FunctionCall>());
    let calls: Vec<Op> = calls.map(|call| call.handle()).collect();
    for call in calls {
        let view = linked.view::<op::FunctionCall>(call)?;
        let arguments: Vec<Value> = view.arguments().collect();
        let mut new = NewOp::new(Opcode::FunctionCall)
            .typed(view.result_type())
            .operand(function);
        for (argument, &ty) in arguments.into_iter().zip(parameters) {
            let cast = NewOp::new(Opcode::Bitcast).typed(ty).operand(argument);
            new = match linked.type_of(argument) == Some(ty) {
                true => new.operand(argument),
                false => new.operand(common::define(linked, Place::Before(call), cast)?),
            };
        }
        linked.set_op(call, new)?;
    }
    Ok(())
}

/// A module without entry points needs the capability to be valid at all.
fn drop_linkage_capability(linked: &mut Module) -> Result<(), Error> {
    if linked.entry_points().next().is_none() {
        return Ok(());
    }
    let capabilities = linked
        .globals()
        .filter_map(|op| op.cast::<op::Capability>());
    let linkage = capabilities.filter(|op| op.capability() == Capability::Linkage);
    linked.erase_all(linkage.map(|op| op.handle()).collect::<Vec<_>>())
}
