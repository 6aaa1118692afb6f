//! The geometry of a contact between two of: a box, a sphere, the ground.

use super::patch::{Facing, Patch, patch};
use crate::model::constants::*;
use crate::model::layout::Pose;
use glam::{Mat3A, Vec3A};

/// Beyond any box that lies on the ground.
pub(in crate::cpu) const FAR: f32 = 1e9;

/// In world axes, for a modulus of 1.
#[derive(Default)]
pub(in crate::cpu) struct Touch {
    /// The direction of the force on b.
    pub normal: Vec3A,
    /// From a's centre.
    pub point: Vec3A,
    /// On b.
    pub couple: Vec3A,
    /// The mean over the patch.
    pub depth: f32,
    /// Area and energy are zero where a sphere touches.
    pub area: f32,
    pub energy: f32,
    pub overlap: f32,
    pub face: u32,
}

impl Touch {
    fn at_point(normal: Vec3A, point: Vec3A, depth: f32) -> Self {
        Self { normal, point, couple: Vec3A::ZERO, depth, area: 0.0, energy: 0.0, overlap: depth, face: 1 }
    }

    /// From a patch, whose frame has these world axes and this origin, measured from the owner's centre.
    fn over_patch(patch: &Patch, frame: Mat3A, origin: Vec3A, face: u32) -> Option<Self> {
        let force = patch.force.length();
        patch.touches().then(|| Self {
            normal: frame * (patch.force / force),
            point: origin + frame * patch.centroid,
            couple: frame * patch.couple,
            depth: force / patch.area,
            area: patch.area,
            energy: -patch.volume * patch.centroid.z,
            overlap: patch.deepest,
            face,
        })
    }

    /// With a and b exchanged; `apart` leads from the new a to the new b.
    pub(super) fn reversed(self, apart: Vec3A) -> Self {
        Self { normal: -self.normal, point: self.point + apart, couple: -self.couple, ..self }
    }
}

pub(super) fn spheres(radius_a: f32, radius_b: f32, apart: Vec3A) -> Option<Touch> {
    let (reach, squared) = (radius_a + radius_b, apart.length_squared());
    (squared < reach * reach).then(|| {
        let distance = squared.sqrt();
        let normal = if distance > 0.0 { apart * distance.recip() } else { Vec3A::Y };
        let depth = (reach - distance).max(0.0);
        Touch::at_point(normal, normal * (radius_a - 0.5 * depth), depth)
    })
}

pub(super) fn sphere_on_ground(radius: f32, height: f32) -> Option<Touch> {
    let depth = radius - height;
    (depth > 0.0).then(|| Touch::at_point(Vec3A::NEG_Y, Vec3A::NEG_Y * (radius - 0.5 * depth), depth))
}

pub(super) fn box_and_sphere(cuboid: &Pose, radius: f32, apart: Vec3A) -> Option<Touch> {
    let (half, centre) = (Vec3A::from(cuboid.half) * CLEARANCE, cuboid.orientation.conjugate() * apart);
    let outside = centre - centre.clamp(-half, half);
    let squared = outside.length_squared();
    if squared >= radius * radius {
        return None;
    }
    let (direction, distance) = if squared > 0.0 {
        (outside / squared.sqrt(), squared.sqrt())
    } else {
        let inside = half - centre.abs();
        (face_frame(nearest_face(inside, centre)).z_axis, -inside.min_element())
    };
    let (normal, depth) = (cuboid.orientation * direction, (radius - distance).max(0.0));
    Some(Touch::at_point(normal, apart - normal * (radius - 0.5 * depth), depth))
}

pub(super) fn box_on_ground(cuboid: &Pose, height: f32) -> Option<Touch> {
    let (axes, half) = (Mat3A::from_quat(cuboid.orientation), Vec3A::from(cuboid.half) * CLEARANCE);
    let rise = Vec3A::new(axes.x_axis.y, axes.y_axis.y, axes.z_axis.y).abs();
    if height >= rise.dot(half) {
        return None;
    }
    // The ground has no edges, so its frame can follow the box's, and a box that lies flat is never twisted.
    let along = (if rise.x < 0.7 { axes.x_axis } else { axes.y_axis }).with_y(0.0).normalize();
    let frame = Mat3A::from_cols(along, Vec3A::Y.cross(along), Vec3A::Y);
    let facing = Facing {
        axes: frame.transpose() * axes,
        half,
        height,
        low: Vec3A::splat(-FAR),
        high: Vec3A::new(FAR, FAR, 0.0),
    };
    Touch::over_patch(&patch(&facing), frame, Vec3A::NEG_Y * height, 1).map(|touch| touch.reversed(Vec3A::ZERO))
}

