//! Runs each pass on both back ends from one state, and says how far their outputs may differ.

use super::fragments::{macro_step, strikes};
use super::judge::{FORCE_TOLERANCE, Judge, Reading, STATE_TOLERANCE};
use crate::cpu::{Cpu, catch_up, links_in};
use crate::error::Result;
use crate::gpu::{Features, Gpu, buffers};
use crate::model::State;
use crate::model::constants::*;
use crate::model::layout::*;
use glam::Vec3;
use std::collections::BTreeMap;

/// How far rounding may move one body against another, as a share of their sizes.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// In m/s: what rounding leaves of a closing speed, where the speeds that make it up cancel.
const SPEED_SLACK: f32 = 1e-3;
/// In m/s2. A new contact that gives neither body as much is no difference.
const LEAST_PUSH: f32 = 1e-3;
/// In counts of `VENTED`, each of which is about 0.03 Pa.
const AIR_SLACK: f32 = 16.0;
const WINDOW_STEPS: u32 = 16;

type Comparer<'a> = &'a dyn Fn(&mut Cpu, &mut Gpu, &mut Judge) -> Result<()>;
type Record = (Pair, Contact, Detail);

pub(super) fn from_state(state: &State, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let mut cpu = Cpu::new(judge.model.clone(), state.clone());
    gpu.restore(judge.model.clone(), state)?;
    let comparers: [Comparer; 13] = [
        &search,
        &super::machines::meshes,
        &|cpu, gpu, judge| contacts("contact", Cpu::contact, cpu, gpu, judge),
        &super::controllers::controllers,
        &forces,
        &crush,
        &|cpu, gpu, judge| contacts("give_way", Cpu::give_way, cpu, gpu, judge),
        &gather,
        &|cpu, gpu, judge| contacts("spheres", Cpu::contact, cpu, gpu, judge),
        &integrate,
        &super::machines::drive,
        &|_, gpu, judge| macro_step(state, gpu, judge),
        &|_, gpu, judge| window(state, gpu, judge),
    ];
    for comparer in comparers {
        if judge.difference.is_none() {
            comparer(&mut cpu, gpu, judge)?;
        }
    }
    Ok(())
}

fn search(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    cpu.rebuild();
    gpu.search()?;
    judge.begin("bounds", "exact");
    for (own, other) in cpu.bounds.iter().zip(gpu.read(buffers::BOUNDS, cpu.bounds.len())?) {
        judge.weigh(own.id, None, &[]);
        if *own != other {
            judge.fail(own.id, None, &format!("{own:?} on the CPU, and {other:?} on the GPU"));
        }
    }

    judge.begin("pairs", "exact, with their history");
    let pairs: Vec<Pair> = gpu.read(buffers::PAIRS, gpu.pair_count())?;
    let id = |slot: u32| cpu.poses.get(slot as usize).map_or(slot, |pose| pose.id);
    let mut lists = BTreeMap::<(u32, u32), [Vec<Pair>; 2]>::new();
    for (side, pair) in
        [&cpu.pairs, &pairs].into_iter().enumerate().flat_map(|(side, list)| list.iter().map(move |pair| (side, pair)))
    {
        lists.entry((id(pair.a), id(pair.b))).or_default()[side].push(*pair);
    }
    for ((a, b), [own, other]) in lists {
        judge.weigh(a, Some(b), &[Reading::scalar("the number of pairs", [own.len() as u32, other.len() as u32], 0.0)]);
        if own != other {
            judge.fail(a, Some(b), "their history was carried over differently");
        }
    }
    if judge.difference.is_some() {
        return Ok(());
    }

    judge.begin("links", "exact");
    let starts: Vec<u32> = gpu.read(buffers::ROW_STARTS, cpu.row_starts.len())?;
    let links: Vec<Link> = gpu.read(buffers::LINKS, cpu.links.len() + gpu.spare_links())?;
    for (slot, pose) in cpu.poses.iter().enumerate() {
        let (first, rows) = judge.model.body_types[pose.body_type as usize].rows(slot as u32, &judge.model.setup);
        let listed = |starts: &[u32], links: &[Link], pairs: &[Pair]| -> Option<Vec<_>> {
            let row = links.get(starts[first as usize] as usize..starts[(first + rows) as usize] as usize)?;
            let used = row.iter().filter(|link| link.pair != NONE);
            Some(used.map(|link| (link.partner, link.side(), pairs.get(link.index()).copied())).collect())
        };
        judge.weigh(pose.id, None, &[]);
        if listed(&cpu.row_starts, &cpu.links, &cpu.pairs) != listed(&starts, &links, &pairs) {
            judge.fail(pose.id, None, "its links to its pairs differ");
        }
    }
    // The GPU lists the pairs in no fixed order. From here on it has the CPU's.
    gpu.write(buffers::PAIRS, 0, &cpu.pairs)?;
    gpu.write(buffers::ROW_STARTS, 0, &cpu.row_starts)?;
    gpu.write(buffers::LINKS, 0, &cpu.links)
}

