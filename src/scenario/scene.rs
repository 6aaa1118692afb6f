//! A checked scenario: every name resolved, every default filled in, and every table a group of like bodies.

use super::Extents;
use super::builder::Builder;
use super::cloud::add_clouds;
use super::forces::{Forces, Site};
use super::limits::{self, Range};
use super::materials::{Substance, Surface};
use super::pour::{Drain, Pour};
use super::regatta::{self, Race};
use super::rig::Bushing;
use super::shatter::{Breakage, add_fragments};
use super::tables::World;
use super::{FORMAT, Group, Part, Period, RiderModel, Scenario, Shape, import};
use crate::error::InputError;
use glam::{DQuat, DVec3, UVec3, Vec3Swizzles};
use std::cell::LazyCell;
use std::collections::HashSet;
use std::hash::Hasher;
use std::sync::Arc;

/// Meeting something hard, or leaving the pile, counts above this speed, in m/s.
pub(crate) const HARMFUL_SPEED: f64 = 1.0;
/// A material is hard if meeting it at that speed gives this many m/s2: the crash-test limit at the chest, 60 g.
const HARD_BLOW: f64 = 60.0 * super::units::STANDARD_GRAVITY;

/// The most unused materials that earn a warning.
const MOST_UNUSED: usize = 20;

/// Two faces that are closer than this, in m, were meant to meet.
const FLUSH: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Support {
    Ground,
    /// With its id.
    Deck(u32),
}

