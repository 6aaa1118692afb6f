//! A table as a spreadsheet saves it, or as someone types it.
//!
//! The header is the first row that names every column that is needed, with commas, semicolons or tabs between them. A
//! heading may carry a unit, as in `Length (cm)`, and so may a cell.

use super::limits::MAX_FILE_BYTES;
use super::source::decode;
use super::units::{self, Dimension};
use crate::error::InputError;
use std::io::Read;
use std::path::Path;

/// The header must be among this many rows.
const MOST_TITLE_ROWS: usize = 50;
const ALIASES: [(&str, &str); 5] =
    [("qty", "quantity"), ("stock", "quantity"), ("in stock", "quantity"), ("cost", "price"), ("unit price", "price")];

pub(crate) struct Sheet {
    file: String,
    /// Each column's name, in lower case, and its unit.
    headings: Vec<(String, String)>,
    /// With their line numbers. None is empty.
    rows: Vec<(u64, Vec<String>)>,
}

pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    line: u64,
    cells: &'a [String],
}

fn heading(cell: &str) -> (String, String) {
    let cell = cell.trim_start_matches(['#', ' ']);
    if let Some((_, name)) = ALIASES.iter().find(|alias| cell.trim_end_matches('.').eq_ignore_ascii_case(alias.0)) {
        return ((*name).to_owned(), String::new());
    }
    let (name, unit) = cell.split_at(cell.find(|each: char| !each.is_alphanumeric()).unwrap_or(cell.len()));
    let unit = unit.trim_matches(|each: char| each.is_whitespace() || "()[]_,:/".contains(each));
    (name.to_lowercase(), unit.to_owned())
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, Vec<String>)> {
    let mut reader = csv::ReaderBuilder::new();
    let records =
        reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes()).into_records();
    let cells = move |record: csv::StringRecord| {
        // A record's position is before any blank lines that precede it.
        let start = record.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
        let blank = text[start.1..].bytes().take_while(|byte| *byte == b'\n').count() as u64;
        (start.0 + blank, record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect::<Vec<_>>())
    };
    records.flatten().map(cells).filter(|row| row.1.iter().any(|cell| !cell.is_empty()))
}

impl Sheet {
    pub(crate) fn open(path: &Path, needed: &[&str]) -> Result<Self, InputError> {
        let (file, mut bytes) = (path.display().to_string(), Vec::new());
        match std::fs::File::open(path).and_then(|opened| opened.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(length) if length as u64 <= MAX_FILE_BYTES => Self::parse(file, &bytes, needed),
            Ok(_) => Err(InputError::new(format!("{file} is over the limit of {} MiB", MAX_FILE_BYTES >> 20))),
            Err(error) => {
                Err(InputError::new(format!("cannot read {file}: {error}")).help("name a CSV file that you may read"))
            }
        }
    }

    pub(crate) fn parse(file: String, bytes: &[u8], needed: &[&str]) -> Result<Self, InputError> {
        let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        let text = text.trim_end_matches(['\u{1a}', '\0']);
        let lacks = |cells: &[String]| -> Vec<&str> {
            needed.iter().copied().filter(|name| !cells.iter().any(|cell| heading(cell).0 == *name)).collect()
        };
        let candidates = [b',', b';', b'\t'].into_iter().flat_map(|delimiter| {
            let rows = records(text, delimiter).take(MOST_TITLE_ROWS).enumerate();
            rows.map(move |(place, (_, cells))| (place, delimiter, cells))
        });
        let best = candidates.min_by_key(|(place, _, cells)| (lacks(cells).len(), *place));
        let (place, delimiter, cells) = best.unwrap_or_default();
        if let Some(name) = lacks(&cells).first() {
            return Err(InputError::new(format!("{file} has no column `{name}`"))
                .help(format!("save it as CSV, with a header row that has {}", needed.join(","))));
        }
        let headings: Vec<(String, String)> = cells.iter().map(|cell| heading(cell)).collect();
        let rows: Vec<_> = records(text, delimiter).skip(place + 1).filter(|row| row.1 != cells).collect();
        let sheet = Self { file, headings, rows };
        let is_long = |row: &Row| row.cells.iter().skip(cells.len()).any(|cell| !cell.is_empty());
        if let Some(row) = sheet.rows().find(is_long) {
            let cause = format!("this row has {} cells, and the header {}", row.cells.len(), cells.len());
            return Err(row
                .at(InputError::new(cause)
                    .help("between commas, write decimals with a point, or put the cell in quotes")));
        }
        Ok(sheet)
    }

    pub(crate) fn headings_besides(&self, known: &[&str]) -> Vec<String> {
        let names = self.headings.iter().map(|heading| heading.0.clone());
        names.filter(|name| !name.is_empty() && !known.contains(&name.as_str())).collect()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|(line, cells)| Row { sheet: self, line: *line, cells })
    }
}

impl Row<'_> {
    /// Adds this row's place to an error.
    pub(crate) fn at(&self, error: InputError) -> InputError {
        InputError { place: Some(format!("{}:{}", self.sheet.file, self.line)), ..error }
    }

    /// `complaint` completes "the column ...", and its second line is the help.
    pub(crate) fn error(&self, column: &str, complaint: &str) -> InputError {
        let (cause, help) = complaint.split_once('\n').unwrap_or((complaint, "correct the cell"));
        self.at(InputError::new(format!("column `{column}` {cause}")).help(help))
    }

    /// A cell that is not empty, and its heading's unit.
    fn cell(&self, column: &str) -> Result<Option<(&str, &str)>, InputError> {
        let mut places = self.sheet.headings.iter().enumerate().filter(|(_, heading)| heading.0 == column);
        let Some((place, (_, unit))) = places.next() else { return Ok(None) };
        if places.next().is_some() {
            return Err(self.error(column, "is in the header twice\nremove or rename one"));
        }
        Ok(self.cells.get(place).filter(|cell| !cell.is_empty()).map(|cell| (cell.as_str(), unit.as_str())))
    }

    pub(crate) fn text(&self, column: &str) -> Result<Option<&str>, InputError> {
        Ok(self.cell(column)?.map(|cell| cell.0))
    }

    /// In SI, and whether the cell or its heading gave a unit.
    pub(crate) fn quantity(&self, column: &str, dimension: Dimension) -> Result<Option<(f64, bool)>, InputError> {
        let Some((cell, unit)) = self.cell(column)? else { return Ok(None) };
        let is_bare = cell.ends_with(|last: char| last.is_ascii_digit() || last == '.');
        let text = if is_bare { format!("{cell} {unit}") } else { cell.to_owned() };
        let value = units::parse(text.trim(), dimension).map_err(|complaint| self.error(column, &complaint))?;
        Ok(Some((value, !is_bare || !unit.is_empty())))
    }
}
