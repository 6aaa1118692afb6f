//! The ground that the piles cover at the start, seen along the world axis that is nearest to gravity.

use crate::model::layout::Sample;
use crate::scenario::{Scene, around};
use glam::{DVec2, DVec3};

/// The lowest and the highest corner.
type Rectangle = (DVec2, DVec2);

fn plan(point: DVec3, vertical: usize) -> DVec2 {
    DVec2::new(point[(vertical + 1) % 3], point[(vertical + 2) % 3])
}

/// Where the rectangles are parted along an axis by more than `gap`: the length of each run of them, once sorted.
fn runs(rectangles: &mut [Rectangle], axis: usize, gap: f64) -> Vec<usize> {
    rectangles.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (mut lengths, mut reach) = (Vec::new(), f64::MIN);
    for (low, high) in rectangles.iter() {
        match lengths.last_mut().filter(|_| low[axis] <= reach + gap) {
            Some(length) => *length += 1,
            None => lengths.push(1),
        }
        reach = reach.max(high[axis]);
    }
    lengths
}

/// A rectangle round each set of these that no clear lane wider than `gap` divides.
fn clusters(rectangles: &mut [Rectangle], gap: f64) -> Vec<Rectangle> {
    let (mut waiting, mut found) = (vec![rectangles], Vec::new());
    while let Some(mut part) = waiting.pop() {
        match (0..2).map(|axis| runs(part, axis, gap)).find(|lengths| lengths.len() > 1) {
            Some(lengths) => waiting.extend(lengths.into_iter().filter_map(|length| part.split_off_mut(..length))),
            None => found.push(around(part.iter().copied())),
        }
    }
    found
}

/// The rider's speed as its centre last passed out of a pile's footprint, if it has not come over one since. Piles that
/// are nearer to each other than the rider's length count as one.
pub(super) fn exit_speed(scene: &Scene, samples: &[Sample]) -> Option<f64> {
    let vertical = scene.down().abs().max_position();
    let place = |sample: &Sample| plan(sample.position.as_dvec3(), vertical);
    let extents = scene.groups.iter().filter(|group| scene.is_piled(group)).map(|group| group.extent());
    let mut rectangles = Vec::from_iter(extents.map(|(low, high)| (plan(low, vertical), plan(high, vertical))));
    let mut piles = clusters(&mut rectangles, scene.rider_group()?.size.max_element());
    let path = around(samples.iter().map(place).map(|point| (point, point)));
    let meet = |a: &Rectangle, b: &Rectangle| a.0.cmple(b.1).all() && b.0.cmple(a.1).all();
    piles.retain(|pile| meet(pile, &path));
    let last = samples.iter().map(place).rposition(|point| piles.iter().any(|pile| meet(pile, &(point, point))))?;
    samples.get(last + 1).map(|sample| sample.velocity.length().into())
}
