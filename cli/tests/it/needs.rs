//! `spirv-ops needs`.

use crate::run::Folder;
use serde_json::{Value, json};
use spirv_ops::Module;

fn shader(declarations: &str, size: u32) -> Vec<u8> {
    let text = format!(
        "; Version: 1.0
         OpCapability Shader
         {declarations}
         OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main \"main\"
         OpExecutionMode %main LocalSize {size} 1 1
         %void = OpTypeVoid
         %fn = OpTypeFunction %void
         %main = OpFunction %void None %fn
         %start = OpLabel
         OpReturn
         OpFunctionEnd"
    );
    Module::from_assembly(&text).unwrap().serialize().unwrap()
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("a.spv", &shader("OpCapability Int64", 1));
    folder.write("b.spv", &shader("", 256));
    let limits =
        json!({ "maxComputeWorkGroupInvocations": 128, "maxComputeWorkGroupSize": [256, 256, 64] });
    let profile = json!({
        "capabilities": { "device": {
            "features": { "VkPhysicalDeviceFeatures": { "shaderInt64": true } },
            "properties": { "VkPhysicalDeviceProperties": { "limits": limits } },
        } },
        "profiles": { "small": { "api-version": "1.1.0", "capabilities": ["device"] } },
    });
    folder.write("gpu.json", format!("\u{feff}{profile}\r\n").as_bytes());
    folder
}

#[test]
fn each_need_is_listed_with_its_cause() {
    let outcome = folder().run("needs a.spv", b"");
    let expected = "\
a.spv

  needs        for               op
  shaderInt64  capability Int64  OpCapability Int64
";
    assert_eq!(
        (outcome.status, &*String::from_utf8(outcome.stdout).unwrap()),
        (0, expected)
    );
}

#[test]
fn several_modules_have_a_union() {
    let found: Value =
        serde_json::from_slice(&folder().run("needs --json a.spv b.spv", b"").stdout).unwrap();
    let feature =
        json!([{ "kind": "feature", "name": "shaderInt64", "struct": "VkPhysicalDeviceFeatures" }]);
    assert_eq!(found["modules"][0]["needs"][0]["any_of"], feature);
    assert_eq!(found["union"][0]["any_of"], feature);
    assert_eq!(found["union"][1]["any_of"][0]["at_least"], 256);
    assert_eq!(found["union"][1]["module"], 1);
}

#[test]
fn a_device_fails_with_what_it_lacks() {
    let folder = folder();
    let outcome = folder.run("needs --device gpu.json a.spv", b"");
    assert_eq!((outcome.status, outcome.stdout.len()), (0, 0));
    let outcome = folder.run("needs --device gpu.json a.spv b.spv", b"");
    let table = String::from_utf8(outcome.stdout).unwrap();
    assert!(
        table.contains("maxComputeWorkGroupInvocations >= 256  has 128")
            && !table.contains("shaderInt64"),
        "{table}"
    );
    assert_eq!(
        (outcome.status, &*outcome.stderr),
        (1, "error: the device does not meet 1 of the needs\n")
    );
}

#[test]
fn what_is_wrong_or_not_known_is_told() {
    let folder = folder();
    folder.write("kernel.spv", &shader("OpCapability Kernel", 1));
    folder.write("new.spv", &shader("OpExtension \"SPV_ACME_next_year\"", 1));
    for (arguments, status, message) in [
        ("kernel.spv", 1, "error: Vulkan does not meet 1"),
        ("--device gpu.json new.spv", 0, "warning: it is not known"),
        ("--device a.spv a.spv", 1, "a.spv: not a Vulkan profile"),
        (
            "--device gpu.json --profile big a.spv",
            1,
            "there is no profile \"big\"",
        ),
        (
            "--entry other a.spv",
            1,
            "no module has an entry point named",
        ),
    ] {
        let outcome = folder.run(&format!("needs {arguments}"), b"");
        assert_eq!(outcome.status, status, "{arguments}");
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}
