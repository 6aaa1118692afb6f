//! The errors that the library returns.

use std::fmt;
use std::path::PathBuf;

/// The bytes that are kept at each end of a long cause.
const QUOTED: usize = 1000;

/// The result of anything in Crumple that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scenario, or an argument, is wrong.
    #[error(transparent)]
    Input(Box<InputError>),
    /// The run cannot go on, and what it has computed is not a result.
    #[error("the run stopped at step {step} ({time:.4} s): {body} {cause}")]
    #[non_exhaustive]
    Unstable {
        /// The step in which it was noticed, counted from 1.
        step: u64,
        /// The simulated time of that step, in seconds.
        time: f64,
        /// The body, by name or by id.
        body: String,
        /// What happened to it, and the way out.
        cause: String,
    },
    /// The GPU back end was asked for, and there is no adapter to run it on.
    #[error(
        "no GPU adapter was found\n  help: install your card's Vulkan driver, or a software one \
         (on Debian, `apt install libvulkan1 mesa-vulkan-drivers`); or use `--backend cpu`"
    )]
    NoAdapter,
    /// The device, or the machine, could not do what was asked of it.
    #[error("{0}")]
    Device(String),
    /// The work was asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// A result could not be written.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
}

/// Bad input: the place, the cause and the way out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputError {
    /// What is wrong.
    pub cause: String,
    /// The scenario key at fault, such as `pile.0.size`.
    pub key: Option<String>,
    /// Where it was written: `file:line:column`, or the `--set` argument.
    pub place: Option<String>,
    /// The text of that line.
    pub excerpt: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
}

impl InputError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        let mut cause: String = cause.into();
        // It may quote a value of any length.
        if cause.len() > 2 * QUOTED {
            let [start, end] = [QUOTED, cause.len() - QUOTED].map(|at| cause.floor_char_boundary(at));
            cause.replace_range(start..end, "...");
        }
        Self { cause, key: None, place: None, excerpt: None, help: None }
    }

    pub(crate) fn at(key: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..Self::new(cause) }
    }

    /// `complaint` completes "the key ...".
    pub(crate) fn about(key: &str, complaint: impl fmt::Display) -> Self {
        Self::at(key, format!("`{key}` {complaint}"))
    }

    /// With this key, unless it has a place in some other file.
    pub(crate) fn or_at(self, key: impl Into<String>) -> Self {
        Self { key: self.place.is_none().then(|| key.into()), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Helps with the known word nearest to `word`, or else with all of them.
    pub(crate) fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let word = word[..word.floor_char_boundary(100)].to_lowercase();
        let nearest = known
            .iter()
            .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match nearest {
            Some((likeness, name)) if likeness > 0.85 => self.help(format!("did you mean `{name}`?")),
            _ => self.help(format!("use one of: {}", known[..known.len().min(100)].join(", "))),
        }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        if let Some(place) = self.place.as_ref().or(self.key.as_ref()) {
            write!(f, "\n  --> {place}")?;
        }
        if let Some(excerpt) = &self.excerpt {
            write!(f, "\n   | {excerpt}")?;
        }
        if let Some(help) = &self.help {
            write!(f, "\n  help: {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for InputError {}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self::Input(Box::new(error))
    }
}
