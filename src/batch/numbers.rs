//! The kinds of number that an array's cells can be, and turning them into states and back.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};

use super::share;
use crate::error::{Error, Result};
use crate::progress::Progress;

/// Signed integers are taken as unsigned ones of their size. A negative one is then too large to be a state.
pub trait Number: Pod + Send + Sync {
    fn of_state(state: u8) -> Self;

    /// This number as a state, and whether that is exact. It is not if the number is a fraction or outside 0 to 255.
    fn state(self) -> (u8, bool);
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Number for $integer {
            #[inline(always)]
            fn of_state(state: u8) -> Self {
                state.into()
            }

            #[inline(always)]
            fn state(self) -> (u8, bool) {
                (self as u8, Self::from(self as u8) == self)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Number for $float {
            #[inline(always)]
            fn of_state(state: u8) -> Self {
                state.into()
            }

            #[inline(always)]
            fn state(self) -> (u8, bool) {
                // After this addition the lowest bit is worth 1. Unlike a cast, it suits vector instructions.
                let state = (self + 1.0 / Self::EPSILON).to_bits() as u8;
                (state, Self::from(state) == self)
            }
        }
    )*};
}
floats!(f32, f64);

/// NumPy's bool, in which any byte but 0 is true.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flag(pub u8);

impl Number for Flag {
    #[inline(always)]
    fn of_state(state: u8) -> Self {
        Self(state)
    }

    #[inline(always)]
    fn state(self) -> (u8, bool) {
        (self.0.min(1), true)
    }
}

/// Few enough cells to stay in the cache, and enough to be worth handing to a thread.
const PIECE: usize = 1 << 18;

/// Gives one job after another its cells as states.
pub struct Converter {
    last_state: u8,
    threads: usize,
    buffers: [Vec<u8>; 2],
}

impl Converter {
    pub fn new(states: u16, threads: usize) -> Self {
        Self { last_state: (states - 1) as u8, threads, buffers: Default::default() }
    }

    /// Has `step` work on the states of `old`, and puts its result in `new`. Fails if a number is not a state.
    pub fn with_states<T: Number>(
        &mut self,
        (old, new): (&[T], &mut [T]),
        progress: Progress<'_>,
        step: impl FnOnce(&[u8], &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let Self { last_state, threads, buffers: [before, after] } = self;
        let highest = |bytes: &[u8]| dispatch!(Level::new(), _ => bytes.iter().fold(0, |most, &byte| most.max(byte)));
        if size_of::<T>() == 1 && highest(bytemuck::cast_slice(old)) <= *last_state {
            return step(bytemuck::cast_slice(old), bytemuck::cast_slice_mut(new));
        }
        if before.len() < old.len() {
            (*before, *after) = (crate::memory::zeroed(old.len())?, crate::memory::zeroed(old.len())?);
        }
        let (before, after) = (&mut before[..old.len()], &mut after[..old.len()]);
        let pieces = old.chunks(PIECE).zip(before.chunks_mut(PIECE));
        share::each_alone(pieces, *threads, progress, |(numbers, states)| narrow(numbers, states, *last_state))?;
        step(before, after)?;
        share::each_alone(after.chunks(PIECE).zip(new.chunks_mut(PIECE)), *threads, progress, |(states, numbers)| {
            dispatch!(Level::new(), _ => widen(states, numbers));
            Ok(())
        })
    }
}

/// Fails if a number is not a state.
pub fn check<T: Number>(numbers: &[T], states: u16) -> Result<()> {
    let mut scratch = [0; 4096];
    numbers.chunks(scratch.len()).try_for_each(|numbers| narrow(numbers, &mut scratch, (states - 1) as u8))
}

fn narrow<T: Number>(numbers: &[T], states: &mut [u8], last_state: u8) -> Result<()> {
    let are_states = dispatch!(Level::new(), _ => {
        let mut are_states = true;
        for (state, number) in states.iter_mut().zip(numbers) {
            let (found, is_exact) = number.state();
            (*state, are_states) = (found, are_states & is_exact & (found <= last_state));
        }
        are_states
    });
    if are_states { Ok(()) } else { Err(Error::input(format!("a cell is in none of the states 0 to {last_state}"))) }
}

#[inline(always)]
fn widen<T: Number>(states: &[u8], numbers: &mut [T]) {
    for (number, &state) in numbers.iter_mut().zip(states) {
        *number = T::of_state(state);
    }
}
