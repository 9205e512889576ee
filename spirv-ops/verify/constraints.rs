//! The generated type constraints, and the few rules that they are made of.

use super::{
    Category, Checked, Report, Verifier,
    ids::{Site, operand_name},
    types::{Ty, class, nouns},
};
use crate::{OpRef, spec::OpInfo};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

/// What the definitions say of one op.
struct Row(&'static [Clause], Option<Check>);

/// A rule about the operand at a word, and with `true` about every later word too.
struct Clause(Place, bool, Rule);

/// The type of the operand at a word, or a part of that type.
#[derive(Clone, Copy)]
struct Place(u8, Part);

#[derive(Clone, Copy)]
#[allow(dead_code, reason = "the definitions choose which parts are used")]
enum Part {
    Own,
    Pointee,
    Component,
    Column,
    Element,
    Image,
    Sampled,
    Texel,
    Member0,
    Member1,
}

enum Rule {
    Is(u32),
    Unsigned,
    Constant,
    Width(&'static [u32]),
    Count(&'static [u32]),
    /// The keys of the ops that may define it.
    DefinedBy(&'static [u32]),
    SameType(Place),
    SameComponent(Place),
    SameWidth(Place),
    SameCount(Place),
    SameClass(Place),
    /// A scalar, or as many components.
    Broadcast(Place),
    /// Another width or encoding.
    Converts(Place),
}

/// The checks that are written by hand, which definitions name with `check`.
#[derive(Clone, Copy)]
enum Check {
    AccessChain,
    ArrayLength,
    ArrayType,
    Bitcast,
    Call,
    Construct,
    CopyLogical,
    Extract,
    Function,
    ImageAccess,
    ImageProjection,
    ImageQueryLod,
    ImageQuerySize,
    ImageSample,
    Insert,
    IntType,
    Member,
    Phi,
    Return,
    SampledImage,
    Shuffle,
    TexelPointer,
    Variable,
    Weights,
    Write,
}

mod generated {
    use super::{Check, Clause as C, Part::*, Place as P, Row, Rule::*};
    include!(concat!(env!("OUT_DIR"), "/constraints.rs"));
}

impl<'m> Verifier<'m> {
    /// Everything about one op that does not depend on the ops around it.
    #[inline]
    pub(super) fn op(
        &self,
        op: OpRef<'m>,
        info: &'static OpInfo,
        site: Site,
        report: &mut Report<'m>,
    ) {
        let row = generated::row(op.extended_info().unwrap_or(info).key());
        // With a wrong operand, the types would only say the same again.
        if report.check(
            op,
            Category::Ids,
            self.operands(op, info, site, row.is_some()),
        ) {
            report.check(op, Category::Types, self.types_of_op(op, info, row, site));
        }
    }

    #[inline]
    fn types_of_op(&self, op: OpRef, info: &OpInfo, row: Option<&Row>, site: Site) -> Checked {
        let words = op.words();
        if info.has_result_type() && self.types.get(words[1]).class == class::FUNCTION {
            return Err("a function type cannot be the type of a result".into());
        }
        let Some(Row(clauses, check)) = row else {
            return Ok(());
        };
        for &Clause(Place(first, part), repeats, ref rule) in *clauses {
            let first = usize::from(first);
            for at in first..if repeats {
                words.len()
            } else {
                words.len().min(first + 1)
            } {
                if !self.holds(words, words[at], self.part(words[at], part), rule) {
                    return Err(self.broken(op, at, part, rule));
                }
            }
        }
        check.map_or(Ok(()), |check| self.by_hand(op, check, site))
    }

    #[inline]
    fn part(&self, id: u32, part: Part) -> &Ty {
        let ty = self.type_of(id);
        let inner = |classes| {
            if ty.is_surely(classes) {
                self.inner(ty)
            } else {
                &Ty::UNKNOWN
            }
        };
        match part {
            Part::Own => ty,
            Part::Pointee => inner(class::POINTER),
            Part::Component => self.component(ty),
            Part::Column => inner(class::MATRIX),
            Part::Element => inner(class::ARRAY),
            Part::Image => inner(class::SAMPLED_IMAGE),
            Part::Sampled => Some(self.inner(self.image_type(ty)))
                .filter(|it| !it.is(class::VOID))
                .unwrap_or(&Ty::UNKNOWN),
            Part::Texel if ty.is_surely(class::STRUCT) => self.member(ty, 1),
            Part::Texel => ty,
            Part::Member0 => self.member(ty, 0),
            Part::Member1 => self.member(ty, 1),
        }
    }

    #[inline]
    fn other(&self, words: &[u32], Place(at, part): Place) -> &Ty {
        words
            .get(usize::from(at))
            .map_or(&Ty::UNKNOWN, |&id| self.part(id, part))
    }

    #[inline]
    fn holds(&self, words: &[u32], id: u32, ty: &Ty, rule: &Rule) -> bool {
        match *rule {
            Rule::Is(classes) => ty.is(classes),
            Rule::Unsigned => !ty.is_signed,
            Rule::Constant => self.is_constant(id),
            Rule::Width(any) => any.iter().any(|&width| ty.has_width(width)),
            Rule::Count(any) => any.iter().any(|&count| ty.has_count(Some(count))),
            Rule::DefinedBy(keys) => self
                .module
                .def(id)
                .is_none_or(|op| keys.iter().any(|&key| op.has_key(key))),
            Rule::SameType(place) => ty.matches(self.other(words, place)),
            Rule::SameComponent(place) => self
                .component(ty)
                .matches(self.component(self.other(words, place))),
            Rule::SameWidth(place) => ty.has_width(self.other(words, place).width),
            Rule::SameCount(place) => {
                let other = self.other(words, place);
                let is_mixed =
                    |a: &Ty, b: &Ty| a.is_surely(class::COOPERATIVE) && !b.is(class::COOPERATIVE);
                ty.has_count(other.count) && !is_mixed(ty, other) && !is_mixed(other, ty)
            }
            Rule::SameClass(place) => self
                .storage_class(ty)
                .zip(self.storage_class(self.other(words, place)))
                .is_none_or(|(a, b)| a == b),
            Rule::Broadcast(place) => {
                let other = self.other(words, place);
                ty.is(class::SCALAR) || other.is(class::VECTOR) && ty.has_count(other.count)
            }
            Rule::Converts(place) => {
                let (own, other) = (self.component(ty), self.component(self.other(words, place)));
                let is_other_encoding = own.is(class::FLOAT) && own.id != other.id;
                ty.is(class::COOPERATIVE) || own.width != other.width || is_other_encoding
            }
        }
    }

    #[cold]
    fn broken(&self, op: OpRef, at: usize, part: Part, rule: &Rule) -> String {
        let (words, ty) = (op.words(), self.part(op.words()[at], part));
        let any = |numbers: &[u32]| {
            numbers
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join(" or ")
        };
        let like = |relation: &str, place: Place| {
            let name = describe(op, place.0.into(), place.1);
            format!(
                "have {relation} {name}, {}",
                self.show(self.other(words, place))
            )
        };
        let name = describe(op, at, part);
        let wanted = match *rule {
            Rule::Constant => return format!("{name} must be a constant"),
            Rule::DefinedBy(keys) => {
                let names: Vec<_> = keys
                    .iter()
                    .filter_map(|&key| OpInfo::keyed(key))
                    .map(OpInfo::name)
                    .collect();
                return format!("{name} must be the result of {}", names.join(" or "));
            }
            Rule::Is(classes) => format!("be {}", nouns(classes)),
            Rule::Unsigned => "be unsigned".into(),
            Rule::Width(widths) => format!("be {} bits wide", any(widths)),
            Rule::Count(counts) => format!("have {} components", any(counts)),
            Rule::SameType(place) => like("the type of", place),
            Rule::SameComponent(place) => like("the component type of", place),
            Rule::SameWidth(place) => like("the bit width of", place),
            Rule::SameCount(place) => like("as many components as", place),
            Rule::SameClass(place) => like("the storage class of", place),
            Rule::Broadcast(place) => like("one component or as many as", place),
            Rule::Converts(place) => like("another bit width than", place),
        };
        format!("{name} must {wanted}, but has {}", self.show(ty))
    }

    fn by_hand(&self, op: OpRef, check: Check, site: Site) -> Checked {
        let words = op.words();
        match check {
            Check::AccessChain => self.access_chain(op),
            Check::ArrayLength => self.array_length(words),
            Check::ArrayType => self.array_type(words),
            Check::Bitcast => self.bitcast(words),
            Check::Call => self.call(words),
            Check::Construct => self.construct(op),
            Check::CopyLogical => self.copy_logical(words),
            Check::Extract => self.extract(words),
            Check::Function => self.signature(op),
            Check::ImageAccess => self.image_access(op),
            Check::ImageProjection => self.image_sample(op, 1),
            Check::ImageQueryLod => self.image_query_lod(words),
            Check::ImageQuerySize => self.image_query_size(words),
            Check::ImageSample => self.image_sample(op, 0),
            Check::Insert => self.insert(words),
            Check::IntType => self.int_type(words),
            Check::Member => self.member_indexes(op),
            Check::Phi => self.phi_types(words),
            Check::Return => self.returned(words, site.function),
            Check::SampledImage => self.sampled_image(words),
            Check::Shuffle => self.shuffle(words),
            Check::TexelPointer => self.texel_pointer(words),
            Check::Variable => self.variable(op, site.function != 0),
            Check::Weights => Self::weights(words),
            Check::Write => self.write(words[1]),
        }
    }
}

/// Such as `the pointee of pointer %7`.
fn describe(op: OpRef, at: usize, part: Part) -> String {
    let whole = match operand_name(op, at) {
        "result type" | "result" => "the result".into(),
        name => format!("{name} %{}", op.words().get(at).unwrap_or(&0)),
    };
    let part = match part {
        Part::Own | Part::Texel => return whole,
        Part::Pointee => "the pointee",
        Part::Component => "a component",
        Part::Column => "a column",
        Part::Element => "an element",
        Part::Image => "the image",
        Part::Sampled => "the sampled type",
        Part::Member0 => "member 0",
        Part::Member1 => "member 1",
    };
    format!("{part} of {whole}")
}
