//! Bodies from the rows of a CSV file, such as the `bodies.csv` of an earlier run.

use super::builder::Builder;
use super::group::Imported;
use super::headings::{Aliases, Layout};
use super::sheet::{Row, Sheet, is_formula};
use super::units::Dimension::{self, Length, Mass, Number, Speed, Spin};
use super::{Body, Group, Import, Up, dump, limits};
use crate::error::InputError;
use glam::{DQuat, DVec3};
use itertools::Itertools;
use std::hash::Hasher;

const NUMERIC: [&str; 23] = [
    "x", "y", "z", "vx", "vy", "vz", "sx", "sy", "sz", "ox", "oy", "oz", "qx", "qy", "qz", "qw", "wx", "wy", "wz",
    "mass", "size", "radius", "diameter",
];
const WORDED: [&str; 7] = ["id", "name", "shape", "state", "material", "fixed", "rotation"];
/// As Lethe, ParaView and packing lists head their columns.
const ALIASES: [Aliases; 7] = [
    Aliases {
        unless: &["x"],
        headings: &[("p_x", "x"), ("p_y", "y"), ("p_z", "z"), ("points_0", "x"), ("points_1", "y"), ("points_2", "z")],
    },
    Aliases {
        unless: &["vx"],
        headings: &[
            ("v_x", "vx"),
            ("v_y", "vy"),
            ("v_z", "vz"),
            ("velocity_0", "vx"),
            ("velocity_1", "vy"),
            ("velocity_2", "vz"),
        ],
    },
    Aliases {
        unless: &["wx"],
        headings: &[
            ("w_x", "wx"),
            ("w_y", "wy"),
            ("w_z", "wz"),
            ("angular_velocity_0", "wx"),
            ("angular_velocity_1", "wy"),
            ("angular_velocity_2", "wz"),
        ],
    },
    Aliases {
        unless: &["qx"],
        headings: &[("orientation_0", "qx"), ("orientation_1", "qy"), ("orientation_2", "qz"), ("orientation_3", "qw")],
    },
    Aliases {
        unless: &[],
        headings: &[
            ("size_x", "sx"),
            ("size_y", "sy"),
            ("size_z", "sz"),
            ("size_0", "sx"),
            ("size_1", "sy"),
            ("size_2", "sz"),
        ],
    },
    Aliases {
        unless: &["sx", "size", "radius", "diameter"],
        headings: &[("length", "sx"), ("height", "sy"), ("width", "sz"), ("r", "radius"), ("diameters", "diameter")],
    },
    Aliases { unless: &["mass"], headings: &[("weight", "mass")] },
];

/// Within the limits of its kind.
fn value(row: &Row, column: &str, dimension: Dimension) -> Result<Option<f64>, InputError> {
    let range = match dimension {
        Length if NUMERIC[..3].contains(&column) => limits::POSITION,
        Length => limits::SIZE,
        Speed => limits::VELOCITY,
        Spin => limits::SPIN,
        Mass => limits::MASS,
        _ => limits::Range(-1.1, 1.1, ""),
    };
    let value = row.quantity(column, dimension)?.map(|value| value.0);
    let placed =
        |error: InputError| row.at(InputError { cause: format!("row {}, column {}", row.line, error.cause), ..error });
    range.check("", column, value).map(|()| value).map_err(placed)
}

/// A missing part is `unset`, if that is given.
pub(super) fn vector<const N: usize>(
    row: &Row,
    columns: [&str; N],
    dimension: Dimension,
    unset: Option<f64>,
) -> Result<Option<[f64; N]>, InputError> {
    let mut parts = [None; N];
    for (part, column) in parts.iter_mut().zip(columns) {
        *part = value(row, column, dimension)?;
    }
    match parts.iter().position(|part| part.or(unset).is_none()) {
        _ if parts == [None; N] => Ok(None),
        Some(at) => Err(row.error(columns[at], &format!("is empty\ngive all of {}", columns.join(", ")))),
        None => Ok(Some(parts.map(|part| part.or(unset).unwrap_or_default()))),
    }
}

/// Which of these meanings the cell has; each has its spellings.
fn choice(row: &Row, column: &str, meanings: &[&[&str]]) -> Result<Option<usize>, InputError> {
    let meaning = |cell: &str| {
        let found = meanings.iter().position(|words| words.iter().any(|word| word.eq_ignore_ascii_case(cell)));
        let choices = || meanings.iter().map(|words| words[0]).join(" or ");
        found.ok_or_else(|| row.error(column, &format!("cannot be \"{cell}\"\nwrite {}", choices())))
    };
    row.text(column)?.map(meaning).transpose()
}

