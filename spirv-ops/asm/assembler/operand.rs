//! Reading one operand that is no id.

use super::{Assembler, Result, text_of};
use crate::{
    asm::{
        lexer::{Kind, Token},
        literal,
        mistakes::{Mistake, op_names, quote},
    },
    spec::{
        EnumerantInfo, KindId, KindInfo, OpInfo, OperandKind, SetInfo,
        number::NumberType,
        walk::{Context, Expected, spec_op},
    },
};
use alloc::format;

impl<'t> Assembler<'t> {
    /// Reads an operand, and tells whether the grammar knows what follows it.
    pub(super) fn operand(
        &mut self,
        token: Token<'t>,
        kind: OperandKind,
        expected: &mut Expected,
    ) -> Result<bool> {
        match kind {
            OperandKind::Integer => self.number(token, literal::WORD)?,
            OperandKind::Float => self.number(token, literal::FLOAT)?,
            OperandKind::String => self.string(token)?,
            OperandKind::Number | OperandKind::Case => {
                self.typed_number(token, kind == OperandKind::Case)?
            }
            OperandKind::Enum(kind) => {
                let value = self.enumerant(token, kind)?;
                self.words.push(value);
                expected.enter_enumerant(kind.info(), value);
            }
            OperandKind::ExtInstruction => return self.extended_op(token, expected),
            OperandKind::SpecOpcode => {
                let names = op_names().map(|name| name.trim_start_matches("Op"));
                let op = OpInfo::named(&format!("Op{}", text_of(token.text)))
                    .ok_or_else(|| Mistake::unknown("operation", token.at, token.text, names))?;
                expected
                    .enter_op(spec_op(op.number()).map_err(|cause| Mistake::new(token.at, cause))?);
                self.words.push(op.number());
            }
            _ => return Err(Mistake::not_an_id(token)),
        }
        Ok(true)
    }

    pub(super) fn number(&mut self, token: Token<'_>, ty: NumberType) -> Result {
        literal::number(&mut self.words, token.text, ty)
            .map_err(|unfit| Mistake::literal(unfit, token, Some(ty)))
    }

    fn string(&mut self, token: Token<'_>) -> Result {
        literal::string(&mut self.words, token.text)
            .map_err(|unfit| Mistake::literal(unfit, token, None))
    }

    /// A constant's value, or a switch's case.
    fn typed_number(&mut self, token: Token<'_>, is_case: bool) -> Result {
        let id = self.words[self.start + 1];
        let type_id = if is_case {
            self.scope.type_id_of(id).unwrap_or(id)
        } else {
            id
        };
        let what = match self.scope.number_type(type_id) {
            Some(ty) if !is_case || (type_id != id && matches!(ty, NumberType::Int { .. })) => {
                return self.number(token, ty);
            }
            _ if self.spoilt.contains(&type_id) => return Ok(()),
            _ if is_case => "the selector must be an integer that is defined above",
            _ => "the result type must be an integer or float type that is declared above",
        };
        Err(Mistake::new(
            token.at,
            format_args!("cannot read {}: {what}", quote(token.text)),
        ))
    }

    fn extended_op(&mut self, token: Token<'_>, expected: &mut Expected) -> Result<bool> {
        let id = self.words[self.words.len() - 1];
        let Some(import) = self.scope.import(id) else {
            self.skip_operands();
            let message =
                "the operand before this one must be the result of an OpExtInstImport above";
            return if self.spoilt.contains(&id) {
                Ok(false)
            } else {
                Err(Mistake::new(token.at, message))
            };
        };
        let op = import.set.and_then(|set| set.named(text_of(token.text)));
        match (op, import.set) {
            (Some(op), _) => self.words.push(op.number()),
            (None, set)
                if token.text[0].is_ascii_digit() && (import.non_semantic || set.is_none()) =>
            {
                self.number(token, literal::WORD)?;
            }
            (None, Some(set)) => {
                let names = set.ops().iter().flat_map(OpInfo::names);
                return Err(Mistake::unknown(
                    format_args!("{} instruction", set.name()),
                    token.at,
                    token.text,
                    names,
                ));
            }
            (None, None) => {
                let has_it = |set: &&SetInfo| set.named(text_of(token.text)).is_some();
                let hint = SetInfo::all()
                    .iter()
                    .find(has_it)
                    .map(|set| format!(" (is \"{}\" meant?)", set.name()));
                let what = format!(
                    "a number, since the imported set is unknown{}",
                    hint.unwrap_or_default()
                );
                return Err(Mistake::expected(what, token));
            }
        }
        Ok(expected.enter_extended(import, op))
    }

    pub(super) fn raw_operands(&mut self) -> Result {
        while !self.lexer.next.ends_instruction() {
            let token = self.lexer.take();
            self.raw_operand(token)?;
        }
        Ok(())
    }

    /// An operand that is what it looks like.
    pub(super) fn raw_operand(&mut self, token: Token<'t>) -> Result {
        match token.text {
            _ if token.kind == Kind::Id => self.id(token),
            [b'!', text @ ..] => self.number(
                Token {
                    text,
                    at: token.at + 1,
                    ..token
                },
                literal::WORD,
            )?,
            [b'"', ..] => self.string(token)?,
            [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => {
                self.number(token, literal::apparent_type(token.text))?
            }
            _ => {
                return Err(Mistake::expected(
                    "a number, a string or an id among raw words",
                    token,
                ));
            }
        }
        Ok(())
    }

    fn enumerant(&mut self, token: Token<'_>, kind: KindId) -> Result<u32> {
        let Some(word) = self.lexer.short_word(token) else {
            return enumerant(token, kind.info());
        };
        match self.recent_enumerants.slot(word) {
            Some((own, value)) if *own == kind => Ok(*value),
            recent => Ok(recent.insert((kind, enumerant(token, kind.info())?)).1),
        }
    }
}

/// The value of an enumerant's name, or of a mask's names joined by `|`.
fn enumerant(token: Token<'_>, kind: &'static KindInfo) -> Result<u32> {
    let mut value = 0;
    let mut at = token.at;
    for name in token.text.split(|&byte| kind.is_mask && byte == b'|') {
        let Some(found) = kind.named(text_of(name)) else {
            return Err(match name {
                [] | [b'%' | b'"' | b'|', ..] => {
                    Mistake::expected(format_args!("a name from {}", kind.name), token)
                }
                _ if literal::magnitude(name).is_some() => Mistake::expected(
                    format_args!("a name from {}, or `!` before a number", kind.name),
                    token,
                ),
                _ => Mistake::unknown(
                    kind.name,
                    at,
                    name,
                    kind.enumerants.iter().flat_map(EnumerantInfo::names),
                ),
            });
        };
        value |= found.value;
        at += name.len() + 1;
    }
    Ok(value)
}
