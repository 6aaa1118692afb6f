//! Seeded property: whatever is dropped on whatever pile, the ledger closes and nothing goes through the ground.

use crate::{all_bodies, finished, near, scenario, seeded};
use crumple::Backend;
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::select;

/// A small pile of any boxes, and a rigid box or ball that falls on it at any angle.
fn drop_on_pile() -> impl Strategy<Value = String> {
    let material = (select(&["cardboard", "cardboard-ideal", "wood"][..]), 0.1..0.9, select(&["columns", "brick"][..]));
    let pile = (prop::array::uniform3(0.15..0.6), prop::array::uniform3(1..4_u32));
    let hammer =
        (prop::array::uniform3(0.1..1.2), prop::array::uniform3(-2.0..2.0), 0..3, 5.0..300.0, (0.0..6.0, 2.0..15.0));
    (material, pile, hammer).prop_map(
        |((base, restitution, pattern), (size, count), (sides, turn, sort, mass, (along, down)))| {
            let shape = if sort == 0 { format!("radius = {}", sides[0] / 2.0) } else { format!("size = {sides:?}") };
            let extent = DVec3::from(size) * DVec3::from(count.map(f64::from));
            let position = (extent / 2.0).with_y(extent.y + DVec3::from(sides).length() / 2.0).to_array();
            let orientation = DQuat::from_scaled_axis(turn.into()).to_array();
            format!(
                "world.duration = 0.4
             materials.pile = {{ base = '{base}', restitution = {restitution} }}
             pile = [{{ material = 'pile', size = {size:?}, count = {count:?}, pattern = '{pattern}' }}]
             [[body]]
             {shape}
             material = 'rigid'
             mass = {mass}
             position = {position:?}
             orientation = {orientation:?}
             velocity = [{along}, -{down}, 0]"
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_ledger_closes_and_nothing_sinks(toml in drop_on_pile()) {
        let mut simulation = finished(&scenario(&toml), Backend::Cpu);
        let energy = simulation.energy().unwrap();
        near(energy.residual, 0.0, 0.03 * energy.initial);
        prop_assert!(all_bodies(&mut simulation).iter().all(|body| body.position[1] > 0.0));
    }
}
