//! Limits frames to the monitor's refresh rate.
//!
//! The swapchain would do so by making an early frame wait in the GPU's queue, and stepping would wait behind it.

use std::time::Duration;

use web_time::Instant;
use winit::{dpi::PhysicalSize, window::Window};

use crate::platform;

pub struct FrameLimiter {
    due: Instant,
    interval: Duration,
    /// When the monitor was last asked for its rate, since asking can be slow.
    asked: Option<Instant>,
    size: PhysicalSize<u32>,
}

impl FrameLimiter {
    pub fn new() -> Self {
        Self { due: Instant::now(), interval: Duration::ZERO, asked: None, size: PhysicalSize::default() }
    }

    /// Fails with the time to come back at, if it is too early for a frame.
    pub fn begin_frame(&mut self, window: &Window) -> Result<(), Instant> {
        let (now, size) = (Instant::now(), window.inner_size());
        // A window that is being resized must not lag behind its border.
        if platform::window::PACES_FRAMES || std::mem::replace(&mut self.size, size) != size {
            return Ok(());
        }
        if self.asked.is_none_or(|asked| now - asked > Duration::from_secs(2)) {
            let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
            let millihertz = millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000);
            (self.interval, self.asked) = (Duration::from_secs(1000) / millihertz, Some(now));
        }
        self.admit(now)
    }

    /// The next frame is timed from when this one was due, so that a late timer does not lower the rate.
    fn admit(&mut self, now: Instant) -> Result<(), Instant> {
        if now < self.due {
            return Err(self.due);
        }
        self.due = if now - self.due < self.interval { self.due } else { now } + self.interval;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_at_the_refresh_rate_however_often_they_are_asked_for_and_at_once_after_a_rest() {
        let mut limiter = FrameLimiter { interval: Duration::from_millis(10), ..FrameLimiter::new() };
        let start = limiter.due;
        let mut is_drawn_at = |milliseconds: u64| limiter.admit(start + Duration::from_millis(milliseconds)).is_ok();
        assert_eq!((0..1000).step_by(3).filter(|&time| is_drawn_at(time)).count(), 100);
        assert_eq!([5003, 5004, 5012, 5013].map(is_drawn_at), [true, false, false, true]);
    }
}
