// Life, two rows at a time. The two rows' own sums are in both of their neighbourhoods, so they are added only once.
// Of the rows above and below them only the sums are needed, so those are what threads exchange.
//
// Another file has the gates for a kind of hardware: `across`, `Six`, `add_rows` and `next_cells`.

// The number of live cells among each cell and the two beside it, in binary.
struct Three {
    ones: vec4<u32>,
    twos: vec4<u32>,
}

struct Beside {
    above: Three,
    below: Three,
}

struct Pair {
    upper: vec4<u32>,
    lower: vec4<u32>,
}

// Words 0 and 1 are both in the sums of either, and likewise words 2 and 3. This is the third word of each sum.
fn third_words(words: Words) -> vec4<u32> {
    return vec4(words.west.x, words.east.y, words.west.z, words.east.w);
}

// Threads side by side use words side by side, which is fastest. The two halves of a row take turns, so the barrier of
// each also guards the other's sums.
var<workgroup> first_sums: array<array<vec4<u32>, THREADS>, 4>;
var<workgroup> last_sums: array<array<vec4<u32>, THREADS>, 4>;

// Hands on half of the sums of a thread's first and last row, and returns those just outside its own.
fn exchange(thread: u32, half: u32, first: Three, last: Three) -> Beside {
    let ones = 2u * half;
    let twos = ones + 1u;
    first_sums[ones][thread] = first.ones;
    first_sums[twos][thread] = first.twos;
    last_sums[ones][thread] = last.ones;
    last_sums[twos][thread] = last.twos;
    workgroupBarrier();
    let up = thread_above(thread);
    let down = thread_below(thread);
    return Beside(Three(last_sums[ones][up], last_sums[twos][up]), Three(first_sums[ones][down], first_sums[twos][down]));
}

fn next_pair(upper_cells: vec4<u32>, lower_cells: vec4<u32>, above: Three, upper: Three, lower: Three, below: Three) -> Pair {
    let six = add_rows(upper, lower);
    return Pair(next_cells(upper_cells, six, above), next_cells(lower_cells, six, below));
}
