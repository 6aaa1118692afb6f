//! An MP4, which ffmpeg encodes from raw frames.

use super::WholeFile;
use crate::error::{Error, Result};
use crate::render::Picture;
use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

/// Stops ffmpeg if the film is given up.
struct Encoder(Child);

impl Drop for Encoder {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(super) struct Mp4 {
    encoder: Encoder,
    /// Reads what ffmpeg says, so that it never waits on a full pipe.
    complaints: Option<JoinHandle<String>>,
    whole: WholeFile,
}

impl Mp4 {
    pub(super) fn create(path: &Path, [width, height]: [u32; 2], rate: f64) -> Result<Self> {
        let (whole, _) = WholeFile::at(path)?;
        // Without the prefix, ffmpeg reads a name with a colon as a protocol.
        let mut target = OsString::from("file:");
        target.push(whole.partial());
        let input = format!("-loglevel error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i -");
        // Players want 4:2:0, which needs even sides. Left to itself ffmpeg converts by BT.601, and players then guess.
        let output = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,\
                      setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv \
                      -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv -movflags +faststart -f mp4";
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ')).args(output.split(' ')).arg(target);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| {
            let cause = if error.kind() == ErrorKind::NotFound { "is not installed".to_owned() } else { format!("did not start: {error}") };
            Error::Device(format!(
                "an MP4 needs ffmpeg, which {cause}\n  help: put ffmpeg on your PATH (on Debian, `apt install ffmpeg`), or \
                 end --out in .gif"
            ))
        })?;
        let listen = |mut pipe: std::process::ChildStderr| {
            std::thread::spawn(move || {
                let mut bytes = Vec::new();
                pipe.read_to_end(&mut bytes)
                    .map_or_else(|error| error.to_string(), |_| String::from_utf8_lossy(&bytes).into())
            })
        };
        Ok(Self { complaints: child.stderr.take().map(listen), encoder: Encoder(child), whole })
    }

    pub(super) fn add(&mut self, picture: &Picture) -> Result<()> {
        let written = self.encoder.0.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(&picture.pixels));
        written.or_else(|error| self.wait().and(Err(self.whole.failed(error))))
    }

    fn wait(&mut self) -> Result<()> {
        let status = self.encoder.0.wait().map_err(|error| self.whole.failed(error))?;
        let said = self.complaints.take().and_then(|listener| listener.join().ok()).unwrap_or_default();
        let failure = || self.whole.failed(std::io::Error::other(format!("ffmpeg failed ({status}): {}", said.trim())));
        // It exits with 0 after some errors, such as a full disk, but says nothing unless there is one.
        let is_written = self.whole.partial().metadata().is_ok_and(|facts| facts.len() > 0);
        (status.success() && said.trim().is_empty() && is_written).then_some(()).ok_or_else(failure)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.wait()?;
        self.whole.commit()
    }
}
