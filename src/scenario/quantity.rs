//! The kinds of key that take a number, or text with a unit. `#[serde(with = "q::Length")]` gives a key both its reader
//! and its schema.
//!
//! Each message completes the sentence "the key ...", and its second line is the help.

use super::units::{self, Dimension};
use super::{CrushCurve, Limits, patterns};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Error};
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::f64::consts::TAU;
use toml::Value;

pub(super) const DEFAULT_GROUND: &str = "asphalt";
/// The points of the compass, clockwise from north.
const POINTS: [&str; 16] =
    ["n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"];

/// A field that is read from one or more quantities.
pub(super) trait Quantities: Sized {
    fn read(value: &Value, dimension: Dimension) -> Result<Self, String>;
}

impl Quantities for f64 {
    fn read(value: &Value, dimension: Dimension) -> Result<Self, String> {
        match value {
            Value::Integer(number) => Ok(*number as f64),
            Value::Float(number) => Ok(*number),
            Value::String(text) => units::parse(text, dimension),
            other => {
                let (wanted, example, _) = dimension.described();
                Err(format!("must be {wanted}, not this {}\nwrite one value, such as \"{example}\"", other.type_str()))
            }
        }
    }
}

impl<const N: usize> Quantities for [f64; N] {
    fn read(value: &Value, dimension: Dimension) -> Result<Self, String> {
        let Some(items) = value.as_array().filter(|items| items.len() == N) else {
            let names = if N == 2 { "least, greatest".to_owned() } else { ["x", "y", "z", "w"][..N].join(", ") };
            return Err(format!("must be a list of {N} values, each {}\nwrite [{names}]", dimension.described().0));
        };
        let mut values = [0.0; N];
        for (slot, item) in values.iter_mut().zip(items) {
            *slot = f64::read(item, dimension)?;
        }
        Ok(values)
    }
}

impl<T: Quantities> Quantities for Option<T> {
    fn read(value: &Value, dimension: Dimension) -> Result<Self, String> {
        T::read(value, dimension).map(Some)
    }
}

