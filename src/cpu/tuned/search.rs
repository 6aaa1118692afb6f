//! Finds the pairs: all of them once, and from then on only those of a body that has left its bounds.

use super::Bodies;
use super::list::{Neighbours, Watch, watch};
use crate::cpu::bounds::{flagged, has_strayed};
use crate::cpu::common::cells::{children_of, image_of, may_touch, may_touch_ground, shifted};
use crate::model::constants::*;
use crate::model::layout::Bounds;
use rayon::prelude::*;

/// Fewer bodies than this are not worth another thread.
const GRAIN: usize = 16;

impl Bodies {
    fn is_near_ground(&self, own: &Bounds) -> bool {
        self.model.world.ground != NONE && may_touch_ground(own) && own.is_tangible()
    }

    /// Of two bodies whose bounds meet. `other` is a slot, or NONE for the ground.
    #[inline(always)]
    fn watches(&self, slot: u32, other: u32) -> impl Iterator<Item = Watch> {
        let own = &self.bounds[slot as usize];
        let children = self.bounds.get(other as usize).map_or(0..1, |other| children_of(own, other, &self.model));
        children.map(move |child| watch(slot, other, child, &self.bounds))
    }

    /// Every pair, with those of like shapes together.
    pub(super) fn all_pairs(&self) -> Vec<Watch> {
        let bounds = &self.bounds;
        // Each pair is found once: by the body on the finer level, or else by the earlier slot.
        let find = |mut watches: Vec<Watch>, slot: u32| {
            let own = &bounds[slot as usize];
            self.grid.visit(own, own.level, bounds, &self.model.setup, |other| {
                if other > slot || bounds[other as usize].level > own.level {
                    watches.extend(self.watches(slot, other));
                }
            });
            watches.extend(self.is_near_ground(own).then(|| watch(slot, NONE, 0, bounds)));
            watches
        };
        let found = (0..bounds.len() as u32).into_par_iter().with_min_len(GRAIN).fold(Vec::new, find);
        let mut watches = found.collect::<Vec<_>>().concat();
        watches.par_sort_by_key(|watch| watch.shapes);
        watches
    }

    /// Pads anew the bodies that have left their bounds, and mends their pairs. False if all must be listed afresh.
    pub(super) fn search_escaped(&mut self, list: &mut impl Neighbours) -> bool {
        let (model, mut escaped) = (&*self.model, std::mem::take(&mut self.escaped));
        for &slot in &escaped {
            let (pose, own) = (&self.poses[slot as usize], &mut self.bounds[slot as usize]);
            self.grid.remove(slot, own, &model.setup);
            *own = flagged(model, slot as usize, pose, &self.motions[slot as usize]);
            self.grid.insert(slot, own, &model.setup);
            self.has_strayed |= has_strayed(pose, own);
        }
        escaped.sort_unstable();
        let bounds = &self.bounds;
        let changes = |(mut met, mut parted): (Vec<Watch>, Vec<(u32, u32)>), &slot: &u32| {
            let own = &bounds[slot as usize];
            let mut meet = |other: u32| {
                if !list.are_listed(slot, other, bounds) {
                    met.extend(self.watches(slot, other));
                }
            };
            self.grid.visit(own, 0, bounds, &model.setup, |other| {
                if other > slot || other < slot && escaped.binary_search(&other).is_err() {
                    meet(other);
                }
            });
            if self.is_near_ground(own) {
                meet(NONE);
            }
            let meets = |other: u32| {
                bounds.get(other as usize).map_or(self.is_near_ground(own), |other| {
                    let is_near = may_touch(&shifted(own, image_of(own, other, &model.setup)), other);
                    own.is_tangible() && is_near && !children_of(own, other, model).is_empty()
                })
            };
            parted.extend(list.idle_partners(slot).filter(|&other| !meets(other)).map(|other| (slot, other)));
            (met, parted)
        };
        let changes: Vec<_> = escaped.par_iter().with_min_len(GRAIN).fold(Default::default, changes).collect();
        changes.iter().flat_map(|part| &part.1).for_each(|&(slot, other)| list.remove(slot, other, bounds));
        let fits = list.takes(changes.iter().map(|part| part.0.len()).sum());
        changes.into_iter().filter(|_| fits).flat_map(|part| part.0).for_each(|watch| list.add(watch, bounds));
        fits
    }
}
