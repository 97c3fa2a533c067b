//! The speeds that the user can choose.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::grouped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speed {
    /// `2^n` generations a second.
    Paced(i8),
    /// Steps of `2^n` generations, as fast as they come. Only an engine with a tree gains from longer ones.
    Unlimited(u8),
    /// Unlimited, with a step that keeps doubling.
    Accelerating,
}

impl Speed {
    pub const DEFAULT: Self = Self::Paced(5);
    const SLOWEST: i8 = -1;
    const FASTEST_PACED: i8 = 12;
    const FIRST_STEP: u8 = 10;
    pub const LAST_STEP: u8 = 100;

    pub fn faster(self, gains_from_long_steps: bool) -> Self {
        match self {
            Self::Paced(n) if n < Self::FASTEST_PACED => Self::Paced(n + 1),
            Self::Paced(_) => Self::Unlimited(Self::FIRST_STEP),
            Self::Unlimited(n) if gains_from_long_steps => Self::Unlimited((n + 1).min(Self::LAST_STEP)),
            _ => self,
        }
    }

    pub fn slower(self, gains_from_long_steps: bool) -> Self {
        match self {
            Self::Paced(n) => Self::Paced((n - 1).max(Self::SLOWEST)),
            Self::Unlimited(n) if gains_from_long_steps && n > Self::FIRST_STEP => Self::Unlimited(n - 1),
            Self::Unlimited(_) => Self::Paced(Self::FASTEST_PACED),
            Self::Accelerating => Self::Unlimited(Self::FIRST_STEP),
        }
    }

    /// The nearest speed that is fit to keep in the settings. A huge step is not carried over to the next pattern.
    pub fn sensible(self) -> Self {
        match self {
            Self::Paced(n) => Self::Paced(n.clamp(Self::SLOWEST, Self::FASTEST_PACED)),
            _ => Self::Unlimited(Self::FIRST_STEP),
        }
    }

    /// Whether it is one of those that the user can choose.
    pub fn is_offered(self) -> bool {
        match self {
            Self::Paced(_) => self.sensible() == self,
            _ => self.step() <= Self::LAST_STEP,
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
