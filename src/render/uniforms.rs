//! What the host tells the drawing shaders, and their source.

use super::palette::{GROUND, SKY};
use super::{Colouring, Cutaway, Facts, Look};
use crate::model::constants::{self, NONE, shared_constants};
use crate::model::layout;
use crate::model::record::{records, wgsl_structs};
use glam::{Vec2, Vec3, Vec4};

shared_constants! {
    /// The bodies in one instance of a draw.
    BATCH: u32 = 256;
    /// One dimension of workgroups of this size covers the most bodies that a scenario may have.
    CULL_GROUP: u32 = 128;
    /// The shadow map round what the camera looks at, and the one round the whole scene.
    NEAR_MAP: u32 = 0;
    FAR_MAP: u32 = 1;
    /// A cutaway hides a body whose centre is in front of its plane by the first share of the body's reach. One that is
    /// above the cut's centre may be behind it by the second.
    CUT_BELOW: f32 = 0.25;
    CUT_ABOVE: f32 = 0.9;
}

records! {
    View {
        /// What the camera looks at: from the followed body's centre, or else from the origin.
        aim: Vec3,
        followed: u32,
        /// The camera's axes.
        right: Vec3,
        bodies: u32,
        up: Vec3,
        colouring: u32,
        back: Vec3,
        distance: f32,
        /// The tangents of half the field of view, across and up.
        slopes: Vec2,
        /// The base-2 logarithm of the colour scale's low end, and one over that of its span.
        scale: Vec2,
        /// Half of each shadow map's width, in m.
        shadow_reaches: Vec2,
        /// In pixels.
        line_width: f32,
        /// The angle that a pixel spans.
        pixel: f32,
        /// Toward the sun, and two axes across its light.
        sun: Vec3,
        /// The shadow map that this pass draws, or NONE.
        map: u32,
        sun_right: Vec3,
        /// How many of the maps have shadows.
        shadow_maps: u32,
        sun_up: Vec3,
        /// The spacing of the ground's lines, in m.
        grid: f32,
        /// Of the scene at its start.
        middle: Vec3,
        common_size: f32,
        /// Zero if there is no cutaway; and the body that it passes through, or NONE.
        cut_normal: Vec3,
        cut_body: u32,
        /// The id of the rider's first body, and how many it has.
        rider: u32,
        rider_bodies: u32,
        selected: u32,
        /// Along each side of a shadow map.
        shadow_texels: f32,
        sky: Vec4,
        /// Its alpha is zero if there is none.
        ground: Vec4,
        colours: [Vec4; 10],
    }

    /// The arguments of an indirect draw, and the bodies that it is for.
    Draw {
        indices: u32,
        batches: u32,
        rest: [u32; 3],
        bodies: u32,
        /// The least height of the bodies that a round of culling takes, and the least above those.
        heights: Vec2,
    }
}

/// Toward the sun. It is behind the scene, where shadows hide no colour; in a natural picture it lights the near side.
const SUNS: [Vec3; 2] = [Vec3::new(-0.48, 0.8, -0.36), Vec3::new(-0.6, 0.64, 0.48)];

pub(super) fn unit_colour([red, green, blue]: [u8; 3]) -> Vec4 {
    [red, green, blue, u8::MAX].map(|part| f32::from(part) / 255.0).into()
}

impl View {
    pub(super) fn new(facts: &Facts, bodies: u32, look: &Look, [width, height]: [u32; 2], shadow_texels: u32) -> Self {
        let camera = &look.camera;
        let (axes, slopes) = (camera.axes(), super::camera::slopes(width as f32 / height as f32));
        let [low, high] = look.colouring.range(facts).map_or([0.0, 1.0], |range| range.map(|end| end.log2() as f32));
        // In steps, so that a small zoom leaves the shadows' texels where they are.
        let reach = 1.5 * camera.distance * slopes.max_element();
        let near_reach = ((4.0 * reach.log2()).ceil() / 4.0).exp2();
        let (middle, radius) = (facts.start.middle(), 0.5 * facts.start.low.distance(facts.start.high));
        let is_natural = look.colouring == Colouring::Natural;
        let holds_all = camera.followed.is_none() && camera.aim.distance(middle) + radius < 0.85 * near_reach;
        let (sun, cut) = (SUNS[usize::from(is_natural)], look.cutaway.then(|| Cutaway::new(facts, camera)));
        let sun_right = sun.cross(Vec3::Y).normalize();
        Self {
            aim: camera.aim,
            followed: camera.followed.unwrap_or(NONE),
            right: axes.x_axis,
            bodies,
            up: axes.y_axis,
            colouring: look.colouring as u32,
            back: axes.z_axis,
            distance: camera.distance,
            slopes,
            scale: Vec2::new(low, (high - low).recip()),
            shadow_reaches: Vec2::new(near_reach, (1.5 * radius).max(near_reach)),
            grid: camera.grid(),
            line_width: look.scale.max(1.0),
            pixel: 2.0 * slopes.y / height as f32,
            sun,
            map: NONE,
            sun_right,
            shadow_maps: if is_natural && !holds_all && 1.5 * radius > 0.5 * near_reach { 2 } else { 1 },
            sun_up: sun_right.cross(sun),
            middle,
            common_size: facts.common_size,
            cut_normal: cut.as_ref().map_or(Vec3::ZERO, |cut| cut.normal),
            cut_body: cut.and_then(|cut| cut.body).unwrap_or(NONE),
            selected: look.selected.unwrap_or(NONE),
            rider: facts.rider.unwrap_or(NONE),
            rider_bodies: facts.rider_bodies,
            shadow_texels: shadow_texels as f32,
            sky: unit_colour(SKY),
            ground: unit_colour(if facts.is_afloat { super::regatta::WATER } else { GROUND })
                .with_w(facts.has_ground.into()),
            colours: look.colouring.colours().map(unit_colour),
        }
    }
}

macro_rules! joined {
    ($($file:literal),*) => {
        [constants::as_wgsl(), constants::flags_as_wgsl(), wgsl_structs(layout::RECORDS), as_wgsl(), wgsl_structs(RECORDS), super::palette::as_wgsl(), $(include_str!(concat!("../../shaders/", $file, ".wgsl")).to_owned()),*].concat()
    };
}

pub(super) fn culling_source() -> String {
    joined!("common/maths", "render/view", "render/depths", "render/cull")
}

pub(super) fn reducing_source() -> String {
    [include_str!("../../shaders/render/depths.wgsl"), include_str!("../../shaders/render/reduce.wgsl")].concat()
}

pub(super) fn drawing_source(is_natural: bool) -> String {
    let source = joined!(
        "common/maths",
        "render/view",
        "render/light",
        "render/bodies",
        "render/cardboard",
        "render/ground",
        "render/scenery",
        "render/meshes",
        "render/occlusion",
        "render/lines"
    );
    format!("const IS_NATURAL = {is_natural};\n{source}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shaders_translate_to_metal_and_hlsl() {
        [culling_source(), reducing_source(), drawing_source(false), drawing_source(true)]
            .iter()
            .for_each(|source| crate::gpu::translate(source));
    }

    #[test]
    fn the_shaders_structs_are_the_size_of_the_hosts() {
        let module = naga::front::wgsl::parse_str(&drawing_source(false)).unwrap();
        for (name, size) in [("View", size_of::<View>()), ("Draw", size_of::<Draw>())] {
            let (_, declared) =
                module.types.iter().find(|(_, declared)| declared.name.as_deref() == Some(name)).unwrap();
            assert_eq!(declared.inner.size(module.to_ctx()) as usize, size);
        }
    }
}
