//! What the text needs to know of the whole module before it starts.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZeroU32;

use hashbrown::{HashMap, HashSet};

use crate::analysis::{Applied, Decorations, Ty, constants::Integer};
use crate::ir::IdTable;
use crate::limits::MAX_GROUP_EXPANSION;
use crate::mlir::fault::{Fault, Result};
use crate::mlir::growth::Grow;
use crate::mlir::instruction::fits_in_function;
use crate::spec::words::string_bytes;
use crate::spec::{DecorationKind, OpInfo, Opcode, OperandKind, Role, Section, Trait};
use crate::{Id, Module, Op, OpRef, Value, match_op, op};

bitflags::bitflags! {
    /// How an id is used, names and decorations aside.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Usage: u8 {
        /// By an op that is written where it stands.
        const NEEDED = 1;
        /// In a function or a graph.
        const LOCAL = 2;
        /// So that its text is written.
        const WRITTEN = 4;
        /// So that its text may be written more than once.
        const REPEATED = 8;
    }
}

impl Usage {
    #[inline]
    fn add(&mut self, ways: Self) {
        if self.intersects(ways & Self::WRITTEN) {
            *self |= Self::REPEATED;
        }
        *self |= ways;
    }
}

pub(super) struct Survey<'m> {
    pub module: &'m Module,
    pub decorations: Decorations<'m>,
    /// The ops outside functions, the ops that start those, and constants wherever they stand.
    outer: Vec<Op>,
    pub usage: IdTable<Usage>,
    /// The pointers that are declared forward, and the types behind those.
    pub forward_pointers: Vec<Id>,
    pub behind_forward: HashSet<Id>,
    /// Types that `OpCopyLogical` needs to differ, however alike they are.
    pub must_differ: HashSet<Id>,
    /// The kinds of decoration that a group applies.
    pub grouped: BTreeSet<DecorationKind>,
    pub graph_entries: HashSet<Id>,
    /// The results in the graphs that have ended so far.
    graph_values: HashSet<Id>,
    /// The strings that lines name.
    pub files: BTreeSet<Id>,
    /// Local ids that a non-semantic op names where they are no values, each with a number.
    pub anchors: BTreeMap<Id, u32>,
    pub has_blocks: bool,
}

pub(super) fn fault(op: OpRef, what: impl Into<String>) -> Fault {
    Fault::new(op.index() as usize, what)
}

/// What the grammar says of an op.
pub(super) fn info(op: OpRef) -> Result<&'static OpInfo> {
    op.info()
        .ok_or_else(|| fault(op, format!("{}", op.opcode())))
}

/// Whether the op is a constant that is written as an attribute where it is used.
#[inline]
pub(super) fn is_plain(op: OpRef) -> bool {
    matches!(
        op.opcode(),
        Opcode::Constant
            | Opcode::ConstantTrue
            | Opcode::ConstantFalse
            | Opcode::ConstantNull
            | Opcode::ConstantComposite
            | Opcode::ConstantCompositeReplicateEXT
            | Opcode::Undef
    )
}

/// Visits the ids that a declaration uses, with those of the ops that continue it.
pub(super) fn for_each_part(op: OpRef, mut visit: impl FnMut(Id)) {
    op.for_each_use(&mut visit);
    op.continuations()
        .for_each(|sequel| sequel.for_each_use(&mut visit));
}

/// The index of the `OpLine` in force while ops are visited in order.
#[derive(Clone, Copy, Default)]
pub(super) struct Line(Option<NonZeroU32>);

impl Line {
    pub fn op(self, module: &Module) -> Option<op::Line<'_>> {
        module.op_at(self.0?.get()).cast()
    }

    /// Takes note of an op, and tells whether it does nothing but set the line.
    #[inline]
    pub fn follow(&mut self, op: OpRef) -> bool {
        match op.opcode() {
            Opcode::Line => self.0 = NonZeroU32::new(op.index()),
            Opcode::NoLine => self.0 = None,
            _ => return false,
        }
        true
    }
}

