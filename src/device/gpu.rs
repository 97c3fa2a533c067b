//! An open device, with its compiled kernels, its raster textures and the record of its failure.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::is_software;
use super::kernel::{Kernel, KernelCache, Program};
use crate::error::{Advice, Error, Result};
use crate::platform::panics::quietly;

type Cause = dyn std::error::Error + Send + Sync;

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    failure: Arc<OnceLock<Arc<Cause>>>,
    kernels: KernelCache,
    queue_lock: Mutex<()>,
    pub(super) drops_next_slice: AtomicBool,
    /// The newest rasters that were left on the device, each with its handle.
    rasters: Mutex<Vec<(u64, wgpu::Texture)>>,
    /// How many times the host has waited for all of its work to be done, and so left the device idle.
    pub waits: AtomicU64,
}

impl Gpu {
    /// Asks for the adapter's own limits on buffers, and WebGPU's defaults for the rest.
    pub async fn open(adapter: wgpu::Adapter) -> Result<Arc<Self>> {
        let wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.limits();
        let limits = wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() };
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
            let error = Error::device(format!("cannot open {}: {error}", info.name)).caused_by(error);
            error.advise(Advice::UseAnotherAdapter).or_advise(Advice::UseEngine("cpu".into()))
        })?;
        let failure = Arc::new(OnceLock::<Arc<Cause>>::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(Arc::new(error)))));
        let lost = |why: String| Box::<Cause>::from(format!("the device was lost. {why}")).into();
        device.set_device_lost_callback(move |_, why| drop(on_loss.set(lost(why))));
        Ok(Arc::new(Self {
            adapter,
            device,
            queue,
            info,
            failure,
            kernels: KernelCache::default(),
            queue_lock: Mutex::default(),
            drops_next_slice: AtomicBool::new(false),
            rasters: Mutex::default(),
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

    /// Compiles a program on first use. `generated` replaces a source that is only a template.
    pub fn kernel(&self, program: &'static Program, generated: Option<String>) -> Result<Kernel> {
        let kernel = self.kernels.get(&self.device, program, generated);
        self.check().map(|()| kernel)
    }

    /// Fails once anything has gone wrong on the device. No buffer can be trusted after that.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(self.error(cause)))
    }

    /// Marks the device as failed.
    pub fn fail(&self, cause: impl Into<Box<Cause>>) -> Error {
        self.error(self.failure.get_or_init(|| cause.into().into()))
    }

    /// Runs a call that wgpu answers with a panic when the driver has lost the device.
    pub fn guard<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        self.check()?;
        quietly(call).map_err(|cause| self.fail(cause))
    }

    fn error(&self, cause: &Arc<Cause>) -> Error {
        let one_line = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let error = Error::device(format!("{} failed: {one_line}", self.info.name)).caused_by(cause.clone());
        error.advise("try a smaller board").or_advise(Advice::UseEngine("cpu".into()))
    }

    /// Held to submit work. A surface cannot be configured while another thread submits.
    pub fn lock_queue(&self) -> MutexGuard<'_, ()> {
        self.queue_lock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// A storage buffer that starts with these bytes.
    pub fn buffer_with(&self, label: &str, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = self.buffer(label, bytes.len() as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// Keeps a raster's texture for the window to draw, and returns a handle that no other device gives.
    pub fn keep_raster(&self, texture: wgpu::Texture) -> u64 {
        /// The window draws the newest raster that it has heard of, and a few more may be made before it draws.
        const KEPT: usize = 4;
        static NEXT_HANDLE: AtomicU64 = AtomicU64::new(0);
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        let mut rasters = self.rasters.lock().unwrap_or_else(PoisonError::into_inner);
        rasters.insert(0, (handle, texture));
        rasters.truncate(KEPT);
        handle
    }

    /// `None` if the handle is another device's, or newer rasters have taken its place.
    pub fn kept_raster(&self, handle: u64) -> Option<wgpu::Texture> {
        self.rasters.lock().ok()?.iter().find(|(kept, _)| *kept == handle).map(|(_, texture)| texture.clone())
    }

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
