//! Writing an op's custom form by its declared syntax.

use super::plan::{Plan, pointer};
use super::statement::{Statement, Successor};
use crate::mlir::enums::Enumeration;
use crate::mlir::interned::{Attr, AttrId, Type};
use crate::mlir::spell::Speller;
use crate::mlir::syntax::{Piece, Slot, Style};

impl Speller<'_> {
    /// Writes the op up to its region. `depth` is its indentation.
    pub(super) fn custom(&mut self, statement: &Statement, plan: &Plan, depth: usize) {
        let op = &statement.op;
        self.text("spirv.");
        self.text(op.name);
        let mut successors = statement.successors.iter();
        let others = || {
            op.attrs
                .iter()
                .filter(|attr| !plan.shown.contains(&&*attr.name))
        };
        for &piece in &plan.pieces {
            match *piece {
                Piece::Attrs if op.attrs.is_empty() => {}
                Piece::Attrs => self.attributes(" ", others(), ""),
                Piece::KeywordAttrs => self.attributes(" attributes ", others(), ""),
                Piece::Successor => successors
                    .next()
                    .into_iter()
                    .for_each(|it| self.successor(it)),
                Piece::Cases => self.cases(statement, depth),
                _ => self.piece(statement, piece),
            }
        }
    }

    #[inline]
    fn piece(&mut self, statement: &Statement, piece: &Piece) {
        let op = &statement.op;
        let operands = &statement.operands;
        let results = &statement.results;
        let from = |index: usize| operands.get(index..).unwrap_or_default();
        match *piece {
            Piece::Text(text) => self.text(text),
            Piece::Operand(index) => self.value(&operands[index]),
            Piece::Operands(index) => self.values(from(index)),
            Piece::Type(Slot::Operand(index)) => self.ty(operands[index].ty),
            Piece::Type(Slot::Operands(index)) => self.types_of(from(index)),
            Piece::Type(Slot::Result | Slot::Results) => self.types_of(results),
            Piece::Type(Slot::Pointee) => {
                if let Some((pointee, _)) = pointer(statement, self.interner, 0) {
                    self.ty(pointee);
                }
            }
            Piece::Class(index) => {
                let pointer = pointer(statement, self.interner, index);
                let class =
                    pointer.and_then(|(_, class)| Enumeration::storage_class().spell(class));
                self.string(class.unwrap_or_default().as_bytes());
            }
            Piece::ResultOrUnit => self.results(results.first().map(|it| it.ty).as_slice()),
            Piece::Attr(name, style) => op
                .attr(name)
                .into_iter()
                .for_each(|it| self.styled(it, style)),
            Piece::Constant => op
                .attr("value")
                .into_iter()
                .for_each(|it| self.constant(statement, it)),
            Piece::Signature => self.signature(statement),
            Piece::Wrapped => {
                if let Some(inner) = &statement.wrapped {
                    self.generic_head(inner, &[]);
                    self.generic_tail(inner);
                }
            }
            _ => {}
        }
    }

    fn styled(&mut self, value: AttrId, style: Style) {
        let interner = self.interner;
        let word = || interner.enumerant(value).unwrap_or_default();
        match (style, &interner[value]) {
            (Style::Implied, _) => {}
            (Style::Word | Style::Control, _) => self.text(word()),
            (Style::Quoted, _) => write!(self, "\"{}\"", word()),
            (Style::Angled, _) => write!(self, "<{}>", word()),
            (Style::Symbol, Attr::String(name)) => {
                self.text("@");
                self.name(name);
            }
            (Style::Int | Style::Ints, _) => self.commas(interner.items(value), |this, item| {
                write!(this, "{}", interner.word(item).unwrap_or_default() as i32);
            }),
            (Style::List, Attr::Array(items)) => self.commas(items.iter().copied(), Self::attr),
            _ => self.attr(value),
        }
    }

    fn constant(&mut self, statement: &Statement, value: AttrId) {
        self.attr(value);
        if self.interner.stated_type(value).is_none() {
            self.text(" : ");
            self.types_of(&statement.results);
        }
    }

    fn successor(&mut self, successor: &Successor) {
        self.label(successor.block);
        if !successor.args.is_empty() {
            self.text("(");
            self.values(&successor.args);
            self.text(" : ");
            self.types_of(&successor.args);
            self.text(")");
        }
    }

    fn cases(&mut self, statement: &Statement, depth: usize) {
        let literals = statement.op.literals(self.interner);
        let labels = [None].into_iter().chain(literals.iter().map(Some));
        for (literal, successor) in labels.zip(&statement.successors) {
            self.text(if literal.is_some() { ",\n" } else { "\n" });
            self.indent(depth + 1);
            match literal {
                Some(&bits) => self.literal(bits, statement.operands[0].ty),
                None => self.text("default"),
            }
            self.text(": ");
            self.successor(successor);
        }
        self.text("\n");
        self.indent(depth);
    }

    fn signature(&mut self, statement: &Statement) {
        let interner = self.interner;
        let op = &statement.op;
        let Some(&Attr::Type(ty)) = op.attr("function_type").map(|ty| &interner[ty]) else {
            return;
        };
        let Type::Function(inputs, results) = &interner[ty] else {
            return;
        };
        let dicts = op
            .attr("arg_attrs")
            .map(|dicts| interner.items(dicts))
            .unwrap_or_default();
        self.text("(");
        self.commas(inputs.iter().enumerate(), |this, (index, &ty)| {
            if let Some(argument) = statement.arguments.get(index) {
                this.value(argument);
                this.text(": ");
            }
            this.ty(ty);
            let has_entries = |&&dict: &&AttrId| interner[dict] != Attr::Dict(Default::default());
            if let Some(&dict) = dicts.get(index).filter(has_entries) {
                this.text(" ");
                this.spell_attr(dict);
            }
        });
        self.text(")");
        if !results.is_empty() {
            self.text(" -> ");
            self.results(results);
        }
    }
}
