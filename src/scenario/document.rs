//! A scenario's text under edit. It keeps its comments, and may be wrong for a while.

use super::Scenario;
use super::written::{Written, loose_value};
use crate::error::{InputError, Result};
use serde::Deserialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    /// A file, or a built-in name.
    pub origin: PathBuf,
    /// As read from there.
    original: DocumentMut,
    current: DocumentMut,
    /// Each key that was set since, in order; to `Item::None` if it was removed.
    edits: Vec<(String, Item)>,
}

impl Document {
    /// Each `KEY=VALUE` of `overrides` is an edit. The keys and their types must be right.
    pub(crate) fn open(origin: &Path, overrides: &[String]) -> Result<Self> {
        let (name, text) = (origin.display().to_string(), Scenario::text_of(origin)?);
        Scenario::parse(&name, &text, overrides)?;
        let original: DocumentMut = (Written::new(&name, &text, &[]).text.parse())
            .map_err(|error| InputError::new(format!("{name} is not valid TOML: {error}")))?;
        let mut document = Self { origin: origin.to_owned(), current: original.clone(), original, edits: Vec::new() };
        for (key, text) in overrides.iter().filter_map(|setting| setting.split_once('=')) {
            document.set(key.trim(), text.trim());
        }
        Ok(document)
    }

    /// Reads the file again. An edit is kept unless the file has changed that key too, or has moved or lost its table.
    /// Also gives the keys of those that are not.
    pub(crate) fn reopened(&self) -> Result<(Self, BTreeSet<String>)> {
        let (mut document, mut lost) = (Self::open(&self.origin, &[])?, BTreeSet::new());
        let files = [self.original.clone(), document.original.clone()];
        let both = |key: &str| files.each_ref().map(|file| find(file, key));
        let is_same = |key: &str| matches!(both(key).map(|item| item.map(plain)), [old, new] if old == new);
        let is_there = |key: &str| !matches!(both(key), [Some(_), None]);
        for (key, item) in &self.edits {
            let holders: Vec<&str> = key.match_indices('.').map(|(at, _)| &key[..at]).collect();
            // In a list that has changed its length, only a table that reads as it did is surely the same one.
            let lengths = holders.first().map(|list| both(list).map(|list| Some(list?.as_array_of_tables()?.len())));
            let has_moved =
                lengths.is_some_and(|[old, new]| old != new) && !holders.get(1).is_some_and(|table| is_same(table));
            if is_same(key) && holders.iter().all(|holder| is_there(holder)) && !has_moved {
                document.put(key, item.clone());
            } else {
                lost.insert(key.clone());
            }
        }
        Ok((document, lost))
    }

    /// Whether its file still reads as it did, so that saving loses nothing.
    pub(crate) fn is_current(&self) -> bool {
        Self::open(&self.origin, &[]).is_ok_and(|now| now.original.to_string() == self.original.to_string())
    }

    /// As it is once it has been written to `path`.
    pub(crate) fn saved_as(&self, path: &Path) -> Self {
        Self { origin: path.to_owned(), original: self.current.clone(), current: self.current.clone(), edits: vec![] }
    }

    pub(crate) fn is_edited(&self) -> bool {
        !self.edits.is_empty()
    }

    pub(crate) fn text(&self) -> String {
        self.current.to_string()
    }

    pub(crate) fn scenario(&self) -> Result<Scenario> {
        Scenario::parse(&self.origin.display().to_string(), &self.text(), &[])
    }

    pub(super) fn get(&self, key: &str) -> Option<&Item> {
        find(&self.current, key)
    }

    /// Sets a key from text, as `--set` does.
    pub(crate) fn set(&mut self, key: &str, text: &str) {
        let typed = toml::Value::deserialize(toml::de::ValueDeserializer::from(loose_value(text, &(0..0))));
        let value = typed.ok().and_then(|value| value.to_string().parse().ok()).unwrap_or_else(|| Value::from(text));
        self.put(key, Item::Value(value));
    }

    /// Sets a key that takes only text, even if that reads as a number.
    pub(super) fn set_text(&mut self, key: &str, text: &str) {
        self.put(key, Item::Value(text.into()));
    }

    pub(crate) fn add_table(&mut self, key: &str) {
        self.put(key, Item::Table(Table::new()));
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.put(key, Item::None);
    }

    fn put(&mut self, key: &str, item: Item) {
        put(self.current.as_item_mut(), &parts(key), item.clone());
        self.edits.push((key.to_owned(), item));
    }
}

/// Stands for a dot within one part of a key, as in the name of the material `ply 1.5`.
pub(super) const DOT: &str = "\u{2024}";

fn parts(key: &str) -> Vec<String> {
    key.split('.').map(|part| part.replace(DOT, ".")).collect()
}

fn find<'a>(current: &'a DocumentMut, key: &str) -> Option<&'a Item> {
    let child = |item: &'a Item, part: &String| item.get(part).or_else(|| item.get(part.parse::<usize>().ok()?));
    parts(key).iter().try_fold(current.as_item(), child)
}

/// Without the spaces and the comment round it.
fn plain(item: &Item) -> String {
    item.as_value().map_or_else(|| item.to_string(), |value| value.clone().decorated("", "").to_string())
}

