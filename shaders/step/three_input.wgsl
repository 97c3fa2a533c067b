// Life's gates for hardware that does any function of three words in one instruction, as NVIDIA's: eight for a word.
//
// WGSL has no such instruction, so the compiler has to find each function again, and whether it does depends on the
// spelling. The last four gates, and the spellings, came from searches. Count the instructions after any change.

fn majority(a: vec4<u32>, b: vec4<u32>, c: vec4<u32>) -> vec4<u32> {
    return (b & c) | (a & (b | c));
}

fn add_rows(a: Three, b: Three) -> Six {
    let carry = a.ones & b.ones;
    let fours = (a.twos & b.twos) ^ (carry & (a.twos ^ b.twos));
    return Six(ones_of_two(a.ones, b.ones, carry), carry ^ (a.twos ^ b.twos), fours);
}

fn next_cells(cells: vec4<u32>, six: Six, three: Three) -> vec4<u32> {
    let first = cells & (three.twos ^ (cells ^ six.twos));
    let second = six.twos ^ ~((six.twos | three.twos) & (three.twos ^ six.fours));
    let third = ~(three.ones ^ (six.ones & ~(cells & three.ones)));
    return (third ^ ~first) & ~(second ^ first);
}
