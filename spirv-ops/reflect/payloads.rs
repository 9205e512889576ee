//! What ray tracing, task and mesh stages pass to each other. Vulkan's "Ray Tracing Pipeline
//! Interface" and its rule 10883 say what must match.

use super::{
    Access,
    context::{Context, Outcome},
    data::{DataType, Shape},
    entry_points::EntryPoint,
    problem::Problem,
    vulkan::Stages,
};
use crate::{
    Value,
    analysis::{LayoutError, LayoutRules, Layouts, MatrixOrder, Ty, Uses, Variable},
    spec::StorageClass,
};
use alloc::{format, string::String, vec::Vec};
use core::fmt;
use hashbrown::HashSet;

/// The hit attribute of a triangle.
const BARYCENTRICS: &str = "vec2<f32>";

/// A variable that one shader shares with those that it starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Payload {
    /// The variable.
    pub variable: Value,
    /// Its debug name.
    pub name: Option<String>,
    /// What it is for.
    pub kind: PayloadKind,
    /// Its type.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub data: DataType,
    /// That type without ids or names, such as `{vec3<f32>, u32[4]}`, to compare between modules. A
    /// struct around a single member is left out, since only some languages need one.
    pub structure: String,
    /// In bytes: under std430 for a task payload, and under scalar layout for the others.
    pub size: Option<u64>,
    /// Whether an op of the entry point passes it to other shaders.
    #[cfg_attr(feature = "serde", serde(rename = "passed"))]
    pub is_passed: bool,
    /// What the entry point does with it, or lets those shaders do.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub access: Access,
}

/// The storage class of a [`Payload`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are named as SPIR-V names them")]
pub enum PayloadKind {
    RayPayload,
    IncomingRayPayload,
    HitAttribute,
    HitObjectAttribute,
    CallableData,
    IncomingCallableData,
    TaskPayload,
}

impl PayloadKind {
    fn of(class: StorageClass) -> Option<Self> {
        Some(match class {
            StorageClass::RayPayloadKHR => Self::RayPayload,
            StorageClass::IncomingRayPayloadKHR => Self::IncomingRayPayload,
            StorageClass::HitAttributeKHR => Self::HitAttribute,
            StorageClass::HitObjectAttributeNV | StorageClass::HitObjectAttributeEXT => {
                Self::HitObjectAttribute
            }
            StorageClass::CallableDataKHR => Self::CallableData,
            StorageClass::IncomingCallableDataKHR => Self::IncomingCallableData,
            StorageClass::TaskPayloadWorkgroupEXT => Self::TaskPayload,
            _ => return None,
        })
    }
}

impl fmt::Display for PayloadKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::RayPayload => "ray payload",
            Self::IncomingRayPayload => "incoming ray payload",
            Self::HitAttribute => "hit attribute",
            Self::HitObjectAttribute => "hit object attribute",
            Self::CallableData => "callable data",
            Self::IncomingCallableData => "incoming callable data",
            Self::TaskPayload => "task payload",
        })
    }
}

pub(super) struct PayloadReader<'c, 'm> {
    cx: &'c Context<'m>,
    std430: Layouts<'c>,
    scalar: Layouts<'c>,
}

impl<'c, 'm> PayloadReader<'c, 'm> {
    pub fn new(cx: &'c Context<'m>) -> Self {
        let layouts = |rules| Layouts::new(cx.module, rules).with_constants(cx.constants);
        Self {
            cx,
            std430: layouts(LayoutRules::Std430),
            scalar: layouts(LayoutRules::Scalar),
        }
    }

    /// None for a variable that is no payload.
    pub fn read(
        &mut self,
        variable: Variable,
        access: Access,
        uses: &Uses,
    ) -> Outcome<Option<Payload>> {
        let cx = self.cx;
        let Some((kind, ty)) = PayloadKind::of(variable.storage_class).zip(variable.data_type)
        else {
            return Ok(None);
        };
        let layouts = match kind {
            PayloadKind::TaskPayload => &mut self.std430,
            _ => &mut self.scalar,
        };
        let size = match layouts.of(ty, MatrixOrder::ColumnMajor) {
            Err(LayoutError::Unsized(_)) => None,
            layout => Some(layout?.size),
        };
        let mut structure = String::new();
        self.spell(cx.ty(ty), 0, &mut structure)?;
        Ok(Some(Payload {
            variable: variable.result,
            name: cx.name(variable.result, None)?,
            kind,
            data: cx.data_type(cx.ty(ty))?,
            structure,
            size,
            is_passed: uses.passed.binary_search(&variable.result).is_ok(),
            access,
        }))
    }

    fn spell(&self, ty: Ty, depth: usize, text: &mut String) -> Outcome<()> {
        self.cx.check_depth(depth)?;
        self.cx.charge(1)?;
        if let Some(only) = ty
            .member(0)
            .filter(|_| text.is_empty() && ty.count() == Some(1))
        {
            return self.spell(only, depth + 1, text);
        }
        let data = self.cx.data_type(ty)?;
        if data.shape == Shape::Struct {
            text.push('{');
            for (index, member) in self.cx.ty(data.element).members().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                self.spell(member, depth + 1, text)?;
            }
            text.push('}');
        } else {
            *text += &format!("{}", data.shape);
        }
        for dimension in data.dimensions {
            *text += &dimension.length.map_or("[]".into(), |it| format!("[{it}]"));
        }
        Ok(())
    }
}

/// Which shader a ray or a call reaches is decided at run time, so any provider will do.
pub(super) fn check(entries: &[&EntryPoint], problems: &mut Vec<Problem>) {
    let mut provided = HashSet::new();
    provided.insert((PayloadKind::HitAttribute, BARYCENTRICS));
    // Vulkan asks for two floats, but its own samples declare three and read two.
    if entries.iter().all(|it| it.stage != Stages::INTERSECTION) {
        provided.insert((PayloadKind::HitAttribute, "vec3<f32>"));
    }
    for entry in entries {
        for payload in &entry.payloads {
            let kind = provided_by(entry.stage, payload);
            provided.extend(kind.map(|kind| (kind, payload.structure.as_str())));
        }
    }
    // Without a ray generation stage, the callers are in another library.
    let has_callers = entries.iter().any(|it| it.stage == Stages::RAYGEN);
    for (place, entry) in entries.iter().enumerate() {
        for payload in &entry.payloads {
            let is_expected = match payload.kind {
                PayloadKind::IncomingRayPayload | PayloadKind::IncomingCallableData => has_callers,
                PayloadKind::HitAttribute => payload.access.read,
                PayloadKind::TaskPayload => entry.stage == Stages::MESH,
                _ => false,
            };
            if is_expected && !provided.contains(&(payload.kind, payload.structure.as_str())) {
                problems.push(Problem::PayloadMismatch {
                    stage: entry.stage,
                    entry: place,
                    variable: payload.variable,
                    payload: payload.kind,
                });
            }
        }
    }
}

/// As what a payload of this stage arrives in others.
fn provided_by(stage: Stages, payload: &Payload) -> Option<PayloadKind> {
    match payload.kind {
        PayloadKind::RayPayload => Some(PayloadKind::IncomingRayPayload),
        PayloadKind::CallableData => Some(PayloadKind::IncomingCallableData),
        PayloadKind::HitAttribute if stage == Stages::INTERSECTION => Some(payload.kind),
        PayloadKind::HitObjectAttribute => Some(PayloadKind::HitAttribute),
        PayloadKind::TaskPayload if payload.is_passed => Some(payload.kind),
        _ => None,
    }
}
