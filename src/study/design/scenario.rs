//! The scenario of one entry into a rig.

use super::brief::{Brief, G};
use super::dressing::Extra;
use super::entry::Entry;
use super::rig::{Block, Rig};
use super::stock::{BoxType, ECT};
use crate::scenario::RiderModel;
use glam::DVec3;
use std::fmt::Write;

/// To a micrometre, or the like, so that a file shows no noise.
fn tidy(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

fn list(values: DVec3) -> String {
    format!("{:?}", values.to_array().map(tidy))
}

fn word(value: impl serde::Serialize) -> String {
    serde_json::json!(value).to_string()
}

// Writing to a string cannot fail, so its results are dropped.
impl Rig {
    fn rider_table(&self, brief: &Brief, entry: &Entry) -> String {
        // A pitched rider meets the pile with its centre higher, and so sooner.
        let (aim, figure, rise) = (self.aim(brief), &brief.figure, brief.rise(entry.pitch));
        let (shift, velocity) = brief.flight.arrival(aim.y + rise, entry.speed);
        let shift = shift + brief.flight.range(aim.y + rise) - brief.flight.range(aim.y);
        // A jump turns about the vertical, and a fall tilts.
        let velocity = velocity * entry.direction.cos() + DVec3::Z * (velocity.length() * entry.direction.sin());
        let (sine, cosine) = (entry.pitch / 2.0).sin_cos();
        let is_block = figure.model == RiderModel::Block;
        let lines = [
            Some("# It is about to touch the pile, whose front edge is at x = 0.\n[rider]".to_owned()),
            (!is_block).then(|| format!("model = {}", word(figure.model))),
            figure.posture.map(|posture| format!("posture = {}", word(posture))),
            figure.stature.map(|stature| format!("stature = {:?}", tidy(stature))),
            Some(format!("mass = {:?}", tidy(brief.mass))),
            (figure.model != RiderModel::Person).then(|| format!("size = {}", list(figure.size))),
            Some(format!("position = {}", list(aim + DVec3::new(entry.along + shift, rise, entry.across)))),
            Some(format!("velocity = {}", list(velocity))),
            (is_block && figure.is_lying()).then(|| "spine = [1, 0, 0] # it lies flat".to_owned()),
            (is_block && brief.turning).then(|| "rotation = true".to_owned()),
            brief.turning.then(|| format!("orientation = [0, 0, {:?}, {:?}]", tidy(sine), tidy(cosine))),
        ];
        lines.into_iter().flatten().map(|line| line + "\n").collect()
    }

    pub(super) fn toml(&self, brief: &Brief, entry: &Entry) -> String {
        // A tall pile sways for longer, and so do a person's limbs.
        let swaying = 4.0 * f64::from(u8::from(self.height() > 3) + u8::from(brief.figure.model != RiderModel::Block));
        let duration = (2.0 + 2.5 * brief.flight.speed / G).clamp(3.0, 30.0).floor() + swaying;
        let mut text = format!(
            "format = 1\nname = {}\ndescription = \"{} boxes, to stop {} under {} g\"\n\n[world]\nduration = {duration}\nuntil = \"rest\"\n\n{}",
            toml::Value::from(brief.title.as_str()),
            self.count(brief),
            brief.units.mass.short(brief.mass),
            brief.max_g as f32,
            self.rider_table(brief, entry),
        );
        let material = |sort: usize| if sort == self.boxes { "cardboard" } else { "base" };
        for (sort, _) in self.order(brief) {
            let BoxType { edge_crush, caliper, areal_density, .. } = brief.stock[sort];
            let _ = write!(
                text,
                "\n[materials.{}]\nbase = \"cardboard\"\nedge_crush = \"{} lbf/in\"\ncaliper = {:?}\nareal_density = {areal_density:?}\n\
                 strength_factor = {:?}\nhumidity = {:?}\n{}",
                material(sort),
                tidy(edge_crush / ECT),
                tidy(caliper),
                tidy(entry.strength * brief.cardboard.strength),
                entry.humidity,
                brief.cardboard.keys,
            );
        }
        let has_sheets = self.dressing.has(Extra::Sheets) && self.height() > 1;
        if has_sheets {
            let _ = write!(text, "\n[materials.sheet]\nbase = \"cardboard\"\nhumidity = {:?}\n", entry.humidity);
        }
        for Block { boxes, count, origin, gap, brick, fill, .. } in self.blocks(brief) {
            let _ = write!(
                text,
                "\n[[pile]]\nsize = {}\nmaterial = \"{}\"\ncount = {count:?} # long, high, wide\norigin = {}\ngap = [{gap:?}, 0, 0]\n\
                 pattern = \"{}\"\nfill = {fill:?} # kg in each box\n",
                list(brief.stock[boxes].size),
                material(boxes),
                list(origin),
                if brick { "brick" } else { "columns" },
            );
            let cover = if boxes == self.boxes {
                self.dressing.has(Extra::Cover).then_some("tarpaulin")
            } else {
                has_sheets.then_some("sheet")
            };
            let keys = [
                ("sheets", has_sheets.then(|| word("sheet"))),
                ("wrap", self.dressing.wrap().map(word)),
                ("cover", cover.map(word)),
            ];
            text.extend(keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))));
        }
        if let Some((centre, size)) = self.mat(brief) {
            let _ = write!(text, "\n[[mat]]\nsize = {}\nposition = {}\n", list(size), list(centre));
        }
        text
    }
}
