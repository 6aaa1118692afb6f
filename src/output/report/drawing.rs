//! A drawing to scale, as SVG.

use crate::scenario::units::Unit;
use glam::DVec2;

/// In pixels: the page's width, the room for dimensions round a drawing, and the tallest that it may be within that.
pub(crate) const WIDTH: f64 = 860.0;
pub(crate) const MARGIN: f64 = 56.0;
const TALLEST: f64 = 260.0;
pub(crate) const CARDBOARD: &str = "#ecd3a5";
pub(crate) const SHEET: &str = "#4f6b2a";
pub(crate) const MAT: &str = "#f0e442";
pub(crate) const ROPE: &str = "#aa1e1e";
pub(crate) const RIDER: &str = "#0072b2";

/// A drawing in metres, with y up.
pub(crate) struct Drawing {
    /// The point at the top left.
    corner: DVec2,
    scale: f64,
    size: DVec2,
    shapes: String,
}

impl Drawing {
    pub(crate) fn new(low: DVec2, high: DVec2, width: f64, margin: f64) -> Self {
        let scale = ((width - 2.0 * margin) / (high.x - low.x)).min(TALLEST / (high.y - low.y));
        let size = DVec2::new(width, (high.y - low.y) * scale + 2.0 * margin);
        let corner = DVec2::new(low.x.midpoint(high.x) - width / 2.0 / scale, high.y + margin / scale);
        Self { corner, scale, size, shapes: String::new() }
    }

    pub(crate) fn pixel(&self, point: DVec2) -> DVec2 {
        (point - self.corner) * DVec2::new(self.scale, -self.scale)
    }

    pub(crate) fn shape(&mut self, tag: &str, pixels: impl IntoIterator<Item = DVec2>, style: &str) {
        let points: Vec<String> = pixels.into_iter().map(|pixel| format!("{:.1},{:.1}", pixel.x, pixel.y)).collect();
        self.shapes += &format!("<{tag} points='{}' {style}/>", points.join(" "));
    }

    pub(crate) fn line(&mut self, points: &[DVec2], style: &str) {
        let pixels: Vec<DVec2> = points.iter().map(|point| self.pixel(*point)).collect();
        self.shape("polyline", pixels, &format!("fill='none' {style}"));
    }

    pub(crate) fn rectangle(&mut self, low: DVec2, size: DVec2, style: &str) {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| self.pixel(low + corner * size));
        self.shape("polygon", corners, style);
    }

    pub(crate) fn words(&mut self, pixel: DVec2, turn: f64, words: &str) {
        let place = format!("translate({:.1} {:.1}) rotate({turn})", pixel.x, pixel.y);
        self.shapes +=
            &format!("<text transform='{place}' text-anchor='middle' stroke='none' fill='#000'>{words}</text>");
    }

    /// Measures between two points along an axis, this many pixels to the right and down from them.
    pub(crate) fn dimension(&mut self, [from, to]: [DVec2; 2], offset: DVec2, unit: Unit, note: &str) {
        let ([a, b], out) = ([from, to].map(|point| self.pixel(point) + offset), offset.normalize());
        self.shape("polyline", [a, b], "stroke='#000'");
        [a, b]
            .into_iter()
            .for_each(|end| self.shape("polyline", [end - offset + 3.0 * out, end + 4.0 * out], "stroke='#000'"));
        let (turn, lift) = if offset.x == 0.0 { (0.0, DVec2::NEG_Y) } else { (-90.0, DVec2::NEG_X) };
        self.words(a.midpoint(b) + 4.0 * lift, turn, &format!("{}{note}", unit.show(from.distance(to), 2)));
    }

    pub(crate) fn ground(&mut self) {
        let y = self.pixel(DVec2::ZERO).y;
        self.shape("polyline", [DVec2::new(0.0, y), DVec2::new(self.size.x, y)], "stroke='#000' stroke-width='1.5'");
    }

    pub(crate) fn finish(self, label: &str) -> String {
        let DVec2 { x, y } = self.size;
        format!(
            "<svg viewBox='0 0 {x:.0} {y:.0}' role='img' aria-label='{label}' font-size='13' stroke='#6b5430' stroke-width='0.7'>{}</svg>",
            self.shapes
        )
    }
}
