//! The list of pairs and each body's links to them, kept so that one pair can be added or dropped.

use super::Listed;
use super::aligned::Aligned;
use super::meshes::MeshWatch;
use crate::cpu::common::contact_load::Records;
use crate::cpu::common::manifold::shape_pair;
use crate::model::constants::{FEW_LINKS, MESH, MESH_CONTACTS, NONE};
use crate::model::layout::{Bounds, Contact, Detail, Link, MeshManifold, Pair, zeroed};
use crate::scenario::Shape;
use bytemuck::{Pod, Zeroable};
use fnv::FnvHashMap;
use rayon::prelude::*;
use std::cmp::Ordering;

/// Far from both zero and any real force.
pub(super) const LEAST_PRESS: f32 = 1e-30;

/// All that a step reads of a pair that has not moved enough to change.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Watch {
    /// The pair's slots. Here the ground has one, after the last body's.
    pub a: u32,
    pub b: u32,
    /// Its records hold until the sum of its bodies' displacement bounds reaches this.
    pub due: u32,
    /// Its pair of shapes; zero if the entry is vacant.
    pub shapes: u8,
    /// As in `Pair`.
    pub child: u8,
    /// What it needed when it was last worked out. Pairs of one class share registers.
    pub class: u16,
}

/// Where a body's links are, and how many there is room for.
#[derive(Clone, Copy, Default)]
struct Row {
    start: u32,
    length: u32,
    room: u32,
}

/// Each body's links, in the order in which the twins sum them.
#[derive(Default)]
pub(super) struct Rows {
    rows: Vec<Row>,
    links: Vec<Link>,
}

/// A large body's links are summed chunk by chunk.
fn order(bounds: &Bounds, link: &Link, partner: u32, child: impl FnOnce() -> u32, pairs: &[Pair]) -> Ordering {
    let chunks =
        if bounds.rows == 1 { Ordering::Equal } else { (link.partner % bounds.rows).cmp(&(partner % bounds.rows)) };
    chunks.then_with(|| link.compare(partner, child, pairs))
}

impl Rows {
    #[inline(always)]
    pub(super) fn of(&self, slot: usize) -> &[Link] {
        let row = self.rows[slot];
        &self.links[row.start as usize..][..row.length as usize]
    }

    /// Where in its row the link to a partner and a child is, or would go.
    fn place(
        &self,
        slot: u32,
        (partner, child): (u32, u32),
        bounds: &[Bounds],
        pairs: &[Pair],
    ) -> Result<usize, usize> {
        self.of(slot as usize).binary_search_by(|link| order(&bounds[slot as usize], link, partner, || child, pairs))
    }

    fn find(&self, slot: u32, (other, child): (u32, u32), bounds: &[Bounds], pairs: &[Pair]) -> Option<Link> {
        let partner = bounds.get(other as usize).map_or(NONE, |other| other.id);
        self.place(slot, (partner, child), bounds, pairs).ok().map(|at| self.of(slot as usize)[at])
    }

    fn insert(&mut self, slot: u32, link: Link, bounds: &[Bounds], pairs: &[Pair]) {
        let (Ok(at) | Err(at)) = self.place(slot, (link.partner, pairs[link.index()].child), bounds, pairs);
        let row = &mut self.rows[slot as usize];
        if row.length == row.room {
            let (old, end) = (row.start as usize, self.links.len());
            (row.start, row.room) = (end as u32, 2 * row.length + 4);
            self.links.extend_from_within(old..old + row.length as usize);
            self.links.resize(end + row.room as usize, Link::default());
        }
        row.length += 1;
        let tail = &mut self.links[row.start as usize..][at..row.length as usize];
        tail.rotate_right(1);
        tail[0] = link;
    }

    fn remove(&mut self, slot: u32, link: Link, bounds: &[Bounds], pairs: &[Pair]) {
        let Ok(at) = self.place(slot, (link.partner, pairs[link.index()].child), bounds, pairs) else { return };
        let row = &mut self.rows[slot as usize];
        self.links[row.start as usize..][at..row.length as usize].rotate_left(1);
        row.length -= 1;
    }
}

#[derive(Default)]
pub(super) struct List {
    pub watches: Vec<Watch>,
    /// At least the force that could buckle a box, and positive, where the pair touches; negative where two sleepers
    /// keep a history without touching; else zero. This array and the next four have room to spare.
    pub presses: Vec<f32>,
    pub pairs: Aligned<Pair>,
    pub earlier: Aligned<Pair>,
    pub contacts: Aligned<Contact>,
    pub details: Aligned<Detail>,
    /// Empty until a body is near a mesh.
    pub manifolds: Aligned<MeshManifold>,
    pub mesh_watches: Vec<MeshWatch>,
    /// Where each of those is, by its two slots.
    mesh_places: FnvHashMap<(u32, u32), usize>,
    pub rows: Rows,
    vacant: Vec<u32>,
    /// The pairs added since the list was in order.
    added: usize,
}

