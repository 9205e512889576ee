//! An op of any opcode that is in no module yet, and putting it into one.

use super::{Locate, Module, Op, OpRef, check::reads_alike, invalid};
use crate::{
    Error, Id, Type,
    diagnostic::{Cause, Result},
    spec::{
        Opcode, Section,
        words::{Encode, Words},
    },
};
use alloc::vec::Vec;

/// An op of any opcode, for [`Module::insert`] and [`Module::set_op`]. Unlike the
/// [`Builder`](crate::Builder)'s methods, these infer nothing and intern nothing.
///
/// ```
/// use spirv_ops::{ir::{NewOp, Place}, op, spec::Opcode};
///
/// let mut module = spirv_ops::deserialize(&std::fs::read("examples/shaders/tint.spv")?)?;
/// let load = module.ops_of::<op::Load>().next().ok_or("no load")?;
/// let copy = NewOp::new(Opcode::CopyObject).typed(load.result_type()).operand(load.result());
/// let copy = module.insert(Place::After(load.handle()), copy)?;
/// assert!(module.op(copy)?.result().is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct NewOp {
    opcode: Opcode,
    result_type: Option<Type>,
    result: Option<Id>,
    operands: Words,
}

impl NewOp {
    /// An op with no operands yet.
    pub fn new(opcode: Opcode) -> Self {
        Self {
            opcode,
            result_type: None,
            result: None,
            operands: Words::new(),
        }
    }

    /// Sets the type of its result.
    pub fn typed(mut self, result_type: Type) -> Self {
        self.result_type = Some(result_type);
        self
    }

    /// Has it define an id from [`Module::reserve_id`], in place of a fresh one.
    pub fn defining(mut self, result: impl Into<Id>) -> Self {
        self.result = Some(result.into());
        self
    }

    /// Adds an operand: a handle, an enumerant, a string, a word, or a pair or a slice of those.
    pub fn operand(mut self, operand: impl Encode) -> Self {
        operand.encode(&mut self.operands);
        self
    }

    /// Adds several operands.
    pub fn operands<T: Encode>(self, operands: impl IntoIterator<Item = T>) -> Self {
        operands.into_iter().fold(self, Self::operand)
    }

    fn error(&self, cause: Cause) -> Error {
        Error::from(cause).in_op(self.opcode.name())
    }

    fn has_result(&self) -> bool {
        self.opcode.info().is_some_and(|info| info.has_result())
    }

    fn into_words(mut self) -> Result<Vec<u32>> {
        let has_type = self.opcode.info().is_some_and(|it| it.has_result_type());
        if has_type != self.result_type.is_some() {
            let verb = if has_type { "needs a" } else { "has no" };
            return Err(self.error(invalid(format_args!("the op {verb} result type"))));
        }
        if self.result.is_some() && !self.has_result() {
            return Err(self.error(invalid("the op has no result")));
        }
        let head = [
            Some(self.opcode.0.into()),
            self.result_type.map(|ty| ty.0),
            self.result.map(Id::get),
        ];
        self.operands.words.splice(..0, head.into_iter().flatten());
        let name = self.opcode.name();
        let words = self.operands.into_instruction();
        words.map_err(|cause| Error::from(cause).in_op(name))
    }
}

/// The same op, but for its result.
impl From<OpRef<'_>> for NewOp {
    fn from(op: OpRef<'_>) -> Self {
        let new = Self {
            result_type: op.result_type(),
            ..Self::new(op.opcode())
        };
        new.operand(op.operand_words())
    }
}

/// Where new ops go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// Just before an op.
    Before(Op),
    /// Just after an op.
    After(Op),
    /// At the end of the op's section. For a function and its parts, that is the module's end.
    End,
}

impl Module {
    /// An id that nothing defines or uses yet, for [`NewOp::defining`].
    ///
    /// # Errors
    ///
    /// If it would be above the [`Limits`](crate::Limits).
    pub fn reserve_id(&mut self) -> Result<Id, Error> {
        self.fresh_id().map(Id)
    }

