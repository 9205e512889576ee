//! Every bound on what the library accepts.

/// Bounds on input. The defaults are above anything real; raise a field to accept more.
///
/// ```
/// let limits = spirv_ops::Limits { max_id: 10_000_000, ..Default::default() };
/// let reader = spirv_ops::binary::Deserializer::new().limits(limits);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The size of a binary module, in bytes. The default is 256 MiB; above 2 GiB it has no effect.
    pub max_module_bytes: usize,
    /// The highest id. The default is the specification's, 4,194,303.
    pub max_id: u32,
    /// How deeply types may nest where text spells them out. The default is 255.
    pub max_type_nesting: usize,
    /// How deeply regions may nest where text spells them out. The default is the specification's,
    /// 1,023.
    pub max_region_nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_module_bytes: 256 << 20,
            max_id: 4_194_303,
            max_type_nesting: 255,
            max_region_nesting: 1023,
        }
    }
}

/// One of the fields of [`Limits`], as an error names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::max_module_bytes`].
    ModuleBytes,
    /// [`Limits::max_id`].
    Id,
    /// [`Limits::max_type_nesting`].
    TypeNesting,
    /// [`Limits::max_region_nesting`].
    RegionNesting,
}

impl Limit {
    /// What it bounds, for messages.
    pub(crate) fn subject(self) -> &'static str {
        match self {
            Self::ModuleBytes => "the module's size in bytes",
            Self::Id => "an id",
            Self::TypeNesting => "the depth of types",
            Self::RegionNesting => "the depth of regions",
        }
    }
}

/// The format gives an instruction's length 16 bits.
pub(crate) const MAX_INSTRUCTION_WORDS: usize = 0xffff;

/// The id table gives an op's index 29 bits, and every op takes a word.
pub(crate) const MAX_POOL_WORDS: usize = (1 << 29) - 1;

/// How many words of a list an edit rewrites to change one. A longer list of a group's targets is
/// cut into several ops, and a longer interface loses its order.
pub(crate) const LONG_LIST: usize = 64;

/// How many warnings a module keeps. Handlers see them all.
pub(crate) const MAX_KEPT_WARNINGS: usize = 100;

/// How many errors one run over a text reports.
#[cfg(feature = "asm")]
pub(crate) const MAX_TEXT_ERRORS: usize = 50;

/// The longest friendly name in assembly text. An id whose name would be longer goes by its number.
#[cfg(feature = "asm")]
pub(crate) const MAX_NAME_BYTES: usize = 256;

/// How much of an op or a name a finding of the verifier quotes.
#[cfg(feature = "analysis")]
pub(crate) const MAX_QUOTED_BYTES: usize = 400;

/// How many errors the verifier lists for one module, and how many warnings.
#[cfg(feature = "verify")]
pub(crate) const MAX_FINDINGS: usize = 1000;

/// After how many errors the verifier stops.
#[cfg(feature = "verify")]
pub(crate) const MAX_ERRORS: usize = 10_000;

/// How many uses of variables that their entry points do not list the verifier follows in all.
#[cfg(feature = "verify")]
pub(crate) const MAX_UNLISTED_USES: usize = 1 << 18;

/// How many decorations dialect text spells out for decoration groups, for each word of the module.
#[cfg(feature = "mlir")]
pub(crate) const MAX_GROUP_EXPANSION: usize = 64;
