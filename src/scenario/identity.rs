//! What makes two scenarios the same, for a checkpoint: the keys that bear on the physics, with their values in SI.
//!
//! A key that has its default is not stored, so a new key with a default leaves an old checkpoint as good as it was.

use super::schema::OUTLINE;
use super::{Scenario, Scene};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::hash::Hasher;

const IGNORED: [&str; 5] = ["format", "name", "description", "world.duration", "world.until"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Identity(Map<String, Value>);

/// Tables become dotted keys, and a list of numbers stays whole. `outline` is the value's schema, if its defaults are to be
/// left out. A table that has only defaults, such as `[air]`, then stands for itself.
fn flatten(key: &str, value: Value, outline: &Value, keys: &mut Map<String, Value>) {
    let child = |part: &str| if key.is_empty() { part.to_owned() } else { format!("{key}.{part}") };
    match value {
        Value::Null if key == "world.ground" => drop(keys.insert(key.to_owned(), false.into())),
        Value::Null => {}
        _ if IGNORED.contains(&key) => {}
        Value::Object(table) => {
            let (before, has_values) = (keys.len(), table.values().any(|value| !value.is_null()));
            for (part, value) in table {
                let own = outline["properties"].get(&part).unwrap_or(&outline["additionalProperties"]);
                flatten(&child(&part), value, own, keys);
            }
            if keys.len() == before && has_values && !["", "world"].contains(&key) {
                keys.insert(key.to_owned(), Map::new().into());
            }
        }
        Value::Array(items) if items.iter().all(Value::is_object) => {
            for (at, item) in items.into_iter().enumerate() {
                flatten(&child(&at.to_string()), item, &outline["items"], keys);
            }
        }
        value if value == outline["default"] => {}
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
    pub(crate) fn written(scenario: &Scenario, scene: &Scene) -> Self {
        Self::of(scenario, scene, &OUTLINE)
    }

    fn of(scenario: &Scenario, scene: &Scene, outline: &Value) -> Self {
        let mut keys = Map::new();
        flatten("", serde_json::to_value(scenario).unwrap_or_default(), outline, &mut keys);
        keys.extend(scene.imports.map(|digest| ("import".to_owned(), format!("rows with the hash {digest:x}").into())));
        for stage in &scenario.stages {
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(stage.wgsl().as_bytes());
            hasher.write(bytemuck::cast_slice(stage.data()));
            let words = format!("code and data with the hash {:x}", hasher.finish());
            keys.insert(format!("stages.{}", stage.name()), words.into());
        }
        Self(keys)
    }

    /// Format 1 has nothing where there is no ground.
    pub(crate) fn migrate(&mut self) {
        self.0.entry("world.ground").or_insert(false.into());
    }

    /// The first key that differs in this scenario, in words. Format 1 stored the defaults too.
    pub(crate) fn difference(&self, scenario: &Scenario, scene: &Scene) -> Option<String> {
        let (written, all) = (Self::written(scenario, scene), Self::of(scenario, scene, &Value::Null));
        let has_table = |keys: &Self, key: &String| {
            keys.0.keys().any(|own| own.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
        };
        let is_kept = |(key, was): &(&String, &Value)| match was {
            Value::Object(_) => has_table(&all, key),
            _ => IGNORED.contains(&key.as_str()) || all.0.get(*key).is_some_and(|is| is_same(was, is)),
        };
        let was_there = |(key, is): &(&String, &Value)| match is {
            Value::Object(_) => has_table(self, key),
            _ => self.0.contains_key(*key),
        };
        let key =
            self.0.iter().find(|entry| !is_kept(entry)).or_else(|| written.0.iter().find(|entry| !was_there(entry)))?.0;
        let [was, is] = [self, &all].map(|keys| {
            keys.0.get(key).map_or("not set".to_owned(), |value| value.to_string().chars().take(80).collect())
        });
        Some(format!("`{key}` was {was}, and is {is}"))
    }
}
