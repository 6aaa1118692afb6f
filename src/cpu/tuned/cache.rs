//! What depends on the body types alone is worked out again only when a lane's body type changes.

use crate::lanes::*;
use crate::model::Model;
use crate::model::layout::{BodyTypes, PairTable};
use crate::model::stiffness::Terms;

/// With the indices of the body types that it is for.
pub(super) type TypeCache<S> = Option<(Words<S>, BodyTypes<S>)>;
pub(super) type TermCache<S> = Option<([Words<S>; 2], Terms<S>)>;

#[inline(always)]
fn read<S: Simd>(model: &Model, index: Words<S>) -> BodyTypes<S> {
    BodyTypes::read(index.simd, &model.body_types, &picks::<S>(&index))
}

#[inline(always)]
pub(super) fn body_types<'a, S: Simd>(cache: &'a mut TypeCache<S>, model: &Model, index: Words<S>) -> &'a BodyTypes<S> {
    if !matches!(cache, Some((held, _)) if held.equals(index).all()) {
        vectorised!(index.simd => *cache = Some((index, read(model, index))));
    }
    &cache.as_ref().expect("it was filled above").1
}

#[inline(always)]
pub(super) fn terms<'a, S: Simd>(cache: &'a mut TermCache<S>, model: &Model, a: Words<S>, b: Words<S>) -> &'a Terms<S> {
    terms_where(cache, model, [a, b], Mask::splat(a.simd, false))
}

/// The same, where some contacts are softened.
#[inline(always)]
pub(super) fn terms_where<'a, S: Simd>(
    cache: &'a mut TermCache<S>,
    model: &Model,
    [a, b]: [Words<S>; 2],
    is_softened: Mask<S>,
) -> &'a Terms<S> {
    if !matches!(cache, Some((held, terms)) if (held[0].equals(a) & held[1].equals(b) & !(terms.is_softened ^ is_softened)).all())
    {
        vectorised!(a.simd => {
            let (mut picks, body_types) = ([0; MOST_LANES], [read(model, a), read(model, b)]);
            for (pick, (a, b)) in picks.iter_mut().zip(body_types[0].material.iter().zip(&*body_types[1].material)) {
                *pick = (a * model.setup.materials + b) as usize;
            }
            let coefficients = PairTable::read(a.simd, &model.pair_table, &picks);
            *cache = Some(([a, b], Terms::new(body_types[0], body_types[1], coefficients, is_softened, &model.world)));
        });
    }
    &cache.as_ref().expect("it was filled above").1
}
