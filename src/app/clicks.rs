//! Gives the press and the release of a click a frame each.
//!
//! egui looks at the pointer once a frame. When frames are slow, a quick tap would miss a slider, and of two taps on a
//! button only one would count.

use egui::{Event, PointerButton, TouchPhase};

/// Takes out and returns the events that must wait for the next frame.
pub fn hold_back(events: &mut Vec<Event>) -> Vec<Event> {
    let is_button = |event: &Event| matches!(event, Event::PointerButton { button: PointerButton::Primary, .. });
    let Some((second, _)) = events.iter().enumerate().filter(|(_, event)| is_button(event)).nth(1) else {
        return Vec::new();
    };
    // A finger's own event comes just before those that pass it off as a mouse, and stays with them.
    let lead = match events[..second] {
        [.., Event::Touch { phase: TouchPhase::End, .. }] => 1,
        [.., Event::Touch { phase: TouchPhase::Start, .. }, Event::PointerMoved(_)] => 2,
        _ => 0,
    };
    events.split_off(second - lead)
}
