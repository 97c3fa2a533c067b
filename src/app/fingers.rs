//! Tells what the fingers on a touch screen are doing: one uses the tool, and two or more pan and zoom.

use egui::{Pos2, TouchId, TouchPhase, Vec2};

/// What a finger's event comes to. Positions are in points.
#[derive(Clone, Copy)]
pub enum Gesture {
    Press(Pos2),
    Drag(Pos2),
    Release,
    /// The press was not meant for the tool after all.
    Abandon,
    /// The middle of the fingers has moved by `shift` to `middle`, and they have spread by `zoom`.
    Pinch {
        shift: Vec2,
        zoom: f32,
        middle: Pos2,
    },
}

/// What the fingers that are down are for. It is settled until they have all lifted, except that a second one turns
/// the tool into a pinch.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    /// The finger is not on the board.
    #[default]
    Elsewhere,
    /// The finger has not yet left the place where it landed.
    Tap(Pos2),
    Drag,
    Pinch,
    /// There are several, and none landed on the board.
    Astray,
}

#[derive(Default)]
pub struct Fingers {
    down: Vec<(TouchId, Pos2)>,
    role: Role,
}

impl Fingers {
    /// A finger that taps still rolls a little, and must not draw in the next cell.
    const TAP_RADIUS: f32 = 6.0;

    pub fn are_down(&self) -> bool {
        !self.down.is_empty()
    }

    /// Whether there are several, or have been since the first landed.
    pub fn are_several(&self) -> bool {
        matches!(self.role, Role::Pinch | Role::Astray)
    }

    /// The middle of the fingers, and their mean distance from it.
    fn shape(&self) -> (Pos2, f32) {
        let count = self.down.len() as f32;
        let middle = self.down.iter().fold(Pos2::ZERO, |sum, (_, at)| sum + at.to_vec2() / count);
        (middle, self.down.iter().map(|(_, at)| at.distance(middle) / count).sum())
    }

    pub fn land(&mut self, id: TouchId, at: Pos2, is_on_board: bool) -> Option<Gesture> {
        self.down.retain(|(other, _)| *other != id);
        self.down.push((id, at));
        if self.down.len() == 1 {
            self.role = if is_on_board { Role::Tap(at) } else { Role::Elsewhere };
            return is_on_board.then_some(Gesture::Press(at));
        }
        let is_astray = !is_on_board && matches!(self.role, Role::Elsewhere | Role::Astray);
        self.role = if is_astray { Role::Astray } else { Role::Pinch };
        Some(Gesture::Abandon)
    }

    pub fn slide(&mut self, id: TouchId, at: Pos2) -> Option<Gesture> {
        let (old_middle, old_spread) = self.shape();
        self.down.iter_mut().find(|(other, _)| *other == id)?.1 = at;
        match self.role {
            Role::Elsewhere | Role::Astray => None,
            Role::Tap(landed) if landed.distance(at) < Self::TAP_RADIUS => None,
            Role::Tap(_) | Role::Drag => {
                self.role = Role::Drag;
                Some(Gesture::Drag(at))
            }
            Role::Pinch => {
                let (middle, spread) = self.shape();
                let zoom = spread.max(Self::TAP_RADIUS) / old_spread.max(Self::TAP_RADIUS);
                Some(Gesture::Pinch { shift: middle - old_middle, zoom, middle })
            }
        }
    }

    /// The system cancels a touch that it takes for one of its own gestures.
    pub fn lift(&mut self, id: TouchId, phase: TouchPhase) -> Option<Gesture> {
        self.down.retain(|(other, _)| *other != id);
        let role = if self.down.is_empty() { std::mem::take(&mut self.role) } else { self.role };
        let end = if phase == TouchPhase::Cancel { Gesture::Abandon } else { Gesture::Release };
        matches!(role, Role::Tap(_) | Role::Drag).then_some(end)
    }
}
