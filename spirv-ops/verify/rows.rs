//! The `types` rows of the op definitions, and the few rules that they are made of.
//!
//! Follows SPIR-V 3.3 "Instructions".

use super::{place::Place, prelude::*};

cited_rules!(
    /// Each operand and result has a type of the kind that its op takes.
    #[rule(Types)]
    const KIND: &str = "type_kind";

    /// Where an op takes unsigned integers, their signedness is 0.
    #[rule(Types)]
    const UNSIGNED: &str = "type_is_unsigned";

    /// Numbers have the bit width that their op takes.
    #[rule(Types)]
    const WIDTH: &str = "type_width";

    /// Composites have as many components as their op takes.
    #[rule(Types)]
    const COUNT: &str = "type_count";

    /// Where an op takes a constant, it is given one.
    #[rule(Types)]
    const CONSTANT: &str = "operand_is_constant";

    /// An operand is the result of the op that the specification names for it.
    #[rule(Types)]
    const ORIGIN: &str = "operand_origin";

    /// Where an op takes one type in two places, they agree.
    #[rule(Types)]
    const SAME_TYPE: &str = "types_agree";

    /// Where an op takes one component type in two places, they agree.
    #[rule(Types)]
    const SAME_COMPONENT: &str = "components_agree";

    /// Where an op takes one bit width in two places, they agree.
    #[rule(Types)]
    const SAME_WIDTH: &str = "widths_agree";

    /// Where an op works on components in pairs, there are as many on each side.
    #[rule(Types)]
    const SAME_COUNT: &str = "counts_agree";

    /// Where an op takes one storage class in two places, they agree.
    #[rule(Types)]
    const SAME_STORAGE_CLASS: &str = "storage_classes_agree";

    /// A pointer points into a storage class that its op takes.
    #[rule(Types)]
    const STORAGE: &str = "pointer_storage_class";

    /// Arithmetic and comparisons take IEEE floats, and no floats of another encoding.
    #[rule(Types)]
    const IEEE: &str = "float_is_ieee";

    /// A conversion changes the bit width or the encoding.
    #[rule(Types)]
    const CONVERTS: &str = "conversion_changes_width";
);

/// What the definitions say of one op.
pub(super) struct Row {
    clauses: &'static [(Place, Demand)],
    /// An op, and the ids of those of its rules that the key `check` lends to this one.
    pub loan: Option<(Opcode, &'static [&'static str])>,
}

