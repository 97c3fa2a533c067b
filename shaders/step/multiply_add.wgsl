// The low bit of a row's sums, for three_input.wgsl, by arithmetic: the sum of the whole words, less twice their twos.
//
// That is more instructions, but NVIDIA's multipliers would otherwise be idle while its logic units are the bottleneck.
// Multiplying by a 1 that the compiler cannot see keeps even the additions off the logic units.

fn row_ones(words: Words, twos: vec4<u32>) -> vec4<u32> {
    return twos * job.minus_two + ((words.cells.xz * job.one + words.cells.yw).xxyy * job.one + third_words(words));
}
