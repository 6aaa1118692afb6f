//! Built-in materials, the user's changes to them, and how two materials meet.

use super::Group;
use super::board::{Board, CARDBOARD};
use super::limits::{FRACTION, FRICTION, Range, STIFFNESS};
use super::rig::{FOAM, Fabric, Foam, TARPAULIN};
use super::tables::{Contact, Material};
use crate::error::InputError;

/// A material with every default filled in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Substance {
    pub surface: Surface,
    pub mass: MassRule,
    /// Young's modulus and Poisson's ratio.
    pub elasticity: Option<(f64, f64)>,
    pub board: Option<Board>,
    /// If a sheet can be made of it; and if a mat can.
    pub fabric: Option<Fabric>,
    pub foam: Option<Foam>,
    /// In place of its shape's.
    pub drag_coefficient: Option<f64>,
}

/// What a material brings to a contact, or what two materials make of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface {
    pub static_friction: f64,
    pub kinetic_friction: f64,
    pub rolling_friction: f64,
    pub twisting_friction: f64,
    pub restitution: f64,
    /// One over the linear stiffness, in m/N; zero if none is given.
    pub compliance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MassRule {
    /// kg/m3.
    Solid(f64),
    /// kg/m2.
    Hollow(f64),
}

/// Name, static friction, kinetic friction and density of the rigid built-in materials.
///
/// Rubber's coefficients give the lecture's 0.55 and 0.4 on asphalt, under the geometric mean.
const RIGID: [(&str, f64, f64, f64); 11] = [
    ("rigid", 0.5, 0.5, 1000.0),
    ("asphalt", 0.6, 0.6, 2300.0),
    ("concrete", 0.6, 0.6, 2400.0),
    ("glass", 0.94, 0.4, 2500.0),
    ("iron", 1.1, 0.15, 7200.0),
    ("rubber", 0.55 * 0.55 / 0.6, 0.4 * 0.4 / 0.6, 1100.0),
    ("steel", 0.78, 0.42, 7850.0),
    ("teflon", 0.04, 0.04, 2200.0),
    ("wood", 0.38, 0.2, 600.0),
    ("ice", 0.1, 0.03, 917.0),
    ("oiled-steel", 0.1, 0.08, 7850.0),
];

/// The built-in materials that are for sheets and mats alone.
const SOFT: [&str; 2] = ["tarpaulin", "foam"];

/// The strain at which each straight part of a curve ends, its height at zero strain, and its slope.
pub(crate) fn lines_through(points: &[[f64; 2]]) -> impl Iterator<Item = [f64; 3]> {
    points.windows(2).map(|two| {
        let slope = (two[1][1] - two[0][1]) / (two[1][0] - two[0][0]);
        [two[1][0], two[0][1] - slope * two[0][0], slope]
    })
}

pub(super) fn built_in_names() -> impl Iterator<Item = &'static str> {
    ["cardboard", "cardboard-ideal"].into_iter().chain(RIGID.iter().map(|row| row.0)).chain(SOFT)
}

pub(super) fn built_in(name: &str) -> Option<Substance> {
    let plain = |static_friction, kinetic_friction, mass, board: Option<Board>| Substance {
        surface: Surface {
            static_friction,
            kinetic_friction,
            rolling_friction: 0.0,
            twisting_friction: 0.0,
            restitution: 0.3,
            compliance: 0.0,
        },
        mass,
        elasticity: None,
        drag_coefficient: None,
        fabric: board.as_ref().map(Board::fabric),
        board,
        foam: None,
    };
    let name = &name.trim().to_lowercase()[..];
    match name {
        "cardboard" => Some(plain(0.4, 0.4, MassRule::Hollow(0.68), Some(CARDBOARD))),
        "cardboard-ideal" => {
            let mut board = CARDBOARD;
            board.plateau = 0.0;
            Some(plain(0.4, 0.4, MassRule::Hollow(0.68), Some(board)))
        }
        "tarpaulin" => Some(Substance { fabric: Some(TARPAULIN), ..plain(0.4, 0.4, MassRule::Hollow(0.6), None) }),
        "foam" => Some(Substance { foam: Some(FOAM), ..plain(0.5, 0.5, MassRule::Solid(25.0), None) }),
        _ => RIGID.iter().find(|row| row.0 == name).map(|row| plain(row.1, row.2, MassRule::Solid(row.3), None)),
    }
}

