//! Lowering attributes to decorations.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::lowerer::{Decorations, Lowerer};
use crate::mlir::enums::{Enumeration, snake};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::instruction::{DECORATORS, decoration_keys, decorator};
use crate::mlir::interned::{Attr, AttrId};
use crate::mlir::op::Op;
use crate::spec::walk::Expected;
use crate::spec::{DecorationKind, Opcode};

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

/// By the grammar's names and by MLIR's.
fn names() -> HashMap<String, DecorationKind> {
    let mut names = HashMap::new();
    for enumerant in DecorationKind::kind_info().enumerants() {
        let kind = DecorationKind::new(enumerant.value());
        let printed = Enumeration::decoration().spell(kind.get());
        names.extend(enumerant.names().map(|name| (folded(name), kind)));
        names.extend(printed.map(|name| (folded(&name), kind)));
    }
    names
}

impl Lowerer<'_> {
    /// Declares `id`. `operands` start with the result type, if the instruction has one.
    pub(super) fn declare(
        &mut self,
        id: u32,
        opcode: Opcode,
        operands: &[u32],
        decorations: &Decorations,
    ) -> Result<()> {
        let has_type = opcode.info().is_some_and(|info| info.has_result_type());
        let (ty, rest) = operands.split_at(has_type.into());
        self.emit(opcode, &[ty, &[id], rest])?;
        self.apply(id, decorations)
    }

    /// As [`Self::declare`], but only once for equal instructions with equal decorations.
    pub(super) fn intern(
        &mut self,
        opcode: Opcode,
        operands: &[u32],
        decorations: &Decorations,
    ) -> Result<u32> {
        let key = decorations.key(opcode, operands);
        if let Some(&id) = self.declared.get(&key) {
            return Ok(id);
        }
        let id = self.fresh();
        self.declare(id, opcode, operands, decorations)?;
        self.declared.insert(key, id);
        Ok(id)
    }

    /// As [`Self::intern`], without decorations.
    pub(super) fn plain(&mut self, opcode: Opcode, operands: &[u32]) -> Result<u32> {
        self.intern(opcode, operands, &Decorations::default())
    }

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
        let key = Decorations::default().key(opcode, decoration);
        if let Some(&group) = self.declared.get(&key) {
            return Ok(group);
        }
        let group = self.fresh();
        self.declared.insert(key, group);
        self.emit(opcode, &[&[group], decoration])?;
        self.emit(Opcode::DecorationGroup, &[&[group]])
            .map(|()| group)
    }

    fn decoration_named(&mut self, name: &str) -> Option<DecorationKind> {
        if self.decoration_names.is_empty() {
            self.decoration_names = names();
        }
        let name = name.strip_prefix("spirv.").unwrap_or(name);
        self.decoration_names
            .get(&folded(name))
            .copied()
            .or_else(|| name.parse().ok().map(DecorationKind::new))
    }

    /// An attribute with a dialect's prefix that is no decoration is passed over.
    fn named_decoration(&mut self, out: &mut Decorations, name: &str, value: AttrId) -> Result<()> {
        if name == "spirv.decoration" {
            let kind = Enumeration::decoration().read(self.at, &self.interner, value)?;
            let unit = self.interner.attr(Attr::Unit);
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
        let Attr::Dict(dict) = self.interner[dict].clone() else {
            return Err(self.fault("expected `{decorations}`"));
        };
        self.dict_decorations(dict.iter())
    }

    /// The attributes of `op` but for those in `used`.
    pub(super) fn op_decorations(
        &mut self,
        op: &Op,
        used: &[impl AsRef<str>],
    ) -> Result<Decorations> {
        let mut out = Decorations::default();
        let is_lenient = op.ignores_unknown_attributes();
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
        self.check_cache_controls(kind, value)?;
        let each = match self.interner.values_of(value, "each") {
            Some(each) => each,
            None if decoration_keys(kind).is_some() => self.interner.items(value),
            None => alloc::vec![value],
        };
        for value in each {
            let (opcodes, value) = self.decorator(kind, value)?;
            let mut words: Vec<_> = member.into_iter().chain([kind.get()]).collect();
            let mut expected =
                parameters_of(kind).ok_or_else(|| self.fault("the grammar has no OpDecorate"))?;
            let parameters = self.decoration_parameters(kind, value)?;
            let name = kind.name().unwrap_or("the decoration");
            self.listed(&mut expected, name, &parameters, &mut words)?;
            let opcode = member.map_or(opcodes.0, |_| opcodes.1);
            out.list.push((opcode, words));
        }
        Ok(())
    }

    /// MLIR wants a list of them, and its tests expect these words.
    fn check_cache_controls(&self, kind: DecorationKind, value: AttrId) -> Result<()> {
        let is_cache_control = decoration_keys(kind).is_some_and(|keys| keys[0] == "cache_level");
        if !is_cache_control || !self.source.options.pedantic {
            return Ok(());
        }
        let name = Enumeration::decoration()
            .spell(kind.get())
            .unwrap_or_default();
        let is_control = |&item: &AttrId| self.interner.values_of(item, &snake(&name)).is_some();
        let wanted = match &self.interner[value] {
            Attr::Array(items) if items.is_empty() => "non-empty array",
            Attr::Array(items) if items.iter().all(is_control) => return Ok(()),
            _ => "array",
        };
        Err(self.fault(format!("expecting {wanted} attribute of {name} for {name}")))
    }

    /// Unwraps `#spirv.via<"OpDecorate", value>`.
    fn decorator(&self, kind: DecorationKind, value: AttrId) -> Result<((Opcode, Opcode), AttrId)> {
        let Some(parts) = self.interner.values_of(value, "via") else {
            return Ok((decorator(kind), value));
        };
        let is_named = |opcode: Opcode| {
            self.interner[parts[0]] == Attr::String(opcode.name().unwrap_or_default().into())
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
        match (&self.interner[value], decoration_keys(kind)) {
            (Attr::Unit, _) => Ok(Vec::new()),
            (Attr::Dialect(_, entries), Some(keys)) => {
                let find = |key: &&str| {
                    let entry = entries.iter().find(|(own, _)| own == key);
                    let missing = || self.fault(format!("missing `{key}`"));
                    entry.map(|entry| entry.1).ok_or_else(missing)
                };
                keys.iter().map(find).collect()
            }
            _ => Ok(self.interner.items(value)),
        }
    }
}
