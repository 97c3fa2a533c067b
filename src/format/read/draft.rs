//! The pattern being read, and the lines about it that several formats share.

use super::{Options, Reading, lines::Line, picture, size_lines, unwrap::Allowance};
use crate::{
    error::{Advice, Error, Result},
    format::{
        Pattern, Placement,
        limits::{IDLE_BYTES, IDLE_LINE_BYTES, RLE_BYTES_A_BYTE},
    },
    memory::{Lease, Ledger},
    rule::{RuleAndGrid, names},
    text::{excerpt, printable},
    world::{Cells, Point, Rect, Spans, Topology},
};

pub struct Draft {
    pub pattern: Pattern,
    pub position: Option<Point>,
    /// Whether the rule is of the History or Super kind, whose extra states mark cells.
    pub has_markings: bool,
    options: Options,
    allowance: Allowance,
    /// The rule and grid, as the file spells them.
    pub rule_text: String,
    /// The numbers above a picture or grid, and the lines that they are on.
    pub stated_size: Vec<u64>,
    pub size_lines: Vec<u64>,
    idle_bytes: usize,
    idle_lines: usize,
    /// For the text that is not cells, which may be kept as notes.
    lease: Lease,
    /// The number of the line at which text began after the cells.
    prose: Option<u64>,
}

impl Draft {
    pub fn new(options: Options, allowance: Allowance) -> Self {
        Self {
            pattern: Pattern::default(),
            position: None,
            has_markings: false,
            lease: options.ledger.lease(),
            options,
            allowance,
            rule_text: String::new(),
            stated_size: Vec::new(),
            size_lines: Vec::new(),
            idle_bytes: 0,
            idle_lines: 0,
            prose: None,
        }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.options.ledger
    }

    pub fn reading(&self) -> Option<Reading> {
        self.options.format
    }

    /// The file's own grid, if that is bounded and will be used.
    pub fn own_grid(&self) -> Option<Rect> {
        self.pattern.grid.filter(|_| !self.options.replaces_grid).and_then(Topology::area)
    }

    pub fn finish(mut self) -> Pattern {
        self.pattern.notes.hold(self.lease);
        self.pattern
    }

    /// Each warning is given once.
    pub fn warn(&mut self, warning: &str) {
        let warning = printable(warning);
        if self.pattern.warnings.len() < 8 && !self.pattern.warnings.contains(&warning) {
            self.pattern.warnings.push(warning);
        }
    }

    /// For a guess that the user can overrule by asking for `other_reading`.
    pub fn warn_of_doubt(&mut self, warning: &str, other_reading: &str) {
        self.warn(warning);
        self.pattern.other_reading = Some(other_reading.to_owned());
    }

    /// Whether a state of a History or Super rule is live.
    pub fn marked_state(&mut self, state: usize) -> Result<bool> {
        if state == 6 && !self.options.replaces_rule {
            return Err(Error::input("state 6 (F) kills the live cells beside it, which no two-state rule can do")
                .advise(Advice::OverrideRule("to drop those cells and run the rest, give the plain rule".into())));
        }
        if state > 1 {
            self.warn("the markings of a History or Super rule were dropped: odd states are live, and even ones dead");
        }
        Ok(state % 2 == 1)
    }

    pub fn warn_of_skipping(&mut self, line: &Line) {
        self.warn(&format!(
            "line {} is not part of the pattern and was skipped: {}",
            line.number,
            excerpt(line.text.trim())
        ));
    }

    /// Lets a gzip expand by this much more, because the cells need it.
    pub fn allow(&mut self, bytes: u128) {
        self.allowance.set(self.allowance.get().saturating_add(u64::try_from(bytes).unwrap_or(u64::MAX)));
    }

    /// The same, for an RLE whose cells have grown by `bytes` in memory.
    pub fn allow_for_runs(&mut self, bytes: u64) {
        self.allow((bytes * RLE_BYTES_A_BYTE).into());
    }

    /// Counts a line that holds no cells.
    pub fn idle(&mut self, line: &Line) -> Result<()> {
        self.idle_bytes += line.text.len() + IDLE_LINE_BYTES;
        self.idle_lines += usize::from(!line.text.trim().is_empty());
        if self.idle_bytes > IDLE_BYTES {
            return Err(line.error("comments, prose and blank lines have passed the limit of 16 MiB"));
        }
        self.lease.cover((self.idle_bytes + self.idle_lines * 3 * size_of::<String>()) as u128, "the file's comments")
    }

    /// For when the lines so far are going to be read again.
    pub fn forget_idle_text(&mut self) {
        (self.idle_bytes, self.idle_lines) = (0, 0);
    }

    /// Skips words after the cells, such as the end of a message.
    pub fn take_prose(&mut self, line: &Line) -> Result<()> {
        self.warn_of_skipping(line);
        self.prose.get_or_insert(line.number);
        self.idle(line)
    }

    /// Call it before taking cells. If they follow prose, that may have been cells too.
    pub fn check_not_ended(&self) -> Result<()> {
        let Some(number) = self.prose else { return Ok(()) };
        Err(Error::input("there is text in the middle of the pattern")
            .within(format!("line {number}"))
            .advise("remove it, or start it with #C"))
    }

