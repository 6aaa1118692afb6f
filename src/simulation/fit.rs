//! Whether a scene will fit, judged from its piles before any of it is built.

use super::Compiled;
use crate::error::InputError;
use crate::gpu::{self, Adapter};
use crate::model::constants::SLEEPS;
use crate::model::layout::{Contact, Crush, Detail, Link, Motion, Pair, Pose};
use crate::scenario::limits::MAX_BODIES;
use crate::scenario::{Group, Scenario, Scene};
use glam::DVec3;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// A scene that needs less is not checked against the machine's memory, which takes a moment to read.
const SMALL_BYTES: u64 = 64 << 20;
const BODY_BYTES: u64 = (size_of::<Pose>() + size_of::<Motion>()) as u64;

/// What a scene has at its start. A run needs more as its sleepers wake.
pub(super) struct Need {
    /// The bodies that cannot start asleep, and their pairs of neighbours.
    awake: u64,
    pairs: u64,
    /// The memory at the peak.
    pub bytes: u64,
}

/// The pairs of neighbours in a pile and with the ground, and those of them that bear its weight. A scene is refused
/// on this count, so it errs low.
fn pairs_in(group: &Group, skin: f64, has_ground: bool) -> [f64; 2] {
    if group.is_fragment() {
        return [0.0; 2];
    }
    let (count, gap) = (group.count.as_dvec3(), group.pitch - group.size);
    // Along each axis, the share of the bodies that have a next one within this gap.
    let within = |most: f64| DVec3::select(gap.cmple(DVec3::splat(most)), 1.0 - count.recip(), DVec3::ZERO);
    let near = within(2.0 * skin);
    // A box meets three in the row above, and a brick two.
    let (across, above) = (1.0 + 2.0 * near.z, 1.0 + if group.stagger == 0.0 { 2.0 * near.x } else { near.x });
    let each = if group.shape.is_round() { near.element_sum() } else { near.z + across * (near.x + near.y * above) };
    let grounded = if has_ground && group.extent().0.y <= skin { count.y.recip() } else { 0.0 };
    [each, within(0.0).y].map(|share| if group.fixed { 0.0 } else { (share + grounded) * count.element_product() })
}

impl Need {
    pub(super) fn of(Compiled { scene, model, plan, .. }: &Compiled) -> Self {
        let (mut awake, mut pairs, mut touching) = (0, 0.0, 0.0);
        let may_store = model.may_store_sleepers(0..plan.steps);
        for (group, support) in scene.groups.iter().zip(&scene.supports) {
            let body_type = &model.body_types[model.body_type_of(group.first_id) as usize];
            let [near, bearing] =
                pairs_in(group, f64::from(body_type.skin + 1) * f64::from(model.setup.unit), scene.ground.is_some());
            touching += bearing;
            if !(may_store && body_type.is(SLEEPS) && support.is_some() && group.velocity == DVec3::ZERO) {
                (awake, pairs) = (awake + group.len(), pairs + near);
            }
        }
        let (bodies, touching) = (u64::from(model.setup.bodies), touching as usize);
        let state = bodies * BODY_BYTES + (touching * size_of::<Pair>()) as u64;
        // Setting up is one step of all the bodies, with only the pairs that touch. A run also keeps the state.
        let live = model.part(awake.max(1), Default::default(), Vec::new());
        let setting_up =
            state + (touching * size_of::<(Contact, Detail, [Link; 2])>()) as u64 + bodies * size_of::<Crush>() as u64;
        let bytes = setting_up.max(gpu::memory(&live, pairs as usize) + state);
        Self { awake: awake.into(), pairs: pairs as u64, bytes }
    }

