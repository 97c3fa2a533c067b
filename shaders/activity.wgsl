// Counts the cells that will differ two generations from now. It follows sample.wgsl and step/rows.wgsl, and the ghosts
// must be fresh. engine/gpu/source.rs adds DEAD_EDGES, and the rules of the two generations as `first_rule` and
// `second_rule`.

fn neighbourhood(a: Words, b: Words, c: Words) -> array<vec4<u32>, 9> {
    return array(a.west, a.cells, a.east, b.west, b.cells, b.east, c.west, c.cells, c.east);
}

fn first_step(a: Row, b: Row, c: Row) -> Row {
    return Row(
        first_rule(neighbourhood(low_words(a), low_words(b), low_words(c))),
        first_rule(neighbourhood(high_words(a), high_words(b), high_words(c))),
    );
}

fn second_step(a: Row, b: Row, c: Row) -> Row {
    return Row(
        second_rule(neighbourhood(low_words(a), low_words(b), low_words(c))),
        second_rule(neighbourhood(high_words(a), high_words(b), high_words(c))),
    );
}

// Whether the tile that holds this row of the band, or one beside it, has changed since the map was refreshed.
fn is_stale(strip: u32, row: u32) -> bool {
    let count = vec2(job.band.strips, (job.height + job.items.tile_height - 1u) / job.items.tile_height);
    let corner = vec2(strip, (job.band.top + row) / job.items.tile_height) + count - 1u;
    var youngest = ~0u;
    for (var i = 0u; i < 9u; i++) {
        let tile = (corner + vec2(i % 3u, i / 3u)) % count;
        youngest = min(youngest, job.now - change_times[tile.y * count.x + tile.x]);
    }
    return youngest <= job.stale_age;
}

// One thread counts one row of blocks in one strip. It goes down the rows with the last two of each generation in hand.
@compute @workgroup_size(64)
fn count_changing(@builtin(global_invocation_id) id: vec3<u32>) {
    if job.items.start + id.x >= job.items.end {
        return;
    }
    let place = item_place(job.items, job.items.start + id.x);
    let first = place.y << job.level;
    if !is_stale(place.x, first) {
        return;
    }
    let mask = own_cells(job.band, place.x);
    let columns = columns_on_board(place.x);
    let top = first + GHOST_ROWS;
    var now = array(load_row(place.x, top - 2u), load_row(place.x, top - 1u));
    var next = array(Row(), Row());
    var counts = Counts();
    // Each turn loads `row`, steps the row above it once, and the row above that twice.
    for (var row = top; row < min(first + (1u << job.level), job.band.rows) + GHOST_ROWS + 2u; row++) {
        let loaded = load_row(place.x, row);
        var stepped = first_step(now[0], now[1], loaded);
        if DEAD_EDGES {
            stepped = clipped(stepped, columns, row - 1u);
        }
        if row >= top + 2u {
            let later = second_step(next[0], next[1], stepped);
            counts = with_row(counts, both(Row(later.low ^ now[0].low, later.high ^ now[0].high), mask));
        }
        now = array(now[1], loaded);
        next = array(next[1], stepped);
    }
    store_counts(counts, place, true);
}