    /// Takes a line that is blank, starts with `#` or is prose, and says whether this was anything else.
    pub fn holds_cells(&mut self, line: &Line) -> Result<bool> {
        if self.take_hash_line(line)? {
            return Ok(false);
        }
        if line.text.trim_start().starts_with(char::is_alphabetic) && picture::is_prose(&line.text) {
            return self.take_prose(line).map(|()| false);
        }
        self.check_not_ended().map(|()| true)
    }

    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        self.rule_text = text.trim().to_owned();
        let (rule, grid) = text.split_once(':').unwrap_or((text, ""));
        let rule = rule.trim();
        self.has_markings = names::without_markings(rule).is_some();
        match rule.parse() {
            Ok(rule) => self.pattern.rule = Some(rule),
            Err(error) if !self.options.replaces_rule && !rule.is_empty() => return Err(error),
            Err(_) => {}
        }
        match format!("Life:{grid}").parse::<RuleAndGrid>() {
            Ok(read) => self.pattern.grid = read.grid.or(self.pattern.grid),
            Err(error) if !self.options.replaces_grid => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    pub fn set_generation(&mut self, text: &str) -> Result<()> {
        self.pattern.generation = text.trim().replace(',', "").parse().map_err(|_| {
            Error::input(format!(
                "the generation \"{}\" is not a whole number from 0 to the limit of 2^128 − 1",
                excerpt(text)
            ))
        })?;
        Ok(())
    }

    /// Takes a line that is blank or starts with `#`, and says whether this was one.
    pub fn take_hash_line(&mut self, line: &Line) -> Result<bool> {
        let text = line.text.trim();
        if let Some(rest) = text.strip_prefix('#') {
            self.interpret(rest).map_err(|error| error.within(line.place()))?;
        } else if !text.is_empty() {
            return Ok(false);
        }
        self.idle(line).map(|()| true)
    }

    fn interpret(&mut self, line: &str) -> Result<()> {
        let (tag, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match tag {
            _ if tag.eq_ignore_ascii_case("CXRLE") => self.extended_rle(rest)?,
            // Xlife's positions, which Golly ignores in an RLE.
            "P" | "R" if rest.trim().is_empty() || point(rest).is_ok() && !rest.contains(',') => {}
            "R" | "r" => self.set_rule(rest)?,
            "G" if rest.trim().starts_with(|c: char| c.is_ascii_digit()) => self.set_generation(rest)?,
            _ if self.take_stated_rule(line) => {}
            "N" => self.pattern.notes.add_name(rest),
            "O" => self.pattern.notes.add_author(rest),
            "C" | "c" | "D" | "" => self.pattern.notes.add_comment(rest),
            _ => self.pattern.notes.add_comment(line),
        }
        Ok(())
    }

    /// Takes the rule from a comment such as `Rule: B36/S23` or `R23/36`, and says whether this was one.
    pub fn take_stated_rule(&mut self, comment: &str) -> bool {
        let rest = ["Rule", "rule", "R"].iter().find_map(|word| comment.trim().strip_prefix(word));
        let rule = rest.map(|rest| rest.trim_start_matches([' ', ':', '='])).filter(|rule| rule.contains('/'));
        rule.is_some_and(|rule| rule.parse::<RuleAndGrid>().is_ok() && self.set_rule(rule).is_ok())
    }

    fn extended_rle(&mut self, fields: &str) -> Result<()> {
        let compact: String = fields.split_whitespace().collect::<String>().to_ascii_lowercase();
        let value = |key: &str| {
            let rest = compact.split_once(key)?.1;
            Some(
                rest[..["pos=", "gen="].iter().filter_map(|key| rest.find(key)).min().unwrap_or(rest.len())]
                    .trim_end_matches(','),
            )
        };
        self.position = value("pos=").map(point).transpose()?.or(self.position);
        value("gen=").map_or(Ok(()), |generation| self.set_generation(generation))
    }

    /// Ends a picture or a grid that is `size` as it is drawn.
    pub fn finish_rows(&mut self, spans: Spans, size: (u64, u64)) -> Result<()> {
        if !self.stated_size.is_empty() && !size_lines::agree(&self.stated_size, size) {
            let numbers: Vec<String> = self.stated_size.iter().map(u64::to_string).collect();
            self.warn(&format!(
                "the numbers at the top, {}, were skipped; the cells below are {} rows of {}",
                numbers.join(" "),
                size.1,
                size.0
            ));
        }
        self.finish_framed(spans, size)
    }

    /// Ends a pattern whose cells were read from (0, 0). The frame is the size that the file claims.
    pub fn finish_framed(&mut self, spans: Spans, frame: (u64, u64)) -> Result<()> {
        let cells = Cells::from(spans);
        let (right, bottom) = cells.bounds().map_or((0, 0), |bounds| (bounds.right() as u64, bounds.bottom() as u64));
        let (width, height) = if right <= frame.0 && bottom <= frame.1 { frame } else { (right, bottom) };
        if (width, height) != frame && frame.0 > 0 && frame.1 > 0 {
            self.warn(&format!(
                "the cells reach {right}×{bottom}, past the {}×{} that the header gives",
                frame.0, frame.1
            ));
        }
        self.pattern.cells = cells.moved(self.position.unwrap_or_default())?;
        if self.position.is_none() {
            self.pattern.placement = Placement::Framed { width, height };
        }
        Ok(())
    }
}

/// Two integers, separated by a comma or by spaces.
pub fn point(text: &str) -> Result<Point> {
    let mut numbers =
        text.split([',', ';', ' ', '\t']).filter(|part| !part.is_empty()).map(|part| part.replace('−', "-").parse());
    match (numbers.next(), numbers.next(), numbers.next()) {
        (Some(Ok(x)), Some(Ok(y)), None) => Point::checked(x, y),
        _ => Err(Error::input(format!(
            "\"{}\" is not a position: two integers within the limit of ±2^60",
            excerpt(text.trim())
        ))),
    }
}
