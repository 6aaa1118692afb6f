//! Sheets and mats: grids of rigid tiles, joined at the middle of each shared edge.

use super::bushing::{Bushing, Freedom, Purpose, chord};
use super::soft::{Fabric, TARPAULIN};
use crate::error::InputError;
use crate::scenario::builder::{Builder, unit_quaternion};
use crate::scenario::limits::{self, Range};
use crate::scenario::materials::MassRule;
use crate::scenario::{Body, Group, Mat, Part, Pile, Sheet};
use glam::{DQuat, DVec2, DVec3, UVec2, UVec3, Vec3Swizzles};
use itertools::iproduct;
use std::f64::consts::{FRAC_PI_2, PI};

/// By default a sheet's tiles are at most this long, in m, and there are at least this many across it.
const SHEET_TILE: (f64, f64) = (0.3, 4.0);
/// A mat's are at most this long, or else three times its thickness.
const MAT_TILE: f64 = 0.6;
/// A sheet that is pushed along itself wrinkles. Two tiles may then overlap by this share of their length.
const WRINKLING: f64 = 0.25;
/// How far two tiles may twist against each other, turn in their plane, and fold, in radians.
const FREE_TURNS: DVec3 = DVec3::new(0.7, 0.15, 2.6);

/// A cover hangs over each edge by this much, in m, and is tied there. So it can draw in that far; a taut one would be a
/// trampoline. A tie pulls out at this force, in N. Both are assumed.
pub(crate) const OVERHANG: f64 = 0.5;
const TIE_STRENGTH: f64 = 2000.0;

/// A rectangle of tiles.
struct Grid {
    /// One tile, but for its place and its id.
    tile: Group,
    centre: DVec3,
    count: UVec2,
    fabric: Fabric,
}

impl Grid {
    fn centre_of(&self, place: UVec2) -> DVec3 {
        let offset = (place.as_dvec2() - (self.count - 1).as_dvec2() / 2.0) * self.tile.size.xz();
        self.centre + self.tile.orientation * DVec3::new(offset.x, 0.0, offset.y)
    }

    /// Of two tiles that follow each other along the grid's x, or else its z.
    fn seam(&self, [first, second]: [&Group; 2], is_along_x: bool) -> Bushing {
        let (Fabric { stretching, bending, strength, .. }, size) = (self.fabric, self.tile.size);
        let (length, width, turn) = if is_along_x { (size.x, size.z, 0.0) } else { (size.z, size.x, -FRAC_PI_2) };
        let frame = self.tile.orientation * DQuat::from_rotation_y(turn);
        // A mat's foam gives way, so it bends about its underside.
        let drop = if matches!(self.tile.part, Part::Foam { .. }) { size.y / 2.0 } else { 0.0 };
        let position = first.first_centre.midpoint(second.first_centre) - frame * DVec3::Y * drop;
        // Euler's load, pi^2 D / L^2 for each metre of width.
        let buckling = PI * PI * bending * width / (length * length);
        Bushing {
            moving: Freedom {
                low: DVec3::X * -WRINKLING * length,
                stop: stretching * width / length,
                stiffness: buckling / (WRINKLING * length),
                ..Freedom::LOCKED
            },
            turning: Freedom {
                low: -FREE_TURNS.map(chord),
                high: FREE_TURNS.map(chord),
                stiffness: bending * width / length,
                // It takes about a tenth of a second to stop a tile from flapping.
                damping: 10.0 * self.tile.mass * length * length / 12.0,
                ..Freedom::LOCKED
            },
            breaking_force: strength * width,
            ..Bushing::new(Purpose::Seam, Some(first), second, position, frame)
        }
    }
}

