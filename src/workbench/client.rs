//! The workbench's end of the link: what it has asked for, and the latest that it has heard.

use std::sync::Arc;

use crate::error::Report;
use crate::session::protocol::{Command, Event, FileName, Frame, Link, Source, Standing, Status, TakenCensus};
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
    /// The number of the last command that asked for a census.
    census: u64,
    /// The files that commands under way will open or save, by the command's number.
    files: Vec<(u64, FileName)>,
}

impl Client {
    pub fn new(link: Box<dyn Link>, status: Status) -> Self {
        let latest = Latest { status, busy: Some(("Starting".to_owned(), 0.0)), ..Latest::default() };
        Self { link, latest, sent: 0, stoppable: 0, awaited: 0, census: 0, files: Vec::new() }
    }

    pub fn latest(&self) -> &Latest {
        &self.latest
    }

    /// Returns the command's number.
    pub fn send(&mut self, command: Command) -> u64 {
        self.sent += 1;
        if let Command::Open(Source::File(name)) | Command::OpenInZip(Source::File(name), _) | Command::Save(name) =
            &command
        {
            self.files.retain(|(number, _)| *number > self.latest.status.commands_done);
            self.files.push((self.sent, name.clone()));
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

    pub fn is_awaiting(&self) -> bool {
        self.latest.status.commands_done < self.awaited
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

    /// The file that we named in a command. The session returns only the number, so it cannot slip in another file.
    pub fn file_of(&self, command: u64) -> Option<&FileName> {
        self.files.iter().find(|(number, _)| *number == command).map(|(_, name)| name)
    }

    /// Takes in the events that say how the board is, and returns the others.
    pub fn receive(&mut self) -> Vec<Event> {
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
                other => others.push(other),
            }
        }
        others
    }
}
