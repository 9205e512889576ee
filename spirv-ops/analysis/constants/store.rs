//! Evaluated values, and taking composites apart and putting them together.

use super::{
    ConstantError,
    ConstantProblem::{self, IndexOutOfRange, Malformed, NotConstant, NotKnown, TooLarge},
    Integer,
    scalar::{Scalar, ScalarType},
};
use crate::{
    Module, OpRef, Type, Value,
    ir::TypeView,
    op,
    spec::{Opcode, Trait, number::literal_bits},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// How many parts of composites any module may make or step over.
const FREE_PARTS: usize = 1 << 18;
/// How many more each constant adds, so that time and memory stay linear in the module.
const PARTS_PER_CONSTANT: usize = 16;

/// A value, or why there is none. A composite keeps the parts that have one beside those that fail.
pub(super) type Outcome<T = Datum> = Result<T, ConstantError>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Datum {
    pub ty: Type,
    pub content: Content,
    /// The first constant of the module that has been seen to be this very value.
    pub origin: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Content {
    Scalar(Scalar),
    /// The zero of a type that is no scalar.
    Null,
    Composite(Parts),
}

/// A run of [`Store::parts`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Parts {
    start: usize,
    end: usize,
    /// Whether its one part stands for all.
    pub is_replicated: bool,
    /// The first failure among the parts, at any depth.
    failure: Option<ConstantError>,
}

impl Datum {
    pub fn new(ty: Type, content: Content) -> Self {
        Self {
            ty,
            content,
            origin: None,
        }
    }

    /// The value, if all its parts have one.
    pub fn whole(self) -> Outcome {
        match self.content {
            Content::Composite(parts) => parts.failure.map_or(Ok(self), Err),
            _ => Ok(self),
        }
    }

    pub fn scalar(self) -> Option<Scalar> {
        match self.content {
            Content::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn integer(self) -> Option<Integer> {
        let scalar = self.scalar()?;
        match scalar.ty {
            ScalarType::Number(number) => Integer::new(number, scalar.bits),
            ScalarType::Bool => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Store<'m> {
    pub module: &'m Module,
    /// Composites and specialization constants. Other constants are read where they stand.
    values: HashMap<Value, Outcome>,
    parts: Vec<Outcome>,
    parts_left: usize,
}

impl<'m> Store<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            values: HashMap::new(),
            parts: Vec::new(),
            parts_left: FREE_PARTS,
        }
    }

    pub fn define(&mut self, value: Value, outcome: Outcome) {
        let outcome = outcome.map(|datum| Datum {
            origin: datum.origin.or(Some(value)),
            ..datum
        });
        self.values.insert(value, outcome);
        self.parts_left += PARTS_PER_CONSTANT;
    }

    pub fn get(&self, value: Value) -> Outcome {
        if let Some(&outcome) = self.values.get(&value) {
            return outcome;
        }
        let op = self.module.def(value.0).ok_or(NotConstant);
        match op.and_then(|op| self.literal(op)) {
            Ok(datum) => Ok(Datum {
                origin: Some(value),
                ..datum
            }),
            Err(problem) => Err(ConstantError { value, problem }),
        }
    }

    /// The value that an op spells out. An undefined value may be any, and is taken as zero.
    pub fn literal(&self, op: OpRef) -> Result<Datum, ConstantProblem> {
        let ty = op.result_type().ok_or(NotConstant)?;
        let constant = op.cast::<op::Constant>().map(|it| it.value());
        let words = constant.or(op.cast::<op::SpecConstant>().map(|it| it.value()));
        let bits = match (op.opcode(), words) {
            (_, Some(words)) => literal_bits(words),
            (Opcode::ConstantTrue | Opcode::SpecConstantTrue, _) => 1,
            (Opcode::ConstantFalse | Opcode::SpecConstantFalse, _) => 0,
            (Opcode::ConstantNull | Opcode::Undef, _) => return Ok(self.zero(ty)),
            (Opcode::ConstantComposite | Opcode::SpecConstantComposite, _)
            | (Opcode::SpecConstantOp, _) => return Err(NotConstant),
            _ if op.is(Trait::Constant) || op.is(Trait::Variable) => return Err(NotKnown),
            _ => return Err(NotConstant),
        };
        let scalar = ScalarType::of(self.module, ty).ok_or(NotKnown)?;
        Ok(Datum::new(ty, Content::Scalar(Scalar::new(scalar, bits))))
    }

    pub fn zero(&self, ty: Type) -> Datum {
        match ScalarType::of(self.module, ty) {
            Some(scalar) => Datum::new(ty, Content::Scalar(Scalar::new(scalar, 0))),
            None => Datum::new(ty, Content::Null),
        }
    }

    pub fn composite(&mut self, ty: Type, parts: &[Outcome], is_replicated: bool) -> Datum {
        let start = self.parts.len();
        self.parts.extend(parts);
        let parts = Parts {
            start,
            end: self.parts.len(),
            is_replicated,
            failure: parts.iter().find_map(|it| it.and_then(Datum::whole).err()),
        };
        Datum::new(ty, Content::Composite(parts))
    }

    pub fn stored(&self, parts: Parts) -> &[Outcome] {
        &self.parts[parts.start..parts.end]
    }

    /// The type and the number of the parts of a vector, a matrix or an array.
    pub fn elements(&self, ty: Type) -> Option<(Type, usize)> {
        let count_of = |length| self.get(length).ok()?.integer()?.to();
        if self.is_struct(ty) {
            return None;
        }
        match self.module.type_view(ty)? {
            TypeView::Vector { component, count } => Some((component, count as usize)),
            TypeView::Matrix { column, count } => Some((column, count as usize)),
            TypeView::Array { element, length } => Some((element, count_of(length)?)),
            TypeView::Other(op) => {
                let vector = op.cast::<op::TypeVectorIdEXT>()?;
                Some((vector.component_type(), count_of(vector.component_count())?))
            }
            _ => None,
        }
    }

    fn is_struct(&self, ty: Type) -> bool {
        let op = self.module.def(ty.0);
        op.is_some_and(|op| op.opcode() == Opcode::TypeStruct)
    }

    pub fn charge(&mut self, parts: usize) -> Result<(), ConstantProblem> {
        self.parts_left = self.parts_left.checked_sub(parts).ok_or(TooLarge)?;
        Ok(())
    }

    /// One part of a composite.
    pub fn part(&mut self, whole: Datum, index: usize) -> Result<Outcome, ConstantProblem> {
        let part = match (whole.content, self.elements(whole.ty)) {
            (Content::Scalar(_), _) => return Err(Malformed),
            (_, Some((_, count))) if index >= count => None,
            (Content::Composite(parts), _) => {
                let index = if parts.is_replicated { 0 } else { index };
                self.stored(parts).get(index).copied()
            }
            (Content::Null, Some((element, _))) => Some(Ok(self.zero(element))),
            (Content::Null, None) => {
                self.charge(index)?;
                let member = self.module.members(whole.ty).nth(index);
                member.map(|member| Ok(self.zero(member.ty())))
            }
        };
        part.ok_or(IndexOutOfRange)
    }

    /// All the parts of a composite, to make another from.
    pub fn expand(&mut self, whole: Datum) -> Result<Vec<Outcome>, ConstantProblem> {
        let is_struct = self.is_struct(whole.ty);
        if self.parts_left == 0 {
            return Err(TooLarge);
        }
        let count = match self.elements(whole.ty) {
            Some((_, count)) => count,
            None if is_struct => self.module.members(whole.ty).count(),
            None => return Err(NotKnown),
        };
        // A struct has been counted even if it is refused.
        self.charge(count).inspect_err(|_| self.parts_left = 0)?;
        if is_struct && matches!(whole.content, Content::Null) {
            let members = self.module.members(whole.ty);
            return Ok(members.map(|member| Ok(self.zero(member.ty()))).collect());
        }
        (0..count).map(|index| self.part(whole, index)).collect()
    }
}
