//! A scenario's text and its overrides: read into tables, and searched for the place of an error.

use super::schema::{OUTLINE, words};
use super::units::Units;
use crate::error::InputError;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

/// The file, and each `KEY=VALUE` applied to it.
///
/// The nodes that override n writes have the span `text.len() + 1 + n`, so a span always tells its origin.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Written {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) overrides: Vec<String>,
}

type Node<'a> = Spanned<DeValue<'a>>;

/// The most parts in a key. The TOML reader has a limit of its own on nesting.
const MOST_PARTS: usize = 16;
/// In a longer text, an error in a value gives its key and not its line, which would take a second parse.
const MOST_SEARCHED: usize = 1 << 20;

impl Written {
    pub(super) fn new(name: &str, text: &str, overrides: &[String]) -> Self {
        Self { name: name.to_owned(), text: super::text::tidy(text), overrides: overrides.to_vec() }
    }

    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        T::deserialize(toml::de::ValueDeserializer::from(self.tree()?)).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            // The tree is made again, as a copy would double the memory.
            let is_needed = self.text.len() <= MOST_SEARCHED || !error.message().starts_with("unknown field");
            let key = is_needed.then(|| key_at(&self.tree().ok()?, &span)).flatten().unwrap_or_default();
            self.place(explain(error.message(), &key), span.start)
        })
    }

    /// Adds the place where the error's key, or else its nearest table, was written.
    pub(super) fn locate(&self, error: InputError) -> InputError {
        let tree = (error.key.is_some() && self.text.len() <= MOST_SEARCHED).then(|| self.tree());
        let (Some(key), Some(Ok(tree))) = (&error.key, tree) else { return error };
        if key.starts_with(super::BodyArrays::TABLE) {
            return error;
        }
        let node =
            key.split('.').try_fold(&tree, |node, part| child(node, part).ok_or(node)).unwrap_or_else(|last| last);
        // An override of one item, as in `pile.0.count.0=5`, is the likelier cause than the list in the file.
        let items = if let DeValue::Array(items) = node.get_ref() { &items[..] } else { &[] };
        let overridden = items.iter().map(|item| item.span().start).filter(|start| *start > self.text.len()).max();
        self.place(error, overridden.unwrap_or(node.span().start))
    }

    /// The units in which the rider and the first pile were written.
    pub(super) fn units(&self) -> Units {
        let Ok(tree) = self.tree() else { return Units::SI };
        let text = |key: &&str| {
            let node = key.split('.').try_fold(&tree, child)?;
            let items =
                if let DeValue::Array(items) = node.get_ref() { &items[..] } else { std::slice::from_ref(node) };
            items.iter().find_map(|item| item.get_ref().as_str())
        };
        let keys: [&[&str]; 4] = [
            &["rider.position", "rider.launch.height", "rider.size", "pile.0.origin", "pile.0.size"],
            &["pile.0.size"],
            &["rider.mass"],
            &["rider.velocity", "rider.launch.speed"],
        ];
        Units::as_typed(keys.map(|keys| keys.iter().find_map(text).unwrap_or_default()))
    }

    fn place(&self, mut error: InputError, offset: usize) -> InputError {
        if let Some(setting) = offset.checked_sub(self.text.len() + 1).and_then(|n| self.overrides.get(n)) {
            error.place = Some(format!("--set {}", &setting[..setting.floor_char_boundary(200)]));
            return error;
        }
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = before.matches('\n').count() + 1;
        error.place = Some(format!("{}:{line}:{}", self.name, before[start..].chars().count() + 1));
        let excerpt = self.text[start..].lines().next().unwrap_or_default();
        let printable = excerpt.chars().map(|c| if c.is_control() { ' ' } else { c });
        error.excerpt = Some(printable.take(120).collect()).filter(|text: &String| !text.trim().is_empty());
        error
    }

    /// Puts keys and fixed words in lower case, but not the names of materials. `own` is the node's key, and `outline`
    /// what it should be.
    fn fold_case(&self, node: &mut Node, outline: &Value, own: &str) -> Result<(), InputError> {
        let at = node.span().start;
        // Serde would take a list for a table's values in order, and a table for a word.
        let misplaced = |complaint, help: &str| Err(self.place(InputError::about(own, complaint).help(help), at));
        match node.get_mut() {
            DeValue::String(word) if !words(outline).is_empty() => *word = word.trim().to_lowercase().into(),
            DeValue::Table(_) if !words(outline).is_empty() => {
                return misplaced("must be a word", &format!("use one of: {}", words(outline).join(", ")));
            }
            DeValue::Array(_) if outline["properties"].is_object() => {
                let help = "write its heading in single brackets, and `key = value` under it";
                return misplaced("must be a table, not a list", help);
            }
            DeValue::Array(items) => {
                items.as_mut().iter_mut().try_for_each(|item| self.fold_case(item, &outline["items"], own))?
            }
            DeValue::Table(table) => {
                let has_names = outline["additionalProperties"]["properties"].is_object();
                for (key, mut child) in std::mem::take(table) {
                    let (span, name) = (key.span(), key.into_inner());
                    let name =
                        if has_names || !name.contains(char::is_uppercase) { name } else { name.to_lowercase().into() };
                    let inner =
                        if has_names { &outline["additionalProperties"] } else { &outline["properties"][&*name] };
                    self.fold_case(&mut child, inner, &name)?;
                    if table.insert(Spanned::new(span.clone(), name.clone()), child).is_some() {
                        let error = InputError::new(format!("`{name}` is given twice, in different letter case"));
                        return Err(self.place(error.help("remove one"), span.start));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn tree(&self) -> Result<Node<'_>, InputError> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            let problem = InputError::new(format!("this is not valid TOML: {}", error.message().trim()));
            self.place(problem.help(syntax_help(&self.text, at)), at)
        })?;
        let mut tree = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        self.fold_case(&mut tree, &OUTLINE, "")?;
        if self.overrides.is_empty() {
            return Ok(tree);
        }
        for (n, setting) in self.overrides.iter().enumerate() {
            let at = self.text.len() + 1 + n;
            set(&mut tree, setting, at..at + 1).map_err(|error| self.place(error, at))?;
        }
        self.fold_case(&mut tree, &OUTLINE, "").map(|()| tree)
    }
}

/// A table's key, or a list's item by its number.
fn child<'a, 'b>(node: &'a Node<'b>, part: &str) -> Option<&'a Node<'b>> {
    match node.get_ref() {
        DeValue::Array(items) => part.parse::<usize>().ok().and_then(|index| items.get(index)),
        value => value.get(part),
    }
}

/// What to do about a line that is not TOML.
fn syntax_help(text: &str, at: usize) -> &'static str {
    let start = text[..text.floor_char_boundary(at)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    match () {
        () if line.trim_start().starts_with("```") => "remove the lines of backticks, which belong to Markdown",
        () if line.contains(|each| matches!(each, '\u{3000}' | '\u{ff01}'..='\u{ff5e}')) => {
            "this line has full-width characters; type the brackets, signs and digits in ASCII"
        }
        () => "write `key = value`, with straight quotes round text and units, and / in a path: size = \"30 cm\"",
    }
}

/// Applies one `KEY=VALUE`. A value that is not TOML is text, because the shell has taken its quotes.
fn set<'a>(tree: &mut Node<'a>, setting: &'a str, span: Range<usize>) -> Result<(), InputError> {
    let Some((key, text)) = setting.split_once('=').filter(|(key, _)| !key.trim().is_empty()) else {
        return Err(InputError::new("an override needs a key and a value").help("write --set rider.mass=\"200 kg\""));
    };
    if key.split('.').count() > MOST_PARTS {
        return Err(InputError::new(format!("the key has more parts than the limit of {MOST_PARTS}"))
            .help("write such as pile.0.count"));
    }
    let (mut node, mut holder) = (tree, String::new());
    let mut parts = key.trim().split('.').peekable();
    while let Some(part) = parts.next() {
        holder = if holder == "materials" { part.to_owned() } else { part.to_lowercase() };
        let is_list = parts.peek().is_some_and(|next| next.parse::<usize>().is_ok());
        node = match node.get_mut() {
            DeValue::Table(table) => {
                let empty = if is_list { DeValue::Array(DeArray::new()) } else { DeValue::Table(DeTable::new()) };
                table
                    .entry(Spanned::new(span.clone(), holder.clone().into()))
                    .or_insert(Spanned::new(span.clone(), empty))
            }
            DeValue::Array(items) => match part.parse::<usize>() {
                Ok(index) if index < items.len() => &mut items.as_mut()[index],
                Ok(index) if index == items.len() && items.iter().all(|item| item.get_ref().is_table()) => {
                    items.push(Spanned::new(span.clone(), DeValue::Table(DeTable::new())));
                    &mut items.as_mut()[index]
                }
                _ => {
                    let cause = format!("`{part}` in `{key}` is not an entry of a list of {}", items.len());
                    return Err(InputError::new(cause).help("entries are numbered from 0, as in pile.0.count"));
                }
            },
            _ => {
                let cause = format!("`{key}` looks for `{part}` inside a single value");
                return Err(InputError::new(cause).help("set the whole value"));
            }
        };
    }
    *node = loose_value(text.trim(), &span);
    Ok(())
}