    /// Inserts any op, even one that the grammar does not know.
    ///
    /// In a [`Module::transaction`] it may use reserved ids, and be a piece of a function or a
    /// block. What is still missing when the transaction ends is an error then.
    ///
    /// # Errors
    ///
    /// If the operands do not fit the opcode, or the op cannot stand there.
    pub fn insert(&mut self, place: Place, mut new: NewOp) -> Result<Op, Error> {
        self.transaction(|module| {
            let anchor = module.anchor(place, new.opcode)?;
            match new.result {
                Some(id) if !module.is_reserved(id.0) => {
                    let reason = invalid(format_args!("{id} is not a reserved id"));
                    return Err(new.error(reason));
                }
                None if new.has_result() => new.result = Some(module.reserve_id()?),
                _ => {}
            }
            let words = new.into_words()?;
            module.check_form(&words)?;
            let op = module.insert_after_op(anchor, &words);
            module.journal.check_later(op.0);
            Ok(op)
        })
    }

    /// The id of a type, a constant, an undefined value, a string or an import: that of an equal
    /// one without decorations, or else of a new one. Any other op is added at the end of its
    /// section.
    ///
    /// # Errors
    ///
    /// As [`Module::insert`], and if the op has no result.
    pub fn intern(&mut self, new: NewOp) -> Result<Id, Error> {
        let words = new.clone().defining(Id(0)).into_words()?;
        if let Some(equal) = self.equal_global(&words, &Vec::new()) {
            return Ok(equal);
        }
        let op = self.insert(Place::End, new)?;
        Ok(self.op_at(op.0).result().unwrap_or(Id(0)))
    }

    /// Makes an op another one. Its handle, its place and its result stay, with the result's uses,
    /// names and decorations. A function's type follows as in [`Module::set_result_type`].
    ///
    /// # Errors
    ///
    /// As [`Module::insert`], and if the new op defines another kind of id, or the op starts or
    /// ends a function.
    pub fn set_op(&mut self, what: impl Locate, mut new: NewOp) -> Result<(), Error> {
        let old = self.op(what)?;
        let defines = |opcode: Opcode| opcode.info().map(|info| info.defines);
        let is_frame = matches!(
            old.opcode(),
            Opcode::Function | Opcode::FunctionParameter | Opcode::FunctionEnd
        );
        let is_other_id = new.result.is_some_and(|id| Some(id) != old.result());
        let is_other_kind = defines(old.opcode()) != defines(new.opcode)
            || is_frame && old.opcode() != new.opcode
            || old.is_terminator() != new.opcode.is(crate::spec::Trait::Terminator);
        if is_other_id || is_other_kind {
            let reason = invalid(format_args!("it cannot become this {}", new.opcode));
            return Err(old.error(reason));
        }
        new.result = old.result();
        if let Some(ty) = new.result_type.filter(|&ty| Some(ty) != old.result_type()) {
            old.check_result_type(ty)?;
        }
        let words = new.into_words()?;
        if !reads_alike(old.words, &words) && old.is_used() {
            return Err(old.error(invalid("other ops are laid out by what this would change")));
        }
        // A function that is given another function type keeps that.
        let is_retyped =
            is_frame && old.words.get(1) != words.get(1) && old.words.get(4) == words.get(4);
        let op = old.index;
        self.transaction(|module| {
            module.check_form(&words)?;
            module.rewrite(op, &words);
            if is_retyped {
                module.follow_result_type(op)?;
            }
            module.journal.check_later(op);
            Ok(())
        })
    }

    /// The op that a new one goes after.
    pub(super) fn anchor(&self, place: Place, opcode: Opcode) -> Result<u32> {
        let section = opcode.info().map(|info| info.section);
        Ok(match (place, section) {
            (Place::Before(op), _) => self.before(self.op(op)?.index),
            (Place::After(op), _) => self.op(op)?.index,
            (Place::End, Some(section)) if section < Section::Function => self.section_end(section),
            (Place::End, _) => self.before(0),
        })
    }
}
