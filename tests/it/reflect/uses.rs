//! Members, samplers and heaps.

use super::{bind, function, module, named};
use spirv_ops::{
    Module, Value,
    reflect::{Access, DescriptorType, Heap, PipelineLayout, Stages},
};

fn letters(access: Access) -> String {
    let all = [
        (access.read, 'r'),
        (access.write, 'w'),
        (access.atomic, 'a'),
    ];
    all.iter().filter(|it| it.0).map(|it| it.1).collect()
}

fn name(module: &Module, variable: Value) -> String {
    module.name(variable).unwrap().into()
}

/// `%it` is an array of two blocks, each `{u32, {u32, u32}[2], u32[]}`.
fn with_blocks(body: &str) -> Module {
    let head = "OpEntryPoint GLCompute %main \"main\"".to_owned() + &bind("it", 0);
    let types = "
        %pair = OpTypeStruct %u32 %u32
        %pairs = OpTypeArray %pair %two
        %rest = OpTypeRuntimeArray %u32
        %block = OpTypeStruct %u32 %pairs %rest
        %blocks = OpTypeArray %block %two
        %to_blocks = OpTypePointer StorageBuffer %blocks
        %to_block = OpTypePointer StorageBuffer %block
        %to_pair = OpTypePointer StorageBuffer %pair
        %to_u32 = OpTypePointer StorageBuffer %u32
        %to_any = OpTypeUntypedPointerKHR StorageBuffer
        %it = OpVariable %to_blocks StorageBuffer";
    let body = format!("%b = OpAccessChain %to_block %it %one\n{body}");
    module(&head, &(types.to_owned() + &function("main", &body)))
}

#[test]
fn members_are_told_apart_as_far_as_chains_go() {
    for (body, expected) in [
        (
            "%p = OpAccessChain %to_u32 %b %zero\nOpStore %p %one",
            "[0]w",
        ),
        (
            "%p = OpAccessChain %to_pair %b %one %zero
             %c = OpCopyObject %to_pair %p
             %q = OpAccessChain %to_u32 %c %one
             %v = OpAtomicIAdd %u32 %q %one %zero %one",
            "[1, 1]rwa",
        ),
        ("%n = OpArrayLength %u32 %b 2", "[2]"),
        (
            "%p = OpAccessChain %to_u32 %b %zero
             %q = OpAccessChain %to_u32 %b %two %three
             %either = OpSelect %to_u32 %true %p %q
             %v = OpLoad %u32 %either",
            "[0]r [2]r",
        ),
        (
            "%p = OpUntypedAccessChainKHR %to_any %block %b %zero\n%v = OpLoad %u32 %p",
            "[0]r",
        ),
        (
            "%p = OpUntypedAccessChainKHR %to_any %block %b %zero\n%v = OpLoad %vec4 %p",
            "[]r",
        ),
        (
            "%p = OpUntypedAccessChainKHR %to_any %pair %b %one\nOpStore %p %one",
            "[]w",
        ),
    ] {
        let reflection = with_blocks(body).reflect().unwrap();
        let used = reflection.entry_points[0].used_members.iter();
        let used = used.map(|it| format!("{:?}{}", it.path, letters(it.access)));
        assert_eq!(Vec::from_iter(used).join(" "), expected, "{body}");
    }
}

#[test]
fn a_member_counts_for_what_is_in_it_and_around_it() {
    let module = with_blocks("%p = OpAccessChain %to_pair %b %one %zero\n%v = OpLoad %pair %p");
    let entry = &module.reflect().unwrap().entry_points[0];
    let it = module.value(named(&module, "it")).unwrap();
    let is_read = |path: &[u32]| entry.member_access(it, path).map(|it| it.read);
    assert_eq!([&[][..], &[1], &[1, 0]].map(is_read), [Some(true); 3]);
    assert_eq!([&[0][..], &[2]].map(is_read), [None; 2]);
}

