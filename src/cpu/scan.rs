//! Turns counts into the starts of their runs.

/// Replaces each count with the sum of it and those before: the end of its run. A scatter that steps each end
/// down then leaves the starts.
pub(crate) fn scan(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}