impl Substance {
    /// The value in effect for each key of `[materials.NAME]` that has one.
    pub(crate) fn keys(&self) -> Vec<(&'static str, f64)> {
        let Surface { static_friction, kinetic_friction, rolling_friction, twisting_friction, restitution, .. } =
            self.surface;
        let mut keys = vec![
            ("static_friction", static_friction),
            ("kinetic_friction", kinetic_friction),
            ("rolling_friction", rolling_friction),
            ("twisting_friction", twisting_friction),
            ("restitution", restitution),
            match self.mass {
                MassRule::Solid(density) => ("density", density),
                MassRule::Hollow(density) => ("areal_density", density),
            },
        ];
        keys.extend(self.elasticity.map(|(_, ratio)| ("poisson_ratio", ratio)));
        keys.extend(self.fabric.map(|fabric| ("tensile_strength", fabric.strength)));
        keys.extend(self.foam.as_ref().map(|foam| ("resilience", foam.resilience)));
        keys.extend(self.board.iter().flat_map(Board::keys));
        keys
    }

    /// Its foam's stress curve, or its board's softening; or else no points.
    pub(crate) fn curve(&self) -> &[[f64; 2]] {
        let softening = self.board.as_ref().and_then(|board| board.softening.as_deref());
        self.foam.as_ref().map(|foam| &*foam.curve).or(softening).unwrap_or_default()
    }

    /// The peak force when a rigid, flat mass meets one of these bodies at this speed; infinite if they are rigid too.
    pub(super) fn peak_force(&self, group: &Group, mass: f64, speed: f64) -> f64 {
        match self.elasticity.filter(|_| group.shape.is_round()) {
            // Hertz: F = k d^1.5 with k = 4/3 E* sqrt(R), and m v^2 / 2 = 2/5 F d.
            Some((modulus, ratio)) => {
                let stiffness = 4.0 / 3.0 * modulus / (1.0 - ratio * ratio) * (group.size.x / 2.0).sqrt();
                stiffness.powf(0.4) * (1.25 * mass * speed * speed).powf(0.6)
            }
            // F = v sqrt(k m). One body has half the compliance of two.
            None => speed * (2.0 * mass / self.surface.compliance).sqrt(),
        }
    }
}

impl Surface {
    /// The geometric mean of the frictions, the lower restitution, and the two halves of a spring in series.
    pub(super) fn meeting(&self, other: &Self) -> Self {
        Self {
            static_friction: (self.static_friction * other.static_friction).sqrt(),
            kinetic_friction: (self.kinetic_friction * other.kinetic_friction).sqrt(),
            rolling_friction: (self.rolling_friction * other.rolling_friction).sqrt(),
            twisting_friction: (self.twisting_friction * other.twisting_friction).sqrt(),
            restitution: self.restitution.min(other.restitution),
            compliance: (self.compliance + other.compliance) / 2.0,
        }
    }

    pub(super) fn changed(&self, table: &str, keys: &Contact) -> Result<Self, InputError> {
        FRICTION.check(table, "static_friction", keys.static_friction)?;
        FRICTION.check(table, "kinetic_friction", keys.kinetic_friction)?;
        FRICTION.check(table, "rolling_friction", keys.rolling_friction)?;
        FRICTION.check(table, "twisting_friction", keys.twisting_friction)?;
        FRACTION.check(table, "restitution", keys.restitution)?;
        STIFFNESS.check(table, "stiffness", keys.stiffness)?;
        // A coefficient given alone pushes the other out of its way.
        let kinetic_friction =
            keys.kinetic_friction.unwrap_or(self.kinetic_friction.min(keys.static_friction.unwrap_or(f64::MAX)));
        let static_friction = keys.static_friction.unwrap_or(self.static_friction.max(kinetic_friction));
        if kinetic_friction > static_friction {
            let key = format!("{table}.kinetic_friction");
            return Err(InputError::at(&key, format!("`{key}` is greater than `static_friction`"))
                .help("sliding friction is at most the friction at rest; are the two swapped?"));
        }
        Ok(Self {
            static_friction,
            kinetic_friction,
            rolling_friction: keys.rolling_friction.unwrap_or(self.rolling_friction),
            twisting_friction: keys.twisting_friction.unwrap_or(self.twisting_friction),
            restitution: keys.restitution.unwrap_or(self.restitution),
            compliance: keys.stiffness.map_or(self.compliance, f64::recip),
        })
    }
}

