//! The polygon round the water: how far it is, and the way round its headlands.

use glam::DVec2;

/// Anticlockwise, so that the water is on the left of each edge. With no corners the water has no end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bank(pub Vec<DVec2>);

/// Whether two segments cross. An end that lies on the other counts as to its right, so that a way through a corner
/// crosses one of the corner's edges.
fn cross([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let is_left = |from: DVec2, to: DVec2, point: DVec2| (to - from).perp_dot(point - from) > 0.0;
    is_left(a, b, c) != is_left(a, b, d) && is_left(c, d, a) != is_left(c, d, b)
}

pub(super) fn nearest_on([a, b]: [DVec2; 2], point: DVec2) -> DVec2 {
    a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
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
        let apart = |edge: [DVec2; 2]| self.edges().filter(move |other| !other.iter().any(|end| edge.contains(end)));
        self.edges().any(|edge| apart(edge).any(|other| cross(edge, other)))
    }

    pub(super) fn cuts(&self, segment: [DVec2; 2]) -> bool {
        self.edges().any(|edge| cross(edge, segment))
    }

    /// The distance to it, which is negative ashore.
    pub(crate) fn clearance(&self, point: DVec2) -> f64 {
        let distance = |edge: [DVec2; 2]| point.distance(nearest_on(edge, point));
        let is_east = |[a, b]: &[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) > point.x
        };
        let is_afloat = self.0.is_empty() || self.edges().filter(is_east).count() % 2 == 1;
        self.edges().map(distance).fold(f64::INFINITY, f64::min) * if is_afloat { 1.0 } else { -1.0 }
    }

    /// A gap of less than `least` between a corner and an edge that this way passes through.
    pub(super) fn narrows(&self, way: &[DVec2], least: f64) -> Option<[DVec2; 2]> {
        let gaps = self.0.iter().flat_map(|&corner| self.edges().map(move |edge| [corner, nearest_on(edge, corner)]));
        let mut narrow = gaps.filter(|[a, b]| (1e-6..least).contains(&a.distance(*b)));
        narrow.find(|gap| way.windows(2).any(|leg| cross(*gap, [leg[0], leg[1]])))
    }

    /// The corners that the shortest way between two points bends round, by Dijkstra's method. Each is moved a hair
    /// into the water, so that a way along the bank does not cut it, and has the hand on which its land lies.
    pub(super) fn headlands(&self, from: DVec2, to: DVec2) -> Option<Vec<(DVec2, f64)>> {
        let edges: Vec<[DVec2; 2]> = self.edges().collect();
        let juts = (0..edges.len()).filter_map(|at| {
            let [before, after] = [at, at + 1].map(|at| edges[at % edges.len()]).map(|[a, b]| (b - a).normalize());
            (before.perp_dot(after) < 0.0).then(|| (edges[at][1], (after - before).normalize()))
        });
        let ends = [from, to].map(|end| (end, DVec2::ZERO)).into_iter();
        let (points, inland): (Vec<DVec2>, Vec<DVec2>) =
            ends.chain(juts).map(|(corner, inland)| (corner - 0.01 * inland, inland)).unzip();
        let (mut ways, mut open) = (vec![(f64::INFINITY, 0); points.len()], Vec::from_iter(0..points.len()));
        ways[0].0 = 0.0;
        while let Some(nearest) = open.iter().copied().min_by(|a, b| ways[*a].0.total_cmp(&ways[*b].0)) {
            if nearest == 1 {
                break;
            }
            open.retain(|at| *at != nearest);
            for &at in &open {
                let length = ways[nearest].0 + points[nearest].distance(points[at]);
                if length < ways[at].0 - 1e-6 && !self.cuts([points[nearest], points[at]]) {
                    ways[at] = (length, nearest);
                }
            }
        }
        let backward = std::iter::successors(Some(ways[1].1), |at| Some(ways[*at].1)).take_while(|at| *at != 0);
        let hand = |at: usize| (points[at] - points[ways[at].1]).perp_dot(inland[at]).signum();
        let mut corners: Vec<(DVec2, f64)> = backward.map(|at| (points[at], hand(at))).collect();
        corners.reverse();
        ways[1].0.is_finite().then_some(corners)
    }
}