impl Support {
    /// The ground has the id after them all.
    pub(crate) fn id(self) -> u32 {
        if let Self::Deck(id) = self { id } else { u32::MAX }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub world: World,
    /// The materials in use.
    pub materials: Vec<Substance>,
    pub material_names: Vec<String>,
    /// How material i meets material j, at `i * materials.len() + j`.
    pub surfaces: Vec<Surface>,
    pub ground: Option<usize>,
    /// Bodies, piles, imports, tiles, meshes, clouds, the fragments of what shatters, and the rider: the order of ids.
    pub groups: Vec<Group>,
    /// For each group, what it stands on, if it is a stacked pile that lies wholly on one level, rigid support.
    pub supports: Vec<Option<Support>>,
    /// For a group's first id: the share of a side by which its boxes are stacked off their neighbours' corners, if they are.
    pub offsets: std::collections::BTreeMap<u32, f64>,
    pub breakages: Vec<Breakage>,
    pub joints: Vec<Bushing>,
    /// Whether each body, by its id, has a joint. It is empty if none has.
    pub is_joined: Arc<[bool]>,
    /// The id of the rider's first body. Its others follow, and are the scenario's last.
    pub rider: Option<u32>,
    /// If the rider is a person: a box round them, with their mass and centre of mass.
    pub person: Option<Group>,
    /// A unit vector in the rider's own axes.
    pub spine: DVec3,
    pub has_wheels: bool,
    /// Whether any body softens a blow.
    has_cushion: bool,
    /// A hash of the imported rows, the meshes and the paths, if there are any.
    pub imports: Option<u64>,
    pub period: Period,
    pub pours: Vec<Pour>,
    pub drains: Vec<Drain>,
    pub forces: Forces,
    pub race: Option<Race>,
    /// A step that its contacts were chosen for, in place of the derived one.
    pub made_for: Option<f64>,
    pub warnings: Vec<String>,
}

impl Scene {
    pub(crate) fn new(scenario: &Scenario) -> Result<Self, InputError> {
        check_world(scenario)?;
        limits::check_tables("import", scenario.imports.len(), limits::MAX_IMPORTS)?;
        limits::check_tables("shatter", scenario.shatters.len(), limits::MAX_SHATTERS)?;
        limits::check_tables("mesh", scenario.meshes.len(), limits::MAX_MESHES)?;
        limits::check_tables("source", scenario.sources.len(), limits::MAX_SOURCES)?;
        limits::check_tables("sink", scenario.sinks.len(), limits::MAX_SOURCES)?;
        limits::check_tables("sheet", scenario.sheets.len(), limits::MAX_SHEETS)?;
        limits::check_tables("mat", scenario.mats.len(), limits::MAX_MATS)?;
        limits::check_tables("joint", scenario.joints.len(), limits::MAX_JOINT_TABLES)?;
        let world = &if scenario.regatta.is_some() { regatta::water(scenario)? } else { scenario.world.clone() };
        let mut builder = Builder::new(scenario, world)?;
        let race = scenario.regatta.as_ref().map(|regatta| Race::new(regatta, world.seed)).transpose()?;
        race.iter().try_for_each(|race| race.launch(&mut builder))?;
        let ground = world.ground.as_deref().map(|name| builder.material("world.ground", name)).transpose()?;
        for (index, body) in scenario.bodies.iter().enumerate() {
            let group = builder.body(format!("body.{index}"), body)?;
            builder.add(group)?;
        }
        let first_pile = builder.groups.len();
        for (index, pile) in scenario.piles.iter().enumerate() {
            let group = builder.pile(format!("pile.{index}"), pile)?;
            builder.add(group)?;
        }
        let mut warnings = race.as_ref().map_or_else(Vec::new, Race::warnings);
        for (index, table) in scenario.imports.iter().enumerate() {
            warnings.extend(import::add(&mut builder, &format!("import.{index}"), table, scenario.rider.is_some())?);
        }
        for (index, pile) in scenario.piles.iter().enumerate() {
            let boxes = builder.groups[first_pile + index].clone();
            builder.add_linings(&boxes, pile)?;
            pile.wrap.map_or(Ok(()), |wrap| builder.add_wrap(&boxes, wrap))?;
        }
        scenario
            .sheets
            .iter()
            .enumerate()
            .try_for_each(|(index, sheet)| builder.add_sheet(&format!("sheet.{index}"), sheet))?;
        scenario.mats.iter().enumerate().try_for_each(|(index, mat)| builder.add_mat(index, mat))?;
        for (index, mesh) in scenario.meshes.iter().enumerate() {
            let group = builder.mesh(format!("mesh.{index}"), mesh)?;
            builder.add(group)?;
        }
        add_clouds(&mut builder, &scenario.clouds, scenario.rider.as_ref())?;
        let (mut breakages, mut shattering) = (Vec::new(), HashSet::new());
        for (index, shatter) in scenario.shatters.iter().enumerate() {
            let table = format!("shatter.{index}");
            let twice = !shattering.insert(&shatter.body);
            if twice || shatter.body == "rider" && scenario.rider.is_some() {
                let cause = if twice { "this body shatters already" } else { "the rider cannot shatter" };
                return Err(InputError::at(format!("{table}.body"), cause).help("remove the table"));
            }
            breakages.push(add_fragments(&mut builder, &table, shatter)?);
        }
        let (rider, mut person) = (scenario.rider.as_ref().map(|_| builder.bodies), None);
        if let Some(bodies) = scenario.rider.as_ref().map(|rider| builder.rider(rider)).transpose()? {
            bodies.groups.into_iter().try_for_each(|group| builder.add(group))?;
            builder.joints.extend(bodies.joints);
            person = bodies.whole;
        }
        for (index, joint) in scenario.joints.iter().enumerate() {
            let joint = builder.joint(index, joint, &breakages)?;
            builder.joints.push(joint);
        }
        let mut is_joined = vec![false; if builder.joints.is_empty() { 0 } else { builder.bodies as usize }];
        builder.joints.iter().flat_map(Bushing::ends).for_each(|end| is_joined[end.0 as usize] = true);
        let pour = |(index, source)| Pour::new(&mut builder, format!("source.{index}"), source);
        let pours: Vec<Pour> = scenario.sources.iter().enumerate().map(pour).collect::<Result<_, _>>()?;
        if builder.groups.is_empty() && pours.is_empty() {
            return Err(InputError::at("world", "the scenario has no bodies").help(
                "add a [[body]], a [[pile]], an [[import]], a [[cloud]], a [[source]], a [rider] or a [regatta]",
            ));
        }
        let unused = scenario.materials.keys().filter(|name| !builder.used.contains(name)).take(MOST_UNUSED);
        let is_replaced = |keys: &super::Material| {
            keys.crush_curve.is_some() && keys.plateau.or(keys.peak_strain).or(keys.compact_strain).is_some()
        };
        warnings.extend(scenario.materials.iter().filter(|own| is_replaced(own.1)).map(|(name, _)| {
            format!("the `crush_curve` of `{name}` replaces its `peak_strain`, `plateau` and `compact_strain`")
        }));
        let in_use = builder.used.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let scene = Self {
            warnings: unused
                .map(|name| format!("nothing is made of the material `{name}`; in use are {in_use}"))
                .chain(warnings)
                .collect(),
            world: world.clone(),
            surfaces: builder.surfaces(scenario)?,
            materials: builder.used.iter().map(|name| builder.known[name].clone()).collect(),
            material_names: builder.used.clone(),
            ground,
            rider,
            person,
            joints: builder.joints,
            is_joined: is_joined.into(),
            spine: spine(scenario)?,
            has_wheels: scenario
                .rider
                .as_ref()
                .is_some_and(|rider| rider.wheels.unwrap_or(rider.model == RiderModel::Motorcycle)),
            has_cushion: false,
            supports: Vec::new(),
            offsets: Default::default(),
            imports: builder.files.as_ref().map(Hasher::finish),
            groups: builder.groups,
            period: Period::new(world.periodic)?,
            pours,
            drains: Drain::all(&scenario.sinks)?,
            breakages,
            forces: Forces::default(),
            made_for: race.as_ref().map(|_| regatta::TIME_STEP),
            race,
        };
        let has_cushion = scene.groups.iter().chain(scene.poured()).any(|group| scene.cushions(group));
        let forces = Forces::new(scenario, &scene.groups, &scene.breakages)?;
        let scene = Self {
            forces,
            has_cushion,
            supports: scene.find_supports(),
            offsets: super::stacking::offsets(&scene),
            ..scene
        };
        Period::check(&scene).and(scene.check_flow()).map(|()| scene)
    }

