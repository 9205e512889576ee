//! The specialization constants that a client can set.

#[cfg(feature = "serde")]
use super::stored::StoredSpecConstant as Stored;
use super::{
    context::{Context, Outcome},
    data::Scalar,
    describe::scalar_of,
    error::{Cause, Error},
};
use crate::{
    Value,
    analysis::{ConstantError, ConstantProblem, Ty},
    ir::Constant,
};
use alloc::{string::String, vec, vec::Vec};

/// A `SpecId`, as one `VkSpecializationMapEntry` sets it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Stored", into = "Stored"))]
#[non_exhaustive]
pub struct SpecConstant {
    /// The constant: the first with a name, if several have the id.
    pub constant: Value,
    /// Any further constants with the id. They take the same value, but have defaults of their own.
    pub others: Vec<Value>,
    /// Its debug name.
    pub name: Option<String>,
    /// Its `SpecId`.
    pub spec_id: u32,
    /// Its type.
    pub scalar: Scalar,
    /// Its value if the client sets none.
    pub default: Constant,
    /// The value that this reflection took.
    pub value: Constant,
    /// The exact bits of those two, from low to high.
    pub(super) default_words: Vec<u32>,
    pub(super) value_words: Vec<u32>,
}

/// Values are compared by their bits, so that a NaN equals itself.
impl PartialEq for SpecConstant {
    fn eq(&self, other: &Self) -> bool {
        (self.constant, &self.others, &self.name) == (other.constant, &other.others, &other.name)
            && (self.spec_id, self.scalar) == (other.spec_id, other.scalar)
            && (&self.default_words, &self.value_words)
                == (&other.default_words, &other.value_words)
    }
}

impl Eq for SpecConstant {}

impl SpecConstant {
    /// The `size` of its `VkSpecializationMapEntry`, in bytes.
    pub fn size(&self) -> u32 {
        self.scalar.width.div_ceil(8)
    }

    /// Its value, as the data of a `VkSpecializationInfo` holds it.
    pub fn bytes(&self) -> Vec<u8> {
        let bytes = self.value_words.iter().flat_map(|word| word.to_le_bytes());
        let mut bytes: Vec<_> = bytes.take(self.size() as usize).collect();
        if cfg!(target_endian = "big") {
            bytes.reverse();
        }
        bytes
    }
}

/// None for a constant that is no scalar.
pub(super) fn describe(
    cx: &Context,
    constant: Value,
    spec_id: u32,
) -> Outcome<Option<SpecConstant>> {
    let scalar = scalar_of(Ty::of(cx.module, constant));
    let Some((scalar, default)) = scalar.zip(cx.module.spec_constant(constant)) else {
        return Ok(None);
    };
    let value = match cx.constants.get(constant) {
        Ok(value) => value.scalar().zip(value.bits()),
        // It is wider than anything that can be given.
        Err(ConstantError {
            problem: ConstantProblem::NotKnown,
            ..
        }) => None,
        Err(error) => return Err(error.into()),
    };
    let default_words = match (&default, cx.facts.def(constant)) {
        (&Constant::Bool(truth), _) => vec![truth.into()],
        (_, op) => op.map_or(&[][..], |op| op.operand_words()).to_vec(),
    };
    let words =
        |bits: u128| (0..scalar.width.div_ceil(32)).map(move |it| (bits >> (32 * it)) as u32);
    let (value, value_words) = match value {
        Some((value, bits)) => (value, words(bits).collect()),
        None => (default.clone(), default_words.clone()),
    };
    Ok(Some(SpecConstant {
        constant,
        others: Vec::new(),
        name: cx.name(constant, None)?,
        spec_id,
        scalar,
        default,
        value,
        default_words,
        value_words,
    }))
}

/// Sorts by spec id, and keeps one constant for each.
pub(super) fn merge(cx: &Context, constants: &mut Vec<SpecConstant>, warnings: &mut Vec<Error>) {
    constants.sort_by_key(|it| (it.spec_id, it.name.is_none()));
    constants.dedup_by(|next, kept| {
        if next.spec_id != kept.spec_id {
            return false;
        }
        if next.size() != kept.size() {
            warnings.push(cx.error(next.constant, Cause::SpecSizesDiffer(next.spec_id)));
        }
        kept.others.push(next.constant);
        true
    });
}
