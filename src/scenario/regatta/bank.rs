//! The polygon round the water: how far it is, and the way round its headlands.

use glam::DVec2;

/// Anticlockwise, so that the water is on the left of each edge. With no corners the water has no end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bank(pub Vec<DVec2>);

/// Whether two segments cross, other than at their ends.
fn cross([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let side = |from: DVec2, to: DVec2, point: DVec2| (to - from).perp_dot(point - from);
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}

impl Bank {
    /// Either way round, and with or without the first corner again at the end.
    pub(super) fn new(mut corners: Vec<DVec2>) -> Self {
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        let mut bank = Self(corners);
        if bank.edges().map(|[a, b]| a.perp_dot(b)).sum::<f64>() < 0.0 {
            bank.0.reverse();
        }
        bank
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> + Clone {
        (0..self.0.len()).map(|at| [self.0[at], self.0[(at + 1) % self.0.len()]])
    }

    pub(super) fn crosses_itself(&self) -> bool {
        self.edges().any(|edge| self.cuts(edge))
    }

    pub(super) fn cuts(&self, segment: [DVec2; 2]) -> bool {
        self.edges().any(|edge| cross(edge, segment))
    }

    /// The distance to it, which is negative ashore.
    pub(crate) fn clearance(&self, point: DVec2) -> f64 {
        let distance = |[a, b]: [DVec2; 2]| {
            point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
        };
        let is_east = |[a, b]: &[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) > point.x
        };
        let is_afloat = self.0.is_empty() || self.edges().filter(is_east).count() % 2 == 1;
        self.edges().map(distance).fold(f64::INFINITY, f64::min) * if is_afloat { 1.0 } else { -1.0 }
    }

    /// The corners that the shortest way between two points bends round, by Dijkstra's method. Each is moved a hair
    /// into the water, so that a way along the bank does not cut it.
    pub(super) fn headlands(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        let edges: Vec<[DVec2; 2]> = self.edges().collect();
        let juts = (0..edges.len()).filter_map(|at| {
            let [before, after] = [at, at + 1].map(|at| edges[at % edges.len()]).map(|[a, b]| (b - a).normalize());
            (before.perp_dot(after) < 0.0).then(|| edges[at][1] + 0.01 * (before - after).normalize())
        });
        let points: Vec<DVec2> = [from, to].into_iter().chain(juts).collect();
        let (mut ways, mut open) = (vec![(f64::INFINITY, 0); points.len()], Vec::from_iter(0..points.len()));
        ways[0].0 = 0.0;
        while let Some(nearest) = open.iter().copied().min_by(|a, b| ways[*a].0.total_cmp(&ways[*b].0)) {
            if nearest == 1 {
                break;
            }
            open.retain(|at| *at != nearest);
            for &at in &open {
                let length = ways[nearest].0 + points[nearest].distance(points[at]);
                if length < ways[at].0 && !self.cuts([points[nearest], points[at]]) {
                    ways[at] = (length, nearest);
                }
            }
        }
        let backward = std::iter::successors(Some(ways[1].1), |at| Some(ways[*at].1)).take_while(|at| *at != 0);
        let mut corners: Vec<DVec2> = backward.map(|at| points[at]).collect();
        corners.reverse();
        ways[1].0.is_finite().then_some(corners)
    }
}
