//! Float controls, and the limits on vectors and tensors.

use super::{Demand, Enable, finder::Finder};
use crate::{
    OpRef, Type, Value,
    analysis::Ty,
    match_op, op,
    reflect::EntryPoint,
    spec::{Capability, DecorationKind, ExecutionModeKind as Mode, FPFastMathMode},
};

const WIDTHS: [u32; 3] = [16, 32, 64];

/// The properties that say whether a device has a float control, for each of [`WIDTHS`].
macro_rules! by_width {
    ($name:literal) => {
        [
            concat!($name, "16"),
            concat!($name, "32"),
            concat!($name, "64"),
        ]
    };
}

const PRESERVES_SPECIALS: [&str; 3] = by_width!("shaderSignedZeroInfNanPreserveFloat");
const CONTROLS: [(Mode, [&str; 3]); 5] = [
    (Mode::SignedZeroInfNanPreserve, PRESERVES_SPECIALS),
    (Mode::DenormPreserve, by_width!("shaderDenormPreserveFloat")),
    (
        Mode::DenormFlushToZero,
        by_width!("shaderDenormFlushToZeroFloat"),
    ),
    (
        Mode::RoundingModeRTE,
        by_width!("shaderRoundingModeRTEFloat"),
    ),
    (
        Mode::RoundingModeRTZ,
        by_width!("shaderRoundingModeRTZFloat"),
    ),
];

/// Each property, with the modes that it lets widths differ in.
const INDEPENDENCE: [(&str, [Mode; 2]); 2] = [
    (
        "denormBehaviorIndependence",
        [Mode::DenormPreserve, Mode::DenormFlushToZero],
    ),
    (
        "roundingModeIndependence",
        [Mode::RoundingModeRTE, Mode::RoundingModeRTZ],
    ),
];
const INDEPENDENT: &[&str] = &[
    "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL",
    "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY",
];

impl Finder<'_, '_> {
    pub(super) fn add_float_modes(&mut self, entry: &EntryPoint) {
        let modes = self.facts.entry_points().modes(entry.function);
        for mode in modes {
            let control = CONTROLS.iter().find(|it| it.0 == mode.kind());
            match (control, mode.value.parameters()) {
                (Some(&(_, names)), &[width]) => self.add_control(names, width, mode.op),
                (_, &[ty, flags]) if mode.kind() == Mode::FPFastMathDefault => {
                    let flags = self.constants.integer(Value(flags)).unwrap_or(0);
                    self.add_fast_math(flags, self.facts.ty(Type(ty)), mode.op);
                }
                _ => {}
            }
        }
        for (property, kinds) in INDEPENDENCE {
            let [half, single, double] = WIDTHS.map(|width| {
                let mut own = modes.iter().filter(|it| it.value.parameters() == [width]);
                own.find(|it| kinds.contains(&it.kind()))
            });
            for (a, b, allowed) in [
                (half, double, &INDEPENDENT[..1]),
                (half, single, INDEPENDENT),
                (single, double, INDEPENDENT),
            ] {
                if let Some((_, b)) = a.zip(b).filter(|(a, b)| a.kind() != b.kind()) {
                    let enable = Enable::Property(property, Demand::OneOf(allowed));
                    self.add(
                        &[enable],
                        "float modes that differ by width",
                        "",
                        Some(b.op),
                    );
                    break;
                }
            }
        }
    }

    fn add_control(&mut self, names: [&'static str; 3], width: u32, op: OpRef) {
        if let Some(place) = WIDTHS.iter().position(|&it| it == width) {
            let enable = Enable::Property(names[place], Demand::IsTrue);
            self.add(&[enable], "a float control", "", Some(op));
        }
    }

    /// Flags that keep signed zeros, infinities or NaNs need a device that can.
    fn add_fast_math(&mut self, flags: u32, ty: Ty, op: OpRef) {
        use FPFastMathMode as Flag;
        let flags = Flag::new(flags);
        let is_loose =
            flags.contains(Flag::NSZ | Flag::NotInf | Flag::NotNaN) || flags.contains(Flag::Fast);
        let float = ty.component();
        if !is_loose && float.is_float() && float.is_ieee() {
            self.add_control(PRESERVES_SPECIALS, float.width().unwrap_or(0), op);
        }
    }

    pub(super) fn add_numbers(&mut self, op: OpRef) {
        let facts = self.facts;
        match_op!(op {
            it: op::TypeVector => if it.component_count() > 4 {
                self.add_vector(it.component_count().into(), op);
            },
            it: op::TypeVectorIdEXT => self.add_vector(self.constants.integer(it.component_count()).unwrap_or(0), op),
            it: op::TensorReadARM => self.add_tensor_access(facts.ty(it.result_type()), op),
            it: op::TensorWriteARM => self.add_tensor_access(facts.type_of(it.object()), op),
            _ => {},
        });
        let flags = op.result().and_then(|it| {
            facts
                .decorations()
                .literal(it, DecorationKind::FPFastMathMode)
        });
        if let Some(flags) = flags {
            // The result type is among the ids that it uses.
            op.for_each_use(|id| {
                let ty = facts.module.type_of(Value(id.0)).unwrap_or(Type(id.0));
                self.add_fast_math(flags, facts.ty(ty), op);
            });
        }
    }

    fn add_vector(&mut self, count: u64, op: OpRef) {
        let limit = match self.facts.vce().enables(Capability::LongVectorEXT) {
            true => "maxVectorComponents",
            false => "maxCooperativeVectorComponents",
        };
        self.add_limit(limit, count, "a vector", Some(op));
    }

    fn add_tensor_access(&mut self, data: Ty, op: OpRef) {
        let length = data
            .length()
            .and_then(|it| self.constants.integer::<u64>(it).ok());
        let width = data.element().unwrap_or(data).width().unwrap_or(8);
        let bytes = length.unwrap_or(1).saturating_mul((width / 8).into());
        let subject = "an access to a tensor";
        self.add_limit(
            "maxTensorShaderAccessArrayLength",
            length.unwrap_or(0),
            subject,
            Some(op),
        );
        self.add_limit("maxTensorShaderAccessSize", bytes, subject, Some(op));
    }
}
