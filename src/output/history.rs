//! What a run has recorded so far, in a file beside its checkpoint, so that a resumed run's results are whole.
//!
//! The file is a signature and then entries in postcard's encoding. It only grows. A checkpoint has a `Bookmark` in it,
//! and whatever follows that is dropped when the run goes on. A new sort of entry goes at the end of `Entry`.

use super::loads::Loads;
use super::particle::Frame;
use crate::error::{Error, Result};
use crate::overwrite;
use crate::simulation::Tally;
use crate::whole_file::WholeFile;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const SIGNATURE: &[u8] = b"\x89Crumple history 1\r\n\x1a\n";

#[derive(Serialize, Deserialize)]
pub(super) enum Entry {
    /// A command begins or resumes the run, and records these.
    Start { time: f64, tracks: bool, frames: bool },
    /// The named bodies.
    Tracks(Frame),
    /// The time, and the ledger's terms in the order of `charts::terms`.
    Ledger(f64, [f64; 9]),
    /// A picture of the landing, for the report.
    Picture(Frame),
    /// An exported frame, and the time for which it stands.
    Exported(f64, Frame),
    /// The loads on the named bodies, for the tracks that follow.
    Loads(Loads),
    /// The time, and what each sink has taken.
    Flow(f64, Vec<Tally>),
}

/// The part of a history that leads up to a checkpoint.
#[derive(Serialize, Deserialize)]
pub(super) struct Bookmark {
    /// Its name, so that a copy of the checkpoint finds it too.
    file: String,
    length: u64,
    crc: u32,
}

/// A history that is whole as far as its bookmark.
pub(super) struct Past {
    path: PathBuf,
    bookmark: Bookmark,
}

pub(super) struct History {
    path: PathBuf,
    file: BufWriter<File>,
    length: u64,
    crc: crc32fast::Hasher,
    /// A new one takes its name with the first checkpoint that refers to it.
    pub unnamed: Option<WholeFile>,
}

fn path_beside(checkpoint: &Path) -> PathBuf {
    checkpoint.with_added_extension("history")
}

impl Past {
    /// `None` if the file is missing or has changed.
    pub(super) fn find(checkpoint: &Path, bookmark: Bookmark) -> Option<Self> {
        let is_whole = |path: &PathBuf| {
            let sum = File::open(path).and_then(|file| overwrite::length_and_crc(file.take(bookmark.length)));
            sum.is_ok_and(|sum| sum == (bookmark.length, bookmark.crc))
        };
        let named = checkpoint.with_file_name(Path::new(&bookmark.file).file_name()?);
        let path = [path_beside(checkpoint), named].into_iter().find(is_whole)?;
        Some(Self { path, bookmark })
    }

    fn open(&self) -> io::Result<impl BufRead + use<>> {
        let mut file = BufReader::new(File::open(&self.path)?.take(self.bookmark.length));
        file.read_exact(&mut [0; SIGNATURE.len()]).map(|()| file)
    }

    pub(super) fn replay(&self, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            let error = crate::InputError::new(format!("cannot read {}: {cause}", self.path.display()));
            Error::from(error.help("use the Crumple that wrote it; or remove it, and go on without the earlier tracks"))
        };
        let mut file = self.open().map_err(|error| unreadable(&error))?;
        while !file.fill_buf().map_err(|error| unreadable(&error))?.is_empty() {
            visit(postcard::from_io((&mut file, &mut [0; 8])).map_err(|error| unreadable(&error))?.0)?;
        }
        Ok(())
    }
}

impl History {
    /// Refuses to replace a file of another sort.
    pub(super) fn check(checkpoint: &Path) -> Result<()> {
        let (path, mut opening) = (path_beside(checkpoint), Vec::new());
        match File::open(&path).and_then(|file| file.take(SIGNATURE.len() as u64).read_to_end(&mut opening)) {
            Ok(_) if !SIGNATURE.starts_with(&opening) => {
                overwrite::refuse(&path, "Crumple did not write", "move it, or give another --checkpoint")
            }
            _ => Ok(()),
        }
    }

    /// It begins with the past, if there is one.
    pub(super) fn create(checkpoint: &Path, past: Option<&Past>) -> Result<Self> {
        let path = path_beside(checkpoint);
        let own = past.filter(|past| overwrite::is_same_file(&past.path, &path)).map(|past| &past.bookmark);
        let (unnamed, new) = own.is_none().then(|| WholeFile::at(&path)).transpose()?.unzip();
        let begin = || {
            let (length, crc) = own.map_or((0, 0), |bookmark| (bookmark.length, bookmark.crc));
            let mut file = new.map_or_else(|| File::options().write(true).open(&path), Ok)?;
            file.set_len(length).and_then(|()| file.seek(SeekFrom::End(0)))?;
            let (file, crc) = (BufWriter::new(file), crc32fast::Hasher::new_with_initial(crc));
            let mut history = Self { path: path.clone(), file, length, crc, unnamed };
            if own.is_none() {
                history.write_all(SIGNATURE)?;
                past.map_or(Ok(0), |past| io::copy(&mut past.open()?, &mut history))?;
            }
            Ok(history)
        };
        begin().map_err(|source| Error::Write { path: path.clone(), source })
    }

    fn failed(&self, source: io::Error) -> Error {
        Error::Write { path: self.path.clone(), source }
    }

    pub(super) fn add(&mut self, entry: &Entry) -> Result<()> {
        let bytes = postcard::to_stdvec(entry).map_err(io::Error::other);
        bytes.and_then(|bytes| self.write_all(&bytes)).map_err(|error| self.failed(error))
    }

    /// Flushes all that it has to the disk.
    pub(super) fn bookmark(&mut self) -> Result<Bookmark> {
        self.file.flush().and_then(|()| self.file.get_ref().sync_all()).map_err(|error| self.failed(error))?;
        let file = self.path.file_name().unwrap_or_default().display().to_string();
        Ok(Bookmark { file, length: self.length, crc: self.crc.clone().finalize() })
    }
}

impl Write for History {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.crc.update(&bytes[..count]);
        self.length += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
