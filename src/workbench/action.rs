//! Everything that a user can do.

use super::Tool;
use crate::format::library::Entry;
use crate::rule::Rule;
use crate::session::protocol::{EngineKind, FileName, PasteMode, Seek, Source, Speed};
use crate::world::{Point, Rect, Topology, Transform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectionEdit {
    Clear,
    /// Puts every cell in the state that is being drawn in.
    Fill,
    Invert,
    Randomise,
}

/// The boards that a new user is offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstBoard {
    /// On a torus with this side.
    Soup(u32),
    Gun,
    Growth,
    Empty,
}

/// Pixels are those of the [`Camera`](crate::render::Camera).
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    ToggleRun,
    Step,
    /// Advances by as many generations as one step of the present speed.
    LongStep,
    Faster,
    Slower,
    SetSpeed(Speed),
    Seek(Seek),
    /// Abandons a drag, or else drops the pattern in hand, or else stops what is under way, or else deselects.
    Escape,
    /// Stops what is under way.
    Cancel,

    Press([f64; 2]),
    /// A press with Shift, which makes a brush draw one straight line.
    PressStraight([f64; 2]),
    /// A press by a finger, which changes no cell before `Release`.
    Touch([f64; 2]),
    Drag([f64; 2]),
    Release,
    /// Ends a drag without doing what `Release` would.
    AbandonDrag,
    SetTool(Tool),
    /// Chooses the state to draw in, if the rule has it and has more than two.
    SetState(u8),
    /// Goes this many states on, and round.
    ShiftState(i8),

    Pan([f64; 2]),
    /// Glides a step across the board, in the direction of a cell from the origin.
    PanStep(Point),
    /// Moves the pattern in hand by that cell, or else the selection, or else pans a step.
    Arrow(Point),
    /// Glides to a zoom, by a factor, about a pixel or the middle.
    Zoom(f64, Option<[f64; 2]>),
    /// Zooms at once, to keep up with fingers.
    Pinch(f64, [f64; 2]),
    Fit,
    FitSelection,
    LookAt(Point),
    /// The same with a glide.
    GoTo(Point),
    /// Glides to an object that has this box, and zooms so that it can be made out.
    FlyTo(Rect),
    /// Starts or stops following the selected spaceship, or else the whole pattern.
    ToggleFollow,

    SelectAll,
    Deselect,
    Selection(SelectionEdit),
    /// Empties the selection, or without one goes back a generation. A Mac has one key for both.
    DeleteOrBack,
    /// Turns or flips the pattern in hand, or else the selection.
    Transform(Transform),
    Copy,
    Cut,
    Paste(String),
    Pick(&'static Entry),
    PickFile(FileName),
    /// Stamps the pattern in hand where it is shown.
    Stamp,
    SetPasteMode(PasteMode),
    NextPasteMode,
    /// Steps the pattern in hand once, or else the selection.
    AdvanceInside,
    AdvanceOutside,
    Shrink,
    Identify,
    /// Counts the objects of the selection, or else of the board.
    TakeCensus,

    Clear,
    Randomise,
    /// Keeps the cells, and asks first if some would not fit.
    Reshape(Topology),
    SetRule(Rule),
    /// Sets the rule that a text spells or names, and its grid if it has one.
    UseRule(String),
    /// Asks whether such a text is a rule.
    CheckRule(String),
    SetEngine(EngineKind),

    Open(Source),
    Save(FileName),
    SavePicture(FileName),
    /// Begins a film, and runs the board.
    Record(FileName),
    StopRecording,
    /// Lists a folder for the library.
    List(FileName),
    /// Asks what there is at a name, which is taken from a folder of the session's machine.
    Browse {
        folder: String,
        name: String,
    },
    Begin(FirstBoard),
    /// Copies a link to the board, on the page at this address.
    Share(String),
    Compare,
    StopComparing,
    /// Answers the open question.
    Answer(bool),
    /// Answers the open question about a zip with the path of one of its patterns.
    ChooseInZip(String),
    /// Tries again to reach a session on another machine, and to restore its board.
    Reconnect,
    Quit,
    /// The same, but it waits for the save before it, however long the link is silent.
    QuitWhenSaved,
}
