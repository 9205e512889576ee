//! What a module asks of a Vulkan device.

mod agreement;
mod device;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../examples/device_for_shader.rs"]
mod device_for_shader;
mod rules;

use spirv_ops::{Module, needs::Needs};

/// The parts of a module with the one entry point `%main`.
#[derive(Clone, Copy)]
struct Shader<'a> {
    declarations: &'a str,
    /// The execution model.
    stage: &'a str,
    listed: &'a str,
    /// Modes and decorations.
    head: &'a str,
    globals: &'a str,
    body: &'a str,
}

const COMPUTE: Shader = Shader {
    declarations: "",
    stage: "GLCompute",
    listed: "",
    head: "",
    globals: "",
    body: "",
};

impl Shader<'_> {
    fn module(self) -> Module {
        let Self {
            declarations,
            stage,
            listed,
            head,
            globals,
            body,
        } = self;
        let text = format!(
            "; Version: 1.0
             OpCapability Shader
             {declarations}
             OpMemoryModel Logical GLSL450
             OpEntryPoint {stage} %main \"main\" {listed}
             {head}
             %void = OpTypeVoid
             %fn = OpTypeFunction %void
             %u16 = OpTypeInt 16 0
             %u32 = OpTypeInt 32 0
             %i32 = OpTypeInt 32 1
             %u64 = OpTypeInt 64 0
             %f16 = OpTypeFloat 16
             %f32 = OpTypeFloat 32
             %vec2 = OpTypeVector %f32 2
             %vec3 = OpTypeVector %f32 3
             %vec4 = OpTypeVector %f32 4
             %zero = OpConstant %u32 0
             %one = OpConstant %u32 1
             %three = OpConstant %u32 3
             {globals}
             %main = OpFunction %void None %fn
             %start = OpLabel
             {body}
             OpReturn
             OpFunctionEnd"
        );
        Module::from_assembly(&text).unwrap_or_else(|errors| panic!("{errors}"))
    }

    fn needs(self) -> Needs {
        let module = self.module();
        Needs::new(&module, &module.reflect().unwrap())
    }

    /// Its needs, but for limits.
    fn features(self) -> String {
        listed(&self.needs(), |it| !it.contains("= "))
    }

    fn limits(self) -> String {
        listed(&self.needs(), |it| it.contains("= "))
    }
}

fn listed(needs: &Needs, is_wanted: fn(&String) -> bool) -> String {
    Vec::from_iter(needs.iter().map(|it| it.to_string()).filter(is_wanted)).join("; ")
}
