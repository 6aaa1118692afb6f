//! A dinghy race, as a force model with four controllers. Each file with rules in it is the twin of that in `shaders/regatta`.

mod avoidance;
mod course;
pub(crate) mod helm;
mod judge;
mod laser;
mod navigation;
mod plane;
mod polar;
pub(crate) mod records;
mod rules;
mod sailing;
#[cfg(test)]
mod tests;
pub(crate) mod wind;

pub(crate) use course::boat;
pub(crate) use polar::steady;

use crate::model::layout::{Load, Place, Pose};
use crate::model::record::{Record, wgsl_structs};
use crate::model::{Controller, ControllerState, Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::Scene;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use glam::{Vec2, Vec3};
use records::*;

/// A mooring's pull for each metre that its buoy is off station, and for each metre that it is stretched; and the
/// drag that it adds when taut.
const MOORING_SAG: f32 = 8.0;
const MOORING_STIFFNESS: f32 = 4000.0;
const MOORING_DRAG: f32 = 400.0;
/// A crew can push off from what they touched this long ago.
const WITHIN_REACH: f32 = 1.0;

const SUMS: [(&str, f32); 3] = [("force", 200.0), ("air_force", 200.0), ("torque", 200.0)];

macro_rules! sources {
    ($($stem:literal),*) => {
        concat!($(include_str!(concat!("../../shaders/regatta/", $stem, ".wgsl"))),*)
    };
}

const SOURCE: &str =
    sources!("regatta", "plane", "wind", "laser", "sailing", "rules", "judge", "navigation", "avoidance", "helm");

#[derive(Debug)]
pub(crate) struct Regatta {
    pub course: Box<Course>,
    controllers: [Controller; 4],
    source: String,
}

/// What the controllers remember, with a record for each boat.
pub(crate) struct Fleet<'a> {
    pub boats: &'a [Boat],
    standings: &'a [Standing],
    pub logs: &'a [Log],
    pub helms: &'a [Helm],
}

impl<'a> Fleet<'a> {
    pub(crate) fn of(controller_state: &'a ControllerState) -> Self {
        let [boats, standings, logs, helms] =
            ["boats", "standings", "logs", "helms"].map(|array| &controller_state[array][..]);
        Self {
            boats: cast_slice(boats),
            standings: cast_slice(standings),
            logs: cast_slice(logs),
            helms: cast_slice(helms),
        }
    }
}

/// The foils damp leeway at up to 60 times a second.
pub(crate) fn demand(scene: &Scene) -> Demand {
    let speed = scene.race.as_ref().map(|race| race.wind_speed);
    speed.map_or_else(Demand::default, |speed| Demand { speed, stable: 0.02, ..Demand::default() })
}

fn on_water(vector: Vec3) -> Vec2 {
    Vec2::new(vector.x, -vector.z)
}

pub(crate) fn in_world(vector: Vec2) -> Vec3 {
    Vec3::new(vector.x, 0.0, -vector.y)
}

fn words<T: Pod>(records: impl Iterator<Item = T>) -> Vec<u32> {
    cast_slice(&records.collect::<Vec<T>>()).to_vec()
}

impl Regatta {
    pub(crate) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let race = scene.race.as_ref()?;
        let (mut course, origin) =
            (course::course(race, scene.world.seed, model.time_step), Place::at(race.origin, model));
        (course.origin_x, course.origin_z, course.origin_offset) =
            (origin.cell.x, origin.cell.z, on_water(origin.offset));
        let boats = || race.crews.iter().map(|crew| course::first_boat(race, crew));
        let helms = boats().zip(&race.crews).map(|(boat, crew)| course::first_helm(race, &boat, crew));
        let controllers = [
            ("sailing", "boats", Boat::FIELDS, words(boats())),
            ("rules", "standings", Standing::FIELDS, words(boats().map(|boat| course::first_standing(&boat)))),
            ("judge", "logs", Log::FIELDS, words(boats().map(|boat| course::first_log(&boat)))),
            ("helm", "helms", Helm::FIELDS, words(helms)),
        ];
        let controller = |(name, array, fields, first)| Controller { name, array, fields, sums: &SUMS, first };
        Some(Self {
            course,
            controllers: controllers.map(controller),
            source: as_wgsl() + &wgsl_structs(RECORDS) + SOURCE,
        })
    }

    pub(crate) fn place_of(&self, pose: &Pose, unit: f32) -> Vec2 {
        let cells = pose.cell - glam::IVec3::new(self.course.origin_x, 0, self.course.origin_z);
        on_water(cells.as_vec3() * unit + pose.offset) - self.course.origin_offset
    }

    /// From the gun.
    pub(crate) fn time_at(&self, step: u32) -> f32 {
        step as f32 * self.course.time_step - self.course.countdown
    }

    /// The boats' numbers: those that have finished, by their times, and then the rest by how far they have to go.
    pub(crate) fn order(&self, fleet: &Fleet) -> Vec<usize> {
        let behind = |log: &Log| match log.leg > self.course.last_leg {
            true => log.finished_at,
            false => log.position.distance(self.course.route[log.leg as usize].centre),
        };
        let mut order: Vec<usize> = (0..fleet.logs.len()).collect();
        let logs = fleet.logs;
        order.sort_by(|a, b| logs[*b].leg.cmp(&logs[*a].leg).then(behind(&logs[*a]).total_cmp(&behind(&logs[*b]))));
        order
    }

    /// A buoy's offset from its anchor, and the stretch of its mooring.
    fn mooring(&self, crowd: &Crowd, own: &LoadedBody) -> (&Buoy, Vec2, f32) {
        let buoy = &self.course.buoys[(own.pose.id - self.course.boats) as usize];
        let offset = self.place_of(own.pose, crowd.model.setup.unit) - buoy.anchor;
        (buoy, offset, (offset.length() - buoy.slack).max(0.0))
    }
}

