//! Adds a charge to a run that is under way. The step and the body types may change, as they may for an old checkpoint.

use super::conversion::Scales;
use crate::error::Result;
use crate::model::constants::STATIC;
use crate::model::layout::{Exposure, zeroed};
use crate::model::{State, Strikes};
use crate::scenario::{Explosion, Law, Until};
use crate::simulation::{Energy, Options, Simulation};
use std::sync::Arc;

fn charge(position: [f64; 3], tnt: f64, start: f64) -> Explosion {
    let (law, tnt) = (Law::KinneyGraham, Some(tnt));
    Explosion {
        position,
        start,
        law,
        tnt,
        strength: None,
        duration: None,
        min_distance: None,
        ground_burst: None,
        reflection: None,
    }
}

impl Simulation {
    /// The run that goes on from this moment for at least `seconds`, with this much TNT going off now. What named bodies
    /// have measured of hits and blasts begins anew.
    pub(crate) fn with_charge(
        &mut self,
        position: [f64; 3],
        tnt: f64,
        seconds: f64,
        options: &Options,
    ) -> Result<Self> {
        let (mut scenario, start) = (self.scenario.clone(), self.time() + self.time_step());
        scenario.explosions.push(charge(position, tnt, start));
        (scenario.world.duration, scenario.world.until) =
            (scenario.world.duration.max(start + seconds), Until::Duration);
        let mut next = Self::beside(&scenario, options, self.host_device.clone())?;

        let (mut state, scales) = (State::clone(&*self.state()?), Scales::of(&self.model));
        let model = Arc::new(next.model.with_bodies(state.poses.len() as u32));
        let own = (0..next.scene.bodies()).map(|id| model.body_type_of(id));
        for (body_type, pose) in own.chain(self.flow.body_types(&model)).zip(&mut state.poses) {
            pose.body_type = body_type;
            pose.flags = pose.flags & !STATIC | model.body_types[body_type as usize].static_flags();
        }
        let [hits, gauges, touchdowns] = Strikes::lengths(&model);
        state.strikes = Strikes { hits: zeroed(hits), gauges: zeroed(gauges), touchdowns: zeroed(touchdowns) };
        state.exposures = vec![Exposure::OPEN; model.exposures()];
        scales.convert_units(&mut state, &model);
        next.input = self.input + next.pool.run(|| scales.convert_step(&mut state, &model, true));
        next.trace = self.trace.resampled(model.time_step, state.step);
        state.note_sources(&next.scene, &model);
        let under_way = model.sources_due(state.step, true);
        next.go_on_from(Arc::new(state))?;
        next.flow = self.flow.clone();
        next.shelter_from(&under_way)?;
        let Energy { kinetic, potential, elastic, initial, .. } = self.opening;
        next.opening = Energy { kinetic, potential, elastic, initial, ..next.opening };
        Ok(next)
    }
}

#[cfg(test)]
mod tests {
    use crate::scenario::{Body, Scenario};
    use crate::{Backend, Simulation};

    #[test]
    fn it_throws_a_body_as_the_same_charge_in_the_scenario_does() {
        let mut scenario = Scenario::new(0.3);
        (scenario.world.ground, scenario.world.gravity) = (None, [0.0; 3]);
        scenario.air = Some(Default::default());
        scenario.bodies.push(Body {
            velocity: [0.0, 1.0, 0.0],
            material: Some("wood".into()),
            ..Body::cuboid([0.2; 3], [2.0, 0.0, 0.0])
        });
        let options = Backend::Cpu.into();
        let mut first = Simulation::new(&scenario, &options).unwrap();
        first.run_for(first.total_steps() / 2).unwrap();
        let mut added = first.with_charge([0.0; 3], 0.5, 0.1, &options).unwrap();
        assert!((added.body(0).unwrap().position[1] - first.body(0).unwrap().position[1]).abs() < 1e-6);
        scenario.explosions.push(super::charge([0.0; 3], 0.5, first.time()));
        let mut planned = Simulation::new(&scenario, &options).unwrap();
        let [got, want] = [&mut added, &mut planned].map(|run| run.run().and_then(|()| run.body(0)).unwrap().velocity);
        assert!(
            want[0] > 0.5 && (0..3).all(|axis| (got[axis] - want[axis]).abs() < 0.01 * want[0]),
            "{got:?} {want:?}"
        );
        assert!(added.energy().unwrap().residual.abs() < 0.01 * planned.energy().unwrap().kinetic);
    }
}
