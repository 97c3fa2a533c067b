//! The file from which a search carries on: one JSON object, which docs/search.md describes.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::haul::Haul;
use super::tally::Tally;
use crate::error::{Error, Result};
use crate::platform::files::{self, AtomicFile};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    teralife_search: u32,
    root: String,
    rule: String,
    symmetry: String,
    tally: T,
}

pub fn write(path: &Path, haul: &Haul, tally: &Tally) -> Result<()> {
    let (root, rule, symmetry) = (haul.root.clone(), haul.rule.to_string(), haul.symmetry.to_string());
    let mut file = AtomicFile::create(path, false)?;
    serde_json::to_writer(file.writer(), &Stored { teralife_search: VERSION, root, rule, symmetry, tally })
        .map_err(|error| files::failure("write", path, io::Error::from(error)))?;
    file.commit()
}

/// `None` if there is no such file yet, or it is empty.
pub fn read(path: &Path) -> Result<Option<(Haul, Tally)>> {
    let file = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(files::failure("read", path, error)),
        Ok(metadata) if !metadata.is_file() => {
            return Err(Error::input(format!("{} is not a file, so it cannot be a checkpoint", path.display())));
        }
        Ok(metadata) if metadata.len() == 0 => return Ok(None),
        Ok(_) => File::open(path).map_err(|error| files::failure("read", path, error))?,
    };
    let text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
    let parsed = serde_json::from_reader(text).map_err(|error| {
        Error::input(format!("it is not the checkpoint of a search, or is damaged ({error})"))
            .advise("name another file, or delete this one to start again")
    });
    parsed.and_then(checked).map(Some).map_err(|error| error.within(path.display()))
}

fn checked(Stored { teralife_search, root, rule, symmetry, tally }: Stored<Tally>) -> Result<(Haul, Tally)> {
    if teralife_search != VERSION {
        return Err(Error::input(format!(
            "the checkpoint has version {teralife_search}, and this program reads {VERSION}"
        )));
    }
    let is_sound = |found: &super::tally::Found| {
        (1..=found.count).contains(&(found.soups.len() as u64)) && found.soups.iter().all(|&soup| soup < tally.soups)
    };
    let objects = tally.kinds.values().try_fold(0, |sum: i64, found| sum.checked_add_unsigned(found.count));
    if objects.is_none() || tally.cut_off > tally.soups || !tally.kinds.values().all(is_sound) {
        return Err(Error::input("the checkpoint is damaged: its counts do not agree with each other"));
    }
    Ok((Haul { root, rule: rule.parse()?, symmetry: symmetry.parse()? }, tally))
}
