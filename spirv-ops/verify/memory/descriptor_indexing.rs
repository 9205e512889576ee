//! Computed indexes into arrays of descriptors.
//!
//! Follows Vulkan, "Standalone SPIR-V Validation".

use crate::{analysis::requirements::dynamic_indexing, verify::prelude::*};

/// Each is named after the capability that it asks for.
const VUIDS: [&str; 7] = [
    "VUID-StandaloneSpirv-UniformBufferArrayDynamicIndexing-10127",
    "VUID-StandaloneSpirv-SampledImageArrayDynamicIndexing-10128",
    "VUID-StandaloneSpirv-StorageBufferArrayDynamicIndexing-10129",
    "VUID-StandaloneSpirv-StorageImageArrayDynamicIndexing-10130",
    "VUID-StandaloneSpirv-InputAttachmentArrayDynamicIndexing-10131",
    "VUID-StandaloneSpirv-UniformTexelBufferArrayDynamicIndexing-10132",
    "VUID-StandaloneSpirv-StorageTexelBufferArrayDynamicIndexing-10133",
];

rules!(
    /// In Vulkan, a computed index into an array of descriptors needs the capability for its kind.
    #[rule(Requirements, vulkan(), vuid_table(|| VUIDS.into()), pedantic)]
    fn descriptor_index_is_allowed(cx: &Context, chain: Chain) -> Outcome {
        if let Some(index) = chain.indexes.clone().next()
            && !cx.is_constant(index)
            && let Some(capabilities @ [dynamic, _]) = dynamic_indexing(cx, &chain)
            && !capabilities.iter().any(|&it| cx.has(it))
        {
            let is_own = |vuid: &&str| vuid.split('-').nth(2) == dynamic.name();
            let finding = finding!("the computed index {index} needs capability {dynamic}");
            return Err(finding.vuid(VUIDS.into_iter().find(is_own)));
        }
        Ok(())
    }
);