impl ForceModel for Regatta {
    fn name(&self) -> &'static str {
        "course"
    }

    fn source(&self) -> &str {
        &self.source
    }

    fn items(&self) -> &[u8] {
        bytemuck::bytes_of(&*self.course)
    }

    fn reach(&self, _steps: std::ops::Range<u32>) -> Reach {
        Reach::Named
    }

    fn controllers(&self) -> &[Controller] {
        &self.controllers
    }

    fn run(&self, controller: &Controller, crowd: &Crowd, records: &mut [u32]) {
        let (course, time, unit) = (&*self.course, self.time_at(crowd.step), crowd.model.setup.unit);
        let Fleet { boats, standings, logs, helms } = Fleet::of(crowd.controller_state);
        let is_look = crowd.step.is_multiple_of(course.judging_steps);
        match controller.name {
            "sailing" => {
                for (id, boat) in cast_slice_mut::<u32, Boat>(records).iter_mut().enumerate() {
                    let own = crowd.body(id as u32);
                    (boat.position, boat.heading) =
                        (self.place_of(own.pose, unit), on_water(own.pose.orientation * Vec3::X));
                    (boat.velocity, boat.spin) = (on_water(own.velocity), own.spin.y);
                    boat.wind = wind::wind_at(course, boat.position, time);
                    sailing::sail(course, boat, &helms[id], time - logs[id].touched_at < WITHIN_REACH);
                }
            }
            "rules" if is_look => {
                for ((id, standing), log) in (0..).zip(cast_slice_mut(records)).zip(logs) {
                    rules::observe(course, standing, id, boats, log, time);
                }
            }
            "judge" if is_look => {
                let place = |number: u32| self.place_of(crowd.body(course.boats + number).pose, unit);
                for (id, log) in (0..).zip(cast_slice_mut(records)) {
                    judge::judge(course, log, id, (boats, standings), place, time);
                }
            }
            "helm" => {
                for ((id, helm), (boat, log)) in (0..).zip(cast_slice_mut(records)).zip(boats.iter().zip(logs)) {
                    if crowd.step.is_multiple_of(course.planning_steps) {
                        helm::plan(course, helm, id, (boats, standings), log, time);
                    }
                    helm::work(course, boat, helm);
                }
            }
            _ => {}
        }
    }

    /// The air's work is input, and the water's and the bank's is drag.
    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        if let Some(boat) = cast_slice::<u32, Boat>(&crowd.controller_state["boats"]).get(own.pose.id as usize) {
            let (force, input_force, torque) = (in_world(boat.force), in_world(boat.air_force), Vec3::Y * boat.torque);
            let drag_force = force - input_force;
            return Load { force, input_force, drag_force, torque, drag_torque: torque, ..Load::default() };
        }
        let (buoy, offset, stretch) = self.mooring(crowd, own);
        let pull = offset * (MOORING_SAG + MOORING_STIFFNESS * stretch / offset.length().max(1e-6));
        let drag_force = -own.velocity * (buoy.drag + MOORING_DRAG * (10.0 * stretch).min(1.0));
        Load { force: drag_force - in_world(pull), drag_force, ..Load::default() }
    }

    fn held(&self, crowd: &Crowd) -> [f64; 2] {
        let energy = |number: u32| {
            let (_, offset, stretch) = self.mooring(crowd, &crowd.body(self.course.boats + number));
            0.5 * f64::from(MOORING_SAG * offset.length_squared() + MOORING_STIFFNESS * stretch * stretch)
        };
        [0.0, (0..self.course.buoy_count).map(energy).sum()]
    }

    fn can_recall(&self, controller_state: &ControllerState) -> bool {
        let (Fleet { standings, logs, .. }, course) = (Fleet::of(controller_state), &self.course);
        let is_buoy = |buoy: u32| buoy.wrapping_add(1) <= course.buoy_count;
        let is_tame =
            |controller: &Controller| {
                let mut words = controller_state[controller.array].iter().zip(controller.words().cycle());
                words.all(|(word, field)| {
                    if field.is_whole() { word.wrapping_add(1) < 1 << 20 } else { f32::from_bits(*word).abs() < 1e9 }
                })
            };
        self.controllers.iter().all(is_tame)
            && logs
                .iter()
                .all(|log| log.leg <= course.last_leg + 1 && log.owed.max(log.penalties).max(log.contacts) < 1 << 20)
            && standings.iter().all(|standing| is_buoy(standing.zone) && is_buoy(standing.buoy))
    }

    fn has_ended(&self, controller_state: &ControllerState) -> Option<bool> {
        let Fleet { boats, helms, .. } = Fleet::of(controller_state);
        Some(boats.iter().zip(helms).all(|(boat, helm)| helm.mode == ANCHORED && boat.velocity.length() < 0.01))
    }
}
