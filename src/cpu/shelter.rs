//! For each body: how much of it a charge or the wind can see, and what it gets there.
//!
//! Rays go to the source from 32 points on each face that is turned to it. The bodies that could stop them are found in a
//! light buffer (Haines and Greenberg, 1986): each is filed by its image, which is its direction from a charge, or its place
//! across the wind. The buffer is a hashed grid with a level for each doubling of an image's size.

use super::{Cpu, GRAIN, scan};
use crate::lanes::{OneLane, SCALAR, Wide};
use crate::model::constants::*;
use crate::model::kinney_graham::blast_impulse;
use crate::model::layout::{Exposure, Motion, Pose, Shadow, Source};
use crate::model::{Model, displacement, outline_area};
use glam::{IVec3, Mat3A, Vec2, Vec3, Vec3A};
use itertools::iproduct;
use rayon::prelude::*;
use std::f32::consts::FRAC_PI_2;

impl Cpu {
    /// `seam` is `SEAM`, but for finding which results rounding can tip.
    pub(crate) fn shelter(&mut self, source: &Source, seam: f32) {
        shelter(&self.model, (source, seam), (&self.poses, &self.motions), &mut self.exposures);
    }
}

/// Gives the slots of the bodies whose exposures have changed.
pub(super) fn shelter(
    model: &Model,
    (source, seam): (&Source, f32),
    (poses, motions): (&[Pose], &[Motion]),
    exposures: &mut [Exposure],
) -> Vec<usize> {
    let buffer = LightBuffer::new(model, (source, seam), poses, motions);
    let place = |slot: usize| (source.first_exposure + poses[slot].id) as usize;
    let renewed = |slot: usize| {
        let old = exposures[place(slot)];
        let is_passed = source.size > 0.0 && old.nearest > 0.0 && old.nearest < source.front;
        let is_wanted = !poses[slot].flags.has(STATIC | ABSENT) && !is_passed;
        is_wanted.then(|| (slot, buffer.exposure(slot))).filter(|new| new.1 != old)
    };
    let changes: Vec<_> = (0..poses.len()).into_par_iter().with_min_len(GRAIN).filter_map(renewed).collect();
    changes.iter().for_each(|&(slot, exposure)| exposures[place(slot)] = exposure);
    changes.into_iter().map(|change| change.0).collect()
}

/// From a point on a body toward the source.
#[derive(Clone, Copy, Default)]
struct Ray {
    /// From the body's centre.
    point: Vec3A,
    /// A unit vector, and how far the source is along it.
    toward: Vec3A,
    length: f32,
    /// The part of the outline that it stands for. It is zero on a face that is turned away.
    area: f32,
}

type Rays = [Ray; 3 * FACE_RAYS as usize];

/// The indices of the set bits.
fn each(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// A point in the unit square, and signs that mirror it. The points of a quarter are a lattice in which no two share a row or a
/// column, so a straight edge is placed to a sixteenth of the face. Mirroring leaves an even load with no moment.
fn lattice(index: u32) -> (Vec2, Vec2) {
    let sign = |bit: u32| if index & bit == 0 { 1.0 } else { -1.0 };
    ((Vec2::new((index % 8) as f32, ((3 * index + 1) % 8) as f32) + 0.5) / 8.0, Vec2::new(sign(8), sign(16)))
}

/// The level whose cells are from one to two times this radius wide.
fn level_of(radius: f32) -> u32 {
    ((radius.to_bits() >> 23) as i32 - 126 - FINEST_SHADOW).clamp(0, SHADOW_LEVELS as i32 - 1) as u32
}

fn side_of(level: u32) -> f32 {
    f32::from_bits(((level as i32 + FINEST_SHADOW + 127) as u32) << 23)
}

fn cell_of(image: Vec3, level: u32) -> IVec3 {
    (image / side_of(level)).floor().as_ivec3()
}

struct LightBuffer<'a> {
    model: &'a Model,
    source: &'a Source,
    seam: f32,
    poses: &'a [Pose],
    shadows: Vec<Shadow>,
    /// Bucket b has `filed[starts[b]..starts[b + 1]]`, in which `Shadow::next` is the body's own slot.
    starts: Vec<u32>,
    filed: Vec<Shadow>,
    /// The least `Shadow::near` on each level, and the greatest radius.
    levels: [(f32, f32); SHADOW_LEVELS as usize],
}

