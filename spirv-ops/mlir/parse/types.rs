//! Reading types.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::parser::{Parser, refuse_old_prefix};
use crate::mlir::enums::Enumeration;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::float::Float;
use crate::mlir::interned::{Attr, AttrId, IMAGE_FIELDS, Member, Sign, Struct, Type, TypeId};
use crate::spec::DecorationKind;

fn scalar(word: &str) -> Option<Type> {
    let int = |prefix, sign| {
        let width = word.strip_prefix(prefix)?.parse().ok()?;
        (width > 0).then_some(Type::Int(width, sign))
    };
    let float = || Float::all().find(|format| format.name == word);
    match word {
        "none" => Some(Type::Void),
        "i1" => Some(Type::Bool),
        _ => int("i", Sign::Signless)
            .or_else(|| int("si", Sign::Signed))
            .or_else(|| int("ui", Sign::Unsigned))
            .or_else(|| float().map(Type::Float)),
    }
}

impl Parser<'_, '_> {
    /// Whether a type that a module can use comes next.
    pub(super) fn sees_type(&self) -> bool {
        if let Some(word) = self.cursor.peek_word() {
            return matches!(word, "vector" | "tensor") || scalar(word).is_some();
        }
        let is_ours = |name: &str| {
            let is_alias = !name.contains('.') && !self.is_opaque_type(name);
            is_alias || name.starts_with("spirv.") || name.starts_with("spv.")
        };
        self.cursor.sees("(")
            || self.cursor.sees("!") && { self.cursor }.name(b'!', "").is_ok_and(is_ours)
    }

    /// Whether `!name` starts another dialect's type in the long form.
    fn is_opaque_type(&self, name: &str) -> bool {
        let mut ahead = self.cursor;
        ahead.advance(1 + name.len());
        name != "spirv" && ahead.sees("<")
    }

    pub(super) fn ty(&mut self) -> Result<TypeId> {
        let is_simple = self.cursor.peek() != Some(b'!') && !self.cursor.sees("vector");
        let text = match is_simple {
            true => self.cursor.peek_word(),
            false => self.cursor.peek_bracketed(),
        };
        // Inside another type, its depth and the structs around it count too.
        let text = text.filter(|_| self.depth.is_outermost());
        if let Some(text) = text
            && let Some(&ty) = self.definitions.spelled_types.get(text)
        {
            self.cursor.advance(text.len());
            return Ok(ty);
        }
        let ty = self.nested(Self::new_type)?;
        if let Some(text) = text.filter(|&text| text != "tensor") {
            self.definitions.spelled_types.insert(text, ty);
        }
        Ok(ty)
    }

    fn new_type(&mut self) -> Result<TypeId> {
        let at = self.cursor.at;
        let ty = if self.cursor.sees("!") {
            let name = self.cursor.name(b'!', "a type")?;
            return match name.strip_prefix("spirv.") {
                Some(name) => self.named_type(at, name),
                None if name == "spirv" && self.cursor.sees("<") => {
                    self.long_form(|this, name| this.named_type(at, name))
                }
                None => self.type_alias(at, name),
            };
        } else if self.cursor.sees("(") {
            let (inputs, results) = self.function_type()?;
            Type::Function(inputs, results)
        } else {
            self.builtin_type()?
        };
        Ok(self.interner.ty(ty))
    }

    /// What follows `!spirv.name`.
    fn named_type(&mut self, at: usize, name: &str) -> Result<TypeId> {
        let ty = match name {
            "struct" => return self.struct_type(at),
            _ if name.starts_with(char::is_uppercase) => self.generic_type(name)?,
            _ => self.dialect_type(at, name)?,
        };
        Ok(self.interner.ty(ty))
    }

    fn type_alias(&self, at: usize, name: &str) -> Result<TypeId> {
        refuse_old_prefix(at, "!", name)?;
        let ty = self.definitions.type_aliases.get(name).copied();
        ty.ok_or_else(|| Fault::new(at, format!("unknown type `!{name}`")))
    }

