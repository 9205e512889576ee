//! The words of the op definitions, as enums. The generator defines them.

include!(concat!(env!("OUT_DIR"), "/vocabulary.rs"));

impl Role {
    /// Whether the id is only described, not used.
    pub(crate) fn is_target(self) -> bool {
        matches!(self, Self::Target | Self::MemberTarget)
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Value | Self::Scope | Self::Semantics => "value",
            Self::Type | Self::MemberTarget => "type",
            Self::Block => "block",
            Self::Function => "function",
            Self::Any => "operand",
            Self::Target => "target",
        }
    }
}
