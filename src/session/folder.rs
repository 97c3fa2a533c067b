//! Lists a folder of pattern files and makes their previews, in the background.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::mailbox::Mailbox;
use super::protocol::{Command, Event, FileName, ListedFile, Listing, Preview, Source};
use super::{rule_book::RuleBook, rules};
use crate::board::Start;
use crate::engine::{EngineKind, Resources};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Pattern, source};
use crate::memory::Ledger;
use crate::platform::{files, folders, task::Task};
use crate::progress::Progress;
use crate::render::{Camera, Picture, Scene, Theme};
use crate::rule::Rule;
use crate::text::printable;
use crate::world::{Point, Rect, SpanSink, Spans, Topology};

/// One listing and one set of previews at a time. Each takes the place of the one before.
pub struct Errands {
    rules: RuleBook,
    resources: Resources,
    mailbox: Arc<Mailbox>,
    listing: Option<Errand>,
    previews: Option<Errand>,
}

impl Errands {
    pub fn new(rules: RuleBook, resources: Resources, mailbox: Arc<Mailbox>) -> Self {
        Self { rules, resources, mailbox, listing: None, previews: None }
    }

    /// Begins the command, if it is one of these.
    pub fn take(&mut self, command: &Command) {
        match command {
            Command::List(folder) => self.list(folder.clone()),
            Command::Preview(files) => self.preview(files.clone()),
            _ => {}
        }
    }

    fn list(&mut self, folder: FileName) {
        let (rules, mailbox) = (self.rules.clone(), self.mailbox.clone());
        self.listing = Some(Errand::spawn(async move |progress| {
            let listing = list(&folder.path(), &rules, progress);
            if progress(1.0).is_ok() {
                mailbox.report(Event::Listing(folder, listing.map_err(|error| *error.report)));
            }
        }));
    }

    fn preview(&mut self, files: Vec<FileName>) {
        let (rules, resources, mailbox) = (self.rules.clone(), self.resources.clone(), self.mailbox.clone());
        let work = async move |progress: Progress<'_>| {
            for file in files {
                let preview = match preview(&file.path(), &rules, resources.clone(), progress).await {
                    Err(_) if progress(1.0).is_err() => return,
                    Err(error) if error.kind() == ErrorKind::Memory => Err(Error::memory("too large for a preview")),
                    preview => preview,
                };
                mailbox.report(Event::Preview(file, preview.map_err(|error| *error.report)));
            }
        };
        self.previews = Some(Errand::spawn(work));
    }
}

/// Dropping it stops the work, without waiting: a disk may be slow to answer.
struct Errand(Arc<AtomicBool>);

