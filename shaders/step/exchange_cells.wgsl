// Passes rows of cells between threads. The receiver works out their sums again.

// Generations use the two halves in turn, which saves a second barrier.
var<workgroup> first_rows: array<Row, 2u * THREADS>;
var<workgroup> last_rows: array<Row, 2u * THREADS>;

fn exchange(thread: u32, generation: u32, first: Line, last: Line) -> Beside {
    let half = (generation & 1u) * THREADS;
    first_rows[half + thread] = first;
    last_rows[half + thread] = last;
    workgroupBarrier();
    return Beside(last_rows[half + (thread + THREADS - 1u) % THREADS], first_rows[half + (thread + 1u) % THREADS]);
}
