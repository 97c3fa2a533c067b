//! Functions of a 3×3 neighbourhood, as tables of 512 bits.
//!
//! A neighbourhood is its nine cells in reading order, the first in the highest bit, so each octal digit is a row:
//! `0o257` is `.O.`, `O.O`, `OOO`. That is also the order of Golly's MAP strings.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The cell itself, within a neighbourhood.
pub const CENTRE: usize = 0o020;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table([u64; 8]);

impl Table {
    pub const NEVER: Self = Self([0; 8]);

    pub fn from_fn(mut is_live: impl FnMut(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| (0..64).fold(0, |bits, bit| bits | u64::from(is_live(word * 64 + bit)) << bit)))
    }

    pub fn get(&self, cells: usize) -> bool {
        self.0[cells / 64] >> (cells % 64) & 1 == 1
    }

    /// Neighbourhood `n` is bit `n % 64` of word `n / 64`.
    pub fn words(&self) -> &[u64; 8] {
        &self.0
    }

    /// Whether the table is set wherever `on` is, and clear wherever `off` is.
    #[inline]
    pub fn fits(&self, on: &Self, off: &Self) -> bool {
        (0..8).all(|i| on.0[i] & !self.0[i] | off.0[i] & self.0[i] == 0)
    }

    pub fn counts(self) -> Option<Counts> {
        let mask = |centre: usize| {
            let with = |count: usize| (1 << count) - 1;
            (0..=8).fold(0, |mask, n| mask | u16::from(self.get(with(n) & 15 | with(n) >> 4 << 5 | centre)) << n)
        };
        Some(Counts { birth: mask(0), survival: mask(CENTRE) }).filter(|counts| counts.table() == self)
    }
}

macro_rules! bitwise {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Table {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Table {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

/// A B/S rule. Bit `n` of each mask is what happens with `n` live neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub birth: u16,
    pub survival: u16,
}

impl Counts {
    pub const LIFE: Self = Self { birth: 0b1000, survival: 0b1100 };

    pub const fn table(self) -> Table {
        let (mut words, mut cells) = ([0; 8], 0);
        while cells < 512 {
            let mask = if cells & CENTRE == 0 { self.birth } else { self.survival };
            words[cells / 64] |= (mask as u64 >> (cells & !CENTRE).count_ones() & 1) << (cells % 64);
            cells += 1;
        }
        Table(words)
    }
}
