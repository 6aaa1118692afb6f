//! The system's file dialog, which the window does not wait for.

use super::Bell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Open,
    Save,
}

#[derive(Default)]
pub(super) struct Dialog(Option<(Purpose, Receiver<Option<PathBuf>>)>);

impl Dialog {
    /// It starts at `file`. Nothing happens if one is open already.
    pub(super) fn show(&mut self, purpose: Purpose, file: &Path, bell: &Bell) {
        if self.0.is_some() {
            return;
        }
        let file = std::path::absolute(file).unwrap_or_default();
        let dialog = rfd::AsyncFileDialog::new().set_directory(file.parent().unwrap_or(&file));
        // On macOS it must be opened on this thread.
        let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose {
            Purpose::Open => Box::pin(dialog.add_filter("Scenarios and recordings", &["toml", "rec"]).pick_file()),
            Purpose::Save => {
                let name = file.with_extension("toml").file_name().unwrap_or_default().display().to_string();
                Box::pin(dialog.add_filter("Scenarios", &["toml"]).set_file_name(name).save_file())
            }
        };
        let ((sender, receiver), bell) = (channel(), bell.clone());
        self.0 = Some((purpose, receiver));
        std::thread::spawn(move || {
            // It fails only once the window has closed.
            let _ = sender.send(pollster::block_on(answer).map(|file| file.path().to_owned()));
            bell.ring(Duration::ZERO);
        });
    }

    /// Once, when it has closed: what it was for, and the file if one was chosen.
    pub(super) fn answer(&mut self) -> Option<(Purpose, Option<PathBuf>)> {
        let file = match self.0.as_ref()?.1.try_recv() {
            Err(TryRecvError::Empty) => return None,
            file => file.ok().flatten(),
        };
        self.0.take().map(|open| (open.0, file))
    }
}
