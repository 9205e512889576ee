//! Collecting what rules find, and describing it.

use super::{
    category::Category,
    findings::{Finding, Named},
    options::Options,
    outcome::{Details, Outcome, RawFinding},
    rule::Rule,
    source_lines::SourceLines,
};
use crate::{
    Function, Id, Module, Op, OpRef,
    analysis::{EntryPoint, quote},
    diagnostic::Severity,
};
use alloc::{boxed::Box, string::String, vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// How many named ids a finding lists.
const MAX_NAMES: usize = 8;

/// The findings so far, each with its rule.
#[derive(Default)]
pub(super) struct Report(Vec<Entry>);

struct Entry {
    rule: &'static Rule,
    details: Box<Details>,
}

impl Report {
    #[cold]
    pub fn add(&mut self, op: OpRef, mut finding: RawFinding) {
        finding.0.op.get_or_insert(op.handle());
        self.add_to_module(finding);
    }

    #[cold]
    pub fn add_to_module(&mut self, RawFinding(details): RawFinding) {
        let rule = details.rule.expect("a finding names its rule");
        self.0.push(Entry { rule, details });
    }

    /// Whether the outcome is a pass.
    #[inline]
    pub fn check(&mut self, op: OpRef, outcome: Outcome) -> bool {
        outcome.map_err(|finding| self.add(op, finding)).is_ok()
    }

    pub fn into_findings(self, module: &Module, options: &Options) -> Vec<Finding> {
        let mut found = self.0;
        if found.is_empty() {
            return Vec::new();
        }
        sort(module, &mut found);
        drop_repeats(&mut found);
        drop_consequences(module, &mut found);
        let mut describer = Describer::new(module, &found);
        let describe = |entry| describer.finding(entry, options);
        found.into_iter().map(describe).collect()
    }
}

impl Entry {
    fn op<'m>(&self, module: &'m Module) -> Option<OpRef<'m>> {
        module.op(self.details.op?).ok()
    }

    fn message(&self) -> &str {
        self.details.message.as_deref().unwrap_or_default()
    }
}

fn sort(module: &Module, found: &mut [Entry]) {
    let mut positions = vec![0; module.op_capacity()];
    for (position, op) in module.ops().enumerate() {
        positions[op.index() as usize] = position as u32;
    }
    found.sort_by_cached_key(|entry| entry.op(module).map(|op| positions[op.index() as usize]));
}

/// Several variables or entry points may lead a rule to one finding.
fn drop_repeats(found: &mut Vec<Entry>) {
    let mut seen = HashSet::new();
    found.retain(|it| seen.insert((it.details.op, it.rule.id(), it.details.message.clone())));
}

/// Once an op's types are wrong, what others say of its result is no news.
fn drop_consequences(module: &Module, found: &mut Vec<Entry>) {
    let mut suspects = HashSet::new();
    found.retain(|entry| {
        let result = entry.op(module).and_then(|op| op.result());
        let is_about_types = matches!(entry.rule.category(), Category::Types | Category::Memory);
        let is_suspect = |id: Id| Some(id) != result && suspects.contains(&id);
        if is_about_types && mentioned_ids(entry.message()).any(is_suspect) {
            return false;
        }
        if entry.rule.category() == Category::Types && !entry.rule.is_pedantic() {
            suspects.extend(result);
        }
        true
    });
}

/// The ids that a message writes as `%7`.
fn mentioned_ids(message: &str) -> impl Iterator<Item = Id> {
    message.split('%').skip(1).filter_map(|rest| {
        let digits = rest.split(|it: char| !it.is_ascii_digit()).next()?;
        digits.parse().ok().map(Id::new)
    })
}

/// Looks up what findings quote. A name may be long, and shared by very many findings.
struct Describer<'m> {
    module: &'m Module,
    names: HashMap<Id, Option<String>>,
    entry_names: HashMap<Op, String>,
    ops: HashMap<Op, String>,
    lines: SourceLines<'m>,
}

impl<'m> Describer<'m> {
    fn new(module: &'m Module, found: &[Entry]) -> Self {
        let blamed: HashSet<_> = found.iter().filter_map(|it| it.details.op).collect();
        let mut describer = Self {
            module,
            names: HashMap::new(),
            entry_names: HashMap::new(),
            ops: HashMap::new(),
            lines: SourceLines::new(module, |op| blamed.contains(&op)),
        };
        for entry in module.globals().filter_map(EntryPoint::of) {
            let name = quote(&entry.name);
            describer.name(entry.function.id());
            let known = describer.names.entry(entry.function.id()).or_default();
            known.get_or_insert_with(|| name.clone());
            describer.entry_names.insert(entry.op.handle(), name);
        }
        describer
    }

    fn name(&mut self, id: Id) -> Option<String> {
        let look_up = || self.module.name(id).map(quote);
        self.names.entry(id).or_insert_with(look_up).clone()
    }

    fn function(&mut self, id: Function) -> Named<Function> {
        Named {
            id,
            name: self.name(id.id()),
        }
    }

    fn names(&mut self, texts: [&str; 2]) -> Vec<(Id, String)> {
        let mut names: Vec<(Id, String)> = Vec::new();
        for id in texts.into_iter().flat_map(mentioned_ids) {
            if names.len() < MAX_NAMES && names.iter().all(|(own, _)| *own != id) {
                let name = self.name(id).filter(|name| !name.is_empty());
                names.extend(name.map(|name| (id, name)));
            }
        }
        names
    }

    fn finding(&mut self, entry: Entry, options: &Options) -> Finding {
        let op = entry.op(self.module);
        let Entry { rule, details } = entry;
        let message = details
            .message
            .unwrap_or_else(|| as_message(rule.statement()));
        let assembly = op.map(|op| {
            self.ops
                .entry(op.handle())
                .or_insert_with(|| quote(op))
                .clone()
        });
        let is_error = options.pedantic || !rule.is_pedantic();
        let vuid = details.vuid.or(rule.default_vuid());
        let function = op.and_then(|op| op.parent_function());
        Finding {
            rule,
            severity: if is_error {
                Severity::Error
            } else {
                Severity::Warning
            },
            vuid: vuid.filter(|_| options.environment.is_vulkan()),
            names: self.names([&message, assembly.as_deref().unwrap_or_default()]),
            message,
            op: details.op.zip(assembly),
            function: function.map(|function| self.function(function.id())),
            location: op.and_then(|op| self.lines.of(op)),
            entry_point: details
                .entry_point
                .and_then(|op| self.entry_names.get(&op).cloned()),
            call: None,
            call_path: details
                .callers
                .iter()
                .rev()
                .map(|&id| self.function(id))
                .collect(),
        }
    }
}

/// Messages have no full stop, and no capital unless they start with a name such as `OpPhi`.
fn as_message(statement: &str) -> String {
    let mut message = String::from(statement.trim_end_matches('.'));
    let first_word = message.split(' ').next().unwrap_or_default();
    let is_name = first_word == "Vulkan" || first_word.chars().skip(1).any(|it| !it.is_lowercase());
    if let Some(initial) = message.get_mut(..1).filter(|_| !is_name) {
        initial.make_ascii_lowercase();
    }
    message
}
