//! Signatures, calls, returns, and the operands of branches.
//!
//! Follows SPIR-V 3.3.9 "Function Instructions", 3.3.17 "Control-Flow Instructions".

use crate::verify::{likeness::Signature, prelude::*};
use core::cell::RefCell;
use hashbrown::{HashMap, HashSet};

rules!(
    /// A function returns and takes what its function type says.
    #[rule(Types)]
    fn function_matches_type(cx: &Context, function: op::Function) -> Outcome {
        let declared = cx.def(function.function_type());
        let Some(declared) = declared.and_then(OpRef::cast::<op::TypeFunction>) else {
            return Ok(());
        };
        let returned = cx.ty(declared.return_type());
        let mut parameters = declared.parameters();
        let own = cx.ty(function.result_type());
        cx.expect_type(
            "the result",
            own,
            returned,
            "the function type's return type",
        )?;
        let wanted = parameters.clone().count();
        let mut count = 0;
        let is_in_head = |op: &OpRef| {
            !matches!(
                op.opcode(),
                Opcode::Label | Opcode::FunctionEnd | Opcode::Function
            )
        };
        for op in core::iter::successors(function.next(), OpRef::next).take_while(is_in_head) {
            if op.info().is_none() {
                return Ok(());
            }
            let Some(parameter) = op.cast::<op::FunctionParameter>() else {
                continue;
            };
            count += 1;
            if let Some(ty) = parameters.next() {
                cx.expect_type(
                    format_args!("parameter {}", parameter.result()),
                    cx.ty(parameter.result_type()),
                    cx.ty(ty),
                    "the type that the function type gives it",
                )?;
            }
        }
        ensure!(
            count == wanted,
            "the function has {count} parameters, and its type has {wanted}"
        );
        Ok(())
    }

    /// A call passes and yields the types of the function that it calls.
    #[rule(Types)]
    fn call_matches_function(cx: &Context, call: op::FunctionCall) -> Outcome {
        let Some(Signature {
            returned,
            parameters,
        }) = cx.signature(call.function())
        else {
            return Ok(());
        };
        cx.expect_type(
            "the result",
            cx.ty(call.result_type()),
            returned,
            "the callee's return type",
        )?;
        let given = call.arguments().count();
        let wanted = parameters.clone().count();
        ensure!(
            given == wanted,
            "the callee takes {wanted} arguments, and is given {given}"
        );
        for (argument, parameter) in call.arguments().zip(parameters) {
            let found = cx.type_of(argument);
            if found.id() != parameter && !is_legalized(cx, found, cx.ty(parameter)) {
                let what = format_args!("argument {argument}");
                cx.expect_type(what, found, cx.ty(parameter), "its parameter's type")?;
            }
        }
        Ok(())
    }

    /// A function returns a value of its return type, or none if that is void.
    #[rule(Types, on(Opcode::Return, Opcode::ReturnValue))]
    fn return_matches_function(cx: &Context, op: OpRef) -> Outcome {
        let head = cx.function_of(op).and_then(|function| cx.def(function));
        let Some(wanted) = head.and_then(|head| head.result_type()).map(|ty| cx.ty(ty)) else {
            return Ok(());
        };
        let Some(value) = op.cast::<op::ReturnValue>().map(|it| it.value()) else {
            let is_void = wanted.is_void() || !wanted.is_known();
            ensure!(is_void, "the function must return a value of {wanted}");
            return Ok(());
        };
        let what = format_args!("value {value}");
        cx.expect_type(
            what,
            cx.type_of(value),
            wanted,
            "the function's return type",
        )
    }

    /// Each value of a phi has the type of the result.
    #[rule(Types)]
    fn phi_types_agree(cx: &Context, phi: op::Phi) -> Outcome {
        let wanted = cx.ty(phi.result_type());
        for (value, _) in phi.incoming() {
            cx.expect_type(value, cx.type_of(value), wanted, "the result's type")?;
        }
        Ok(())
    }

    /// A phi chooses no sampled image, and in a shader no image or sampler, unless they are
    /// bindless.
    #[rule(
        Types,
        when(|cx| !cx.options.before_hlsl_legalization && !cx.has(Capability::BindlessTextureNV))
    )]
    fn phi_is_no_image(cx: &Context, phi: op::Phi) -> Outcome {
        let ty = cx.ty(phi.result_type());
        let is_handle = ty.is(Class::IMAGE | Class::SAMPLER) && cx.has(Capability::Shader);
        ensure!(
            !is_handle && !ty.is(Class::SAMPLED_IMAGE),
            "a phi cannot have the type {ty}"
        );
        Ok(())
    }

    /// A conditional branch has two weights or none.
    #[rule(Types)]
    fn branch_weights(_: &Context, branch: op::BranchConditional) -> Outcome {
        ensure!(matches!(branch.branch_weights().count(), 0 | 2));
        Ok(())
    }

    /// The controls of a loop do not contradict each other.
    #[rule(ControlFlow)]
    fn loop_controls_agree(_: &Context, merge: op::LoopMerge) -> Outcome {
        let control = merge.loop_control();
        let unrolling = [
            LoopControlBits::Unroll,
            LoopControlBits::PeelCount,
            LoopControlBits::PartialCount,
        ];
        for bit in unrolling {
            ensure!(
                !control.contains(bit | LoopControlBits::DontUnroll),
                "a loop cannot have both {bit} and DontUnroll"
            );
        }
        ensure!(
            control.iteration_multiple() != Some(0),
            "IterationMultiple must be at least 1"
        );
        Ok(())
    }

    /// The message of OpAbortKHR matches its message type member for member.
    #[rule(Types)]
    fn abort_message_matches(cx: &Context, abort: op::AbortKHR) -> Outcome {
        let found = cx.type_of(abort.message());
        let wanted = cx.ty(abort.message_type());
        ensure!(
            cx.match_logically(found, wanted),
            "{found} does not match {wanted} member for member"
        );
        Ok(())
    }

    /// The message of an abort is made of numbers and physical pointers.
    #[rule(Types)]
    fn abort_message_is_concrete(cx: &Context, abort: op::AbortKHR) -> Outcome {
        let mut abstracts = Holds::BOOL | Holds::OPAQUE;
        abstracts.set(Holds::LOGICAL_POINTER, cx.has_logical_pointers());
        let ty = cx.ty(abort.message_type());
        ensure!(
            !cx.holds(ty, abstracts),
            "{ty} holds something without a bit pattern"
        );
        Ok(())
    }
);

