//! The workbench's end of the link: what it has asked for, and the latest that it has heard.

use std::sync::Arc;

use super::Action;
use crate::error::{Error, Report};
use crate::session::protocol::{
    Browsed, Command, Connection, Event, Frame, Health, Link, Source, Standing, Status, TakenCensus,
};
use crate::world::{Coverage, Point, Raster};

/// The newest of each thing that the session has said about the board.
#[derive(Default)]
pub struct Latest {
    pub status: Status,
    /// Long work under way, and the fraction done.
    pub busy: Option<(String, f64)>,
    pub frame: Option<Arc<Frame>>,
    pub minimap: Option<Arc<Frame>>,
    /// Population by generation along the timeline, while the viewport asks for it.
    pub populations: Vec<(u128, u128)>,
    pub comparison: Option<Standing>,
    pub census: Option<Arc<TakenCensus>>,
    /// The text that was last checked as a rule, and why it is none, if it is not.
    pub checked_rule: (String, Option<Report>),
    /// The answer to the last [`Command::Browse`], once it has come.
    pub browsed: Option<Result<Browsed, Report>>,
    /// There is one only if the session is on another machine.
    pub connection: Option<Connection>,
}

impl Latest {
    /// The state that the screen shows at a cell, under a rule with more than two. From afar, that is its block's.
    pub fn state_shown_at(&self, cell: Point) -> Option<u8> {
        let frame = self.frame.as_ref().filter(|frame| frame.rule.states() > 2 && frame.view.area.contains(cell))?;
        let in_raster = |raster: &Raster| {
            let Coverage::States { states, .. } = &raster.coverage else { return None };
            let Point { x, y } = cell - raster.origin;
            let [x, y] = [x, y].map(|at| u32::try_from(at >> raster.level).ok());
            states.chunks(raster.width as usize).nth(y? as usize)?.get(x? as usize).copied()
        };
        self.status.topology.limits().contains(cell).then(|| frame.raster.as_ref().and_then(in_raster).unwrap_or(0))
    }
}

pub struct Client {
    link: Box<dyn Link>,
    latest: Latest,
    /// The number of the last command sent.
    sent: u64,
    /// The number of the last command that Escape could stop.
    stoppable: u64,
    /// The number of the last command whose answer later actions depend on.
    awaited: u64,
    /// The number of the last command that writes a file.
    saved: u64,
    /// The number of the last command that was an edit.
    edited: u64,
    /// The number of the last command that asked for a census.
    census: u64,
    /// The number of the last command that asked what is at a name.
    browsed: u64,
    /// What commands under way will open or save, by the command's number.
    sources: Vec<(u64, Source)>,
}

impl Client {
    pub fn new(link: Box<dyn Link>, status: Status) -> Self {
        let latest = Latest { status, busy: Some(("Starting".to_owned(), 0.0)), ..Latest::default() };
        let (sent, stoppable, awaited, saved, edited, census, browsed, sources) = Default::default();
        Self { link, latest, sent, stoppable, awaited, saved, edited, census, browsed, sources }
    }

    pub fn latest(&self) -> &Latest {
        &self.latest
    }

    /// Whether the session is on another machine, and cannot be reached.
    pub fn is_cut_off(&self) -> bool {
        self.latest.connection.as_ref().is_some_and(|connection| !connection.takes_commands())
    }

    /// Whether it is cut off, and nothing is being done about that.
    pub fn is_lost(&self) -> bool {
        matches!(self.latest.connection, Some(Connection { health: Health::Lost(_), .. }))
    }

    /// Whether nothing has come from the session's machine for some seconds.
    pub fn is_silent(&self) -> bool {
        matches!(self.latest.connection, Some(Connection { health: Health::Silent(_), .. }))
    }

    pub fn reconnect(&mut self) {
        self.link.reconnect();
    }

    /// Nothing that was asked for will be answered, and the next session counts its commands afresh. Returns what
    /// to tell the user, if that leaves something undone.
    fn forget_session(&mut self) -> Option<Error> {
        let file = self.sources.iter().find_map(|(number, source)| match source {
            Source::File(name) if *number > self.latest.status.commands_done => Some(name.path()),
            _ => None,
        });
        let loss = match file {
            Some(path) => Some(format!("the link dropped before {} had been opened or saved", path.display())),
            None => {
                self.has_work_to_stop().then(|| "the last things that you did may not have reached the board".into())
            }
        };
        (self.sent, self.stoppable, self.awaited, self.saved, self.edited) = Default::default();
        (self.census, self.browsed, self.sources) = Default::default();
        let Latest { status, comparison, census, .. } = &mut self.latest;
        (status.commands_done, status.is_running, status.generations_a_second) = (0, false, 0.0);
        (status.cells_a_second, *census) = (None, None);
        comparison.iter_mut().for_each(|standing| standing.done = 1.0);
        loss.map(Error::input)
    }

