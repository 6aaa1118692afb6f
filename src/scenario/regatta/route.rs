//! The way round a course, from the start to the finish, and where the fleet waits for the start.
//!
//! A place is (east, north), from the middle of the starting line. A positive angle is anticlockwise from above.

use super::bank::{Bank, nearest_on};
use glam::DVec2;
use std::f64::consts::{PI, TAU};

/// A mark that the course bends away from by less than this is only passed. Any other is wrapped by the string.
const GREATEST_KINK: f64 = PI / 6.0;
/// Between the boats at the start: along the line, and from row to row.
const SPACING: [f64; 2] = [8.0, 10.0];
/// A boat starts this far from a buoy or the bank, and this far off the wind.
const ROOM: f64 = 5.0;
const OFF_THE_WIND: f64 = 0.87;

/// Something to sail round or through. Each has the numbers of its buoys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Feature {
    /// The hand is 1 if it is left to port, and -1 if to starboard.
    Mark {
        buoy: usize,
        hand: f64,
    },
    Gate([usize; 2]),
    Headland(DVec2, f64),
}

/// The starting line, whose ends are the first two buoys.
pub(crate) const LINE: Feature = Feature::Gate([0, 1]);

/// A feature, as the boats come to it in one lap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turning {
    /// A gate's buoys are in the order left, right.
    pub feature: Feature,
    pub centre: DVec2,
    /// Toward where the boats come from; through a gate, the way that they go.
    pub axis: DVec2,
    pub hand: f64,
    /// The angle that a boat goes through, as seen from a mark, between the features before and after it.
    pub sweep: f64,
}

impl Feature {
    pub(super) fn centre(self, buoys: &[DVec2]) -> DVec2 {
        match self {
            Self::Mark { buoy, .. } => buoys[buoy],
            Self::Gate([a, b]) => buoys[a].midpoint(buoys[b]),
            Self::Headland(corner, _) => corner,
        }
    }

    fn between(self, before: DVec2, after: DVec2, buoys: &[DVec2]) -> Turning {
        let centre = self.centre(buoys);
        if let Self::Gate([a, b]) = self {
            let way = if before == centre { after - centre } else { centre - before };
            let axis = (buoys[b] - buoys[a]).perp().normalize();
            let (ends, axis) = if axis.dot(way) >= 0.0 { ([a, b], axis) } else { ([b, a], -axis) };
            return Turning { feature: Self::Gate(ends), centre, axis, hand: 1.0, sweep: 1.0 };
        }
        let bend = (centre - before).angle_to(after - centre);
        let hand = if let Self::Mark { hand, .. } | Self::Headland(_, hand) = self { hand } else { 1.0 };
        let turn = if hand * bend < -GREATEST_KINK { hand * bend + TAU } else { hand * bend };
        Turning { feature: self, centre, axis: (before - centre).normalize(), hand, sweep: PI + turn }
    }
}

/// With the headlands on the way. `None` if some leg has no way by water.
pub(super) fn route(lap: &[Feature], laps: usize, buoys: &[DVec2], bank: &Bank) -> Option<Vec<Turning>> {
    // Round one mark, each lap comes back through the line.
    let lap = if lap.len() == 1 { vec![lap[0], LINE] } else { lap.to_vec() };
    let mut listed = [vec![LINE], lap.repeat(laps), vec![LINE]].concat();
    listed.dedup();
    let (mut features, mut known) = (vec![LINE], Vec::<(&[Feature], Vec<(DVec2, f64)>)>::new());
    for leg in listed.windows(2) {
        if !known.iter().any(|each| each.0 == leg) {
            known.push((leg, bank.headlands(leg[0].centre(buoys), leg[1].centre(buoys))?));
        }
        let corners = known.iter().filter(|each| each.0 == leg).flat_map(|each| &each.1);
        features.extend(corners.map(|&(corner, hand)| Feature::Headland(corner, hand)).chain([leg[1]]));
    }
    let centre = |at: usize| features[at.min(features.len() - 1)].centre(buoys);
    let turning = |at: usize| features[at].between(centre(at.saturating_sub(1)), centre(at + 1), buoys);
    Some((0..features.len()).map(turning).collect())
}

/// Square to the line; or close-hauled if that is too near the wind, on starboard tack unless port is far better.
pub(super) fn first_heading(start: &Turning, upwind: DVec2) -> DVec2 {
    match upwind.angle_to(start.axis) {
        angle if angle.abs() > OFF_THE_WIND => start.axis,
        angle => DVec2::from_angle(OFF_THE_WIND.copysign(angle + 0.2)).rotate(upwind),
    }
}

/// A helm makes straight for the line.
pub(super) fn sees_line(place: DVec2, buoys: &[DVec2], bank: &Bank) -> bool {
    !bank.cuts([place, nearest_on([buoys[0], buoys[1]], place)])
}

/// The free places behind the line from which this heading crosses it, best first. The front row is `distance` off.
pub(super) fn berths(
    (start, heading): (&Turning, DVec2),
    distance: f64,
    boats: usize,
    buoys: &[DVec2],
    bank: &Bank,
) -> Vec<DVec2> {
    let usable = (buoys[0].distance(buoys[1]) - 2.0 * ROOM).max(0.0);
    let files = ((usable / SPACING[0]) as usize + 1).min(boats) as i32;
    let pitch = (usable / f64::from(files)).clamp(SPACING[0], 2.0 * SPACING[0]);
    let pitches = [pitch * start.axis.perp(), SPACING[1] * heading];
    let (front, mut places) = ((distance / SPACING[1]) as i32, Vec::new());
    for (row, file) in (0..front + 150).flat_map(|row| (-20..files + 20).map(move |file| (row, file))) {
        let place = pitches[0] * (f64::from(file) - f64::from(files - 1) / 2.0)
            - heading * (ROOM + distance % SPACING[1])
            - pitches[1] * f64::from(row);
        let outside = (-file).max(file - files + 1).max(0);
        places.push((8 * outside + if row < front { 100 + front - row } else { row - front }, place));
    }
    places.sort_by_key(|place| place.0);
    let is_free = |place: &DVec2| {
        bank.clearance(*place) > ROOM
            && sees_line(*place, buoys, bank)
            && buoys.iter().all(|buoy| buoy.distance(*place) > 0.8 * ROOM)
    };
    places.into_iter().map(|place| place.1).filter(is_free).take(2 * boats).collect()
}
