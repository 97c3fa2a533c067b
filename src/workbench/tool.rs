//! The tools, and what each of the brushes draws.

use super::Settings;
use crate::error::Result;
use crate::render::Camera;
use crate::session::protocol::Command;
use crate::world::{Edit, Line, Paint, Topology};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    /// Toggles cells while they can be told apart, and seeds soup when they are smaller than a pixel.
    #[default]
    Draw,
    Pencil,
    Eraser,
    Soup,
    Select,
    Hand,
    /// Takes the state to draw in from a cell, and then gives way to the tool before it.
    Picker,
}

impl Tool {
    /// The tool that a press would use at this zoom.
    pub fn at(self, camera: &Camera) -> Self {
        if self == Self::Draw && camera.scale() < 1.0 { Self::Soup } else { self }
    }

    /// The side of its brush, in cells. Zoomed out, soup and eraser grow to stay large enough to see.
    pub fn brush_size(self, camera: &Camera, settings: &Settings, topology: Topology) -> u64 {
        let most = if topology.area().is_none() { 1 << 12 } else { Command::MOST_BRUSH };
        let at_least = |pixels: f64, cells: u32| ((pixels / camera.scale()) as u64).min(most).max(cells.into());
        match self {
            Self::Pencil => settings.pencil_size.into(),
            Self::Eraser => at_least(8.0, settings.eraser_size),
            Self::Soup => at_least(48.0, settings.soup_size),
            Self::Draw | Self::Select | Self::Hand | Self::Picker => 1,
        }
    }

    /// The state that it draws in, when the user has chosen `chosen`.
    pub(super) fn state(self, chosen: u8) -> u8 {
        match self {
            Self::Eraser => 0,
            Self::Soup => 1,
            _ => chosen,
        }
    }

    /// The commands for a whole line in a state. It never toggles, since lines often start where others end.
    pub(super) fn straight_line(self, line: Line, state: u8, settings: &Settings) -> Result<[Command; 2]> {
        let start = Line { to: line.from, ..line };
        if self == Self::Soup {
            return Ok([self.stroke(start, state, false, settings)?, self.stroke(line, state, true, settings)?]);
        }
        let dab = Edit { area: start.bounds(), paint: Paint::Fill(state) };
        line.dabs().map(|_| [Command::Edit(vec![dab]), Command::Drag(line, Some(state))])
    }

    /// The command for a press, which is a line of one dab, or with `continues` for a piece of the drag after it.
    pub(super) fn stroke(self, line: Line, state: u8, continues: bool, settings: &Settings) -> Result<Command> {
        let (dabs, toggles) = (line.dabs()?, state != 0 && line.size == 1);
        let paint = || match self {
            Self::Soup => Paint::Soup(settings.fresh_soup()),
            _ if toggles => Paint::Toggle(state),
            _ => Paint::Fill(state),
        };
        if continues && self != Self::Soup {
            return Ok(Command::Drag(line, (!toggles).then_some(state)));
        }
        let edits = dabs.skip(continues.into()).take(Command::MOST_EDITS).map(|area| Edit { area, paint: paint() });
        Ok(if continues { Command::EditMore(edits.collect()) } else { Command::Edit(edits.collect()) })
    }
}
