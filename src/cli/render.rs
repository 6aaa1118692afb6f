//! `crumple render`.

use super::common::{Common, within};
use super::film_camera::{FilmCamera, Framing};
use super::report;
use super::terminal::{Progress, print, warn};
use crate::analysis::Tracks;
use crate::error::{InputError, Result};
use crate::gpu::Device;
use crate::output::film::{Film, Format};
use crate::output::recording::{Replay, is_recording};
use crate::render::Picture;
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
                        crumple render stunt --out frames/####.png --camera side --colour load\n  \
                        crumple render collapse.rec --out collapse.mp4 --colour natural")]
pub(super) struct Render {
    /// A TOML file, a built-in name, or a recording
    scenario: PathBuf,
    /// A .png, .gif or .mp4; or frames/####.png for a numbered sequence. An MP4 needs ffmpeg
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The simulated time of a picture, or at which a film ends [default: the end of the run]
    #[arg(long, value_parser = time, allow_hyphen_values = true)]
    time: Option<f64>,
    /// The simulated time at which a film starts [default: the start]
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

/// A film that has all its frames.
struct Made {
    film: Film,
    /// Of the last frame.
    time: f64,
    /// `None` for a recording.
    backend: Option<Backend>,
    /// Where the frames came from, in words.
    source: String,
    device: Device,
}

fn time(text: &str) -> Result<f64, String> {
    within(text, Dimension::Time, [0.0, 1e9])
}

impl Render {
    /// The simulated time of each frame, up to the duration. A run that comes to rest ends sooner.
    fn times(&self, [first, duration]: [f64; 2]) -> Result<Vec<f64>> {
        let (format, start, end) = (Format::of(&self.out)?, self.from.unwrap_or(first), self.time.unwrap_or(duration));
        let interval = (self.fps * self.framing.shot.slow).recip();
        let frames = ((end - start) / interval - 1e-6).ceil() + 1.0;
        let [from, until, lasts] = [start, end, duration].map(|time| quantity(time, "s"));
        let (cause, help) = match format {
            _ if end > duration * (1.0 + 1e-9) => (
                format!("--time is {until}, but the run lasts {lasts}"),
                "give an earlier time, or lengthen the run with --set world.duration=...",
            ),
            _ if start.min(end) < first => {
                (format!("the recording begins at {}", quantity(first, "s")), "give a later time")
            }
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
    fn reach(
        &self,
        simulation: &mut Simulation,
        time: f64,
        mut passing: impl FnMut(&mut Simulation) -> Result<()>,
    ) -> Result<()> {
        let is_end = time >= simulation.scene.world.duration;
        let step = if is_end { simulation.total_steps() } else { (time / simulation.time_step()).round() as u64 };
        passing(simulation)?;
        while simulation.step() < step && !(self.time.is_none() && simulation.is_finished()) {
            let steps = (step - simulation.step()).min(simulation.total_steps() / UPDATES + 1);
            if self.time.is_none() { simulation.run_for(steps) } else { simulation.advance(steps) }?;
            passing(simulation)?;
        }
        Ok(())
    }

    /// With what the caption says of its pace.
    fn film(&self, times: &[f64]) -> Result<(Film, String)> {
        let Framing { size, shot, .. } = &self.framing;
        let pace =
            if shot.slow != 1.0 && times.len() > 1 { format!("slow motion ×{}", shot.slow) } else { String::new() };
        Ok((Film::create(&self.out, *size, self.fps, shot.colour)?, pace))
    }

    /// Each picture is encoded while the next is taken. `take` gives none once the run has ended.
    fn shoot(film: &mut Film, times: &[f64], mut take: impl FnMut(f64) -> Result<Option<Picture>>) -> Result<()> {
        let (sender, pictures) = std::sync::mpsc::sync_channel::<Picture>(1);
        std::thread::scope(move |scope| {
            let encoder = scope.spawn(|| pictures.into_iter().try_for_each(|picture| film.add(&picture)));
            for picture in times.iter().map_while(|time| take(*time).transpose()) {
                if sender.send(picture?).is_err() {
                    break;
                }
            }
            drop(sender);
            encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn simulate(&self) -> Result<Made> {
        let scenario = self.common.load(&self.scenario)?;
        crate::overwrite::check_named(&self.out, &super::common::inputs(&self.scenario, &scenario))?;
        let duration = scenario.scene()?.world.duration;
        let (times, (device, _)) = (self.times([0.0, duration])?, Device::open_to_draw(|_| true)?);
        let mut simulation =
            Simulation::beside(&scenario, &self.backend.options(self.common.threads), Some(device.clone()))?;
        let mut camera = FilmCamera::new(&self.framing, &mut simulation, &device)?;
        let ((mut film, pace), early, mut tracks) = (self.film(&times)?, simulation.warnings(), Tracks::default());
        early.iter().for_each(warn);

        let mut progress =
            Progress::new(format!("{} on {}", report::bodies(simulation.body_count()), report::engine(&simulation)));
        Self::shoot(&mut film, &times, |time| {
            if self.time.is_none() && simulation.is_finished() {
                return Ok(None);
            }
            self.reach(&mut simulation, time, |simulation| {
                progress.set(simulation.time() / self.time.unwrap_or(duration));
                tracks.note(simulation, camera.trailed.as_slice())
            })?;
            camera.take(&mut simulation, &tracks, &pace).map(Some)
        })?;
        drop(progress);
        simulation.energy()?;
        simulation.warnings().iter().filter(|warning| !early.contains(warning)).for_each(warn);
        let source = format!("Stepped on {}", report::engine(&simulation));
        Ok(Made { film, time: simulation.time(), backend: Some(simulation.backend()), source, device })
    }

    fn replay(&self) -> Result<Made> {
        self.common.refuse_for_recording()?;
        let ((device, _), shot) = (Device::open_to_draw(|_| true)?, &self.framing.shot);
        let mut replay = Replay::open(&self.scenario, &device)?;
        if shot.forces && !replay.has_forces() {
            return Err(InputError::new("the recording has no forces")
                .help("add --forces to `crumple run --record`")
                .into());
        }
        let times = self.times([0, isize::MAX].map(|frames| replay.time_of(replay.step_after(frames))))?;
        let mut camera = FilmCamera::new(&self.framing, &mut replay, &device)?;
        let ((mut film, pace), tracks) = (self.film(&times)?, replay.tracks().clone());
        if times.len() > 1 && self.fps * shot.slow > 1.001 * replay.rate() {
            let (has, needs) = (replay.rate(), self.fps * shot.slow);
            warn(format!(
                "frames will repeat: the recording has {has} in a simulated second, and this film needs --fps {needs}"
            ));
        }
        let ending = replay.ending();
        ending
            .warnings
            .iter()
            .chain(ending.verdict.as_ref().filter(|_| ending.summary.is_null()).map(|own| &own.0))
            .for_each(warn);
        let mut progress = Progress::new(format!("{} frames", times.len()));
        Self::shoot(&mut film, &times, |time| {
            replay.seek((time / replay.facts().time_step).round() as u64);
            progress.set(time / times[times.len() - 1]);
            camera.take(&mut replay, &tracks, &pace).map(Some)
        })?;
        Ok(Made { film, time: camera.subject.time, backend: None, source: "Replayed".to_owned(), device })
    }

    pub(super) fn run(&self, json: bool) -> Result<()> {
        let Made { film, time, backend, source, device } =
            if is_recording(&self.scenario) { self.replay() } else { self.simulate() }?;
        let facts = json!({
            "file": self.out.to_string_lossy(),
            "frames": film.frames,
            "size": self.framing.size,
            "time": time,
            "backend": backend,
            "adapter": device.adapter.name,
        });
        let what = if film.frames == 1 { "a picture at".to_owned() } else { format!("{} frames, up to", film.frames) };
        if let Some(older) = film.next_in_sequence().filter(|next| next.exists()) {
            warn(format!("the frames from {} on are of an earlier film", older.display()));
        }
        film.finish()?;
        print(json, &facts, |_| {
            let (time, adapter) = (quantity(time, "s"), report::adapter(&device.adapter));
            format!("Wrote {}: {what} {time}.\n{source}; drawn on {adapter}.", self.out.display())
        })
    }
}