/// Makes the tables on the way. `Item::None` removes.
fn put(node: &mut Item, parts: &[String], mut new: Item) {
    let Some((part, rest)) = parts.split_first() else {
        if let (Some(old), Some(value)) = (node.as_value(), new.as_value_mut()) {
            *value.decor_mut() = old.decor().clone();
        }
        // An inline table, or a list, holds only values.
        if node.is_value() {
            new.make_value();
        }
        *node = new;
        return;
    };
    let removes = new.is_none() && rest.is_empty();
    let is_inline = node.is_value();
    if let Some(table) = node.as_table_like_mut() {
        if removes {
            table.remove(part);
        } else if table.contains_key(part) || !new.is_none() {
            let mut empty = match rest.first().map(|next| next.parse::<usize>()) {
                Some(Ok(0)) => Item::ArrayOfTables(ArrayOfTables::new()),
                Some(_) => Item::Table(Table::new()),
                None => new.clone(),
            };
            empty.as_table_mut().into_iter().for_each(|table| table.set_implicit(!rest.is_empty()));
            if is_inline {
                empty.make_value();
            }
            put(table.entry(part).or_insert(empty), rest, new);
        }
        return;
    }
    let Ok(index) = part.parse::<usize>() else { return };
    match node {
        Item::ArrayOfTables(tables) if removes && index < tables.len() => drop(tables.remove(index)),
        Item::Value(Value::Array(items)) if removes && index < items.len() => drop(items.remove(index)),
        Item::ArrayOfTables(tables) if index == tables.len() && !new.is_none() => tables.push(Table::new()),
        Item::Value(Value::Array(items)) if index == items.len() && !new.is_none() => {
            items.push(toml_edit::InlineTable::new());
        }
        _ => {}
    }
    // A list of tables holds only tables that are not inline.
    if rest.is_empty() && node.is_array_of_tables() {
        new = new.into_table().map_or(Item::None, Item::Table);
    }
    if !removes && let Some(child) = node.get_mut(index).filter(|_| !(rest.is_empty() && new.is_none())) {
        put(child, rest, new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owned(texts: &[&str]) -> Vec<String> {
        texts.iter().map(|text| text.to_string()).collect()
    }

    fn tables(scenario: Scenario) -> String {
        format!("{:?}", Scenario { written: None, ..scenario })
    }

    #[test]
    fn its_text_means_what_the_overrides_do_and_keeps_its_comments() {
        let overrides = owned(&[
            "rider.mass=200 lb",
            "rider.size=[6 ft, 1.4, 80 cm]",
            "pile.0.count.0=60",
            "pile.1.count=[1,1,1]",
            "pile.2={count=[2,2,2], size=1}",
            "materials.cardboard.humidity=80%",
            "body.0.radius=4\"",
            "rider.launch={speed=3}",
            "rider.launch.angle=20 deg",
            "world.ground=false",
        ]);
        let document = Document::open(Path::new("stunt"), &overrides).unwrap();
        assert_eq!(tables(document.scenario().unwrap()), tables(Scenario::load("stunt", &overrides).unwrap()));
        assert!(document.text().contains("size = [\"6 ft\", 1.4, \"80 cm\"] # length and height are assumed"));
    }

    #[test]
    fn tables_come_and_go_in_either_way_of_writing_them() {
        let folder = tempfile::tempdir().unwrap();
        for text in ["world = { duration = 1 }\nbody = [{ radius = 1 }]", "[world]\nduration = 1\n[[body]]\nradius = 1"]
        {
            std::fs::write(folder.path().join("a.toml"), text).unwrap();
            let mut document = Document::open(&folder.path().join("a.toml"), &[]).unwrap();
            document.add_table("body.1");
            document.set("body.1.radius", "2");
            document.remove("body.0");
            document.remove("rider.mass");
            document.set("world.seed", "5");
            document.add_table("rider");
            assert!(document.scenario().is_err());
            document.set("rider.mass", "80");
            let scenario = document.scenario().unwrap();
            assert_eq!((scenario.bodies.len(), scenario.bodies[0].radius, scenario.world.seed), (1, Some(2.0), 5));
        }
    }

    #[test]
    fn a_file_that_changes_keeps_the_edits_to_its_other_keys() {
        let folder = tempfile::tempdir().unwrap();
        let (path, text) = (folder.path().join("rig.toml"), Scenario::built_in_text("stunt").unwrap());
        std::fs::write(&path, text).unwrap();
        let document =
            Document::open(&path, &owned(&["rider.mass=90", "pile.0.count=[2,2,2]", "rider.rotation=true"])).unwrap();
        let reopened = || {
            document
                .reopened()
                .map(|(document, lost)| (document.scenario().unwrap(), Vec::from_iter(lost).join(" ")))
                .unwrap()
        };
        assert!(document.is_current());
        std::fs::write(&path, text.replace("\"150 kg\"", "170").replace('\n', "\r\n")).unwrap();
        let (scenario, lost) = reopened();
        assert_eq!((scenario.rider.unwrap().mass, scenario.piles[0].count, &lost[..]), (170.0, [2; 3], "rider.mass"));
        assert!(!document.is_current());

        let pile = "[[pile]]\nsize = 1\ncount = [1, 1, 1]\n";
        std::fs::write(&path, format!("{text}{pile}")).unwrap();
        assert_eq!(reopened().0.piles[0].count, [2; 3]);
        std::fs::write(
            &path,
            format!("{pile}{}{}", &text[text.find("[world]").unwrap()..text.find("[rider]").unwrap()], pile),
        )
        .unwrap();
        assert_eq!(reopened().1, "pile.0.count rider.mass rider.rotation");
    }
}
