//! Extended sets in general, GLSL.std.450 and OpenCL.std.
//!
//! Follows SPIR-V 2.10 "Extended Instruction Sets"; GLSL.std.450; OpenCL.std.

use crate::verify::prelude::*;

const GRAPH_DEBUG: &str = "NonSemantic.Graph.DebugInfo";

family!(
    struct Interpolation { result_type: Type, interpolant: Value }
        of gl::InterpolateAtCentroid, gl::InterpolateAtSample, gl::InterpolateAtOffset
);

family!(
    struct Offset { offset: Value }
        of cl::Vloadn, cl::Vstoren, cl::VloadHalf, cl::VloadHalfn, cl::VstoreHalf, cl::VstoreHalfR,
        cl::VstoreHalfn, cl::VstoreHalfnR, cl::VloadaHalfn, cl::VstoreaHalfn, cl::VstoreaHalfnR
);

family!(
    struct VectorLoad { result_type: Type, n: u32 } of cl::Vloadn, cl::VloadHalfn, cl::VloadaHalfn
);

family!(
    struct Upsample { result_type: Type, hi: Value } of cl::UUpsample, cl::SUpsample
);

family!(
    struct Extended { set: Id } of ExtInst, ExtInstWithForwardRefsKHR
);

rules!(
    /// Only a non-semantic op that refers to something later is an OpExtInstWithForwardRefsKHR.
    #[rule(Ids)]
    fn forward_references(cx: &Context, op: op::ExtInstWithForwardRefsKHR) -> Outcome {
        let is_non_semantic = op.import().is_some_and(|import| import.non_semantic);
        ensure!(
            is_non_semantic,
            "only a non-semantic op may refer to something later"
        );
        let position = |id: Id| cx.definitions.get(id).map(|it| it.site.position);
        let own = position(op.result().id());
        ensure!(
            op.arguments().any(|id| position(id) >= own),
            "the op refers to nothing later"
        );
        Ok(())
    }

    /// The name of a set that has versions ends in one that is known.
    #[rule(DebugInfo)]
    fn set_version(cx: &Context, import: op::ExtInstImport) -> Outcome {
        let name = import.name();
        let Some((set, version)) = name.rsplit_once('.') else {
            return Ok(());
        };
        let version = version.parse::<u32>().ok();
        let is_used = || {
            let mut ops = cx.module.globals().filter_map(Extended::of);
            ops.any(|it| it.set == import.result())
        };
        match set {
            // Its later versions only add to it.
            "NonSemantic.Shader.DebugInfo" => {
                ensure!(
                    version >= Some(100),
                    "the version must be a number from 100 on"
                );
            }
            "NonSemantic.ClspvReflection" | GRAPH_DEBUG | "Arm.ExperimentalMLOperations" => {
                let newest = SetInfo::imported_as(&format!("{set}.1")).and_then(|set| set.version);
                let newest = newest.unwrap_or(1);
                let is_known = version.is_some_and(|it| (1..=newest).contains(&it));
                ensure!(
                    is_known || set.ends_with("Reflection") && !is_used(),
                    "the version must be a number from 1 to {newest}"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The debug information of graphs needs the extension SPV_ARM_graph.
    #[rule(Requirements, when(|cx| !cx.has_extension("SPV_ARM_graph")))]
    fn graph_debug_has_extension(_: &Context, import: op::ExtInstImport) -> Outcome {
        ensure!(!import.name().starts_with(GRAPH_DEBUG));
        Ok(())
    }

    /// GLSL.std.450's IMix is reserved, and cannot be used.
    #[rule(Types)]
    fn imix_is_reserved(_: &Context, _: op::gl::IMix) -> Outcome {
        Err(finding!())
    }

    /// An interpolant points at an input of the result's type.
    #[rule(Types)]
    fn interpolant_is_input(cx: &Context, interpolation: Interpolation) -> Outcome {
        let mut interpolant = interpolation.interpolant;
        // An HLSL front end passes the loaded value.
        let load = cx.def(interpolant).and_then(OpRef::cast::<op::Load>);
        if let Some(load) = load.filter(|_| cx.options.before_hlsl_legalization) {
            interpolant = load.pointer();
        }
        let pointer = cx.type_of(interpolant);
        ensure!(
            pointer.storage_class() == Some(StorageClass::Input),
            "interpolant {interpolant} must point into Input, but has {pointer}"
        );
        let result = cx.ty(interpolation.result_type);
        let pointee = pointer.pointee().unwrap_or(result);
        cx.expect_type(
            "the interpolant's pointee",
            pointee,
            result,
            "the type of the result",
        )
    }

    /// The offset of a vector load or store is as wide as a physical pointer.
    #[rule(Types)]
    fn offset_is_size_t(cx: &Context, access: Offset) -> Outcome {
        is_size_t(cx, access.offset)
    }

    /// The number of elements to prefetch is as wide as a physical pointer.
    #[rule(Types)]
    fn prefetch_count_is_size_t(cx: &Context, prefetch: op::cl::Prefetch) -> Outcome {
        is_size_t(cx, prefetch.num_elements())
    }

    /// A vector load says how many components its result has.
    #[rule(Types)]
    fn vector_load_length(cx: &Context, load: VectorLoad) -> Outcome {
        let ty = cx.ty(load.result_type);
        ensure!(
            agree(ty.count(), Some(load.n)),
            "{ty} does not have {} components",
            load.n
        );
        Ok(())
    }

    /// Upsampling doubles the width of its operands.
    #[rule(Types)]
    fn upsample_doubles(cx: &Context, upsample: Upsample) -> Outcome {
        let half = cx.ty(upsample.result_type).width().map(|width| width / 2);
        ensure!(cx.type_of(upsample.hi).width() == half);
        Ok(())
    }

    /// The format of printf points at constant 8-bit characters.
    #[rule(Types)]
    fn printf_format(cx: &Context, printf: op::cl::Printf) -> Outcome {
        let pointer = cx.type_of(printf.format());
        let is_allowed = match pointer.storage_class() {
            Some(StorageClass::UniformConstant) => true,
            Some(
                StorageClass::CrossWorkgroup
                | StorageClass::Workgroup
                | StorageClass::Function
                | StorageClass::Generic,
            ) => cx.has_extension("SPV_EXT_relaxed_printf_string_address_space"),
            _ => false,
        };
        ensure!(
            is_allowed,
            "the format must point into UniformConstant, but has {pointer}"
        );
        let character = pointer.pointee().map(|it| it.element().unwrap_or(it));
        ensure!(
            character.is_none_or(|character| character.is_int_of(8)),
            "the format must point at 8-bit integers, but has {pointer}"
        );
        Ok(())
    }
);

fn is_size_t(cx: &Context, value: Value) -> Outcome {
    let Some(width) = cx.pointer_width() else {
        return Err(finding!("this op needs a physical addressing model"));
    };
    let ty = cx.type_of(value);
    ensure!(
        ty.has_width(width),
        "{value} must be {width} bits wide, as a pointer is, but has {ty}"
    );
    Ok(())
}
