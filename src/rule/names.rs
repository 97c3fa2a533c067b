//! Rules that people know by name.

use std::{collections::BTreeMap, sync::LazyLock};

/// The rules that the window offers, each with its canonical spelling.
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
    static SPELLINGS: LazyLock<BTreeMap<String, &str>> =
        LazyLock::new(|| NAMED.into_iter().chain(others()).map(|(name, spelling)| (key(name), spelling)).collect());
    SPELLINGS.get(&key(name)).copied()
}

/// The two-state base of a History or Super rule, whose extra states only mark cells: `Life` for `LifeHistory`.
pub fn without_markings(name: &str) -> Option<&str> {
    let lower = name.to_ascii_lowercase();
    let base = ["history", "super"].iter().find_map(|kind| lower.strip_suffix(kind))?;
    let unjoined =
        base.strip_suffix(['-', '_']).filter(|base| base.ends_with(char::is_alphabetic) && spelling(base).is_some());
    let base = unjoined.unwrap_or(base);
    (!base.is_empty() && !base.starts_with("map")).then(|| &name[..base.len()])
}
