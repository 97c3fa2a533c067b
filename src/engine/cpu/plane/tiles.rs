//! The tiles of the plane: 64×64 cells each, found by their place in a map, and linked to their neighbours.

use rustc_hash::FxHashMap;

use super::marks::Marks;
use super::place::Place;
use crate::error::{Advice, Error, Result};
use crate::memory::{self, Lease};
use crate::platform::hints;
use crate::world::{Point, Rect, bits};

/// A tile's slot in the vectors of [`Tiles`].
pub type Index = u32;

/// Stands for a tile that is not there. Its slot is always empty, so it can be read like any other.
pub const MISSING: Index = 0;

#[derive(Clone)]
pub struct TileCells {
    /// A bit for each row that has a live cell.
    pub live_rows: u64,
    pub rows: [u64; 64],
}

impl TileCells {
    pub const EMPTY: Self = Self { live_rows: 0, rows: [0; 64] };

    #[inline(always)]
    pub fn live(&self) -> Marks {
        Marks { rows: self.live_rows, columns: self.rows.iter().fold(0, |columns, row| columns | row) }
    }

    /// Takes new rows, and says where they differ from `old`.
    #[inline(always)]
    pub fn set(&mut self, rows: &[u64; 64], old: &[u64; 64]) -> Marks {
        *self = Self { live_rows: Marks::of(rows.iter().copied()).rows, rows: *rows };
        Marks::of(rows.iter().zip(old).map(|(new, old)| new ^ old))
    }
}

/// What is kept of a tile for counts and for pictures from afar. The four counts are of its 32×32 quarters.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub live: Marks,
    pub populations: [u16; 4],
    pub changing: [u16; 4],
    /// Whether `live` and `populations` are up to date.
    pub is_counted: bool,
    /// Whether `changing` is, unless a neighbour has changed since.
    pub is_previewed: bool,
    /// Whether the tile has changed since `expire_previews` last told its neighbours.
    has_news: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tile {
    /// The nine tiles round this one, in reading order. All are `MISSING` in a slot that is free.
    pub around: [Index; 9],
    /// Where the tile differs from its copy in the other buffer, because of the last pass or of edits since.
    pub changed: Marks,
    /// What the next pass has to step, while that is being worked out.
    pub awake: Marks,
    pub place: Place,
    pub summary: Summary,
}

/// A set of tiles, with a bit for each slot.
#[derive(Default)]
pub struct TileSet(Vec<u64>);

impl TileSet {
    #[inline(always)]
    pub fn insert(&mut self, index: Index) {
        self.0[index as usize / 64] |= 1 << (index % 64);
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    /// Replaces `list` with the set's tiles, in order.
    #[inline(always)]
    pub fn list(&self, list: &mut Vec<Index>) {
        list.clear();
        for (index, &word) in self.0.iter().enumerate() {
            bits::ones(word).for_each(|bit| list.push(64 * index as Index + bit));
        }
    }
}

pub struct Tiles {
    pub tiles: Vec<Tile>,
    pub cells: Vec<TileCells>,
    /// The buffer that a pass writes to. Slots past its end count as empty, and are added before the next pass.
    pub next_cells: Vec<TileCells>,
    /// The tiles that the next pass must look at: those that have changed, and those that may not be needed.
    pub restless: TileSet,
    map: FxHashMap<Place, Index>,
    free: Vec<Index>,
    pub lease: Lease,
}

/// The tiles as a pass reads them, while it writes to the other buffer.
#[derive(Clone, Copy)]
pub struct TileMap<'a> {
    pub tiles: &'a [Tile],
    pub cells: &'a [TileCells],
    map: &'a FxHashMap<Place, Index>,
}

impl TileMap<'_> {
    pub fn at(self, place: Place) -> Index {
        self.map.get(&place).copied().unwrap_or(MISSING)
    }
}

impl Tiles {
    /// What error messages call the tiles.
    const NAME: &str = "the pattern";

    pub fn new(lease: Lease) -> Self {
        let (tiles, cells, restless) = (vec![Tile::default()], vec![TileCells::EMPTY], TileSet(vec![0]));
        Self { tiles, cells, next_cells: Vec::new(), restless, map: FxHashMap::default(), free: Vec::new(), lease }
    }

