//! The motion of a driven body or mesh: where it is at any time.

use super::builder::Builder;
use super::headings::{Aliases, Layout};
use super::import::vector;
use super::limits::{self, MAX_DRIVES, MAX_SPEED, Range};
use super::sheet::Sheet;
use super::units::Dimension;
use super::{Group, Motion};
use crate::error::InputError;
use glam::{DQuat, DVec3};
use std::f64::consts::TAU;
use std::hash::Hasher;
use std::path::Path;
use std::sync::Arc;

const COLUMNS: [&str; 8] = ["time", "x", "y", "z", "qx", "qy", "qz", "qw"];
const ALIASES: [Aliases; 1] = [Aliases { unless: &["time"], headings: &[("t", "time"), ("seconds", "time")] }];
/// A `position` agrees with a path's first row if it is this near, in m.
const SAME_PLACE: f64 = 1e-6;

/// One row of a path.
#[derive(Clone, Copy, Debug)]
struct Waypoint {
    time: f64,
    position: DVec3,
    orientation: DQuat,
}

#[derive(Debug)]
pub(crate) struct Drive {
    motion: Motion,
    /// At least one. A motion with no file has only its start.
    path: Vec<Waypoint>,
    /// A mesh is stepped as a body at the middle of its triangles, with the world's axes at the start. This leads from the
    /// user's position to that middle, in the user's axes of the mesh; and the other undoes those axes.
    arm: DVec3,
    axes: DQuat,
}

impl Drive {
    /// `position` and `orientation` are the table's own.
    pub(super) fn new(
        table: &str,
        motion: &Motion,
        (position, default): (Option<[f64; 3]>, DVec3),
        orientation: DQuat,
    ) -> Result<Self, InputError> {
        let key = format!("{table}.motion");
        limits::VELOCITY.check(&key, "velocity", motion.velocity)?;
        limits::SPIN.check(&key, "angular_velocity", motion.angular_velocity)?;
        limits::POSITION.check(&key, "amplitude", motion.amplitude)?;
        Range(0.0, 1e5, " Hz").check(&key, "frequency", [motion.frequency])?;
        limits::check_span(&key, motion.start, motion.end)?;
        if (motion.amplitude == [0.0; 3]) != (motion.frequency == 0.0) {
            return Err(InputError::about(&key, "needs both an `amplitude` and a `frequency`, or neither")
                .help("write { amplitude = [0, \"2 mm\", 0], frequency = \"50 Hz\" }, for example"));
        }
        let first = Waypoint { time: 0.0, position: position.map_or(default, DVec3::from), orientation };
        let path = match &motion.file {
            None => vec![first],
            Some(_) if [motion.velocity, motion.angular_velocity, motion.amplitude] != [[0.0; 3]; 3] => {
                return Err(InputError::about(&key, "has a `file`, and a velocity or an amplitude too")
                    .help("keep the file, or the others"));
            }
            Some(file) => read_path(file, orientation).map_err(|error| error.or_at(format!("{key}.file")))?,
        };
        let drive = Self { motion: motion.clone(), path, arm: DVec3::ZERO, axes: DQuat::IDENTITY };
        if position.is_some() && drive.at(0.0).0.distance(first.position) > SAME_PLACE {
            return Err(InputError::about(&format!("{table}.position"), "is not where its path begins")
                .help("remove it; the rows of a path are positions in the world"));
        }
        if drive.top_velocity().length() > MAX_SPEED {
            return Err(InputError::about(&key, format!("is faster than the limit of {MAX_SPEED} m/s"))
                .help("check its units, and the times of a path"));
        }
        Ok(drive)
    }

    /// For a mesh whose middle is at `centre` at the start.
    pub(super) fn about(self, centre: DVec3) -> Self {
        let (position, orientation) = self.at(0.0);
        Self { arm: orientation.inverse() * (centre - position), axes: orientation.inverse(), ..self }
    }

    /// Its centre and orientation.
    pub(crate) fn at(&self, time: f64) -> (DVec3, DQuat) {
        let Motion { velocity, angular_velocity, amplitude, frequency, start, end, .. } = self.motion;
        let time = time.clamp(start, end.unwrap_or(f64::MAX)) - start;
        let next = self.path.partition_point(|row| row.time <= time);
        let (from, to) = (self.path[next.max(1) - 1], self.path[next.min(self.path.len() - 1)]);
        let share = if to.time > from.time { (time - from.time) / (to.time - from.time) } else { 0.0 };
        let shift = DVec3::from(velocity) * time + DVec3::from(amplitude) * (TAU * frequency * time).sin();
        let along_path = from.orientation * DQuat::from_scaled_axis(turn(to.orientation, from.orientation) * share);
        let orientation = DQuat::from_scaled_axis(DVec3::from(angular_velocity) * time) * along_path;
        (from.position.lerp(to.position, share) + shift + orientation * self.arm, orientation * self.axes)
    }

    /// Its mean velocity and spin between two times.
    pub(crate) fn rates(&self, from: f64, to: f64) -> (DVec3, DVec3) {
        let (first, last) = (self.at(from), self.at(to));
        ((last.0 - first.0) / (to - from), first.1 * turn(last.1, first.1) / (to - from))
    }

