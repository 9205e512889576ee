//! The public items of the generated code, and which of them a change takes away or alters.

use super::{
    Finding,
    history::{Code, History},
};
use crate::error::{Error, Result};
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::{FnArg, ImplItem, Item, ItemImpl, ReturnType, Signature, Visibility};

/// From an item's path to all else that its callers rely on.
type Api = BTreeMap<String, String>;

pub(super) struct Comparison {
    pub breaks: Vec<Finding>,
    pub added: usize,
}

pub(super) fn compare(history: &History) -> Result<Comparison> {
    let apis = history.codes.iter().map(read).collect::<Result<Vec<_>>>()?;
    let before = &apis[0];
    let after = &apis[apis.len() - 1];
    let mut added = after.clone();
    added.retain(|path, _| !before.contains_key(path));
    let mut breaks = Vec::new();
    for (path, old) in before {
        let detail = match after.get(path) {
            Some(new) if new == old => continue,
            Some(new) => format!("was {old}, now {new}"),
            None => match successor(&added, path, old) {
                Some(new) => format!("is gone; {new} is new"),
                None => "is gone".into(),
            },
        };
        let steps = history.steps().zip(apis.windows(2));
        let steps = steps.filter(|(_, api)| api[0].get(path) != api[1].get(path));
        let causes: Vec<_> = steps.map(|(step, _)| step.cause()).collect();
        breaks.push(Finding {
            cause: causes.join(" and "),
            subject: path.clone(),
            detail,
        });
    }
    // Another signature may still take every call, so what is gone comes first.
    breaks.sort_by_key(|finding| after.contains_key(&finding.subject));
    Ok(Comparison {
        breaks,
        added: added.len(),
    })
}

/// The one new item that has the owner and the signature of one that is gone.
fn successor<'a>(added: &'a Api, path: &str, signature: &str) -> Option<&'a String> {
    let owner = path.trim_end_matches(|letter| letter != ':');
    let siblings = added.range(owner.to_owned()..);
    let siblings = siblings.take_while(|(path, _)| path.starts_with(owner));
    let mut alike = siblings.filter(|(_, own)| *own == signature);
    let (path, _) = alike.next()?;
    alike.next().is_none().then_some(path)
}

fn read(code: &Code) -> Result<Api> {
    let mut reader = Reader::default();
    for (name, source) in code {
        let file = syn::parse_file(source).map_err(|error| Error::new(name, error))?;
        reader.root = if name == "views" { "op::" } else { "" };
        reader.module(&file.items, reader.root, true);
    }
    Ok(reader.finish())
}

#[derive(Default)]
struct Reader {
    /// The path of the artefact's module, where bare names would be ambiguous.
    root: &'static str,
    items: Api,
    /// The members of each type that has an `impl`.
    members: BTreeMap<String, Api>,
    /// The type that each alias stands for.
    aliases: BTreeMap<String, String>,
}

impl Reader {
    /// A private module adds only the members of its `impl`s.
    fn module(&mut self, items: &[Item], prefix: &str, is_public: bool) {
        for item in items {
            let (visibility, name, signature) = match item {
                Item::Mod(module) => {
                    let items = module.content.as_ref().map_or(&[][..], |it| &it.1);
                    match is_public && is_pub(&module.vis) {
                        true => self.module(items, &format!("{prefix}{}::", module.ident), true),
                        false => self.module(items, prefix, false),
                    }
                    continue;
                }
                Item::Impl(block) => {
                    self.block(block, prefix);
                    continue;
                }
                Item::Const(it) => (&it.vis, &it.ident, spell(&it.ty)),
                Item::Fn(it) => (&it.vis, &it.sig.ident, function(&it.sig)),
                Item::Enum(it) => (&it.vis, &it.ident, "a type".into()),
                Item::Struct(it) => (&it.vis, &it.ident, "a type".into()),
                Item::Type(it) => (&it.vis, &it.ident, "a type".into()),
                _ => continue,
            };
            if is_public && is_pub(visibility) {
                let path = format!("{prefix}{name}");
                self.parts(item, prefix, &path);
                self.items.insert(path, signature);
            }
        }
    }

    fn parts(&mut self, item: &Item, prefix: &str, path: &str) {
        match item {
            Item::Type(alias) => {
                let target = self.type_path(&alias.ty, prefix);
                self.aliases.insert(path.into(), target);
            }
            Item::Enum(it) => {
                for variant in &it.variants {
                    let path = format!("{path}::{}", variant.ident);
                    self.items.insert(path, "a variant".into());
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, block: &ItemImpl, prefix: &str) {
        let owner = self.type_path(&block.self_ty, prefix);
        let members = self.members.entry(owner).or_default();
        for item in &block.items {
            match item {
                ImplItem::Const(it) if is_pub(&it.vis) => {
                    members.insert(it.ident.to_string(), spell(&it.ty));
                }
                ImplItem::Fn(it) if is_pub(&it.vis) => {
                    members.insert(it.sig.ident.to_string(), function(&it.sig));
                }
                ImplItem::Macro(it) => members.extend(macro_members(&it.mac)),
                _ => {}
            }
        }
    }

    fn type_path(&self, ty: &syn::Type, prefix: &str) -> String {
        let path = spell(ty).replace("<'m>", "").replace("<'_>", "");
        match !self.root.is_empty() && path.starts_with(self.root) {
            true => path,
            false => format!("{prefix}{path}"),
        }
    }

    /// Puts each member under every name that callers have for its type.
    fn finish(mut self) -> Api {
        let named = self.members.keys().filter(|owner| !owner.contains('<'));
        for (name, owner) in named.map(|it| (it, it)).chain(&self.aliases) {
            for (member, signature) in self.members.get(owner).into_iter().flatten() {
                self.items
                    .insert(format!("{name}::{member}"), signature.clone());
            }
        }
        self.items
    }
}

fn is_pub(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// `accessor!(NAME: TYPE = READ(N), FIELD: TYPE = N)` declares a method and perhaps a constant. Any
/// other macro counts as one member of its own name.
fn macro_members(call: &syn::Macro) -> Vec<(String, String)> {
    let arguments = spell(&call.tokens);
    let mut parts = arguments.split(" = ");
    let Some((name, ty)) = parts.next().and_then(|it| it.split_once(": ")) else {
        return vec![(spell(&call.path), arguments)];
    };
    let mut members = vec![(name.into(), format!("fn(&self) -> {ty}"))];
    if let Some((_, field)) = parts.next().and_then(|it| it.split_once(", ")) {
        let (name, ty) = field.split_once(": ").unwrap_or((field, ty));
        members.push((name.into(), format!("Field<{ty}>")));
    }
    members
}

/// Without the names of the parameters, which no caller writes.
fn function(signature: &Signature) -> String {
    let inputs = signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => spell(receiver),
        FnArg::Typed(parameter) => spell(&parameter.ty),
    });
    let output = match &signature.output {
        ReturnType::Default => String::new(),
        ReturnType::Type(_, ty) => format!(" -> {}", spell(ty)),
    };
    format!("fn({}){output}", inputs.collect::<Vec<_>>().join(", "))
}

/// A type or a path, spaced as people write it.
fn spell(tokens: &impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string();
    for spaced in [":: ", " ::", " <", "< ", " >", " ,", " :", "& "] {
        text = text.replace(spaced, spaced.trim());
    }
    text
}
