// Life's gates for hardware whose only useful three-input instructions are a bitwise select and an and-or, as AMD's.

fn choose(condition: vec4<u32>, if_set: vec4<u32>, if_clear: vec4<u32>) -> vec4<u32> {
    return ((if_set ^ if_clear) & condition) ^ if_clear;
}

// Words 0 and 1 are both in the sums of either, and likewise words 2 and 3, so each two are compared once.
fn across(west: vec4<u32>, cells: vec4<u32>, east: vec4<u32>) -> Three {
    let differ = (cells.xz ^ cells.yw).xxyy;
    let third = vec4(west.x, east.y, west.z, east.w);
    return Three(differ ^ third, choose(differ, third, cells));
}

fn add_rows(a: Three, b: Three) -> Six {
    let carry = a.ones & b.ones;
    let differ = a.twos ^ b.twos;
    return Six(a.ones ^ b.ones, differ ^ carry, choose(differ, carry, a.twos));
}

// The circuit of three_input.wgsl.
fn next_cells(cells: vec4<u32>, six: Six, three: Three) -> vec4<u32> {
    let same_twos = ~(six.twos ^ three.twos);
    let first = cells & same_twos;
    let second = choose(same_twos, ~(six.twos & six.fours), six.fours);
    let third = (cells & six.ones) | (six.ones ^ three.ones);
    return (third ^ second) & ~(second ^ first);
}
