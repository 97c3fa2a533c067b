//! Fingers, as egui-winit reports them: each as a touch, and the first also as a mouse.

use egui::{Event, Pos2, TouchPhase, vec2};

use super::*;
use crate::workbench::Tool;

/// Queues a finger's event for the next frame, so that several can come in one.
fn finger(harness: &mut Window, id: u64, phase: TouchPhase, pos: Pos2) {
    let button = |pressed| Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let events = &mut harness.input_mut().events;
    events.push(Event::Touch { device_id: egui::TouchDeviceId(id), id: egui::TouchId(id), phase, pos, force: None });
    events.extend(match phase {
        _ if id > 0 => vec![],
        TouchPhase::Start => vec![Event::PointerMoved(pos), button(true)],
        TouchPhase::Move => vec![Event::PointerMoved(pos)],
        TouchPhase::End => vec![button(false), Event::PointerGone],
        TouchPhase::Cancel => vec![Event::PointerGone],
    });
}

/// The finger lands and lifts within one frame, which the shell makes into two.
fn tap(harness: &mut Window, pos: Pos2) {
    finger(harness, 0, TouchPhase::Start, pos);
    finger(harness, 0, TouchPhase::End, pos);
    let held_back = crate::app::clicks::hold_back(&mut harness.input_mut().events);
    harness.step();
    harness.input_mut().events = held_back;
    rest(harness);
}

fn tap_button(harness: &mut Window, label: &str) {
    let middle = harness.get_by_label_contains(label).rect().center();
    tap(harness, middle);
}

#[test]
fn a_pinch_never_edits_whether_it_comes_in_one_frame_or_many() {
    let glider = Action::Pick(crate::format::library::find("glider").unwrap());
    let tools = [Tool::Draw, Tool::Pencil, Tool::Eraser, Tool::Soup, Tool::Select, Tool::Hand].map(Action::SetTool);
    for (action, is_slow) in
        tools.into_iter().chain([glider]).flat_map(|action| [(action.clone(), false), (action, true)])
    {
        let mut harness = window(390.0);
        perform(&mut harness, [Action::Randomise, Action::SelectAll, action.clone()]);
        let (middle, workbench) = (harness.state().canvas.rect.center(), &harness.state().workbench);
        let (before, selected) = (shown(workbench), workbench.selection.area());
        for (id, phase, x) in [
            (0, TouchPhase::Start, -20.0),
            (0, TouchPhase::Move, -40.0),
            (1, TouchPhase::Start, 40.0),
            (1, TouchPhase::Move, 20.0),
            (1, TouchPhase::End, 20.0),
            (0, TouchPhase::Move, -30.0),
            (0, TouchPhase::End, -30.0),
        ] {
            finger(&mut harness, id, phase, middle + vec2(x, 0.0));
            is_slow.then(|| rest(&mut harness));
        }
        rest(&mut harness);
        let workbench = &harness.state().workbench;
        assert_eq!((workbench.viewport.camera.scale(), workbench.selection.area()), (3.0, selected), "{action:?}");
        assert!(!workbench.status().has_unsaved_work && !workbench.status().can_redo, "{action:?}");
        assert_eq!(workbench.status().population, before.len() as u128);
    }
}

#[test]
fn a_finger_of_a_pinch_that_rests_on_a_button_does_not_press_it() {
    let mut harness = window(390.0);
    perform(&mut harness, [Action::Randomise]);
    tap_button(&mut harness, "Menu");
    let (clear, board) = (harness.get_by_label("Clear").rect().center(), Pos2::new(200.0, 150.0));
    for (id, phase, at) in [
        (0, TouchPhase::Start, clear),
        (1, TouchPhase::Start, board),
        (1, TouchPhase::End, board),
        (0, TouchPhase::End, clear),
    ] {
        finger(&mut harness, id, phase, at);
        rest(&mut harness);
    }
    assert!(harness.state().workbench.status().population > 0);
}

#[test]
fn a_tap_that_rolls_draws_one_cell_and_a_cancelled_touch_draws_none() {
    let mut harness = window(390.0);
    let at = harness.state().canvas.rect.center() + vec2(1.0, 1.0);
    for (end, y) in [(TouchPhase::End, 0.0), (TouchPhase::Cancel, 20.0)] {
        for (phase, x) in [(TouchPhase::Start, 0.0), (TouchPhase::Move, 5.0), (end, 5.0)] {
            finger(&mut harness, 0, phase, at + vec2(x, y));
            rest(&mut harness);
        }
        assert_eq!(shown(&harness.state().workbench), [(0, 0)].into());
    }
}

#[test]
fn the_tap_that_closes_a_menu_does_not_draw_and_a_tap_on_the_scrubber_goes_there() {
    let mut harness = window(390.0);
    tap_button(&mut harness, "Menu");
    let above_menu = harness.state().canvas.rect.center_top() + vec2(0.0, 60.0);
    harness.state_mut().workbench.perform(Action::Zoom(8.0, None));
    tap(&mut harness, above_menu);
    assert!(harness.query_by_label("Paste").is_none() && !harness.state().workbench.status().can_undo);

    harness.state_mut().workbench.perform(Action::Seek(crate::session::protocol::Seek::Generation(100)));
    tap_button(&mut harness, "Menu");
    tap_button(&mut harness, "Time");
    let middle = harness.get_by_role(Role::Slider).rect().center();
    tap(&mut harness, middle);
    assert_eq!(harness.state().workbench.status().generation, 50);
}

#[test]
fn the_whole_menu_is_on_a_phones_screen_and_its_buttons_suit_a_finger() {
    let mut harness = window(390.0);
    tap_button(&mut harness, "Menu");
    for label in ["+", "Undo", "Paste", "Select all", "Fit the cells", "Zoom out", "Keys", "Open…", "Quit"] {
        let rect = harness.get_by_label(label).rect();
        assert!(harness.ctx.content_rect().contains_rect(rect) && rect.size().min_elem() >= 44.0, "{label}: {rect}");
    }
    tap_button(&mut harness, "Select all");
    assert!(harness.state().workbench.selection.area().is_some() && harness.query_by_label("Paste").is_none());
}
