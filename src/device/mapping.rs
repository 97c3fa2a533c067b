//! Getting a buffer's bytes to the host.

use std::{sync::Arc, time::Duration};

use futures_channel::oneshot;
use wgpu::{Buffer, BufferAsyncError};

use super::Gpu;
use crate::error::Result;
use crate::platform::{self, task::Signal};

/// A copy of a buffer that is on its way to the host.
pub struct Mapping {
    staging: Buffer,
    outcome: oneshot::Receiver<Result<(), BufferAsyncError>>,
    arrival: Arc<Signal>,
}

impl Mapping {
    /// Records a copy of `buffer` into a staging buffer: `spare`, which must have the same size, or else a new one.
    pub fn begin(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, buffer: &Buffer, spare: Option<Buffer>) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = spare.unwrap_or_else(|| gpu.buffer("read-back", buffer.size(), usage));
        let ((sender, outcome), arrival) = (oneshot::channel(), Arc::new(Signal::default()));
        let theirs = arrival.clone();
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            sender.send(result).unwrap_or_default();
            theirs.raise();
        });
        Self { staging, outcome, arrival }
    }

    /// Hands the bytes to `take`, and gives the staging buffer back. Natively, the device must have been polled.
    pub async fn finish<T>(mut self, gpu: &Gpu, take: impl FnOnce(&[u8]) -> T) -> Result<(T, Buffer)> {
        let outcome = loop {
            if let Some(outcome) = self.outcome.try_recv().map_err(|error| gpu.fail(error))? {
                break outcome;
            }
            platform::gpu::prompt(&gpu.queue);
            self.arrival.wait(Duration::from_millis(1)).await;
            gpu.check()?;
        };
        outcome.map_err(|error| gpu.fail(error))?;
        let bytes = self.staging.get_mapped_range(..).map_err(|error| gpu.fail(error))?;
        gpu.check()?;
        let taken = take(&bytes);
        drop(bytes);
        self.staging.unmap();
        Ok((taken, self.staging))
    }
}
