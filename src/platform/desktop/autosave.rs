//! A copy of unsaved work that outlives a crash.
//!
//! Each window has its own `autosave-1/NAME.board`, an ordinary PBM or macrocell file, where 1 is the version of this
//! arrangement. It holds a lock on `NAME.lock` for as long as it lives, so a board whose lock is free was orphaned.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use web_time::Instant;

use crate::{error::Result, platform::files::AtomicFile};

const FOLDER: &str = "autosave-1";

pub struct Autosave {
    path: Option<PathBuf>,
    lock: Option<File>,
    /// The newest autosave that no running window owned when this one began.
    orphan: Option<PathBuf>,
    due: Option<Instant>,
    /// How long the last save took.
    cost: Duration,
}

fn newest_orphan(folder: &Path) -> Option<PathBuf> {
    let is_owned = |path: &Path| File::open(path.with_extension("lock")).is_ok_and(|lock| lock.try_lock().is_err());
    let boards = fs::read_dir(folder.join(FOLDER)).ok()?.flatten().map(|entry| entry.path());
    let orphans =
        boards.filter(|path| path.extension().is_some_and(|extension| extension == "board") && !is_owned(path));
    orphans.max_by_key(|path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok())
}

fn remove(path: &Path) {
    for file in [path.to_owned(), path.with_extension("lock")] {
        fs::remove_file(file).ok();
    }
}

impl Autosave {
    /// Whether Clear and Open overwrite the autosave. On a desktop they do not, so cleared work can be recovered.
    pub const FOLLOWS_THE_BOARD: bool = false;

    pub fn new(folder: Option<PathBuf>) -> Self {
        let name = format!("{:016x}.board", rand::random::<u64>());
        let (orphan, path) =
            (folder.as_deref().and_then(newest_orphan), folder.map(|folder| folder.join(FOLDER).join(name)));
        Self { path, lock: None, orphan, due: None, cost: Duration::ZERO }
    }

    /// Saving comes soon after a change, but takes no more than about a twentieth of the time.
    pub fn note_change(&mut self, cells: u128) {
        /// A low guess at the cells saved in a second.
        const RATE: f64 = 2e9;
        let delay = (20 * self.cost.max(Duration::from_secs_f64(cells as f64 / RATE))).max(Duration::from_secs(2));
        self.due = self.due.or(self.path.as_ref().map(|_| Instant::now() + delay));
    }

    /// How long until a save is due, if one is.
    pub fn wait(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// Takes the lock, if it has not yet, and returns the path to save to.
    fn claim(&mut self) -> Result<Option<PathBuf>> {
        if let (Some(path), None) = (&self.path, &self.lock) {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let lock = File::create(path.with_extension("lock"))?;
            // Where there are no locks, another window may offer to restore this one's work, which does no harm.
            lock.try_lock().ok();
            self.lock = Some(lock);
        }
        Ok(self.path.clone())
    }

    /// `write` writes the board. The limit that it is given, and its answer, matter only in a browser.
    pub async fn save(&mut self, write: impl AsyncFnOnce(&mut dyn Write, Option<usize>) -> Result<bool>) -> Result<()> {
        // If it fails, it is not tried again at once.
        (self.due, self.cost) = (None, Duration::from_secs(3));
        let (Some(path), began) = (self.claim()?, Instant::now()) else { return Ok(()) };
        let mut file = AtomicFile::create(&path, false)?;
        write(file.writer(), None).await?;
        file.commit().map(|()| self.cost = began.elapsed())
    }

    pub fn orphan(&self) -> Option<PathBuf> {
        self.orphan.clone()
    }

    /// Deletes the orphan. If it has been restored it becomes this autosave, so its work is never without a file.
    pub fn release_orphan(&mut self, is_restored: bool) {
        let Some(orphan) = self.orphan.take() else { return };
        if !is_restored || self.claim().is_ok_and(|own| own.is_some_and(|own| fs::rename(&orphan, own).is_ok())) {
            remove(&orphan);
        }
    }

    /// Deletes the autosave, once the work has been saved properly or given up.
    pub fn discard(&mut self) {
        self.due = None;
        if let (Some(_), Some(path)) = (self.lock.take(), &self.path) {
            remove(path);
        }
    }
}
