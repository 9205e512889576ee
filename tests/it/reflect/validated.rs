//! Pipelines that are made from reflection alone, and judged by the validation layers.

use super::reflected_pipeline::{create_layout, specialization_data};
use crate::layers::{Lavapipe, glslang};
use ash::{Device, vk};
use spirv_ops::{
    analysis::Specialization,
    reflect::{EntryPoint, PipelineLayout, Reflection},
};

const VERTEX: &str = "
    layout(constant_id = 3) const bool FLIP = false;
    layout(location = 0) in vec2 corner;
    layout(location = 0, component = 2) in vec2 uv;
    layout(location = 1, component = 2) in ivec2 late;
    layout(location = 2) in mat2 turn;
    layout(location = 0) out vec2 at;
    layout(location = 1) out vec3 spare;
    layout(push_constant) uniform Draw { layout(offset = 16) float depth; };
    layout(set = 1, binding = 2) uniform Listed { vec4 idle; };
    void main() {
        at = FLIP ? 1 - uv : uv;
        gl_Position = vec4(turn * corner + late, depth, 1);
    }";

const FRAGMENT: &str = "
    layout(constant_id = 1) const int LAYERS = 1;
    layout(constant_id = 2) const float GAIN = 1;
    layout(location = 0) in vec2 at;
    layout(location = 1) in vec3 spare;
    layout(location = 0) out vec4 color;
    layout(binding = 0) uniform texture2D layers[LAYERS];
    layout(binding = 1) uniform sampler nearest;
    void main() { color = GAIN * texture(sampler2D(layers[0], nearest), at); }";

const COMPUTE: &str = "
    layout(local_size_x_id = 0) in;
    layout(binding = 0) buffer Counts { uint counts[]; };
    layout(binding = 1) buffer Listed { uint idle; };
    layout(push_constant) uniform AlsoListed { uint step; };
    void main() { counts[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; }";

struct Stage {
    module: vk::ShaderModule,
    reflection: Reflection,
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

// SAFETY: in all of this file, every handle is of the one device and outlives its use.
impl Stage {
    fn new(device: &Device, stage: &str, source: &str) -> Self {
        let module = glslang(stage, "vulkan1.3", source);
        let given = Specialization::new()
            .with(0, 8u32)
            .with(1, 3)
            .with(2, 0.5f32)
            .with(3, true);
        let reflection = module.reflect_with(&given).unwrap();
        let (entries, data) = specialization_data(&reflection);
        let code = module.serialize_words().unwrap();
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        Self {
            module: unsafe { device.create_shader_module(&info, None).unwrap() },
            reflection,
            entries,
            data,
        }
    }

    fn entry(&self) -> &EntryPoint {
        &self.reflection.entry_points[0]
    }

    fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default()
            .map_entries(&self.entries)
            .data(&self.data)
    }

    fn info<'a>(
        &self,
        specialization: &'a vk::SpecializationInfo,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::from_raw(self.entry().stage.as_raw()))
            .module(self.module)
            .name(c"main")
            .specialization_info(specialization)
    }
}

/// Makes a pipeline of the stages with `create`, and says whether that worked.
fn with_layout(
    device: &Device,
    stages: &[&Stage],
    create: impl FnOnce(vk::PipelineLayout) -> Option<Vec<vk::Pipeline>>,
) -> bool {
    let wanted = PipelineLayout::new(stages.iter().map(|it| (&it.reflection, it.entry())));
    assert_eq!(wanted.problems, []);
    unsafe {
        let (layout, sets) = create_layout(device, &wanted).unwrap();
        let made = create(layout);
        made.iter()
            .for_each(|it| device.destroy_pipeline(it[0], None));
        device.destroy_pipeline_layout(layout, None);
        sets.iter()
            .for_each(|&it| device.destroy_descriptor_set_layout(it, None));
        made.is_some()
    }
}

fn compute_pipeline(device: &Device, stage: &Stage) -> bool {
    let specialization = stage.specialization();
    let info = vk::ComputePipelineCreateInfo::default().stage(stage.info(&specialization));
    with_layout(device, &[stage], |layout| unsafe {
        device
            .create_compute_pipelines(Default::default(), &[info.layout(layout)], None)
            .ok()
    })
}

fn graphics_pipeline(device: &Device, vertex: &Stage, fragment: &Stage) -> bool {
    let mut buffer = [vk::VertexInputBindingDescription::default()];
    let mut attributes = Vec::new();
    for attribute in vertex.entry().vertex_attributes() {
        attributes.push(vk::VertexInputAttributeDescription {
            location: attribute.location,
            binding: 0,
            format: vk::Format::from_raw(attribute.format.as_raw()),
            offset: buffer[0].stride,
        });
        buffer[0].stride += attribute.format.size();
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffer)
        .vertex_attribute_descriptions(&attributes);
    let specializations = [vertex, fragment].map(Stage::specialization);
    let stages = [
        vertex.info(&specializations[0]),
        fragment.info(&specializations[1]),
    ];
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(1)
        .scissor_count(1);
    let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let attachments = [vk::PipelineColorBlendAttachmentState::default()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
    let formats = [vk::Format::from_raw(
        fragment.entry().outputs[0].format.unwrap().as_raw(),
    )];
    let mut rendering =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .dynamic_state(&dynamic)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .push_next(&mut rendering);
    with_layout(device, &[vertex, fragment], |layout| unsafe {
        device
            .create_graphics_pipelines(Default::default(), &[info.layout(layout)], None)
            .ok()
    })
}

#[test]
#[ignore = "needs lavapipe, the validation layers and glslang"]
fn the_layers_take_pipelines_that_are_made_from_reflection() {
    let lavapipe = Lavapipe::new(vk::API_VERSION_1_3);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let mut features = vk::PhysicalDeviceVulkan13Features::default()
        .dynamic_rendering(true)
        .maintenance4(true);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .push_next(&mut features);
    let device = unsafe {
        lavapipe
            .instance
            .create_device(lavapipe.physical, &info, None)
    };
    let device = &device.unwrap();
    let sources = [("vert", VERTEX), ("frag", FRAGMENT), ("comp", COMPUTE)];
    let [vertex, fragment, mut compute] = sources.map(|(stage, it)| Stage::new(device, stage, it));

    let made = [
        graphics_pipeline(device, &vertex, &fragment),
        compute_pipeline(device, &compute),
    ];
    assert_eq!(lavapipe.errors(), [""; 0]);
    assert_eq!(made, [true; 2]);

    // The layers do look: they refuse a spec id that is given twice.
    compute.entries.push(compute.entries[0]);
    assert!(!compute_pipeline(device, &compute));
    assert!(lavapipe.errors()[0].contains("04911"));
    unsafe {
        for stage in [vertex, fragment, compute] {
            device.destroy_shader_module(stage.module, None);
        }
        device.destroy_device(None);
    }
}