/// A pass over pairs.
fn contacts(pass: &str, twin: fn(&mut Cpu), cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let gives_way = pass == "give_way";
    let before = if gives_way { cpu.earlier.clone() } else { cpu.pairs.clone() };
    if pass == "contact" {
        gpu.run_pass("watch")?;
    }
    if !gpu.run_pass(pass)? {
        return Ok(());
    }
    twin(cpu);
    judge.begin(pass, "0.1% of the force, plus what 4 roundings of the bodies' size in depth would change");
    let (count, mut is_exact) = (cpu.pairs.len(), !gives_way);
    let detailed = if Features::of(&judge.model).contains(Features::DETAILS) { count } else { 0 };
    let (pairs, mut contacts): (Vec<Pair>, Vec<Contact>) =
        (gpu.read(buffers::PAIRS, count)?, gpu.read(buffers::CONTACTS, count)?);
    for (pair, contact) in
        cpu.pairs.iter().zip(&mut contacts).filter(|_| !Features::of(&judge.model).contains(Features::LEVERS))
    {
        let reach = |slot: u32| cpu.poses.get(slot as usize).map_or(0.0, |pose| pose.half.x) - 0.5 * contact.overlap;
        (contact.lever_a, contact.lever_b) = (contact.normal * reach(pair.a), contact.normal * -reach(pair.b));
    }
    let details: Vec<Detail> = gpu.read(buffers::DETAILS, detailed)?;
    let record = |pair: Pair, contact: Contact, detail: Option<&Detail>| match contact.flags {
        flags if flags.is_empty() => (pair, Contact::default(), Detail::default()),
        flags => (pair, contact, detail.copied().filter(|_| flags.has(DETAILED)).unwrap_or_default()),
    };
    for index in 0..count {
        let own = record(cpu.pairs[index], cpu.contacts[index], cpu.details.get(index));
        let other = record(pairs[index], contacts[index], details.get(index));
        let idle = if gives_way { GAVE_WAY } else { TOUCHING };
        if !(own.1.flags | other.1.flags).has(idle) && own.0 == other.0 {
            continue;
        }
        let size: f32 = [own.0.a, own.0.b]
            .iter()
            .filter_map(|&slot| cpu.poses.get(slot as usize))
            .map(|pose| pose.half.length())
            .sum();
        let readings = |own: Record| contact_readings([own, other], size);
        let agrees = |own: Record| readings(own).iter().all(|reading| reading.share() <= 1.0);
        let nudged = |nudge: Vec3| cpu.nudged_contact(index, &before[index], nudge * (ROUNDING * size), gives_way);
        // Two edges that only just miss may leave a sliver on one back end alone.
        let inverse_mass = |slot: u32| {
            cpu.poses
                .get(slot as usize)
                .map_or(0.0, |pose| judge.model.body_types[pose.body_type as usize].inverse_mass)
        };
        let push = own.1.normal_force.max(other.1.normal_force) * inverse_mass(own.0.a).max(inverse_mass(own.0.b));
        let is_sliver =
            own.1.flags.is_empty() != other.1.flags.is_empty() && before[index].face == 0 && push < LEAST_PUSH;
        let grazes = is_sliver
            || own.1.overlap.max(other.1.overlap) < 4.0 * ROUNDING * size && !(own.1.flags | other.1.flags).is_empty();
        if !agrees(own) && (grazes || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(nudged).any(agrees)) {
            judge.excuse();
            is_exact = false;
        } else {
            let (a, b) = own.0.ids(&cpu.poses);
            judge.weigh(a, Some(b), &readings(own));
        }
    }
    // A borderline contact may be a strike on one back end alone.
    if is_exact && judge.model.notes_strikes && judge.difference.is_none() {
        strikes(cpu, gpu, judge)?;
    }
    // The sphere kernel has already moved the bodies, so there the CPU goes on from the GPU's contacts.
    if pass == "spheres" {
        cpu.contacts[..count].copy_from_slice(&contacts);
    }
    gpu.write(buffers::PAIRS, 0, &cpu.pairs)?;
    gpu.write(buffers::CONTACTS, 0, &cpu.contacts[..count])?;
    gpu.write(buffers::EARLIER, 0, &cpu.earlier[..count])?;
    gpu.write(buffers::DETAILS, 0, &cpu.details[..detailed])
}

