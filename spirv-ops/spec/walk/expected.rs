//! Which operand comes next. This serves text as well as words.

use crate::spec::{
    Count, Import, KindInfo, OpInfo, OperandInfo, OperandKind, Role,
    tables::{many, one},
};

const RESULT: &[OperandInfo] = &[
    one("result type", OperandKind::ResultType),
    one("result", OperandKind::Result),
];
const ANY_IDS: &[OperandInfo] = &[many("arguments", OperandKind::Id(Role::Any))];

/// The operand that comes next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Next {
    pub kind: OperandKind,
    pub name: &'static str,
    /// Whether the instruction cannot end here.
    pub required: bool,
    /// Its place among the op's operands; `None` for the result, parameters and second halves.
    pub index: Option<u8>,
}

/// The operands that an instruction still expects. It never ends while an operand may repeat.
#[derive(Clone, Debug)]
pub(crate) struct Expected {
    operands: &'static [OperandInfo],
    index: usize,
    /// These come before the remaining `operands`.
    parameters: &'static [OperandInfo],
    /// Mask bits whose parameters come after `parameters`.
    bits: Option<(&'static KindInfo, u32)>,
    second: Option<(OperandKind, &'static str)>,
    /// These come after `operands`.
    extra: &'static [OperandInfo],
}

impl Expected {
    /// The operands of a core op, starting with its result type and result.
    #[inline]
    pub fn new(op: &'static OpInfo) -> Self {
        let parameters = &RESULT[2 - op.defines.words()..];
        Self {
            operands: op.operands,
            index: 0,
            parameters,
            bits: None,
            second: None,
            extra: &[],
        }
    }

    /// Passes the result and so many operands.
    #[inline]
    pub fn skip_to(&mut self, index: usize) {
        self.parameters = &[];
        self.index = index;
    }

    /// Expects the parameters of the enumerant just read. False if the grammar does not know all of
    /// it.
    #[inline]
    pub fn enter_enumerant(&mut self, kind: &'static KindInfo, value: u32) -> bool {
        if kind.is_mask {
            let with_parameters = value & !(kind.plain as u32) & kind.known as u32;
            if with_parameters != 0 {
                self.bits = Some((kind, with_parameters));
            }
            return value & !(kind.known as u32) == 0;
        }
        let Some(enumerant) = kind.enumerant(value) else {
            return false;
        };
        // An enumerant that is itself a parameter has none, and must not end the list that it
        // stands in.
        if kind.has_parameters {
            self.parameters = enumerant.parameters;
        }
        true
    }

    /// Expects the operands of the op nested in `OpSpecConstantOp`.
    pub fn enter_op(&mut self, op: &'static OpInfo) {
        self.operands = op.operands;
        self.index = 0;
    }

    /// Expects the operands of an extended op. False if nothing is known of them.
    pub fn enter_extended(&mut self, import: Import, op: Option<&'static OpInfo>) -> bool {
        self.operands = op.map_or(&[], |op| op.operands);
        self.index = 0;
        if import.non_semantic {
            self.extra = ANY_IDS;
        }
        op.is_some() || import.non_semantic
    }
}

impl Iterator for Expected {
    type Item = Next;

    // Returned through memory, a `Next` stalls the loops that read it.
    #[inline(always)]
    fn next(&mut self) -> Option<Next> {
        if let Some((kind, name)) = self.second.take() {
            return Some(Next {
                kind,
                name,
                required: true,
                index: None,
            });
        }
        if self.parameters.is_empty()
            && let Some((kind, bits)) = self.bits
        {
            let lowest = bits & bits.wrapping_neg();
            self.parameters = kind.enumerant(lowest).map_or(&[], |bit| bit.parameters);
            self.bits = (bits != lowest).then_some((kind, bits ^ lowest));
        }
        let (info, index) = match self.parameters {
            [info, rest @ ..] => {
                if info.count != Count::Any {
                    self.parameters = rest;
                }
                (info, None)
            }
            [] => {
                let Some(info) = self.operands.get(self.index) else {
                    let info = self.extra.first()?;
                    return Some(Next {
                        kind: info.kind,
                        name: info.name,
                        required: false,
                        index: None,
                    });
                };
                let index = self.index as u8;
                self.index += usize::from(info.count != Count::Any);
                (info, Some(index))
            }
        };
        self.second = info.second.map(|kind| (kind, info.name));
        Some(Next {
            kind: info.kind,
            name: info.name,
            required: info.count == Count::One,
            index,
        })
    }
}
