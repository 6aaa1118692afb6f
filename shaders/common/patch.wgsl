// The overlap of box B with the space behind one face of body A, in the face's frame.
//#include flat clip

struct Facing {
    axes: mat3x3f,
    half: vec3f,
    height: f32,
    low: vec3f,
    high: vec3f,
}

// The force and couple on B, for a modulus of 1. They touch if the volume is positive.
struct Patch {
    force: vec3f,
    couple: vec3f,
    centroid: vec3f,
    volume: f32,
    area: f32,
    deepest: f32,
}

// With this off, a patch that is not flat comes out empty and sets `wants_clipping`. It is only ever set to a
// constant, so the compiler can drop the clipping.
var<private> may_clip = true;
var<private> wants_clipping = false;

fn patch_of(facing: Facing) -> Patch {
    var found: Patch;
    if !flat_patch(facing, &found) {
        wants_clipping = true;
        if may_clip {
            found = clipped_patch(facing);
        }
    }
    return found;
}
