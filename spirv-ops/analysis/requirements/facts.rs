//! The facts that the conditions of rules ask about.

use super::rules::Test;
use crate::{
    Module, OpRef,
    spec::{DecorationKind, Defines, Opcode, OperandKind, StorageClass, Trait, number::NumberType},
};
use alloc::{vec, vec::Vec};
use core::cell::OnceCell;
use hashbrown::HashSet;

/// Something that is a number, if it applies. The generator's list of facts says how definitions spell each.
#[derive(Clone, Copy)]
#[allow(
    dead_code,
    reason = "another grammar may have no rule that asks for one"
)]
pub(super) enum Fact {
    // Of an operand.
    Literal,
    ConstantValue,
    IsConstant,
    DefiningOp,
    // Of an operand's type, or of the operand if it is a type.
    TypeOp,
    Int,
    Float,
    Encoding,
    Count,
    Class,
    PointeeOp,
    ElementOp,
    Holds,
    Decorated,
    Dim,
    Arrayed,
    Multisampled,
    Sampled,
    Format,
    Access,
    // Of the op.
    NonUniform,
    NonSemantic,
    Accessed,
    SameLabels,
    TwoMasks,
    MemoryScope,
    DerivedWorkgroupArgument,
    MixesVariables,
    // Of the module.
    Addressing,
    Model,
    Stage,
    HasEntryPoints,
}

// What a type holds, in the order of the generator's `holds`.
pub(super) const INT8: u8 = 1;
pub(super) const INT16: u8 = 2;
pub(super) const HALF: u8 = 4;
const BUFFER_POINTER: u8 = 8;
const WORKGROUP_POINTER: u8 = 16;

// An id's decorations, in the order of the generator's `decorated`.
const BLOCK: u8 = 1;
const BUFFER_BLOCK: u8 = 2;
const NON_UNIFORM: u8 = 4;

#[derive(Clone, Copy, Default)]
struct Notes {
    /// For a type: what is under its arrays, if it is one.
    element: u32,
    holds: u8,
    decorated: u8,
}

pub(super) struct Facts<'m> {
    module: &'m Module,
    notes: Vec<Notes>,
    /// All that any type holds.
    pub held: u8,
    pub memory_model: Option<[u32; 2]>,
    /// `Some(None)` if the entry points have several execution models.
    stage: Option<Option<u32>>,
    /// The variables that functions use, and the members that their access chains pick from inputs and outputs.
    accessed: OnceCell<HashSet<(u32, Option<u32>)>>,
    /// Whether the scope being looked at is that of a memory access.
    pub is_memory_scope: bool,
}

