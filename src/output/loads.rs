//! The tables of forces and of flow: the loads in `tracks.csv`, `contacts.csv` and `flow.csv`.

use super::{Table, single, text};
use crate::error::Result;
use crate::simulation::{BodyState, Simulation};
use crate::whole_file::WholeFile;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The loads on the named bodies, for one row of tracks.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Loads {
    /// The time, and each body's impulse and angular impulse until then. It is empty if they are not known.
    time: f64,
    sums: Vec<[[f64; 3]; 2]>,
    /// The force and torque, as means since the row before.
    pub means: Vec<[f32; 6]>,
}

impl Loads {
    pub(super) fn of_means(means: Vec<[f32; 6]>) -> Self {
        Self { means, ..Self::default() }
    }

    /// Those of the next row. The first has the loads of the last step. A person's pelvis becomes the whole person.
    pub(super) fn next(&self, simulation: &mut Simulation, bodies: &mut [BodyState]) -> Result<Self> {
        let (time, sums) = (simulation.time(), simulation.impulses()?);
        for (at, body) in bodies.iter_mut().enumerate() {
            let [mut force, mut torque] = [body.force, body.torque].map(DVec3::from);
            if let Some(earlier) = self.sums.get(at).filter(|_| time > self.time) {
                [force, torque] = [0, 1].map(|part| (sums[at][part] - DVec3::from(earlier[part])) / (time - self.time));
                torque += simulation.arm(body.id)?.cross(force);
            }
            (body.force, body.torque) = (force.into(), torque.into());
        }
        simulation.join_person(bodies);
        let both = |&BodyState { force: [x, y, z], torque: [i, j, k], .. }: &BodyState| single([x, y, z, i, j, k]);
        let means = bodies.iter().map(both).collect();
        Ok(Self { time, sums: sums.into_iter().map(|own| own.map(Into::into)).collect(), means })
    }
}

pub(super) fn write_contacts(folder: &Path, simulation: &mut Simulation) -> Result<WholeFile> {
    let mut table =
        Table::create(folder, "contacts.csv", "a,b,name_a,name_b,x,y,z,nx,ny,nz,overlap,normal_force,fx,fy,fz")?;
    let scene = simulation.scene.clone();
    let name = |id: u32| {
        text(Some(id).filter(|id| *id < scene.bodies()).and_then(|id| scene.group_of(id).name.as_deref()).unwrap_or(""))
    };
    for touch in simulation.touches()? {
        let names = (name(touch.a), touch.b.map_or("ground".into(), name));
        let [normal, force] = [touch.normal, touch.force].map(|vector| single((vector + 0.0).into()));
        table.row((
            touch.a,
            touch.b,
            names,
            super::rounded(touch.point.into()),
            normal,
            touch.overlap,
            touch.normal_force,
            force,
        ))?;
    }
    table.close()
}
