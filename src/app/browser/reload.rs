//! Opens the page where it was before a reload.

use super::request::{self, Request};
use crate::app::opening::Opening;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result};
use crate::platform::autosave::{self, Part};
use crate::platform::files;
use crate::session::protocol::Note;

const NOT_KEPT: &str = "the board from before the reload could not be kept";

/// `None` if this tab has not shown this address before. An error if it has, and that board is gone.
pub fn resumed(resources: &Resources, engine: EngineKind) -> Result<Option<Opening>> {
    let note = Part::Note.recall();
    let Some(board) = autosave::kept_board() else {
        return note.map_or(Ok(None), |_| Err(Error::input(NOT_KEPT).advise("this is the link's own board")));
    };
    let link = if board.starts_with('?') { board } else { format!("#cells={board}") };
    let start = Request::parse(&link).and_then(|link| link.start(&resources.memory, 0));
    let start = start.map_err(|error| error.within(NOT_KEPT))?;
    // The link's engine was chosen for the link's board.
    let engine = request::check_can_start(&start, engine, resources).map_or(EngineKind::Auto, |()| engine);
    let resumed = Some((Note::parse(&note.unwrap_or_default()), Part::View.recall().unwrap_or_default()));
    Ok(Some(Opening { resumed, ..Opening::new(start, engine, files::data_folder()) }))
}
