//! A typed view an op.
//!
//! Ops whose operands begin alike share the accessors of that beginning. So the accessors form a
//! tree: a view's type spells its path, and each `impl` applies to all paths with one prefix.

use super::{
    Options,
    rust::{
        Usage, describe_needs, describe_operands, doc, element_type, number, operand_type,
        result_type,
    },
};
use crate::{
    error::Result,
    model::{Count, Defines, Model, Op, Operand, OperandKind, Role, short_name},
    names::{self, ident},
};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// Methods that the library gives every view.
const TAKEN: &[&str] = &[
    "result",
    "result_type",
    "handle",
    "read",
    "read_operand",
    "cases",
    "field",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut tree = Tree::new(model);
    let mut views = TokenStream::new();
    let mut names = model.ops().flat_map(Op::names);
    let is_value_hidden = names.any(|name| short_name(name).eq_ignore_ascii_case("value"));
    for set in &model.sets {
        let mut of_set = TokenStream::new();
        for op in &set.ops {
            of_set.extend(aliases(model, op, tree.add(op), is_value_hidden));
        }
        if set.file.is_empty() {
            views.extend(of_set);
        } else {
            let module = ident(&set.module);
            let doc = doc(&format!("Views of the `{}` extended set.", set.prefix));
            views.extend(quote!(#doc pub mod #module { use super::*; #of_set }));
        }
    }
    let mut markers: Vec<Ident> = model.ops().map(marker).collect();
    markers.sort_by_cached_key(Ident::to_string);
    markers.dedup();
    let Tree {
        prefixes,
        accessors,
        ..
    } = tree;
    Ok(quote! {
        use shape::*;
        #views
        mod shape {
            pub(super) use crate::{ir::view::{Then, View}, spec::id::{self, Value}};
            #(pub enum #markers {})*
            #prefixes
        }
        #[allow(missing_docs)]
        mod accessors {
            use super::shape::*;
            use crate::ir::view::prelude::*;
            #accessors
        }
    })
}

/// The operands of some ops up to a point.
#[derive(Default)]
struct Node {
    /// Each operand that can come next, and its node.
    next: Vec<(Operand, usize)>,
    /// How many ops begin this way.
    ops: usize,
    /// Whether its accessors are written.
    is_written: bool,
}

/// The first nodes are the roots, one for each word at which operands can start.
struct Tree<'a> {
    model: &'a Model,
    nodes: Vec<Node>,
    /// A type alias for each beginning that ops share.
    prefixes: TokenStream,
    accessors: TokenStream,
}

impl<'a> Tree<'a> {
    fn new(model: &'a Model) -> Self {
        let mut tree = Self {
            model,
            nodes: (0..=EXTENDED_START).map(|_| Node::default()).collect(),
            prefixes: TokenStream::new(),
            accessors: TokenStream::new(),
        };
        for op in model.ops() {
            for node in tree.path(op) {
                tree.nodes[node].ops += 1;
            }
        }
        tree
    }

    /// The node after each of the op's operands.
    fn path(&mut self, op: &Op) -> Vec<usize> {
        let mut node = first_word(op);
        let mut path = Vec::new();
        for operand in op.operands.iter().map(as_read) {
            let known = self.nodes[node].next.iter().find(|it| it.0 == operand);
            node = match known {
                Some(&(_, next)) => next,
                None => {
                    let next = self.nodes.len();
                    self.nodes.push(Node::default());
                    self.nodes[node].next.push((operand, next));
                    next
                }
            };
            path.push(node);
        }
        path
    }

    /// Writes those of the op's accessors that are still missing, and returns its shape.
    fn add(&mut self, op: &Op) -> TokenStream {
        let path = self.path(op);
        let mut prefix = None;
        let mut members = TokenStream::new();
        for (index, &node) in path.iter().enumerate() {
            let is_new = !std::mem::replace(&mut self.nodes[node].is_written, true);
            if is_new {
                members.extend(accessor(self.model, op, index));
            }
            let sharers = self.nodes[node].ops;
            let sharers_after = path.get(index + 1).map_or(0, |&it| self.nodes[it].ops);
            if sharers > 1 && sharers_after < sharers {
                if is_new {
                    self.write_prefix(node, prefix, std::mem::take(&mut members));
                }
                prefix = Some(node);
            }
        }
        if !members.is_empty() {
            let module = (op.set != 0).then(|| ident(&self.model.sets[op.set].module));
            let module = module.into_iter();
            let view = alias_name(op, &op.name);
            self.accessors
                .extend(quote!(impl<'m> op::#(#module::)*#view<'m> { #members }));
        }
        let marker = marker(op);
        match prefix.map(prefix_name) {
            Some(prefix) => quote!(#prefix<#marker>),
            None => quote!(#marker),
        }
    }

    fn write_prefix(&mut self, node: usize, parent: Option<usize>, members: TokenStream) {
        let name = prefix_name(node);
        let node = number(node);
        let path = match parent.map(prefix_name) {
            Some(parent) => quote!(#parent<O, Then<#node, T>>),
            None => quote!((O, Then<#node, T>)),
        };
        self.prefixes
            .extend(quote!(pub type #name<O, T = ()> = #path;));
        self.accessors.extend(quote! {
            impl<'m, R, O, T, const KEY: u32> View<'m, R, #name<O, T>, KEY> { #members }
        });
    }
}

fn prefix_name(node: usize) -> Ident {
    format_ident!("S{node}")
}

/// The type that names the op in a compiler's messages. Sets may share one: their keys differ.
fn marker(op: &Op) -> Ident {
    format_ident!("Op{}", alias_name(op, &op.name))
}

/// The operand, without the differences that no accessor shows.
fn as_read(operand: &Operand) -> Operand {
    let kind = match operand.kind {
        OperandKind::Id(Role::Scope | Role::Semantics) => OperandKind::Id(Role::Value),
        OperandKind::Id(Role::MemberTarget) => OperandKind::Id(Role::Type),
        OperandKind::Id(Role::Target) => OperandKind::Id(Role::Any),
        kind => kind,
    };
    Operand {
        kind,
        ..operand.clone()
    }
}

/// The word at which the own operands of an extended op start.
const EXTENDED_START: usize = 5;

/// Where the operands start in the instruction.
fn first_word(op: &Op) -> usize {
    if op.set == 0 {
        1 + op.defines.words()
    } else {
        EXTENDED_START
    }
}

/// The view's type, under the op's name and each alias.
fn aliases(model: &Model, op: &Op, shape: TokenStream, is_value_hidden: bool) -> TokenStream {
    let set = &model.sets[op.set];
    let full_name = set.qualify(&op.name);
    let needs = describe_needs(&op.needs);
    let summary = doc(&match describe_operands(&op.operands).as_str() {
        "" => format!("`{full_name}`. {needs}"),
        operands => format!("`{full_name}`: {operands}. {needs}"),
    });
    let view = alias_name(op, &op.name);
    // Views are named after ops, so `Function` and the like need their path here.
    let handle = result_type(op.defines);
    let result = match op.defines {
        Defines::Nothing => handle,
        Defines::Value if !is_value_hidden => handle,
        _ => quote!(id::#handle),
    };
    let key = number(op.key());
    let mut aliases = quote!(#summary pub type #view<'m> = View<'m, #result, #shape, #key>;);
    for name in &op.aliases {
        let summary = doc(&format!("`{}`: see [`{view}`].", set.qualify(name)));
        let alias = alias_name(op, name);
        aliases.extend(quote!(#summary pub type #alias<'m> = #view<'m>;));
    }
    aliases
}

pub(crate) fn alias_name(op: &Op, name: &str) -> Ident {
    ident(&if op.set == 0 {
        short_name(name).to_owned()
    } else {
        names::camel(name)
    })
}

pub(crate) fn accessor_name(operand: &Operand) -> String {
    if TAKEN.contains(&operand.name.as_str()) {
        format!("{}_operand", operand.name)
    } else {
        operand.name.clone()
    }
}

/// The accessor of an operand, and a `Field` to set it by.
fn accessor(model: &Model, op: &Op, index: usize) -> TokenStream {
    let operand = &op.operands[index];
    let is_fixed = op.operands[..index].iter().all(|it| is_one_word(model, it));
    let word = number(first_word(op) + index);
    let index = number(index);
    let name = accessor_name(operand);
    let method = ident(&name);
    let ty = operand_type(model, operand, Usage::Read);
    let mut members = if !is_fixed {
        quote!(pub fn #method(&self) -> #ty { self.read_operand(#index) })
    } else if operand.kind == OperandKind::Case {
        quote!(pub fn #method(&self) -> Cases<'m> { self.cases(#word) })
    } else {
        quote!(pub fn #method(&self) -> #ty { self.read(#word) })
    };
    if let Some(ty) = field_type(model, operand) {
        let constant = ident(&name.to_uppercase());
        members.extend(quote!(pub const #constant: Field<#ty> = Self::field(#index);));
    }
    members
}

fn field_type(model: &Model, operand: &Operand) -> Option<TokenStream> {
    let element = element_type(model, operand, Usage::Own);
    match (operand.kind, operand.count) {
        (OperandKind::SpecOpcode | OperandKind::ExtInstruction, _) => None,
        (OperandKind::String, Count::One) => Some(quote!(str)),
        (OperandKind::Number, _) => Some(quote!([u32])),
        (_, Count::Any) => Some(quote!([#element])),
        _ => Some(operand_type(model, operand, Usage::Own)),
    }
}

/// An optional operand counts: what follows it is there only if it is.
fn is_one_word(model: &Model, operand: &Operand) -> bool {
    let is_word = match operand.kind {
        OperandKind::String | OperandKind::Number | OperandKind::Case => false,
        OperandKind::Enum(index) => !model.kinds[index].has_parameters(),
        _ => true,
    };
    is_word && operand.second.is_none() && operand.count != Count::Any
}
