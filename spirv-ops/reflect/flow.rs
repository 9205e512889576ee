//! What each function does with global variables.
//!
//! One pass follows every *reference*: a pointer or a handle that may lead to a global variable.
//! Each gets a node, which access chains and copies share with their base. What is done to a node
//! then flows back to the nodes that it came from, through phis, calls and local variables. A global
//! variable has a node of its own in each function, so callers of one function are told apart.

use super::access::Access;
use crate::{
    Function, Id, Module, OpRef, Type, Value,
    analysis::{Graph, Holds, Node, NodeMap, Types, Variable},
    ir::{IdTable, Ops},
    op,
    spec::{Opcode, Role, StorageClass},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// What a type holds if its values are references.
const REFERENCES: Holds = Holds::LOGICAL_POINTER
    .or(Holds::IMAGE_OR_SAMPLER)
    .or(Holds::OPAQUE);

/// What one function does with one global variable, itself or by passing it on.
#[derive(Clone, Copy)]
pub(super) struct GlobalAccess {
    pub function: Function,
    pub variable: Value,
    pub access: Access,
}

/// What each function does with global variables, and whom it calls.
pub(super) struct FunctionAccesses {
    pub accesses: Vec<GlobalAccess>,
    /// Each caller with a callee.
    pub calls: Vec<(Function, Function)>,
}

impl FunctionAccesses {
    pub fn new(module: &Module, types: &Types, globals: &[Variable], body: Ops) -> Self {
        let mut flow = Flow::new(module, types, globals);
        flow.scan(body);
        flow.spread_accesses();
        let access_of = |mention: &Mention| GlobalAccess {
            function: mention.function,
            variable: mention.variable,
            access: flow.references[mention.node].access,
        };
        Self {
            accesses: flow.mentions.iter().map(access_of).collect(),
            calls: flow.calls,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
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

struct Mention {
    function: Function,
    variable: Value,
    node: Node,
}

struct Flow<'a> {
    module: &'a Module,
    types: &'a Types<'a>,
    tracked: IdTable<Tracked>,
    references: NodeMap<Reference>,
    /// From a reference to one that it may have come from.
    sources: Vec<(Node, Node)>,
    mentions: Vec<Mention>,
    calls: Vec<(Function, Function)>,
    /// The nodes of parameters by position, which a call may need before the function is reached.
    parameters: HashMap<(Function, usize), Node>,
    /// For a global holder, the node that its mentions in all functions share.
    shared_holders: HashMap<Value, Node>,
    /// The first node that was made in the current function.
    function_start: Node,
}

impl<'a> Flow<'a> {
    fn new(module: &'a Module, types: &'a Types<'a>, globals: &[Variable]) -> Self {
        let mut flow = Self {
            module,
            types,
            tracked: IdTable::new(module),
            references: NodeMap::new(),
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
                let node = flow.references.push(Reference::default());
                flow.shared_holders.insert(variable.result, node);
            }
        }
        flow
    }

    fn is_holder(&self, variable: &Variable) -> bool {
        let holds_references = |ty| self.types.holds(ty).meets(REFERENCES);
        matches!(
            variable.storage_class,
            StorageClass::Private | StorageClass::Workgroup
        ) && variable.data_type.is_some_and(holds_references)
    }

    /// Whether values of the type may lead to a global variable.
    fn is_reference(&self, id: Type) -> bool {
        if !self.types.holds(id).meets(REFERENCES) {
            return false;
        }
        let ty = self.types.get(id);
        let is_local = ty.storage_class() == Some(StorageClass::Function);
        let pointee = ty.inner_id().filter(|_| is_local);
        pointee.is_none_or(|pointee| self.types.holds(pointee).meets(REFERENCES))
    }

    fn is_tracked(&self, id: Id) -> bool {
        self.tracked[id] != Tracked::No
    }

    /// The node of an id, which may be defined further on.
    fn node(&mut self, function: Function, id: Id) -> Node {
        match self.tracked[id] {
            Tracked::Local(node) => node,
            Tracked::Global(Some(node)) if node >= self.function_start => node,
            Tracked::Global(_) => self.mention(function, Value(id.0)),
            Tracked::No => {
                let node = self.references.push(Reference::default());
                self.tracked[id] = Tracked::Local(node);
                node
            }
        }
    }

    fn mention(&mut self, function: Function, variable: Value) -> Node {
        let node = self.references.push(Reference::default());
        self.tracked[variable] = Tracked::Global(Some(node));
        self.mentions.push(Mention {
            function,
            variable,
            node,
        });
        if let Some(&shared) = self.shared_holders.get(&variable) {
            self.references[node].is_holder = true;
            self.sources.extend([(node, shared), (shared, node)]);
        }
        node
    }

    /// Notes that what is done with `user` is done with `source`.
    fn connect(&mut self, function: Function, user: Id, source: Id) {
        let edge = (self.node(function, user), self.node(function, source));
        self.sources.push(edge);
    }

    fn mark(&mut self, function: Function, id: Id, access: Access) {
        let node = self.node(function, id);
        self.references[node].access |= access;
    }

    fn parameter(&mut self, function: Function, position: usize) -> Node {
        let new = || self.references.push(Reference::default());
        *self
            .parameters
            .entry((function, position))
            .or_insert_with(new)
    }

    fn reference_made_by(&self, op: OpRef) -> Option<Id> {
        op.result()
            .filter(|_| op.result_type().is_some_and(|ty| self.is_reference(ty)))
    }

    fn scan(&mut self, body: Ops) {
        let mut current = None;
        let mut parameters = 0;
        for op in body {
            if let Some(head) = op.cast::<op::Function>() {
                current = Some(head.result());
                parameters = 0;
                self.function_start = Node::new(self.references.len());
            }
            let Some(function) = current else { continue };
            match op.opcode() {
                Opcode::Function => {}
                Opcode::FunctionEnd => current = None,
                Opcode::FunctionParameter => {
                    if let Some(result) = self.reference_made_by(op) {
                        let node = self.parameter(function, parameters);
                        self.tracked[result] = Tracked::Local(node);
                    }
                    parameters += 1;
                }
                Opcode::Variable | Opcode::UntypedVariableKHR | Opcode::Phi => {
                    self.visit_source(function, op);
                }
                Opcode::FunctionCall => self.visit_call(function, op),
                // A literal may pass this test too, which costs only time.
                _ if op
                    .words()
                    .iter()
                    .skip(1)
                    .any(|&word| self.is_tracked(Id(word))) =>
                {
                    self.visit_user(function, op);
                }
                _ => {}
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
            self.references[node].is_holder = true;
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
                self.references[argument].access |= Access::READ_WRITE;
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
        let result = self.reference_made_by(op);
        let mut position = 0;
        op.for_each_id(|at, role| {
            let operand = Id(op.words()[at]);
            if role == Role::Type {
                return;
            }
            if self.is_tracked(operand) {
                match result {
                    Some(result) => self.derive(function, op, result, operand),
                    None => self.consume(function, op, operand, position == 0),
                }
            }
            position += 1;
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
        node.is_some_and(|node| self.references[node].is_holder)
    }

    /// A node's access grows at most three times, so this is linear.
    fn spread_accesses(&mut self) {
        if self.sources.is_empty() {
            return;
        }
        let graph = Graph::new(self.references.len(), &self.sources);
        let mut pending: Vec<_> = graph.nodes().collect();
        while let Some(node) = pending.pop() {
            let access = self.references[node].access;
            for &source in graph.targets(node) {
                let known = &mut self.references[source].access;
                if *known | access != *known {
                    *known |= access;
                    pending.push(source);
                }
            }
        }
    }
}
