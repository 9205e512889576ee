//! The rows of grammar/ops/pipeline, whose keys docs/definitions.md describes.

use self::Limit::{Any, Only};
use crate::spec::{
    BuiltIn, DecorationKind, Enum, EnumKind, ExecutionModeKind, ExecutionModel, OpInfo, Opcode,
    OperandKind, StorageClass,
};
use alloc::vec::Vec;
use core::fmt::{self, Display};

include!(concat!(env!("OUT_DIR"), "/pipeline.rs"));

pub(in crate::verify) fn row_of_op(info: &OpInfo) -> &'static OpRow {
    op_row(info.key())
}

/// The values that something may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limit<T: 'static> {
    Any,
    Only(&'static [T]),
}

impl<T: PartialEq> Limit<T> {
    pub fn allows(&self, value: T) -> bool {
        match self {
            Any => true,
            Only(allowed) => allowed.contains(&value),
        }
    }
}

impl<T: Display> Display for Limit<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Any => f.write_str("any"),
            Only(allowed) => OneOf(allowed).fmt(f),
        }
    }
}

/// Prints as `A, B or C`.
pub(super) struct OneOf<'a, T>(pub &'a [T]);

impl<T: Display> Display for OneOf<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            let separator = match index {
                0 => "",
                _ if index + 1 == self.0.len() => " or ",
                _ => ", ",
            };
            write!(f, "{separator}{item}")?;
        }
        Ok(())
    }
}

/// The stages in which something may be used. One that the grammar lacks may use anything.
#[derive(Clone, Copy)]
pub(super) struct Stages {
    only: Limit<ExecutionModel>,
    except: &'static [ExecutionModel],
}

impl Stages {
    pub fn are_all(self) -> bool {
        self.only == Any && self.except.is_empty()
    }

    pub fn exclude(self, stage: ExecutionModel) -> bool {
        (!self.only.allows(stage) || self.except.contains(&stage)) && stage.info().is_some()
    }
}

impl Display for Stages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.only {
            Any => write!(f, "stages other than {}", OneOf(self.except)),
            only => only.fmt(f),
        }
    }
}

pub(in crate::verify) struct OpRow {
    stages: Limit<ExecutionModel>,
    except_stages: &'static [ExecutionModel],
    pub(super) modes: &'static [ExecutionModeKind],
    pub(super) modes_in: Limit<ExecutionModel>,
    pub takes_pointers: bool,
    pub gives_pointer: bool,
}

impl OpRow {
    const FREE: Self = Self {
        stages: Any,
        except_stages: &[],
        modes: &[],
        modes_in: Any,
        takes_pointers: false,
        gives_pointer: false,
    };

    pub(super) fn stages(&self) -> Stages {
        Stages {
            only: self.stages,
            except: self.except_stages,
        }
    }
}

pub(super) struct BuiltInRow {
    stages: Limit<ExecutionModel>,
    except_stages: &'static [ExecutionModel],
    pub storage_classes: Limit<StorageClass>,
    pub not_input_in: &'static [ExecutionModel],
    pub not_output_in: &'static [ExecutionModel],
    /// Whether it has one.
    shape: bool,
    pub arrayed_in: &'static [ExecutionModel],
    pub volatile_in: &'static [ExecutionModel],
    pub mode: Option<ExecutionModeKind>,
    pub decoration: Option<DecorationKind>,
    pub per_primitive: bool,
    pub indices: bool,
    pub on_members: bool,
    pub in_vulkan: bool,
    pub pedantic: bool,
    pub vuids: &'static [(Aspect, &'static str)],
}

impl BuiltInRow {
    const FREE: Self = Self {
        stages: Any,
        except_stages: &[],
        storage_classes: Any,
        not_input_in: &[],
        not_output_in: &[],
        shape: false,
        arrayed_in: &[],
        volatile_in: &[],
        mode: None,
        decoration: None,
        per_primitive: false,
        indices: false,
        on_members: true,
        in_vulkan: true,
        pedantic: false,
        vuids: &[],
    };

