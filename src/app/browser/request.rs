//! What the page's address asks for. `session/share.rs` makes such addresses.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};

use crate::board::{BoardOptions, Start};
use crate::count;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, Result};
use crate::format::{read, source};
use crate::memory::Ledger;
use crate::rule::{Lookup, RuleAndGrid};
use crate::text::excerpt;

#[derive(Default)]
pub struct Request {
    pub options: BoardOptions,
    pub engine: EngineKind,
    pub running: bool,
    /// The generation to go to, once the board is open.
    pub generation: Option<u128>,
    /// Whether the address asks for anything at all.
    pub has_parameters: bool,
    pattern: Option<String>,
    cells: Option<String>,
}

impl Request {
    /// Keys that it does not know are left alone, since other sites add their own to links.
    pub fn parse(address: &str) -> Result<Self> {
        let (address, fragment) = address.split_once('#').unwrap_or((address, ""));
        let cells = fragment.strip_prefix("cells=").map(str::to_owned);
        let options = BoardOptions { keeps_states: true, ..BoardOptions::default() };
        let mut request = Self { has_parameters: cells.is_some(), cells, options, ..Self::default() };
        // A + in a MAP rule is itself, not a space.
        let query = address.split_once('?').map_or("", |(_, query)| query).replace('+', "%2B");
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            request.set(&key, &value).map_err(|error| error.within(format!("the link's {key}={}", excerpt(&value))))?;
        }
        Ok(request)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match (key, value) {
            ("size", _) => self.options.size = Some(value.parse()?),
            ("edges", _) => self.options.edges = Some(value.parse()?),
            ("rule", _) => {
                self.options.rule =
                    Some(RuleAndGrid::parse(value, &Lookup { keeps_markings: true, ..Lookup::default() })?)
            }
            ("soup", _) => self.options.soup = Some(value.parse()?),
            ("seed", _) => {
                self.options.seed =
                    Some(value.parse().map_err(|error| Error::input("expected a whole number").caused_by(error))?)
            }
            ("engine", _) => self.engine = value.parse()?,
            ("pattern", _) => self.pattern = Some(value.to_owned()),
            ("g", _) => self.generation = Some(count::generations(value)?),
            ("run", _) => self.running = !matches!(value, "0" | "false"),
            _ => return Ok(()),
        }
        self.has_parameters = true;
        Ok(())
    }

    /// Whether it leaves the board to the program.
    pub fn has_default_board(&self) -> bool {
        self.pattern.is_none() && self.cells.is_none() && self.options.size.is_none() && self.options.grid().is_none()
    }

    pub fn start(&self, memory: &Ledger, default_side: u64) -> Result<Start> {
        let options = &self.options.for_reading(memory);
        let unknown =
            |name: &str| Error::input(format!("\"{}\" is neither in the library nor an apgcode", excerpt(name)));
        let opened = match (&self.cells, &self.pattern) {
            (Some(cells), _) => Some(unpack(cells, options)),
            (None, Some(name)) => Some(source::built_in(name, options).unwrap_or_else(|| Err(unknown(name)))),
            (None, None) => None,
        };
        let opened = opened.transpose().map_err(|error| error.within("the link's pattern"))?;
        Ok(self.options.resolve(opened, default_side)?.0)
    }
}

/// Finds what would keep the session from starting, while that can still be a message over an empty board.
pub fn check_can_start(start: &Start, engine: EngineKind, resources: &Resources) -> Result<()> {
    engine.check(start.rule, start.topology)?;
    let maker = engine.maker_for(start.rule, start.topology.is_plain());
    start.topology.area().map_or(Ok(()), |area| maker.reserve(area, &resources.memory).map(drop))
}

/// Reads a pattern file that was gzipped and put in base64.
fn unpack(text: &str, options: &read::Options) -> Result<read::Opened<'static>> {
    let damaged = Error::input("it is cut short or damaged").advise("ask for the link again");
    let bytes = BASE64.decode(text).map_err(|error| damaged.caused_by(error))?;
    read::open(std::io::Cursor::new(bytes), options)?.into_pattern().map(Into::into)
}
