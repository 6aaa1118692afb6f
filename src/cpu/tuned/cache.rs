//! What depends on the kinds alone is worked out again only when a lane's kind changes.

use crate::lanes::*;
use crate::model::Model;
use crate::model::layout::{Kinds, Pairings};
use crate::model::stiffness::Terms;

/// With the indices of the kinds that it is for.
pub(super) type KindCache<S> = Option<(Words<S>, Kinds<S>)>;
pub(super) type TermCache<S> = Option<([Words<S>; 2], Terms<S>)>;

#[inline(always)]
fn read<S: Simd>(model: &Model, index: Words<S>) -> Kinds<S> {
    Kinds::read(index.simd, &model.kinds, &picks::<S>(&index))
}

#[inline(always)]
pub(super) fn kinds<'a, S: Simd>(cache: &'a mut KindCache<S>, model: &Model, index: Words<S>) -> &'a Kinds<S> {
    if !matches!(cache, Some((held, _)) if held.equals(index).all()) {
        vectorised!(index.simd => *cache = Some((index, read(model, index))));
    }
    &cache.as_ref().expect("it was filled above").1
}

#[inline(always)]
pub(super) fn terms<'a, S: Simd>(cache: &'a mut TermCache<S>, model: &Model, a: Words<S>, b: Words<S>) -> &'a Terms<S> {
    if !matches!(cache, Some((held, _)) if (held[0].equals(a) & held[1].equals(b)).all()) {
        vectorised!(a.simd => {
            let (mut picks, kinds) = ([0; MOST_LANES], [read(model, a), read(model, b)]);
            for (pick, (a, b)) in picks.iter_mut().zip(kinds[0].material.iter().zip(&*kinds[1].material)) {
                *pick = (a * model.setup.materials + b) as usize;
            }
            let pairing = Pairings::read(a.simd, &model.pairings, &picks);
            *cache = Some(([a, b], Terms::new(kinds[0], kinds[1], pairing, &model.world)));
        });
    }
    &cache.as_ref().expect("it was filled above").1
}
