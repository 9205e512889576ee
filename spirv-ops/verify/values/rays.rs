//! Ray queries, hit objects and acceleration structures.
//!
//! Follows SPV_KHR_ray_query; SPV_KHR_ray_tracing; SPV_EXT_shader_invocation_reorder.

use crate::verify::prelude::*;

family!(
    struct Hinted { hint: Option<Value>, bits: Option<Value> }
        of ReorderThreadWithHitObjectNV, ReorderThreadWithHitObjectEXT,
        HitObjectReorderExecuteShaderEXT, HitObjectTraceReorderExecuteEXT,
        HitObjectTraceMotionReorderExecuteEXT
);

fn is_state(name: &str) -> bool {
    matches!(name, "ray_query" | "hit_object")
}

rules!(
    /// A ray query or a hit object is named by a variable, a parameter or an access chain.
    #[rule(Memory, among(Ops::Where(|info| info.operands.iter().any(|it| is_state(it.name)))))]
    fn ray_state_is_declared(cx: &Context, op: OpRef) -> Outcome {
        let declarations = [
            Opcode::Variable,
            Opcode::FunctionParameter,
            Opcode::AccessChain,
            Opcode::InBoundsAccessChain,
        ];
        for operand in op.operands().filter(|operand| is_state(operand.name())) {
            let opcode = operand.id().and_then(|id| cx.opcode_of(id));
            ensure!(opcode.is_none_or(|opcode| declarations.contains(&opcode)));
        }
        Ok(())
    }

    /// A reordering hint comes with its number of bits.
    #[rule(Types)]
    fn hint_has_bits(_: &Context, hinted: Hinted) -> Outcome {
        ensure!(hinted.hint.is_some() == hinted.bits.is_some());
        Ok(())
    }

    /// The address of an acceleration structure is a 64-bit integer or two 32-bit ones.
    #[rule(Types)]
    fn acceleration_address(cx: &Context, it: op::ConvertUToAccelerationStructureKHR) -> Outcome {
        let ty = cx.type_of(it.accel());
        ensure!(matches!(
            (ty.count(), ty.width()),
            (Some(1), Some(64)) | (Some(2), Some(32))
        ));
        Ok(())
    }
);
