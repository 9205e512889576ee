//! Which needs a module has.

use super::{COMPUTE, Shader, listed};
use spirv_ops::{
    analysis::{Environment, Requirements, Specialization, Target},
    needs::{Device, Needs, PropertyValue, Verdict},
};

#[test]
fn declarations_need_what_the_registry_says() {
    for (declarations, expected) in [
        ("OpCapability ImageQuery", ""),
        ("OpCapability Int64\nOpCapability Int64", "shaderInt64"),
        (
            "OpExtension \"SPV_KHR_8bit_storage\"",
            "Vulkan 1.2 or VK_KHR_8bit_storage",
        ),
        (
            "OpCapability GroupNonUniformVote",
            "subgroupSupportedOperations has VK_SUBGROUP_FEATURE_VOTE_BIT",
        ),
        (
            "OpCapability ArbitraryPrecisionIntegersINTEL",
            "what Vulkan does not have",
        ),
        (
            "OpCapability PhysicalStorageBufferAddresses",
            "bufferDeviceAddress or VkPhysicalDeviceBufferDeviceAddressFeaturesEXT::bufferDeviceAddress",
        ),
        ("OpCapability !9999", "what is not known"),
        ("OpExtension \"SPV_ACME_next_year\"", "what is not known"),
    ] {
        assert_eq!(
            Shader {
                declarations,
                ..COMPUTE
            }
            .features(),
            expected
        );
    }
}

#[test]
fn deduction_takes_nothing_that_vulkan_lacks() {
    let module = Shader {
        globals: "%i7 = OpTypeInt 7 0",
        ..COMPUTE
    }
    .module();
    let requirements = Requirements::new(&module);
    assert!(requirements.deduce(&Target::default()).is_ok());
    let error = requirements
        .deduce(&Environment::VULKAN_1_3.into())
        .unwrap_err();
    assert!(
        error.to_string().contains("ArbitraryPrecisionIntegers"),
        "{error}"
    );
}

#[test]
fn an_atomic_needs_the_feature_of_its_kind() {
    for (class, ty, atomic, expected) in [
        ("Workgroup", "u32", "%x = OpAtomicIAdd %u32", ""),
        (
            "Workgroup",
            "u64",
            "%x = OpAtomicIAdd %u64",
            "shaderSharedInt64Atomics",
        ),
        (
            "StorageBuffer",
            "u64",
            "OpAtomicStore",
            "shaderBufferInt64Atomics",
        ),
        (
            "StorageBuffer",
            "f32",
            "%x = OpAtomicExchange %f32",
            "shaderBufferFloat32Atomics",
        ),
        (
            "Image",
            "f32",
            "%x = OpAtomicFAddEXT %f32",
            "shaderImageFloat32AtomicAdd",
        ),
        (
            "Workgroup",
            "f16",
            "%x = OpAtomicFMaxEXT %f16",
            "shaderSharedFloat16AtomicMinMax",
        ),
    ] {
        let shader = Shader {
            // Its three alternatives give way to the one that the op needs.
            declarations: if ty == "u64" {
                "OpCapability Int64Atomics"
            } else {
                ""
            },
            globals: &format!(
                "%to = OpTypePointer {class} %{ty}\n%it = OpUndef %to\n%value = OpUndef %{ty}"
            ),
            body: &format!("{atomic} %it %one %zero %value"),
            ..COMPUTE
        };
        assert_eq!(shader.features(), expected);
    }
}

