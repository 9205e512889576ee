//! Creates a Vulkan device with exactly the extensions and features that a shader needs.
//!
//! `cargo run --example device_for_shader --features reflect [-- SHADER.spv]`
//!
//! The library gives each feature's struct as data, so nothing here names one, and features that
//! are newer than `ash` work too. It needs a Vulkan 1.1 driver, for which lavapipe will do.

use ash::{Entry, Instance, prelude::VkResult, vk};
use spirv_ops::needs::{Device, Feature, FeatureStruct, Needs, Selection};
use std::{
    error::Error,
    ffi::{CString, c_void},
    ptr,
};

const API_VERSION: u32 = vk::API_VERSION_1_3;
/// More than any struct has.
const MAX_FEATURES: usize = 128;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1);
    let bytes = std::fs::read(path.as_deref().unwrap_or("examples/shaders/weigh.spv"))?;
    let module = spirv_ops::deserialize(&bytes)?;
    let needs = Needs::new(&module, &module.reflect()?);
    let application = vk::ApplicationInfo::default().api_version(API_VERSION);
    // SAFETY: each handle outlives its use.
    unsafe {
        let loader = Entry::load()?;
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = loader.create_instance(&info, None)?;
        let physical = *instance
            .enumerate_physical_devices()?
            .first()
            .ok_or("no device")?;
        let selection = describe(&instance, physical)?
            .select(&needs)
            .map_err(|lacking| {
                format!(
                    "the device lacks {}, for {}",
                    lacking[0], lacking[0].subject
                )
            })?;
        println!("{selection:#?}");
        create_device(&instance, physical, &selection)?.destroy_device(None);
        instance.destroy_instance(None);
    }
    Ok(())
}

/// Any struct of features, and `VkPhysicalDeviceFeatures2`, starts as this does.
#[repr(C)]
struct Features {
    s_type: vk::StructureType,
    p_next: *mut c_void,
    members: [vk::Bool32; MAX_FEATURES],
}

impl Features {
    fn new(structure: &FeatureStruct, members: &[bool]) -> Self {
        Self {
            s_type: vk::StructureType::from_raw(structure.s_type),
            p_next: ptr::null_mut(),
            members: std::array::from_fn(|at| (members.get(at) == Some(&true)).into()),
        }
    }
}

/// The version, the extensions and the features of a device. Selecting needs no properties.
pub(crate) unsafe fn describe(
    instance: &Instance,
    physical: vk::PhysicalDevice,
) -> VkResult<Device> {
    // SAFETY: each struct that is asked for is one that the device knows, with room to spare.
    unsafe {
        let version = instance
            .get_physical_device_properties(physical)
            .api_version
            .min(API_VERSION);
        let mut device = Device::new((
            vk::api_version_major(version) as u8,
            vk::api_version_minor(version) as u8,
        ));
        for extension in instance.enumerate_device_extension_properties(physical)? {
            device.add_extension(
                &extension
                    .extension_name_as_c_str()
                    .unwrap_or_default()
                    .to_string_lossy(),
            );
        }
        for feature in Feature::all() {
            let Some((structure, place)) = feature.places().find(|it| device.knows(it.0)) else {
                continue;
            };
            let mut own = Features::new(structure, &[]);
            let mut head = vk::PhysicalDeviceFeatures2::default();
            if own.s_type == head.s_type {
                instance.get_physical_device_features2(physical, &mut *(&raw mut own).cast());
            } else {
                head.p_next = (&raw mut own).cast();
                instance.get_physical_device_features2(physical, &mut head);
            }
            if own.members[place] == vk::TRUE {
                device.add_feature(structure.name, feature.name());
            }
        }
        Ok(device)
    }
}

pub(crate) unsafe fn create_device(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    selection: &Selection,
) -> VkResult<ash::Device> {
    let names: Vec<_> = selection
        .extensions
        .iter()
        .flat_map(|&it| CString::new(it))
        .collect();
    let names: Vec<_> = names.iter().map(|it| it.as_ptr()).collect();
    let structs = selection.structs().into_iter();
    let mut structs: Vec<_> = structs
        .map(|(structure, members)| Features::new(structure, &members))
        .collect();
    let mut chain = ptr::null_mut();
    for features in &mut structs {
        features.p_next = chain;
        chain = ptr::from_mut(features).cast();
    }
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names);
    info.p_next = chain;
    // SAFETY: the chain and the names outlive the call.
    unsafe { instance.create_device(physical, &info, None) }
}