    /// When it stops for good.
    pub(crate) fn end(&self) -> f64 {
        let Motion { start, end, file, .. } = &self.motion;
        let of_path = file.as_ref().and(self.path.last()).map(|last| start + last.time);
        of_path.into_iter().chain(*end).fold(f64::INFINITY, f64::min)
    }

    /// The greatest speed of its centre along each axis.
    pub(super) fn top_velocity(&self) -> DVec3 {
        let legs = self.path.windows(2).map(|leg| (leg[1].position - leg[0].position) / (leg[1].time - leg[0].time));
        legs.fold(DVec3::ZERO, |most, velocity| most.max(velocity.abs()))
            + DVec3::from(self.motion.velocity).abs()
            + DVec3::from(self.motion.amplitude).abs() * TAU * self.motion.frequency
            + self.top_spin() * self.arm.length()
    }

    /// In rad/s.
    fn top_spin(&self) -> f64 {
        let spin =
            |leg: &[Waypoint]| turn(leg[1].orientation, leg[0].orientation).length() / (leg[1].time - leg[0].time);
        self.path.windows(2).map(spin).fold(DVec3::from(self.motion.angular_velocity).length(), f64::max)
    }

    /// In Hz; zero if it is not shaken.
    pub(crate) fn frequency(&self) -> f64 {
        self.motion.frequency
    }

    /// How far it lifts what it carries, as far as that is known with no duration.
    pub(crate) fn rise(&self) -> f64 {
        let Motion { velocity, start, end, .. } = self.motion;
        let of_path = self.path.iter().map(|row| row.position.y - self.path[0].position.y).fold(0.0, f64::max);
        of_path + end.map_or(0.0, |end| velocity[1].max(0.0) * (end - start))
    }
}

/// The shortest turn from one orientation to another, as a rotation vector in the body's own axes.
fn turn(to: DQuat, from: DQuat) -> DVec3 {
    let change = from.inverse() * to;
    let (axis, cosine) = (change.xyz() * change.w.signum(), change.w.abs());
    // An arc cosine would lose a small angle.
    axis.normalize_or_zero() * 2.0 * axis.length().atan2(cosine)
}

fn read_path(file: &Path, orientation: DQuat) -> Result<Vec<Waypoint>, InputError> {
    let layout = Layout {
        naming: None,
        needed: &COLUMNS[..4],
        numeric: &COLUMNS,
        aliases: &ALIASES,
        columns: &[],
        unit: None,
        unit_setting: "a row of units under the header",
    };
    let (sheet, mut path) = (Sheet::open(file, &layout)?, Vec::<Waypoint>::new());
    let mut turns = None;
    for row in sheet.rows() {
        let time = row.quantity("time", Dimension::Time)?.ok_or_else(|| row.error("time", "is empty"))?.0;
        if !time.is_finite() || path.last().is_some_and(|last| time <= last.time) {
            return Err(row.error("time", "is no later than in the row before\nput the rows in the order of time"));
        }
        let position = vector(&row, ["x", "y", "z"], Dimension::Length, None)?;
        let position = position.ok_or_else(|| row.error("x", "is empty"))?.into();
        let given = vector(&row, ["qx", "qy", "qz", "qw"], Dimension::Number, None)?.map(DQuat::from_array);
        if *turns.get_or_insert(given.is_some()) != given.is_some() {
            return Err(row.error("qx", "is given in only some rows\ngive an orientation in every row, or in none"));
        }
        if given.is_some_and(|given| !(0.9..=1.1).contains(&given.length())) {
            return Err(row.error("qw", "does not make a unit quaternion\nno turn at all is 0, 0, 0, 1"));
        }
        path.push(Waypoint { time, position, orientation: given.map_or(orientation, DQuat::normalize) });
    }
    if path.is_empty() {
        let error = InputError::new(format!("{} has no rows under its header", file.display()));
        return Err(error.help("add a row for each time"));
    }
    Ok(path)
}

impl Builder<'_> {
    /// Makes a group driven, or a conveyor, or leaves it as it is.
    pub(super) fn driven(&mut self, group: Group, drive: Option<Drive>, belt: [f64; 3]) -> Result<Group, InputError> {
        limits::VELOCITY.check(&group.table, "surface_velocity", belt)?;
        if belt != [0.0; 3] && (drive.is_some() || !group.fixed) {
            return Err(InputError::about(&format!("{}.surface_velocity", group.table), "needs a body that stays put")
                .help("set `fixed = true`, and give it no `motion`"));
        }
        let Some(drive) = drive else {
            return Ok(if belt == [0.0; 3] { group } else { Group { velocity: belt.into(), ..group } });
        };
        self.drives += 1;
        if self.drives > MAX_DRIVES {
            let cause = format!("more bodies and meshes are driven than the limit of {MAX_DRIVES}");
            return Err(InputError::at(format!("{}.motion", group.table), cause)
                .help("make one mesh of the parts that move together"));
        }
        for row in drive.path.iter().filter(|_| drive.motion.file.is_some()) {
            let numbers = [row.time].into_iter().chain(row.position.to_array()).chain(row.orientation.to_array());
            numbers.for_each(|number| self.digest().write(&(number as f32 + 0.0).to_le_bytes()));
        }
        let ((first_centre, orientation), spin) = (drive.at(0.0), DVec3::Y * drive.top_spin());
        Ok(Group { first_centre, orientation, spin, drive: Some(Arc::new(drive)), ..group })
    }
}
