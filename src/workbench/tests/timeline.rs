//! Going back and forward in time, and the population graph.

use super::*;

fn go_to(generation: u128) -> Action {
    Action::Seek(Seek::Generation(generation))
}

#[test]
fn clear_randomise_and_runs_can_be_undone_and_time_can_be_scrubbed() {
    each_engine(|workbench| {
        stamp(workbench, "glider", (0, 0));
        let at_start = shown(workbench);
        let moved = |by: i64| at_start.iter().map(|(x, y)| (x + by, y + by)).collect::<Set>();
        act(workbench, [Action::Seek(Seek::Generation(41)), Action::Seek(Seek::Back)]);
        assert_eq!((shown(workbench), workbench.status().timeline), (moved(10), (0, 41)));
        act(workbench, [Action::Randomise, Action::Clear]);
        assert_eq!((workbench.status().generation, workbench.status().population), (0, 0));
        act(workbench, [UNDO, UNDO]);
        assert_eq!((workbench.status().generation, shown(workbench)), (40, moved(10)));
        act(workbench, [Action::Seek(Seek::Reset)]);
        assert_eq!(shown(workbench), at_start);
    });
}

#[test]
fn every_way_forward_makes_the_later_edits_again() {
    each_engine(|workbench| {
        stamp(workbench, "blinker", (-9, 0));
        act(workbench, [go_to(10)]);
        stamp(workbench, "block", (9, 0));
        act(workbench, [go_to(20), Action::SetRule("HighLife".parse().unwrap()), go_to(30)]);
        let expected = (shown(workbench), workbench.status().rule);
        let long_steps = vec![Action::SetSpeed(Speed::Paced(11)), Action::LongStep, go_to(30)];
        for way in [vec![Action::Step; 25], vec![go_to(30)], vec![REDO; 3], long_steps] {
            act(workbench, [go_to(5)]);
            assert_eq!((workbench.status().population, workbench.status().later_edits), (3, 2));
            act(workbench, way.clone());
            assert_eq!((shown(workbench), workbench.status().rule), expected, "by {way:?}");
        }
        act(workbench, [go_to(5), Action::ToggleRun]);
        wait_until(workbench, |workbench| workbench.status().generation > 30);
        act(workbench, [Action::ToggleRun]);
        assert_eq!((workbench.status().population, workbench.status().rule), (7, expected.1));
    });
}

#[test]
fn an_undone_edit_stays_undone_on_every_way_forward_until_redo_and_only_a_new_edit_forgets_it() {
    each_engine(|workbench| {
        act(workbench, [go_to(10)]);
        stamp(workbench, "block", (9, 0));
        for (actions, generation, population) in [
            (vec![UNDO, go_to(20)], 20, 0),
            (vec![go_to(9), Action::Step, Action::Step], 11, 0),
            (vec![REDO, REDO], 10, 4),
            (vec![go_to(20)], 20, 4),
            (vec![go_to(5), Action::Press([128.5, 128.5]), Action::Release, go_to(20), REDO], 20, 0),
        ] {
            act(workbench, actions.clone());
            assert_eq!(
                (workbench.status().generation, workbench.status().population),
                (generation, population),
                "{actions:?}"
            );
        }
        assert!(workbench.messages.list()[0].text.contains("without the edits after generation 5"));
    });
}

#[test]
fn a_checkpoint_from_past_an_undone_edit_is_not_used_once_that_edit_is_redone() {
    let (mut workbench, mut twin) = (open(TORUS, Reference), open(TORUS, Cpu));
    for workbench in [&mut workbench, &mut twin] {
        stamp(workbench, "blinker", (0, 0));
        act(workbench, [go_to(10)]);
        stamp(workbench, "block", (15, -10));
    }
    // A checkpoint is taken after each fifth of a second of stepping.
    act(&mut workbench, [UNDO]);
    workbench.perform(go_to(1 << 40));
    let began = Instant::now();
    wait_until(&mut workbench, |_| began.elapsed() > Duration::from_secs(1));
    act(&mut workbench, [Action::Escape]);
    let far = workbench.status().generation;
    act(&mut workbench, [REDO, go_to(far)]);
    act(&mut twin, [go_to(far)]);
    assert_eq!((shown(&workbench), workbench.status().population), (shown(&twin), 7));
}

#[test]
fn the_graph_covers_the_timeline_after_a_jump_a_step_back_and_an_undone_clear() {
    for (topology, engine, far) in [(TORUS, Cpu, 5000), (TORUS, Gpu, 5000), (Topology::Plane, HashLife, 1 << 40)] {
        let mut workbench = open(topology, engine);
        workbench.viewport.wants_populations = true;
        stamp(&mut workbench, "gosper-glider-gun", (0, 0));
        for actions in [vec![go_to(far)], vec![go_to(100), Action::Step], vec![Action::Clear, UNDO, REDO, UNDO]] {
            // The Clear starts a new future, so the timeline ends where it was made.
            let last = if actions.contains(&Action::Clear) { 101 } else { far };
            act(&mut workbench, actions);
            let generations = workbench.latest().populations.iter().map(|&(generation, _)| generation);
            let stops: Vec<u128> = generations.chain([last]).collect();
            let widest = stops.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
            assert!(stops[0] == 0 && widest <= last / 12, "{engine}: {stops:?}");
        }
    }
}
