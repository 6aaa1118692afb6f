//! Turns each table of bodies into a checked group, and keeps the materials that they use.

use super::drive::Drive;
use super::limits::{self, MAX_BODIES, MAX_CURVES, MAX_JOINTS, MAX_MATERIALS, Range};
use super::materials::{self, MassRule, Substance, Surface};
use super::rig::Bushing;
use super::tables::{Body, Pattern, Pile, World};
use super::{Group, Part, Scenario, Shape};
use crate::error::InputError;
use fnv::FnvHasher;
use glam::{DQuat, DVec3, UVec3};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hasher;

pub(super) struct Builder<'a> {
    pub world: &'a World,
    pub known: BTreeMap<String, Substance>,
    /// The first known name of each spelling in lower case.
    by_lower_case: HashMap<String, String>,
    pub used: Vec<String>,
    /// The index of each named group.
    pub names: HashMap<String, usize>,
    pub groups: Vec<Group>,
    pub bodies: u32,
    pub joints: Vec<Bushing>,
    /// How many groups are driven, and how many triangles have been read.
    pub drives: usize,
    pub triangles: usize,
    /// It hears all that the scenario's files mean, if it has any.
    pub files: Option<FnvHasher>,
}

pub(super) fn unit_quaternion(table: &str, given: Option<[f64; 4]>) -> Result<DQuat, InputError> {
    let orientation = given.map_or(DQuat::IDENTITY, DQuat::from_array);
    if !(0.9..=1.1).contains(&orientation.length()) {
        return Err(InputError::about(&format!("{table}.orientation"), "is not a unit quaternion")
            .help("write [x, y, z, w]; a turn by t about y is [0, sin(t/2), 0, cos(t/2)]"));
    }
    Ok(orientation.normalize())
}

impl<'a> Builder<'a> {
    pub(super) fn new(scenario: &Scenario, world: &'a World) -> Result<Self, InputError> {
        let mut known: BTreeMap<String, Substance> = materials::built_in_names()
            .filter_map(|name| Some((name.to_owned(), materials::built_in(name)?)))
            .collect();
        let is_lined = |pile: &Pile| pile.sheets.is_some() || pile.cover.is_some();
        let has_tiles = scenario.sheets.len() + scenario.mats.len() > 0 || scenario.piles.iter().any(is_lined);
        let mut files: Option<FnvHasher> = None;
        for (name, keys) in &scenario.materials {
            // A table of a built-in name replaces that material, in whatever case it is written.
            if !scenario.materials.contains_key(&name.to_ascii_lowercase()) {
                known.remove(&name.to_ascii_lowercase());
            }
            let read = keys.with_test_read(&format!("materials.{name}"))?;
            if read != *keys {
                files.get_or_insert_default().write(read.table().to_string().as_bytes());
            }
            known.insert(name.clone(), materials::resolve(name, &read, has_tiles)?);
        }
        let by_lower_case = known.keys().rev().map(|name| (name.to_ascii_lowercase(), name.clone())).collect();
        Ok(Self {
            world,
            known,
            by_lower_case,
            used: Vec::new(),
            names: HashMap::new(),
            groups: Vec::new(),
            bodies: 0,
            joints: Vec::new(),
            drives: 0,
            triangles: 0,
            files,
        })
    }

    pub(super) fn digest(&mut self) -> &mut FnvHasher {
        self.files.get_or_insert_default()
    }

    /// The known name that differs only in letter case, if it is not known itself.
    fn spelt<'b>(&'b self, name: &'b str) -> &'b str {
        let alike = || self.by_lower_case.get(&name.trim().to_ascii_lowercase());
        self.known.get_key_value(name).map(|known| known.0).or_else(alike).map_or(name, String::as_str)
    }

    pub(super) fn substance(&self, key: &str, name: &str) -> Result<&Substance, InputError> {
        self.known.get(self.spelt(name)).ok_or_else(|| {
            let unknown = InputError::at(key, format!("unknown material `{name}`"));
            let unknown = unknown.suggest(name, self.known.keys().map(String::as_str));
            InputError { help: unknown.help.map(|help| format!("{help} (or define it under [materials])")), ..unknown }
        })
    }

    /// The index of the material of a solid body.
    pub(super) fn material(&mut self, key: &str, name: &str) -> Result<usize, InputError> {
        let table = match self.substance(key, name)? {
            Substance { foam: Some(_), .. } => "mat",
            Substance { fabric: Some(_), board: None, .. } => "sheet",
            _ => return self.any_material(key, name),
        };
        Err(InputError::at(key, format!("`{name}` is a material for a [[{table}]]"))
            .help("use such a table, or another material"))
    }

