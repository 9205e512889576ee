//! What the attached entries make of one op or enumerant.

use super::{operands::Operands, seen};
use crate::{
    definitions::Definitions,
    error::{Error, Result},
    model::{Defines, Enumerant, Needs, Op, OperandKind, Role},
    vocabulary::{SECTIONS, TRAITS, words},
};

pub(super) fn resolve_op(op: &mut Op, default_role: Role, warnings: &mut Vec<Error>) -> Result<()> {
    resolve_flags(op)?;
    resolve_traits(op)?;
    if let Some(node) = op.definitions.one("defines")? {
        op.defines = match (node.choice("result", &["block", "function"])?, op.defines) {
            ("block", Defines::Id) => Defines::Block,
            ("function", Defines::Value) => Defines::Function,
            (what, _) => return Err(node.error(format!("{} cannot define a {what}", op.name))),
        };
    }
    let is_global = op.has_trait("type") || op.has_trait("constant") || op.has_trait("variable");
    op.section = match op.definitions.one("section")? {
        Some(node) => node.choice("section", &words(SECTIONS))?,
        None if is_global => "global",
        None => "function",
    };
    op.dialect_alias = dialect_alias(&op.definitions, &op.name, &op.aliases)?;
    resolve_fallbacks(&mut op.needs, &op.definitions)?;

    for operand in &mut op.operands {
        for kind in std::iter::once(&mut operand.kind).chain(&mut operand.second) {
            if *kind == OperandKind::Id(Role::Value) {
                *kind = OperandKind::Id(default_role);
            }
        }
    }
    Operands::new(&mut op.operands, &op.definitions, &op.name).resolve(warnings)
}

pub(super) fn resolve_enumerant(item: &mut Enumerant, warnings: &mut Vec<Error>) -> Result<()> {
    item.dialect_alias = dialect_alias(&item.definitions, &item.name, &item.aliases)?;
    resolve_fallbacks(&mut item.needs, &item.definitions)?;
    Operands::new(&mut item.parameters, &item.definitions, &item.name).resolve(warnings)
}

fn resolve_flags(op: &mut Op) -> Result<()> {
    let is_core = op.set == 0;
    op.has_opcode = op.definitions.flag("has_opcode", is_core)?;
    op.autogen_serialization = op.definitions.flag("autogen_serialization", true)?;
    let Some(node) = op.definitions.one("has_opcode")? else {
        return Ok(());
    };
    let problem = match (op.has_opcode, is_core) {
        (true, false) => "is an extended op, so it has no opcode",
        (false, true) if op.autogen_serialization => {
            "is in no extended set, so no table could reach its body"
        }
        _ => return Ok(()),
    };
    Err(node.error(format!("{} {problem}", op.name)))
}

fn resolve_traits(op: &mut Op) -> Result<()> {
    let mut known = words(TRAITS);
    let mut given = seen::guessed_traits(op)?;
    for list in op.definitions.all("traits") {
        for node in list.list()? {
            let name = node.choice("trait", &known)?;
            if name == "type" && op.defines != Defines::Id {
                let reason = "a type has a result and no result type";
                return Err(node.error(format!("{} is no type: {reason}", op.name)));
            }
            given.push(name);
        }
    }
    if op.defines == Defines::Id && op.name.starts_with("OpType") {
        given.push("type");
    }
    known.retain(|name| given.contains(name));
    op.traits = known;
    if op.has_trait("type") {
        op.defines = Defines::Type;
    }
    Ok(())
}

fn dialect_alias(
    definitions: &Definitions,
    name: &str,
    aliases: &[String],
) -> Result<Option<String>> {
    let Some(node) = definitions.one("dialect_name")? else {
        return Ok(None);
    };
    let wanted = node.str()?;
    let alias = aliases.iter().find(|alias| *alias == wanted);
    if alias.is_none() && wanted != name {
        node.misspelt(&format!("alias of {name}"), wanted, aliases)?;
    }
    Ok(alias.cloned())
}

fn resolve_fallbacks(needs: &mut Needs, definitions: &Definitions) -> Result<()> {
    for list in definitions.all("fallbacks") {
        for node in list.list()? {
            let name = node.str()?;
            let listed = || needs.capabilities.iter().chain(&needs.extensions);
            match listed().find(|own| *own == name) {
                Some(own) => needs.fallbacks.push(own.clone()),
                None => node.misspelt("capability or extension", name, listed())?,
            }
        }
    }
    Ok(())
}