#[test]
fn a_block_needs_the_strictest_layout_that_it_fits() {
    const RELAXED: &str = "Vulkan 1.1 or VK_KHR_relaxed_block_layout or scalarBlockLayout";
    const STANDARD: &str = "uniformBufferStandardLayout or scalarBlockLayout";
    let both = format!("{RELAXED}; {STANDARD}");
    for (class, members, offsets, expected) in [
        ("Uniform", "%f32 %vec3", &[0, 16][..], ""),
        ("Uniform", "%f32 %vec3", &[0, 4], RELAXED),
        ("Uniform", "%f32 %vec3", &[0, 8], "scalarBlockLayout"),
        ("Uniform", "%floats", &[0], STANDARD),
        ("StorageBuffer", "%floats", &[0], ""),
        ("Uniform", "%f32 %vec2 %floats", &[0, 4, 12], &both),
        ("PushConstant", "%packed", &[0], "scalarBlockLayout"),
        (
            "Workgroup",
            "%packed",
            &[0],
            "workgroupMemoryExplicitLayoutScalarBlockLayout",
        ),
        ("Uniform", "%f32 %f32", &[0, 6], ""),
    ] {
        let mut head = String::from(
            "OpDecorate %block Block\nOpDecorate %floats ArrayStride 4\nOpDecorate %packed ArrayStride 12",
        );
        for (member, offset) in offsets.iter().enumerate() {
            head += &format!("\nOpMemberDecorate %block {member} Offset {offset}");
        }
        let globals = &format!(
            "%floats = OpTypeArray %f32 %three
             %packed = OpTypeArray %vec3 %three
             %block = OpTypeStruct {members}
             %to = OpTypePointer {class} %block
             %it = OpVariable %to {class}"
        );
        let shader = Shader {
            head: &head,
            globals,
            ..COMPUTE
        };
        assert_eq!(shader.features(), expected, "{class} {members} {offsets:?}");
    }
}

const BUFFERS: Shader = Shader {
    head: "OpDecorate %it DescriptorSet 2
        OpDecorate %it Binding 0
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0",
    globals: "%block = OpTypeStruct %u32
        %blocks = OpTypeArray %block %three
        %to = OpTypePointer StorageBuffer %blocks
        %it = OpVariable %to StorageBuffer",
    listed: "%it",
    ..COMPUTE
};

#[test]
fn storage_that_may_be_written_needs_the_feature_of_its_stage() {
    let read_only = BUFFERS.head.to_owned() + "\nOpMemberDecorate %block 0 NonWritable";
    for (stage, head, expected) in [
        ("GLCompute", BUFFERS.head, ""),
        ("Fragment", BUFFERS.head, "fragmentStoresAndAtomics"),
        ("Geometry", BUFFERS.head, "vertexPipelineStoresAndAtomics"),
        ("Fragment", &read_only, ""),
    ] {
        assert_eq!(
            Shader {
                stage,
                head,
                ..BUFFERS
            }
            .features(),
            expected
        );
    }
    assert_eq!(
        BUFFERS.limits(),
        "maxBoundDescriptorSets >= 3; maxPerStageDescriptorStorageBuffers >= 3; maxPerStageResources >= 3"
    );
}

#[test]
fn subgroup_ops_need_their_stage_and_their_type() {
    let swap = |stage, ty| {
        let body =
            &format!("%x = OpUndef %{ty}\n%y = OpGroupNonUniformQuadSwap %{ty} %three %x %one");
        Shader {
            stage,
            body,
            ..COMPUTE
        }
        .features()
    };
    assert_eq!(
        swap("GLCompute", "u32"),
        "subgroupSupportedStages has VK_SHADER_STAGE_COMPUTE_BIT"
    );
    assert_eq!(
        swap("Vertex", "f16"),
        "shaderSubgroupExtendedTypes; subgroupQuadOperationsInAllStages; \
         subgroupSupportedStages has VK_SHADER_STAGE_VERTEX_BIT"
    );
}

#[test]
fn modes_and_ops_have_needs_that_no_capability_shows() {
    let with_head = |head| Shader { head, ..COMPUTE };
    let with_body = |body| Shader { body, ..COMPUTE };
    let with_globals = |globals| Shader { globals, ..COMPUTE };
    for (shader, expected) in [
        (
            with_head("OpExecutionModeId %main LocalSizeId %one %one %one"),
            "maintenance4",
        ),
        (
            with_head(
                "OpExecutionMode %main RoundingModeRTE 16\nOpExecutionMode %main RoundingModeRTZ 64",
            ),
            "roundingModeIndependence is VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL; \
             shaderRoundingModeRTEFloat16; shaderRoundingModeRTZFloat64",
        ),
        (
            with_head("OpExecutionModeId %main FPFastMathDefault %f32 %three"),
            "shaderSignedZeroInfNanPreserveFloat32",
        ),
        (
            Shader {
                head: "OpDecorate %y FPFastMathMode NSZ",
                ..with_body("%x = OpUndef %f16\n%y = OpFAdd %f16 %x %x")
            },
            "shaderSignedZeroInfNanPreserveFloat16",
        ),
        (
            with_body("%x = OpReadClockKHR %u64 %one"),
            "shaderDeviceClock",
        ),
        (
            with_body("%x = OpUndef %u64\n%y = OpBitCount %u32 %x"),
            "maintenance9",
        ),
        (
            with_globals(
                "%to = OpTypePointer Workgroup %u32\n%null = OpConstantNull %u32\n%it = OpVariable %to Workgroup %null",
            ),
            "shaderZeroInitializeWorkgroupMemory",
        ),
        (
            with_globals("%to = OpTypePointer Output %f16"),
            "storageInputOutput16",
        ),
        (
            Shader {
                stage: "MeshEXT",
                ..with_head("OpExecutionMode %main OutputPoints")
            },
            "maintenance5; meshShader",
        ),
        (
            Shader {
                stage: "Geometry",
                ..with_body("OpEmitStreamVertex %zero\nOpEmitStreamVertex %one")
            },
            "transformFeedbackStreamsLinesTriangles",
        ),
    ] {
        assert_eq!(shader.features(), expected);
    }
}

