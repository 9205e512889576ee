//! The one pass over a module that finds its needs.

use super::{
    context::{ClientNeed, Context, Purpose, Rule},
    declared::{companion_of_capability, need_of_capability, need_of_extension},
    grammar::{self, Operands},
    need::Need,
    rules::{self, NarrowValues},
    tables::{self, Extension},
    vce::{Declared, declarations},
};
use crate::{
    Module, OpRef,
    analysis::{Analyses, environment::Environment},
    op,
    spec::{OpInfo, Opcode},
};
use alloc::{vec, vec::Vec};
use core::{num::NonZeroU16, ops::Range};
use hashbrown::HashMap;

/// Everything that a module's ops need, whatever it declares.
///
/// ```
/// use spirv_ops::{Module, analysis::{Requirements, Target}};
///
/// fn explain(module: &Module) -> Result<(), spirv_ops::Error> {
///     let requirements = Requirements::new(module);
///     for need in requirements.needs() {
///         println!("{}: {need}", need.op());
///     }
///     println!("{}", requirements.deduce(&Target::default())?.vce());
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Requirements<'m> {
    pub(super) module: &'m Module,
    needs: Vec<Need<'m>>,
    pub(super) client_needs: Vec<ClientNeed<'m>>,
    /// The module holds something that the grammar does not describe, and that may need anything.
    pub(super) has_unknowns: bool,
}

impl<'m> Requirements<'m> {
    /// Reads the whole module once.
    pub fn new(module: &'m Module) -> Self {
        Self::of(&Analyses::new(module))
    }

    /// The same, for a caller that has the model already.
    pub fn of(analyses: &Analyses<'m>) -> Self {
        let module = analyses.module;
        let scan = Scan::run(Context::new(analyses, Purpose::Deduce));
        Self {
            module,
            needs: scan.cx.needs,
            client_needs: scan.cx.client_needs,
            has_unknowns: module.may_be_opaque() || scan.operands.has_unknowns,
        }
    }

    /// Each distinct need that holds in every environment, with the first op that has it, in the
    /// module's order.
    pub fn needs(&self) -> &[Need<'m>] {
        &self.needs
    }
}

impl<'m> Analyses<'m> {
    /// The needs that the environment enforces, and that the module's own triple does not meet.
    pub fn unmet_needs(&self, environment: Environment) -> Vec<Need<'m>> {
        let declared = self.vce();
        // spirv-val has no list of capabilities for this one, and modules rely on that.
        let client = match environment {
            Environment::VULKAN_1_1_SPV_1_4 => Environment::UNIVERSAL,
            other => other,
        };
        let mut needs = Vec::new();
        for (op, declaration) in declarations(self.module) {
            match declaration {
                Declared::Capability(capability) => {
                    needs.extend(need_of_capability(op, capability, client));
                    needs.extend(companion_of_capability(op, capability, client));
                }
                Declared::Extension(name) if Extension::facts(&name).enforced => {
                    needs.extend(need_of_extension(op, &name, declared));
                }
                Declared::Extension(_) => {}
            }
        }
        needs.retain(|need| !need.is_met_by(declared));
        let cx = Context::new(self, Purpose::Verify(declared, environment));
        needs.extend(Scan::run(cx).cx.needs);
        needs
    }
}

/// Opcodes below this are indexed, and the few above it are hashed.
const COMMON_OPCODES: usize = 512;
/// How many runs of operands are remembered.
const RECENT_OPERANDS: usize = 64;

/// What is to be done for each further op of a kind, once the first has been seen.
#[derive(Clone, Default)]
struct Visit {
    /// Places in [`Scan::rules`].
    rules: Range<u16>,
    /// The word at which the operands start that can have needs.
    operands: Option<NonZeroU16>,
}

