//! Reaching a GPU through the system's drivers.

/// The least time that the clock is trusted to measure, in seconds.
pub const CLOCK_STEP: f64 = 1e-6;

pub async fn adapters(instance: &wgpu::Instance, _: Option<&wgpu::Surface<'_>>) -> Vec<wgpu::Adapter> {
    instance.enumerate_adapters(wgpu::Backends::all()).await
}

/// For while a read-back is awaited. A driver needs no prompting.
pub fn prompt(_: &wgpu::Queue) {}
