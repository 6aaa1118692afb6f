//! The colour that tells each boat from the others.

/// Okabe and Ito's palette without its yellow, which is the line's; then a brown, a violet and a grey.
const COLOURS: [[u8; 3]; 10] = [
    [213, 94, 0],
    [0, 114, 178],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [20, 20, 20],
    [120, 70, 25],
    [110, 60, 170],
    [130, 130, 130],
];

/// The same on the chart and in a picture.
pub(crate) fn boat_colour(boat: usize) -> [u8; 3] {
    COLOURS[boat % COLOURS.len()]
}