pub(super) fn loose_value<'a>(text: &'a str, span: &Range<usize>) -> Node<'a> {
    let value = match (DeValue::parse(text), text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
        (Ok(value), _) => return moved(value.into_inner(), span),
        (_, Some(list)) if !list.contains('[') => {
            DeValue::Array(list.split(',').map(|item| loose_value(item.trim(), span)).collect())
        }
        _ => text.to_lowercase().parse().map_or(DeValue::String(text.into()), DeValue::Boolean),
    };
    Spanned::new(span.clone(), value)
}

/// The value with `span` on every node.
fn moved<'a>(value: DeValue<'a>, span: &Range<usize>) -> Node<'a> {
    let value = match value {
        DeValue::Array(items) => DeValue::Array(items.into_iter().map(|item| moved(item.into_inner(), span)).collect()),
        DeValue::Table(table) => {
            let key = |key: Spanned<_>| Spanned::new(span.clone(), key.into_inner());
            DeValue::Table(table.into_iter().map(|(own, item)| (key(own), moved(item.into_inner(), span))).collect())
        }
        other => other,
    };
    Spanned::new(span.clone(), value)
}

/// The deepest key whose name or value has this span.
fn key_at(node: &Node<'_>, span: &Range<usize>) -> Option<String> {
    let join = |head: &str, tail: String| if tail.is_empty() { head.to_owned() } else { format!("{head}.{tail}") };
    let below = match node.get_ref() {
        DeValue::Table(table) => table.iter().find_map(|(key, child)| {
            let tail = key_at(child, span).or_else(|| (key.span() == *span).then(String::new))?;
            Some(join(key.get_ref(), tail))
        }),
        DeValue::Array(items) => items.iter().enumerate().find_map(|(index, child)| {
            let tail = key_at(child, span)?;
            Some(if child.get_ref().is_table() { join(&index.to_string(), tail) } else { tail })
        }),
        _ => None,
    };
    below.or_else(|| (node.span() == *span).then(String::new))
}

