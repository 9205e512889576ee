//! Runs a compute shader on the machine's Vulkan driver, which in CI is lavapipe.

use ash::{Entry, prelude::VkResult, vk};
use std::slice;

/// Runs the entry point `main` in `groups` workgroups, with `data` as the storage buffer at set 0,
/// binding 0, and returns what the buffer then holds.
pub fn run(shader: &[u32], data: &[u32], groups: u32) -> Vec<u32> {
    let mut buffers = [data.to_vec()];
    run_with(shader, &mut buffers, &[], groups);
    buffers.concat()
}

/// As [`run`], with push constants, and with a buffer for each binding from 0.
pub fn run_with(shader: &[u32], buffers: &mut [Vec<u32>], push: &[u32], groups: u32) {
    // SAFETY: every object outlives its use, and the buffer is read only after the queue is idle.
    unsafe {
        let entry = Entry::load().expect("a Vulkan loader is installed");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance = entry
            .create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )
            .unwrap();
        let devices = instance.enumerate_physical_devices().unwrap();
        let is_cpu = |it: &&vk::PhysicalDevice| {
            instance.get_physical_device_properties(**it).device_type == vk::PhysicalDeviceType::CPU
        };
        let physical = *devices.iter().find(is_cpu).expect("lavapipe is installed");

        let features = instance.get_physical_device_features(physical);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features);
        let device = instance.create_device(physical, &info, None).unwrap();
        let uploaded = buffers.iter().map(|data| upload(&device, data).unwrap());
        let uploaded: Vec<Buffer> = uploaded.collect();
        dispatch(&device, shader, &uploaded, push, groups).unwrap();
        for (data, buffer) in buffers.iter_mut().zip(uploaded) {
            *data = slice::from_raw_parts(buffer.mapped, data.len()).to_vec();
            device.destroy_buffer(buffer.handle, None);
            device.free_memory(buffer.memory, None);
        }
        device.destroy_device(None);
        instance.destroy_instance(None);
    }
}

struct Buffer {
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u32,
}

unsafe fn upload(device: &ash::Device, data: &[u32]) -> VkResult<Buffer> {
    // SAFETY: as in `run_with`. Lavapipe has one type of memory, which the host sees coherently.
    unsafe {
        let info = vk::BufferCreateInfo::default()
            .size(size_of_val(data) as u64)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let handle = device.create_buffer(&info, None)?;
        let size = device.get_buffer_memory_requirements(handle).size;
        let info = vk::MemoryAllocateInfo::default().allocation_size(size);
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(handle, memory, 0)?;
        let mapped = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?;
        let mapped = mapped.cast::<u32>();
        mapped.copy_from_nonoverlapping(data.as_ptr(), data.len());
        Ok(Buffer {
            handle,
            memory,
            mapped,
        })
    }
}

unsafe fn dispatch(
    device: &ash::Device,
    shader: &[u32],
    buffers: &[Buffer],
    push: &[u32],
    groups: u32,
) -> VkResult<()> {
    const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
    const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
    // SAFETY: as in `run_with`.
    unsafe {
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE)
            .descriptor_count(1)
            .stage_flags(COMPUTE);
        let numbers = 0..buffers.len() as u32;
        let bindings: Vec<_> = numbers.map(|number| binding.binding(number)).collect();
        let push_range = [vk::PushConstantRange::default()
            .stage_flags(COMPUTE)
            .size(128)];
        let set_layouts = [device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        )?];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&set_layouts)
                .push_constant_ranges(&push_range),
            None,
        )?;
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(shader), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(module)
            .name(c"main");
        let info = [vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(layout)];
        let pipeline = device
            .create_compute_pipelines(vk::PipelineCache::null(), &info, None)
            .map_err(|(_, error)| error)?[0];

        let sizes = [vk::DescriptorPoolSize {
            ty: STORAGE,
            descriptor_count: buffers.len() as u32,
        }];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes),
            None,
        )?;
        let sets = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&set_layouts),
        )?;
        for (buffer, number) in buffers.iter().zip(0..) {
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.handle)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[0])
                .dst_binding(number)
                .descriptor_type(STORAGE)
                .buffer_info(&whole);
            device.update_descriptor_sets(&[write], &[]);
        }

        let commands = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
        let list = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default()
                .command_pool(commands)
                .command_buffer_count(1),
        )?;
        device.begin_command_buffer(list[0], &vk::CommandBufferBeginInfo::default())?;
        device.cmd_bind_pipeline(list[0], vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(
            list[0],
            vk::PipelineBindPoint::COMPUTE,
            layout,
            0,
            &sets,
            &[],
        );
        if !push.is_empty() {
            let bytes: Vec<u8> = push.iter().flat_map(|word| word.to_ne_bytes()).collect();
            device.cmd_push_constants(list[0], layout, COMPUTE, 0, &bytes);
        }
        device.cmd_dispatch(list[0], groups, 1, 1);
        device.end_command_buffer(list[0])?;
        let queue = device.get_device_queue(0, 0);
        device.queue_submit(
            queue,
            &[vk::SubmitInfo::default().command_buffers(&list)],
            vk::Fence::null(),
        )?;
        device.queue_wait_idle(queue)?;

        device.destroy_command_pool(commands, None);
        device.destroy_descriptor_pool(pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
        Ok(())
    }
}