fn contact_readings(both: [Record; 2], size: f32) -> Vec<Reading> {
    let most = |value: &dyn Fn(&Record) -> f32| value(&both[0]).abs().max(value(&both[1]).abs());
    let slack = ROUNDING * size;
    let depth = most(&|record| record.1.overlap).max(slack);
    let share = FORCE_TOLERANCE + slack / depth;
    // What the normal force would be if its parts did not cancel. Where one body has passed through another the forces
    // on its faces do too, and only the energy tells how large they are.
    let gross = most(&|(pair, contact, detail)| {
        (pair.elastic + contact.viscous.abs() + contact.friction.length() + detail.trial.abs()).max(pair.energy / depth)
    });
    let force = share * gross + slack * most(&|record| record.2.relief);
    // The dashpot in the relief goes as up to the cube of the impact speed over the elastic force. Each of those is a small
    // difference of large numbers, and is judged by itself.
    let apart =
        |value: &dyn Fn(&Record) -> f32| (value(&both[0]) - value(&both[1])).abs() / most(value).max(f32::MIN_POSITIVE);
    let inherited = apart(&|record| record.0.impact_speed.abs()) + apart(&|record| record.0.elastic);
    let torque = |(_, contact, detail): Record| {
        contact.lever_a.cross(contact.normal * contact.normal_force + contact.friction)
            + detail.elastic_couple
            + detail.damping_couple
            + detail.friction_couple
    };
    vec![
        Reading::scalar("the contact's flags", both.map(|record| record.1.flags.bits()), 0.0),
        Reading::scalar("the face", both.map(|record| record.0.face), 0.0),
        Reading::scalar("the overlap", both.map(|record| record.1.overlap), 2.0 * share * depth),
        Reading::vector("the normal force", both.map(|record| record.1.normal * record.1.normal_force), force),
        Reading::vector("the friction", both.map(|record| record.1.friction), force),
        Reading::vector("the torque", both.map(torque), force * size),
        Reading::vector("the line of centres", both.map(|record| record.1.lever_a - record.1.lever_b), 2.0 * slack),
        Reading::scalar("the elastic force", both.map(|record| record.0.elastic), force),
        Reading::scalar("the viscous force", both.map(|record| record.1.viscous), force),
        Reading::vector("the stored friction", both.map(|record| record.0.friction), force),
        Reading::vector("the stored couple", both.map(|record| record.0.couple), force * size.max(1.0)),
        Reading::scalar(
            "the impact speed",
            both.map(|record| record.0.impact_speed.abs()),
            SPEED_SLACK + share * most(&|record| record.0.impact_speed),
        ),
        Reading::scalar(
            "the resistance",
            both.map(|record| record.0.resistance),
            share * most(&|record| record.0.resistance),
        ),
        Reading::scalar("the grip", both.map(|record| record.2.grip), 2.0 * force),
        Reading::scalar("the permanent set", both.map(|record| record.0.permanent_set), share * depth * size),
        Reading::scalar("the elastic energy", both.map(|record| record.0.energy), 2.0 * force * depth),
        // A contact never pulls, so it does not matter how far this is below zero.
        Reading::scalar("the trial force", both.map(|record| record.2.trial.max(0.0)), force),
        Reading::scalar("the buckling force", both.map(|record| record.2.buckling), force),
        Reading::scalar(
            "the relief",
            both.map(|record| record.2.relief),
            (4.0 * share + 3.0 * inherited) * most(&|record| record.2.relief),
        ),
        Reading::scalar("the work", both.map(|record| record.2.crush_work + record.2.set_work), 2.0 * force * depth),
    ]
}

