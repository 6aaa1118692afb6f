//! The boxes that a rig may be built from.

use crate::error::InputError;
use crate::scenario::headings::{Aliases, Layout};
use crate::scenario::mckee;
use crate::scenario::sheet::{Row, Sheet};
use crate::scenario::units::{Dimension, Units};
use glam::DVec3;
use std::path::Path;

/// 1 lbf/in, in N/m.
pub(super) const ECT: f64 = 175.126_835;

const MOST_TYPES: usize = 200;
/// Each board's name, edge crush, caliper and areal density, from the weakest. Only the second's are all sourced.
const BOARDS: [(&str, [f64; 3]); 4] = [
    ("light single wall", [23.0 * ECT, 0.0032, 0.5]),
    ("single wall", [32.0 * ECT, 0.004, 0.68]),
    ("double wall", [44.0 * ECT, 0.007, 1.1]),
    ("triple wall", [67.0 * ECT, 0.011, 1.6]),
];
const COLUMNS: [&str; 8] = ["length", "width", "height", "ect", "price", "quantity", "caliper", "name"];
const ALIASES: [Aliases; 3] = [
    Aliases { unless: &[], headings: &[("ect_rating", "ect")] },
    Aliases { unless: &["price"], headings: &[("cost", "price"), ("unit_price", "price")] },
    Aliases {
        unless: &["quantity"],
        headings: &[("qty", "quantity"), ("stock", "quantity"), ("in_stock", "quantity")],
    },
];
const SIDES: [f64; 5] = [0.3, 0.45, 0.6, 0.75, 0.9];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BoxType {
    /// The user's, or else its board's.
    pub name: String,
    /// Along x, y and z: length, height and width.
    pub size: DVec3,
    pub edge_crush: f64,
    pub caliper: f64,
    pub areal_density: f64,
    pub price: Option<f64>,
    pub quantity: Option<u32>,
}

impl BoxType {
    pub(super) fn mass(&self) -> f64 {
        self.areal_density * 2.0 * (self.size.element_product() / self.size).element_sum()
    }

    /// Upright.
    pub(super) fn strength(&self) -> f64 {
        mckee(self.edge_crush, self.caliper, 2.0 * (self.size.x + self.size.z))
    }

    /// Length by width by height, as boxes are sold.
    pub(crate) fn describe(&self, units: &Units) -> String {
        let size = units.box_size.list(&[self.size.x, self.size.z, self.size.y], " x ");
        format!("{size}, {:.0} ECT, {}", self.edge_crush / ECT, self.name)
    }
}

fn cube(side: f64, (name, [edge_crush, caliper, areal_density]): (&str, [f64; 3])) -> BoxType {
    BoxType {
        name: name.to_owned(),
        size: DVec3::splat(side),
        edge_crush,
        caliper,
        areal_density,
        price: None,
        quantity: None,
    }
}

/// Cubes of common sizes, in each board.
pub(crate) fn usual() -> Stock {
    let cubes = BOARDS.into_iter().flat_map(|board| SIDES.map(|side| cube(side, board)));
    Stock { boxes: cubes.collect(), ignored: Vec::new(), first_length: String::new() }
}

/// Cubes of single wall, with these sides.
pub(crate) fn cubes(sides: &[f64], first_length: &str) -> Stock {
    let boxes = sides.iter().map(|side| cube(*side, BOARDS[1])).collect();
    Stock { boxes, ignored: Vec::new(), first_length: first_length.to_owned() }
}

/// A stock list.
pub(crate) struct Stock {
    pub boxes: Vec<BoxType>,
    /// The headings that are not known.
    pub ignored: Vec<String>,
    /// Its first length, with the unit in which it was given.
    pub first_length: String,
}

/// `unit` is that of the lengths that have none.
pub(crate) fn read(path: &Path, unit: Option<&str>) -> Result<Stock, InputError> {
    let (needed, numeric) = (&COLUMNS[..4], &COLUMNS[..7]);
    let sheet = Sheet::open(
        path,
        &Layout { needed, numeric, aliases: &ALIASES, columns: &[], naming: None, unit, unit_setting: "--unit" },
    )?;
    let stock: Vec<BoxType> = sheet.rows().take(MOST_TYPES + 1).map(|row| box_type(&row)).collect::<Result<_, _>>()?;
    let has_prices = stock.iter().any(|each| each.price.is_some());
    if let Some((row, _)) = sheet.rows().zip(&stock).find(|(_, each)| has_prices && each.price.is_none()) {
        return Err(row.error("price", "is empty, though other rows have a price\ngive every box a price, or none"));
    }
    if !(1..=MOST_TYPES).contains(&stock.len()) {
        let cause = format!("{} lists {} sorts of box", path.display(), sheet.rows().count());
        return Err(InputError::new(cause).help(format!("list from 1 to {MOST_TYPES}")));
    }
    let typed = |(cell, own): (&str, &str)| {
        let unit = unit.filter(|_| own.is_empty()).unwrap_or(own);
        if cell.ends_with(|last: char| last.is_ascii_digit()) { format!("1 {unit}") } else { cell.to_owned() }
    };
    let first_length = sheet.rows().next().and_then(|row| row.cell("length").ok()?.map(typed)).unwrap_or_default();
    Ok(Stock { boxes: stock, ignored: sheet.headings_besides(&COLUMNS), first_length })
}

