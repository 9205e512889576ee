//! What each function does with global variables.
//!
//! One pass follows every *reference*: a pointer or a handle that may lead to a global variable.
//! Each gets a node, which access chains and copies share with their base. What is done to a node
//! then flows back to the nodes that it came from, through phis, calls and local variables. A
//! global variable has a node of its own in each function, so callers of one function are told
//! apart.

use super::{access::Access, outline::Outline, references::References};
use crate::{
    Function, Id, Module, OpRef, Value,
    analysis::{Graph, Node, Variable},
    ir::{IdTable, Ops},
    match_op, op,
    spec::{Opcode, Role, StorageClass},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// What one function does with one global variable, itself or by passing it on.
#[derive(Clone, Copy)]
pub(super) struct GlobalAccess {
    pub function: Function,
    pub variable: Value,
    pub access: Access,
    node: Node,
}

/// What each function does with global variables, and whom it calls.
pub(super) struct FunctionAccesses {
    pub accesses: Vec<GlobalAccess>,
    /// Each caller with a callee.
    pub calls: Vec<(Function, Function)>,
}

impl FunctionAccesses {
    pub fn new(module: &Module, outline: &Outline) -> Self {
        let mut flow = Flow::new(module, outline);
        flow.scan(outline.body.clone());
        flow.spread_accesses();
        for mention in &mut flow.mentions {
            mention.access = flow.references[mention.node.index()].access;
        }
        Self {
            accesses: flow.mentions,
            calls: flow.calls,
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Tracked {
    #[default]
    No,
    /// A global variable, with its node in the latest function that mentions it.
    Global(Option<Node>),
    Local(Node),
}

#[derive(Clone, Copy, Default)]
struct Reference {
    access: Access,
    /// Whether it is a variable that references are stored in and loaded from.
    is_holder: bool,
}

struct Flow<'a> {
    module: &'a Module,
    types: References<'a>,
    tracked: IdTable<Tracked>,
    references: Vec<Reference>,
    /// From a reference to one that it may have come from.
    sources: Vec<(Node, Node)>,
    mentions: Vec<GlobalAccess>,
    calls: Vec<(Function, Function)>,
    /// The nodes of parameters by position, which a call may need before the function is reached.
    parameters: HashMap<(Function, usize), Node>,
    /// For a global holder, the node that its mentions in all functions share.
    shared_holders: HashMap<Value, Node>,
    /// The first node that was made in the current function.
    function_start: Node,
}

impl<'a> Flow<'a> {
    fn new(module: &'a Module, outline: &Outline) -> Self {
        let globals = &outline.variables;
        let mut flow = Self {
            module,
            types: References::new(module, &outline.aggregates),
            tracked: IdTable::new(module),
            references: Vec::with_capacity(2 * globals.len()),
            sources: Vec::new(),
            mentions: Vec::with_capacity(globals.len()),
            calls: Vec::new(),
            parameters: HashMap::new(),
            shared_holders: HashMap::new(),
            function_start: Node::FIRST,
        };
        for variable in globals {
            flow.tracked[variable.result] = Tracked::Global(None);
            if flow.is_holder(variable) {
                let node = flow.new_node();
                flow.shared_holders.insert(variable.result, node);
            }
        }
        flow
    }

    fn is_holder(&self, variable: &Variable) -> bool {
        let holds_references = |ty| self.types.are_in(ty);
        matches!(
            variable.storage_class,
            StorageClass::Private | StorageClass::Workgroup
        ) && variable.data_type.is_some_and(holds_references)
    }

    fn new_node(&mut self) -> Node {
        self.references.push(Reference::default());
        Node::new(self.references.len() - 1)
    }

    #[inline]
    fn is_tracked(&self, id: Id) -> bool {
        !matches!(self.tracked[id], Tracked::No)
    }

    /// The node of an id, which may be defined further on.
    #[inline]
    fn node(&mut self, function: Function, id: Id) -> Node {
        match self.tracked[id] {
            Tracked::Local(node) => node,
            Tracked::Global(Some(node)) if node >= self.function_start => node,
            Tracked::Global(_) => self.mention(function, Value(id.0)),
            Tracked::No => {
                let node = self.new_node();
                self.tracked[id] = Tracked::Local(node);
                node
            }
        }
    }

    fn mention(&mut self, function: Function, variable: Value) -> Node {
        let node = self.new_node();
        self.tracked[variable] = Tracked::Global(Some(node));
        self.mentions.push(GlobalAccess {
            function,
            variable,
            access: Access::NONE,
            node,
        });
        if let Some(&shared) = self.shared_holders.get(&variable) {
            self.references[node.index()].is_holder = true;
            self.sources.extend([(node, shared), (shared, node)]);
        }
        node
    }

    /// Notes that what is done with `user` is done with `source`.
    fn connect(&mut self, function: Function, user: Id, source: Id) {
        let edge = (self.node(function, user), self.node(function, source));
        self.sources.push(edge);
    }

    #[inline]
    fn mark(&mut self, function: Function, id: Id, access: Access) {
        let node = self.node(function, id);
        self.references[node.index()].access |= access;
    }

    fn parameter(&mut self, function: Function, position: usize) -> Node {
        let next = Node::new(self.references.len());
        let node = *self.parameters.entry((function, position)).or_insert(next);
        if node == next { self.new_node() } else { node }
    }

    #[inline]
    fn reference_made_by(&self, op: OpRef) -> Option<Id> {
        op.result().filter(|_| {
            op.result_type()
                .is_some_and(|ty| self.types.is_worth_following(ty))
        })
    }

    fn scan(&mut self, mut body: Ops) {
        while let Some(op) = body.next() {
            if let Some(head) = op.cast::<op::Function>() {
                self.scan_function(head.result(), &mut body);
            }
        }
    }

    fn scan_function(&mut self, function: Function, ops: &mut Ops) {
        self.function_start = Node::new(self.references.len());
        let mut parameters = 0;
        for op in ops {
            if is_arithmetic(op.opcode()) {
                continue;
            }
            match op.opcode() {
                Opcode::FunctionEnd => return,
                Opcode::FunctionParameter => {
                    if let Some(result) = self.reference_made_by(op) {
                        self.tracked[result] = Tracked::Local(self.parameter(function, parameters));
                    }
                    parameters += 1;
                }
                Opcode::Variable | Opcode::UntypedVariableKHR | Opcode::Phi => {
                    self.visit_source(function, op);
                }
                Opcode::FunctionCall => self.visit_call(function, op),
                _ => self.visit(function, op),
            }
        }
    }

    /// The commonest users of references need no walk over their operands.
    #[inline]
    fn visit(&mut self, function: Function, op: OpRef) {
        match_op!(op {
            load: op::Load => self.visit_operand(function, op, load.pointer().id(), true),
            chain: op::AccessChain => self.visit_operand(function, op, chain.base().id(), true),
            store: op::Store => {
                self.visit_operand(function, op, store.pointer().id(), true);
                self.visit_operand(function, op, store.object().id(), false);
            },
            _ => {
                // A literal may pass this test too, which costs only time.
                let is_tracked = |&word: &u32| self.is_tracked(Id(word));
                if op.words().iter().skip(1).any(is_tracked) {
                    self.visit_user(function, op);
                }
            },
        });
    }

    #[inline]
    fn visit_operand(&mut self, function: Function, op: OpRef, operand: Id, is_first: bool) {
        if self.is_tracked(operand) {
            match self.reference_made_by(op) {
                Some(result) => self.derive(function, op, result, operand),
                None => self.consume(function, op, operand, is_first),
            }
        }
    }

    /// A variable or a phi may be a reference though no operand is known to be one yet.
    fn visit_source(&mut self, function: Function, op: OpRef) {
        let Some(result) = self.reference_made_by(op) else {
            return;
        };
        let node = self.node(function, result);
        if let Some(variable) = Variable::of(op) {
            self.references[node.index()].is_holder = true;
            if let Some(initializer) = variable.initializer {
                self.connect(function, result, initializer.id());
            }
        } else if let Some(phi) = op.cast::<op::Phi>() {
            for (value, _) in phi.incoming() {
                self.connect(function, result, value.id());
            }
        }
    }

    fn visit_call(&mut self, function: Function, op: OpRef) {
        let Some(call) = op.cast::<op::FunctionCall>() else {
            return;
        };
        let callee = call.function();
        self.calls.push((function, callee));
        if let Some(result) = self.reference_made_by(op) {
            // A function's node stands for what it returns.
            self.connect(function, result, callee.id());
        }
        let mut is_imported = None;
        for (position, argument) in call.arguments().enumerate() {
            if !self.is_tracked(argument.id()) {
                continue;
            }
            let parameter = self.parameter(callee, position);
            let argument = self.node(function, argument.id());
            self.sources.push((parameter, argument));
            if *is_imported.get_or_insert_with(|| !self.has_body(callee)) {
                self.references[argument.index()].access |= Access::READ_WRITE;
            }
        }
    }

    fn has_body(&self, function: Function) -> bool {
        let function = self.module.function(function);
        function.is_some_and(|it| it.blocks().next().is_some())
    }

    fn visit_user(&mut self, function: Function, op: OpRef) {
        if op.import().is_some_and(|set| set.is_advisory()) {
            return;
        }
        if self.module.may_be_opaque() && op.is_opaque() {
            for id in op.words().iter().skip(1).map(|&word| Id(word)) {
                if self.is_tracked(id) {
                    self.mark(function, id, Access::READ_WRITE);
                }
            }
            return;
        }
        let mut is_first = true;
        op.for_each_id(|at, role| {
            if role != Role::Type {
                self.visit_operand(function, op, Id(op.words()[at]), is_first);
                is_first = false;
            }
        });
    }

    /// An op makes a reference from another.
    fn derive(&mut self, function: Function, op: OpRef, result: Id, source: Id) {
        let has_one_source = !matches!(
            op.opcode(),
            Opcode::Select
                | Opcode::SampledImage
                | Opcode::CompositeConstruct
                | Opcode::CompositeInsert
        );
        if has_one_source && !self.is_tracked(result) {
            let node = self.node(function, source);
            self.tracked[result] = Tracked::Local(node);
        } else {
            self.connect(function, result, source);
        }
    }

    /// An op uses a reference and makes none.
    fn consume(&mut self, function: Function, op: OpRef, operand: Id, is_first: bool) {
        if op.opcode() == Opcode::ReturnValue {
            return self.connect(function, function.id(), operand);
        }
        let stored_to = op.cast::<op::Store>().map(|it| it.pointer());
        let copied_to = op.cast::<op::CopyMemory>().map(|it| it.target());
        match stored_to.or(copied_to).map(Value::id) {
            Some(target) if self.is_in_holder(function, target) => {
                self.connect(function, target, operand);
            }
            // The reference itself goes where it cannot be followed.
            _ if stored_to.is_some() && !is_first => {
                self.mark(function, operand, Access::READ_WRITE);
            }
            _ => self.mark(function, operand, Access::by(op, operand, is_first)),
        }
    }

    fn is_in_holder(&mut self, function: Function, pointer: Id) -> bool {
        let node = self
            .is_tracked(pointer)
            .then(|| self.node(function, pointer));
        node.is_some_and(|node| self.references[node.index()].is_holder)
    }

    /// A node's access grows at most three times, so this is linear.
    fn spread_accesses(&mut self) {
        if self.sources.is_empty() {
            return;
        }
        let graph = Graph::new(self.references.len(), &self.sources);
        let mut pending: Vec<_> = graph.nodes().collect();
        while let Some(node) = pending.pop() {
            let access = self.references[node.index()].access;
            for &source in graph.targets(node) {
                let known = &mut self.references[source.index()].access;
                if *known | access != *known {
                    *known |= access;
                    pending.push(source);
                }
            }
        }
    }
}

/// Whether the op is in the run of arithmetic, logic and derivatives, which take no references.
#[inline]
fn is_arithmetic(opcode: Opcode) -> bool {
    (Opcode::SNegate..=Opcode::FwidthCoarse).contains(&opcode) && opcode != Opcode::Select
}
