//! Selections, and Identify.

use super::*;

const TURN: Action = Action::Transform(Transform::Clockwise);

#[test]
fn a_selection_can_be_moved_turned_inverted_cut_and_pasted() {
    each_engine(|workbench| {
        stamp(workbench, "glider", (1, 1));
        stroke(workbench, Tool::Select, &[(0, 0), (2, 2)]);
        stroke(workbench, Tool::Select, &[(1, 1), (11, 1)]);
        assert_eq!(shown(workbench), Set::from([(11, 0), (12, 1), (10, 2), (11, 2), (12, 2)]));
        act(workbench, [Action::Transform(Transform::Clockwise), Action::Identify]);
        assert_eq!(shown(workbench), Set::from([(10, 0), (10, 1), (12, 1), (10, 2), (11, 2)]));
        assert!(workbench.messages.list()[0].text.contains("spaceship of period 4, moving at c/4 diagonal"));
        act(workbench, [Action::Selection(SelectionEdit::Invert), Action::Cut]);
        assert_eq!(
            (workbench.for_window.copied.clone().as_deref(), workbench.status().population),
            (Some("x = 2, y = 3, rule = B3/S23\n2o$o$bo!\n"), 0)
        );
        let click = drag(workbench, Tool::Draw, &[(-9, -9)]).split_off(1);
        act(
            workbench,
            [vec![Action::Paste("2o$o$bo!".into()), Action::Transform(Transform::FlipTopBottom)], click].concat(),
        );
        assert_eq!(shown(workbench), Set::from([(-9, -10), (-10, -9), (-10, -8), (-9, -8)]));
    });
}

#[test]
fn turning_a_long_selection_faster_than_the_worker_answers_loses_no_cells() {
    let mut workbench = open(TORUS, Gpu);
    stamp(&mut workbench, "pentadecathlon", (0, 0));
    let before = shown(&workbench);
    act(&mut workbench, [Action::SelectAll]);
    for (turns, is_as_before) in [(7, false), (1, true)] {
        (0..turns).for_each(|_| workbench.perform(Action::Transform(Transform::Clockwise)));
        settle(&mut workbench);
        assert_eq!((shown(&workbench).len(), shown(&workbench) == before), (12, is_as_before));
    }
}

#[test]
fn a_selection_passes_over_other_cells_without_erasing_them_or_taking_them_along() {
    each_engine(|workbench| {
        stroke(workbench, Tool::Pencil, &[(-8, 0), (8, 0)]);
        let line = shown(workbench);
        stamp(workbench, "pulsar", (0, 9));
        let (both, pulsar) = (shown(workbench), &shown(workbench) - &line);
        stroke(workbench, Tool::Select, &[(-9, 0), (9, 1)]);
        act(workbench, [TURN]);
        assert!(shown(workbench).is_superset(&pulsar) && shown(workbench) != both);
        act(workbench, [TURN, TURN, TURN]);
        assert_eq!(shown(workbench), both);
        stroke(workbench, Tool::Select, &[(0, 0), (0, 8)]);
        assert_eq!(shown(workbench), &pulsar | &line.iter().map(|&(x, y)| (x, y + 8)).collect());
        stroke(workbench, Tool::Select, &[(0, 8), (0, 0)]);
        assert_eq!(shown(workbench), both);

        // Selected afresh, the same area takes all that is in it.
        stroke(workbench, Tool::Select, &[(0, 0), (0, 8)]);
        act(workbench, [Action::Deselect]);
        stroke(workbench, Tool::Select, &[(-9, 8), (9, 9)]);
        stroke(workbench, Tool::Select, &[(0, 8), (0, -8)]);
        assert!(shown(workbench).iter().all(|&(_, y)| y != 8));
    });
}

#[test]
fn escape_takes_back_a_move_that_is_still_being_dragged_and_the_board_runs_on() {
    let mut workbench = open(TORUS, Cpu);
    stamp(&mut workbench, "block", (0, 0));
    act(&mut workbench, [Action::SelectAll, Action::ToggleRun]);
    let (before, mut actions) = (shown(&workbench), drag(&workbench, Tool::Select, &[(0, 0), (9, 9)]));
    actions.insert(3, Action::Escape);
    act(&mut workbench, actions);
    assert!(shown(&workbench) == before && workbench.is_running() && workbench.selection.area().is_some());
}

#[test]
fn a_click_that_waits_its_turn_lands_on_the_cell_that_was_under_it() {
    let mut workbench = open(TORUS, Cpu);
    let actions = [vec![Action::SelectAll], drag(&workbench, Tool::Draw, &[(3, 4)]), vec![Action::Pan([40.0, 0.0])]];
    actions.concat().into_iter().for_each(|action| workbench.perform(action));
    settle(&mut workbench);
    assert_eq!(shown(&workbench), Set::from([(3, 4)]));
}

#[test]
fn identify_gives_one_answer_wherever_an_object_lies_on_a_torus() {
    let area = TORUS.area().unwrap();
    for (name, answer) in [
        ("glider", "spaceship of period 4, moving at c/4 diagonal (glider)"),
        ("lightweight-spaceship", "spaceship of period 4, moving at c/2 orthogonal (lightweight spaceship)"),
        ("pulsar", "oscillator of period 3 (pulsar)"),
        ("beehive", "still life (beehive)"),
    ] {
        let cells = library::find(name).unwrap().pattern().cells;
        let (cells, _lease) = cells.with_states(&crate::memory::Ledger::new(1 << 20)).unwrap();
        let points: Vec<_> = cells.into_iter().map(|(at, _)| at).collect();
        let mut workbench = open(TORUS, Cpu);
        for (x, y) in (-7..=7).flat_map(|by| [(24 + by, 0), (0, 20 + by), (24 + by, 20 - by)]) {
            let wrapped =
                |at: &Point| Point::new((at.x + x - area.x).rem_euclid(48), (at.y + y - area.y).rem_euclid(40));
            let edits = points.iter().map(|at| Edit::fill(Rect::cell(area.origin() + wrapped(at)), true));
            act(&mut workbench, [Action::Clear]);
            workbench.send(Command::Edit(edits.collect()));
            workbench.messages.retain(|_| false);
            act(&mut workbench, [Action::Identify, Action::SelectAll, Action::Identify]);
            let said: Vec<&str> = workbench.messages.list().iter().map(|message| &*message.text).collect();
            assert_eq!(said, [format!("Pattern: {answer}"), format!("Selection: {answer}")], "at ({x}, {y})");
        }
    }
}
