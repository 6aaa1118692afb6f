//! Makes the manual's tables of keys from the schema, and of flags from the parser, and checks that the pages have them.

use super::arguments::Arguments;
use clap::{Arg, CommandFactory};
use itertools::Itertools;
use serde_json::Value;

const NOTICE: &str =
    "<!-- Generated. Change the source's doc comments, then run: CRUMPLE_WRITE_DOCS=1 cargo test --lib reference -->";

const KEYS: &str = "# Scenario keys

This page lists every key of a scenario file. [Scenarios](scenarios.md) explains how a file is written. A quantity is a
number in the unit shown, or text with any unit, such as `\"30 cm\"`. A table in double brackets may be given many times.
";

const COMMANDS: &str = "# Commands

This page lists every command and flag, as `crumple COMMAND --help` does. [Commands and results](results.md) explains
what they print and write. Every command also takes these flags.
";

/// Text for one cell of a table. Outside backticks, `<` would begin a tag.
fn cell(text: &str) -> String {
    let plain = |(at, part): (usize, &str)| {
        if at % 2 == 0 { part.replace('<', "&lt;").replace("[[", "\\[[") } else { part.to_owned() }
    };
    text.split_whitespace().join(" ").replace('|', "\\|").split('`').enumerate().map(plain).join("`")
}

fn words(schema: &Value) -> Vec<String> {
    let own = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).filter_map(Value::as_str);
    let branches = ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| schema[key].as_array()).flatten();
    own.map(|word| format!("`\"{word}\"`")).chain(branches.flat_map(words)).unique().collect()
}

/// What a key takes, in a word or two.
fn kind(schema: &Value) -> String {
    let types = schema["type"].as_array().cloned().unwrap_or(vec![schema["type"].clone()]);
    let (is, words) = (|name: &str| types.contains(&name.into()), words(schema));
    let unit = || schema["x-unit"].as_str().filter(|unit| !unit.is_empty()).unwrap_or("number").to_owned();
    let list = || {
        let count = [&schema["minItems"], &schema["maxItems"]].into_iter().flat_map(Value::as_u64).dedup().join(" or ");
        if count.is_empty() {
            format!("a list of ({})", kind(&schema["items"]))
        } else {
            format!("{count} × {}", kind(&schema["items"]))
        }
    };
    match () {
        () if !words.is_empty() => words.join(", "),
        () if is("array") && is("number") => format!("{}, or {}", unit(), list()),
        () if is("array") && is("string") => format!("{}, or text", list()),
        () if is("array") => list(),
        () if is("integer") => "whole number".to_owned(),
        () if is("number") => unit(),
        () if is("boolean") && is("string") => "text, or `false`".to_owned(),
        () if is("boolean") => "`true` or `false`".to_owned(),
        () if is("object") => "table".to_owned(),
        () => "text".to_owned(),
    }
}

/// The table that a key holds, if it holds any; and how its heading is written.
fn inner<'a>(key: &str, schema: &'a Value) -> Option<(&'a Value, String)> {
    let forms = [
        (schema, format!("[{key}]")),
        (&schema["items"], format!("[[{key}]]")),
        (&schema["additionalProperties"], format!("[{key}.NAME]")),
    ];
    forms.into_iter().find(|form| form.0["properties"].is_object())
}

fn table(page: &mut String, path: &str, schema: &Value) {
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let required = || schema["allOf"].as_array().into_iter().flatten().map(|rule| &rule["anyOf"][0]["required"][0]);
    *page += "\n| Key | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n";
    for (key, own) in properties().filter(|(key, own)| !path.is_empty() || inner(key, own).is_none()) {
        let default = match &own["default"] {
            _ if required().any(|name| name == key) => "required".to_owned(),
            Value::Null | Value::Object(_) => String::new(),
            value => format!(
                "`{}`",
                value.to_string().replace(".0,", ",").replace(".0]", "]").replace(',', ", ").trim_end_matches(".0")
            ),
        };
        let takes = inner(key, own).map_or_else(|| kind(own), |_| "the keys below".to_owned());
        *page +=
            &format!("| `{key}` | {takes} | {default} | {} |\n", cell(own["description"].as_str().unwrap_or_default()));
    }
    for (key, own) in properties() {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        if let Some((inner, heading)) = inner(&path, own) {
            let (level, title) = if path == *key { ("##", heading.replace(".NAME", "")) } else { ("###", heading) };
            *page += &format!("\n{level} `{title}`\n");
            inner["description"].as_str().into_iter().for_each(|text| *page += &format!("\n{}\n", cell(text)));
            table(page, &path, inner);
        }
    }
}

fn flags<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |argument: &Arg| {
        let value = argument
            .get_value_names()
            .map_or(argument.get_id().as_str().to_uppercase(), |names| names.iter().join(" "));
        let name = match argument.get_long() {
            Some(long) if argument.get_action().takes_values() => format!("--{long} {value}"),
            Some(long) => format!("--{long}"),
            None => value,
        };
        let default = argument.get_default_values().iter().map(|own| format!("`{}`", own.display())).join(", ");
        let default = if argument.is_required_set() { "required" } else { &default };
        let help = argument.get_help().map(|help| format!("{help}.")).unwrap_or_default();
        let choices = argument.get_possible_values().into_iter().filter(|_| !argument.is_hide_possible_values_set());
        let choices = choices
            .map(|own| {
                format!("`{}`{}", own.get_name(), own.get_help().map(|help| format!(" ({help})")).unwrap_or_default())
            })
            .join(", ");
        let choices = if choices.is_empty() || !argument.get_action().takes_values() {
            String::new()
        } else {
            format!(" One of: {choices}.")
        };
        format!("| {} | {default} | {} |\n", cell(&format!("`{name}`")), cell(&(help + &choices)))
    };
    let rows = String::from_iter(arguments.map(row));
    if rows.is_empty() { rows } else { format!("\n| Argument | Default | Meaning |\n| --- | --- | --- |\n{rows}") }
}

fn commands() -> String {
    let root = Arguments::command();
    let mut page = format!("{COMMANDS}{}", flags(root.get_arguments()));
    for command in root.get_subcommands() {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        page +=
            &format!("\n## `crumple {}`\n\n{}.\n{}", command.get_name(), cell(&about), flags(command.get_arguments()));
        command.get_after_help().into_iter().for_each(|text| page += &format!("\n```text\n{text}\n```\n"));
    }
    page
}

#[test]
fn the_reference_pages_are_those_of_the_schema_and_the_parser() {
    let mut keys = KEYS.to_owned();
    table(&mut keys, "", &serde_json::json!(crate::scenario::schema()));
    for (name, page) in [("keys.md", keys), ("commands.md", commands())] {
        let (path, page) = (format!("{}/docs/{name}", env!("CARGO_MANIFEST_DIR")), format!("{NOTICE}\n\n{page}"));
        if std::env::var_os("CRUMPLE_WRITE_DOCS").is_some() {
            std::fs::write(&path, &page).unwrap();
        }
        assert!(std::fs::read_to_string(&path).unwrap() == page, "{name} is stale; its first line says what to do");
    }
}
