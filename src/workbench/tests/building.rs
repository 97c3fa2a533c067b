//! Paste modes, nudges, stepping a part of the board, and straight lines.

use super::*;
use crate::session::protocol::PasteMode;
use crate::world::{Density, Soup};

const LEFT: Action = Action::Arrow(Point::new(-1, 0));
const DOWN: Action = Action::Arrow(Point::new(0, 1));

fn sow(workbench: &mut Workbench) -> Set {
    workbench.send(Command::Edit(vec![Edit::soup(Rect::centred(30, 24), Soup { seed: 9, density: Density::HALF })]));
    settle(workbench);
    shown(workbench)
}

fn click(workbench: &mut Workbench, at: (i64, i64)) {
    act(workbench, drag(workbench, Tool::Draw, &[at]).split_off(1));
}

/// One generation of Life on the plane.
fn stepped(cells: &Set) -> Set {
    let around = |(x, y): (i64, i64)| (0..9).map(move |i| (x + i % 3 - 1, y + i / 3 - 1));
    let lives = |cell: &(i64, i64)| {
        let total = around(*cell).filter(|near| cells.contains(near)).count();
        total == 3 || total == 4 && cells.contains(cell)
    };
    cells.iter().copied().flat_map(around).filter(lives).collect()
}

fn within(cells: &Set, area: Rect) -> Set {
    cells.iter().copied().filter(|&(x, y)| area.contains(Point::new(x, y))).collect()
}

#[test]
fn each_paste_mode_combines_within_the_patterns_box_and_is_one_step_of_undo() {
    each_engine(|workbench| {
        let before = sow(workbench);
        act(workbench, [Action::Paste("5o$o3bo$obobo$o3bo$5o!".into())]);
        let area = Rect::new(11, 1, 5, 5);
        let all = (11..16).flat_map(|x| (1..6).map(move |y| (x, y)));
        let ring: Set = all.filter(|&(x, y)| x == 11 || x == 15 || y == 1 || y == 5 || (x, y) == (13, 3)).collect();
        let (under, outside) = (within(&before, area), &before - &within(&before, area));
        for (mode, inside) in [
            (PasteMode::Copy, ring.clone()),
            (PasteMode::Xor, &under ^ &ring),
            (PasteMode::And, &under & &ring),
            (PasteMode::Or, &under | &ring),
        ] {
            act(workbench, [Action::NextPasteMode]);
            click(workbench, (13, 3));
            assert_eq!((workbench.selection.paste_mode(), shown(workbench)), (mode, &outside | &inside));
            act(workbench, [UNDO]);
            assert_eq!(shown(workbench), before);
        }
    });
}

#[test]
fn a_huge_tree_is_combined_without_being_expanded() {
    let mut workbench = open(Topology::Plane, HashLife);
    let far = "#Life 1.06\n0 0\n1 0\n4000000000 4000000000\n";
    act(
        &mut workbench,
        [Action::Paste(far.into()), Action::Stamp, Action::SetPasteMode(PasteMode::Xor), LEFT, Action::Stamp],
    );
    assert_eq!((workbench.status().population, workbench.messages.list().len()), (4, 0));
    act(&mut workbench, [Action::SetPasteMode(PasteMode::And), Action::Stamp]);
    assert_eq!((workbench.status().population, workbench.messages.list().len()), (3, 0));
}

#[test]
fn arrows_nudge_the_pattern_in_hand_or_else_the_selection_and_otherwise_pan() {
    each_engine(|workbench| {
        act(workbench, [Action::Paste("o!".into()), DOWN, Action::Paste("3o!".into()), LEFT, LEFT, DOWN]);
        click(workbench, (0, 0));
        assert_eq!(shown(workbench), Set::from([(-3, 1), (-2, 1), (-1, 1)]));
        stroke(workbench, Tool::Draw, &[(-4, 1)]);
        stroke(workbench, Tool::Select, &[(-3, 0), (0, 2)]);
        [LEFT, LEFT, DOWN].into_iter().for_each(|action| workbench.perform(action));
        settle(workbench);
        assert_eq!(shown(workbench), Set::from([(-4, 1), (-5, 2), (-4, 2), (-3, 2)]));
        [UNDO, UNDO, REDO, LEFT].into_iter().for_each(|action| workbench.perform(action));
        settle(workbench);
        assert_eq!(workbench.selection.area(), Some(Rect::new(-6, 0, 4, 3)));
        act(workbench, [Action::Deselect, DOWN]);
        assert_eq!(workbench.viewport.camera.cell_at([128.5, 128.5]), Point::new(0, 20));
    });
}

