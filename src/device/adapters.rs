//! Finding adapters, and choosing among them.

use std::sync::OnceLock;

use wgpu::{Adapter, AdapterInfo, Backend, DeviceType, Instance, InstanceDescriptor, InstanceFlags, Surface};

use super::is_software;
use crate::error::{Advice, Error, Result};
use crate::platform;

/// The process that first loaded the drivers.
static LOADED_IN: OnceLock<u32> = OnceLock::new();

/// Fails in a process that was forked after the drivers were loaded. Their threads stayed behind, so a call would hang.
pub fn check_not_forked() -> Result<()> {
    if LOADED_IN.get().is_none_or(|&process| process == platform::task::process_id()) {
        return Ok(());
    }
    let error = Error::device("this process was forked from one that had opened a GPU, so it cannot use one");
    Err(error.advise("start processes by spawning them").or_advise(Advice::UseEngine("cpu".into())))
}

/// `WGPU_BACKEND` and wgpu's other variables apply.
pub fn instance(mut descriptor: InstanceDescriptor) -> Instance {
    LOADED_IN.get_or_init(platform::task::process_id);
    // Our indirect counts come from our own shader and are within the limit; checking each costs another dispatch.
    descriptor.flags = InstanceFlags::empty();
    Instance::new(descriptor.with_env())
}

pub fn driver(info: &AdapterInfo) -> String {
    format!("{} {}", info.driver, info.driver_info).trim().to_owned()
}

pub fn can_compute(adapter: &Adapter) -> bool {
    adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

pub fn describe(info: &AdapterInfo) -> String {
    format!("{} ({}{})", info.name, info.backend, if is_software(info) { ", software" } else { "" })
}

/// Lower is better. One card can appear under several backends.
fn rank(info: &AdapterInfo) -> (bool, bool, bool, u8) {
    (is_software(info), info.backend == Backend::Gl, info.device_type != DeviceType::DiscreteGpu, info.backend as u8)
}

/// Every adapter, the most promising first.
pub async fn all(instance: &Instance, surface: Option<&Surface<'_>>) -> Vec<Adapter> {
    let mut adapters = platform::gpu::adapters(instance, surface).await;
    adapters.sort_by_key(|adapter| rank(&adapter.get_info()));
    adapters
}

/// The best adapter that can draw to `surface` and has `wanted` as its number or in its description.
///
/// Processes that share a host each pass a different `turn`, which spreads them over equally good adapters.
pub async fn choose(
    instance: &Instance,
    wanted: Option<&str>,
    turn: usize,
    surface: Option<&Surface<'_>>,
) -> Result<Adapter> {
    let adapters = all(instance, surface).await;
    let names: Vec<String> = adapters.iter().map(|adapter| describe(&adapter.get_info())).collect();
    let is_wanted = |index: usize| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        Some((_, Ok(number))) if number < names.len() => number == index,
        Some((wanted, _)) => names[index].to_lowercase().contains(&wanted.to_lowercase()),
        None => true,
    };
    let can_draw = |adapter: &Adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface));
    let indices = (0..adapters.len()).filter(|&index| is_wanted(index));
    let mut usable: Vec<Adapter> = indices.map(|index| adapters[index].clone()).filter(can_draw).collect();
    #[cfg(target_os = "linux")]
    if wanted.is_none() && surface.is_none() {
        super::visible_devices::keep_visible(&mut usable);
    }
    let best = usable.first().map(|adapter| rank(&adapter.get_info()));
    usable.retain(|adapter| Some(rank(&adapter.get_info())) == best);
    usable.get(turn % usable.len().max(1)).cloned().ok_or_else(|| match wanted {
        Some(wanted) if !names.is_empty() => Error::device(format!("no usable adapter matches \"{wanted}\""))
            .advise(format!("there is: {}", names.join("; "))),
        _ => Error::device("no GPU adapter was found")
            .advise("install a Vulkan driver (mesa-vulkan-drivers has a software one)")
            .or_advise(Advice::RunHeadless),
    })
}
