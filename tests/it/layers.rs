//! Lavapipe under the validation layers. It panics if either is missing.

use ash::{Entry, Instance, ext::debug_utils, vk};
use std::{
    ffi::c_void,
    io::Write,
    process::{Command, Stdio},
    sync::Mutex,
};

type Messages = Mutex<Vec<String>>;

pub struct Lavapipe {
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
    debug: debug_utils::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    messages: Box<Messages>,
    _loader: Entry,
}

impl Lavapipe {
    pub fn new(api_version: u32) -> Self {
        let messages = Box::<Messages>::default();
        let application = vk::ApplicationInfo::default().api_version(api_version);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [
            debug_utils::NAME.as_ptr(),
            ash::ext::validation_features::NAME.as_ptr(),
        ];
        // Otherwise a module that passed once is not judged again, on any device.
        let uncached = [vk::ValidationFeatureDisableEXT::SHADER_VALIDATION_CACHE];
        let mut features =
            vk::ValidationFeaturesEXT::default().disabled_validation_features(&uncached);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record))
            .user_data((&raw const *messages).cast_mut().cast());
        // SAFETY: the messages outlive the messenger, and the loader outlives the instance.
        unsafe {
            let loader = Entry::load().expect("a Vulkan loader is installed");
            let instance = loader.create_instance(&info, None);
            let instance = instance.expect("the validation layers are installed");
            let debug = debug_utils::Instance::new(&loader, &instance);
            let is_cpu = |&it: &vk::PhysicalDevice| {
                instance.get_physical_device_properties(it).device_type
                    == vk::PhysicalDeviceType::CPU
            };
            let mut devices = instance.enumerate_physical_devices().unwrap().into_iter();
            Self {
                physical: devices.find(is_cpu).expect("lavapipe is installed"),
                messenger: debug.create_debug_utils_messenger(&listener, None).unwrap(),
                debug,
                messages,
                instance,
                _loader: loader,
            }
        }
    }

    /// The errors since the last call, each starting with its VUID.
    pub fn errors(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock().unwrap())
    }
}

impl Drop for Lavapipe {
    fn drop(&mut self) {
        // SAFETY: nothing is used afterwards.
        unsafe {
            self.debug
                .destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
    }
}

/// It stops the call, so that the driver never sees what is not valid.
unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layers pass valid data, and the pointer that `Lavapipe::new` gave them.
    unsafe {
        let parts = [
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
        ];
        let parts = parts.map(|it| it.unwrap_or_default().to_string_lossy());
        (*messages.cast::<Messages>())
            .lock()
            .unwrap()
            .push(parts.join(" "));
    }
    vk::TRUE
}

/// Compiles GLSL for a stage such as `vert`.
pub fn glslang(stage: &str, environment: &str, source: &str) -> spirv_ops::Module {
    let mut compiler = Command::new("glslang")
        .args([
            "--quiet",
            "-V",
            "--target-env",
            environment,
            "--stdin",
            "-S",
            stage,
        ])
        .args(["-o", "/dev/stdout"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("glslang is installed");
    let text = format!("#version 460\n{source}\n");
    compiler
        .stdin
        .take()
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
    let output = compiler.wait_with_output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
    spirv_ops::deserialize(&output.stdout).unwrap()
}
