//! A crush curve, split into the elastic rise to its peak and the softening after it.

use super::limits::{MAX_CURVE_POINTS, Range};
use crate::error::InputError;

/// The box buckles at a strain of no more than this.
pub(super) const LATEST_PEAK: f64 = 0.25;

pub(super) struct Curve {
    /// The strain and the share at which the box buckles.
    pub peak: [f64; 2],
    pub compact_strain: f64,
    /// From the peak on: the strain that the box does not recover, and the load over that at the peak.
    pub softening: Vec<[f64; 2]>,
}

/// The highest of the early points. If the curve rises on from the last of them, it is the knee.
fn peak_of(points: &[[f64; 2]]) -> Option<usize> {
    let early = points.partition_point(|point| point[0] <= LATEST_PEAK);
    let first_greatest = |measure: fn([f64; 2]) -> f64| {
        (0..early).rev().max_by(|a, b| measure(points[*a]).total_cmp(&measure(points[*b])))
    };
    let highest = first_greatest(|point| point[1])?;
    let rises_on = points.get(highest + 1).is_some_and(|next| next[1] > points[highest][1]);
    if rises_on { first_greatest(|[strain, share]| share / strain.sqrt()) } else { Some(highest) }
}

impl Curve {
    /// `pairs` have the whole strain, as a press measures it. They need not begin at zero.
    pub(super) fn new(table: &str, pairs: &[[f64; 2]]) -> Result<Self, InputError> {
        let refuse = |cause: &str| {
            InputError::about(&format!("{table}.crush_curve"), cause)
                .help("write such as [[0, 0], [0.05, 1], [0.2, 0.3], [0.9, 0.3]], and end where the box is flat")
        };
        Range(0.0, 1.0, " of strain").check(table, "crush_curve", pairs.iter().map(|pair| pair[0]))?;
        Range(0.0, 10.0, " times the strength").check(table, "crush_curve", pairs.iter().map(|pair| pair[1]))?;
        let points = pairs.strip_prefix(&[[0.0; 2]]).unwrap_or(pairs);
        if points.len() >= MAX_CURVE_POINTS {
            return Err(refuse(&format!("has more points than the limit of {MAX_CURVE_POINTS}")));
        }
        if let Some(two) = points.windows(2).find(|two| two[1][0] <= two[0][0]) {
            return Err(refuse(&format!("has a strain that does not rise from {:?} to {:?}", two[0], two[1])));
        }
        let at = peak_of(points).filter(|at| points[0][0] >= 1e-4 && points[*at][1] >= 0.01);
        let at = at.ok_or_else(|| {
            refuse(&format!("must rise from [0, 0] to a peak, at a strain from 0.0001 to {LATEST_PEAK}"))
        })?;
        let (peak @ [peak_strain, peak_share], compact_strain) = (points[at], points[points.len() - 1][0].min(0.99));
        if compact_strain < (2.0 * peak_strain).max(0.05) {
            return Err(refuse("ends too soon after its peak"));
        }
        // Under the share s, strain = lost + s * peak_strain * (1 - lost / compact_strain) + set. A box stiffens as it shortens,
        // and its contacts take half of the elastic strain that this removes as a permanent set.
        let (mut softening, mut set) = (vec![[0.0, 1.0]], 0.0);
        for two in points[at..].windows(2) {
            let (strain, share) = (two[1][0], two[1][1] / peak_share);
            set += two[0][1].midpoint(two[1][1]) / peak_share * peak_strain * (strain - two[0][0])
                / (2.0 * compact_strain);
            let elastic = (share * peak_strain).min(0.9 * compact_strain);
            let lost = (strain - set - elastic) / (1.0 - elastic / compact_strain);
            softening.push([lost.max(softening[softening.len() - 1][0] + 1e-3), share]);
        }
        Ok(Self { peak, compact_strain: softening[softening.len() - 1][0].clamp(0.05, 0.99), softening })
    }
}
