//! A rig's drawings: the plan, the side view, each layer and the flight.

use super::super::bill::Layer;
use super::super::brief::Brief;
use super::super::dressing::Extra;
use super::super::rig::Rig;
use crate::output::escaped;
use crate::output::report::drawing::{CARDBOARD, Drawing, MARGIN, MAT, RIDER, ROPE, SHEET, WIDTH};
use crate::output::report::html::figure;
use crate::scenario::around;
use crate::scenario::rig::OVERHANG;
use glam::{DVec2, DVec3, Vec3Swizzles};
use itertools::Itertools;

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

/// From above: the mat, and where the rider's centre may come down.
fn target(sheet: &mut Drawing, brief: &Brief, rig: &Rig) {
    if let Some((centre, size)) = rig.mat(brief) {
        sheet.rectangle((centre - size / 2.0).xz(), size.xz(), &format!("fill='{MAT}' fill-opacity='0.7'"));
    }
    let aim = rig.aim(brief);
    let spread = DVec2::new(brief.scatter(aim.y), brief.spreads.across);
    sheet.rectangle(aim.xz() - spread, 2.0 * spread, &format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'"));
}

/// Each layer from above, from the ground up, with what to do next.
pub(super) fn layers(brief: &Brief, rig: &Rig) -> String {
    let (extent, layers, units, dressing) = (rig.extent(brief).xz(), rig.layers(brief), &brief.units, rig.dressing);
    let draw = |(number, layer): (usize, &Layer)| {
        let mut sheet = Drawing::new(DVec2::Y * -extent.y / 2.0, extent * DVec2::new(1.0, 0.5), WIDTH / 2.0, 44.0);
        let (kind, parts, is_top) =
            (&brief.stock[layer.blocks[0].boxes], layer.parts(brief), number + 1 == layers.len());
        for (block, (corner, size)) in layer.blocks.iter().zip(&parts) {
            let style = format!("fill='{}'", if block.boxes == rig.boxes { CARDBOARD } else { BASE });
            for (row, file) in (0..block.count[0]).cartesian_product(0..block.count[2]) {
                let place = DVec2::new(row.into(), file.into()) * (kind.size.xz() + DVec2::X * block.gap);
                sheet.rectangle(corner + place, kind.size.xz(), &style);
            }
            if dressing.wrap().is_some() {
                sheet.rectangle(*corner, *size, &format!("fill='none' stroke='{ROPE}' stroke-width='2.5'"));
            }
        }
        if is_top {
            target(&mut sheet, brief, rig);
        }
        let (low, high) = around(parts.iter().map(|(corner, size)| (*corner, corner + size)));
        sheet.dimension([low, high.with_y(low.y)], DVec2::Y * 26.0, units.length, "");
        sheet.dimension([high.with_y(low.y), high], DVec2::X * 30.0, units.length, "");
        let rows: u32 = layer.blocks.iter().map(|block| block.count[0]).sum();
        let steps = [
            Some(format!("Layer {}: {rows} by {} of {}.", number + 1, layer.blocks[0].count[2], kind.describe(units))),
            (low.x > 0.0).then(|| format!("It begins {} in from the front edge.", units.box_size.show(low.x, 0))),
            dressing.wrap().map(|wrap| {
                format!(
                    "Put {} round {}, half-way up.",
                    wrap.words(),
                    if parts.len() > 1 { "each outlined part" } else { "it" }
                )
            }),
            (!is_top && dressing.has(Extra::Sheets)).then(|| "Lay a sheet on it.".to_owned()),
            (is_top && dressing.has(Extra::Cover)).then(|| {
                format!(
                    "Lay the cover on it, and tie it loosely: each edge must be free to draw in by {}.",
                    units.length.show(OVERHANG, 1)
                )
            }),
            (is_top && dressing.has(Extra::Mat)).then(|| "The mat is yellow.".to_owned()),
        ];
        figure(sheet.finish("A layer"), &escaped(&steps.into_iter().flatten().join(" ")))
    };
    layers.iter().enumerate().map(draw).collect()
}

/// The first layer from above, with where the rider may come down.
pub(super) fn plan(brief: &Brief, rig: &Rig) -> String {
    let (extent, aim) = (rig.extent(brief).xz(), rig.aim(brief));
    let (low, high) = (DVec2::new(0.0, -extent.y / 2.0), DVec2::new(extent.x, extent.y / 2.0));
    let mut sheet = Drawing::new(low, high, WIDTH, MARGIN);
    boxes(&mut sheet, brief, rig, DVec3::xz, |corner, origin| corner.y == origin.y);
    target(&mut sheet, brief, rig);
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
    let layers = rig.layers(brief);
    for (number, layer) in layers.iter().enumerate() {
        let (block, size) = (&layer.blocks[0], brief.stock[layer.blocks[0].boxes].size);
        let top = block.origin.y + f64::from(layer.place) * (size.y + block.sheet) + size.y;
        let has_sheet = rig.dressing.has(if number + 1 == layers.len() { Extra::Cover } else { Extra::Sheets });
        let lines = [(has_sheet, top, SHEET), (rig.dressing.wrap().is_some(), top - size.y / 2.0, ROPE)]
            .into_iter()
            .filter(|line| line.0);
        for ((_, height, colour), (corner, size)) in lines.cartesian_product(layer.parts(brief)) {
            sheet.line(
                &[corner.with_y(height), (corner + size).with_y(height)],
                &format!("stroke='{colour}' stroke-width='2.5'"),
            );
        }
    }
    if let Some((centre, size)) = rig.mat(brief) {
        sheet.rectangle((centre - size / 2.0).xy(), size.xy(), &format!("fill='{MAT}'"));
    }
    sheet.rectangle(aim - rider / 2.0, rider, &format!("fill='{RIDER}' fill-opacity='0.45' stroke='{RIDER}'"));
    sheet.ground();
    let blocks: Vec<_> = rig.blocks(brief).into_iter().filter(|block| block.boxes == rig.boxes).collect();
    for block in &blocks {
        let end = (block.origin.x + f64::from(block.count[0]) * (rig.kind(brief).size.x + block.gap)).min(extent.x);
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
