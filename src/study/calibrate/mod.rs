//! Fits a scenario's keys to the traces of test drops.

mod columns;
mod comparison;
mod fit;
mod impact;
mod keys;
mod log;
mod report;

pub(crate) use columns::acceleration_unit;
pub(crate) use impact::Sensor;
pub(crate) use report::FILES;

use crate::error::{Error, InputError, Result};
use crate::scenario::{MaterialsFile, Scenario, Until};
use crate::simulation::{Batch, Options, Simulation};
use comparison::{Simulated, first_contact, needed_time};
use impact::Impact;
use itertools::Itertools;
use keys::Key;
use parking_lot::Mutex;
use std::path::{Path, PathBuf};

/// A key is not determined if its interval spans this share of its range, or this factor.
const UNDETERMINED: (f64, f64) = (0.5, 3.0);

/// The body-steps that a scan may take, and its least points for each key, and its most for their square.
const SCAN_WORK: f64 = 8e7;
const SCANNED: [usize; 2] = [8, 64];

/// A scenario, and what the sensor on its rider read.
pub(crate) struct Test {
    path: PathBuf,
    text: String,
    overrides: Vec<String>,
    impact: Impact,
}

struct Fitted {
    key: Key,
    value: f64,
    interval: [f64; 2],
    is_determined: bool,
    is_at_limit: bool,
}

pub(crate) struct Calibration<'a> {
    tests: &'a [Test],
    fitted: Vec<Fitted>,
    /// For each test: with the keys as they were, and as fitted.
    before: Vec<Simulated>,
    after: Vec<Simulated>,
    materials: MaterialsFile,
}

impl Test {
    pub(crate) fn new(scenario: &Path, trace: &Path, overrides: &[String], sensor: &Sensor) -> Result<Self> {
        let text = Scenario::text_of(scenario)?;
        let impact = Impact::find(&log::Log::read(trace, &sensor.columns)?, sensor)?;
        let test = Self { path: scenario.to_owned(), text, overrides: overrides.to_vec(), impact };
        test.scenario(&[])?.rider.map(|_| test).ok_or_else(|| {
            let cause = format!("{} has no [rider]", scenario.display());
            InputError::new(cause).help("describe the weight that carries the sensor as the rider").into()
        })
    }

    pub(crate) fn scenario(&self, settings: &[String]) -> Result<Scenario> {
        Scenario::parse(&self.path.display().to_string(), &self.text, &[&self.overrides, settings].concat())
    }
}

/// Runs every test with each list of settings, for as long as its trace needs. An unstable run reads nothing.
fn simulate(tests: &[Test], settings: &[Vec<String>], options: &Options) -> Result<Vec<Vec<Simulated>>> {
    let found = Mutex::new(vec![vec![Simulated::default(); tests.len()]; settings.len()]);
    let (test, place) = (|index: usize| &tests[index % tests.len()], |index: usize| index / tests.len());
    let scenario = |index: usize| {
        let mut scenario = test(index).scenario(&settings[place(index)])?;
        scenario.world.duration += needed_time(&test(index).impact);
        scenario.world.until = Until::Rest;
        Ok(scenario)
    };
    let is_over = |index: usize, run: &Simulation| {
        first_contact(run).is_some_and(|at| run.time() > at + needed_time(&test(index).impact))
    };
    let done = |index: usize, run: Result<Simulation>| {
        let run = match run {
            Err(Error::Unstable { .. }) if !settings[place(index)].is_empty() => return Ok(()),
            run => run?,
        };
        if settings[place(index)].is_empty() && first_contact(&run).is_none() {
            let cause = format!("the rider of {} touches nothing", test(index).path.display());
            return Err(InputError::new(cause).help("put it over the boxes, or lengthen world.duration").into());
        }
        let simulated = Simulated::of(&run, &test(index).impact);
        found.lock()[place(index)][index % tests.len()] = simulated;
        Ok(())
    };
    Batch { count: tests.len() * settings.len(), scenario: &scenario, is_over: &is_over, done: &done }.run(options)?;
    Ok(found.into_inner())
}

