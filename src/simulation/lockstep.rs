//! Steps several worlds together on the GPU.
//!
//! Each is a `Simulation` on the host that takes no step itself. It is given its state whenever its ledger is audited,
//! and when it ends. The others then go on without it.

use super::watch::AUDIT_STEPS;
use super::{Batch, Simulation};
use crate::error::Result;
use crate::gpu::{Device, Gpu, Shaders};
use crate::model::constants::{COMPLIANT, CURVED, MESH};
use crate::model::{Joined, Model, Order, Share};
use crate::scenario::Until;
use std::sync::Arc;
use std::time::Instant;

/// No world is added to this many bodies; and a world with over a quarter of them fills a device by itself.
pub(super) const MOST_BODIES: u32 = 200_000;

pub(super) fn can_join(model: &Model) -> bool {
    // The worlds of a batch share one set of shaders, one list of meshes and of curves, and one period, and keep their bodies.
    let is_plain = !(model.has(MESH | COMPLIANT | CURVED)
        || model.period.is_periodic()
        || model.has_vacancies
        || model.first_poured_type.is_some());
    is_plain && !model.has_loads() && 4 * model.setup.bodies <= MOST_BODIES
}

/// With its number in the batch.
type World = (usize, Simulation);

/// Gives the worlds that must be run alone instead: all that are left after a fault, which does not say whose it is.
pub(super) fn run(batch: &Batch, device: &Device, mut worlds: Vec<World>) -> Result<Vec<usize>> {
    if worlds.len() == 1 {
        return Ok(vec![worlds[0].0]);
    }
    let mut kept: Option<Gpu> = None;
    while !worlds.is_empty() {
        let started = Instant::now();
        let states: Vec<_> = worlds.iter_mut().map(|world| world.1.state()).collect::<Result<_>>()?;
        let each = || worlds.iter().map(|world| &*world.1.model).zip(&states);
        let orders = Vec::from_iter(each().map(|(model, state)| Order::by_cell(&state.poses, model.setup.cell_size)));
        let sorted = each().zip(&orders).map(|((model, state), order)| (model, order.sort(state)));
        let joined = Joined::new(&sorted.collect::<Vec<_>>());
        let start = || Gpu::new(device.clone(), &Shaders::default(), Arc::new(joined.model.clone()), &joined.state, 1);
        let mut gpu = kept.take().map_or_else(start, Ok)?;
        let shares = gpu.restore_worlds(joined)?;
        let Some(over) = step_until_one_may_end(batch, &mut gpu, &mut worlds, &shares, &orders)? else {
            return Ok(worlds.into_iter().map(|world| world.0).collect());
        };

        let (states, share) = (gpu.world_states(&shares)?, started.elapsed().as_secs_f64() / worlds.len() as f64);
        let each = std::mem::take(&mut worlds).into_iter().zip(states).zip(orders.iter().zip(over));
        for (((index, mut world), state), (order, is_over)) in each {
            (world.batched_on, world.step_seconds) = (Some(device.adapter.clone()), world.step_seconds + share);
            world.go_on_from(Arc::new(order.unsort(&state)))?;
            let audit = if gpu.step.is_multiple_of(AUDIT_STEPS) { world.energy().map(drop) } else { Ok(()) };
            match audit.and_then(|()| world.look_for_rest()) {
                Ok(()) if !is_over && !world.is_finished() => worlds.push((index, world)),
                outcome => (batch.done)(index, outcome.map(|()| world))?,
            }
        }
        kept = Some(gpu);
    }
    Ok(Vec::new())
}

/// Or until an audit is due. Gives whether the batch calls each over; or `None` after a fault.
fn step_until_one_may_end(
    batch: &Batch,
    gpu: &mut Gpu,
    worlds: &mut [World],
    shares: &[Share],
    orders: &[Order],
) -> Result<Option<Vec<bool>>> {
    loop {
        let next = gpu.step + 1;
        let stops = worlds.iter().map(|(_, world)| next.next_multiple_of(world.rest_interval()).min(world.plan.steps));
        gpu.advance_to(stops.fold(next.next_multiple_of(AUDIT_STEPS), u32::min))?;
        if gpu.fault().is_some() {
            return Ok(None);
        }
        let step = gpu.step;
        let is_due = |world: &Simulation| step.is_multiple_of(world.rest_interval());
        let watched = |((world, share), order): ((&World, &Share), &Order)| {
            let watches = is_due(&world.1) && world.1.scene.world.until == Until::Rest;
            let ids = if watches { world.1.resting_ids() } else { 0..0 };
            ids.map(|id| share.slots.start + order.sorted[id as usize]).collect::<Vec<u32>>()
        };
        let slots: Vec<Vec<u32>> = worlds.iter().zip(shares).zip(orders).map(watched).collect();
        let (mut bodies, mut over, mut may_end) = (gpu.bodies(&slots.concat())?.into_iter(), Vec::new(), false);
        for (((index, world), slots), trace) in worlds.iter_mut().zip(slots).zip(&mut gpu.traces) {
            world.trace.extend(std::mem::take(trace));
            let last_moved = bodies.by_ref().take(slots.len()).map(|body| body.1.last_moved).max();
            may_end |= last_moved.is_some_and(|last| world.model.has_rested(last, step)) || step == world.plan.steps;
            over.push(is_due(world) && (batch.is_over)(*index, world));
        }
        if may_end || over.contains(&true) || step.is_multiple_of(AUDIT_STEPS) {
            return Ok(Some(over));
        }
    }
}
