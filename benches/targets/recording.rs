//! The host's time to record a pass, which on a fast card must stay well under the pass's own 0.1 ms.

use std::{collections::HashMap, fs, time::Instant};

use serde_json::{Value, json};
use wgpu::BufferUsages;

use crate::{
    baseline,
    common::{state, stderr},
    harness::{Harness, best},
};

/// The GPU engine's microseconds to record a pass, in the quickest full slice (one submission of many passes) that the
/// program logs. The board holds one glider, so that the adapter has little to do.
fn engine_time(harness: &Harness) -> f64 {
    let mut run = harness.teralife("run glider --size 16384 --engine gpu -g 32000");
    let output = run.env("RUST_LOG", "teralife::slices=trace").output().unwrap();
    let log = stderr(&output);
    assert!(output.status.success(), "{log}");
    let slice = |line: &str| -> Option<(u32, f64)> {
        let (dispatches, time) = line.split_once("slices] ")?.1.split_once(" dispatches in ")?;
        Some((dispatches.parse().ok()?, time.strip_suffix(" ns")?.parse().ok()?))
    };
    let full = log.lines().filter_map(slice).filter(|&(dispatches, _)| dispatches > 64);
    full.map(|(dispatches, time)| time / 1e3 / f64::from(dispatches / 2)).reduce(f64::min).unwrap()
}

/// The microseconds to record a pass in the plain way: one dispatch each for ghost cells, ghost rows, waking and
/// stepping. Every dispatch gets a new bind group, and the first two look up their pipeline by its WGSL source.
fn baseline_time(device: &wgpu::Device, queue: &wgpu::Queue) -> f64 {
    const PASSES: u32 = 32;
    let source = concat!(include_str!("../../shaders/layout.wgsl"), include_str!("../../shaders/prepare/ghosts.wgsl"));
    let known = HashMap::from([(source.to_owned(), ())]);
    let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE;
    let buffer =
        |_| device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 256, usage, mapped_at_creation: false });
    let buffers: Vec<wgpu::Buffer> = (0..6).map(buffer).collect();
    let kernels = [2, 1, 4, 5].map(|count: usize| {
        let each = |line: fn(usize) -> String| (1..=count).map(line).collect::<String>();
        let pipeline = baseline::pipeline(
            device,
            format!(
                "@group(0) @binding(0) var<uniform> job: u32; {} @compute @workgroup_size(1) fn main() {{ {} }}",
                each(|n| format!("@group(0) @binding({n}) var<storage, read_write> word{n}: u32;")),
                each(|n| format!("word{n} = job;")),
            ),
        );
        (pipeline.get_bind_group_layout(0), pipeline, count)
    });
    let slice = |_| {
        let (began, mut encoder) = (Instant::now(), device.create_command_encoder(&Default::default()));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (layout, pipeline, count) in (0..PASSES).flat_map(|_| &kernels) {
            assert!(*count > 2 || known.contains_key(&String::from(source)));
            let entries: Vec<wgpu::BindGroupEntry<'_>> = (buffers[..=*count].iter().zip(0..))
                .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
                .collect();
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
        }
        drop(pass);
        let (commands, time) = (encoder.finish(), began.elapsed());
        queue.submit([commands]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        time.as_secs_f64() * 1e6 / f64::from(PASSES)
    };
    (0..60).map(slice).fold(f64::MAX, f64::min)
}

pub fn host_time(harness: &mut Harness) {
    // The tuning cache is made to claim a fast card's rate, so that a slice holds many passes, as on a fast card.
    let (cache, device) =
        (harness.folder().join("home/tuning.json"), state(harness.folder(), "bench --engine gpu")["device"].clone());
    let tuned = fs::read(&cache).unwrap();
    let mut claimed: HashMap<String, Value> = serde_json::from_slice(&tuned).unwrap();
    claimed.values_mut().for_each(|search| search["rates"] = json!({"4x128-2": 9e12}));
    fs::write(&cache, serde_json::to_vec(&claimed).unwrap()).unwrap();

    let (name, (device, queue)) = (device.as_str().unwrap(), baseline::open(device.as_str().unwrap()));
    let [ours, baseline] = best(3, [&|| engine_time(harness), &|| baseline_time(&device, &queue)]);
    fs::write(&cache, tuned).unwrap();
    println!("on {name}");
    let detail = format!("{ours:.1} against {baseline:.1} µs");
    harness.at_most("recording a 16384² torus pass, against the plain way", ours / baseline, 0.25, detail);
}
