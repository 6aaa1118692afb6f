//! Picks out the pairs of a run that may touch, and lists them by class. Twin of `shaders/watch.wgsl`.

use super::contact::{Inputs, LONGEST_RUN, Run};
use super::displacement_bound::{gap_ticks, is_due};
use super::list::Watch;
use crate::cpu::common::clip::CLIP_PATHS;
use crate::cpu::common::manifold::{BOXES, SHAPE_PAIRS, with_shapes};
use crate::cpu::common::placing::Placing;
use crate::lanes::*;
use crate::model::constants::ASLEEP;
use crate::model::layout::Poses;

/// The two bodies of the pair in each lane.
pub(super) struct Ends {
    pub a: Picks,
    pub b: Picks,
}

impl Run<'_> {
    /// Works out the `chosen` pairs, or else all, if they are due or give way.
    #[inline(always)]
    pub(super) fn step<S: Simd>(&mut self, simd: S, inputs: &Inputs, chosen: Option<impl Iterator<Item = usize>>) {
        let (mut due, mut count, mut present, bounds) = ([0; LONGEST_RUN], 0, 0, inputs.displacement_bounds);
        let mut look_at = |index: usize, watch: &Watch| {
            due[count % LONGEST_RUN] = index as u32;
            count +=
                usize::from(inputs.gives_way | is_due(watch.due, bounds[watch.a as usize], bounds[watch.b as usize]));
            present |= watch.shapes | u8::from(watch.shapes == 0) << 7;
        };
        match chosen {
            Some(chosen) => chosen.for_each(|index| look_at(index, &self.watches[index])),
            None => self.watches.iter().enumerate().for_each(|(index, watch)| look_at(index, watch)),
        }
        let (mut rest, mut terms, mut sorted) = (&mut due[..count], None, [0; LONGEST_RUN]);
        for shapes in SHAPE_PAIRS {
            let alike = match present & shapes as u8 {
                0 => continue,
                own if own == present => std::mem::take(&mut rest),
                own => take_where(&mut rest, |index| self.watches[index].shapes == own),
            };
            let near = if shapes == BOXES && !inputs.gives_way { self.near_boxes(simd, inputs, alike) } else { alike };
            let near = self.by_class(near, &mut sorted);
            with_shapes!(shapes, SHAPES => vectorised!(simd => self.solve::<S, SHAPES>(simd, inputs, near, shapes != SHAPES, &mut terms)));
        }
    }

    /// A counting sort.
    #[inline(always)]
    fn by_class<'a>(&self, indices: &[u32], sorted: &'a mut [u32]) -> &'a [u32] {
        let (class, mut ends) = (|index: u32| usize::from(self.watches[index as usize].class), [0; 2 * CLIP_PATHS]);
        indices.iter().for_each(|&index| ends[class(index)] += 1);
        crate::cpu::scan(&mut ends);
        for &index in indices.iter().rev() {
            ends[class(index)] -= 1;
            sorted[ends[class(index)] as usize] = index;
        }
        &sorted[..indices.len()]
    }

    #[inline(always)]
    pub(super) fn ends<S: Simd>(&self, picks: &Picks) -> Ends {
        let mut ends = Ends { a: [0; MOST_LANES], b: [0; MOST_LANES] };
        for (lane, &index) in picks[..S::LANES].iter().enumerate() {
            let watch = &self.watches[index];
            (ends.a[lane], ends.b[lane]) = (watch.a as usize, watch.b as usize);
        }
        ends
    }

    /// Leaves each pair alone until its bodies have moved by its gap, or, if both sleep, until one wakes.
    #[inline(always)]
    pub(super) fn defer<S: Simd>(&mut self, inputs: &Inputs, picks: &Picks, gap: Floats<S>, frozen: Mask<S>) {
        let ticks = gap_ticks(gap, inputs.bodies.model.setup.unit) + frozen.bits_where(1);
        for lane in 0..S::LANES {
            let watch = &mut self.watches[picks[lane]];
            let reading =
                inputs.displacement_bounds[watch.a as usize].wrapping_add(inputs.displacement_bounds[watch.b as usize]);
            watch.due = reading.wrapping_add(ticks[lane]);
        }
    }

    /// Of these pairs of boxes, gives those that touched, and those that no axis parts.
    #[inline(always)]
    fn near_boxes<'a, S: Simd>(&mut self, simd: S, inputs: &Inputs, indices: &'a mut [u32]) -> &'a [u32] {
        let mut count = take_where(&mut &mut *indices, |index| self.presses[index] != 0.0).len();
        for first in (count..indices.len()).step_by(S::LANES) {
            let (picks, lanes) = (picks::<S>(&indices[first..]), S::LANES.min(indices.len() - first));
            let (ends, poses) = (self.ends::<S>(&picks), &inputs.bodies.poses);
            let (a, b) = (Poses::read(simd, poses, &ends.a), Poses::read(simd, poses, &ends.b));
            let (is_clear, gap) = Placing::new(&a, &b, a.line_to(&b, &inputs.bodies.model.setup)).clearance();
            self.defer(inputs, &picks, gap, a.flags.has(ASLEEP) & b.flags.has(ASLEEP));
            for lane in (!is_clear).lanes().take_while(|&lane| lane < lanes) {
                (indices[count], count) = (picks[lane] as u32, count + 1);
            }
        }
        &indices[..count]
    }
}

/// Moves the indices that pass to the front, with no branch, and splits them off.
#[inline(always)]
fn take_where<'a>(indices: &mut &'a mut [u32], passes: impl Fn(usize) -> bool) -> &'a mut [u32] {
    let (all, mut count) = (std::mem::take(indices), 0);
    for at in 0..all.len() {
        let passed = passes(all[at] as usize);
        all.swap(count, at);
        count += usize::from(passed);
    }
    let taken;
    (taken, *indices) = all.split_at_mut(count);
    taken
}
