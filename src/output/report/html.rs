//! The parts of a report: one page of HTML that needs no network. Whatever a user typed stays text.

use crate::output::escaped;
use crate::scenario::rig::Purpose;
use crate::scenario::{Group, Scene};
use itertools::Itertools;

pub(crate) const CAUTION: &str = "This informs a physical test and does not replace one. Crumple's cardboard has been compared \
    with no measured drop. Drop a weighted dummy with an accelerometer into this rig before a person rides it.";
const BLOCK: &str = "The rider is one rigid box, with no limbs and no suspension. So its injury measures are proxies, and being under their limits does not make a landing safe.";
const PERSON: &str = "The person is fourteen rigid segments that neither brace nor reach out, and has been compared with no dummy or volunteer. Nothing measures the neck or the limbs, so being under the limits does not make a landing safe.";
const TILES: &str = "The stiffness and strength of sheets, rope and film are assumed, and so is the built-in foam. Sheets and mats bend only between rigid tiles, and a wrap is tied to each outer box.";

/// What every report assumes.
const G_LOAD: &str = "The g-load is the resultant that an accelerometer on the rider would read, after the CFC 60 filter of SAE J211. The 3 ms clip is taken after CFC 180, and HIC15 after CFC 1000.";
const NO_CURVE: &str = "A box crushes at a level plateau, which is assumed unless a test has set it.";
const NO_AIR: &str = "Air trapped in the boxes is left out, and would make a taped box harder.";

/// The first cell of each row is its heading.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        let cell =
            |(at, cell): (usize, &String)| format!("<t{0}>{1}</t{0}>", if at == 0 { 'h' } else { 'd' }, escaped(cell));
        format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).join(""))
    };
    let header: String = header.iter().map(|cell| format!("<th>{cell}</th>")).collect();
    format!("<table><thead><tr>{header}</tr></thead><tbody>\n{}</tbody></table>", rows.into_iter().map(row).join(""))
}

/// A section with a label and its text in each row.
pub(crate) fn labelled(title: &str, rows: impl IntoIterator<Item = (&'static str, String)>) -> String {
    format!("<h2>{title}</h2>{}", table(&[], rows.into_iter().map(|(label, text)| vec![label.to_owned(), text])))
}

pub(crate) fn figure(drawing: String, caption: &str) -> String {
    format!("<figure>{drawing}<figcaption>{caption}</figcaption></figure>")
}

pub(crate) fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("<ul>{}</ul>", items.into_iter().map(|item| format!("<li>{}</li>", escaped(item.as_ref()))).join(""))
}

/// A report's own, and then those of every report.
pub(crate) fn assumptions(own: impl IntoIterator<Item = String>, scene: &Scene) -> String {
    let is_dressed = scene.joints.iter().any(|joint| matches!(joint.purpose, Purpose::Seam | Purpose::Wrap(_)));
    let boards = || {
        scene.groups.iter().filter(|group| !group.is_tile()).flat_map(|group| &scene.materials[group.material].board)
    };
    let rider = if scene.person.is_some() { PERSON } else { BLOCK };
    let shared = [rider, G_LOAD]
        .into_iter()
        .chain(boards().any(|board| board.softening.is_none()).then_some(NO_CURVE))
        .chain(boards().any(|board| board.vent_area.is_none()).then_some(NO_AIR))
        .chain((is_dressed || scene.groups.iter().any(Group::is_tile)).then_some(TILES));
    format!("<h2>Assumptions</h2>{}", list(own.into_iter().chain(shared.map(str::to_owned))))
}

/// The verdict and the caution come first. A verdict that is not good stands out.
pub(crate) fn page(title: &str, (verdict, is_good): (&str, bool), sections: &[String]) -> String {
    format!(
        "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'><meta name='viewport' content='width=device-width'>\
         <title>{0}</title>\n<style>\n{1}</style></head><body>\n\
         <h1>{0}</h1><p{2}><strong>{3}</strong></p><p class='caution'>{CAUTION}</p>\n{4}\n</body></html>",
        escaped(title),
        include_str!("page.css"),
        if is_good { "" } else { " class='failed'" },
        escaped(verdict),
        sections.join("\n")
    )
}