/// The face on the side of `toward` along the axis of least `depths`. Near ties go to y and then to x, so that
/// rounding does not decide them.
fn nearest_face(depths: Vec3A, toward: Vec3A) -> u32 {
    let least = depths.min_element() + 1e-3 * depths.min_element().abs();
    let axis = if depths.y <= least {
        1
    } else if depths.x <= least {
        0
    } else {
        2
    };
    2 * axis as u32 + u32::from(toward[axis] < 0.0)
}

/// A face's axes in those of its box: right-handed, with z outward.
fn face_frame(face: u32) -> Mat3A {
    const AXES: [Vec3A; 5] = [Vec3A::X, Vec3A::Y, Vec3A::Z, Vec3A::X, Vec3A::Y];
    let (axis, sign) = ((face as usize / 2).min(2), if face.is_multiple_of(2) { 1.0 } else { -1.0 });
    Mat3A::from_cols(AXES[axis + 1] * sign, AXES[axis + 2], AXES[axis] * sign)
}

/// `face` is the pair's last one. If there was none, `b_is_firmer` chooses whose face to take.
#[inline(always)]
pub(super) fn boxes(a: &Pose, b: &Pose, apart: Vec3A, face: u32, b_is_firmer: impl FnOnce() -> bool) -> Option<Touch> {
    let (half_a, half_b) = (Vec3A::from(a.half) * CLEARANCE, Vec3A::from(b.half) * CLEARANCE);
    let b_in_a = Mat3A::from_quat(a.orientation.conjugate() * b.orientation);
    let centre_b = a.orientation.conjugate() * apart;
    let overlaps_a = half_a + b_in_a.abs() * half_b - centre_b.abs();
    if overlaps_a.cmple(Vec3A::ZERO).any() {
        return None;
    }
    let a_in_b = b_in_a.transpose();
    let centre_a = -(a_in_b * centre_b);
    let overlaps_b = half_b + a_in_b.abs() * half_a - centre_a.abs();
    let size = 2.0 * half_a.max_element().min(half_b.max_element());
    let is_sliver = |overlaps: Vec3A| overlaps.cmplt(Vec3A::splat(CHAMFER * size)).bitmask().count_ones() > 1;
    if overlaps_b.cmple(Vec3A::ZERO).any() || is_sliver(overlaps_a) || is_sliver(overlaps_b) {
        return None;
    }

    let of_b = if face == 0 { b_is_firmer() } else { face & FACE_OF_B != 0 };
    let (owner, half, other_half, other_axes, centre, overlaps) = if of_b {
        (b, half_b, half_a, a_in_b, centre_a, overlaps_b)
    } else {
        (a, half_a, half_b, b_in_a, centre_b, overlaps_a)
    };
    // The patch behind a face, with the face's frame and that frame's origin.
    let behind = |face: u32| {
        let frame = face_frame(face);
        let into = frame.transpose();
        let (extent, over) = ((into * half).abs(), into * centre);
        let (origin, sides) = (over.with_z(extent.z), extent + Vec3A::new(LIP * size, LIP * size, 0.0));
        let (low, high) = (-sides - origin, sides - origin);
        (
            patch(&Facing { axes: into * other_axes, half: other_half, height: over.z - extent.z, low, high }),
            frame,
            origin,
        )
    };
    let mut face = if face == 0 { nearest_face(overlaps, centre) } else { face % FACE_OF_B - 1 };
    let (mut patch, mut frame, mut origin) = behind(face);
    let centroid = frame * (origin + patch.centroid);
    let depths = half + LIP * size - centroid.abs();
    if patch.touches() && depths.min_element() < -FACE_MARGIN * patch.centroid.z {
        let nearer = nearest_face(depths, centroid);
        let other = behind(nearer);
        // A convex solid reaches at most four times as deep as its centroid. If this does, rounding misplaced that.
        if other.0.volume > 0.0 && other.0.deepest <= 4.0 * patch.deepest {
            (face, (patch, frame, origin)) = (nearer, other);
        }
    }
    let to_world = Mat3A::from_quat(owner.orientation) * frame;
    let mut touch = Touch::over_patch(&patch, to_world, to_world * origin, face + 1 + FACE_OF_B * u32::from(of_b))?;
    touch.overlap = touch.overlap.min(overlaps_a.min(overlaps_b).min_element());
    Some(if of_b { touch.reversed(apart) } else { touch })
}
