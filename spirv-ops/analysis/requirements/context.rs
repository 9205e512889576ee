//! What the rules are given: facts to read, and a list of needs to add to.

use super::{
    facts::Facts,
    need::{Demand, Extensions, Need, Requirement},
    vce::Vce,
};
use crate::{
    Function, OpRef, Value,
    analysis::{Analyses, Ty, environment::Environment},
    spec::{Capability, MemoryModel},
};
use alloc::vec::Vec;
use hashbrown::HashSet;

/// Which needs are wanted.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// All of them.
    Deduce,
    /// Those that the environment enforces, and that the declared triple does not meet.
    Verify(&'a Vce, Environment),
}

/// A need that only some environments have.
pub(super) type ClientNeed<'m> = (Need<'m>, fn(Environment) -> bool);

/// Adds the needs of one op.
pub(super) type Rule = for<'a, 'm> fn(&mut Context<'a, 'm>, OpRef<'m>);

pub(super) struct Context<'a, 'm> {
    pub facts: Facts<'a, 'm>,
    pub purpose: Purpose<'a>,
    /// The last function that began.
    pub function: Option<Function>,
    pub needs: Vec<Need<'m>>,
    pub client_needs: Vec<ClientNeed<'m>>,
    seen: HashSet<(Demand, Extensions, bool)>,
}

impl<'a, 'm> Context<'a, 'm> {
    pub fn new(analyses: &'a Analyses<'m>, purpose: Purpose<'a>) -> Self {
        Self {
            facts: Facts::new(analyses),
            purpose,
            function: None,
            needs: Vec::new(),
            client_needs: Vec::new(),
            seen: HashSet::new(),
        }
    }

    pub fn is_deducing(&self) -> bool {
        matches!(self.purpose, Purpose::Deduce)
    }

    /// Whether the module is being verified for Vulkan.
    pub fn verifies_vulkan(&self) -> bool {
        matches!(self.purpose, Purpose::Verify(_, environment) if environment.is_vulkan())
    }

    /// Whether the module is being verified, and has the capability.
    pub fn is_verified_with(&self, capability: Capability) -> bool {
        matches!(self.purpose, Purpose::Verify(declared, _) if declared.enables(capability))
    }

    pub fn is_kernel(&self) -> bool {
        self.facts.memory_model() == MemoryModel::OpenCL
    }

    /// Whether the module has `Shader`, or will have it.
    pub fn is_shader(&self) -> bool {
        match self.purpose {
            Purpose::Deduce => {
                !self.is_kernel() || self.facts.declared.contains(&Capability::Shader)
            }
            Purpose::Verify(declared, _) => declared.enables(Capability::Shader),
        }
    }

    pub fn type_of(&self, value: Value) -> Ty<'m> {
        self.facts.types().of(value)
    }

    /// The type of the op's result, or the type that it declares.
    pub fn result_type(&self, op: OpRef<'m>) -> Option<Ty<'m>> {
        Some(self.facts.type_or_type_of(op.result()?))
    }

    /// Records the needs that are wanted, each at the first op that has it.
    pub fn add(&mut self, op: OpRef<'m>, requirement: Requirement) {
        let only_in = requirement.only_in;
        for need in requirement.at(op) {
            if let Purpose::Verify(declared, environment) = self.purpose {
                let applies = only_in.is_none_or(|has_it| has_it(environment));
                if !requirement.is_enforced || !applies || need.is_met_by(declared) {
                    continue;
                }
            }
            if self
                .seen
                .insert((need.demand, need.waivers, only_in.is_some()))
            {
                match only_in.filter(|_| self.is_deducing()) {
                    Some(only_in) => self.client_needs.push((need, only_in)),
                    None => self.needs.push(need),
                }
            }
        }
    }
}
