//! Settling, before the module is written, what stands for each type and long attribute.
//!
//! Long ones become aliases, which keeps the text linear in the module however its types and
//! constants share their parts.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use crate::mlir::interned::{AttrId, Type, TypeId};
use crate::mlir::interner::Interner;
use crate::mlir::options::PrintOptions;
use crate::mlir::spell::{Speller, Spellings};

/// The longest spelling that is repeated in place.
const INLINE: usize = 512;
/// The same, with [`PrintOptions::local_scope`].
const INLINE_LOCALLY: usize = 4096;
/// How many parts a recursive struct may have when written out as MLIR requires, all in one piece.
const RECURSIVE_PARTS: usize = 1024;

#[derive(Default)]
pub(in crate::mlir) struct Aliases {
    /// The definitions that are still to be written.
    pub(super) definitions: String,
    count: usize,
    longest_inline: usize,
    pub(super) spellings: Spellings,
    /// The aliases of long file names.
    pub(super) files: HashMap<AttrId, Box<str>>,
    /// Recursive structs that go by their names alone.
    pub tangled: Vec<TypeId>,
    /// Those that are spelled inside themselves.
    cyclic: HashSet<TypeId>,
}

impl Aliases {
    pub fn new(options: &PrintOptions) -> Self {
        let longest_inline = if options.local_scope {
            INLINE_LOCALLY
        } else {
            INLINE
        };
        Self {
            longest_inline,
            ..Self::default()
        }
    }

    fn spelled(&self, interner: &Interner, spell: impl FnOnce(&mut Speller)) -> String {
        let mut text = String::new();
        spell(&mut Speller::new(&mut text, interner, &self.spellings));
        text
    }

    fn define(&mut self, stem: &str, text: &str) -> Box<str> {
        let name = format!("{stem}{}", self.count);
        self.count += 1;
        self.definitions.extend([&name, " = ", text, "\n"]);
        name.into()
    }

    fn set_type(&mut self, ty: TypeId, text: String) {
        let is_long = text.len() > self.longest_inline;
        let spelling = if is_long {
            self.define("!type", &text)
        } else {
            text.into()
        };
        self.spellings.set_type(ty, spelling);
    }

    /// Settles a recursive struct, so that no later spelling meets a cycle. Returns other structs
    /// that must be settled in this way.
    pub fn settle_recursive(&mut self, interner: &Interner, ty: TypeId) -> Vec<TypeId> {
        let (Type::Named(name), None) = (&interner[ty], self.spellings.of_type(ty)) else {
            return Vec::new();
        };
        let mut text = String::new();
        let mut unfolding =
            Speller::new(&mut text, interner, &self.spellings).unfolded(ty, RECURSIVE_PARTS);
        if unfolding.is_cut {
            self.spellings
                .set_type(ty, format!("!spirv.struct<{name}>").into());
            self.tangled.push(ty);
            return Vec::new();
        }
        self.set_type(ty, text);
        if !unfolding.is_cyclic {
            return Vec::new();
        }
        // MLIR refuses a struct that is defined inside itself, so the others on the way cannot be
        // made from this text.
        self.cyclic.insert(ty);
        unfolding
            .met
            .retain(|&it| self.spellings.of_type(it).is_none());
        unfolding.met
    }

    /// Whether a reader sees by itself that pointers to the struct must be declared forward.
    pub fn is_spelled_inside_itself(&self, ty: TypeId) -> bool {
        self.cyclic.contains(&ty)
    }

    /// Its parts must have been settled.
    pub fn settle_type(&mut self, interner: &Interner, ty: TypeId) {
        if self.spellings.of_type(ty).is_none() {
            self.set_type(ty, self.spelled(interner, |speller| speller.spell_type(ty)));
        }
    }

    /// Gives an attribute an alias if it is long, or if it `must` have one.
    pub fn settle_attr(&mut self, interner: &Interner, attr: AttrId, must: bool) {
        if self.spellings.attrs.contains_key(&attr) {
            return;
        }
        let text = self.spelled(interner, |speller| speller.spell_attr(attr));
        if must || text.len() > self.longest_inline {
            let alias = self.define("#value", &text);
            self.spellings.attrs.insert(attr, alias);
        }
    }

    /// No alias may stand for the file in a location, so a long name goes into a dictionary.
    pub fn settle_file(&mut self, interner: &Interner, file: AttrId) {
        let name = self.spelled(interner, |speller| speller.spell_attr(file));
        if name.len() > self.longest_inline && !self.files.contains_key(&file) {
            let alias = self.define("#file", &format!("{{spirv.file = {name}}}"));
            self.files.insert(file, alias);
        }
    }

    /// Defines a struct that goes by its name alone. All its parts must have been settled.
    pub fn define_tangled(&mut self, interner: &Interner, ty: TypeId) {
        let text = self.spelled(interner, |speller| speller.spell_type(ty));
        self.define("!type", &text);
    }
}
