//! Drawings to scale, as SVG: the plan, the side view, the flight, and frames of the landing.

use super::super::brief::Brief;
use super::super::rig::Rig;
use crate::error::Result;
use crate::simulation::{BodyState, CrushState, Simulation};
use glam::{DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};

/// In pixels: the page's width, the room for dimensions round a drawing, and the tallest that it may be within that.
const WIDTH: f64 = 860.0;
const MARGIN: f64 = 56.0;
const TALLEST: f64 = 260.0;
const CARDBOARD: &str = "#ecd3a5";
const BASE: &str = "#c9a66b";
const RIDER: &str = "#0072b2";

/// A drawing in metres, with y up.
struct Sheet {
    /// The point at the top left.
    corner: DVec2,
    scale: f64,
    size: DVec2,
    shapes: String,
}

impl Sheet {
    fn new(low: DVec2, high: DVec2, width: f64, margin: f64) -> Self {
        let scale = ((width - 2.0 * margin) / (high.x - low.x)).min(TALLEST / (high.y - low.y));
        let size = DVec2::new(width, (high.y - low.y) * scale + 2.0 * margin);
        let corner = DVec2::new(low.x.midpoint(high.x) - width / 2.0 / scale, high.y + margin / scale);
        Self { corner, scale, size, shapes: String::new() }
    }

    fn pixel(&self, point: DVec2) -> DVec2 {
        (point - self.corner) * DVec2::new(self.scale, -self.scale)
    }

    fn shape(&mut self, tag: &str, pixels: impl IntoIterator<Item = DVec2>, style: &str) {
        let points: Vec<String> = pixels.into_iter().map(|pixel| format!("{:.1},{:.1}", pixel.x, pixel.y)).collect();
        self.shapes += &format!("<{tag} points='{}' {style}/>", points.join(" "));
    }

    fn line(&mut self, points: &[DVec2], style: &str) {
        let pixels: Vec<DVec2> = points.iter().map(|point| self.pixel(*point)).collect();
        self.shape("polyline", pixels, &format!("fill='none' {style}"));
    }

    fn rectangle(&mut self, low: DVec2, size: DVec2, style: &str) {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| self.pixel(low + corner * size));
        self.shape("polygon", corners, style);
    }

    fn words(&mut self, pixel: DVec2, turn: f64, words: &str) {
        let place = format!("translate({:.1} {:.1}) rotate({turn})", pixel.x, pixel.y);
        self.shapes +=
            &format!("<text transform='{place}' text-anchor='middle' stroke='none' fill='#000'>{words}</text>");
    }

    /// Measures between two points along an axis, this many pixels to the right and down from them.
    fn dimension(&mut self, [from, to]: [DVec2; 2], offset: DVec2, note: &str) {
        let ([a, b], out) = ([from, to].map(|point| self.pixel(point) + offset), offset.normalize());
        self.shape("polyline", [a, b], "stroke='#000'");
        [a, b]
            .into_iter()
            .for_each(|end| self.shape("polyline", [end - offset + 3.0 * out, end + 4.0 * out], "stroke='#000'"));
        let (turn, lift) = if offset.x == 0.0 { (0.0, DVec2::NEG_Y) } else { (-90.0, DVec2::NEG_X) };
        self.words(a.midpoint(b) + 4.0 * lift, turn, &format!("{:.2} m{note}", from.distance(to)));
    }

    fn ground(&mut self) {
        let y = self.pixel(DVec2::ZERO).y;
        self.shape("polyline", [DVec2::new(0.0, y), DVec2::new(self.size.x, y)], "stroke='#000' stroke-width='1.5'");
    }

    /// Each box of a rig once, as `view` projects it.
    fn boxes(&mut self, brief: &Brief, rig: &Rig, view: fn(DVec3) -> DVec2, shows: fn(DVec3, DVec3) -> bool) {
        for block in rig.blocks(brief).iter().rev() {
            let (size, colour) =
                (brief.stock[block.boxes].size, if block.boxes == rig.boxes { CARDBOARD } else { BASE });
            for corner in block.corners(size).filter(|corner| shows(*corner, block.origin)) {
                self.rectangle(view(corner), view(size), &format!("fill='{colour}'"));
            }
        }
    }

    fn finish(self, label: &str) -> String {
        let DVec2 { x, y } = self.size;
        format!(
            "<svg viewBox='0 0 {x:.0} {y:.0}' role='img' aria-label='{label}' font-size='13' stroke='#6b5430' stroke-width='0.7'>{}</svg>",
            self.shapes
        )
    }
}

