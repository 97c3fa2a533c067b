//! Numbers and untrusted text, made fit to show.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// Replaces with spaces the characters that could control a terminal, reorder a line or end a comment.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_unsafe(c) { ' ' } else { c }).collect()
}

/// Text from another machine, made printable and no longer than a paragraph.
pub fn tamed(text: &str) -> String {
    printable(&text[..text.floor_char_boundary(4096)])
}

/// A copy that lasts as long as the program, so that options can be `Copy`. Each text is kept only once.
pub fn kept(text: &str) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let copy = kept.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
    kept.insert(copy);
    copy
}

/// The start of `text`, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl Into<u128>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Such as `1 soup` or `1,200 soups`.
pub fn counted(number: impl Into<u128>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A size in binary units, such as `21.0 GiB`.
pub fn bytes(count: impl Into<u128>) -> String {
    let count = count.into();
    let (value, unit) = scaled(count as f64, 1024.0, &["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
    match count {
        1 => "1 byte".to_owned(),
        ..1024 => format!("{count} {unit}"),
        _ => format!("{value:.1} {unit}"),
    }
}

/// A rate to three figures with a metric prefix, such as `11.7 T`.
pub fn metric(number: f64) -> String {
    let (value, prefix) = scaled(number, 1000.0, &["", " k", " M", " G", " T", " P", " E"]);
    match value {
        1e4.. => format!("{number:.2e}"),
        99.95.. => format!("{value:.0}{prefix}"),
        9.995.. => format!("{value:.1}{prefix}"),
        0.0 => "0".to_owned(),
        _ => format!("{value:.2}{prefix}"),
    }
}

fn scaled(mut value: f64, base: f64, units: &[&'static str]) -> (f64, &'static str) {
    let mut index = 0;
    while value >= base && index + 1 < units.len() {
        value /= base;
        index += 1;
    }
    (value, units[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!([grouped(0u8), grouped(999u32), grouped(1_234_567u32)], ["0", "999", "1,234,567"]);
        assert_eq!([bytes(1u8), bytes(1023u16), bytes(3u64 << 29)], ["1 byte", "1023 bytes", "1.5 GiB"]);
        assert_eq!([metric(0.5), metric(11.7e12), metric(250e9)], ["0.50", "11.7 T", "250 G"]);
    }

    #[test]
    fn control_sequences_and_line_breaks_do_not_survive() {
        assert_eq!(printable("a\x1b[2Jb\nc\u{9b}d\u{202e}é"), "a [2Jb c d é");
    }
}
