//! How a file writes its numbers. `1,250` alone may be either of two, but the rest of the file may say which.

const SPACERS: [char; 3] = ['\'', '’', ' '];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Numerals {
    /// Whether each has been seen where it can only mark decimals.
    comma: bool,
    point: bool,
    delimiter: u8,
}

/// The sign, digits and separators that a cell's number starts with; and what is before and after them.
fn split(cell: &str) -> [&str; 3] {
    let (before, rest) = cell.split_at(cell.find(|each: char| each.is_ascii_digit()).unwrap_or(cell.len()));
    let end = rest.find(|each: char| !each.is_ascii_digit() && !".,'’ ".contains(each)).unwrap_or(rest.len());
    let digits = rest[..end].trim_end_matches(|each: char| !each.is_ascii_digit());
    [before, digits, &rest[digits.len()..]]
}

/// Whether the digits are in groups of three between these marks.
fn is_grouped(digits: &str, marks: &[char]) -> bool {
    let mut groups = digits.split(marks);
    let is_plain = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads =
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0') && is_plain(first));
    leads && groups.all(|group| group.len() == 3 && is_plain(group))
}

impl Numerals {
    pub(super) fn new(delimiter: u8) -> Self {
        Self { delimiter, ..Self::default() }
    }

    pub(super) fn note(&mut self, cell: &str) {
        let [_, digits, after] = split(cell);
        for (mark, seen) in [(',', &mut self.comma), ('.', &mut self.point)] {
            let is_last = digits.rfind([',', '.']).is_some_and(|at| digits[at..].starts_with(mark));
            let may_group = is_grouped(digits, &[mark]) && !after.starts_with(['e', 'E']);
            *seen |= is_last && !may_group && digits.matches(mark).count() == 1;
        }
    }

    /// Semicolons and decimal commas go with points between thousands.
    pub(super) fn doubts_points(self) -> bool {
        !self.point && self.delimiter != b',' && (self.comma || self.delimiter == b';')
    }

    /// With a decimal point, and no marks for thousands; `None` if its point may be either. A doubtful comma stays.
    pub(super) fn plain(self, cell: &str) -> Option<String> {
        let [before, digits, after] = split(cell);
        let Some(last) = digits.rfind([',', '.']).filter(|_| !before.ends_with([',', '.'])) else {
            let is_spaced = is_grouped(digits, &SPACERS) && !before.ends_with([',', '.']);
            let digits = if is_spaced { &digits.replace(SPACERS, "") } else { digits };
            return Some(format!("{before}{digits}{after}"));
        };
        let (mark, other) = if digits[last..].starts_with(',') { (',', '.') } else { ('.', ',') };
        let (whole, marks) = (&digits[..last], [other, SPACERS[0], SPACERS[1], SPACERS[2]]);
        match (is_grouped(digits, &[mark]), mark) {
            (true, _) if whole.contains(mark) => Some(format!("{before}{}{after}", digits.replace(mark, ""))),
            (true, '.') if self.doubts_points() => None,
            (true, ',') if !self.comma || self.point => Some(cell.to_owned()),
            _ if is_grouped(whole, &marks) || whole.bytes().all(|byte| byte.is_ascii_digit()) => {
                Some(format!("{before}{}.{}{after}", whole.replace(marks, ""), &digits[last + 1..]))
            }
            _ => Some(cell.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::units::{Dimension, parse};

    #[test]
    fn a_lone_mark_before_three_digits_is_a_decimal_point_if_the_file_shows_that_and_is_else_refused() {
        for (delimiter, other, cell, want) in [
            (b';', "0,3", "1,250", Some(1.25)),
            (b';', "0.3", "1.250", Some(1.25)),
            (b',', "2,5", "1.250", Some(1.25)),
            (b';', "0,3", "1.250E+00", Some(1.25)),
            (b';', "2", "-1.250,5", Some(-1250.5)),
            (b',', "2", "1,250.5 mm", Some(1.2505)),
            (b';', "2", "1.250.000", Some(1.25e6)),
            (b';', "2", "1 250", Some(1250.0)),
            (b';', "2", "1,5E-1", Some(0.15)),
            (b';', "2", "1234,567", Some(1234.567)),
            (b';', "2", "1,250", None),
            (b';', "2", "1.250", None),
            (b'\t', "0,3", "1.250", None),
            (b',', "0.3", "1,250", None),
            (b';', "2", "1 25", None),
            (b';', "2", "1,2,3", None),
        ] {
            let mut numerals = Numerals::new(delimiter);
            [other, cell].into_iter().for_each(|each| numerals.note(each));
            let read = numerals.plain(cell).and_then(|text| parse(&text, Dimension::Length).ok());
            assert_eq!(read.map(|value| value as f32), want, "{cell}");
        }
    }
}
