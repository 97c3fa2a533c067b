//! The ways to read a file that a user can ask for.

use std::str::FromStr;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Rle,
}

impl FromStr for Reading {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if name == "rle" { Ok(Self::Rle) } else { Err(Error::input("expected rle")) }
    }
}
