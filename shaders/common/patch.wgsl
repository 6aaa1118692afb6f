// The overlap of box B with the space behind one face of body A, in the face's frame. Each is solid without end
// behind the contact.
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
    even_force: vec3f,
    even_couple: vec3f,
    gyration: f32,
    // Zero if it is flat; else CLIPPED or OVERHANGING.
    path: u32,
}

struct Elastic {
    force: vec3f,
    couple: vec3f,
    energy: f32,
}

// Between rigid bodies, which are nearly as stiff at an edge or a corner as on a whole `face`. The twin derives it.
fn stiffened(found: Patch, face: f32) -> Elastic {
    let depth = -2.0 * found.centroid.z;
    let small = face * SMALL_PATCH;
    let whole = found.volume + small * depth;
    let gain = (face + small) * depth / whole;
    let share = found.volume / whole;
    let of_energy = gain * (1.0 + share);
    let of_volume = gain * share * depth;
    return Elastic(
        found.force * of_energy - found.even_force * of_volume,
        found.couple * of_energy - found.even_couple * of_volume,
        -found.volume * found.centroid.z * gain,
    );
}

// The path of the last patch that was found.
var<private> last_path: u32;

fn patch_of(facing: Facing) -> Patch {
    var found: Patch;
    if !flat_patch(facing, &found) {
        found = clipped_patch(facing);
    }
    last_path = found.path;
    return found;
}