/// Fills in `[materials.NAME]`, whose press test has been read. A table named after a built-in material starts from that material.
///
/// A scenario with no sheet or mat may have its own `foam` or `tarpaulin` for bodies, which starts from `rigid`.
pub(super) fn resolve(name: &str, keys: &Material, has_tiles: bool) -> Result<Substance, InputError> {
    let is_soft = has_tiles || keys.stress_curve.is_some() || keys.resilience.or(keys.tensile_strength).is_some();
    let is_built_in = built_in(name).is_some() && (is_soft || !SOFT.contains(&&name.trim().to_lowercase()[..]));
    let table = format!("materials.{name}");
    let base_name = keys.base.as_deref().unwrap_or(if is_built_in { name } else { "rigid" });
    let base = built_in(base_name).ok_or_else(|| {
        InputError::at(format!("{table}.base"), format!("`{base_name}` is not a built-in material"))
            .suggest(base_name, built_in_names())
    })?;
    let surface_keys = Contact {
        static_friction: keys.static_friction,
        kinetic_friction: keys.kinetic_friction,
        rolling_friction: keys.rolling_friction,
        twisting_friction: keys.twisting_friction,
        restitution: keys.restitution,
        stiffness: keys.stiffness,
        ..Contact::default()
    };
    Range(1e-3, 1e6, " kg/m3").check(&table, "density", keys.density)?;
    Range(1e-4, 1e3, " kg/m2").check(&table, "areal_density", keys.areal_density)?;
    Range(1e2, 1e13, " Pa").check(&table, "youngs_modulus", keys.youngs_modulus)?;
    Range(0.0, 10.0, "").check(&table, "drag_coefficient", keys.drag_coefficient)?;
    Range(0.0, 0.5, "").check(&table, "poisson_ratio", keys.poisson_ratio)?;
    let either = |first: &str, second: &str| {
        InputError::at(format!("{table}.{second}"), format!("`{table}` has both `{first}` and `{second}`"))
            .help("keep one of them")
    };
    if keys.stiffness.is_some() && keys.youngs_modulus.is_some() {
        return Err(either("stiffness", "youngs_modulus"));
    }
    if keys.poisson_ratio.is_some() && keys.youngs_modulus.is_none() {
        return Err(InputError::at(format!("{table}.poisson_ratio"), "`poisson_ratio` has no effect on its own")
            .help("add `youngs_modulus`"));
    }
    let (board, foam) = (Board::changed(base.board, &table, keys)?, Foam::changed(base.foam, &table, keys)?);
    let others = [
        ("stiffness", keys.stiffness.is_some()),
        ("youngs_modulus", keys.youngs_modulus.is_some()),
        ("base", board.is_some()),
    ];
    if let Some((key, _)) = others.into_iter().find(|other| other.1 && foam.is_some()) {
        return Err(InputError::at(
            format!("{table}.{key}"),
            format!("`{name}` is a foam, so its `stress_curve` alone says how stiff it is"),
        )
        .help(format!("remove `{key}`; or, for a solid, set base = \"rigid\"")));
    }
    Range(1.0, 1e9, " N/m").check(&table, "tensile_strength", keys.tensile_strength)?;
    let fabric = board.as_ref().map(Board::fabric).or(base.fabric);
    if fabric.is_none() && keys.tensile_strength.is_some() {
        return Err(InputError::about(
            &format!("{table}.tensile_strength"),
            "has no effect, since no sheet can be made of this",
        )
        .help("add base = \"tarpaulin\", or base = \"cardboard\""));
    }
    Ok(Substance {
        surface: base.surface.changed(&table, &surface_keys)?,
        mass: match (keys.density, keys.areal_density) {
            (Some(_), Some(_)) => return Err(either("density", "areal_density")),
            (Some(density), None) => MassRule::Solid(density),
            (None, Some(density)) => MassRule::Hollow(density),
            (None, None) => base.mass,
        },
        elasticity: keys.youngs_modulus.map(|modulus| (modulus, keys.poisson_ratio.unwrap_or(0.3))),
        drag_coefficient: keys.drag_coefficient,
        board,
        fabric: fabric.map(|own| Fabric { strength: keys.tensile_strength.unwrap_or(own.strength), ..own }),
        foam,
    })
}
