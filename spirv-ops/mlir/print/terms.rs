//! Spelling types and attributes. Long ones become aliases, which keeps the text linear in the
//! module however its types and constants share their parts.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::put;
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Depth, Fault, Result};
use crate::mlir::terms::{
    Attr, AttrId, IMAGE_FIELDS, Sign, Struct, Terms, Type, TypeId, sign_extend,
};
use crate::spec::DecorationKind;

/// The longest spelling that is repeated in place.
const INLINE: usize = 512;
/// How many parts a recursive struct may have when written out as MLIR requires, all in one piece.
const RECURSIVE_PARTS: usize = 1024;

pub(super) struct Speller {
    /// The definitions that must come before the module.
    pub aliases: String,
    alias_count: usize,
    types: HashMap<TypeId, String>,
    attrs: HashMap<AttrId, String>,
    /// Long attributes that have been written once.
    seen: HashSet<AttrId>,
    /// While a recursive struct is written in one piece: the structs around this point, and the parts left.
    unfolding: Option<(Vec<TypeId>, usize)>,
    /// Whether that has led through other identified structs.
    met_others: bool,
    depth: Depth,
}

pub(in crate::mlir) fn is_bare(name: &[u8]) -> bool {
    name.first()
        .is_some_and(|first| first.is_ascii_alphabetic() || *first == b'_')
        && name
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte))
}

pub(super) fn string(out: &mut String, bytes: &[u8]) {
    out.push('"');
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => put!(out, "\\{byte:02X}"),
        }
    }
    out.push('"');
}

/// Bare if it can be, else quoted.
pub(super) fn name(out: &mut String, bytes: &[u8]) {
    if is_bare(bytes) {
        out.extend(bytes.iter().map(|&byte| char::from(byte)))
    } else {
        string(out, bytes)
    }
}

/// A scalar without its type.
pub(super) fn literal(out: &mut String, terms: &Terms, bits: u64, ty: TypeId) {
    match terms[ty] {
        Type::Bool => put!(out, "{}", bits != 0),
        Type::Float(format) => out.push_str(&format.spell(bits)),
        Type::Int(width, Sign::Signed | Sign::Signless) => {
            put!(out, "{}", sign_extend(bits, width))
        }
        _ => put!(out, "{bits}"),
    }
}

fn enumerant(out: &mut String, kind: &'static str, value: u32) {
    match Enumeration::named(kind).spell(value) {
        Some(name) => out.push_str(&name),
        None => put!(out, "{value}"),
    }
}

fn shape(out: &mut String, shape: &[u32]) {
    for &length in shape {
        if length == 0 {
            out.push_str("?x")
        } else {
            put!(out, "{length}x")
        }
    }
}

fn dense(out: &mut String, terms: &Terms, values: &[u64], shape: &[u32], element: TypeId) {
    // How many values each level of brackets holds, innermost first. A splat has no brackets.
    let mut sizes = Vec::new();
    for &length in shape.iter().rev().filter(|_| values.len() > 1) {
        sizes.push(sizes.last().unwrap_or(&1) * length as usize);
    }
    for (index, &bits) in values.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        out.extend(
            sizes
                .iter()
                .take_while(|&size| index % size == 0)
                .map(|_| '['),
        );
        literal(out, terms, bits, element);
        out.extend(
            sizes
                .iter()
                .take_while(|&size| (index + 1) % size == 0)
                .map(|_| ']'),
        );
    }
}

impl Speller {
    pub fn new(depth: Depth) -> Self {
        let (types, attrs, seen) = Default::default();
        Self {
            aliases: String::new(),
            alias_count: 0,
            types,
            attrs,
            seen,
            unfolding: None,
            met_others: false,
            depth,
        }
    }

    /// Settles how each recursive struct is written, so that no later spelling meets a cycle.
    pub fn define_recursive(&mut self, terms: &Terms) -> Result<()> {
        let mut tangled = Vec::new();
        for ty in terms.types().filter(|ty| terms.recursive.contains(ty)) {
            let Type::Named(name) = &terms[ty] else {
                continue;
            };
            let mut text = String::new();
            (self.unfolding, self.met_others) = (Some((Vec::new(), RECURSIVE_PARTS)), false);
            let fits = self.ty(&mut text, terms, ty).is_ok();
            self.unfolding = None;
            if !fits {
                text = format!("!spirv.struct<{name}>");
                tangled.push(ty);
            } else if text.len() > INLINE || self.met_others {
                // MLIR refuses a struct that is spelled inside itself, as another one in this text might come to be.
                text = self.alias('!', &text);
            }
            self.types.insert(ty, text);
        }
        for ty in tangled {
            let mut text = String::new();
            self.spell_type(&mut text, terms, ty)?;
            self.alias('!', &text);
        }
        Ok(())
    }

