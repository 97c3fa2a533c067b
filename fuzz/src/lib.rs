//! What every reader's fuzz target does.

use teralife::{EngineKind, Format, Pattern, Simulation};

/// Reads `data` with one of `openings` in front, so that format detection picks the reader under test. The first byte
/// of `data` chooses the opening. A pattern that is read must come back the same after being saved and read again.
pub fn read(openings: &[&str], data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let bytes = [openings[usize::from(choice) % openings.len()].as_bytes(), data].concat();
    let Ok(pattern) = Pattern::read(&bytes[..]) else { return };
    // Saving costs far more than reading, so only one input in eight is saved.
    if choice < 224 || pattern.population() > 1 << 12 {
        return;
    }
    let build = |pattern: Pattern| {
        Simulation::builder().pattern(pattern).unbounded().engine(EngineKind::HashLife).memory(1 << 26).build()
    };
    // HashLife refuses some patterns that can be read, such as those whose rule has B0 without S8.
    let Ok(mut first) = build(pattern) else { return };
    for format in [Format::Rle, Format::Macrocell] {
        let mut saved = Vec::new();
        first.write(format, &mut saved).expect("a small pattern can be saved");
        let mut second = Pattern::read(&saved[..]).and_then(build).expect("what was saved can be read");
        assert_eq!(
            (second.digest().unwrap(), second.generation(), second.rule()),
            (first.digest().unwrap(), first.generation(), first.rule())
        );
    }
}
