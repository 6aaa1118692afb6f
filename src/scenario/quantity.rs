//! Serde readers for keys that take a number, or text with a unit.
//!
//! Each message completes the sentence "the key ...", and its second line is the help.

use super::units::{self, Dimension};
use serde::de::{Deserialize, Deserializer, Error};
use toml::Value;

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
                let (wanted, example) = dimension.described();
                Err(format!("must be {wanted}, not this {}\nwrite one value, such as \"{example}\"", other.type_str()))
            }
        }
    }
}

impl<const N: usize> Quantities for [f64; N] {
    fn read(value: &Value, dimension: Dimension) -> Result<Self, String> {
        let Some(items) = value.as_array().filter(|items| items.len() == N) else {
            let names = ["x", "y", "z", "w"][..N].join(", ");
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

fn with_value<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    read: impl FnOnce(&Value) -> Result<T, String>,
) -> Result<T, D::Error> {
    read(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
}

macro_rules! readers {
    ($($name:ident: $dimension:ident),*) => {$(
        pub(super) fn $name<'de, D: Deserializer<'de>, T: Quantities>(deserializer: D) -> Result<T, D::Error> {
            with_value(deserializer, |value| T::read(value, Dimension::$dimension))
        }
    )*};
}

readers!(
    number: Number, length: Length, mass: Mass, time: Time, speed: Speed, angle: Angle, spin: Spin, force: Force,
    force_per_length: ForcePerLength, pressure: Pressure, density: Density, areal_density: ArealDensity
);

/// One length for a cube, or three.
pub(super) fn size<'de, D: Deserializer<'de>, T: From<[f64; 3]>>(deserializer: D) -> Result<T, D::Error> {
    with_value(deserializer, |value| match value {
        Value::Array(_) => <[f64; 3]>::read(value, Dimension::Length).map(T::from),
        _ => f64::read(value, Dimension::Length).map(|side| [side; 3].into()),
    })
}

/// A downward magnitude, or a vector.
pub(super) fn gravity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f64; 3], D::Error> {
    with_value(deserializer, |value| match value {
        Value::Array(_) => <[f64; 3]>::read(value, Dimension::Acceleration),
        _ => match f64::read(value, Dimension::Acceleration)? {
            down if down < 0.0 => Err(format!(
                "is a downward magnitude, and cannot be negative\nwrite {}, or a vector [x, y, z] for another direction",
                -down
            )),
            down => Ok([0.0, 0.0 - down, 0.0]),
        },
    })
}

/// A material's name, or `false` for no ground.
pub(super) fn ground<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    with_value(deserializer, |value| match value {
        Value::String(name) => Ok(Some(name.clone())),
        Value::Boolean(present) => Ok(present.then(|| super::tables::DEFAULT_GROUND.to_owned())),
        _ => Err("must be a material's name, or false\nwrite \"asphalt\", for example".to_owned()),
    })
}

/// Three whole numbers.
pub(super) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[u64; 3], D::Error> {
    with_value(deserializer, |value| match <[f64; 3]>::read(value, Dimension::Number)? {
        counts if counts.iter().all(|n| *n >= 1.0 && n.fract() == 0.0) => Ok(counts.map(|n| n as u64)),
        _ => Err("must be three positive whole numbers\nwrite [long, high, wide], such as [25, 5, 4]".to_owned()),
    })
}
