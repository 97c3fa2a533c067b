//! Reaching a GPU through WebGPU or WebGL2.

/// The least time that the clock is trusted to measure, in seconds. Browsers make it coarse on purpose.
pub const CLOCK_STEP: f64 = 1e-3;

/// A browser offers one adapter, and for WebGL2 only to a caller that has a surface.
pub async fn adapters(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Vec<wgpu::Adapter> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let request = wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
    instance.request_adapter(&request).await.into_iter().collect()
}

/// Firefox looks for finished work only every 100 ms, or when something is submitted (Bugzilla 1870699).
pub fn prompt(queue: &wgpu::Queue) {
    queue.submit([]);
}
