//! The tables that describe every op, extended set, enum and mask. Equal operand lists and needs are written once.

use super::{
    Options,
    rust::{Shared, marker, number},
};
use crate::{
    error::Result,
    model::{Count, Kind, Model, Needs, Op, Operand, OperandKind, Version},
    names::{self, ident},
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut tables = Tables::new(model);
    let mut items = TokenStream::new();
    let mut sets = Vec::new();
    for (index, set) in model.sets.iter().enumerate() {
        let name = format_ident!(
            "{}_OPS",
            if index == 0 {
                "CORE".into()
            } else {
                set.module.to_uppercase()
            }
        );
        let rows: Vec<_> = set.ops.iter().map(|op| tables.op_row(op)).collect();
        let length = number(rows.len());
        items.extend(quote!(pub(super) static #name: [OpInfo; #length] = [#(#rows),*];));
        if index != 0 {
            let (index, import, prefix, debug) =
                (number(index), &set.import, &set.prefix, set.debug);
            let version = set
                .versioned
                .then(|| number(set.version))
                .map_or(quote!(None), |it| quote!(Some(#it)));
            sets.push(quote!(SetInfo {
                number: #index, import: #import, prefix: #prefix, version: #version, debug: #debug, ops: &#name
            }));
        }
    }
    let kinds: Vec<_> = model
        .kinds
        .iter()
        .map(|kind| tables.kind_row(kind))
        .collect();
    let (set_count, kind_count) = (number(sets.len()), number(kinds.len()));
    let (newest, shared) = (version(model.version), tables.shared);
    Ok(quote! {
        pub(super) const NEWEST_VERSION: Version = #newest;
        #items
        pub(super) static SETS: [SetInfo; #set_count] = [#(#sets),*];
        pub(super) static KINDS: [KindInfo; #kind_count] = [#(#kinds),*];
        #shared
    })
}

fn version((major, minor): Version) -> TokenStream {
    let (major, minor) = (number(major), number(minor));
    quote!(v(#major, #minor))
}

pub(crate) struct Tables<'a> {
    model: &'a Model,
    operands: Shared<&'a [Operand]>,
    needs: Shared<&'a Needs>,
    enumerants: Shared<String>,
    /// The name of each distinct list of enumerants.
    lists: Vec<Ident>,
    /// The constants that the rows made so far refer to.
    pub shared: TokenStream,
}

impl<'a> Tables<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            operands: Shared::new(),
            needs: Shared::new(),
            enumerants: Shared::new(),
            lists: Vec::new(),
            shared: TokenStream::new(),
        }
    }

    pub fn op_row(&mut self, op: &'a Op) -> TokenStream {
        let (name, operands, needs) =
            (&op.name, self.operands(&op.operands), self.needs(&op.needs));
        let (opcode, defines) = (
            number(op.opcode),
            format_ident!("{}", format!("{:?}", op.defines)),
        );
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
            let (name, value, needs) = (
                &enumerant.name,
                number(enumerant.value),
                self.needs(&enumerant.needs),
            );
            let (parameters, aliases) = (
                self.operands(&enumerant.parameters),
                aliases(&enumerant.aliases),
            );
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
        let (name, set) = (&kind.name, number(kind.set));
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

    /// A short list of one kind states the kind once. A long one takes a line an operand either way.
    fn operand_list(&self, operands: &[Operand]) -> TokenStream {
        let (kind, names) = (
            operands[0].kind,
            operands.iter().map(|operand| &operand.name),
        );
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
        let (name, kind) = (&operand.name, self.operand_kind(operand.kind));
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
                let role = ident(&names::snake(&format!("{role:?}")).to_uppercase());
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
            self.shared.extend(quote!(const #name: &Needs = &#row;));
        }
        name
    }
}

fn aliases(aliases: &[String]) -> Option<TokenStream> {
    (!aliases.is_empty()).then(|| quote!(.aka(&[#(#aliases),*])))
}
