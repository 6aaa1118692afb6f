// A hierarchical depth buffer: the furthest depth in each pixel, in each square of 4 x 4, and in each of 16 x 16.

struct Depths {
    // In pixels. Each level is padded to whole squares of 16.
    size: vec2u,
    values: array<f32>,
}

fn level_size(size: vec2u, level: u32) -> vec2u {
    return ((size + 15u) & vec2(~15u)) >> vec2(2u * level);
}

fn depth_index(size: vec2u, level: u32, at: vec2u) -> u32 {
    let pixels = level_size(size, 0u).x * level_size(size, 0u).y;
    return select(0u, pixels, level > 0u) + select(0u, pixels / 16u, level > 1u) + at.y * level_size(size, level).x + at.x;
}
