//! Spelling types and attributes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use hashbrown::HashMap;

use super::enums::{Enumeration, is_bare};
use super::float::Float;
use super::interned::{Attr, AttrId, IMAGE_FIELDS, Sign, Struct, Type, TypeId, sign_extend};
use super::interner::Interner;
use crate::spec::DecorationKind;

/// The texts that stand for types and long attributes wherever they are used.
#[derive(Default)]
pub(super) struct Spellings {
    /// By handle.
    types: Vec<Option<Box<str>>>,
    pub attrs: HashMap<AttrId, Box<str>>,
}

impl Spellings {
    #[inline]
    pub fn of_type(&self, ty: TypeId) -> Option<&str> {
        self.types.get(ty.0 as usize)?.as_deref()
    }

    pub fn set_type(&mut self, ty: TypeId, text: Box<str>) {
        let index = ty.0 as usize;
        self.types.resize(self.types.len().max(index + 1), None);
        self.types[index] = Some(text);
    }
}

/// The state of writing a type in one piece, as MLIR requires of a recursive struct.
#[derive(Default)]
pub(super) struct Unfolding {
    /// How many more types and attributes may be written.
    room: usize,
    /// Whether there was too little room, or a struct that is known to need more.
    pub is_cut: bool,
    /// The identified structs around this point.
    around: Vec<TypeId>,
    /// The identified structs that were written out.
    pub met: Vec<TypeId>,
    /// Whether the outermost struct was found inside itself.
    pub is_cyclic: bool,
    depth: usize,
}

/// How deep an unfolding goes, which bounds the recursion.
const DEEPEST_UNFOLDING: usize = 128;

pub(super) struct Speller<'a> {
    pub out: &'a mut String,
    pub interner: &'a Interner,
    pub spellings: &'a Spellings,
    unfolding: Option<Unfolding>,
}

/// The start of a type, for a message.
pub(super) fn describe(interner: &Interner, ty: TypeId) -> String {
    let mut out = String::new();
    let spellings = Spellings::default();
    Speller::new(&mut out, interner, &spellings).unfolded(ty, 16);
    out
}

