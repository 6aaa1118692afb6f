//! A first rig for each sort of box, from energy and momentum.
//!
//! The constants here are rules of thumb from runs of this engine. They only choose where the search starts.

use super::brief::{Brief, G};
use super::dressing::{Dressing, Extra};
use super::rig::{Base, FILL_STEP, MOST_FILL, Rig};
use super::stock::BoxType;

/// The boxes under the rider do not all peak at once.
const TOGETHER: f64 = 0.68;
/// The mean force over the stroke, as a share of that peak; and the share of the pile's height that the stroke may take.
const MEAN_SHARE: f64 = 0.45;
const STROKE_SHARE: f64 = 0.6;
/// The rider gathers the boxes of this many times its own underside.
const SWEPT: f64 = 1.75;
/// The share of the limit that fill brings the peak up to.
const AIMED: f64 = 0.75;

/// The greatest force with which these boxes resist the rider's underside.
fn resistance(brief: &Brief, kind: &BoxType) -> f64 {
    let covered = brief.rider_size / kind.size + 1.0;
    TOGETHER * covered.x * covered.z * kind.strength() * brief.cardboard.strength
}

/// The peak that strength alone gives, in g.
pub(super) fn hardness(brief: &Brief, kind: &BoxType) -> f64 {
    resistance(brief, kind) / (brief.mass * G)
}

/// What one step of fill adds to the peak: the rider gives its speed to the mass that it sweeps.
pub(super) fn g_per_fill(brief: &Brief, kind: &BoxType) -> f64 {
    let density = FILL_STEP * kind.mass() / kind.size.element_product();
    density * SWEPT * brief.rider_size.x * brief.rider_size.z * brief.flight.speed.powi(2) / (brief.mass * G)
}

/// The next stronger box of the same size. A layer of them catches a rider who sinks through the rest.
pub(super) fn stronger_twin(brief: &Brief, kind: &BoxType) -> Option<usize> {
    let is_twin = |other: &BoxType| other.size == kind.size && other.strength() > 1.6 * kind.strength();
    let twins = brief.stock.iter().enumerate().filter(|(_, other)| is_twin(other) && other.quantity != Some(0));
    twins.min_by(|a, b| a.1.strength().total_cmp(&b.1.strength())).map(|twin| twin.0)
}

/// All that is allowed, less what would make these boxes too hard.
fn dressing(brief: &Brief, kind: &BoxType) -> Dressing {
    let soften = |dressing: Dressing, extra: Extra| {
        let is_too_hard = hardness(brief, kind) * dressing.hardening() > brief.bearable_g();
        if is_too_hard && brief.may_change(extra) { dressing.toggled(extra) } else { dressing }
    };
    [Extra::Mat, Extra::Cover].into_iter().fold(brief.allowed, soften)
}

/// If there are too few of a rig's boxes: the same rig, with its lowest layers of each other box that is about as hard.
pub(super) fn mixed(brief: &Brief, rig: Rig) -> Vec<Rig> {
    let (kind, layer) = (rig.kind(brief), rig.rows.saturating_mul(rig.files));
    let layers = kind.quantity.map_or(0, |most| most / layer);
    if layers == 0 || layers >= rig.layers || rig.base.is_some() {
        return Vec::new();
    }
    let height = f64::from(rig.layers - layers) * kind.size.y;
    let is_alike = |other: &BoxType| (0.6..2.5).contains(&(hardness(brief, other) / hardness(brief, kind)));
    let others = brief.stock.iter().enumerate().filter(|(boxes, other)| *boxes != rig.boxes && is_alike(other));
    others
        .map(|(boxes, other)| Rig {
            layers,
            base: Some(Base { boxes, layers: ((height / other.size.y).round() as u32).max(1) }),
            ..rig
        })
        .collect()
}

pub(super) fn first_rig(brief: &Brief, boxes: usize) -> Rig {
    let (kind, rider, speed) = (&brief.stock[boxes], brief.rider_size, brief.flight.speed);
    let spare = (AIMED * brief.bearable_g() - hardness(brief, kind)) / g_per_fill(brief, kind);
    let fill = if brief.is_a_jump() { (spare.max(0.0) as u32).min(MOST_FILL) } else { 0 };

    // The weight's work over the fall and the stroke equals the boxes' work over the stroke.
    let braking = (MEAN_SHARE * hardness(brief, kind) - 1.0).max(0.1);
    let height = (brief.flight.height - rider.y / 2.0) / (1.0 + STROKE_SHARE * braking);
    // A rider that moves on ploughs the top layer away.
    let layers = (height / kind.size.y).ceil() + f64::from(u8::from(brief.is_a_jump()));
    let dressing = dressing(brief, kind);
    let room = brief.max_height.min(brief.headroom()) - dressing.mat() - dressing.cover() + dressing.sheet();
    let layers = layers.min(((room + 1e-9) / (kind.size.y + dressing.sheet())).floor()).max(1.0);

    // Friction slows it by about 1 g, and so does the mass that it gathers.
    let gathered = g_per_fill(brief, kind) * (f64::from(fill) + FILL_STEP.recip());
    let path = (speed * (1.0 + brief.spreads.speed)).powi(2) / (2.0 * G * (1.0 + 0.09 * gathered));
    let length = path + rider.x + 2.0 * brief.scatter(height) + if brief.is_a_jump() { 0.0 } else { 2.0 * kind.size.x };
    let width = rider.z + 2.0 * (brief.spreads.across + brief.spreads.direction * path) + 2.5 * kind.size.z;
    let width = width.min(brief.footprint.width);
    let files =
        ((width + 1e-9) / kind.size.z).round().min((brief.footprint.width + 1e-9) / kind.size.z).max(1.0).floor();
    let longest = brief.footprint.length.min(brief.footprint.area / (files * kind.size.z));
    let mut rows = (length / kind.size.x).ceil().min(longest / kind.size.x - 1.0 / 3.0);
    // A jump can do with a shorter pile. A fall needs its whole area, and takes other boxes for its lowest layers.
    rows = rows.min(kind.quantity.map_or(f64::MAX, |most| {
        f64::from(most) / (files * if brief.is_a_jump() || brief.stock.len() == 1 { layers } else { 1.0 })
    }));
    let (rows, layers, files) = ((rows as u32).max(1), layers as u32, files as u32);
    let is_stocked = |base: &usize| brief.stock[*base].quantity.is_none_or(|most| most >= rows.saturating_mul(files));
    let base = stronger_twin(brief, kind).filter(|base| layers > 2 && is_stocked(base));
    let layers = layers - u32::from(base.is_some());
    let base = base.map(|boxes| Base { boxes, layers: 1 });
    // A sheet spreads the load as bricks do, and the boxes under it keep their corners in line.
    let brick = !dressing.has(Extra::Sheets);
    Rig { boxes, rows, layers, files, base, dressing, brick, fill, gap: brief.is_a_jump().into(), lead: 0 }
}
