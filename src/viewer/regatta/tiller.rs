//! The keys and the instruments of the boat that the user sails.

use super::Orders;
use crate::model::State;
use crate::regatta::Fleet;
use crate::regatta::records::Boat;
use crate::scenario::regatta::KNOT;
use crate::simulation::Simulation;
use crate::viewer::rows;
use egui::{Button, Context, Key, Ui};
use glam::Vec2;

/// The rudder's angle while an arrow is held, and with Shift; and what a press moves the sheet and the board.
const RUDDER: [f32; 2] = [0.3, 0.75];
const SHEET_STEP: f32 = 0.087;
const BOARD_STEP: f32 = 0.25;
const KEYS: [(&str, &str); 6] = [
    ("M", "Take the tiller of a boat, or give it back"),
    ("Left, Right", "Turn to port or starboard; with Shift, hard"),
    ("Up, Down", "Pull the sheet in, or ease it"),
    ("T", "Leave the sheet to the crew"),
    ("Q, W", "Raise or lower the board"),
    ("B", "Back the sail, to get out of irons"),
];

/// Each boat, and the waypoint that she must pass next. It is empty if there is no regatta.
#[derive(Clone, Debug, Default)]
pub(crate) struct Boats(Vec<(Boat, Vec2)>);

impl Boats {
    pub(crate) fn of(simulation: &Simulation, state: &State) -> Self {
        let Some(regatta) = &simulation.regatta else { return Self::default() };
        let (fleet, course) = (Fleet::of(&state.controller_state), &regatta.course);
        let goals = fleet.logs.iter().map(|log| course.route[log.leg.min(course.last_leg) as usize].centre);
        Self(fleet.boats.iter().copied().zip(goals).collect())
    }

    /// The selected boat, or else the first.
    pub(crate) fn on_offer(&self, selected: Option<u32>) -> Option<u32> {
        selected.into_iter().chain([0]).find(|id| (*id as usize) < self.0.len())
    }

    pub(crate) fn keys(&self) -> &'static [(&'static str, &'static str)] {
        if self.0.is_empty() { &[] } else { &KEYS }
    }
}

/// The boat that the user sails, if any, and her orders.
#[derive(Default)]
pub(crate) struct Tiller(Option<(u32, Orders)>);

impl Tiller {
    /// The camera follows a boat as it would a body of this size.
    pub(crate) const FRAMED: [f64; 3] = [8.0, 6.0, 0.0];

    pub(crate) fn is_held(&self) -> bool {
        self.0.is_some()
    }

    /// Gives her first orders.
    pub(crate) fn take(&mut self, boat: u32) -> Orders {
        self.0.insert((boat, Orders { tiller: 0.0, sheet: None, board: 1.0, backs_sail: false })).1
    }

    /// Gives the boat that it was in.
    pub(crate) fn leave(&mut self) -> Option<u32> {
        self.0.take().map(|held| held.0)
    }

    /// Gives the orders if they have changed. A key that is tapped within a frame counts as held for that frame.
    pub(crate) fn work(&mut self, context: &Context, boats: &Boats) -> Option<(u32, Orders)> {
        let is_typing = context.memory(|memory| memory.focused().is_some());
        let (id, before) = self.0.filter(|_| !is_typing)?;
        let ((boat, _), mut orders) = (boats.0.get(id as usize)?, before);
        context.input(|input| {
            let is_held = |key: Key| input.key_down(key) || input.key_pressed(key);
            let presses = |more: Key, less: Key| input.num_presses(more) as f32 - input.num_presses(less) as f32;
            let way = f32::from(is_held(Key::ArrowLeft)) - f32::from(is_held(Key::ArrowRight));
            (orders.tiller, orders.backs_sail) = (way * RUDDER[usize::from(input.modifiers.shift)], is_held(Key::B));
            orders.board = (orders.board + BOARD_STEP * presses(Key::W, Key::Q)).clamp(0.0, 1.0);
            let eased = SHEET_STEP * presses(Key::ArrowDown, Key::ArrowUp);
            if eased != 0.0 {
                orders.sheet =
                    Some((orders.sheet.unwrap_or(boat.sheet) + eased).clamp(0.0, std::f32::consts::FRAC_PI_2));
            }
            orders.sheet = orders.sheet.filter(|_| !input.key_pressed(Key::T));
        });
        (orders != before).then(|| *self.0.insert((id, orders)))
    }

    /// Gives whether it was clicked.
    pub(crate) fn button(&self, ui: &mut Ui, on_offer: Option<u32>) -> bool {
        let label = match self.0 {
            Some((boat, _)) => format!("Give boat{} back (M)", boat + 1),
            None => format!("Sail boat{} (M)", on_offer.unwrap_or(0) + 1),
        };
        ui.add(Button::new(label).selected(self.is_held())).on_hover_text("Click another boat to choose her").clicked()
    }

    /// And the keys.
    pub(crate) fn instruments(&self, ui: &mut Ui, boats: &Boats) {
        let Some((id, orders)) = self.0 else { return };
        let Some(&(boat, goal)) = boats.0.get(id as usize) else { return };
        let bearing = |way: Vec2| format!("{:03}°", way.x.atan2(way.y).to_degrees().round().rem_euclid(360.0) + 0.0);
        let off = boat.heading.angle_to(-boat.wind).to_degrees();
        let to_go = goal - boat.position;
        let trimmer = if orders.sheet.is_none() { ", by the crew" } else { "" };
        let facts = [
            ("Speed", format!("{:.1} kn", f64::from(boat.velocity.dot(boat.heading)) / KNOT)),
            ("Heading", bearing(boat.heading)),
            ("Next", format!("{}, {:.0} m", bearing(to_go), to_go.length())),
            ("Wind", format!("{:.0}° to {}", off.abs(), if off > 0.0 { "port" } else { "starboard" })),
            ("Sheet", format!("{:.0}°{trimmer}", boat.sheet.to_degrees())),
            ("Board", format!("{:.0}% down", 100.0 * boat.board)),
            ("Heel", format!("{:.0}°", boat.heel.abs().to_degrees())),
        ];
        rows(ui, "instruments", facts);
        ui.add_space(4.0);
        rows(ui, "keys", KEYS[1..].iter().map(|(keys, meaning)| (*keys, (*meaning).to_owned())));
    }
}