#[test]
fn limits_come_from_interfaces_and_operands() {
    let outputs = Shader {
        stage: "Vertex",
        listed: "%it %clip",
        head: "OpDecorate %it Location 2
            OpDecorate %it XfbBuffer 1
            OpDecorate %it Offset 8
            OpDecorate %clip BuiltIn ClipDistance",
        globals: "%floats = OpTypeArray %f32 %three
            %null = OpConstantNull %floats
            %to = OpTypePointer Output %floats
            %it = OpVariable %to Output
            %clip = OpVariable %to Output",
        body: "OpStore %clip %null",
        ..COMPUTE
    };
    assert_eq!(
        outputs.limits(),
        "maxClipDistances >= 3; maxCombinedClipAndCullDistances >= 3; \
         maxTransformFeedbackBufferDataSize >= 20; maxTransformFeedbackBuffers >= 2; \
         maxTransformFeedbackStreamDataSize >= 20; maxVertexOutputComponents >= 20"
    );
    let sampling = Shader {
        globals: "%ivec2 = OpTypeVector %i32 2
            %low = OpConstant %i32 -9
            %high = OpConstant %i32 4
            %offset = OpConstantComposite %ivec2 %low %high",
        body: "%x = OpImageSampleExplicitLod %vec4 %one %one Lod|ConstOffset %three %offset",
        ..COMPUTE
    };
    assert_eq!(
        sampling.limits(),
        "maxTexelOffset >= 4; minTexelOffset <= -9"
    );
}

#[test]
fn specialization_and_the_choice_of_entry_points_count() {
    let module = Shader {
        head: "OpEntryPoint Fragment %shade \"shade\"
            OpExecutionModeId %main LocalSizeId %size %three %one
            OpDecorate %size SpecId 0",
        globals: "%size = OpSpecConstant %u32 1
            %shade = OpFunction %void None %fn
            %first = OpLabel
            %time = OpReadClockKHR %u64 %three
            OpReturn
            OpFunctionEnd",
        ..COMPUTE
    }
    .module();
    let of = |name: &str| {
        let mut reflection = module
            .reflect_with(&Specialization::new().with(0, 64u32))
            .unwrap();
        reflection.entry_points.retain(|it| it.name == name);
        listed(&Needs::new(&module, &reflection), |_| true)
    };
    assert_eq!(of("shade"), "shaderSubgroupClock");
    assert_eq!(
        of("main"),
        "maintenance4; maxComputeWorkGroupInvocations >= 192; maxComputeWorkGroupSize[0] >= 64; \
         maxComputeWorkGroupSize[1] >= 3"
    );
}

#[test]
fn a_need_has_the_line_of_its_first_use() {
    let with_line = Shader {
        declarations: "OpCapability Int64",
        head: "%file = OpString \"a.comp\"",
        body: "OpLine %file 7 2\n%x = OpUConvert %u64 %one",
        ..COMPUTE
    };
    let with_debug_line = Shader {
        declarations: "OpCapability Int64\n%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"",
        globals: "%seven = OpConstant %u32 7\n%source = OpExtInst %void %debug DebugSource %file",
        body: "%line = OpExtInst %void %debug DebugLine %source %seven %seven %one %one\n%x = OpUConvert %u64 %one",
        ..with_line
    };
    for shader in [with_line, with_debug_line] {
        let needs = shader.needs();
        let need = needs.iter().next().unwrap();
        let location = need.location.as_ref().unwrap();
        assert_eq!((&*location.file, location.line), ("a.comp", 7));
        assert!(need.op_text.as_ref().unwrap().contains("OpTypeInt 64"));
    }
}

