//! A rig's drawings: the plan, the side view and the flight.

use super::super::brief::Brief;
use super::super::rig::Rig;
use crate::output::report::drawing::{CARDBOARD, Drawing, MARGIN, RIDER, WIDTH};
use glam::{DVec2, DVec3, Vec3Swizzles};

const BASE: &str = "#c9a66b";

/// Each box of a rig once, as `view` projects it.
fn boxes(sheet: &mut Drawing, brief: &Brief, rig: &Rig, view: fn(DVec3) -> DVec2, shows: fn(DVec3, DVec3) -> bool) {
    for block in rig.blocks(brief).iter().rev() {
        let (size, colour) = (brief.stock[block.boxes].size, if block.boxes == rig.boxes { CARDBOARD } else { BASE });
        for corner in block.corners(size).filter(|corner| shows(*corner, block.origin)) {
            sheet.rectangle(view(corner), view(size), &format!("fill='{colour}'"));
        }
    }
}

/// The first layer from above, with where the rider may come down.
pub(super) fn plan(brief: &Brief, rig: &Rig) -> String {
    let (extent, aim) = (rig.extent(brief).xz(), rig.aim(brief));
    let (low, high) = (DVec2::new(0.0, -extent.y / 2.0), DVec2::new(extent.x, extent.y / 2.0));
    let mut sheet = Drawing::new(low, high, WIDTH, MARGIN);
    boxes(&mut sheet, brief, rig, DVec3::xz, |corner, origin| corner.y == origin.y);
    let spread = DVec2::new(brief.scatter(aim.y), brief.spreads.across);
    sheet.rectangle(aim.xz() - spread, 2.0 * spread, &format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'"));
    sheet.line(&[DVec2::X * -0.3, DVec2::X * (extent.x + 0.3)], "stroke='#000' stroke-dasharray='12 3 2 3'");
    sheet.dimension([low, high.with_y(low.y)], DVec2::Y * 28.0, brief.units.length, "");
    sheet.dimension([high.with_y(low.y), high], DVec2::X * 36.0, brief.units.length, "");
    sheet.dimension([high.with_x(0.0), high.with_x(aim.x)], DVec2::Y * -16.0, brief.units.length, "");
    sheet.finish("The plan")
}

pub(super) fn side(brief: &Brief, rig: &Rig) -> String {
    let (extent, aim, rider) = (rig.extent(brief).xy(), rig.aim(brief).xy(), brief.rider_size.xy());
    let low = DVec2::new((aim.x - rider.x / 2.0).min(0.0), 0.0);
    let mut sheet = Drawing::new(low, extent + DVec2::Y * rider.y, WIDTH, MARGIN);
    boxes(&mut sheet, brief, rig, DVec3::xy, |corner, origin| corner.z == origin.z);
    sheet.rectangle(aim - rider / 2.0, rider, &format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'"));
    sheet.ground();
    let blocks: Vec<_> = rig.blocks(brief).into_iter().filter(|block| block.boxes == rig.boxes).collect();
    for block in &blocks {
        let end = block.origin.x + f64::from(block.count[0]) * (rig.kind(brief).size.x + block.gap);
        sheet.dimension([DVec2::X * block.origin.x, DVec2::X * end], DVec2::Y * 22.0, brief.units.length, "");
        let middle = sheet.pixel(DVec2::X * block.origin.x.midpoint(end));
        let rows = if block.count[0] == 1 { "1 row".to_owned() } else { format!("{} rows", block.count[0]) };
        sheet.words(middle + DVec2::Y * 36.0, 0.0, &rows);
        if block.gap > 0.0 {
            sheet.words(middle + DVec2::Y * 50.0, 0.0, &format!("{} gaps", brief.units.box_size.short(block.gap)));
        }
    }
    sheet.dimension([extent.with_y(0.0), extent], DVec2::X * 36.0, brief.units.length, "");
    sheet.finish("The side view")
}

/// From the ramp, or from as far before the top of the flight as the pile is after it.
pub(super) fn flight(brief: &Brief, rig: &Rig) -> String {
    let (flight, front, extent) = (&brief.flight, rig.distance(brief), rig.extent(brief).xy());
    let end = flight.range(rig.aim(brief).y);
    let start = if flight.launch_height.is_some() { 0.0 } else { -end };
    let mut sheet = Drawing::new(DVec2::X * start.min(front), DVec2::new(front + extent.x, flight.height), WIDTH, 40.0);
    sheet.rectangle(DVec2::X * front, extent, &format!("fill='{CARDBOARD}'"));
    if let (Some([near, far]), Some(obstacle)) = (brief.obstacle_span(), brief.obstacle) {
        sheet.rectangle(DVec2::X * near, DVec2::new(far - near, obstacle.height), "fill='#bbb' stroke='#555'");
    }
    let path = (0..=40).map(|step| start + (end - start) * f64::from(step) / 40.0);
    let path: Vec<DVec2> = path.map(|distance| DVec2::new(distance, flight.height_at(distance))).collect();
    sheet.line(&path, &format!("stroke='{RIDER}' stroke-width='2'"));
    sheet.ground();
    let from = if flight.launch_height.is_some() { " from the ramp" } else { " from the top" };
    sheet.dimension([DVec2::ZERO, DVec2::X * front], DVec2::Y * 26.0, brief.units.length, from);
    sheet.finish("The flight")
}
