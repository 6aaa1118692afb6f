//! Hooke's springs between centres, each with a damper along it. A rope is one that only pulls.

use super::{direction_of, force_files};
use crate::model::constants::NONE;
use crate::model::layout::{Load, Place};
use crate::model::{Crowd, Demand, ForceModel, LoadedBody, Model, Reach};
use crate::scenario::{Scene, Site};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::collections::BTreeMap;
use std::ops::Range;

/// A body's angular frequency on its springs, and its rate of damping, times the step.
const ACCURATE_RATE: f64 = 0.02;
const ACCURATE_DAMPING: f64 = 0.05;
const STABLE_RATE: f64 = 1.0;

/// A spring, as the body at one end has it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct End {
    other: Place,
    body: u32,
    stiffness: f32,
    rest_length: f32,
    damping: f32,
    is_rope: u32,
    spare: [u32; 3],
}

/// In the order of their bodies' ids.
#[derive(Debug)]
pub(super) struct Springs(Vec<End>);

pub(super) fn demand(scene: &Scene) -> Demand {
    // Each body's stiffness and damping, and the energy in its springs. A partner that moves can double the first two.
    let mut sums = BTreeMap::<u32, [f64; 3]>::new();
    for spring in &scene.forces.springs {
        let stretch = scene.start_of(spring.ends[0]).distance(scene.start_of(spring.ends[1])) - spring.rest_length;
        let stretch = if spring.is_rope { stretch.max(0.0) } else { stretch };
        let loose: Vec<u32> =
            spring.ends.iter().filter_map(|end| end.body()).filter(|id| !scene.group_of(*id).fixed).collect();
        for id in &loose {
            let sum = sums.entry(*id).or_default();
            sum[0] += loose.len() as f64 * spring.stiffness;
            sum[1] += loose.len() as f64 * spring.damping;
            sum[2] += 0.5 * spring.stiffness * stretch * stretch;
        }
    }
    sums.into_iter().fold(Demand::default(), |demand, (id, sums)| {
        let [stiffness, damping, energy] = sums.map(|sum| sum / scene.group_of(id).mass);
        demand.and(Demand {
            speed: (2.0 * energy).sqrt(),
            accurate: (ACCURATE_RATE / stiffness.sqrt()).min(ACCURATE_DAMPING / damping),
            stable: STABLE_RATE / stiffness.sqrt().max(damping),
            reason: "for the stiffest spring",
            ..Demand::default()
        })
    })
}

impl Springs {
    pub(super) fn new(scene: &Scene, model: &Model) -> Option<Self> {
        let mut ends = Vec::new();
        for spring in &scene.forces.springs {
            let [stiffness, rest_length, damping] =
                [spring.stiffness, spring.rest_length, spring.damping].map(|value| value as f32);
            for [own, other] in [spring.ends, [spring.ends[1], spring.ends[0]]] {
                if let Site::Body(body) = own {
                    let (other, is_rope) = (super::place(other, model), spring.is_rope.into());
                    ends.push(End { other, body, stiffness, rest_length, damping, is_rope, spare: [0; 3] });
                }
            }
        }
        ends.sort_by_key(|end| end.body);
        (!ends.is_empty()).then_some(Self(ends))
    }
}

impl ForceModel for Springs {
    force_files!("springs");

    fn load(&self, crowd: &Crowd, own: &LoadedBody) -> Load {
        let (mut load, ends) = (Load::default(), &self.0[self.0.partition_point(|end| end.body < own.pose.id)..]);
        for end in ends.iter().take_while(|end| end.body == own.pose.id) {
            let span = crowd.offset(&end.other, own.pose);
            let parting =
                own.velocity - if end.other.body == NONE { Vec3::ZERO } else { crowd.body(end.other.body).velocity };
            let along = direction_of(span);
            let (mut elastic, mut viscous) =
                (end.stiffness * (span.length() - end.rest_length), end.damping * parting.dot(along));
            if end.is_rope == 1 {
                (elastic, viscous) =
                    if span.length() > end.rest_length { (elastic, viscous.max(-elastic)) } else { (0.0, 0.0) };
            }
            let damping = -along * viscous;
            load.force += damping - along * elastic;
            load.damping_force += damping;
        }
        load
    }

    fn holds_drives(&self) -> bool {
        true
    }

    fn reach(&self, _steps: Range<u32>) -> Reach {
        Reach::Named
    }

    fn held(&self, crowd: &Crowd) -> [f64; 2] {
        let energy = |end: &End| {
            let stretch = f64::from(crowd.offset(&end.other, crowd.body(end.body).pose).length() - end.rest_length);
            let stretch = if end.is_rope == 1 { stretch.max(0.0) } else { stretch };
            0.5 * f64::from(end.stiffness) * stretch * stretch
        };
        [0.0, self.0.iter().filter(|end| end.body < end.other.body).map(energy).sum()]
    }
}
