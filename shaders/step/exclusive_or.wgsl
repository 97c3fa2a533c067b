// The ones of a row's sums, for three_input.wgsl, in the usual way.

fn ones_across(words: Words, twos: vec4<u32>) -> vec4<u32> {
    return words.cells ^ (words.west ^ words.east);
}
