//! From the arguments of `teralife.Simulation` to a board.

use std::path::PathBuf;

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pollster::block_on;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::regions;
use crate::board::{Board, BoardOptions, Size, Start};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::{Error, Result};
use crate::format::read::{self, Opened};
use crate::format::{Pattern, Placement, source, states};
use crate::progress::Progress;
use crate::python::call::{Caller, detached};
use crate::python::errors::{exception, parsed};
use crate::python::resources::resources;
use crate::world::{Density, Rect};

#[derive(FromPyObject)]
pub enum Source<'py> {
    Cells(PyReadonlyArray2<'py, u8>),
    /// What a pattern's file would hold.
    Content(Bound<'py, PyBytes>),
    /// A file or a name, and whether it can only be a file.
    Name(PathBuf, bool),
}

/// A borrowed [`Source`], for use without the GIL.
#[derive(Clone, Copy)]
enum Input<'a> {
    Nothing,
    Cells(Rect, &'a [u8]),
    Content(&'a [u8]),
    Name(&'a PathBuf, bool),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    size: Option<String>,
    edges: Option<String>,
    rule: Option<String>,
    soup: Option<f64>,
    seed: Option<u64>,
    format: Option<String>,
    keep_states: bool,
    engine: String,
    threads: Option<usize>,
    adapter: Option<String>,
    memory: Option<u64>,
}

impl Options {
    fn for_board(&self) -> PyResult<BoardOptions> {
        Ok(BoardOptions {
            size: self.size.as_deref().map(|size| parsed("size", size)).transpose()?,
            edges: self.edges.as_deref().map(|edges| parsed("edges", edges)).transpose()?,
            typed_rule: self.rule.as_deref().map(str::parse).transpose().map_err(exception)?,
            format: self.format.as_deref().map(|format| parsed("format", format)).transpose()?,
            soup: self.soup.map(Density::new).transpose().map_err(exception)?,
            seed: self.seed,
            keeps_states: self.keep_states,
            ..BoardOptions::default()
        })
    }
}

pub fn open(py: Python<'_>, source: Option<Source<'_>>, options: Options) -> PyResult<(Board, Start, EngineKind)> {
    let (board, engine) = (options.for_board()?, parsed("engine", &options.engine)?);
    let Options { threads, adapter, memory, .. } = options;
    let resources = resources(py, ResourceOptions { threads, adapter, memory, ..ResourceOptions::default() });
    let input = match &source {
        None => Input::Nothing,
        Some(Source::Cells(cells)) => {
            Input::Cells(Rect::new(0, 0, cells.shape()[1] as u64, cells.shape()[0] as u64), cells.as_slice()?)
        }
        Some(Source::Content(bytes)) => Input::Content(bytes.as_bytes()),
        Some(Source::Name(name, is_file)) => Input::Name(name, *is_file),
    };
    let (board, start) = detached(py, move |caller| block_on(build(input, board, &resources, engine, caller)))?;
    Ok((board, start, engine))
}

fn read_input<'a>(input: Input<'a>, options: &read::Options, progress: Progress<'a>) -> Result<Opened<'a>> {
    match input {
        Input::Nothing => Ok(Pattern::default().into()),
        Input::Cells(area @ Rect { width, height, .. }, states) => {
            let (cells, ledger) = (regions::cells(area, states, &options.ledger, progress)?, options.ledger.clone());
            Ok(Pattern { cells, placement: Placement::Framed { width, height }, ledger, ..Pattern::default() }.into())
        }
        Input::Content(bytes) => read::open(bytes, options),
        Input::Name(path, true) => source::file(path, options, progress),
        Input::Name(name, false) => source::open(name, options, progress),
    }
}

async fn build(
    input: Input<'_>,
    mut options: BoardOptions,
    resources: &Resources,
    engine: EngineKind,
    Caller { progress, warn }: Caller<'_>,
) -> Result<(Board, Start)> {
    // An array is the whole board, unless a size or the rule says otherwise.
    let own_size = match input {
        Input::Cells(area, _) => Some(Size::Cells(area.width, area.height)),
        _ => None,
    };
    options.size = options.size.or(own_size.filter(|_| options.grid().is_none()));
    let named = |error: Error| if let Input::Name(name, _) = input { error.within(name.display()) } else { error };
    let opened = read_input(input, &options.for_reading(&resources.memory), progress)?;
    let (start, chunks) = options.resolve(Some(opened), BoardOptions::DEFAULT_SIDE).map_err(named)?;
    for warning in &start.warnings {
        let remedy = if warning == states::MARKINGS_DROPPED { "; keep_states=True keeps them" } else { "" };
        warn(format!("{warning}{remedy}"));
    }
    start.other_reading.iter().for_each(|other| warn(format!("to read it the other way, give format={other:?}")));
    let mut board = start.build(resources, engine, progress).await?;
    board.add_chunks(chunks, progress).await.map_err(named)?;
    Ok((board, start))
}
