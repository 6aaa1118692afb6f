// Fills the hierarchical depth buffer. `of_samples` or `of_map` writes its first two levels, and `coarse` the third.

@group(0) @binding(0) var<storage, read_write> depths: Depths;
@group(0) @binding(1) var samples: texture_depth_multisampled_2d;
@group(0) @binding(1) var map: texture_depth_2d;

fn pixel_of(square: vec2u, at: u32) -> vec2u {
    return 4u * square + vec2(at % 4u, at / 4u);
}

@compute @workgroup_size(8, 8)
fn of_samples(@builtin(global_invocation_id) square: vec3u) {
    let size = textureDimensions(samples);
    if any(square.xy >= level_size(size, 1u)) {
        return;
    }
    var furthest = 1.0;
    for (var at = 0u; at < 16u; at++) {
        let pixel = min(pixel_of(square.xy, at), size - 1u);
        let depth = min(
            min(textureLoad(samples, pixel, 0), textureLoad(samples, pixel, 1)),
            min(textureLoad(samples, pixel, 2), textureLoad(samples, pixel, 3)),
        );
        depths.values[depth_index(size, 0u, pixel)] = depth;
        furthest = min(furthest, depth);
    }
    depths.values[depth_index(size, 1u, square.xy)] = furthest;
}

@compute @workgroup_size(8, 8)
fn of_map(@builtin(global_invocation_id) square: vec3u) {
    let size = textureDimensions(map);
    var furthest = 1.0;
    for (var at = 0u; at < 16u; at++) {
        let depth = textureLoad(map, pixel_of(square.xy, at), 0);
        depths.values[depth_index(size, 0u, pixel_of(square.xy, at))] = depth;
        furthest = min(furthest, depth);
    }
    depths.values[depth_index(size, 1u, square.xy)] = furthest;
}

@compute @workgroup_size(8, 8)
fn coarse(@builtin(global_invocation_id) square: vec3u) {
    if any(square.xy >= level_size(depths.size, 2u)) {
        return;
    }
    var furthest = 1.0;
    for (var at = 0u; at < 16u; at++) {
        furthest = min(furthest, depths.values[depth_index(depths.size, 1u, pixel_of(square.xy, at))]);
    }
    depths.values[depth_index(depths.size, 2u, square.xy)] = furthest;
}