    /// The memory for so many slots in each buffer, with their share of the map and of a pass's lists.
    fn bytes_for(slots: u128, next_slots: usize) -> u128 {
        const LISTS: u128 = 96;
        let each = size_of::<(Tile, TileCells)>() as u128 + memory::map_bytes::<(Place, Index)>(1) + LISTS;
        slots * each + next_slots as u128 * size_of::<TileCells>() as u128
    }

    fn cover(&mut self, slots: u128, next_slots: usize) -> Result<()> {
        let covered = self.lease.cover(Self::bytes_for(slots, next_slots), Self::NAME);
        covered.map_err(|error| error.advise(Advice::RaiseBudget).or_advise(Advice::UseEngine("hashlife".into())))
    }

    /// Fails at once if the plane could not hold this many tiles.
    pub fn check_room_for(&mut self, tiles: u128) -> Result<()> {
        self.cover(tiles, self.next_cells.len())
    }

    pub fn len(&self) -> usize {
        self.map.len()
    }

    pub fn at(&self, place: Place) -> Index {
        TileMap { tiles: &self.tiles, cells: &self.cells, map: &self.map }.at(place)
    }

    pub fn around(&self, place: Place) -> [Index; 9] {
        std::array::from_fn(|side| self.at(place.beside(side)))
    }

    /// The tiles that touch `area`, or all of them, in the order of their slots.
    pub fn within(&self, area: Option<Rect>) -> Vec<Index> {
        let places = area.map(Place::all_in);
        if let Some(places) = places.filter(|places| places.cells() < self.len() as u128 / 4) {
            let mut found: Vec<_> = Place::each(places).map(|at| self.at(at)).filter(|&at| at != MISSING).collect();
            found.sort_unstable();
            return found;
        }
        let is_within =
            |tile: &&Tile| places.is_none_or(|places| places.contains(Point::new(tile.place.x, tile.place.y)));
        self.tiles.iter().filter(is_within).map(|tile| tile.around[4]).filter(|&index| index != MISSING).collect()
    }

    /// The tile at a place. If there is none, an empty one is added, which lasts only if it is given cells or woken.
    pub fn get_or_add(&mut self, place: Place) -> Result<Index> {
        let index = self.at(place);
        if index == MISSING { self.add(place) } else { Ok(index) }
    }

    fn add(&mut self, place: Place) -> Result<Index> {
        let index = self.free.pop().map_or_else(|| self.new_slot(), Ok)?;
        self.map.insert(place, index);
        let around = self.around(place);
        self.tiles[index as usize] = Tile { around, place, ..Tile::default() };
        self.link(around, index);
        self.restless.insert(index);
        Ok(index)
    }

    /// Makes the tiles `around` a place point to `index` as the tile that is there.
    fn link(&mut self, around: [Index; 9], index: Index) {
        for (side, neighbour) in around.into_iter().enumerate().filter(|&(_, neighbour)| neighbour != MISSING) {
            self.tiles[neighbour as usize].around[8 - side] = index;
        }
    }

    fn new_slot(&mut self) -> Result<Index> {
        let slots = self.tiles.len() + 1;
        self.cover(slots as u128, self.next_cells.len())?;
        let index = Index::try_from(slots - 1).map_err(|_| Error::memory("the pattern has over 2^32 tiles"))?;
        reserve(&mut self.tiles, slots).and_then(|()| reserve(&mut self.cells, slots))?;
        self.tiles.push(Tile::default());
        self.cells.push(TileCells::EMPTY);
        self.restless.0.resize(slots.div_ceil(64), 0);
        Ok(index)
    }

    /// The tiles to read, and the buffer to write to.
    pub fn split(&mut self) -> (TileMap<'_>, &mut [TileCells]) {
        (TileMap { tiles: &self.tiles, cells: &self.cells, map: &self.map }, &mut self.next_cells)
    }

    /// Call this before a pass.
    pub fn fill_next_cells(&mut self) -> Result<()> {
        let slots = self.cells.len();
        if self.next_cells.len() < slots {
            self.cover(slots as u128, slots).and_then(|()| reserve(&mut self.next_cells, slots))?;
            self.next_cells.resize(slots, TileCells::EMPTY);
        }
        Ok(())
    }

