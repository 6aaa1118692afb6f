//! The last frame of a LAMMPS or LIGGGHTS text dump, as a table with the columns of an import.

use crate::error::InputError;
use itertools::Itertools;
use std::f64::consts::PI;
use std::path::Path;

const HEADER: &str = "x,y,z,vx,vy,vz,wx,wy,wz,mass,radius,sx,sy,sz,qx,qy,qz,qw,state";
const HELP: &str = "write it with `dump ID all custom N FILE id x y z vx vy vz omegax omegay omegaz radius mass`";

pub(super) fn is_dump(text: &str) -> bool {
    text.trim_start().starts_with("ITEM:")
}

/// The rest of the last line that begins with this, and the lines up to the next item.
fn item<'a>(text: &'a str, name: &str) -> Option<(&'a str, impl Iterator<Item = &'a str> + use<'a>)> {
    let mut lines = text[text.rfind(name)? + name.len()..].lines();
    Some((lines.next()?, lines.take_while(|line| !line.starts_with("ITEM:"))))
}

/// One particle's numbers, by the names of their columns.
struct Atom<'a> {
    columns: &'a [&'a str],
    numbers: Vec<f64>,
}

impl Atom<'_> {
    fn get(&self, name: &str) -> Option<f64> {
        self.columns.iter().position(|column| *column == name).map(|at| self.numbers[at])
    }

    /// `bounds` has the least and greatest coordinate of an upright box, for a position that is given as a share of it.
    fn position(&self, axis: usize, bounds: &[[f64; 2]]) -> Option<f64> {
        let [plain, unwrapped, scaled, both] =
            ["", "u", "s", "su"].map(|ending| self.get(&format!("{}{ending}", ["x", "y", "z"][axis])));
        plain
            .or(unwrapped)
            .or_else(|| scaled.or(both).zip(bounds.get(axis)).map(|(share, [low, high])| low + share * (high - low)))
    }

    /// With the columns of `HEADER`. One with a shape is a box, as Crumple writes it.
    fn row(&self, bounds: &[[f64; 2]]) -> String {
        let is_box = self.get("shapex").is_some_and(|half| half > 0.0);
        let radius = self.get("radius").or(self.get("diameter").map(|diameter| diameter / 2.0)).filter(|_| !is_box);
        let mass = self
            .get("mass")
            .or(self.get("density").zip(radius).map(|(density, r)| density * 4.0 / 3.0 * PI * r.powi(3)));
        let sides = ["shapex", "shapey", "shapez"].map(|name| self.get(name).filter(|_| is_box).map(|half| 2.0 * half));
        let cells = (0..3).map(|axis| self.position(axis, bounds));
        let cells = cells
            .chain(["vx", "vy", "vz", "omegax", "omegay", "omegaz"].map(|name| self.get(name)))
            .chain([mass, radius]);
        let cells = cells.chain(sides).chain(["quati", "quatj", "quatk", "quatw", "state"].map(|name| self.get(name)));
        cells.map(|cell| cell.map_or(String::new(), |number| number.to_string())).join(",")
    }
}

/// The rows are in the order of their ids.
pub(super) fn last_frame(text: &str, path: &Path) -> Result<String, InputError> {
    let refuse = |cause: &str, help: &str| InputError::new(format!("the dump {} {cause}", path.display())).help(help);
    if let Some(units) =
        item(text, "ITEM: UNITS").and_then(|mut units| units.1.next()).filter(|units| units.trim() != "si")
    {
        return Err(refuse(&format!("is in the units `{}`", units.trim()), "write it with `units si`"));
    }
    let frame = &text[text.rfind("ITEM: TIMESTEP").unwrap_or(0)..];
    let cut_short = |how: &str| {
        refuse(&format!("has a last frame that {how}"), "let the run that writes it end, or delete that frame")
    };
    let count = item(frame, "ITEM: NUMBER OF ATOMS").and_then(|mut count| count.1.next()?.trim().parse::<usize>().ok());
    let (count, (header, lines)) =
        count.zip(item(frame, "ITEM: ATOMS")).ok_or_else(|| cut_short("lacks its atoms or their number"))?;
    let (header, numbers) =
        (header.to_lowercase(), |line: &str| line.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>());
    let columns = Vec::from_iter(header.split_whitespace());
    let bounds = item(frame, "ITEM: BOX BOUNDS").into_iter().flat_map(|bounds| bounds.1);
    let bounds = Vec::from_iter(bounds.map_while(|line| numbers(line).ok()?.try_into().ok()));
    let has = |name: &str| columns.contains(&name);
    if has("shapex") && !has("state") {
        return Err(refuse("has ellipsoids or superquadrics", "Crumple has only spheres and boxes"));
    }
    if !(has("radius") || has("diameter")) {
        return Err(refuse("has no column `radius` or `diameter`", HELP));
    }
    let mut rows = Vec::new();
    for line in lines.filter(|line| !line.trim().is_empty()) {
        // A column of words, such as `element`, is never used.
        let atom = Atom {
            columns: &columns,
            numbers: line.split_whitespace().map(|word| word.parse().unwrap_or(f64::NAN)).collect(),
        };
        if atom.numbers.len() != columns.len() {
            return Err(cut_short(&format!(
                "has {} values for atom {}, and {} columns",
                atom.numbers.len(),
                rows.len() + 1,
                columns.len()
            )));
        }
        if (0..3).any(|axis| atom.position(axis, &bounds).is_none()) {
            return Err(refuse("has no columns `x`, `y` and `z`", HELP));
        }
        rows.push((atom.get("id").unwrap_or_default(), atom.row(&bounds)));
    }
    if rows.len() != count {
        return Err(cut_short(&format!("has {} of its {count} atoms", rows.len())));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok([HEADER].into_iter().chain(rows.iter().map(|row| &row.1[..])).join("\n"))
}