/// Puts serde's message in the manual's words.
fn explain(message: &str, key: &str) -> InputError {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((word, known)) if message.starts_with("unknown field") => {
            InputError::at(key, format!("unknown key `{word}`")).suggest(word, known.iter().copied())
        }
        Some((word, known)) if message.starts_with("unknown variant") => {
            InputError::about(key, format!("cannot be \"{word}\"")).suggest(word, known.iter().copied())
        }
        Some((&"world", _)) if message.starts_with("missing field") => {
            InputError::at("world", "the scenario has no [world] table")
                .help("add [world] with a `duration`, or start from `crumple show stunt`")
        }
        Some((word, _)) if message.starts_with("missing field") => {
            InputError::about(key, format!("has no `{word}`")).help(format!("add `{word} = ...` to this table"))
        }
        _ if message.contains("map, expected a sequence") => {
            let list = key.split('.').next().unwrap_or(key);
            InputError::at(key, format!("`{list}` is a list of tables"))
                .help(format!("write [[{list}]], with double brackets; in --set, {list}.0.KEY"))
        }
        _ => match message.split_once('\n') {
            Some((cause, help)) => InputError::about(key, cause).help(help),
            None => InputError::about(key, format!("has an {}", message.replace("u64", "a whole number")))
                .help("docs/keys.md lists each key and what it takes"),
        },
    }
}
