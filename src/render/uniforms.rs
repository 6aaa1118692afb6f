//! What the host tells the drawing shaders, and their source.

use super::palette::{GROUND, SKY};
use super::{Look, Subject};
use crate::model::constants::{self, NONE, shared_constants};
use crate::model::layout;
use crate::model::record::{records, wgsl_structs};
use glam::{UVec2, Vec2, Vec3, Vec4};

shared_constants! {
    /// The bodies in one instance of a draw.
    BATCH: u32 = 256;
    /// One dimension of workgroups of this size covers the most bodies that a scenario may have.
    CULL_GROUP: u32 = 128;
    /// Along each side of the shadow map.
    SHADOW_TEXELS: u32 = 2048;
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
        /// Half the shadow map's width, and the spacing of the ground's lines, in m.
        shadow_reach: f32,
        grid: f32,
        /// In pixels.
        line_width: f32,
        /// The angle that a pixel spans.
        pixel: f32,

        /// The id of the rider's first body, and how many it has.
        rider: u32,
        rider_bodies: u32,
        selected: u32,
        spare: u32,
        sky: Vec4,
        ground: Vec4,
        colours: [Vec4; 10],
    }

    /// The arguments of an indirect draw, and the bodies that it is for.
    Draw {
        indices: u32,
        batches: u32,
        rest: [u32; 3],
        bodies: u32,
        spare: UVec2,
    }
}

pub(super) fn unit_colour([red, green, blue]: [u8; 3]) -> Vec4 {
    [red, green, blue, u8::MAX].map(|part| f32::from(part) / 255.0).into()
}

impl View {
    pub(super) fn new(subject: &Subject, bodies: u32, look: &Look, [width, height]: [u32; 2]) -> Self {
        let camera = &look.camera;
        let (axes, slopes) = (camera.axes(), super::camera::slopes(width as f32 / height as f32));
        let [low, high] = look.colouring.range(subject).map_or([0.0, 1.0], |range| range.map(|end| end.log2() as f32));
        // In steps, so that a small zoom leaves the shadows' texels where they are.
        let reach = 1.5 * camera.distance * slopes.max_element();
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
            shadow_reach: ((4.0 * reach.log2()).ceil() / 4.0).exp2(),
            grid: camera.grid(),
            line_width: look.scale.max(1.0),
            pixel: 2.0 * slopes.y / height as f32,

            selected: look.selected.unwrap_or(NONE),
            rider: subject.rider.unwrap_or(NONE),
            rider_bodies: subject.rider_bodies,
            spare: 0,
            sky: unit_colour(SKY),
            ground: unit_colour(if subject.is_afloat { super::regatta::WATER } else { GROUND }),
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
    joined!("render/view", "render/cull")
}

pub(super) fn drawing_source() -> String {
    joined!(
        "common/maths",
        "render/view",
        "render/light",
        "render/bodies",
        "render/ground",
        "render/scenery",
        "render/meshes"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shaders_translate_to_metal_and_hlsl() {
        [culling_source(), drawing_source()].iter().for_each(|source| crate::gpu::translate(source));
    }

    #[test]
    fn the_shaders_structs_are_the_size_of_the_hosts() {
        let module = naga::front::wgsl::parse_str(&drawing_source()).unwrap();
        for (name, size) in [("View", size_of::<View>()), ("Draw", size_of::<Draw>())] {
            let (_, declared) =
                module.types.iter().find(|(_, declared)| declared.name.as_deref() == Some(name)).unwrap();
            assert_eq!(declared.inner.size(module.to_ctx()) as usize, size);
        }
    }
}
