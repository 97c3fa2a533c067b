//! Finds the fastest kernel shape for an adapter, and makes sure that the adapter gives right cells.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::{
    device::{self, Gpu},
    engine::{
        Engine, Grid, Stint,
        gpu::{BAND_BYTES, GpuEngine, Options, Shape},
        reference::Reference,
    },
    error::{Error, Result},
    files,
    rule::Rule,
    world::{Density, Detail, Edges, Edit, Rect, Soup},
};

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub shape: Shape,
    /// Cell updates a second with every tile awake. It sizes the slices of work.
    pub rate: f64,
}

impl Tuning {
    /// With a rate that is low for the kind of adapter, so that slices err on the short side.
    pub fn untimed(gpu: &Gpu, shape: Shape) -> Self {
        Self { shape, rate: if gpu.is_software() { 5e9 } else { 100e9 } }
    }
}

async fn soup_on(gpu: &Arc<Gpu>, tuning: Tuning, area: Rect) -> Result<(GpuEngine, Edit)> {
    let options = Options {
        shape: tuning.shape,
        sleeping: false,
        band_bytes: BAND_BYTES,
        slice_updates: (tuning.rate * 0.04) as u64,
    };
    let mut engine = GpuEngine::new(gpu.clone(), Grid { area, edges: Edges::Wrap }, options).await?;
    let soup = Edit::soup(area, Soup { seed: 1, density: Density::HALF });
    engine.edit(&soup).await.map(|()| (engine, soup))
}

async fn advance(engine: &mut dyn Engine, generations: u128) -> Result<Duration> {
    let start = Instant::now();
    engine
        .advance(Stint { rule: Rule::LIFE, odd: false, generations, deadline: start + Duration::from_secs(3600) })
        .await?;
    Ok(start.elapsed())
}

/// Compares a shape with the reference, over more than one tile and more than one pass.
pub async fn check(gpu: &Arc<Gpu>, shape: Shape) -> Result<()> {
    let area = Rect::centred(251, u64::from(shape.kept_rows()) + 21);
    let (mut engine, soup) = soup_on(gpu, Tuning::untimed(gpu, shape), area).await?;
    let mut reference = Reference::new(Grid { area, edges: Edges::Wrap })?;
    reference.edit(&soup).await?;
    advance(&mut engine, 19).await?;
    advance(&mut reference, 19).await?;
    let same_cells = engine.read(area).await? == reference.read(area).await?;
    if same_cells && engine.census(Detail::Full).await? == reference.census(Detail::Full).await? {
        return Ok(());
    }
    Err(Error::device(format!(
        "{} failed its self-test: kernel {shape} gives wrong cells",
        device::describe(&gpu.info)
    ))
    .advise("update its driver, or use another --adapter or --engine cpu"))
}

/// Times a shape on a soup of `side`² for about `time`.
pub async fn measure(gpu: &Arc<Gpu>, shape: Shape, side: u64, time: Duration) -> Result<Tuning> {
    let area = Rect::centred(side, side);
    let (mut tuning, mut generations) = (Tuning::untimed(gpu, shape), 16);
    // A single pass gives the rate roughly, and that sizes the slices and the length of the real measurement.
    for _ in 0..2 {
        let (mut engine, _) = soup_on(gpu, tuning, area).await?;
        advance(&mut engine, 16).await?;
        let seconds = advance(&mut engine, generations).await?.as_secs_f64().max(1e-5);
        tuning.rate = (area.cells() * generations) as f64 / seconds;
        generations = 16 * (time.as_secs_f64() / seconds).ceil() as u128;
    }
    Ok(tuning)
}

/// The side of a board that keeps the adapter busy without taking long.
pub fn trial_side(gpu: &Gpu) -> u64 {
    match gpu.info.device_type {
        _ if gpu.is_software() => 2048,
        wgpu::DeviceType::DiscreteGpu => 16384,
        _ => 8192,
    }
}

pub async fn cached_or_measured(gpu: &Arc<Gpu>) -> Result<Tuning> {
    if let Some(tuning) = cached(gpu) {
        return Ok(tuning);
    }
    let (start, mut best): (Instant, Option<Tuning>) = (Instant::now(), None);
    for (tried, &shape) in Shape::candidates(gpu.is_software()).iter().enumerate() {
        if tried >= 2 && best.is_some() && start.elapsed() > Duration::from_secs(1) {
            break;
        }
        if let Err(error) = check(gpu, shape).await {
            log::warn!("kernel {shape} is not used: {}", error.cause());
            continue;
        }
        match measure(gpu, shape, trial_side(gpu), Duration::from_millis(30)).await {
            Ok(tuning) if best.is_none_or(|best| tuning.rate > best.rate) => best = Some(tuning),
            Ok(_) => {}
            Err(error) => log::warn!("kernel {shape} is not timed: {}", error.cause()),
        }
    }
    gpu.check()?;
    Ok(best.inspect(|&best| remember(gpu, best)).unwrap_or(Tuning::untimed(gpu, Shape::SMALL)))
}

#[derive(Serialize, Deserialize)]
struct Entry {
    shape: String,
    rate: f64,
}

const CACHE_FILE: &str = "tuning.json";

/// A new driver or a new kernel is tuned afresh.
fn cache_key(gpu: &Gpu) -> String {
    let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &gpu.info;
    format!("{name} | {backend} | {driver} {driver_info} | teralife {}", env!("CARGO_PKG_VERSION"))
}

/// A cache that cannot be read is an empty one.
fn read_cache() -> BTreeMap<String, Entry> {
    let bytes = files::cache_folder().and_then(|folder| files::recall(&folder.join(CACHE_FILE)));
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub fn cached(gpu: &Gpu) -> Option<Tuning> {
    let entry = read_cache().remove(&cache_key(gpu))?;
    let plausible = 1e7..if gpu.is_software() { 1e13 } else { 1e15 };
    Some(Tuning { shape: entry.shape.parse().ok()?, rate: entry.rate })
        .filter(|tuning| plausible.contains(&tuning.rate))
}

/// A cache that cannot be written only means tuning again next time.
pub fn remember(gpu: &Gpu, tuning: Tuning) {
    let Some(folder) = files::cache_folder() else { return };
    let mut cache = read_cache();
    cache.insert(cache_key(gpu), Entry { shape: tuning.shape.to_string(), rate: tuning.rate });
    let bytes = serde_json::to_vec_pretty(&cache).unwrap_or_default();
    if let Err(error) = files::keep(&folder.join(CACHE_FILE), &bytes) {
        log::info!("the tuning was not saved: {error}");
    }
}
