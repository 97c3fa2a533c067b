// One workgroup advances one tile by up to 16 generations.
//
// A tile is one strip wide. Each thread keeps ROWS rows in registers, and each generation passes only its first and
// last row to its neighbours. The tile's rim, 16 cells on every side, goes stale by a cell a generation and is not
// written back.
//
// engine/gpu/source.rs adds constants, the code of a generation, and the functions that it calls: Life's or any rule's.
// It also repeats a line that ends in "for each row" or "for each pair", with $ replaced by the number of the row, or of
// the pair's upper row, because only separate variables are sure to stay in registers. `row$-1` is then the row above,
// and past the thread's own rows it is `beside_row.above`; likewise `row$+1`, `row_last`, and other names than `row`.

struct Job {
    band: Band,
    // The board's height, and the index of the band's first tile among the board's.
    height: u32,
    first_tile: u32,
    generations: u32,
    odd: u32,
    time: u32,
    // Always 1 and -2, but the compiler must not know. See multiply_add.wgsl.
    one: u32,
    minus_two: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> old_cells: array<Row>;
@group(0) @binding(2) var<storage, read_write> new_cells: array<Row>;
@group(0) @binding(3) var<storage, read> awake: array<u32>;
@group(0) @binding(4) var<storage, read_write> change_times: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> side_change_times: array<array<atomic<u32>, 4>>;

const TILE_ROWS = THREADS * ROWS;
const KEPT_ROWS = TILE_ROWS - 2u * GHOST_ROWS;
// A strip's first and last 16 cells, which are its neighbours' rims.
const LEFT_SIDE_BITS = 0x0000000cu;
const RIGHT_SIDE_BITS = 0x30000000u;

// The first and last thread get a row from the tile's other end. The errors that this causes stay in the rim.
fn thread_above(thread: u32) -> u32 {
    return (thread + THREADS - 1u) % THREADS;
}

fn thread_below(thread: u32) -> u32 {
    return (thread + 1u) % THREADS;
}

fn record_side_change(tile: u32, side: u32, is_reached: bool) {
    if is_reached {
        atomicStore(&side_change_times[tile][side], job.time);
    }
}

@compute @workgroup_size(THREADS)
fn step(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = awake[group.x];
    let strip = (tile - job.first_tile) % job.band.strips;
    let top = (tile - job.first_tile) / job.band.strips * KEPT_ROWS;
    let first = top + thread * ROWS;

    var row$ = load_row(strip, first + $u); // for each row

    let columns = columns_on_board(strip);
    let meets_edge = strip == 0u || strip + 2u >= job.band.strips
        || job.band.top + top == 0u || job.band.top + top + TILE_ROWS > job.height;

    for (var generation = 0u; generation < job.generations; generation++) {
        // The generation goes here.
        if DEAD_EDGES && meets_edge {
            row$ = clipped(row$, columns, first + $u); // for each row
        }
    }

    let kept = own_cells(job.band, strip);
    let start = max(first, top + GHOST_ROWS);
    let end = min(first + ROWS, min(top + KEPT_ROWS, job.band.rows) + GHOST_ROWS);
    if first + $u >= start && first + $u < end { new_cells[stored_index(job.band, strip, first + $u)] = both(row$, kept); } // for each row

    // Find which sides changed. In a busy tile the loop stops at the first row. The last strip may end anywhere, so all
    // of that strip counts as its right side.
    let right_side = select(RIGHT_SIDE_BITS, CELL_BITS, strip + 1u == job.band.strips);
    var changed = 0u;
    for (var row = start; row < end && ((changed & LEFT_SIDE_BITS) == 0u || (changed & right_side) == 0u); row++) {
        let index = stored_index(job.band, strip, row);
        let old = both(old_cells[index], kept);
        let now = new_cells[index];
        let bits = (old.low ^ now.low) | (old.high ^ now.high);
        changed |= bits.x | bits.y | bits.z | bits.w;
        // Changes over a quarter of the width are taken to reach both sides. At worst a neighbour wakes for nothing.
        changed = select(changed, ~0u, countOneBits(changed) >= 7u);
    }
    if changed != 0u {
        atomicStore(&change_times[tile], job.time);
        record_side_change(tile, LEFT, (changed & LEFT_SIDE_BITS) != 0u);
        record_side_change(tile, RIGHT, (changed & right_side) != 0u);
        record_side_change(tile, TOP, start < top + 2u * GHOST_ROWS);
        record_side_change(tile, BOTTOM, end > min(top + KEPT_ROWS, job.band.rows));
    }
}
