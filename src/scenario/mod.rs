//! What to simulate: read from TOML, or built in Rust.

mod ball_part;
mod board;
mod body_arrays;
mod builder;
mod built_in;
mod cloud;
mod crush_curve;
#[cfg(feature = "viewer")]
mod document;
mod drive;
mod dump;
mod extents;
mod force_tables;
mod forces;
mod fragment_tables;
mod group;
pub(crate) mod headings;
mod identity;
mod import;
#[cfg(feature = "viewer")]
pub(crate) mod inspector;
pub(crate) mod limits;
mod machine_tables;
mod materials;
mod materials_file;
pub(crate) mod mesh;
mod numerals;
mod patterns;
mod periodic;
mod pour;
mod press_test;
mod quantity;
mod random;
pub mod regatta;
pub(crate) mod rig;
mod rig_tables;
mod scene;
mod schema;
mod shape;
mod shatter;
pub(crate) mod sheet;
mod size;
mod stacking;
mod stage;
mod tables;
mod text;
pub(crate) mod units;
mod written;

pub(crate) use board::mckee;
pub use body_arrays::BodyArrays;
#[cfg(feature = "viewer")]
pub(crate) use document::Document;
pub(crate) use drive::Drive;
pub(crate) use extents::{Extents, around, round_groups};
pub use force_tables::{Air, Attractor, Explosion, Law, Push, Spring};
pub(crate) use forces::{AppliedLoad, Blast, Burst, Site};
pub use fragment_tables::{Cloud, Shatter};
pub(crate) use group::{Group, Origin, Part};
pub(crate) use identity::Identity;
pub use machine_tables::{Mesh, Motion, Periodic, Sink, Source, Up};
pub(crate) use materials::{Substance, Surface, lines_through};
pub(crate) use materials_file::MaterialsFile;
pub(crate) use periodic::Period;
pub(crate) use pour::{Pour, Region};
pub(crate) use random::{Draws, uniform};
pub use regatta::Regatta;
pub use rig_tables::{Joint, JointKind, Limits, Mat, Posture, RiderModel, Sheet, Wrap};
pub(crate) use scene::{HARMFUL_SPEED, Scene, Support};
pub(crate) use schema::schema;
pub use shape::Shape;
pub(crate) use shatter::Breakage;
pub use stage::{Stage, Target, Term, Wrench};
pub use tables::{
    Accuracy, Body, Contact, CrushCurve, Import, Integrator, Launch, Material, Pattern, Pile, Rider, Until, World,
};

use crate::error::{Error, InputError, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The newest scenario format.
const FORMAT: u64 = 1;

/// A world and the bodies in it. Its values are checked when a simulation is made from it.
///
/// Bodies get their ids in this order: `bodies`, `piles`, `imports`, the tiles of the piles' sheets, `sheets`, `mats`, `meshes`,
/// `clouds`, the fragments of `shatters`, `rider`, and then what `sources` pour.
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
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(
    title = "Crumple scenario",
    description = "A world and the bodies in it. A quantity is an SI number, or text with a unit."
)]
#[non_exhaustive]
pub struct Scenario {
    /// The version of the file format.
    pub format: Option<u64>,
    /// A short title.
    pub name: Option<String>,
    /// What it shows.
    pub description: Option<String>,
    /// `[world]`: the length of the run, gravity, the ground and the time step. It is required, and must have a `duration`.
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
    /// Each `[[import]]`.
    #[serde(default, rename = "import")]
    pub imports: Vec<Import>,
    /// Each `[[sheet]]`.
    #[serde(default, rename = "sheet")]
    pub sheets: Vec<Sheet>,
    /// Each `[[mat]]`.
    #[serde(default, rename = "mat")]
    pub mats: Vec<Mat>,
    /// Each `[[joint]]`.
    #[serde(default, rename = "joint")]
    pub joints: Vec<Joint>,
    /// Each `[[mesh]]`.
    #[serde(default, rename = "mesh")]
    pub meshes: Vec<Mesh>,
    /// Each `[[source]]`.
    #[serde(default, rename = "source")]
    pub sources: Vec<Source>,
    /// Each `[[sink]]`.
    #[serde(default, rename = "sink")]
    pub sinks: Vec<Sink>,
    /// Each `[[cloud]]`.
    #[serde(default, rename = "cloud")]
    pub clouds: Vec<Cloud>,
    /// Each `[[shatter]]`.
    #[serde(default, rename = "shatter")]
    pub shatters: Vec<Shatter>,
    /// `[rider]`: the block or the person whose landing is judged.
    pub rider: Option<Rider>,
    /// `[air]`: drag and wind. Without it there is no air, unless there is a Kinney-Graham charge.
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
    /// `[regatta]`: a race of dinghies, with its course and its wind.
    pub regatta: Option<Regatta>,
    /// Forces of your own. A file has none.
    #[serde(skip)]
    pub stages: Vec<Arc<dyn Stage>>,
    #[serde(skip)]
    written: Option<Arc<written::Written>>,
}