/// Whether the words after a count, or a price, leave it meaning what it says. A currency has at most three letters.
fn is_for_one_box(words: &str, is_count: bool) -> bool {
    let plain = ["", "per", "each", "ea", "pc", "pcs", "piece", "pieces", "box", "boxes", "unit", "units", "available"];
    let is_currency = |word: &str| {
        word.len() <= 3
            && !["c", "p", "k", "ct", "doz"].contains(&word)
            && !word.contains(|each: char| each.is_ascii_digit())
            || ["euro", "dollar", "pound"].contains(&word.trim_end_matches('s'))
    };
    let words = words.to_lowercase().replace('¢', "cents");
    words
        .split(|each: char| !each.is_alphanumeric())
        .all(|word| plain.contains(&word) || !is_count && is_currency(word))
}

fn box_type(row: &Row) -> Result<BoxType, InputError> {
    let within = |column: &str, value: f64, [low, high]: [f64; 2], unit: &str| {
        let complaint = format!(
            "is {} {unit}, outside {low} to {high} {unit}\na bare number is in {unit}; write its unit in the cell or the heading, as in `{column} (cm)`",
            value as f32
        );
        if (low..=high).contains(&value) { Ok(value) } else { Err(row.error(column, &complaint)) }
    };
    let needed =
        |column: &str, dimension| row.quantity(column, dimension)?.ok_or_else(|| row.error(column, "is empty"));
    let side = |column: &str| within(column, needed(column, Dimension::Length)?.0, [0.05, 3.0], "m");
    let optional = |column: &str, dimension, range, unit| {
        row.quantity(column, dimension)?.map(|value| within(column, value.0, range, unit)).transpose()
    };
    // Boxes are stamped with lbf/in, and none is as weak as 150 N/m.
    let edge_crush = match needed("ect", Dimension::ForcePerLength)? {
        (stamped, false) if (15.0..=150.0).contains(&stamped) => stamped * ECT,
        (value, _) if (1e3..=3e4).contains(&value) => value,
        _ => return Err(row.error("ect", "is not an edge crush from 15 to 150 lbf/in\nwrite the stamped number, such as 32, or a unit, such as 5.6 kN/m")),
    };
    // A price may carry a currency, and a count a word.
    let number = |column: &str, is_whole: bool| {
        let Some((cell, unit)) = row.cell(column)? else { return Ok(None) };
        let is_number = |each: char| each.is_ascii_digit() || "-−".contains(each);
        let (start, end) = (cell.find(is_number).unwrap_or(0), cell.trim_end_matches(|each| !is_number(each)).len());
        if let Some(words) = [&cell[end..], unit].into_iter().find(|words| !is_for_one_box(words, is_whole)) {
            return Err(
                row.error(column, &format!("cannot be in `{}`\nwrite it in full, for single boxes", words.trim()))
            );
        }
        // The point of `Rs. 50` is no decimal point, but that of `$.50` is.
        let is_fraction = cell[..start].strip_suffix('.').is_some_and(|before| !before.ends_with(char::is_alphabetic));
        let digits = cell[start - usize::from(is_fraction)..end.max(start)].replace([' ', '\u{202f}', '\''], "");
        let thousands = is_whole && digits.split([',', '.']).skip(1).all(|part| part.len() == 3);
        match row.number(column, &if thousands { digits.replace([',', '.'], "") } else { digits }, Dimension::Number)? {
            value if (0.0..=4e9).contains(&value) && !(is_whole && value.fract() != 0.0) => Ok(Some(value)),
            _ => Err(row.error(column, &format!("cannot be {cell}"))),
        }
    };
    // It is taken to be the strongest of the usual boards that is no stronger than it.
    let (wall, [_, usual, areal_density]) =
        BOARDS.into_iter().rfind(|board| board.1[0] <= 1.01 * edge_crush).unwrap_or(BOARDS[0]);
    let caliper = optional("caliper", Dimension::Length, [0.001, 0.02], "m")?.unwrap_or(usual);
    Ok(BoxType {
        name: row.text("name")?.unwrap_or(wall).replace(char::is_control, " "),
        size: DVec3::new(side("length")?, side("height")?, side("width")?),
        edge_crush,
        caliper,
        areal_density,
        price: number("price", false)?,
        quantity: number("quantity", true)?.map(|count| count as u32),
    })
}
