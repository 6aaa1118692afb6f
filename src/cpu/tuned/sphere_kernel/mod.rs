//! A scene of spheres alone, with linear contacts, in one pass and with no records of pairs.
//!
//! Two spheres' forces cost less to work out than to store and fetch. So each body works out all its own contacts, with
//! its own copy of their history, and moves at once into a second array. Both copies get the same bits, negated.

mod ahead;
mod forces;
mod step;

use super::Bodies;
use super::list::{Neighbours, Watch};
use super::moved::{Findings, Moved};
use crate::cpu::integrate::Rooms;
use crate::lanes::*;
use crate::model::constants::{NONE, PoseFlags};
use crate::model::layout::{Bounds, BoundsLanes, Contact, Motions, Pair, Poses};
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

// In a partner's word, above its slot. A lane with no partner holds its own slot.
const IS_B: u32 = 1 << 31;
const TOUCHES: u32 = 1 << 30;
const PRESENT: u32 = 1 << 29;
const SLOT: u32 = PRESENT - 1;

/// `SphereKernel`, for any width of register.
pub(super) trait AnySphereKernel: Send + Sync {
    /// The bodies' records and the history are up to date only after a step that `halts`.
    fn step(&mut self, bodies: &mut Bodies, halts: bool) -> Findings;
    /// If it gives false, the bodies' records are up to date.
    fn search(&mut self, bodies: &mut Bodies) -> bool;
    /// After a halt, takes a body afresh from its records.
    fn reload(&mut self, bodies: &Bodies, slot: usize);
    fn has_contact(&self) -> bool;
    fn bytes(&self) -> usize;
    /// The pairs that touch. Those with the ground come first, and each of them has a contact with its force.
    fn touching(&self) -> (Vec<Pair>, Vec<Contact>);
}

/// What a sphere's partners read of it: one cache line.
#[repr(C, align(64))]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Sphere {
    cell: IVec3,
    body_type: u32,
    offset: Vec3,
    flags: PoseFlags,
    velocity: Vec3,
    spare_0: u32,
    spin: Vec3,
    spare_1: u32,
}

#[derive(Clone, Copy)]
struct Published<S: Simd> {
    cell: Cells<S>,
    body_type: Words<S>,
    offset: Vectors<S>,
    flags: FlagSets<S, PoseFlags>,
    velocity: Vectors<S>,
    spin: Vectors<S>,
}

compound!(Sphere as Published { cell, body_type, offset, flags, velocity, spin });

/// One partner of each of a block's bodies. The history is as if the body were a.
#[derive(Clone, Copy)]
struct NeighbourSlot<S: Simd> {
    partners: Words<S>,
    friction: Vectors<S>,
}

/// The rest of a neighbour slot's history. Where nothing sleeps, it is written only at a halt.
#[derive(Clone, Copy)]
struct Extra<S: Simd> {
    elastic: Floats<S>,
    energy: Floats<S>,
}

choice!(NeighbourSlot { partners, friction });
choice!(Extra { elastic, energy });

/// The contacts with the ground, and their forces on it.
#[derive(Clone)]
struct Floor<S: Simd> {
    neighbour: NeighbourSlot<S>,
    extra: Extra<S>,
    force: Vectors<S>,
}

/// A body in each lane, and its partners in the order of ids.
struct Block<S: Simd> {
    pose: Poses<S>,
    motion: Motions<S>,
    room: Rooms<S>,
    neighbours: Vec<NeighbourSlot<S>>,
    extras: Vec<Extra<S>>,
    floor: Option<Box<Floor<S>>>,
}

pub(super) struct SphereKernel<S: Simd> {
    blocks: Vec<Block<S>>,
    /// With no partners and no history.
    blank: Floor<S>,
    spheres: Vec<Sphere>,
    next_spheres: Vec<Sphere>,
    /// The pairs added since the bodies were sorted.
    added: usize,
}

/// One lane of a neighbour slot and its extra.
#[derive(Clone, Copy, Default)]
struct Entry {
    partner: u32,
    friction: Vec3,
    elastic: f32,
    energy: f32,
}

impl Entry {
    fn get<S: Simd>(neighbour: &NeighbourSlot<S>, extra: &Extra<S>, lane: usize) -> Self {
        let friction = neighbour.friction.lane(neighbour.partners.simd, lane);
        Self { partner: neighbour.partners[lane], friction, elastic: extra.elastic[lane], energy: extra.energy[lane] }
    }

    fn put<S: Simd>(self, neighbour: &mut NeighbourSlot<S>, extra: &mut Extra<S>, lane: usize) {
        (neighbour.partners[lane], extra.elastic[lane], extra.energy[lane]) = (self.partner, self.elastic, self.energy);
        neighbour.friction.set_lane(neighbour.partners.simd, lane, &self.friction);
    }

    fn pair(self, a: u32, b: u32) -> Pair {
        let Self { friction, elastic, energy, .. } = self;
        Pair { friction, elastic, energy, face: 1, ..Pair::apart(a, b) }
    }
}

