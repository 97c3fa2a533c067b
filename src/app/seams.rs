//! Arrows beside a board's edges, which show how they are joined: those that look alike are the same place.
//!
//! A plain torus and dead edges have none.

use egui::{Color32, Painter, Pos2, Stroke, Vec2, vec2};

use super::canvas::Canvas;
use crate::render::Camera;
use crate::world::{Edges, Point, Rect, Topology};

/// For each of the two joins. They differ in their number of arrowheads too.
const COLOURS: [Color32; 2] = [super::style::ACCENT, Color32::from_rgb(230, 159, 0)];

pub fn show(painter: &Painter, canvas: &Canvas, camera: &Camera, topology: Topology) {
    let ((width, height), limits) = (topology.sides(), topology.limits());
    let is_tube = matches!(topology, Topology::Endless { edges: Edges::Wrap, .. });
    let Some(edges) = topology.edges().filter(|_| is_tube || !topology.is_plain()) else { return };
    let board = canvas.rect_of(camera, limits);
    // A tube's arrows stay in view.
    let middle = if is_tube { canvas.rect.center() } else { board.center() };
    let shift = topology.grid().filter(|_| edges == Edges::Wrap).map(|grid| grid.shift).unwrap_or_default();
    // A shift of more than half a side is a shorter one the other way.
    let shortest = |shift: i64, side: u64| (shift + side as i64 / 2).rem_euclid(side.max(1) as i64) - side as i64 / 2;
    let shifted = Rect::cell(Point::new(shortest(shift.x, width), shortest(shift.y, height)));
    let slide = canvas.rect_of(camera, shifted).min - canvas.rect_of(camera, Rect::cell(Point::default())).min;
    let twist = |is_twisted: bool| if is_twisted { -1.0 } else { 1.0 };
    let joins = if edges == Edges::Sphere { [0, 1, 0, 1] } else { [0, 0, 1, 1] };
    let top_and_bottom = [
        (board.left_top(), Pos2::new(middle.x + slide.x / 2.0, board.top()), Vec2::UP, Vec2::RIGHT),
        (
            board.left_bottom(),
            Pos2::new(middle.x - slide.x / 2.0, board.bottom()),
            Vec2::DOWN,
            Vec2::RIGHT * twist(matches!(edges, Edges::Klein | Edges::CrossSurface)),
        ),
    ];
    let sides = [
        (board.left_top(), Pos2::new(board.left(), middle.y + slide.y / 2.0), Vec2::LEFT, Vec2::DOWN),
        (
            board.right_top(),
            Pos2::new(board.right(), middle.y - slide.y / 2.0),
            Vec2::RIGHT,
            Vec2::DOWN * twist(matches!(edges, Edges::KleinSides | Edges::CrossSurface)),
        ),
    ];
    for ((start, at, outwards, along), join) in top_and_bottom.into_iter().chain(sides).zip(joins) {
        if (if outwards.x == 0.0 { height } else { width }) == 0 {
            continue;
        }
        let (stroke, gap) = (Stroke::new(2.0, COLOURS[join]), 3.0 * outwards);
        let end = start + vec2(along.x.abs(), along.y.abs()) * board.size();
        painter.line_segment([start + gap, end + gap], Stroke::new(1.5, COLOURS[join].gamma_multiply(0.7)));
        for head in 0..=join {
            let tip = at + gap + along * 8.0 * (head as f32 + 0.5 - join as f32 / 2.0);
            painter.line(vec![tip - 8.0 * along + 6.0 * outwards, tip, tip - 8.0 * along - 6.0 * outwards], stroke);
        }
    }
}
