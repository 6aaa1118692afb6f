//! A document as sections of fields. They come from the scenario's schema, so a new table or key needs nothing here.

use super::document::DOT;
use super::schema::{OUTLINE, words};
use super::{Document, Part, Scene};
use serde_json::Value as Json;
use std::collections::{BTreeMap, BTreeSet};
use toml_edit::{Item, Value};

/// Of a longer list of tables, only the first so many get a section.
const MOST_TABLES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    /// One value.
    One,
    /// Text, even if it reads as a number.
    Text,
    /// Values between commas; or, if `or_one`, a single value.
    List {
        or_one: bool,
    },
    Choice(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// As in `--set`.
    pub key: String,
    pub label: String,
    pub about: String,
    /// The unit of a bare number.
    pub unit: String,
    pub input: Input,
    /// Empty if the key is not set.
    pub text: String,
    /// What holds then, where that is one value.
    pub default: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    pub key: String,
    pub fields: Vec<Field>,
    /// Whether the document has it, and could do without.
    pub is_removable: bool,
    /// Whether the document sets any of its keys.
    pub is_written: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inspector {
    pub sections: Vec<Section>,
    /// The keys of the tables that could be added.
    pub additions: Vec<String>,
    /// The tables that are past the limit.
    pub left_out: usize,
}

/// The values of the keys that a scene has filled in for itself.
pub(crate) type Implied = BTreeMap<String, f64>;

impl Scene {
    pub(crate) fn implied(&self) -> Implied {
        let materials = self.material_names.iter().zip(&self.materials).flat_map(|(name, substance)| {
            let name = name.replace('.', DOT);
            substance.keys().into_iter().map(move |(key, value)| (format!("materials.{name}.{key}"), value))
        });
        let tables = self.groups.iter().filter(|group| {
            group.part == Part::Whole && !group.is_fragment() && group.imported.is_none() && group.surface.is_none()
        });
        materials.chain(tables.map(|group| (format!("{}.mass", group.table), group.mass))).collect()
    }
}

fn allows(schema: &Json, kind: &str) -> bool {
    schema["type"] == kind || schema["type"].as_array().is_some_and(|kinds| kinds.iter().any(|each| each == kind))
}

fn join(table: &str, part: &str) -> String {
    if table.is_empty() { part.to_owned() } else { format!("{table}.{part}") }
}

impl Inspector {
    pub(crate) fn of(document: &Document, implied: &Implied) -> Self {
        let mut inspector = Self::default();
        inspector.add(document, implied, "", &OUTLINE, false);
        // In the file's order; then what it leaves out, and its title.
        let place = |key: &str| document.get(key)?.as_table()?.position();
        inspector.sections.sort_by_cached_key(|Section { key, is_written, .. }| {
            (key.is_empty(), !is_written, place(key).unwrap_or(isize::MAX))
        });
        inspector
    }

    fn add(&mut self, document: &Document, implied: &Implied, table: &str, schema: &Json, is_optional: bool) {
        let (at, is_written) = (self.sections.len(), document.get(table).is_some());
        let is_removable = is_optional && is_written;
        self.sections.push(Section { key: table.to_owned(), fields: Vec::new(), is_removable, is_written });
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let key = join(table, name);
            let item = document.get(&key);
            if property["properties"].is_object() {
                match item {
                    Some(_) => self.add(document, implied, &key, property, allows(property, "null")),
                    None => self.additions.push(key),
                }
            } else if property["items"]["properties"].is_object() {
                let count = (0..).take_while(|index| item.is_some_and(|list| list.get(index).is_some())).count();
                for index in 0..count.min(MOST_TABLES) {
                    self.add(document, implied, &join(&key, &index.to_string()), &property["items"], true);
                }
                self.left_out += count.saturating_sub(MOST_TABLES);
                self.additions.extend((count < MOST_TABLES).then(|| join(&key, &count.to_string())));
            } else if property["additionalProperties"].is_object() {
                let written = item.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
                let in_use =
                    implied.keys().filter_map(|each| each.strip_prefix(&key)?.strip_prefix('.')?.split('.').next());
                let names: BTreeSet<String> =
                    written.map(|entry| entry.0.replace('.', DOT)).chain(in_use.map(str::to_owned)).collect();
                for name in names {
                    self.add(document, implied, &join(&key, &name), &property["additionalProperties"], true);
                }
            } else {
                self.sections[at].fields.push(Field::new(key, name, property, item, implied));
            }
        }
    }
}

