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
    let resources = arguments.resources.resources(0)?;
    let instance = device::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapters = device::adapters::all(&instance, None).await;
    if adapters.is_empty() {
        terminal::warn("no GPU adapter was found; install a Vulkan driver (mesa-vulkan-drivers has a software one)");
    }
    let holds = |side: u64, bytes: u64| format!("holds up to {side}×{side} in {}", text::bytes(bytes));
    for (index, adapter) in adapters.iter().enumerate() {
        let (info, memory) = (adapter.get_info(), resources.gpu_budget(adapter));
        let largest_square =
            if device::can_compute(adapter) { EngineKind::Gpu.maker().largest_square(memory) } else { 0 };
        let (backend, driver, software) = (info.backend.to_string(), device::driver(&info), device::is_software(&info));
        terminal::print(if arguments.json {
            terminal::json(&Device { index, name: info.name, backend, driver, software, memory, largest_square })?
        } else {
            format!("{index:<4}{}\n    {driver}\n    {}", device::describe(&info), holds(largest_square, memory))
        })?;
    }
    if arguments.json {
        return Ok(());
    }
    let (cpu, memory) = (EngineKind::Cpu.maker(), resources.memory.budget());
    terminal::print(format_args!("cpu {}\n    {}", cpu.device(&resources), holds(cpu.largest_square(memory), memory)))
}
