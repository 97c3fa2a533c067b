//! The GPU as a service: choosing one, compiling for it, sending it work, and hearing when it fails.

mod adapters;
mod batch;
mod capacity;
mod panics;

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError},
};

pub use adapters::{adapters, can_compute, choose, describe, instance, is_software};
pub use batch::{Batch, Groups};
pub use capacity::own_memory;
pub use panics::{quietly, silence_caught_panics};

use crate::error::{Error, Result};

/// A compiled entry point. Binding 0 of its one bind group is a uniform that describes the job.
pub struct Kernel {
    name: &'static str,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    failure: Arc<OnceLock<String>>,
    kernels: Mutex<HashMap<(&'static str, String), Arc<Kernel>>>,
    queue_gate: Mutex<()>,
}

impl Gpu {
    /// Trying many rules must not hoard shaders.
    const MAX_KERNELS: usize = 64;

    /// Asks for no more than WebGPU's default limits, so that what works here works everywhere.
    pub async fn open(adapter: wgpu::Adapter) -> Result<Arc<Self>> {
        let mut info = adapter.get_info();
        if info.name.is_empty() {
            info.name = "the browser's GPU".to_owned();
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("teralife"),
            required_limits: wgpu::Limits::default()
                .or_worse_values_from(&adapter.limits())
                .using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            Error::device(format!("cannot open {}: {error}", info.name))
                .advise("try another --adapter, or --engine cpu")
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
        }))
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.info)
    }

    /// Fails once anything has gone wrong on the device. Nothing that it holds can be trusted after that.
    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(self.error(cause)))
    }

    /// Destroys the device at each generation listed in `TERALIFE_LOSE_GPU_AT`, once, so that recovery can be tested.
    pub fn inject_fault(&self, generation: u128) {
        static DUE: LazyLock<Mutex<Vec<u128>>> = LazyLock::new(|| {
            let list = std::env::var("TERALIFE_LOSE_GPU_AT").unwrap_or_default();
            Mutex::new(list.split(',').rev().filter_map(|generation| generation.parse().ok()).collect())
        });
        if DUE.lock().is_ok_and(|mut due| due.pop_if(|at| *at <= generation).is_some()) {
            self.device.destroy();
        }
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
            .advise("try a smaller board, or --engine cpu")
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

    /// Compiles the entry point `name` of `source`, unless that has been done.
    pub fn kernel(&self, name: &'static str, source: &str) -> Result<Arc<Kernel>> {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        if kernels.len() >= Self::MAX_KERNELS {
            kernels.clear();
        }
        let kernel =
            kernels.entry((name, source.to_owned())).or_insert_with(|| Arc::new(self.compile(name, source))).clone();
        self.check().map(|()| kernel)
    }

    fn compile(&self, name: &'static str, source: &str) -> Kernel {
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(name), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the one check turned off guards against endless loops. The sources are ours, and each of their loops
        // counts to a fixed bound or shifts a word until it is zero. The guard would stop drivers from unrolling them.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: None,
            module: &module,
            entry_point: Some(name),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Kernel { name, layout: pipeline.get_bind_group_layout(0), pipeline }
    }
}
