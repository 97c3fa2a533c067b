//! What passes between the workbench and its worker.

use std::path::PathBuf;

use super::{Floating, Speed, inspect::Fate, op::Op};
use crate::{
    board::Start,
    engine::EngineKind,
    error::Error,
    format::library::Entry,
    render::Scene,
    rule::Rule,
    world::{Point, Raster, Rect, Soup, Topology, Transform, View},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seek {
    Undo,
    Redo,
    /// One generation.
    Back,
    /// To the board as it was before it first ran.
    Reset,
    Generation(u128),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectionEdit {
    Clear,
    Invert,
    Randomise,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    File(PathBuf),
    /// An autosave, which is removed once its board is safe again.
    #[cfg(not(target_family = "wasm"))]
    Autosave(PathBuf),
    Library(&'static Entry),
    /// A file's name and content, where there is no file system.
    #[cfg(target_family = "wasm")]
    Bytes(String, std::sync::Arc<[u8]>),
}

/// What the window wants to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    pub view: View,
    pub minimap: bool,
    pub inspected: Option<Point>,
}

#[derive(Clone, Debug)]
pub enum Command {
    Look(Look),
    Run(bool),
    Speed(Speed),
    Advance(u128),
    Seek(Seek),
    /// One step of history, or with `continues` more of the last one.
    Apply {
        ops: Vec<Op>,
        continues: bool,
    },
    /// Draws in the opposite state to that of a stroke's first cell.
    Toggle {
        from: Point,
        to: Point,
        continues: bool,
    },
    /// Empties the board, or fills it with a soup, at generation 0.
    Restart(Option<Soup>),
    Move {
        area: Rect,
        by: Point,
    },
    Transform {
        area: Rect,
        transform: Transform,
    },
    TransformFloating(Floating, Transform),
    Copy {
        area: Rect,
        cuts: bool,
    },
    Paste(String),
    SelectAll,
    Identify(Option<Rect>),
    Reshape {
        topology: Topology,
        may_cut: bool,
    },
    Engine(EngineKind),
    Open(Source),
    Save(PathBuf),
    #[cfg(target_family = "wasm")]
    Share,
    Picture(PathBuf, Scene),
    Gif {
        path: PathBuf,
        scene: Scene,
        stride: u128,
    },
}

pub enum Event {
    Notice(String),
    Failed(Error),
    CannotStart(Error),
    Copied(String),
    #[cfg(target_family = "wasm")]
    TooLargeToShare,
    Floating(Floating),
    Selected(Option<Rect>),
    WouldCutOff {
        topology: Topology,
        cells: u128,
    },
    /// A new board has arrived, and this is the part worth showing.
    Loaded(Option<Rect>),
    /// A file was opened or saved.
    Used(PathBuf),
    Population {
        generation: u128,
        population: u128,
    },
}

/// A raster, with what it shows.
#[derive(Debug)]
pub struct Frame {
    pub raster: Option<Raster>,
    pub view: View,
    pub generation: u128,
    /// How many commands had been carried out.
    pub commands_done: u64,
}

#[derive(Clone, Debug)]
pub struct Status {
    pub name: Option<String>,
    pub rule: Rule,
    pub topology: Topology,
    pub seed: Option<u64>,
    pub generation: u128,
    /// While running, these two may be a few frames old.
    pub population: u128,
    pub bounds: Option<Rect>,
    pub inspected: Option<Fate>,
    /// What the user chose, and what holds the cells.
    pub choice: EngineKind,
    pub engine: EngineKind,
    pub device: String,
    pub is_running: bool,
    pub generations_a_second: f64,
    /// On a dense engine.
    pub cells_a_second: Option<f64>,
    /// Generations in a step, as a power of two.
    pub step: u8,
    /// The first and last generation that history reaches.
    pub timeline: (u128, u128),
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_work: bool,
    pub history_bytes: u64,
    /// Long work under way, and the fraction done.
    pub busy: Option<(&'static str, f64)>,
    pub commands_done: u64,
}

impl Status {
    pub fn of_start(start: &Start, engine: EngineKind) -> Self {
        Self {
            name: start.notes.name().map(str::to_owned),
            rule: start.rule,
            topology: start.topology,
            seed: start.soup.map(|soup| soup.seed),
            generation: start.generation,
            population: 0,
            bounds: None,
            inspected: None,
            choice: engine,
            engine,
            device: String::new(),
            is_running: false,
            generations_a_second: 0.0,
            cells_a_second: None,
            step: 0,
            timeline: (start.generation, start.generation),
            can_undo: false,
            can_redo: false,
            has_unsaved_work: false,
            history_bytes: 0,
            busy: Some(("Starting", 0.0)),
            commands_done: 0,
        }
    }
}
