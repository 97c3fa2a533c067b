//! Moves cells between a byte each, board after board, and a bit each in a stack's planes.
//!
//! Eight boards are gathered into a byte for each cell, and eight such bytes into a word. Each loop runs along the
//! cells, so the compiler gives it to the vector units.

use crate::engine::cpu::kernel::Row;
use crate::rule::{Family, Rule};

pub struct Transposer {
    /// Each cell's first word in a plane, in reading order.
    places: Vec<usize>,
    bytes: Vec<u8>,
    words: Vec<u64>,
}

impl Transposer {
    pub fn new(places: Vec<usize>) -> Self {
        Self { bytes: vec![0; places.len()], words: vec![0; places.len()], places }
    }

    #[inline(always)]
    pub fn load(&mut self, rule: Rule, boards: &[u8], live: &mut [Row], upper: &mut [Row]) {
        // Under a History rule every odd state is live. Under any other, only state 1 is.
        let mask = if let Family::History(_) = rule.family() { 1 } else { u8::MAX };
        let live_state = u8::from(!rule.is_complemented_at(0));
        self.load_plane(boards, live, |state| state & mask == live_state);
        for (bit, plane) in upper.chunks_mut(live.len()).enumerate() {
            self.load_plane(boards, plane, |state| state.saturating_sub(1) & 1 << bit != 0);
        }
    }

    #[inline(always)]
    pub fn store(&mut self, live: &[Row], upper: &[Row], is_complemented: bool, boards: &mut [u8]) {
        if upper.is_empty() {
            return self.store_plane(live, boards, |_, is_set| u8::from(is_set != is_complemented));
        }
        boards.fill(0);
        for plane in upper.chunks(live.len()).rev() {
            self.store_plane(plane, boards, |state, is_set| state << 1 | u8::from(is_set));
        }
        self.store_plane(live, boards, |less_one, is_live| less_one.wrapping_add((is_live | (less_one != 0)).into()));
    }

    #[inline(always)]
    fn load_plane(&mut self, boards: &[u8], plane: &mut [Row], is_set: impl Fn(u8) -> bool) {
        let cells = self.places.len();
        for (word_in_vector, sixty_four) in boards.chunks(64 * cells).enumerate() {
            self.words.fill(0);
            for eight in sixty_four.chunks(8 * cells).rev() {
                self.bytes.fill(0);
                for board in eight.chunks(cells).rev() {
                    for (byte, &state) in self.bytes.iter_mut().zip(board) {
                        *byte = *byte << 1 | u8::from(is_set(state));
                    }
                }
                for (word, &byte) in self.words.iter_mut().zip(&self.bytes) {
                    *word = *word << 8 | u64::from(byte);
                }
            }
            for (&place, &word) in self.places.iter().zip(&self.words) {
                plane.as_flattened_mut()[place + word_in_vector] = word;
            }
        }
    }

    /// `merge` is given each cell's byte so far, and its bit in this plane.
    #[inline(always)]
    fn store_plane(&mut self, plane: &[Row], boards: &mut [u8], merge: impl Fn(u8, bool) -> u8) {
        let cells = self.places.len();
        for (word_in_vector, sixty_four) in boards.chunks_mut(64 * cells).enumerate() {
            for (&place, word) in self.places.iter().zip(&mut self.words) {
                *word = plane.as_flattened()[place + word_in_vector];
            }
            for (byte_in_word, eight) in sixty_four.chunks_mut(8 * cells).enumerate() {
                for (byte, &word) in self.bytes.iter_mut().zip(&self.words) {
                    *byte = (word >> (8 * byte_in_word)) as u8;
                }
                for (bit, board) in eight.chunks_mut(cells).enumerate() {
                    for (state, &byte) in board.iter_mut().zip(&self.bytes) {
                        *state = merge(*state, byte & 1 << bit != 0);
                    }
                }
            }
        }
    }
}
