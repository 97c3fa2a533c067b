// Life's gates for hardware that does any function of three words in one instruction, as NVIDIA's does: 7.5 a word.
//
// WGSL has no such instruction, so the compiler has to find each function again, and whether it does depends on the
// spelling. Each `let` below is one function. The circuit and its spellings came from searches, and the numbered
// signals have no simple meaning. Count the instructions after any change.

// What the two rows of a pair have in common.
struct PairSum {
    upper_ones: vec4<u32>,
    lower_ones: vec4<u32>,
    first: vec4<u32>,
    second: vec4<u32>,
    third: vec4<u32>,
}

fn sum_row(words: Words) -> RowSum {
    let twos = (words.cells | words.east) & (words.west | (words.cells & words.east));
    return RowSum(row_ones(words, twos), twos);
}

fn add_rows(a: RowSum, b: RowSum) -> PairSum {
    let first = a.twos ^ ((a.ones ^ a.twos) | ~(a.ones ^ b.twos));
    let second = b.ones ^ ((b.ones ^ first) | (b.ones ^ ~a.ones));
    let third = (a.twos | b.twos) ^ (first | (a.twos & b.twos));
    return PairSum(a.ones, b.ones, first, second, third);
}

fn next_cells(cells: vec4<u32>, pair: PairSum, outer: RowSum) -> vec4<u32> {
    let is_even = ~pair.lower_ones ^ (pair.upper_ones ^ outer.ones);
    let fourth = (pair.first | ~outer.ones) ^ (pair.second | (outer.ones ^ pair.first));
    let is_three_or_four = fourth ^ ((fourth & outer.twos) | (outer.twos ^ ~pair.third));
    return is_three_or_four & ~(is_even & (cells ^ is_three_or_four));
}