#[test]
fn the_pattern_in_hand_steps_as_it_would_on_the_board_and_is_never_lost() {
    let mut workbench = open(TORUS, Cpu);
    stamp(&mut workbench, "glider", (0, 0));
    let mut expected = shown(&workbench);
    act(&mut workbench, [UNDO, Action::Pick(library::find("glider").unwrap())]);
    for _ in 0..6 {
        expected = stepped(&expected);
        act(&mut workbench, [Action::AdvanceInside, Action::Stamp]);
        assert_eq!((workbench.status().generation, shown(&workbench)), (0, expected.clone()));
        act(&mut workbench, [UNDO]);
    }
    act(&mut workbench, [Action::Paste("o!".into()), Action::AdvanceInside, Action::Stamp]);
    assert!(workbench.status().population == 1 && workbench.messages.list()[0].text.contains("die out"));
}

#[test]
fn only_the_inside_or_only_the_outside_advances_and_history_replays_it() {
    each_engine(|workbench| {
        let (before, area) = (sow(workbench), Rect::new(-6, -5, 12, 9));
        let (inside, outside) = (within(&before, area), &before - &within(&before, area));
        stroke(workbench, Tool::Select, &[(-6, -5), (5, 3)]);
        assert_eq!(workbench.status().counted, Some((area, inside.len() as u128)));
        act(workbench, [Action::AdvanceInside]);
        let (inside, halfway) = (within(&stepped(&inside), area), shown(workbench));
        assert_eq!(halfway, &inside | &outside);
        act(workbench, [Action::AdvanceOutside]);
        let after = &inside | &(&stepped(&outside) - &within(&stepped(&outside), area));
        assert_eq!((workbench.status().generation, shown(workbench)), (0, after.clone()));
        act(workbench, [Action::Step, Action::Seek(Seek::Back)]);
        assert_eq!(shown(workbench), after);
        act(workbench, [UNDO]);
        assert_eq!(shown(workbench), halfway);
        act(workbench, [REDO, Action::Step]);
        assert_eq!(shown(workbench), stepped(&after));
    });
}

#[test]
fn a_part_wraps_round_a_torus_and_is_refused_under_a_flashing_rule() {
    let (mut workbench, across) = (open(TORUS, Cpu), Set::from([(23, 0), (-24, 0), (-23, 0)]));
    across.iter().for_each(|&cell| stroke(&mut workbench, Tool::Draw, &[cell]));
    stroke(&mut workbench, Tool::Select, &[(-24, -5), (23, 5)]);
    act(&mut workbench, [Action::AdvanceInside, Action::Shrink]);
    assert_eq!((workbench.selection.area(), workbench.status().population), (Some(Rect::new(-24, -1, 1, 3)), 3));
    stroke(&mut workbench, Tool::Select, &[(5, 5), (9, 9)]);
    act(&mut workbench, [Action::AdvanceOutside, Action::Shrink]);
    assert!(shown(&workbench) == across && workbench.messages.list()[0].text.contains("no live cells"));
    act(&mut workbench, [Action::SetRule("B017/S1".parse().unwrap()), Action::AdvanceOutside]);
    assert!(shown(&workbench) == across && workbench.messages.list()[1].text.contains("only the whole board"));
}

#[test]
fn shift_draws_one_straight_line_however_the_pointer_wanders() {
    each_engine(|workbench| {
        let mut line = |tool: Tool, path: &[(i64, i64)]| {
            let mut actions = drag(workbench, tool, path);
            let Action::Press(pixel) = actions[1] else { unreachable!() };
            actions[1] = Action::PressStraight(pixel);
            act(workbench, actions);
            shown(workbench)
        };
        let row: Set = (0..=10).map(|x| (x, 0)).collect();
        assert_eq!(line(Tool::Draw, &[(0, 0), (3, 9), (10, 1)]), row);
        let both = &row | &(0..=10).map(|step| (10 - step, -step)).collect();
        assert_eq!(line(Tool::Pencil, &[(10, 0), (12, 3), (0, -9)]), both);
        assert_eq!(&line(Tool::Draw, &[(0, 5), (4, 7)]) - &both, Set::from([(0, 5), (1, 6), (2, 6), (3, 7), (4, 7)]));
        act(workbench, [UNDO]);
        assert_eq!(shown(workbench), both);
    });
}
