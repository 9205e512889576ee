//! Control flow as Graphviz DOT: a cluster for each function, and in it one for each selection and
//! loop.

use super::names::Names;
use crate::{
    Function, Module, OpRef,
    analysis::{Cfg, RegionKind, Regions},
    diagnostic::is_active,
    ir::{BlockRef, FunctionRef},
    spec::{
        Opcode, OperandKind, Role,
        literal::{self, formatted},
        print::{self, Style},
    },
};
use alloc::{string::String, vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// Labels wrap at about this many characters: Graphviz refuses long strings and wide drawings.
const LABEL_WIDTH: usize = 120;
/// Graphviz joins quoted strings that have `+` between them.
const NEXT_STRING: &str = "\"\n      + \"";

/// What [`Module::to_dot`] draws.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DotOptions {
    /// Numbers for ids, in place of friendly names.
    pub raw_ids: bool,
    /// Whether each block lists its instructions.
    pub instructions: bool,
    /// Only this function, in place of all that have a body.
    pub function: Option<Function>,
    /// Only these functions, beside `function`.
    pub functions: Vec<Function>,
}

impl Module {
    /// The control flow of the functions as one Graphviz graph, with selections and loops as
    /// clusters.
    ///
    /// Branches are solid. A dashed line leads from a header to its merge block, and a dotted one
    /// to its continue target.
    pub fn to_dot(&self, options: &DotOptions) -> String {
        // Starting in proportion to the input keeps what doubling wastes in proportion too.
        let mut graph = Graph {
            module: self,
            options,
            names: names(self, options),
            out: Vec::with_capacity(self.op_capacity() * 4),
        };
        graph.text("digraph {\n  graph [fontname=monospace, labeljust=l]\n");
        graph.text("  node [fontname=monospace, shape=box, style=filled, fillcolor=white]\n");
        graph.text("  edge [fontname=monospace, fontsize=11]\n");
        let wanted: HashSet<_> = options.functions.iter().chain(&options.function).collect();
        for function in definitions(self) {
            if wanted.is_empty() || wanted.contains(&function.id()) {
                graph.function(function);
            }
        }
        graph.text("}\n");
        super::into_string(graph.out)
    }

    /// The functions with a body that a user means by a name, for [`DotOptions::functions`].
    ///
    /// The name that the graph shows comes first, and with `%` before it means that one function.
    /// Without, its overloads come with it. Then come an id's number, and the names of entry
    /// points and functions, with or without a signature after them.
    pub fn functions_called(&self, name: &str, options: &DotOptions) -> Vec<Function> {
        let all = || definitions(self).map(|function| function.id());
        let plain = name.trim_start_matches('%');
        let shown_as = |names: Names| {
            let mut shown = Vec::new();
            all().find(|function| {
                shown.clear();
                names.name(&mut shown, function.0);
                shown == plain.as_bytes()
            })
        };
        let is_overload = |function: &Function| {
            self.name(*function)
                .is_some_and(|own| own == plain || own.split('(').next() == Some(plain))
        };
        let shown = shown_as(names(self, options))
            .or_else(|| shown_as(Names::none()))
            .or_else(|| shown_as(names(self, &DotOptions::default())));
        if let Some(function) = shown.filter(|it| plain != name || !is_overload(it)) {
            return vec![function];
        }
        let entry_points = self.entry_points().filter(|entry| entry.name() == plain);
        let entered: HashSet<_> = entry_points.map(|entry| entry.entry_point()).collect();
        all()
            .filter(|it| entered.contains(it) || is_overload(it))
            .collect()
    }
}

fn definitions(module: &Module) -> impl Iterator<Item = FunctionRef<'_>> {
    module.functions().filter(|it| it.blocks().next().is_some())
}

fn names(module: &Module, options: &DotOptions) -> Names {
    if options.raw_ids {
        return Names::none();
    }
    let words = module.ops().map(|op| op.words());
    let word_count = words.clone().map(<[u32]>::len).sum();
    Names::new(words, word_count)
}

struct Graph<'a> {
    module: &'a Module,
    options: &'a DotOptions,
    /// Friendly names hold only letters, digits and `_`, so they need no escaping.
    names: Names,
    out: Vec<u8>,
}

