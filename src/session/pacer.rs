//! Holds the board to a speed.

use std::time::Duration;

use web_time::Instant;

use super::speed::Speed;

/// Deals out steps, all of one size so that tiles can sleep, and measures the rate that results.
pub struct Pacer {
    speed: Speed,
    step: u8,
    /// Generations left of the present step.
    left: u128,
    due: Instant,
    last_doubling: Instant,
    measuring_since: Instant,
    measured: u128,
    rate: f64,
}

impl Pacer {
    pub fn new(speed: Speed) -> Self {
        let (step, now) = (speed.step(), Instant::now());
        Self { speed, step, left: 0, due: now, last_doubling: now, measuring_since: now, measured: 0, rate: 0.0 }
    }

    pub fn restart(&mut self) {
        *self = Self { step: self.step, ..Self::new(self.speed) };
    }

    pub fn step(&self) -> u8 {
        self.step
    }

    /// In generations a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The time until there is more to do.
    pub fn spare(&self) -> Duration {
        if self.left == 0 { self.due.saturating_duration_since(Instant::now()) } else { Duration::ZERO }
    }

    /// The generations to work on now, or how long to wait for some.
    pub fn next(&mut self) -> Result<u128, Duration> {
        let now = Instant::now();
        if self.left == 0 {
            if now < self.due {
                return Err(self.due - now);
            }
            match self.speed {
                Speed::Paced(n) => {
                    // A slow engine does not build up a debt to be repaid in a burst.
                    let interval = Duration::from_secs_f64(f64::from(self.step as i8 - n).exp2());
                    self.due = (self.due + interval).max(now);
                }
                Speed::Accelerating if now - self.last_doubling > Duration::from_millis(250) => {
                    (self.step, self.last_doubling) = ((self.step + 1).min(Speed::LAST_STEP), now);
                }
                // One step a frame is enough to watch it gather pace.
                Speed::Accelerating => self.due = now + Duration::from_millis(16),
                Speed::Unlimited(_) => {}
            }
            self.left = 1 << self.step;
        }
        Ok(self.left)
    }

    pub fn count(&mut self, done: u128) {
        (self.left, self.measured) = (self.left - done, self.measured.saturating_add(done));
        let elapsed = self.measuring_since.elapsed().as_secs_f64();
        if done > 0 && elapsed >= 0.5 {
            (self.rate, self.measured, self.measuring_since) = (self.measured as f64 / elapsed, 0, Instant::now());
        }
    }
}
