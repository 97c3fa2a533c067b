//! Everything that passes between a workbench and its session: plain data that serde can turn into bytes and back.
//!
//! Commands are numbered from 1 in the order that they are sent, and are carried out in that order. Statuses and frames
//! say how many have been, which is how the workbench knows what it is still waiting for.

use std::{path::PathBuf, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use crate::analysis::{census::ObjectCensus, compare::Findings};
use crate::error::Report;
use crate::render::{Aim, Camera, Flight, Picture, Scene, Theme};
use crate::rule::Rule;
use crate::world::{Bitmap, Cells, Edit, Line, Point, Raster, Rect, Soup, Topology, Transform, View};

pub use super::{fate::Fate, fate::state_in_words, note::Note, speed::Speed};
pub use crate::engine::EngineKind;

/// The workbench's end of a connection to a session. Neither call waits.
pub trait Link {
    fn send(&mut self, command: Command);

    /// The events since the last call. Of several statuses or frames, it may give only the newest.
    fn receive(&mut self) -> Vec<Event>;

    /// Takes a command that needs no session, while there is none. It has no number.
    fn send_aside(&mut self, _: Command) {}

    /// Tries again to reach a session on another machine. [`Event::Connection`] says how that goes.
    fn reconnect(&mut self) {}
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    Look(Look),
    Run(bool),
    SetSpeed(Speed),
    Advance(u128),
    Seek(Seek),
    /// Stops the long work among the commands before it, without waiting for its turn.
    Cancel,
    /// The user has chosen to leave, so the autosave may go when the link closes.
    Quit,

    /// One step of history.
    Edit(Vec<Edit>),
    /// More of the last step of history.
    EditMore(Vec<Edit>),
    /// Continues a stroke. It paints in the given state, or else in the one that the stroke's click produced.
    Drag(Line, Option<u8>),
    SetRule(Rule),
    /// Sets the rule that this text spells or names, and its grid if it has one.
    UseRule(String),
    /// Asks for the [`Event::RuleChecked`] of such a text.
    CheckRule(String),
    SetEngine(EngineKind),
    /// Empties the board, or fills it with a soup, at generation 0.
    Restart(Option<Soup>),
    /// Changes the topology, or answers with [`Event::WouldCutOff`] if live cells would not fit.
    Reshape(Topology),
    /// Changes the topology, and drops the cells that do not fit.
    ReshapeAndCut(Topology),

    SelectAll,
    /// Moves or turns the cells of an area. `goes_on` says that the area is the one that the last `Moved` gave.
    Move {
        area: Rect,
        motion: Motion,
        goes_on: bool,
    },
    Copy(Rect),
    Cut(Rect),
    Identify(Option<Rect>),
    /// Asks for the [`Event::Census`] of the objects that have a cell in an area, or of all of them.
    TakeCensus(Option<Rect>),
    /// Selects the box round the live cells of an area.
    Shrink(Rect),
    /// Steps the cells of an area once, as if they were alone, and drops any that are born outside it.
    AdvanceInside(Rect),
    /// Steps all the other cells once, as if the area were empty, and leaves the area as it is.
    AdvanceOutside(Rect),
    /// Asks for the [`Event::Course`] of the cells in an area, or of all of them.
    FindCourse(Option<Rect>),

    /// Takes in hand the pattern that this text spells.
    Paste(String),
    /// Takes in hand the built-in pattern of this name.
    Pick(String),
    PickFile(FileName),
    TransformHeld(Transform),
    /// Steps the pattern in hand once, under the board's rule.
    AdvanceHeld,
    /// Puts the pattern in hand on the board, moved by this much.
    Stamp(Point, PasteMode),
    DropHeld,

    Open(Source),
    /// Opens the pattern that has this path in a zip.
    OpenInZip(Source, String),
    /// Opens the autosave that the session found, or else deletes it.
    RestoreAutosave(bool),
    Save(FileName),
    SavePicture(FileName, Scene),
    /// Begins a film of the view. Its name says what kind.
    Record(FileName),
    StopRecording,
    /// Asks for the [`Event::Listing`] of a folder.
    List(FileName),
    /// Asks for an [`Event::Preview`] of each of these files, in place of any that were asked for before.
    Preview(Vec<FileName>),
    /// Asks for the [`Event::Browsed`] of a name, which is taken from a folder of the session's machine.
    Browse {
        folder: String,
        name: String,
    },
    /// Makes a link to the board, on the page at this address.
    Share(String),
    Compare(Rule),
    StopComparing,
    /// Takes the place of one that a link has dealt with itself, so that both ends count alike.
    Nothing,
}

impl Command {
    /// The most edits in one.
    pub const MOST_EDITS: usize = 256;
    /// The longest side of a brush.
    pub const MOST_BRUSH: u64 = 1 << 20;

    /// Whether it may leave the board with unsaved work.
    pub fn is_edit(&self) -> bool {
        use Command::*;
        matches!(self, Edit(_) | EditMore(_) | Drag(..) | Stamp(..) | Cut(_) | Move { .. })
            || matches!(self, AdvanceInside(_) | AdvanceOutside(_) | ReshapeAndCut(_))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Status(Box<Status>),
    /// Long work is under way until the next status: what it is, and the fraction done.
    Busy(String, f64),
    Frame(Frame),
    Minimap(Frame),
    /// Generations from one end of the timeline to the other, each with its population.
    Populations(Vec<(u128, u128)>),
    Comparison(Standing),
    Census(Box<TakenCensus>),
    Listing(FileName, Result<Listing, Report>),
    Preview(FileName, Result<Preview, Report>),
    /// The answer to the command of this number.
    Browsed(u64, Result<Browsed, Report>),

    /// A text, and why it is no rule, if it is not.
    RuleChecked(String, Option<Report>),

    Notice(String),
    Failed(Report),
    CannotStart(Report),
    /// An earlier session did not end properly, and left its board.
    FoundAutosave,
    /// This topology would drop this many live cells.
    WouldCutOff(Topology, u128),
    TooLargeToShare,
    /// The zip that the command of this number named has several patterns, at these paths.
    WhichInZip(u64, Vec<String>),

    /// Text for the clipboard.
    Copied(String),
    Held(Held),
    Selected(Option<Rect>),
    /// The selection has been moved or turned, and is now here.
    Moved(Rect),
    /// Undo or Redo has taken the cells of the first area to the second.
    MovedAgain(Rect, Rect),
    /// `None` if the cells are not a spaceship.
    Course(Option<Flight>),
    /// There is nothing where the spaceship that is being followed should be.
    ShipLost,
    /// A new board has arrived, and this is the part worth showing.
    Loaded(Option<Rect>),
    /// The command of this number has opened or saved its file.
    FileUsed(u64),

    /// The link itself sends this and the next, if the session is on another machine.
    Connection(Connection),
    /// A new session has taken a lost one's place, so commands are numbered from 1 again. With a note, its board is
    /// the lost one's autosave.
    Reconnected(Option<Note>),
}

impl Event {
    /// If it is one of the frequent events that give the board's rule, puts another in its place and returns the old.
    pub fn replace_board_rule(&mut self, rule: Rule) -> Option<Rule> {
        let own = match self {
            Self::Status(status) => {
                let old = status.rule;
                status.inspected = status.inspected.filter(|fate| fate.rule == old).map(|fate| Fate { rule, ..fate });
                &mut status.rule
            }
            Self::Frame(frame) | Self::Minimap(frame) => &mut frame.rule,
            _ => return None,
        };
        Some(std::mem::replace(own, rule))
    }
}

/// How the link to another machine stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Connection {
    /// What that machine calls itself.
    pub host: String,
    pub health: Health,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Health {
    Connecting,
    /// With the time of a round trip, and the bytes so far of a file that is on its way.
    Up {
        delay: Duration,
        moved: Option<u64>,
    },
    /// Nothing has come for so long, but it still may.
    Silent(Duration),
    Lost(Report),
}

impl Connection {
    pub fn takes_commands(&self) -> bool {
        matches!(self.health, Health::Up { .. } | Health::Silent(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seek {
    Undo,
    Redo,
    /// One generation back.
    Back,
    /// To the board as it was before it first ran.
    Reset,
    Generation(u128),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Motion {
    Shift(Point),
    Turn(Transform),
}

/// How a stamped pattern combines with the cells under the box round it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PasteMode {
    /// A cell lives if it does in either.
    #[default]
    Or,
    /// The pattern replaces them.
    Copy,
    /// A cell that is the same in both dies, and the others are as with `Or`.
    Xor,
    /// Only the cells that are the same in both are kept.
    And,
}

/// The machine that a file is on. It matters only if the session is not on the window's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// The window's.
    Near,
    /// The session's.
    Far,
}

/// A file, as its own machine calls it. The name is bytes, since it need not be Unicode.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileName(pub Vec<u8>, pub Side);

impl FileName {
    pub fn on(side: Side, path: PathBuf) -> Self {
        Self(path.into_os_string().into_encoded_bytes(), side)
    }

    pub fn path(&self) -> PathBuf {
        crate::platform::path_of(&self.0)
    }
}

impl From<PathBuf> for FileName {
    fn from(path: PathBuf) -> Self {
        Self::on(Side::Near, path)
    }
}

/// What there is at a path on the session's machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Browsed {
    /// From the root.
    pub path: String,
    pub found: Found,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Found {
    Nothing,
    File,
    /// The names in it, with those of folders first and ending in `/`.
    Folder(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    File(FileName),
    /// The name of a built-in pattern.
    Library(String),
    /// The name and content of a file that the session cannot reach.
    Bytes(String, Arc<[u8]>),
    /// A board under Life's rule that is empty, or filled with a soup.
    Fresh(Topology, Option<Soup>),
}

impl Source {
    /// Whether it is a rule for the board that is there, and not another board.
    pub fn is_rule_file(&self) -> bool {
        let name = match self {
            Self::File(name) => &name.0,
            Self::Bytes(name, _) => name.as_bytes(),
            Self::Library(_) | Self::Fresh(..) => return false,
        };
        name.to_ascii_lowercase().ends_with(b".rule")
    }
}

/// What the window wants to see.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub aim: Aim,
    pub theme: Theme,
    /// Whether rasters may stay on the GPU.
    pub on_device: bool,
    /// The area whose population is wanted.
    pub counted: Option<Rect>,
    pub minimap: bool,
    pub populations: bool,
    /// The cell whose fate is wanted.
    pub inspected: Option<Point>,
    /// The size of a film that the window's machine is making from the frames, which must be large enough for it.
    pub film_size: [u32; 2],
}

impl Look {
    /// The window eases towards a camera that follows, so a frame has this many more pixels each way.
    pub const FOLLOWING_MARGIN: u32 = 32;

    /// The pixels that a frame must cover.
    pub fn size(self) -> [u32; 2] {
        let screen = match self.aim {
            Aim::Fixed(camera) => camera.size,
            Aim::Following(_, size) => size,
        };
        [0, 1].map(|axis| screen[axis].max(self.film_size[axis]))
    }
}

/// A raster, with what it shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub raster: Option<Raster>,
    pub view: View,
    /// Where a camera that follows has got to.
    pub followed: Option<Camera>,
    pub rule: Rule,
    pub generation: u128,
    pub commands_done: u64,
    /// The box round what the user has drawn or stamped since the frame before.
    pub edited: Option<Rect>,
}

/// What there is to show of the pattern in hand. Its cells stay with the session.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Held {
    pub bounds: Rect,
    /// The cell that goes under the pointer.
    pub anchor: Point,
    /// A pattern too large for one texture has none.
    pub picture: Option<Bitmap>,
    /// The rule that came with the pattern.
    pub rule: Option<Rule>,
}

impl Held {
    /// The longest side of its picture.
    pub const MOST_SIDE: u64 = 2048;

    /// It is held by its middle, unless an `anchor` is given.
    pub fn of(cells: &Cells, rule: Option<Rule>, anchor: Option<Point>) -> Self {
        let bounds = cells.bounds().unwrap_or_default();
        let picture = (bounds.width.max(bounds.height) <= Self::MOST_SIDE).then(|| cells.bitmap(bounds));
        Self { bounds, anchor: anchor.unwrap_or(bounds.middle()), picture, rule }
    }
}

/// The pattern files in a folder and in those below it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub files: Vec<ListedFile>,
    /// Whether the folder was too large to go through.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedFile {
    pub file: FileName,
    /// Its path within the folder, fit to show.
    pub name: String,
    /// That and its first comments, in lower case, to search.
    pub words: String,
    /// Those that do not are listed last.
    pub seems_readable: bool,
}

/// What a pattern file holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preview {
    pub picture: Picture,
    pub bounds: Rect,
    pub population: u128,
    pub rule: Rule,
    pub comment: String,
}

/// The objects that were on the board, or in an area of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TakenCensus {
    pub objects: ObjectCensus,
    pub area: Option<Rect>,
    pub generation: u128,
    /// The [`Status::last_change`] of that board.
    pub last_change: u64,
}

