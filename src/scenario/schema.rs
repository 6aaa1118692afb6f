//! The JSON Schema of a scenario's file. It accepts what the reader does: keys and words in any case, and no null.

use super::Scenario;
use super::patterns::{any_case, quantity};
use super::units::Dimension;
use serde_json::{Map, Value, json};
use std::sync::LazyLock;
use strum::IntoEnumIterator;

/// The second spellings of keys, which serde's `alias` gives the reader.
const ALIASES: [(&str, &str); 1] = [("colour", "color")];

/// The tables and keys as the types declare them, each under its one name. An optional one allows null.
pub(super) static OUTLINE: LazyLock<Value> = LazyLock::new(|| {
    let settings = schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Scenario>().to_value()
});

/// The words that a key may have as its value; none, if it takes something else.
pub(super) fn words(key: &Value) -> Vec<&str> {
    let own = key["anyOf"].get(0).unwrap_or(key);
    own["oneOf"].as_array().into_iter().flatten().filter_map(|variant| variant["const"].as_str()).collect()
}

pub(crate) fn schema() -> Value {
    let mut schema = OUTLINE.clone();
    complete(&mut schema, "#");
    let texts =
        Dimension::iter().map(|dimension| (format!("{dimension:?}"), json!({ "pattern": quantity(dimension) })));
    schema["definitions"] = Map::from_iter(texts).into();
    schema
}

/// `pointer` is where the node is in the whole schema.
fn complete(node: &mut Value, pointer: &str) {
    let words = Vec::from_iter(words(node).into_iter().map(any_case));
    let Some(node) = node.as_object_mut() else { return };
    node.retain(|key, value| !(key == "default" && has_null(value)));
    if let Some(Value::Array(types)) = node.get_mut("type") {
        types.retain(|each| each != "null");
    }
    if !words.is_empty() {
        let listed = node.remove("oneOf").or_else(|| Some(node.remove("anyOf")?[0]["oneOf"].take()));
        let typed = json!({ "type": "string", "pattern": format!(r"^\s*({})\s*$", words.join("|")) });
        node.insert("anyOf".to_owned(), json!([{ "oneOf": listed }, typed]));
    }
    for part in ["items", "additionalProperties"] {
        node.get_mut(part).into_iter().for_each(|child| complete(child, &format!("{pointer}/{part}")));
    }
    let Some(Value::Object(keys)) = node.get_mut("properties") else { return };
    let (mut patterns, place) = (Map::new(), |key: &str| format!("{pointer}/properties/{key}"));
    for (key, child) in keys {
        complete(child, &place(key));
        patterns.insert(spellings(key), json!({ "$ref": place(key) }));
    }
    node.insert("patternProperties".to_owned(), patterns.into());
    if let Some(Value::Array(required)) = node.remove("required") {
        let is_given = |key: &str| {
            let in_any_case = json!({ "not": { "propertyNames": { "not": { "pattern": spellings(key) } } } });
            json!({ "anyOf": [{ "required": [key] }, in_any_case] })
        };
        node.insert("allOf".to_owned(), required.iter().filter_map(Value::as_str).map(is_given).collect());
    }
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|table| table.values().any(has_null))
}

fn spellings(key: &str) -> String {
    let aliases = ALIASES.iter().filter(|alias| alias.0 == key).map(|alias| alias.1);
    format!("^({})$", Vec::from_iter([key].into_iter().chain(aliases).map(any_case)).join("|"))
}

#[cfg(test)]
mod tests;