impl Field {
    fn new(key: String, name: &str, schema: &Json, item: Option<&Item>, implied: &Implied) -> Self {
        let variants = Vec::from_iter(words(schema).into_iter().map(str::to_owned));
        let input = match (allows(schema, "string"), allows(schema, "boolean")) {
            _ if !variants.is_empty() => Input::Choice(variants),
            (or_one, _) if allows(schema, "array") => Input::List { or_one },
            (false, true) => Input::Choice(vec!["true".to_owned(), "false".to_owned()]),
            (true, false) if !allows(schema, "number") => Input::Text,
            _ => Input::One,
        };
        let unit = schema["x-unit"].as_str().or(schema["items"]["x-unit"].as_str()).unwrap_or_default();
        Self {
            label: name.replace('_', " "),
            about: schema["description"].as_str().unwrap_or_default().replace('\n', " "),
            unit: unit.to_owned(),
            input,
            text: item.and_then(Item::as_value).map_or(String::new(), written),
            default: implied.get(&key).map_or_else(|| default(&schema["default"]), |value| short(*value)),
            key,
        }
    }

    /// Puts what was typed in the document. Nothing at all removes the key.
    pub(crate) fn apply(&self, typed: &str, document: &mut Document) {
        let typed = typed.trim();
        // Semicolons between the values leave the comma free for decimals.
        let items: Vec<&str> = typed.split(if typed.contains(';') { ';' } else { ',' }).map(str::trim).collect();
        match self.input {
            _ if typed.is_empty() => document.remove(&self.key),
            Input::Text => document.set_text(&self.key, typed.trim_matches('"')),
            Input::List { or_one } if !typed.starts_with('[') && (!or_one || items.len() > 2) => {
                document.set(&self.key, &format!("[{}]", vec!["0"; items.len()].join(", ")));
                (0..).zip(items).for_each(|(index, item)| document.set(&format!("{}.{index}", self.key), item));
            }
            _ => document.set(&self.key, typed),
        }
    }
}

fn written(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Array(items) if !items.iter().any(Value::is_array) => {
            let items: Vec<String> = items.iter().map(written).collect();
            items.join(if items.iter().any(|item| item.contains(',')) { "; " } else { ", " })
        }
        other => other.clone().decorated("", "").to_string(),
    }
}

fn default(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Array(items) => items.iter().map(default).collect::<Vec<_>>().join(", "),
        other => other.as_f64().map_or_else(|| other.to_string(), short),
    }
}

/// To four figures.
fn short(value: f64) -> String {
    format!("{value:.3e}").parse().unwrap_or(value).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;
    use std::path::Path;

    fn inspector(name: &str) -> (Document, Vec<Field>) {
        let document = Document::open(Path::new(name), &[]).unwrap();
        let inspector = Inspector::of(&document, &document.scenario().unwrap().scene().unwrap().implied());
        (document, inspector.sections.into_iter().flat_map(|section| section.fields).collect())
    }

    #[test]
    fn entering_each_field_of_each_built_in_as_it_stands_changes_nothing() {
        for name in Scenario::built_in_names() {
            let (mut document, fields) = inspector(name);
            let tables =
                |document: &Document| format!("{:?}", Scenario { written: None, ..document.scenario().unwrap() });
            let before = tables(&document);
            fields.iter().for_each(|field| field.apply(&field.text, &mut document));
            assert_eq!(tables(&document), before, "{name}");
        }
    }

    #[test]
    fn fields_take_units_lists_and_decimal_commas() {
        let (mut document, fields) = inspector("stunt");
        let field = |key: &str| fields.iter().find(|field| field.key == key).unwrap();
        assert_eq!((&field("rider.mass").text[..], &field("rider.mass").unit[..]), ("150 kg", "kg"));
        assert_eq!(field("materials.cardboard.static_friction").default, "0.4");
        assert_eq!(field("pile.0.pattern").input, Input::Choice(vec!["columns".to_owned(), "brick".to_owned()]));
        let typed = [
            ("rider.velocity", "36 kph, -2, 0"),
            ("rider.size", "2; 1,5; 0,8 m"),
            ("pile.0.size", "0,5 m"),
            ("pile.0.count", "3,2,1"),
            ("pile.0.gap", ""),
            ("name", "2024"),
            ("materials.cardboard.static_friction", "70%"),
        ];
        typed.iter().for_each(|(key, text)| field(key).apply(text, &mut document));
        let scenario = document.scenario().unwrap();
        let (rider, pile) = (scenario.rider.unwrap(), &scenario.piles[0]);
        assert_eq!((rider.velocity, rider.size), (Some([10.0, -2.0, 0.0]), [2.0, 1.5, 0.8]));
        assert_eq!((pile.size, pile.count, pile.gap), (Some([0.5; 3]), [3, 2, 1], [0.0; 3]));
        assert_eq!(scenario.name.unwrap(), "2024");
        assert!((scenario.materials["cardboard"].static_friction.unwrap() - 0.7).abs() < 1e-12);
    }
}
