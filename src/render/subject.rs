//! What drawing needs to know of a simulation: the facts that hold for the whole run, and its buffers.

use super::meshes::Meshes;
use super::palette::{ARM, CHARGE, Colouring, FILM, FRONT, Legend, RAMP, ROPE, SPRING};
use super::scenery::Scenery;
use crate::error::Result;
use crate::model::constants::{ABSENT, CRUSHABLE, DRIVEN, FIXED, FOAM, MESH, SPHERE, TILE, TILED};
use crate::model::layout::Pose;
use crate::scenario::rig::{Cord, CordKind};
use crate::scenario::units::STANDARD_GRAVITY;
use crate::simulation::Simulation;
use glam::{Mat3, Vec3};
use parking_lot::Mutex;
use std::sync::Arc;

/// A fixed mesh is left out of the framing if it is this many times as wide as all else.
const SCENERY: f32 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    buffers: Arc<Mutex<[wgpu::Buffer; 2]>>,
    pub(super) meshes: Option<Meshes>,
    pub rider: Option<u32>,
    /// How many bodies the rider has, and its size as one.
    pub(super) rider_bodies: u32,
    #[cfg(feature = "viewer")]
    pub rider_size: Option<[f64; 3]>,
    cords: Arc<[Cord]>,
    /// The charges, outlines and cords; or all of a regatta, whose ground is water.
    scenery: Arc<Mutex<Arc<Scenery>>>,
    pub is_afloat: bool,
    pub(super) has_ground: bool,
    pub(super) has_crushable: bool,
    /// Other than the rider, and what is fixed.
    pub(super) has_rigid: bool,
    pub(super) has_fixed: bool,
    has_driven: bool,
    has_mesh: bool,
    has_sheet: bool,
    has_mat: bool,
    has_charge: bool,
    has_front: bool,
    /// For the colour scales: in m/s, and the commonest body's weight on Earth in N.
    pub(super) top_speed: f64,
    pub(super) common_weight: f64,
}

impl Subject {
    /// This brings both of the simulation's buffers up to date.
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Self> {
        let (scene, model) = (&*simulation.scene.clone(), simulation.model.clone());
        let others = scene.groups.iter().filter(|group| !scene.is_rider(group.first_id));
        let poured = (0..scene.poured().count() as u32).map(|size| model.first_poured_type.unwrap_or_default() + size);
        let body_types = others.map(|group| model.body_type_of(group.first_id)).chain(poured);
        let flags = Vec::from_iter(body_types.map(|body_type| model.body_types[body_type as usize].flags));
        let commonest = scene
            .groups
            .iter()
            .chain(scene.poured())
            .max_by_key(|group| (!group.fixed, group.len(), -group.mass as i64));
        let subject = Self {
            scenery: Arc::new(Mutex::new(Arc::new(super::regions::scenery(scene)))),
            is_afloat: scene.race.is_some(),
            buffers: Arc::new(Mutex::new([simulation.instances()?, simulation.readings()?])),
            meshes: Meshes::of(scene, &simulation.drawing_device()?.device),
            rider: scene.rider,
            rider_bodies: scene.rider_ids().len() as u32,
            #[cfg(feature = "viewer")]
            rider_size: scene.rider_group().map(|rider| rider.size.into()),
            cords: scene.cords().into(),
            has_ground: scene.ground.is_some() || scene.race.is_some(),
            has_crushable: flags.iter().any(|flags| flags.has(CRUSHABLE)),
            has_rigid: flags.iter().any(|flags| !flags.has(CRUSHABLE | FIXED | TILED)),
            has_fixed: flags.iter().any(|flags| *flags & (FIXED | DRIVEN | MESH) == FIXED),
            has_driven: flags.iter().any(|flags| flags.has(DRIVEN)),
            has_mesh: flags.iter().any(|flags| *flags & (DRIVEN | MESH) == MESH),
            has_sheet: model.has(TILE),
            has_mat: model.has(FOAM),
            has_charge: !scene.forces.explosions.is_empty(),
            has_front: model.shelters().any(|shelter| shelter.source.size > 0.0),
            top_speed: simulation.plan.greatest_speed,
            common_weight: STANDARD_GRAVITY * commonest.map_or(1.0, |group| group.mass),
        };
        subject.refresh_scenery(simulation).map(|()| subject)
    }

    pub(super) fn scenery(&self) -> Arc<Scenery> {
        self.scenery.lock().clone()
    }

    fn refresh_scenery(&self, simulation: &mut Simulation) -> Result<()> {
        if self.is_afloat {
            let state = simulation.state()?;
            let scenery = super::regatta::scenery(simulation, &state).unwrap_or_default();
            *self.scenery.lock() = Arc::new(scenery);
        } else if self.has_charge || !self.cords.is_empty() {
            let mut scenery = if self.has_charge {
                super::blast::scenery(simulation)
            } else {
                super::regions::scenery(&simulation.scene)
            };
            super::cords::add(&mut scenery, &self.cords, simulation)?;
            *self.scenery.lock() = Arc::new(scenery);
        }
        Ok(())
    }

