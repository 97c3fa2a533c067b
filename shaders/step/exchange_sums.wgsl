// Passes rows' sums between threads, which is all that Life needs of a row outside a pair.

// Four arrays, so that threads side by side use words side by side. There is no room for a second copy within WebGPU's
// default limit, so it takes a second barrier.
var<workgroup> first_sums: array<array<vec4<u32>, THREADS>, 4>;
var<workgroup> last_sums: array<array<vec4<u32>, THREADS>, 4>;

fn exchange(thread: u32, generation: u32, first: Line, last: Line) -> Beside {
    first_sums[0][thread] = first.low.ones;
    first_sums[1][thread] = first.low.twos;
    first_sums[2][thread] = first.high.ones;
    first_sums[3][thread] = first.high.twos;
    last_sums[0][thread] = last.low.ones;
    last_sums[1][thread] = last.low.twos;
    last_sums[2][thread] = last.high.ones;
    last_sums[3][thread] = last.high.twos;
    workgroupBarrier();
    let up = (thread + THREADS - 1u) % THREADS;
    let down = (thread + 1u) % THREADS;
    let above = Line(Row(), Three(last_sums[0][up], last_sums[1][up]), Three(last_sums[2][up], last_sums[3][up]));
    let below = Line(Row(), Three(first_sums[0][down], first_sums[1][down]), Three(first_sums[2][down], first_sums[3][down]));
    workgroupBarrier();
    return Beside(above, below);
}
