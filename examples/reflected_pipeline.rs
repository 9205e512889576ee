//! Makes a Vulkan compute pipeline from reflection alone, and runs it.
//!
//! `cargo run --example reflected_pipeline --features reflect`
//!
//! The host knows the shader's names, and no set, binding, offset, stride, spec id or workgroup
//! size. It needs a Vulkan driver, for which lavapipe will do.

use ash::{Device, Entry, Instance, prelude::VkResult, vk};
use spirv_ops::{
    analysis::Specialization,
    reflect::{Binding, EntryPoint, PipelineLayout, Reflection},
};
use std::{error::Error, ffi::CString, slice};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SHADER: &[u8] = include_bytes!("shaders/weigh.spv");

fn main() -> Result<()> {
    let results = weigh(&[1, 2, 3, 4, 5, 6, 7, 8], &[10, 100, 1000], 5)?;
    println!("{results:?}");
    Ok(())
}

/// Each value times the next of up to 8 weights in turn, plus the bias.
pub fn weigh(values: &[u32], weights: &[u32], bias: u32) -> Result<Vec<u32>> {
    let module = spirv_ops::deserialize(SHADER)?;
    let defaults = module.reflect()?;
    let mut constants = defaults.spec_constants.iter();
    let weight_count = constants.find(|it| it.name.as_deref() == Some("WEIGHTS"));
    let workgroup = defaults.entry_points[0].workgroup_size.as_ref();
    let specialization = Specialization::new()
        .with(
            weight_count.ok_or("no WEIGHTS")?.spec_id,
            weights.len() as u32,
        )
        .with(
            workgroup.ok_or("no workgroup")?.spec_ids[0][0],
            values.len() as u32,
        );

    let reflection = module.reflect_with(&specialization)?;
    let zeros = vec![0; values.len()];
    let job = Job {
        code: &module.serialize_words()?,
        reflection: &reflection,
        entry: &reflection.entry_points[0],
        buffers: &[
            ("values", values),
            ("weights", weights),
            ("results", &zeros),
        ],
        push_constants: &[("bias", bias)],
        invocations: values.len() as u32,
        output: "results",
    };
    // SAFETY: the device outlives all that is made from it, and is idle when it is destroyed.
    unsafe {
        let gpu = Gpu::new()?;
        let results = job.run(&gpu);
        gpu.device.device_wait_idle()?;
        gpu.device.destroy_device(None);
        gpu.instance.destroy_instance(None);
        results
    }
}

/// One dispatch of a shader whose buffers each hold an array of words.
struct Job<'a> {
    code: &'a [u32],
    reflection: &'a Reflection,
    entry: &'a EntryPoint,
    buffers: &'a [(&'a str, &'a [u32])],
    push_constants: &'a [(&'a str, u32)],
    invocations: u32,
    output: &'a str,
}

