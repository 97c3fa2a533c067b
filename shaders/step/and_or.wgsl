// Life's gates for hardware that does `a & b | c` and `a | b | c` in one instruction, as AMD's does: 13.5 gates a word.
//
// The circuit after `sum_row` came from a search, and its signals have no simple meaning.

// What the two rows of a pair have in common.
struct PairSum {
    lower_ones: vec4<u32>,
    ones: vec4<u32>,
    twos: vec4<u32>,
    first: vec4<u32>,
    second: vec4<u32>,
}

fn sum_row(words: Words) -> RowSum {
    let differ = (words.cells.xz ^ words.cells.yw).xxyy;
    let third = third_words(words);
    return RowSum(differ ^ third, (differ & third) | (words.cells.xz & words.cells.yw).xxyy);
}

fn add_rows(a: RowSum, b: RowSum) -> PairSum {
    let twos = a.twos ^ b.twos;
    let fours = a.twos & b.twos;
    return PairSum(b.ones, a.ones ^ b.ones, twos, fours & b.ones, (twos & a.ones) | fours);
}

fn next_cells(cells: vec4<u32>, pair: PairSum, outer: RowSum) -> vec4<u32> {
    let mixed = (pair.lower_ones ^ outer.ones) | pair.ones | pair.first;
    let is_dead = (outer.twos & pair.second) | (mixed ^ outer.twos ^ pair.twos);
    return is_dead ^ (is_dead | (pair.ones ^ outer.ones) | cells);
}