fn crush(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    if !gpu.run_pass("crush")? {
        return Ok(());
    }
    cpu.crush();
    judge.begin("crush", "the state exactly; the loss to 0.1%, plus 4 roundings of the size; the air lost to 1%");
    let crushes: Vec<Crush> = gpu.read(buffers::CRUSHES, cpu.crushes.len())?;
    for ((pose, own), other) in cpu.poses.iter().zip(&cpu.crushes).zip(crushes) {
        let tolerance = FORCE_TOLERANCE * own.loss.length() + ROUNDING * pose.half.length();
        let state = Reading::scalar("the state", [own.state, other.state].map(|state| (state & STATE).bits()), 0.0);
        let [before, own_air, other_air] =
            [pose.flags, own.state, other.state].map(|flags| flags.bits() >> VENTED_SHIFT);
        let air = Reading::scalar(
            "the air that it has lost",
            [own_air, other_air],
            AIR_SLACK + 0.01 * own_air.abs_diff(before) as f32,
        );
        judge.weigh(
            pose.id,
            None,
            &[state, air, Reading::vector("the loss of size", [own.loss, other.loss], tolerance)],
        );
    }
    gpu.write(buffers::CRUSHES, 0, &cpu.crushes)
}

/// The force and torque in some rows of links if none cancelled: the scale of the rounding in their sum.
fn gross_load(cpu: &Cpu, rows: (u32, u32)) -> (f32, f32) {
    let links = links_in(&cpu.row_starts, &cpu.links, rows);
    let contacts = links.iter().map(|link| &cpu.contacts[link.index()]).filter(|contact| !contact.flags.is_empty());
    contacts.fold((0.0, 0.0), |(force, torque), contact| {
        let size = contact.normal_force + contact.viscous.abs() + contact.friction.length();
        (force + size, torque + size * (contact.lever_a.length() + contact.lever_b.length()))
    })
}

fn gather(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    if !gpu.run_pass("gather")? {
        return Ok(());
    }
    cpu.gather();
    judge.begin("gather", "0.001% of the forces summed; the rider's chains to 0.1%, plus 0.001");
    for ((id, chains), other) in judge.scene.rider_ids().zip(&cpu.chains).zip(gpu.next_samples()?) {
        judge.weigh(id, None, &chain_readings([chains.complete(Sample::default()), other]));
    }
    let (contact_loads, model) = (gpu.read(buffers::CONTACT_LOADS, cpu.contact_loads.len())?, judge.model.clone());
    for pose in &cpu.poses {
        let body_type = &model.body_types[pose.body_type as usize];
        for chunk in body_type.first_chunk..body_type.first_chunk + body_type.chunks {
            let both = [cpu.contact_loads[chunk as usize], contact_loads[chunk as usize]];
            let (force, torque) = gross_load(cpu, (model.setup.bodies + chunk, 1));
            let force = Reading::vector("the force", both.map(|load| load.force), STATE_TOLERANCE * force);
            judge.weigh(
                pose.id,
                None,
                &[force, Reading::vector("the torque", both.map(|load| load.torque), STATE_TOLERANCE * torque)],
            );
        }
    }
    gpu.write(buffers::CONTACT_LOADS, 0, &cpu.contact_loads)
}

fn chain_readings(both: [Sample; 2]) -> [Reading; 4] {
    let reading = |name, values: [f32; 2]| Reading::scalar(name, values, FORCE_TOLERANCE * (values[0].abs() + 1.0));
    [
        Reading::scalar("what it bears on", both.map(|sample| sample.flags.bits()), 0.0),
        reading("the impact speed", both.map(|sample| sample.impact_speed)),
        reading("the braking", both.map(|sample| sample.braking)),
        reading("the compression", both.map(|sample| sample.compression)),
    ]
}

