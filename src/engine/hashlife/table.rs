//! The index that finds a node from its content.

use bytemuck::Zeroable;

use crate::platform::hints::{prefer_large_pages, prefetch_address};

/// An index into the leaves at their level, and into the branches above it. 0 is the empty square of any level.
pub type Id = u32;

const SLOTS: usize = 6;
/// The lowest bit of each slot's tag.
const LOW_BITS: u64 = 0x0101_0101_0101;

/// Half a cache line. Its slots fill in order, and an item that finds it full goes on to the next bucket.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Bucket {
    /// A byte of each slot's hash, which spares most visits to nodes that do not match. An empty slot's is 0.
    tags: u64,
    ids: [Id; SLOTS],
}

impl Bucket {
    /// The high bit of each tag that is this one. Above the first, a few others may be marked too.
    #[inline(always)]
    fn matches(&self, tag: u64) -> u64 {
        let differences = self.tags ^ (tag * LOW_BITS);
        differences.wrapping_sub(LOW_BITS) & !differences & LOW_BITS << 7
    }

    /// The first slot that `matches` marks, or any slot if there is none.
    #[inline(always)]
    fn first(&self, matches: u64) -> Id {
        self.ids[(matches | 1 << (8 * SLOTS - 1)).trailing_zeros() as usize / 8]
    }
}

/// It keeps too little of each hash to grow by itself. When it `is_full`, its owner fills a larger one.
pub struct HashTable {
    buckets: Vec<Bucket>,
    /// A hash shifted right by this is the first bucket to look in.
    shift: u32,
    /// Kept only to save making it for each call of `guess_all`.
    hashes: Vec<u64>,
}

#[inline(always)]
fn tag_of(hash: u64) -> u64 {
    hash >> 24 & 255 | 1
}

impl HashTable {
    /// The bytes for each item just after the table has grown.
    pub const MOST_BYTES_EACH: usize = 2 * size_of::<Bucket>() / Self::LOAD;
    /// The items in a bucket, on average, when the table is full.
    const LOAD: usize = 4;

    pub fn empty() -> Self {
        Self::of(&[(); 0], |()| 0)
    }

    /// The index of `items`, but for the first, which is the empty node. It has room for at least one more.
    pub fn of<T>(items: &[T], hash: impl Fn(&T) -> u64) -> Self {
        let least = (items.len() / Self::LOAD + 1).next_power_of_two().max(1 << 7);
        // Up to 4 MiB it grows fourfold, which halves the work of growing.
        let count = if least < 1 << 17 && least.ilog2().is_multiple_of(2) { 2 * least } else { least };
        let mut buckets = Vec::with_capacity(count);
        prefer_large_pages(&buckets);
        buckets.resize(count, Bucket::zeroed());
        let mut table = Self { buckets, shift: 64 - count.ilog2(), hashes: Vec::new() };
        for (id, item) in items.iter().enumerate().skip(1) {
            items.get(id + 32).inspect(|ahead| table.prefetch(hash(ahead)));
            table.find_or_insert(hash(item), id as Id, |_| false);
        }
        table
    }

    #[inline(always)]
    pub fn is_full(&self, items: usize) -> bool {
        items >= self.buckets.len() * Self::LOAD
    }

    /// Starts fetching the bucket that `hash` leads to, so that many look-ups can wait for memory together.
    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        prefetch_address(self.buckets.as_ptr().wrapping_add((hash >> self.shift) as usize));
    }

    /// Replaces `ids` with the likeliest of `nodes` to have each key, or 0, and starts fetching those nodes.
    ///
    /// A look-up waits for memory twice: for a bucket, and then for the node that it names. So all the buckets are asked
    /// for first, and then all the nodes, and the waits overlap. No branch depends on what is found.
    #[inline(always)]
    pub fn guess_all<K, T>(&mut self, keys: &[K], hash: impl Fn(&K) -> u64, ids: &mut Vec<Id>, nodes: &[T]) {
        let (buckets, shift) = (&self.buckets[..], self.shift);
        self.hashes.clear();
        self.hashes.extend(keys.iter().map(|key| {
            let hash = hash(key);
            prefetch_address(buckets.as_ptr().wrapping_add((hash >> shift) as usize));
            hash
        }));
        ids.clear();
        ids.extend(self.hashes.iter().map(|&hash| {
            let bucket = &buckets[(hash >> shift) as usize];
            let matches = bucket.matches(tag_of(hash));
            let id = bucket.first(matches) & Id::from(matches != 0).wrapping_neg();
            prefetch_node(nodes, id);
            id
        }));
    }

    /// The item with this hash for which `is_match` holds. If there is none, `next` is entered instead.
    #[inline(always)]
    pub fn find_or_insert(&mut self, hash: u64, next: Id, is_match: impl Fn(Id) -> bool) -> Id {
        let (mut position, tag) = ((hash >> self.shift) as usize, tag_of(hash));
        loop {
            let bucket = &mut self.buckets[position];
            let mut matches = bucket.matches(tag);
            while matches != 0 {
                if is_match(bucket.first(matches)) {
                    return bucket.first(matches);
                }
                matches &= matches - 1;
            }
            let used = 8 - bucket.tags.leading_zeros() as usize / 8;
            if used < SLOTS {
                (bucket.tags, bucket.ids[used]) = (bucket.tags | tag << (8 * used), next);
                return next;
            }
            position = (position + 1) & (self.buckets.len() - 1);
        }
    }
}

/// Starts fetching all of a node, which may lie across two cache lines.
#[inline(always)]
pub fn prefetch_node<T>(nodes: &[T], id: Id) {
    let start = nodes.as_ptr().wrapping_add(id as usize);
    prefetch_address(start);
    prefetch_address(start.wrapping_byte_add(size_of::<T>() - 1));
}

/// Mixes 128 bits, by folding a wide product.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    (product >> 64) as u64 ^ product as u64
}
