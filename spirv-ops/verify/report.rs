//! Collecting faults, and turning them into findings.

use super::{
    category::Category,
    fault::Fault,
    findings::{Finding, Named},
    options::Options,
    rule::Rule,
    source_lines::SourceLines,
};
use crate::{
    Function, Id, Module, Op, OpRef,
    analysis::{EntryPoint, quote},
    diagnostic::Severity,
};
use alloc::{string::String, vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

/// How many named ids a finding lists.
const MAX_NAMES: usize = 8;

/// A fault with the rule that it breaks.
pub(super) struct Breach {
    rule: &'static Rule,
    fault: Fault,
}

/// The verdict of a step that decides several rules.
pub(super) type Judgement = Result<(), Breach>;

impl Fault {
    pub fn of(self, rule: &'static Rule) -> Breach {
        Breach { rule, fault: self }
    }
}

/// Returns a breach of the rule unless the condition holds.
macro_rules! require {
    ($condition:expr, $rule:expr $(, $($message:tt)+)?) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::fault::fault!($($($message)+)?).of($rule));
        }
    };
}
pub(super) use require;

/// The breaches so far.
#[derive(Default)]
pub(super) struct Report(Vec<Breach>);

impl Report {
    #[cold]
    pub fn add(&mut self, op: OpRef, mut breach: Breach) {
        breach.fault.0.op.get_or_insert(op.handle());
        self.0.push(breach);
    }

    #[cold]
    pub fn add_to_module(&mut self, breach: Breach) {
        self.0.push(breach);
    }

    /// Whether the judgement is a pass.
    #[inline]
    pub fn check(&mut self, op: OpRef, judgement: Judgement) -> bool {
        judgement.map_err(|breach| self.add(op, breach)).is_ok()
    }

    pub fn into_findings(self, module: &Module, options: &Options) -> Vec<Finding> {
        let mut breaches = self.0;
        if breaches.is_empty() {
            return Vec::new();
        }
        sort(module, &mut breaches);
        drop_repeats(&mut breaches);
        drop_consequences(module, &mut breaches);
        let mut describer = Describer::new(module, &breaches);
        let describe = |breach| describer.finding(breach, options);
        breaches.into_iter().map(describe).collect()
    }
}

impl Breach {
    fn op<'m>(&self, module: &'m Module) -> Option<OpRef<'m>> {
        module.op(self.fault.0.op?).ok()
    }

    fn message(&self) -> &str {
        self.fault.0.message.as_deref().unwrap_or_default()
    }
}

fn sort(module: &Module, breaches: &mut [Breach]) {
    let mut positions = vec![0; module.op_capacity()];
    for (position, op) in module.ops().enumerate() {
        positions[op.index() as usize] = position as u32;
    }
    breaches
        .sort_by_cached_key(|breach| breach.op(module).map(|op| positions[op.index() as usize]));
}

/// Several variables or entry points may lead a rule to one fault.
fn drop_repeats(breaches: &mut Vec<Breach>) {
    let mut seen = HashSet::new();
    breaches.retain(|it| seen.insert((it.fault.0.op, it.rule.id(), it.fault.0.message.clone())));
}

/// Once an op's types are wrong, what others say of its result is no news.
fn drop_consequences(module: &Module, breaches: &mut Vec<Breach>) {
    let mut suspects = HashSet::new();
    breaches.retain(|breach| {
        let result = breach.op(module).and_then(|op| op.result());
        let is_about_types = matches!(breach.rule.category(), Category::Types | Category::Memory);
        let is_suspect = |id: Id| Some(id) != result && suspects.contains(&id);
        if is_about_types && mentioned_ids(breach.message()).any(is_suspect) {
            return false;
        }
        if breach.rule.category() == Category::Types && !breach.rule.is_pedantic() {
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
    fn new(module: &'m Module, breaches: &[Breach]) -> Self {
        let blamed: HashSet<_> = breaches.iter().filter_map(|it| it.fault.0.op).collect();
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

    fn finding(&mut self, breach: Breach, options: &Options) -> Finding {
        let op = breach.op(self.module);
        let Breach { rule, fault } = breach;
        let details = *fault.0;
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
