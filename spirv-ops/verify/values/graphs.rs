//! Graphs: their types, their inputs and outputs, and where their ops stand.
//!
//! Follows SPV_ARM_graph; Vulkan, "Standalone SPIR-V Validation".

use crate::verify::prelude::*;
use hashbrown::{HashMap, HashSet};

const INPUT_INDEXES: &str = "VUID-StandaloneSpirv-OpGraphInputARM-09931";
const OUTPUT_INDEXES: &str = "VUID-StandaloneSpirv-OpGraphSetOutputARM-09932";

/// An `OpGraphInputARM` or an `OpGraphSetOutputARM`.
struct Port<'c> {
    op: OpRef<'c>,
    is_input: bool,
    /// What is read or written.
    value: Value,
    index: Value,
    element: Option<Value>,
}

impl<'c> Port<'c> {
    fn of(op: OpRef<'c>) -> Option<Self> {
        let (value, index, mut elements) = match_op!(op {
            it: op::GraphInputARM => (it.result(), it.input_index(), it.element_index()),
            it: op::GraphSetOutputARM => (it.value(), it.output_index(), it.element_index()),
            _ => return None,
        });
        let is_input = op.opcode() == Opcode::GraphInputARM;
        Some(Self {
            op,
            is_input,
            value,
            index,
            element: elements.next(),
        })
    }
}

/// The first op to use each id of a graph constant.
struct GraphConstants(HashMap<u32, Value>);

impl Fact for GraphConstants {
    fn new(cx: &Context) -> Self {
        let mut first = HashMap::new();
        for constant in cx.module.ops_of::<op::GraphConstantARM>() {
            first
                .entry(constant.graph_constant_id())
                .or_insert(constant.result());
        }
        Self(first)
    }
}

/// The first entry point of each name.
struct GraphNames(HashMap<String, crate::Op>);

impl Fact for GraphNames {
    fn new(cx: &Context) -> Self {
        let mut first = HashMap::new();
        for entry in cx.module.ops_of::<op::GraphEntryPointARM>() {
            first
                .entry(entry.name().into_owned())
                .or_insert(entry.handle());
        }
        Self(first)
    }
}

/// The ops after an `OpGraphARM`, up to the next one or the end of the graph.
pub(super) fn body(graph: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    let is_inside = |op: &OpRef| !matches!(op.opcode(), Opcode::GraphARM | Opcode::GraphEndARM);
    core::iter::successors(graph.next(), OpRef::next).take_while(is_inside)
}

fn graph_type<'m>(cx: &Context<'m>, graph: Value) -> Option<op::TypeGraphARM<'m>> {
    cx.type_of(graph).cast()
}

/// Whether the op can only stand between an `OpGraphARM` and its end.
fn is_in_graph(op: OpRef) -> bool {
    let is_outside = matches!(
        op.opcode(),
        Opcode::GraphEndARM | Opcode::GraphEntryPointARM
    );
    let is_computing = op.opcode() == Opcode::CompositeExtract
        || op.import().is_some_and(|import| !import.is_advisory());
    is_computing || op.section() == Some(Section::Graph) && !is_outside
}

