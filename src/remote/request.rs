//! The board that the near end asks for, and the part of the far machine that it may use.

use serde::{Deserialize, Serialize};

use crate::board::{BoardOptions, Size, start::TypedRule};
use crate::engine::{EngineKind, ResourceOptions, resources::vector_level};
use crate::error::Result;
use crate::format::read::Reading;
use crate::rule::Rule;
use crate::session::protocol::FileName;
use crate::text;
use crate::world::{Density, Edges, Soup, Topology};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FirstPattern {
    /// None, so the board is a soup.
    Soup,
    /// A name from the library, an apgcode or a soup's name.
    BuiltIn(String),
    /// A file at the near end, which counts as named by command 0.
    File(FileName),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub pattern: FirstPattern,
    /// The pattern's rule, if its file is at the near end.
    pub pattern_rule: Option<Rule>,
    pub engine: EngineKind,
    /// Whether to say what size of soup to offer a new user.
    pub offers_first_boards: bool,
    /// The name of the session's autosave. With `resumes`, the board is what an earlier session left under it.
    pub autosave: u64,
    pub resumes: bool,

    size: Option<Size>,
    edges: Option<Edges>,
    rule: Option<(String, Option<Topology>)>,
    soup: Option<Density>,
    seed: u64,
    format: Option<String>,

    threads: Option<u16>,
    adapter: Option<String>,
    memory: Option<u64>,
    no_sleep: bool,
    shape: Option<String>,
    /// A name for [`vector_level`] at the far end.
    vectors: Option<String>,
}

impl Request {
    /// The seed is chosen here, so that the board can be made again.
    pub fn new(
        pattern: FirstPattern,
        engine: EngineKind,
        board: BoardOptions,
        machine: &ResourceOptions,
        vectors: Option<String>,
    ) -> Self {
        Self {
            pattern,
            pattern_rule: None,
            engine,
            offers_first_boards: false,
            autosave: rand::random(),
            resumes: false,
            size: board.size,
            edges: board.edges,
            rule: board.typed_rule.map(|rule| (rule.name.to_owned(), rule.grid)),
            soup: board.soup,
            seed: board.seed.unwrap_or_else(Soup::fresh_seed),
            format: board.format.map(Reading::name),
            threads: machine.threads.map(|threads| threads as u16),
            adapter: machine.adapter.clone(),
            memory: machine.memory,
            no_sleep: machine.no_sleep,
            shape: machine.shape.map(|shape| shape.to_string()),
            vectors,
        }
    }

    /// The rule as the user typed it.
    pub fn rule_text(&mut self) -> Option<&mut String> {
        self.rule.as_mut().map(|(text, _)| text)
    }

    /// Whether the parts that nothing else will check could have come from a command line.
    pub fn is_sound(&self) -> bool {
        self.rule.iter().flat_map(|(_, grid)| grid).all(|grid| grid.is_sound())
            && self.soup.is_none_or(Density::is_sound)
            && self.threads.is_none_or(|threads| (1..=4096).contains(&threads))
            && self.memory != Some(0)
    }

    pub fn board_options(&self) -> Result<BoardOptions> {
        Ok(BoardOptions {
            size: self.size,
            edges: self.edges,
            typed_rule: self.rule.as_ref().map(|(name, grid)| TypedRule { name: text::kept(name), grid: *grid }),
            keeps_states: true,
            soup: self.soup,
            seed: Some(self.seed),
            format: self.format.as_deref().map(str::parse).transpose()?,
            ..BoardOptions::default()
        })
    }

    pub fn resource_options(&self) -> Result<ResourceOptions> {
        let level = |name: &String| vector_level(name).map_err(|error| error.within("on the far machine"));
        Ok(ResourceOptions {
            threads: self.threads.map(usize::from),
            adapter: self.adapter.clone(),
            memory: self.memory,
            no_sleep: self.no_sleep,
            shape: self.shape.as_deref().map(str::parse).transpose()?,
            vectors: self.vectors.as_ref().map(level).transpose()?,
            is_interactive: true,
            ..ResourceOptions::default()
        })
    }
}
