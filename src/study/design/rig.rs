//! A rig: the choices that the search makes, and the blocks of boxes that they mean.

use super::brief::{Brief, HOVER};
use super::dressing::{Dressing, Extra, MAT};
use super::stock::BoxType;
use glam::DVec3;

/// The steps of `Rig::fill`, as a share of the empty box's mass, and of `Rig::gap`, as a share of its length.
pub(super) const FILL_STEP: f64 = 0.25;
const GAP_STEP: f64 = 0.1;
pub(super) const MOST_FILL: u32 = 12;
/// A wider gap would leave a brick on one box alone.
pub(super) const MOST_GAP: u32 = 3;
const MOST_BOXES: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rig {
    /// Its place in the stock.
    pub boxes: usize,
    /// Along x, y and z.
    pub rows: u32,
    pub layers: u32,
    pub files: u32,
    pub base: Option<Base>,
    pub dressing: Dressing,
    pub brick: bool,
    pub fill: u32,
    /// Between the rows. For a jump it is that of the front third; the middle has half, and the back none.
    pub gap: u32,
    /// How far past the front edge the rider's centre comes down, at the least, in quarters of its length.
    pub lead: u32,
}

/// More layers underneath, of another box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Base {
    pub boxes: usize,
    pub layers: u32,
}

/// One `[[pile]]`.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub boxes: usize,
    pub count: [u32; 3],
    pub origin: DVec3,
    pub gap: f64,
    pub brick: bool,
    /// In kg.
    pub fill: f64,
    /// The thickness of a sheet between two layers.
    pub sheet: f64,
}

/// What may stand in a rig's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Limit {
    Height,
    Headroom,
    Footprint,
    Quantity,
    Obstacle,
    Size,
}

impl Block {
    pub(super) fn len(&self) -> u32 {
        self.count.iter().product()
    }

    /// Of one of its layers, along x.
    pub(super) fn shift(&self, layer: u32, size: DVec3) -> f64 {
        if self.brick { f64::from(layer % 2) * size.x / 3.0 } else { 0.0 }
    }

    /// The lowest corner of each box.
    pub(super) fn corners(&self, size: DVec3) -> impl Iterator<Item = DVec3> {
        let [rows, layers, files] = self.count;
        (0..self.len()).map(move |index| {
            let place = glam::UVec3::new(index % rows, index / rows % layers, index / (rows * layers) % files);
            self.origin
                + place.as_dvec3() * (size + DVec3::new(self.gap, self.sheet, 0.0))
                + DVec3::X * self.shift(place.y, size)
        })
    }
}

