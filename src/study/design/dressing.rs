//! What a crew adds to the boxes: sheets between the layers, a wrap round each, a cover and a mat.

use crate::scenario::Wrap;
use glam::DVec3;

/// The thickness of a sheet of single wall and of a tarpaulin, in m.
const SHEET: f64 = 0.004;
const COVER: f64 = 0.001;
/// A common crash mat: 8 ft long, 8 in thick and 6 ft wide.
pub(super) const MAT: DVec3 = DVec3::new(2.4384, 0.2032, 1.8288);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Extra {
    /// Of single wall, between the layers
    Sheets,
    /// Round each layer
    Rope,
    /// Round each layer, in place of rope
    Film,
    /// A tarpaulin over the top
    #[value(alias = "tarpaulin", alias = "tarp")]
    Cover,
    /// Of foam, 8 ft by 6 ft by 8 in
    Mat,
}

impl Extra {
    pub(super) const ALL: [Self; 5] = [Self::Sheets, Self::Rope, Self::Film, Self::Cover, Self::Mat];

    pub(crate) fn name(self) -> &'static str {
        ["sheets", "rope", "film", "cover", "mat"][self as usize]
    }

    /// About how many times it raises the peak, by spreading the load over more boxes. These are rules of thumb from runs of
    /// this engine, and only steer the search.
    fn hardening(self) -> f64 {
        match self {
            Self::Cover => 1.2,
            Self::Mat => 1.3,
            Self::Sheets | Self::Rope | Self::Film => 1.0,
        }
    }
}

/// A set of extras.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dressing(u8);

impl FromIterator<Extra> for Dressing {
    fn from_iter<I: IntoIterator<Item = Extra>>(extras: I) -> Self {
        Self(extras.into_iter().fold(0, |bits, extra| bits | 1 << extra as u8))
    }
}

impl Dressing {
    pub(crate) fn has(self, extra: Extra) -> bool {
        self.0 >> extra as u8 & 1 == 1
    }

    pub(super) fn toggled(self, extra: Extra) -> Self {
        Self(self.0 ^ 1 << extra as u8)
    }

    pub(super) fn extras(self) -> impl Iterator<Item = Extra> {
        Extra::ALL.into_iter().filter(move |extra| self.has(*extra))
    }

    pub(super) fn wrap(self) -> Option<Wrap> {
        self.has(Extra::Rope).then_some(Wrap::Rope).or(self.has(Extra::Film).then_some(Wrap::Film))
    }

    /// What one sheet, and the cover, add to the height.
    pub(super) fn sheet(self) -> f64 {
        SHEET * f64::from(self.has(Extra::Sheets))
    }

    pub(super) fn cover(self) -> f64 {
        COVER * f64::from(self.has(Extra::Cover))
    }

    pub(super) fn mat(self) -> f64 {
        MAT.y * f64::from(self.has(Extra::Mat))
    }

    pub(super) fn hardening(self) -> f64 {
        self.extras().map(Extra::hardening).product()
    }
}
