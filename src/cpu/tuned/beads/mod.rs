//! A scene of spheres alone, in one pass and with no records of pairs.
//!
//! Two spheres' forces cost less to work out than to store and fetch. So each body works out all its own contacts, with
//! its own copy of their history, and moves at once into a second array. Both copies get the same bits, negated.

mod step;

use super::lanes::LANES;
use super::search::Neighbours;
use super::{Bodies, list::Watch};
use crate::model::constants::NONE;
use crate::model::layout::{Bounds, Contact, Motion, Pair, Pose};
use glam::Vec3;

// In a partner's word, above its slot. A lane with no partner holds its own slot.
const IS_B: u32 = 1 << 31;
const TOUCHES: u32 = 1 << 30;
const PRESENT: u32 = 1 << 29;
const SLOT: u32 = PRESENT - 1;

type Column = [f32; LANES];

/// One partner of each of a block's bodies. The history is as if the body were a.
#[derive(Clone, Copy, Default)]
struct Rung {
    partners: [u32; LANES],
    friction: [Column; 3],
}

/// The rest of a rung's history. A scene with linear contacts, no rolling and no sleep reads it only when it halts.
#[derive(Clone, Copy, Default)]
struct Extra {
    couple: [Column; 3],
    elastic: Column,
    energy: Column,
}

/// The contacts with the ground, and their forces on it.
#[derive(Clone, Default)]
struct Floor {
    rung: Rung,
    extra: Extra,
    force: [Column; 3],
}

/// Eight bodies' partners, in the order of ids.
#[derive(Clone, Default)]
struct Block {
    rungs: Vec<Rung>,
    extras: Vec<Extra>,
    floor: Option<Box<Floor>>,
}

pub(super) struct Beads {
    blocks: Vec<Block>,
    next_poses: Vec<Pose>,
    next_motions: Vec<Motion>,
    /// The pairs added since the bodies were sorted.
    added: usize,
}

/// One lane of a rung and its extra.
#[derive(Clone, Copy, Default)]
struct Entry {
    partner: u32,
    friction: Vec3,
    couple: Vec3,
    elastic: f32,
    energy: f32,
}

fn vector(columns: &[Column; 3], lane: usize) -> Vec3 {
    columns.map(|column| column[lane]).into()
}

impl Entry {
    fn get(rung: &Rung, extra: &Extra, lane: usize) -> Self {
        let (friction, couple) = (vector(&rung.friction, lane), vector(&extra.couple, lane));
        Self { partner: rung.partners[lane], friction, couple, elastic: extra.elastic[lane], energy: extra.energy[lane] }
    }

    fn put(self, rung: &mut Rung, extra: &mut Extra, lane: usize) {
        (rung.partners[lane], extra.elastic[lane], extra.energy[lane]) = (self.partner, self.elastic, self.energy);
        for axis in 0..3 {
            (rung.friction[axis][lane], extra.couple[axis][lane]) = (self.friction[axis], self.couple[axis]);
        }
    }

    fn pair(self, a: u32, b: u32) -> Pair {
        let Self { friction, couple, elastic, energy, .. } = self;
        Pair { friction, elastic, couple, energy, face: 1, ..Pair::apart(a, b) }
    }
}

impl Block {
    fn partners(&self, lane: usize) -> impl Iterator<Item = u32> {
        self.rungs.iter().map(move |rung| rung.partners[lane]).take_while(|partner| partner & PRESENT != 0)
    }

    /// Puts `entry` in a lane of each rung in turn, and goes on with what was there.
    fn shift(&mut self, lane: usize, rungs: impl Iterator<Item = usize>, mut entry: Entry) {
        for at in rungs {
            let displaced = Entry::get(&self.rungs[at], &self.extras[at], lane);
            std::mem::replace(&mut entry, displaced).put(&mut self.rungs[at], &mut self.extras[at], lane);
        }
    }
}

fn place(slot: u32) -> (usize, usize) {
    (slot as usize / LANES, slot as usize % LANES)
}

impl Beads {
    pub(super) fn new(bodies: &Bodies, watches: &[Watch], history: impl Iterator<Item = Pair>) -> Self {
        let (bounds, blocks) = (&bodies.bounds, bodies.bounds.len().div_ceil(LANES));
        let mut beads = Self {
            blocks: vec![Block::default(); blocks],
            next_poses: bodies.poses.clone(),
            next_motions: bodies.motions.clone(),
            added: 0,
        };
        // With their room made in order, the rungs of all the blocks lie in one run of memory.
        let mut counts = vec![0_u32; blocks * LANES];
        let between_bodies = watches.iter().filter(|watch| (watch.b as usize) < bounds.len());
        between_bodies.flat_map(|watch| [watch.a, watch.b]).for_each(|slot| counts[slot as usize] += 1);
        for (block, counts) in beads.blocks.iter_mut().zip(counts.chunks(LANES)) {
            block.rungs.reserve_exact(counts.iter().copied().max().unwrap_or(0) as usize);
        }
        watches.iter().for_each(|watch| beads.add(*watch, bounds));
        history.for_each(|pair| beads.remember(&pair));
        Self { added: 0, ..beads }
    }

