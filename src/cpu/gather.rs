//! For each chunk of a large body's links, the sum of its contacts; and for the rider, its force chains.

use super::Cpu;
use super::common::chains::{Network, rider_slots};
use super::common::contact_load::{Records, links_in};
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn gather(&mut self) {
        let contacts = Records { contacts: &self.contacts, details: &self.details };
        let first = self.model.setup.bodies;
        let chunks = self.contact_loads.par_iter_mut().enumerate().with_min_len(16);
        chunks.for_each(|(chunk, load)| {
            *load = contacts.load_of(links_in(&self.row_starts, &self.links, (first + chunk as u32, 1)))
        });
        let Self { model, poses, motions, pairs, contacts, .. } = &*self;
        let links = |slot: u32| {
            let rows = model.body_types[poses[slot as usize].body_type as usize].rows(slot, &model.setup);
            links_in(&self.row_starts, &self.links, rows)
        };
        let network = Network { model, poses, motions, pairs, contacts, links };
        self.chains = rider_slots(model, poses).into_iter().map(|rider| network.chains(rider)).collect();
    }
}