impl Graph<'_> {
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn function(&mut self, function: FunctionRef<'_>) {
        let id = function.id().0;
        formatted(
            &mut self.out,
            format_args!("  subgraph cluster_{id} {{\n    label=\"function %"),
        );
        self.names.name(&mut self.out, id);
        self.text("\"\n");
        let cfg = Cfg::new(function);
        let regions = Regions::new(&cfg);
        // `None` closes a cluster.
        let mut stack = vec![Some(regions.root())];
        while let Some(entry) = stack.pop() {
            let Some(region) = entry else {
                self.text("    }\n");
                continue;
            };
            if let Some(header) = region
                .header()
                .filter(|_| region.depth() <= self.module.limits().max_region_nesting)
            {
                let look = match region.kind() {
                    RegionKind::Loop => "label=loop; color=darkorange3; fillcolor=oldlace",
                    _ => "label=selection; color=steelblue; fillcolor=aliceblue",
                };
                let id = header.0;
                formatted(
                    &mut self.out,
                    format_args!("    subgraph cluster_{id} {{ style=\"rounded,filled\"; {look}\n"),
                );
                stack.push(None);
            }
            let module = self.module;
            region
                .blocks()
                .filter_map(|block| module.block(block))
                .for_each(|block| self.node(block));
            stack.extend(region.children().rev().map(Some));
        }
        function.blocks().for_each(|block| self.edges(block, &cfg));
        self.text("  }\n");
    }

    fn node(&mut self, block: BlockRef<'_>) {
        formatted(
            &mut self.out,
            format_args!("    {} [label=\"%", block.id().0),
        );
        self.names.name(&mut self.out, block.id().0);
        if self.options.instructions {
            self.text(":\\l");
            let mut line = Vec::new();
            for op in block.ops().filter(|op| op.opcode() != Opcode::Label) {
                line.clear();
                print::instruction(&mut line, op.words(), self.module, &self.names);
                self.text(NEXT_STRING);
                self.escaped(&String::from_utf8_lossy(&line));
                self.text("\\l");
            }
        }
        self.text("\"]\n");
    }

    fn escaped(&mut self, text: &str) {
        let mut column = 0;
        for c in text.chars() {
            column += 1;
            if column > LABEL_WIDTH && c == ' ' || column > 2 * LABEL_WIDTH {
                self.text("\\l");
                self.text(NEXT_STRING);
                column = 0;
            }
            match c {
                '"' => self.text("\\\""),
                '\\' => self.text("\\\\"),
                '&' => self.text("&amp;"),
                _ if is_active(c) => self.text("\u{fffd}"),
                _ => self.text(c.encode_utf8(&mut [0; 4])),
            }
        }
    }

    fn edges(&mut self, block: BlockRef<'_>, cfg: &Cfg) {
        let from = block.id().0;
        let labels = block.terminator().map(edge_labels).unwrap_or_default();
        for to in cfg.successors(block.id()) {
            formatted(&mut self.out, format_args!("    {from} -> {}", to.0));
            if let Some(label) = labels.get(&to.0) {
                self.text(" [label=\"");
                self.escaped(&String::from_utf8_lossy(label));
                self.text("\"]");
            }
            self.text("\n");
        }
        let mut styles = ["dashed", "dotted"].into_iter();
        let Some(merge) = block.merge() else { return };
        merge.for_each_block(|to| {
            if let Some(style) = styles.next().filter(|_| cfg.node(to).is_some()) {
                let look = alloc::format!("[style={style}, color=gray50, arrowhead=empty]");
                formatted(
                    &mut self.out,
                    format_args!("    {from} -> {} {look}\n", to.0),
                );
            }
        });
    }
}

/// For each target of a conditional branch or a switch, when it is taken.
fn edge_labels(terminator: OpRef<'_>) -> HashMap<u32, Vec<u8>> {
    let mut labels = HashMap::<u32, Vec<u8>>::new();
    let mut words = match terminator.opcode() {
        Opcode::BranchConditional => ["true", "false"].iter(),
        Opcode::Switch => ["default"].iter(),
        _ => return labels,
    };
    let mut slots = terminator.slots();
    let mut case = &[][..];
    while let Some(slot) = slots.next() {
        let operand = &terminator.words()[slot.at..][..slot.len];
        if slot.kind == OperandKind::Id(Role::Block) {
            let label = labels.entry(operand[0]).or_default();
            label.extend_from_slice(if label.is_empty() { b"" } else { b", " });
            match (words.next(), slots.number) {
                (None, Some(ty)) => literal::number(label, case, ty),
                (word, _) => label.extend_from_slice(word.unwrap_or(&"").as_bytes()),
            }
        }
        case = operand;
    }
    labels
}
