//! One `OpSpecConstantOp`.

use super::{
    ConstantError,
    ConstantProblem::{self, IndexOutOfRange, Malformed, NotKnown},
    conditions::Conditions,
    scalar::{Scalar, ScalarType},
    store::{Content, Datum, Outcome, Store},
};
use crate::{Type, Value, analysis::FloatControls, op, spec::Opcode};
use alloc::{vec, vec::Vec};

/// The component of a shuffle that comes from neither vector.
const UNDEFINED_COMPONENT: usize = u32::MAX as usize;

pub(super) fn evaluate(
    store: &mut Store,
    op: op::SpecConstantOp,
    controls: FloatControls,
) -> Outcome {
    let mut operands = Vec::new();
    let mut indexes = Vec::new();
    for operand in op.operands().skip(1) {
        match operand.id() {
            Some(id) => operands.push(store.get(Value(id.0))),
            None => indexes.extend(operand.words().iter().map(|&index| index as usize)),
        }
    }
    let mut operation = Operation {
        conditions: Conditions::of(store.module, op.result(), controls),
        store,
        value: op.result(),
        ty: op.result_type(),
    };
    let result = operation.run(op.operation(), &operands, &indexes)?;
    if result.ty != op.result_type() {
        return Err(operation.error(Malformed));
    }
    Ok(result)
}

struct Operation<'s, 'm> {
    store: &'s mut Store<'m>,
    conditions: Conditions,
    value: Value,
    ty: Type,
}

impl Operation<'_, '_> {
    fn run(&mut self, opcode: Opcode, operands: &[Outcome], indexes: &[usize]) -> Outcome {
        match (opcode, operands) {
            (Opcode::CompositeExtract, &[whole]) => indexes
                .iter()
                .try_fold(whole?, |whole, &index| self.part(whole, index)?),
            (Opcode::CompositeInsert, &[part, whole]) => self.insert(part, whole, indexes),
            (Opcode::VectorShuffle, &[first, second]) => self.shuffle(first?, second?, indexes),
            (Opcode::Select, &[condition, yes, no]) => self.select(condition?, yes, no),
            (Opcode::Bitcast, &[operand]) => self.bitcast(operand?),
            _ if depends_on_device(opcode) => Err(self.error(NotKnown)),
            (_, &[operand]) => {
                let operand = self.scalars(operand?)?;
                let ty = self.scalar_type()?;
                let results = operand
                    .iter()
                    .map(|&it| self.conditions.apply(opcode, ty, &[it]));
                self.assemble(results.collect())
            }
            (_, &[left, right]) => {
                let left = self.scalars(left?)?;
                let right = self.scalars(right?)?;
                let ty = self.scalar_type()?;
                let pairs = left.into_iter().zip(right);
                let results =
                    pairs.map(|(left, right)| self.conditions.apply(opcode, ty, &[left, right]));
                self.assemble(results.collect())
            }
            _ => Err(self.error(Malformed)),
        }
    }

    fn error(&self, problem: ConstantProblem) -> ConstantError {
        ConstantError {
            value: self.value,
            problem,
        }
    }

    fn part(&mut self, whole: Datum, index: usize) -> Outcome<Outcome> {
        let part = self.store.part(whole, index);
        part.map_err(|problem| self.error(problem))
    }

    fn parts(&mut self, whole: Datum) -> Outcome<Vec<Outcome>> {
        let parts = self.store.expand(whole);
        parts.map_err(|problem| self.error(problem))
    }

    /// A scalar, or the components of a vector.
    fn scalars(&mut self, operand: Datum) -> Outcome<Vec<Scalar>> {
        if let Some(scalar) = operand.scalar() {
            return Ok(vec![scalar]);
        }
        let parts = self.parts(operand)?.into_iter();
        parts
            .map(|part| part?.scalar().ok_or(self.error(Malformed)))
            .collect()
    }

    /// The result's type, or that of its components.
    fn component_type(&self) -> Type {
        let elements = self.store.elements(self.ty);
        elements.map_or(self.ty, |(component, _)| component)
    }

    fn scalar_type(&self) -> Outcome<ScalarType> {
        ScalarType::of(self.store.module, self.component_type()).ok_or(self.error(NotKnown))
    }

