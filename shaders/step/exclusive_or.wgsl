// The ones of sums, for three_input.wgsl, in the usual way.

fn across(west: vec4<u32>, cells: vec4<u32>, east: vec4<u32>) -> Three {
    return Three(east ^ (west ^ cells), majority(west, cells, east));
}

fn ones_of_two(a: vec4<u32>, b: vec4<u32>, carry: vec4<u32>) -> vec4<u32> {
    return a ^ b;
}
