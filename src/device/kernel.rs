//! Compiling compute shaders, once each.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use wgpu::BufferBindingType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// An entry point of a shader. Binding 0 of its one bind group is a uniform that describes the job.
pub struct Program {
    /// Unique among the programs.
    pub entry: &'static str,
    pub source: &'static str,
    /// The binding number of each storage buffer that the entry point uses.
    pub buffers: &'static [(u32, Access)],
}

/// A compiled program.
#[derive(Clone)]
pub struct Kernel {
    pub(super) program: &'static Program,
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

/// Keyed by entry point, and by the source if that was generated.
#[derive(Default)]
pub struct KernelCache(Mutex<HashMap<(&'static str, Option<String>), Kernel>>);

impl KernelCache {
    /// At this size the generated kernels are dropped, so that trying many rules does not pile up shaders.
    const MAX_KERNELS: usize = 64;

    pub fn get(&self, device: &wgpu::Device, program: &'static Program, generated: Option<String>) -> Kernel {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (program.entry, generated);
        if let Some(kernel) = lock().get(&key) {
            return kernel.clone();
        }
        // The lock is not held while compiling, which would stall a board on another thread.
        let kernel = compile(device, program, key.1.as_deref().unwrap_or(program.source));
        let mut kernels = lock();
        if kernels.len() >= Self::MAX_KERNELS {
            kernels.retain(|(_, generated), _| generated.is_none());
        }
        kernels.entry(key).or_insert(kernel).clone()
    }
}

fn compile(device: &wgpu::Device, program: &'static Program, source: &str) -> Kernel {
    let label = Some(program.entry);
    let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the one check turned off guards against endless loops. The sources are ours, and each of their loops
    // counts to a fixed bound or shifts a word until it is zero. The guard would stop drivers from unrolling them.
    let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
    let layout = bind_group_layout(device, program);
    let descriptor = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
    let compilation_options =
        wgpu::PipelineCompilationOptions { constants: &[], zero_initialize_workgroup_memory: false };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&descriptor)),
        module: &module,
        entry_point: Some(program.entry),
        compilation_options,
        cache: None,
    });
    Kernel { program, pipeline, layout }
}

/// The job's offset is dynamic, so that one bind group serves any number of dispatches.
fn bind_group_layout(device: &wgpu::Device, program: &Program) -> wgpu::BindGroupLayout {
    let entry = |binding: u32, ty: BufferBindingType| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None },
        count: None,
    };
    let storage = |&(binding, access)| entry(binding, BufferBindingType::Storage { read_only: access == Access::Read });
    let entries: Vec<_> = program.buffers.iter().map(storage).chain([entry(0, BufferBindingType::Uniform)]).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(program.entry), entries: &entries })
}
