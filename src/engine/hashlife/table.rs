//! The open-addressed index that finds a node from its content.

use crate::platform::hints::prefetch;

/// Each slot is 32 bits of hash above an index, or zero. The hash spares most visits to nodes that do not match, and
/// its top bits say where probing starts, so the table can grow without looking at the nodes.
pub struct HashTable {
    slots: Vec<u64>,
    /// A hash shifted right by this is the first slot to probe.
    shift: u32,
    len: usize,
}

impl HashTable {
    pub fn with_room_for(items: usize) -> Self {
        let slots = (2 * items + 2).next_power_of_two().max(1 << 10);
        let table = Self { slots: vec![0; slots], shift: 32 - slots.ilog2(), len: 0 };
        crate::platform::hints::prefer_large_pages(&table.slots);
        table
    }

    /// Starts fetching the slot that `hash` leads to, so that several look-ups can wait for memory together.
    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots[(hash >> self.shift) as usize]);
    }

    /// The index of the item with this hash for which `is_match` holds. If there is none, `next` is entered instead.
    #[inline(always)]
    pub fn find_or_insert(&mut self, hash: u32, next: u32, is_match: impl Fn(u32) -> bool) -> u32 {
        let mut position = (hash >> self.shift) as usize;
        loop {
            let slot = self.slots[position];
            if slot == 0 {
                self.slots[position] = u64::from(hash) << 32 | u64::from(next);
                self.len += 1;
                if self.len * 8 > self.slots.len() * 5 {
                    self.grow();
                }
                return next;
            }
            if (slot >> 32) as u32 == hash && is_match(slot as u32) {
                return slot as u32;
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_room_for(self.len));
        for slot in old.slots.into_iter().filter(|&slot| slot != 0) {
            self.find_or_insert((slot >> 32) as u32, slot as u32, |_| false);
        }
    }
}

/// Mixes 128 bits, by folding a wide product.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    (product >> 64) as u64 ^ product as u64
}