    /// Notes that some of a tile's cells have changed.
    #[inline(always)]
    pub fn mark(&mut self, index: Index, changed: Marks) {
        let tile = &mut self.tiles[index as usize];
        tile.changed |= changed;
        tile.summary.is_counted &= changed.is_empty();
        tile.summary.has_news |= !changed.is_empty();
        self.restless.insert(index);
    }

    /// A tile's future depends on its neighbours, so a change puts their previews out of date too. So does another rule.
    pub fn expire_previews(&mut self, all: bool) {
        for index in 1..self.tiles.len() {
            if std::mem::take(&mut self.tiles[index].summary.has_news) || all {
                self.expire_around(index as Index);
            }
        }
    }

    fn expire_around(&mut self, index: Index) {
        let around = self.tiles[index as usize].around;
        around.iter().for_each(|&index| self.tiles[index as usize].summary.is_previewed = false);
    }

    /// Frees a tile if it is empty in both buffers, and is not about to be stepped.
    #[inline(always)]
    pub fn remove_if_idle(&mut self, index: Index) {
        let tile = &self.tiles[index as usize];
        if tile.awake.rows | tile.changed.rows == 0 && self.cells[index as usize].live_rows == 0 {
            self.remove(index);
        }
    }

    fn remove(&mut self, index: Index) {
        let Tile { around, place, summary, .. } = self.tiles[index as usize];
        if around[4] == MISSING {
            return;
        }
        if summary.has_news {
            self.expire_around(index);
        }
        self.link(around, MISSING);
        self.tiles[index as usize] = Tile::default();
        self.map.remove(&place);
        self.free.push(index);
    }

    /// Whether most of the memory is in free slots.
    pub fn is_wasteful(&self) -> bool {
        self.free.len() > 1024.max(3 * self.len())
    }

    /// Gives back the other buffer, and the slots of empty tiles. The others move, and all their cells count as changed.
    pub fn shrink(&mut self) {
        self.next_cells = Vec::new();
        let mut is_kept = self.cells.iter().enumerate().map(|(index, cells)| index == 0 || cells.live_rows != 0);
        self.tiles.retain(|_| is_kept.next() == Some(true));
        let mut is_first = true;
        self.cells.retain(|cells| std::mem::take(&mut is_first) || cells.live_rows != 0);
        self.tiles.shrink_to_fit();
        self.cells.shrink_to_fit();
        (self.free, self.restless, self.map) =
            (Vec::new(), TileSet(vec![0; self.tiles.len().div_ceil(64)]), Default::default());
        self.map.extend(self.tiles.iter().zip(0..).skip(1).map(|(tile, index)| (tile.place, index)));
        for index in 1..self.tiles.len() {
            let place = self.tiles[index].place;
            self.tiles[index] = Tile { around: self.around(place), place, ..Tile::default() };
            self.mark(index as Index, self.cells[index].live());
        }
        self.lease.settle(Self::bytes_for(self.tiles.len() as u128, 0) as u64);
    }
}

/// Grows by a quarter at a time, since the budget covers only what is in use.
fn reserve<T>(items: &mut Vec<T>, length: usize) -> Result<()> {
    if items.capacity() < length {
        let more = (length - items.len()).max(items.len() / 4 + 8);
        items.try_reserve_exact(more).map_err(|_| memory::refusal::<T>(items.len() + more))?;
        hints::prefer_large_pages(items);
    }
    Ok(())
}

/// The items at some `indices`, which must all differ, in the same order.
pub fn pick_mut<T>(items: &mut [T], indices: impl Iterator<Item = Index>) -> Vec<&mut T> {
    let mut order: Vec<(Index, u32)> = indices.zip(0..).collect();
    let is_sorted = order.is_sorted();
    // The indices come in sorted runs, which a stable sort makes use of.
    order.sort_by_key(|&(index, _)| index);
    let (mut items, mut passed) = (items.iter_mut(), 0);
    let picked = order.iter().map(|&(index, _)| {
        let skipped = index - std::mem::replace(&mut passed, index + 1);
        items.nth(skipped as usize).expect("each index is of an item")
    });
    if is_sorted {
        return picked.collect();
    }
    let mut placed: Vec<Option<&mut T>> = order.iter().map(|_| None).collect();
    picked.zip(&order).for_each(|(item, &(_, position))| placed[position as usize] = Some(item));
    placed.into_iter().flatten().collect()
}
