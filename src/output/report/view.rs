//! The directions in which a report looks at a scene, and its drawings of the scene at the start.

use super::drawing::{CARDBOARD, Drawing, MARGIN, MAT, RIDER, ROPE, SHEET, WIDTH};
use crate::model::layout::Sample;
use crate::scenario::units::Unit;
use crate::scenario::{Group, Part, Scene, around};
use glam::{DMat3, DVec2, DVec3, UVec3, Vec3Swizzles};
use itertools::Itertools;

/// A group with more bodies than this in view is one rectangle; and no more groups than this are drawn.
const MOST_SHAPES: u32 = 1500;
/// The points in the line of the rider's path.
const PATH_POINTS: usize = 300;
pub(super) const HARD: &str = "#bbbbbb";

/// From world axes to a drawing's: x to the right, y up the page, and z toward the reader. Each is a world axis.
#[derive(Clone, Copy)]
pub(super) struct View(pub DMat3);

/// The lowest and the highest corner.
pub(super) type Corners = (DVec2, DVec2);

/// Of bodies that are intact, and no part of the rider.
pub(super) fn style(scene: &Scene, group: &Group) -> String {
    match group.part {
        Part::Tile { .. } => format!("fill='{SHEET}' stroke='{SHEET}' stroke-width='1.5'"),
        Part::Foam { .. } => format!("fill='{MAT}'"),
        _ => format!("fill='{}'", if scene.cushions(group) { CARDBOARD } else { HARD }),
    }
}

fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = DVec3::AXES[direction.abs().max_position()];
    axis * direction.dot(axis).signum()
}

impl View {
    /// With gravity down the page, and the rider going to the right.
    pub(super) fn side(scene: &Scene) -> Self {
        let up = nearest_axis(-scene.down());
        let velocity = scene.rider_group().map_or(DVec3::ZERO, |rider| rider.velocity);
        let usual = if up.x == 0.0 { DVec3::X } else { DVec3::Y };
        let right = nearest_axis(velocity.reject_from_normalized(up).normalize_or(usual));
        Self(DMat3::from_cols(right, up, right.cross(up)).transpose())
    }

    /// From above, of a side view.
    pub(super) fn plan(self) -> Self {
        Self(DMat3::from_cols(self.0.row(0), -self.0.row(2), self.0.row(1)).transpose())
    }

    pub(super) fn point(self, point: DVec3) -> DVec2 {
        (self.0 * point).xy()
    }

    pub(super) fn corners(self, (low, high): (DVec3, DVec3)) -> Corners {
        around([low, high].map(|corner| (self.point(corner), self.point(corner))))
    }

    pub(super) fn shows_ground(self, scene: &Scene) -> bool {
        scene.ground.is_some() && self.0.row(1) == DVec3::Y
    }

    /// Round this path of the rider, and as much of the pile as is within `reach` of it. Also gives that part of the pile.
    pub(super) fn window(self, scene: &Scene, path: &[Sample], reach: f64) -> (Corners, Option<Corners>) {
        let rider = scene.rider_group();
        let room = rider.map_or(1.0, |rider| rider.size.max_element() / 2.0);
        let places = path.iter().map(|sample| sample.position.as_dvec3());
        let start = rider.map(|rider| rider.first_centre).filter(|_| path.is_empty());
        let (low, high) = around(places.chain(start).map(|place| self.corners((place - room, place + room))));
        let piles = scene.groups.iter().filter(|group| scene.is_piled(group)).map(|group| self.corners(group.extent()));
        let near = piles.filter(|pile| pile.0.cmplt(high + reach).all() && pile.1.cmpgt(low - reach).all());
        let pile = Some(around(near)).filter(|pile| pile.0.x < pile.1.x);
        let shown = pile.map(|pile| (pile.0.max(low - reach), pile.1.min(high + reach)));
        let (low, high) = around([(low, high)].into_iter().chain(shown));
        ((if self.shows_ground(scene) { low.with_y(0.0) } else { low }, high.max(low + room)), pile)
    }

    /// The largest of a mesh's triangles, faintly, so that they hide nothing.
    pub(super) fn mesh(self, drawing: &mut Drawing, triangles: impl Iterator<Item = [DVec3; 3]>) {
        let largest = triangles
            .k_largest_by_key(MOST_SHAPES as usize, |[a, b, c]| (b - a).cross(c - a).length_squared().to_bits());
        for corners in largest {
            let pixels = corners.map(|corner| drawing.pixel(self.point(corner)));
            drawing.shape(
                "polygon",
                pixels,
                &format!("fill='{HARD}' fill-opacity='0.15' stroke='{HARD}' stroke-opacity='0.5'"),
            );
        }
    }

    fn group(self, drawing: &mut Drawing, group: &Group, style: &str) {
        if group.surface.is_some() {
            return self.mesh(drawing, group.triangles());
        }
        let count = UVec3::select(self.0.row(2).cmpne(DVec3::ZERO), UVec3::ONE, group.count);
        let mut rectangle = |(low, high): Corners| drawing.rectangle(low, high - low, style);
        if group.is_fragment() || count.element_product() > MOST_SHAPES {
            return rectangle(self.corners(group.extent()));
        }
        for index in 0..count.element_product() {
            let centre = group.centre(UVec3::new(index, index / count.x, index / (count.x * count.y)) % count);
            rectangle(self.corners((centre - group.reach(), centre + group.reach())));
        }
    }

    /// The scene at the start, with the pile's size and the rider's path.
    pub(super) fn layout(self, scene: &Scene, path: &[Sample], unit: Unit, label: &str) -> String {
        let travel = self.window(scene, path, 0.0).0;
        let ((low, high), pile) = self.window(scene, path, 10.0 * travel.0.distance(travel.1));
        let mut drawing = Drawing::new(low, high, WIDTH, MARGIN);
        let others = scene.groups.iter().filter(|group| !scene.is_rider(group.first_id) && !group.is_shard());
        let mut groups = Vec::from_iter(others.take(MOST_SHAPES as usize));
        // From above, a sheet would hide the boxes.
        groups.retain(|group| !matches!(group.part, Part::Tile { rests_on: Some(_) }) || self.0.row(2) != DVec3::Y);
        groups.sort_by_key(|group| (group.is_tile(), scene.is_piled(group)));
        groups.into_iter().for_each(|group| self.group(&mut drawing, group, &style(scene, group)));
        for cord in scene.cords().iter().take(MOST_SHAPES as usize) {
            let ends = cord
                .placed(|id| (scene.group_of(id).start(id).centre, scene.group_of(id).orientation))
                .into_iter()
                .flatten();
            drawing
                .line(&Vec::from_iter(ends.map(|end| self.point(end))), &format!("stroke='{ROPE}' stroke-width='1.5'"));
        }
        let style = format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'");
        scene.rider_ids().for_each(|id| self.group(&mut drawing, scene.group_of(id), &style));
        let points = path.iter().step_by(path.len() / PATH_POINTS + 1).chain(path.last());
        let points = Vec::from_iter(points.map(|sample| self.point(sample.position.as_dvec3())));
        drawing.line(&points, &format!("stroke='{RIDER}' stroke-width='2'"));
        if self.shows_ground(scene) {
            drawing.ground();
        }
        if let Some((first, last)) = pile.filter(|pile| pile.0.cmpge(low - 1e-6).all() && pile.1.cmple(high).all()) {
            drawing.dimension([first, last.with_y(first.y)], DVec2::Y * 28.0, unit, "");
            drawing.dimension([last.with_y(first.y), last], DVec2::X * 36.0, unit, "");
        }
        drawing.finish(label)
    }
}
