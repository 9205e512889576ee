//! The rules of alignment, and the sizes of scalars, vectors and matrices.

use super::LayoutError;
use crate::{
    OpRef, Value,
    analysis::{
        Class, Ty,
        constants::{ConstantError, ConstantProblem, Constants},
    },
    op,
    spec::{AddressingModel, Section, StorageClass},
};

/// What std140 rounds the alignment of arrays, matrices and structs up to.
const VEC4_BYTES: u64 = 16;

/// A set of rules for alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayoutRules {
    /// Vulkan's extended alignment, for uniform buffers.
    Std140,
    /// Vulkan's base alignment, for storage buffers and push constants.
    Std430,
    /// Everything is aligned as its widest scalar is.
    Scalar,
}

impl LayoutRules {
    /// The alignment of an array, a matrix or a struct, from the greatest among its parts.
    pub(super) fn around(self, alignment: u64) -> u64 {
        match self {
            Self::Std140 => alignment.next_multiple_of(VEC4_BYTES),
            Self::Std430 | Self::Scalar => alignment,
        }
    }
}

/// Whether the columns or the rows of a matrix lie together in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MatrixOrder {
    /// `ColMajor`.
    #[default]
    ColumnMajor,
    /// `RowMajor`.
    RowMajor,
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Numbers {
    pub scalar_bytes: u64,
    rows: u64,
    /// Only a matrix has them.
    columns: Option<u64>,
}

impl Numbers {
    /// A Boolean takes 32 bits, as Vulkan counts it in workgroup memory.
    #[inline]
    pub fn of(ty: Ty, constants: Option<&Constants>) -> Option<Self> {
        if !ty.is(Class::SCALAR | Class::VECTOR | Class::MATRIX) {
            return None;
        }
        let scalar_bytes = match ty.width() {
            Some(width) => width.div_ceil(8).max(1).into(),
            None if ty.is(Class::POINTERS) => pointer_bytes(ty.component()),
            None => 4,
        };
        let column = ty.column().unwrap_or(ty);
        let specialized_rows = || {
            let count = column.cast::<op::TypeVectorIdEXT>()?.component_count();
            constants?.integer(count).ok()
        };
        Some(Self {
            scalar_bytes,
            rows: column.count().or_else(specialized_rows)?.into(),
            columns: ty.count().filter(|_| ty.is_matrix()).map(u64::from),
        })
    }

    #[cfg(any(feature = "verify", feature = "reflect"))]
    pub fn scalar(bytes: u64) -> Self {
        Self {
            scalar_bytes: bytes,
            rows: 1,
            columns: None,
        }
    }

    /// For a matrix, how many vectors it is stored as.
    pub fn vectors(self, order: MatrixOrder) -> Option<u64> {
        self.columns.map(|columns| match order {
            MatrixOrder::ColumnMajor => columns,
            MatrixOrder::RowMajor => self.rows,
        })
    }

    fn vector_length(self, order: MatrixOrder) -> u64 {
        match (self.columns, order) {
            (Some(columns), MatrixOrder::RowMajor) => columns,
            _ => self.rows,
        }
    }

    /// The size of the scalar, of the vector, or of one of the matrix's vectors.
    pub fn vector_bytes(self, order: MatrixOrder) -> u64 {
        self.scalar_bytes * self.vector_length(order)
    }

    pub fn alignment(self, rules: LayoutRules, order: MatrixOrder) -> u64 {
        let scalars = match self.vector_length(order) {
            _ if rules == LayoutRules::Scalar => 1,
            0 | 1 => 1,
            2 => 2,
            _ => 4,
        };
        let alignment = self.scalar_bytes * scalars;
        match self.columns {
            Some(_) => rules.around(alignment),
            None => alignment,
        }
    }
}

fn pointer_bytes(pointer: Ty) -> u64 {
    if pointer.storage_class() == Some(StorageClass::PhysicalStorageBuffer) {
        return 8;
    }
    let addressing = |op: OpRef| {
        let models = op.module().ops_in(Section::MemoryModel);
        let mut models = models.filter_map(OpRef::cast::<op::MemoryModel>);
        models.next().map(|it| it.addressing_model())
    };
    match pointer.op().and_then(addressing) {
        Some(AddressingModel::Physical32) => 4,
        _ => 8,
    }
}

impl Constants<'_> {
    /// The length of an array, which is at least 1.
    pub(crate) fn array_length(&self, array: Ty, length: Value) -> Result<u64, LayoutError> {
        let error = match self.integer(length) {
            Ok(0) => ConstantError {
                value: length,
                problem: ConstantProblem::OutOfRange,
            },
            Ok(length) => return Ok(length),
            Err(error) => error,
        };
        Err(LayoutError::Length(array.id(), error))
    }
}