/// How far a comparison of the engines has got.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub rule: Rule,
    pub findings: Findings,
    /// From 0 to 1.
    pub done: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub name: Option<String>,
    pub rule: Rule,
    pub topology: Topology,
    pub seed: Option<u64>,
    pub generation: u128,
    /// A number for the last edit that the board has had. With the generation, it tells one board from another.
    pub last_change: u64,
    /// While the board runs, the population and the bounds may be a few frames old.
    pub population: u128,
    pub bounds: Option<Rect>,
    pub inspected: Option<Fate>,
    /// The area that the look asked to have counted, and its population.
    pub counted: Option<(Rect, u128)>,
    /// The length of the film that is being recorded, in seconds.
    pub recorded: Option<f64>,
    /// The engine that the user chose, which may be `Auto`, and the one that holds the cells.
    pub choice: EngineKind,
    pub engine: EngineKind,
    pub device: String,
    pub is_running: bool,
    pub generations_a_second: f64,
    /// Only an engine with a grid has one.
    pub cells_a_second: Option<f64>,
    /// Generations in a step, as a power of two.
    pub step: u8,
    /// Whether a longer step can make the board run faster.
    pub gains_from_long_steps: bool,
    /// The first and last generation that history reaches.
    pub timeline: (u128, u128),
    /// The steps of history that the board will meet as it goes forward.
    pub later_edits: usize,
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_work: bool,
    /// Whether the autosave gives this board, and if not, whether one is on its way.
    pub is_autosaved: bool,
    pub is_autosave_due: bool,
    pub history_bytes: u64,
    pub commands_done: u64,
}
