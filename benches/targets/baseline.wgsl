// The plain bit-packed kernel: one thread advances one word of a torus by one generation.

const WORDS = SIDE / 32u;

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;

// Three words: each cell's west neighbour, each cell's east neighbour, and the cells themselves.
fn with_neighbours(x: u32, y: u32) -> vec3<u32> {
    let row = y % SIDE * WORDS;
    let word = source[row + x];
    let west = (word << 1u) | (source[row + (x + WORDS - 1u) % WORDS] >> 31u);
    let east = (word >> 1u) | (source[row + (x + 1u) % WORDS] << 31u);
    return vec3(west, east, word);
}

// Adds three words bit by bit. Returns the sum bits and the carry bits.
fn add(bits: vec3<u32>) -> vec2<u32> {
    return vec2(bits.x ^ bits.y ^ bits.z, (bits.x & bits.y) | ((bits.x ^ bits.y) & bits.z));
}

@compute @workgroup_size(64)
fn step(@builtin(global_invocation_id) id: vec3<u32>) {
    let middle = with_neighbours(id.x, id.y);
    let above = add(with_neighbours(id.x, id.y + SIDE - 1u));
    let below = add(with_neighbours(id.x, id.y + 1u));
    let beside = add(vec3(middle.xy, 0u));
    let ones = add(vec3(above.x, below.x, beside.x));
    let one_carry = (above.y ^ below.y ^ beside.y ^ ones.y) & ((above.y | below.y) ^ (beside.y | ones.y));
    result[id.y * WORDS + id.x] = one_carry & (ones.x | middle.z);
}
