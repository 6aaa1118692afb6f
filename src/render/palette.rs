//! What the colours of bodies mean. They differ in lightness, so that colour-blind people can read them.

use crate::model::constants::shared_constants;

shared_constants! {
    BY_STATE: u32 = 0;
    BY_SPEED: u32 = 1;
    BY_LOAD: u32 = 2;
    BY_SLEEP: u32 = 3;
    NATURAL: u32 = 4;
}

/// sRGB.
pub(crate) type Colour = [u8; 3];

pub(super) const SKY: Colour = [236, 241, 246];
pub(super) const GROUND: Colour = [214, 217, 214];
const RIGID: Colour = [150, 170, 186];
const FIXED: Colour = [112, 116, 120];
const DRIVEN: Colour = [204, 121, 167];
const MESH: Colour = [176, 178, 176];
const RIDER: Colour = [0, 114, 178];
const SHEET: Colour = [140, 160, 110];
const MAT: Colour = [240, 228, 66];
pub(super) const SPRING: Colour = [70, 74, 80];
pub(super) const ROPE: Colour = [170, 30, 30];
pub(super) const FILM: Colour = [86, 180, 233];
pub(super) const ARM: Colour = [30, 30, 30];
pub(super) const CHARGE: Colour = [200, 0, 30];
pub(super) const FRONT: Colour = [0, 158, 115];
pub(super) const SOURCE: Colour = [0, 158, 115];
pub(super) const SINK: Colour = [200, 0, 30];
pub(super) const FORCE: Colour = [190, 0, 90];
pub(super) const TRAIL: Colour = [0, 60, 130];
pub(super) const PERIOD: Colour = [60, 60, 60];
/// Intact, crushing and compacted; then the rest.
const STATES: [Colour; 10] =
    [[236, 204, 154], [213, 94, 0], [74, 34, 72], RIGID, FIXED, RIDER, DRIVEN, MESH, SHEET, MAT];
/// Unbleached board, which is a little darker where it has been crushed.
const KRAFT: [Colour; 10] = [
    [205, 162, 112],
    [193, 149, 101],
    [176, 133, 89],
    [164, 170, 176],
    [158, 156, 150],
    RIDER,
    [178, 62, 52],
    MESH,
    [96, 122, 92],
    [222, 200, 84],
];
/// Asleep and awake.
const SLEEP: [Colour; 10] =
    [[84, 92, 140], [245, 205, 70], RIGID, RIGID, [190, 192, 194], [86, 180, 233], DRIVEN, MESH, SHEET, MAT];
/// Five stops of viridis.
pub(super) const RAMP: [Colour; 10] =
    [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37], RIGID, DRIVEN, MESH, SHEET, MAT];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[repr(u32)]
pub(crate) enum Colouring {
    /// Intact, crushing or compacted
    #[default]
    #[value(alias = "crush")]
    State = BY_STATE,
    /// The speed of its centre
    Speed = BY_SPEED,
    /// The force that it carries
    Load = BY_LOAD,
    /// Asleep or awake
    Sleep = BY_SLEEP,
    /// Cardboard as it looks, with soft shadows
    Natural = NATURAL,
}

pub(super) enum Legend {
    Swatches(Vec<(&'static str, Colour)>),
    /// Logarithmic, between two powers of ten.
    Ramp {
        name: &'static str,
        unit: &'static str,
        range: [f64; 2],
        stops: Vec<Colour>,
    },
}

impl Colouring {
    /// In the order that `colour_of` in bodies.wgsl takes them.
    pub(crate) fn colours(self) -> [Colour; 10] {
        match self {
            Self::State => STATES,
            Self::Sleep => SLEEP,
            Self::Natural => KRAFT,
            Self::Speed | Self::Load => RAMP,
        }
    }

    /// Whether its colours are stops along a scale.
    pub(crate) fn is_scale(self) -> bool {
        matches!(self, Self::Speed | Self::Load)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// CIE L*, from 0 to 100.
    fn lightness(colour: Colour) -> f64 {
        let [red, green, blue] = colour.map(|part| ((f64::from(part) / 255.0 + 0.055) / 1.055).powf(2.4));
        116.0 * (0.2126 * red + 0.7152 * green + 0.0722 * blue).cbrt() - 16.0
    }

    #[test]
    fn the_states_and_the_scale_can_be_read_by_lightness_alone() {
        let steps = |colours: &[Colour]| -> Vec<f64> {
            colours.windows(2).map(|two| lightness(two[1]) - lightness(two[0])).collect()
        };
        assert!(steps(&STATES[..3]).iter().all(|step| *step < -25.0));
        assert!(steps(&SLEEP[..2])[0] > 25.0);
        assert!(steps(&RAMP[..5]).iter().all(|step| *step > 15.0));
    }
}