rules!(
    /// A graph takes and gives tensors or arrays of them, and has at least one output.
    #[rule(Types)]
    fn graph_type_ports(cx: &Context, graph: op::TypeGraphARM) -> Outcome {
        let count = graph.in_out_types().count();
        let inputs = graph.num_inputs() as usize;
        ensure!(
            count > inputs,
            "{count} types leave no output after {inputs} inputs"
        );
        for port in graph.in_out_types().map(|ty| cx.ty(ty)) {
            let tensor = port
                .element()
                .filter(|_| port.is(Class::ARRAYS))
                .unwrap_or(port);
            ensure!(
                tensor.opcode() == Opcode::TypeTensorARM,
                "a graph cannot take or give {port}"
            );
        }
        Ok(())
    }

    /// No two graph constants have the same id.
    #[rule(Ids)]
    fn graph_constant_is_unique(cx: &Context, constant: op::GraphConstantARM) -> Outcome {
        let first = cx
            .fact::<GraphConstants>()
            .0
            .get(&constant.graph_constant_id())
            .copied();
        ensure!(first == Some(constant.result()));
        Ok(())
    }

    /// The entry point of a graph lists a UniformConstant variable for each input and output.
    #[rule(EntryPoints)]
    fn graph_interface(cx: &Context, entry: op::GraphEntryPointARM) -> Outcome {
        let Some(graph) = graph_type(cx, entry.graph()) else {
            return Ok(());
        };
        let listed = entry.interface().count();
        let wanted = graph.in_out_types().count();
        ensure!(
            listed == wanted,
            "{listed} variables are listed for {wanted} inputs and outputs"
        );
        for (id, port) in entry.interface().zip(graph.in_out_types()) {
            let variable = cx.def(id).and_then(Variable::of);
            let variable = variable.filter(|it| it.storage_class == StorageClass::UniformConstant);
            let Some(variable) = variable else {
                return Err(finding!("{id} must be a variable in UniformConstant"));
            };
            ensure!(
                variable.data_type == Some(port),
                "{id} must hold {}",
                cx.ty(port)
            );
        }
        Ok(())
    }

    /// A module with the capability GraphARM has a graph entry point.
    #[rule(EntryPoints, when(|cx| cx.has(Capability::GraphARM)))]
    fn graph_entry_point_exists(cx: &Context, _: op::MemoryModel) -> Outcome {
        ensure!(
            cx.module
                .ops_of::<op::GraphEntryPointARM>()
                .next()
                .is_some()
        );
        Ok(())
    }

    /// A graph reads its inputs first, sets at least one output last, and then ends.
    #[rule(
        Layout,
        when(|cx| cx.has(Capability::GraphARM)),
        among(Ops::Where(|info| {
            let is_extract = info.opcode == Opcode::CompositeExtract.get();
            info.section == Section::Graph || info.set != 0 || is_extract
        }))
    )]
    fn graph_order(cx: &Context, op: OpRef) -> Outcome {
        if cx.is_in_function() || !is_in_graph(op) && op.section() != Some(Section::Graph) {
            return Ok(());
        }
        let is_commentary = |op: &OpRef| op.import().is_some_and(|import| import.is_advisory());
        let mut earlier = core::iter::successors(op.previous(), OpRef::previous);
        let Some(previous) = earlier.find(|op| !is_commentary(op)) else {
            return Ok(());
        };
        let is_after_output = previous.opcode() == Opcode::GraphSetOutputARM;
        let is_at_start = matches!(previous.opcode(), Opcode::GraphARM | Opcode::GraphInputARM);
        let fits = match op.opcode() {
            Opcode::GraphARM | Opcode::GraphEntryPointARM => !is_in_graph(previous),
            Opcode::GraphInputARM => is_at_start,
            Opcode::GraphSetOutputARM => is_in_graph(previous),
            Opcode::GraphEndARM => is_after_output,
            _ => is_in_graph(previous) && !is_after_output,
        };
        ensure!(fits, "{} cannot follow {}", op.opcode(), previous.opcode());
        let mut later = core::iter::successors(op.next(), OpRef::next);
        ensure!(
            !is_in_graph(op) || later.any(|op| !is_commentary(&op)),
            "the graph has no OpGraphEndARM"
        );
        Ok(())
    }

    /// Each input that a graph reads, and each output that it sets, exists and has the right type.
    #[rule(Types)]
    fn graph_ports_fit(cx: &Context, graph: op::GraphARM) -> Outcome {
        let Some(ty) = graph_type(cx, graph.result()) else {
            return Ok(());
        };
        let types: Vec<_> = ty.in_out_types().collect();
        let Some((inputs, outputs)) = types.split_at_checked(ty.num_inputs() as usize) else {
            return Ok(());
        };
        for port in body(*graph).filter_map(Port::of) {
            let types = if port.is_input { inputs } else { outputs };
            check_port(cx, &port, types).map_err(|finding| finding.at(port.op))?;
        }
        Ok(())
    }

    /// In Vulkan, the indexes of a graph's inputs and outputs are constants.
    #[rule(
        Types,
        vulkan(INPUT_INDEXES, OUTPUT_INDEXES),
        on(Opcode::GraphInputARM, Opcode::GraphSetOutputARM)
    )]
    fn graph_indexes_are_constant(cx: &Context, op: OpRef) -> Outcome {
        let Some(port) = Port::of(op) else {
            return Ok(());
        };
        if cx.is_constant(port.index) && port.element.is_none_or(|it| cx.is_constant(it)) {
            return Ok(());
        }
        Err(finding!().vuid(if port.is_input {
            INPUT_INDEXES
        } else {
            OUTPUT_INDEXES
        }))
    }

    /// A graph reads each input, and sets each output, at most once.
    #[rule(Ids)]
    fn graph_ports_are_distinct(cx: &Context, graph: op::GraphARM) -> Outcome {
        let mut has_elements = HashMap::new();
        let mut seen = HashSet::new();
        for port in body(*graph).filter_map(Port::of) {
            let Some(index) = cx.integer(port.index) else {
                continue;
            };
            let element = match port.element.map(|element| cx.integer(element)) {
                Some(None) => continue,
                known => known.flatten(),
            };
            let before = has_elements.insert((port.is_input, index), element.is_some());
            let is_new = seen.insert((port.is_input, index, element));
            if !is_new || !agree(before, Some(element.is_some())) {
                return Err(finding!().at(port.op));
            }
        }
        Ok(())
    }

    /// No two entry points of graphs have the same name.
    #[rule(EntryPoints)]
    fn graph_name_is_unique(cx: &Context, entry: op::GraphEntryPointARM) -> Outcome {
        let name = entry.name();
        let is_first = cx.fact::<GraphNames>().0.get(&*name) == Some(&entry.handle());
        ensure!(
            is_first,
            "another graph entry point is named \"{}\"",
            quote(&name)
        );
        Ok(())
    }
);

fn check_port(cx: &Context, port: &Port, types: &[Type]) -> Outcome {
    let Some(index) = cx.integer(port.index) else {
        return Ok(());
    };
    let Some(mut wanted) = types.get(index as usize).map(|&ty| cx.ty(ty)) else {
        return Err(finding!(
            "index {index} is out of range: there are {}",
            types.len()
        ));
    };
    if let Some(element) = port.element {
        ensure!(
            wanted.is(Class::ARRAYS),
            "{wanted} has no elements to index"
        );
        let bounds = cx.integer(element).zip(wanted.count());
        let is_in_range = bounds.is_none_or(|(element, count)| element < count.into());
        ensure!(
            is_in_range,
            "element {element} is out of range for {wanted}"
        );
        wanted = wanted.element().unwrap_or(wanted);
    }
    cx.expect_type(
        port.value,
        cx.type_of(port.value),
        wanted,
        "the type that the graph gives it",
    )
}