fn forces(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    if !gpu.run_pass("forces")? {
        return Ok(());
    }
    cpu.forces();
    judge.begin("forces", "0.1% of the greatest acceleration that they give any body, plus 1 mm/s2");
    let (loads, model) = (gpu.read(buffers::LOADS, cpu.loads.len())?, judge.model.clone());
    let bodies = || {
        cpu.poses
            .iter()
            .zip(&cpu.loads)
            .map(|(pose, applied)| (pose, &model.body_types[pose.body_type as usize], applied))
    };
    let greatest =
        bodies().map(|(_, body_type, applied)| applied.force.length() * body_type.inverse_mass).fold(0.0, f32::max);
    let pressing = cpu.loads.iter().map(|applied| applied.pressing().length()).fold(1.0, f32::max);
    let wind = judge.scene.forces.air.as_ref().map_or(0.0, |air| glam::DVec3::from(air.wind).length() as f32);
    for ((pose, body_type, own), other) in bodies().zip(&loads) {
        let turning = FORCE_TOLERANCE * (own.torque.length() + (greatest + 1.0) * body_type.mass * pose.half.length());
        let (both, tolerance) = ([own, other], FORCE_TOLERANCE * (greatest + 1.0) * body_type.mass);
        let readings = [
            Reading::vector("the force", both.map(|applied| applied.force), tolerance),
            Reading::vector("the force that supplies", both.map(|applied| applied.input_force), tolerance),
            Reading::vector("the force that is felt", both.map(Load::felt), tolerance),
            Reading::vector("the drag", both.map(|applied| applied.drag_force), tolerance),
            Reading::vector("the damping", both.map(|applied| applied.damping_force), tolerance),
            Reading::vector("the torque", both.map(|applied| applied.torque), turning),
            Reading::vector(
                "the torque that is booked",
                both.map(|applied| applied.input_torque - applied.drag_torque),
                turning,
            ),
            Reading::vector("the load on its faces", both.map(Load::pressing), FORCE_TOLERANCE * pressing),
            Reading::scalar("the wind's power", both.map(|applied| applied.passed_power), tolerance * wind),
        ];
        judge.weigh(pose.id, None, &readings);
    }
    gpu.write(buffers::LOADS, 0, &cpu.loads)
}

fn integrate(cpu: &mut Cpu, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    gpu.run_pass("integrate")?;
    let (before, totals_before) = (cpu.motions.clone(), cpu.state().spent);
    cpu.integrate();
    judge.begin("integrate", "0.001% of each value and of what the step adds to it");
    let (model, state) = (judge.model.clone(), gpu.state()?);
    let (dt, unit) = (model.world.time_step, model.setup.unit);
    for (slot, old) in before.iter().enumerate() {
        let (poses, motions) = ([cpu.poses[slot], state.poses[slot]], [cpu.motions[slot], state.motions[slot]]);
        let body_type = &model.body_types[poses[0].body_type as usize];
        let (force, torque) = gross_load(cpu, body_type.rows(slot as u32, &model.setup));
        let force =
            force + cpu.loads.get(slot).map_or(0.0, |applied| applied.force.length() + applied.damping_force.length());
        let torque = torque + cpu.loads.get(slot).map_or(0.0, |applied| applied.torque.length());
        let speed = old.velocity.length() + (force * body_type.inverse_mass + model.world.gravity.length()) * dt;
        let momentum = old.momentum.length() + torque * dt;
        let spin = momentum * body_type.inverse_inertia.max_element();
        // A fold may leave a whole quantum with the body on one back end, and move it on the other.
        let fold = if cpu.step.is_multiple_of(FOLD_STEPS) { 2.0 * model.world.quantum } else { 0.0 };
        let work = old.spent.length() + motions[0].spent.length() + (force * speed + torque * spin) * dt;
        let within = |scale: f32| STATE_TOLERANCE * scale;
        let readings = [
            Reading::scalar("the flags", poses.map(|pose| pose.flags.bits()), 0.0),
            Reading::vector("the velocity", motions.map(|motion| motion.velocity), within(speed)),
            Reading::precise("the position", poses.map(|pose| pose.position(unit)), within(speed * dt + unit)),
            Reading::vector("the angular momentum", motions.map(|motion| motion.momentum), within(momentum)),
            Reading::vector("the spin", motions.map(|motion| motion.spin), within(spin)),
            Reading::vector("the orientation", poses.map(|pose| pose.orientation * Vec3::X), within(0.1 + spin * dt)),
            Reading::vector("the orientation", poses.map(|pose| pose.orientation * Vec3::Y), within(0.1 + spin * dt)),
            Reading::vector("the half-size", poses.map(|pose| pose.half), ROUNDING * poses[0].half.length()),
            Reading::vector("the energy spent", motions.map(|motion| motion.spent), within(work) + fold),
            Reading::scalar("the peak force", motions.map(|motion| motion.peak_force), within(force)),
            Reading::scalar("the greatest overlap", motions.map(|motion| motion.max_overlap), 0.0),
        ];
        judge.weigh(poses[0].id, None, &readings);
        if body_type.is(TRACKED) {
            let both = [&cpu.strikes, &state.strikes].map(|strikes| strikes.gauges[poses[0].body_type as usize]);
            let impulses = both.map(|gauge| gauge.sums(cpu.step)[0]);
            let readings = [
                Reading::vector("the force of its contacts", both.map(|gauge| gauge.force), within(force)),
                Reading::vector("their torque", both.map(|gauge| gauge.torque), within(torque)),
                Reading::precise("their sum over the steps", impulses, within(force + impulses[0].length() as f32)),
            ];
            judge.weigh(poses[0].id, None, &readings);
        }
    }
    // Each body's work may round the other way, and its parts may cancel.
    let totals =
        [cpu.state().spent, state.spent].map(|spent| [3, 4].map(|term| (spent[term] - totals_before[term]) as f64));
    let gross = |(applied, motion): (&Load, &Motion)| {
        let power = (applied.drag_force.length() + applied.input_force.length()) * motion.velocity.length()
            + applied.passed_power.abs()
            + (applied.drag_torque.length() + applied.input_torque.length()) * motion.spin.length();
        1.0 + FORCE_TOLERANCE * power * dt * FINE_QUANTA / model.world.quantum
    };
    let tolerance: f32 = cpu.loads.iter().zip(&cpu.motions).map(gross).sum();
    if let Some(term) = (0..2).find(|term| (totals[0][*term] - totals[1][*term]).abs() > tolerance.into()) {
        judge.fail(0, None, &format!("the step's {} differs, in sum over all bodies", ["drag", "input"][term]));
    }
    Ok(())
}

