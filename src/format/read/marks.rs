//! The characters that people draw cells with.

use super::{Reading, draft::Draft};
use crate::error::{Advice, Error, Result};

/// What a byte that is not UTF-8 becomes. In a picture it is most likely Latin-1's middle dot.
pub const UNREADABLE: char = char::REPLACEMENT_CHARACTER;

pub fn usual_state(mark: char) -> Option<bool> {
    match mark {
        '.' | '_' | '-' | '·' | '□' | '○' | '░' | '⬜' | '0' | UNREADABLE => Some(false),
        'O' | 'o' | '*' | 'X' | 'x' | '@' | '#' | '■' | '●' | '█' | '⬛' | '1' => Some(true),
        _ => None,
    }
}

/// The marks that one file uses. Only at its end is it known whether they can be told apart.
pub struct Marks {
    /// The only live one, if the user has said.
    chosen: Option<char>,
    /// Those that are usually dead, and those that are usually live.
    seen: [Vec<char>; 2],
    has_blanks: bool,
}

impl Marks {
    pub fn new(draft: &Draft) -> Self {
        let chosen = if let Some(Reading::Live(mark)) = draft.reading() { Some(mark) } else { None };
        Self { chosen, seen: Default::default(), has_blanks: false }
    }

    /// Whether a cell that is drawn so is live.
    pub fn state(&mut self, mark: char) -> Option<bool> {
        let usual = usual_state(mark)?;
        let seen = &mut self.seen[usize::from(usual)];
        if !seen.contains(&mark) {
            seen.push(mark);
        }
        Some(self.chosen.map_or(usual, |chosen| chosen == mark))
    }

    /// Notes a dead cell that is left empty.
    pub fn note_blank(&mut self) {
        self.has_blanks = true;
    }

    pub fn check(self, draft: &mut Draft) -> Result<()> {
        let [dead, live] = &self.seen;
        if dead.contains(&UNREADABLE) && (dead.len() > 1 || live.is_empty()) {
            return Err(Error::input("the picture has a character that is not in UTF-8").advise("save it as UTF-8"));
        }
        if let Some(chosen) = self.chosen {
            if !self.seen.concat().contains(&chosen) {
                draft.warn(&format!("no cell is drawn as {chosen}"));
            }
            return Ok(());
        }
        let is_one_letter = self.has_blanks && live.iter().all(|mark| mark.eq_ignore_ascii_case(&live[0]));
        match (&dead[..], &live[..]) {
            ([], [_, _, ..]) if is_one_letter => {}
            ([], &[one, other, ..]) | (&[one, other, ..], []) => {
                return Err(Error::input(format!("either {one} is live and {other} is dead, or the other way round"))
                    .advise(Advice::ReadAs(vec![format!("live:{one}"), format!("live:{other}")])));
            }
            (_, [one, other, ..]) => {
                draft.warn_of_doubt(&format!("both {one} and {other} were read as live"), &format!("live:{one}"));
            }
            _ => {}
        }
        Ok(())
    }
}
