//! Golly's suffix for bounded boards, as in `B3/S23:T30,20`.

use crate::error::{Error, Result};
use crate::text::excerpt;
use crate::world::{Edges, Topology};

/// Reads the text after the colon. A blank suffix names no grid.
pub fn parse_grid(suffix: &str) -> Result<Option<Topology>> {
    let suffix: String = suffix.split_whitespace().collect();
    let Some(kind) = suffix.bytes().next() else { return Ok(None) };
    let refuse = |cause: &str| {
        Error::input(format!("the grid \":{}\" {cause}", excerpt(&suffix)))
            .advise("use :Tw,h for a torus, :Pw,h for dead edges, or no suffix for the unbounded plane")
    };
    let unsupported = |what: &str| refuse(&format!("is {what}, which is not supported"));
    let edges = match kind.to_ascii_uppercase() {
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
        (Ok(0), Ok(0)) => Ok(Some(Topology::Plane)),
        (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => Err(unsupported("an infinite tube or strip")),
        (Ok(width), Ok(height)) => Topology::bounded(width, height, edges).map(Some),
        _ => Err(refuse("has no readable size")),
    }
}