impl Builder<'_> {
    /// `count` is how many tiles it has along its x and z, and `size` is its own.
    fn grid(
        &mut self,
        table: &str,
        count: DVec2,
        size: DVec3,
        (material, fabric): (usize, Fabric),
    ) -> Result<Grid, InputError> {
        if self.world.planar || !self.world.rotation {
            return Err(InputError::about(table, "cannot bend in a world that is planar, or has no `rotation`")
                .help("remove one or the other"));
        }
        self.check_joints(table, 2.0 * count.element_product())?;
        let size = size / DVec3::new(count.x, 1.0, count.y);
        let mass = match self.known[&self.used[material]].mass {
            MassRule::Solid(density) => density * size.element_product(),
            MassRule::Hollow(density) => density * size.x * size.z,
        };
        let tile = self.single(table.to_owned(), &Body::default(), (crate::scenario::Shape::Box, size), material)?;
        Ok(Grid { tile: Group { mass, wall_mass: 0.0, ..tile }, centre: DVec3::ZERO, count: count.as_uvec2(), fabric })
    }

    fn add_grid(&mut self, grid: &Grid) -> Result<(), InputError> {
        let (first, count) = (self.groups.len(), grid.count);
        self.check_room(&grid.tile.table, count.element_product().into())?;
        for (x, z) in iproduct!(0..count.x, 0..count.y) {
            let part = match grid.tile.part {
                Part::Foam { mat, .. } => Part::Foam { mat, inner: [x + 1 < count.x, x > 0, z + 1 < count.y, z > 0] },
                part => part,
            };
            let first_centre = grid.centre_of(UVec2::new(x, z));
            self.add(Group { first_id: self.bodies, first_centre, part, ..grid.tile.clone() })?;
            let tile = |x: u32, z: u32| &self.groups[first + (x * count.y + z) as usize];
            let behind = [(x > 0).then(|| (tile(x - 1, z), true)), (z > 0).then(|| (tile(x, z - 1), false))];
            let seams =
                behind.into_iter().flatten().map(|(other, is_along_x)| grid.seam([other, tile(x, z)], is_along_x));
            self.joints.extend(seams);
        }
        Ok(())
    }

    /// The index of a sheet's material, and what it makes of a sheet.
    pub(in crate::scenario) fn fabric(&mut self, key: &str, name: &str) -> Result<(usize, Fabric), InputError> {
        let material = self.any_material(key, name)?;
        let fabric = self.known[&self.used[material]].fabric.ok_or_else(|| {
            InputError::at(key, format!("no sheet can be made of `{name}`"))
                .help("use `cardboard` or `tarpaulin`, or a material based on one; a stiff plate is a [[body]]")
        })?;
        Ok((material, fabric))
    }

    fn add_placed(
        &mut self,
        mut grid: Grid,
        size: DVec3,
        position: Option<[f64; 3]>,
        orientation: Option<[f64; 4]>,
    ) -> Result<(), InputError> {
        limits::POSITION.check(&grid.tile.table, "position", position.into_iter().flatten())?;
        grid.tile.orientation = unit_quaternion(&grid.tile.table, orientation)?;
        grid.centre = position.map_or(DVec3::Y * grid.tile.shape.reach(size, grid.tile.orientation).y, DVec3::from);
        self.add_grid(&grid)
    }

    pub(in crate::scenario) fn add_sheet(&mut self, table: &str, sheet: &Sheet) -> Result<(), InputError> {
        Range(0.04, 1e3, " m").check(table, "size", sheet.size)?;
        Range(0.01, 1e3, " m").check(table, "tile", sheet.tile)?;
        let made = self.fabric(&format!("{table}.material"), sheet.material.as_deref().unwrap_or("cardboard"))?;
        let size = DVec3::new(sheet.size[0], made.1.thickness, sheet.size[1]);
        let side = sheet.tile.unwrap_or(SHEET_TILE.0.min(size.xz().min_element() / SHEET_TILE.1));
        let mut grid = self.grid(table, (size.xz() / side * 0.98).ceil(), size, made)?;
        grid.tile.part = Part::Tile { rests_on: None };
        self.add_placed(grid, size, sheet.position, sheet.orientation)
    }

    pub(in crate::scenario) fn add_mat(&mut self, index: usize, mat: &Mat) -> Result<(), InputError> {
        let (table, name) = (&format!("mat.{index}"), mat.material.as_deref().unwrap_or("foam"));
        Range(0.005, 1e3, " m").check(table, "size", mat.size)?;
        let (key, size) = (format!("{table}.material"), DVec3::from(mat.size));
        let material = self.any_material(&key, name)?;
        let Some(foam) = &self.known[&self.used[material]].foam else {
            return Err(
                InputError::at(key, format!("`{name}` is no foam")).help("use `foam`, or give it a `stress_curve`")
            );
        };
        // It bends as a plate of its foam does, and has a tarpaulin for its cover.
        let bending = foam.least_modulus() * size.y.powi(3) / 12.0;
        let fabric = Fabric { thickness: size.y, bending, strength: f64::INFINITY, ..TARPAULIN };
        let count = (size.xz() / MAT_TILE.max(3.0 * size.y) * 0.98).ceil();
        let mut grid = self.grid(table, count, size, (material, fabric))?;
        grid.tile.part = Part::Foam { mat: index as u32, inner: [false; 4] };
        self.add_placed(grid, size, mat.position, mat.orientation)
    }

    /// Ties the outer edge of each outer tile of the cover, which has just been added, to the box under it.
    fn tie_cover(&mut self, boxes: &Group, fabric: Fabric) {
        let (count, first) = (boxes.count, self.groups.len() - boxes.count.xz().element_product() as usize);
        for (column, tile) in (0..).zip(&self.groups[first..]) {
            let place = UVec3::new(column / count.z, count.y - 1, column % count.z);
            let outward = (DVec3::from(place.cmpeq(count - 1)) - DVec3::from(place.cmpeq(UVec3::ZERO))).with_y(0.0);
            if place.xz().cmpeq(UVec2::ZERO).any() || (place + 1).xz().cmpeq(count.xz()).any() {
                let under = Group {
                    first_id: boxes.first_id + column * count.y + place.y,
                    first_centre: boxes.centre(place),
                    ..boxes.clone()
                };
                let position = tile.first_centre + outward * tile.size / 2.0;
                self.joints.push(Bushing {
                    moving: Freedom { slack: OVERHANG, stop: fabric.stretching, ..Freedom::LOCKED },
                    turning: Freedom::FREE,
                    breaking_force: TIE_STRENGTH,
                    ..Bushing::new(Purpose::Seam, Some(&under), tile, position, DQuat::IDENTITY)
                });
            }
        }
    }

    /// A pile's sheets and its cover. Each has a tile for each box of the layer that it lies on.
    pub(in crate::scenario) fn add_linings(&mut self, boxes: &Group, pile: &Pile) -> Result<(), InputError> {
        let top = boxes.count.y - 1;
        for (key, name, layers) in [("sheets", &pile.sheets, 0..top), ("cover", &pile.cover, top..top + 1)] {
            let (table, Some(name)) = (format!("{}.{key}", boxes.table), name) else { continue };
            let (made, count) = (self.fabric(&table, name)?, boxes.count.xz().as_dvec2());
            self.check_joints(&table, 2.0 * count.element_product() * layers.len() as f64)?;
            let size = (boxes.size + (boxes.count - 1).as_dvec3() * boxes.pitch).with_y(made.1.thickness);
            let mut grid = self.grid(&table, count, size, made)?;
            grid.tile.velocity = boxes.velocity;
            for layer in layers {
                let [first, last] = [UVec3::ZERO, boxes.count - 1].map(|place| boxes.centre(place.with_y(layer)));
                grid.centre = first.midpoint(last) + DVec3::Y * boxes.size.y.midpoint(size.y);
                grid.tile.part = Part::Tile { rests_on: Some((boxes.first_id, layer)) };
                self.add_grid(&grid)?;
            }
            if key == "cover" {
                self.tie_cover(boxes, grid.fabric);
            }
        }
        Ok(())
    }
}