/// Where a file is that the one at `path` names. Every system reads a slash.
fn beside(path: &Path, file: &Path) -> PathBuf {
    path.with_file_name(file.to_string_lossy().replace('\\', "/"))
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
            imports: Vec::new(),
            sheets: Vec::new(),
            mats: Vec::new(),
            joints: Vec::new(),
            meshes: Vec::new(),
            sources: Vec::new(),
            sinks: Vec::new(),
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
            written: None,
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
        if path.is_file() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rec")) {
            let error = InputError::new(format!("{name} is a recording, and no scenario"));
            return Err(error.help("play it with `crumple view` or `crumple render`").into());
        }
        if path.try_exists().is_ok_and(|exists| !exists) {
            let cause = format!("there is no file or built-in scenario `{name}`");
            return Err(InputError::new(cause).suggest(&name, Self::built_in_names()).into());
        }
        Ok(text::read(path, limits::MAX_FILE_BYTES, size::SMALLER)?)
    }

    /// Reads TOML text, and applies each `KEY=VALUE` of `overrides`. Errors call the text `name`, and the files that it imports
    /// are found beside that.
    pub fn parse(name: &str, text: &str, overrides: &[String]) -> Result<Self> {
        let written = written::Written::new(name, text, overrides);
        size::check(name, &written.text)?;
        let mut scenario: Self = written.read()?;
        for file in scenario.files_mut() {
            *file = beside(Path::new(name), file);
        }
        Ok(Self { written: Some(Arc::new(written)), ..scenario })
    }

    /// The files that it reads: imports, meshes, paths and press tests.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        let motions = self.bodies.iter().map(|body| &body.motion).chain(self.meshes.iter().map(|mesh| &mesh.motion));
        let meshes = self
            .meshes
            .iter()
            .filter(|mesh| mesh.triangles.is_none())
            .map(|mesh| mesh.file.as_path())
            .filter(|file| !mesh::is_built_in(file));
        self.imports
            .iter()
            .filter(|import| import.arrays.is_none())
            .map(|import| import.file.as_path())
            .chain(meshes)
            .chain(motions.flatten().filter_map(|own| own.file.as_deref()))
            .chain(self.materials.values().filter_map(|keys| match &keys.crush_curve {
                Some(CrushCurve::File(file)) => Some(file.as_path()),
                _ => None,
            }))
    }

    fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let motions = self.bodies.iter_mut().filter_map(|body| body.motion.as_mut()?.file.as_mut());
        let meshes = self.meshes.iter_mut().flat_map(|Mesh { file, motion, .. }| {
            let path = motion.as_mut().and_then(|motion| motion.file.as_mut());
            Some(file).filter(|file| !mesh::is_built_in(file)).into_iter().chain(path)
        });
        let tests = self.materials.values_mut().filter_map(|keys| match &mut keys.crush_curve {
            Some(CrushCurve::File(file)) => Some(file),
            _ => None,
        });
        self.imports.iter_mut().map(|import| &mut import.file).chain(motions).chain(meshes).chain(tests)
    }

    /// The names of the built-in scenarios.
    pub(crate) fn built_in_names() -> impl Iterator<Item = &'static str> {
        built_in::SCENARIOS.iter().map(|entry| entry.0)
    }

    /// The TOML of a built-in scenario.
    pub(crate) fn built_in_text(name: &str) -> Result<&'static str> {
        let entry = built_in::SCENARIOS.iter().find(|entry| entry.0 == name);
        let unknown = || InputError::new(format!("there is no built-in scenario `{name}`"));
        entry.map(|entry| entry.1).ok_or_else(|| unknown().suggest(name, Self::built_in_names()).into())
    }

    pub(crate) fn scene(&self) -> Result<Scene> {
        Scene::new(self).map_err(|error| self.locate(error))
    }

    /// Its tables as they were written, with the overrides applied.
    pub(crate) fn tables(&self) -> Result<toml::Table> {
        Ok(self.written.as_ref().map(|written| written.read()).transpose()?.unwrap_or_default())
    }

    /// Those in which it was written.
    pub(crate) fn units(&self) -> units::Units {
        self.written.as_ref().map_or(units::Units::SI, |written| written.units())
    }

    /// Adds the file and line to an error that names a key.
    pub(crate) fn locate(&self, error: InputError) -> Error {
        match &self.written {
            Some(written) => written.locate(error).into(),
            None => error.into(),
        }
    }
}
