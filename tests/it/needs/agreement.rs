//! The needs of the corpus's shaders, held against the validation layers on lavapipe.
//!
//! The pipelines are bare, so the layers have much to say on any device. What counts is what they
//! say on one device and not on that with every feature.

use super::device_for_shader::{create_device, describe};
use crate::{layers::Lavapipe, modules::corpus};
use ash::vk;
use spirv_ops::{
    Module,
    needs::{Device, Enable, Feature, Needs, Profiles, Selection, Verdict},
    reflect::{EntryPoint, Reflection, Stages},
};
use std::{
    collections::{BTreeSet, HashMap},
    ffi::CString,
    process::Command,
};

/// Of the modules that need no feature, one in so many is tried. `NEEDS_EVERY` sets it.
const EVERY: usize = 20;

struct Judge {
    lavapipe: Lavapipe,
    devices: HashMap<Selection, ash::Device>,
}

// SAFETY: in all of this file, each handle outlives its use, and the layers stop what is not valid.
impl Judge {
    /// The VUIDs that the layers cite, and whether they took the module.
    fn complaints(
        &mut self,
        selection: &Selection,
        code: &[u32],
        reflection: &Reflection,
    ) -> (BTreeSet<String>, bool) {
        let Lavapipe {
            instance, physical, ..
        } = &self.lavapipe;
        if !self.devices.contains_key(selection)
            && let Ok(device) = unsafe { create_device(instance, *physical, selection) }
        {
            self.devices.insert(selection.clone(), device);
        }
        let is_taken = self.devices.get(selection).is_some_and(|device| unsafe {
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None);
            if let Ok(module) = module {
                reflection
                    .entry_points
                    .iter()
                    .for_each(|it| try_pipeline(device, module, it));
                device.destroy_shader_module(module, None);
            }
            module.is_ok()
        });
        let errors = self.lavapipe.errors();
        let vuids = errors.iter().filter_map(|it| it.split(' ').next());
        (vuids.map(String::from).collect(), is_taken)
    }
}

impl Drop for Judge {
    fn drop(&mut self) {
        self.devices
            .values()
            .for_each(|it| unsafe { it.destroy_device(None) });
    }
}

/// A second pipeline names no entry point, so the layers stop the call before the driver sees it.
unsafe fn try_pipeline(device: &ash::Device, module: vk::ShaderModule, entry: &EntryPoint) {
    let name = CString::new(&*entry.name).unwrap();
    let stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::from_raw(entry.stage.as_raw()))
        .module(module)
        .name(&name);
    let subpasses = [vk::SubpassDescription::default()];
    let stages = [[stage], [stage.name(c"no such entry point")]];
    let input = Default::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default();
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(1)
        .scissor_count(1);
    let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    unsafe {
        let layout = device
            .create_pipeline_layout(&Default::default(), None)
            .unwrap();
        let pass = vk::RenderPassCreateInfo::default().subpasses(&subpasses);
        let pass = device.create_render_pass(&pass, None).unwrap();
        let made = if entry.stage == Stages::COMPUTE {
            let info = vk::ComputePipelineCreateInfo::default().layout(layout);
            device.create_compute_pipelines(
                Default::default(),
                &stages.map(|[it]| info.stage(it)),
                None,
            )
        } else {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .tessellation_state(&patches)
                .viewport_state(&viewport)
                .dynamic_state(&dynamic)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .layout(layout)
                .render_pass(pass);
            device.create_graphics_pipelines(
                Default::default(),
                &stages.each_ref().map(|it| info.stages(it)),
                None,
            )
        };
        assert!(made.is_err());
        device.destroy_render_pass(pass, None);
        device.destroy_pipeline_layout(layout, None);
    }
}

fn profile_of(lavapipe: &Lavapipe) -> Device {
    let all = unsafe { lavapipe.instance.enumerate_physical_devices().unwrap() };
    let number = all.iter().position(|&it| it == lavapipe.physical).unwrap();
    let mut vulkaninfo = Command::new("vulkaninfo");
    let output = vulkaninfo
        .args([&format!("--json={number}"), "-o", "/dev/stdout"])
        .output();
    let profiles: Profiles =
        serde_json::from_slice(&output.expect("vulkaninfo is installed").stdout).unwrap();
    let mut device = profiles.device(profiles.names().next().unwrap()).unwrap();
    device.version = device.version.min((1, 3));
    device
}

/// Whether the layers have a check that would miss the feature in this module.
fn is_checked(feature: Feature, reflection: &Reflection) -> bool {
    let mut uses = reflection.entry_points.iter().flat_map(|it| &it.bindings);
    match feature.name() {
        // They look at the blend state.
        "dualSrcBlend" => false,
        // They go by what is written, and Vulkan by what is declared.
        "fragmentStoresAndAtomics" | "vertexPipelineStoresAndAtomics" => {
            uses.any(|it| it.access.write)
        }
        _ => true,
    }
}

fn read(bytes: &[u8]) -> Option<(Module, Reflection)> {
    let module = spirv_ops::deserialize(bytes).ok()?;
    let reflection = module.reflect().ok()?;
    (!reflection.entry_points.is_empty()).then_some((module, reflection))
}

#[test]
#[ignore = "needs the shared corpus, lavapipe, the validation layers and vulkaninfo"]
fn the_layers_agree_on_what_the_corpus_needs() {
    let every = std::env::var("NEEDS_EVERY").map_or(EVERY, |it| it.parse().unwrap());
    let lavapipe = Lavapipe::new(vk::API_VERSION_1_3);
    let device = profile_of(&lavapipe);
    let queried = unsafe { describe(&lavapipe.instance, lavapipe.physical).unwrap() };
    let mut everything = Selection::default();
    for feature in Feature::all().map(Enable::Feature) {
        assert_eq!(queried.has(feature), device.has(feature), "{feature}");
        if device.has(feature) == Verdict::Met {
            device.enable(feature, &mut everything);
        }
    }
    let mut judge = Judge {
        lavapipe,
        devices: HashMap::new(),
    };
    let mut modules = corpus();
    modules.sort();
    let [mut met, mut judged, mut removals] = [0; 3];
    let mut faults = Vec::new();
    for (place, (path, bytes)) in modules.iter().enumerate() {
        let Some((module, reflection)) = read(bytes) else {
            continue;
        };
        let needs = Needs::new(&module, &reflection);
        if needs.iter().any(|it| device.meets(it) != Verdict::Met) {
            continue;
        }
        let least = device.select(&needs).unwrap();
        if least.features.is_empty() && place % every != 0 {
            continue;
        }
        met += 1;
        let code = module.serialize_words().unwrap();
        let mut most = everything.clone();
        most.extensions.extend(&least.extensions);
        let (anyway, is_taken) = judge.complaints(&most, &code, &reflection);
        if !is_taken {
            continue;
        }
        judged += 1;
        let mut news =
            |selection: &Selection| &judge.complaints(selection, &code, &reflection).0 - &anyway;
        faults.extend(news(&least).iter().map(|it| format!("{path:?}: {it}")));
        for &feature in least
            .features
            .iter()
            .filter(|&&it| is_checked(it, &reflection))
        {
            let mut fewer = least.clone();
            fewer.features.remove(&feature);
            removals += 1;
            if news(&fewer).is_empty() {
                faults.push(format!("{path:?}: {feature:?} is not missed"));
            }
        }
    }
    println!(
        "{} modules, {met} tried, {judged} judged, {removals} features taken away",
        modules.len()
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(judged > 50 && removals > 50);
}
