//! `teralife.step`.

use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::call::detached;
use super::errors::{exception, parsed};
use super::resources::resources;
use crate::batch::{Batch, Flag, Number, Task};
use crate::board::BoardOptions;
use crate::engine::{ResourceOptions, Resources};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::rule::{Family, Rule};
use crate::world::{Edges, Grid, Topology};

/// A rule that has been looked up, with the grid that came after its colon.
#[pyclass(frozen, name = "Rule", module = "teralife._native")]
pub struct ParsedRule {
    rule: Rule,
    grid: Option<Topology>,
}

#[pymethods]
impl ParsedRule {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        detached(py, |_| {
            let options = BoardOptions { typed_rule: Some(text.parse()?), keeps_states: true, ..Default::default() };
            Ok(Self { rule: options.own_rule()?.unwrap_or_default(), grid: options.grid() })
        })
    }

    #[getter]
    fn states(&self) -> u16 {
        self.rule.states()
    }

    /// Whether the same text may mean another rule later, because a file has changed.
    #[getter]
    fn is_from_file(&self) -> bool {
        matches!(self.rule.family(), Family::Named(named) if named.source.is_some())
    }
}

impl ParsedRule {
    /// The rule's own grid must agree with the array, and with the edges if they are given.
    fn grid_for(&self, width: u64, height: u64, edges: Option<Edges>) -> Result<Grid> {
        let Some(named) = self.grid else {
            return Topology::bounded(width, height, edges.unwrap_or_default()).map(Topology::grid_to_limits);
        };
        let cause = match (named.grid(), edges) {
            (Some(grid), Some(edges)) if edges != grid.edges => format!("the edges are given as \"{edges}\""),
            (Some(grid), _) if named.sides() == (width, height) => return Ok(grid),
            _ => format!("the cells are {width} wide and {height} high"),
        };
        Err(Error::input(format!("the rule's grid is the {named}, but {cause}")))
    }
}

/// Fills `new` with what `old` becomes. Each is the bytes of a contiguous, aligned array, whose type has this kind and size.
#[pyfunction]
pub fn step(
    py: Python<'_>,
    arrays: (PyReadonlyArrayDyn<'_, u8>, PyReadwriteArrayDyn<'_, u8>, char, usize),
    generations: u128,
    rule: &ParsedRule,
    edges: Option<&str>,
    engine: &str,
    limits: (Option<usize>, Option<u64>),
) -> PyResult<()> {
    let ((old, mut new, kind, size), (threads, memory)) = (arrays, limits);
    let &[.., height, row_bytes] = old.shape() else { return Err(PyValueError::new_err("a board has rows")) };
    let run = match (kind, size) {
        ('b', 1) => run::<Flag>,
        ('i' | 'u', 1) => run::<u8>,
        ('i' | 'u', 2) => run::<u16>,
        ('i' | 'u', 4) => run::<u32>,
        ('i' | 'u', 8) => run::<u64>,
        ('f', 4) => run::<f32>,
        ('f', 8) => run::<f64>,
        _ => return Err(PyValueError::new_err("the cells have not been converted")),
    };
    let edges = edges.map(|edges| parsed("edges", edges)).transpose()?;
    let grid = rule.grid_for((row_bytes / size) as u64, height as u64, edges).map_err(exception)?;
    let task = Task { rule: rule.rule, grid, generations, engine: parsed("engine", engine)? };
    let resources = resources(py, ResourceOptions { threads, memory, ..ResourceOptions::default() });
    let (old, new) = (old.as_slice()?, new.as_slice_mut()?);
    detached(py, move |caller| {
        let _lease = resources.memory.reserve(new.len() as u128, "the result")?;
        run(task, &resources, old, new, caller.progress)
    })
}

fn run<T: Number>(task: Task, resources: &Resources, old: &[u8], new: &mut [u8], progress: Progress<'_>) -> Result<()> {
    let (old, new) = (bytemuck::cast_slice(old), bytemuck::cast_slice_mut(new));
    Batch::<T> { task, resources, old, new, progress }.run()
}
