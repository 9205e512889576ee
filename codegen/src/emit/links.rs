//! Where an op is specified. The key `specification` says so where the grammar's names do not.

use super::Keys;
use crate::{
    definitions::Node,
    error::Result,
    model::{Model, Op},
};

pub(super) const KEYS: Keys = Keys {
    ops: &[KEY],
    sets: &[KEY],
    ..Keys::NONE
};

const KEY: &str = "specification";
const CORE: &str = "https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html";
const EXTENSIONS: &str = "https://github.khronos.org/SPIRV-Registry/extensions";
const GRAMMARS: &str =
    "https://github.com/KhronosGroup/SPIRV-Headers/blob/main/include/spirv/unified1";

/// The address of the op's text. A vendor's op has none unless a definition gives one.
pub(super) fn specification(model: &Model, op: &Op) -> Result<Option<String>> {
    let Some(node) = op.definitions.one(KEY)? else {
        return usual_address(model, op);
    };
    if !node.str()?.starts_with('#') {
        return address("", node, op).map(Some);
    }
    let usual = usual_address(model, op)?;
    let page = usual.as_deref().and_then(|it| it.split('#').next());
    page.map(|page| address(page, node, op)).transpose()
}

/// The address that follows from the op's set or its extension.
fn usual_address(model: &Model, op: &Op) -> Result<Option<String>> {
    let set = &model.sets[op.set];
    let name = &op.name;
    // What an overlay adds to one of Khronos' sets is not in that set's text.
    if let Some(node) = set.definitions.one(KEY)?
        && !(op.is_from_overlay && node.lenient)
    {
        return address("", node, op).map(Some);
    }
    if op.is_from_overlay {
        return Ok(None);
    }
    if op.set != 0 {
        let address = format!("{GRAMMARS}/extinst.{}.grammar.json", set.file);
        return Ok(is_plain(&address).then_some(address));
    }
    Ok(Some(match extension(model, op) {
        Some(extension) => format!("{EXTENSIONS}/{}/{extension}.html#{name}", folder(extension)),
        None => format!("{CORE}#{name}"),
    }))
}

/// What a definition gives, after `page`.
fn address(page: &str, node: &Node, op: &Op) -> Result<String> {
    let address = format!("{page}{}", node.str()?)
        .replace("{name}", &op.name)
        .replace("{opcode}", &op.opcode.to_string());
    let is_web = address.starts_with("https://") || address.starts_with("http://");
    if !is_web || !is_plain(&address) {
        return Err(node.error("expected a web address, with spaces and brackets percent-encoded"));
    }
    Ok(address)
}

/// Whether the address can stand in a Markdown link as it is.
fn is_plain(address: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-._~:/?#@&+=%,".contains(it);
    address.chars().all(is_allowed)
}

/// The extension that specifies an op of no core version: of several, the one that its name ends as.
fn extension<'a>(model: &'a Model, op: &'a Op) -> Option<&'a str> {
    if op.needs.version.is_some() {
        return None;
    }
    let kind = model.core_kind("Capability");
    let capabilities = op.needs.capabilities.iter();
    let capabilities = capabilities.filter_map(|name| kind?.enumerant(name));
    let implied = capabilities.flat_map(|capability| &capability.needs.extensions);
    let mut all = op
        .needs
        .extensions
        .iter()
        .chain(implied)
        .map(String::as_str);
    let first = all.clone().next();
    all.find(|it| op.name.ends_with(vendor(it))).or(first)
}

/// `KHR` of `SPV_KHR_ray_query`.
fn vendor(extension: &str) -> &str {
    extension.split('_').nth(1).unwrap_or(extension)
}

/// The registry files an extension under its vendor, and AMD's experiments with its others.
fn folder(extension: &str) -> &str {
    match vendor(extension) {
        "AMDX" => "AMD",
        vendor => vendor,
    }
}
