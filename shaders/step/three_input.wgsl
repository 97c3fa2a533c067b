// Life's gates for hardware that does any function of three words in one instruction, as NVIDIA's: 7.5 for a word.
//
// WGSL has no such instruction, so the compiler has to find each function again, and whether it does depends on the
// spelling. Each `let` below is one. The circuit and its spellings came from searches, and the numbered signals have no
// simple meaning. Count the instructions after any change.

// What the two rows of a pair have in common.
struct Six {
    upper_ones: vec4<u32>,
    lower_ones: vec4<u32>,
    first: vec4<u32>,
    second: vec4<u32>,
    third: vec4<u32>,
}

fn across(words: Words) -> Three {
    let twos = (words.cells | words.east) & (words.west | (words.cells & words.east));
    return Three(ones_across(words, twos), twos);
}

fn add_rows(a: Three, b: Three) -> Six {
    let first = a.twos ^ ((a.ones ^ a.twos) | ~(a.ones ^ b.twos));
    let second = b.ones ^ ((b.ones ^ first) | (b.ones ^ ~a.ones));
    let third = (a.twos | b.twos) ^ (first | (a.twos & b.twos));
    return Six(a.ones, b.ones, first, second, third);
}

fn next_cells(cells: vec4<u32>, six: Six, three: Three) -> vec4<u32> {
    let is_even = ~six.lower_ones ^ (six.upper_ones ^ three.ones);
    let fourth = (six.first | ~three.ones) ^ (six.second | (three.ones ^ six.first));
    let is_three_or_four = fourth ^ ((fourth & three.twos) | (three.twos ^ ~six.third));
    return is_three_or_four & ~(is_even & (cells ^ is_three_or_four));
}
