//! Reading vk.xml.

use super::{
    depends::{Extension, Solver},
    table::{FeatureStruct, Table},
};
use crate::emit::requirements::vulkan::vendor_of;
use roxmltree::{Document, Node};
use std::collections::{BTreeMap, BTreeSet};

/// The features of Vulkan 1.0, which are chained as the whole of `VkPhysicalDeviceFeatures2`.
const FIRST_FEATURES: &str = "VkPhysicalDeviceFeatures";
const FIRST_S_TYPE: &str = "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2";
/// The structs that repeat the features that a version took in.
const VERSION_STRUCTS: &str = "VkPhysicalDeviceVulkan1";

type Outcome<T> = Result<T, String>;

pub(super) struct Registry<'x> {
    root: Node<'x, 'x>,
    /// Each struct of features, with their names.
    structs: BTreeMap<&'x str, (FeatureStruct, Vec<&'x str>)>,
    aliases: BTreeMap<&'x str, &'x str>,
    extensions: BTreeMap<&'x str, Extension<'x>>,
    /// From low to high.
    versions: BTreeSet<&'x str>,
}

/// Those that are not only for Vulkan SC, and are not disabled.
fn children<'x>(node: Node<'x, 'x>, tag: &'x str) -> impl Iterator<Item = Node<'x, 'x>> {
    node.children().filter(move |it| {
        let apis = it.attribute("api").or(it.attribute("supported"));
        it.has_tag_name(tag) && apis.is_none_or(|apis| apis.split(',').any(|it| it == "vulkan"))
    })
}

fn grandchildren<'x>(
    node: Node<'x, 'x>,
    [outer, inner]: [&'x str; 2],
) -> impl Iterator<Item = Node<'x, 'x>> {
    children(node, outer).flat_map(move |it| children(it, inner))
}

fn attribute<'x>(node: Node<'x, 'x>, name: &str) -> Outcome<&'x str> {
    node.attribute(name).ok_or_else(|| {
        let line = node.document().text_pos_at(node.range().start).row;
        format!("line {line}: <{}> has no `{name}`", node.tag_name().name())
    })
}

fn name_in<'x>(node: Node<'x, 'x>) -> Option<&'x str> {
    children(node, "name").next()?.text()
}

impl<'x> Registry<'x> {
    pub fn new(xml: &'x Document) -> Outcome<Self> {
        let root = xml.root_element();
        let mut registry = Self {
            root,
            structs: BTreeMap::new(),
            aliases: BTreeMap::new(),
            extensions: BTreeMap::new(),
            versions: BTreeSet::new(),
        };
        let s_types: BTreeMap<_, _> = root.descendants().filter_map(s_type).collect();
        for ty in grandchildren(root, ["types", "type"]) {
            registry.add_type(ty, &s_types)?;
        }
        for version in children(root, "feature") {
            let number = attribute(version, "number")?;
            registry.versions.insert(number);
            registry
                .for_each_struct_of(version, |it, _| _ = it.version.get_or_insert(number.into()));
        }
        for extension in grandchildren(root, ["extensions", "extension"]) {
            let name = attribute(extension, "name")?;
            registry.for_each_struct_of(extension, |it, alias| {
                it.extensions.insert(name.into());
                it.aliases.extend(alias.map(String::from));
            });
            let facts = Extension {
                number: attribute(extension, "number")?.parse().unwrap_or(0),
                is_of_device: extension.attribute("type") == Some("device"),
                depends: extension.attribute("depends"),
            };
            registry.extensions.insert(name, facts);
        }
        Ok(registry)
    }

    fn add_type(&mut self, ty: Node<'x, 'x>, s_types: &BTreeMap<&str, i32>) -> Outcome<()> {
        let Some(name) = ty.attribute("name") else {
            return Ok(());
        };
        self.aliases
            .extend(ty.attribute("alias").map(|it| (name, it)));
        let extended = ty.attribute("structextends").unwrap_or_default();
        if name != FIRST_FEATURES && !extended.contains("VkPhysicalDeviceFeatures2") {
            return Ok(());
        }
        let members = || children(ty, "member");
        let s_type = members()
            .find_map(|it| it.attribute("values"))
            .unwrap_or(FIRST_S_TYPE);
        let features = members()
            .filter_map(name_in)
            .filter(|it| !["sType", "pNext"].contains(it));
        let features: Vec<_> = features.collect();
        let facts = FeatureStruct {
            s_type: *s_types
                .get(s_type)
                .ok_or(format!("{s_type} has no value"))?,
            members: features.len(),
            ..FeatureStruct::default()
        };
        self.structs.insert(name, (facts, features));
        Ok(())
    }

    /// Visits those that a version or an extension brings, each with any alias that it uses.
    fn for_each_struct_of(
        &mut self,
        owner: Node<'x, 'x>,
        mut visit: impl FnMut(&mut FeatureStruct, Option<&str>),
    ) {
        for name in grandchildren(owner, ["require", "type"]).filter_map(|it| it.attribute("name"))
        {
            let original = self.aliases.get(name).copied();
            if let Some((facts, _)) = self.structs.get_mut(original.unwrap_or(name)) {
                visit(facts, original.map(|_| name));
            }
        }
    }

