//! A CSV file, in which a user's text stays text.

use crate::error::Result;
use crate::scenario::sheet::is_formula;
use crate::whole_file::WholeFile;
use serde::Serialize;
use std::borrow::Cow;
use std::fs::File;
use std::path::Path;

pub(crate) struct Table {
    writer: csv::Writer<File>,
    file: WholeFile,
}

impl Table {
    pub(crate) fn create(folder: &Path, name: &str, header: &str) -> Result<Self> {
        Self::with_header(folder, name, header.split(','))
    }

    pub(crate) fn with_header<'a>(folder: &Path, name: &str, header: impl Iterator<Item = &'a str>) -> Result<Self> {
        let (file, handle) = WholeFile::create_large(folder, name)?;
        let mut table = Self { writer: csv::WriterBuilder::new().has_headers(false).from_writer(handle), file };
        table.row(header.map(text).collect::<Vec<_>>())?;
        Ok(table)
    }

    pub(crate) fn row(&mut self, cells: impl Serialize) -> Result<()> {
        self.writer.serialize(cells).map_err(|error| self.file.failed(error))
    }

    pub(crate) fn close(mut self) -> Result<WholeFile> {
        self.writer.flush().map_err(|error| self.file.failed(error))?;
        Ok(self.file)
    }
}

/// A spreadsheet would run a cell that begins like a formula, so such a cell gets a leading apostrophe.
pub(crate) fn text(cell: &str) -> Cow<'_, str> {
    if is_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}
