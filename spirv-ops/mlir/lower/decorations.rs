//! Lowering attributes to decorations.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Lowerer;
use crate::mlir::ast::Op;
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::instruction::{DECORATORS, decoration_keys, decorator};
use crate::mlir::terms::{Attr, AttrId};
use crate::spec::walk::Expected;
use crate::spec::{DecorationKind, Opcode};

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Decorations {
    /// Instructions without their target.
    pub list: Vec<(Opcode, Vec<u32>)>,
    /// Keeps a type apart from others that are otherwise equal.
    pub distinct: Option<AttrId>,
}

fn folded(name: &str) -> String {
    name.chars()
        .filter(|&letter| letter != '_')
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

/// What `OpDecorate` expects after its target and this decoration.
fn parameters_of(kind: DecorationKind) -> Option<Expected> {
    let mut expected = Expected::new(Opcode::Decorate.info()?);
    expected.nth(1);
    expected.enter_enumerant(DecorationKind::kind_info(), kind.get());
    Some(expected)
}

pub(super) fn names() -> HashMap<String, DecorationKind> {
    let all = DecorationKind::kind_info().enumerants().iter();
    all.flat_map(|it| {
        it.names()
            .map(|name| (folded(name), DecorationKind::new(it.value())))
    })
    .collect()
}

impl Lowerer<'_> {
    pub(super) fn apply(&mut self, target: u32, decorations: &Decorations) -> Result<()> {
        for (opcode, words) in &decorations.list {
            let of_member = DECORATORS.iter().find(|(_, member)| member == opcode);
            let (member, decoration) = words.split_at(of_member.is_some().into());
            if !self.grouped.contains(&decoration[0]) {
                self.emit(*opcode, &[&[target], words])?;
                continue;
            }
            let group = self.group(of_member.map_or(*opcode, |pair| pair.0), decoration)?;
            let opcode = if member.is_empty() {
                Opcode::GroupDecorate
            } else {
                Opcode::GroupMemberDecorate
            };
            self.emit(opcode, &[&[group, target], member])?;
        }
        Ok(())
    }

    /// The group that holds just this decoration.
    fn group(&mut self, opcode: Opcode, decoration: &[u32]) -> Result<u32> {
        let key = (opcode, decoration.to_vec(), Decorations::default());
        if let Some(&group) = self.interned.get(&key) {
            return Ok(group);
        }
        let group = self.fresh();
        self.interned.insert(key, group);
        self.emit(opcode, &[&[group], decoration])?;
        self.emit(Opcode::DecorationGroup, &[&[group]])
            .map(|()| group)
    }

    fn decoration_named(&self, name: &str) -> Option<DecorationKind> {
        let name = name.strip_prefix("spirv.").unwrap_or(name);
        self.decoration_names
            .get(&folded(name))
            .copied()
            .or_else(|| name.parse().ok().map(DecorationKind::new))
    }

    /// An attribute with a dialect's prefix that is no decoration is another tool's, and is passed over.
    fn named_decoration(&mut self, out: &mut Decorations, name: &str, value: AttrId) -> Result<()> {
        if name == "spirv.decoration" {
            let kind = Enumeration::named("Decoration").read(self.at, &self.terms, value)?;
            let unit = self.terms.attr(Attr::Unit);
            return self.decoration(out, None, DecorationKind::new(kind), unit);
        }
        match self.decoration_named(name) {
            Some(kind) => self.decoration(out, None, kind, value),
            None if name.contains('.') => Ok(()),
            None => Err(self.fault(format!(
                "`{name}` is neither an attribute of this op nor a decoration"
            ))),
        }
    }

    pub(super) fn dict_decorations<'d>(
        &mut self,
        dict: impl Iterator<Item = &'d (String, AttrId)>,
    ) -> Result<Decorations> {
        let mut out = Decorations::default();
        for (name, value) in dict {
            self.named_decoration(&mut out, name, *value)?;
        }
        Ok(out)
    }

    pub(super) fn attr_decorations(&mut self, dict: AttrId) -> Result<Decorations> {
        let Attr::Dict(dict) = self.terms[dict].clone() else {
            return Err(self.fault("expected `{decorations}`"));
        };
        self.dict_decorations(dict.iter())
    }

    /// The attributes of `op` but for those in `used`. As in MLIR, a function may carry any attribute.
    pub(super) fn op_decorations(
        &mut self,
        op: &Op,
        used: &[impl AsRef<str>],
    ) -> Result<Decorations> {
        let (mut out, is_lenient) = (
            Decorations::default(),
            op.region.is_some() || op.name == "func",
        );
        for attr in op
            .attrs
            .iter()
            .filter(|attr| !used.iter().any(|name| name.as_ref() == attr.name))
        {
            self.at = attr.at;
            let is_bookkeeping = matches!(
                &*attr.name,
                "sym_name" | "sym_visibility" | "arg_attrs" | "res_attrs"
            );
            if !is_bookkeeping && (!is_lenient || self.decoration_named(&attr.name).is_some()) {
                self.named_decoration(&mut out, &attr.name, attr.value)?;
            }
        }
        self.at = op.at;
        Ok(out)
    }

    /// Decorates the id that `op` defines. Without one, there must be no decoration.
    pub(super) fn decorate(
        &mut self,
        id: Option<u32>,
        op: &Op,
        used: &[impl AsRef<str>],
    ) -> Result<()> {
        let decorations = self.op_decorations(op, used)?;
        match id {
            Some(id) => self.apply(id, &decorations),
            None if decorations.list.is_empty() => Ok(()),
            None => Err(Fault::new(
                op.at,
                format!("`spirv.{}` has no result to decorate", op.name),
            )),
        }
    }

    pub(super) fn decoration(
        &mut self,
        out: &mut Decorations,
        member: Option<u32>,
        kind: DecorationKind,
        value: AttrId,
    ) -> Result<()> {
        let each = match self.terms.values_of(value, "each") {
            Some(each) => each,
            None if decoration_keys(kind).is_some() => self.terms.items(value),
            None => alloc::vec![value],
        };
        for value in each {
            let (opcodes, value) = self.decorator(kind, value)?;
            let mut words: Vec<_> = member.into_iter().chain([kind.get()]).collect();
            let mut expected =
                parameters_of(kind).ok_or_else(|| self.fault("the grammar has no OpDecorate"))?;
            let parameters = self.decoration_parameters(kind, value)?;
            self.listed(
                &mut expected,
                kind.name().unwrap_or("the decoration"),
                &parameters,
                &mut words,
            )?;
            out.list.push((
                if member.is_some() {
                    opcodes.1
                } else {
                    opcodes.0
                },
                words,
            ));
        }
        Ok(())
    }

    /// Unwraps `#spirv.via<"OpDecorate", value>`.
    fn decorator(&self, kind: DecorationKind, value: AttrId) -> Result<((Opcode, Opcode), AttrId)> {
        let Some(parts) = self.terms.values_of(value, "via") else {
            return Ok((decorator(kind), value));
        };
        let is_named = |opcode: Opcode| {
            self.terms[parts[0]] == Attr::String(opcode.name().unwrap_or_default().into())
        };
        let opcodes = DECORATORS
            .into_iter()
            .find(|&(opcode, _)| parts.len() == 2 && is_named(opcode));
        Ok((
            opcodes.ok_or_else(|| self.fault("expected `#spirv.via<\"OpDecorate\", value>`"))?,
            parts[1],
        ))
    }

    fn decoration_parameters(&self, kind: DecorationKind, value: AttrId) -> Result<Vec<AttrId>> {
        match (&self.terms[value], decoration_keys(kind)) {
            (Attr::Unit, _) => Ok(Vec::new()),
            (Attr::Dialect(_, entries), Some(keys)) => {
                let find = |key| {
                    entries
                        .iter()
                        .find(|(own, _)| own == key)
                        .map(|entry| entry.1)
                };
                keys.iter()
                    .map(|key| find(*key).ok_or_else(|| self.fault(format!("missing `{key}`"))))
                    .collect()
            }
            _ => Ok(self.terms.items(value)),
        }
    }
}