struct Scan<'a, 'm> {
    cx: Context<'a, 'm>,
    operands: Operands,
    common_visits: Vec<Option<Visit>>,
    /// By [`OpInfo::key`].
    other_visits: HashMap<u32, Visit>,
    rules: Vec<Rule>,
    /// Operands, such as `Aligned 4`, that can add no further need to an op of this key.
    settled: [(u32, &'m [u32]); RECENT_OPERANDS],
}

impl<'a, 'm> Scan<'a, 'm> {
    fn run(cx: Context<'a, 'm>) -> Self {
        let mut narrow = NarrowValues::new(&cx);
        let mut scan = Self {
            cx,
            operands: Operands::default(),
            common_visits: vec![None; COMMON_OPCODES],
            other_visits: HashMap::new(),
            rules: Vec::new(),
            settled: [(0, &[]); RECENT_OPERANDS],
        };
        for op in scan.cx.facts.module.ops() {
            let opcode = op.opcode();
            match scan.common_visits.get(usize::from(opcode.get())) {
                Some(Some(visit)) => scan.follow(visit.clone(), op, opcode.get().into()),
                _ => op.info().into_iter().for_each(|info| scan.visit(op, info)),
            }
            if opcode.is_ext_inst() {
                scan.visit_extended(op);
            }
            narrow.visit(&mut scan.cx, op);
        }
        scan
    }

    fn visit_extended(&mut self, op: OpRef<'m>) {
        match op.extended_info() {
            Some(info) => self.visit(op, info),
            None => self.operands.has_unknowns |= !op.import().is_some_and(|it| it.non_semantic),
        }
    }

    fn visit(&mut self, op: OpRef<'m>, info: &'static OpInfo) {
        let key = info.key();
        let visit = self.other_visits.get(&key).cloned().unwrap_or_else(|| {
            let visit = self.first_visit(op, info);
            match self.common_visits.get_mut(key as usize) {
                Some(slot) => *slot = Some(visit.clone()),
                None => self.other_visits.extend([(key, visit.clone())]),
            }
            visit
        });
        self.follow(visit, op, key);
    }

    /// Adds what every op of this kind needs.
    #[cold]
    fn first_visit(&mut self, op: OpRef<'m>, info: &'static OpInfo) -> Visit {
        grammar::add_op(&mut self.cx, op, info, true);
        let start = self.rules.len() as u16;
        let rows = tables::rows_of_op(info);
        match (rows.has_conditions(), info.set()) {
            (false, _) => grammar::add_rows(&mut self.cx, op, rows, false),
            (true, None) => self.rules.push(|cx, op| rows_of(cx, op, op.info())),
            (true, Some(_)) => self
                .rules
                .push(|cx, op| rows_of(cx, op, op.extended_info())),
        }
        if info.set().is_none() {
            if op.opcode() == Opcode::Function {
                self.rules
                    .push(|cx, op| cx.function = op.cast().map(|it: op::Function| it.result()));
            }
            self.rules.extend(rules::of(&self.cx, op.opcode()));
        }
        // An extended op's own operands follow its set and its number.
        let header = 1
            + op.info().map_or(0, |own| own.defines.words())
            + 2 * usize::from(info.set().is_some());
        let operands = grammar::plain_operands(info).map(|plain| (header + plain) as u16);
        Visit {
            rules: start..self.rules.len() as u16,
            operands: operands.and_then(NonZeroU16::new),
        }
    }

    #[inline]
    fn follow(&mut self, visit: Visit, op: OpRef<'m>, key: u32) {
        if let Some(start) = visit.operands
            && let Some(rest @ [first, ..]) = op.words().get(usize::from(start.get())..)
        {
            let mixed = key ^ first << 8 ^ rest[rest.len() - 1] << 16;
            let slot = (mixed.wrapping_mul(0x9e37_79b1) >> 24) as usize % RECENT_OPERANDS;
            let (own_key, own) = self.settled[slot];
            let is_settled = own_key == key && own.iter().eq(rest);
            if !is_settled && !self.operands.add(&mut self.cx, op) {
                self.settled[slot] = (key, rest);
            }
        }
        for place in visit.rules {
            self.rules[usize::from(place)](&mut self.cx, op);
        }
    }
}

fn rows_of<'m>(cx: &mut Context<'_, 'm>, op: OpRef<'m>, info: Option<&'static OpInfo>) {
    if let Some(info) = info {
        grammar::add_rows(cx, op, tables::rows_of_op(info), false);
    }
}
