//! Each value of `check` and each fact of `when`, as the overlay's `values.toml` uses them.

use spirv_ops::{Module, analysis::Requirements, verify::Options};

/// A case may replace the `@` lines. Not all of it is valid, so only the ops under test count.
const MODULE: &str = "
OpCapability Shader
@import
@model OpMemoryModel Logical GLSL450
@entry
OpDecorate %Block Block
OpDecorate %BufferBlock BufferBlock
@decoration
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%byte = OpTypeInt 8 0
%short = OpTypeInt 16 0
%float = OpTypeFloat 32
%half = OpTypeFloat 16
%bfloat = OpTypeFloat 16 BFloat16KHR
%uint2 = OpTypeVector %uint 2
%float2 = OpTypeVector %float 2
%float3 = OpTypeVector %float 3
%float4 = OpTypeVector %float 4
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u3 = OpConstant %uint 3
%f1 = OpConstant %float 1
%true = OpConstantTrue %bool
%origin = OpConstantNull %uint2
%uv = OpConstantNull %float2
%uvw = OpConstantNull %float3
%rgba = OpConstantNull %float4
%floats = OpTypeRuntimeArray %float
%Block = OpTypeStruct %uint %floats
%BufferBlock = OpTypeStruct %byte
%Pair = OpTypeStruct %uint %float
%Twin = OpTypeStruct %uint %float
%pair = OpConstantNull %Pair
%texture = OpTypeImage %float 2D 0 0 0 1 Unknown
%storage = OpTypeImage %float 2D 0 0 0 2 R32f
%counters = OpTypeImage %uint 2D 0 0 0 2 R32ui
%odd = OpTypeImage %float Cube 0 1 1 1 Unknown ReadOnly
%textures = OpTypeArray %texture %u2
%sampler = OpTypeSampler
%combined = OpTypeSampledImage %texture
%block_ptr = OpTypePointer StorageBuffer %Block
%counters_ptr = OpTypePointer UniformConstant %counters
%texel_ptr = OpTypePointer Image %uint
%input_ptr = OpTypePointer Input %uint
%output_ptr = OpTypePointer Output %uint
%shared_ptr = OpTypePointer Workgroup %uint
%shared_pair_ptr = OpTypePointer Workgroup %Pair
%local_ptr = OpTypePointer Function %uint
%buffer_ptr = OpTypePointer StorageBuffer %uint
%HoldsBuffer = OpTypeStruct %buffer_ptr
%HoldsShared = OpTypeStruct %shared_ptr
%block = OpVariable %block_ptr StorageBuffer
%bound = OpVariable %counters_ptr UniformConstant
%input = OpVariable %input_ptr Input
%output = OpVariable %output_ptr Output
%shared = OpVariable %shared_ptr Workgroup
%shared_pair = OpVariable %shared_pair_ptr Workgroup
%some_texture = OpUndef %texture
%some_storage = OpUndef %storage
%some_odd = OpUndef %odd
%some_sampler = OpUndef %sampler
%some_combined = OpUndef %combined
%action = OpTypeFunction %void
%getter = OpTypeFunction %uint %shared_ptr
@global
%get = OpFunction %uint None %getter
%argument = OpFunctionParameter %shared_ptr
%get_start = OpLabel
@get
OpReturnValue %u0
OpFunctionEnd
%main = OpFunction %void None %action
%start = OpLabel
@main
%asked = OpAskACME %uint %main
OpReturn
OpFunctionEnd
";

/// [`MODULE`] with the case at its `@` line, or else in `main`. `;` parts the case's ops.
fn module(case: &str) -> Module {
    let (slot, ops) = match case.starts_with('@') {
        true => case.split_once(' ').unwrap(),
        false => ("@main", case),
    };
    let fill = |line: &'static str| match line.split_once(' ').unwrap_or((line, "")) {
        (own, _) if own == slot => ops.replace(';', "\n"),
        (own, default) if own.starts_with('@') => default.to_owned(),
        _ => line.to_owned(),
    };
    let text = MODULE.lines().map(fill).collect::<Vec<_>>().join("\n");
    Module::from_assembly(&text).unwrap_or_else(|error| panic!("{case}: {error}"))
}

/// The case with the first, and with the second, of what it has as `<first|second>`.
fn variants(case: &str) -> [Module; 2] {
    let (before, rest) = case.split_once('<').unwrap();
    let (choice, after) = rest.split_once('>').unwrap();
    let (first, second) = choice.split_once('|').unwrap();
    [first, second].map(|it| module(&format!("{before}{it}{after}")))
}

