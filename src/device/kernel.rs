//! Compiling compute shaders, once each.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError},
};

use super::Gpu;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// An entry point of a shader. Binding 0 of its one bind group is a uniform that describes the job.
pub struct Program {
    /// No two programs have the same.
    pub entry: &'static str,
    pub source: &'static str,
    /// The binding of each storage buffer that it uses.
    pub buffers: &'static [(u32, Access)],
}

/// A compiled program.
pub struct Kernel {
    pub(super) program: &'static Program,
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

/// By entry point, and by the source if that was generated.
pub(super) type Kernels = HashMap<(&'static str, Option<String>), Arc<Kernel>>;

impl Gpu {
    /// Trying many rules must not hoard shaders.
    const MAX_GENERATED_KERNELS: usize = 64;

    pub fn kernel(&self, program: &'static Program) -> Result<Arc<Kernel>> {
        self.kernel_from(program, None)
    }

    /// For a program whose own source is only a template.
    pub fn generated_kernel(&self, program: &'static Program, source: String) -> Result<Arc<Kernel>> {
        self.kernel_from(program, Some(source))
    }

    fn kernel_from(&self, program: &'static Program, generated: Option<String>) -> Result<Arc<Kernel>> {
        let kernels = || self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (program.entry, generated);
        let known = kernels().get(&key).cloned();
        // The lock is not held while compiling, which would stall a board on another thread.
        let kernel = known.unwrap_or_else(|| {
            let kernel = Arc::new(self.compile(program, key.1.as_deref().unwrap_or(program.source)));
            let mut kernels = kernels();
            if kernels.len() >= Self::MAX_GENERATED_KERNELS {
                kernels.retain(|(_, generated), _| generated.is_none());
            }
            kernels.entry(key).or_insert(kernel).clone()
        });
        self.check().map(|()| kernel)
    }

    fn compile(&self, program: &'static Program, source: &str) -> Kernel {
        let label = Some(program.entry);
        let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the one check turned off guards against endless loops. The sources are ours, and each of their loops
        // counts to a fixed bound or shifts a word until it is zero. The guard would stop drivers from unrolling them.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
        let layout = self.bind_group_layout(program);
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&self.device.create_pipeline_layout(&descriptor)),
            module: &module,
            entry_point: Some(program.entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Kernel { program, pipeline, layout }
    }

    /// The job's offset is dynamic, so that one bind group serves any number of dispatches.
    fn bind_group_layout(&self, program: &Program) -> wgpu::BindGroupLayout {
        let entry = |binding: u32, ty: wgpu::BufferBindingType| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None },
            count: None,
        };
        let storage = program.buffers.iter().map(|&(binding, access)| {
            entry(binding, wgpu::BufferBindingType::Storage { read_only: access == Access::Read })
        });
        let entries: Vec<wgpu::BindGroupLayoutEntry> =
            storage.chain([entry(0, wgpu::BufferBindingType::Uniform)]).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(program.entry), entries: &entries };
        self.device.create_bind_group_layout(&descriptor)
    }
}
