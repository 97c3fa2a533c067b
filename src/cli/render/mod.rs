//! `teralife render`.

mod arguments;

pub use self::arguments::Arguments;
use super::terminal::{self, Bar};
use super::{interrupt, loading};
use crate::error::Result;
use crate::pictures::{Renderer, Settings};
use crate::platform::files::{self, AtomicFile};
use crate::render::{self, Target};
use crate::text::printable;

pub async fn execute(arguments: Arguments) -> Result<()> {
    interrupt::install();
    let (path, kind) = (&arguments.output, arguments.film_kind()?);
    let schedule = arguments.schedule(kind);
    let resources = arguments.subject.resources.resources(schedule.generations)?;
    let start = loading::start(&arguments.subject, &resources)?;
    let Arguments { view, follow, theme, .. } = arguments;
    let settings = Settings { view, follow, theme, pixels: arguments.pixels(kind), schedule };
    settings.check_view(start.topology).map_err(|error| error.advise("change --view"))?;
    interrupt::defer();
    let create = || AtomicFile::create_or_stream(path, false, &|_| interrupt::check());
    let bar = Bar::new("rendering");
    let (progress, warn) =
        (|done: f64| bar.show_or_stop(done), |warning: String| bar.hidden(|| terminal::warn(warning)));
    let mut renderer = Renderer::new(settings, &start, &resources.memory, &progress, &warn);
    let make_board = async || start.build(&resources, arguments.subject.engine(), &|_| interrupt::check()).await;
    let ([width, height], frames) = match kind {
        Some(kind) => {
            let frames_a_second = arguments.frames_a_second(kind)?;
            let (size, frames) =
                renderer.film(make_board, Target::new(path, kind, create)?, path, frames_a_second).await?;
            (size, format!(", {frames} frame{}", if frames == 1 { "" } else { "s" }))
        }
        None => {
            let mut file = create()?;
            let picture = renderer.still(&mut make_board().await?).await?;
            render::write_png(&picture, &mut file)?;
            file.commit().map(|()| (picture.size, String::new()))?
        }
    };
    bar.clear();
    terminal::report(format_args!("{}: {width}×{height} pixels{frames}", printable(&files::name(path))), Some(path))
}
