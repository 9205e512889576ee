//! What an entry point lists, and what passes between stages.
//!
//! Follows SPIR-V 3.3.5 "Mode-Setting Instructions"; Vulkan, "Standalone SPIR-V Validation".

use super::{
    marks::marks,
    tables::{distinct, enumerants, storage_class_row},
    variables::{Listed, UsedVariables, listed},
};
use crate::{analysis::FULL_INTERFACES, limits::MAX_UNLISTED_USES, verify::prelude::*};
use hashbrown::HashSet;

const FLOAT8: &str = "VUID-StandaloneSpirv-OpTypeFloat-10823";
const FRAGMENT_OUTPUT: &str = "VUID-StandaloneSpirv-Flat-06201";
const VERTEX_INPUT: &str = "VUID-StandaloneSpirv-Flat-06202";
const INPUT_OFFSET: &str = "VUID-StandaloneSpirv-Offset-12509";
const OUTPUT_OFFSET: &str = "VUID-StandaloneSpirv-Offset-04716";
const PER_VERTEX_ARRAY: &str = "VUID-StandaloneSpirv-Input-06778";

/// The decorations that say how a fragment's input is interpolated.
pub(super) const INTERPOLATIONS: [DecorationKind; 4] = [
    DecorationKind::Flat,
    DecorationKind::NoPerspective,
    DecorationKind::Sample,
    DecorationKind::Centroid,
];