/// `other` is a slot, or NONE for the ground.
pub(super) fn watch(slot: u32, other: u32, child: u32, bounds: &[Bounds]) -> Watch {
    let own = &bounds[slot as usize];
    let Some(partner) = bounds.get(other as usize) else {
        let shapes = shape_pair(own.flags.shape(), Shape::Plane) as u8;
        return Watch { a: slot, b: bounds.len() as u32, shapes, ..Watch::default() };
    };
    let shapes = shape_pair(own.flags.shape(), partner.flags.shape()) as u8;
    let (a, b) = if own.id < partner.id { (slot, other) } else { (other, slot) };
    Watch { a, b, shapes, child: child as u8, ..Watch::default() }
}

impl Watch {
    fn pair(&self, bounds: &[Bounds]) -> Pair {
        Pair {
            child: self.child.into(),
            ..Pair::apart(self.a, if self.b as usize == bounds.len() { NONE } else { self.b })
        }
    }

    /// The slot and link of each end but the ground.
    fn ends(&self, index: usize, bounds: &[Bounds]) -> impl Iterator<Item = (u32, Link)> + use<> {
        let (id_a, id_b) = (bounds[self.a as usize].id, bounds.get(self.b as usize).map_or(NONE, |b| b.id));
        let pair = 2 * index as u32;
        let both = [(self.a, Link { partner: id_b, pair }), (self.b, Link { partner: id_a, pair: pair + 1 })];
        both.into_iter().take(if id_b == NONE { 1 } else { 2 })
    }
}

impl List {
    /// Every pair is due, if the displacement bounds are at zero.
    pub(super) fn new(watches: Vec<Watch>, bounds: &[Bounds], history: impl Iterator<Item = Pair>) -> Self {
        let ends = || watches.iter().enumerate().flat_map(|(index, watch)| watch.ends(index, bounds));
        let (mut rows, mut total) = (vec![Row::default(); bounds.len()], 0);
        ends().for_each(|(slot, _)| rows[slot as usize].room += 1);
        for row in &mut rows {
            (row.start, total) = (total, total + row.room);
        }
        let mut links: Vec<Link> = zeroed(total as usize);
        ends().for_each(|(slot, link)| {
            let row = &mut rows[slot as usize];
            links[(row.start + row.length) as usize] = link;
            row.length += 1;
        });
        let room = watches.len() + watches.len() / 2 + bounds.len() + 1;
        let mut pairs = Aligned::<Pair>::zeroed(room);
        (&mut pairs[..], &watches).into_par_iter().for_each(|(pair, watch)| *pair = watch.pair(bounds));
        for (row, own) in rows.iter().zip(bounds) {
            let row = &mut links[row.start as usize..][..row.length as usize];
            row.sort_unstable_by(|a, b| order(own, a, b.partner, || pairs[b.index()].child, &pairs));
        }
        let (rows, mut presses) = (Rows { rows, links }, zeroed(room));
        for pair in history {
            if let Some(link) = rows.find(pair.a, (pair.b, pair.child), bounds, &pairs) {
                (pairs[link.index()], presses[link.index()]) = (pair, LEAST_PRESS);
            }
        }
        let mut list = Self {
            watches,
            presses,
            pairs,
            earlier: Aligned::zeroed(room),
            contacts: Aligned::zeroed(room),
            details: Aligned::zeroed(room),
            rows,
            vacant: Vec::new(),
            ..Self::default()
        };
        (0..list.watches.len()).for_each(|index| list.note_child(index));
        list
    }

    /// Files a pair under its body and mesh, if it has one.
    fn note_child(&mut self, index: usize) {
        let Watch { a, b, due, child: child @ 1.., .. } = self.watches[index] else { return };
        if self.manifolds.is_empty() {
            self.manifolds = Aligned::zeroed(self.pairs.len());
        }
        let at = *self.mesh_places.entry((a, b)).or_insert(self.mesh_watches.len());
        self.mesh_watches.extend((at == self.mesh_watches.len()).then_some(MeshWatch {
            a,
            b,
            due,
            listed_until: due,
            ..MeshWatch::default()
        }));
        (self.mesh_watches[at].pairs[usize::from(child) - 1], self.manifolds[index]) =
            (index as u32, MeshManifold::default());
    }