fn flag(row: &Row, column: &str) -> Result<Option<bool>, InputError> {
    Ok(choice(row, column, &[&["true", "yes", "y", "1"], &["false", "no", "n", "0"]])?.map(|at| at == 0))
}

/// Its full size, and whether it is a sphere.
fn shape(row: &Row) -> Result<([f64; 3], bool), InputError> {
    let one = |column: &str, times: f64| value(row, column, Length).map(|side| side.map(|side| [times * side; 3]));
    let said = choice(row, "shape", &[&["sphere", "ball", "1"], &["box", "cube", "cuboid", "0"]])?.map(|at| at == 0);
    let sides = match said {
        Some(true) if row.text("sy")?.or(row.text("sz")?).is_none() => one("sx", 1.0)?,
        _ => vector(row, ["sx", "sy", "sz"], Length, None)?,
    };
    let given = [
        (sides, said == Some(true)),
        (one("size", 1.0)?, said == Some(true)),
        (one("radius", 2.0)?, true),
        (one("diameter", 1.0)?, true),
    ];
    let mut given = given.into_iter().filter_map(|(size, is_round)| Some((size?, is_round)));
    match (given.next(), given.next()) {
        (None, _) => {
            Err(row.error("sx", "is empty or missing\ngive sx, sy and sz; or a cube's size, or a sphere's radius"))
        }
        (_, Some(_)) => {
            Err(row.error("sx", "is not the row's only size\ngive one of: sx, sy and sz; size; radius; diameter"))
        }
        (Some((_, true)), _) if said == Some(false) => {
            Err(row.error("shape", "is a box, but the row has a radius or diameter"))
        }
        (Some((size, true)), _) if size != [size[0]; 3] => {
            Err(row.error("sy", "differs from sx or sz, in a sphere\ngive its diameter in each"))
        }
        (Some(found), _) => Ok(found),
    }
}

