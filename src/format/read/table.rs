//! Splits text into rows of fields: as a spreadsheet saves them, or as an array in JSON or in a program's source.

use super::lines::Line;
use crate::error::Result;

pub const DELIMITERS: [char; 4] = [';', '\t', '|', ','];
const OPENERS: [char; 3] = ['[', '{', '('];
const CLOSERS: [char; 3] = [']', '}', ')'];
const BREAKS: [char; 10] = ['[', '{', '(', ']', '}', ')', ',', ';', ' ', '\t'];

pub enum Token<'a> {
    Field(&'a str),
    /// It may come with no field before it.
    RowEnd,
}

/// The fields of a line that has no brackets. Between delimiters, one may be empty.
pub fn fields(row: &str) -> Box<dyn Iterator<Item = &str> + '_> {
    let row = row.trim_matches(' ');
    // A semicolon wins over a comma, which may then be a decimal mark.
    match DELIMITERS.into_iter().find(|&delimiter| row.contains(delimiter)) {
        Some('|') => Box::new(row.trim_matches('|').split('|')),
        Some(delimiter) => Box::new(row.split(delimiter)),
        None => Box::new(row.split_whitespace()),
    }
}

pub fn unquoted(field: &str) -> &str {
    field.trim_matches([' ', '"', '\''])
}

/// The part of a line from its first bracket on, if an array starts there. Before it may be code: `grid = np.array(`.
pub fn array(text: &str) -> Option<&str> {
    let value = text.split_once('=').map(|(_, value)| value).filter(|value| value.contains(OPENERS));
    let rest = value.unwrap_or(text).trim_start();
    let start = if rest.starts_with('(') { 0 } else { rest.find(['[', '{'])? };
    let is_code = rest[..start].trim_end().ends_with(['(', ':', '!']) || rest[start + 1..].starts_with(OPENERS);
    (start == 0 || value.is_some() || is_code).then(|| &rest[start..])
}

/// What an array holds up to its first closing bracket.
pub fn first_fields(array: &str) -> impl Iterator<Item = &str> {
    array
        .split(CLOSERS)
        .next()
        .unwrap_or_default()
        .split(BREAKS)
        .filter(|field| !field.is_empty() && *field != "vec!")
        .take(64)
}

#[derive(Default)]
pub struct Table {
    is_array: bool,
    /// How many brackets are open.
    depth: u32,
    /// How deep the fields are, once one has come.
    field_depth: Option<u32>,
    /// Whether the bracket round all the rows has closed.
    has_ended: bool,
}

impl Table {
    pub fn is_array(&self) -> bool {
        self.is_array
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    pub fn split<'a>(&mut self, line: &'a Line, take: &mut impl FnMut(Token<'a>) -> Result<()>) -> Result<()> {
        let text = line.text.as_str();
        match if self.is_open() { Some(text) } else { array(text) } {
            Some(array) => self.split_array(array, line, take),
            None if self.is_array && text.chars().all(|c| BREAKS.contains(&c)) => Ok(()),
            None if self.is_array => Err(line.error("there is more after the end of the array")),
            None if text.trim().is_empty() && !text.contains('\t') => Ok(()),
            None => fields(text).map(Token::Field).chain([Token::RowEnd]).try_for_each(take),
        }
    }

    fn split_array<'a>(
        &mut self,
        text: &'a str,
        line: &Line,
        take: &mut impl FnMut(Token<'a>) -> Result<()>,
    ) -> Result<()> {
        self.is_array = true;
        let code = ["//", " #", "%"].iter().fold(text, |code, comment| code.split(comment).next().unwrap_or(code));
        for token in code.split_inclusive(BREAKS) {
            let field = token.trim_end_matches(BREAKS);
            if !field.is_empty() && self.is_field(field, line)? {
                take(Token::Field(field))?;
            }
            if token.ends_with(OPENERS) {
                self.depth = self.depth.saturating_add(1);
            } else if token.ends_with(CLOSERS) || token.ends_with(';') {
                // A ) may close the call that the array is given to.
                if token.ends_with([']', '}']) && !self.is_open() {
                    return Err(line.error("a bracket closes nothing"));
                }
                self.depth = self.depth.saturating_sub(u32::from(!token.ends_with(';')));
                self.has_ended |= self.field_depth.is_some_and(|fields| self.depth + 2 <= fields);
                take(Token::RowEnd)?;
            }
        }
        // As in MATLAB, rows that have no brackets of their own end with their lines.
        if self.field_depth == Some(1) { take(Token::RowEnd) } else { Ok(()) }
    }

    /// Words between the rows are code, such as `vec!` or `dtype=int`.
    fn is_field(&mut self, field: &str, line: &Line) -> Result<bool> {
        let is_word = field.len() > 1 && field.starts_with(|c: char| c.is_alphabetic() || c == '.');
        let is_word = is_word && !["true", "false"].iter().any(|value| field.eq_ignore_ascii_case(value));
        if is_word && (self.field_depth != Some(self.depth) || self.has_ended) {
            return Ok(false);
        }
        if self.has_ended {
            return Err(line.error("there is more than one array of rows").advise("keep only one of them"));
        }
        if *self.field_depth.get_or_insert(self.depth) != self.depth || !self.is_open() {
            return Err(line.error("the array's values are not all in rows"));
        }
        Ok(true)
    }
}
