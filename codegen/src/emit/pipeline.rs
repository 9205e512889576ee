//! The verifier's tables of built-ins, decorations, execution modes and stages.
//!
//! Each table is a function from an op or an enumerant to its row, whose fields are named after
//! the keys. docs/definitions.md describes them.

use super::{Keys, Options, rust::number};
use crate::{
    definitions::{Definitions, Node, Value},
    error::Result,
    model::{Enumerant, Kind, Model, short_name},
    names::{camel, ident, snake},
};
use proc_macro2::TokenStream;
use quote::quote;

pub(super) const KEYS: Keys = Keys {
    ops: &[
        "stages",
        "except_stages",
        "modes",
        "modes_in",
        "takes_pointers",
        "gives_pointer",
    ],
    enumerants: &[
        "arrayed_in",
        "decoration",
        "except_stages",
        "exclusive",
        "id_in_decorate",
        "in_groups",
        "in_vulkan",
        "indices",
        "mode",
        "needs_modes",
        "not_input_in",
        "not_output_in",
        "on_members",
        "once_vuid",
        "only_vulkan",
        "pedantic",
        "per_primitive",
        "repeats",
        "shape",
        "stages",
        "storage_classes",
        "targets",
        "volatile_in",
        "vuid",
        "vuids",
    ],
    ..Keys::NONE
};

