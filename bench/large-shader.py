#!/usr/bin/env python3
"""Writes a large fragment shader in GLSL, since the corpus has none over 101 KB."""

MATERIALS = 400

print("""#version 460
struct Light { vec4 position; vec3 colour; float radius; mat4 shadow; };
layout(set = 0, binding = 0) uniform Scene { mat4 view; Light lights[16]; uint count; } scene;
layout(set = 0, binding = 1) buffer Statistics { uint hits[]; } statistics;
layout(set = 1, binding = 0) uniform sampler2D textures[8];
layout(set = 1, binding = 1) uniform sampler2DShadow shadows;
layout(push_constant) uniform Draw { uint material; float gloss; } draw;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 colour;""")

for n in range(MATERIALS):
    print(f"""vec3 material{n}(vec3 position) {{
    vec3 albedo = texture(textures[{n % 8}], uv * {n + 1}.0).rgb;
    vec3 sum = vec3(0);
    for (uint i = 0; i < scene.count; i++) {{
        vec3 toward = scene.lights[i].position.xyz - position;
        if (length(toward) > scene.lights[i].radius) continue;
        float lit = textureProj(shadows, scene.lights[i].shadow * vec4(position, 1));
        float facing = max(dot(normalize(toward), normal), 0.0);
        sum += albedo * scene.lights[i].colour * lit * pow(facing, draw.gloss + {n}.5);
    }}
    if (fwidth(sum.x) > 0.5) atomicAdd(statistics.hits[{n}], 1u);
    return clamp(sum, 0.0, 1.0);
}}""")

print("void main() {\n    vec3 position = (scene.view * gl_FragCoord).xyz;")
print("    switch (draw.material) {")
for n in range(MATERIALS):
    print(f"    case {n}u: colour = vec4(material{n}(position), 1); break;")
print("    }\n}")