/// Declares a type for each kind of key, from the type of its field, its reader and its schema.
macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident<$bound:path>: $read:expr, $schema:expr;)*) => {$(
        $(#[$doc])*
        pub(super) struct $name;

        impl $name {
            pub(super) fn deserialize<'de, D: Deserializer<'de>, T: $bound>(deserializer: D) -> Result<T, D::Error> {
                $read(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
            }

            pub(super) fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
                value.serialize(serializer)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

macro_rules! quantities {
    (one: $($one:ident),*; lists: $($list:ident = [$item:ident; $length:literal]),*) => {
        kinds! {
            $($one<Quantities>: reader(Dimension::$one), one(Dimension::$one);)*
            $($list<Quantities>: reader(Dimension::$item), list(one(Dimension::$item), $length);)*
        }
    };
}

quantities!(
    one: Number, Length, Mass, Time, Speed, Angle, Force, ForcePerLength, Pressure, Energy, Density, ArealDensity, Damping,
        Frequency, MassRate;
    lists: Lengths = [Length; 3], Speeds = [Speed; 3], Spins = [Spin; 3],
        Forces = [Force; 3], Impulses = [Impulse; 3], Direction = [Number; 3], LengthRange = [Length; 2],
        SpeedRange = [Speed; 2]
);

kinds! {
    /// One length for a cube, or three.
    Size<From<[f64; 3]>>: |value| size(value).map(T::from), one_or_three(Dimension::Length);
    /// A quaternion, or three angles.
    Orientation<From<[f64; 4]>>: |value| orientation(value).map(T::from), orientation_schema();
    /// A downward magnitude, or a vector.
    Gravity<From<[f64; 3]>>: |value| gravity(value).map(T::from), gravity_schema();
    /// A material's name, or `false` for no ground.
    Ground<From<Option<String>>>: |value| ground(value).map(T::from), json_schema!({ "type": ["string", "boolean"] });
    /// Two points.
    Corners<From<[[f64; 3]; 2]>>: |value| corners(value).map(T::from), list(list(one(Dimension::Length), 3), 2);
    /// A place on the water, two of them, and any number.
    Spot<From<[f64; 2]>>: |value| spot(value).map(T::from), list(one(Dimension::Length), 2);
    Line<From<[[f64; 2]; 2]>>: |value| line(value).map(T::from), list(list(one(Dimension::Length), 2), 2);
    Polygon<From<Vec<[f64; 2]>>>: |value| spots(value).map(T::from),
        json_schema!({ "type": "array", "items": list(one(Dimension::Length), 2) });
    /// An angle up to a whole turn, or a point of the compass; and an angle up to a quarter turn.
    Bearing<From<f64>>: |value| bearing(value).map(T::from), bearing_schema();
    Swing<From<f64>>: |value| angle(value, TAU / 4.0).map(T::from), one(Dimension::Angle);
    /// Pairs of a length and a share.
    Sieve<From<Vec<[f64; 2]>>>: |value| sieve(value).map(T::from), pairs_schema(Dimension::Length);
    /// Pairs of a strain and a stress.
    StressCurve<From<Vec<[f64; 2]>>>: |value| stress_curve(value).map(T::from), pairs_schema(Dimension::Pressure);
    /// Pairs of two plain numbers, or the name of a file.
    CurveOrFile<From<CrushCurve>>: |value| crush_curve(value).map(T::from), joined(pairs_schema(Dimension::Number), json_schema!({ "type": ["array", "string"] }));
    /// A length and a width.
    Rectangle<From<[f64; 2]>>: |value| rectangle(value).map(T::from), list(one(Dimension::Length), 2);
    /// Two angles, or two lengths.
    Travel<From<Limits>>: |value| travel(value).map(T::from), list(either(Dimension::Angle, Dimension::Length), 2);
    /// A whole number.
    Whole<From<u64>>: |value| whole(value).map(T::from), whole_schema();
    /// Three whole numbers.
    Count<From<[u64; 3]>>: |value| count(value).map(T::from), list(whole_schema(), 3);
}

fn reader<T: Quantities>(dimension: Dimension) -> impl Fn(&Value) -> Result<T, String> {
    move |value| T::read(value, dimension)
}

/// `x-unit` is the unit of a bare number. The schema's `definitions` have the pattern of each dimension's text.
fn one(dimension: Dimension) -> Schema {
    let text = json_schema!({ "$ref": format!("#/definitions/{dimension:?}") });
    json_schema!({ "type": ["number", "string"], "x-unit": dimension.described().2, "allOf": [text] })
}

fn list(item: Schema, length: usize) -> Schema {
    json_schema!({ "type": "array", "items": item, "minItems": length, "maxItems": length })
}

fn joined(mut schema: Schema, mut more: Schema) -> Schema {
    schema.ensure_object().append(more.ensure_object());
    schema
}

fn one_or_three(dimension: Dimension) -> Schema {
    joined(joined(one(dimension), list(one(dimension), 3)), json_schema!({ "type": ["number", "string", "array"] }))
}

fn orientation_schema() -> Schema {
    let forms =
        [list(one(Dimension::Number), 4), list(joined(one(Dimension::Angle), json_schema!({ "x-unit": "deg" })), 3)];
    joined(list(either(Dimension::Angle, Dimension::Number), 4), json_schema!({ "minItems": 3, "anyOf": forms }))
}

/// Three angles turn it about the world's x, then its y, and then its z. A bare number is in degrees.
fn orientation(value: &Value) -> Result<[f64; 4], String> {
    let angle = |item: &Value| match f64::read(item, Dimension::Number) {
        Ok(degrees) => Ok(degrees.to_radians()),
        Err(_) => f64::read(item, Dimension::Angle),
    };
    match value.as_array().map(Vec::as_slice) {
        Some([x, y, z]) => Ok(glam::DQuat::from_euler(glam::EulerRot::ZYX, angle(z)?, angle(y)?, angle(x)?).into()),
        Some([_, _, _, _]) => Quantities::read(value, Dimension::Number),
        _ => Err("must be three angles, or a quaternion\nwrite the degrees about x, y and z, as in [0, 0, 30]; or [x, y, z, w]".to_owned()),
    }
}

fn gravity_schema() -> Schema {
    let downward = json_schema!({ "minimum": 0, "not": { "type": "string", "pattern": patterns::NEGATIVE } });
    joined(one_or_three(Dimension::Acceleration), downward)
}

fn bearing_schema() -> Schema {
    let point = json_schema!({ "type": "string", "pattern": patterns::compass(&POINTS) });
    json_schema!({ "type": ["number", "string"], "x-unit": "rad", "anyOf": [one(Dimension::Angle), point] })
}

fn either(first: Dimension, second: Dimension) -> Schema {
    json_schema!({ "anyOf": [one(first), one(second)], "type": ["number", "string"] })
}

/// One of each pair is a plain number.
fn pairs_schema(dimension: Dimension) -> Schema {
    json_schema!({ "type": "array", "items": list(either(dimension, Dimension::Number), 2) })
}

/// `wrong` is the message for any other shape.
fn pairs(value: &Value, dimensions: [Dimension; 2], wrong: &str) -> Result<Vec<[f64; 2]>, String> {
    let pair = |item: &Value| match item.as_array().map(Vec::as_slice) {
        Some([first, second]) => Ok([f64::read(first, dimensions[0])?, f64::read(second, dimensions[1])?]),
        _ => Err(wrong.to_owned()),
    };
    value.as_array().ok_or(wrong)?.iter().map(pair).collect()
}

fn sieve(value: &Value) -> Result<Vec<[f64; 2]>, String> {
    let wrong = "must be pairs of a size and its share of the mass\nwrite [[\"2 mm\", 0.3], [\"4 mm\", 0.7]]";
    pairs(value, [Dimension::Length, Dimension::Number], wrong)
}

fn stress_curve(value: &Value) -> Result<Vec<[f64; 2]>, String> {
    let wrong = "must be pairs of a strain and a stress\nwrite [[0, 0], [0.1, \"4 kPa\"], [0.8, \"25 kPa\"]]";
    pairs(value, [Dimension::Number, Dimension::Pressure], wrong)
}

fn crush_curve(value: &Value) -> Result<CrushCurve, String> {
    let wrong = "must be pairs of a strain and a share, or a file\nwrite [[0, 0], [0.05, 1], [0.2, 0.3], [0.9, 0.3]], or \"press.csv\"";
    match value.as_str() {
        Some(file) => Ok(CrushCurve::File(file.into())),
        None => pairs(value, [Dimension::Number; 2], wrong).map(CrushCurve::Pairs),
    }
}

fn rectangle(value: &Value) -> Result<[f64; 2], String> {
    match value.as_array().map(Vec::len) {
        Some(2) => <[f64; 2]>::read(value, Dimension::Length),
        _ => Err("must be two lengths\nwrite [length, width]; the material gives the thickness".to_owned()),
    }
}

fn travel(value: &Value) -> Result<Limits, String> {
    let read = |dimension: Dimension| <[f64; 2]>::read(value, dimension);
    (read(Dimension::Number).map(Limits::Numbers))
        .or_else(|_| read(Dimension::Angle).map(Limits::Angles))
        .or_else(|_| read(Dimension::Length).map(Limits::Lengths))
        .map_err(|_| {
            "must be two angles, or two lengths\nwrite [\"-30 deg\", \"90 deg\"], or [0, \"20 cm\"]".to_owned()
        })
}

fn whole_schema() -> Schema {
    joined(one(Dimension::Number), json_schema!({ "minimum": 1, "multipleOf": 1, "pattern": patterns::WHOLE }))
}

fn size(value: &Value) -> Result<[f64; 3], String> {
    match value {
        Value::Array(_) => <[f64; 3]>::read(value, Dimension::Length),
        _ => f64::read(value, Dimension::Length).map(|side| [side; 3]),
    }
}

fn gravity(value: &Value) -> Result<[f64; 3], String> {
    match value {
        Value::Array(_) => <[f64; 3]>::read(value, Dimension::Acceleration),
        _ => match f64::read(value, Dimension::Acceleration)? {
            down if down < 0.0 => Err(format!(
                "is a downward magnitude, and cannot be negative\nwrite {}, or a vector [x, y, z] for another direction",
                -down
            )),
            down => Ok([0.0, 0.0 - down, 0.0]),
        },
    }
}

fn ground(value: &Value) -> Result<Option<String>, String> {
    match value {
        Value::String(name) => Ok(Some(name.clone())),
        Value::Boolean(present) => Ok(present.then(|| DEFAULT_GROUND.to_owned())),
        _ => Err("must be a material's name, or false\nwrite \"asphalt\", for example".to_owned()),
    }
}

fn corners(value: &Value) -> Result<[[f64; 3]; 2], String> {
    match value.as_array().map(Vec::as_slice) {
        Some([a, b]) if a.is_array() && b.is_array() => {
            Ok([<[f64; 3]>::read(a, Dimension::Length)?, <[f64; 3]>::read(b, Dimension::Length)?])
        }
        _ => Err("must be two opposite corners\nwrite [[x, y, z], [x, y, z]]".to_owned()),
    }
}

fn spot(value: &Value) -> Result<[f64; 2], String> {
    match value.as_array().map(Vec::len) {
        Some(2) => <[f64; 2]>::read(value, Dimension::Length),
        _ => Err("must give each place as two lengths\nwrite [x, z], where north is -z and east is +x".to_owned()),
    }
}

fn spots(value: &Value) -> Result<Vec<[f64; 2]>, String> {
    value.as_array().ok_or("must be a list of places\nwrite [[x, z], [x, z], ...]")?.iter().map(spot).collect()
}

fn line(value: &Value) -> Result<[[f64; 2]; 2], String> {
    spots(value)?.try_into().map_err(|_| "must be two places\nwrite [[x, z], [x, z]]".to_owned())
}

/// A bare number that is too large for radians can only be in degrees.
fn angle(value: &Value, most: f64) -> Result<f64, String> {
    let is_bare = value.as_str().is_none_or(|text| text.trim().parse::<f64>().is_ok());
    f64::read(value, Dimension::Angle)
        .map(|angle| if is_bare && angle.abs() > most { angle.to_radians() } else { angle })
}

fn bearing(value: &Value) -> Result<f64, String> {
    let words = value.as_str().unwrap_or_default().to_lowercase().replace([' ', '-'], "");
    let letters = ["north", "east", "south", "west"].iter().fold(words, |text, word| text.replace(word, &word[..1]));
    let point = POINTS.iter().position(|point| *point == letters);
    point.map_or_else(|| angle(value, TAU), |point| Ok(point as f64 * TAU / 16.0))
}

fn whole(value: &Value) -> Result<u64, String> {
    match f64::read(value, Dimension::Number)? {
        number if number >= 1.0 && number.fract() == 0.0 => Ok(number as u64),
        _ => Err("must be a positive whole number\nwrite 1000, for example".to_owned()),
    }
}

fn count(value: &Value) -> Result<[u64; 3], String> {
    match <[f64; 3]>::read(value, Dimension::Number)? {
        counts if counts.iter().all(|n| *n >= 1.0 && n.fract() == 0.0) => Ok(counts.map(|n| n as u64)),
        _ => Err("must be three positive whole numbers\nwrite [long, high, wide], such as [25, 5, 4]".to_owned()),
    }
}
