//! Refuses a scenario that would take too much time or memory to parse.

use super::limits::MAX_TOKENS;
use crate::error::InputError;
use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};

pub(super) const SMALLER: &str = "describe many bodies with a [[pile]], or put them in a CSV file for an [[import]]";
/// As in the parser.
const MOST_DEPTH: u32 = 80;
/// The parser needs 50 bytes for a token. A table needs as much as this many, however short its text is.
const TABLE: usize = 22;
const LIST: usize = 4;
const KEY: usize = 2;

pub(super) fn check(name: &str, text: &str) -> Result<(), InputError> {
    if text.len() * TABLE <= MAX_TOKENS {
        return Ok(());
    }
    let tokens = Vec::from_iter(toml_parser::Source::new(text).lex().take(MAX_TOKENS + 1));
    let mut total = tokens.len();
    let mut count = |event: Event| {
        total += match event.kind() {
            EventKind::StdTableOpen | EventKind::ArrayTableOpen | EventKind::InlineTableOpen | EventKind::KeySep => {
                TABLE
            }
            EventKind::ArrayOpen => LIST,
            EventKind::SimpleKey => KEY,
            EventKind::Scalar => 1,
            _ => 0,
        }
    };
    parse_document(&tokens, &mut RecursionGuard::new(&mut count, MOST_DEPTH), &mut ());
    if total <= MAX_TOKENS {
        return Ok(());
    }
    let cause = format!("{name} is over the limit of {MAX_TOKENS} tokens, which is about 100,000 [[body]] tables");
    Err(InputError::new(cause).help(SMALLER))
}