    fn find_supports(&self) -> Vec<Option<Support>> {
        let is_deck = |group: &&Group| {
            let is_level = group.len() == 1 && group.orientation == DQuat::IDENTITY;
            group.is_still() && !group.shape.is_round() && is_level && !self.crushes(group)
        };
        let decks = LazyCell::new(|| Extents::of(self.groups.iter().filter(is_deck)));
        let support = |pile: &Group| {
            let (low, high) = pile.extent();
            if low.y.abs() < FLUSH && self.ground.is_some() {
                return Some(Support::Ground);
            }
            let bears = |deck: &&Group| {
                let (first, last) = deck.extent();
                let covers = (first.xz() - FLUSH).cmple(low.xz()) & (last.xz() + FLUSH).cmpge(high.xz());
                covers.all() && deck.surface.as_ref().map_or((last.y - low.y).abs() < FLUSH, |_| lies_on(pile, deck))
            };
            let near = decks.meeting((low - FLUSH, low + FLUSH)).filter(|_| !pile.fixed);
            near.filter(bears).map(|deck| deck.first_id).min().map(Support::Deck)
        };
        self.groups.iter().map(|group| Some(group).filter(|group| group.is_stacked()).and_then(support)).collect()
    }

    /// The rider as one box.
    pub(crate) fn rider_group(&self) -> Option<&Group> {
        self.person.as_ref().or_else(|| self.rider.map(|id| self.group_of(id)))
    }

    /// Of a block; or of a person's segments, and then of any machine.
    pub(crate) fn rider_ids(&self) -> std::ops::Range<u32> {
        let Some(first) = self.rider else { return 0..0 };
        let own = self.groups[Group::index_of(&self.groups, first)..].iter().take_while(|group| group.region.is_none());
        first..first + own.count() as u32
    }

    pub(crate) fn is_rider(&self, id: u32) -> bool {
        self.rider.is_some_and(|first| id >= first) && self.rider_ids().contains(&id)
    }

    pub(crate) fn crushes(&self, group: &Group) -> bool {
        self.materials[group.material].board.is_some()
            && group.shape == Shape::Box
            && !group.is_shard()
            && !group.is_tile()
    }

    /// Whether these bodies soften a blow to the rider: they crush, or their material gives way far enough.
    pub(crate) fn cushions(&self, group: &Group) -> bool {
        let Some(rider) = self.rider_group().filter(|_| !self.is_rider(group.first_id)) else { return false };
        self.crushes(group)
            || matches!(group.part, Part::Foam { .. })
            || group.surface.is_none()
                && self.materials[group.material].peak_force(group, rider.mass, HARMFUL_SPEED) < HARD_BLOW * rider.mass
    }

