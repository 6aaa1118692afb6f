//! Regular expressions for the text that `units::parse` reads. They keep to what every JSON Schema validator has.

use super::units::Dimension;

/// With a point, or with a comma that cannot mark thousands.
const NUMBER: &str = r"[+−-]?([0-9]+[.,]?|[0-9]*\.[0-9]+|[0-9]*,([0-9]{1,2}|[0-9]{4,})|0,[0-9]{3})([eE][+−-]?[0-9]+)?";
/// What a unit may have between any two of its letters.
const IGNORED: &str = r"[\s^.]*";

pub(super) const NEGATIVE: &str = r"^\s*[−-][0.,]*[1-9]";
/// Only arithmetic can tell whether a number with an exponent or a percent sign is whole.
pub(super) const WHOLE: &str = r"^\s*\+?(0*[1-9][0-9]*([.,]0*)?[\s^.]*$|[0.,]*[1-9][0-9.,]*([eE]|[\s^.]*[%pP]))";

fn letter(letter: char) -> String {
    match letter {
        '*' => r"\*".to_owned(),
        '-' => "[−-]".to_owned(),
        '/' => "(/| [pP][eE][rR] )".to_owned(),
        // The micro sign has no capital of its own.
        'a'..='z' | 'A'..='Z' | 'μ' => format!("[{}{}]", letter.to_lowercase(), letter.to_uppercase()),
        _ => letter.to_string(),
    }
}

pub(super) fn any_case(word: &str) -> String {
    word.chars().map(letter).collect::<String>().replace("[−-]", "-")
}

fn spaced(word: &str) -> String {
    word.chars().map(|each| letter(each) + IGNORED).collect()
}

fn one_of(choices: impl IntoIterator<Item = String>) -> String {
    format!("({})", Vec::from_iter(choices).join("|"))
}

/// Each spelling, and its plural. One that is `within` a quotient has no slash.
fn spellings(dimension: Dimension, within: bool) -> Vec<String> {
    let words = dimension.units().iter().flat_map(|unit| unit.0).filter(|word| !(within && word.contains('/')));
    words
        .map(|word| spaced(word) + &if word.len() > 1 { format!("({})?", spaced("s")) } else { String::new() })
        .collect()
}

fn quotient((above, below, power): (Dimension, Dimension, i32)) -> String {
    let (above, below, per) = (one_of(spellings(above, true)), one_of(spellings(below, true)), spaced("/"));
    let powered = |[digit, raised, before, after]: [&str; 4]| {
        let (before, after) = (any_case(before), any_case(after));
        format!("{below}({digit}|{raised}|{after}){IGNORED}|{before} {IGNORED}{below}")
    };
    let below = match power {
        1 => below.clone(),
        2 => powered(["2", "²", "square", "squared"]),
        _ => powered(["3", "³", "cubic", "cubed"]),
    };
    format!("{above}{per}({below})")
}

/// A number, and perhaps a unit of this dimension.
pub(super) fn quantity(dimension: Dimension) -> String {
    let twice = || one_of(spellings(Dimension::Length, true)) + &any_case("/s/s") + IGNORED;
    let units = (spellings(dimension, false).into_iter())
        .chain(dimension.quotient().map(quotient))
        .chain((dimension == Dimension::Acceleration).then(twice));
    format!(r"^\s*{NUMBER}([\s^]{IGNORED})?{}?$", one_of(units))
}

/// A point of the compass, in letters or in words.
pub(super) fn compass(points: &[&str]) -> String {
    let loose = |text: &str| String::from_iter(text.chars().map(|each| letter(each) + "[ -]*"));
    let quarter = |initial: char| {
        let word = ["north", "east", "south", "west"].into_iter().find(|word| word.starts_with(initial));
        word.map_or_else(String::new, |word| format!("{}({})?", loose(&word[..1]), loose(&word[1..])))
    };
    format!("^[ -]*{}$", one_of(points.iter().map(|point| point.chars().map(quarter).collect())))
}
