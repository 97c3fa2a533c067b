// Steps by `even_rule` and `odd_rule`, which are generated from the rule's circuits. Each takes the nine cells of a
// neighbourhood, and the compiler finds the sums that rows share.

// Generations use the two halves in turn, which saves a second barrier.
var<workgroup> first_rows: array<Row, 2u * THREADS>;
var<workgroup> last_rows: array<Row, 2u * THREADS>;

struct Beside {
    above: Row,
    below: Row,
}

// Hands on a thread's first and last row, and returns those just outside its own.
fn exchange(thread: u32, generation: u32, first: Row, last: Row) -> Beside {
    let half = (generation & 1u) * THREADS;
    first_rows[half + thread] = first;
    last_rows[half + thread] = last;
    workgroupBarrier();
    return Beside(last_rows[half + thread_above(thread)], first_rows[half + thread_below(thread)]);
}

fn next_words(odd: bool, a: Words, b: Words, c: Words) -> vec4<u32> {
    let cells = array(a.west, a.cells, a.east, b.west, b.cells, b.east, c.west, c.cells, c.east);
    if odd {
        return odd_rule(cells);
    }
    return even_rule(cells);
}