#[test]
fn each_call_pairs_its_own_image_and_sampler() {
    let mut head = String::from("OpEntryPoint Fragment %main \"main\"");
    let names = ["albedo", "depths", "linear", "shadow", "both"];
    head.extend(names.into_iter().zip(0..).map(|(name, at)| bind(name, at)));
    let rest = "
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %sampler = OpTypeSampler
        %sampled = OpTypeSampledImage %image
        %to_image = OpTypePointer UniformConstant %image
        %to_sampler = OpTypePointer UniformConstant %sampler
        %to_sampled = OpTypePointer UniformConstant %sampled
        %takes_two = OpTypeFunction %void %to_image %to_sampler
        %at = OpConstantNull %vec2
        %depth = OpConstantNull %f32
        %albedo = OpVariable %to_image UniformConstant
        %depths = OpVariable %to_image UniformConstant
        %linear = OpVariable %to_sampler UniformConstant
        %shadow = OpVariable %to_sampler UniformConstant
        %both = OpVariable %to_sampled UniformConstant
        %sample = OpFunction %void None %takes_two
        %image_in = OpFunctionParameter %to_image
        %sampler_in = OpFunctionParameter %to_sampler
        %start = OpLabel
        %i = OpLoad %image %image_in
        %s = OpLoad %sampler %sampler_in
        %joined = OpSampledImage %sampled %i %s
        %texel = OpImageSampleImplicitLod %vec4 %joined %at
        OpReturn
        OpFunctionEnd";
    let body = "
        %x = OpFunctionCall %void %sample %albedo %linear
        %y = OpFunctionCall %void %sample %depths %shadow
        %whole = OpLoad %sampled %both
        %color = OpImageSampleImplicitLod %vec4 %whole %at
        %half = OpImage %image %whole
        %compare = OpLoad %sampler %shadow
        %again = OpSampledImage %sampled %half %compare
        %lit = OpImageSampleDrefImplicitLod %f32 %again %at %depth";
    let module = module(&head, &(rest.to_owned() + &function("main", body)));
    let entry = &module.reflect().unwrap().entry_points[0];
    let pairs = entry.samplings.iter().map(|it| {
        let [image, sampler] = [it.image, it.sampler].map(|it| name(&module, it));
        format!("{image} {sampler} {}", it.compares)
    });
    let expected = [
        "albedo linear false",
        "depths shadow false",
        "both shadow true",
        "both both false",
    ];
    assert_eq!(Vec::from_iter(pairs), expected);
    let compares = entry.bindings.iter().map(|it| it.compares);
    assert!(compares.eq([false, false, false, true, true]));
}

pub fn with_heaps() -> Module {
    let head = "
        OpEntryPoint Fragment %main \"main\" %resources %samplers
        OpDecorate %resources BuiltIn ResourceHeapEXT
        OpDecorate %samplers BuiltIn SamplerHeapEXT
        OpMemberName %material 1 \"tint\"
        OpDecorate %material Block
        OpMemberDecorate %material 0 Offset 0
        OpMemberDecorate %material 1 Offset 16";
    let rest = "
        %material = OpTypeStruct %u32 %vec4
        %buffer = OpTypeBufferEXT Uniform
        %buffers = OpTypeRuntimeArray %buffer
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %sampler = OpTypeSampler
        %sampled = OpTypeSampledImage %image
        %into_heap = OpTypeUntypedPointerKHR UniformConstant
        %into_buffer = OpTypeUntypedPointerKHR Uniform
        %at = OpConstantNull %vec2
        %resources = OpUntypedVariableKHR %into_heap UniformConstant
        %samplers = OpUntypedVariableKHR %into_heap UniformConstant";
    let body = "
        %slot = OpUntypedAccessChainKHR %into_heap %buffers %resources %two
        %data = OpBufferPointerEXT %into_buffer %slot
        %member = OpUntypedAccessChainKHR %into_buffer %material %data %one
        %tint = OpLoad %vec4 %member
        %i = OpLoad %image %resources
        %s = OpLoad %sampler %samplers
        %joined = OpSampledImage %sampled %i %s
        %texel = OpImageSampleImplicitLod %vec4 %joined %at";
    module(head, &(rest.to_owned() + &function("main", body)))
}

#[test]
fn heaps_tell_the_types_that_are_read_from_them() {
    let reflection = with_heaps().reflect().unwrap();
    let entry = &reflection.entry_points[0];
    let found = entry
        .heaps
        .iter()
        .map(|it| (it.heap, it.descriptor_type.unwrap(), it.access.read));
    let expected = [
        (Heap::Resource, DescriptorType::SampledImage, true),
        (Heap::Resource, DescriptorType::UniformBuffer, true),
        (Heap::Sampler, DescriptorType::Sampler, true),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    let material = &entry.heaps[1];
    let tint = &reflection.members(material.data.as_ref().unwrap())[1];
    assert_eq!(
        (tint.name.as_deref(), tint.offset, material.size),
        (Some("tint"), 16, Some(32))
    );
    assert!(material.used_members.iter().map(|it| &it.path).eq([&[1]]));
    assert_eq!(entry.samplings.len(), 1);
    assert_eq!(
        PipelineLayout::new([(&reflection, entry)]).sampler_heap,
        Stages::FRAGMENT
    );
}
