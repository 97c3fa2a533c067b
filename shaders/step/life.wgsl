// Life, two rows at a time. The two rows' own sums are in both of their neighbourhoods, so they are added only once.
//
// Another file has the gates for a kind of hardware: `across`, `add_rows` and `next_cells`.

// The number of live cells among each cell and the two beside it, in binary.
struct Three {
    ones: vec4<u32>,
    twos: vec4<u32>,
}

// The sum of two of those.
struct Six {
    ones: vec4<u32>,
    twos: vec4<u32>,
    fours: vec4<u32>,
}

struct Line {
    cells: Row,
    low: Three,
    high: Three,
}

fn line(row: Row) -> Line {
    return Line(row, across(west(row).low, row.low, east(row).low), across(west(row).high, row.high, east(row).high));
}

fn next_low(odd: bool, above: Line, upper: Line, lower: Line, below: Line) -> Pair {
    let six = add_rows(upper.low, lower.low);
    return Pair(next_cells(upper.cells.low, six, above.low), next_cells(lower.cells.low, six, below.low));
}

fn next_high(odd: bool, above: Line, upper: Line, lower: Line, below: Line) -> Pair {
    let six = add_rows(upper.high, lower.high);
    return Pair(next_cells(upper.cells.high, six, above.high), next_cells(lower.cells.high, six, below.high));
}
