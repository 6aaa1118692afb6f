//! Refuses a scenario that would take too much time or memory to parse.
//!
//! The parser needs about 1.2 kB for each table, and 50 bytes for each token, however short their text is.

use super::limits::{MAX_TABLES, MAX_TOKENS};
use crate::error::InputError;
use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};

pub(super) const SMALLER: &str = "describe many bodies with a [[pile]], or put them in a CSV file for an [[import]]";
/// As in the parser.
const MOST_DEPTH: u32 = 80;

pub(super) fn check(name: &str, text: &str) -> Result<(), InputError> {
    let refusal = |limit: String| Err(InputError::new(format!("{name} is over the limit of {limit}")).help(SMALLER));
    if text.len() <= MAX_TABLES {
        return Ok(());
    }
    let tokens = Vec::from_iter(toml_parser::Source::new(text).lex().take(MAX_TOKENS + 1));
    if tokens.len() > MAX_TOKENS {
        return refusal(format!("{MAX_TOKENS} words, signs and spaces"));
    }
    // A list takes about a fifth of the memory of a table.
    let mut fifths = 0;
    let mut count = |event: Event| {
        fifths += match event.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen | EventKind::InlineTableOpen | EventKind::KeySep => 5,
            EventKind::ArrayOpen => 1,
            _ => 0,
        }
    };
    parse_document(&tokens, &mut RecursionGuard::new(&mut count, MOST_DEPTH), &mut ());
    if fifths > 5 * MAX_TABLES {
        refusal(format!("{MAX_TABLES} tables, where five lists count as one"))
    } else {
        Ok(())
    }
}