impl<'a> Speller<'a> {
    pub fn new(out: &'a mut String, interner: &'a Interner, spellings: &'a Spellings) -> Self {
        Self {
            out,
            interner,
            spellings,
            unfolding: None,
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// For `write!`. Writing to a string cannot fail.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments) {
        let _ = self.out.write_fmt(arguments);
    }

    /// Several times as fast as `write!`, and most of a text's tokens have a number.
    pub fn number(&mut self, number: u32) {
        let digit = |number: u32| char::from(b'0' + (number % 10) as u8);
        if number >= 100 {
            self.number(number / 100);
        }
        if number >= 10 {
            self.out.push(digit(number / 10));
        }
        self.out.push(digit(number));
    }

    #[inline]
    pub fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            each(self, item);
        }
    }

    pub fn string(&mut self, bytes: &[u8]) {
        self.text("\"");
        for &byte in bytes {
            match byte {
                b'\\' => self.text("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.text("\"");
    }

    /// Bare if it can be, else quoted.
    pub fn name(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(name) if is_bare(bytes) => self.text(name),
            _ => self.string(bytes),
        }
    }

    /// A scalar without its type.
    pub fn literal(&mut self, bits: u64, ty: TypeId) {
        match self.interner[ty] {
            Type::Bool => write!(self, "{}", bits != 0),
            Type::Float(format) => self.text(&format.spell(bits)),
            Type::Int(width, Sign::Signed | Sign::Signless) => {
                write!(self, "{}", sign_extend(bits, width));
            }
            _ => write!(self, "{bits}"),
        }
    }

    /// Writes a type in one piece, as far as `room` parts go.
    pub fn unfolded(mut self, ty: TypeId, room: usize) -> Unfolding {
        self.unfolding = Some(Unfolding {
            room,
            ..Unfolding::default()
        });
        self.ty(ty);
        self.unfolding.unwrap_or_default()
    }

    /// Writes one part of an unfolding, if there is room.
    fn unfold(&mut self, spell: impl FnOnce(&mut Self)) {
        let Some(unfolding) = self.unfolding.as_mut().filter(|it| !it.is_cut) else {
            return;
        };
        if unfolding.room == 0 || unfolding.depth == DEEPEST_UNFOLDING {
            unfolding.is_cut = true;
            return self.text("…");
        }
        unfolding.room -= 1;
        unfolding.depth += 1;
        spell(self);
        self.unfolding
            .iter_mut()
            .for_each(|unfolding| unfolding.depth -= 1);
    }

    #[inline]
    pub fn ty(&mut self, ty: TypeId) {
        match self.spellings.of_type(ty) {
            _ if self.unfolding.is_some() => self.unfold(|this| this.spell_type(ty)),
            Some(text) => self.text(text),
            None => self.spell_type(ty),
        }
    }

    /// What follows an arrow: a single type, or any other number in parentheses.
    pub fn results(&mut self, types: &[TypeId]) {
        if let [only] = *types
            && !matches!(self.interner[only], Type::Function(..))
        {
            return self.ty(only);
        }
        self.text("(");
        self.commas(types.iter().copied(), Self::ty);
        self.text(")");
    }

    pub fn function(&mut self, inputs: impl IntoIterator<Item = TypeId>, results: &[TypeId]) {
        self.text("(");
        self.commas(inputs, Self::ty);
        self.text(") -> ");
        self.results(results);
    }

    /// The type itself, whatever stands for it elsewhere.
    pub fn spell_type(&mut self, id: TypeId) {
        let ty = &self.interner[id];
        self.open_type(id);
        let Some(element) = ty.inner() else {
            return;
        };
        self.ty(element);
        match *ty {
            Type::Pointer { class, .. } => self.field(Enumeration::storage_class(), class),
            Type::Image(_, values) => {
                for (kind, value) in IMAGE_FIELDS.into_iter().zip(values) {
                    self.field(Enumeration::named(kind), value);
                }
            }
            Type::CoopMatrix { scope, usage, .. } => {
                self.field(Enumeration::named("Scope"), scope);
                self.field(Enumeration::named("CooperativeMatrixUse"), usage);
            }
            _ => {}
        }
        if let Some(stride) = ty.stride() {
            write!(self, ", stride={stride}");
        }
        self.text(">");
    }

    fn enumerant(&mut self, kind: Enumeration, value: u32) {
        match kind.spell(value) {
            Some(name) => self.text(&name),
            None => self.number(value),
        }
    }

    fn field(&mut self, kind: Enumeration, value: u32) {
        self.text(", ");
        self.enumerant(kind, value);
    }

    fn shape(&mut self, opening: &str, shape: &[u32]) {
        self.text(opening);
        for &length in shape {
            match length {
                0 => self.text("?x"),
                _ => write!(self, "{length}x"),
            }
        }
    }

    /// Writes a type as far as its element type, or all of a type that has none.
    fn open_type(&mut self, ty: TypeId) {
        let interner = self.interner;
        match &interner[ty] {
            Type::Void | Type::Foreign => self.text("none"),
            Type::Bool => self.text("i1"),
            Type::Int(width, Sign::Signless) => write!(self, "i{width}"),
            Type::Int(width, Sign::Signed) => write!(self, "si{width}"),
            Type::Int(width, Sign::Unsigned) => write!(self, "ui{width}"),
            Type::Float(format) => self.text(format.name),
            Type::Vector(length, _) => write!(self, "vector<{length}x"),
            Type::Matrix(columns, _) => write!(self, "!spirv.matrix<{columns} x "),
            Type::RuntimeArray { .. } => self.text("!spirv.rtarray<"),
            Type::Pointer { .. } => self.text("!spirv.ptr<"),
            Type::Image(..) => self.text("!spirv.image<"),
            Type::SampledImage(_) => self.text("!spirv.sampled_image<"),
            Type::CoopMatrix { rows, columns, .. } => {
                write!(self, "!spirv.coopmatrix<{rows}x{columns}x");
            }
            Type::ArmTensor(None, _) => self.text("!spirv.arm.tensor<*x"),
            Type::ArmTensor(Some(shape), _) => self.shape("!spirv.arm.tensor<", shape),
            Type::Tensor(shape, _) => self.shape("tensor<", shape),
            Type::Array { length, .. } => match interner[*length] {
                Attr::Scalar(length @ 1.., ty) if interner[ty] == Type::Int(32, Sign::Signless) => {
                    write!(self, "!spirv.array<{length} x ");
                }
                _ => {
                    self.text("!spirv.array<(");
                    self.attr(*length);
                    self.text(") x ");
                }
            },
            Type::Struct(_) | Type::Named(_) => self.struct_type(ty),
            Type::Function(inputs, results) => self.function(inputs.iter().copied(), results),
            Type::Generic {
                name,
                operands,
                attrs,
            } => self.generic_type(name, operands, attrs),
        }
    }

    fn generic_type(&mut self, name: &str, operands: &[AttrId], attrs: &[(String, AttrId)]) {
        write!(self, "!spirv.{name}");
        if operands.is_empty() && attrs.is_empty() {
            return;
        }
        self.text("<");
        self.commas(operands.iter().copied(), Self::attr);
        if !attrs.is_empty() {
            self.text(if operands.is_empty() { "" } else { ", " });
            self.dict(attrs.iter().map(|(name, value)| (name.as_str(), *value)));
        }
        self.text(">");
    }

    fn struct_type(&mut self, ty: TypeId) {
        let interner = self.interner;
        self.text("!spirv.struct<");
        let mut body = interner.body(ty);
        let Type::Named(name) = &interner[ty] else {
            body.into_iter().for_each(|body| self.struct_body(body));
            return self.text(">");
        };
        self.text(name);
        if let Some(unfolding) = &mut self.unfolding {
            unfolding.is_cyclic |= unfolding.around.first() == Some(&ty);
            body = body.filter(|_| !unfolding.around.contains(&ty));
            // One that goes by its name alone did not fit, so nothing around it does.
            let known = self.spellings.of_type(ty);
            unfolding.is_cut |= known.is_some_and(|it| it.ends_with('>') && !it.contains('('));
            unfolding.met.push(ty);
            unfolding.around.push(ty);
        }
        if let Some(body) = body {
            self.text(", ");
            self.struct_body(body);
        }
        if let Some(unfolding) = &mut self.unfolding {
            unfolding.around.pop();
        }
        self.text(">");
    }

    fn struct_body(&mut self, body: &Struct) {
        self.text("(");
        for (index, member) in body.members.iter().enumerate() {
            if self.unfolding.as_ref().is_some_and(|it| it.is_cut) {
                break;
            }
            self.text(if index == 0 { "" } else { ", " });
            self.ty(member.ty);
            if member.offset.is_some() || !member.decorations.is_empty() {
                self.text(" [");
                member
                    .offset
                    .into_iter()
                    .for_each(|offset| self.number(offset));
                self.decorations(member.offset.is_some(), &member.decorations);
                self.text("]");
            }
        }
        self.text(")");
        self.decorations(true, &body.decorations);
    }

    fn decorations(&mut self, follows: bool, list: &[(DecorationKind, AttrId)]) {
        self.text(if follows && !list.is_empty() {
            ", "
        } else {
            ""
        });
        self.commas(list, |this, &(kind, value)| {
            this.enumerant(Enumeration::decoration(), kind.get());
            if this.interner[value] != Attr::Unit {
                this.text("=");
                this.item(value);
            }
        });
    }

    pub fn dict<'n>(&mut self, entries: impl Iterator<Item = (&'n str, AttrId)>) {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|&(key, _)| key);
        self.text("{");
        self.commas(entries, |this, (key, value)| {
            this.name(key.as_bytes());
            if this.interner[value] != Attr::Unit {
                this.text(" = ");
                this.attr(value);
            }
        });
        self.text("}");
    }

    pub fn attr(&mut self, attr: AttrId) {
        match self.spellings.attrs.get(&attr) {
            _ if self.unfolding.is_some() => self.unfold(|this| this.spell_attr(attr)),
            Some(alias) => self.text(alias),
            None => self.spell_attr(attr),
        }
    }

    /// In a list, MLIR leaves out the types that a number has by default.
    fn item(&mut self, attr: AttrId) {
        if let Attr::Scalar(bits, ty) = self.interner[attr] {
            let is_default = match self.interner[ty] {
                Type::Float(Float::F64) => f64::from_bits(bits).is_finite(),
                ref other => *other == Type::Int(64, Sign::Signless),
            };
            if is_default {
                return self.literal(bits, ty);
            }
        }
        self.attr(attr);
    }

    /// The attribute itself, whatever stands for it elsewhere.
    pub fn spell_attr(&mut self, attr: AttrId) {
        let interner = self.interner;
        match &interner[attr] {
            Attr::Unit | Attr::Foreign => self.text("unit"),
            &Attr::Scalar(bits, ty) => {
                self.literal(bits, ty);
                if interner[ty] != Type::Bool {
                    self.text(" : ");
                    self.ty(ty);
                }
            }
            Attr::Dense(values, ty) => self.dense(values, *ty),
            Attr::Sizes(sizes) => {
                self.text(if sizes.is_empty() {
                    "array<i32"
                } else {
                    "array<i32: "
                });
                self.commas(sizes.iter().copied(), Self::number);
                self.text(">");
            }
            Attr::String(bytes) => self.string(bytes),
            Attr::Symbol(bytes) => {
                self.text("@");
                self.name(bytes);
            }
            Attr::Type(ty) => self.ty(*ty),
            Attr::Array(items) => {
                self.text("[");
                self.commas(items.iter().copied(), Self::item);
                self.text("]");
            }
            Attr::Dict(dict) => self.dict(dict.iter().map(|(key, value)| (key.as_str(), *value))),
            Attr::Word(word) => self.text(word),
            Attr::Dialect(name, values) => self.dialect_attr(name, values),
        }
    }

    fn dialect_attr(&mut self, name: &str, values: &[(String, AttrId)]) {
        if !name.is_empty() {
            write!(self, "#spirv.{name}");
        }
        if values.is_empty() {
            return;
        }
        self.text("<");
        self.commas(values, |this, (key, value)| {
            if !key.is_empty() {
                write!(this, "{key} = ");
            }
            this.attr(*value);
        });
        self.text(">");
    }

    fn dense(&mut self, values: &[u64], ty: TypeId) {
        let (shape, element) = self.interner.shape(ty).unwrap_or((Vec::new(), ty));
        // How many values each level of brackets holds, innermost first. A splat has no brackets.
        let mut sizes = Vec::new();
        for &length in shape.iter().rev().filter(|_| values.len() > 1) {
            sizes.push(sizes.last().unwrap_or(&1) * length as usize);
        }
        let ending_at = |index: usize| {
            sizes
                .iter()
                .take_while(move |&size| index.is_multiple_of(*size))
        };
        self.text("dense<");
        self.commas(values.iter().enumerate(), |this, (index, &bits)| {
            this.out.extend(ending_at(index).map(|_| '['));
            this.literal(bits, element);
            this.out.extend(ending_at(index + 1).map(|_| ']'));
        });
        self.text("> : ");
        self.ty(ty);
    }
}
