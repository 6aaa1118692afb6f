//! Lists the pairs whose bounds meet, and carries their history over.

use super::Cpu;
use super::common::cells::{children_of, may_touch_ground, row_of};
use crate::model::constants::*;
use crate::model::layout::Pair;
use rayon::prelude::*;

impl Cpu {
    pub(crate) fn pairs(&mut self) {
        let find = |mut pairs: Vec<Pair>, slot: u32| {
            self.find_partners(slot, |other, child| pairs.push(self.carried(slot, other, child)));
            pairs
        };
        self.pairs = (0..self.poses.len() as u32).into_par_iter().fold(Vec::new, find).flatten_iter().collect();
    }

    /// Each pair is found once: by the body on the finer level, or else by the lower id. The shader finds the same pairs
    /// in half the cells. `found` hears the partner and the child.
    pub(super) fn find_partners(&self, slot: u32, mut found: impl FnMut(u32, u32)) {
        let own = &self.bounds[slot as usize];
        if !own.is_tangible() {
            return;
        }
        self.grid.any(own, &self.bounds, &self.model.setup, |candidate| {
            let other = &self.bounds[candidate as usize];
            if other.level > own.level || other.id > own.id {
                children_of(own, other, &self.model).for_each(|child| found(candidate, child));
            }
            false
        });
        if self.model.world.ground != NONE && may_touch_ground(own) {
            found(NONE, 0);
        }
    }

    /// The pair of two slots and a child, with the history that the old links hold for it.
    pub(super) fn carried(&self, slot: u32, other: u32, child: u32) -> Pair {
        let id = |slot: u32| if slot == NONE { NONE } else { self.bounds[slot as usize].id };
        let (a, b) = if id(slot) < id(other) { (slot, other) } else { (other, slot) };
        let row = row_of(&self.bounds[a as usize], id(b));
        let links = &self.links[self.row_starts[row] as usize..self.row_starts[row + 1] as usize];
        links
            .binary_search_by(|link| link.compare(id(b), || child, &self.pairs))
            .map_or(Pair { child, ..Pair::apart(a, b) }, |at| self.pairs[links[at].index()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::State;
    use crate::simulation::Compiled;

    #[test]
    fn each_child_of_a_partner_has_its_own_history() {
        let Compiled { scene, model, .. } = Compiled::new(&crate::Scenario::load("box-drop", &[]).unwrap()).unwrap();
        let pairs = [7, 0, 3].map(|child| Pair { child, elastic: child as f32 + 1.0, ..Pair::apart(0, 1) });
        let mut cpu = Cpu::new(model.clone(), State { pairs: pairs.into(), ..State::first(&scene, &model) });
        cpu.bounds();
        assert_eq!([0, 3, 5, 7].map(|child| cpu.carried(1, 0, child).elastic), [1.0, 4.0, 0.0, 8.0]);
    }
}
