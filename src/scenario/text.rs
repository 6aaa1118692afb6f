//! Text files as editors and spreadsheets save them.

use crate::error::InputError;
use std::io::Read;
use std::path::Path;

/// UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252.
fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let encoding = match bytes {
        [0, 1..=127, ..] => encoding_rs::UTF_16BE,
        [1..=127, 0, ..] => encoding_rs::UTF_16LE,
        _ if std::str::from_utf8(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    encoding.decode(bytes).0
}

/// With one sort of line end and of space, and no mark at either end.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{202f}'], " ")
}

/// Of at most `most` bytes. `smaller` says how to do with fewer.
pub(super) fn read(path: &Path, most: u64, smaller: &str) -> Result<String, InputError> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let unreadable =
        |error| InputError::new(format!("cannot read {name}: {error}")).help("name a file that you may read");
    let file = std::fs::File::open(path).map_err(unreadable)?;
    // A pipe has no length until it has been read.
    let is_long = file.metadata().is_ok_and(|facts| facts.len() > most);
    if is_long || file.take(most + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > most {
        return Err(InputError::new(format!("{name} is over the limit of {} MiB", most >> 20)).help(smaller));
    }
    if [&b"PK\x03\x04"[..], b"\xd0\xcf\x11\xe0"].iter().any(|magic| bytes.starts_with(magic)) {
        return Err(InputError::new(format!("{name} is a workbook or a document, and not text"))
            .help("save it as CSV, or as plain text"));
    }
    Ok(tidy(&decode(&bytes)))
}