    /// Whether these bodies are what the rider is meant to land in: those that cushion, or, with none, any loose ones.
    pub(crate) fn is_piled(&self, group: &Group) -> bool {
        let is_loose = self.rider.is_some() && !self.is_rider(group.first_id) && !group.fixed;
        if self.has_cushion { self.cushions(group) } else { is_loose }
    }

    /// The direction of gravity; or -y, if there is none.
    pub(crate) fn down(&self) -> DVec3 {
        DVec3::from(self.world.gravity).normalize_or(DVec3::NEG_Y)
    }

    pub(crate) fn bodies(&self) -> u32 {
        self.groups.last().map_or(0, |group| group.ids().end)
    }

    pub(crate) fn has_fragments(&self) -> bool {
        self.groups.iter().rev().take(1 + self.rider_ids().len()).any(Group::is_fragment)
    }

    pub(crate) fn has_debris(&self) -> bool {
        self.has_fragments() || !self.forces.explosions.is_empty()
    }

    /// Boxes that are not fixed.
    pub(crate) fn has_loose_boxes(&self) -> bool {
        self.groups.iter().any(|group| group.shape == Shape::Box && !group.fixed)
    }

    pub(crate) fn meshes(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.shape == Shape::Mesh)
    }

    pub(crate) fn group_of(&self, id: u32) -> &Group {
        Group::holding(&self.groups, id)
    }

    pub(crate) fn start_of(&self, site: Site) -> DVec3 {
        site.start(&self.groups)
    }

    /// How a message names a body. The ground has the id after them all.
    pub(crate) fn describe(&self, id: u32) -> String {
        if id == u32::MAX {
            return "the ground".to_owned();
        }
        if id >= self.bodies() {
            return "a poured body".to_owned();
        }
        let group = self.group_of(id);
        match (&group.name, &group.imported) {
            (Some(name), _) => format!("`{name}`"),
            (_, Some(row)) => format!("body {id} (row {} of `{}`)", row.line, group.table),
            _ => format!("body {id} (of `{}`)", group.table),
        }
    }
}

/// Whether a mesh meets the underside of each of a sample of a pile's columns.
fn lies_on(pile: &Group, mesh: &Group) -> bool {
    const SAMPLES: u32 = 8;
    let columns =
        (0..SAMPLES * SAMPLES).map(|at| UVec3::new(at % SAMPLES, 0, at / SAMPLES) * (pile.count - 1) / (SAMPLES - 1));
    let mut feet = columns.map(|place| (pile.centre(place) - DVec3::Y * pile.size / 2.0 - mesh.first_centre).as_vec3());
    let rounding = 8.0 * f32::EPSILON * mesh.size.y.max(1.0) as f32;
    mesh.surface.as_ref().is_some_and(|surface| feet.all(|foot| surface.hierarchy.is_within(rounding, foot)))
}

fn spine(scenario: &Scenario) -> Result<DVec3, InputError> {
    let given = scenario.rider.as_ref().and_then(|rider| rider.spine).map_or(DVec3::Y, DVec3::from);
    given.try_normalize().ok_or_else(|| {
        InputError::at("rider.spine", "`rider.spine` points nowhere").help(
            "write [0, 1, 0] for a rider who sits or stands, or [1, 0, 0] for one who lies with the head toward +x",
        )
    })
}

fn check_world(scenario: &Scenario) -> Result<(), InputError> {
    if let Some(format) = scenario.format.filter(|format| !(1..=FORMAT).contains(format)) {
        return Err(InputError::at(
            "format",
            format!("the scenario has format {format}, and this Crumple reads format {FORMAT}"),
        )
        .help("use a newer Crumple"));
    }
    let world = &scenario.world;
    let (has_rider, units) = (scenario.rider.is_some(), [" s", " s, with a rider"]);
    Range(1e-9, limits::longest_duration(has_rider), units[usize::from(has_rider)]).check(
        "world",
        "duration",
        [world.duration],
    )?;
    Range(1e-12, 10.0, " s").check("world", "time_step", world.time_step)?;
    Range(-1e5, 1e5, " m/s2").check("world", "gravity", world.gravity)?;
    limits::DAMPING.check("world", "ground_drag", [world.ground_drag])?;
    limits::SPEED.check("world", "top_speed", [world.top_speed])
}
