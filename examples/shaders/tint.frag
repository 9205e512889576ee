// The source of tint.spv: glslang -V tint.frag -o tint.spv
#version 450

layout(set = 0, binding = 0) uniform Material {
    mat4 mixing;
    vec4 tint;
    float fade;
} material;
layout(set = 1, binding = 2) uniform sampler2D albedo;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    vec4 texel = material.mixing * texture(albedo, uv);
    if (texel.a < 0.1) {
        discard;
    }
    colour = texel * material.tint - material.fade;
}
