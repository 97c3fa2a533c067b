//! What `teralife render` is asked for.

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::Subject;
use crate::count;
use crate::error::{Error, Result};
use crate::pictures::{Pixels, Schedule};
use crate::platform::{Container, files};
use crate::render::{FilmKind, Theme};
use crate::world::Rect;

fn pixels(text: &str) -> Result<Pixels> {
    let wrong = || Error::input("expected N or WxH, such as 1024 or 1280x720, with sides from 16 to 8192");
    let side = |text: &str| text.trim().parse().ok().filter(|side| Pixels::SIDES.contains(side)).ok_or_else(wrong);
    Ok(match text.split_once(['x', 'X', '×']) {
        Some((width, height)) => Pixels::Exact([side(width)?, side(height)?]),
        None => Pixels::Most(side(text)?),
    })
}

fn view(text: &str) -> Result<Rect> {
    let wrong = || Error::input("expected X,Y,WxH, such as -50,-20,100x40: the top-left cell, and the size in cells");
    let [x, y, size] = text.split(',').collect::<Vec<_>>()[..] else { return Err(wrong()) };
    let (width, height) = size.split_once(['x', 'X', '×']).unwrap_or((size, size));
    let side =
        |text: &str| count::generations(text).ok().and_then(|side| side.try_into().ok()).filter(|&side| side > 0);
    let (Ok(x), Ok(y), Some(width), Some(height)) =
        (count::coordinate(x), count::coordinate(y), side(width), side(height))
    else {
        return Err(wrong());
    };
    Rect::new(x, y, width, height).checked()
}

#[derive(Args)]
pub struct Arguments {
    /// The generation that a picture shows, or that a film runs to [default: 0, or enough for --frames]
    #[arg(short, long, value_name = "N", value_parser = count::generations)]
    generations: Option<u128>,
    /// A .png, .gif, .mp4 or .webm, or numbered PNGs such as frame-%04d.png; - is standard output, and a pipe works too
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// [default: by the name, or PNG for a pipe]
    #[arg(long, value_name = "NAME", value_parser = ["png", "gif", "mp4", "webm"])]
    output_format: Option<String>,
    /// N, the most pixels on a side, or exactly WxH [default: 1024 for a .png, 640 for a .gif, else 1280x720]
    #[arg(long, value_name = "SIZE", value_parser = pixels)]
    pixels: Option<Pixels>,
    /// The cells to show: the top-left one, and the size [default: the board, or the pattern]
    #[arg(long, value_name = "X,Y,WxH", value_parser = view, allow_hyphen_values = true)]
    pub view: Option<Rect>,
    /// Keep the pattern in view as it moves and grows; with --view, stay with the spaceship that starts there
    #[arg(long)]
    pub follow: bool,
    /// The frames in a film, or the most in a .gif [default: one a generation, up to 301]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    frames: Option<u32>,
    /// Frames a second [default: 20 in a .gif, which allows 50, else 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: Option<u32>,
    #[arg(long, value_enum, default_value_t)]
    pub theme: Theme,
    #[command(flatten)]
    pub subject: Subject,
}

impl Arguments {
    /// `None` for a single picture.
    pub fn film_kind(&self) -> Result<Option<FilmKind>> {
        let (named, name) = (FilmKind::of_name(&self.output), self.output.to_string_lossy());
        match self.output_format.as_deref() {
            Some("png") => Ok(named.filter(|&kind| kind == FilmKind::Frames)),
            Some("gif") => Ok(Some(FilmKind::Gif)),
            Some("mp4") => Ok(Some(FilmKind::Video(Container::Mp4))),
            Some(_) => Ok(Some(FilmKind::Video(Container::WebM))),
            None if named.is_some() || name.to_lowercase().ends_with(".png") || files::is_stream(&self.output) => {
                Ok(named)
            }
            None => Err(Error::input(format!("the name {name} does not say which format to write"))
                .advise("end it in .png or .gif, or for a video in .mp4 or .webm")),
        }
    }

    pub fn pixels(&self, kind: Option<FilmKind>) -> Pixels {
        self.pixels.unwrap_or(match kind {
            None => Pixels::Most(1024),
            Some(FilmKind::Gif) => Pixels::Most(640),
            Some(_) => Pixels::Exact([1280, 720]),
        })
    }

    pub fn frames_a_second(&self, kind: FilmKind) -> Result<u32> {
        match (kind, self.fps) {
            (FilmKind::Gif, Some(51..)) => {
                Err(Error::input("a GIF has at most 50 frames a second").advise("lower --fps"))
            }
            (FilmKind::Gif, fps) => Ok(fps.unwrap_or(20)),
            (_, fps) => Ok(fps.unwrap_or(30)),
        }
    }

    pub fn schedule(&self, kind: Option<FilmKind>) -> Schedule {
        let frames = self.frames.filter(|_| kind.is_some());
        let generations = self.generations.or(frames.map(|frames| (frames - 1).into())).unwrap_or(0);
        match frames {
            Some(frames) if kind != Some(FilmKind::Gif) => Schedule::evenly(generations, frames),
            _ => Schedule::in_strides(generations, frames.unwrap_or(301)),
        }
    }
}
