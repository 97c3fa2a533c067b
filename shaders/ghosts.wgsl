// Refreshes the copies of far cells that a pass needs. One thread does a few rows of the board, or one ghost row
// of a strip.

// A software adapter pays for code that a thread skips, but only once for a loop.
const ROWS = 8u;

struct Job {
    band: Band,
    items: Items,
    // The heights of the bands above and below. 0 means a dead edge, whose ghosts stay empty.
    rows_above: u32,
    rows_below: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> cells: array<Row>;
@group(0) @binding(2) var<storage, read> above: array<Row>;
@group(0) @binding(3) var<storage, read> below: array<Row>;
@group(0) @binding(4) var<storage, read> stamps: array<u32>;

// A row with 16 cells at `position` and nothing else.
fn placed(ghosts: u32, position: u32) -> Row {
    let low = (vec4(0u, 1u, 2u, 3u) - position) & vec4(7u);
    let high = low ^ vec4(4u);
    let from_low = vec4(ghosts) >> low;
    let from_high = vec4(ghosts) >> high;
    return Row(
        ((from_low & vec4(1u)) | ((from_low >> vec4(7u)) & vec4(2u))) << ((position + low) / 8u),
        ((from_high & vec4(1u)) | ((from_high >> vec4(7u)) & vec4(2u))) << ((position + high) / 8u),
    );
}

fn word_at(row: u32, index: u32) -> u32 {
    return plain_word(cells[row_index(job.band, index / STRIP_WORDS, row)], index % STRIP_WORDS);
}

// Gives a row of a torus its ghost cells.
fn wrap_row(row: u32) {
    let width = job.band.width;
    let first = row_index(job.band, 0u, row);
    let start = cells[first];
    var head = plain_word(start, 0u);
    var tail = 0u;
    if width >= RIM {
        tail = funnel(word_at(row, (width - RIM) / 32u), word_at(row, (width - 1u) / 32u), (width - RIM) % 32u);
    } else {
        let whole = head;
        head = 0u;
        for (var i = 0u; i < RIM; i++) {
            head |= ((whole >> (i % width)) & 1u) << i;
            tail |= ((whole >> ((i + RIM * width - RIM) % width)) & 1u) << i;
        }
    }
    cells[first] = either(without(start, every_word(0x3u)), placed(tail, 0u));
    let strip = job.band.strips - 1u;
    let last = row_index(job.band, strip, row);
    cells[last] = either(both(cells[last], before_edge(job.band, strip)), placed(head, RIM + width - strip * STRIP_CELLS));
}

@compute @workgroup_size(64)
fn wrap_columns(@builtin(global_invocation_id) id: vec3<u32>) {
    if job.items.start + id.x >= job.items.end {
        return;
    }
    // Ghosts come from the first strip and the last two. If those tiles have never held a cell, they are empty already.
    let first = (job.items.start + id.x) * ROWS;
    let tile = tile_index(job.band, job.items, 0u, first);
    if (stamps[tile] | stamps[tile + job.band.strips - 1u] | stamps[tile + max(job.band.strips, 2u) - 2u]) == 0u {
        return;
    }
    for (var row = first; row < min(first + ROWS, job.band.rows); row++) {
        wrap_row(row);
    }
}

// Ghost rows 0 to 15 are above the band, and 16 to 31 below it.
fn stored_ghost_row(ghost: u32) -> u32 {
    return select(ghost + job.band.rows, ghost, ghost < GHOST_ROWS);
}

// For a torus of one band, which may be shorter than its ghosts are deep.
@compute @workgroup_size(64)
fn wrap_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    if job.items.start + id.x >= job.items.end {
        return;
    }
    let place = item_place(job.items, job.items.start + id.x);
    let ghost = stored_ghost_row(place.y);
    let row = (ghost + GHOST_ROWS * job.band.rows - GHOST_ROWS) % job.band.rows;
    cells[stored_index(job.band, place.x, ghost)] = cells[row_index(job.band, place.x, row)];
}

@compute @workgroup_size(64)
fn copy_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    if job.items.start + id.x >= job.items.end {
        return;
    }
    let place = item_place(job.items, job.items.start + id.x);
    let ghost = stored_index(job.band, place.x, stored_ghost_row(place.y));
    var other = job.band;
    if place.y < GHOST_ROWS && job.rows_above > 0u {
        other.rows = job.rows_above;
        cells[ghost] = above[row_index(other, place.x, other.rows - GHOST_ROWS + place.y)];
    } else if place.y >= GHOST_ROWS && job.rows_below > 0u {
        other.rows = job.rows_below;
        cells[ghost] = below[row_index(other, place.x, place.y - GHOST_ROWS)];
    }
}
