// Life, two rows at a time. The two rows' own sums are in both of their neighbourhoods, so they are added only once.
// The rows above and below a pair are needed only as sums, so threads exchange sums.
//
// Another file has the gates for a kind of hardware: `sum_row`, `PairSum`, `add_rows` and `next_cells`.

// The number of live cells among each cell and the two beside it, in binary.
struct RowSum {
    ones: vec4<u32>,
    twos: vec4<u32>,
}

struct Beside {
    above: RowSum,
    below: RowSum,
}

struct Pair {
    upper: vec4<u32>,
    lower: vec4<u32>,
}

// A word's sum adds three words. Words 0 and 1 are in each other's sums, as are 2 and 3. This is each sum's third word.
fn third_words(words: Words) -> vec4<u32> {
    return vec4(words.west.x, words.east.y, words.west.z, words.east.w);
}

// Threads side by side use words side by side, which is fastest. The two halves of a row take turns, so each half's
// barrier also guards the other half's sums.
var<workgroup> first_sums: array<array<vec4<u32>, THREADS>, 4>;
var<workgroup> last_sums: array<array<vec4<u32>, THREADS>, 4>;

// Hands on half of the sums of a thread's first and last row, and returns those just outside its own.
fn exchange(thread: u32, half: u32, first: RowSum, last: RowSum) -> Beside {
    let ones = 2u * half;
    let twos = ones + 1u;
    first_sums[ones][thread] = first.ones;
    first_sums[twos][thread] = first.twos;
    last_sums[ones][thread] = last.ones;
    last_sums[twos][thread] = last.twos;
    workgroupBarrier();
    let up = thread_above(thread);
    let down = thread_below(thread);
    return Beside(RowSum(last_sums[ones][up], last_sums[twos][up]), RowSum(first_sums[ones][down], first_sums[twos][down]));
}

fn next_pair(upper_cells: vec4<u32>, lower_cells: vec4<u32>, above: RowSum, upper: RowSum, lower: RowSum, below: RowSum) -> Pair {
    let pair = add_rows(upper, lower);
    return Pair(next_cells(upper_cells, pair, above), next_cells(lower_cells, pair, below));
}