rules!(
    /// An interface lists global variables: each once, or before SPIR-V 1.4 inputs and outputs.
    #[rule(EntryPoints)]
    fn interface_lists_variables(cx: &Context, entry: EntryPoint) -> Outcome {
        let version = cx.version();
        let mut seen = HashSet::new();
        for id in entry.interface() {
            ensure!(
                belongs_in_interface(cx, id, FULL_INTERFACES),
                "{id} in the interface is not a global variable"
            );
            ensure!(
                belongs_in_interface(cx, id, version),
                "before SPIR-V 1.4 an interface lists only inputs and outputs, and {id} is neither"
            );
            ensure!(
                version < FULL_INTERFACES || seen.insert(id),
                "the interface lists {id} twice"
            );
        }
        Ok(())
    }

    /// An interface lists the variables that the entry point uses.
    #[rule(EntryPoints)]
    fn interface_is_complete(cx: &Context, entry: EntryPoint) -> Outcome {
        let listed: HashSet<_> = entry.interface().collect();
        let used = cx.fact::<UsedVariables>();
        ensure!(
            !used.is_past_limit(&entry),
            "the entry points together use more variables that they do not list than the limit of \
             {MAX_UNLISTED_USES}"
        );
        let is_missing =
            |&&id: &&Value| !listed.contains(&id) && belongs_in_interface(cx, id, cx.version());
        let missing = used.of(&entry).iter().filter(is_missing);
        let missing: Vec<_> = missing.map(|id| format!("{id}")).collect();
        ensure!(
            missing.is_empty(),
            "the interface lacks variables that the entry point uses: {}",
            quote(missing.join(", "))
        );
        Ok(())
    }

    /// An interface has at most one push constant, and one of each kind of incoming ray data.
    #[rule(Interfaces, vulkan(), vuid_table(once_vuids))]
    fn interface_has_one_of_class(cx: &Context, entry: EntryPoint) -> Outcome {
        let mut seen = Vec::new();
        for Variable {
            result,
            storage_class,
            ..
        } in listed(cx, &entry)
        {
            let Some(vuid) = storage_class_row(storage_class).once_vuid else {
                continue;
            };
            if storage_class == StorageClass::PushConstant && has_banks(cx) {
                continue;
            }
            if seen.contains(&storage_class) {
                return Err(finding!("{result} is a second {storage_class} variable").vuid(vuid));
            }
            seen.push(storage_class);
        }
        Ok(())
    }

    /// An entry point uses at most one push constant block.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-OpEntryPoint-06674"),
        when(|cx| cx.version() < FULL_INTERFACES && !has_banks(cx))
    )]
    fn one_push_constant_is_used(cx: &Context, entry: EntryPoint) -> Outcome {
        let used = cx.fact::<UsedVariables>();
        let variables = used.variables(cx, &entry);
        let mut blocks = variables.filter(|it| it.storage_class == StorageClass::PushConstant);
        if let (Some(first), Some(second)) = (blocks.next(), blocks.next()) {
            return Err(finding!(
                "it uses two push constants, {} and {}",
                first.result,
                second.result
            ));
        }
        Ok(())
    }

    /// An input or an output holds no `PhysicalStorageBuffer` pointer.
    #[rule(Interfaces, vulkan("VUID-StandaloneSpirv-Input-09557"))]
    fn interface_has_no_buffer_pointer(cx: &Context, variable: Variable) -> Outcome {
        ensure!(!passes(cx, &variable, Holds::PHYSICAL_POINTER));
        Ok(())
    }

    /// An input or an output holds no bfloat16 and no float of 8 bits or fewer.
    #[rule(Interfaces, vulkan("VUID-StandaloneSpirv-OpTypeFloat-10370", FLOAT8))]
    fn interface_has_plain_floats(cx: &Context, listed: Listed) -> Outcome {
        if passes(cx, &listed.variable, Holds::BFLOAT16) {
            return Err(listed.blame(finding!()));
        }
        if passes(cx, &listed.variable, Holds::FLOAT8 | Holds::MICROSCALING) {
            return Err(listed.blame(finding!().vuid(FLOAT8)));
        }
        Ok(())
    }

    /// The inputs of a vertex shader and the outputs of a fragment shader are not interpolated.
    #[rule(Interfaces, vulkan(FRAGMENT_OUTPUT, VERTEX_INPUT))]
    fn interpolation_is_between_stages(cx: &Context, listed: Listed) -> Outcome {
        let stage = listed.entry.model;
        let class = listed.variable.storage_class;
        let vuid = match (stage, class) {
            (ExecutionModel::Vertex, StorageClass::Input) => VERTEX_INPUT,
            (ExecutionModel::Fragment, StorageClass::Output) => FRAGMENT_OUTPUT,
            _ => return Ok(()),
        };
        match INTERPOLATIONS.iter().find(|&&kind| listed.has(cx, kind)) {
            Some(kind) => {
                Err(listed.blame(finding!("a {stage} {class} cannot be {kind}").vuid(vuid)))
            }
            None => Ok(()),
        }
    }

    /// An input of a fragment shader that is an integer or a 64-bit float is `Flat`.
    #[rule(Interfaces, vulkan("VUID-StandaloneSpirv-Flat-04744"))]
    fn integer_input_is_flat(cx: &Context, listed: Listed) -> Outcome {
        let is_exact = |ty: Ty| ty.is(Class::INTS) || ty.is_float_of(64);
        if listed.is(ExecutionModel::Fragment, StorageClass::Input)
            && listed
                .variable
                .data_type
                .is_some_and(|ty| is_exact(cx.ty(ty)))
            && !listed.has(cx, DecorationKind::Flat)
        {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }

    /// `PerVertexKHR` is on an array that a fragment shader takes in.
    #[rule(
        Interfaces,
        vulkan("VUID-StandaloneSpirv-PerVertexKHR-06777", PER_VERTEX_ARRAY)
    )]
    fn per_vertex_input(cx: &Context, listed: Listed) -> Outcome {
        if !listed.has(cx, DecorationKind::PerVertexKHR) {
            return Ok(());
        }
        if listed.entry.model != ExecutionModel::Fragment {
            return Err(listed.blame(finding!()));
        }
        let is_array = listed
            .variable
            .data_type
            .is_none_or(|ty| cx.ty(ty).is(Class::ARRAYS));
        if !is_array && !listed.has(cx, DecorationKind::BuiltIn) {
            return Err(listed.blame(finding!().vuid(PER_VERTEX_ARRAY)));
        }
        Ok(())
    }

    /// `Index` is only for the outputs of a fragment shader.
    #[rule(Interfaces, vulkan())]
    fn index_is_of_fragment_output(cx: &Context, listed: Listed) -> Outcome {
        if listed.variable.storage_class == StorageClass::Output
            && listed.entry.model != ExecutionModel::Fragment
            && listed.has(cx, DecorationKind::Index)
        {
            return Err(listed.blame(finding!()));
        }
        Ok(())
    }

    /// The members of an input have no `Offset`, and those of an output only for transform feedback.
    #[rule(Interfaces, vuid(INPUT_OFFSET, OUTPUT_OFFSET), when(|cx| !passes_by_offsets(cx)))]
    fn interface_has_no_offsets(cx: &Context, listed: Listed) -> Outcome {
        let vuid = match listed.variable.storage_class {
            StorageClass::Input => INPUT_OFFSET,
            StorageClass::Output if !cx.has(Capability::TransformFeedback) => OUTPUT_OFFSET,
            _ => return Ok(()),
        };
        match listed.variable.data_type {
            Some(ty) if marks(cx, ty).has_own_offsets => Err(listed.blame(finding!().vuid(vuid))),
            _ => Ok(()),
        }
    }
);

fn once_vuids() -> Vec<&'static str> {
    distinct(enumerants().filter_map(|class| storage_class_row(class).once_vuid))
}

/// NVIDIA's task shaders hand their mesh shaders a block that is laid out.
fn passes_by_offsets(cx: &Context) -> bool {
    cx.has(Capability::MeshShadingNV)
}

fn has_banks(cx: &Context) -> bool {
    cx.has(Capability::PushConstantBanksNV)
}

/// Whether the variable is an input or an output that holds any of these.
fn passes(cx: &Context, variable: &Variable, any: Holds) -> bool {
    matches!(
        variable.storage_class,
        StorageClass::Input | StorageClass::Output
    ) && variable
        .data_type
        .is_some_and(|ty| cx.types().holds(ty).intersects(any))
}

fn belongs_in_interface(cx: &Context, id: Value, version: Version) -> bool {
    cx.variable(id)
        .is_some_and(|it| it.belongs_in_interface(version))
}
