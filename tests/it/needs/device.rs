//! Whether a device meets needs, and what to enable on it.

use super::{COMPUTE, Shader};
use ash::vk::{self, TaggedStructure};
use serde_json::json;
use spirv_ops::needs::{Device, Needs, ProfileError, Profiles, Verdict};

fn declaring(declarations: &str) -> Needs {
    Shader {
        declarations,
        ..COMPUTE
    }
    .needs()
}

fn worst(device: &Device, needs: &Needs) -> Verdict {
    needs.iter().map(|it| device.meets(it)).min().unwrap()
}

fn profiles() -> Profiles {
    let file = json!({
        "capabilities": {
            "base": {
                "extensions": { "VK_KHR_shader_float16_int8": 1 },
                "features": {
                    "VkPhysicalDeviceFeatures": { "shaderInt64": true, "shaderFloat64": false },
                    "VkPhysicalDeviceFloat16Int8FeaturesKHR": { "shaderInt8": true },
                    "VkPhysicalDevice8BitStorageFeatures": { "storagePushConstant8": true },
                },
                "properties": {
                    "VkPhysicalDeviceProperties": { "limits": { "maxComputeWorkGroupSize": [128, 128, 64] } },
                    "VkPhysicalDeviceSubgroupProperties": { "supportedOperations": ["VK_SUBGROUP_FEATURE_VOTE_BIT"] },
                },
            },
            "maybe": { "features": { "VkPhysicalDeviceFeatures": { "shaderInt16": true } } },
        },
        "profiles": {
            "old": { "api-version": "1.1.100", "capabilities": ["base", ["maybe", "base"]] },
            "new": { "api-version": "1.2.0", "capabilities": [], "profiles": ["old"] },
        },
    });
    serde_json::from_value(file).unwrap()
}

#[test]
fn a_profile_meets_what_it_states() {
    use Verdict::{Lacking, Met, NotKnown};
    let [old, new] = ["old", "new"].map(|name| profiles().device(name).unwrap());
    for (capability, expected) in [
        ("Int64", [Met; 2]),
        ("Float64", [Lacking; 2]),
        ("Int16", [Lacking; 2]),
        ("Int8", [Met; 2]),
        // The old one has neither the version nor the extension of its struct.
        ("StoragePushConstant8", [Lacking, Met]),
        ("GroupNonUniformVote", [Met; 2]),
        ("GroupNonUniformQuad", [Lacking; 2]),
        ("Kernel", [Lacking; 2]),
        ("!9999", [NotKnown; 2]),
    ] {
        let needs = declaring(&format!("OpCapability {capability}"));
        assert_eq!(
            [&old, &new].map(|it| worst(it, &needs)),
            expected,
            "{capability}"
        );
    }
    let with_mode = |head| worst(&old, &Shader { head, ..COMPUTE }.needs());
    assert_eq!(with_mode("OpExecutionMode %main LocalSize 1 1 65"), Lacking);
    assert_eq!(
        with_mode("OpExecutionMode %main LocalSize 1 1 64"),
        NotKnown
    );
    assert_eq!(
        profiles().device("next"),
        Err(ProfileError::NoProfile("next".into()))
    );
}

#[test]
fn only_a_portability_subset_can_lack_its_features() {
    let needs = Shader {
        stage: "TessellationEvaluation",
        head: "OpExecutionMode %main Isolines",
        ..COMPUTE
    }
    .needs();
    let mut device = Device::new((1, 2));
    assert!(device.select(&needs).unwrap().features.is_empty());
    device.add_extension("VK_KHR_portability_subset");
    assert_eq!(worst(&device, &needs), Verdict::Lacking);
}

#[test]
fn a_selection_has_the_extensions_that_its_features_take() {
    let mut device = Device::new((1, 2));
    device.add_extension("VK_KHR_ray_query");
    let needs = declaring("OpCapability RayQueryKHR");
    assert_eq!(
        device.select(&needs).unwrap_err()[0].to_string(),
        "rayQuery"
    );
    device.add_feature("VkPhysicalDeviceRayQueryFeaturesKHR", "rayQuery");
    let expected = [
        "VK_KHR_acceleration_structure",
        "VK_KHR_deferred_host_operations",
        "VK_KHR_ray_query",
    ];
    assert_eq!(device.select(&needs).unwrap().extensions, expected.into());
}

#[test]
fn features_lie_where_ash_has_them() {
    type Own = vk::PhysicalDeviceShaderFloat16Int8Features<'static>;
    type Core = vk::PhysicalDeviceVulkan12Features<'static>;
    let mut device = Device::new((1, 2));
    for member in ["shaderInt8", "shaderOutputLayer"] {
        device.add_feature("VkPhysicalDeviceVulkan12Features", member);
    }
    let chained = |declarations| {
        let structs = device.select(&declaring(declarations)).unwrap().structs();
        let [(structure, members)] = &structs[..] else {
            panic!()
        };
        let offset =
            size_of::<vk::BaseInStructure>() + 4 * members.iter().position(|&it| it).unwrap();
        (vk::StructureType::from_raw(structure.s_type), offset)
    };
    assert_eq!(
        chained("OpCapability Int8"),
        (Own::STRUCTURE_TYPE, std::mem::offset_of!(Own, shader_int8))
    );
    // The second has no struct of its own, and that of the version may not stand beside another.
    assert_eq!(
        chained("OpCapability Int8\nOpCapability ShaderLayer"),
        (
            Core::STRUCTURE_TYPE,
            std::mem::offset_of!(Core, shader_int8)
        )
    );
}