    /// Returns the command's number.
    pub fn send(&mut self, command: Command) -> u64 {
        if self.is_cut_off() {
            // The link lists and previews this machine's files by itself.
            if matches!(command, Command::List(_) | Command::Preview(_)) {
                self.link.send_aside(command);
            }
            return 0;
        }
        self.sent += 1;
        let source = match &command {
            Command::Open(source) | Command::OpenInZip(source, _) => Some(source.clone()),
            Command::Save(name) => Some(Source::File(name.clone())),
            _ => None,
        };
        self.sources.extend(source.map(|source| (self.sent, source)));
        if matches!(command, Command::Browse { .. }) {
            (self.browsed, self.latest.browsed) = (self.sent, None);
        }
        if !matches!(
            command,
            Command::Pick(_)
                | Command::DropHeld
                | Command::Look(_)
                | Command::List(_)
                | Command::Preview(_)
                | Command::CheckRule(_)
        ) {
            self.stoppable = self.sent;
        }
        if matches!(command, Command::Save(_) | Command::SavePicture(..)) {
            self.saved = self.sent;
        }
        if command.is_edit() {
            self.edited = self.sent;
        }
        if matches!(command, Command::TakeCensus(_)) {
            self.census = self.sent;
        }
        self.link.send(command);
        self.sent
    }

    /// Sends a command whose answer the next action may depend on.
    pub fn send_and_await(&mut self, command: Command) {
        self.awaited = self.send(command);
    }

    pub fn is_saving(&self) -> bool {
        self.latest.status.commands_done < self.saved
    }

    /// Whether an action must wait for an answer. A save holds up only those that would drop the board.
    pub fn holds_up(&self, action: &Action) -> bool {
        let drops_board = matches!(action, Action::Quit | Action::QuitWhenSaved | Action::Open(_));
        self.latest.status.commands_done < self.awaited || drops_board && self.is_saving()
    }

    /// Edits count from when they are sent, since the session may be slow to answer.
    pub fn has_unsaved_work(&self) -> bool {
        self.latest.status.has_unsaved_work || self.latest.status.commands_done < self.edited
    }

    pub fn is_counting(&self) -> bool {
        self.latest.status.commands_done < self.census
    }

    pub fn has_work_to_stop(&self) -> bool {
        self.latest.status.commands_done < self.stoppable
    }

    /// Whether the session has dealt with every command, and shown the result.
    pub fn is_caught_up(&self) -> bool {
        self.latest.status.commands_done == self.sent
    }

    /// What we named in a command. The session returns only the number, so it cannot slip in another file.
    pub fn source_of(&self, command: u64) -> Option<&Source> {
        self.sources.iter().find(|(number, _)| *number == command).map(|(_, source)| source)
    }

    /// Takes in the events that say how the board is, and returns the others.
    pub fn receive(&mut self) -> Vec<Event> {
        self.sources.retain(|(number, _)| *number > self.latest.status.commands_done);
        let (latest, mut others) = (&mut self.latest, Vec::new());
        for event in self.link.receive() {
            match event {
                Event::Status(status) => (latest.status, latest.busy) = (*status, None),
                Event::Busy(label, fraction) => latest.busy = Some((label, fraction)),
                Event::Frame(frame) => latest.frame = Some(Arc::new(frame)),
                Event::Minimap(frame) => latest.minimap = Some(Arc::new(frame)),
                Event::Comparison(standing) => latest.comparison = Some(standing),
                Event::Census(census) => latest.census = Some(census.into()),
                Event::RuleChecked(text, fault) => latest.checked_rule = (text, fault),
                Event::Populations(graph) => latest.populations = graph,
                Event::Browsed(command, browsed) if command == self.browsed => latest.browsed = Some(browsed),
                Event::Connection(connection) => latest.connection = Some(connection),
                other => others.push(other),
            }
        }
        if self.is_cut_off() {
            others.extend(self.forget_session().map(|loss| Event::Failed(*loss.report)));
        }
        if self.is_lost() {
            self.latest.busy = None;
        }
        others
    }
}
