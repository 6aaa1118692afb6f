//! Pictures, written as a PNG, a numbered sequence, a GIF or an MP4. Each file appears whole or not at all.

mod gif;
mod mp4;

use crate::error::{Error, InputError, Result};
use crate::render::{Colouring, Picture};
use crate::whole_file::{WholeFile, write_file};
use std::path::{Path, PathBuf};

/// What a file's name asks for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Format {
    Still,
    /// Each name has this before and after a number of at least so many digits.
    Sequence {
        before: String,
        digits: usize,
        after: String,
    },
    Gif,
    Mp4,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match &path.extension().unwrap_or_default().to_string_lossy().to_lowercase()[..] {
            "png" => Ok(Self::numbered(&name).unwrap_or(Self::Still)),
            "gif" => Ok(Self::Gif),
            "mp4" => Ok(Self::Mp4),
            _ => Err(InputError::new(format!("cannot tell what to make of --out {}", path.display()))
                .help("end it in .png, .gif or .mp4; for a numbered sequence, write frames/####.png")
                .into()),
        }
    }

    /// The number is written `####`, or as for printf, `%04d`.
    fn numbered(name: &str) -> Option<Self> {
        let printf = name.split_once('%').and_then(|(before, rest)| {
            let (width, after) = rest.split_once('d')?;
            Some((before, if width.is_empty() { 1 } else { usize::from(width.parse::<u8>().ok()?) }, after))
        });
        // One mark alone is likelier to be part of a name, as in `rig #2.png`.
        let marks = name.find("##").map(|at| {
            let after = name[at..].trim_start_matches('#');
            (&name[..at], name.len() - at - after.len(), after)
        });
        let (before, digits, after) = marks.or(printf)?;
        Some(Self::Sequence { before: before.to_owned(), digits, after: after.to_owned() })
    }
}

enum Writer {
    /// The file is held only to learn early that it can be written.
    Pictures(Format, Option<WholeFile>),
    Gif(Box<gif::Gif>),
    Mp4(mp4::Mp4),
}

pub(crate) struct Film {
    path: PathBuf,
    writer: Writer,
    pub frames: u64,
}

impl Film {
    pub(crate) fn create(path: &Path, size: [u32; 2], rate: f64, colouring: Colouring) -> Result<Self> {
        let writer = match Format::of(path)? {
            Format::Gif => Writer::Gif(Box::new(gif::Gif::create(path, rate, colouring)?)),
            Format::Mp4 => Writer::Mp4(mp4::Mp4::create(path, size, rate)?),
            format => Writer::Pictures(format, Some(WholeFile::at(path)?.0)),
        };
        Ok(Self { path: path.to_owned(), writer, frames: 0 })
    }

    /// The name of the next frame, if this is a numbered sequence.
    pub(crate) fn next_in_sequence(&self) -> Option<PathBuf> {
        let Writer::Pictures(Format::Sequence { before, digits, after }, _) = &self.writer else { return None };
        Some(self.path.with_file_name(format!("{before}{:0digits$}{after}", self.frames)))
    }

    pub(crate) fn add(&mut self, picture: &Picture) -> Result<()> {
        match &mut self.writer {
            Writer::Gif(gif) => gif.add(picture, self.frames)?,
            Writer::Mp4(mp4) => mp4.add(picture)?,
            Writer::Pictures(_, trial) => {
                drop(trial.take());
                let path = self.next_in_sequence().unwrap_or_else(|| self.path.clone());
                let bytes = png(picture).map_err(|error| Error::Write { path: path.clone(), source: error.into() })?;
                write_file(&path, &bytes)?;
            }
        }
        self.frames += 1;
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        match self.writer {
            Writer::Pictures(..) => Ok(()),
            Writer::Gif(gif) => gif.finish(),
            Writer::Mp4(mp4) => mp4.finish(),
        }
    }
}

pub(crate) fn png(picture: &Picture) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.pixels.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<u8>>())?;
    writer.finish().map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_gives_the_format() {
        let sequence = |before: &str, digits| Format::Sequence { before: before.into(), digits, after: ".png".into() };
        let names = [
            ("rig #2 at 50% humidity.PNG", Format::Still),
            ("##/a.png", Format::Still),
            ("out/f###.png", sequence("f", 3)),
            ("%05d.png", sequence("", 5)),
            ("a.Gif", Format::Gif),
        ];
        names.into_iter().for_each(|(name, want)| assert_eq!(Format::of(Path::new(name)).unwrap(), want));
        assert!(Format::of(Path::new("a.jpg")).is_err());
    }
}
