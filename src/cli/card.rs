//! What `crumple bench --report` adds to the times: a verification, and what the machine is.

use super::report;
use super::terminal::{Progress, labelled};
use crate::error::Result;
use crate::scenario::Scenario;
use crate::simulation::{Backend, Verification, verify};
use serde::Serialize;
use sysinfo::{CpuRefreshKind, System};

/// Between them, these take every pass but a regatta's.
const SCENES: [(&str, &[&str]); 5] = [
    ("stunt", &["world.duration=0.5"]),
    ("collapse", &["pile.0.count.2=5", "world.duration=1.5"]),
    ("sphere-bed", &["pile.0.count=[10,10,10]"]),
    ("blast-wall", &["world.duration=0.1"]),
    ("debris-mortar", &["cloud.0.count=200", "cloud.0.direction=[1,-2,0]", "world.duration=0.1"]),
];

#[derive(Serialize)]
pub(super) struct Verified {
    scenario: &'static str,
    #[serde(flatten)]
    pub verification: Verification,
}

pub(super) fn verify_all(threads: Option<usize>) -> Result<Vec<Verified>> {
    let each = |(name, settings): (&'static str, &[&str])| {
        let settings = Vec::from_iter(settings.iter().map(|setting| (*setting).to_owned()));
        let scenario = Scenario::parse(name, Scenario::built_in_text(name)?, &settings)?;
        let mut progress = Progress::new(format!("verifying {name}"));
        let verification = verify(&scenario, &Backend::Cpu.options(threads), move |share| progress.set(share))?;
        Ok(Verified { scenario: name, verification })
    };
    SCENES.into_iter().map(each).collect()
}

fn outcome(Verified { scenario, verification }: &Verified) -> (String, String) {
    let worst = verification.passes.iter().map(|pass| pass.worst).fold(0.0, f64::max);
    let text = match &verification.difference {
        None => {
            format!("passed at {} points, with at most {:.0}% of a tolerance", verification.points.len(), 100.0 * worst)
        }
        Some(first) => format!("FAILED in `{}` from step {}: {}", first.pass, first.step, first.detail),
    };
    (format!("Verify {scenario}"), text)
}

/// Fenced as Markdown, so that its columns survive being pasted.
pub(super) fn block(verified: &[Verified], times: &str) -> String {
    let processor = System::new().ok().and_then(|mut system| {
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        Some(system.cpus().first()?.brand().trim().to_owned())
    });
    let machine = format!("{} on {}, {}", std::env::consts::OS, std::env::consts::ARCH, processor.unwrap_or_default());
    let adapter = verified.first().map(|each| &each.verification.adapter);
    let adapter = adapter.map(|found| format!("{}; {}, {}", report::adapter(found), found.api, found.driver));
    let facts = [
        ("Crumple", env!("CARGO_PKG_VERSION").to_owned()),
        ("Machine", machine),
        ("Adapter", adapter.unwrap_or_default()),
    ];
    let facts = facts.map(|(label, text)| (label.to_owned(), text));
    format!(
        "```text\n{}\n{times}\n```",
        labelled(&Vec::from_iter(facts.into_iter().chain(verified.iter().map(outcome))))
    )
}
