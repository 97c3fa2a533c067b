//! PNG and GIF files.

use std::io::{self, Write};

use super::Picture;
use super::colours::Palette;
use crate::error::Result;

pub fn write_png(picture: &Picture, out: &mut dyn Write) -> Result<()> {
    let mut encoder = png::Encoder::new(out, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(picture.palette.as_flattened());
    let mut writer = encoder.write_header().map_err(io::Error::from)?;
    writer.write_image_data(&picture.pixels).map_err(io::Error::from)?;
    Ok(writer.finish().map_err(io::Error::from)?)
}

/// A looping GIF, written a frame at a time. All frames are of one size, at most 65,535 pixels on a side.
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    /// In hundredths of a second.
    delay: u16,
    /// The file's own palette. A frame with another has to carry it.
    palette: Box<Palette>,
}

impl<W: Write> Animation<W> {
    pub fn new(out: W, size: [u32; 2], palette: &Palette, frames_a_second: u32) -> Result<Self> {
        let mut encoder =
            gif::Encoder::new(out, size[0] as u16, size[1] as u16, palette.as_flattened()).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        // Browsers lengthen any delay of less than two hundredths of a second.
        Ok(Self { encoder, delay: (100 / frames_a_second).max(2) as u16, palette: Box::new(*palette) })
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let [width, height] = picture.size.map(|side| side as u16);
        let palette = (picture.palette != *self.palette).then(|| picture.palette.as_flattened().to_vec());
        let (delay, buffer) = (self.delay, (&picture.pixels).into());
        let frame = gif::Frame { width, height, delay, palette, buffer, ..gif::Frame::default() };
        Ok(self.encoder.write_frame(&frame).map_err(io::Error::other)?)
    }

    pub fn out(&self) -> &W {
        self.encoder.get_ref()
    }

    pub fn finish(self) -> Result<W> {
        Ok(self.encoder.into_inner().map_err(io::Error::other)?)
    }
}
