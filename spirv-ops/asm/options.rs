//! The options of the assembler and the disassembler.

use crate::{Limits, spec::Version};

/// How text is assembled. The default is that of `spirv-as`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AssembleOptions {
    /// The version in the header. Without one, it is that of a leading `; Version: 1.N` comment, or
    /// else the newest.
    pub version: Option<Version>,
    /// Whether `%7` is id 7, and other names fill the gaps. Otherwise ids count up in the order of
    /// first mention.
    pub preserve_numeric_ids: bool,
    /// The limits of the module that [`crate::Module::from_assembly_with`] makes.
    pub limits: Limits,
}

/// How a binary is disassembled. The default is that of `spirv-dis`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisassembleOptions {
    /// Numbers for ids, in place of friendly names.
    pub raw_ids: bool,
    /// Whether the ops' names stand in one column. On by default.
    pub indent: bool,
    /// Whether comments at the top give the header. On by default.
    pub header: bool,
    /// A comment on each line with the instruction's offset in bytes.
    pub offsets: bool,
    /// Headings, and comments with decorations and the numbers of named ids.
    pub comments: bool,
    /// Indents blocks by the structured control flow.
    pub nested_indent: bool,
    /// Orders blocks by the structured control flow.
    pub reorder_blocks: bool,
    /// Colours the text with terminal codes.
    pub color: bool,
    /// Writes U+FFFD for the characters of a string that a terminal would act on. Tabs and line
    /// ends stay.
    pub replace_control_characters: bool,
    /// Writes an instruction that is unknown or malformed as `OpUnknown` and numbers, where it
    /// would be an error.
    pub handle_unknown_opcodes: bool,
    /// The largest binary, and how deeply friendly names and indentation follow nesting.
    pub limits: Limits,
}

impl Default for DisassembleOptions {
    fn default() -> Self {
        Self {
            raw_ids: false,
            indent: true,
            header: true,
            offsets: false,
            comments: false,
            nested_indent: false,
            reorder_blocks: false,
            color: false,
            replace_control_characters: false,
            handle_unknown_opcodes: false,
            limits: Limits::default(),
        }
    }
}
