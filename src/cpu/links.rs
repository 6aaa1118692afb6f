//! Gives each body a row of links to its pairs, sorted by the partner's id.

use super::Cpu;
use super::scan::scan;
use crate::model::Model;
use crate::model::constants::NONE;
use crate::model::layout::{Link, Pair, Pose, zeroed};

impl Cpu {
    pub(crate) fn links(&mut self) {
        (self.row_starts, self.links) = link(&self.model, &self.poses, &self.pairs);
        if self.contacts.len() < self.pairs.len() {
            let capacity = self.pairs.len() + self.pairs.len() / 4;
            (self.contacts, self.details) = (zeroed(capacity), zeroed(capacity));
        }
    }
}

/// The start of each row, and the links.
pub(crate) fn link(model: &Model, poses: &[Pose], pairs: &[Pair]) -> (Vec<u32>, Vec<Link>) {
    let row = |slot: u32, partner: u32| {
        if model.setup.chunks == 0 {
            return slot as usize;
        }
        let (first, rows) = model.body_types[poses[slot as usize].body_type as usize].rows(slot, &model.setup);
        (first + partner % rows) as usize
    };
    let mut loose = Vec::with_capacity(2 * pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let (id_a, id_b) = pair.ids(poses);
        loose.push((row(pair.a, id_b) as u32, Link { partner: id_b, pair: 2 * index as u32 }));
        if pair.b != NONE {
            loose.push((row(pair.b, id_a) as u32, Link { partner: id_a, pair: 2 * index as u32 + 1 }));
        }
    }
    let mut starts = vec![0; model.rows() + 1];
    for (row, _) in &loose {
        starts[*row as usize] += 1;
    }
    scan(&mut starts);
    let mut links: Vec<Link> = zeroed(loose.len());
    for (row, link) in loose.into_iter().rev() {
        starts[row as usize] -= 1;
        links[starts[row as usize] as usize] = link;
    }
    for row in starts.windows(2) {
        links[row[0] as usize..row[1] as usize]
            .sort_unstable_by(|a, b| a.compare(b.partner, || pairs[b.index()].child, pairs));
    }
    (starts, links)
}