impl<S: Simd> Block<S> {
    fn partners(&self, lane: usize) -> impl Iterator<Item = u32> {
        self.neighbours
            .iter()
            .map(move |neighbour| neighbour.partners[lane])
            .take_while(|partner| partner & PRESENT != 0)
    }

    /// Puts `entry` in a lane of each neighbour slot in turn, and goes on with what was there.
    fn shift(&mut self, lane: usize, neighbours: impl Iterator<Item = usize>, mut entry: Entry) {
        for at in neighbours {
            let displaced = Entry::get(&self.neighbours[at], &self.extras[at], lane);
            std::mem::replace(&mut entry, displaced).put(&mut self.neighbours[at], &mut self.extras[at], lane);
        }
    }
}

fn place<S: Simd>(slot: u32) -> (usize, usize) {
    (slot as usize / S::LANES, slot as usize % S::LANES)
}

impl<S: Simd> SphereKernel<S> {
    pub(super) fn new(simd: S, bodies: &Bodies, watches: &[Watch], history: impl Iterator<Item = Pair>) -> Self {
        let (bounds, blocks) = (&bodies.bounds, bodies.bounds.len().div_ceil(S::LANES));
        let (zero, force) = (splat(simd, 0.0), Vec3::ZERO.widened(simd));
        let (neighbour, extra) =
            (NeighbourSlot { partners: zero.words(), friction: force }, Extra { elastic: zero, energy: zero });
        let block = |index: usize| {
            let (pose, motion, room) = vectorised!(simd => Block::fetch(simd, bodies, index));
            Block { pose, motion, room, neighbours: Vec::new(), extras: Vec::new(), floor: None }
        };
        let mut spheres = Self {
            blocks: (0..blocks).map(block).collect(),
            blank: Floor { neighbour, extra, force },
            spheres: vec![Sphere::default(); blocks * S::LANES],
            next_spheres: vec![Sphere::default(); blocks * S::LANES],
            added: 0,
        };
        for (block, published) in spheres.blocks.iter().zip(spheres.spheres.chunks_mut(S::LANES)) {
            vectorised!(simd => block.publish(published));
        }
        // With their room made in order, the neighbour slots of all the blocks lie in one run of memory.
        let mut counts = vec![0_u32; blocks * S::LANES];
        let between_bodies = watches.iter().filter(|watch| (watch.b as usize) < bounds.len());
        between_bodies.flat_map(|watch| [watch.a, watch.b]).for_each(|slot| counts[slot as usize] += 1);
        for (block, counts) in spheres.blocks.iter_mut().zip(counts.chunks(S::LANES)) {
            block.neighbours.reserve_exact(counts.iter().copied().max().unwrap_or(0) as usize);
        }
        watches.iter().for_each(|watch| spheres.add(*watch, bounds));
        history.for_each(|pair| spheres.remember(&pair));
        Self { added: 0, ..spheres }
    }

    /// Brings the bodies' records up to date.
    fn store(&self, bodies: &mut Bodies) {
        let simd = self.blank.force.x.simd;
        let Bodies { model, poses, motions, bounds, .. } = bodies;
        let mut all = Moved { model, step: 0, first: 0, poses, motions, bounds, findings: Findings::default() };
        for (index, block) in self.blocks.iter().enumerate() {
            let picks = &step::block_picks::<S>(index * S::LANES, bounds.len()).0;
            vectorised!(simd => all.store(&block.pose, &block.motion, picks));
        }
    }

    fn remember(&mut self, pair: &Pair) {
        let Pair { a, b, elastic, energy, .. } = *pair;
        for (slot, other, sign) in [(a, b, 1.0), (b, a, -1.0)].into_iter().filter(|end| end.0 != NONE) {
            let (block, lane) = (&mut self.blocks[place::<S>(slot).0], place::<S>(slot).1);
            let at = block.partners(lane).position(|partner| partner & SLOT == other);
            let (neighbour, extra) = match (at, &mut block.floor) {
                (Some(at), _) => (&mut block.neighbours[at], &mut block.extras[at]),
                (None, Some(floor)) if other == NONE => (&mut floor.neighbour, &mut floor.extra),
                _ => continue,
            };
            let friction = pair.friction * sign;
            Entry { partner: neighbour.partners[lane] | TOUCHES, friction, elastic, energy }
                .put(neighbour, extra, lane);
        }
    }
}

impl<S: Simd> AnySphereKernel for SphereKernel<S> {
    fn step(&mut self, bodies: &mut Bodies, halts: bool) -> Findings {
        let findings = self.advance(bodies, halts);
        if findings.outcome.fault.is_some() {
            self.store(bodies);
        }
        findings
    }

    fn search(&mut self, bodies: &mut Bodies) -> bool {
        let (simd, escaped) = (self.blank.force.x.simd, bodies.escaped.clone());
        if bodies.search_escaped(self) {
            for index in escaped.into_iter().map(|slot| place::<S>(slot).0) {
                let picks = &step::block_picks::<S>(index * S::LANES, bodies.bounds.len()).0;
                self.blocks[index].room =
                    vectorised!(simd => Rooms::of(&BoundsLanes::read(simd, &bodies.bounds, picks)));
            }
            return true;
        }
        self.store(bodies);
        false
    }

