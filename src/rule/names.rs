//! Rules that people know by name.

/// Each name with its canonical spelling.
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

const ALIASES: [(&str, &str); 9] = [
    ("Conway", "Life"),
    ("Conway's Life", "Life"),
    ("Conway's Game of Life", "Life"),
    ("Game of Life", "Life"),
    ("GoL", "Life"),
    ("Day Night", "Day & Night"),
    ("Move", "Morley"),
    ("Persian Rug", "Serviettes"),
    ("Flakes", "Life without Death"),
];

/// The spelling of a named rule, whatever the name's case and punctuation.
pub fn spelling(name: &str) -> Option<&'static str> {
    let key = |name: &str| name.to_lowercase().replace('&', "and").replace([' ', '-', '_', '\'', '’'], "");
    let wanted = key(name);
    let wanted = ALIASES.iter().find(|(alias, _)| key(alias) == wanted).map_or(wanted, |(_, name)| key(name));
    NAMED.iter().find(|(name, _)| key(name) == wanted).map(|&(_, spelling)| spelling)
}

/// The rule under one of the History or Super kind, whose extra states only mark cells.
pub fn without_markings(name: &str) -> Option<&str> {
    let lower = name.to_ascii_lowercase();
    let base = ["history", "super"].iter().find_map(|kind| lower.strip_suffix(kind))?;
    (!base.is_empty() && !base.starts_with("map")).then(|| &name[..base.len()])
}
