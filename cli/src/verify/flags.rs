//! The flags of `verify` that choose and relax its rules. They are those of spirv-val.

use spirv_ops::{
    analysis::Environment,
    verify::{DescriptorLayout, DescriptorLayouts, Options},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// Also check the rules of this environment, such as vulkan1.3, opencl2.0, opengl4.5 or spv1.5
    #[arg(long, value_name = "ENV", value_parser = crate::flags::environment())]
    target_env: Option<Environment>,
    /// Make errors of the warnings: rules of the environment that spirv-val does not check
    #[arg(long)]
    pedantic: bool,
    /// Accept words that the grammar lacks, and skip the checks that they could upset
    #[arg(long)]
    allow_unknown: bool,
    /// Allow variables that hold pointers, and functions that return them
    #[arg(long)]
    relax_logical_pointer: bool,
    /// Lay blocks out as VK_KHR_relaxed_block_layout allows; on from Vulkan 1.1
    #[arg(long)]
    relax_block_layout: bool,
    /// Lay uniform buffers out as storage buffers are
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Ask only for scalar alignment in buffers and push constants
    #[arg(long)]
    scalar_block_layout: bool,
    /// Ask only for scalar alignment in Workgroup blocks
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Do not check the layout of blocks
    #[arg(long)]
    skip_block_layout: bool,
    /// Allow storing a struct as another of the same layout
    #[arg(long)]
    relax_struct_store: bool,
    /// Allow the mode LocalSizeId before Vulkan 1.3
    #[arg(long = "allow-localsizeid")]
    allow_local_size_id: bool,
    /// Allow the image operand Offset outside gathers in Vulkan
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Allow bit-field ops on integers of any width in Vulkan
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
    /// Allow what an HLSL front end emits for legalization to remove
    #[arg(long)]
    before_hlsl_legalization: bool,
    /// The bytes of a buffer's or an acceleration structure's descriptor in a heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = descriptor_layout)]
    buffer_descriptor_layout: Option<DescriptorLayout>,
    /// The bytes of an image's descriptor in a heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = descriptor_layout)]
    image_descriptor_layout: Option<DescriptorLayout>,
    /// The bytes of a sampler's descriptor in a heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = descriptor_layout)]
    sampler_descriptor_layout: Option<DescriptorLayout>,
    /// The bytes of a tensor's descriptor in a heap
    #[arg(long, value_name = "SIZE:ALIGN", value_parser = descriptor_layout)]
    tensor_descriptor_layout: Option<DescriptorLayout>,
    /// The most members of a struct
    #[arg(long, value_name = "N")]
    max_struct_members: Option<u32>,
    /// How deeply structs may nest
    #[arg(long, value_name = "N", alias = "max-struct_depth")]
    max_struct_depth: Option<u32>,
    /// The most variables in functions
    #[arg(long, value_name = "N")]
    max_local_variables: Option<u32>,
    /// The most variables outside functions
    #[arg(long, value_name = "N")]
    max_global_variables: Option<u32>,
    /// The most cases of a switch
    #[arg(long, value_name = "N")]
    max_switch_branches: Option<u32>,
    /// The most parameters of a function
    #[arg(long, value_name = "N")]
    max_function_args: Option<u32>,
    /// How deeply selections and loops may nest
    #[arg(long, value_name = "N")]
    max_control_flow_nesting_depth: Option<u32>,
    /// The most indexes of an access chain
    #[arg(long, value_name = "N")]
    max_access_chain_indexes: Option<u32>,
    /// The highest bound in the header
    #[arg(long, value_name = "N")]
    max_id_bound: Option<u32>,
}

impl RuleArgs {
    pub fn options(&self) -> Options {
        let mut options = Options::from(self.target_env.unwrap_or_default());
        options.allow_unknown = self.allow_unknown;
        options.descriptor_layouts = DescriptorLayouts {
            buffer: self.buffer_descriptor_layout.unwrap_or_default(),
            image: self.image_descriptor_layout.unwrap_or_default(),
            sampler: self.sampler_descriptor_layout.unwrap_or_default(),
            tensor: self.tensor_descriptor_layout.unwrap_or_default(),
        };
        options.pedantic = self.pedantic;
        options.relax_logical_pointer = self.relax_logical_pointer;
        options.relax_block_layout = self.relax_block_layout;
        options.uniform_buffer_standard_layout = self.uniform_buffer_standard_layout;
        options.scalar_block_layout = self.scalar_block_layout;
        options.workgroup_scalar_block_layout = self.workgroup_scalar_block_layout;
        options.skip_block_layout = self.skip_block_layout;
        options.relax_struct_store = self.relax_struct_store;
        options.allow_local_size_id = self.allow_local_size_id;
        options.allow_offset_texture_operand = self.allow_offset_texture_operand;
        options.allow_vulkan_32_bit_bitwise = self.allow_vulkan_32_bit_bitwise;
        options.before_hlsl_legalization = self.before_hlsl_legalization;
        let limits = &mut options.limits;
        let given = [
            (self.max_struct_members, &mut limits.max_struct_members),
            (self.max_struct_depth, &mut limits.max_struct_depth),
            (self.max_local_variables, &mut limits.max_local_variables),
            (self.max_global_variables, &mut limits.max_global_variables),
            (self.max_switch_branches, &mut limits.max_switch_branches),
            (self.max_function_args, &mut limits.max_function_args),
            (
                self.max_control_flow_nesting_depth,
                &mut limits.max_control_flow_nesting_depth,
            ),
            (
                self.max_access_chain_indexes,
                &mut limits.max_access_chain_indexes,
            ),
            (self.max_id_bound, &mut limits.max_id_bound),
        ];
        for (value, limit) in given {
            *limit = value.unwrap_or(*limit);
        }
        options
    }
}

fn descriptor_layout(text: &str) -> anyhow::Result<DescriptorLayout> {
    let Some((size, alignment)) = text.split_once(':') else {
        anyhow::bail!("expected a size and an alignment, such as 32:16");
    };
    let layout = DescriptorLayout {
        size: size.parse()?,
        alignment: alignment.parse()?,
    };
    anyhow::ensure!(
        layout.alignment.is_power_of_two(),
        "the alignment must be a power of two"
    );
    Ok(layout)
}
