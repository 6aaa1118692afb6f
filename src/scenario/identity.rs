//! What makes two scenarios the same, for a checkpoint: every key that bears on the physics, and its value in SI.
//!
//! A key that a later release adds must be null, or an empty list, where it is not given.

use super::{Scenario, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::hash::Hasher;

const IGNORED: [&str; 5] = ["format", "name", "description", "world.duration", "world.until"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Identity(Map<String, Value>);

/// Tables become dotted keys, and a list of numbers stays whole.
fn flatten(key: &str, value: Value, keys: &mut Map<String, Value>) {
    let child = |part: &str| if key.is_empty() { part.to_owned() } else { format!("{key}.{part}") };
    match value {
        Value::Null => {}
        _ if IGNORED.contains(&key) => {}
        Value::Object(table) => table.into_iter().for_each(|(part, value)| flatten(&child(&part), value, keys)),
        Value::Array(items) if items.iter().all(Value::is_object) => {
            (0..).zip(items).for_each(|(at, item): (usize, _)| flatten(&child(&at.to_string()), item, keys));
        }
        value => drop(keys.insert(key.to_owned(), value)),
    }
}

/// `30 cm` and `0.3` may differ in their last bit.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b, a.as_f64().zip(b.as_f64())) {
        (Value::Array(a), Value::Array(b), _) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (.., Some((x, y))) if a.is_f64() => (x - y).abs() <= 1e-14 * x.abs(),
        _ => a == b,
    }
}

impl Identity {
    pub(crate) fn of(scenario: &Scenario, scene: &Scene) -> Self {
        let mut keys = Map::new();
        flatten("", serde_json::to_value(scenario).unwrap_or_default(), &mut keys);
        keys.extend(scene.imports.map(|digest| ("import".to_owned(), format!("rows with the hash {digest:x}").into())));
        for stage in &scenario.stages {
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(stage.wgsl().as_bytes());
            hasher.write(bytemuck::cast_slice(stage.data()));
            keys.insert(
                format!("stages.{}", stage.name()),
                format!("code and data with the hash {:x}", hasher.finish()).into(),
            );
        }
        Self(keys)
    }

    /// The first key that differs, in words.
    pub(crate) fn difference(&self, now: &Self) -> Option<String> {
        let both = |key: &String| [self, now].map(|keys| keys.0.get(key));
        let key =
            self.0.keys().chain(now.0.keys()).find(|key| !matches!(both(key), [Some(a), Some(b)] if is_same(a, b)))?;
        let [was, is] = both(key)
            .map(|value| value.map_or("not set".to_owned(), |value| value.to_string().chars().take(80).collect()));
        Some(format!("`{key}` was {was}, and is {is}"))
    }
}
