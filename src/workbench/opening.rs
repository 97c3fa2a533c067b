//! The board and the actions that a workbench opens with.

use std::path::PathBuf;

use super::Action;
use crate::{
    board::Start,
    device::Gpu,
    engine::{EngineKind, Resources},
    error::Error,
};

pub struct Opening {
    pub start: Start,
    pub engine: EngineKind,
    /// What to do first, such as running.
    pub actions: Vec<Action>,
    /// Why this is not the board that was asked for.
    pub problem: Option<Error>,
    /// Whether to start close enough to see cells, instead of showing the whole board.
    pub close_up: bool,
    /// Where settings and autosaves are kept, if anywhere.
    pub folder: Option<PathBuf>,
}

impl Opening {
    pub fn new(start: Start, engine: EngineKind, folder: Option<PathBuf>) -> Self {
        Self { start, engine, actions: Vec::new(), problem: None, close_up: false, folder }
    }

    /// The side of a first soup that the machine can run at a lively pace.
    pub fn suitable_side(resources: &Resources, gpu: &Gpu, engine: EngineKind) -> u64 {
        let side = match (engine, gpu.info.device_type) {
            (EngineKind::Reference, _) => 1024,
            _ if cfg!(target_family = "wasm") => 1024,
            (EngineKind::Cpu, _) => 4096,
            _ if gpu.is_software() => 4096,
            (_, wgpu::DeviceType::DiscreteGpu) => 16384,
            _ => 8192,
        };
        side.min(engine.maker().largest_square(resources.memory.free()) / 2).max(1)
    }
}
