//! How a file writes its numbers. `1,250` alone may be either of two, but the rest of the file may say which.

/// Whether a comma, and a point, has been seen where it can only mark decimals.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Numerals {
    comma: bool,
    point: bool,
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
    pub(super) fn note(&mut self, cell: &str) {
        let [_, digits, _] = split(cell);
        for (mark, seen) in [(',', &mut self.comma), ('.', &mut self.point)] {
            let is_last = digits.rfind([',', '.']).is_some_and(|at| digits[at..].starts_with(mark));
            *seen |= is_last && !is_grouped(digits, &[mark]) && digits.matches(mark).count() == 1;
        }
    }

    pub(super) fn has_commas(self) -> bool {
        self.comma
    }

    /// With a decimal point, and no marks for thousands. What is doubtful is left as it is, to be refused.
    pub(super) fn plain(self, cell: &str) -> String {
        let [before, digits, after] = split(cell);
        let (decimal, marks): (char, &[char]) = match (self.comma, self.point) {
            (true, false) => (',', &['.', '\'', '’', ' ']),
            (false, true) => ('.', &[',', '\'', '’', ' ']),
            _ => ('.', &['\'', '’', ' ']),
        };
        let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, "0"));
        match is_grouped(whole, marks) && !before.ends_with([',', '.']) {
            true => format!("{before}{}.{fraction}{after}", whole.replace(marks, "")),
            false if self.comma && !self.point => cell.replacen(',', ".", 1),
            false => cell.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::units::{Dimension, parse};

    #[test]
    fn the_rest_of_the_file_decides_what_a_comma_means() {
        let read = |others: &[&str], cell: &str| {
            let mut numerals = Numerals::default();
            others.iter().chain([&cell]).for_each(|other| numerals.note(other));
            parse(&numerals.plain(cell), Dimension::Length).ok()
        };
        assert_eq!(
            [read(&["0,3"], "1,250"), read(&["0,3"], "1.250"), read(&[], "-1.250,5")],
            [1.25, 1250.0, -1250.5].map(Some)
        );
        assert_eq!(
            [read(&["0.3"], "1,250 mm"), read(&[], "1.250"), read(&[], "1 250"), read(&[], "1,5E-1")],
            [1.25, 1.25, 1250.0, 0.15].map(Some)
        );
        assert_eq!(
            [read(&["2"], "1,250"), read(&["0,3", "0.3"], "1,250"), read(&[], "1 25"), read(&[], "1,2,3")],
            [None; 4]
        );
    }
}
