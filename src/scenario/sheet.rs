//! A table as a spreadsheet saves it, or as someone types it.
//!
//! The header is the first row that names every column that is needed, with commas, semicolons, tabs or bars between
//! them. A heading may carry a unit, as in `Length (cm)`, and so may the row under it, or a cell.
//! Rows are read as they are asked for.

use super::headings::{self, Layout, bare};
use super::limits::{MAX_ROWS, MAX_SHEET_BYTES};
use super::numerals::Numerals;
use super::text;
use super::units::{self, Dimension};
use crate::error::InputError;
use csv::StringRecord;
use std::path::Path;

/// The header must be among this many rows.
const MOST_TITLE_ROWS: usize = 50;
const MOST_ROW_BYTES: usize = 64 << 10;

/// Whether a spreadsheet would run the cell, once it had lost any leading apostrophes.
pub(crate) fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

pub(crate) struct Sheet {
    file: String,
    text: String,
    delimiter: u8,
    /// The header, and how many rows with anything in them come before it.
    header: StringRecord,
    titles: usize,
    /// Each column's name, in lower case, and its unit.
    headings: Vec<(String, String)>,
    /// Whether a row of units follows the header.
    has_unit_row: bool,
    /// The unit of lengths that have none, and how the user gives it.
    unit: Option<String>,
    unit_setting: &'static str,
    /// The units that the title names.
    titled: Vec<(Dimension, String)>,
    numerals: Numerals,
}

pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    pub line: u64,
    cells: StringRecord,
}

fn is_total(cell: &str) -> bool {
    let words = ["total", "totals", "subtotal", "grand total", "sum", "average"];
    words.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
}

/// Those with anything in them, with their line numbers.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = csv::ReaderBuilder::new();
    let records =
        reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes()).into_records();
    let numbered = move |record: StringRecord| {
        // A record's position is before any blank lines that precede it.
        let start = record.position().map_or((1, 0), |position| (position.line(), position.byte() as usize));
        (start.0 + text.bytes().skip(start.1).take_while(|byte| *byte == b'\n').count() as u64, record)
    };
    // A table copied from a web page may keep Markdown's lines of backticks.
    let has_text = |record: &StringRecord| record.iter().any(|cell| !bare(cell).is_empty() && !cell.starts_with("```"));
    records.flatten().filter(has_text).map(numbered)
}

/// The columns that are needed, and that these headings lack.
fn lacks<'a>(cells: &StringRecord, layout: &Layout<'a>) -> Vec<&'a str> {
    let found = layout.headings(cells);
    let wanted = layout.columns.iter().map(|column| column.0).chain(layout.needed.iter().copied());
    wanted.filter(|name| found.iter().all(|heading| heading.0 != *name)).collect()
}

/// How many rows come before it, its delimiter, and its cells.
fn likeliest_header(text: &str, layout: &Layout) -> (usize, u8, StringRecord) {
    let top = &text[..text.floor_char_boundary(1 << 20)];
    let candidates = b",;\t|".iter().flat_map(|&delimiter| {
        let rows = records(top, delimiter).take(MOST_TITLE_ROWS).enumerate();
        rows.map(move |(place, (_, cells))| (place, delimiter, cells))
    });
    candidates.min_by_key(|(place, _, cells)| (lacks(cells, layout).len(), *place)).unwrap_or_default()
}

impl Sheet {
    /// Whether a row of this text names every column that is needed.
    pub(crate) fn has_header(text: &str, layout: &Layout) -> bool {
        lacks(&likeliest_header(text, layout).2, layout).is_empty()
    }

    pub(crate) fn open(path: &Path, layout: &Layout) -> Result<Self, InputError> {
        Self::of(path.display().to_string(), Self::text_of(path)?, layout)
    }

    pub(crate) fn text_of(path: &Path) -> Result<String, InputError> {
        text::read(path, MAX_SHEET_BYTES, "split it, or use a [[pile]]")
    }

