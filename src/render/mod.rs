//! Draws a run from its buffers, for the window and for films alike.

mod blast;
mod camera;
mod caption;
mod cords;
mod culling;
mod cutaway;
mod extent;
mod facts;
mod legend;
mod lines;
mod meshes;
mod offscreen;
mod palette;
mod pipelines;
mod regatta;
mod regions;
mod renderer;
mod resources;
mod scenery;
mod subject;
mod uniforms;

pub(crate) use camera::{Camera, Viewpoint};
pub(crate) use caption::Caption;
pub(crate) use cutaway::Cutaway;
pub(crate) use extent::Extent;
pub(crate) use facts::Facts;
pub(crate) use lines::{Forces, trail};
pub(crate) use meshes::MeshVertices;
pub(crate) use offscreen::{OffscreenRenderer, Picture};
#[cfg(feature = "viewer")]
pub(crate) use offscreen::{paint, painter};
pub(crate) use palette::Colouring;
pub(crate) use scenery::Scenery;
pub(crate) use subject::{Footage, Layers, Subject};

/// The triangles of a box's three nearest faces, and of a square, by the numbers of `corner_of`.
const TRIANGLES: [&[u16]; 2] = [&[6, 0, 2, 6, 4, 0, 5, 0, 4, 5, 1, 0, 3, 0, 1, 3, 2, 0], &[0, 1, 2, 2, 1, 3]];

/// Which of those each draw of a list takes: boxes, spheres and small boxes.
fn shapes(is_shadow: bool) -> [usize; 3] {
    [0, 1, is_shadow.into()]
}

/// How to show a subject.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    pub camera: Camera,
    pub colouring: Colouring,
    pub cutaway: bool,
    pub selected: Option<u32>,
    /// The pixels in a point, which sets the width of lines.
    pub scale: f32,
    /// A draft has half as many pixels each way, no ambient occlusion, and no shadows that would have to be drawn anew.
    pub is_draft: bool,
}

/// The bodies that an instance buffer has room for.
fn count(instances: &wgpu::Buffer) -> u32 {
    (instances.size() / crate::Simulation::INSTANCE_STRIDE) as u32
}
