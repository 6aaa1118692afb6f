//! What the headings and the title of a table mean.

use super::units::{self, Dimension};
use csv::StringRecord;

pub(crate) type Naming = fn(&str) -> (String, String);

/// What a reader wants of a table.
pub(crate) struct Layout<'a> {
    pub needed: &'a [&'a str],
    /// The columns that show how the file writes numbers.
    pub numeric: &'a [&'a str],
    pub aliases: &'a [Aliases],
    /// The user's own headings, each after the name of its column.
    pub columns: &'a [(&'a str, &'a str)],
    /// Gives the name and the unit of any other heading, in place of its first word and the aliases.
    pub naming: Option<Naming>,
    /// The unit of lengths that have none, and how the user gives it.
    pub unit: Option<&'a str>,
    pub unit_setting: &'static str,
}

/// Other headings for some columns.
pub(crate) struct Aliases {
    /// They do not count in a table that has one of these columns under its own name.
    pub unless: &'static [&'static str],
    /// Each heading, with `_` for any mark between its words, and then its column.
    pub headings: &'static [(&'static str, &'static str)],
}

/// Quotes that follow a space are not the reader's to remove. One after a digit alone means inches.
pub(super) fn bare(cell: &str) -> &str {
    let unquoted =
        cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| cell.starts_with(' '));
    unquoted.unwrap_or(cell).trim()
}

/// What is left of a heading after its name.
fn unit(rest: &str) -> String {
    let unit =
        rest.trim_start_matches('.').trim_matches(|each: char| each.is_whitespace() || "()[]_,:/*".contains(each));
    unit.strip_prefix("in ").unwrap_or(unit).to_owned()
}

/// The rest of a heading that begins with these words.
fn after<'a>(cell: &'a str, words: &str) -> Option<&'a str> {
    let (start, rest) = cell.split_at_checked(words.len())?;
    let is_same = start.replace([' ', ':', '.'], "_").eq_ignore_ascii_case(words);
    (is_same && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

impl Layout<'_> {
    /// The column's name, in lower case, and its unit. A heading that yields to the user's own has no name.
    fn heading(&self, cell: &str, aliases: &[&Aliases]) -> (String, String) {
        let (whole, cell) = (bare(cell), bare(cell).trim_start_matches(['#', ' ']));
        let (words, brackets) = cell.split_at(cell.find(['(', '[']).unwrap_or(cell.len()));
        let is_meant = |typed: &str| {
            [whole, cell, words].iter().any(|own| own.trim().to_lowercase() == typed.trim().to_lowercase())
        };
        if let Some((name, _)) = self.columns.iter().find(|column| is_meant(column.1)) {
            // A unit that ends the heading, as in `pos_x_mm`, must not be lost.
            let last =
                words.trim().rsplit_once(['_', ' ', '/']).map(|parts| parts.1).filter(|last| is_unit_of_any(last));
            return ((*name).to_owned(), unit(last.filter(|_| brackets.is_empty()).unwrap_or(brackets)));
        }
        let mut known = aliases.iter().flat_map(|aliases| aliases.headings);
        let first = || cell.split_at(cell.find(|each: char| !each.is_alphanumeric()).unwrap_or(cell.len()));
        let is_unit_alone = |rest: &&str| {
            rest.trim_start_matches(['.', ' ']).starts_with(['(', '['])
                || unit(rest).is_empty()
                || is_unit_of_any(&unit(rest))
        };
        let (name, rest) = known
            .find_map(|(words, name)| Some((*name, after(cell, words).filter(is_unit_alone)?)))
            .unwrap_or_else(first);
        let (name, unit) = self.naming.map_or_else(|| (name.to_lowercase(), unit(rest)), |naming| naming(cell));
        let is_taken = self.columns.iter().any(|column| column.0.eq_ignore_ascii_case(&name));
        (if is_taken { String::new() } else { name }, unit)
    }

    pub(super) fn headings(&self, cells: &StringRecord) -> Vec<(String, String)> {
        let all = Vec::from_iter(self.aliases);
        let has = |name: &&str| {
            let is_own = |cell: &str| [&all[..], &[]].iter().all(|aliases| self.heading(cell, aliases).0 == *name);
            cells.iter().any(is_own)
        };
        let counted = Vec::from_iter(self.aliases.iter().filter(|aliases| !aliases.unless.iter().any(has)));
        cells.iter().map(|cell| self.heading(cell, &counted)).collect()
    }
}

fn value(word: &str, dimension: Dimension) -> Option<f64> {
    let is_word = word.starts_with(|first: char| !first.is_ascii_digit() && !first.is_whitespace());
    is_word.then(|| units::parse(&format!("1 {word}"), dimension).ok()).flatten()
}

pub(super) fn is_unit(word: &str, dimension: Dimension) -> bool {
    value(word, dimension).is_some()
}

const MEASURED: [Dimension; 4] = [Dimension::Length, Dimension::Mass, Dimension::Speed, Dimension::Spin];

fn is_unit_of_any(word: &str) -> bool {
    MEASURED.iter().any(|dimension| is_unit(word, *dimension))
}

/// The first unit of each dimension, other than SI, that a title names. `in` and single letters count only after `in`,
/// after a colon or in brackets.
pub(super) fn units_in(title: &str) -> Vec<(Dimension, String)> {
    let title = title.to_lowercase().replace(['(', '[', ':', '='], " in ");
    let words =
        Vec::from_iter(title.split(|each: char| !each.is_alphabetic() && each != '/').filter(|word| !word.is_empty()));
    let named = |at: usize| {
        let is_clear = match words[at] {
            "in" => at > 0 && words[at - 1] == "in" && words.get(at + 1).is_none_or(|next| !is_unit_of_any(next)),
            word => word.chars().count() > 1 || at > 0 && words[at - 1] == "in",
        };
        is_clear.then_some(words[at])
    };
    let first = |dimension: Dimension| {
        let word =
            (0..words.len()).filter_map(named).find(|word| value(word, dimension).is_some_and(|si| si != 1.0))?;
        Some((dimension, word.to_owned()))
    };
    MEASURED.into_iter().filter_map(first).collect()
}