    /// Messages call it `file`.
    pub(crate) fn of(file: String, text: String, layout: &Layout) -> Result<Self, InputError> {
        let Layout { needed, numeric, unit, unit_setting, .. } = *layout;
        if let Some(unit) = unit.filter(|unit| !headings::is_unit(unit, Dimension::Length)) {
            let cause = format!("{unit_setting} is \"{unit}\", which is not a unit of length");
            return Err(InputError::new(cause).help("write m, cm, mm, ft or in"));
        }
        if text.bytes().filter(|byte| *byte == b'\n').count() > MAX_ROWS + MOST_TITLE_ROWS {
            return Err(InputError::new(format!("{file} is over the limit of {MAX_ROWS} rows"))
                .help("split it, or use a [[pile]]"));
        }
        if let Some(line) = text.lines().position(|line| line.len() > MOST_ROW_BYTES) {
            let cause = format!("row {} of {file} is over the limit of {} KiB", line + 1, MOST_ROW_BYTES >> 10);
            return Err(InputError::new(cause).help("give each thing a row of its own"));
        }
        let (titles, delimiter, header) = likeliest_header(&text, layout);
        if let Some(name) = lacks(&header, layout).first() {
            let name = layout.columns.iter().find(|column| column.0 == *name).map_or(*name, |column| column.1);
            return Err(InputError::new(format!("{file} has no column `{name}`"))
                .help(format!("save it as CSV, with a header row that has {}", needed.join(","))));
        }
        let title = records(&text, delimiter).take(titles).map(|row| Vec::from_iter(&row.1).join(" "));
        let mut sheet = Self {
            titled: headings::units_in(&Vec::from_iter(title).join(" ")),
            headings: layout.headings(&header),
            has_unit_row: false,
            unit: unit.map(str::to_owned),
            numerals: Numerals::default(),
            file,
            text,
            delimiter,
            header,
            titles,
            unit_setting,
        };
        sheet.read_unit_row(numeric)?;
        sheet.numerals = sheet.survey(numeric)?;
        Ok(sheet)
    }

    /// Takes the units from the first row, if it has those where the others have numbers.
    fn read_unit_row(&mut self, numeric: &[&str]) -> Result<(), InputError> {
        let Some(row) = self.rows().next() else { return Ok(()) };
        let cells = row.cells.iter().map(|cell| bare(cell).trim_matches(['(', ')', '[', ']', ' ']).to_owned());
        let is_given = |at: usize, cell: &str| {
            self.headings.get(at).is_some_and(|heading| numeric.contains(&heading.0.as_str()))
                && !["", "-"].contains(&cell)
        };
        let given = Vec::from_iter(cells.enumerate().filter(|(at, cell)| is_given(*at, cell)));
        let is_unit = |cell: &(usize, String)| {
            [Dimension::Length, Dimension::Time].iter().any(|sort| headings::is_unit(&cell.1, *sort))
        };
        let is_number = |cell: &str| cell.starts_with(|first: char| first.is_ascii_digit()) && !cell.starts_with("1/s");
        if !given.iter().any(is_unit) || given.iter().any(|cell| is_number(&cell.1)) {
            return Ok(());
        }
        if let Some((at, unit)) = given.iter().find(|(at, unit)| !["", unit].contains(&self.headings[*at].1.as_str())) {
            let (name, other) = &self.headings[*at];
            return Err(row.error(name, &format!("is in {unit} here, and in {other} in its heading\nkeep one")));
        }
        given.into_iter().for_each(|(at, unit)| self.headings[at].1 = unit);
        self.has_unit_row = true;
        Ok(())
    }

    /// Refuses a row that does not fit the header.
    fn survey(&self, numeric: &[&str]) -> Result<Numerals, InputError> {
        let mut numerals = Numerals::new(self.delimiter);
        let width =
            self.header.iter().enumerate().filter(|cell| !bare(cell.1).is_empty()).last().map_or(0, |cell| cell.0 + 1);
        let is_numeric: Vec<bool> = self.headings.iter().map(|heading| numeric.contains(&heading.0.as_str())).collect();
        for row in self.rows() {
            if row.cells.iter().skip(width).any(|cell| !bare(cell).is_empty()) {
                let error = InputError::new(format!("this row has {} cells, and the header {width}", row.cells.len()));
                return Err(
                    row.at(error.help("between commas, write decimals with a point, or put the cell in quotes"))
                );
            }
            // A quote that is left open takes in the rest of its row, or as many separators as a row has.
            let has_swallowed = |cell: &str| {
                let separators = cell.bytes().filter(|byte| *byte == self.delimiter).count();
                separators + 1 >= width || separators > 0 && row.cells.len() < width
            };
            if row.cells.iter().any(|cell| cell.contains('\n') && has_swallowed(cell)) {
                return Err(row.at(InputError::new("a quote in this row is not closed").help("close it, or remove it")));
            }
            if let Some(label) = row.cells.iter().map(bare).find(|cell| is_total(cell)) {
                let cause = format!("this row is labelled \"{label}\", and seems to sum up the others");
                return Err(row.at(InputError::new(cause).help("remove it, or give it another name")));
            }
            row.cells.iter().zip(&is_numeric).filter(|cell| *cell.1).for_each(|cell| numerals.note(bare(cell.0)));
        }
        Ok(numerals)
    }

    /// The unit in this column's heading, which may be empty; `None` if it has no such column.
    pub(crate) fn unit_of(&self, column: &str) -> Option<&str> {
        self.headings.iter().find(|heading| heading.0 == column).map(|heading| heading.1.as_str())
    }

