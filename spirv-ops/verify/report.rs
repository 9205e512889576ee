//! Collecting what rules find, and describing it.

use super::{
    category::Category,
    context::Context,
    findings::{Finding, Named},
    outcome::{Details, Outcome, RawFinding},
    rule::Rule,
    source_lines::SourceLines,
};
use crate::{
    Function, Id, Module, Op, OpRef, Type,
    analysis::quote,
    diagnostic::Severity,
    limits::{MAX_ERRORS, MAX_FINDINGS},
};
use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// How many named ids a finding lists.
const MAX_NAMES: usize = 8;

/// The findings so far, each with its rule.
#[derive(Default)]
pub(super) struct Report {
    entries: Vec<Entry>,
    /// Those of rules that are errors under any options.
    errors: usize,
}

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
        self.errors += usize::from(!rule.is_pedantic());
        self.entries.push(Entry { rule, details });
    }

    /// Whether so much is wrong that checking can stop.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    /// Whether the outcome is a pass.
    #[inline]
    pub fn check(&mut self, op: OpRef, outcome: Outcome) -> bool {
        outcome.map_err(|finding| self.add(op, finding)).is_ok()
    }

    pub fn into_findings(self, cx: &Context) -> Vec<Finding> {
        let mut found = self.entries;
        if found.is_empty() {
            return Vec::new();
        }
        sort(cx.module, &mut found);
        drop_repeats(&mut found);
        drop_consequences(cx.module, &mut found);
        let mut errors = 0;
        let mut warnings = 0;
        found.retain(|entry| {
            let count = if entry.severity(cx) == Severity::Error {
                &mut errors
            } else {
                &mut warnings
            };
            *count += 1;
            *count <= MAX_FINDINGS
        });
        let mut describer = Describer::new(cx, &found);
        let mut findings: Vec<_> = found.into_iter().map(|it| describer.finding(it)).collect();
        for (severity, count) in [(Severity::Error, errors), (Severity::Warning, warnings)] {
            if let Some(last) = findings.iter_mut().rfind(|it| it.severity == severity) {
                last.unlisted = count.saturating_sub(MAX_FINDINGS);
            }
        }
        findings
    }
}

impl Entry {
    fn op<'m>(&self, module: &'m Module) -> Option<OpRef<'m>> {
        module.op(self.details.op?).ok()
    }

    fn severity(&self, cx: &Context) -> Severity {
        if cx.options.pedantic || !self.rule.is_pedantic() {
            Severity::Error
        } else {
            Severity::Warning
        }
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
    found.retain(|Entry { rule, details }| {
        seen.insert((
            details.op,
            details.member,
            rule.id(),
            details.message.clone(),
        ))
    });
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
struct Describer<'c, 'm> {
    cx: &'c Context<'m>,
    names: HashMap<Id, Option<String>>,
    entry_names: HashMap<Op, String>,
    ops: HashMap<Op, String>,
    lines: SourceLines<'c, 'm>,
}

impl<'c, 'm> Describer<'c, 'm> {
    fn new(cx: &'c Context<'m>, found: &[Entry]) -> Self {
        let blamed: HashSet<_> = found.iter().filter_map(|it| it.details.op).collect();
        let mut describer = Self {
            cx,
            names: HashMap::new(),
            entry_names: HashMap::new(),
            ops: HashMap::new(),
            lines: SourceLines::new(cx, |op| blamed.contains(&op)),
        };
        for entry in cx.entry_points().all() {
            let name = quote(&entry.name);
            describer.name(entry.function.id());
            let known = describer.names.entry(entry.function.id()).or_default();
            known.get_or_insert_with(|| name.clone());
            describer.entry_names.insert(entry.op.handle(), name);
        }
        describer
    }

    fn name(&mut self, id: Id) -> Option<String> {
        let look_up = || self.cx.module.name(id).map(quote);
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

    fn member(&self, structure: Id, index: u32) -> Named<u32> {
        let own = self.cx.module.member_name(Type(structure.0), index);
        let debug = || {
            self.lines
                .declarations
                .of(structure, Some(index))?
                .text("name")
        };
        Named {
            id: index,
            name: own
                .filter(|name| !name.is_empty())
                .or_else(debug)
                .map(quote),
        }
    }

    fn finding(&mut self, entry: Entry) -> Finding {
        let op = entry.op(self.cx.module);
        let severity = entry.severity(self.cx);
        let Entry { rule, details } = entry;
        let mut message = details
            .message
            .unwrap_or_else(|| as_message(rule.statement()));
        let assembly = op.map(|op| {
            self.ops
                .entry(op.handle())
                .or_insert_with(|| quote(op))
                .clone()
        });
        let names = self.names([&message, assembly.as_deref().unwrap_or_default()]);
        let member = op
            .and_then(|op| op.result())
            .zip(details.member)
            .map(|(structure, index)| self.member(structure, index));
        match &member {
            Some(Named {
                id,
                name: Some(name),
            }) => message = format!("member {id} \"{name}\": {message}"),
            Some(Named { id, name: None }) => message = format!("member {id}: {message}"),
            None => {}
        }
        let vuid = details.vuid.or(rule.default_vuid());
        let function = op.and_then(|op| op.parent_function());
        Finding {
            rule,
            severity,
            vuid: vuid.filter(|_| self.cx.is_vulkan()),
            names,
            member,
            unlisted: 0,
            message,
            op: details.op.zip(assembly),
            function: function.map(|function| self.function(function.id())),
            location: op.and_then(|op| self.lines.of(op, details.member)),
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
