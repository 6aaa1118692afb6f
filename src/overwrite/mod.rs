//! The one rule for what a command may replace: its own earlier result, if that is unedited and no input.
//!
//! Beside each result, `.crumple/NAME` records the length and CRC-32 of what was written.

mod unrecorded;

use crate::error::{InputError, Result};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

const RECORDS: &str = ".crumple";

static IS_FORCED: AtomicBool = AtomicBool::new(false);

/// Lets this process replace what it would refuse to.
pub(crate) fn force() {
    IS_FORCED.store(true, Ordering::Relaxed);
}

/// A file's length and CRC-32.
pub(crate) fn checksum(path: &Path) -> io::Result<String> {
    length_and_crc(File::open(path)?).map(|(length, crc)| format!("{length} {crc:08x}"))
}

pub(crate) fn length_and_crc(bytes: impl io::Read) -> io::Result<(u64, u32)> {
    let (mut reader, mut hasher, mut length) = (BufReader::new(bytes), crc32fast::Hasher::new(), 0);
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let count = bytes.len();
        hasher.update(bytes);
        reader.consume(count);
        length += count as u64;
    }
    Ok((length, hasher.finalize()))
}

fn record_of(path: &Path) -> PathBuf {
    path.with_file_name(RECORDS).join(path.file_name().unwrap_or_default())
}

/// Whether Crumple wrote this file, as it now is.
pub(crate) fn is_own(path: &Path) -> bool {
    path.is_file()
        && match std::fs::read_to_string(record_of(path)) {
            Ok(record) => checksum(path).is_ok_and(|sum| record.lines().any(|line| line == sum)),
            Err(_) => unrecorded::is_own(path),
        }
}

/// Whether replacing this result would lose what the user has not given up.
pub(crate) fn is_protected(path: &Path) -> bool {
    !IS_FORCED.load(Ordering::Relaxed) && path.is_file() && !is_own(path)
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Passes with `--force`. `which` completes "..., which".
pub(crate) fn refuse(path: &Path, which: &str, instead: &str) -> Result<()> {
    if IS_FORCED.load(Ordering::Relaxed) {
        return Ok(());
    }
    let cause = format!("this would replace {}, which {which}", path.display());
    Err(InputError::new(cause).help(format!("{instead}; or add --force to replace it")).into())
}

/// For an export or a checkpoint, which the command line names.
pub(crate) fn check_named(path: &Path, inputs: &[&Path]) -> Result<()> {
    match inputs.iter().any(|input| is_same_file(path, input)) {
        true => refuse(path, "is an input of this command", "write somewhere else"),
        false => Ok(()),
    }
}

/// For the results that a command will write in a folder. Call it before the work starts.
pub(crate) fn check_results(
    folder: &Path,
    names: impl IntoIterator<Item = impl AsRef<Path>>,
    inputs: &[&Path],
) -> Result<()> {
    for path in names.into_iter().map(|name| folder.join(name)) {
        check_named(&path, inputs)?;
        if is_protected(&path) {
            let which = match record_of(&path).exists() {
                true => "has been edited since Crumple wrote it",
                false => "Crumple did not write, or which has been edited",
            };
            refuse(&path, which, "move it, or give another --out")?;
        }
    }
    Ok(())
}

/// For a file that was made or edited while the command ran: `rig.toml` becomes `rig.kept-1.toml`.
pub(crate) fn set_aside(path: &Path) -> io::Result<()> {
    let ending = path.extension().unwrap_or_default().display();
    let mut names = (1..).map(|number: u64| path.with_extension(format!("kept-{number}.{ending}")));
    names.find(|name| !name.exists()).map_or(Ok(()), |name| std::fs::rename(path, name))
}

/// Records that `partial` is about to become `path`. The earlier result stays on record, in case it never does.
pub(crate) fn record(path: &Path, partial: &Path) -> io::Result<()> {
    let record = record_of(path);
    let earlier = std::fs::read_to_string(&record).unwrap_or_default();
    std::fs::create_dir_all(path.with_file_name(RECORDS))?;
    std::fs::write(record, format!("{}\n{}\n", checksum(partial)?, earlier.lines().next().unwrap_or_default()))
}

/// Removes a result that no longer belongs with the others, once `is_own` has said that it may.
pub(crate) fn remove(path: &Path) {
    // The user may have moved it already.
    let _ = std::fs::remove_file(path).and_then(|()| std::fs::remove_file(record_of(path)));
}