impl<'a> LightBuffer<'a> {
    fn new(model: &'a Model, (source, seam): (&'a Source, f32), poses: &'a [Pose], motions: &[Motion]) -> Self {
        let (starts, levels) = (vec![0; model.setup.buckets as usize + 1], [(f32::MAX, 0.0); _]);
        let mut buffer = Self { model, source, seam, poses, shadows: Vec::new(), starts, filed: Vec::new(), levels };
        let bodies = poses.par_iter().zip(motions).with_min_len(GRAIN);
        buffer.shadows = bodies.map(|(pose, motion)| buffer.shadow(pose, motion.velocity)).collect();
        let mut order = Vec::new();
        for (slot, pose) in poses.iter().enumerate() {
            let Shadow { image, radius, near, holds_charge, .. } = buffer.shadows[slot];
            if holds_charge == 0 && !pose.flags.has(ABSENT) && !model.body_types[pose.body_type as usize].is(MESH) {
                let level = level_of(radius);
                let (bucket, own) = (buffer.bucket(cell_of(image, level), level), &mut buffer.levels[level as usize]);
                *own = (own.0.min(near), own.1.max(radius));
                buffer.starts[bucket + 1] += 1;
                order.push((bucket, slot as u32));
            }
        }
        scan(&mut buffer.starts);
        order.par_sort_unstable();
        buffer.filed = order.iter().map(|&(_, slot)| Shadow { next: slot, ..buffer.shadows[slot as usize] }).collect();
        buffer
    }

    fn bucket(&self, cell: IVec3, level: u32) -> usize {
        let mix = |hash: u32, part: i32| (hash.rotate_left(11) ^ part as u32).wrapping_mul(GOLDEN_WORD);
        let hash = cell.to_array().into_iter().fold(level, mix);
        ((hash ^ hash >> 16) & (self.model.setup.buckets - 1)) as usize
    }

    fn is_wind(&self) -> bool {
        self.source.wind != Vec3::ZERO
    }

    fn is_round(&self, pose: &Pose) -> bool {
        self.model.body_types[pose.body_type as usize].is(SPHERE)
    }

    fn line(&self, from: (IVec3, Vec3), to: &Pose) -> Vec3 {
        let [from, to] = [from, (to.cell, to.offset)].map(|at| (at.0.widened(SCALAR), at.1.widened(SCALAR)));
        displacement(from, to, &self.model.setup).only_lane()
    }

    fn centre(&self, pose: &Pose) -> Vec3 {
        self.line((self.source.place.cell, self.source.place.offset), pose)
    }

    /// The way that the wind or the blast goes at a point.
    fn flow(&self, point: Vec3) -> Vec3 {
        if self.is_wind() { self.source.wind } else { point / point.length().max(TINY) }
    }

    fn image(&self, point: Vec3) -> Vec3 {
        if self.is_wind() { point.reject_from_normalized(self.source.wind) } else { self.flow(point) }
    }

    /// From the charge to the nearest point of a body with this centre.
    fn gap(&self, pose: &Pose, centre: Vec3) -> f32 {
        match self.is_round(pose) {
            true => centre.length() - pose.half.x,
            false => ((pose.orientation.conjugate() * centre).abs() - pose.half).max(Vec3::ZERO).length(),
        }
    }

    fn shadow(&self, pose: &Pose, velocity: Vec3) -> Shadow {
        let (start, mut lead) = (self.centre(pose), Vec3::ZERO);
        if self.source.size > 0.0 {
            let closing = (SOUND_SPEED - velocity.dot(self.flow(start))).max(LEAST_CLOSING * SOUND_SPEED);
            lead = velocity * ((start.length() - self.source.front).max(0.0) / closing);
        }
        let (centre, size) = (start + lead, if self.is_round(pose) { pose.half.x } else { pose.half.length() });
        let (reach, depth) = (size * (1.0 + 4.0 * SEAM) + ROUNDING * centre.length(), centre.dot(self.flow(centre)));
        let tangent = reach / (depth * depth - reach * reach).max(0.25 * reach * reach).sqrt();
        let touches = self.gap(pose, centre) <= 4.0 * SEAM * pose.half.min_element() + ROUNDING * size;
        Shadow {
            image: self.image(centre),
            radius: if self.is_wind() { reach } else { tangent },
            lead,
            next: NONE,
            near: depth - reach,
            far: depth + reach,
            holds_charge: (!self.is_wind() && touches).into(),
            spare: 0,
        }
    }

    fn rays(&self, pose: &Pose, centre: Vec3) -> Rays {
        let (mut rays, half, flow) = ([Ray::default(); _], pose.half, self.flow(centre));
        let from = |point: Vec3| Ray {
            point: point.into(),
            toward: (-self.flow(centre + point)).into(),
            length: if self.is_wind() { f32::MAX } else { (centre + point).length() },
            area: 1.0,
        };
        if self.is_round(pose) {
            let first = flow.cross(if flow.y.abs() < 0.5 { Vec3::Y } else { Vec3::X }).normalize();
            for (index, ray) in (0..FACE_RAYS).zip(&mut rays) {
                let (place, signs) = lattice(index);
                let across = Vec2::from_angle(FRAC_PI_2 * place.y) * signs * place.x.sqrt();
                let point = first * across.x + flow.cross(first) * across.y - flow * (1.0 - place.x).sqrt();
                *ray = from(point * half.x);
            }
            return rays;
        }
        let axes = [0, 1, 2].map(|axis| pose.orientation * Vec3::AXES[axis]);
        for (axis, face) in rays.chunks_mut(FACE_RAYS as usize).enumerate() {
            let (normal, [u, v]) = (axes[axis] * -axes[axis].dot(flow).signum(), [1, 2].map(|next| (axis + next) % 3));
            if normal.dot(self.flow(centre + normal * half[axis])) >= 0.0 {
                continue;
            }
            for (index, ray) in (0..).zip(face) {
                let (place, signs) = lattice(index);
                let across = place * signs * Vec2::new(half[u], half[v]);
                *ray = from(normal * half[axis] + axes[u] * across.x + axes[v] * across.y);
                ray.area = ray.toward.dot(normal.into()).max(0.0) * 4.0 * half[u] * half[v] / FACE_RAYS as f32;
            }
        }
        rays
    }

    /// Those of the `open` rays that another body stops. It is grown by a little, so that no ray slips through a seam.
    fn stopped_by(&self, [slot, other]: [usize; 2], rays: &Rays, open: u128) -> u128 {
        let (own, pose) = (&self.poses[slot], &self.poses[other]);
        let centre = self.line((own.cell, own.offset), pose) + (self.shadows[other].lead - self.shadows[slot].lead);
        let (centre, half) =
            (Vec3A::from(centre), Vec3A::from(pose.half + self.seam * own.half.min(pose.half).min_element()));
        let (to_own_axes, is_round) = (Mat3A::from_quat(pose.orientation.conjugate()), self.is_round(pose));
        let stops = |at: &usize| {
            let Ray { point, toward, length, .. } = rays[*at];
            if is_round {
                return (toward * (centre - point).dot(toward).clamp(0.0, length) + point - centre).length() < half.x;
            }
            // It is inside the box where it is between each two opposite faces.
            let (start, way) = (to_own_axes * (point - centre), to_own_axes * toward);
            let per_metre = Vec3A::select(way.abs().cmplt(Vec3A::splat(TINY)), Vec3A::splat(TINY), way).recip();
            let (middle, spread) = (-start * per_metre, half * per_metre.abs());
            (middle - spread).max_element().max(0.0) < (middle + spread).min_element().min(length)
        };
        each(open).filter(stops).fold(0, |bits, at| bits | 1 << at)
    }

    /// Those of the `open` rays that no body of a level stops. They lie within this radius of this image.
    fn walk(&self, slot: usize, level: u32, (image, radius): (Vec3, f32), rays: &Rays, mut open: u128) -> u128 {
        let [first, home, last] =
            [-1.0, 0.0, 1.0].map(|way| cell_of(image + way * (radius + self.levels[level as usize].1), level));
        // Its own cell comes first, since that is the likeliest to hide it.
        let along = |axis: usize| (home[axis]..=last[axis]).chain(first[axis]..home[axis]);
        let far = self.shadows[slot].far;
        for (x, y, z) in iproduct!(along(0), along(1), along(2)) {
            let bucket = self.bucket(IVec3::new(x, y, z), level);
            for other in &self.filed[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
                let meets = other.image.distance_squared(image) <= (other.radius + radius).powi(2);
                if meets & (other.near < far) && other.next as usize != slot {
                    open &= !self.stopped_by([slot, other.next as usize], rays, open);
                    if open == 0 {
                        return 0;
                    }
                }
            }
        }
        open
    }

    /// The rays that reach the source. Large images come first, since they stop the most.
    fn cast(&self, slot: usize, centre: Vec3, rays: &Rays, mut open: u128) -> u128 {
        let own = &self.shadows[slot];
        for level in (0..SHADOW_LEVELS).rev().filter(|level| self.levels[*level as usize].0 < own.far) {
            if open != 0 && level + SHARED_LEVELS >= level_of(own.radius) {
                open = self.walk(slot, level, (own.image, own.radius), rays, open);
            } else {
                let image = |at: usize| (self.image(centre + Vec3::from(rays[at].point)), 0.0);
                open = each(open).fold(0, |bits, at| bits | self.walk(slot, level, image(at), rays, 1 << at));
            }
        }
        open
    }

    fn exposure(&self, slot: usize) -> Exposure {
        let (pose, size) = (&self.poses[slot], self.source.size);
        let (centre, is_round) = (self.centre(pose) + self.shadows[slot].lead, self.is_round(pose));
        let flow = self.flow(centre);
        let nearest = if is_round { centre.length() } else { self.gap(pose, centre) }.max(TINY);
        let whole = if size > 0.0 { flow } else { Vec3::X };
        if self.shadows[slot].holds_charge != 0 {
            return Exposure { push: whole, nearest_seen: nearest, twist: Vec3::ZERO, nearest };
        }
        let rays = self.rays(pose, centre);
        let lit = (0..rays.len()).filter(|at| rays[*at].area > 0.0).fold(0, |bits, at| bits | 1 << at);
        let open = self.cast(slot, centre, &rays, lit);
        if open == 0 {
            return Exposure { nearest, ..Exposure::default() };
        }
        // The area of some rays, its first moment, and the length of the shortest.
        let sums = |bits: u128| {
            each(bits).map(|at| &rays[at]).fold((0.0, Vec3A::ZERO, f32::MAX), |(area, moment, least), ray| {
                (area + ray.area, moment + ray.point * ray.area, least.min(ray.length))
            })
        };
        let (all, seen) = (sums(lit), sums(open));
        let (share, nearest_seen) = (seen.0 / all.0, if is_round { nearest } else { nearest + (seen.2 - all.2) });
        if is_round || size == 0.0 {
            let lever = if is_round { Vec3::ZERO } else { ((seen.1 - all.1 * share) / all.0).into() };
            return Exposure { push: whole * share, nearest_seen, twist: lever.cross(flow), nearest };
        }
        let (push, twist) = each(open).map(|at| &rays[at]).fold((Vec3A::ZERO, Vec3A::ZERO), |(push, twist), ray| {
            let impulse = ray.toward * (-ray.area * blast_impulse(ray.length / size));
            (push + impulse, twist + ray.point.cross(impulse))
        });
        let at_centre = blast_impulse(centre.length() / size) * outline_area(pose, flow);
        Exposure { push: (push / at_centre).into(), nearest_seen, twist: (twist / at_centre).into(), nearest }
    }
}
