//! `teralife devices`.

use clap::Args;
use serde::Serialize;

use super::{options::ResourceArguments, terminal};
use crate::{device, engine::EngineKind, error::Result, text};

#[derive(Args)]
pub struct Arguments {
    /// Report as one JSON object for each adapter
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: ResourceArguments,
}

#[derive(Serialize)]
struct Device {
    index: usize,
    name: String,
    backend: String,
    driver: String,
    software: bool,
    /// The budget, in bytes.
    memory: u64,
    /// The side of the largest square board. It is 0 without compute shaders.
    largest_square: u64,
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    let resources = arguments.resources.resources(0);
    let adapters =
        device::adapters(&device::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None).await;
    if adapters.is_empty() {
        terminal::warn("no GPU adapter was found; install a Vulkan driver (mesa-vulkan-drivers has a software one)");
    }
    let holds = |side: u64, bytes: u64| format!("holds up to {side}×{side} in {}", text::bytes(bytes));
    for (index, adapter) in adapters.iter().enumerate() {
        let (info, budget) = (adapter.get_info(), resources.gpu_budget(adapter));
        let device = Device {
            index,
            name: info.name.clone(),
            backend: info.backend.to_string(),
            driver: device::driver(&info),
            software: device::is_software(&info),
            memory: budget,
            largest_square: if device::can_compute(adapter) {
                EngineKind::Gpu.maker().largest_square(budget)
            } else {
                0
            },
        };
        let lines = format!(
            "{index:<4}{}\n    {}\n    {}",
            device::describe(&info),
            device.driver,
            holds(device.largest_square, budget)
        );
        terminal::print(if arguments.json { terminal::json(&device)? } else { lines })?;
    }
    if arguments.json {
        return Ok(());
    }
    let side = EngineKind::Cpu.maker().largest_square(resources.memory.budget());
    terminal::print(format_args!(
        "cpu {}\n    {}",
        EngineKind::Cpu.maker().device(&resources),
        holds(side, resources.memory.budget())
    ))
}