impl Errand {
    fn spawn(work: impl AsyncFnOnce(Progress<'_>) + Send + 'static) -> Self {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let stop = is_stopped.clone();
        Task::spawn(async move || {
            work(&move |_: f64| if stop.load(Relaxed) { Err(Error::interrupted()) } else { Ok(()) }).await
        });
        Self(is_stopped)
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

fn is_pattern(path: &Path) -> bool {
    const ENDINGS: [&str; 14] =
        ["rle", "mc", "cells", "lif", "life", "l", "mcl", "pbm", "planes", "txt", "csv", "json", "zip", "rule"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

fn list(folder: &Path, rules: &RuleBook, progress: Progress<'_>) -> Result<Listing> {
    /// Enough for the largest public collections. These keep a home folder from taking minutes.
    const MOST_LISTED: usize = 20_000;
    const MOST_SEEN: usize = 200_000;
    let mut listing = Listing::default();
    for (seen, path) in folders::files_under(folder)?.enumerate() {
        progress(0.0)?;
        listing.is_cut_short = seen == MOST_SEEN || listing.files.len() == MOST_LISTED;
        if listing.is_cut_short {
            break;
        }
        if is_pattern(&path) {
            let name = printable(&path.strip_prefix(folder).unwrap_or(&path).to_string_lossy());
            let words = format!("{name} {}", first_comments(&path).unwrap_or_default()).to_lowercase();
            let seems_readable = is_rule_file(&path) || seems_readable(&path, rules);
            listing.files.push(ListedFile { seems_readable, file: path.into(), name, words });
        }
    }
    listing.files.sort_by_cached_key(|file| (!file.seems_readable, file.name.to_lowercase()));
    Ok(listing)
}

fn seems_readable(path: &Path, rules: &RuleBook) -> bool {
    rules.glance_at(path).err().is_none_or(|error| {
        matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::Memory) || error.patterns_in_zip().is_some()
    })
}

/// The comment lines among a file's first bytes. Reading every pattern whole would take too long.
fn first_comments(path: &Path) -> std::io::Result<String> {
    let mut head = Vec::new();
    encoding_rs_io::DecodeReaderBytes::new(std::fs::File::open(path)?).take(1024).read_to_end(&mut head)?;
    Ok(String::from_utf8_lossy(&head).lines().filter(|line| line.starts_with(['#', '!'])).collect::<Vec<_>>().join(" "))
}

fn is_rule_file(path: &Path) -> bool {
    Source::File(path.to_owned().into()).is_rule_file()
}

/// A cell in each of a rule's live states, in a square.
fn sampler(rule: Rule, ledger: &Ledger) -> Result<Pattern> {
    let (states, mut spans): (Vec<u8>, _) = ((1..rule.states()).map(|state| state as u8).collect(), Spans::new(ledger));
    for (row, y) in states.chunks((states.len() - 1).isqrt() + 1).zip(0..) {
        spans.push_states(Point::new(0, y), row)?;
    }
    Ok(Pattern { cells: spans.into(), rule: Some(rule), ..Pattern::default() })
}

async fn preview(path: &Path, rules: &RuleBook, mut resources: Resources, progress: Progress<'_>) -> Result<Preview> {
    /// About the most pixels on a side.
    const SIDE: u64 = 128;
    // A budget of its own keeps a huge file from taking the board's.
    let budget = (resources.memory.free() / 2).min(128 << 20);
    let _lease = resources.memory.reserve(budget.into(), "a preview")?;
    resources.memory = Ledger::new(budget);
    let pattern = if is_rule_file(path) {
        let file = std::fs::File::open(path).map_err(|error| files::failure("read", path, error))?;
        sampler(rules::read_rule_file(file, path, &resources.memory)?, &resources.memory)?
    } else {
        source::open(path, &rules.reading_options(Some(path), &resources.memory), progress)?.into_pattern()?
    };
    let (census, notes) = (pattern.cells.census(), &pattern.notes);
    let said = notes.name().into_iter().chain(notes.comments().iter().map(|line| line.trim()));
    let comment = said.collect::<Vec<_>>().join(" ").chars().take(600).collect();

    // The board is never stepped, so a simple rule that has enough states stands in for the pattern's.
    let rule = pattern.rule.unwrap_or_default();
    let stand_in = if rule.states() > 2 { format!("23/3/{}", rule.states()).parse()? } else { Rule::LIFE };
    let tree = EngineKind::tree_for(stand_in, Topology::Plane).unwrap_or_default();
    let mut board =
        Start { cells: pattern.cells, rule: stand_in, ..Start::default() }.build(&resources, tree, progress).await?;
    let area = census.bounds.unwrap_or(Rect::centred(1, 1));
    let block = area.width.max(area.height).div_ceil(SIDE).next_power_of_two();
    // The blocks need not line up with the pattern's edges, so the picture gets one more all round.
    let camera = Camera::framing(area.grown(block - 1), (block as f64).recip());
    let raster = board.raster(camera.view(false)).await?;
    let picture = Picture::paint(&Scene { rule, ..board.scene(camera, Theme::Classic) }, raster.as_ref());
    let bounds = census.bounds.unwrap_or_default();
    Ok(Preview { picture, bounds, population: census.population, rule, comment })
}