/// The first layer from above, with where the rider may come down.
pub(super) fn plan(brief: &Brief, rig: &Rig) -> String {
    let (extent, aim) = (rig.extent(brief).xz(), rig.aim(brief));
    let (low, high) = (DVec2::new(0.0, -extent.y / 2.0), DVec2::new(extent.x, extent.y / 2.0));
    let mut sheet = Sheet::new(low, high, WIDTH, MARGIN);
    sheet.boxes(brief, rig, DVec3::xz, |corner, origin| corner.y == origin.y);
    let spread = DVec2::new(brief.scatter(aim.y), brief.spreads.across);
    sheet.rectangle(aim.xz() - spread, 2.0 * spread, &format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'"));
    sheet.line(&[DVec2::X * -0.3, DVec2::X * (extent.x + 0.3)], "stroke='#000' stroke-dasharray='12 3 2 3'");
    sheet.dimension([low, high.with_y(low.y)], DVec2::Y * 28.0, "");
    sheet.dimension([high.with_y(low.y), high], DVec2::X * 36.0, "");
    sheet.dimension([high.with_x(0.0), high.with_x(aim.x)], DVec2::Y * -16.0, "");
    sheet.finish("The plan")
}

pub(super) fn side(brief: &Brief, rig: &Rig) -> String {
    let (extent, aim, rider) = (rig.extent(brief).xy(), rig.aim(brief).xy(), brief.rider_size.xy());
    let low = DVec2::new((aim.x - rider.x / 2.0).min(0.0), 0.0);
    let mut sheet = Sheet::new(low, extent + DVec2::Y * rider.y, WIDTH, MARGIN);
    sheet.boxes(brief, rig, DVec3::xy, |corner, origin| corner.z == origin.z);
    sheet.rectangle(aim - rider / 2.0, rider, &format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'"));
    sheet.ground();
    let blocks: Vec<_> = rig.blocks(brief).into_iter().filter(|block| block.boxes == rig.boxes).collect();
    for block in &blocks {
        let end = block.origin.x + f64::from(block.count[0]) * (rig.kind(brief).size.x + block.gap);
        sheet.dimension([DVec2::X * block.origin.x, DVec2::X * end], DVec2::Y * 22.0, "");
        let middle = sheet.pixel(DVec2::X * block.origin.x.midpoint(end));
        let rows = if block.count[0] == 1 { "1 row".to_owned() } else { format!("{} rows", block.count[0]) };
        sheet.words(middle + DVec2::Y * 36.0, 0.0, &rows);
        if block.gap > 0.0 {
            sheet.words(middle + DVec2::Y * 50.0, 0.0, &format!("{:.0} cm gaps", 100.0 * block.gap));
        }
    }
    sheet.dimension([extent.with_y(0.0), extent], DVec2::X * 36.0, "");
    sheet.finish("The side view")
}

/// From the ramp, or from as far before the top of the flight as the pile is after it.
pub(super) fn flight(brief: &Brief, rig: &Rig) -> String {
    let (flight, front, extent) = (&brief.flight, rig.distance(brief), rig.extent(brief).xy());
    let end = flight.range(rig.aim(brief).y);
    let start = if flight.launch_height.is_some() { 0.0 } else { -end };
    let mut sheet = Sheet::new(DVec2::X * start.min(front), DVec2::new(front + extent.x, flight.height), WIDTH, 40.0);
    sheet.rectangle(DVec2::X * front, extent, &format!("fill='{CARDBOARD}'"));
    if let (Some([near, far]), Some(obstacle)) = (brief.obstacle_span(), brief.obstacle) {
        sheet.rectangle(DVec2::X * near, DVec2::new(far - near, obstacle.height), "fill='#bbb' stroke='#555'");
    }
    let path = (0..=40).map(|step| start + (end - start) * f64::from(step) / 40.0);
    let path: Vec<DVec2> = path.map(|distance| DVec2::new(distance, flight.height_at(distance))).collect();
    sheet.line(&path, &format!("stroke='{RIDER}' stroke-width='2'"));
    sheet.ground();
    let from = if flight.launch_height.is_some() { " from the ramp" } else { " from the top" };
    sheet.dimension([DVec2::ZERO, DVec2::X * front], DVec2::Y * 26.0, from);
    sheet.finish("The flight")
}

/// The faces of a box that look toward +z.
fn draw_box(sheet: &mut Sheet, body: &BodyState, colour: &str) {
    let axes =
        DMat3::from_quat(DQuat::from_array(body.orientation)) * DMat3::from_diagonal(DVec3::from(body.size) / 2.0);
    for axis in (0..3).filter(|axis| axes.col(*axis).normalize().z.abs() > 0.03) {
        let centre = DVec3::from(body.position) + axes.col(axis) * axes.col(axis).z.signum();
        let (u, v) = (axes.col((axis + 1) % 3), axes.col((axis + 2) % 3));
        let corners = [u + v, u - v, -u - v, v - u].map(|corner| sheet.pixel((centre + corner).xy()));
        sheet.shape("polygon", corners, &format!("fill='{colour}'"));
    }
}

/// From the side, at each of these times, with the boxes on the near side of the rider cut away.
pub(super) fn frames(brief: &Brief, rig: &Rig, run: &mut Simulation, times: &[f64]) -> Result<Vec<String>> {
    let (extent, rider) = (rig.extent(brief).xy(), brief.rider_size);
    let frame = |time: &f64| {
        run.run_for(((time / run.time_step()).round() as u64).saturating_sub(run.step()))?;
        let mut bodies = run.bodies(0..run.body_count())?;
        let last = bodies.split_off(bodies.len() - 1);
        bodies.retain(|body| body.position[2] < last[0].position[2] + body.size[2] / 4.0);
        bodies.sort_by(|a, b| a.position[2].total_cmp(&b.position[2]));
        let mut sheet = Sheet::new(DVec2::new(-1.5, 0.0), extent + DVec2::new(1.5, rider.y + 0.5), WIDTH / 2.0, 6.0);
        for body in &bodies {
            draw_box(&mut sheet, body, if body.state == CrushState::Intact { CARDBOARD } else { "#e8894a" });
        }
        draw_box(&mut sheet, &last[0], RIDER);
        sheet.ground();
        let speed = DVec3::from(last[0].velocity).length();
        Ok(format!(
            "<figure>{}<figcaption>{:.2} s, {speed:.1} m/s</figcaption></figure>",
            sheet.finish("The landing"),
            run.time()
        ))
    };
    times.iter().map(frame).collect()
}