    fn reload(&mut self, bodies: &Bodies, slot: usize) {
        let (simd, index) = (self.blank.force.x.simd, slot / S::LANES);
        let block = &mut self.blocks[index];
        vectorised!(simd => {
            (block.pose, block.motion, block.room) = Block::fetch(simd, bodies, index);
            block.publish(&mut self.spheres[index * S::LANES..]);
        });
    }

    fn bytes(&self) -> usize {
        let neighbours: usize =
            self.blocks.iter().map(|block| block.neighbours.len() + usize::from(block.floor.is_some())).sum();
        size_of_val(&self.blocks[..])
            + 2 * size_of_val(&self.spheres[..])
            + neighbours * size_of::<(NeighbourSlot<S>, Extra<S>)>()
    }

    fn has_contact(&self) -> bool {
        let floors = self.blocks.iter().flat_map(|block| &block.floor).map(|floor| &floor.neighbour);
        let mut neighbours = floors.chain(self.blocks.iter().flat_map(|block| &block.neighbours));
        neighbours.any(|neighbour| neighbour.partners.iter().any(|partner| partner & TOUCHES != 0))
    }

    fn touching(&self) -> (Vec<Pair>, Vec<Contact>) {
        let (mut on_ground, mut contacts, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for slot in 0..(self.blocks.len() * S::LANES) as u32 {
            let (block, lane) = (&self.blocks[place::<S>(slot).0], place::<S>(slot).1);
            if let Some(floor) = block.floor.as_ref().filter(|floor| floor.neighbour.partners[lane] & TOUCHES != 0) {
                on_ground.push(Entry::get(&floor.neighbour, &floor.extra, lane).pair(slot, NONE));
                contacts.push(Contact { friction: floor.force.lane(floor.force.x.simd, lane), ..Contact::default() });
            }
            for (at, partner) in block.partners(lane).enumerate().filter(|entry| entry.1 & (TOUCHES | IS_B) == TOUCHES)
            {
                others.push(Entry::get(&block.neighbours[at], &block.extras[at], lane).pair(slot, partner & SLOT));
            }
        }
        on_ground.append(&mut others);
        (on_ground, contacts)
    }
}

impl<S: Simd> Neighbours for SphereKernel<S> {
    fn are_listed(&self, slot: u32, other: u32, _: &[Bounds]) -> bool {
        let (block, lane) = (&self.blocks[place::<S>(slot).0], place::<S>(slot).1);
        match other {
            NONE => block.floor.as_ref().is_some_and(|floor| floor.neighbour.partners[lane] & PRESENT != 0),
            _ => block.partners(lane).any(|partner| partner & SLOT == other),
        }
    }

    /// A block keeps its floor until the bodies are sorted again.
    fn idle_partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        let partners = self.blocks[place::<S>(slot).0].partners(place::<S>(slot).1);
        partners.filter(|partner| partner & TOUCHES == 0).map(|partner| partner & SLOT)
    }

    fn takes(&self, more: usize) -> bool {
        self.added + more <= 4 * self.spheres.len() + 4096
    }

    fn add(&mut self, Watch { a, b, .. }: Watch, bounds: &[Bounds]) {
        if b as usize == bounds.len() {
            self.blocks[place::<S>(a).0].floor.get_or_insert_with(|| Box::new(self.blank.clone())).neighbour.partners
                [place::<S>(a).1] = PRESENT;
            return;
        }
        for (slot, other, side) in [(a, b, 0), (b, a, IS_B)] {
            let ((index, lane), id) = (place::<S>(slot), |slot: u32| bounds[slot as usize].id);
            let block = &mut self.blocks[index];
            let length = block.partners(lane).count();
            if length == block.neighbours.len() {
                let mut neighbour = self.blank.neighbour;
                (index * S::LANES..)
                    .zip(&mut *neighbour.partners)
                    .for_each(|(slot, own)| *own = slot.min(bounds.len() - 1) as u32);
                block.neighbours.push(neighbour);
                block.extras.push(self.blank.extra);
            }
            let at = block.partners(lane).take_while(|partner| id(partner & SLOT) < id(other)).count();
            block.shift(lane, at..=length, Entry { partner: other | side | PRESENT, ..Entry::default() });
        }
        self.added += 1;
    }

    fn remove(&mut self, slot: u32, other: u32, _: &[Bounds]) {
        for (slot, other) in [(slot, other), (other, slot)] {
            let (block, lane) = (&mut self.blocks[place::<S>(slot).0], place::<S>(slot).1);
            let Some(at) = block.partners(lane).position(|partner| partner & SLOT == other) else { return };
            block.shift(lane, (at..block.neighbours.len()).rev(), Entry { partner: slot, ..Entry::default() });
            if block
                .neighbours
                .pop_if(|neighbour| neighbour.partners.iter().all(|partner| partner & PRESENT == 0))
                .is_some()
            {
                block.extras.pop();
            }
        }
    }
}