// SAFETY: in each method, every handle is of the one device and outlives its use.
impl Job<'_> {
    unsafe fn run(&self, gpu: &Gpu) -> Result<Vec<u32>> {
        let device = &gpu.device;
        let wanted = PipelineLayout::new([(self.reflection, self.entry)]);
        if let Some(&problem) = wanted.problems.first() {
            return Err(problem.into());
        }
        unsafe {
            let (layout, set_layouts) = create_layout(device, &wanted)?;
            let pipeline = self.create_pipeline(device, layout)?;
            let (pool, sets) = allocate_sets(device, &wanted, &set_layouts)?;
            let mut buffers = Vec::new();
            for &(name, words) in self.buffers {
                buffers.push((name, self.bind_buffer(gpu, &sets, name, words)?));
            }
            let workgroup = self.entry.workgroup_size.as_ref().ok_or("no workgroup")?;
            gpu.submit(|commands| {
                let compute = vk::PipelineBindPoint::COMPUTE;
                device.cmd_bind_pipeline(commands, compute, pipeline);
                device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &sets, &[]);
                self.push(device, commands, layout);
                device.cmd_dispatch(commands, self.invocations.div_ceil(workgroup.size[0]), 1, 1);
            })?;
            let output = buffers.iter().find(|(name, _)| *name == self.output);
            let results = output.ok_or("no output")?.1.read();

            for (_, buffer) in buffers {
                device.destroy_buffer(buffer.handle, None);
                device.free_memory(buffer.memory, None);
            }
            device.destroy_descriptor_pool(pool, None);
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
            for set_layout in set_layouts {
                device.destroy_descriptor_set_layout(set_layout, None);
            }
            Ok(results)
        }
    }

    unsafe fn create_pipeline(
        &self,
        device: &Device,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let (entries, data) = specialization_data(self.reflection);
        let specialization = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(&data);
        let name = CString::new(&*self.entry.name)?;
        unsafe {
            let info = vk::ShaderModuleCreateInfo::default().code(self.code);
            let module = device.create_shader_module(&info, None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::from_raw(self.entry.stage.as_raw()))
                .module(module)
                .name(&name)
                .specialization_info(&specialization);
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            Ok(made.map_err(|(_, error)| error)?[0])
        }
    }

    fn binding(&self, name: &str) -> Result<&Binding> {
        let mut bindings = self.reflection.bindings.iter();
        let binding = bindings.find(|it| it.name.as_deref() == Some(name));
        Ok(binding.ok_or_else(|| format!("no binding is named {name}"))?)
    }

    /// Makes a buffer with the words at the offset and the stride that the shader wants.
    unsafe fn bind_buffer(
        &self,
        gpu: &Gpu,
        sets: &[vk::DescriptorSet],
        name: &str,
        words: &[u32],
    ) -> Result<Buffer> {
        let binding = self.binding(name)?;
        let array = &self
            .reflection
            .members(binding.data.as_ref().ok_or("no block")?)[0];
        let stride = array.data.dimensions[0].stride.ok_or("no stride")?;
        let offsets = (0..words.len() as u32).map(|index| array.offset + index * stride);
        let size = array.offset + words.len() as u32 * stride;
        let descriptor_type = binding.descriptor_type.ok_or("no descriptor")?;
        unsafe {
            let buffer = gpu.create_buffer(size, offsets.collect())?;
            buffer.write(words);
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.handle)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[binding.set as usize])
                .dst_binding(binding.binding)
                .descriptor_type(vk::DescriptorType::from_raw(descriptor_type.as_raw()))
                .buffer_info(&whole);
            gpu.device.update_descriptor_sets(&[write], &[]);
            Ok(buffer)
        }
    }

    unsafe fn push(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        layout: vk::PipelineLayout,
    ) {
        let stage = vk::ShaderStageFlags::from_raw(self.entry.stage.as_raw());
        let blocks = self.reflection.push_constants.iter();
        for member in blocks.flat_map(|block| self.reflection.members(&block.data)) {
            let is_its = |(name, _): &&(&str, u32)| member.name.as_deref() == Some(name);
            if let Some((_, value)) = self.push_constants.iter().find(is_its) {
                let bytes = value.to_ne_bytes();
                unsafe {
                    device.cmd_push_constants(commands, layout, stage, member.offset, &bytes)
                };
            }
        }
    }
}

/// The map entries and the data that give each constant the value that it was reflected with.
pub fn specialization_data(reflection: &Reflection) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let mut entries = Vec::new();
    let mut data = Vec::new();
    for constant in &reflection.spec_constants {
        entries.push(vk::SpecializationMapEntry {
            constant_id: constant.spec_id,
            offset: data.len() as u32,
            size: constant.size() as usize,
        });
        data.extend(constant.bytes());
    }
    (entries, data)
}

/// Reflection's enums have Vulkan's values, so each converts with `from_raw`.
pub(crate) unsafe fn create_layout(
    device: &Device,
    wanted: &PipelineLayout,
) -> VkResult<(vk::PipelineLayout, Vec<vk::DescriptorSetLayout>)> {
    let mut set_layouts = Vec::new();
    for set in 0..wanted.set_count() {
        let bindings = wanted.set(set).iter().map(|it| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(it.binding)
                .descriptor_type(vk::DescriptorType::from_raw(it.descriptor_type.as_raw()))
                .descriptor_count(it.count.unwrap_or(1))
                .stage_flags(vk::ShaderStageFlags::from_raw(it.stages.as_raw()))
        });
        let bindings: Vec<_> = bindings.collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        set_layouts.push(unsafe { device.create_descriptor_set_layout(&info, None)? });
    }
    let ranges = wanted
        .push_constant_ranges
        .iter()
        .map(|it| vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::from_raw(it.stages.as_raw()),
            offset: it.offset,
            size: it.size,
        });
    let ranges: Vec<_> = ranges.collect();
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(&set_layouts)
        .push_constant_ranges(&ranges);
    Ok((
        unsafe { device.create_pipeline_layout(&info, None)? },
        set_layouts,
    ))
}

