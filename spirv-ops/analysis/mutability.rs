//! When the contents of a variable may change, as one invocation sees them.

use super::{Analyses, Variable};
use crate::spec::{BuiltIn, DecorationKind, StorageClass};

/// When the contents of a variable may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mutability {
    /// Never, so any two loads through one pointer agree.
    Never,
    /// Only at an op with effects: a store through any pointer, a barrier, a call and so on.
    ByEffects,
    /// At any time, as volatile and coherent memory does, or nobody has said.
    #[default]
    Anytime,
}

impl Analyses<'_> {
    /// When a variable's contents may change.
    ///
    /// A buffer that is only `NonWritable` may still change, since another binding may be the same
    /// memory.
    pub fn mutability(&self, variable: &Variable) -> Mutability {
        let pointer = self.pointer(variable.result);
        let has = |kind| self.decorations().has(variable.result, kind);
        let Some(data) = variable.data_type else {
            return Mutability::Anytime;
        };
        if pointer.is_volatile() || pointer.is_coherent() {
            return Mutability::Anytime;
        }
        let is_buffer_block = || {
            let block = self.types().under_arrays(data).id();
            self.decorations().has(block, DecorationKind::BufferBlock)
        };
        let is_constant = match variable.storage_class {
            StorageClass::Input => !self.changes_while_running(variable),
            StorageClass::UniformConstant
            | StorageClass::PushConstant
            | StorageClass::ShaderRecordBufferKHR => true,
            StorageClass::Uniform if !is_buffer_block() => true,
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                has(DecorationKind::NonWritable) && has(DecorationKind::Restrict)
            }
            StorageClass::Function
            | StorageClass::Private
            | StorageClass::Output
            | StorageClass::Workgroup
            | StorageClass::RayPayloadKHR
            | StorageClass::IncomingRayPayloadKHR
            | StorageClass::HitAttributeKHR => false,
            _ => return Mutability::Anytime,
        };
        match is_constant && !has(DecorationKind::Aliased) {
            true => Mutability::Never,
            false => Mutability::ByEffects,
        }
    }

    /// Demotion and reported hits change these inputs, and older shaders do not say `Volatile`.
    fn changes_while_running(&self, input: &Variable) -> bool {
        let decorations = self.decorations();
        let built_in = decorations.literal(input.result, DecorationKind::BuiltIn);
        matches!(
            built_in.map(BuiltIn::new),
            Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR)
        )
    }
}