    /// The result, from its scalar or its components.
    fn assemble(&mut self, scalars: Vec<Result<Scalar, ConstantProblem>>) -> Outcome {
        let ty = self.component_type();
        let parts = scalars.into_iter().map(|scalar| match scalar {
            Ok(scalar) => Ok(Datum::new(ty, Content::Scalar(scalar))),
            Err(problem) => Err(self.error(problem)),
        });
        match parts.collect::<Vec<_>>().as_slice() {
            &[scalar] if ty == self.ty => scalar,
            components => self.vector(components),
        }
    }

    fn vector(&mut self, components: &[Outcome]) -> Outcome {
        let expected = (self.component_type(), components.len());
        let has_type = |component: &Datum| component.ty == expected.0;
        if self.store.elements(self.ty) != Some(expected)
            || !components.iter().flatten().all(has_type)
        {
            return Err(self.error(Malformed));
        }
        Ok(self.store.composite(self.ty, components, false))
    }

    fn insert(&mut self, part: Outcome, whole: Outcome, indexes: &[usize]) -> Outcome {
        let mut levels = Vec::new();
        let mut replaced = whole;
        for &index in indexes {
            let level = replaced?;
            let parts = self.parts(level)?;
            replaced = *parts.get(index).ok_or(self.error(IndexOutOfRange))?;
            levels.push((level.ty, parts, index));
        }
        if matches!((replaced, part), (Ok(old), Ok(new)) if old.ty != new.ty) {
            return Err(self.error(Malformed));
        }
        let mut result = part;
        for (ty, mut parts, index) in levels.into_iter().rev() {
            parts[index] = result;
            result = Ok(self.store.composite(ty, &parts, false));
        }
        result
    }

    fn shuffle(&mut self, first: Datum, second: Datum, indexes: &[usize]) -> Outcome {
        let mut all = self.parts(first)?;
        all.extend(self.parts(second)?);
        let pick = |&index: &usize| match all.get(index) {
            Some(&component) => component,
            None if index == UNDEFINED_COMPONENT => Ok(self.store.zero(self.component_type())),
            None => Err(self.error(IndexOutOfRange)),
        };
        let components: Vec<_> = indexes.iter().map(pick).collect();
        self.vector(&components)
    }

    /// What is not chosen need have no value, so that a division can be guarded.
    fn select(&mut self, condition: Datum, yes: Outcome, no: Outcome) -> Outcome {
        let malformed = self.error(Malformed);
        let choose = |condition: Scalar, yes, no| match condition.truth() {
            Ok(true) => yes,
            Ok(false) => no,
            Err(_) => Err(malformed),
        };
        if let Some(condition) = condition.scalar() {
            return choose(condition, yes, no);
        }
        let conditions = self.scalars(condition)?;
        let choices = self.parts(yes?)?.into_iter().zip(self.parts(no?)?);
        let components: Vec<_> = choices
            .zip(conditions)
            .map(|((yes, no), condition)| choose(condition, yes, no))
            .collect();
        self.vector(&components)
    }

    /// Lower components hold the lower bits.
    fn bitcast(&mut self, operand: Datum) -> Outcome {
        let ty = self.scalar_type()?;
        let scalars = self.scalars(operand)?;
        let bits_of = |scalar: Scalar| (0..scalar.ty.width()).map(move |at| scalar.bits >> at & 1);
        let bits: Vec<_> = scalars.into_iter().flat_map(bits_of).collect();
        let join = |bits: &[u128]| {
            let joined = bits.iter().rfold(0, |high, low| high << 1 | low);
            let is_whole = bits.len() == ty.width() as usize;
            is_whole.then(|| Scalar::new(ty, joined)).ok_or(Malformed)
        };
        self.assemble(bits.chunks(ty.width() as usize).map(join).collect())
    }
}

/// Addresses, that of a null pointer included, and the share of a matrix that an invocation holds.
fn depends_on_device(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::ConvertPtrToU
            | Opcode::ConvertUToPtr
            | Opcode::GenericCastToPtr
            | Opcode::PtrCastToGeneric
            | Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::InBoundsPtrAccessChain
            | Opcode::UntypedAccessChainKHR
            | Opcode::UntypedInBoundsAccessChainKHR
            | Opcode::UntypedPtrAccessChainKHR
            | Opcode::UntypedInBoundsPtrAccessChainKHR
            | Opcode::CooperativeMatrixLengthKHR
            | Opcode::CooperativeMatrixLengthNV
    )
}
