//! The GPU as a service: choosing one, compiling for it, sending it work, and hearing when it fails.

mod adapters;
#[cfg(target_os = "linux")]
mod allotment;
mod batch;
mod capacity;
mod faults;
mod kernel;
mod mapping;
mod panics;

use std::sync::{
    Arc, Mutex, MutexGuard, OnceLock, PoisonError,
    atomic::{AtomicBool, AtomicU64, Ordering},
};

use crate::error::{Advice, Error, Result};

pub use adapters::{Vendor, adapters, can_compute, choose, describe, driver, instance, is_software, vendor};
pub use batch::{Batch, Binding, Groups};
pub use capacity::own_memory;
pub use kernel::{Access, Kernel, Program};
pub use panics::{quietly, silence_caught_panics};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    failure: Arc<OnceLock<String>>,
    kernels: Mutex<kernel::Kernels>,
    queue_gate: Mutex<()>,
    drops_next_slice: AtomicBool,
    /// The newest rasters that were left on the device, each with its handle.
    rasters: Mutex<Vec<(u64, wgpu::Texture)>>,
    /// How many times the host has waited for the device.
    #[cfg(test)]
    pub waits: AtomicU64,
}

impl Gpu {
    /// Asks for the adapter's own limits on buffers, and WebGPU's defaults for the rest.
    pub async fn open(adapter: wgpu::Adapter) -> Result<Arc<Self>> {
        let own = adapter.limits();
        let limits = wgpu::Limits {
            max_buffer_size: own.max_buffer_size,
            max_storage_buffer_binding_size: own.max_storage_buffer_binding_size,
            ..wgpu::Limits::default()
        };
        Self::open_within(adapter, limits).await
    }

    pub async fn open_within(adapter: wgpu::Adapter, limits: wgpu::Limits) -> Result<Arc<Self>> {
        let mut info = adapter.get_info();
        if info.name.is_empty() {
            info.name = "the browser's GPU".to_owned();
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("teralife"),
            required_limits: limits.or_worse_values_from(&adapter.limits()).using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            Error::device(format!("cannot open {}: {error}", info.name))
                .caused_by(error)
                .advise(Advice::UseAnotherAdapter)
                .or_advise(Advice::UseEngine("cpu".into()))
        })?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost. {why}"))));
        Ok(Arc::new(Self {
            adapter,
            device,
            queue,
            info,
            failure,
            kernels: Mutex::default(),
            queue_gate: Mutex::default(),
            drops_next_slice: AtomicBool::new(false),
            rasters: Mutex::default(),
            #[cfg(test)]
            waits: AtomicU64::new(0),
        }))
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.info)
    }

    /// The most bytes that a shader can be given in one buffer.
    pub fn largest_binding(&self) -> u64 {
        let limits = self.device.limits();
        // Some drivers count a buffer's bytes in signed 32-bit numbers.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64)
    }

    /// Fails once anything has gone wrong on the device. Nothing that it holds can be trusted after that.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(self.error(cause)))
    }

    /// Marks the device as failed.
    pub fn fail(&self, cause: impl ToString) -> Error {
        self.error(self.failure.get_or_init(|| cause.to_string()))
    }

    /// Runs a call that wgpu answers with a panic when the driver has lost the device.
    pub fn guard<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        self.check()?;
        quietly(call).map_err(|cause| self.fail(cause))
    }

    fn error(&self, cause: &str) -> Error {
        let cause: Vec<&str> = cause.split_whitespace().collect();
        Error::device(format!("{} failed: {}", self.info.name, cause.join(" ")))
            .advise("try a smaller board")
            .or_advise(Advice::UseEngine("cpu".into()))
    }

    /// Held to submit work. A surface cannot be configured while another thread submits.
    pub fn lock_queue(&self) -> MutexGuard<'_, ()> {
        self.queue_gate.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Keeps a raster's texture for the window to draw, and returns a handle that no other device gives.
    pub fn keep_raster(&self, texture: wgpu::Texture) -> u64 {
        /// The window draws the newest that it has heard of, and a few more may be made before it does.
        const KEPT: usize = 4;
        static NEXT_HANDLE: AtomicU64 = AtomicU64::new(0);
        let (handle, mut rasters) =
            (NEXT_HANDLE.fetch_add(1, Ordering::Relaxed), self.rasters.lock().unwrap_or_else(PoisonError::into_inner));
        rasters.insert(0, (handle, texture));
        rasters.truncate(KEPT);
        handle
    }

    /// `None` if the handle is another device's, or newer rasters have taken its place.
    #[cfg(feature = "window")]
    pub fn kept_raster(&self, handle: u64) -> Option<wgpu::Texture> {
        self.rasters.lock().ok()?.iter().find(|(kept, _)| *kept == handle).map(|(_, texture)| texture.clone())
    }

    /// A texture for a raster's coverage.
    pub fn coverage_texture(&self, width: u32, height: u32) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("raster"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R8Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    }
}
