//! Sizes of soup that suit the machine that a session is on.

use crate::device::{self, Gpu};
use crate::engine::{EngineKind, Resources};
use crate::platform;
use crate::rule::{Family, Rule};

/// The side of the largest soup that runs at a pace worth watching, in a quarter of the memory.
pub fn comfortable_side(resources: &Resources, gpu: Option<&Gpu>) -> u32 {
    let (engine, memory, side) = match gpu.filter(|gpu| !gpu.is_software() && device::can_compute(&gpu.adapter)) {
        None => {
            let side = match resources.threads() {
                ..2 => 4096,
                2..8 => 16384,
                8.. => 32768,
            };
            (EngineKind::Cpu, resources.memory.clone(), side)
        }
        Some(gpu) => (EngineKind::Gpu, resources.gpu_memory(gpu), if is_card(gpu) { 65536 } else { 16384 }),
    };
    1 << engine.maker().largest_square(memory.free() / 4).clamp(64, side).ilog2()
}

/// The side of the default soup: small enough to run smoothly.
pub fn suitable_side(resources: &Resources, gpu: Option<&Gpu>, engine: EngineKind, rule: Rule) -> u64 {
    let side = match (engine, gpu.filter(|gpu| !gpu.is_software())) {
        (EngineKind::Reference, _) => 1024,
        (EngineKind::Cpu, _) | (_, None) => 4096,
        (_, Some(gpu)) if is_card(gpu) => 16384,
        _ => 8192,
    };
    let side = match rule.family() {
        Family::Binary(_) => side,
        Family::Generations { .. } | Family::History(_) => side / 2,
        Family::Super(_) | Family::Ranged(_) | Family::Named(_) => side / 4,
    };
    let largest = engine.maker_for(rule, true).largest_square(resources.memory.free()) / 2;
    largest.min(side).clamp(1, platform::memory::MOST_FIRST_SIDE)
}

fn is_card(gpu: &Gpu) -> bool {
    gpu.info.device_type == wgpu::DeviceType::DiscreteGpu
}