    pub(crate) fn headings_besides(&self, known: &[&str]) -> Vec<String> {
        let unknown =
            self.headings.iter().zip(&self.header).filter(|(heading, _)| !known.contains(&heading.0.as_str()));
        unknown.map(|(_, cell)| bare(cell).replace(char::is_control, " ")).filter(|name| !name.is_empty()).collect()
    }

    /// Not the header again, nor the row of units, nor a comment. A cell in quotes begins no comment.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let is_comment = |cells: &StringRecord| {
            let (first, start) = (bare(&cells[0]), cells.position().map_or(0, |position| position.byte() as usize));
            let is_alone = cells.iter().skip(1).all(str::is_empty);
            first.starts_with('#') && is_alone
                || first.starts_with("# ") && !self.text[start..].trim_start().starts_with('"')
        };
        let rows = records(&self.text, self.delimiter).skip(self.titles + 1);
        let rows = rows.filter(move |row| row.1 != self.header && !is_comment(&row.1));
        rows.skip(self.has_unit_row.into()).map(|(line, cells)| Row { sheet: self, line, cells })
    }
}

impl Row<'_> {
    /// Gives an error this row's place, and no other.
    pub(crate) fn at(&self, error: InputError) -> InputError {
        InputError { place: Some(format!("{}:{}", self.sheet.file, self.line)), key: None, ..error }
    }

    /// `complaint` completes "the column ...", and its second line is the help.
    pub(crate) fn error(&self, column: &str, complaint: &str) -> InputError {
        let (cause, help) = complaint.rsplit_once('\n').unwrap_or((complaint, "correct the cell"));
        self.at(InputError::new(format!("row {}, column `{column}` {cause}", self.line)).help(help))
    }

    /// A cell that is not empty, and its heading's unit.
    pub(crate) fn cell(&self, column: &str) -> Result<Option<(&str, &str)>, InputError> {
        let mut places = self.sheet.headings.iter().enumerate().filter(|(_, heading)| heading.0 == column);
        let Some((place, (_, unit))) = places.next() else { return Ok(None) };
        if let Some((again, _)) = places.next() {
            let [a, b] = [place, again].map(|at| bare(&self.sheet.header[at]));
            let complaint = format!("is in the header twice, as `{a}` and `{b}`\nremove or rename one");
            return Err(self.error(column, &complaint));
        }
        Ok(self.cells.get(place).map(bare).filter(|cell| !cell.is_empty()).map(|cell| (cell, unit.as_str())))
    }

    pub(crate) fn text(&self, column: &str) -> Result<Option<&str>, InputError> {
        Ok(self.cell(column)?.map(|cell| cell.0))
    }

    /// In SI. `text` is a cell of this column, or part of one.
    pub(crate) fn number(&self, column: &str, text: &str, dimension: Dimension) -> Result<f64, InputError> {
        match text.parse::<f64>() {
            Ok(value) if !value.is_finite() => Err(self.error(column, &format!("must be a finite number, not {text}"))),
            Ok(value) if !self.sheet.numerals.doubts_points() => Ok(value),
            _ => {
                let help = "write it with no separator, or with a fourth decimal";
                let doubt = || format!("has a point in \"{text}\" that may mark thousands or decimals\n{help}");
                let value =
                    self.sheet.numerals.plain(text).ok_or_else(doubt).and_then(|plain| units::parse(&plain, dimension));
                value.map_err(|complaint| self.error(column, &complaint))
            }
        }
    }

    /// In SI, and whether the cell or its heading gave a unit.
    pub(crate) fn quantity(&self, column: &str, dimension: Dimension) -> Result<Option<(f64, bool)>, InputError> {
        let Some((cell, unit)) = self.cell(column)? else { return Ok(None) };
        let is_bare =
            cell.ends_with(|last: char| last.is_ascii_digit() || last == '.') && !cell.contains(['/', 'm', 'n']);
        let (sheet, is_length) = (self.sheet, dimension == Dimension::Length);
        let unit = sheet.unit.as_deref().filter(|_| is_length && unit.is_empty()).unwrap_or(unit);
        let titled = sheet.titled.iter().find(|titled| titled.0 == dimension);
        if let Some((_, word)) = titled.filter(|_| is_bare && unit.is_empty()) {
            let setting = match is_length {
                true => format!("say what lengths are in with {}; or ", sheet.unit_setting),
                false => String::new(),
            };
            let help = format!("{setting}put the unit in the heading, as in `{column} ({word})`");
            return Err(self.error(column, &format!("has no unit, and the title of the file says `{word}`\n{help}")));
        }
        Ok(Some(match is_bare && !unit.is_empty() {
            true => (self.number(column, &format!("{cell} {unit}"), dimension)?, true),
            false => (self.number(column, cell, dimension)?, !is_bare),
        }))
    }
}
