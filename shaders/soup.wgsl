// The cells of a soup. This is world/soup.rs again, which explains it; neither may ever change.

fn mix_round(state: vec2<u32>, rotation: u32) -> vec2<u32> {
    let sum = state.x + state.y;
    return vec2(sum, ((state.y << rotation) | (state.y >> (32u - rotation))) ^ sum);
}

fn four_rounds(state: vec2<u32>, rotations: vec4<u32>) -> vec2<u32> {
    return mix_round(mix_round(mix_round(mix_round(state, rotations.x), rotations.y), rotations.z), rotations.w);
}

fn threefry(counter: vec2<u32>, seed: vec2<u32>) -> vec2<u32> {
    let parity = seed.x ^ seed.y ^ 0x1bd11bdau;
    var state = four_rounds(counter + seed, vec4(13u, 15u, 26u, 6u)) + vec2(seed.y, parity + 1u);
    state = four_rounds(state, vec4(17u, 29u, 16u, 24u)) + vec2(parity, seed.x + 2u);
    state = four_rounds(state, vec4(13u, 15u, 26u, 6u)) + vec2(seed.x, seed.y + 3u);
    return mix_round(state, 17u);
}

// The 64 cells from column 64 * index of row y.
fn soup_words(seed: vec2<u32>, density: u32, index: u32, y: u32) -> vec2<u32> {
    var live = vec2(select(0u, ~0u, density == 0x80000000u));
    var open = vec2(~0u);
    var rest = density << 1u;
    for (var draw = 0u; rest != 0u && (open.x | open.y) != 0u; draw++) {
        let random = threefry(vec2(index | (draw << 27u), y), seed);
        if rest >> 31u == 1u {
            live |= open & ~random;
            open &= random;
        } else {
            open &= ~random;
        }
        rest <<= 1u;
    }
    return live;
}
