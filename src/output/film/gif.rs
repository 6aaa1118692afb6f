//! A looping GIF. All its frames share one palette, and each holds only the pixels that changed.

use super::WholeFile;
use crate::error::Result;
use crate::render::{Colouring, Picture};
use color_quant::NeuQuant;
use std::fs::File;
use std::io::{BufWriter, Error};
use std::path::Path;

/// The entry after the palette's colours stands for a pixel that has not changed.
const UNCHANGED: u8 = 255;
/// About this many of the first frame's pixels choose the palette.
const SAMPLES: usize = 1 << 16;

pub(super) struct Gif {
    whole: WholeFile,
    file: File,
    rate: f64,
    colouring: Colouring,
    /// Once there is a first frame.
    started: Option<(gif::Encoder<BufWriter<File>>, NeuQuant)>,
    /// The palette's entry for each colour met so far, at 6 bits a channel.
    entries: Vec<u8>,
    shown: Vec<u8>,
}

/// The first frame's colours, and every shade of the legend's: nothing is crushed yet when a film starts.
fn palette(first: &Picture, colouring: Colouring) -> NeuQuant {
    let mut samples: Vec<u8> =
        first.pixels.chunks(4).step_by((first.pixels.len() / 4 / SAMPLES) | 1).flatten().copied().collect();
    let colours = colouring.colours().map(|colour| colour.map(f32::from));
    for sample in 0..SAMPLES {
        let (from, to) = (colours[sample % 6], colours[(sample + 1) % 6]);
        let along = if colouring.is_scale() && sample % 6 < 4 { (sample / 6 % 8) as f32 / 8.0 } else { 0.0 };
        let light = 0.4 + 0.65 * (sample % 97) as f32 / 97.0;
        samples.extend([0, 1, 2].map(|part| (light * (from[part] + along * (to[part] - from[part]))) as u8));
        samples.push(u8::MAX);
    }
    NeuQuant::new(1, UNCHANGED.into(), &samples)
}

impl Gif {
    pub(super) fn create(path: &Path, rate: f64, colouring: Colouring) -> Result<Self> {
        let (whole, file) = WholeFile::at(path)?;
        Ok(Self { whole, file, rate, colouring, started: None, entries: vec![UNCHANGED; 1 << 18], shown: Vec::new() })
    }

    pub(super) fn add(&mut self, picture: &Picture, number: u64) -> Result<()> {
        self.write(picture, number).map_err(|error| self.whole.failed(Error::other(error)))
    }

    fn write(&mut self, picture: &Picture, number: u64) -> Result<(), gif::EncodingError> {
        let [width, height] = picture.size.map(|side| side as u16);
        let (encoder, palette) = match &mut self.started {
            Some(started) => started,
            unstarted => {
                let palette = palette(picture, self.colouring);
                let colours = [palette.color_map_rgb(), vec![0; 3]].concat();
                let mut encoder = gif::Encoder::new(BufWriter::new(self.file.try_clone()?), width, height, &colours)?;
                encoder.set_repeat(gif::Repeat::Infinite)?;
                self.shown = vec![UNCHANGED; picture.pixels.len() / 4];
                unstarted.insert((encoder, palette))
            }
        };
        let changes = picture.pixels.chunks(4).zip(&mut self.shown).map(|(pixel, shown)| {
            let entry = &mut self.entries[pixel[..3].iter().fold(0, |key, part| key << 6 | usize::from(part >> 2))];
            if *entry == UNCHANGED {
                *entry = palette.index_of(pixel) as u8;
            }
            if std::mem::replace(shown, *entry) == *entry { UNCHANGED } else { *entry }
        });
        // A delay is in whole hundredths of a second, so each makes up for the rounding of those before.
        let start = |number: u64| (100.0 * number as f64 / self.rate).round();
        encoder.write_frame(&gif::Frame {
            delay: (start(number + 1) - start(number)) as u16,
            dispose: gif::DisposalMethod::Keep,
            ..gif::Frame::from_indexed_pixels(width, height, changes.collect::<Vec<u8>>(), Some(UNCHANGED))
        })
    }

    pub(super) fn finish(self) -> Result<()> {
        if let Some((encoder, _)) = self.started {
            let buffered = encoder.into_inner().map_err(|error| self.whole.failed(Error::other(error)))?;
            buffered.into_inner().map_err(|error| self.whole.failed(error))?;
        }
        drop(self.file);
        self.whole.commit()
    }
}