    /// `named` are the features and the extensions that it must have beside those of vk.xml's lists.
    pub fn table(&self, named: BTreeSet<&str>) -> Outcome<Table> {
        let mut table = Table {
            release: self
                .release()
                .ok_or("it does not define VK_HEADER_VERSION")?,
            ..Table::default()
        };
        let capabilities = grandchildren(self.root, ["spirvcapabilities", "spirvcapability"]);
        for entry in capabilities.chain(grandchildren(
            self.root,
            ["spirvextensions", "spirvextension"],
        )) {
            let alternatives = table
                .enabled_by
                .entry(attribute(entry, "name")?.into())
                .or_default();
            for enable in children(entry, "enable") {
                let name = self.alternative(enable)?;
                if !alternatives.contains(&name) {
                    alternatives.push(name);
                }
            }
        }
        if table.enabled_by.is_empty() {
            return Err("it lists no SPIR-V capabilities".into());
        }
        let listed = table.enabled_by.values().flatten().map(String::as_str);
        let (mut extensions, features): (BTreeSet<_>, _) =
            listed.chain(named).partition(|it| it.starts_with("VK_"));
        for feature in features.into_iter().filter(|it| !it.contains(' ')) {
            for (name, place) in self.places_of(feature)? {
                let facts = &self.structs[name].0;
                extensions.extend(facts.extensions.iter().map(String::as_str));
                let entry = table
                    .structs
                    .entry(name.into())
                    .or_insert_with(|| facts.clone());
                entry.features.insert(feature.into(), place);
            }
        }
        table.dependencies = self.dependencies(&extensions);
        Ok(table)
    }

    fn release(&self) -> Option<String> {
        let mut types = grandchildren(self.root, ["types", "type"]);
        let define = types.find(|&it| name_in(it) == Some("VK_HEADER_VERSION"))?;
        let patch: u32 = define.last_child()?.text()?.trim().parse().ok()?;
        Some(format!("{}.{patch}", self.versions.last()?))
    }

    /// An `<enable>`, as the table spells it.
    fn alternative(&self, enable: Node<'x, 'x>) -> Outcome<String> {
        if let Some(name) = enable
            .attribute("version")
            .or(enable.attribute("extension"))
        {
            return Ok(name.into());
        }
        if enable.has_attribute("property") {
            return Ok(format!(
                "{} {}",
                attribute(enable, "member")?,
                attribute(enable, "value")?
            ));
        }
        let (owner, member) = (attribute(enable, "struct")?, attribute(enable, "feature")?);
        let owner = self.aliases.get(owner).copied().unwrap_or(owner);
        let is_plain = self
            .places_of(member)
            .is_ok_and(|all| all.iter().any(|it| it.0 == owner));
        Ok(format!(
            "{member}{}",
            if is_plain { "" } else { vendor_of(owner) }
        ))
    }

    /// The struct that brought a feature, and that of the version which took it in. A feature goes
    /// by the name of its member, and where two have one name, by their vendor after it.
    fn places_of(&self, feature: &str) -> Outcome<Vec<(&'x str, usize)>> {
        let find = |is_of_version: bool, needs_vendor: bool| -> Vec<_> {
            let structs = self.structs.iter();
            let structs = structs.filter(|it| it.0.starts_with(VERSION_STRUCTS) == is_of_version);
            let place_in = |name: &'x str, members: &[&str]| {
                let member = feature.strip_suffix(vendor_of(name));
                let member = member.or((!needs_vendor).then_some(feature))?;
                Some((name, members.iter().position(|&it| it == member)?))
            };
            structs
                .filter_map(|(name, it)| place_in(name, &it.1))
                .collect()
        };
        let mut places = find(false, false);
        if places.len() > 1 {
            places = find(false, true);
            if places.len() != 1 {
                return Err(format!(
                    "several structs have the feature {feature}; add its vendor"
                ));
            }
        }
        if places
            .iter()
            .all(|it| self.structs[it.0].0.version.is_some())
        {
            places.extend(find(true, false));
        }
        if places.is_empty() {
            return Err(format!("no struct has the feature {feature}"));
        }
        Ok(places)
    }

    fn dependencies(&self, wanted: &BTreeSet<&str>) -> BTreeMap<String, BTreeMap<String, String>> {
        let mut all = BTreeMap::<_, BTreeMap<_, _>>::new();
        for &version in &self.versions {
            let mut solver = Solver {
                extensions: &self.extensions,
                version: &format!("VK_VERSION_{}", version.replace('.', "_")),
                known: BTreeMap::new(),
            };
            for &name in self.extensions.keys().filter(|&name| wanted.contains(name)) {
                let needed = solver.solve(name, 0).into_iter().flatten();
                for other in needed.filter(|&it| it != name) {
                    all.entry(name.into())
                        .or_default()
                        .insert(other.into(), version.into());
                }
            }
        }
        all
    }
}

/// The name and the value of a `VkStructureType` that an extension added.
fn s_type<'x>(node: Node<'x, 'x>) -> Option<(&'x str, i32)> {
    node.attribute("extends")
        .filter(|&it| it == "VkStructureType")?;
    let name = node.attribute("name")?;
    if let Some(value) = node.attribute("value") {
        return Some((name, value.parse().ok()?));
    }
    let own = || node.ancestors().find_map(|it| it.attribute("number"));
    let extension: u16 = node.attribute("extnumber").or_else(own)?.parse().ok()?;
    let offset: u16 = node.attribute("offset")?.parse().ok()?;
    Some((
        name,
        1_000_000_000 + (i32::from(extension) - 1) * 1000 + i32::from(offset),
    ))
}
