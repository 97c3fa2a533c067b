// Steps by `even_rule` and `odd_rule`, which are generated from the rule's circuits. Each takes the nine cells of a
// neighbourhood. The compiler finds the sums that rows share.

alias Line = Row;

fn line(row: Row) -> Line {
    return row;
}

fn rule(odd: bool, cells: array<vec4<u32>, 9>) -> vec4<u32> {
    if odd {
        return odd_rule(cells);
    }
    return even_rule(cells);
}

fn low_between(odd: bool, a: Row, b: Row, c: Row) -> vec4<u32> {
    return rule(odd, array(west(a).low, a.low, east(a).low, west(b).low, b.low, east(b).low, west(c).low, c.low, east(c).low));
}

fn high_between(odd: bool, a: Row, b: Row, c: Row) -> vec4<u32> {
    return rule(odd, array(west(a).high, a.high, east(a).high, west(b).high, b.high, east(b).high, west(c).high, c.high, east(c).high));
}

fn next_low(odd: bool, above: Line, upper: Line, lower: Line, below: Line) -> Pair {
    return Pair(low_between(odd, above, upper, lower), low_between(odd, upper, lower, below));
}

fn next_high(odd: bool, above: Line, upper: Line, lower: Line, below: Line) -> Pair {
    return Pair(high_between(odd, above, upper, lower), high_between(odd, upper, lower, below));
}
