//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::error::Result;
use crate::platform::{self, files};
use crate::render::Theme;
use crate::session::protocol::Speed;
use crate::world::{Density, Soup};

const FILE: &str = "settings.json";
const VERSION: u32 = 1;

/// A missing field takes its default, so adding one needs no new version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: Theme,
    pub speed: Speed,
    /// The density of new soups, from 0 to 1.
    pub density: f64,
    pub pencil_size: u32,
    pub eraser_size: u32,
    pub soup_size: u32,
    pub shows_minimap: bool,
    pub shows_inspector: bool,
    pub shows_legend: bool,
    /// Whether a window that is opened with no arguments offers first boards.
    pub shows_welcome: bool,
    pub recent_files: Vec<PathBuf>,
    /// The user's own folder of patterns.
    pub library_folder: Option<String>,
}

/// What can be read of any version's file.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: Theme::Activity,
            speed: Speed::DEFAULT,
            density: 0.5,
            pencil_size: 1,
            eraser_size: 5,
            soup_size: 24,
            shows_minimap: true,
            shows_inspector: false,
            shows_legend: true,
            shows_welcome: true,
            recent_files: Vec::new(),
            library_folder: None,
        }
    }
}

impl Settings {
    pub const MAX_BRUSH: u32 = 1024;

    /// Also returns a warning if the file is there but cannot be used.
    fn load(folder: Option<&Path>) -> (Self, Option<String>) {
        let path = folder.map(|folder| folder.join(FILE));
        let Some((bytes, path)) = path.as_deref().and_then(files::recall).zip(path) else {
            return (Self::default(), None);
        };
        let (read, path) = (serde_json::from_slice::<Self>(&bytes), path.display());
        let defaults = |error| {
            let version = serde_json::from_slice(&bytes).map_or(VERSION, |file: Versioned| file.version.max(VERSION));
            let fault = if version > VERSION { "from a later version" } else { "damaged" };
            let warning = format!("The settings in {path} are {fault} ({error}), so the defaults are in use.");
            (Self { version, ..Self::default() }, Some(warning))
        };
        read.map_or_else(defaults, |settings| (settings.in_range(), None))
    }

    fn in_range(mut self) -> Self {
        for size in [&mut self.pencil_size, &mut self.eraser_size, &mut self.soup_size] {
            *size = (*size).clamp(1, Self::MAX_BRUSH);
        }
        Self { speed: self.speed.sensible(), density: self.density.clamp(0.0, 1.0), ..self }
    }

    /// A later version's file is left alone, since writing it would drop what this one does not know.
    fn save(&self, folder: &Path) -> Result<()> {
        if self.version > VERSION {
            return Ok(());
        }
        files::keep(&folder.join(FILE), &serde_json::to_vec_pretty(self).map_err(std::io::Error::from)?)
    }

    pub fn fresh_soup(&self) -> Soup {
        Soup { seed: Soup::fresh_seed(), density: Density::new(self.density).unwrap_or(Density::HALF) }
    }

    /// Puts a file at the top of the recent ones, unless its path is not Unicode, which JSON cannot hold.
    pub fn remember(&mut self, path: PathBuf) {
        let Some(path) = std::path::absolute(path).ok().filter(|_| platform::window::CAN_REOPEN_FILES) else { return };
        self.recent_files.retain(|other| *other != path);
        self.recent_files.splice(..0, path.to_str().is_some().then_some(path));
        self.recent_files.truncate(8);
    }
}

/// Settings that write themselves to their folder when they have changed, and when they are dropped.
pub struct StoredSettings {
    pub current: Settings,
    /// What is in the file, and when it was read or written.
    stored: (Settings, Instant),
    folder: Option<PathBuf>,
}

impl StoredSettings {
    /// Also returns a warning if the file cannot be used.
    pub(super) fn load(folder: Option<PathBuf>) -> (Self, Option<String>) {
        let (current, warning) = Settings::load(folder.as_deref());
        (Self { stored: (current.clone(), Instant::now()), current, folder }, warning)
    }

    /// Writes them if they have changed, and were last written at least `interval` ago.
    pub(super) fn store(&mut self, interval: Duration) {
        if self.current != self.stored.0 && self.stored.1.elapsed() >= interval {
            if let Some(Err(error)) = self.folder.as_deref().map(|folder| self.current.save(folder)) {
                log::warn!("the settings were not saved: {}", error.cause());
            }
            self.stored = (self.current.clone(), Instant::now());
        }
    }
}

impl Drop for StoredSettings {
    fn drop(&mut self) {
        self.store(Duration::ZERO);
    }
}
