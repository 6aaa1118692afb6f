//! Text files as editors and spreadsheets save them.

use crate::error::InputError;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use std::io::Read;
use std::path::Path;

/// The detector takes 0.2 s for a megabyte, so it is shown at most this many pieces, of this many bytes.
const SAMPLE: [usize; 2] = [1024, 256];

/// UTF-8, Windows-1252, or UTF-16 with its byte-order mark.
pub(super) fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut pieces = bytes.chunks(SAMPLE[1]).filter(|piece| !piece.is_ascii());
    pieces.by_ref().take(SAMPLE[0]).for_each(|piece| _ = detector.feed(piece, false));
    detector.feed(&[], pieces.next().is_none());
    // The domain tells it to expect a Western encoding. Without one it takes `µm` for Chinese.
    detector.guess(Some(b"uk"), Utf8Detection::Allow).decode(bytes).0
}

/// With one sort of line end and of space, and no mark at either end.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{202f}'], " ")
}

/// Of at most `most` bytes. `smaller` says how to do with fewer.
pub(super) fn bytes(path: &Path, most: u64, smaller: &str) -> Result<Vec<u8>, InputError> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let unreadable =
        |error| InputError::new(format!("cannot read {name}: {error}")).help("name a file that you may read");
    let file = std::fs::File::open(path).map_err(unreadable)?;
    // A pipe has no length until it has been read.
    let is_long = file.metadata().is_ok_and(|facts| facts.len() > most);
    if is_long || file.take(most + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > most {
        return Err(InputError::new(format!("{name} is over the limit of {} MiB", most >> 20)).help(smaller));
    }
    Ok(bytes)
}

/// The same, as text.
pub(super) fn read(path: &Path, most: u64, smaller: &str) -> Result<String, InputError> {
    let (name, bytes) = (path.display(), bytes(path, most, smaller)?);
    if [&b"PK\x03\x04"[..], b"\xd0\xcf\x11\xe0"].iter().any(|magic| bytes.starts_with(magic)) {
        return Err(InputError::new(format!("{name} is a workbook or a document, and not text"))
            .help("save it as CSV, or as plain text"));
    }
    let text = tidy(&decode(&bytes));
    if text.chars().take(2).any(|each| each == '\0') {
        let cause = format!("{name} begins with zero bytes: it is not text, or is UTF-16 with no byte-order mark");
        return Err(InputError::new(cause).help("save it as UTF-8"));
    }
    Ok(text)
}
