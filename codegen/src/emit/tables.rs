//! The tables that describe every op, extended set, enum and mask.
//!
//! Equal operand lists and needs are written once.

use super::{
    Keys, Options,
    rust::{Shared, marker, number},
};
use crate::{
    error::Result,
    model::{Count, Kind, Model, Needs, Op, Operand, OperandKind, Set, Version},
    names::{self, ident},
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(super) const KEYS: Keys = Keys {
    enumerants: &["adds_up"],
    ..Keys::NONE
};

/// Numbers below these index a table, and those above, as vendors pick them, are searched for.
const DENSE_OPCODES: u16 = 8192;
const DENSE_EXTENDED_OPS: u16 = 1024;

pub(crate) fn emit(model: &Model, options: &Options) -> Result<TokenStream> {
    let mut tables = Tables::new(model);
    let mut items = tables.ops(&ident("CORE_OPS"), &model.sets[0]);
    let mut sets = Vec::new();
    for (index, set) in model.sets.iter().enumerate().skip(1) {
        let ops = format_ident!("{}_OPS", set.module.to_uppercase());
        items.extend(tables.ops(&ops, set));
        sets.push(set_row(index, set, &ops));
    }
    let mut kinds = Vec::new();
    if !options.ops_only {
        kinds.extend(model.kinds.iter().map(|kind| tables.kind_row(kind)));
    }
    let opcodes: Vec<_> = model.sets[0].ops.iter().map(|op| op.opcode).collect();
    let lengths = table_lengths(&model.sets[0], &opcodes);
    let set_count = number(sets.len());
    let kind_count = number(kinds.len());
    let newest = version(model.version);
    let shared = tables.shared;
    let mut repeating = Vec::new();
    let decorations = model.core_kind("Decoration");
    for decoration in decorations.iter().flat_map(|kind| &kind.enumerants) {
        if decoration.definitions.flag("adds_up", false)? {
            repeating.push(number(decoration.value));
        }
    }
    Ok(quote! {
        pub(super) const NEWEST_VERSION: Version = #newest;
        type Places = Table<NonZeroU16, #lengths>;
        #items
        pub(super) static SETS: [SetInfo; #set_count] = [#(#sets),*];
        pub(super) static KINDS: [KindInfo; #kind_count] = [#(#kinds),*];
        const REPEATING_DECORATIONS: &[u32] = &[#(#repeating),*];
        #shared
    })
}

/// The const parameters of the library's `Table` for these of the set's opcodes, which are sorted.
pub(super) fn table_lengths(set: &Set, opcodes: &[u16]) -> TokenStream {
    let limit = match set.file.is_empty() {
        true => DENSE_OPCODES,
        false => DENSE_EXTENDED_OPS,
    };
    let (low, high) = opcodes.split_at(opcodes.partition_point(|&opcode| opcode < limit));
    let dense = number(low.last().map_or(0, |last| last + 1));
    let sparse = number(high.len());
    quote!(#dense, #sparse)
}

fn set_row(index: usize, set: &Set, ops: &Ident) -> TokenStream {
    let Set {
        import,
        prefix,
        debug,
        ..
    } = set;
    let index = number(index);
    let version = number(set.version);
    let version = match set.versioned {
        true => quote!(Some(#version)),
        false => quote!(None),
    };
    quote! {
        SetInfo {
            number: #index, import: #import, prefix: #prefix, version: #version, debug: #debug,
            ops: &#ops
        }
    }
}

fn version((major, minor): Version) -> TokenStream {
    let major = number(major);
    let minor = number(minor);
    quote!(v(#major, #minor))
}

struct Tables<'a> {
    model: &'a Model,
    operands: Shared<&'a [Operand]>,
    needs: Shared<&'a Needs>,
    enumerants: Shared<String>,
    /// The name of each distinct list of enumerants.
    lists: Vec<Ident>,
    /// The constants that the rows made so far refer to.
    shared: TokenStream,
}

impl<'a> Tables<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            operands: Shared::new(),
            needs: Shared::new(),
            enumerants: Shared::new(),
            lists: Vec::new(),
            shared: TokenStream::new(),
        }
    }

    fn ops(&mut self, name: &Ident, set: &'a Set) -> TokenStream {
        let rows: Vec<_> = set.ops.iter().map(|op| self.op_row(op)).collect();
        let length = number(rows.len());
        quote!(pub(super) static #name: [OpInfo; #length] = [#(#rows),*];)
    }

    fn op_row(&mut self, op: &'a Op) -> TokenStream {
        let name = &op.name;
        let operands = self.operands(&op.operands);
        let needs = self.needs(&op.needs);
        let opcode = number(op.opcode);
        let defines = ident(&format!("{:?}", op.defines));
        let mut row = match op.set {
            0 => quote!(op(#name, #opcode, D::#defines, #operands, #needs)),
            set => {
                let set = number(set);
                quote!(ext(#name, #set, #opcode, #operands, #needs))
            }
        };
        if op.section != "function" || !op.traits.is_empty() {
            let section = ident(&names::camel(op.section));
            let traits = op.traits.iter().map(|name| ident(&names::camel(name)));
            row.extend(quote!(.has(S::#section, &[#(T::#traits),*])));
        }
        row.extend(aliases(&op.aliases));
        row
    }

    fn kind_row(&mut self, kind: &'a Kind) -> TokenStream {
        let mut rows = Vec::new();
        for enumerant in &kind.enumerants {
            let name = &enumerant.name;
            let value = number(enumerant.value);
            let needs = self.needs(&enumerant.needs);
            let parameters = self.operands(&enumerant.parameters);
            let aliases = aliases(&enumerant.aliases);
            rows.push(quote!(item(#name, #value, #parameters, #needs) #aliases));
        }
        let list = ident(&format!(
            "{}_ITEMS",
            names::snake(&marker(self.model, kind).to_string()).to_uppercase()
        ));
        // The debug sets repeat each other's kinds.
        let rows = quote!(&[#(#rows),*]);
        let (index, is_new) = self.enumerants.number(rows.to_string());
        if is_new {
            self.shared
                .extend(quote!(const #list: &[EnumerantInfo] = #rows;));
            self.lists.push(list);
        }
        let list = &self.lists[index];
        let name = &kind.name;
        let set = number(kind.set);
        if kind.is_mask {
            quote!(mask(#name, #set, #list))
        } else {
            quote!(values(#name, #set, #list))
        }
    }

    fn operands(&mut self, operands: &'a [Operand]) -> TokenStream {
        if operands.is_empty() {
            return quote!(&[]);
        }
        let (index, is_new) = self.operands.number(operands);
        let name = format_ident!("O{index}");
        if is_new {
            let list = self.operand_list(operands);
            self.shared.extend(quote!(const #name: Operands = &#list;));
        }
        quote!(#name)
    }

    /// A short list of one kind states the kind once. A long one takes a line an operand anyway.
    fn operand_list(&self, operands: &[Operand]) -> TokenStream {
        let kind = operands[0].kind;
        let names = operands.iter().map(|operand| &operand.name);
        let is_alike = |operand: &Operand| {
            (operand.kind, operand.second, operand.count) == (kind, None, Count::One)
        };
        let width: usize = names.clone().map(|name| name.len() + r#""", "#.len()).sum();
        if operands.len() > 1
            && operands.iter().all(is_alike)
            && width <= 50
            && !matches!(kind, OperandKind::Enum(_))
        {
            let kind = self.operand_kind(kind);
            return quote!(each(#kind, [#(#names),*]));
        }
        let rows = operands.iter().map(|operand| self.operand(operand));
        quote!([#(#rows),*])
    }

    fn operand(&self, operand: &Operand) -> TokenStream {
        let name = &operand.name;
        let kind = self.operand_kind(operand.kind);
        let row = match operand.count {
            Count::One => quote!(one(#name, #kind)),
            Count::Optional => quote!(optional(#name, #kind)),
            Count::Any => quote!(many(#name, #kind)),
        };
        match operand.second.map(|kind| self.operand_kind(kind)) {
            Some(second) => quote!(#row.then(#second)),
            None => row,
        }
    }

    fn operand_kind(&self, kind: OperandKind) -> TokenStream {
        match kind {
            OperandKind::Id(role) => {
                let role = ident(&role.name().to_uppercase());
                quote!(#role)
            }
            OperandKind::Enum(index) => {
                let marker = marker(self.model, &self.model.kinds[index]);
                quote!(of::<kind::#marker>())
            }
            literal => {
                let literal = ident(&format!("{literal:?}"));
                quote!(K::#literal)
            }
        }
    }

    fn needs(&mut self, needs: &'a Needs) -> Ident {
        let (index, is_new) = self.needs.number(needs);
        let name = format_ident!("N{index}");
        if is_new {
            let mut row = needs
                .version
                .map(version)
                .map_or(quote!(RESERVED), |first| quote!(since(#first)));
            row.extend(
                needs
                    .last_version
                    .map(version)
                    .map(|last| quote!(.until(#last))),
            );
            if let Some(kind) = self
                .model
                .core_kind("Capability")
                .filter(|_| !needs.capabilities.is_empty())
            {
                let capabilities = needs
                    .capabilities
                    .iter()
                    .map(|name| ident(&kind.constant_name(name)));
                row.extend(quote!(.with(&[#(C::#capabilities),*])));
            }
            let extensions = &needs.extensions;
            row.extend((!extensions.is_empty()).then(|| quote!(.via(&[#(#extensions),*]))));
            let fallbacks = &needs.fallbacks;
            row.extend((!fallbacks.is_empty()).then(|| quote!(.ranking_last(&[#(#fallbacks),*]))));
            self.shared.extend(quote!(const #name: &Needs = &#row;));
        }
        name
    }
}

fn aliases(aliases: &[String]) -> Option<TokenStream> {
    (!aliases.is_empty()).then(|| quote!(.aka(&[#(#aliases),*])))
}
