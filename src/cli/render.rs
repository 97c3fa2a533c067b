//! `teralife render`.

use std::{io::Write, path::PathBuf};

use clap::Args;

use super::options::Subject;
use super::terminal::{self, Bar};
use super::{interrupt, output};
use crate::board::{Board, Start};
use crate::count;
use crate::engine::Resources;
use crate::error::Result;
use crate::platform::files::{self, AtomicFile};
use crate::render::{self, Animation, Camera, Picture, Scene, Theme};
use crate::text::printable;
use crate::world::{Detail, Rect};

/// Enough for a picture, the raster that it is painted from, and the frame before it.
const BYTES_A_PIXEL: u128 = 4;

#[derive(Args)]
pub struct Arguments {
    /// The generation that a .png shows, or that a .gif runs to
    #[arg(short, long, value_name = "N", value_parser = count::generations, default_value = "0")]
    generations: u128,
    /// A .png or a .gif; - is standard output, and a pipe works too
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// [default: by the name, or PNG for a pipe]
    #[arg(long, value_name = "NAME", value_parser = ["png", "gif"])]
    output_format: Option<String>,
    /// The most pixels on a side [default: 1024 for a .png, 640 for a .gif]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(16..=8192))]
    pixels: Option<u32>,
    /// The most frames in a .gif. A longer run skips generations
    #[arg(long, value_name = "N", default_value_t = 301, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    frames: u32,
    /// Frames a second in a .gif
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
    #[arg(long, value_enum, default_value_t)]
    theme: Theme,
    #[command(flatten)]
    subject: Subject,
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    interrupt::install();
    let path = printable(&files::name(&arguments.output));
    let is_gif = match (&arguments.output_format, output::is_png(&arguments.output, "gif")) {
        (Some(format), _) => format == "gif",
        (None, Err(_)) if files::is_stream(&arguments.output) => false,
        (None, is_png) => !is_png?,
    };
    let resources = arguments.subject.resources.resources(arguments.generations);
    let start = arguments.subject.start(&resources)?;
    interrupt::defer();
    let mut file = AtomicFile::create_or_stream(&arguments.output, false, &|_| interrupt::check())?;
    let renderer = Renderer { arguments: &arguments, resources, start, bar: Bar::new("rendering") };
    let ([width, height], frames) =
        if is_gif { renderer.gif(file.writer()).await? } else { (renderer.png(file.writer()).await?, 1) };
    drop(renderer);
    file.commit()?;
    let frames = if is_gif { format!(", {frames} frames") } else { String::new() };
    terminal::report(format_args!("{path}: {width}×{height} pixels{frames}"), Some(&arguments.output))
}

struct Renderer<'a> {
    arguments: &'a Arguments,
    resources: Resources,
    start: Start,
    bar: Bar,
}

/// Whole pixels for a cell, or a power of two of cells for a pixel, so that nothing is resampled.
fn camera(board: &Board, live: Option<Rect>, pixels: u32) -> Camera {
    let padded = live.map_or(Rect::centred(16, 16), |live| live.grown(2 + live.width.max(live.height) / 32));
    let area = board.topology().area().unwrap_or(padded);
    let scale = f64::from(pixels) / area.width.max(area.height) as f64;
    Camera::framing(area, if scale >= 1.0 { scale.floor().min(24.0) } else { scale.log2().floor().exp2() })
}

impl Renderer<'_> {
    async fn board(&self) -> Result<Board> {
        self.start.build(&self.resources, self.arguments.subject.engine(), &|_| interrupt::check()).await
    }

    async fn run_to(&self, board: &mut Board, generation: u128) -> Result<()> {
        let (done, all) = (board.generation() - self.start.generation, self.arguments.generations as f64);
        let left = generation - done;
        board.run(left, &|part| self.bar.show_or_stop((done as f64 + part * left as f64) / all)).await
    }

    async fn picture(&self, board: &mut Board, camera: Camera) -> Result<Picture> {
        let (topology, rule, generation) = (board.topology(), board.rule(), board.generation());
        let scene = Scene { camera, theme: self.arguments.theme, topology, rule, generation };
        let [width, height] = camera.size;
        let bytes = u128::from(width) * u128::from(height) * BYTES_A_PIXEL;
        let _lease = self.resources.memory.reserve(bytes, format_args!("a picture of {width}×{height} pixels"))?;
        Ok(Picture::paint(&scene, board.raster(camera.view(false)).await?.as_ref()))
    }

    async fn png(&self, out: &mut dyn Write) -> Result<[u32; 2]> {
        let mut board = self.board().await?;
        self.run_to(&mut board, self.arguments.generations).await?;
        let live = board.census(Detail::Counts).await?.bounds;
        let camera = camera(&board, live, self.arguments.pixels.unwrap_or(1024));
        render::write_png(&self.picture(&mut board, camera).await?, self.arguments.theme, out).map(|()| camera.size)
    }

    async fn gif(&self, out: &mut dyn Write) -> Result<([u32; 2], usize)> {
        let Arguments { generations, frames, .. } = *self.arguments;
        let stride = generations.div_ceil((frames - 1).into()).max(1);
        let stops: Vec<u128> =
            (0..=generations.div_ceil(stride)).map(|frame| frame.saturating_mul(stride).min(generations)).collect();
        let (mut board, mut live) = (self.board().await?, None);
        // On the plane, a first run without pictures finds the area that the pattern will use.
        if board.topology().area().is_none() {
            for &stop in &stops {
                self.run_to(&mut board, stop).await?;
                live = Rect::around(live, board.census(Detail::Counts).await?.bounds);
            }
            drop(board);
            board = self.board().await?;
        }
        let camera = camera(&board, live, self.arguments.pixels.unwrap_or(640));
        let mut animation = Animation::new(out, camera.size, self.arguments.theme, self.arguments.fps)?;
        for &stop in &stops {
            self.run_to(&mut board, stop).await?;
            animation.add(&self.picture(&mut board, camera).await?)?;
        }
        animation.finish().map(|_| (camera.size, stops.len()))
    }
}