    pub(super) fn any_material(&mut self, key: &str, name: &str) -> Result<usize, InputError> {
        let has_curve = !self.substance(key, name)?.curve().is_empty();
        let name = self.spelt(name).to_owned();
        if let Some(index) = self.used.iter().position(|used| *used == name) {
            return Ok(index);
        }
        if self.used.len() == MAX_MATERIALS {
            return Err(InputError::at(key, format!("more materials are in use than the limit of {MAX_MATERIALS}"))
                .help("let bodies share materials; `mass` and `fill` can differ within one"));
        }
        if has_curve && self.used.iter().filter(|used| !self.known[*used].curve().is_empty()).count() == MAX_CURVES {
            return Err(InputError::at(
                key,
                format!("more foams and crush curves are in use than the limit of {MAX_CURVES}"),
            )
            .help("let mats and boxes share them"));
        }
        self.used.push(name);
        Ok(self.used.len() - 1)
    }

    pub(super) fn surfaces(&self, scenario: &Scenario) -> Result<Vec<Surface>, InputError> {
        let own: Vec<Surface> = self.used.iter().map(|name| self.known[name].surface).collect();
        let mut surfaces: Vec<Surface> = own.iter().flat_map(|a| own.iter().map(|b| a.meeting(b))).collect();
        let mut seen = HashSet::new();
        for (index, contact) in scenario.contacts.iter().enumerate() {
            let (table, key) = (format!("contact.{index}"), format!("contact.{index}.between"));
            let [a, b] = contact.between.each_ref().map(|name| self.spelt(name));
            let mixed = self.substance(&key, a)?.surface.meeting(&self.substance(&key, b)?.surface);
            let surface = mixed.changed(&table, contact)?;
            if !seen.insert((a.min(b), a.max(b))) {
                return Err(InputError::at(key, format!("`{a}` and `{b}` already have a [[contact]]"))
                    .help("join the two tables"));
            }
            let place = |name: &str| self.used.iter().position(|used| used == name);
            if let (Some(i), Some(j)) = (place(a), place(b)) {
                surfaces[i * own.len() + j] = surface;
                surfaces[j * own.len() + i] = surface;
            }
        }
        Ok(surfaces)
    }

    pub(super) fn add(&mut self, group: Group) -> Result<(), InputError> {
        if let Some(name) = &group.name
            && (name.is_empty() || self.names.insert(name.clone(), self.groups.len()).is_some())
        {
            let cause = match &name[..] {
                "" => "a name cannot be empty".to_owned(),
                name => format!("two bodies are named `{name}`"),
            };
            return Err(
                InputError::at(format!("{}.name", group.table), cause).help("give each tracked body its own name")
            );
        }
        self.bodies = group.ids().end;
        self.groups.push(group);
        Ok(())
    }

    pub(super) fn body(&mut self, table: String, body: &Body) -> Result<Group, InputError> {
        self.check_room(&table, 1.0)?;
        limits::SIZE.check(&table, "size", body.size.into_iter().flatten())?;
        limits::SIZE.check(&table, "radius", body.radius)?;
        limits::MASS.check(&table, "mass", body.mass)?;
        limits::FILL.check(&table, "fill", [body.fill])?;
        limits::POSITION.check(&table, "position", body.position.into_iter().flatten())?;
        limits::VELOCITY.check(&table, "velocity", body.velocity)?;
        limits::SPIN.check(&table, "angular_velocity", body.angular_velocity)?;
        let (size, shape) = match (body.size, body.radius) {
            (Some(size), None) => (DVec3::from(size), Shape::Box),
            (None, Some(radius)) => (DVec3::splat(2.0 * radius), Shape::Sphere),
            _ => {
                return Err(InputError::about(&table, "needs a `size` or a `radius`, and not both")
                    .help("`size` makes a box, and `radius` a sphere"));
            }
        };
        let name = body.material.as_deref().unwrap_or(if shape == Shape::Box { "cardboard" } else { "steel" });
        let material = self.material(&format!("{table}.material"), name)?;
        self.single(table, body, (shape, size), material)
    }

