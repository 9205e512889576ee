//! Runs a compute shader on the machine's Vulkan driver, which in CI is lavapipe.

use ash::{Entry, prelude::VkResult, vk};
use std::slice;

/// Runs the entry point `main` in `groups` workgroups, with `data` as the storage buffer at set 0, binding 0, and
/// returns what the buffer then holds.
pub fn run(shader: &[u32], data: &[u32], groups: u32) -> Vec<u32> {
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
        let result = on_buffer(&device, shader, data, groups).unwrap();
        device.destroy_device(None);
        instance.destroy_instance(None);
        result
    }
}

unsafe fn on_buffer(
    device: &ash::Device,
    shader: &[u32],
    data: &[u32],
    groups: u32,
) -> VkResult<Vec<u32>> {
    // SAFETY: as in `run`. Lavapipe has one type of memory, which the host sees coherently.
    unsafe {
        let info = vk::BufferCreateInfo::default()
            .size(size_of_val(data) as u64)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let buffer = device.create_buffer(&info, None)?;
        let size = device.get_buffer_memory_requirements(buffer).size;
        let memory = device.allocate_memory(
            &vk::MemoryAllocateInfo::default().allocation_size(size),
            None,
        )?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        let mapped = device
            .map_memory(memory, 0, size, vk::MemoryMapFlags::empty())?
            .cast::<u32>();
        mapped.copy_from_nonoverlapping(data.as_ptr(), data.len());
        dispatch(device, shader, buffer, groups)?;
        let result = slice::from_raw_parts(mapped, data.len()).to_vec();
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        Ok(result)
    }
}

unsafe fn dispatch(
    device: &ash::Device,
    shader: &[u32],
    buffer: vk::Buffer,
    groups: u32,
) -> VkResult<()> {
    const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
    const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
    // SAFETY: as in `run`.
    unsafe {
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE)
            .descriptor_count(1)
            .stage_flags(COMPUTE)];
        let set_layouts = [device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        )?];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts),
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
            descriptor_count: 1,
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
        let whole = [vk::DescriptorBufferInfo {
            buffer,
            offset: 0,
            range: vk::WHOLE_SIZE,
        }];
        device.update_descriptor_sets(
            &[vk::WriteDescriptorSet::default()
                .dst_set(sets[0])
                .descriptor_type(STORAGE)
                .buffer_info(&whole)],
            &[],
        );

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