impl<'m> Survey<'m> {
    pub fn new(module: &'m Module) -> Result<Self> {
        if let Some(op) = module.first_opaque() {
            let mut slots = op.slots();
            slots.by_ref().for_each(drop);
            let problem = slots.problem.filter(|_| op.info().is_some());
            let what = problem.map_or_else(|| format!("{}", op.opcode()), |it| format!("{it}"));
            return Err(fault(op, what));
        }
        let mut survey = Self {
            module,
            decorations: Decorations::new(module),
            outer: Vec::new(),
            usage: IdTable::new(module),
            forward_pointers: Vec::new(),
            behind_forward: HashSet::new(),
            must_differ: HashSet::new(),
            grouped: BTreeSet::new(),
            graph_entries: HashSet::new(),
            graph_values: HashSet::new(),
            files: BTreeSet::new(),
            anchors: BTreeMap::new(),
            has_blocks: false,
        };
        // That of the function or the graph that is open.
        let mut head = None;
        for op in module.ops() {
            let is_local = head.is_some();
            survey.note_uses(op, info(op)?, is_local);
            if !is_local || is_plain(op) {
                survey.outer.push_sparingly(op.handle());
            }
            match op.opcode() {
                Opcode::Function | Opcode::GraphARM => head = Some(op),
                Opcode::FunctionEnd => head = None,
                Opcode::GraphEndARM => survey.note_graph(head.take(), op),
                _ => survey.note_special(op),
            }
        }
        survey.check_groups()?;
        Ok(survey)
    }

    #[inline]
    fn note_uses(&mut self, op: OpRef<'m>, info: &OpInfo, is_local: bool) {
        let opcode = op.opcode();
        if info.is(Trait::Debug) || info.is(Trait::Location) || opcode == Opcode::TypeForwardPointer
        {
            return;
        }
        let continues_struct = opcode == Opcode::TypeStructContinuedINTEL && !is_local;
        let is_part = info.is(Trait::Type) || is_plain(op) || continues_struct;
        let is_repeated = is_part
            || info.section == Section::Annotation
            || matches!(opcode, Opcode::Phi | Opcode::SpecConstantOp);
        let way = |way, applies| if applies { way } else { Usage::empty() };
        // A function's type is spelled as its signature.
        let ways = way(Usage::NEEDED, !is_part)
            | way(Usage::LOCAL, is_local && !is_part)
            | way(Usage::WRITTEN, opcode != Opcode::Function)
            | way(Usage::REPEATED, is_repeated);
        op.for_each_use(|id| self.usage[id].add(ways));
    }

    #[inline]
    fn note_special(&mut self, op: OpRef<'m>) {
        let module = self.module;
        match_op!(op {
            _label: op::Label => self.has_blocks = true,
            line: op::Line => self.files.extend([line.file()]),
            entry: op::GraphEntryPointARM => self.graph_entries.extend([Id::from(entry.graph())]),
            forward: op::TypeForwardPointer => {
                self.forward_pointers.push(forward.pointer_type().into());
                let pointee = Ty::new(module, forward.pointer_type()).pointee();
                self.behind_forward.extend(pointee.map(|ty| Id::from(ty.id())));
            },
            copy: op::CopyLogical => {
                let types = [Some(copy.result_type()), module.type_of(copy.operand())];
                self.must_differ.extend(types.into_iter().flatten().map(Id::from));
            },
            _ => {
                if op.import().is_some_and(|import| import.is_advisory()) {
                    self.note_anchors(op);
                }
            },
        });
    }

    fn note_graph(&mut self, head: Option<OpRef<'m>>, end: OpRef<'m>) {
        let first = head.and_then(|head| head.next());
        let body = core::iter::successors(first, OpRef::next);
        let body = body.take_while(|op| op.handle() != end.handle());
        self.graph_values.extend(body.filter_map(|op| op.result()));
    }

    fn note_anchors(&mut self, user: OpRef<'m>) {
        let function_of = |op: OpRef| op.parent_function().map(|function| function.id());
        user.for_each_id(|at, role| {
            let id = Id(user.words()[at]);
            let Some(op) = self.module.def(id.0).filter(|_| role != Role::Type) else {
                return;
            };
            let may_be_local = op.info().is_some_and(fits_in_function);
            if !may_be_local || is_plain(op) || op.opcode() == Opcode::Function {
                return;
            }
            let home = function_of(op);
            let is_out_of_reach = home != function_of(user) || op.opcode() == Opcode::Label;
            if home.is_some() && is_out_of_reach || self.graph_values.contains(&id) {
                let number = self.anchors.len() as u32;
                self.anchors.entry(id).or_insert(number);
                self.usage[id].add(Usage::LOCAL);
            }
        });
    }

