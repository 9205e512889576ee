//! The specialization constants that a client can set.

use super::{
    context::{Context, Outcome},
    data::Scalar,
    describe::scalar_of,
};
use crate::{
    Value,
    analysis::{ConstantError, ConstantProblem, Ty},
    ir::Constant,
};
use alloc::string::String;

/// A constant with a `SpecId`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The constant.
    pub constant: Value,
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
}

impl SpecConstant {
    /// The `size` of its `VkSpecializationMapEntry`, in bytes.
    pub fn size(&self) -> u32 {
        self.scalar.width.div_ceil(8)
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
        Ok(value) => value.scalar(),
        // It is wider than anything that can be given.
        Err(ConstantError {
            problem: ConstantProblem::NotKnown,
            ..
        }) => None,
        Err(error) => return Err(error.into()),
    };
    Ok(Some(SpecConstant {
        constant,
        name: cx.name(constant, None)?,
        spec_id,
        scalar,
        value: value.unwrap_or_else(|| default.clone()),
        default,
    }))
}
