//! Recording dispatches, submitting them in slices, and waiting for them.
//!
//! There is one queue, and drawing waits behind whatever is in it; Windows resets a GPU that is busy for two seconds.
//! So work goes in as short slices, with two in flight: one running, and one to keep the device from idling.

use std::{collections::VecDeque, num::NonZero, sync::Arc};

use bytemuck::Pod;
use futures_channel::oneshot;
use wgpu::{Buffer, BufferUsages};

use super::{Gpu, Kernel};
use crate::error::Result;

/// The offset alignment that WebGPU guarantees, and more than any job needs.
const JOB_BYTES: usize = 256;

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    Count(u32),
    /// Three words at this offset in a buffer.
    Indirect(&'a Buffer, u64),
}

struct InFlight {
    index: wgpu::SubmissionIndex,
    done: oneshot::Receiver<()>,
}

pub struct Batch {
    gpu: Arc<Gpu>,
    encoder: Option<wgpu::CommandEncoder>,
    pass: Option<wgpu::ComputePass<'static>>,
    /// The jobs of the slice being recorded. They are uploaded together, just ahead of it.
    jobs: Vec<u8>,
    job_buffer: Buffer,
    in_flight: VecDeque<InFlight>,
}

impl Batch {
    /// The most dispatches in a slice.
    pub const CAPACITY: usize = 512;

    pub fn new(gpu: Arc<Gpu>) -> Self {
        let job_buffer =
            gpu.buffer("jobs", (Self::CAPACITY * JOB_BYTES) as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { gpu, encoder: None, pass: None, jobs: Vec::new(), job_buffer, in_flight: VecDeque::new() }
    }

    /// The number of dispatches recorded since the last submission.
    pub fn dispatches(&self) -> usize {
        self.jobs.len() / JOB_BYTES
    }

    /// For commands other than dispatches.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("slice") };
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&descriptor))
    }

    /// Records a dispatch, with `job` at binding 0 and each buffer at its own.
    pub fn dispatch(&mut self, kernel: &Kernel, job: impl Pod, buffers: &[(u32, &Buffer)], groups: Groups<'_>) {
        let offset = self.jobs.len();
        self.jobs.extend_from_slice(bytemuck::bytes_of(&job));
        self.jobs.resize(offset + JOB_BYTES, 0);
        let job = wgpu::BufferBinding {
            buffer: &self.job_buffer,
            offset: offset as u64,
            size: NonZero::new(JOB_BYTES as u64),
        };
        let resources = buffers.iter().map(|&(binding, buffer)| (binding, buffer.as_entire_binding()));
        let entries: Vec<wgpu::BindGroupEntry<'_>> = resources
            .chain([(0, wgpu::BindingResource::Buffer(job))])
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(kernel.name), layout: &kernel.layout, entries: &entries };
        let bind_group = self.gpu.device.create_bind_group(&descriptor);

        let mut pass = self.pass.take().unwrap_or_else(|| {
            let descriptor = wgpu::ComputePassDescriptor { label: Some("slice"), timestamp_writes: None };
            self.encoder().begin_compute_pass(&descriptor).forget_lifetime()
        });
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        match groups {
            Groups::Count(count) => pass.dispatch_workgroups(count, 1, 1),
            Groups::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
        }
        self.pass = Some(pass);
    }

    /// Ends the slice, and waits until it is the only one in flight.
    pub async fn submit(&mut self) -> Result<()> {
        self.pass = None;
        if let Some(encoder) = self.encoder.take() {
            let (sender, done) = oneshot::channel();
            let commands = encoder.finish();
            let _gate = self.gpu.lock_queue();
            let jobs = std::mem::take(&mut self.jobs);
            let index = self.gpu.guard(|| {
                self.gpu.queue.write_buffer(&self.job_buffer, 0, &jobs);
                self.gpu.queue.submit([commands])
            })?;
            self.in_flight.push_back(InFlight { index, done });
            self.gpu.queue.on_submitted_work_done(move || sender.send(()).unwrap_or_default());
        }
        self.wait_until(1).await
    }

    /// Ends the slice, and waits until the device has done everything.
    pub async fn finish(&mut self) -> Result<()> {
        self.submit().await?;
        self.wait_until(0).await
    }

    async fn wait_until(&mut self, in_flight: usize) -> Result<()> {
        while self.in_flight.len() > in_flight
            && let Some(slice) = self.in_flight.pop_front()
        {
            self.poll(Some(slice.index))?;
            if cfg!(target_family = "wasm") {
                slice.done.await.map_err(|_| self.gpu.fail("the device dropped its work"))?;
            }
        }
        self.gpu.check()
    }

    /// Natively this blocks the calling thread and runs callbacks. In a browser it does nothing, and only they tell.
    fn poll(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let wait = wgpu::PollType::Wait { submission_index, timeout: None };
        self.gpu.guard(|| self.gpu.device.poll(wait))?.map_err(|error| self.gpu.fail(error))?;
        self.gpu.check()
    }

    /// Finishes the work, and hands a copy of `buffer` to `take`.
    pub async fn read<T>(&mut self, buffer: &Buffer, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let staging = self.gpu.buffer("read-back", buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let (sender, mapped) = oneshot::channel();
        self.encoder().copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        self.encoder().map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.finish().await?;
        mapped.await.map_err(|error| self.gpu.fail(error))?.map_err(|error| self.gpu.fail(error))?;
        let bytes = staging.get_mapped_range(..).map_err(|error| self.gpu.fail(error))?;
        self.gpu.check().map(|()| take(&bytes))
    }
}
