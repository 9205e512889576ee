//! Execution modes.
//!
//! Follows SPIR-V 3.2.5 "Execution Mode", 2.16.2 "Validation Rules for Shader Capabilities".

use super::{
    dependents::Dependents,
    tables::{
        ExecutionModeRow, OneOf, distinct, enumerants, execution_mode_row, execution_model_row,
        takes_ids,
    },
};
use crate::verify::prelude::*;
use hashbrown::HashSet;

rules!(
    /// An execution mode is given to the function of an entry point.
    #[rule(EntryPoints)]
    fn mode_is_of_entry_point(cx: &Context, mode: Mode) -> Outcome {
        let is_entry = !cx.entry_points().models_of(mode.function).is_empty();
        ensure!(
            is_entry || cx.module.may_be_opaque(),
            "the function is not an entry point"
        );
        Ok(())
    }

    /// `OpExecutionModeId` gives the modes that take ids, and `OpExecutionMode` the others.
    #[rule(EntryPoints)]
    fn mode_op_fits_operands(_: &Context, mode: Mode) -> Outcome {
        let kind = mode.kind();
        let needed = match takes_ids(kind) {
            Some(true) => Opcode::ExecutionModeId,
            Some(false) => Opcode::ExecutionMode,
            None => return Ok(()),
        };
        ensure!(
            mode.op.opcode() == needed,
            "{kind} must be given by {needed}"
        );
        Ok(())
    }

    /// The ids that an execution mode takes are constants.
    #[rule(EntryPoints)]
    fn mode_ids_are_constants(cx: &Context, mode: op::ExecutionModeId) -> Outcome {
        let kind = mode.mode().kind();
        // It names a type, and has a rule of its own.
        if kind == ExecutionModeKind::FPFastMathDefault {
            return Ok(());
        }
        for id in mode.operands().filter_map(|operand| operand.id()).skip(1) {
            let is_string = matches!(
                cx.opcode_of(id),
                Some(Opcode::ConstantStringAMDX | Opcode::SpecConstantStringAMDX)
            );
            ensure!(
                cx.is_constant(id) || is_string,
                "{kind} takes constants, and {id} is none"
            );
        }
        Ok(())
    }

    /// An execution mode is given only to the stages that it is for.
    #[rule(EntryPoints, vuid_table(|| vuids(|row| row.in_vulkan)))]
    fn mode_stage(cx: &Context, mode: Mode) -> Outcome {
        let kind = mode.kind();
        let row = execution_mode_row(kind);
        let stages = row.stages();
        let mut models = cx.entry_points().models_of(mode.function).iter();
        let Some(model) = models.find(|&&model| stages.exclude(model)) else {
            return Ok(());
        };
        let vuid = row.vuid.filter(|_| row.in_vulkan);
        Err(finding!("{kind} is for {stages}, not {model}").vuid(vuid))
    }

    /// Vulkan forbids some execution modes.
    #[rule(EntryPoints, vulkan(), vuid_table(|| vuids(|row| !row.in_vulkan)))]
    fn mode_is_in_vulkan(_: &Context, mode: Mode) -> Outcome {
        let row = execution_mode_row(mode.kind());
        if row.in_vulkan {
            return Ok(());
        }
        Err(finding!("Vulkan does not allow {}", mode.kind()).vuid(row.vuid))
    }

    /// An entry point has each execution mode once, or once for each floating-point type.
    #[rule(EntryPoints)]
    fn mode_is_given_once(cx: &Context, mode: Mode) -> Outcome {
        let is_repeat = cx.fact::<RepeatedModes>().0.contains(&mode.op.handle());
        ensure!(!is_repeat, "the entry point has {} already", mode.kind());
        Ok(())
    }

    /// An entry point has no two execution modes that exclude each other.
    #[rule(EntryPoints)]
    fn modes_agree(cx: &Context, mode: Mode) -> Outcome {
        let kind = mode.kind();
        for &rival in execution_mode_row(kind).exclusive {
            let other = cx.entry_points().mode(mode.function, rival);
            // Of the two, only one is reported.
            let is_second = other.is_some_and(|other| other.op.index() < mode.op.index());
            ensure!(
                !is_second,
                "an entry point cannot have both {rival} and {kind}"
            );
        }
        Ok(())
    }

    /// An entry point has the execution modes that its stage needs.
    #[rule(EntryPoints)]
    fn stage_has_needed_modes(cx: &Context, entry: EntryPoint) -> Outcome {
        for choices in execution_model_row(entry.model).needs_modes {
            ensure!(
                choices
                    .iter()
                    .any(|&kind| cx.entry_points().has_mode(entry.function, kind)),
                "a {} shader needs the mode {}",
                entry.model,
                OneOf(choices)
            );
        }
        Ok(())
    }

    /// `FPFastMathDefault` takes a float type and a constant fast-math mask without `Fast`.
    #[rule(EntryPoints)]
    fn fast_math_default_operands(cx: &Context, mode: op::ExecutionModeId) -> Outcome {
        let value = mode.mode();
        let (ExecutionModeKind::FPFastMathDefault, &[ty, mask]) =
            (value.kind(), value.parameters())
        else {
            return Ok(());
        };
        let ty = Type(ty);
        ensure!(cx.ty(ty).is_float(), "{ty} is not a float type");
        let mask = Value(mask);
        let bits = cx.integer(mask).filter(|_| cx.type_of(mask).is_int_of(32));
        let Some(flags) = bits.map(|bits| FPFastMathMode::new(bits as u32)) else {
            return Err(finding!(
                "{mask} must be a 32-bit int constant that cannot be specialized"
            ));
        };
        let known = enumerants().fold(FPFastMathMode::default(), |all, flag| all | flag);
        ensure!(
            known.contains(flags),
            "{mask} has bits that are no fast-math flags"
        );
        ensure!(
            !flags.contains(FPFastMathMode::Fast),
            "the default cannot include Fast"
        );
        check_transform(flags)
    }

    /// An entry point with `FPFastMathDefault` uses neither `NoContraction` nor the `Fast` flag.
    #[rule(Decorations, when(|cx| cx.has(Capability::FloatControls2)))]
    fn fast_math_default_is_not_overridden(cx: &Context, op: OpRef) -> Outcome {
        let entries = Entries::WithMode(ExecutionModeKind::FPFastMathDefault);
        let own = op.result().filter(|&id| has_older_fast_math(cx, id));
        if let Some(id) = own.or_else(|| cx.fact::<OlderFastMath>().0.used_by(op))
            && let Some(function) = cx.function_of(op)
            && let Some(entry) = cx.entry_reaching(function, entries)
        {
            let finding =
                finding!("{id} has NoContraction or Fast, which FPFastMathDefault replaces");
            return Err(finding.reached_from(entry));
        }
        Ok(())
    }

    /// `OpacityMicromapIdKHR` takes a bool.
    #[rule(EntryPoints)]
    fn micromap_mode_takes_bool(cx: &Context, mode: Mode) -> Outcome {
        if let (ExecutionModeKind::OpacityMicromapIdKHR, &[enable]) =
            (mode.kind(), mode.value.parameters())
        {
            ensure!(cx.type_of(Value(enable)).is_bool());
        }
        Ok(())
    }
);

