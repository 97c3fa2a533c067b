//! The board under `teralife.Simulation`.

mod opening;
mod regions;

use std::{path::PathBuf, sync::Mutex, sync::TryLockError};

use clap::ValueEnum;
use numpy::{PyArray1, PyReadonlyArray1};
use pollster::block_on;
use pyo3::exceptions::PyValueError;
use pyo3::{prelude::*, types::PyBytes};

use self::opening::{Options, Source};
use super::call::{Caller, detached};
use super::errors::exception;
use crate::analysis::{census::Counter, objects::name_of};
use crate::board::{Board, Start};
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::format::{Format, Notes};
use crate::pictures::{Pixels, Renderer, Schedule, Settings};
use crate::platform::files::AtomicFile;
use crate::platform::task;
use crate::render::{self, FilmKind, Target, Theme};
use crate::world::{Detail, Edit, Paint, Rect};
use crate::{device, progress::UNWATCHED};

/// The left column, the top row, the width and the height.
type Area = (i64, i64, u64, u64);

fn area_of(Rect { x, y, width, height }: Rect) -> Area {
    (x, y, width, height)
}

fn rect_of((x, y, width, height): Area) -> Result<Rect> {
    Rect::new(x, y, width, height).checked()
}

/// The rule, its number of states, the topology in words, its edges, its sides and its limits.
type Facts = (String, u16, String, Option<&'static str>, (u64, u64), Area);

/// An apgcode, its name, its count, and the boxes round the first few.
type Kind = (String, Option<&'static str>, u128, Vec<Area>);

/// The view, whether to follow, the theme, and the most pixels on a side.
type Look = (Option<Area>, bool, String, u32);

fn settings((view, follow, theme, pixels): Look, schedule: Schedule) -> PyResult<Settings> {
    let theme = Theme::from_str(&theme, true).map_err(|_| {
        let names =
            Theme::value_variants().iter().filter_map(|theme| Some(theme.to_possible_value()?.get_name().to_owned()));
        PyValueError::new_err(format!(
            "there is no theme {theme:?}; choose from {}",
            names.collect::<Vec<_>>().join(", ")
        ))
    })?;
    let (view, pixels) = (view.map(rect_of).transpose().map_err(exception)?, Pixels::Most(pixels));
    Ok(Settings { view, follow, theme, pixels, schedule })
}

struct Held {
    board: Board,
    notes: Notes,
    choice: EngineKind,
    /// The process that last used the board.
    process: u32,
}

impl Held {
    /// After a fork, a board that is on the GPU is out of reach, and any other must let go of a copy that is there.
    fn follow_fork(&mut self) -> Result<()> {
        if self.process != task::process_id() {
            if self.board.engine() == EngineKind::Gpu {
                device::check_not_forked()?;
            }
            self.board.free_caches();
            self.process = task::process_id();
        }
        Ok(())
    }

    /// What the renderer needs to know of the board, which is all but its cells.
    fn start(&self) -> Start {
        Start { generation: self.board.generation(), ..Start::empty(self.board.rule(), self.board.topology()) }
    }
}

#[pyclass(frozen, name = "Board", module = "teralife._native")]
pub struct NativeBoard {
    /// It is `None` only while it is being dropped.
    held: Mutex<Option<Held>>,
    /// The seed of the soup, if there is one.
    #[pyo3(get)]
    seed: Option<u64>,
}

impl NativeBoard {
    /// The package makes threads take turns. So if the board is in use, either the caller is a signal handler
    /// that has interrupted that use, or the process was forked during it. Waiting would never end.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl AsyncFnOnce(&mut Held, Caller<'_>) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, |caller| {
            let mut guard = self.held.try_lock().map_err(|refusal| match refusal {
                TryLockError::WouldBlock => Error::input("the board is in the middle of another call"),
                TryLockError::Poisoned(_) => Error::input("the board cannot be trusted after the bug that it met"),
            })?;
            let held = guard.as_mut().expect("the board is there until it is dropped");
            held.follow_fork()?;
            block_on(work(held, caller))
        })
    }
}

impl Drop for NativeBoard {
    fn drop(&mut self) {
        // Closing a parent's GPU or thread pool would wait for threads that a forked process does not have.
        if let Ok(held) = self.held.get_mut() {
            std::mem::forget(held.take_if(|held| held.process != task::process_id()));
        }
    }
}

#[pymethods]
impl NativeBoard {
    #[new]
    fn new(py: Python<'_>, source: Option<Source<'_>>, options: Options) -> PyResult<Self> {
        let (board, start, choice) = opening::open(py, source, options)?;
        let held = Held { board, notes: start.notes, choice, process: task::process_id() };
        Ok(Self { held: Mutex::new(Some(held)), seed: start.soup.map(|soup| soup.seed) })
    }

