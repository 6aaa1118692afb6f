//! For each chunk of a large body's links: the sum of its contacts.

use super::Cpu;
use super::common::load::{Contacts, links_in};
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn gather(&mut self) {
        let contacts = Contacts { contacts: &self.contacts, details: &self.details };
        let first = self.model.setup.bodies;
        let chunks = self.loads.par_iter_mut().enumerate().with_min_len(16);
        chunks.for_each(|(chunk, load)| {
            *load = contacts.load(links_in(&self.row_starts, &self.links, (first + chunk as u32, 1)))
        });
    }
}
