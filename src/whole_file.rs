//! A file that appears whole or not at all.

use crate::error::{Error, Result};
use crate::overwrite;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// All that this process has begun and not finished.
static PARTIALS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A partial file may have a folder of parts beside it.
fn remove(partial: &Path) {
    // After a commit there is nothing to remove.
    let _ = std::fs::remove_dir_all(partial.with_extension("parts"));
    let _ = std::fs::remove_file(partial);
}

/// For a process that is about to end. No file is begun or committed while the guard is held.
pub(crate) fn abandon_all() -> impl Sized {
    let all = PARTIALS.lock();
    all.iter().for_each(|partial| remove(partial));
    all
}

/// Removes what a killed process left of this file. A living one holds a lock on its own.
#[cfg(unix)]
fn clear_leavings(folder: &Path, name: &str) {
    let entries = std::fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    for entry in entries.into_iter().flatten().flatten() {
        let own = entry.file_name();
        let mark = own.to_str().and_then(|own| own.strip_prefix(&format!(".{name}."))?.strip_suffix(".partial"));
        if mark.is_some_and(|mark| mark.bytes().all(|each| each.is_ascii_alphanumeric()))
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            remove(&entry.path());
        }
    }
}

pub(crate) fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.to_owned(), source })
}

/// Written beside its place under another name, and removed unless it is committed.
pub(crate) struct WholeFile {
    path: PathBuf,
    partial: PathBuf,
    /// Holds the lock, for a file that takes long to write.
    held: Option<File>,
    /// A result in a command's folder, which `overwrite` keeps a record of.
    is_result: bool,
}

impl WholeFile {
    pub(crate) fn create(folder: &Path, name: &str) -> Result<(Self, File)> {
        make_folder(folder)?;
        let (path, prefix) = (folder.join(name), format!(".{name}."));
        let failed = |source| Error::Write { path: path.clone(), source };
        if path.is_dir() {
            return Err(failed(std::io::Error::other("it is a folder")));
        }
        let mut all = PARTIALS.lock();
        // It gets the permissions of any new file, where a temporary one is private.
        let made =
            tempfile::Builder::new().prefix(&prefix).suffix(".partial").make_in(folder, |path| File::create_new(path));
        let (file, partial) = made.and_then(|made| Ok(made.keep()?)).map_err(failed)?;
        all.insert(partial.clone());
        Ok((Self { path, partial, held: None, is_result: true }, file))
    }

    /// The same, for one that may be large. It first clears away any attempt that was killed.
    pub(crate) fn create_large(folder: &Path, name: &str) -> Result<(Self, File)> {
        #[cfg(unix)]
        clear_leavings(folder, name);
        let (mut whole, file) = Self::create(folder, name)?;
        whole.held = file.try_clone().ok().filter(|held| cfg!(unix) && held.try_lock().is_ok());
        Ok((whole, file))
    }

    /// In place of a file that is there, as if written into it: through a link, and with its permissions.
    pub(crate) fn at(path: &Path) -> Result<(Self, File)> {
        Self::in_place(path, Self::create_large)
    }

    fn in_place(path: &Path, create: fn(&Path, &str) -> Result<(Self, File)>) -> Result<(Self, File)> {
        let refused = |cause: &str| Error::Write { path: path.to_owned(), source: std::io::Error::other(cause) };
        let old = std::fs::metadata(path).ok();
        let target = match &old {
            _ if path.to_string_lossy().ends_with(std::path::is_separator) => return Err(refused("it names a folder")),
            Some(old) if !old.is_file() => return Err(refused("it is not a plain file")),
            Some(old) if old.permissions().readonly() => return Err(refused("it is read-only")),
            _ => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        let name = target.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| refused("give a file's name, in Unicode"))?;
        let (whole, file) = create(target.parent().unwrap_or(&target), name)?;
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions())).map_err(|error| whole.failed(error))?;
        Ok((whole.unrecorded(), file))
    }

    /// For a file that the user names, or that only Crumple reads.
    pub(crate) fn unrecorded(mut self) -> Self {
        self.is_result = false;
        self
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Where it is until it is committed.
    #[cfg(feature = "render")]
    pub(crate) fn partial(&self) -> &Path {
        &self.partial
    }

    /// A folder for what it is made from, which goes when it does.
    pub(crate) fn parts(&self) -> Result<PathBuf> {
        let folder = self.partial.with_extension("parts");
        std::fs::create_dir_all(&folder).map(|()| folder).map_err(|error| self.failed(error))
    }

    pub(crate) fn failed(&self, source: impl Into<std::io::Error>) -> Error {
        Error::Write { path: self.path.clone(), source: source.into() }
    }

    pub(crate) fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Ctrl-C waits until all have their names.
    pub(crate) fn commit_all(files: impl IntoIterator<Item = Self>) -> Result<()> {
        Self::commit_after(files, || Ok(()))
    }

    /// The same, once `first` has moved whatever else belongs with them.
    pub(crate) fn commit_after(
        files: impl IntoIterator<Item = Self>,
        first: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let files: Vec<Self> = files.into_iter().collect();
        let flush = |file: &Self| File::options().write(true).open(&file.partial)?.sync_all();
        files.iter().try_for_each(|file| flush(file).map_err(|error| file.failed(error)))?;
        let results = || files.iter().filter(|file| file.is_result);
        for file in Vec::from_iter(results().filter(|file| overwrite::is_protected(&file.path))) {
            overwrite::set_aside(&file.path).map_err(|error| file.failed(error))?;
        }
        results()
            .try_for_each(|file| overwrite::record(&file.path, &file.partial).map_err(|error| file.failed(error)))?;
        let _undisturbed = PARTIALS.lock();
        first()?;
        files.iter().try_for_each(|file| std::fs::rename(&file.partial, &file.path).map_err(|error| file.failed(error)))
    }
}

impl Drop for WholeFile {
    fn drop(&mut self) {
        remove(&self.partial);
        PARTIALS.lock().remove(&self.partial);
    }
}

#[cfg(feature = "render")]
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let (whole, mut file) = WholeFile::in_place(path, WholeFile::create)?;
    file.write_all(bytes).map_err(|error| whole.failed(error))?;
    drop(file);
    whole.commit()
}

/// Gives the file, for the caller to commit.
pub(crate) fn write_bytes(folder: &Path, name: &str, bytes: &[u8]) -> Result<WholeFile> {
    let (whole, mut file) = WholeFile::create(folder, name)?;
    file.write_all(bytes).map_err(|error| whole.failed(error))?;
    Ok(whole)
}

pub(crate) fn write_text(folder: &Path, name: &str, text: &str) -> Result<WholeFile> {
    write_bytes(folder, name, format!("{text}\n").as_bytes())
}

pub(crate) fn write_json(folder: &Path, name: &str, value: &impl serde::Serialize) -> Result<WholeFile> {
    let failed = |error: serde_json::Error| Error::Write { path: folder.join(name), source: error.into() };
    write_text(folder, name, &serde_json::to_string_pretty(value).map_err(failed)?)
}
