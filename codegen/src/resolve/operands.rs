//! The names and the roles that definitions give to operands.

use crate::{
    definitions::{Definitions, Node, Value},
    error::{Error, Result},
    model::{Operand, OperandKind, Role},
    names,
};
use std::sync::Arc;

const NAMES_KEY: &str = "operand_names";

/// The operands of an op, or the parameters of an enumerant.
pub(super) struct Operands<'a> {
    list: &'a mut [Operand],
    definitions: &'a Definitions,
    owner: &'a str,
}

impl<'a> Operands<'a> {
    pub fn new(list: &'a mut [Operand], definitions: &'a Definitions, owner: &'a str) -> Self {
        Self {
            list,
            definitions,
            owner,
        }
    }

    pub fn resolve(mut self, warnings: &mut Vec<Error>) -> Result<()> {
        self.rename()?;
        self.give_roles(warnings)
    }

    /// The place of the operand that `node` is about.
    fn find(&self, name: &str, node: &Node) -> Result<Option<usize>> {
        let found = self.list.iter().position(|operand| operand.name == name);
        if found.is_none() {
            let own = self.list.iter().map(|operand| &operand.name);
            node.misspelt(&format!("operand of {}", self.owner), name, own)?;
        }
        Ok(found)
    }

    /// Applies one list by position, then any tables from a name to its replacement.
    fn rename(&mut self) -> Result<()> {
        let definitions = self.definitions;
        let Some(last) = definitions.all(NAMES_KEY).last() else {
            return Ok(());
        };
        let lists = Definitions {
            by_pattern: without_tables(&definitions.by_pattern),
            by_name: without_tables(&definitions.by_name),
        };
        let listed = lists.one(NAMES_KEY)?.map_or(Ok(&[][..]), Node::list)?;
        for (at, node) in listed.iter().enumerate() {
            let name = accessor_name(node)?;
            match self.list.get_mut(at) {
                Some(operand) => operand.name = name,
                None => node.unknown(&format!("operand of {}", self.owner), &name)?,
            }
        }
        for table in definitions.all(NAMES_KEY).filter(|node| is_table(node)) {
            for (from, node) in table.table()? {
                let name = accessor_name(node)?;
                if let Some(at) = self.find(from, node)? {
                    self.list[at].name = name;
                }
            }
        }
        for (at, operand) in self.list.iter().enumerate() {
            if self.list[..at].iter().any(|it| it.name == operand.name) {
                let message = format!("{} has two operands named {}", self.owner, operand.name);
                return Err(last.error(message));
            }
        }
        Ok(())
    }

    fn give_roles(&mut self, warnings: &mut Vec<Error>) -> Result<()> {
        let mut givers: Vec<Option<&Node>> = vec![None; self.list.len()];
        for table in self.definitions.all("roles") {
            for (name, node) in table.table()? {
                let role = role(node)?;
                let Some(at) = self.find(name, node)? else {
                    continue;
                };
                let Some(own) = last_role(&mut self.list[at]) else {
                    node.misfit(format!("{name} of {} is not an id", self.owner))?;
                    continue;
                };
                if let Some(earlier) = givers[at].replace(node)
                    && *own != role
                    && !earlier.shares_file_with(node)
                {
                    warnings.push(node.error(format!(
                        "{name} of {} gets the role {}, in place of {} from {}",
                        self.owner,
                        role.name(),
                        own.name(),
                        earlier.place()
                    )));
                }
                *own = role;
            }
        }
        Ok(())
    }
}

/// In a pair, the role is that of the last id.
fn last_role(operand: &mut Operand) -> Option<&mut Role> {
    match (&mut operand.second, &mut operand.kind) {
        (Some(OperandKind::Id(role)), _) | (_, OperandKind::Id(role)) => Some(role),
        _ => None,
    }
}

fn is_table(node: &Node) -> bool {
    matches!(node.value, Value::Table(_))
}

fn without_tables(entries: &[Arc<Node>]) -> Vec<Arc<Node>> {
    let mut entries = entries.to_vec();
    entries.retain(|entry| !entry.get(NAMES_KEY).is_some_and(is_table));
    entries
}

fn accessor_name(node: &Node) -> Result<String> {
    let name = node.str()?;
    if !names::is_identifier(name) || name.contains(|letter: char| letter.is_ascii_uppercase()) {
        return Err(node.error(format!("{name:?} is not a snake_case name")));
    }
    Ok(name.to_owned())
}

pub(super) fn role(node: &Node) -> Result<Role> {
    let name = node.choice("role", &Role::ALL.map(Role::name))?;
    let found = Role::ALL.into_iter().find(|role| role.name() == name);
    Ok(found.unwrap_or(Role::Any))
}
