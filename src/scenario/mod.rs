//! What to simulate: read from TOML, or built in Rust.

mod builder;
mod built_in;
mod cloud;
#[cfg(feature = "viewer")]
mod draft;
mod force_tables;
mod forces;
#[cfg(feature = "viewer")]
pub(crate) mod form;
mod fragment_tables;
mod group;
pub(crate) mod limits;
mod materials;
mod quantity;
mod random;
pub mod regatta;
mod scene;
mod shatter;
pub(crate) mod sheet;
mod source;
mod stage;
mod tables;
pub(crate) mod units;

#[cfg(feature = "viewer")]
pub(crate) use draft::Draft;
pub use force_tables::{Air, Attractor, Explosion, Law, Push, Spring};
pub(crate) use forces::{Blast, Burst, Site};
pub use fragment_tables::{Cloud, Shatter};
pub(crate) use group::{Group, Origin};
pub(crate) use materials::{Substance, Surface, mckee};
pub(crate) use random::{Draws, uniform};
pub use regatta::Regatta;
pub(crate) use scene::Scene;
pub(crate) use shatter::Breakage;
pub use stage::{Stage, Target, Term, Wrench};
pub use tables::{Body, Contact, Integrator, Launch, Material, Pattern, Pile, Rider, Until, World};

use crate::error::{Error, InputError, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use source::Source;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// The newest scenario format.
const FORMAT: u64 = 1;

/// A world and the bodies in it. Its values are checked when a simulation is made from it.
///
/// Bodies get their ids in this order: `bodies`, `piles`, `clouds`, the fragments of `shatters`, `rider`.
///
/// ```
/// use crumple::scenario::{Pile, Rider, Scenario};
///
/// let mut scenario = Scenario::new(1.0);
/// scenario.piles.push(Pile::boxes([0.5; 3], [6, 4, 6]));
/// scenario.rider = Some(Rider::new(80.0, [1.5, 3.0, 1.5], [0.0, -5.0, 0.0]));
///
/// let heavier = Scenario::load("stunt", &["rider.mass=200 kg".to_owned()])?;
/// assert_eq!(heavier.rider.unwrap().mass, 200.0);
/// # Ok::<(), crumple::Error>(())
/// ```
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// The version of the file format.
    pub format: Option<u64>,
    /// A short title.
    pub name: Option<String>,
    /// What it shows.
    pub description: Option<String>,
    /// `[world]`.
    pub world: World,
    /// Each `[materials.NAME]`.
    #[serde(default)]
    pub materials: BTreeMap<String, Material>,
    /// Each `[[contact]]`.
    #[serde(default, rename = "contact")]
    pub contacts: Vec<Contact>,
    /// Each `[[body]]`.
    #[serde(default, rename = "body")]
    pub bodies: Vec<Body>,
    /// Each `[[pile]]`.
    #[serde(default, rename = "pile")]
    pub piles: Vec<Pile>,
    /// Each `[[cloud]]`.
    #[serde(default, rename = "cloud")]
    pub clouds: Vec<Cloud>,
    /// Each `[[shatter]]`.
    #[serde(default, rename = "shatter")]
    pub shatters: Vec<Shatter>,
    /// `[rider]`.
    pub rider: Option<Rider>,
    /// `[air]`.
    pub air: Option<Air>,
    /// Each `[[explosion]]`.
    #[serde(default, rename = "explosion")]
    pub explosions: Vec<Explosion>,
    /// Each `[[spring]]`.
    #[serde(default, rename = "spring")]
    pub springs: Vec<Spring>,
    /// Each `[[attractor]]`.
    #[serde(default, rename = "attractor")]
    pub attractors: Vec<Attractor>,
    /// Each `[[push]]`.
    #[serde(default, rename = "push")]
    pub pushes: Vec<Push>,
    /// `[regatta]`.
    pub regatta: Option<Regatta>,
    /// Forces of your own. A file has none.
    #[serde(skip)]
    pub stages: Vec<Arc<dyn Stage>>,
    #[serde(skip)]
    source: Option<Arc<Source>>,
}

impl Scenario {
    /// An empty world with ground and gravity, to run for `duration` seconds.
    pub fn new(duration: f64) -> Self {
        Self {
            format: None,
            name: None,
            description: None,
            world: World::new(duration),
            materials: BTreeMap::new(),
            contacts: Vec::new(),
            bodies: Vec::new(),
            piles: Vec::new(),
            clouds: Vec::new(),
            shatters: Vec::new(),
            stages: Vec::new(),
            rider: None,
            air: None,
            explosions: Vec::new(),
            springs: Vec::new(),
            attractors: Vec::new(),
            pushes: Vec::new(),
            regatta: None,
            source: None,
        }
    }

    /// Reads a file, or else a built-in scenario of that name, and applies each `KEY=VALUE` of `overrides`.
    pub fn load(path_or_name: impl AsRef<Path>, overrides: &[String]) -> Result<Self> {
        let path = path_or_name.as_ref();
        Self::parse(&path.display().to_string(), &Self::text_of(path)?, overrides)
    }

    /// The text of a file, or else of a built-in scenario of that name.
    pub(crate) fn text_of(path: &Path) -> Result<String> {
        let name = path.display().to_string();
        // A folder does not hide a built-in scenario: `run stunt --out stunt` must work twice.
        if !path.is_file()
            && let Ok(text) = Self::built_in_text(&name)
        {
            return Ok(text.to_owned());
        }
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(limits::MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        match read {
            Ok(length) if length as u64 <= limits::MAX_FILE_BYTES => Ok(source::decode(&bytes)),
            Ok(_) => Err(InputError::new(format!("{name} is over the limit of {} MiB", limits::MAX_FILE_BYTES >> 20))
                .help("describe many like bodies with a [[pile]]")
                .into()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Err(InputError::new(format!("there is no file or built-in scenario `{name}`"))
                    .suggest(&name, Self::built_in_names())
                    .into())
            }
            Err(error) => Err(InputError::new(format!("cannot read {name}: {error}"))
                .help("name a TOML file that you may read")
                .into()),
        }
    }

    /// Reads TOML text, and applies each `KEY=VALUE` of `overrides`. Errors call the text `name`.
    pub fn parse(name: &str, text: &str, overrides: &[String]) -> Result<Self> {
        let source = Source::new(name, text, overrides);
        let scenario = source.read()?;
        Ok(Self { source: Some(Arc::new(source)), ..scenario })
    }

    /// The names of the built-in scenarios.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        built_in::SCENARIOS.iter().map(|entry| entry.0)
    }

    /// The TOML of a built-in scenario.
    pub fn built_in_text(name: &str) -> Result<&'static str> {
        let entry = built_in::SCENARIOS.iter().find(|entry| entry.0 == name);
        entry.map(|entry| entry.1).ok_or_else(|| {
            InputError::new(format!("there is no built-in scenario `{name}`"))
                .suggest(name, Self::built_in_names())
                .into()
        })
    }

    pub(crate) fn scene(&self) -> Result<Scene> {
        Scene::new(self).map_err(|error| self.locate(error))
    }

    /// Adds the file and line to an error that names a key.
    pub(crate) fn locate(&self, error: InputError) -> Error {
        match &self.source {
            Some(source) => source.locate(error).into(),
            None => error.into(),
        }
    }
}