    /// What never changes.
    fn describe(&self, py: Python<'_>) -> PyResult<Facts> {
        self.with(py, async |Held { board, .. }, _| {
            let (rule, topology) = (board.rule(), board.topology());
            let edges = topology.edges().map(|edges| edges.name());
            Ok((
                rule.to_string(),
                rule.states(),
                topology.to_string(),
                edges,
                topology.sides(),
                area_of(topology.limits()),
            ))
        })
    }

    fn generation(&self, py: Python<'_>) -> PyResult<u128> {
        self.with(py, async |held, _| Ok(held.board.generation()))
    }

    fn engine(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.with(py, async |held, _| Ok(held.board.engine().name()))
    }

    /// Advances for about a tenth of a second, and returns the generations that were finished.
    fn advance_briefly(&self, py: Python<'_>, generations: u128) -> PyResult<u128> {
        self.with(py, async |Held { board, .. }, _| board.advance(generations, board.resources().step_time()).await)
    }

    fn population_and_bounds(&self, py: Python<'_>) -> PyResult<(u128, Option<Area>)> {
        let census = self.with(py, async |held, _| held.board.census(Detail::Counts).await)?;
        Ok((census.population, census.bounds.map(area_of)))
    }

    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, async |held, _| Ok(held.board.census(Detail::Full).await?.digest.to_string()))
    }

    /// The states of an area, row after row.
    fn read<'py>(&self, py: Python<'py>, area: Area) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let states =
            self.with(py, async |held, caller| regions::read(&mut held.board, rect_of(area)?, caller.progress).await)?;
        Ok(PyArray1::from_vec(py, states))
    }

    fn fill(&self, py: Python<'_>, area: Area, state: u8) -> PyResult<()> {
        self.with(py, async |held, _| {
            held.board.edit(&Edit { area: rect_of(area)?, paint: Paint::Fill(state) }, UNWATCHED).await
        })
    }

    fn write(&self, py: Python<'_>, area: Area, states: PyReadonlyArray1<'_, u8>) -> PyResult<()> {
        let states = states.as_slice()?;
        self.with(py, async |held, caller| {
            regions::write(&mut held.board, rect_of(area)?, states, caller.progress).await
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, async |Held { board, notes, .. }, caller| {
            board.save(notes, &path, caller.progress).await?.map(caller.warn);
            Ok(())
        })
    }

    /// A file that keeps everything about the board.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = self.with(py, async |Held { board, notes, .. }, caller| {
            let (format, mut bytes) = (Format::lossless_for(board.rule(), board.topology()), Vec::new());
            board.write(format, notes, &mut bytes, caller.progress).await.map(|_| bytes)
        })?;
        PyBytes::new_with(py, bytes.len(), |room| {
            room.copy_from_slice(&bytes);
            Ok(())
        })
    }

    /// The kinds of object, and the number of cells that are in none.
    fn census(&self, py: Python<'_>, area: Option<Area>) -> PyResult<(Vec<Kind>, u128)> {
        let census = self.with(py, async |Held { board, .. }, caller| {
            board.free_caches();
            let counter = Counter::begin(board, area.map(rect_of).transpose()?, caller.progress).await?;
            counter.warning().map(caller.warn);
            counter.complete(board, caller.progress).await
        })?;
        let kinds = census.kinds.iter().map(|kind| {
            let examples = kind.examples.iter().map(|&(_, bounds)| area_of(bounds)).collect();
            (kind.apgcode.clone(), name_of(&kind.apgcode), kind.count, examples)
        });
        Ok((kinds.collect(), census.unsettled_cells))
    }

    fn png(&self, py: Python<'_>, look: Look) -> PyResult<Vec<u8>> {
        let settings = settings(look, Schedule::in_strides(0, 2))?;
        self.with(py, async |held, Caller { progress, warn }| {
            settings.check_view(held.board.topology())?;
            let mut renderer = Renderer::new(settings, &held.start(), held.board.memory(), progress, warn);
            let mut png = Vec::new();
            render::write_png(&renderer.still(&mut held.board).await?, &mut png).map(|()| png)
        })
    }

    /// Films a copy of the board as it runs.
    fn gif(
        &self,
        py: Python<'_>,
        path: PathBuf,
        look: Look,
        generations: u128,
        frames: u32,
        rate: u32,
    ) -> PyResult<()> {
        let settings = settings(look, Schedule::in_strides(generations, frames))?;
        self.with(py, async |held, Caller { progress, warn }| {
            settings.check_view(held.board.topology())?;
            let start = Start { cells: held.board.cells(None, progress).await?, ..held.start() };
            let make_board = async || start.build(held.board.resources(), held.choice, progress).await;
            let target = Target::new(&path, FilmKind::Gif, || AtomicFile::create(&path, false))?;
            let mut renderer = Renderer::new(settings, &start, held.board.memory(), progress, warn);
            renderer.film(make_board, target, &path, rate).await.map(drop)
        })
    }
}