impl Rig {
    pub(super) fn kind<'a>(&self, brief: &'a Brief) -> &'a BoxType {
        &brief.stock[self.boxes]
    }

    /// In layers, with the base.
    pub(super) fn height(&self) -> u32 {
        self.layers + self.base.map_or(0, |base| base.layers)
    }

    pub(super) fn toggled(self, extra: Extra) -> Self {
        Self { dressing: self.dressing.toggled(extra), ..self }
    }

    /// From the front, and then the base.
    pub(super) fn blocks(&self, brief: &Brief) -> Vec<Block> {
        let (kind, sheet) = (self.kind(brief), self.dressing.sheet());
        let floor = self.base.map_or(0.0, |base| f64::from(base.layers) * (brief.stock[base.boxes].size.y + sheet));
        let (third, width) = (if self.gap > 0 { self.rows / 3 } else { 0 }, f64::from(self.files) * kind.size.z);
        let graded = [(third, 1.0), (third, 0.5), (self.rows - 2 * third, 0.0)];
        let parts = if brief.is_a_jump() { &graded[..] } else { &[(self.rows, 1.0)] };
        let (mut blocks, mut origin) = (Vec::new(), DVec3::new(0.0, floor, -width / 2.0));
        for &(rows, share) in parts.iter().filter(|part| part.0 > 0) {
            let gap = (share * GAP_STEP * f64::from(self.gap) * kind.size.x * 100.0).floor() / 100.0;
            let fill = (FILL_STEP * f64::from(self.fill) * kind.mass() * 20.0).round() / 20.0;
            let count = [rows, self.layers, self.files];
            blocks.push(Block { boxes: self.boxes, count, origin, gap, brick: self.brick, fill, sheet });
            origin.x += f64::from(rows) * (kind.size.x + gap);
        }
        blocks.extend(self.base.map(|Base { boxes, layers }| {
            let size = brief.stock[boxes].size;
            let [rows, files] = [origin.x / size.x, width / size.z].map(|count| (count - 1e-6).ceil() as u32);
            let origin = DVec3::Z * (-f64::from(files) * size.z / 2.0);
            Block { boxes, count: [rows, layers, files], origin, gap: 0.0, brick: false, fill: 0.0, sheet }
        }));
        blocks
    }

    /// Its length, height and width, with its cover and its mat.
    pub(super) fn extent(&self, brief: &Brief) -> DVec3 {
        let far_corner = |block: &Block| {
            let size = brief.stock[block.boxes].size;
            let stagger = if block.brick && block.count[1] > 1 { size.x / 3.0 } else { 0.0 };
            block.origin
                + glam::UVec3::from(block.count).as_dvec3() * (size + DVec3::new(block.gap, block.sheet, 0.0))
                + DVec3::new(stagger - block.gap, -block.sheet, 0.0)
        };
        self.blocks(brief).iter().map(far_corner).fold(DVec3::ZERO, DVec3::max) * DVec3::new(1.0, 1.0, 2.0)
            + DVec3::Y * (self.dressing.cover() + self.dressing.mat())
    }

    /// The centre and the size of its mat, which lies under the rider as far as the pile allows.
    pub(super) fn mat(&self, brief: &Brief) -> Option<(DVec3, DVec3)> {
        let extent = self.extent(brief);
        let size = MAT.min(extent);
        let along = self.aim(brief).x.min(extent.x - size.x / 2.0).max(size.x / 2.0);
        self.dressing.has(Extra::Mat).then(|| (DVec3::new(along, extent.y - size.y / 2.0, 0.0), size))
    }

    /// Each sort of box, and how many it takes.
    pub(super) fn order(&self, brief: &Brief) -> Vec<(usize, u32)> {
        let blocks = self.blocks(brief);
        let count = |sort: usize| blocks.iter().filter(|block| block.boxes == sort).map(Block::len).sum();
        [self.boxes].into_iter().chain(self.base.map(|base| base.boxes)).map(|sort| (sort, count(sort))).collect()
    }

    pub(super) fn count(&self, brief: &Brief) -> u32 {
        self.order(brief).iter().map(|line| line.1).sum()
    }

    pub(super) fn price(&self, brief: &Brief) -> Option<f64> {
        self.order(brief).iter().map(|&(sort, count)| Some(brief.stock[sort].price? * f64::from(count))).sum()
    }

    /// What the search lowers: the price, or else the boxes. Of rigs that are alike in that, the plainer is better.
    pub(super) fn cost(&self, brief: &Brief) -> f64 {
        let count = f64::from(self.count(brief));
        self.price(brief).map_or(count, |price| price + 1e-6 * count) * (1.0 + 1e-5 * f64::from(self.fill + self.gap))
    }

    /// Where the rider's centre is meant to be as it comes down on the pile.
    pub(super) fn aim(&self, brief: &Brief) -> DVec3 {
        let extent = self.extent(brief);
        let height = extent.y + brief.rider_size.y / 2.0 + HOVER;
        let along = match brief.is_a_jump() {
            true => brief.scatter(height) + f64::from(self.lead) * brief.rider_size.x / 4.0,
            false => extent.x / 2.0 - 0.15 * brief.flight.speed,
        };
        DVec3::new((along * 100.0).round() / 100.0, height, 0.0)
    }

    /// From where the flight's distances start to the front edge.
    pub(super) fn distance(&self, brief: &Brief) -> f64 {
        brief.flight.range(self.aim(brief).y) - self.aim(brief).x
    }

    pub(super) fn breaks(&self, brief: &Brief) -> Option<Limit> {
        if [self.rows, self.layers, self.files].map(f64::from).iter().product::<f64>() > f64::from(MOST_BOXES) {
            return Some(Limit::Size);
        }
        let (extent, most) = (self.extent(brief) - 1e-9, brief.footprint);
        let is_short = |(sort, count): (usize, u32)| brief.stock[sort].quantity.is_some_and(|most| count > most);
        let limits = [
            (Limit::Height, extent.y > brief.max_height),
            (Limit::Headroom, extent.y > brief.headroom()),
            (Limit::Footprint, extent.x > most.length || extent.z > most.width || extent.x * extent.z > most.area),
            (Limit::Quantity, self.order(brief).into_iter().any(is_short)),
            (Limit::Obstacle, brief.obstacle_span().is_some_and(|span| self.distance(brief) < span[1])),
        ];
        limits.into_iter().find(|limit| limit.1).map(|limit| limit.0)
    }
}
