//! A sweep's grid, and which variants a shard has.

use crate::error::{InputError, Result};
use crate::scenario::{Import, Scenario};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const MOST_VARIANTS: usize = 100_000;
const FORMAT: u32 = 1;

/// A key and the values that it takes, as they were typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub key: String,
    pub values: Vec<String>,
}

/// All that decides a sweep's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub format: u32,
    /// The scenario's text.
    scenario: String,
    overrides: Vec<String>,
    /// A hash of the rows that its first variant imports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) imports: Option<String>,
    /// The last changes fastest.
    pub axes: Vec<Axis>,
    /// Bodies from a program, which each variant gets. They count in `imports`.
    #[serde(skip)]
    pub arrays: Vec<Import>,
}

/// Every Nth variant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    /// From 1.
    pub number: usize,
    pub of: usize,
}

impl Axis {
    /// From `KEY=[A,B,C]`. A value may be a list itself.
    pub(crate) fn parse(text: &str) -> Result<Self, InputError> {
        let refusal = |cause: &str| InputError {
            place: Some(format!("--vary {text}")),
            ..InputError::new(cause).help("write --vary \"rider.mass=[100 kg, 150 kg]\"")
        };
        let (key, list) = text.split_once('=').ok_or_else(|| refusal("--vary needs a key and a list"))?;
        let list = list.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(list);
        let (mut values, mut depth, mut quote) = (vec![String::new()], 0, None);
        for each in list.chars() {
            // After a digit, a quote means inches or feet.
            let is_unit = values[values.len() - 1].ends_with(|last: char| last.is_ascii_digit());
            match (quote, each) {
                (Some(opened), _) if opened == each => quote = None,
                (None, '"' | '\'') if !is_unit => quote = Some(each),
                (None, '[' | '{') => depth += 1,
                (None, ']' | '}') => depth -= 1,
                (None, ',') if depth == 0 => {
                    values.push(String::new());
                    continue;
                }
                _ => {}
            }
            values.last_mut().into_iter().for_each(|value| value.push(each));
        }
        let values: Vec<String> =
            values.iter().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()).collect();
        match () {
            () if depth != 0 || quote.is_some() => Err(refusal("a bracket or a quote in the list is not closed")),
            () if values.is_empty() => Err(refusal("the list is empty")),
            () => Ok(Self { key: key.trim().to_owned(), values }),
        }
    }

    pub(crate) fn seeds(count: u32) -> Self {
        Self { key: "world.seed".to_owned(), values: (1..=count).map(|seed| seed.to_string()).collect() }
    }
}

impl Plan {
    pub(crate) fn new(scenario: String, overrides: Vec<String>, axes: Vec<Axis>) -> Result<Self, InputError> {
        let variants: f64 = axes.iter().map(|axis| axis.values.len() as f64).product();
        if variants > MOST_VARIANTS as f64 {
            let cause = format!("the sweep has {variants} variants, over the limit of {MOST_VARIANTS}");
            return Err(InputError::new(cause).help("vary fewer keys, or give them fewer values"));
        }
        if let Some(key) = axes.iter().map(|axis| &axis.key).duplicates().next() {
            return Err(InputError::new(format!("`{key}` is varied twice")).help("join its values in one list"));
        }
        Ok(Self { format: FORMAT, scenario, overrides, imports: None, axes, arrays: Vec::new() })
    }

    /// Whether one that was read from a file can be used.
    pub(super) fn is_sound(&self) -> bool {
        self.axes.iter().all(|axis| !axis.values.is_empty())
            && Self::new(self.scenario.clone(), self.overrides.clone(), self.axes.clone())
                .is_ok_and(|plan| Self { imports: self.imports.clone(), ..plan } == *self)
    }

    /// Whether this is the plan that was read from a file.
    pub(super) fn is_stored_as(&self, stored: Self) -> bool {
        Self { arrays: self.arrays.clone(), ..stored } == *self
    }

    pub(crate) fn variants(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    /// Which of its values each axis has.
    pub(super) fn places(&self, mut variant: usize) -> Vec<usize> {
        let mut places = vec![0; self.axes.len()];
        for (place, axis) in places.iter_mut().zip(&self.axes).rev() {
            (*place, variant) = (variant % axis.values.len(), variant / axis.values.len());
        }
        places
    }

    /// Errors call the scenario `name`.
    pub(super) fn scenario(&self, name: &str, variant: usize) -> Result<Scenario> {
        let settings =
            self.axes.iter().zip(self.places(variant)).map(|(axis, at)| format!("{}={}", axis.key, axis.values[at]));
        let overrides = Vec::from_iter(self.overrides.iter().cloned().chain(settings));
        let mut scenario = Scenario::parse(name, &self.scenario, &overrides)?;
        scenario.imports.extend_from_slice(&self.arrays);
        Ok(scenario)
    }

    /// The files that each of these variants imports.
    pub(super) fn imported_files(
        &self,
        name: &str,
        variants: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = Vec<PathBuf>> {
        // It spares most sweeps the reading of each variant.
        let mut texts = self.overrides.iter().chain(self.axes.iter().map(|axis| &axis.key)).chain([&self.scenario]);
        let may_import = texts.any(|text| text.to_lowercase().contains("file"));
        variants.into_iter().map(move |variant| {
            let scenario = may_import.then(|| self.scenario(name, variant).ok()).flatten();
            scenario.iter().flat_map(Scenario::files).map(PathBuf::from).collect()
        })
    }

    pub(super) fn checksum(&self) -> u32 {
        crc32fast::hash(&serde_json::to_vec(self).unwrap_or_default())
    }

    /// A misspelt key would fail every variant, so it is refused before any runs.
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let count = self.variants();
        let mut spread = (0..count.min(200)).map(|step| step * 7919 % count);
        let is_sound = spread.any(|variant| self.scenario(name, variant).is_ok());
        if is_sound { Ok(()) } else { self.scenario(name, 0).map(drop) }
    }
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { number: 1, of: 1 };

    /// Shard 0 is shard N, so that an array of jobs may count from either.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(number, of)| Some((number.trim().parse().ok()?, of.trim().parse().ok()?)));
        match numbers {
            Some((number, of @ 1..=MOST_VARIANTS)) if number <= of => {
                Ok(Self { number: if number == 0 { of } else { number }, of })
            }
            _ => Err("write I/N, with I from 1 to N, such as 2/8".to_owned()),
        }
    }

    pub(super) fn holding(variant: usize, of: usize) -> Self {
        Self { number: variant % of + 1, of }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_split_at_its_own_commas_alone() {
        let values = |text: &str| Axis::parse(text).map(|axis| axis.values);
        assert_eq!(values("a=[1, 2 kg ,[3,4,5],\"x,y\", 12\",]").unwrap(), ["1", "2 kg", "[3,4,5]", "\"x,y\"", "12\""]);
        assert_eq!(values("a = 1,2").unwrap(), ["1", "2"]);
        assert!(["a", "a=[]", "a=[[1,2]", "a=['x]"].iter().all(|text| values(text).is_err()));
    }
}
