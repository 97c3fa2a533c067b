//! Where a copy of the board outlives a crash.
//!
//! Each window has its own `autosave-1/NAME.board`, an ordinary pattern file, where 1 is the version of this
//! arrangement. It holds a lock on `NAME.lock` for as long as it lives, so a board whose lock is free was orphaned. The
//! first line of the lock's file is the board's note. The next board is `NAME.part` until it is whole.

use std::fs::{self, File, TryLockError};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::platform::{Orphan, Written, files::AtomicFile};

const FOLDER: &str = "autosave-1";

pub struct Autosave {
    path: Option<PathBuf>,
    lock: Option<File>,
    /// The path of the newest autosave that no running window owned when this one began. It may have only a note.
    orphan: Option<PathBuf>,
    /// The thread that waits for the disk to take the last save, and says how long that took.
    flush: Option<JoinHandle<Result<Duration>>>,
}

fn note_of(board: &Path) -> String {
    fs::read_to_string(board.with_extension("lock")).unwrap_or_default()
}

fn orphan_at(board: &Path) -> Orphan {
    Orphan { board: board.exists().then(|| board.to_owned()), note: note_of(board) }
}

/// It asks for a shared lock, because NFS gives no other kind on a file that is open only for reading.
fn is_owned(board: &Path) -> bool {
    let is_locked = |lock: File| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock));
    File::open(board.with_extension("lock")).is_ok_and(is_locked)
}

fn newest_orphan(folder: &Path) -> Option<PathBuf> {
    let files = fs::read_dir(folder.join(FOLDER)).ok()?.flatten();
    let boards =
        files.map(|file| (file.metadata().and_then(|file| file.modified()).ok(), file.path().with_extension("board")));
    let orphans = boards.filter(|(_, board)| (board.exists() || !note_of(board).is_empty()) && !is_owned(board));
    orphans.max().map(|(_, board)| board)
}

fn remove(board: &Path) {
    for extension in ["part", "board", "lock"] {
        fs::remove_file(board.with_extension(extension)).ok();
    }
}

/// A process that is killed as it saves leaves part of a board, which may be gigabytes.
fn remove_abandoned_parts(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    for part in files.filter(|path| path.extension().is_some_and(|end| end == "part") && !is_owned(path)) {
        fs::remove_file(part).ok();
    }
}

impl Autosave {
    /// Whether to keep a board that is no loss, such as one that has only run. A desktop asks before it restores one.
    pub const KEEPS_EVERY_BOARD: bool = false;

    pub fn new(folder: Option<PathBuf>) -> Self {
        Self::named_offering(folder, rand::random())
    }

    /// One that a later process can find again by its name. It offers no orphan.
    pub fn named(folder: Option<PathBuf>, name: u64) -> Self {
        let path = folder.map(|folder| folder.join(FOLDER).join(format!("{name:016x}.board")));
        Self { path, lock: None, orphan: None, flush: None }
    }

    /// The same, but it offers the newest orphan, as [`new`](Self::new) does.
    pub fn named_offering(folder: Option<PathBuf>, name: u64) -> Self {
        Self { orphan: folder.as_deref().and_then(newest_orphan), ..Self::named(folder, name) }
    }

    /// Whether an earlier process still has this name, and so may yet save.
    pub fn is_taken(&self) -> bool {
        self.path.as_deref().is_some_and(is_owned)
    }

    /// What an earlier process left under this name.
    pub fn left(&self) -> Option<Orphan> {
        self.path.as_deref().map(orphan_at)
    }

    /// How long after a change to save a grid of `cells`, if the last save took `cost` and ended `_rest` ago.
    ///
    /// Saving takes no more than about a twentieth of the time.
    pub fn delay(has_only_run: bool, cells: u128, cost: Duration, _rest: Duration) -> Duration {
        /// A low guess at the cells saved in a second.
        const RATE: f64 = 2e9;
        let least = Duration::from_millis(if has_only_run { 5000 } else { 500 });
        (20 * cost.max(Duration::from_secs_f64(cells as f64 / RATE))).max(least)
    }

    /// Takes the lock, if it has not yet, and returns the path to save to.
    fn claim(&mut self) -> Result<Option<PathBuf>> {
        if let (Some(path), None) = (&self.path, &self.lock) {
            path.parent().inspect(|folder| remove_abandoned_parts(folder)).map_or(Ok(()), fs::create_dir_all)?;
            let lock = File::create(path.with_extension("lock"))?;
            // Where there are no locks, another window may offer to restore this one's work, which does no harm.
            lock.try_lock().ok();
            self.lock = Some(lock);
        }
        Ok(self.path.clone())
    }

    /// `write` writes the board. The limit that it is given, and its answer, matter only in a browser.
    ///
    /// The disk may take longer than the writing, so this does not wait for it. Call [`finish`](Self::finish) next.
    pub async fn save(
        &mut self,
        write: impl AsyncFnOnce(&mut dyn Write, Option<usize>) -> Result<Written>,
    ) -> Result<()> {
        let Some(path) = self.claim()? else { return Ok(()) };
        let mut file = AtomicFile::create_as_part(&path)?;
        write(file.writer(), None).await?;
        let began = Instant::now();
        self.flush = Some(std::thread::Builder::new().spawn(move || file.commit().map(|()| began.elapsed()))?);
        Ok(())
    }

    /// Whether [`finish`](Self::finish) would have to wait.
    pub fn is_flushing(&self) -> bool {
        self.flush.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Waits until the last save has replaced the one before it, and returns how long the disk took.
    pub fn finish(&mut self) -> Result<Duration> {
        let Some(thread) = self.flush.take() else { return Ok(Duration::ZERO) };
        thread.join().map_err(|_| Error::input("the thread that was writing it has failed"))?
    }

    /// After a save has failed, whether the one before it is still there.
    pub fn has_copy(&self) -> bool {
        self.path.as_deref().is_some_and(Path::exists)
    }

    /// Writes a line over the last, in one call, so that a kill cannot leave half of it. A failure is left for the next
    /// save to report.
    pub fn note(&mut self, line: &str) {
        if let (Ok(_), Some(lock)) = (self.claim(), &mut self.lock) {
            lock.rewind().and_then(|()| lock.write_all(line.as_bytes())).ok();
        }
    }

    /// It is one no longer if its window has reconnected since.
    pub fn orphan(&self) -> Option<Orphan> {
        self.orphan.as_deref().filter(|path| !is_owned(path)).map(orphan_at)
    }

    /// Deletes the orphan. If it has been restored it becomes this autosave, so its work is never without a file.
    /// Says whether it did become that.
    pub fn release_orphan(&mut self, is_restored: bool) -> bool {
        let Some(orphan) = self.orphan.take().filter(|path| !is_owned(path)) else { return false };
        let is_adopted =
            is_restored && self.claim().is_ok_and(|own| own.is_some_and(|own| fs::rename(&orphan, own).is_ok()));
        if is_adopted || !is_restored {
            remove(&orphan);
        }
        is_adopted
    }

    /// Deletes the autosave and its note.
    pub fn discard(&mut self) {
        self.finish().ok();
        if let (Some(_), Some(path)) = (self.lock.take(), &self.path) {
            remove(path);
        }
    }
}
