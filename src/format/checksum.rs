//! What our PBM and macrocell files carry so that damage is noticed: the digest of the cells, and a check on the rule,
//! grid and generation. Files of version 1 have only the digest.

use crate::world::digest::Digest;

pub const PBM_VERSION: u32 = 2;

/// How the first line of our macrocell files starts. Other programs skip it, and do not copy it when they save.
pub const MACROCELL_PREFIX: &str = "[M2] (teralife";

/// The check on the rule, grid and generation.
///
/// `rule` is the text as the file has it, grid included, so a later change to how rules are spelt breaks no file.
pub fn header_check(rule: &str, generation: u128) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(format!("{rule} {generation}").as_bytes());
    format!("{:08x}", crc.sum())
}

/// The first line of our macrocell files.
pub fn macrocell_line(digest: Digest, rule: &str, generation: u128) -> String {
    format!("{} check {})", macrocell_line_start(digest), header_check(rule, generation))
}

/// The part of [`macrocell_line`] that depends only on the cells.
pub fn macrocell_line_start(digest: Digest) -> String {
    format!("{MACROCELL_PREFIX} 2, digest {digest},")
}
