//! The materials of sheets and mats. All their built-in values are assumed.

use crate::error::InputError;
use crate::scenario::limits::{MAX_CURVE_POINTS, Range};
use crate::scenario::materials::lines_through;
use crate::scenario::tables::Material;
use std::borrow::Cow;

/// What a sheet is made of. All but the thickness are for each metre of its width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fabric {
    pub thickness: f64,
    /// Tension over strain, in N/m; and moment over curvature, in N m.
    pub stretching: f64,
    pub bending: f64,
    /// The tension at which it tears, in N/m.
    pub strength: f64,
}

/// Vinyl-coated polyester.
pub(in crate::scenario) const TARPAULIN: Fabric =
    Fabric { thickness: 1e-3, stretching: 3e5, bending: 0.01, strength: 5e4 };

impl Fabric {
    /// Corrugated board is two liners, half its caliper from its middle: bending = stretching * (caliper / 2)^2. They are
    /// taken to fail in compression at 0.5% strain, and to be twice as strong in tension.
    pub(in crate::scenario) fn of_board(edge_crush: f64, caliper: f64) -> Self {
        const THICKEST: f64 = 0.005;
        let stretching = edge_crush / 0.005;
        let bending = stretching * (caliper / 2.0).powi(2);
        Self { thickness: caliper.min(THICKEST), stretching, bending, strength: 2.0 * edge_crush }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Foam {
    /// Strain and stress while it is loaded, from zero. Past the last point it keeps its last slope.
    pub curve: Cow<'static, [[f64; 2]]>,
    pub resilience: f64,
}

/// Open-cell polyurethane, as in a crash mat.
pub(in crate::scenario) const FOAM: Foam = Foam {
    curve: Cow::Borrowed(&[[0.0, 0.0], [0.1, 4e3], [0.4, 5.5e3], [0.65, 1e4], [0.8, 2.5e4], [0.9, 1e5]]),
    resilience: 0.3,
};

impl Foam {
    /// With the keys of `[materials.NAME]`. A `stress_curve` makes a foam of any material.
    pub(in crate::scenario) fn changed(
        base: Option<Self>,
        table: &str,
        keys: &Material,
    ) -> Result<Option<Self>, InputError> {
        Range(0.01, 1.0, "").check(table, "resilience", keys.resilience)?;
        let Some(base) = base.or(keys.stress_curve.as_ref().map(|_| FOAM)) else {
            let unused = InputError::about(&format!("{table}.resilience"), "has no effect on this material");
            return keys.resilience.map_or(Ok(None), |_| Err(unused.help("add base = \"foam\", or a `stress_curve`")));
        };
        let curve = keys.stress_curve.as_ref().map(|points| checked(table, points)).transpose()?;
        Ok(Some(Self {
            curve: curve.map_or(base.curve, Cow::Owned),
            resilience: keys.resilience.unwrap_or(base.resilience),
        }))
    }

    fn lines(&self) -> impl Iterator<Item = [f64; 3]> {
        lines_through(&self.curve)
    }

    /// The least stress over strain, at any strain.
    pub(crate) fn least_modulus(&self) -> f64 {
        let last = self.lines().last().map_or(f64::MAX, |[_, at_zero, slope]| at_zero + slope);
        self.curve[1..].iter().map(|[strain, stress]| stress / strain).fold(last, f64::min)
    }

    pub(crate) fn greatest_slope(&self) -> f64 {
        self.lines().map(|line| line[2]).fold(0.0, f64::max)
    }
}

/// It begins at zero, whether or not that was written.
fn checked(table: &str, points: &[[f64; 2]]) -> Result<Vec<[f64; 2]>, InputError> {
    Range(0.0, 1.0, " of strain").check(table, "stress_curve", points.iter().map(|point| point[0]))?;
    Range(0.0, 1e10, " Pa").check(table, "stress_curve", points.iter().map(|point| point[1]))?;
    let curve = [&[[0.0; 2]], points.strip_prefix(&[[0.0; 2]]).unwrap_or(points)].concat();
    let falls = |two: &[[f64; 2]]| two[1][0] < two[0][0] + 1e-6 || two[1][1] < two[0][1].max(1e-6);
    let cause = match curve.windows(2).find(|two| falls(two)) {
        Some(two) => format!("does not rise from {:?} to {:?}", two[0], two[1]),
        None if !(2..=MAX_CURVE_POINTS).contains(&curve.len()) => {
            format!("must have from 2 to {MAX_CURVE_POINTS} points")
        }
        None => return Ok(curve),
    };
    Err(InputError::about(&format!("{table}.stress_curve"), cause)
        .help("give the loading curve alone, from [0, 0]: each strain greater than the last, and no stress less"))
}
