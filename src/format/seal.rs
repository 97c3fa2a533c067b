//! What our PBM and macrocell files carry so that damage is noticed: the digest of the cells, and a check on the rule,
//! grid and generation. Files of version 1 have only the digest.

use crate::world::digest::Digest;

pub const PBM_VERSION: u32 = 2;

/// How the first line of our macrocell files starts. Other programs skip it, and do not copy it when they save.
pub const MACROCELL_MARK: &str = "[M2] (teralife";

pub struct Seal {
    pub digest: String,
    pub check: String,
}

impl Seal {
    /// `rule` is the text as the file has it, grid included, so a later change to how rules are spelt breaks no file.
    pub fn of(digest: Digest, rule: &str, generation: u128) -> Self {
        Self { digest: digest.to_string(), check: Self::check(rule, generation) }
    }

    pub fn check(rule: &str, generation: u128) -> String {
        let mut crc = flate2::Crc::new();
        crc.update(format!("{rule} {generation}").as_bytes());
        format!("{:08x}", crc.sum())
    }

    pub fn macrocell_line(&self) -> String {
        format!("{} check {})", self.macrocell_line_start(), self.check)
    }

    /// As far as the cells decide it.
    pub fn macrocell_line_start(&self) -> String {
        format!("{MACROCELL_MARK} 2, digest {},", self.digest)
    }

    pub fn macrocell_line_of_version_1(&self) -> String {
        format!("{MACROCELL_MARK}, digest {})", self.digest)
    }
}