    pub(super) fn function_type(&mut self) -> Result<(Vec<TypeId>, Vec<TypeId>)> {
        let inputs = self.list("(", ")", Self::ty)?;
        self.cursor.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// One type, or any number in parentheses.
    pub(super) fn result_types(&mut self) -> Result<Vec<TypeId>> {
        if self.cursor.sees("(") {
            self.list("(", ")", Self::ty)
        } else {
            Ok(alloc::vec![self.ty()?])
        }
    }

    fn builtin_type(&mut self) -> Result<Type> {
        let word = self.cursor.peek_word().unwrap_or_default();
        if let Some(ty) = scalar(word) {
            return self.cursor.expect(word).map(|()| ty);
        }
        if !matches!(word, "vector" | "tensor") {
            return self.cursor.expected("a SPIR-V type");
        }
        self.cursor.expect(word)?;
        self.cursor.expect("<")?;
        let ty = if word == "vector" {
            Type::Vector(self.extent()?, self.ty()?)
        } else {
            Type::Tensor(self.shape()?, self.ty()?)
        };
        self.cursor.expect(">")?;
        Ok(ty)
    }

    /// `4 x`.
    fn extent(&mut self) -> Result<u32> {
        let at = self.cursor.at;
        let extent = self.cursor.dimension()?;
        self.cursor.expect_times()?;
        if extent == 0 {
            Err(Fault::new(at, "a length must be at least 1"))
        } else {
            Ok(extent)
        }
    }

    fn shape(&mut self) -> Result<Vec<u32>> {
        let mut shape = Vec::new();
        // Each dimension is a level of nesting in a constant.
        let mut depth = self.depth;
        loop {
            depth.enter(self.cursor.at, "dimensions")?;
            if self.cursor.eat("?") {
                self.cursor.expect_times()?;
                shape.push(0);
            } else if self.cursor.sees_number() {
                shape.push(self.extent()?);
            } else {
                return Ok(shape);
            }
        }
    }

    fn dialect_type(&mut self, at: usize, name: &str) -> Result<Type> {
        let body: fn(&mut Self) -> Result<Type> = match name {
            "array" => |this| {
                Ok(Type::Array {
                    length: this.length()?,
                    element: this.ty()?,
                    stride: this.stride()?,
                })
            },
            "rtarray" => |this| {
                Ok(Type::RuntimeArray {
                    element: this.ty()?,
                    stride: this.stride()?,
                })
            },
            "ptr" => |this| {
                Ok(Type::Pointer {
                    pointee: this.ty()?,
                    class: this.field("StorageClass")?,
                    stride: this.stride()?,
                })
            },
            "matrix" => |this| Ok(Type::Matrix(this.extent()?, this.ty()?)),
            "sampled_image" => |this| Ok(Type::SampledImage(this.ty()?)),
            "image" => |this| {
                let sampled = this.ty()?;
                let mut fields = [0; 6];
                for (field, kind) in fields.iter_mut().zip(IMAGE_FIELDS) {
                    *field = this.field(kind)?;
                }
                Ok(Type::Image(sampled, fields))
            },
            "coopmatrix" => |this| {
                Ok(Type::CoopMatrix {
                    rows: this.extent()?,
                    columns: this.extent()?,
                    element: this.ty()?,
                    scope: this.field("Scope")?,
                    usage: this.field("CooperativeMatrixUse")?,
                })
            },
            "arm.tensor" => |this| {
                let shape = if this.cursor.eat("*") {
                    this.cursor.expect_times().map(|()| None)?
                } else {
                    Some(this.shape()?)
                };
                Ok(Type::ArmTensor(shape, this.ty()?))
            },
            _ => return Err(Fault::new(at, format!("unknown type `!spirv.{name}`"))),
        };
        self.cursor.expect("<")?;
        let ty = body(self)?;
        self.cursor.expect(">")?;
        Ok(ty)
    }

    /// `4 x`, or any constant in parentheses before the `x`.
    fn length(&mut self) -> Result<AttrId> {
        if !self.cursor.eat("(") {
            let length = self.extent()?;
            return Ok(self.interner.int(length));
        }
        let length = self.attr()?;
        self.cursor.expect(")")?;
        self.cursor.expect_times()?;
        Ok(length)
    }

    fn stride(&mut self) -> Result<Option<u32>> {
        if !self.cursor.eat(",") {
            return Ok(None);
        }
        self.cursor.expect("stride")?;
        self.cursor.expect("=")?;
        self.int().map(Some)
    }

    fn field(&mut self, kind: &'static str) -> Result<u32> {
        self.cursor.expect(",")?;
        self.enumerant(kind)
    }

    fn enumerant(&mut self, kind: &'static str) -> Result<u32> {
        if self.cursor.sees_number() {
            return self.int();
        }
        let at = self.cursor.at;
        let Some(name) = self.cursor.peek_word() else {
            return self.cursor.expected(&format!("the name of a {kind}"));
        };
        self.cursor.advance(name.len());
        Enumeration::named(kind).parse(at, name)
    }

    fn generic_type(&mut self, name: &str) -> Result<Type> {
        let mut operands = if self.cursor.sees("<") {
            self.list("<", ">", Self::attr)?
        } else {
            Vec::new()
        };
        let mut attrs = Vec::new();
        if let Some(Attr::Dict(dict)) = operands.last().map(|&last| &self.interner[last]) {
            attrs.clone_from(dict);
            operands.pop();
        }
        Ok(Type::Generic {
            name: name.into(),
            operands,
            attrs,
        })
    }

    fn struct_type(&mut self, at: usize) -> Result<TypeId> {
        self.cursor.expect("<")?;
        let Some(name) = self.cursor.peek_word() else {
            return self.struct_body(at);
        };
        self.cursor.expect(name)?;
        let ty = self.interner.ty(Type::Named(String::from(name)));
        if self.cursor.eat(">") {
            let cycle = self
                .definitions
                .open_structs
                .iter()
                .skip_while(|&&open| open != ty);
            self.interner.recursive.extend(cycle.chain([&ty]));
            if !self.interner.bodies.contains_key(&ty) {
                self.definitions.mentioned_structs.push((ty, at));
            }
            return Ok(ty);
        }
        self.cursor.expect(",")?;
        self.definitions.open_structs.push(ty);
        let body = self.struct_body(at)?;
        self.definitions.open_structs.pop();
        let earlier = self.interner.bodies.insert(ty, body);
        if earlier.is_some_and(|earlier| earlier != body) {
            let message = format!("the struct `{name}` is already defined with other members");
            return Err(Fault::new(at, message));
        }
        Ok(ty)
    }

    fn struct_body(&mut self, at: usize) -> Result<TypeId> {
        let members = self.list("(", ")", Self::member)?;
        let differs = |member: &Member| member.offset.is_some() != members[0].offset.is_some();
        if members.iter().any(differs) {
            let message = "either every member has an offset or none has";
            return Err(Fault::new(at, message));
        }
        let decorations = if self.cursor.eat(",") {
            self.commas(Self::decoration)?
        } else {
            Vec::new()
        };
        self.cursor.expect(">")?;
        Ok(self.interner.ty(Type::Struct(Struct {
            members,
            decorations,
        })))
    }

    fn member(&mut self) -> Result<Member> {
        let mut member = Member {
            ty: self.ty()?,
            offset: None,
            decorations: Vec::new(),
        };
        if self.cursor.eat("[") {
            if self.cursor.sees_number() {
                member.offset = Some(self.int()?);
            }
            if !self.cursor.sees("]") && (member.offset.is_none() || self.cursor.eat(",")) {
                member.decorations = self.commas(Self::decoration)?;
            }
            self.cursor.expect("]")?;
        }
        Ok(member)
    }

    fn decoration(&mut self) -> Result<(DecorationKind, AttrId)> {
        let kind = DecorationKind::new(self.enumerant("Decoration")?);
        let value = if self.cursor.eat("=") {
            self.attr()?
        } else {
            self.interner.attr(Attr::Unit)
        };
        Ok((kind, value))
    }
}
