//! Sailing one boat of a regatta from the keyboard.

use super::app::{App, Tiller};
use super::worker::Command;
use crate::regatta::Orders;
use crate::regatta::records::Boat;
use crate::scenario::regatta::KNOT;
use egui::{Button, Context, Key, Ui};

/// The rudder's angle while an arrow is held, and with Shift; and what a press moves the sheet and the board.
const RUDDER: [f32; 2] = [0.3, 0.75];
const SHEET_STEP: f32 = 0.087;
const BOARD_STEP: f32 = 0.25;
/// The camera follows a boat as it would a body of this size.
const FRAMED: [f64; 3] = [8.0, 6.0, 0.0];
pub(super) const KEYS: [(&str, &str); 6] = [
    ("M", "Take the tiller of a boat, or give it back"),
    ("Left, Right", "Turn to port or starboard; with Shift, hard"),
    ("Up, Down", "Pull the sheet in, or ease it"),
    ("T", "Leave the sheet to the crew"),
    ("Q, W", "Raise or lower the board"),
    ("B", "Back the sail, to get out of irons"),
];

impl App {
    fn own_boat(&self) -> Option<&Boat> {
        self.status.statistics.boats.get(self.tiller?.boat as usize)
    }

    /// The selected boat, or else the first.
    fn boat_on_offer(&self) -> u32 {
        let selected = self.status.statistics.selected.as_ref().map(|body| body.state.id);
        selected.filter(|id| (*id as usize) < self.status.statistics.boats.len()).unwrap_or(0)
    }

    pub(super) fn leave_tiller(&mut self) {
        self.tiller.take().into_iter().for_each(|tiller| self.worker.send(Command::Steer(tiller.boat, None)));
    }

    pub(super) fn toggle_tiller(&mut self) {
        if self.tiller.is_some() {
            self.leave_tiller();
        } else if !self.status.statistics.boats.is_empty() {
            let (boat, orders) =
                (self.boat_on_offer(), Orders { tiller: 0.0, sheet: None, board: 1.0, backs_sail: false });
            self.tiller = Some(Tiller { boat, orders });
            self.worker.send(Command::Steer(boat, Some(orders)));
            self.follow(Some((boat, FRAMED)));
        }
    }

    /// A key that is tapped within a frame counts as held for that frame.
    pub(super) fn work_tiller(&mut self, context: &Context) {
        let is_typing = context.memory(|memory| memory.focused().is_some());
        let (Some(before), Some(&boat), false) = (self.tiller, self.own_boat(), is_typing) else { return };
        let mut orders = before.orders;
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
        if orders != before.orders {
            self.tiller = Some(Tiller { orders, ..before });
            self.worker.send(Command::Steer(before.boat, Some(orders)));
            context.request_repaint();
        }
    }

    /// The button, the instruments and the keys.
    pub(super) fn cockpit(&mut self, ui: &mut Ui) {
        let label = match self.tiller {
            Some(Tiller { boat, .. }) => format!("Give boat{} back (M)", boat + 1),
            None => format!("Sail boat{} (M)", self.boat_on_offer() + 1),
        };
        if ui
            .add(Button::new(label).selected(self.tiller.is_some()))
            .on_hover_text("Click another boat to choose her")
            .clicked()
        {
            self.toggle_tiller();
        }
        let Some((Tiller { orders, boat: id }, boat)) = self.tiller.zip(self.own_boat()) else { return };
        let bearing =
            |way: glam::Vec2| format!("{:03}°", way.x.atan2(way.y).to_degrees().round().rem_euclid(360.0) + 0.0);
        let off = boat.heading.angle_to(-boat.wind).to_degrees();
        let to_go = self.status.statistics.goals[id as usize] - boat.position;
        let facts = [
            ("Speed", format!("{:.1} kn", f64::from(boat.velocity.dot(boat.heading)) / KNOT)),
            ("Heading", bearing(boat.heading)),
            ("Next", format!("{}, {:.0} m", bearing(to_go), to_go.length())),
            ("Wind", format!("{:.0}° to {}", off.abs(), if off > 0.0 { "port" } else { "starboard" })),
            (
                "Sheet",
                format!("{:.0}°{}", boat.sheet.to_degrees(), if orders.sheet.is_none() { ", by the crew" } else { "" }),
            ),
            ("Board", format!("{:.0}% down", 100.0 * boat.board)),
            ("Heel", format!("{:.0}°", boat.heel.abs().to_degrees())),
        ];
        super::panels::rows(ui, "instruments", facts);
        ui.add_space(4.0);
        super::panels::rows(ui, "keys", KEYS[1..].iter().map(|(keys, meaning)| (*keys, (*meaning).to_owned())));
    }
}