/// A rule, and an op that first breaks it and then does not.
#[rustfmt::skip]
const CHECKS: &[(&str, &str)] = &[
    ("chain_leads_to_result", "%x = OpAccessChainACME %shared_ptr %shared_pair <%u1|%u0>"),
    ("length_of_last_member", "%x = OpArrayLengthACME %uint %block <0|1>"),
    ("length_is_positive", "@global %x = OpTypeArrayACME %uint <%u0|%u1>"),
    ("bitcast_keeps_bits", "%x = OpBitcastACME %uint <%uv|%f1>"),
    ("call_matches_function", "%x = OpCallACME <%float|%uint> %get %shared"),
    ("constituents_fit", "%x = OpConstructACME %float2 %f1 <%u1|%f1>"),
    ("copy_matches_logically", "%x = OpCopyLogicalACME <%BufferBlock|%Twin> %pair"),
    ("extract_indexes", "%x = OpExtractACME %float %uv <2|1>"),
    ("function_matches_type", "%x = OpFunctionACME <%float|%void> None %action"),
    ("coordinate_has_components", "%x = OpImageReadACME %float4 %some_storage <%u0|%origin>"),
    ("image_operand_type", "%x = OpImageReadACME %float4 %some_storage %origin Lod <%uv|%u0>"),
    ("coordinate_has_components", "OpImageWriteACME %some_storage <%u0|%origin> %rgba"),
    ("image_operand_suits_image", "OpImageWriteACME %some_storage %origin %rgba <Sample %u0|>"),
    ("coordinate_has_components", "%x = OpImageProjectionACME %float4 %some_combined <%uv|%uvw>"),
    ("coordinate_has_components", "%x = OpImageQueryLodACME %float2 %some_combined <%f1|%uv>"),
    ("size_has_components", "%x = OpImageQuerySizeACME <%uint|%uint2> %some_storage"),
    ("coordinate_has_components", "%x = OpImageSampleACME %float4 %some_combined <%f1|%uv>"),
    ("image_operand_type", "%x = OpImageSampleACME %float4 %some_combined %uv Bias <%u1|%f1>"),
    ("insert_indexes", "%x = OpInsertACME %float2 <%u1|%f1> %uv 0"),
    ("int_signedness", "@global %x = OpTypeIntACME 32 <2|1>"),
    ("member_exists", "OpMemberACME %Pair <2|1>"),
    ("phi_types_agree", "%x = OpPhiACME %float <%u1|%f1> %start"),
    ("return_matches_function", "@get <OpReturnACME|OpReturnValueACME %u0>"),
    ("return_matches_function", "@get OpReturnValueACME <%f1|%u0>"),
    ("sampled_image_matches", "%x = OpSampledImageACME %combined <%some_odd|%some_texture> %some_sampler"),
    ("combined_image_is_sampled", "%x = OpSampledImageACME %combined <%some_storage|%some_texture> %some_sampler"),
    ("shuffle_components", "%x = OpShuffleACME %float2 %uv %uv 0 <4|3>"),
    ("texel_pointer_type", "%x = OpTexelPointerACME <%shared_ptr|%texel_ptr> %bound %origin %u0"),
    ("texel_pointer_sample", "%x = OpTexelPointerACME %texel_ptr %bound %origin <%u1|%u0>"),
    ("variable_matches_its_type", "%x = OpVariableACME <%shared_ptr|%local_ptr> Function"),
    ("variable_storage_class", "%x = OpVariableACME <%shared_ptr Workgroup|%local_ptr Function>"),
    ("variable_initializer", "%x = OpVariableACME %local_ptr Function <%f1|%u1>"),
    ("branch_weights", "OpWeightsACME %true %start %start <1|1 2>"),
    ("store_is_writable", "OpWriteACME <%input|%output> %u1"),
];