    fn remember(&mut self, pair: &Pair) {
        let Pair { a, b, elastic, energy, .. } = *pair;
        for (slot, other, sign) in [(a, b, 1.0), (b, a, -1.0)].into_iter().filter(|end| end.0 != NONE) {
            let (block, lane) = (&mut self.blocks[place(slot).0], place(slot).1);
            let at = block.partners(lane).position(|partner| partner & SLOT == other);
            let (rung, extra) = match (at, &mut block.floor) {
                (Some(at), _) => (&mut block.rungs[at], &mut block.extras[at]),
                (None, Some(floor)) if other == NONE => (&mut floor.rung, &mut floor.extra),
                _ => continue,
            };
            let (friction, couple) = (pair.friction * sign, pair.couple * sign);
            Entry { partner: rung.partners[lane] | TOUCHES, friction, couple, elastic, energy }.put(rung, extra, lane);
        }
    }

    pub(super) fn has_contact(&self) -> bool {
        let floors = self.blocks.iter().flat_map(|block| &block.floor).map(|floor| &floor.rung);
        let mut rungs = floors.chain(self.blocks.iter().flat_map(|block| &block.rungs));
        rungs.any(|rung| rung.partners.iter().any(|partner| partner & TOUCHES != 0))
    }

    /// The pairs that touch. Those with the ground come first, and each of them has a contact with its force.
    pub(super) fn touching(&self) -> (Vec<Pair>, Vec<Contact>) {
        let (mut on_ground, mut contacts, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for slot in 0..(self.blocks.len() * LANES) as u32 {
            let (block, lane) = (&self.blocks[place(slot).0], place(slot).1);
            if let Some(floor) = block.floor.as_ref().filter(|floor| floor.rung.partners[lane] & TOUCHES != 0) {
                on_ground.push(Entry::get(&floor.rung, &floor.extra, lane).pair(slot, NONE));
                contacts.push(Contact { friction: vector(&floor.force, lane), ..Contact::default() });
            }
            for (at, partner) in block.partners(lane).enumerate().filter(|entry| entry.1 & (TOUCHES | IS_B) == TOUCHES) {
                others.push(Entry::get(&block.rungs[at], &block.extras[at], lane).pair(slot, partner & SLOT));
            }
        }
        on_ground.append(&mut others);
        (on_ground, contacts)
    }
}

impl Neighbours for Beads {
    fn are_listed(&self, slot: u32, other: u32, _: &[Bounds]) -> bool {
        let (block, lane) = (&self.blocks[place(slot).0], place(slot).1);
        match other {
            NONE => block.floor.as_ref().is_some_and(|floor| floor.rung.partners[lane] & PRESENT != 0),
            _ => block.partners(lane).any(|partner| partner & SLOT == other),
        }
    }

    /// A block keeps its floor until the bodies are sorted again.
    fn idle_partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        let partners = self.blocks[place(slot).0].partners(place(slot).1);
        partners.filter(|partner| partner & TOUCHES == 0).map(|partner| partner & SLOT)
    }

    fn takes(&self, more: usize) -> bool {
        self.added + more <= 4 * self.next_poses.len() + 4096
    }

    fn add(&mut self, Watch { a, b, .. }: Watch, bounds: &[Bounds]) {
        if b as usize == bounds.len() {
            self.blocks[place(a).0].floor.get_or_insert_default().rung.partners[place(a).1] = PRESENT;
            return;
        }
        for (slot, other, side) in [(a, b, 0), (b, a, IS_B)] {
            let ((index, lane), id) = (place(slot), |slot: u32| bounds[slot as usize].id);
            let block = &mut self.blocks[index];
            let length = block.partners(lane).count();
            if length == block.rungs.len() {
                let partners = std::array::from_fn(|lane| (index * LANES + lane).min(bounds.len() - 1) as u32);
                block.rungs.push(Rung { partners, ..Rung::default() });
                block.extras.push(Extra::default());
            }
            let at = block.partners(lane).take_while(|partner| id(partner & SLOT) < id(other)).count();
            block.shift(lane, at..=length, Entry { partner: other | side | PRESENT, ..Entry::default() });
        }
        self.added += 1;
    }

    fn remove(&mut self, slot: u32, other: u32, _: &[Bounds]) {
        for (slot, other) in [(slot, other), (other, slot)] {
            let (block, lane) = (&mut self.blocks[place(slot).0], place(slot).1);
            let Some(at) = block.partners(lane).position(|partner| partner & SLOT == other) else { return };
            block.shift(lane, (at..block.rungs.len()).rev(), Entry { partner: slot, ..Entry::default() });
            if block.rungs.pop_if(|rung| rung.partners.iter().all(|partner| partner & PRESENT == 0)).is_some() {
                block.extras.pop();
            }
        }
    }
}
