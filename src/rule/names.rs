//! Rules that people know by name.

use std::{collections::BTreeMap, sync::LazyLock};

/// The two-state rules that the window offers, each with its canonical spelling.
pub const NAMED: [(&str, &str); 26] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Replicator", "B1357/S1357"),
    ("Fredkin", "B1357/S02468"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Diamoeba", "B35678/S5678"),
    ("Morley", "B368/S245"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("LongLife", "B345/S5"),
    ("Serviettes", "B234/S"),
    ("Gnarl", "B1/S1"),
    ("DryLife", "B37/S23"),
    ("Pedestrian Life", "B38/S23"),
    ("EightLife", "B3/S238"),
    ("HoneyLife", "B38/S238"),
    ("Amoeba", "B357/S1358"),
    ("AntiLife", "B0123478/S01234678"),
    ("Just Friends", "B2-a/S12"),
    ("tlife", "B3/S2-i34q"),
];

const GENERATIONS: [(&str, &str); 18] = [
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Banners", "2367/3457/5"),
    ("BelZhab", "23/23/8"),
    ("Bloomerang", "234/34678/24"),
    ("Burst", "0235678/3468/9"),
    ("Caterpillars", "124567/378/4"),
    ("Cooties", "23/2/8"),
    ("Ebb and Flow", "012478/36/18"),
    ("Fireworks", "2/13/21"),
    ("Frogs", "12/34/3"),
    ("Lava", "12345/45678/8"),
    ("Lines", "012345/458/3"),
    ("Nova", "45678/2478/25"),
    ("Spirals", "2/234/5"),
    ("Sticks", "3456/2/6"),
    ("Transers", "345/26/5"),
    ("Xtasy", "1456/2356/16"),
];

/// Bosco's Rule is also called Bugs, and the last is also called Majority, but those names belong to two-state rules.
const LARGER: [(&str, &str); 7] = [
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugsmovie", "R10,C0,M1,S123..212,B123..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Majorly", "R7,C0,M1,S113..225,B113..225,NM"),
    ("ModernArt", "R10,C255,M1,S2..3,B3..3,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
    ("Larger Majority", "R4,C0,M1,S41..81,B41..81,NM"),
];

/// Each family's title, and its rules with their canonical spellings. All of them work with no rule file.
pub const BY_FAMILY: [(&str, &[(&str, &str)]); 5] = [
    ("Two states", &NAMED),
    ("Generations", &GENERATIONS),
    ("With markings", &[("LifeHistory", "LifeHistory"), ("LifeSuper", "LifeSuper")]),
    ("Larger than Life", &LARGER),
    (
        "Rule tables",
        &[("WireWorld", "WireWorld"), ("JvN29", "JvN29"), ("Nobili32", "Nobili32"), ("Hutton32", "Hutton32")],
    ),
];

/// Other names for these rules, and more that LifeWiki and LifeViewer use. Each line is a rule, a space and a name.
pub fn others() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("other_names.txt").lines().filter_map(|line| line.split_once(' ')).map(|(rule, name)| (name, rule))
}

/// A name without its case and its breaks between words. Other punctuation counts: `Conway--` is not `Conway`.
fn key(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().replace('&', "and").chars().filter(|c| !c.is_whitespace()).collect();
    let is_in_word = |at: usize| letters.get(at).is_some_and(|c| c.is_alphanumeric());
    let is_break = |at: usize| "-_'’".contains(letters[at]) && is_in_word(at.wrapping_sub(1)) && is_in_word(at + 1);
    (0..letters.len()).filter(|&at| !is_break(at)).map(|at| letters[at]).collect()
}

/// The spelling of a named rule.
pub fn spelling(name: &str) -> Option<&'static str> {
    static SPELLINGS: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
        let named = NAMED.into_iter().chain(GENERATIONS).chain(LARGER).chain(others());
        named.map(|(name, spelling)| (key(name), spelling)).collect()
    });
    SPELLINGS.get(&key(name)).copied()
}

/// The two-state base of a History or Super rule, whose extra states only mark cells: `Life` for `LifeHistory`.
pub fn without_markings(name: &str) -> Option<&str> {
    let lower = name.to_ascii_lowercase();
    let base = ["history", "super"].iter().find_map(|kind| lower.strip_suffix(kind))?;
    let unjoined =
        base.strip_suffix(['-', '_']).filter(|base| base.ends_with(char::is_alphabetic) && spelling(base).is_some());
    let base = unjoined.unwrap_or(base);
    // A MAP string's own characters can spell the word.
    let is_whole =
        base.strip_prefix("map").is_none_or(|map| [6, 22, 86].contains(&map.trim().trim_end_matches('=').len()));
    (!base.is_empty() && is_whole).then(|| &name[..base.len()])
}
