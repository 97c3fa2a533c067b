//! Boards as links, and as text for a browser to keep.
//!
//! A link's query has the command line's options. Its fragment, `#cells=…`, may carry a whole pattern file, gzipped and
//! in URL-safe base64. People keep links, so neither may change.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};

use super::session::Session;
use crate::{
    board::{BoardOptions, Start},
    count,
    engine::EngineKind,
    error::{Error, Result},
    format::{Format, read, source},
    memory::Ledger,
    platform::files,
    progress::Progress,
    text::excerpt,
    world::{Detail, Edges},
};

/// Longer links are cut by some chat and mail programs.
const MAX_LINK: usize = 8000;

#[derive(Default)]
pub struct Request {
    pub options: BoardOptions,
    pub engine: EngineKind,
    pub running: bool,
    /// To go to, once open.
    pub generation: Option<u128>,
    pattern: Option<String>,
    cells: Option<String>,
}

impl Request {
    /// Keys that it does not know are left alone, since other sites add their own to links.
    pub fn parse(address: &str) -> Result<Self> {
        let (address, fragment) = address.split_once('#').unwrap_or((address, ""));
        let mut request = Self { cells: fragment.strip_prefix("cells=").map(str::to_owned), ..Self::default() };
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
            ("edges", "wrap") => self.options.edges = Some(Edges::Wrap),
            ("edges", "dead") => self.options.edges = Some(Edges::Dead),
            ("edges", _) => return Err(Error::input("expected wrap or dead")),
            ("rule", _) => self.options.rule = Some(value.parse()?),
            ("soup", _) => self.options.soup = Some(value.parse()?),
            ("seed", _) => {
                self.options.seed = Some(value.parse().map_err(|_| Error::input("expected a whole number"))?)
            }
            ("engine", _) => self.engine = value.parse()?,
            ("pattern", _) => self.pattern = Some(value.to_owned()),
            ("g", _) => self.generation = Some(count::generations(value)?),
            ("run", _) => self.running = !matches!(value, "0" | "false"),
            _ => {}
        }
        Ok(())
    }

    /// Whether it leaves the board to the program.
    pub fn is_plain(&self) -> bool {
        self.pattern.is_none()
            && self.cells.is_none()
            && self.options.size.is_none()
            && self.options.rule.is_none_or(|rule| rule.grid.is_none())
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

/// Reads what [`pack`] made.
pub fn unpack(text: &str, options: &read::Options) -> Result<read::Opened<'static>> {
    let bytes =
        BASE64.decode(text).map_err(|_| Error::input("it is cut short or damaged").advise("ask for the link again"))?;
    read::open(std::io::Cursor::new(bytes), options)?.into_pattern().map(Into::into)
}

/// The board as text of at most `limit` characters, if it fits.
pub async fn pack(session: &mut Session, limit: usize, progress: Progress<'_>) -> Result<Option<String>> {
    let (notes, board) = (session.notes(), &mut session.board);
    let (population, cells) =
        (board.census(Detail::Counts).await?.population, board.topology().area().map(|area| area.cells()));
    // Packing a large board only to find that it does not fit would take a while.
    let format = match cells {
        _ if board.engine() == EngineKind::HashLife => Format::Macrocell,
        Some(cells) if cells <= 16 * limit as u128 && population > cells / 16 => Format::Pbm,
        _ if population <= 2 * limit as u128 => Format::Rle,
        _ => return Ok(None),
    };
    let mut bytes = Vec::new();
    board.write(format, &notes, &mut bytes, progress).await?;
    Ok(Some(BASE64.encode(files::gzipped(&bytes)?)).filter(|text| text.len() <= limit))
}

/// A link to the board on `page`, unless it would be too long. A soup that has only run needs just its seed.
pub async fn link(session: &mut Session, page: &str, progress: Progress<'_>) -> Result<Option<String>> {
    let (page, start) = (page.split(['?', '#']).next().unwrap_or_default(), session.start());
    let Some(soup) = start.soup.filter(|_| session.has_only_run() && start.cells.bounds().is_none()) else {
        return Ok(pack(session, MAX_LINK, progress).await?.map(|cells| format!("{page}#cells={cells}")));
    };
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair(
        "size",
        &start.topology.area().map_or("unbounded".to_owned(), |area| format!("{}x{}", area.width, area.height)),
    );
    query.extend_pairs((start.topology.edges() == Some(Edges::Dead)).then_some(("edges", "dead")));
    query.extend_pairs([
        ("rule", start.rule.to_string()),
        ("soup", soup.density.fraction().to_string()),
        ("seed", soup.seed.to_string()),
    ]);
    query.extend_pairs(
        Some(session.board.generation())
            .filter(|&generation| generation > 0)
            .map(|generation| ("g", generation.to_string())),
    );
    Ok(Some(format!("{page}?{}", query.finish())))
}