    /// A body whose keys have been checked.
    pub(super) fn single(
        &mut self,
        table: String,
        body: &Body,
        (shape, size): (Shape, DVec3),
        material: usize,
    ) -> Result<Group, InputError> {
        let (own_mass, hollow) = match self.known[&self.used[material]].mass {
            MassRule::Solid(density) => (body.mass.unwrap_or(density * shape.volume(size)), false),
            MassRule::Hollow(density) => (body.mass.unwrap_or(density * shape.surface(size)), true),
        };
        let (orientation, fixed) = (unit_quaternion(&table, body.orientation)?, body.fixed || body.motion.is_some());
        let mut group = Group {
            table,
            name: body.name.clone(),
            first_id: self.bodies,
            shape,
            size,
            material,
            mass: own_mass + body.fill,
            wall_mass: if hollow { own_mass } else { 0.0 },
            first_centre: DVec3::ZERO,
            count: UVec3::ONE,
            pitch: size,
            stagger: 0.0,
            is_pile: false,
            lining: 0.0,
            part: Part::Whole,
            orientation,
            velocity: body.velocity.into(),
            velocity_spread: 0.0,
            spin: body.angular_velocity.into(),
            fixed,
            turns: self.world.rotation && body.rotation.unwrap_or(true) && !fixed,
            scatter: None,
            imported: None,
            drive: None,
            surface: None,
            region: None,
        };
        group.first_centre = body.position.map_or(DVec3::Y * group.reach().y, DVec3::from);
        self.check_freedom(&group)?;
        let drive = |motion| Drive::new(&group.table, motion, (body.position, group.first_centre), orientation);
        let drive = body.motion.as_ref().map(drive).transpose()?;
        self.driven(group, drive, body.surface_velocity)
    }

    /// Refuses a starting motion that the body is not free to make.
    fn check_freedom(&self, group: &Group) -> Result<(), InputError> {
        let planar = self.world.planar;
        let (key, reason) = match () {
            () if group.fixed && group.velocity != DVec3::ZERO => ("velocity", "the body is fixed, or has a `motion`"),
            () if !group.turns && group.spin != DVec3::ZERO => ("angular_velocity", "the body has no `rotation`"),
            () if planar && group.velocity.y != 0.0 => ("velocity", "nothing rises or falls in a planar world"),
            () if planar && group.spin.with_y(0.0) != DVec3::ZERO => {
                ("angular_velocity", "a planar world turns only about y")
            }
            () => return Ok(()),
        };
        let key = format!("{}.{key}", group.table);
        Err(InputError::about(&key, format!("cannot take effect: {reason}")).help("remove one or the other"))
    }

    pub(super) fn check_room(&self, key: &str, more: f64) -> Result<(), InputError> {
        let total = f64::from(self.bodies) + more;
        if total <= MAX_BODIES as f64 {
            return Ok(());
        }
        Err(InputError::at(key, format!("the scenario has {total} bodies, over the limit of {MAX_BODIES}"))
            .help("use fewer, larger bodies"))
    }

    pub(super) fn check_joints(&self, key: &str, more: f64) -> Result<(), InputError> {
        if self.joints.len() as f64 + more <= MAX_JOINTS as f64 {
            return Ok(());
        }
        Err(InputError::about(key, format!("takes the scenario over the limit of {MAX_JOINTS} joints"))
            .help("each tile of a sheet or a mat has two; use fewer, larger ones"))
    }

    pub(super) fn pile(&mut self, table: String, pile: &Pile) -> Result<Group, InputError> {
        let counts = pile.count.map(|n| n as f64);
        self.check_room(&format!("{table}.count"), counts.iter().product())?;
        Range(1.0, MAX_BODIES as f64, "").check(&table, "count", counts)?;
        limits::POSITION.check(&table, "origin", pile.origin)?;
        limits::GAP.check(&table, "gap", pile.gap)?;
        limits::SPEED.check(&table, "velocity_spread", [pile.velocity_spread])?;
        let Pile { size, radius, mass, fill, velocity, .. } = *pile;
        let body = Body { size, radius, mass, fill, velocity, material: pile.material.clone(), ..Body::default() };
        let one = self.body(table, &body)?;
        if one.shape.is_round() && pile.pattern == Pattern::Brick {
            return Err(InputError::at(format!("{}.pattern", one.table), "spheres cannot be laid as bricks")
                .help("use pattern = \"columns\", with a `velocity_spread` to let them settle"));
        }
        let dressing =
            [("sheets", pile.sheets.is_some()), ("cover", pile.cover.is_some()), ("wrap", pile.wrap.is_some())];
        if let Some((key, _)) = dressing.into_iter().find(|key| key.1 && one.shape.is_round()) {
            return Err(InputError::about(&format!("{}.{key}", one.table), "is for a pile of boxes").help("remove it"));
        }
        let sheets =
            pile.sheets.as_ref().map(|name| self.fabric(&format!("{}.sheets", one.table), name)).transpose()?;
        let lining = sheets.map_or(0.0, |sheets| sheets.1.thickness);
        Ok(Group {
            first_centre: DVec3::from(pile.origin) + one.size / 2.0,
            count: DVec3::from(counts).as_uvec3(),
            pitch: one.size + DVec3::Y * lining + DVec3::from(pile.gap),
            lining,
            stagger: if pile.pattern == Pattern::Brick { one.size.x / 3.0 } else { 0.0 },
            is_pile: true,
            velocity_spread: pile.velocity_spread,
            ..one
        })
    }
}
