//! Types and the tree of a buffer's members, as they are printed.

use anyhow::{Result, ensure};
use serde::Serialize;
use spirv_ops::{
    analysis::MatrixOrder,
    reflect::{DataType, Dimension, Member, Reflection, Shape},
};

/// How many members one module may list. A struct is listed wherever it is held, so a small module
/// can ask for vastly many.
const MAX_LISTED: usize = 1 << 20;
/// A member counts once more for each so many bytes of its names and its indentation.
const BYTES_PER_MEMBER: usize = 128;
/// About how many bytes of indentation a level of nesting adds to a member in JSON.
const BYTES_PER_LEVEL: usize = 16;
/// However high `--max-type-nesting` is set, the tree must fit on the stack.
const MAX_NESTING: usize = 1000;

#[derive(Default, Serialize)]
pub struct TypeReport<'r> {
    /// What is under the arrays.
    #[serde(rename = "type")]
    pub shape: Option<String>,
    pub type_id: Option<String>,
    pub type_name: Option<&'r str>,
    pub array: Vec<DimensionReport>,
}

#[derive(Serialize)]
pub struct DimensionReport {
    pub length: Option<u64>,
    pub stride: Option<u32>,
    pub specialized: bool,
}

#[derive(Serialize)]
pub struct MemberReport<'r> {
    pub name: Option<&'r str>,
    pub offset: u32,
    pub size: u64,
    #[serde(flatten)]
    pub ty: TypeReport<'r>,
    pub matrix_stride: Option<u32>,
    pub matrix_order: Option<&'static str>,
    pub read_only: bool,
    pub write_only: bool,
    pub members: Option<Vec<MemberReport<'r>>>,
}

impl From<&Dimension> for DimensionReport {
    fn from(dimension: &Dimension) -> Self {
        Self {
            length: dimension.length,
            stride: dimension.stride,
            specialized: dimension.spec_constant.is_some(),
        }
    }
}

/// Lists the types of one module, within the limits.
pub struct Lister<'r> {
    reflection: &'r Reflection,
    max_nesting: usize,
    listed: usize,
}

impl<'r> Lister<'r> {
    pub fn new(reflection: &'r Reflection, max_nesting: usize) -> Self {
        Self {
            reflection,
            max_nesting: max_nesting.min(MAX_NESTING),
            listed: 0,
        }
    }

    fn count(&mut self, members: usize) -> Result<()> {
        self.listed += members;
        ensure!(
            self.listed <= MAX_LISTED,
            "the number of members to list is above the limit of {MAX_LISTED}"
        );
        Ok(())
    }

    pub fn ty(&mut self, data: &DataType) -> Result<TypeReport<'r>> {
        let structure = self.reflection.structure(data.element);
        let type_name = structure.and_then(|it| it.name.as_deref());
        self.count(data.dimensions.len() + type_name.map_or(0, str::len) / BYTES_PER_MEMBER)?;
        Ok(TypeReport {
            shape: Some(data.shape.to_string()),
            type_id: Some(data.element.to_string()),
            type_name,
            array: data.dimensions.iter().map(Into::into).collect(),
        })
    }

    /// None for what is no struct in a buffer.
    pub fn members(&mut self, data: &DataType) -> Result<Option<Vec<MemberReport<'r>>>> {
        self.members_at(data, 0)
    }

    fn members_at(
        &mut self,
        data: &DataType,
        depth: usize,
    ) -> Result<Option<Vec<MemberReport<'r>>>> {
        let structure = self.reflection.structure(data.element);
        let Some(structure) = structure.filter(|_| data.shape == Shape::Struct) else {
            return Ok(None);
        };
        let limit = self.max_nesting;
        ensure!(
            depth <= limit,
            "the nesting of structs is above the limit of {limit}"
        );
        let members = structure.members.iter().map(|it| self.member(it, depth));
        members.collect::<Result<_>>().map(Some)
    }

    fn member(&mut self, member: &'r Member, depth: usize) -> Result<MemberReport<'r>> {
        let name = member.name.as_deref();
        self.count(1 + (name.map_or(0, str::len) + depth * BYTES_PER_LEVEL) / BYTES_PER_MEMBER)?;
        Ok(MemberReport {
            name,
            offset: member.offset,
            size: member.size,
            ty: self.ty(&member.data)?,
            matrix_stride: member.matrix_stride,
            matrix_order: member.matrix_order.map(|order| match order {
                MatrixOrder::ColumnMajor => "column_major",
                MatrixOrder::RowMajor => "row_major",
            }),
            read_only: member.is_read_only,
            write_only: member.is_write_only,
            members: self.members_at(&member.data, depth + 1)?,
        })
    }
}
