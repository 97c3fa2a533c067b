//! The characters that people draw cells with.

use super::Reading;
use super::builder::Builder;
use super::classify::{UNREADABLE, usual_state};
use crate::error::{Advice, Error, Result};

/// The marks that one file uses. Whether live can be told from dead is known only at the end of the file.
#[derive(Default)]
pub struct Marks {
    /// The only live mark, if the user has chosen one.
    chosen: Option<char>,
    /// The marks seen so far: those that are usually dead, and those that are usually live.
    seen: [Vec<char>; 2],
    /// Whether any dead cell is left empty.
    pub has_blanks: bool,
}

impl Marks {
    pub fn new(builder: &Builder) -> Self {
        let chosen = if let Some(Reading::Live(mark)) = builder.options.format { Some(mark) } else { None };
        Self { chosen, ..Self::default() }
    }

    /// Records a mark, and says whether it is live.
    pub fn state(&mut self, mark: char) -> Option<bool> {
        let usual = usual_state(mark)?;
        let seen = &mut self.seen[usize::from(usual)];
        if !seen.contains(&mark) {
            seen.push(mark);
        }
        Some(self.chosen.map_or(usual, |chosen| chosen == mark))
    }

    pub fn check(self, builder: &mut Builder) -> Result<()> {
        let [dead, live] = &self.seen;
        if dead.contains(&UNREADABLE) && (dead.len() > 1 || live.is_empty()) {
            return Err(Error::input("the picture has a character that is not in UTF-8").advise("save it as UTF-8"));
        }
        if let Some(chosen) = self.chosen {
            if !self.seen.concat().contains(&chosen) {
                builder.warn(&format!("no cell is drawn as {chosen}"));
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
                builder.warn_of_guess(&format!("both {one} and {other} were read as live"), &format!("live:{one}"));
            }
            _ => {}
        }
        Ok(())
    }
}
