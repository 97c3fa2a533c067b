//! A line of text, and errors that say where in the file it is.

use std::fmt::Display;

use crate::error::Error;

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub number: u64,
    /// How many bytes of the line came in earlier pieces.
    pub offset: usize,
    pub text: String,
    /// Whether more of the line follows.
    pub continues: bool,
}

impl Line {
    pub fn place(&self) -> String {
        format!("line {}", self.number)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(cause).within(self.place())
    }

    /// Puts the line's number before an error.
    pub fn locate(&self) -> impl Fn(Error) -> Error {
        |error| error.within(self.place())
    }

    /// The line and column of byte `index` of the text.
    pub fn place_of(&self, index: usize) -> String {
        let column = self.offset + self.text.char_indices().take_while(|&(at, _)| at < index).count() + 1;
        format!("line {}, column {column}", self.number)
    }
}
