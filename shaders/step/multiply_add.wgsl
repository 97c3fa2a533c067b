// The ones of sums, for three_input.wgsl, by arithmetic: the sum of whole words, less twice their carries.
//
// That is more instructions, but NVIDIA's multipliers would otherwise be idle while the logic units are the bottleneck.
// Multiplying by a 1 that the compiler cannot see keeps even the additions off the logic units.

// Words 0 and 1 are both in the sums of either, and likewise words 2 and 3, so each two are added once.
fn across(west: vec4<u32>, cells: vec4<u32>, east: vec4<u32>) -> Three {
    let twos = majority(west, cells, east);
    let sum = (cells.xz * job.one + cells.yw).xxyy * job.one + vec4(west.x, east.y, west.z, east.w);
    return Three(twos * job.minus_two + sum, twos);
}

fn ones_of_two(a: vec4<u32>, b: vec4<u32>, carry: vec4<u32>) -> vec4<u32> {
    return carry * job.minus_two + (a * job.one + b);
}
