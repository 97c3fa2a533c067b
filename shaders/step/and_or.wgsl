// Life's gates for hardware that does `a & b | c` and `a | b | c` in one instruction, as AMD's: 13.5 for a word.
//
// The circuit after `across` came from a search, and its signals have no simple meaning.

// What the two rows of a pair have in common.
struct Six {
    lower_ones: vec4<u32>,
    ones: vec4<u32>,
    twos: vec4<u32>,
    first: vec4<u32>,
    second: vec4<u32>,
}

fn across(words: Words) -> Three {
    let differ = (words.cells.xz ^ words.cells.yw).xxyy;
    let third = third_words(words);
    return Three(differ ^ third, (differ & third) | (words.cells.xz & words.cells.yw).xxyy);
}

fn add_rows(a: Three, b: Three) -> Six {
    let twos = a.twos ^ b.twos;
    let fours = a.twos & b.twos;
    return Six(b.ones, a.ones ^ b.ones, twos, fours & b.ones, (twos & a.ones) | fours);
}

fn next_cells(cells: vec4<u32>, six: Six, three: Three) -> vec4<u32> {
    let mixed = (six.lower_ones ^ three.ones) | six.ones | six.first;
    let is_dead = (three.twos & six.second) | (mixed ^ three.twos ^ six.twos);
    return is_dead ^ (is_dead | (six.ones ^ three.ones) | cells);
}