#[allow(dead_code, reason = "the definitions choose which demands are used")]
enum Demand {
    Is(Class),
    /// The type is declared by one of these ops.
    DeclaredBy(&'static [Opcode]),
    Unsigned,
    Width(&'static [u32]),
    Count(&'static [u32]),
    Storage(&'static [StorageClass]),
    Encoding(&'static [FPEncoding]),
    /// Its floats have no encoding operand.
    Ieee,
    Constant,
    /// The operand is an `OpConstant` of an unsigned 32-bit integer.
    Number,
    /// The operand is the result of an op with one of these names.
    From(&'static [&'static str]),
    /// The operand may be any id, and need not be a value.
    AnyId,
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

pub(super) use generated::SPEC_OPERATIONS;

mod generated {
    use super::{Demand, Demand::*, Row};
    use crate::{
        analysis::Class,
        spec::{FPEncoding, Opcode, StorageClass},
        verify::place::{Place, RESULT, operand},
    };

    const fn row(clauses: &'static [(Place, Demand)]) -> Row {
        Row {
            clauses,
            loan: None,
        }
    }

    include!(concat!(env!("OUT_DIR"), "/constraints.rs"));
}

impl Row {
    pub fn of(info: &OpInfo) -> Option<&'static Self> {
        generated::row_of(info.key())
    }

    /// Whether it says which ops may define the operand at a word, which then need be no value.
    pub fn names_definer(&self, word: usize) -> bool {
        self.clauses.iter().any(|(place, demand)| {
            let is_here = place.word == word || place.repeats && place.word < word;
            is_here && matches!(demand, Demand::From(_) | Demand::AnyId)
        })
    }

    #[inline]
    pub fn check(&self, cx: &Context, op: OpRef) -> Outcome {
        for (place, demand) in self.clauses {
            for id in place.ids(op) {
                if !demand.is_met(cx, op, place, id) {
                    return Err(demand.finding(cx, op, place, id));
                }
            }
        }
        Ok(())
    }
}

impl Demand {
    /// A demand on a part that the type does not have is met: another clause reports that.
    #[inline]
    fn is_met(&self, cx: &Context, op: OpRef, place: &Place, id: Id) -> bool {
        let Some(ty) = place.ty(cx, id) else {
            return self.is_met_by_operand(cx, id);
        };
        let other = |place: &Place| place.ty(cx, place.ids(op).next()?);
        match self {
            Self::Is(classes) => ty.is(*classes),
            Self::SameType(place) => other(place).is_none_or(|it| cx.are_same_type(ty, it)),
            Self::SameCount(place) if ty.is_cooperative_matrix() && cx.transposes(op) => {
                other(place).is_none_or(|it| cx.are_transposed(ty, it))
            }
            Self::SameCount(place) => other(place).is_none_or(|it| cx.are_same_shape(ty, it)),
            Self::SameWidth(place) => agree(ty.width(), other(place).and_then(Ty::width)),
            Self::DeclaredBy(opcodes) => opcodes.contains(&ty.opcode()),
            Self::Unsigned => !ty.is_signed(),
            Self::Ieee => ty.is_ieee(),
            Self::Encoding(any) => ty.encoding().is_some_and(|it| any.contains(&it)),
            Self::Storage(any) => ty.storage_class().is_none_or(|class| any.contains(&class)),
            Self::Width(any) => ty.width().is_none_or(|width| any.contains(&width)),
            Self::Count(any) => ty.count().is_none_or(|count| any.contains(&count)),
            Self::SameComponent(place) => {
                other(place).is_none_or(|it| ty.component() == it.component())
            }
            Self::SameClass(place) => {
                agree(ty.storage_class(), other(place).and_then(Ty::storage_class))
            }
            Self::Broadcast(place) => {
                let is_as_long = |it: &Ty| it.is_vector() && agree(ty.count(), it.count());
                ty.is(Class::SCALAR) || other(place).is_none_or(is_as_long)
            }
            Self::Converts(place) => other(place).is_none_or(|it| converts(cx, ty, it)),
            Self::Constant | Self::Number | Self::From(_) | Self::AnyId => {
                self.is_met_by_operand(cx, id)
            }
        }
    }

    fn is_met_by_operand(&self, cx: &Context, id: Id) -> bool {
        match self {
            Self::Constant => cx.is_constant(id),
            Self::Number => {
                let ty = cx.type_ref(id);
                cx.opcode_of(id) == Some(Opcode::Constant) && ty.is_int_of(32) && !ty.is_signed()
            }
            Self::From(names) => {
                let info = cx.def(id).and_then(|op| op.extended_info().or(op.info()));
                info.is_none_or(|info| info.names().any(|name| names.contains(&name)))
            }
            _ => true,
        }
    }

    #[cold]
    fn finding(&self, cx: &Context, op: OpRef, place: &Place, id: Id) -> RawFinding {
        let like = |relation: &str, other: &Place| {
            let id = other.ids(op).next().unwrap_or(id);
            let ty = other.ty(cx, id).copied().unwrap_or(cx.type_of(id));
            format!("have {relation} {}, {ty}", other.describe(id))
        };
        let name = place.describe(id);
        let (rule, wanted) = match self {
            Self::Constant | Self::AnyId => {
                return finding!("{name} must be a constant").of(CONSTANT);
            }
            Self::Number => {
                return finding!("{name} must be an OpConstant of an unsigned 32-bit integer")
                    .of(CONSTANT);
            }
            Self::From(names) => {
                return finding!("{name} must be the result of {}", any_of(names)).of(ORIGIN);
            }
            Self::Is(classes) => (KIND, format!("be {}", classes.describe())),
            Self::DeclaredBy(opcodes) => (KIND, format!("be an {}", any_of(opcodes))),
            Self::Ieee => (IEEE, "be made of IEEE floats".into()),
            Self::Encoding(any) => (KIND, format!("be encoded as {}", any_of(any))),
            Self::Storage(classes) => (STORAGE, format!("point into {}", any_of(classes))),
            Self::Unsigned => (UNSIGNED, "be unsigned".into()),
            Self::Width(widths) => (WIDTH, format!("be {} bits wide", any_of(widths))),
            Self::Count(counts) => (COUNT, format!("have {} components", any_of(counts))),
            Self::SameType(other) => (SAME_TYPE, like("the type of", other)),
            Self::SameComponent(other) => (SAME_COMPONENT, like("the component type of", other)),
            Self::SameWidth(other) => (SAME_WIDTH, like("the bit width of", other)),
            Self::SameCount(other) => (SAME_COUNT, like("as many components as", other)),
            Self::SameClass(other) => (SAME_STORAGE_CLASS, like("the storage class of", other)),
            Self::Broadcast(other) => (SAME_COUNT, like("one component or as many as", other)),
            Self::Converts(other) => (CONVERTS, like("another bit width than", other)),
        };
        let found = place.ty(cx, id).copied().unwrap_or(cx.type_of(id));
        finding!("{name} must {wanted}, but has {found}").of(rule)
    }
}

/// Whether a change of use is allowed is for the rule `cooperative_use` to say.
fn converts(cx: &Context, one: &Ty, other: &Ty) -> bool {
    let may_change_use = || {
        let uses = cx.matrix_shape(one).usage.zip(cx.matrix_shape(other).usage);
        let may_convert = cx.has(Capability::CooperativeMatrixConversionsNV)
            || cx.has(Capability::CooperativeMatrixConversionsEXT);
        one.is_cooperative_matrix() && may_convert && uses.is_none_or(|(one, other)| one != other)
    };
    one.width() != other.width() || one.encoding() != other.encoding() || may_change_use()
}

fn any_of(items: &[impl core::fmt::Display]) -> String {
    let items: Vec<_> = items.iter().map(|item| format!("{item}")).collect();
    items.join(" or ")
}

#[cfg(test)]
mod tests {
    use super::{Rule, generated::LOANS};

    #[test]
    fn every_rule_that_check_lends_exists_and_takes_its_lender() {
        for &(lender, ids) in LOANS {
            for id in ids {
                let rule = Rule::named(id).expect(id);
                let takes_lender = rule.ops.contains(lender, lender.info().unwrap());
                assert!(takes_lender && rule.check.is_some(), "{id}");
            }
        }
    }
}
