//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Speed;
use crate::{error::Result, platform::files, render::Theme};

const FILE: &str = "settings.json";
const VERSION: u32 = 1;

/// A missing field takes its default, so adding one needs no new version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: Theme,
    pub speed: Speed,
    /// Of new soups, from 0 to 1.
    pub density: f64,
    pub pencil_size: u32,
    pub eraser_size: u32,
    pub soup_size: u32,
    pub shows_minimap: bool,
    pub shows_inspector: bool,
    pub recent_files: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: Theme::default(),
            speed: Speed::DEFAULT,
            density: 0.5,
            pencil_size: 1,
            eraser_size: 5,
            soup_size: 24,
            shows_minimap: true,
            shows_inspector: false,
            recent_files: Vec::new(),
        }
    }
}

impl Settings {
    pub const MAX_BRUSH: u32 = 1024;

    /// With a warning if the file is there but cannot be used.
    pub fn load(folder: Option<&Path>) -> (Self, Option<String>) {
        let Some((path, bytes)) =
            folder.map(|folder| folder.join(FILE)).and_then(|path| Some((path.clone(), files::recall(&path)?)))
        else {
            return (Self::default(), None);
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(settings) => (settings.in_range(), None),
            Err(error) => (
                Self::default(),
                Some(format!("The settings in {} are damaged ({error}), so the defaults are in use.", path.display())),
            ),
        }
    }

    fn in_range(self) -> Self {
        let [pencil_size, eraser_size, soup_size] =
            [self.pencil_size, self.eraser_size, self.soup_size].map(|size| size.clamp(1, Self::MAX_BRUSH));
        Self {
            speed: self.speed.sensible(),
            density: self.density.clamp(0.0, 1.0),
            pencil_size,
            eraser_size,
            soup_size,
            ..self
        }
    }

    /// A later version's file is left alone, since writing it would drop what this one does not know.
    pub fn save(&self, folder: &Path) -> Result<()> {
        if self.version > VERSION {
            return Ok(());
        }
        files::keep(&folder.join(FILE), &serde_json::to_vec_pretty(self).map_err(std::io::Error::from)?)
    }

    /// JSON cannot hold a path that is not Unicode.
    pub fn remember(&mut self, path: PathBuf) {
        // A download cannot be opened again by its name.
        let Some(path) = std::path::absolute(path).ok().filter(|_| !cfg!(target_family = "wasm")) else { return };
        self.recent_files.retain(|other| *other != path);
        self.recent_files.splice(..0, path.to_str().is_some().then_some(path));
        self.recent_files.truncate(8);
    }
}
