//! Ctrl-C, a request to end, a closed terminal, a limit on file size, and a failed allocation.

use super::terminal::note;
use crate::whole_file::abandon_all;
use signal_hook::consts::{SIGABRT, SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(20);
/// Whether a run will stop by itself when asked, and whether it has been.
static IS_HEEDED: AtomicBool = AtomicBool::new(false);
static IS_ASKED: AtomicBool = AtomicBool::new(false);

/// From now on, the first signal only sets `is_asked_to_stop`.
pub(super) fn heed() {
    IS_HEEDED.store(true, SeqCst);
}

pub(super) fn is_asked_to_stop() -> bool {
    IS_ASKED.load(SeqCst)
}

/// A signal that cannot be caught keeps its usual effect, which loses nothing that was saved.
pub(super) fn watch() {
    let signalled = Arc::new(AtomicBool::new(false));
    let seen = signalled.clone();
    let wait = move || {
        while !seen.swap(false, SeqCst) || IS_HEEDED.load(SeqCst) && !IS_ASKED.swap(true, SeqCst) {
            std::thread::sleep(POLL);
        }
        let _held = abandon_all();
        note("\nerror", "interrupted; files that were not finished are removed, and the rest are as they were");
        // A driver may crash in its own clean-up, if another thread is still in it.
        signal_hook::low_level::exit(1);
    };
    if std::thread::Builder::new().stack_size(256 << 10).spawn(wait).is_ok() {
        [SIGINT, SIGTERM].into_iter().for_each(|signal| drop(signal_hook::flag::register(signal, signalled.clone())));
        // Under nohup there is no terminal, and a hang-up must stay ignored.
        #[cfg(unix)]
        if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
            drop(signal_hook::flag::register(signal_hook::consts::SIGHUP, signalled));
        }
    }
    // Rust says how many bytes it could not get, and then aborts.
    drop(signal_hook::flag::register_conditional_shutdown(SIGABRT, 1, Arc::new(true.into())));
    // The write then fails, and says so.
    #[cfg(unix)]
    drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()));
}
