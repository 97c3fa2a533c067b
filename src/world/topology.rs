//! The shape of the universe.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Rect;
use crate::error::{Advice, Error, Result};

/// What lies past the edge of a bounded board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Edges {
    /// The opposite edge: the board is a torus.
    #[default]
    Wrap,
    /// Cells that are always dead.
    Dead,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topology {
    #[default]
    Plane,
    /// A rectangle, centred on the origin.
    Bounded { width: u32, height: u32, edges: Edges },
}

impl Topology {
    /// Golly has the same limit, so it can open any board that we write.
    pub const MAX_SIDE: u32 = 2_000_000_000;

    pub fn bounded(width: u64, height: u64, edges: Edges) -> Result<Self> {
        let sides = 1..=u64::from(Self::MAX_SIDE);
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(Error::input(format!("a board cannot be {width}×{height}"))
                .advise(format!("each side must be from 1 to the limit of {}, memory allowing", Self::MAX_SIDE)));
        }
        Ok(Self::Bounded { width: width as u32, height: height as u32, edges })
    }

    /// The cells of a bounded board.
    pub fn area(self) -> Option<Rect> {
        match self {
            Self::Plane => None,
            Self::Bounded { width, height, .. } => Some(Rect::centred(width.into(), height.into())),
        }
    }

    pub fn edges(self) -> Option<Edges> {
        match self {
            Self::Plane => None,
            Self::Bounded { edges, .. } => Some(edges),
        }
    }

    /// Refuses live cells that lie off the board, naming the size that would hold them.
    pub fn check_holds(self, bounds: Option<Rect>) -> Result<()> {
        let (Some(area), Some(bounds)) = (self.area(), bounds) else { return Ok(()) };
        if area.encloses(bounds) {
            return Ok(());
        }
        let side = |start: i64, end: i64| (-2 * start).max(2 * end - 1);
        let (width, height) = (side(bounds.x, bounds.right()), side(bounds.y, bounds.bottom()));
        Err(Error::input(format!("the pattern is {bounds}, and does not fit the {}×{} board", area.width, area.height))
            .advise(Advice::EnlargeTo(width, height))
            .or_advise(Advice::UsePlane))
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plane => f.write_str("unbounded plane"),
            Self::Bounded { width, height, edges: Edges::Wrap } => write!(f, "{width}×{height} torus"),
            Self::Bounded { width, height, edges: Edges::Dead } => write!(f, "{width}×{height} with dead edges"),
        }
    }
}
