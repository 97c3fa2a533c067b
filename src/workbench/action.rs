//! Everything that a user can do.

use std::path::PathBuf;

use super::{Seek, SelectionEdit, Source, Speed};
use crate::{
    engine::EngineKind,
    format::library::Entry,
    rule::Rule,
    world::{Point, Topology, Transform},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Toggles cells while they can be told apart, and seeds soup when they are smaller than a pixel.
    Draw,
    Pencil,
    Eraser,
    Soup,
    Select,
    Hand,
}

/// Pixels are those of the [`Camera`](crate::render::Camera).
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    ToggleRun,
    Step,
    /// As many generations as one step of the present speed.
    Leap,
    Faster,
    Slower,
    SetSpeed(Speed),
    Seek(Seek),
    /// Drops the pattern in hand, or else stops what is under way, or else drops the selection.
    Escape,

    Press([f64; 2]),
    Drag([f64; 2]),
    Release,
    /// Takes back a stroke that turned out to be the start of a two-finger gesture.
    AbandonDrag,
    SetTool(Tool),

    Pan([f64; 2]),
    /// By a factor, about a pixel or the middle.
    Zoom(f64, Option<[f64; 2]>),
    Fit,
    FitSelection,
    LookAt(Point),

    SelectAll,
    Deselect,
    Selection(SelectionEdit),
    /// Of the pattern in hand, or else of the selection.
    Transform(Transform),
    Copy,
    Cut,
    Paste(String),
    Pick(&'static Entry),
    Identify,

    Clear,
    Randomise,
    /// Keeps the cells, and asks first if some would not fit.
    Reshape(Topology),
    SetRule(Rule),
    SetEngine(EngineKind),

    Open(Source),
    Save(PathBuf),
    SavePicture(PathBuf),
    RecordGif(PathBuf),
    /// Copies a link to the board.
    #[cfg(target_family = "wasm")]
    Share,
    Compare,
    StopComparing,
    /// To the open question.
    Answer(bool),
    Quit,
}
