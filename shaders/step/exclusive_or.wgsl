// The low bit of a row's sums, for three_input.wgsl, by exclusive or.

fn row_ones(words: Words, twos: vec4<u32>) -> vec4<u32> {
    return words.cells ^ (words.west ^ words.east);
}
