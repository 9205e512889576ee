//! What the verifier reports.

use crate::{Function, Module, Op, OpRef, ir::Location, limits::MAX_QUOTED_BYTES};
use alloc::{borrow::Cow, string::String, vec, vec::Vec};
use core::fmt::{self, Display, Write};
use hashbrown::HashMap;

/// The kind of rule that a [`Finding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Category {
    /// Where ops stand in the module, a function or a block.
    Layout,
    /// What an id refers to, and whether its definition reaches the use.
    Ids,
    /// The types of results and operands.
    Types,
    /// Branches, phis and structured control flow.
    ControlFlow,
    /// Entry points, their modes and their interfaces.
    EntryPoints,
    /// The version, capabilities and extensions.
    Requirements,
}

impl Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Layout => "layout",
            Self::Ids => "ids",
            Self::Types => "types",
            Self::ControlFlow => "control-flow",
            Self::EntryPoints => "entry-points",
            Self::Requirements => "requirements",
        })
    }
}

/// One broken rule. Very long ops and names are cut short in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    category: Category,
    message: String,
    op: Option<(Op, String)>,
    function: Option<(Function, Option<String>)>,
    location: Option<Location<'static>>,
}

impl Finding {
    /// The kind of rule.
    pub fn category(&self) -> Category {
        self.category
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

    /// The function that the op is in.
    pub fn function(&self) -> Option<Function> {
        self.function.as_ref().map(|(function, _)| *function)
    }

    /// That function's debug name, or else its name as an entry point.
    pub fn function_name(&self) -> Option<&str> {
        self.function.as_ref()?.1.as_deref()
    }

    /// Where the op is in the source, if an `OpLine` tells.
    pub fn location(&self) -> Option<&Location<'static>> {
        self.location.as_ref()
    }
}

/// The message, and then an indented line each for the op and for its place.
impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.assembly()
            .map_or(Ok(()), |text| write!(f, "\n  {text}"))?;
        if let Some((function, name)) = &self.function {
            write!(f, "\n  in function {function}")?;
            name.as_ref()
                .map_or(Ok(()), |name| write!(f, " {name:?}"))?;
        }
        let Some(Location { file, line, column }) = &self.location else {
            return Ok(());
        };
        write!(f, "\n  at {}:{line}:{column}", file.escape_debug())
    }
}

/// Everything that [`Module::verify`] found, in the module's order. It is never empty.
#[derive(Clone, PartialEq, Eq)]
pub struct Findings(Vec<Finding>);

impl Findings {
    #[cold]
    pub(super) fn new(module: &Module, mut found: Vec<(Option<OpRef>, Category, String)>) -> Self {
        let mut order = vec![0; module.op_capacity()];
        module
            .ops()
            .zip(1u32..)
            .for_each(|(op, at)| order[op.index() as usize] = at);
        found.sort_by_key(|(op, ..)| op.map_or(0, |op| order[op.index() as usize]));
        // A name may be long, and shared by very many findings.
        let mut names: HashMap<u32, Option<String>> = HashMap::new();
        for entry in module.entry_points() {
            let function = entry.entry_point();
            names
                .entry(function.0)
                .or_insert_with(|| Some(quote(module.name(function).unwrap_or(entry.name()))));
        }
        let mut files: HashMap<u32, Option<String>> = HashMap::new();
        let finding = |(op, category, message): (Option<OpRef>, _, _)| {
            let function = op
                .and_then(|op| op.parent_function())
                .map(|function| function.id());
            let function = function.map(|id| {
                (
                    id,
                    names
                        .entry(id.0)
                        .or_insert_with(|| module.name(id).map(quote))
                        .clone(),
                )
            });
            let location = op.and_then(|op| {
                let [file, line, column] = op.parents().line;
                let file = files
                    .entry(file)
                    .or_insert_with(|| op.location().map(|it| quote(it.file)))
                    .clone()?;
                Some(Location {
                    file: Cow::Owned(file),
                    line,
                    column,
                })
            });
            Finding {
                category,
                message,
                op: op.map(|op| (op.handle(), quote(op))),
                function,
                location,
            }
        };
        Self(found.into_iter().map(finding).collect())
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
        self.iter()
            .zip(0..)
            .try_for_each(|(finding, at)| write!(f, "{}{finding}", if at == 0 { "" } else { "\n" }))
    }
}

/// As [`Display`], so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Findings {}

/// The text, cut short if it is very long.
pub(super) fn quote(text: impl Display) -> String {
    struct Short(String);

    impl Write for Short {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|c| {
                self.0.push(c);
                if self.0.len() < MAX_QUOTED_BYTES {
                    Ok(())
                } else {
                    Err(fmt::Error)
                }
            })
        }
    }

    let mut short = Short(String::new());
    if write!(short, "{text}").is_err() {
        short.0.push_str("...");
    }
    short.0
}