/// Whole steps, in which differences may grow. This catches what is wrong between the passes.
fn window(state: &State, gpu: &mut Gpu, judge: &mut Judge) -> Result<()> {
    let model = judge.model.clone();
    let mut cpu = Cpu::new(model.clone(), state.clone());
    cpu.advance_to(state.step + WINDOW_STEPS);
    gpu.restore(judge.model.clone(), state)?;
    gpu.advance_to(state.step + WINDOW_STEPS)?;
    judge.begin("window", "after 16 steps, 1% of the scene's greatest speed, and of the distance covered at it");
    let mut ends = [cpu.state(), gpu.state()?];
    ends.iter_mut().for_each(|end| catch_up(&model, end, 0..state.poses.len()));
    let (dt, span) = (model.world.time_step, model.world.time_step * WINDOW_STEPS as f32);
    let fastest =
        state.motions.iter().chain(&ends[0].motions).map(|motion| motion.velocity.length()).fold(0.0, f32::max);
    for (slot, pose) in ends[0].poses.iter().enumerate() {
        // A body at rest still jitters by the rounding of its contacts' depths.
        let jitter = ROUNDING * pose.half.length() / dt;
        let speed = 0.01 * (fastest + model.world.gravity.length() * span) + jitter;
        let mut readings = vec![
            Reading::scalar("the step", ends.each_ref().map(|end| end.step), 0.0),
            Reading::vector("the velocity", ends.each_ref().map(|end| end.motions[slot].velocity), speed),
            Reading::precise(
                "the position",
                ends.each_ref().map(|end| end.poses[slot].position(model.setup.unit)),
                speed * span,
            ),
        ];
        if let Some(body) = model.world.rider_body(pose.id, &model.setup) {
            let gained = |trace: &[Sample]| {
                trace
                    .iter()
                    .skip(body)
                    .step_by(model.setup.rider_bodies as usize)
                    .map(|sample| sample.acceleration * dt)
                    .sum::<Vec3>()
            };
            let both = [gained(&cpu.trace), gained(&gpu.traces[0])];
            readings.push(Reading::vector("the sum of its trace", both, 0.01 * (both[0].length() + speed) + jitter));
        }
        judge.weigh(pose.id, None, &readings);
    }
    Ok(())
}
