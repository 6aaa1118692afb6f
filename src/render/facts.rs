//! What drawing needs to know that holds for a whole run. A recording stores it.

use super::Extent;
use crate::error::{InputError, Result};
use crate::model::constants::{CRUSHABLE, DRIVEN, FIXED, FOAM, MESH, TILE, TILED};
use crate::scenario::units::STANDARD_GRAVITY;
use crate::simulation::Simulation;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A body that has a name. A person has the size of the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Named {
    pub name: String,
    pub id: u32,
    pub size: [f64; 3],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facts {
    /// In s.
    pub duration: f64,
    pub time_step: f64,
    pub start: Extent,
    pub named: Vec<Named>,
    /// The id of the rider's first body, and how many it has.
    pub rider: Option<u32>,
    pub(super) rider_bodies: u32,
    /// A regatta's scenery stands in for its bodies, and its ground is water.
    pub is_afloat: bool,
    pub has_ground: bool,
    pub(super) has_crushable: bool,
    /// Other than the rider, and what is fixed.
    pub(super) has_rigid: bool,
    pub(super) has_fixed: bool,
    pub(super) has_driven: bool,
    pub(super) has_mesh: bool,
    pub(super) has_sheet: bool,
    pub(super) has_mat: bool,
    pub(super) has_charge: bool,
    pub(super) has_front: bool,
    pub(super) cord_kinds: BTreeSet<u8>,
    /// For the colour scales: in m/s, and the commonest body's weight on Earth in N.
    pub(super) top_speed: f64,
    pub(super) common_weight: f64,
    /// That body's longest side.
    pub common_size: f32,
}

impl Facts {
    pub(crate) fn of(simulation: &mut Simulation) -> Result<Self> {
        let (scene, model) = (&*simulation.scene.clone(), simulation.model.clone());
        let others = scene.groups.iter().filter(|group| !scene.is_rider(group.first_id));
        let poured = (0..scene.poured().count() as u32).map(|size| model.first_poured_type.unwrap_or_default() + size);
        let body_types = others.map(|group| model.body_type_of(group.first_id)).chain(poured);
        let flags = Vec::from_iter(body_types.map(|body_type| model.body_types[body_type as usize].flags));
        let commonest = scene
            .groups
            .iter()
            .chain(scene.poured())
            .max_by_key(|group| (!group.fixed, group.len(), -group.mass as i64));
        let named = |(name, id): (&str, u32)| {
            let person = scene.person.as_ref().filter(|_| scene.rider == Some(id));
            Named { name: name.to_owned(), id, size: person.map_or(scene.group_of(id).size, |own| own.size).into() }
        };
        Ok(Self {
            duration: scene.world.duration,
            time_step: simulation.time_step(),
            start: Extent::of(simulation)?,
            named: simulation.tracked().map(named).collect(),
            rider: scene.rider,
            rider_bodies: scene.rider_ids().len() as u32,
            is_afloat: scene.race.is_some(),
            has_ground: scene.ground.is_some() || scene.race.is_some(),
            has_crushable: flags.iter().any(|flags| flags.has(CRUSHABLE)),
            has_rigid: flags.iter().any(|flags| !flags.has(CRUSHABLE | FIXED | TILED)),
            has_fixed: flags.iter().any(|flags| *flags & (FIXED | DRIVEN | MESH) == FIXED),
            has_driven: flags.iter().any(|flags| flags.has(DRIVEN)),
            has_mesh: flags.iter().any(|flags| *flags & (DRIVEN | MESH) == MESH),
            has_sheet: model.has(TILE),
            has_mat: model.has(FOAM),
            has_charge: !scene.forces.explosions.is_empty(),
            has_front: model.shelters().any(|shelter| shelter.source.size > 0.0),
            cord_kinds: scene.cords().iter().map(|cord| cord.kind as u8).collect(),
            top_speed: simulation.plan.greatest_speed,
            common_weight: STANDARD_GRAVITY * commonest.map_or(1.0, |group| group.mass),
            common_size: commonest.map_or(1.0, |group| group.size.max_element() as f32),
        })
    }

    /// The body that `flag` names. The flag also takes the `other` words.
    pub(crate) fn named(&self, flag: &str, name: &str, other: &[&str]) -> Result<&Named, InputError> {
        self.named.iter().find(|each| each.name == name).ok_or_else(|| {
            let error = InputError::new(format!("{flag}: no body is named `{name}`"));
            match Vec::from_iter(other.iter().copied().chain(self.named.iter().map(|each| &each.name[..]).take(20))) {
                known if known.is_empty() => error.help("give a [[body]] a `name`"),
                known => error.suggest(name, known),
            }
        })
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn with_id(&self, id: u32) -> Option<&Named> {
        self.named.iter().find(|each| each.id == id)
    }
}