    /// The text spells a group out at each of its targets, which must not be quadratic.
    fn check_groups(&mut self) -> Result<()> {
        let module = self.module;
        let mut room = module
            .checked_word_count()
            .unwrap_or_default()
            .saturating_mul(MAX_GROUP_EXPANSION);
        let mut sizes = HashMap::new();
        for op in self.outer.iter().map(|op| module.op_at(op.0)) {
            let (group, targets) = match_op!(op {
                it: op::GroupDecorate => (it.decoration_group(), it.targets().count()),
                it: op::GroupMemberDecorate => (it.decoration_group(), it.targets().count()),
                _ => continue,
            });
            let size: usize = *sizes.entry(group).or_insert_with(|| {
                let own = self.decorations.of(group);
                self.grouped.extend(own.clone().map(|applied| applied.kind));
                own.map(|applied| applied.parameters.len().max(1)).sum()
            });
            let left = room.checked_sub(size.saturating_mul(targets));
            room = left.ok_or_else(|| fault(op, "groups that expand to so many decorations"))?;
        }
        Ok(())
    }

    pub fn op(&self, op: Op) -> OpRef<'m> {
        self.module.op_at(op.0)
    }

    /// The ops outside functions, the ops that start those, and constants wherever they stand.
    pub fn outer(&self) -> impl DoubleEndedIterator<Item = OpRef<'m>> + Clone {
        self.outer.iter().map(|&op| self.op(op))
    }

    pub fn definition(&self, id: impl Into<Id>) -> Option<OpRef<'m>> {
        self.module.def(id.into().0)
    }

    /// The bytes of an id's first debug name, which need not be UTF-8.
    pub fn name(&self, id: Id) -> Option<Vec<u8>> {
        let name = self.module.annotations(id.0, None, Section::Name).next();
        name.map(text_of).filter(|name| !name.is_empty())
    }

    #[inline]
    pub fn is_decorated(&self, id: impl Into<Id>) -> bool {
        self.decorations.with_members(id).next().is_some()
    }

    /// The decorations of an id and its members, sorted by member and kind, without repeats.
    pub fn decorations_of(&self, id: impl Into<Id>) -> Vec<Applied<'m>> {
        let mut all: Vec<_> = self.decorations.with_members(id).collect();
        let key = |it: &Applied<'m>| (it.member, it.kind, it.parameters, it.op.opcode());
        all.sort_by_key(key);
        all.dedup_by_key(|it| key(it));
        all
    }

    /// The value and type of an undecorated integer constant that is positive in any 32-bit type.
    pub fn small_constant(&self, value: Value) -> Option<(u32, Ty<'m>)> {
        let constant = self.definition(value)?.cast::<op::Constant>()?;
        let number = Integer::of(self.module, value)?.unsigned::<i32>()?;
        let ty = Ty::new(self.module, constant.result_type());
        let is_plain = matches!(ty.width(), Some(2..=64))
            && !self.is_decorated(value)
            && !self.is_decorated(ty.id());
        is_plain.then_some((number as u32, ty))
    }

    /// The value of a constant that a reader would make from a bare number.
    pub fn plain_i32(&self, value: Value) -> Option<u32> {
        self.small_constant(value)
            .filter(|(_, ty)| is_i32(ty))
            .map(|(number, _)| number)
    }
}

pub(super) fn is_i32(ty: &Ty) -> bool {
    ty.is_int_of(32) && !ty.is_signed()
}

/// The bytes of an op's first string.
pub(super) fn text_of(op: OpRef) -> Vec<u8> {
    let string = op.operands().find(|it| it.kind() == OperandKind::String);
    string
        .map(|it| string_bytes(it.words()).into_owned())
        .unwrap_or_default()
}
