//! An entry point, as it is printed.

use super::members::{DimensionReport, Lister, TypeReport};
use anyhow::Result;
use serde::Serialize;
use serde_json::Value as Json;
use spirv_ops::{
    Id,
    reflect::{Access, EntryPoint, InterfaceVariable, Reflection},
    spec::{ExecutionMode, OperandKind},
};

#[derive(Serialize)]
pub struct EntryPointReport<'r> {
    pub name: &'r str,
    pub function: String,
    pub stage: Option<&'static str>,
    pub execution_model: String,
    pub execution_modes: Vec<ModeReport>,
    pub workgroup_size: Option<[u32; 3]>,
    pub workgroup_size_spec_ids: Option<&'r [Vec<u32>; 3]>,
    pub workgroup_memory: Option<u64>,
    pub inputs: Vec<InterfaceReport<'r>>,
    pub outputs: Vec<InterfaceReport<'r>>,
    pub bindings: Vec<BindingUseReport>,
    pub push_constants: Vec<PushConstantUseReport>,
}

#[derive(Serialize)]
pub struct ModeReport {
    pub name: String,
    /// Numbers, and ids as strings.
    pub operands: Vec<Json>,
}

#[derive(Clone, Copy, Serialize)]
pub struct AccessReport {
    pub read: bool,
    pub write: bool,
    pub atomic: bool,
}

#[derive(Serialize)]
pub struct BindingUseReport {
    pub set: u32,
    pub binding: u32,
    pub index: usize,
    pub variable: String,
    #[serde(flatten)]
    pub access: AccessReport,
}

#[derive(Serialize)]
pub struct PushConstantUseReport {
    pub offset: u32,
    pub size: u32,
    pub index: usize,
    pub variable: String,
    #[serde(flatten)]
    pub access: AccessReport,
}

#[derive(Serialize)]
pub struct InterfaceReport<'r> {
    pub name: Option<&'r str>,
    pub variable: String,
    pub location: Option<u32>,
    pub location_count: u32,
    pub component: u32,
    pub index: u32,
    pub built_in: Option<String>,
    pub format: Option<String>,
    #[serde(flatten)]
    pub ty: TypeReport<'r>,
    pub per_vertex: Option<DimensionReport>,
    pub semantic: Option<&'r str>,
    pub patch: bool,
    pub flat: bool,
    #[serde(flatten)]
    pub access: AccessReport,
    pub members: Option<Vec<InterfaceReport<'r>>>,
}

impl<'r> EntryPointReport<'r> {
    pub fn new(
        entry: &'r EntryPoint,
        reflection: &Reflection,
        lister: &mut Lister<'r>,
    ) -> Result<Self> {
        let bindings = entry.bindings.iter().map(|used| BindingUseReport {
            set: used.set,
            binding: used.binding,
            index: used.index,
            variable: used.variable.to_string(),
            access: used.access.into(),
        });
        let push_constants = entry
            .push_constants
            .iter()
            .map(|used| PushConstantUseReport {
                offset: reflection.push_constants[used.index].offset,
                size: reflection.push_constants[used.index].size,
                index: used.index,
                variable: used.variable.to_string(),
                access: used.access.into(),
            });
        Ok(Self {
            name: &entry.name,
            function: entry.function.to_string(),
            stage: entry.stage.names().next(),
            execution_model: entry.model.to_string(),
            execution_modes: entry.modes.iter().map(Into::into).collect(),
            workgroup_size: entry.workgroup_size.as_ref().map(|it| it.size),
            workgroup_size_spec_ids: entry.workgroup_size.as_ref().map(|it| &it.spec_ids),
            workgroup_memory: entry.workgroup_memory,
            inputs: InterfaceReport::list(&entry.inputs, lister)?,
            outputs: InterfaceReport::list(&entry.outputs, lister)?,
            bindings: bindings.collect(),
            push_constants: push_constants.collect(),
        })
    }
}

impl From<&ExecutionMode> for ModeReport {
    fn from(mode: &ExecutionMode) -> Self {
        let described = mode.kind().info().map_or(&[][..], |it| it.parameters());
        let operand = |(index, &word): (usize, &u32)| match described.get(index).map(|it| it.kind())
        {
            Some(OperandKind::Id(_)) => Id::new(word).to_string().into(),
            _ => word.into(),
        };
        Self {
            name: mode.kind().to_string(),
            operands: mode.parameters().iter().enumerate().map(operand).collect(),
        }
    }
}

impl From<Access> for AccessReport {
    fn from(access: Access) -> Self {
        Self {
            read: access.read,
            write: access.write,
            atomic: access.atomic,
        }
    }
}

impl<'r> InterfaceReport<'r> {
    fn list(variables: &'r [InterfaceVariable], lister: &mut Lister<'r>) -> Result<Vec<Self>> {
        variables.iter().map(|it| Self::new(it, lister)).collect()
    }

    fn new(variable: &'r InterfaceVariable, lister: &mut Lister<'r>) -> Result<Self> {
        let members = Self::list(&variable.members, lister)?;
        Ok(Self {
            name: variable.name.as_deref(),
            variable: variable.variable.to_string(),
            location: variable.location,
            location_count: variable.location_count,
            component: variable.component,
            index: variable.index,
            built_in: variable.built_in.map(|it| it.to_string()),
            format: variable.format.map(|it| it.to_string()),
            ty: lister.ty(&variable.data)?,
            per_vertex: variable.per_vertex.as_ref().map(Into::into),
            semantic: variable.semantic.as_deref(),
            patch: variable.is_patch,
            flat: variable.is_flat,
            access: variable.access.into(),
            members: Some(members).filter(|it| !it.is_empty()),
        })
    }
}
