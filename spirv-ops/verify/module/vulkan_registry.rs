//! The capabilities and extensions that Vulkan has.
//!
//! Follows Vulkan, "Vulkan Environment for SPIR-V". What is newer than its table passes.

use crate::{
    analysis::vulkan::{self, Support},
    verify::prelude::*,
};

rules!(
    /// Vulkan has each capability that an extension brings.
    #[rule(
        Requirements,
        vulkan("VUID-VkShaderModuleCreateInfo-pCode-08739"),
        pedantic
    )]
    fn vulkan_has_capability(_: &Context, declaration: op::Capability) -> Outcome {
        let capability = declaration.capability();
        ensure!(
            !vulkan::lacks_extended(capability),
            "Vulkan has no capability {capability}"
        );
        Ok(())
    }

    /// Vulkan has each extension.
    #[rule(
        Requirements,
        vulkan("VUID-VkShaderModuleCreateInfo-pCode-08741"),
        pedantic
    )]
    fn vulkan_has_extension(_: &Context, declaration: op::Extension) -> Outcome {
        let name = declaration.name();
        ensure!(
            vulkan::extension(&name) != Support::Absent,
            "Vulkan has no extension {name}"
        );
        Ok(())
    }
);
