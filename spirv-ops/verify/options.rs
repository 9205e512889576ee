//! What to verify a module for.

use crate::analysis::{Environment, layout::DescriptorLayouts};

/// The environment and the relaxations that [`Module::verify_with`](crate::Module::verify_with)
/// applies. Most fields are spirv-val's flags of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whose rules apply besides the universal ones.
    pub environment: Environment,
    /// Makes errors of the warnings: rules of the environment that spirv-val does not check.
    pub pedantic: bool,
    /// Accepts words that the grammar does not describe, and turns off the checks that they could
    /// upset.
    pub allow_unknown: bool,
    /// Under logical addressing, allows variables that hold pointers and functions that return
    /// them.
    pub relax_logical_pointer: bool,
    /// Lays blocks out as `VK_KHR_relaxed_block_layout` allows, as Vulkan 1.1 and later always do.
    pub relax_block_layout: bool,
    /// Lays uniform buffers out as storage buffers are.
    pub uniform_buffer_standard_layout: bool,
    /// Asks only for scalar alignment in buffers and push constants.
    pub scalar_block_layout: bool,
    /// Asks only for scalar alignment in `Workgroup` blocks.
    pub workgroup_scalar_block_layout: bool,
    /// Does not check the layout of blocks.
    pub skip_block_layout: bool,
    /// Allows storing a struct through a pointer to another struct of the same layout.
    pub relax_struct_store: bool,
    /// Allows the mode `LocalSizeId` before Vulkan 1.3.
    pub allow_local_size_id: bool,
    /// Allows the image operand `Offset` outside gathers in Vulkan.
    pub allow_offset_texture_operand: bool,
    /// Allows bit-field ops on integers of any width in Vulkan.
    pub allow_vulkan_32_bit_bitwise: bool,
    /// Allows what an HLSL front end emits for legalization to remove. It implies
    /// `relax_logical_pointer`.
    pub before_hlsl_legalization: bool,
    /// The sizes of descriptors, for checking the layout of heaps.
    pub descriptor_layouts: DescriptorLayouts,
    /// How large things may be.
    pub limits: UniversalLimits,
}

impl From<Environment> for Options {
    fn from(environment: Environment) -> Self {
        Self {
            environment,

            ..Self::default()
        }
    }
}

/// The specification's universal limits: what every consumer must accept at least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniversalLimits {
    /// The members of a struct; 16,383.
    pub max_struct_members: u32,
    /// How deeply structs nest; 255.
    pub max_struct_depth: u32,
    /// The variables in functions; 524,287.
    pub max_local_variables: u32,
    /// The variables outside functions; 65,535.
    pub max_global_variables: u32,
    /// The cases of a switch; 16,383.
    pub max_switch_branches: u32,
    /// The parameters of a function; 255.
    pub max_function_args: u32,
    /// How deeply selections and loops nest; 1,023.
    pub max_control_flow_nesting_depth: u32,
    /// The indexes of an access chain; 255.
    pub max_access_chain_indexes: u32,
    /// The bound in the header; 4,194,303.
    pub max_id_bound: u32,
}

impl Default for UniversalLimits {
    fn default() -> Self {
        Self {
            max_struct_members: 16_383,
            max_struct_depth: 255,
            max_local_variables: 524_287,
            max_global_variables: 65_535,
            max_switch_branches: 16_383,
            max_function_args: 255,
            max_control_flow_nesting_depth: 1023,
            max_access_chain_indexes: 255,
            max_id_bound: 4_194_303,
        }
    }
}
