//! Where each id is defined, and as what.

use crate::{
    Function, Id, Module, OpRef, Type,
    analysis::{IdTable, Node, TypeIndex, Types},
    op,
    spec::{Defines, Opcode, Trait},
};
use alloc::vec::Vec;
use core::num::NonZeroU32;

/// An op's place in the order of the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position(NonZeroU32);

/// Where an op stands.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub position: Position,
    /// The `OpFunction` that it comes after, until that function ends.
    pub function: Option<Position>,
    /// Its block's place in that function.
    pub block: Option<Node>,
}

impl Site {
    /// Before the first op.
    pub const START: Self = Self {
        position: Position(NonZeroU32::MIN),
        function: None,
        block: None,
    };

    /// Moves on to the next op. A function is not inside itself, so that others can call it.
    #[inline]
    pub fn advance(&mut self, previous: Opcode, next: Opcode) {
        if previous == Opcode::Function {
            self.function = Some(self.position);
        }
        self.position = Position(self.position.0.saturating_add(1));
        match next {
            Opcode::Function | Opcode::FunctionEnd => {
                self.function = None;
                self.block = None;
            }
            Opcode::Label if self.function.is_some() => {
                let next = |block: Node| Node::new(block.index() + 1);
                self.block = Some(self.block.map_or(Node::FIRST, next));
            }
            _ => {}
        }
    }
}

/// Every op with where it stands.
pub(super) fn sites(module: &Module) -> impl Iterator<Item = (OpRef<'_>, Site)> {
    let mut site = Site::START;
    let mut previous = Opcode::Nop;
    module.ops().map(move |op| {
        site.advance(previous, op.opcode());
        previous = op.opcode();
        (op, site)
    })
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    /// For a pointer type with a forward declaration, that of the declaration.
    pub site: Site,
    /// The type of a value; a type is its own.
    pub ty: TypeIndex,
    pub defines: Defines,
    /// Whether its type is, or holds, something that is no known type.
    pub is_obscure: bool,
    pub is_non_semantic: bool,
    pub opcode: Opcode,
}

#[inline]
pub(super) fn is_non_semantic(op: OpRef) -> bool {
    op.import().is_some_and(|import| import.non_semantic)
}

pub(super) struct Definitions {
    by_id: IdTable<Option<Definition>>,
    /// In the module's order.
    functions: Vec<(Position, Function)>,
    /// How many variables there are, local and global.
    pub variables: u32,
}

impl Definitions {
    pub fn new(module: &Module, types: &Types) -> Self {
        let mut by_id: IdTable<Option<Definition>> = IdTable::new(module);
        let mut functions = Vec::new();
        let mut declared_ahead = Vec::new();
        let mut variables = 0;
        for (op, site) in sites(module) {
            let (Some(info), Some(result)) = (op.info(), op.result()) else {
                let forward = op.cast::<op::TypeForwardPointer>();
                declared_ahead.extend(forward.map(|it| (it.pointer_type(), site)));
                continue;
            };
            let ty = match info.defines {
                Defines::Type => Some(Type(result.0)),
                Defines::Value => op.result_type(),
                _ => None,
            };
            let ty = ty.map(|ty| types.index(ty));
            let definition = Definition {
                site,
                ty: ty.unwrap_or_default(),
                defines: info.defines,
                is_obscure: ty.is_some_and(|ty| types.is_obscure(ty)),
                is_non_semantic: is_non_semantic(op),
                opcode: op.opcode(),
            };
            by_id[result] = Some(definition);
            variables += u32::from(info.is(Trait::Variable));
            if info.defines == Defines::Function {
                functions.push((site.position, Function(result.0)));
            }
        }
        for (pointer, site) in declared_ahead {
            if let Some(definition) = &mut by_id[pointer]
                && definition.defines == Defines::Type
            {
                definition.site.position = definition.site.position.min(site.position);
            }
        }
        Self {
            by_id,
            functions,
            variables,
        }
    }

    #[inline]
    pub fn get(&self, id: impl Into<Id>) -> Option<&Definition> {
        self.by_id[id].as_ref()
    }

    pub fn is_before_functions(&self, site: Site) -> bool {
        self.functions
            .first()
            .is_none_or(|(first, _)| site.position < *first)
    }

    /// The function that a site is in.
    pub fn function_at(&self, site: Site) -> Option<Function> {
        let found = self
            .functions
            .binary_search_by_key(&site.function?, |(at, _)| *at);
        Some(self.functions[found.ok()?].1)
    }
}