/// What a key holds.
#[derive(Clone, Copy)]
enum Column {
    Flag,
    Text,
    /// An enumerant of this kind.
    One(&'static str),
    /// A list of enumerants of this kind.
    List(&'static str),
    /// A list that is a limit: without the key, anything will do.
    Limit(&'static str),
    /// Lists of enumerants of this kind.
    Lists(&'static str),
    /// A limit on core ops.
    Ops,
    /// The name of a group whose enumerants exclude each other.
    Group,
    /// The row only tells that there is one; [`emit_shapes`] gives it.
    Shape,
    Vuids,
}

type Columns = &'static [(&'static str, Column)];

const STAGES: Column = Column::List("ExecutionModel");
const STAGE_LIMIT: Column = Column::Limit("ExecutionModel");

const OP_COLUMNS: Columns = &[
    ("stages", STAGE_LIMIT),
    ("except_stages", STAGES),
    ("modes", Column::List("ExecutionMode")),
    ("modes_in", STAGE_LIMIT),
    ("takes_pointers", Column::Flag),
    ("gives_pointer", Column::Flag),
];

/// What a foreign op may do until a definition says that it may not.
const FOREIGN_FLAGS: &[&str] = &["takes_pointers", "gives_pointer"];

/// The kinds that have a table.
const TABLES: &[(&str, Columns)] = &[
    (
        "BuiltIn",
        &[
            ("stages", STAGE_LIMIT),
            ("except_stages", STAGES),
            ("storage_classes", Column::Limit("StorageClass")),
            ("not_input_in", STAGES),
            ("not_output_in", STAGES),
            ("shape", Column::Shape),
            ("arrayed_in", STAGES),
            ("volatile_in", STAGES),
            ("mode", Column::One("ExecutionMode")),
            ("decoration", Column::One("Decoration")),
            ("per_primitive", Column::Flag),
            ("indices", Column::Flag),
            ("on_members", Column::Flag),
            ("in_vulkan", Column::Flag),
            ("pedantic", Column::Flag),
            ("vuids", Column::Vuids),
        ],
    ),
    (
        "Decoration",
        &[
            ("targets", Column::Ops),
            ("on_members", Column::Flag),
            ("storage_classes", Column::Limit("StorageClass")),
            ("exclusive", Column::Group),
            ("repeats", Column::Flag),
            ("id_in_decorate", Column::Flag),
            ("in_groups", Column::Flag),
            ("in_vulkan", Column::Flag),
            ("vuid", Column::Text),
        ],
    ),
    (
        "ExecutionMode",
        &[
            ("stages", STAGE_LIMIT),
            ("exclusive", Column::Group),
            ("repeats", Column::Flag),
            ("in_vulkan", Column::Flag),
            ("vuid", Column::Text),
        ],
    ),
    (
        "ExecutionModel",
        &[("needs_modes", Column::Lists("ExecutionMode"))],
    ),
    (
        "StorageClass",
        &[
            ("stages", STAGE_LIMIT),
            ("except_stages", STAGES),
            ("only_vulkan", Column::Flag),
            ("vuid", Column::Text),
            ("once_vuid", Column::Text),
        ],
    ),
];

/// What a built-in's VUID can be about. In camel case, each is an `Aspect` of the library.
const ASPECTS: &[&str] = &[
    "stage",
    "class",
    "input",
    "output",
    "shape",
    "mode",
    "decoration",
    "per_primitive",
    "mesh_shape",
    "length",
    "block_length",
];

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut tables = op_table(model)?;
    for kind in &model.kinds {
        let table = TABLES
            .iter()
            .find(|(name, _)| kind.set == 0 && *name == kind.name);
        refuse_other_keys(kind, table.map_or(&[], |(_, columns)| columns))?;
        if let Some((_, columns)) = table {
            tables.extend(enumerant_table(model, kind, columns)?);
        }
    }
    Ok(tables)
}

/// The types of built-ins, which the builder needs as well.
pub(crate) fn emit_shapes(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut arms = TokenStream::new();
    if let Some(kind) = model.core_kind("BuiltIn") {
        for enumerant in &kind.enumerants {
            if let Some(node) = enumerant.definitions.one("shape")? {
                let built_in = constant(kind, enumerant);
                let shape = shape(node)?;
                arms.extend(quote!(#built_in => #shape,));
            }
        }
    }
    Ok(quote! {
        /// The type of a built-in, without any array for each vertex.
        pub(crate) fn built_in_shape(built_in: BuiltIn) -> Option<Shape> {
            Some(match built_in { #arms _ => return None })
        }
    })
}

fn refuse_other_keys(kind: &Kind, columns: Columns) -> Result<()> {
    let is_other = |key: &&&str| columns.iter().all(|(own, _)| own != *key);
    for enumerant in &kind.enumerants {
        let definitions = &enumerant.definitions;
        if definitions.by_name.is_empty() && definitions.by_pattern.is_empty() {
            continue;
        }
        for key in KEYS.enumerants.iter().filter(is_other) {
            if let Some(node) = definitions.all(key).next() {
                return Err(node.error(format!("`{key}` means nothing for {}", kind.name)));
            }
        }
    }
    Ok(())
}

fn op_table(model: &Model) -> Result<TokenStream> {
    let mut arms = Arms::default();
    for op in model.ops() {
        let row = Row {
            model,
            definitions: &op.definitions,
            enumerant: None,
        };
        let key = number(op.key());
        let mut fields = row.fields(OP_COLUMNS)?;
        for flag in FOREIGN_FLAGS {
            if op.is_foreign && op.definitions.one(flag)?.is_none() {
                let field = ident(flag);
                fields.extend(quote!(#field: true,));
            }
        }
        arms.add(quote!(#key), fields);
    }
    let arms = arms.of("OpRow");
    Ok(quote! {
        #[allow(clippy::manual_range_patterns, clippy::needless_update)]
        fn op_row(key: u32) -> &'static OpRow { match key { #arms } }
    })
}

fn enumerant_table(model: &Model, kind: &Kind, columns: Columns) -> Result<TokenStream> {
    let mut arms = Arms::default();
    for enumerant in &kind.enumerants {
        let row = Row {
            model,
            definitions: &enumerant.definitions,
            enumerant: Some((kind, enumerant)),
        };
        arms.add(constant(kind, enumerant), row.fields(columns)?);
    }
    let row = format!("{}Row", kind.name);
    let arms = arms.of(&row);
    let function = ident(&snake(&row));
    let row = ident(&row);
    let key = rust_type(kind);
    Ok(quote! {
        #[allow(clippy::needless_update)]
        pub(super) fn #function(key: #key) -> &'static #row { match key { #arms } }
    })
}

/// The arms of a table's `match`, one for each distinct row.
#[derive(Default)]
struct Arms(Vec<(String, TokenStream, Vec<TokenStream>)>);

impl Arms {
    fn add(&mut self, pattern: TokenStream, fields: TokenStream) {
        if fields.is_empty() {
            return;
        }
        let text = fields.to_string();
        match self.0.iter_mut().find(|(own, ..)| *own == text) {
            Some((.., patterns)) => patterns.push(pattern),
            None => self.0.push((text, fields, vec![pattern])),
        }
    }

    fn of(&self, row: &str) -> TokenStream {
        let row = ident(row);
        let arms = self
            .0
            .iter()
            .map(|(_, fields, patterns)| quote!(#(#patterns)|* => &#row { #fields ..#row::FREE },));
        quote!(#(#arms)* _ => &#row::FREE,)
    }
}

/// The definitions of one op or enumerant.
struct Row<'a> {
    model: &'a Model,
    definitions: &'a Definitions,
    enumerant: Option<(&'a Kind, &'a Enumerant)>,
}

impl Row<'_> {
    fn fields(&self, columns: Columns) -> Result<TokenStream> {
        let mut fields = TokenStream::new();
        for &(key, column) in columns {
            let node = match column {
                Column::Group => self.definitions.all(key).next(),
                _ => self.definitions.one(key)?,
            };
            if let Some(node) = node {
                let value = self.value(node, column)?;
                let field = ident(key);
                fields.extend(quote!(#field: #value,));
            }
        }
        Ok(fields)
    }

    fn value(&self, node: &Node, column: Column) -> Result<TokenStream> {
        Ok(match column {
            Column::Flag => {
                let flag = node.bool()?;
                quote!(#flag)
            }
            Column::Text => {
                let text = node.str()?;
                quote!(Some(#text))
            }
            Column::One(kind) => self
                .named(node, kind)?
                .map_or(quote!(None), |constant| quote!(Some(#constant))),
            Column::List(kind) => self.list(node, kind)?,
            Column::Limit(kind) => {
                let list = self.list(node, kind)?;
                quote!(Only(#list))
            }
            Column::Lists(kind) => {
                let lists = node.list()?.iter().map(|list| self.list(list, kind));
                let lists = lists.collect::<Result<Vec<_>>>()?;
                quote!(&[#(#lists),*])
            }
            Column::Ops => self.ops(node)?,
            Column::Group => self.rivals()?,
            Column::Shape => quote!(true),
            Column::Vuids => self.vuids(node)?,
        })
    }

    /// `None` if the name was written for another grammar.
    fn named(&self, node: &Node, kind_name: &str) -> Result<Option<TokenStream>> {
        let name = node.str()?;
        let kind = self.model.core_kind(kind_name);
        let found = kind.and_then(|kind| Some(constant(kind, kind.enumerant(name)?)));
        if found.is_none() {
            let known = kind.iter().flat_map(|kind| &kind.enumerants);
            node.misspelt(kind_name, name, known.flat_map(Enumerant::names))?;
        }
        Ok(found)
    }

    fn list(&self, node: &Node, kind: &str) -> Result<TokenStream> {
        let mut constants = Vec::new();
        for item in node.list()? {
            constants.extend(self.named(item, kind)?);
        }
        Ok(quote!(&[#(#constants),*]))
    }

    fn ops(&self, node: &Node) -> Result<TokenStream> {
        let mut opcodes = Vec::new();
        for item in node.list()? {
            let name = item.str()?;
            let mut core = self.model.sets[0].ops.iter();
            match core.find(|op| op.names().any(|own| own == name)) {
                Some(op) => opcodes.push(ident(short_name(&op.name))),
                None => item.unknown("op", name)?,
            }
        }
        Ok(quote!(Only(&[#(Opcode::#opcodes),*])))
    }

    /// The other enumerants that share an `exclusive` group with this one.
    fn rivals(&self) -> Result<TokenStream> {
        let groups = self.definitions.all("exclusive").map(Node::str);
        let groups = groups.collect::<Result<Vec<_>>>()?;
        let is_shared = |group: &Node| group.str().is_ok_and(|name| groups.contains(&name));
        let rivals = self.enumerant.into_iter().flat_map(|(kind, own)| {
            kind.enumerants
                .iter()
                .filter(move |other| other.value != own.value)
                .filter(|other| other.definitions.all("exclusive").any(is_shared))
                .map(move |other| constant(kind, other))
        });
        Ok(quote!(&[#(#rivals),*]))
    }

    fn vuids(&self, node: &Node) -> Result<TokenStream> {
        let mut vuids = Vec::new();
        for (name, aspects) in node.table()? {
            let Some((kind, own)) = self.enumerant else {
                break;
            };
            match kind.enumerant(name) {
                Some(named) if named.value == own.value => aspects.only_keys(ASPECTS)?,
                Some(_) => continue,
                None => {
                    aspects.unknown(&kind.name, name)?;
                    continue;
                }
            }
            for (aspect, vuid) in aspects.table()? {
                let aspect = ident(&camel(aspect));
                let vuid = match vuid.value {
                    Value::Integer(number) => format!("VUID-{name}-{name}-{number:05}"),
                    _ => vuid.str()?.to_owned(),
                };
                vuids.push(quote!((Aspect::#aspect, #vuid)));
            }
        }
        Ok(quote!(&[#(#vuids),*]))
    }
}

fn shape(node: &Node) -> Result<TokenStream> {
    node.only_keys(&["of", "components", "columns", "length"])?;
    let scalar = node
        .require("of")?
        .choice("scalar", &["bool", "int", "any_int", "float"])?;
    let scalar = ident(&camel(scalar));
    let mut shape = quote!(Shape::Scalar(Scalar::#scalar));
    if let Some(components) = node.get("components") {
        let components = count(components)?;
        shape = quote!(Shape::Vector(#components, &#shape));
    }
    if let Some(columns) = node.get("columns") {
        let columns = count(columns)?;
        shape = quote!(Shape::Matrix(#columns, &#shape));
    }
    if let Some(length) = node.get("length") {
        let length = if matches!(length.value, Value::String(_)) {
            length.choice("length", &["any"])?;
            quote!(None)
        } else {
            let length = count(length)?;
            quote!(Some(#length))
        };
        shape = quote!(Shape::Array(#length, &#shape));
    }
    Ok(shape)
}

fn count(node: &Node) -> Result<proc_macro2::Literal> {
    let count = u32::try_from(node.integer()?).map_err(|error| node.error(error))?;
    Ok(number(count))
}

/// The library's name for the kind, without parameters.
fn rust_type(kind: &Kind) -> proc_macro2::Ident {
    let suffix = if kind.has_parameters() { "Kind" } else { "" };
    ident(&format!("{}{suffix}", kind.name))
}

fn constant(kind: &Kind, enumerant: &Enumerant) -> TokenStream {
    let rust_type = rust_type(kind);
    let name = ident(&kind.constant_name(&enumerant.name));
    quote!(#rust_type::#name)
}