    fn alias(&mut self, sigil: char, text: &str) -> String {
        let name = format!(
            "{sigil}{}{}",
            if sigil == '!' { "type" } else { "value" },
            self.alias_count
        );
        self.alias_count += 1;
        put!(self.aliases, "{name} = {text}\n");
        name
    }

    fn nested(&mut self, spell: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if let Some((_, parts)) = &mut self.unfolding {
            *parts = parts
                .checked_sub(1)
                .ok_or_else(|| Fault::new(0, "too many parts"))?;
        }
        self.depth.enter(0, "types or constants")?;
        let result = spell(self);
        self.depth.leave();
        result
    }

    pub fn commas<T>(
        &mut self,
        out: &mut String,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, &mut String, T) -> Result<()>,
    ) -> Result<()> {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            out.push_str(if index == 0 { "" } else { ", " });
            each(self, out, item)
        })
    }

    pub fn types(
        &mut self,
        out: &mut String,
        terms: &Terms,
        types: impl IntoIterator<Item = TypeId>,
    ) -> Result<()> {
        self.commas(out, types, |this, out, ty| this.ty(out, terms, ty))
    }

    pub fn attrs(&mut self, out: &mut String, terms: &Terms, attrs: &[AttrId]) -> Result<()> {
        self.commas(out, attrs, |this, out, &attr| this.attr(out, terms, attr))
    }

    /// What follows an arrow: a single type, or any other number in parentheses.
    pub fn results(&mut self, out: &mut String, terms: &Terms, types: &[TypeId]) -> Result<()> {
        if let [only] = *types
            && !matches!(terms[only], Type::Function(..))
        {
            return self.ty(out, terms, only);
        }
        out.push('(');
        self.types(out, terms, types.iter().copied())?;
        out.push(')');
        Ok(())
    }

    pub fn function(
        &mut self,
        out: &mut String,
        terms: &Terms,
        inputs: &[TypeId],
        results: &[TypeId],
    ) -> Result<()> {
        out.push('(');
        self.types(out, terms, inputs.iter().copied())?;
        out.push_str(") -> ");
        self.results(out, terms, results)
    }

    pub fn ty(&mut self, out: &mut String, terms: &Terms, ty: TypeId) -> Result<()> {
        if self.unfolding.is_some() {
            return self.nested(|this| this.spell_type(out, terms, ty));
        }
        if !self.types.contains_key(&ty) {
            let mut text = String::new();
            self.nested(|this| this.spell_type(&mut text, terms, ty))?;
            let text = if text.len() > INLINE {
                self.alias('!', &text)
            } else {
                text
            };
            self.types.insert(ty, text);
        }
        out.push_str(&self.types[&ty]);
        Ok(())
    }

    /// The start of a type, for a message.
    pub fn sketch(mut self, terms: &Terms, ty: TypeId) -> String {
        let mut text = String::new();
        self.unfolding = Some((Vec::new(), 16));
        if self.ty(&mut text, terms, ty).is_err() {
            text.push('…');
        }
        text
    }

    fn spell_type(&mut self, out: &mut String, terms: &Terms, ty: TypeId) -> Result<()> {
        let Some(element) = self.open_type(out, terms, ty)? else {
            return Ok(());
        };
        self.ty(out, terms, element)?;
        let mut field = |kind, value| {
            out.push_str(", ");
            enumerant(out, kind, value);
        };
        match terms[ty] {
            Type::Pointer { class, .. } => field("StorageClass", class),
            Type::Image(_, values) => IMAGE_FIELDS
                .into_iter()
                .zip(values)
                .for_each(|(kind, value)| field(kind, value)),
            Type::CoopMatrix { scope, usage, .. } => {
                field("Scope", scope);
                field("CooperativeMatrixUse", usage);
            }
            _ => {}
        }
        if let Some(stride) = terms[ty].stride() {
            put!(out, ", stride={stride}");
        }
        out.push('>');
        Ok(())
    }

    /// Writes a type as far as its element type and returns that, or all of a type that has none.
    fn open_type(&mut self, out: &mut String, terms: &Terms, ty: TypeId) -> Result<Option<TypeId>> {
        match &terms[ty] {
            Type::Void | Type::Foreign => out.push_str("none"),
            Type::Bool => out.push_str("i1"),
            Type::Int(width, Sign::Signless) => put!(out, "i{width}"),
            Type::Int(width, Sign::Signed) => put!(out, "si{width}"),
            Type::Int(width, Sign::Unsigned) => put!(out, "ui{width}"),
            Type::Float(format) => out.push_str(format.name),
            Type::Vector(length, _) => put!(out, "vector<{length}x"),
            Type::Matrix(columns, _) => put!(out, "!spirv.matrix<{columns} x "),
            Type::RuntimeArray { .. } => out.push_str("!spirv.rtarray<"),
            Type::Pointer { .. } => out.push_str("!spirv.ptr<"),
            Type::Image(..) => out.push_str("!spirv.image<"),
            Type::SampledImage(_) => out.push_str("!spirv.sampled_image<"),
            Type::CoopMatrix { rows, columns, .. } => {
                put!(out, "!spirv.coopmatrix<{rows}x{columns}x")
            }
            Type::ArmTensor(None, _) => out.push_str("!spirv.arm.tensor<*x"),
            Type::ArmTensor(Some(lengths), _) | Type::Tensor(lengths, _) => {
                out.push_str(if matches!(terms[ty], Type::Tensor(..)) {
                    "tensor<"
                } else {
                    "!spirv.arm.tensor<"
                });
                shape(out, lengths);
            }
            Type::Array { length, .. } => match terms[*length] {
                Attr::Scalar(length @ 1.., ty) if terms[ty] == Type::Int(32, Sign::Signless) => {
                    put!(out, "!spirv.array<{length} x ");
                }
                _ => {
                    out.push_str("!spirv.array<(");
                    self.attr(out, terms, *length)?;
                    out.push_str(") x ");
                }
            },
            Type::Struct(_) | Type::Named(_) => self.struct_type(out, terms, ty)?,
            Type::Function(inputs, results) => self.function(out, terms, inputs, results)?,
            Type::Generic {
                name,
                operands,
                attrs,
            } => {
                put!(out, "!spirv.{name}");
                if operands.len() + attrs.len() > 0 {
                    out.push('<');
                    self.attrs(out, terms, operands)?;
                    if !attrs.is_empty() {
                        out.push_str(if operands.is_empty() { "" } else { ", " });
                        self.dict(
                            out,
                            terms,
                            attrs.iter().map(|(name, value)| (name.as_str(), *value)),
                        )?;
                    }
                    out.push('>');
                }
            }
        }
        Ok(terms[ty].inner())
    }

    fn struct_type(&mut self, out: &mut String, terms: &Terms, ty: TypeId) -> Result<()> {
        out.push_str("!spirv.struct<");
        let is_open = self
            .unfolding
            .as_ref()
            .is_some_and(|(around, _)| around.contains(&ty));
        let mut body = terms.body(ty);
        if let Type::Named(name) = &terms[ty] {
            body = body.filter(|_| !is_open);
            self.met_others |= !is_open
                && self
                    .unfolding
                    .as_ref()
                    .is_some_and(|(around, _)| !around.is_empty());
            put!(out, "{name}{}", if body.is_some() { ", " } else { "" });
        }
        if let Some(body) = body {
            self.unfolding
                .iter_mut()
                .for_each(|(around, _)| around.push(ty));
            self.struct_body(out, terms, body)?;
            self.unfolding.as_mut().map(|(around, _)| around.pop());
        }
        out.push('>');
        Ok(())
    }

    fn struct_body(&mut self, out: &mut String, terms: &Terms, body: &Struct) -> Result<()> {
        out.push('(');
        self.commas(out, &body.members, |this, out, member| {
            this.ty(out, terms, member.ty)?;
            if member.offset.is_some() || !member.decorations.is_empty() {
                out.push_str(" [");
                member.offset.inspect(|offset| put!(out, "{offset}"));
                this.decorations(out, terms, member.offset.is_some(), &member.decorations)?;
                out.push(']');
            }
            Ok(())
        })?;
        out.push(')');
        self.decorations(out, terms, true, &body.decorations)
    }

    fn decorations(
        &mut self,
        out: &mut String,
        terms: &Terms,
        follows: bool,
        list: &[(DecorationKind, AttrId)],
    ) -> Result<()> {
        out.push_str(if follows && !list.is_empty() {
            ", "
        } else {
            ""
        });
        self.commas(out, list, |this, out, &(kind, value)| {
            enumerant(out, "Decoration", kind.get());
            if terms[value] == Attr::Unit {
                return Ok(());
            }
            out.push('=');
            this.attr(out, terms, value)
        })
    }

    pub fn dict<'n>(
        &mut self,
        out: &mut String,
        terms: &Terms,
        entries: impl Iterator<Item = (&'n str, AttrId)>,
    ) -> Result<()> {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|&(key, _)| key);
        out.push('{');
        self.commas(out, entries, |this, out, (key, value)| {
            name(out, key.as_bytes());
            if terms[value] == Attr::Unit {
                return Ok(());
            }
            out.push_str(" = ");
            this.attr(out, terms, value)
        })?;
        out.push('}');
        Ok(())
    }

    /// A long attribute is written in place once, and by an alias from then on.
    pub fn attr(&mut self, out: &mut String, terms: &Terms, attr: AttrId) -> Result<()> {
        if let Attr::Type(ty) = terms[attr] {
            return self.ty(out, terms, ty);
        }
        if let Some(text) = self.attrs.get(&attr) {
            out.push_str(text);
            return Ok(());
        }
        let start = out.len();
        self.nested(|this| this.spell_attr(out, terms, attr))?;
        if self.unfolding.is_some() {
            return Ok(());
        }
        if out.len() - start > INLINE && !matches!(terms[attr], Attr::Symbol(_) | Attr::Word(_)) {
            if self.seen.insert(attr) {
                return Ok(());
            }
            let alias = self.alias('#', &out[start..]);
            out.replace_range(start.., &alias);
        }
        self.attrs.insert(attr, out[start..].into());
        Ok(())
    }

    fn spell_attr(&mut self, out: &mut String, terms: &Terms, attr: AttrId) -> Result<()> {
        match &terms[attr] {
            Attr::Unit | Attr::Foreign => out.push_str("unit"),
            &Attr::Scalar(bits, ty) => {
                literal(out, terms, bits, ty);
                if terms[ty] != Type::Bool {
                    out.push_str(" : ");
                    self.ty(out, terms, ty)?;
                }
            }
            Attr::Dense(values, ty) => {
                out.push_str("dense<");
                terms
                    .shape(*ty)
                    .inspect(|(shape, element)| dense(out, terms, values, shape, *element));
                out.push_str("> : ");
                self.ty(out, terms, *ty)?;
            }
            Attr::Sizes(sizes) => {
                out.push_str("array<i32");
                sizes
                    .iter()
                    .enumerate()
                    .for_each(|(at, size)| put!(out, "{} {size}", if at == 0 { ':' } else { ',' }));
                out.push('>');
            }
            Attr::String(bytes) => string(out, bytes),
            Attr::Symbol(bytes) => {
                out.push('@');
                name(out, bytes);
            }
            Attr::Type(ty) => self.ty(out, terms, *ty)?,
            Attr::Array(items) => {
                out.push('[');
                self.attrs(out, terms, items)?;
                out.push(']');
            }
            Attr::Dict(dict) => self.dict(
                out,
                terms,
                dict.iter().map(|(key, value)| (key.as_str(), *value)),
            )?,
            Attr::Word(word) => out.push_str(word),
            Attr::Dialect(name, values) => {
                put!(
                    out,
                    "{}{name}",
                    if name.is_empty() { "" } else { "#spirv." }
                );
                if !values.is_empty() {
                    out.push('<');
                    self.commas(out, values, |this, out, (key, value)| {
                        put!(out, "{key}{}", if key.is_empty() { "" } else { " = " });
                        this.attr(out, terms, *value)
                    })?;
                    out.push('>');
                }
            }
            Attr::Location(Some((file, line, column))) => {
                out.push_str("loc(");
                self.spell_attr(out, terms, *file)?;
                put!(out, ":{line}:{column})");
            }
            Attr::Location(None) | Attr::Forward(_) => out.push_str("loc(unknown)"),
        }
        Ok(())
    }
}