#[test]
fn processing_a_tile_attachment_needs_a_feature() {
    for (class, expected) in [
        ("UniformConstant", ""),
        ("TileAttachmentQCOM", "tileShadingImageProcessing"),
    ] {
        let globals = &format!(
            "%image = OpTypeImage %f32 2D 0 0 0 1 Unknown
             %combined = OpTypeSampledImage %image
             %sampler = OpTypeSampler
             %pointer = OpTypePointer {class} %image
             %variable = OpVariable %pointer {class}
             %any_sampler = OpUndef %sampler
             %uv = OpUndef %vec2"
        );
        let body = "%loaded = OpLoad %image %variable
            %copy = OpCopyObject %image %loaded
            %joined = OpSampledImage %combined %copy %any_sampler
            %x = OpImageBoxFilterQCOM %vec4 %joined %uv %uv";
        let shader = Shader {
            globals,
            body,
            ..COMPUTE
        };
        assert_eq!(shader.features(), expected);
    }
}

#[test]
fn offsets_of_descriptors_bound_their_alignments() {
    let shader = Shader {
        head: "OpMemberDecorate %table 0 Offset 0
            OpMemberDecorate %table 1 Offset 96
            OpMemberDecorate %table 2 Offset 256
            OpMemberDecorate %table 3 Offset 328",
        globals: "%image = OpTypeImage %f32 2D 0 0 0 1 Unknown
            %sampler = OpTypeSampler
            %buffer = OpTypeBufferEXT Uniform
            %table = OpTypeStruct %buffer %image %image %sampler",
        ..COMPUTE
    };
    assert_eq!(
        shader.limits(),
        "imageDescriptorAlignment <= 32; samplerDescriptorAlignment <= 8"
    );
}

#[test]
fn a_node_payload_has_a_limit() {
    let shader = Shader {
        head: "OpMemberDecorate %record 0 Offset 0\nOpMemberDecorate %record 1 Offset 16",
        globals: "%record = OpTypeStruct %u32 %vec4\n%records = OpTypeNodePayloadArrayAMDX %record",
        ..COMPUTE
    };
    assert_eq!(shader.limits(), "maxExecutionGraphShaderPayloadSize >= 32");
}

#[test]
fn a_matrix_of_a_workgroup_takes_some_of_its_memory() {
    const RESERVED: &str = "cooperativeMatrixWorkgroupScopeReservedSharedMemory";
    let shader = Shader {
        globals: "%workgroup = OpConstant %u32 2
            %rows = OpConstant %u32 64
            %matrix = OpTypeCooperativeMatrixKHR %f32 %workgroup %rows %three %zero
            %pointer = OpTypePointer Workgroup %vec4
            %shared = OpVariable %pointer Workgroup",
        body: "%x = OpLoad %vec4 %shared",
        ..COMPUTE
    };
    assert_eq!(
        shader.limits(),
        format!(
            "cooperativeMatrixFlexibleDimensionsMaxDimension >= 64; \
             maxComputeSharedMemorySize >= 16; maxComputeSharedMemorySize >= 16 + {RESERVED}"
        )
    );
    let needs = shader.needs();
    let need = needs.iter().last().unwrap();
    let mut device = Device::new((1, 3));
    device.set_property(
        "",
        "maxComputeSharedMemorySize",
        PropertyValue::Number(100.0),
    );
    assert_eq!(device.meets(need), Verdict::NotKnown);
    for (reserved, verdict) in [(84.0, Verdict::Met), (85.0, Verdict::Lacking)] {
        device.set_property("", RESERVED, PropertyValue::Number(reserved));
        assert_eq!(device.meets(need), verdict);
    }
}

#[test]
fn a_union_keeps_the_highest_of_each_limit() {
    let sized = |x| {
        let head = &format!("OpExecutionMode %main LocalSize {x} 1 1");
        Shader { head, ..COMPUTE }.needs()
    };
    let union = Needs::union(&[sized(8), sized(64), sized(16)]);
    assert_eq!(
        listed(&union, |_| true),
        "maxComputeWorkGroupInvocations >= 64; maxComputeWorkGroupSize[0] >= 64"
    );
    assert!(union.iter().all(|it| it.module == 1));
}