#[test]
#[ignore = "needs SPIRV_OPS_GRAMMAR=codegen/tests/fixtures/format-1"]
fn each_value_of_check_lends_its_rules() {
    let mut wrong = Vec::new();
    for (rule, case) in CHECKS {
        let is_broken = variants(case).map(|module| {
            let is_on_own_op = |op| module.op(op).unwrap().to_string().contains("ACME");
            let findings = module.findings(&Options::default());
            let mut of_rule = findings.iter().filter(|it| it.rule().id() == *rule);
            of_rule.any(|finding| finding.op().is_some_and(is_on_own_op))
        });
        if is_broken != [true, false] {
            wrong.push((rule, case, is_broken));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A test of `when`, and ops that first pass it and then do not.
#[rustfmt::skip]
const FACTS: &[(&str, &str)] = &[
    ("id.value = 2", "%x = OpAskACME %uint <%u2|%u3>"),
    ("id.bits = 2", "%x = OpAskACME %uint <%u3|%u1>"),
    ("id.constant = true", "%x = OpAskACME %uint <%u1|%input>"),
    ("id.op = 'OpUndef'", "%x = OpAskACME %uint <%some_sampler|%u1>"),
    ("id.type = 'OpTypeBool'", "%x = OpAskACME %uint <%true|%u1>"),
    ("id.int = 16", "%x = OpAskACME %uint <%short|%half>"),
    ("id.float = 16", "%x = OpAskACME %uint <%half|%bfloat>"),
    ("id.encoding = 'BFloat16KHR'", "%x = OpAskACME %uint <%bfloat|%half>"),
    ("id.count = 4", "%x = OpAskACME %uint <%rgba|%uvw>"),
    ("id.class = 'Workgroup'", "%x = OpAskACME %uint <%shared|%input>"),
    ("id.pointee = 'OpTypeStruct'", "%x = OpAskACME %uint <%shared_pair|%shared>"),
    ("id.element = 'OpTypeImage'", "%x = OpAskACME %uint <%textures|%floats>"),
    ("id.holds = 'int8'", "%x = OpAskACME %uint <%BufferBlock|%short>"),
    ("id.holds = 'int16'", "%x = OpAskACME %uint <%short|%half>"),
    ("id.holds = 'half'", "%x = OpAskACME %uint <%half|%short>"),
    ("id.holds = 'buffer_pointer'", "%x = OpAskACME %uint <%HoldsBuffer|%HoldsShared>"),
    ("id.holds = 'workgroup_pointer'", "%x = OpAskACME %uint <%HoldsShared|%HoldsBuffer>"),
    ("id.decorated = 'Block'", "%x = OpAskACME %uint <%block|%BufferBlock>"),
    ("id.decorated = 'BufferBlock'", "%x = OpAskACME %uint <%BufferBlock|%block>"),
    ("id.dim = 'Cube'", "%x = OpAskACME %uint <%odd|%texture>"),
    ("id.arrayed = 1", "%x = OpAskACME %uint <%odd|%texture>"),
    ("id.multisampled = 1", "%x = OpAskACME %uint <%odd|%texture>"),
    ("id.sampled = 2", "%x = OpAskACME %uint <%some_storage|%some_texture>"),
    ("id.format = 'R32ui'", "%x = OpAskACME %uint <%bound|%some_storage>"),
    ("id.access = 'ReadOnly'", "%x = OpAskACME %uint <%odd|%texture>"),
    ("result.int = 16", "%x = OpAskACME <%short|%uint> %u0"),
    ("target.class = 'Output'", "@decoration OpDecorate <%output|%input> BuiltIn TileIdACME"),
    ("op.non_uniform = true", "%x = OpAskACME %uint %u0; OpDecorate <%x|%u1> NonUniform"),
    ("op.non_semantic = true", "@import %x = OpExtInstImport \"<NonSemantic.A|GLSL.std.450>\""),
    ("op.accessed = true", "OpStore %output %u0; OpDecorate <%output|%input> BuiltIn TileIdACME"),
    ("op.same_labels = true", "OpAskThreeACME %u0 %u1 <%u1|%u0>"),
    ("op.two_masks = true", "OpCopyMemory %output %input Volatile <Volatile|>"),
    ("op.memory_scope = true", "OpControlBarrier <%u3 %u2|%u2 %u3> %u0"),
    (
        "op.derived_workgroup_argument = true",
        "%part = OpAccessChain %shared_ptr %shared_pair %u0; %x = OpFunctionCall %uint %get <%part|%shared>",
    ),
    ("op.mixes_variables = true", "%x = OpSelect %input_ptr %true %input <%output|%input>"),
    ("module.addressing = 'Physical64'", "@model OpMemoryModel <Physical64|Logical> OpenCL"),
    ("module.model = 'Vulkan'", "@model OpMemoryModel Logical <Vulkan|GLSL450>"),
    ("module.stage = 'Fragment'", "@entry OpEntryPoint <Fragment|Vertex> %main \"main\""),
    ("module.entry_points = true", "@entry <OpEntryPoint Vertex %main \"main\"|>"),
];

#[test]
#[ignore = "needs SPIRV_OPS_GRAMMAR=codegen/tests/fixtures/format-1"]
fn each_fact_of_when_tells_two_modules_apart() {
    let mut wrong = Vec::new();
    for (fact, case) in FACTS {
        let holds = variants(case).map(|module| {
            let requirements = Requirements::new(&module);
            let mut needs = requirements.needs().iter();
            needs.any(|need| need.subject().to_string() == *fact)
        });
        if holds != [true, false] {
            wrong.push((fact, case, holds));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
