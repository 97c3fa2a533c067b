//! How fast the board runs.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::text::grouped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speed {
    /// `2^n` generations a second.
    Paced(i8),
    /// Steps of `2^n` generations, as fast as they come. Only HashLife gains from larger ones.
    Unlimited(u8),
    /// Unlimited, with a step that keeps doubling.
    Accelerating,
}

impl Speed {
    pub const DEFAULT: Self = Self::Paced(5);
    const SLOWEST: i8 = -1;
    const FASTEST_PACED: i8 = 12;
    const FIRST_STEP: u8 = 10;
    const LAST_STEP: u8 = 100;

    pub fn faster(self, has_steps: bool) -> Self {
        match self {
            Self::Paced(n) if n < Self::FASTEST_PACED => Self::Paced(n + 1),
            Self::Paced(_) => Self::Unlimited(Self::FIRST_STEP),
            Self::Unlimited(n) if has_steps => Self::Unlimited((n + 1).min(Self::LAST_STEP)),
            _ => self,
        }
    }

    pub fn slower(self, has_steps: bool) -> Self {
        match self {
            Self::Paced(n) => Self::Paced((n - 1).max(Self::SLOWEST)),
            Self::Unlimited(n) if has_steps && n > Self::FIRST_STEP => Self::Unlimited(n - 1),
            Self::Unlimited(_) => Self::Paced(Self::FASTEST_PACED),
            Self::Accelerating => Self::Unlimited(Self::FIRST_STEP),
        }
    }

    /// Brought into range, for one that was read from a file. A huge step is not carried over to the next pattern.
    pub fn sensible(self) -> Self {
        match self {
            Self::Paced(n) => Self::Paced(n.clamp(Self::SLOWEST, Self::FASTEST_PACED)),
            _ => Self::Unlimited(Self::FIRST_STEP),
        }
    }

    /// The generations in a step, as a power of two. Paced steps come at most 64 times a second.
    pub fn step(self) -> u8 {
        match self {
            Self::Paced(n) => (n - 6).max(0) as u8,
            Self::Unlimited(n) => n,
            Self::Accelerating => 0,
        }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Paced(..0) => f.write_str("½ gen/s"),
            Self::Paced(n) => write!(f, "{} gen/s", grouped(1u32 << n)),
            Self::Unlimited(Self::FIRST_STEP) => f.write_str("Unlimited"),
            Self::Unlimited(n) => write!(f, "Step 2^{n}"),
            Self::Accelerating => f.write_str("Speeding up"),
        }
    }
}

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
        let now = Instant::now();
        Self {
            speed,
            step: speed.step(),
            left: 0,
            due: now,
            last_doubling: now,
            measuring_since: now,
            measured: 0,
            rate: 0.0,
        }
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
