//! A module, as it is printed. The names of the fields are a stable format: add, and never change.

use super::{
    entry_point::EntryPointReport,
    members::{Lister, MemberReport, TypeReport},
};
use crate::io;
use anyhow::Result;
use serde::Serialize;
use serde_json::Value as Json;
use spirv_ops::{
    ir::Constant,
    reflect::{Binding, BufferBlock, Format, Image, Reflection, SpecConstant},
};
use std::{borrow::Cow, path::Path};

#[derive(Default, Serialize)]
pub struct ModuleReport<'r> {
    pub path: Cow<'r, str>,
    pub error: Option<String>,
    pub warnings: &'r [String],
    pub entry_points: Vec<EntryPointReport<'r>>,
    pub bindings: Vec<BindingReport<'r>>,
    pub push_constants: Vec<BlockReport<'r>>,
    pub shader_records: Vec<BlockReport<'r>>,
    pub spec_constants: Vec<SpecConstantReport<'r>>,
    pub pointers: Vec<PointerReport<'r>>,
}

#[derive(Serialize)]
pub struct BindingReport<'r> {
    pub set: u32,
    pub binding: u32,
    pub name: Option<&'r str>,
    pub variable: String,
    pub descriptor_type: Option<&'static str>,
    pub count: Option<u32>,
    #[serde(flatten)]
    pub ty: TypeReport<'r>,
    pub image: Option<ImageReport>,
    pub input_attachment_index: Option<u32>,
    pub read_only: bool,
    pub write_only: bool,
    pub aliased: bool,
    pub counter: Option<String>,
    pub user_type: Option<&'r str>,
    pub size: Option<u64>,
    pub members: Option<Vec<MemberReport<'r>>>,
}

#[derive(Serialize)]
pub struct ImageReport {
    pub dim: String,
    pub depth: Option<bool>,
    pub arrayed: bool,
    pub multisampled: bool,
    pub format: Option<String>,
    pub sampled_type: Option<String>,
}

#[derive(Serialize)]
pub struct BlockReport<'r> {
    pub name: Option<&'r str>,
    pub variable: String,
    pub offset: u32,
    pub size: u32,
    #[serde(flatten)]
    pub ty: TypeReport<'r>,
    pub members: Option<Vec<MemberReport<'r>>>,
}

#[derive(Serialize)]
pub struct SpecConstantReport<'r> {
    pub id: u32,
    pub name: Option<&'r str>,
    pub constant: String,
    #[serde(rename = "type")]
    pub scalar: String,
    pub size: u32,
    pub default: Json,
    pub value: Json,
}

/// What the members with the `type_id` of `pointer` point to.
#[derive(Serialize)]
pub struct PointerReport<'r> {
    pub pointer: String,
    #[serde(flatten)]
    pub ty: TypeReport<'r>,
    pub size: Option<u64>,
    pub members: Option<Vec<MemberReport<'r>>>,
}

impl<'r> ModuleReport<'r> {
    pub fn new(
        path: &'r Path,
        reflection: &'r Reflection,
        warnings: &'r [String],
        max_nesting: usize,
    ) -> Result<Self> {
        let lister = &mut Lister::new(reflection, max_nesting);
        let mut report = Self {
            path: path.to_string_lossy(),
            warnings,
            spec_constants: reflection.spec_constants.iter().map(Into::into).collect(),
            ..Self::default()
        };
        for entry in &reflection.entry_points {
            report
                .entry_points
                .push(EntryPointReport::new(entry, reflection, lister)?);
        }
        for binding in &reflection.bindings {
            report.bindings.push(BindingReport::new(binding, lister)?);
        }
        for block in &reflection.push_constants {
            report.push_constants.push(BlockReport::new(block, lister)?);
        }
        for block in &reflection.shader_records {
            report.shader_records.push(BlockReport::new(block, lister)?);
        }
        for (pointer, pointee) in reflection.pointees() {
            report.pointers.push(PointerReport {
                pointer: pointer.to_string(),
                ty: lister.ty(pointee)?,
                size: reflection.structure(pointee.element).map(|it| it.size),
                members: lister.members(pointee)?,
            });
        }
        Ok(report)
    }

    pub fn failed(path: &'r Path, error: &anyhow::Error) -> Self {
        Self {
            path: path.to_string_lossy(),
            error: Some(io::message(error)),
            ..Self::default()
        }
    }
}

impl<'r> BindingReport<'r> {
    fn new(binding: &'r Binding, lister: &mut Lister<'r>) -> Result<Self> {
        let data = binding.data.as_ref();
        Ok(Self {
            set: binding.set,
            binding: binding.binding,
            name: binding.name.as_deref(),
            variable: binding.variable.to_string(),
            descriptor_type: binding.descriptor_type.map(|it| it.name()),
            count: binding.count,
            ty: data
                .map(|it| lister.ty(it))
                .transpose()?
                .unwrap_or_default(),
            image: binding.image.map(Into::into),
            input_attachment_index: binding.input_attachment_index,
            read_only: binding.is_read_only,
            write_only: binding.is_write_only,
            aliased: binding.is_aliased,
            counter: binding.counter.map(|it| it.to_string()),
            user_type: binding.user_type.as_deref(),
            size: binding.size,
            members: data.map(|it| lister.members(it)).transpose()?.flatten(),
        })
    }
}

impl From<Image> for ImageReport {
    fn from(image: Image) -> Self {
        Self {
            dim: image.dim.to_string(),
            depth: image.is_depth,
            arrayed: image.is_arrayed,
            multisampled: image.is_multisampled,
            format: Format::of_image(image.format).map(|it| it.to_string()),
            sampled_type: image.sampled_type.map(|it| it.to_string()),
        }
    }
}

impl<'r> BlockReport<'r> {
    fn new(block: &'r BufferBlock, lister: &mut Lister<'r>) -> Result<Self> {
        Ok(Self {
            name: block.name.as_deref(),
            variable: block.variable.to_string(),
            offset: block.offset,
            size: block.size,
            ty: lister.ty(&block.data)?,
            members: lister.members(&block.data)?,
        })
    }
}

impl<'r> From<&'r SpecConstant> for SpecConstantReport<'r> {
    fn from(constant: &'r SpecConstant) -> Self {
        Self {
            id: constant.spec_id,
            name: constant.name.as_deref(),
            constant: constant.constant.to_string(),
            scalar: constant.scalar.to_string(),
            size: constant.size(),
            default: scalar_json(&constant.default, constant.scalar.width),
            value: scalar_json(&constant.value, constant.scalar.width),
        }
    }
}

/// What JSON has no number for is a string.
fn scalar_json(constant: &Constant, width: u32) -> Json {
    let text = match *constant {
        Constant::Bool(truth) => return truth.into(),
        // The shortest digits that read back as the same float.
        Constant::Float(value) if width <= 32 => format!("{:?}", value as f32),
        Constant::Float(value) => format!("{value:?}"),
        Constant::Signed(value) if i64::try_from(value).is_err() => {
            return value.to_string().into();
        }
        Constant::Signed(value) => value.to_string(),
        Constant::Unsigned(value) if value > u64::MAX.into() => return value.to_string().into(),
        Constant::Unsigned(value) => value.to_string(),
        _ => return Json::Null,
    };
    text.parse().map_or(Json::String(text), Json::Number)
}
