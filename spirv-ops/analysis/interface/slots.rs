//! Where an input or an output lies, as a whole and member by member.

use super::locations::Locations;
use crate::{
    Value,
    analysis::{Applied, Class, Decorations, Ty, Variable},
    spec::{BuiltIn, DecorationKind, ExecutionModel, StorageClass},
};

/// A variable, or a member of one, and where its decorations put it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot<'m> {
    pub variable: Value,
    pub member: Option<u32>,
    /// Without the level of array that is for each vertex.
    pub ty: Ty<'m>,
    /// A member without a `Location` follows the one before it. A built-in follows nothing.
    pub location: Option<u32>,
    /// Whether the `Location` is the slot's own.
    pub has_own_location: bool,
    pub component: Option<u32>,
    /// For dual-source blending.
    pub index: Option<u32>,
    pub built_in: Option<BuiltIn>,
    pub is_patch: bool,
}

impl<'m> Slot<'m> {
    /// The members of its struct, starting at its location.
    pub fn members<'a>(
        self,
        decorations: Decorations<'a>,
        locations: &'a Locations<'m>,
    ) -> impl Iterator<Item = Slot<'m>> {
        let mut next_location = self.location;
        self.ty.members().zip(0..).map(move |(ty, index)| {
            let inherited = Slot {
                member: Some(index),
                ty,
                location: next_location,
                has_own_location: false,
                component: None,
                built_in: None,
                ..self
            };
            let slot = inherited.decorated(decorations.of_member(self.ty.id(), index));
            if let Some(location) = slot.location {
                next_location = Some(location.saturating_add(locations.count(ty).unwrap_or(0)));
            }
            slot
        })
    }

    #[inline]
    fn decorated<'d>(mut self, decorations: impl Iterator<Item = Applied<'d>>) -> Self {
        for applied in decorations {
            match applied.kind {
                DecorationKind::Location => {
                    self.location = applied.literal();
                    self.has_own_location = true;
                }
                DecorationKind::Component => self.component = applied.literal(),
                DecorationKind::Index => self.index = applied.literal(),
                DecorationKind::BuiltIn => self.built_in = applied.parameter(),
                DecorationKind::Patch => self.is_patch = true,
                _ => {}
            }
        }
        if self.built_in.is_some() && !self.has_own_location {
            self.location = None;
        }
        self
    }
}

/// An input or an output, as one stage sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StageVariable<'m> {
    pub whole: Slot<'m>,
    /// The variable's type, if that is an array with an element for each vertex or primitive.
    #[cfg(feature = "reflect")]
    pub per_vertex_array: Option<Ty<'m>>,
}

impl<'m> StageVariable<'m> {
    /// None for a variable that is no input or output, or has no data type.
    #[inline]
    pub fn new(
        variable: Variable<'m>,
        model: ExecutionModel,
        decorations: Decorations,
        locations: &Locations<'m>,
    ) -> Option<Self> {
        let is_input = match variable.storage_class {
            StorageClass::Input => true,
            StorageClass::Output => false,
            _ => return None,
        };
        let ty = Ty::new(variable.op.module(), variable.data_type?);
        let bare = Slot {
            variable: variable.result,
            member: None,
            ty,
            location: None,
            has_own_location: false,
            component: None,
            index: None,
            built_in: None,
            is_patch: false,
        };
        let mut whole = bare.decorated(decorations.of(variable.result));
        // Compilers put these on the variable, or on each member of its block.
        let has = |kind| {
            decorations.has(variable.result, kind)
                || decorations.member_has(locations.under_arrays(ty).id(), 0, kind)
        };
        let is_arrayed = match model {
            ExecutionModel::TessellationControl | ExecutionModel::TessellationEvaluation => {
                whole.is_patch = has(DecorationKind::Patch);
                !whole.is_patch && (is_input || model == ExecutionModel::TessellationControl)
            }
            ExecutionModel::Geometry => is_input,
            ExecutionModel::MeshEXT | ExecutionModel::MeshNV => {
                !is_input && !has(DecorationKind::PerTaskNV)
            }
            ExecutionModel::Fragment => is_input && has(DecorationKind::PerVertexKHR),
            _ => false,
        } && whole.built_in.is_none_or(|it| can_be_arrayed(it, model));
        let element = ty.element().filter(|_| is_arrayed && ty.is(Class::ARRAYS));
        whole.ty = element.unwrap_or(ty);
        Some(Self {
            whole,
            #[cfg(feature = "reflect")]
            per_vertex_array: element.map(|_| ty),
        })
    }
}

/// Most built-ins are one value for the invocation, even in a stage whose other variables are
/// arrays.
fn can_be_arrayed(built_in: BuiltIn, model: ExecutionModel) -> bool {
    match model {
        ExecutionModel::MeshEXT | ExecutionModel::MeshNV => !matches!(
            built_in,
            BuiltIn::PrimitiveCountNV | BuiltIn::PrimitiveIndicesNV
        ),
        _ => matches!(
            built_in,
            BuiltIn::Position
                | BuiltIn::PointSize
                | BuiltIn::ClipDistance
                | BuiltIn::CullDistance
                | BuiltIn::SecondaryPositionNV
                | BuiltIn::PositionPerViewNV
        ),
    }
}
