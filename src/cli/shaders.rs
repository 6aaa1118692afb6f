//! `crumple shaders`.

use super::common::{Common, inputs};
use super::terminal::print;
use crate::error::Result;
use crate::overwrite::check_results;
use crate::simulation::Compiled;
use crate::whole_file::{WholeFile, write_bytes};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Shaders {
    /// A TOML file, or a built-in name
    scenario: PathBuf,
    #[command(flatten)]
    common: Common,
    /// Write NAME.wgsl and NAME.spv for each pass in this folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Shaders {
    pub(super) fn run(&self, json: bool) -> Result<()> {
        let scenario = self.common.load(&self.scenario)?;
        let listings = crate::gpu::listings(&Compiled::new(&scenario)?.model)?;
        let files = Vec::from_iter(listings.iter().flat_map(|each| {
            [("wgsl", each.wgsl.as_bytes()), ("spv", bytemuck::cast_slice(&each.spirv))]
                .map(|(extension, bytes)| (format!("{}.{extension}", each.name), bytes))
        }));
        check_results(&self.out, files.iter().map(|file| &file.0[..]), &inputs(&self.scenario, &scenario))?;
        let written: Result<Vec<_>> = files.iter().map(|(name, bytes)| write_bytes(&self.out, name, bytes)).collect();
        WholeFile::commit_all(written?)?;
        let names = Vec::from_iter(listings.iter().map(|each| &each.name[..]));
        print(json, &serde_json::json!({ "passes": names }), |_| {
            format!("Wrote these passes in {}, each as .wgsl and .spv:\n{}", self.out.display(), names.join(", "))
        })
    }
}