    pub(super) fn check_memory(&self, scene: &Scene) -> Result<(), InputError> {
        if self.bytes < SMALL_BYTES {
            return Ok(());
        }
        // Reserving touches no page, and fails under a limit on the address space.
        let mut probe = Vec::<u8>::new();
        let is_allowed = usize::try_from(self.bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
        drop(std::hint::black_box(probe));
        let shortage = match free_memory() {
            Some(free) if free < self.bytes => format!("{} MiB is free", free >> 20),
            _ if !is_allowed => "the system will not grant that much".to_owned(),
            _ => return Ok(()),
        };
        let cause = format!("the scene needs about {} MiB of memory, and {shortage}", self.bytes >> 20);
        Err(refusal(scene, cause, "use fewer bodies"))
    }

    pub(super) fn check_adapter(&self, scene: &Scene, adapter: &Adapter) -> Result<(), InputError> {
        let binding = (self.awake * size_of::<Pose>() as u64).max(self.pairs * size_of::<Contact>() as u64);
        if binding <= adapter.binding_bytes {
            return Ok(());
        }
        let cause = format!(
            "the scene's {} awake bodies and {} pairs of neighbours need {} MiB in one binding, of {} MiB in all; a binding on {} \
             holds {} MiB",
            self.awake,
            self.pairs,
            binding.div_ceil(1 << 20),
            self.bytes >> 20,
            adapter.name,
            adapter.binding_bytes >> 20
        );
        Err(refusal(scene, cause, "use `--backend cpu`, or fewer bodies"))
    }
}

fn refusal(scene: &Scene, cause: String, remedy: &str) -> InputError {
    let largest = scene.groups.iter().filter(|group| group.is_pile).max_by_key(|group| group.len());
    let error = match largest {
        Some(pile) => InputError::at(format!("{}.count", pile.table), cause),
        None => InputError::new(cause),
    };
    error.help(format!(
        "{remedy}{}",
        if scene.world.sleep { "" } else { "; or let them sleep, with `world.sleep = true`" }
    ))
}

/// How many boxes fit in this much memory, in a pile like that of `million-boxes`.
pub(crate) fn boxes_in(bytes: u64, sleep: bool) -> crate::Result<u64> {
    let scenario =
        Scenario::parse("million-boxes", Scenario::built_in_text("million-boxes")?, &[format!("world.sleep={sleep}")])?;
    let compiled = Compiled::new(&scenario)?;
    Ok((bytes / (Need::of(&compiled).bytes / u64::from(compiled.model.setup.bodies))).min(MAX_BODIES))
}

/// The bytes that this process could still use, if the system says.
pub(crate) fn free_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(own.as_slice()), false, ProcessRefreshKind::nothing());
    // Slurm limits the job's cgroup, and a container the root's.
    let job = own.and_then(|pid| system.process(pid)?.cgroup_limits());
    // Their own count of free memory leaves out the file cache, which gives way.
    let contained =
        job.into_iter().chain(system.cgroup_limits()).map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory()).filter(|free| *free > 0).into_iter().chain(contained).min()
}

#[cfg(test)]
mod tests {
    use super::super::start::Start;
    use super::*;

    #[test]
    fn the_pairs_in_a_pile_are_counted_low_and_within_a_tenth() {
        let piles =
            ["size = 0.3", "size = 0.3\ngap = [0.1, 0, 0.001]", "size = 0.3\npattern = 'brick'", "radius = 0.1"];
        for (pile, height) in piles.into_iter().flat_map(|pile| [(pile, 0), (pile, 2)]) {
            let text = format!(
                "[world]\nduration = 1\nsleep = false\n[[pile]]\ncount = [12, 3, 7]\norigin = [0, {height}, 0]\n{pile}"
            );
            let scenario = Scenario::parse("test", &text, &[]).unwrap();
            let compiled = Compiled::new(&scenario).unwrap();
            let (counted, found) =
                (Need::of(&compiled).pairs, Start::new(&compiled.scene, &compiled.model).unwrap().pairs as u64);
            assert!(counted <= found && 10 * counted >= 9 * found, "{text}: {counted} of {found}");
        }
    }
}