fn vuids(is_picked: fn(&ExecutionModeRow) -> bool) -> Vec<&'static str> {
    let rows = enumerants().map(execution_mode_row);
    distinct(rows.filter(|row| is_picked(row)).filter_map(|row| row.vuid))
}

pub(super) fn check_transform(flags: FPFastMathMode) -> Outcome {
    let needed = FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc;
    ensure!(
        flags.contains(needed) || !flags.contains(FPFastMathMode::AllowTransform),
        "AllowTransform needs AllowContract and AllowReassoc"
    );
    Ok(())
}

fn has_older_fast_math(cx: &Context, id: Id) -> bool {
    let flags = cx.decorations().literal(id, DecorationKind::FPFastMathMode);
    flags.is_some_and(|flags| FPFastMathMode::new(flags).contains(FPFastMathMode::Fast))
        || cx.decorations().has(id, DecorationKind::NoContraction)
}

/// The constants that are computed with `NoContraction` or `Fast`.
struct OlderFastMath(Dependents);

impl Fact for OlderFastMath {
    fn new(cx: &Context) -> Self {
        Self(Dependents::new(cx, |id| has_older_fast_math(cx, id)))
    }
}

/// The modes that say again what an earlier one has said.
struct RepeatedModes(HashSet<crate::Op>);

impl Fact for RepeatedModes {
    fn new(cx: &Context) -> Self {
        let mut seen = HashSet::new();
        let is_repeat = |mode: &Mode| {
            let kind = mode.kind();
            let operand = mode.value.parameters().first().copied();
            let operand = operand.filter(|_| execution_mode_row(kind).repeats);
            kind.info().is_some() && !seen.insert((mode.function, kind, operand))
        };
        let modes = cx.module.globals().filter_map(Mode::of);
        Self(
            modes
                .filter(is_repeat)
                .map(|mode| mode.op.handle())
                .collect(),
        )
    }
}
