//! Keeps each adapter's search from one process to the next.

use std::collections::BTreeMap;

use super::Search;
use crate::device::{self, Gpu};
use crate::engine::gpu::source::kernel_version;
use crate::error::{Error, Result};
use crate::platform::files;

const FILE: &str = "tuning.json";

/// A new driver or a new kernel is tuned afresh.
fn key(gpu: &Gpu) -> String {
    let (info, kernel) = (&gpu.info, kernel_version());
    format!("{} | {} | {} | kernel {kernel:016x}", info.name, info.backend, device::driver(info))
}

/// A cache that cannot be read is an empty one.
fn read() -> BTreeMap<String, Search> {
    let bytes = files::cache_folder().and_then(|folder| files::recall(&folder.join(FILE)));
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

impl Search {
    /// Ignores an implausible entry: a rate that is far too high would make slices so long that the card is reset.
    pub fn recall(gpu: &Gpu) -> Self {
        let plausible = 1e7..if gpu.is_software() { 1e13 } else { 1e15 };
        let is_sound = |search: &Self| {
            search.side <= 1 << 23
                && search.rates.values().all(|rate| *rate == 0.0 || plausible.contains(rate))
                && search.best().is_some()
        };
        read().remove(&key(gpu)).filter(is_sound).unwrap_or_default()
    }

    pub fn save(&self, gpu: &Gpu) -> Result<()> {
        let folder = files::cache_folder().ok_or_else(|| Error::input("there is no folder for the cache"))?;
        let mut cache = read();
        cache.insert(key(gpu), self.clone());
        files::keep(&folder.join(FILE), &serde_json::to_vec_pretty(&cache).unwrap_or_default())
    }

    /// Saves the search if possible. A cache that cannot be written only means tuning again next time.
    pub fn remember(&self, gpu: &Gpu) {
        if let Err(error) = self.save(gpu) {
            log::info!("the tuning was not saved: {error}");
        }
    }
}