/// The materials that crush or were fitted, with every key that a test gives them.
fn materials(tests: &[Test], fitted: &[Fitted], settings: &[String]) -> Result<MaterialsFile> {
    let mut file = MaterialsFile { format: Some(1), ..MaterialsFile::default() };
    for test in tests.iter().rev() {
        let scenario = test.scenario(settings)?;
        let scene = scenario.scene()?;
        for (name, keys) in &scenario.materials {
            let is_fitted = fitted.iter().any(|each| each.key.of_material().is_some_and(|own| own.0 == name));
            let boxes =
                scene.groups.iter().find(|group| scene.material_names[group.material] == *name && scene.crushes(group));
            if is_fitted || boxes.is_some() {
                let mut keys = keys.with_test_read(&format!("materials.{name}"))?;
                // So that other sizes are scaled from it.
                keys.tested_size = keys.tested_size.or(keys.strength.and(boxes).map(|group| group.size.into()));
                file.materials.insert(name.clone(), keys);
            }
        }
    }
    for Fitted { key, interval, .. } in fitted {
        if let Some((name, own)) = key.of_material() {
            file.intervals.entry(name.to_owned()).or_default().insert(own.to_owned(), *interval);
        }
    }
    Ok(file)
}

/// With no `keys` it only compares. `progress` hears about what share is done.
pub(crate) fn calibrate<'a>(
    tests: &'a [Test],
    keys: &[String],
    options: &Options,
    progress: impl FnMut(f64),
) -> Result<Calibration<'a>> {
    let first = tests[0].scenario(&[])?;
    let scene = first.scene()?;
    let keys: Vec<Key> = keys.iter().map(|text| Key::new(text, &first, &scene)).collect::<Result<_, _>>()?;
    if let Some(twice) = keys.iter().map(|key| &key.path).duplicates().next() {
        return Err(InputError::new(format!("--fit has `{twice}` twice")).help("keep one").into());
    }
    if keys.len() > fit::PRIMES.len() {
        return Err(InputError::new(format!("--fit has more keys than the limit of {}", fit::PRIMES.len()))
            .help("fit fewer")
            .into());
    }
    let settings = |point: &[f64]| Vec::from_iter(keys.iter().zip(point).map(|(key, share)| key.setting(*share)));
    for (test, end) in tests.iter().cartesian_product([0.0, 1.0]) {
        test.scenario(&settings(&vec![end; keys.len()]))?.scene()?;
    }
    let before = simulate(tests, &[Vec::new()], options)?.remove(0);
    if keys.is_empty() {
        return Ok(Calibration {
            tests,
            fitted: Vec::new(),
            after: before.clone(),
            before,
            materials: MaterialsFile::default(),
        });
    }
    let affordable = (SCAN_WORK / before.iter().map(|run| run.work).sum::<f64>()) as usize;
    let scanned = affordable.clamp(SCANNED[0] * keys.len(), SCANNED[1] * keys.len().pow(2));
    let counted = std::cell::RefCell::new((0, progress));
    let residuals = |points: &[Vec<f64>]| {
        let runs = simulate(tests, &Vec::from_iter(points.iter().map(|point| settings(point))), options)?;
        let (count, progress) = &mut *counted.borrow_mut();
        *count += points.len();
        progress((*count as f64 / (3 * scanned + 50 * keys.len() * keys.len()) as f64).min(0.95));
        let joined = |runs: &Vec<Simulated>| {
            runs.iter().zip(tests).flat_map(|(run, test)| run.residuals(&test.impact)).collect()
        };
        Ok(runs.iter().map(joined).collect())
    };
    let fit::Fit { best, intervals } = fit::fit(&residuals, &Vec::from_iter(keys.iter().map(Key::start)), scanned)?;
    let (chosen, mut fitted) = (settings(&best), Vec::new());
    for (key, (share, ends)) in keys.iter().zip(best.into_iter().zip(intervals)) {
        let interval @ [low, high] = ends.map(|end| key.value(end));
        let is_determined = ends[1] - ends[0] < UNDETERMINED.0 && (low <= 0.0 || high < UNDETERMINED.1 * low);
        let is_at_limit = !(0.01..=0.99).contains(&share);
        fitted.push(Fitted { key: key.clone(), value: key.value(share), interval, is_determined, is_at_limit });
    }
    let after = simulate(tests, std::slice::from_ref(&chosen), options)?.remove(0);
    Ok(Calibration { tests, materials: materials(tests, &fitted, &chosen)?, fitted, before, after })
}
