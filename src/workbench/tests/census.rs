//! The census, beside everything else that the board is doing.

use super::*;

fn counts(workbench: &Workbench) -> Vec<(&str, u128)> {
    workbench.latest().census.as_ref().unwrap().objects.kinds.iter().map(|kind| (&*kind.apgcode, kind.count)).collect()
}

#[test]
fn a_census_of_the_board_or_the_selection_changes_neither_the_cells_nor_history() {
    for engine in [Cpu, Gpu, Reference] {
        let workbench = &mut open(TORUS, engine);
        stamp(workbench, "pulsar", (0, 0));
        stamp(workbench, "block", (15, 12));
        let before = (shown(workbench), workbench.status().last_change);
        act(workbench, [Action::TakeCensus]);
        assert_eq!(counts(workbench).len(), 2);
        stroke(workbench, Tool::Select, &[(12, 10), (20, 16)]);
        act(workbench, [Action::TakeCensus]);
        assert_eq!(counts(workbench), [("xs4_33", 1)]);
        assert_eq!((shown(workbench), workbench.status().last_change), before);
        act(workbench, [UNDO, Action::TakeCensus]);
        assert_eq!(counts(workbench), []);
    }
}

#[test]
fn a_long_census_lets_the_view_move_and_stops_at_escape() {
    let workbench = &mut open(Topology::torus(8192, 8192), Cpu);
    act(workbench, [Action::Randomise, Action::Seek(Seek::Generation(100))]);
    workbench.perform(Action::TakeCensus);
    wait_until(workbench, |workbench| {
        workbench.latest().busy.as_ref().is_some_and(|busy| busy.0 == "Counting objects")
    });
    workbench.perform(Action::LookAt(Point::new(3000, 3000)));
    wait_until(workbench, |workbench| {
        workbench.latest().frame.as_ref().unwrap().view.area.contains(Point::new(3000, 3000))
    });
    act(workbench, [Action::Escape]);
    assert!(workbench.latest().census.is_none());
    act(workbench, [Action::Step]);
    assert_eq!(workbench.status().generation, 101);
}