impl<'m> Facts<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (notes, accessed) = (
            vec![Notes::default(); module.id_capacity()],
            OnceCell::new(),
        );
        let mut facts = Self {
            module,
            notes,
            held: 0,
            memory_model: None,
            stage: None,
            accessed,
            is_memory_scope: false,
        };
        for op in module.globals() {
            match (op.opcode(), op.words()) {
                (Opcode::MemoryModel, &[_, addressing, model]) => {
                    facts.memory_model = Some([addressing, model])
                }
                (Opcode::EntryPoint, &[_, model, ..])
                | (Opcode::ConditionalEntryPointINTEL, &[_, _, model, ..]) => {
                    facts.stage = Some(
                        facts
                            .stage
                            .unwrap_or(Some(model))
                            .filter(|&own| own == model),
                    );
                }
                (Opcode::Decorate, &[_, target, kind, ..]) => match DecorationKind::new(kind) {
                    DecorationKind::Block => facts.decorate(target, BLOCK),
                    DecorationKind::BufferBlock => facts.decorate(target, BUFFER_BLOCK),
                    DecorationKind::NonUniform => facts.decorate(target, NON_UNIFORM),
                    _ => {}
                },
                (Opcode::GroupDecorate, &[_, group, ref targets @ ..]) => {
                    targets
                        .iter()
                        .for_each(|&target| facts.decorate(target, facts.notes(group).decorated));
                }
                _ if op.is(Trait::Type) => facts.note_type(op),
                _ => {}
            }
        }
        if facts
            .notes
            .iter()
            .any(|notes| notes.decorated & NON_UNIFORM != 0)
        {
            facts.spread_non_uniform();
        }
        facts
    }

    /// Compilers decorate the index, the access chain or what is loaded through it. This marks the chain in each case.
    fn spread_non_uniform(&mut self) {
        let module = self.module;
        let leads_back = |op: &OpRef| {
            use Opcode as O;
            matches!(
                op.opcode(),
                O::Load
                    | O::AccessChain
                    | O::InBoundsAccessChain
                    | O::SampledImage
                    | O::ImageTexelPointer
            )
        };
        let is_marked = |facts: &Self, id| facts.notes(id).decorated & NON_UNIFORM != 0;
        for op in core::iter::successors(module.ops().last(), OpRef::previous).filter(leads_back) {
            if is_marked(self, op.words()[2])
                && module.def(op.words()[3]).as_ref().is_some_and(leads_back)
            {
                self.decorate(op.words()[3], NON_UNIFORM);
            }
        }
        for op in module.ops().filter(|op| op.result_type().is_some()) {
            op.for_each_id(|at, _| {
                if is_marked(self, op.words()[at]) {
                    self.decorate(op.words()[2], NON_UNIFORM);
                }
            });
        }
    }

    fn decorate(&mut self, id: u32, bits: u8) {
        if let Some(notes) = self.notes.get_mut(id as usize) {
            notes.decorated |= bits;
        }
    }

    fn note_type(&mut self, op: OpRef) {
        let words = op.words();
        let holds = match (op.opcode(), NumberType::declared_by(words)) {
            (_, Some(NumberType::Int { width: 8, .. })) => INT8,
            (_, Some(NumberType::Int { width: 16, .. })) => INT16,
            (
                _,
                Some(NumberType::Float {
                    width: 16,
                    encoding: None,
                }),
            ) => HALF,
            (Opcode::TypePointer | Opcode::TypeUntypedPointerKHR, _) => {
                match StorageClass::new(words[2]) {
                    StorageClass::StorageBuffer => BUFFER_POINTER,
                    StorageClass::Workgroup => WORKGROUP_POINTER,
                    _ => 0,
                }
            }
            (Opcode::TypeStruct, _) => words[2..]
                .iter()
                .fold(0, |all, &member| all | self.notes(member).holds),
            (Opcode::TypeImage, _) => 0,
            _ => component(op).map_or(0, |id| self.notes(id).holds),
        };
        let is_array = matches!(op.opcode(), Opcode::TypeArray | Opcode::TypeRuntimeArray);
        let element = if is_array { self.element(words[2]) } else { 0 };
        let notes = &mut self.notes[words[1] as usize];
        (notes.holds, notes.element) = (holds, element);
        self.held |= holds;
    }

    fn notes(&self, id: u32) -> Notes {
        self.notes.get(id as usize).copied().unwrap_or_default()
    }

    fn element(&self, ty: u32) -> u32 {
        Some(self.notes(ty).element)
            .filter(|&element| element != 0)
            .unwrap_or(ty)
    }

    /// What a value of the type holds, not counting what it points at.
    #[inline]
    pub fn holds(&self, ty: u32) -> u8 {
        self.notes(ty).holds
    }

    pub fn passes(&self, op: OpRef, test: &Test) -> bool {
        let is = |fact, at, values: &[u32]| {
            self.get(op, fact, at)
                .is_some_and(|value| values.contains(&value))
        };
        let has = |fact, at, bits: &[u32]| {
            self.get(op, fact, at)
                .is_some_and(|it| bits.iter().any(|bit| it & bit != 0))
        };
        match *test {
            Test::Is(fact, at, values) => is(fact, at, values),
            Test::IsNot(fact, at, values) => !is(fact, at, values),
            Test::HasBit(fact, at, bits) => has(fact, at, bits),
            Test::LacksBits(fact, at, bits) => !has(fact, at, bits),
        }
    }

    fn get(&self, op: OpRef, fact: Fact, at: u8) -> Option<u32> {
        let word = || op.words().get(usize::from(at)).copied();
        let ty = || self.type_of(word()?);
        let target = || self.pointee(ty()?);
        let element = || self.module.def(self.element(target()?.words()[1]));
        let number = || NumberType::declared_by(self.scalar(ty()?)?.words());
        let image = |at: usize| self.image(element()?)?.words().get(at).copied();
        let opcode = |op: OpRef| u32::from(op.opcode().get());
        match fact {
            Fact::Literal => word(),
            Fact::ConstantValue => self.constant(word()?),
            Fact::IsConstant => Some(self.module.def(word()?)?.is(Trait::Constant).into()),
            Fact::DefiningOp => self.module.def(word()?).map(opcode),
            Fact::TypeOp => ty().map(opcode),
            Fact::Int => number()
                .filter(|it| matches!(it, NumberType::Int { .. }))
                .map(NumberType::width),
            Fact::Float => number()
                .filter(|it| matches!(it, NumberType::Float { encoding: None, .. }))
                .map(NumberType::width),
            Fact::Encoding => self
                .scalar(ty()?)
                .filter(|it| it.opcode() == Opcode::TypeFloat)?
                .words()
                .get(3)
                .copied(),
            Fact::Count => ty().map(|ty| {
                if ty.opcode() == Opcode::TypeVector {
                    ty.words()[3]
                } else {
                    1
                }
            }),
            Fact::Class => ty().and_then(class),
            Fact::PointeeOp => target().map(opcode),
            Fact::ElementOp => element().map(opcode),
            Fact::Holds => target().map(|ty| self.holds(ty.words()[1]).into()),
            Fact::Decorated => element().map(|ty| self.notes(ty.words()[1]).decorated.into()),
            Fact::Dim => image(3),
            Fact::Arrayed => image(5),
            Fact::Multisampled => image(6),
            Fact::Sampled => image(7),
            Fact::Format => image(8),
            Fact::Access => image(9),
            Fact::NonUniform => {
                Some((self.notes(op.result()?.0).decorated & NON_UNIFORM != 0).into())
            }
            Fact::NonSemantic => crate::spec::walk::Context::import(self.module, op.words()[1])
                .map(|set| set.non_semantic.into()),
            Fact::Accessed => {
                let member = (op.opcode() == Opcode::MemberDecorate).then(|| op.words()[2]);
                Some(
                    self.accessed
                        .get_or_init(|| self.find_accessed())
                        .contains(&(op.words()[1], member))
                        .into(),
                )
            }
            Fact::SameLabels => Some((op.words().get(2) == op.words().get(3)).into()),
            Fact::TwoMasks => Some(
                op.slots()
                    .filter(|slot| matches!(slot.kind, OperandKind::Enum(_)))
                    .nth(1)
                    .is_some()
                    .into(),
            ),
            Fact::MemoryScope => Some(self.is_memory_scope.into()),
            Fact::DerivedWorkgroupArgument => Some(
                op.words()
                    .iter()
                    .skip(4)
                    .any(|&id| self.is_derived_workgroup_pointer(id))
                    .into(),
            ),
            Fact::MixesVariables => {
                let mut roots = op
                    .words()
                    .iter()
                    .skip(3)
                    .filter_map(|&id| self.root_variable(id));
                Some(
                    roots
                        .next()
                        .is_some_and(|first| roots.any(|root| root != first))
                        .into(),
                )
            }
            Fact::Addressing => self.memory_model.map(|[addressing, _]| addressing),
            Fact::Model => self.memory_model.map(|[_, model]| model),
            Fact::Stage => self.stage?,
            Fact::HasEntryPoints => Some(self.stage.is_some().into()),
        }
    }

    /// The low word of an `OpConstant`.
    pub fn constant(&self, id: u32) -> Option<u32> {
        self.module
            .def(id)
            .filter(|op| op.opcode() == Opcode::Constant)?
            .words()
            .get(3)
            .copied()
    }

    fn type_of(&self, id: u32) -> Option<OpRef<'m>> {
        let op = self.module.def(id)?;
        let ty = op
            .result_type()
            .map_or(Some(op), |ty| self.module.def(ty.0))?;
        (ty.info()?.defines == Defines::Type).then_some(ty)
    }

    /// What a typed pointer points at; any other type is itself.
    fn pointee(&self, ty: OpRef<'m>) -> Option<OpRef<'m>> {
        if ty.opcode() == Opcode::TypePointer {
            self.type_of(ty.words()[3])
        } else {
            Some(ty)
        }
    }

    /// The components of a vector, a cooperative matrix or an image, or of one that is pointed at.
    fn scalar(&self, ty: OpRef<'m>) -> Option<OpRef<'m>> {
        let ty = self.pointee(ty)?;
        component(ty).map_or(Some(ty), |id| self.module.def(id))
    }

    fn image(&self, ty: OpRef<'m>) -> Option<OpRef<'m>> {
        let image = if ty.opcode() == Opcode::TypeSampledImage {
            self.module.def(ty.words()[2])?
        } else {
            ty
        };
        (image.opcode() == Opcode::TypeImage).then_some(image)
    }

    fn is_derived_workgroup_pointer(&self, id: u32) -> bool {
        self.type_of(id).and_then(class) == Some(StorageClass::Workgroup.get())
            && self.module.def(id).is_some_and(|op| {
                !op.is(Trait::Variable) && op.opcode() != Opcode::FunctionParameter
            })
    }

    /// The variable that a pointer leads into, if a few access chains and copies tell.
    fn root_variable(&self, id: u32) -> Option<u32> {
        let base = |op: &OpRef| match op.opcode() {
            Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::CopyObject => self.module.def(op.words()[3]),
            Opcode::UntypedAccessChainKHR | Opcode::UntypedInBoundsAccessChainKHR => {
                self.module.def(op.words()[4])
            }
            _ => None,
        };
        let root = core::iter::successors(self.module.def(id), base)
            .take(16)
            .find(|op| op.is(Trait::Variable))?;
        Some(root.words()[2])
    }

    /// Only built-ins ask, and the few that do are arrays or scalars at the top of a block or of a variable.
    fn find_accessed(&self) -> HashSet<(u32, Option<u32>)> {
        let is_interface = |class: u32| {
            matches!(
                StorageClass::new(class),
                StorageClass::Input | StorageClass::Output
            )
        };
        let mut accessed = HashSet::new();
        for op in self.module.ops() {
            let (base, indexes) = match (op.opcode(), op.words()) {
                (
                    Opcode::AccessChain | Opcode::InBoundsAccessChain,
                    &[_, _, _, base, ref rest @ ..],
                ) => (base, rest),
                (Opcode::Load, &[_, _, _, base, ..])
                | (Opcode::Store | Opcode::CopyMemory, &[_, base, ..]) => (base, &[][..]),
                _ => continue,
            };
            let Some(pointer) = self
                .type_of(base)
                .filter(|&ty| class(ty).is_some_and(is_interface))
            else {
                continue;
            };
            accessed.insert((base, None));
            let Some(pointee) = self.pointee(pointer).map(|ty| ty.words()[1]) else {
                continue;
            };
            let block = self.element(pointee);
            let member = indexes
                .get(usize::from(block != pointee))
                .and_then(|&index| self.constant(index));
            accessed.extend(member.map(|member| (block, Some(member))));
        }
        accessed
    }
}

fn class(ty: OpRef) -> Option<u32> {
    matches!(
        ty.opcode(),
        Opcode::TypePointer | Opcode::TypeUntypedPointerKHR
    )
    .then(|| ty.words()[2])
}

/// The type that a type's first operand names, as those of vectors, matrices, arrays and images do.
fn component(ty: OpRef) -> Option<u32> {
    let is_container = !matches!(ty.opcode(), Opcode::TypeStruct | Opcode::TypeFunction);
    let first = ty.info()?.operands.first().filter(|_| is_container)?;
    (first.kind == OperandKind::Id(crate::spec::Role::Type)).then(|| ty.words().get(2).copied())?
}