    pub fn stages(&self) -> Stages {
        Stages {
            only: self.stages,
            except: self.except_stages,
        }
    }

    pub fn vuid(&self, aspect: Aspect) -> Option<&'static str> {
        let found = self.vuids.iter().find(|(own, _)| *own == aspect);
        found.map(|(_, vuid)| *vuid)
    }

    /// Whether the table says anything of the built-in.
    pub fn is_listed(&self) -> bool {
        self.shape || self.storage_classes != Any || !self.in_vulkan
    }
}

/// What a built-in's VUID is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aspect {
    Stage,
    Class,
    Input,
    Output,
    Shape,
    Mode,
    Decoration,
    PerPrimitive,
    MeshShape,
    Length,
    BlockLength,
}

pub(super) struct DecorationRow {
    pub targets: Limit<Opcode>,
    pub on_members: bool,
    pub storage_classes: Limit<StorageClass>,
    pub exclusive: &'static [DecorationKind],
    pub repeats: bool,
    pub id_in_decorate: bool,
    pub in_groups: bool,
    pub in_vulkan: bool,
    pub vuid: Option<&'static str>,
}

impl DecorationRow {
    const FREE: Self = Self {
        targets: Any,
        on_members: true,
        storage_classes: Any,
        exclusive: &[],
        repeats: false,
        id_in_decorate: false,
        in_groups: false,
        in_vulkan: true,
        vuid: None,
    };
}

pub(super) struct ExecutionModeRow {
    stages: Limit<ExecutionModel>,
    pub exclusive: &'static [ExecutionModeKind],
    pub repeats: bool,
    pub in_vulkan: bool,
    pub vuid: Option<&'static str>,
}

impl ExecutionModeRow {
    const FREE: Self = Self {
        stages: Any,
        exclusive: &[],
        repeats: false,
        in_vulkan: true,
        vuid: None,
    };

    pub fn stages(&self) -> Stages {
        Stages {
            only: self.stages,
            except: &[],
        }
    }
}

pub(super) struct ExecutionModelRow {
    pub needs_modes: &'static [&'static [ExecutionModeKind]],
}

impl ExecutionModelRow {
    const FREE: Self = Self { needs_modes: &[] };
}

pub(super) struct StorageClassRow {
    stages: Limit<ExecutionModel>,
    except_stages: &'static [ExecutionModel],
    pub only_vulkan: bool,
    pub vuid: Option<&'static str>,
    pub once_vuid: Option<&'static str>,
}

impl StorageClassRow {
    const FREE: Self = Self {
        stages: Any,
        except_stages: &[],
        only_vulkan: false,
        vuid: None,
        once_vuid: None,
    };

    pub fn stages(&self) -> Stages {
        Stages {
            only: self.stages,
            except: self.except_stages,
        }
    }
}

/// Every enumerant of a kind.
pub(super) fn enumerants<K: EnumKind>() -> impl Iterator<Item = Enum<K>> {
    let all = Enum::<K>::kind_info().enumerants().iter();
    all.map(|info| Enum::new(info.value()))
}

/// The VUIDs that the rows of built-ins which a test picks give for some aspects.
pub(super) fn built_in_vuids(
    aspects: &[Aspect],
    is_picked: fn(&BuiltInRow) -> bool,
) -> Vec<&'static str> {
    let rows = enumerants().map(built_in_row).filter(|row| is_picked(row));
    let vuids = rows.flat_map(|row| aspects.iter().filter_map(|&aspect| row.vuid(aspect)));
    distinct(vuids)
}

pub(super) fn distinct(vuids: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut vuids: Vec<_> = vuids.collect();
    vuids.sort_unstable();
    vuids.dedup();
    vuids
}

/// Whether any parameter of the enumerant is an id. `None` if the grammar lacks it.
pub(super) fn takes_ids<K: EnumKind>(enumerant: Enum<K>) -> Option<bool> {
    let mut parameters = enumerant.info()?.parameters().iter();
    Some(parameters.any(|parameter| matches!(parameter.kind(), OperandKind::Id(_))))
}
