// Steps thousands of soups at once, each on a board of 16×16 tiles of 24×24 cells.
//
// A pass is four generations. A thread takes one tile from the list of those that are awake, steps it in registers with
// a rim of four cells, and lists for the next pass each tile within reach of a change. So ash costs nothing.
//
// Ships would soon reach the edge. When all that is in one of the outer tiles is well clear of its inner side, it is
// recorded and removed. Whatever else is in an outer tile is recorded as a box, at every pass, and from those records
// the host proves that the removal changed nothing. A soup that gets to the very edge is left to the host.
//
// `even_rule` and `odd_rule` are generated from the rule's circuits, and `ALTERNATES` says whether they differ.

struct Job {
    // The number of the pass, from 0.
    turn: u32,
    // The rows to sow.
    items: u32,
    tiles: u32,
    most_records: u32,
}

struct Record {
    // A tile's number, above 11 bits for the passes that had been done.
    place: u32,
    // The kind, in the top two bits. Then a row's number above its 24 cells, or a box as four numbers of five bits.
    content: u32,
}

struct Counts {
    // The lengths of the lists of three passes in turn: this one's, the next one's, and one that is being reset.
    awake: array<atomic<u32>, 3>,
    records: atomic<u32>,
    // The boxes that each soup has recorded. At HARD the soup is given up.
    seen: array<atomic<u32>>,
}

const THREADS = 64u;
const HARD = 256u;
const FINAL = 0u;
const LIFTED = 1u << 30u;
const SEEN = 2u << 30u;
// A row's cells are in the middle of its word.
const CELLS = 0x0ffffff0u;

@group(0) @binding(0) var<uniform> job: Job;
// A tile is six vectors of four rows.
@group(0) @binding(1) var<storage, read> old_cells: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> new_cells: array<vec4<u32>>;
// For each tile, one more than the last pass that it was listed for.
@group(0) @binding(3) var<storage, read_write> marks: array<atomic<u32>>;
// The tiles of even passes, and then those of odd ones.
@group(0) @binding(4) var<storage, read_write> lists: array<u32>;
@group(0) @binding(5) var<storage, read_write> counts: Counts;
@group(0) @binding(6) var<storage, read_write> records: array<Record>;

// The board wraps, which does no harm, since its outermost cells are dead in every soup that is not given up.
fn beside(tile: u32, across: i32, down: i32) -> u32 {
    return (tile & ~255u) | ((tile + u32(16 * down)) & 240u) | ((tile + u32(across)) & 15u);
}

fn wake(tile: u32, turn: u32) {
    if atomicExchange(&marks[tile], turn + 1u) != turn + 1u {
        lists[(turn % 2u) * job.tiles + atomicAdd(&counts.awake[turn % 3u], 1u)] = tile;
    }
}

fn give_up(tile: u32) {
    atomicMax(&counts.seen[tile >> 8u], HARD);
}

fn is_given_up(tile: u32) -> bool {
    return atomicLoad(&counts.seen[tile >> 8u]) >= HARD;
}

fn record(tile: u32, turn: u32, content: u32) {
    let at = atomicAdd(&counts.records, 1u);
    if at < job.most_records {
        records[at] = Record((tile << 11u) | turn, content);
    } else {
        give_up(tile);
    }
}

fn record_rows(tile: u32, turn: u32, kind: u32, part: u32, rows: vec4<u32>) {
    for (var row = 0u; row < 4u; row++) {
        if rows[row] != 0u {
            record(tile, turn, kind | ((4u * part + row) << 24u) | (rows[row] >> 4u));
        }
    }
}

fn any_row(rows: vec4<u32>) -> u32 {
    return rows.x | rows.y | rows.z | rows.w;
}

// Four rows of a tile, with four cells of the tiles on each side.
fn load(tile: u32, part: u32) -> vec4<u32> {
    let left = old_cells[6u * beside(tile, -1, 0) + part];
    let right = old_cells[6u * beside(tile, 1, 0) + part];
    return (left >> vec4(24u)) | old_cells[6u * tile + part] | (right << vec4(24u));
}

// The next generation of four rows, given the rows next to them.
fn next_rows(is_odd: bool, above: u32, rows: vec4<u32>, below: u32) -> vec4<u32> {
    let up = vec4(above, rows.xyz);
    let down = vec4(rows.yzw, below);
    let one = vec4(1u);
    let cells = array(up << one, up, up >> one, rows << one, rows, rows >> one, down << one, down, down >> one);
    if is_odd {
        return odd_rule(cells);
    }
    return even_rule(cells);
}

// Stores four rows, and returns the cells that differ from before the pass in any of them.
fn store(tile: u32, part: u32, rows: vec4<u32>) -> u32 {
    new_cells[6u * tile + part] = rows & vec4(CELLS);
    return any_row(rows ^ old_cells[6u * tile + part]) & CELLS;
}

