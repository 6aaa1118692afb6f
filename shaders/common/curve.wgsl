// The stress curves of foams, and the crush curves of boxes.

var<uniform> curves: array<CurveLine, CURVE_LINES>;

// Of the curve that begins with this line.
fn line_at(first: u32, strain: f32) -> CurveLine {
    var at = first;
    while strain > curves[at].end && at + 1u < CURVE_LINES {
        at++;
    }
    return curves[at];
}
