//! Golly's suffix for bounded boards, as in `B3/S23:T30,20`.

use std::{fmt, str::FromStr};

use super::Rule;
use crate::{
    error::{Error, Result},
    text::excerpt,
    world::{Edges, Topology},
};

/// A rule string whole: the rule, and the grid if it names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleAndGrid {
    pub rule: Rule,
    pub grid: Option<Topology>,
}

impl FromStr for RuleAndGrid {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
        let suffix: String = suffix.split_whitespace().collect();
        Ok(Self { rule: rule.parse()?, grid: (!suffix.is_empty()).then(|| grid(&suffix)).transpose()? })
    }
}

fn grid(suffix: &str) -> Result<Topology> {
    let refuse = |cause: &str| {
        Error::input(format!("the grid \":{}\" {cause}", excerpt(suffix)))
            .advise("use :Tw,h for a torus, :Pw,h for dead edges, or no suffix for the unbounded plane")
    };
    let unsupported = |what: &str| refuse(&format!("is {what}, which is not supported"));
    let edges = match suffix.as_bytes()[0].to_ascii_uppercase() {
        b'T' if suffix.contains(['+', '-']) => return Err(unsupported("a shifted torus")),
        b'T' => Edges::Wrap,
        b'P' => Edges::Dead,
        b'K' => return Err(unsupported("a Klein bottle")),
        b'C' => return Err(unsupported("a cross-surface")),
        b'S' => return Err(unsupported("a sphere")),
        _ => return Err(refuse("is of no known kind")),
    };
    let (width, height) = suffix[1..].split_once([',', 'x', 'X']).unwrap_or((&suffix[1..], &suffix[1..]));
    match (width.parse(), height.parse()) {
        (Ok(0), Ok(0)) => Ok(Topology::Plane),
        (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => Err(unsupported("an infinite tube or strip")),
        (Ok(width), Ok(height)) => Topology::bounded(width, height, edges),
        _ => Err(refuse("has no readable size")),
    }
}

impl fmt::Display for RuleAndGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.grid {
            Some(Topology::Bounded { width, height, edges }) => {
                write!(f, "{}:{}{width},{height}", self.rule, if edges == Edges::Wrap { 'T' } else { 'P' })
            }
            _ => write!(f, "{}", self.rule),
        }
    }
}