/// For an argument's and a parameter's type, whether the first has all decorations of the second.
struct KeptDecorations(RefCell<HashMap<(Type, Type), bool>>);

impl Fact for KeptDecorations {
    fn new(_: &Context) -> Self {
        Self(RefCell::default())
    }
}

/// An HLSL front end passes pointers to types that differ only by having more decorations.
fn is_legalized(cx: &Context, argument: Ty, parameter: Ty) -> bool {
    let pointees = argument.pointee().zip(parameter.pointee());
    let is_alike = |(one, other)| cx.match_logically(one, other);
    if !cx.options.before_hlsl_legalization || !pointees.is_some_and(is_alike) {
        return false;
    }
    let pair = (argument.id(), parameter.id());
    let known = cx.fact::<KeptDecorations>();
    let mut known = known.0.borrow_mut();
    *known
        .entry(pair)
        .or_insert_with(|| keeps_decorations(cx, pair))
}

fn keeps_decorations(cx: &Context, pair: (Type, Type)) -> bool {
    let decorations = |ty: Type| {
        let all = cx.decorations().with_members(ty);
        all.map(|applied| (applied.member, applied.kind, applied.parameters))
    };
    let parts = |ty: Type| cx.ty(ty).member_ids().chain(cx.ty(ty).inner_id());
    let mut seen = HashSet::new();
    let mut pending = vec![pair];
    while let Some((given, wanted)) = pending.pop() {
        if given != wanted && seen.insert((given, wanted)) {
            let own: HashSet<_> = decorations(given).collect();
            if !decorations(wanted).all(|decoration| own.contains(&decoration)) {
                return false;
            }
            pending.extend(parts(given).zip(parts(wanted)));
        }
    }
    true
}
