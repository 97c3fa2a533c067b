//! Where a session finds rule files.

use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::format::read::{self, Reading};
use crate::memory::Ledger;
use crate::rule::{FoundRuleFile, Lookup, Rule};

#[derive(Clone, Default)]
pub struct RuleBook {
    /// The folders that the user named, after those of the rule files that were opened.
    named: Vec<PathBuf>,
    /// The folder of the pattern file that was opened last.
    beside: Option<PathBuf>,
    /// Rules whose files are in none of the folders, the newest first: they were dropped, pasted, or came in a pattern.
    loose: Vec<Rule>,
}

fn folder_of(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok()?.parent().map(Path::to_owned)
}

impl RuleBook {
    const MOST_LOOSE: usize = 16;

    /// `file` is the pattern that the session starts with, if it is one.
    pub fn new(named: Vec<PathBuf>, file: Option<&Path>) -> Self {
        Self { named, beside: file.and_then(folder_of), loose: Vec::new() }
    }

    /// How to find the rule of the pattern in `file`, or with none a rule that is typed or pasted. Markings are kept.
    pub fn lookup(&self, file: Option<&Path>) -> Lookup {
        let own_folder = file.map_or(self.beside.clone(), folder_of);
        let is_beside_file =
            |rule: &Rule| own_folder.as_ref().is_some_and(|folder| folder.join(format!("{rule}.rule")).exists());
        let texts = self.loose.iter().filter(|rule| !is_beside_file(rule)).filter_map(|rule| rule.source());
        // Opening a file puts its own folder first.
        let folders = self.beside.iter().filter(|_| file.is_none()).chain(&self.named).cloned().collect();
        Lookup { texts: texts.map(str::to_owned).collect(), folders, keeps_markings: true, ..Lookup::default() }
    }

    pub fn reading_options(&self, file: Option<&Path>, ledger: &Ledger) -> read::Options {
        read::Options { lookup: self.lookup(file), ..read::Options::new(ledger) }
    }

    /// Reads only the start of a pattern file, which is where its rule and its grid are named. It fails as interrupted
    /// if all is well so far and there is more to do.
    pub fn glance_at(&self, path: &Path) -> Result<()> {
        self.glance(std::fs::File::open(path)?, Some(path), None, 1 << 20)
    }

    fn lookup_beside(&self, file: Option<&Path>) -> Lookup {
        let mut lookup = self.lookup(file);
        lookup.folders.splice(..0, file.and_then(folder_of));
        lookup
    }

    fn glance(&self, mut input: impl Read, file: Option<&Path>, format: Option<Reading>, budget: u64) -> Result<()> {
        let done = Cell::new(0);
        let start = read::FnReader(|buffer: &mut [u8]| {
            if done.get() >= budget as usize / 8 {
                return Err(std::io::Error::other(Error::interrupted()));
            }
            input.read(buffer).inspect(|read| done.set(done.get() + read))
        });
        let lookup = Lookup { only_finds_files: true, ..self.lookup_beside(file) };
        read::open(start, &read::Options { format, lookup, ..read::Options::new(&Ledger::new(budget)) }).map(drop)
    }

    /// The rule of a pattern, which comes from `file` or from none, if a rule file on this machine gives it.
    pub fn rule_file_for(&self, pattern: impl Read, file: Option<&Path>, format: Option<Reading>) -> Option<Rule> {
        let error = self.glance(pattern, file, format, 16 << 20).err()?;
        let FoundRuleFile(name) = std::error::Error::source(&error)?.downcast_ref()?;
        self.lookup_beside(file).rule(name).ok()
    }

    pub fn note_opened(&mut self, file: &Path) {
        self.beside = folder_of(file);
    }

    pub fn note_rule_file(&mut self, file: &Path) {
        let folder = folder_of(file);
        self.named.retain(|other| Some(other) != folder.as_ref());
        self.named.splice(..0, folder);
    }

    /// For a rule whose file is with the window, on another machine. No file here takes its place.
    pub fn receive(&mut self, rule: Rule) {
        self.beside = None;
        self.remember(rule);
    }

    /// Makes sure that the rule's name finds it. One that the folders give is read afresh each time, so it can be edited.
    pub fn remember(&mut self, rule: Rule) {
        if rule.source().is_none() {
            return;
        }
        let name = rule.to_string();
        self.loose.retain(|other| other.to_string() != name);
        if self.lookup(None).rule(&name).ok() != Some(rule) {
            self.loose.insert(0, rule);
            self.loose.truncate(Self::MOST_LOOSE);
        }
    }
}
