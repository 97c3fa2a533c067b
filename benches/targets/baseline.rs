//! Runs `baseline.wgsl`, the kernel that the GPU engine is measured against.

use std::time::Instant;

use pollster::block_on;
use wgpu::{BufferUsages, util::DeviceExt};

/// Opens the adapter that the program describes as `device`.
pub fn open(device: &str) -> (wgpu::Device, wgpu::Queue) {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let adapters = block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::all()));
    let is_same = |info: wgpu::AdapterInfo| device.starts_with(&format!("{} ({}", info.name, info.backend));
    let adapter = adapters.into_iter().find(|adapter| is_same(adapter.get_info())).unwrap();
    block_on(adapter.request_device(&Default::default())).unwrap()
}

pub fn pipeline(device: &wgpu::Device, source: String) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Advances a square torus, given as a PBM, on the adapter that `device` describes. Returns seconds and population.
pub fn run(device: &str, pbm: &[u8], side: u32, generations: u32) -> (f64, u64) {
    let (device, queue) = open(device);
    let pipeline = pipeline(&device, format!("const SIDE = {side}u;\n{}", include_str!("baseline.wgsl")));
    let contents: Vec<u8> =
        pbm[pbm.len() - (side * side / 8) as usize..].iter().map(|byte| byte.reverse_bits()).collect();
    let buffer = |usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents: &contents, usage })
    };
    let cells = [0, 1].map(|_| buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC));
    let groups = [0, 1].map(|from| {
        let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: cells[from ^ binding as usize].as_entire_binding(),
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        })
    });
    let advance = |generations: std::ops::Range<u32>| {
        let (began, mut encoder) = (Instant::now(), device.create_command_encoder(&Default::default()));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for generation in generations {
            pass.set_bind_group(0, &groups[generation as usize % 2], &[]);
            pass.dispatch_workgroups(side / 32 / 64, side, 1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        began.elapsed().as_secs_f64()
    };
    // The first generation compiles the kernel, and is not timed.
    advance(0..1);
    let seconds = advance(1..generations) * f64::from(generations) / f64::from(generations - 1);

    let (staging, mut encoder) =
        (buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST), device.create_command_encoder(&Default::default()));
    encoder.copy_buffer_to_buffer(&cells[generations as usize % 2], 0, &staging, 0, None);
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., Result::unwrap);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    (seconds, staging.get_mapped_range(..).unwrap().iter().map(|byte| u64::from(byte.count_ones())).sum())
}