    /// The pairs of two bodies.
    fn indices_of(&self, slot: u32, other: u32, bounds: &[Bounds]) -> impl Iterator<Item = usize> {
        let is_mesh = |slot: u32| bounds.get(slot as usize).is_some_and(|own| own.flags.has(MESH));
        let children = if is_mesh(slot) || is_mesh(other) { 1..1 + MESH_CONTACTS } else { 0..1 };
        children
            .map_while(move |child| self.rows.find(slot, (other, child), bounds, &self.pairs))
            .map(|link| link.index())
    }

    fn vacate(&mut self, index: usize, bounds: &[Bounds]) {
        self.watches[index]
            .ends(index, bounds)
            .for_each(|(slot, link)| self.rows.remove(slot, link, bounds, &self.pairs));
        self.watches[index].shapes = 0;
        self.vacant.push(index as u32);
    }

    pub(super) fn records(&self) -> Records<'_> {
        Records { contacts: &self.contacts, details: &self.details }
    }

    pub(super) fn bytes(&self) -> usize {
        let records = size_of::<(Watch, f32, Pair, Pair, Contact, Detail)>();
        self.watches.len() * records + size_of_val(&self.rows.rows[..]) + size_of_val(&self.rows.links[..])
    }

    /// A `Link::pair` whose records are all zero. The last entry is never used.
    #[inline(always)]
    pub(super) fn blank_link(&self) -> u32 {
        2 * (self.pairs.len() as u32 - 1)
    }
}

/// Where the pairs are kept. `other` is a slot, or NONE for the ground.
pub(super) trait Neighbours: Sync {
    fn are_listed(&self, slot: u32, other: u32, bounds: &[Bounds]) -> bool;
    /// Those with which it has no history.
    fn idle_partners(&self, slot: u32) -> impl Iterator<Item = u32>;
    /// Whether this many pairs more would fit, and leave them mostly in order.
    fn takes(&self, more: usize) -> bool;
    fn add(&mut self, watch: Watch, bounds: &[Bounds]);
    /// It may have been removed already.
    fn remove(&mut self, slot: u32, other: u32, bounds: &[Bounds]);
}

impl Neighbours for Listed {
    fn are_listed(&self, slot: u32, other: u32, bounds: &[Bounds]) -> bool {
        self.list.indices_of(slot, other, bounds).next().is_some()
    }

    fn idle_partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        let List { rows, presses, pairs, .. } = &self.list;
        let idle = rows.of(slot as usize).iter().filter(|link| {
            presses[link.index()] == 0.0 && (self.list.mesh_watches.is_empty() || pairs[link.index()].child <= 1)
        });
        idle.map(|link| if link.side() == 0 { pairs[link.index()].b } else { pairs[link.index()].a })
    }

    fn takes(&self, more: usize) -> bool {
        let List { added, pairs, watches, vacant, .. } = &self.list;
        added + more <= pairs.len() / 2 + 4096 && watches.len() + more < pairs.len() + vacant.len()
    }

    fn add(&mut self, mut watch: Watch, bounds: &[Bounds]) {
        watch.due = self.displacement_bounds[watch.a as usize].wrapping_add(self.displacement_bounds[watch.b as usize]);
        let list = &mut self.list;
        let index = list.vacant.pop().map_or(list.watches.len(), |index| index as usize);
        if index == list.watches.len() {
            list.watches.push(watch);
        }
        (list.watches[index], list.pairs[index]) = (watch, watch.pair(bounds));
        watch.ends(index, bounds).for_each(|(slot, link)| list.rows.insert(slot, link, bounds, &list.pairs));
        list.added += 1;
        list.note_child(index);
        for (slot, _) in watch.ends(index, bounds).filter(|end| list.rows.of(end.0 as usize).len() > FEW_LINKS as usize)
        {
            self.judged.insert(slot);
        }
    }

    fn remove(&mut self, slot: u32, other: u32, bounds: &[Bounds]) {
        let list = &mut self.list;
        let Some(first) = list.indices_of(slot, other, bounds).next() else { return };
        let Watch { a, b, child: 1.., .. } = list.watches[first] else { return list.vacate(first, bounds) };
        let at = list.mesh_places[&(a, b)];
        let indices = list.mesh_watches[at].pairs.map(|index| index as usize);
        if indices.iter().all(|index| list.presses[*index] == 0.0) {
            indices.into_iter().for_each(|index| list.vacate(index, bounds));
            list.mesh_places.remove(&(a, b));
            list.mesh_watches.swap_remove(at);
            list.mesh_places.extend(list.mesh_watches.get(at).map(|moved| ((moved.a, moved.b), at)));
        }
    }
}
