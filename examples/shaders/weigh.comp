// glslang -V --target-env vulkan1.1 weigh.comp -o weigh.spv
#version 450

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint WEIGHTS = 2; // How many of the 8 are used.

layout(set = 0, binding = 1) readonly buffer Values { uint words[]; } values;
layout(set = 0, binding = 4) writeonly buffer Results { uint words[]; } results;
layout(set = 2, binding = 0) uniform Weights { uint words[8]; } weights;
layout(push_constant) uniform Extra { layout(offset = 16) uint bias; } extra;

void main() {
    uint i = gl_GlobalInvocationID.x;
    results.words[i] = values.words[i] * weights.words[i % WEIGHTS] + extra.bias;
}
