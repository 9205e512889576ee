//! `cargo codegen update --vulkan`.

use crate::fixture::{Checkout, Grammar, assert_has, enumerant};

const TABLE: &str = "grammar/ops/vulkan/registry.toml";

fn registry(patch: u32, capabilities: &str) -> String {
    format!(
        r#"<registry>
        <types>
          <type category="define">#define <name>VK_HEADER_VERSION</name> {patch}</type>
          <type name="VkPhysicalDeviceWideFeaturesEXT" structextends="VkPhysicalDeviceFeatures2">
            <member values="VK_STRUCTURE_TYPE_WIDE"><name>sType</name></member>
            <member><name>pNext</name></member>
            <member><name>other</name></member>
            <member><name>wide</name></member>
          </type>
        </types>
        <feature api="vulkan" number="1.0"/>
        <feature api="vulkan" number="1.1"/>
        <extensions>
          <extension name="VK_KHR_base" number="1" type="device" supported="vulkan"/>
          <extension name="VK_KHR_instance" number="2" type="instance" supported="vulkan"/>
          <extension name="VK_EXT_wide" number="3" type="device" supported="vulkan"
              depends="VK_KHR_instance+(VK_KHR_base,VK_VERSION_1_1)">
            <require>
              <enum extends="VkStructureType" offset="4" name="VK_STRUCTURE_TYPE_WIDE"/>
              <type name="VkPhysicalDeviceWideFeaturesEXT"/>
            </require>
          </extension>
        </extensions>
        <spirvcapabilities>
          <spirvcapability name="Shader"><enable version="VK_VERSION_1_0"/></spirvcapability>
          {capabilities}
        </spirvcapabilities>
        </registry>"#
    )
}

const WIDE: &str = r#"<spirvcapability name="Wide">
    <enable struct="VkPhysicalDeviceWideFeaturesEXT" feature="wide"/></spirvcapability>"#;

fn checkout() -> Checkout {
    let capabilities = [enumerant("Shader", 1, ""), enumerant("Wide", 2, "")];
    let grammar = Grammar::new().without("Capability");
    let checkout = Checkout::of(&grammar.with_kind("Capability", "ValueEnum", &capabilities));
    checkout.write("grammar/khronos/VERSION", "SPIRV-Headers 1.1.20.0\n");
    checkout
}

#[test]
fn the_table_follows_the_registry() {
    let checkout = checkout();
    let update = |xml: String| {
        checkout
            .write("xml/vk.xml", &xml)
            .text(&["update", "--vulkan", "."])
    };
    assert_has(
        &update(registry(10, "")),
        &["Not known, since the grammar may be newer than vk.xml: Wide"],
    );
    assert_has(
        &update(registry(20, "")),
        &["added Wide: absent", "Vulkan 1.1.20"],
    );
    assert_has(
        &update(registry(30, WIDE)),
        &[r#"changed Wide: absent -> ["wide"]"#],
    );
    let table = checkout.read(TABLE);
    assert_has(
        &table,
        &[
            "features = { wide = 1 }, members = 2, s_type = 1000002004",
            r#"VK_EXT_wide = { VK_KHR_base = "1.0" }"#,
        ],
    );
    assert!(!update(registry(30, WIDE)).contains("Wide"));
    assert_eq!(checkout.read(TABLE), table);
}

#[test]
fn a_registry_that_does_not_fit_changes_nothing() {
    let checkout = checkout();
    for (xml, message) in [
        ("<registry>".into(), "vk.xml: "),
        ("<registry/>".into(), "it does not define VK_HEADER_VERSION"),
        (
            registry(1, "<spirvcapability/>"),
            "<spirvcapability> has no `name`",
        ),
        (
            registry(1, &WIDE.replace("\"wide\"", "\"gone\"")),
            "no struct has the feature gone",
        ),
    ] {
        assert_has(
            &checkout
                .write("vk.xml", &xml)
                .error(&["update", "--vulkan", "vk.xml"]),
            &[message],
        );
        assert!(!checkout.path(TABLE).exists());
    }
}