// Deals with the cells that a pass has left in an outer tile. Returns whether they have been removed.
fn watch_edge(tile: u32) -> bool {
    var columns = 0u;
    var rows = 0u;
    for (var part = 0u; part < 6u; part++) {
        let cells = new_cells[6u * tile + part];
        columns |= any_row(cells) >> 4u;
        rows |= any_row(select(vec4(0u), vec4(1u, 2u, 4u, 8u), cells != vec4(0u))) << (4u * part);
    }
    if columns == 0u {
        return false;
    }
    let first = firstTrailingBit(vec2(columns, rows));
    let last = firstLeadingBit(vec2(columns, rows));
    let place = vec2(tile, tile >> 4u) & vec2(15u);
    let is_low = place == vec2(0u);
    let is_outer = is_low | (place == vec2(15u));
    // How far the nearest and the furthest cells are from the inner side.
    let near = select(first, vec2(23u) - last, is_low);
    let far = select(last, vec2(23u) - first, is_low);
    if any(is_outer & (far >= vec2(20u))) {
        give_up(tile);
    }
    wake(tile, job.turn + 1u);
    if any(is_outer & (near >= vec2(8u))) && all((first >= vec2(2u)) & (last < vec2(22u))) {
        for (var part = 0u; part < 6u; part++) {
            record_rows(tile, job.turn + 1u, LIFTED, part, new_cells[6u * tile + part]);
            new_cells[6u * tile + part] = vec4(0u);
        }
        return true;
    }
    atomicAdd(&counts.seen[tile >> 8u], 1u);
    record(tile, job.turn + 1u, SEEN | first.x | (first.y << 5u) | (last.x << 10u) | (last.y << 15u));
    return false;
}

fn step_tile(tile: u32) {
    var top = load(beside(tile, 0, -1), 5u);
    var a = load(tile, 0u);
    var b = load(tile, 1u);
    var c = load(tile, 2u);
    var d = load(tile, 3u);
    var e = load(tile, 4u);
    var f = load(tile, 5u);
    var bottom = load(beside(tile, 0, 1), 0u);
    for (var generation = 0u; generation < 4u; generation++) {
        let is_odd = ALTERNATES && generation % 2u == 1u;
        let lasts = array(top.w, a.w, b.w, c.w, d.w, e.w, f.w);
        top = next_rows(is_odd, 0u, top, a.x);
        a = next_rows(is_odd, lasts[0], a, b.x);
        b = next_rows(is_odd, lasts[1], b, c.x);
        c = next_rows(is_odd, lasts[2], c, d.x);
        d = next_rows(is_odd, lasts[3], d, e.x);
        e = next_rows(is_odd, lasts[4], e, f.x);
        f = next_rows(is_odd, lasts[5], f, bottom.x);
        bottom = next_rows(is_odd, lasts[6], bottom, 0u);
    }
    // The changes that can reach the tiles above, this row of tiles, and the tiles below.
    var changed = vec3(store(tile, 0u, a), 0u, store(tile, 5u, f));
    changed.y = changed.x | changed.z | store(tile, 1u, b) | store(tile, 2u, c) | store(tile, 3u, d) | store(tile, 4u, e);
    let is_outer = any(((vec2(tile, tile >> 4u) + vec2(1u)) & vec2(14u)) == vec2(0u));
    if is_outer && watch_edge(tile) {
        changed = vec3(CELLS);
    }
    // A bit for each of the nine tiles, in reading order.
    let reached = select(vec3(0u), vec3(1u), (changed & vec3(0xf0u)) != vec3(0u))
        | select(vec3(0u), vec3(2u), changed != vec3(0u))
        | select(vec3(0u), vec3(4u), (changed & vec3(0x0f000000u)) != vec3(0u));
    for (var left = reached.x | (reached.y << 3u) | (reached.z << 6u); left != 0u; left &= left - 1u) {
        let bit = i32(firstTrailingBit(left));
        wake(beside(tile, bit % 3 - 1, bit / 3 - 1), job.turn + 1u);
    }
}

@compute @workgroup_size(THREADS)
fn step_soups(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    if thread.x == 0u {
        atomicStore(&counts.awake[(job.turn + 2u) % 3u], 0u);
    }
    let awake = atomicLoad(&counts.awake[job.turn % 3u]);
    for (var item = thread.x; item < awake; item += THREADS * groups.x) {
        let tile = lists[(job.turn % 2u) * job.tiles + item];
        if !is_given_up(tile) {
            step_tile(tile);
        }
    }
}

// Puts the rows that the host has written in `records` on the boards. Each is a different row.
@compute @workgroup_size(THREADS)
fn sow_soups(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var item = thread.x; item < job.items; item += THREADS * groups.x) {
        let tile = records[item].place >> 11u;
        let row = records[item].content >> 24u;
        new_cells[6u * tile + row / 4u][row % 4u] = (records[item].content << 4u) & CELLS;
        for (var bit = 0; bit < 9; bit++) {
            wake(beside(tile, bit % 3 - 1, bit / 3 - 1), 0u);
        }
    }
}

@compute @workgroup_size(THREADS)
fn gather_soups(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var tile = thread.x; tile < job.tiles; tile += THREADS * groups.x) {
        if atomicLoad(&marks[tile]) != 0u && !is_given_up(tile) {
            for (var part = 0u; part < 6u; part++) {
                record_rows(tile, 0u, FINAL, part, old_cells[6u * tile + part]);
            }
        }
    }
}
