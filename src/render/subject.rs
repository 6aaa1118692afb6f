//! What a picture is drawn from, and where that comes from: a simulation, or a recording of one.

use super::lines::{Forces, Line};
use super::meshes::{MeshVertices, Meshes};
use super::scenery::Scenery;
use super::{Colouring, Extent, Facts};
use crate::error::Result;
use crate::gpu::Device;
use crate::scenario::rig::Cord;
use crate::simulation::Simulation;
use std::sync::Arc;

/// A run at one moment. The buffers are shared, so they hold whichever moment was last asked for.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub facts: Arc<Facts>,
    pub(super) meshes: Option<Meshes>,
    cords: Arc<[Cord]>,
    /// It rises whenever what follows changes.
    pub version: u64,
    pub time: f64,
    /// The instances and the readings. They are replaced when more bodies have been poured than they have room for.
    pub buffers: [wgpu::Buffer; 2],
    /// The charges, outlines and cords; or all of a regatta.
    pub scenery: Arc<Scenery>,
    pub forces: Option<Arc<Forces>>,
    pub trail: Arc<[Line]>,
}

/// What a picture shows, where that costs something to get.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Layers {
    pub colouring: Colouring,
    pub forces: bool,
}

pub(crate) trait Footage {
    fn subject(&mut self) -> Result<Subject>;
    /// Brings its subject to this moment.
    fn refresh(&mut self, subject: &mut Subject, layers: Layers) -> Result<()>;
    fn extent(&mut self) -> Result<Extent>;
}

impl Subject {
    pub(crate) fn new(
        facts: Arc<Facts>,
        meshes: &MeshVertices,
        device: &Device,
        buffers: [wgpu::Buffer; 2],
    ) -> Result<Self> {
        let meshes = device.guard(|| "to take the meshes".to_owned(), || Ok(meshes.sent_to(&device.device)))?;
        let (cords, trail) = (Arc::default(), Arc::default());
        Ok(Self { facts, meshes, cords, version: 0, time: 0.0, buffers, scenery: Arc::default(), forces: None, trail })
    }
}

impl Footage for Simulation {
    fn subject(&mut self) -> Result<Subject> {
        let (facts, buffers) = (Arc::new(Facts::of(self)?), [self.instances()?, self.readings()?]);
        let subject = Subject::new(facts, &MeshVertices::of(&self.scene), &self.drawing_device()?, buffers)?;
        let cords: Arc<[Cord]> = self.scene.cords().into();
        Ok(Subject { scenery: Arc::new(Scenery::of(self, &cords)?), cords, time: self.time(), ..subject })
    }

    fn refresh(&mut self, subject: &mut Subject, layers: Layers) -> Result<()> {
        if subject.facts.is_afloat || subject.facts.has_charge || !subject.cords.is_empty() {
            subject.scenery = Arc::new(Scenery::of(self, &subject.cords)?);
        }
        if matches!(layers.colouring, Colouring::Load | Colouring::Sleep) || !self.scene.pours.is_empty() {
            subject.buffers[1] = self.readings()?;
        }
        subject.buffers[0] = self.instances()?;
        subject.forces = layers.forces.then(|| Forces::of(self).map(Arc::new)).transpose()?;
        (subject.time, subject.version) = (self.time(), subject.version + 1);
        Ok(())
    }

    fn extent(&mut self) -> Result<Extent> {
        Extent::of(self)
    }
}
