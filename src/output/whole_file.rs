//! A file that appears whole or not at all.

use crate::error::{Error, Result};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Written beside its place under another name, and removed unless it is committed.
pub(crate) struct WholeFile {
    path: PathBuf,
    partial: PathBuf,
}

impl WholeFile {
    pub(super) fn create(folder: &Path, name: &str) -> Result<(Self, File)> {
        std::fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.to_owned(), source })?;
        // Machines that share a folder may have the same process id.
        let mark = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id()) as u32;
        let whole = Self { path: folder.join(name), partial: folder.join(format!(".{name}.{mark:x}.partial")) };
        let file = File::create(&whole.partial).map_err(|error| whole.failed(error))?;
        Ok((whole, file))
    }

    /// In place of a file that is there, as if written into it: through a link, and with its permissions.
    #[cfg(feature = "render")]
    pub(super) fn at(path: &Path) -> Result<(Self, File)> {
        let refused = |cause: &str| Error::Write { path: path.to_owned(), source: std::io::Error::other(cause) };
        let old = std::fs::metadata(path).ok();
        let target = match &old {
            Some(old) if !old.is_file() => return Err(refused("it is not a plain file")),
            Some(old) if old.permissions().readonly() => return Err(refused("it is read-only")),
            _ => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        let name = target.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| refused("give a file's name, in Unicode"))?;
        let (whole, file) = Self::create(target.parent().unwrap_or(&target), name)?;
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions())).map_err(|error| whole.failed(error))?;
        Ok((whole, file))
    }

    /// Where it is until it is committed.
    #[cfg(feature = "render")]
    pub(super) fn partial(&self) -> &Path {
        &self.partial
    }

    pub(super) fn failed(&self, source: impl Into<std::io::Error>) -> Error {
        Error::Write { path: self.path.clone(), source: source.into() }
    }

    pub(crate) fn commit(self) -> Result<()> {
        std::fs::rename(&self.partial, &self.path).map_err(|error| self.failed(error))
    }
}

impl Drop for WholeFile {
    fn drop(&mut self) {
        // After a commit there is nothing to remove.
        let _ = std::fs::remove_file(&self.partial);
    }
}

#[cfg(feature = "render")]
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let (whole, mut file) = WholeFile::at(path)?;
    file.write_all(bytes).map_err(|error| whole.failed(error))?;
    drop(file);
    whole.commit()
}

/// Gives the file, for the caller to commit.
pub(crate) fn write_text(folder: &Path, name: &str, text: &str) -> Result<WholeFile> {
    let (whole, mut file) = WholeFile::create(folder, name)?;
    writeln!(file, "{text}").map_err(|error| whole.failed(error))?;
    Ok(whole)
}

pub(crate) fn write_json(folder: &Path, name: &str, value: &impl serde::Serialize) -> Result<WholeFile> {
    let failed = |error: serde_json::Error| Error::Write { path: folder.join(name), source: error.into() };
    write_text(folder, name, &serde_json::to_string_pretty(value).map_err(failed)?)
}
