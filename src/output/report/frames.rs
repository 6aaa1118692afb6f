//! Frames of a landing, from the side, with the bodies on the near side of the rider cut away.

use super::drawing::{CARDBOARD, Drawing, RIDER, WIDTH};
use super::html::figure;
use super::view::{self, HARD, View};
use crate::analysis::is_bottoming;
use crate::error::Result;
use crate::model::constants::ON_PILE;
use crate::output::each_body;
use crate::output::particle::{Frame, Particle};
use crate::scenario::Scene;
use crate::scenario::units::Units;
use crate::simulation::{BodyState, CrushState, Shape, Simulation};
use glam::{DMat3, DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

/// The frames before the last are this many seconds after the rider has met the pile.
const DELAYS: [f64; 5] = [0.0, 0.05, 0.15, 0.4, 1.0];
/// A frame has this many bodies at most, the nearest to the rider.
const MOST_BODIES: usize = 1500;
const BUCKLED: &str = "#e8894a";

#[derive(Default)]
pub(crate) struct Frames {
    /// Each has its bodies from the furthest to the nearest, and then the rider.
    frames: Vec<Frame>,
    /// The samples of the trace that have been looked through, and the one at which the landing began.
    seen: usize,
    landed: Option<usize>,
}

/// `None` if there is no rider.
fn cut_open(simulation: &mut Simulation) -> Result<Option<Frame>> {
    let Some(rider) = simulation.rider()? else { return Ok(None) };
    let (view, own_ids, mut bodies) = (View::side(&simulation.scene), simulation.scene.rider_ids(), Vec::new());
    let offset = |body: &BodyState| view.0 * (DVec3::from(body.position) - DVec3::from(rider.position));
    let thickness = |body: &BodyState| (view.0 * DVec3::from(body.size)).z.abs();
    each_body(simulation, |body| {
        let slice = -0.5 * thickness(&rider) - 2.0 * thickness(&body)..0.25 * thickness(&body);
        bodies.extend(
            (body.state.is_present()
                && !own_ids.contains(&body.id)
                && (body.shape == Shape::Mesh || slice.contains(&offset(&body).z)))
            .then_some(body),
        );
        Ok(())
    })?;
    let distance = |body: &BodyState| offset(body).length() - DVec3::from(body.size).length() / 2.0;
    bodies.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    bodies.truncate(MOST_BODIES);
    bodies.sort_by(|a, b| offset(a).z.total_cmp(&offset(b).z));
    let mut own = simulation.bodies(own_ids)?;
    own.sort_by(|a, b| offset(a).z.total_cmp(&offset(b).z));
    // The caption has the speed of the last.
    own.last_mut().into_iter().for_each(|last| last.velocity = rider.velocity);
    Ok(Some(Frame { time: simulation.time(), particles: bodies.into_iter().chain(own).map(Particle::from).collect() }))
}

/// A sphere's outline, or the faces of a box that look toward the reader.
fn draw_body(drawing: &mut Drawing, view: View, body: &Particle, scene: &Scene) {
    let (centre, style) = (view.0 * DVec3::from(body.position), style(scene, body));
    if body.shape == Shape::Mesh {
        return view.mesh(drawing, body.triangles(scene));
    }
    if body.shape == Shape::Sphere {
        let point = |n: u32| {
            centre.xy() + DVec2::from_angle(f64::from(n) * 30_f64.to_radians()) * f64::from(body.size[0]) / 2.0
        };
        let pixels = Vec::from_iter((0..12).map(|n| drawing.pixel(point(n))));
        return drawing.shape("polygon", pixels, &style);
    }
    let turn = view.0 * DMat3::from_quat(Quat::from_array(body.orientation).as_dquat());
    let axes = turn * DMat3::from_diagonal(Vec3::from(body.size).as_dvec3() / 2.0);
    for axis in (0..3).filter(|axis| turn.col(*axis).z.abs() > 0.03) {
        let middle = centre + axes.col(axis) * axes.col(axis).z.signum();
        let (u, v) = (axes.col((axis + 1) % 3), axes.col((axis + 2) % 3));
        let corners = [u + v, u - v, -u - v, v - u].map(|corner| drawing.pixel((middle + corner).xy()));
        drawing.shape("polygon", corners, &style);
    }
}

fn style(scene: &Scene, body: &Particle) -> String {
    let colour = match body.state {
        _ if scene.is_rider(body.id) => RIDER,
        CrushState::Intact if body.id < scene.bodies() => return view::style(scene, scene.group_of(body.id)),
        CrushState::Intact if scene.poured().all(|group| scene.cushions(group)) => CARDBOARD,
        CrushState::Intact => HARD,
        _ => BUCKLED,
    };
    format!("fill='{colour}'")
}

impl Frames {
    /// Keeps a frame if one is due. Call it about every 10 ms of the run.
    pub(crate) fn watch(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.take(simulation).map(|frame| self.frames.extend(frame))
    }

    pub(in crate::output) fn take(&mut self, simulation: &mut Simulation) -> Result<Option<Frame>> {
        let trace = &simulation.trace;
        let lands = |at: &usize| trace.samples[*at].flags.has(ON_PILE) || is_bottoming(&trace.samples[*at]);
        self.landed = self.landed.or_else(|| (self.seen..trace.samples.len()).find(lands));
        self.seen = trace.samples.len().saturating_sub(1);
        let landed = self.landed.map_or(f64::INFINITY, |at| at as f64 * trace.interval);
        let passed = |time: f64| DELAYS.partition_point(|delay| *delay <= time - landed);
        let is_due = passed(simulation.time()) > self.frames.last().map_or(0, |last| passed(last.time));
        if is_due { cut_open(simulation) } else { Ok(None) }
    }

    pub(in crate::output) fn add(&mut self, frame: Frame) {
        self.frames.push(frame);
    }

    /// Adds the last frame of the run.
    pub(crate) fn end(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.watch(simulation)?;
        let is_taken = self.frames.last().is_some_and(|last| last.time == simulation.time());
        if is_taken { Ok(()) } else { cut_open(simulation).map(|frame| self.frames.extend(frame)) }
    }

    /// A section of a report, once the run has ended.
    pub(crate) fn html(&self, simulation: &Simulation, units: &Units) -> String {
        let (scene, samples) = (&*simulation.scene, &simulation.trace.samples);
        let (view, path) = (View::side(scene), &samples[self.landed.unwrap_or(0).min(samples.len())..]);
        let (low, high) =
            view.window(scene, path, scene.rider_group().map_or(0.0, |rider| 2.0 * rider.size.length())).0;
        let draw = |Frame { time, particles: bodies }: &Frame| {
            let mut drawing = Drawing::new(low, high, WIDTH / 2.0, 6.0);
            bodies.iter().for_each(|body| draw_body(&mut drawing, view, body, scene));
            if view.shows_ground(scene) {
                drawing.ground();
            }
            let speed = bodies.last().map_or(0.0, |rider| Vec3::from(rider.velocity).length().into());
            figure(drawing.finish("The landing"), &format!("{time:.2} s, {}", units.speed.show(speed, 1)))
        };
        format!(
            "<h2>The landing</h2><div class='frames'>{}</div>\
             <p>Cut open along the rider's path. Orange boxes have buckled, and grey bodies are hard. Any sheets are green, and any mat is yellow.</p>",
            String::from_iter(self.frames.iter().map(draw))
        )
    }
}
