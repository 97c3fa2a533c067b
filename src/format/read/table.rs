//! Splits text into rows of fields: as a spreadsheet saves them, or as an array in JSON or in a program's source.

use super::line::Line;
use crate::error::{Error, Result};

pub const DELIMITERS: [char; 4] = [';', '\t', '|', ','];
const QUOTES: [char; 2] = ['"', '\''];
const OPENERS: [char; 3] = ['[', '{', '('];
const CLOSERS: [char; 3] = [']', '}', ')'];
const BREAKS: [char; 10] = ['[', '{', '(', ']', '}', ')', ',', ';', ' ', '\t'];

pub enum Token<'a> {
    Field(&'a str),
    /// A row may end without having any field.
    RowEnd,
}

/// The fields of a line that has no brackets. A field between two delimiters may be empty.
pub fn fields(row: &str) -> Box<dyn Iterator<Item = &str> + '_> {
    let row = row.trim_matches(' ');
    // A semicolon wins over a comma, which may then be a decimal mark.
    match DELIMITERS.into_iter().find(|&delimiter| row.contains(delimiter)) {
        Some('|') => Box::new(row.trim_matches('|').split('|')),
        Some(delimiter) => Box::new(row.split(delimiter)),
        None => Box::new(row.split_whitespace()),
    }
}

/// Whether a word stands for a value, or for a missing one, as opposed to being code.
pub fn is_value_word(word: &str) -> bool {
    ["true", "false", "null", "none", "nil", "nan", "na", "undefined"]
        .iter()
        .any(|value| word.eq_ignore_ascii_case(value))
}

pub fn unquoted(field: &str) -> &str {
    field.trim_matches([' ', '"', '\''])
}

/// What is between the quotes of a string, spaces included.
pub fn in_quotes(field: &str) -> Option<&str> {
    QUOTES.into_iter().find_map(|quote| field.strip_prefix(quote)?.strip_suffix(quote))
}

/// The cells of a row that is printed as `[X][ ][X]`.
fn boxes(text: &str) -> Option<impl Iterator<Item = &str>> {
    let boxes = text.trim().strip_prefix('[')?.strip_suffix(']')?.split(']');
    let cells = boxes.map(|cell| cell.trim_start().strip_prefix('[').unwrap_or(cell));
    (text.matches('[').nth(1).is_some() && cells.clone().all(|cell| cell.chars().count() == 1)).then_some(cells)
}

/// Splits code into a field, which may be empty, the separator that ends it, and the rest. Comments count as spaces.
fn next_field(code: &str) -> (&str, char, &str) {
    if let Some(quote) = code.chars().next().filter(|first| QUOTES.contains(first))
        && let Some(length) = code[1..].find(quote)
    {
        return (&code[..length + 2], ' ', &code[length + 2..]);
    }
    let starts_comment = |at: usize| ["//", "/*", "%"].iter().any(|start| code[at..].starts_with(start));
    let Some((at, separator)) = code.char_indices().find(|&(at, c)| BREAKS.contains(&c) || starts_comment(at)) else {
        return (code, ' ', "");
    };
    let (field, rest) = code.split_at(at);
    match rest.strip_prefix("/*") {
        Some(comment) => (field, ' ', comment.split_once("*/").map_or("", |(_, rest)| rest)),
        None if starts_comment(at) || rest.starts_with(" #") => (field, ' ', ""),
        None => (field, separator, &rest[1..]),
    }
}

/// The part of a line from its first bracket on, if an array starts there. Code may come first: `grid = np.array(`.
pub fn array(text: &str) -> Option<&str> {
    let value = text.split_once('=').map(|(_, value)| value).filter(|value| value.contains(OPENERS));
    let rest = value.unwrap_or(text).trim_start();
    let start = if rest.starts_with('(') { 0 } else { rest.find(['[', '{'])? };
    let is_code = rest[..start].trim_end().ends_with(['(', ':', '!']) || rest[start + 1..].starts_with(OPENERS);
    (start == 0 || value.is_some() || is_code).then(|| &rest[start..])
}

/// What an array holds up to its first closing bracket.
pub fn first_fields(array: &str) -> impl Iterator<Item = &str> {
    let mut code = Some(array);
    let fields = std::iter::from_fn(move || {
        let (field, separator, rest) = next_field(code?);
        code = Some(rest).filter(|rest| !rest.is_empty() && !CLOSERS.contains(&separator));
        Some(field)
    });
    fields.filter(|field| !field.is_empty() && *field != "vec!").take(64)
}

#[derive(Default)]
pub struct Splitter {
    pub is_array: bool,
    /// How many brackets are open.
    depth: u32,
    /// How many brackets were open at the first field.
    field_depth: Option<u32>,
    /// Whether the bracket round all the rows has closed.
    has_ended: bool,
    /// Whether nothing has come since a bracket or a comma, so that a comma now leaves an empty field.
    awaits_value: bool,
}

impl Splitter {
    pub fn is_flat_array(&self) -> bool {
        self.field_depth == Some(1)
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Call this at the end of the text.
    pub fn check_closed(&self) -> Result<()> {
        if self.is_open() { Err(Error::input("the array is never closed, so the file is cut short")) } else { Ok(()) }
    }

    pub fn split<'a>(&mut self, line: &'a Line, take: &mut impl FnMut(Token<'a>) -> Result<()>) -> Result<()> {
        let text = line.text.as_str();
        if let Some(cells) = (!self.is_array).then(|| boxes(text)).flatten() {
            return cells.map(Token::Field).chain([Token::RowEnd]).try_for_each(take);
        }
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
        mut code: &'a str,
        line: &Line,
        take: &mut impl FnMut(Token<'a>) -> Result<()>,
    ) -> Result<()> {
        self.is_array = true;
        while !code.is_empty() {
            let (field, separator, rest) = next_field(code);
            code = rest;
            if (!field.is_empty() || separator == ',' && self.awaits_value) && self.is_field(field, line)? {
                take(Token::Field(field))?;
            }
            let is_spacing = field.is_empty() && separator.is_whitespace();
            self.awaits_value = OPENERS.contains(&separator) || separator == ',' || is_spacing && self.awaits_value;
            if OPENERS.contains(&separator) {
                self.depth = self.depth.saturating_add(1);
            } else if CLOSERS.contains(&separator) || separator == ';' {
                // A ) may close the call that the array is given to.
                if matches!(separator, ']' | '}') && !self.is_open() {
                    return Err(line.error("a bracket closes nothing"));
                }
                self.depth = self.depth.saturating_sub(u32::from(separator != ';'));
                self.has_ended |= self.field_depth.is_some_and(|fields| self.depth + 2 <= fields);
                take(Token::RowEnd)?;
            }
        }
        // As in MATLAB, rows that have no brackets of their own end with their lines.
        if self.is_flat_array() { take(Token::RowEnd) } else { Ok(()) }
    }

    /// Words between the rows are code, such as `vec!` or `dtype=int`.
    fn is_field(&mut self, field: &str, line: &Line) -> Result<bool> {
        let is_word = field.len() > 1 && field.starts_with(|c: char| c.is_alphabetic() || c == '.');
        let is_word = is_word && !is_value_word(field);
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
