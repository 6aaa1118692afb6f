//! Sorts the groups into classes that are alike to within about 10%, so that many bodies make few pairs.

use crate::model::constants::*;
use crate::model::layout::BodyType;
use crate::scenario::{Extents, Group, Scene};
use glam::DVec3;
use std::collections::BTreeMap;

/// A body bears another if it is within this share of the other's height of being the highest thing under it.
const BEARING_GAP: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Class<'a> {
    /// Its first group; the ground has none.
    pub group: Option<&'a Group>,
    pub body_type: &'a BodyType,
    /// How many bodies it stands for.
    pub bodies: u32,
    /// The speed at which it could reach the ground: downward, and in all.
    pub descent: f64,
    pub speed: f64,
    /// The height of its highest point.
    pub top: f64,
    /// The most mass of other groups that starts stacked on one of its bodies.
    pub carried: f64,
    /// Whether it is one of a few small, light bodies among boxes that crush.
    pub is_stray: bool,
    pub is_rider: bool,
}

pub(super) fn gravity(scene: &Scene) -> f64 {
    if scene.world.planar { 0.0 } else { DVec3::from(scene.world.gravity).length() }
}

/// How many of a pile's columns share one body's weight.
pub(super) fn bodies_under(above: &Group, below: &Group) -> f64 {
    let covered = (2.0 * above.reach() / below.pitch).clamp(DVec3::ONE, below.count.as_dvec3());
    covered.x * covered.z
}

/// For each group, the mass that starts on top of each of its columns. From the top down, each group shares its own mass and
/// what it carries among the loose bodies right under it.
fn carried(scene: &Scene) -> Vec<f64> {
    let (groups, mut carried) = (&scene.groups, vec![0.0; scene.groups.len()]);
    let mut order = Vec::from_iter((0..groups.len()).filter(|&at| !groups[at].fixed && !groups[at].is_fragment()));
    if order.is_empty() || groups.iter().all(|group| group.fixed || scene.crushes(group)) {
        return carried;
    }
    order.sort_by(|&a, &b| groups[b].extent().0.y.total_cmp(&groups[a].extent().0.y));
    let extents = Extents::of(groups.iter().filter(|group| !group.fixed && !group.is_shard()));
    for at in order {
        let (group, (low, high)) = (&groups[at], groups[at].extent());
        let (height, inset) = (2.0 * group.reach().y, 1e-3 * group.reach());
        let near = extents.meeting(((low + inset).with_y(low.y - height), (high - inset).with_y(low.y)));
        let mut under = Vec::from_iter(near.filter(|other| other.extent().1.y < low.y + BEARING_GAP * height));
        let highest = under.iter().map(|other| other.extent().1.y).fold(f64::MIN, f64::max);
        under.retain(|other| other.extent().1.y > highest - BEARING_GAP * height);
        let (column, columns) =
            (group.mass * f64::from(group.count.y) + carried[at], f64::from(group.count.x * group.count.z));
        let bearers =
            |other: &&Group| (columns * bodies_under(group, other)).min(f64::from(other.count.x * other.count.z));
        let each = column * columns / under.iter().map(bearers).sum::<f64>();
        for other in under {
            let own = &mut carried[Group::index_of(groups, other.first_id)];
            *own = if other.len() == 1 { *own + each } else { each.max(*own) };
        }
    }
    carried
}

/// With the ground's last; and the class of each group.
pub(super) fn classes<'a>(scene: &'a Scene, body_types: &'a [BodyType]) -> (Vec<Class<'a>>, Vec<usize>) {
    let fineness = if scene.groups.len() <= 1000 { 8.0 } else { 2.0 };
    let rounded = |value: f64| (value.log2() * fineness).floor() as i32;
    let lowest = scene.groups.iter().map(|group| group.extent().0.y).fold(f64::MAX, f64::min);
    let floor = if scene.ground.is_some() { 0.0 } else { lowest };
    let blank = |group: Option<&'a Group>, body_type: &'a BodyType| {
        let (bodies, top) = if group.is_some() { (0, f64::MIN) } else { (1, 0.0) };
        let is_rider = group.is_some_and(|group| scene.is_rider(group.first_id));
        Class { group, body_type, bodies, is_rider, descent: 0.0, speed: 0.0, top, carried: 0.0, is_stray: false }
    };
    let (mut classes, mut places, mut class_of) = (Vec::new(), BTreeMap::new(), Vec::new());
    for ((group, body_type), carried) in scene.groups.iter().zip(body_types).zip(carried(scene)) {
        let fall = 2.0 * gravity(scene) * (group.extent().1.y - 2.0 * group.reach().y - floor).max(0.0);
        let descent = (group.velocities().0.y.abs().max(group.velocities().1.y.abs()).powi(2) + fall).sqrt();
        let measures = [group.size.min_element(), group.size.max_element(), group.mass].map(rounded);
        let key =
            (body_type.material, body_type.flags, measures, group.count.to_array(), scene.is_rider(group.first_id));
        let place = *places.entry(key).or_insert(classes.len());
        classes.extend((place == classes.len()).then(|| blank(Some(group), body_type)));
        class_of.push(place);
        let (class, rim) = (&mut classes[place], group.spin.length() * group.size.length() / 2.0);
        (class.bodies, class.top) = (class.bodies + group.len(), class.top.max(group.extent().1.y));
        (class.descent, class.carried) = (class.descent.max(descent), class.carried.max(carried));
        class.speed = class.speed.max(((group.speed() + rim).powi(2) + fall).sqrt());
    }
    mark_strays(&mut classes);
    classes.extend(body_types.get(scene.groups.len()).map(|body_type| blank(None, body_type)));
    (classes, class_of)
}

/// A stray is small beside every box and lighter than any, and there are no more strays than boxes.
fn mark_strays(classes: &mut [Class]) {
    let boxes = || classes.iter().filter(|class| class.body_type.is(CRUSHABLE));
    let face = boxes().map(|class| class.body_type.faces.max_element()).fold(f32::MAX, f32::min);
    let mass = boxes().map(|class| class.body_type.mass).fold(f32::MAX, f32::min);
    let is_small = |class: &Class| {
        let own = class.body_type;
        !own.is(CRUSHABLE | FIXED | FRAGMENT | COMPLIANT)
            && !class.is_rider
            && own.faces.max_element() < SMALL_FACE * face
            && own.mass < mass
    };
    let small: u32 = classes.iter().filter(|class| is_small(class)).map(|class| class.bodies).sum();
    if small <= boxes().map(|class| class.bodies).sum() {
        classes.iter_mut().for_each(|class| class.is_stray = is_small(class));
    }
}