/// The inverse of what keeps a name from being run as a formula.
fn name(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

fn body(row: &Row, import: &Import) -> Result<(Body, Imported), InputError> {
    let ((present, is_round), state) =
        (shape(row)?, choice(row, "state", &[&["intact", "0"], &["crushing", "1"], &["compacted", "2"]])?);

    let crushed = state.filter(|state| *state > 0 && !is_round).map(|state| (DVec3::from(present), state == 2));
    let size = match crushed {
        None => present,
        Some((present, _)) => vector(row, ["ox", "oy", "oz"], Length, None)?
            .map_or(DVec3::splat(present.max_element()), |size| present.max(size.into()))
            .into(),
    };
    let position = vector(row, ["x", "y", "z"], Length, None)?.ok_or_else(|| row.error("x", "is empty"))?;
    let (axes, turn) = (import.up.axes(), DQuat::from_mat3(&import.up.axes()));
    let upright = |vector: [f64; 3]| <[f64; 3]>::from(axes * DVec3::from(vector));
    let orientation = vector(row, ["qx", "qy", "qz", "qw"], Number, None)?;
    let body = Body {
        name: row.text("name")?.map(|cell| name(cell).to_owned()),
        size: (!is_round).then_some(size),
        radius: is_round.then_some(size[0] / 2.0),
        material: import.material.as_deref().or(row.text("material")?.map(name)).map(str::to_owned),
        mass: value(row, "mass", Mass)?,
        position: Some(upright(position)),
        orientation: match import.up {
            Up::Y => orientation,
            Up::Z => Some((turn * orientation.map_or(DQuat::IDENTITY, DQuat::from_array)).into()),
        },
        velocity: vector(row, ["vx", "vy", "vz"], Speed, Some(0.0))?.map(upright).unwrap_or_default(),
        angular_velocity: vector(row, ["wx", "wy", "wz"], Spin, Some(0.0))?.map(upright).unwrap_or_default(),
        fixed: flag(row, "fixed")?.unwrap_or(false),
        rotation: flag(row, "rotation")?,
        ..Body::default()
    };
    Ok((body, Imported { line: row.line, is_from_a_run: state.is_some(), crushed }))
}

/// The digest hears all that the row means, however it was written.
pub(super) fn add_row(builder: &mut Builder, group: Group, imported: Imported) -> Result<(), InputError> {
    let present = imported.crushed.map_or(group.size, |(size, is_compacted)| if is_compacted { -size } else { size });
    let numbers = [group.first_centre, group.velocity, group.spin, group.size, present].map(|vector| vector.to_array());
    let marks = [group.mass, f64::from(group.shape as u8 + 2 * u8::from(group.fixed) + 4 * u8::from(group.turns))];
    let all = numbers.as_flattened().iter().copied().chain(group.orientation.to_array()).chain(marks);
    let mut digest = builder.files.take().unwrap_or_default();
    all.for_each(|number| digest.write(&(number as f32 + 0.0).to_le_bytes()));
    [group.name.as_deref().unwrap_or_default(), &builder.used[group.material]]
        .iter()
        .for_each(|text| digest.write(text.as_bytes()));
    builder.files = Some(digest);
    builder.add(Group { imported: Some(imported), ..group })
}

/// Gives its warnings.
pub(super) fn add(
    builder: &mut Builder,
    table: &str,
    import: &Import,
    has_rider: bool,
) -> Result<Vec<String>, InputError> {
    if let Some(arrays) = &import.arrays {
        return arrays.add(builder, table).map(|()| Vec::new());
    }
    let placed = |error: InputError| error.or_at(format!("{table}.file"));
    if import.file.to_string_lossy().contains(char::is_control) {
        let error = InputError::new("the file's name has a control character");
        return Err(placed(error.help("write / between folders, as \\ starts an escape")));
    }
    import.material.iter().try_for_each(|name| builder.material(&format!("{table}.material"), name).map(drop))?;
    let known = [&NUMERIC[..], &WORDED].concat();
    let columns = Vec::from_iter(import.columns.iter().map(|(name, heading)| (name.as_str(), heading.as_str())));
    if let Some((name, _)) = columns.iter().find(|column| !known.contains(&column.0)) {
        let error = InputError::at(format!("{table}.columns.{name}"), format!("an import has no column `{name}`"));
        return Err(error.suggest(name, known.iter().copied()));
    }
    let (unit, unit_setting) = (import.unit.as_deref(), "`import.unit`");
    let layout = Layout {
        needed: &NUMERIC[..3],
        numeric: &NUMERIC,
        aliases: &ALIASES,
        columns: &columns,
        naming: None,
        unit,
        unit_setting,
    };
    let (text, file) = (Sheet::text_of(&import.file).map_err(placed)?, import.file.display());
    let is_dump = dump::is_dump(&text);
    let text = if is_dump { dump::last_frame(&text, &import.file).map_err(placed)? } else { text };
    let sheet = Sheet::of(if is_dump { format!("the last frame of {file}") } else { file.to_string() }, text, &layout)
        .map_err(placed)?;
    let unused = sheet.headings_besides(&known);
    let mut warnings: Vec<String> =
        unused.iter().map(|name| format!("the column `{name}` of {file} is not used")).collect();
    let (first, mut guessed) = (builder.bodies, 0);
    for row in sheet.rows() {
        let (body, mut imported) = body(&row, import)?;
        imported.is_from_a_run |= is_dump;
        if has_rider && body.name.as_deref() == Some("rider") {
            warnings.push(format!("the `rider` of {file} is left out, as the scenario has its own"));
            continue;
        }
        // A row's keys are its columns.
        let in_row =
            |error: InputError| row.at(InputError { cause: error.cause.replace(&format!("{table}."), ""), ..error });
        let group = builder.body(table.to_owned(), &body).map_err(in_row)?;
        if imported.crushed.is_some() && builder.known[&builder.used[group.material]].board.is_none() {
            return Err(row
                .error("state", "says that it is crushed, but its material is rigid\ngive it a cardboard `material`"));
        }
        guessed += u32::from(imported.crushed.is_some() && row.text("ox")?.is_none());
        add_row(builder, group, imported).map_err(in_row)?;
    }
    if builder.bodies == first {
        let error = InputError::new(format!("{file} has no bodies under its header"));
        return Err(placed(error.help("add a row for each")));
    }
    if guessed > 0 {
        warnings
            .push(format!("{guessed} crushed boxes of {file} have no ox, oy and oz, and are taken to have been cubes"));
    }
    Ok(warnings)
}
