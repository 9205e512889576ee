//! What the verifier reports.

use super::{category::Category, rule::Rule};
use crate::{
    Function, Id, Op,
    diagnostic::{Escaped, Severity},
    ir::Location,
    limits::MAX_FINDINGS,
};
use alloc::{string::String, vec, vec::Vec};
use core::{
    fmt::{self, Display},
    panic,
};

/// An id with its debug name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Named<T> {
    pub id: T,
    pub name: Option<String>,
}

impl<T: Display> Display for Named<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)?;
        match &self.name {
            Some(name) => write!(f, " \"{}\"", Escaped(name)),
            None => Ok(()),
        }
    }
}

/// One broken rule. Very long ops and names are cut short in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(super) rule: &'static Rule,
    pub(super) severity: Severity,
    pub(super) vuid: Option<&'static str>,
    pub(super) message: String,
    pub(super) op: Option<(Op, String)>,
    pub(super) names: Vec<(Id, String)>,
    pub(super) member: Option<Named<u32>>,
    pub(super) function: Option<Named<Function>>,
    pub(super) location: Option<Location<'static>>,
    pub(super) entry_point: Option<String>,
    pub(super) call_path: Vec<Named<Function>>,
    pub(super) call: Option<&'static panic::Location<'static>>,
    pub(super) unlisted: usize,
}

impl Finding {
    /// The rule.
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// The kind of rule.
    pub fn category(&self) -> Category {
        self.rule.category()
    }

    /// Whether it makes the module invalid.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Vulkan's valid usage id, if the environment is Vulkan and it has one for this.
    pub fn vuid(&self) -> Option<&'static str> {
        self.vuid
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The op, unless the finding is about the whole module.
    pub fn op(&self) -> Option<Op> {
        self.op.as_ref().map(|(op, _)| *op)
    }

    /// The op as a line of assembly.
    pub fn assembly(&self) -> Option<&str> {
        self.op.as_ref().map(|(_, text)| text.as_str())
    }

    /// The debug names of the first few ids that the message and the op mention.
    pub fn names(&self) -> impl Iterator<Item = (Id, &str)> {
        self.names.iter().map(|(id, name)| (*id, name.as_str()))
    }

    /// The index and the debug name of the member that it is about, if the op is a struct.
    pub fn member(&self) -> Option<(u32, Option<&str>)> {
        self.member.as_ref().map(|it| (it.id, it.name.as_deref()))
    }

    /// The function that the op is in.
    pub fn function(&self) -> Option<Function> {
        self.function.as_ref().map(|function| function.id)
    }

    /// That function's debug name, or else its name as an entry point.
    pub fn function_name(&self) -> Option<&str> {
        self.function.as_ref()?.name.as_deref()
    }

    /// Where the op or the member is in the source, if an `OpLine` or debug information tells.
    pub fn location(&self) -> Option<&Location<'static>> {
        self.location.as_ref()
    }

    /// The name of the entry point whose stage or interface makes this a finding.
    pub fn entry_point(&self) -> Option<&str> {
        self.entry_point.as_deref()
    }

    /// The functions from that entry point down to the op, with their names. Of a long path, only
    /// the first and the last 16 are kept.
    pub fn call_path(&self) -> impl Iterator<Item = (Function, Option<&str>)> {
        self.call_path.iter().map(|it| (it.id, it.name.as_deref()))
    }

    /// How many later findings of this severity are left out. Only the 1,000th can have any, and
    /// the verifier stops at 10,000 errors.
    pub fn unlisted(&self) -> usize {
        self.unlisted
    }

    /// The call of the [`Builder`](crate::Builder) that added the op, if `finish` found this.
    pub fn call(&self) -> Option<&'static panic::Location<'static>> {
        self.call
    }
}

/// The message, after `file:line:column: error:` if that is known. Indented lines follow for the op
/// and for the rest of its place.
impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { file, line, column }) = &self.location {
            let level = if self.severity == Severity::Error {
                "error"
            } else {
                "warning"
            };
            write!(f, "{}:{line}:{column}: {level}: ", Escaped(file))?;
        }
        Escaped(&self.message).fmt(f)?;
        if let Some(assembly) = self.assembly() {
            write!(f, "\n  {}", Escaped(assembly))?;
        }
        for (at, (id, name)) in self.names().enumerate() {
            let lead = if at == 0 { "\n  where" } else { "," };
            write!(f, "{lead} {id} is \"{}\"", Escaped(name))?;
        }
        if let Some(function) = &self.function {
            write!(f, "\n  in function {function}")?;
        }

        if let Some(name) = &self.entry_point {
            write!(f, "\n  for entry point \"{}\"", Escaped(name))?;
        }
        for (at, function) in self.call_path.iter().enumerate().skip(1) {
            write!(
                f,
                "{} calls {function}",
                if at == 1 { ", which" } else { ", which then" }
            )?;
        }
        if let Some(call) = self.call {
            write!(f, "\n  built at {call}")?;
        }
        if self.unlisted != 0 {
            write!(
                f,
                "\n  {} more are past the limit of {MAX_FINDINGS}, and are not listed",
                self.unlisted
            )?;
        }
        Ok(())
    }
}

/// Everything that [`Module::verify`](crate::Module::verify) found, in the module's order. It is
/// never empty.
#[derive(Clone, PartialEq, Eq)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Tells each finding which call added its op.
    #[cfg(feature = "builder")]
    pub(crate) fn with_calls(
        mut self,
        call_of: impl Fn(Op) -> Option<&'static panic::Location<'static>>,
    ) -> Self {
        for finding in &mut self.0 {
            finding.call = finding.op().and_then(&call_of);
        }
        self
    }

    pub(super) fn of(findings: Vec<Finding>) -> Result<(), Self> {
        if findings.is_empty() {
            Ok(())
        } else {
            Err(Self(findings))
        }
    }
}

impl core::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Findings {
    type Item = &'a Finding;
    type IntoIter = core::slice::Iter<'a, Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, finding) in self.iter().enumerate() {
            write!(f, "{}{finding}", if at == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

/// As [`Display`], so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Findings {}