    /// Brings up to date what a picture in these colours is drawn from.
    pub(crate) fn refresh(&self, simulation: &mut Simulation, colouring: Colouring) -> Result<()> {
        self.refresh_scenery(simulation)?;
        let changes = matches!(colouring, Colouring::Load | Colouring::Sleep) || !simulation.scene.pours.is_empty();
        let readings = if changes { simulation.readings()? } else { self.buffers()[1].clone() };
        let instances = simulation.instances()?;
        *self.buffers.lock() = [instances, readings];
        Ok(())
    }

    /// The instances and the readings. They are replaced when more bodies have been poured than they have room for.
    pub(super) fn buffers(&self) -> [wgpu::Buffer; 2] {
        self.buffers.lock().clone()
    }
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Extent {
    pub low: Vec3,
    pub high: Vec3,
}

impl Extent {
    /// Round every body and charge at this step.
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Self> {
        let (state, model) = (simulation.state()?, &simulation.model);
        let extent = |pose: &Pose| {
            let is_round = model.body_types[pose.body_type as usize].is(SPHERE);
            let reach = if is_round { pose.half } else { Mat3::from_quat(pose.orientation).abs() * pose.half };
            let centre = pose.position(model.setup.unit).as_vec3();
            Self { low: centre - reach, high: centre + reach }
        };
        let is_set = |pose: &&Pose| model.body_types[pose.body_type as usize].flags & (MESH | DRIVEN) == MESH;
        let extents = state.poses.iter().filter(|pose| !pose.flags.has(ABSENT) && !is_set(pose)).map(extent);
        let charges =
            simulation.scene.forces.explosions.iter().map(|blast| super::blast::marker(&simulation.scene, blast));
        let sources = simulation
            .scene
            .pours
            .iter()
            .map(|pour| Self { low: pour.region[0].as_vec3(), high: pour.region[1].as_vec3() });
        let action =
            extents.chain(sources).chain(charges.map(|point| Self { low: point, high: point })).reduce(Self::and);
        // A mesh that is far wider than all the rest is scenery, like the ground.
        let meshes = state.poses.iter().filter(is_set).map(extent);
        let fits =
            |mesh: &Self| action.is_none_or(|all| mesh.low.distance(mesh.high) < SCENERY * all.low.distance(all.high));
        Ok(meshes.filter(fits).chain(action).reduce(Self::and).unwrap_or_default())
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Colouring {
    pub(super) fn range(self, subject: &Subject) -> Option<[f64; 2]> {
        let decade = |value: f64| 10_f64.powf(value.log10().ceil());
        match self {
            Self::Speed => Some([1e-4, 1.0].map(|share| share * decade(subject.top_speed.max(0.1)))),
            Self::Load => Some([0.1, 1e3].map(|share| share * decade(subject.common_weight))),
            Self::State | Self::Sleep => None,
        }
    }

    pub(super) fn legend(self, subject: &Subject) -> Legend {
        if let Some(range) = self.range(subject) {
            let (name, unit) = if self == Self::Speed { ("Speed", "m/s") } else { ("Load", "N") };
            return Legend::Ramp { name, unit, range, stops: RAMP[..5].to_vec() };
        }
        let own = match self {
            Self::Sleep => [("asleep", true), ("awake", true), ("", false), ("", false)],
            _ => {
                let crushes = subject.has_crushable;
                [("intact", crushes), ("crushing", crushes), ("compacted", crushes), ("rigid", subject.has_rigid)]
            }
        };
        let names = own.into_iter().chain([("fixed", subject.has_fixed), ("rider", subject.rider.is_some())]);
        let names = names.chain([("driven", subject.has_driven), ("mesh", subject.has_mesh)]);
        let has_tiles = self == Self::State;
        let names = names.chain([("sheet", has_tiles && subject.has_sheet), ("mat", has_tiles && subject.has_mat)]);
        let cords = [
            ("spring", CordKind::Spring, SPRING),
            ("rope", CordKind::Rope, ROPE),
            ("film", CordKind::Film, FILM),
            ("joint", CordKind::Joint, ARM),
        ];
        let cords =
            cords.map(|(name, kind, colour)| ((name, subject.cords.iter().any(|cord| cord.kind == kind)), colour));
        let blast = [(("charge", subject.has_charge), CHARGE), (("blast front", subject.has_front), FRONT)];
        let present = names.zip(self.colours()).chain(blast).chain(cords).filter(|((_, is_present), _)| *is_present);
        Legend::Swatches(present.map(|((name, _), colour)| (name, colour)).collect())
    }
}
