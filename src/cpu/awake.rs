//! Runs a pass over the list of awake bodies on all cores.
//!
//! The list is in the order of slots, so halving it also halves the arrays that the pass writes.

/// Fewer bodies than this are not worth another thread.
const GRAIN: usize = 128;

/// What a pass reports of many bodies. Joining must not depend on the order.
pub(super) trait Report: Default + Send {
    fn join(self, other: Self) -> Self;
}

impl Report for () {
    fn join(self, (): Self) {}
}

impl Report for bool {
    fn join(self, other: Self) -> Self {
        self | other
    }
}

/// Calls `pass` with each awake slot and its entry in `entries`.
pub(super) fn for_each_awake<T: Send, R: Report>(
    awake: &[u32],
    entries: &mut [T],
    pass: &(impl Fn(usize, &mut T, &mut R) + Sync),
) -> R {
    let mut nothing = vec![(); entries.len()];
    for_each_awake_in_two(awake, 0, (entries, &mut nothing), &|slot, entry, (), report| pass(slot, entry, report))
}

/// The same for two arrays, which begin at the slot `first`.
pub(super) fn for_each_awake_in_two<T: Send, U: Send, R: Report>(
    awake: &[u32],
    first: usize,
    entries: (&mut [T], &mut [U]),
    pass: &(impl Fn(usize, &mut T, &mut U, &mut R) + Sync),
) -> R {
    if awake.len() <= GRAIN {
        let mut report = R::default();
        for slot in awake.iter().map(|&slot| slot as usize) {
            pass(slot, &mut entries.0[slot - first], &mut entries.1[slot - first], &mut report);
        }
        return report;
    }
    let (low, high) = awake.split_at(awake.len() / 2);
    let middle = high[0] as usize;
    let (ts, us) = (entries.0.split_at_mut(middle - first), entries.1.split_at_mut(middle - first));
    let (low, high) = rayon::join(
        || for_each_awake_in_two(low, first, (ts.0, us.0), pass),
        || for_each_awake_in_two(high, middle, (ts.1, us.1), pass),
    );
    low.join(high)
}
