//! Needs, as they are printed. The names of the fields are a stable format: add, and never change.

use crate::{io, reflect::table::Table};
use anyhow::Result;
use serde::Serialize;
use spirv_ops::{
    analysis::vulkan::RELEASE,
    needs::{Device, Enable, Need, Needs, PropertyValue, Verdict},
};
use std::{borrow::Cow, path::Path};

const INDENT: usize = 2;

#[derive(Serialize)]
pub struct Report<'r> {
    vulkan: &'static str,
    modules: Vec<ModuleReport<'r>>,
    union: Vec<Judged<'r>>,
    #[serde(skip)]
    device: Option<&'r Device>,
}

#[derive(Default, Serialize)]
pub struct ModuleReport<'r> {
    path: Cow<'r, str>,
    error: Option<String>,
    warnings: &'r [String],
    needs: Vec<Judged<'r>>,
}

#[derive(Serialize)]
struct Judged<'r> {
    #[serde(flatten)]
    need: &'r Need,
    /// Without a device, only a need that has no alternatives has one.
    verdict: Option<Verdict>,
}

fn judge<'r>(needs: &'r Needs, device: Option<&Device>) -> Vec<Judged<'r>> {
    let any = Device::new((1, 0));
    let judged = needs.iter().map(|need| {
        let device = device.or(need.any_of.is_empty().then_some(&any));
        Judged {
            need,
            verdict: device.map(|it| it.meets(need)),
        }
    });
    judged.collect()
}

impl<'r> ModuleReport<'r> {
    pub fn new(
        path: &'r Path,
        needs: &'r Needs,
        warnings: &'r [String],
        device: Option<&Device>,
    ) -> Self {
        Self {
            path: path.to_string_lossy(),
            error: None,
            warnings,
            needs: judge(needs, device),
        }
    }

    pub fn failed(path: &'r Path, error: &anyhow::Error) -> Self {
        Self {
            path: path.to_string_lossy(),
            error: Some(io::message(error)),
            ..Self::default()
        }
    }

    fn label(&self) -> String {
        io::label(Path::new(&*self.path))
    }
}

impl<'r> Report<'r> {
    pub fn new(
        modules: Vec<ModuleReport<'r>>,
        union: &'r Needs,
        device: Option<&'r Device>,
    ) -> Self {
        Self {
            vulkan: RELEASE,
            modules,
            union: judge(union, device),
            device,
        }
    }

    pub fn is_fine(&self) -> bool {
        self.count(Verdict::Lacking) == 0 && self.modules.iter().all(|it| it.error.is_none())
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.union
            .iter()
            .filter(|it| it.verdict == Some(verdict))
            .count()
    }

    pub fn print(&self) -> Result<()> {
        let mut separator = "";
        let mut section = |title: String, needs: &[Judged], is_union| {
            let Some(table) = self.table(needs, is_union) else {
                return Ok(());
            };
            io::print(format!(
                "{}{title}\n{table}",
                std::mem::replace(&mut separator, "\n")
            ))
        };
        for module in &self.modules {
            module.warnings.iter().for_each(io::report);
            match &module.error {
                Some(error) => io::report(format_args!("error: {}", io::inert(error))),
                None => section(module.label(), &module.needs, false)?,
            }
        }
        if self.modules.len() > 1 {
            section(
                format!("all {} modules", self.modules.len()),
                &self.union,
                true,
            )?;
        }
        let subject = if self.device.is_some() {
            "the device"
        } else {
            "Vulkan"
        };
        if let lacking @ 1.. = self.count(Verdict::Lacking) {
            io::report(format_args!(
                "error: {subject} does not meet {lacking} of the needs"
            ));
        }
        if let unknown @ 1.. = self.count(Verdict::NotKnown) {
            io::report(format_args!(
                "warning: it is not known whether {subject} meets {unknown} of the needs"
            ));
        }
        Ok(())
    }

    /// None if a device meets them all.
    fn table(&self, needs: &[Judged], is_union: bool) -> Option<String> {
        let mut table = Table::new(["needs", "device", "for", "in", "source", "op"]);
        for &Judged { need, verdict } in needs.iter().filter(|it| it.verdict != Some(Verdict::Met))
        {
            let source = need
                .location
                .as_ref()
                .map(|it| format!("{}:{}", it.file, it.line));
            table.row([
                need.to_string(),
                self.device
                    .map(|it| state(it, need, verdict))
                    .unwrap_or_default(),
                need.subject.clone(),
                if is_union {
                    self.modules[need.module].label()
                } else {
                    String::new()
                },
                source.unwrap_or_default(),
                need.op_text.clone().unwrap_or_default(),
            ]);
        }
        let mut text = String::new();
        table.write(INDENT, &mut text);
        match (text.is_empty(), self.device) {
            (false, _) => Some(text),
            (true, None) => Some("\n  needs only Vulkan 1.0\n".into()),
            (true, Some(_)) => None,
        }
    }
}

/// What the device has in place of what is needed.
fn state(device: &Device, need: &Need, verdict: Option<Verdict>) -> String {
    let property = match need.any_of[..] {
        [Enable::Property(name, _)] => device.property(name),
        _ => None,
    };
    match (verdict, property) {
        (Some(Verdict::NotKnown), _) => "not known".into(),
        (_, Some(PropertyValue::Number(own))) => format!("has {own}"),
        _ => "lacks it".into(),
    }
}
