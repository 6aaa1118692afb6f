//! `crumple render`.

use super::common::{Common, within};
use super::film_camera::{FilmCamera, Framing};
use super::report;
use super::terminal::{Progress, print, warn};
use crate::error::{InputError, Result};
use crate::gpu::Device;
use crate::output::film::{Film, Format};
use crate::scenario::units::{Dimension, quantity};
use crate::simulation::{Backend, Simulation};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;

const MOST_FRAMES: f64 = 100_000.0;
/// Browsers slow down a GIF that is faster than this.
const MOST_GIF_RATE: f64 = 50.0;
/// The progress bar moves at least this many times in a run.
const UPDATES: u64 = 200;

#[derive(Args)]
#[command(after_help = "Examples:\n  crumple render stunt --out end.png\n  \
                        crumple render stunt --out landing.gif --time 1.5 --slow 3 --size 640x360\n  \
                        crumple render stunt --out frames/####.png --camera side --colour load")]
pub(super) struct Render {
    /// A TOML file, or a built-in name
    scenario: PathBuf,
    /// A .png, .gif or .mp4; or frames/####.png for a numbered sequence. An MP4 needs ffmpeg
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The simulated time of a picture, or at which a film ends [default: the end of the run]
    #[arg(long, value_parser = time, allow_hyphen_values = true)]
    time: Option<f64>,
    /// The simulated time at which a film starts [default: 0]
    #[arg(long, value_name = "TIME", value_parser = time, allow_hyphen_values = true)]
    from: Option<f64>,
    /// The frames in each second of a film
    #[arg(long, default_value = "25", value_parser = |text: &str| within(text, Dimension::Number, [1.0, 240.0]))]
    fps: f64,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    common: Common,
    /// Where the step runs
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
}

fn time(text: &str) -> Result<f64, String> {
    within(text, Dimension::Time, [0.0, 1e9])
}

impl Render {
    /// The simulated time of each frame, up to the duration. A run that comes to rest ends sooner.
    fn times(&self, duration: f64) -> Result<Vec<f64>> {
        let (format, start, end) = (Format::of(&self.out)?, self.from.unwrap_or(0.0), self.time.unwrap_or(duration));
        let interval = (self.fps * self.framing.shot.slow).recip();
        let frames = ((end - start) / interval - 1e-6).ceil() + 1.0;
        let [from, until, lasts] = [start, end, duration].map(|time| quantity(time, "s"));
        let (cause, help) = match format {
            _ if end > duration * (1.0 + 1e-9) => (
                format!("--time is {until}, but the scenario lasts {lasts}"),
                "give an earlier time, or lengthen the run with --set world.duration=...",
            ),
            Format::Still if self.from.is_some() => {
                ("--from is for a film, and --out names one picture".to_owned(), "use --time; or write frames/####.png")
            }
            Format::Still => return Ok(vec![end]),
            _ if start > end => (format!("--from is {from}, after the film's end at {until}"), "give an earlier time"),
            _ if frames > MOST_FRAMES => (
                format!("the film has {frames} frames, over the limit of {MOST_FRAMES}"),
                "lower --slow, --fps or --time",
            ),
            Format::Gif if self.fps > MOST_GIF_RATE => {
                (format!("a GIF plays at most {MOST_GIF_RATE} frames a second"), "lower --fps, or end --out in .mp4")
            }
            _ => return Ok((0..frames as u32).map(|frame| (start + f64::from(frame) * interval).min(end)).collect()),
        };
        Err(InputError::new(cause).help(help).into())
    }

    /// Steps to `time`. A run stops where it comes to rest, unless a time was asked for.
    fn reach(&self, simulation: &mut Simulation, time: f64, end: f64, progress: &mut Progress) -> Result<()> {
        let is_end = time >= simulation.scene.world.duration;
        let step = if is_end { simulation.total_steps() } else { (time / simulation.time_step()).round() as u64 };
        while simulation.step() < step && !(self.time.is_none() && simulation.is_finished()) {
            let steps = (step - simulation.step()).min(simulation.total_steps() / UPDATES + 1);
            if self.time.is_none() { simulation.run_for(steps) } else { simulation.advance(steps) }?;
            progress.set(simulation.time() / end);
        }
        Ok(())
    }

    pub(super) fn run(&self, json: bool) -> Result<()> {
        let scenario = self.common.load(&self.scenario)?;
        crate::overwrite::check_named(&self.out, &super::common::inputs(&self.scenario, &scenario))?;
        let duration = scenario.scene()?.world.duration;
        let times = self.times(duration)?;
        let (device, _) = Device::open_to_draw(|_| true)?;
        let mut simulation =
            Simulation::beside(&scenario, &self.backend.options(self.common.threads), Some(device.clone()))?;
        let (mut camera, Framing { size, shot, .. }) =
            (FilmCamera::new(&self.framing, &mut simulation)?, &self.framing);
        let mut film = Film::create(&self.out, *size, self.fps, shot.colour)?;
        let early = simulation.warnings();
        early.iter().for_each(warn);

        let is_slow = shot.slow != 1.0 && times.len() > 1;
        let pace = if is_slow { format!("slow motion ×{}", shot.slow) } else { String::new() };
        let mut progress =
            Progress::new(format!("{} on {}", report::bodies(simulation.body_count()), report::engine(&simulation)));
        for &time in &times {
            self.reach(&mut simulation, time, self.time.unwrap_or(duration), &mut progress)?;
            film.add(&camera.take(&mut simulation, &pace)?)?;
            if self.time.is_none() && simulation.is_finished() {
                break;
            }
        }
        drop(progress);
        simulation.energy()?;
        simulation.warnings().iter().filter(|warning| !early.contains(warning)).for_each(warn);
        let facts = json!({
            "file": self.out.to_string_lossy(),
            "frames": film.frames,
            "size": size,
            "time": simulation.time(),
            "backend": simulation.backend(),
            "adapter": device.adapter.name,
        });
        let what = if film.frames == 1 { "a picture at".to_owned() } else { format!("{} frames, up to", film.frames) };
        if let Some(older) = film.next_in_sequence().filter(|next| next.exists()) {
            warn(format!("the frames from {} on are of an earlier film", older.display()));
        }
        film.finish()?;
        print(json, &facts, |_| {
            let (time, engine, adapter) =
                (quantity(simulation.time(), "s"), report::engine(&simulation), report::adapter(&device.adapter));
            format!("Wrote {}: {what} {time}.\nStepped on {engine}; drawn on {adapter}.", self.out.display())
        })
    }
}
