//! A rig layer by layer, and all that a crew must buy for it.

use super::brief::Brief;
use super::dressing::{Extra, MAT};
use super::rig::{Block, Rig};
use crate::scenario::Wrap;
use crate::scenario::rig::OVERHANG;
use glam::{DVec2, Vec3Swizzles};
use itertools::Itertools;
use serde::Serialize;

/// For the knot in a rope, in m.
const KNOT: f64 = 1.0;

/// The turns of stretch film round a layer.
const FILM_TURNS: f64 = 3.0;

/// One layer: a part of each of these blocks.
pub(super) struct Layer {
    pub blocks: Vec<Block>,
    /// Its place in them, from 0.
    pub place: u32,
}

impl Layer {
    /// The lowest corner of each block's part, and its length and width.
    pub(super) fn parts(&self, brief: &Brief) -> Vec<(DVec2, DVec2)> {
        let part = |block: &Block| {
            let size = brief.stock[block.boxes].size;
            let length = f64::from(block.count[0]) * (size.x + block.gap) - block.gap;
            (
                block.origin.xz() + DVec2::X * block.shift(self.place, size),
                DVec2::new(length, f64::from(block.count[2]) * size.z),
            )
        };
        self.blocks.iter().map(part).collect()
    }
}

/// One line of the bill of materials.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Item {
    pub name: &'static str,
    pub count: u32,
    /// The length, width and height of each, as far as it has those, in m.
    pub size: Vec<f64>,
    /// In the user's units.
    pub description: String,
    /// Of them all, if the stock list gives one.
    pub price: Option<f64>,
}

impl Rig {
    /// From the ground up.
    pub(super) fn layers(&self, brief: &Brief) -> Vec<Layer> {
        let (upper, base): (Vec<_>, Vec<_>) =
            self.blocks(brief).into_iter().partition(|block| block.boxes == self.boxes);
        let of = |blocks: Vec<Block>| {
            let count = blocks.first().map_or(0, |block| block.count[1]);
            (0..count).map(move |place| Layer { blocks: blocks.clone(), place })
        };
        of(base).chain(of(upper)).collect()
    }

    pub(super) fn bill(&self, brief: &Brief) -> Vec<Item> {
        let (units, layers) = (&brief.units, self.layers(brief));
        let item = |name, count, size: &[f64], description| Item {
            name,
            count,
            size: size.to_vec(),
            description,
            price: None,
        };
        let sides = |size: DVec2| format!("{} x {}", units.length.number(size.x, 2), units.length.show(size.y, 2));
        let mut bill = Vec::from_iter(self.order(brief).into_iter().map(|(sort, count)| {
            let kind = &brief.stock[sort];
            let board =
                format!("{} thick, {} a box", units.box_size.show(kind.caliper, 2), units.mass.show(kind.mass(), 2));
            let words = format!("{}; {board}", kind.describe(units));
            Item {
                price: kind.price.map(|price| price * f64::from(count)),
                ..item("Boxes", count, &kind.size.xzy().to_array(), words)
            }
        }));
        let fill = self.blocks(brief)[0].fill;
        bill.extend((fill > 0.0).then(|| {
            item("Fill", bill[0].count, &[], format!("{} of soft, loose fill for a box", units.mass.short(fill)))
        }));
        // How many there are of each size.
        let sizes = |layers: &[Layer]| {
            let all = layers.iter().flat_map(|layer| layer.parts(brief)).map(|part| part.1);
            all.sorted_by(|a, b| a.x.total_cmp(&b.x)).dedup_with_count().map(|(count, size)| (count as u32, size))
        };
        let (top, under) = (&layers[layers.len() - 1..], &layers[..layers.len() - 1]);
        for (count, size) in sizes(under).filter(|_| self.dressing.has(Extra::Sheets)) {
            bill.push(item(
                "Sheets",
                count,
                &size.to_array(),
                format!("{} of single wall, taped together from smaller pieces", sides(size)),
            ));
        }
        for ((count, size), wrap) in sizes(&layers).cartesian_product(self.dressing.wrap()) {
            let (name, length, what) = match (wrap, 2.0 * size.element_sum()) {
                (Wrap::Rope, round) => {
                    ("Rope", round + KNOT, format!("{} rope, with some for the knot", units.box_size.show(0.01, 1)))
                }
                (Wrap::Film, round) => ("Film", FILM_TURNS * round, format!("stretch film, for {FILM_TURNS} turns")),
            };
            bill.push(item(name, count, &[length], format!("{} of {what}", units.length.show(length, 1))));
        }
        for (count, size) in
            sizes(top).filter(|_| self.dressing.has(Extra::Cover)).map(|(count, size)| (count, size + 2.0 * OVERHANG))
        {
            bill.push(item(
                "Cover",
                count,
                &size.to_array(),
                format!("a vinyl tarpaulin of at least {}, with ties", sides(size)),
            ));
        }
        if let Some((_, size)) = self.mat(brief) {
            let words = format!("{} of open-cell foam, {} thick", sides(size.xz()), units.box_size.show(MAT.y, 0));
            bill.push(item("Mat", 1, &size.xzy().to_array(), words));
        }
        bill
    }
}
