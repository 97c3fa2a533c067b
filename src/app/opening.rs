//! The board and the actions that the window opens with.

use std::path::PathBuf;

use crate::board::Start;
use crate::engine::{EngineKind, Resources};
use crate::error::Error;
use crate::render::Camera;
use crate::session::{RuleBook, Session, Setup, Waker, protocol::Note};
use crate::workbench::{Action, Workbench};

pub struct Opening {
    pub start: Start,
    pub engine: EngineKind,
    /// What to do first, such as running.
    pub actions: Vec<Action>,
    /// The error to show if `start` is a stand-in for a board that could not be opened.
    pub problem: Option<Error>,
    /// Whether to start close enough to see cells, instead of showing the whole board.
    pub close_up: bool,
    /// The file that `start` was read from, to list among the recent ones.
    pub file: Option<PathBuf>,
    /// The folders that the user named for rule files.
    pub rule_folders: Vec<PathBuf>,
    /// With the side of a soup, first boards are offered unless the user has turned that off.
    pub welcome: Option<u32>,
    /// If `start` was read from the autosave: its note, and the camera at the time as text.
    pub resumed: Option<(Note, String)>,
    /// Where settings and autosaves are kept, if anywhere.
    pub folder: Option<PathBuf>,
}

impl Opening {
    pub fn new(start: Start, engine: EngineKind, folder: Option<PathBuf>) -> Self {
        Self {
            start,
            engine,
            actions: Vec::new(),
            problem: None,
            close_up: false,
            file: None,
            rule_folders: Vec::new(),
            welcome: None,
            resumed: None,
            folder,
        }
    }

    /// Starts a session in this process, and a workbench on it. `waker` is called when there is something new to show.
    pub fn open(self, resources: Resources, waker: Waker) -> Workbench {
        let rules = RuleBook::new(self.rule_folders, self.file.as_deref());
        let resumed = self.resumed.as_ref().map(|(note, _)| note.has_unsaved_work);
        let setup = Setup { rules, resumed, ..Setup::new(resources, self.start, self.engine, self.folder.clone()) };
        let (session, status) = Session::spawn(setup, waker);
        let camera = self.resumed.as_ref().and_then(|(_, camera)| Camera::from_text(camera));
        let mut workbench = Workbench::new(Box::new(session), status, self.folder, self.close_up || camera.is_some());
        workbench.viewport.camera = camera.unwrap_or(workbench.viewport.camera);
        self.resumed.inspect(|(note, _)| workbench.resume(*note));
        self.problem.inspect(|problem| workbench.messages.complain(problem));
        workbench.begin_with(self.actions, self.file, self.welcome);
        workbench
    }
}