unsafe fn allocate_sets(
    device: &Device,
    wanted: &PipelineLayout,
    set_layouts: &[vk::DescriptorSetLayout],
) -> VkResult<(vk::DescriptorPool, Vec<vk::DescriptorSet>)> {
    let sizes = wanted.bindings.iter().map(|it| vk::DescriptorPoolSize {
        ty: vk::DescriptorType::from_raw(it.descriptor_type.as_raw()),
        descriptor_count: it.count.unwrap_or(1),
    });
    let sizes: Vec<_> = sizes.collect();
    let info = vk::DescriptorPoolCreateInfo::default()
        .max_sets(wanted.set_count())
        .pool_sizes(&sizes);
    unsafe {
        let pool = device.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(set_layouts);
        Ok((pool, device.allocate_descriptor_sets(&info)?))
    }
}

// The rest is Vulkan's own plumbing.

struct Gpu {
    _loader: Entry,
    instance: Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    device: Device,
}

/// Mapped memory, with words at these offsets.
struct Buffer {
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u32,
    offsets: Vec<u32>,
}

impl Gpu {
    unsafe fn new() -> Result<Self> {
        unsafe {
            let loader = Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = loader.create_instance(&info, None)?;
            let physical = *instance
                .enumerate_physical_devices()?
                .first()
                .ok_or("no device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let computes =
                |it: &vk::QueueFamilyProperties| it.queue_flags.contains(vk::QueueFlags::COMPUTE);
            let family = families
                .iter()
                .position(computes)
                .ok_or("no compute queue")? as u32;
            let queue = vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0]);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(slice::from_ref(&queue));
            let device = instance.create_device(physical, &info, None)?;
            Ok(Self {
                _loader: loader,
                instance,
                physical,
                family,
                device,
            })
        }
    }

    unsafe fn create_buffer(&self, size: u32, offsets: Vec<u32>) -> Result<Buffer> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER;
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let info = vk::BufferCreateInfo::default()
            .size(size.into())
            .usage(usage);
        unsafe {
            let handle = self.device.create_buffer(&info, None)?;
            let needs = self.device.get_buffer_memory_requirements(handle);
            let offered = self
                .instance
                .get_physical_device_memory_properties(self.physical);
            let suits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 == 1
                    && offered.memory_types[index as usize]
                        .property_flags
                        .contains(visible)
            };
            let memory_type = (0..offered.memory_type_count).find(suits);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(memory_type.ok_or("no memory that the host sees")?);
            let memory = self.device.allocate_memory(&info, None)?;
            self.device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = self
                .device
                .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            Ok(Buffer {
                handle,
                memory,
                mapped: mapped.cast(),
                offsets,
            })
        }
    }

    /// Runs commands, and waits until the host can see what they wrote.
    unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> VkResult<()> {
        let device = &self.device;
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let from = vk::PipelineStageFlags::COMPUTE_SHADER;
        let to = vk::PipelineStageFlags::HOST;
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &Default::default())?;
            record(commands);
            device.cmd_pipeline_barrier(
                commands,
                from,
                to,
                Default::default(),
                &[barrier],
                &[],
                &[],
            );
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.family, 0);
            let info = vk::SubmitInfo::default().command_buffers(slice::from_ref(&commands));
            device.queue_submit(queue, &[info], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
            device.destroy_command_pool(pool, None);
            Ok(())
        }
    }
}

impl Buffer {
    unsafe fn write(&self, words: &[u32]) {
        for (&offset, &word) in self.offsets.iter().zip(words) {
            unsafe { self.mapped.byte_add(offset as usize).write(word) };
        }
    }

    unsafe fn read(&self) -> Vec<u32> {
        let word_at = |&offset: &u32| unsafe { self.mapped.byte_add(offset as usize).read() };
        self.offsets.iter().map(word_at).collect()
    }
}
