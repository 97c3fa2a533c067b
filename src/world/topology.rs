//! The shape of the universe.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{COORDINATE_LIMIT, Edges, Grid, Point, Rect};
use crate::error::{Advice, Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topology {
    #[default]
    Plane,
    /// A rectangle, centred on the origin. See [`Grid`] for the shift.
    Bounded { width: u32, height: u32, edges: Edges, shift: Point },
    /// Endless along the side that is 0: a tube if its two edges wrap, and a strip if they are dead.
    Endless { width: u32, height: u32, edges: Edges },
}

impl Topology {
    /// Golly has the same limit, so it can open any board that we write.
    pub const MAX_SIDE: u32 = 2_000_000_000;

    pub const fn torus(width: u32, height: u32) -> Self {
        Self::Bounded { width, height, edges: Edges::Wrap, shift: Point::new(0, 0) }
    }

    pub fn bounded(width: u64, height: u64, edges: Edges) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Self::impossible(width, height));
        }
        Self::new(width, height, edges, Point::default())
    }

    /// Any of Golly's grids. A side of 0 is endless.
    pub fn new(width: u64, height: u64, edges: Edges, shift: Point) -> Result<Self> {
        if width.max(height) > Self::MAX_SIDE.into() {
            return Err(Self::impossible(width, height));
        }
        let (is_endless, is_shifted) = (width == 0 || height == 0, shift != Point::default());
        let klein_shift = |side: u64| i64::from(side.is_multiple_of(2));
        let fault = match edges {
            _ if is_endless && is_shifted => Some("an endless grid cannot be shifted"),
            Edges::Wrap if shift.x != 0 && shift.y != 0 => Some("only one pair of a torus's edges can be shifted"),
            Edges::Wrap => None,
            Edges::Dead if !is_shifted => None,
            _ if is_endless => Some("only a torus or a board with dead edges can have an endless side"),
            Edges::Sphere if width != height => Some("a sphere's width and height must be equal"),
            Edges::Klein if shift == Point::new(klein_shift(width), 0) => None,
            Edges::KleinSides if shift == Point::new(0, klein_shift(height)) => None,
            Edges::Klein | Edges::KleinSides if is_shifted => {
                Some("a Klein bottle can be shifted only by 1, along its twisted edges, and if their length is even")
            }
            _ => is_shifted.then_some("only a torus or a Klein bottle can be shifted"),
        };
        if let Some(cause) = fault {
            return Err(Error::input(cause));
        }
        let (width, height) = (width as u32, height as u32);
        Ok(match (width, height) {
            (0, 0) => Self::Plane,
            (0, _) | (_, 0) => Self::Endless { width, height, edges },
            _ => {
                let shift = Point::new(shift.x % i64::from(width), shift.y % i64::from(height));
                Self::Bounded { width, height, edges, shift }
            }
        })
    }

    /// Whether [`new`](Self::new) could have made it.
    pub fn is_sound(self) -> bool {
        let ((width, height), shift) = (self.sides(), self.grid().map(|grid| grid.shift).unwrap_or_default());
        Self::new(width, height, self.edges().unwrap_or_default(), shift).is_ok_and(|made| made == self)
    }

    fn impossible(width: u64, height: u64) -> Error {
        Error::input(format!("a board cannot be {width}×{height}"))
            .advise(format!("each side must be from 1 to the limit of {}, memory allowing", Self::MAX_SIDE))
    }

    /// The width and the height, of which an endless one is 0.
    pub fn sides(self) -> (u64, u64) {
        match self {
            Self::Plane => (0, 0),
            Self::Bounded { width, height, .. } | Self::Endless { width, height, .. } => (width.into(), height.into()),
        }
    }

    /// A bounded board's cells and edges.
    pub fn grid(self) -> Option<Grid> {
        let Self::Bounded { width, height, edges, shift } = self else { return None };
        Some(Grid { area: Rect::centred(width.into(), height.into()), edges, shift })
    }

    /// A grid for any topology: whatever is endless reaches to the limit of the coordinates.
    pub fn grid_to_limits(self) -> Grid {
        self.grid().unwrap_or(Grid::new(self.limits(), self.edges().unwrap_or(Edges::Dead)))
    }

    /// The cells of a bounded board.
    pub fn area(self) -> Option<Rect> {
        self.grid().map(|grid| grid.area)
    }

    /// Where cells can be. An endless side reaches the coordinate limit.
    pub fn limits(self) -> Rect {
        let (width, height) = self.sides();
        let side = |side: u64| if side == 0 { 2 * COORDINATE_LIMIT as u64 } else { side };
        Rect::centred(side(width), side(height))
    }

    /// What shows the whole board: the board's own sides, and where it has none, those of `live`.
    pub fn frame(self, live: Option<Rect>) -> Option<Rect> {
        let (limits, (width, height)) = (self.limits(), self.sides());
        let live = || live.unwrap_or(Rect::centred(width.max(height), width.max(height)));
        Some(match (width, height) {
            (0, 0) => return Some(live()).filter(|live| live.cells() > 0),
            (0, _) => Rect { x: live().x, width: live().width, ..limits },
            (_, 0) => Rect { y: live().y, height: live().height, ..limits },
            _ => limits,
        })
    }

    pub fn edges(self) -> Option<Edges> {
        match self {
            Self::Plane => None,
            Self::Bounded { edges, .. } | Self::Endless { edges, .. } => Some(edges),
        }
    }

    /// See [`Grid::is_plain`]. Whatever is endless is plain.
    pub fn is_plain(self) -> bool {
        self.grid().is_none_or(Grid::is_plain)
    }

    /// Refuses live cells that lie off the board, naming the size that would hold them.
    pub fn check_holds(self, bounds: Option<Rect>) -> Result<()> {
        let Some(bounds) = bounds.filter(|&bounds| self != Self::Plane && !self.limits().encloses(bounds)) else {
            return Ok(());
        };
        let side = |start: i64, end: i64| (-2 * start).max(2 * end - 1);
        let (width, height) = (side(bounds.x, bounds.right()), side(bounds.y, bounds.bottom()));
        let board = self.area().map_or(self.to_string(), |area| format!("{}×{} board", area.width, area.height));
        Err(Error::input(format!("the pattern is {bounds}, and does not fit the {board}"))
            .advise(Advice::EnlargeTo(width, height))
            .or_advise(Advice::UsePlane))
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plane => f.write_str("unbounded plane"),
            Self::Endless { width, height, edges } => {
                let kind = if edges == Edges::Wrap { "tube" } else { "strip" };
                write!(f, "endless {kind}, {} {}", width.max(height), if width == 0 { "high" } else { "wide" })
            }
            Self::Bounded { width, height, edges, shift } => {
                let kind = match edges {
                    Edges::Wrap => "torus",
                    Edges::Dead => "with dead edges",
                    Edges::Klein | Edges::KleinSides => "Klein bottle",
                    Edges::CrossSurface => "cross-surface",
                    Edges::Sphere => "sphere",
                };
                write!(f, "{width}×{height} {kind}")?;
                if shift == Point::default() { Ok(()) } else { write!(f, ", shifted by {}", shift.x + shift.y) }
            }
        }
    }
}
