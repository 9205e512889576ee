//! The words that definitions use of every op. The library's enums are generated from these lists.

/// A word, and what it means.
pub(crate) type Word = (&'static str, &'static str);

pub(crate) const TRAITS: &[Word] = &[
    ("atomic", "Accesses memory atomically."),
    (
        "calls_shader",
        "Runs other shaders, and passes them any payload that it names.",
    ),
    (
        "chain",
        "An access chain: any base type, the base, any element, and then the indexes.",
    ),
    (
        "compares_depth",
        "Samples an image by comparing it with a reference depth.",
    ),
    ("constant", "A constant or a specialization constant."),
    ("continued", "Carries further operands of the op before it."),
    ("debug", "Has no effect on what the module computes."),
    ("decorates", "Spells out a decoration of an id or a member."),
    (
        "descriptor",
        "A type whose values are handles of resources, such as images.",
    ),
    ("distinct", "Two with equal operands are still two things."),
    ("local", "Global by section, but allowed in a function too."),
    ("location", "Starts or ends a source location."),
    ("merge", "Declares a selection or a loop."),
    ("specialization", "A specialization constant."),
    ("terminator", "Ends a block."),
    ("type", "Declares a type."),
    ("variable", "Declares a variable."),
    (
        "variable_pointer",
        "A logical pointer that it gives is a variable pointer.",
    ),
];

/// In the order that a module has them.
pub(crate) const SECTIONS: &[Word] = &[
    ("capability", "Capabilities."),
    ("extension", "Extensions."),
    ("import", "Imports of extended sets."),
    ("memory_model", "The memory model."),
    ("addressing_mode", "How samplers and images are addressed."),
    ("entry_point", "Entry points."),
    ("execution_mode", "Execution modes."),
    ("source", "Strings and source text."),
    ("name", "Names of ids and members."),
    ("processed", "The processes that were applied."),
    ("annotation", "Decorations."),
    ("global", "Types, constants and global variables."),
    ("function", "Functions and what they hold."),
    ("graph", "Graphs."),
];

pub(crate) fn words(vocabulary: &[Word]) -> Vec<&'static str> {
    vocabulary.iter().map(|(word, _)| *word).collect()
}

/// What an id operand refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Value,
    Type,
    Block,
    Function,
    Any,
    Scope,
    Semantics,
    Target,
    MemberTarget,
}

impl Role {
    pub const ALL: [Self; 9] = [
        Self::Value,
        Self::Type,
        Self::Block,
        Self::Function,
        Self::Any,
        Self::Scope,
        Self::Semantics,
        Self::Target,
        Self::MemberTarget,
    ];

    pub fn word(self) -> Word {
        match self {
            Self::Value => ("value", "A value."),
            Self::Type => ("type", "A type."),
            Self::Block => ("block", "A block."),
            Self::Function => ("function", "A function."),
            Self::Any => ("any", "Any id."),
            Self::Scope => ("scope", "A value that holds a scope."),
            Self::Semantics => ("semantics", "A value that holds memory semantics."),
            Self::Target => ("target", "What a name or a decoration describes."),
            Self::MemberTarget => (
                "member_target",
                "A struct whose member, given by the next word, a name or a decoration describes.",
            ),
        }
    }

    /// As definitions spell it.
    pub fn name(self) -> &'static str {
        self.word().0
    }
}
