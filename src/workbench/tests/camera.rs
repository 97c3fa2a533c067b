//! The camera that glides and follows, and the boards that a new user is offered.

use super::*;

fn middle(workbench: &Workbench) -> Point {
    workbench.viewport.camera.cell_at(workbench.viewport.camera.middle())
}

#[test]
fn a_zoom_glides_to_the_same_place_as_a_pinch_and_keeps_the_cell_under_the_pointer_on_the_way() {
    let (mut workbench, pixel) = (open(Topology::Plane, Cpu), [30.5, 200.5]);
    act(&mut workbench, [Action::GoTo(Point::new(1 << 59, -7))]);
    assert_eq!(middle(&workbench), Point::new(1 << 59, -7));
    let (mut pinched, before) = (workbench.viewport.camera, workbench.viewport.camera);
    pinched.zoom(16.0, pixel);
    workbench.perform(Action::Zoom(16.0, Some(pixel)));
    assert_eq!((workbench.viewport.camera, workbench.viewport.is_gliding()), (before, true));
    for part in [0.1, 0.5, 0.9] {
        let between = before.towards(pinched, part);
        assert!(between.cell_at(pixel) == before.cell_at(pixel) && (4.0..64.0).contains(&between.scale()));
    }
    settle(&mut workbench);
    assert_eq!(workbench.viewport.camera, pinched);
}

#[test]
fn a_selected_ship_is_followed_past_other_cells_and_round_a_torus_until_the_user_pans() {
    each_engine(|workbench| {
        stamp(workbench, "block", (-15, 5));
        stamp(workbench, "lightweight-spaceship", (0, -8));
        stroke(workbench, Tool::Select, &[(-5, -13), (5, -3)]);
        act(workbench, [Action::ToggleFollow, Action::Zoom(0.5, Some([0.0, 0.0]))]);
        for generation in [40, 1000, 12] {
            act(workbench, [Action::Seek(Seek::Generation(generation))]);
            let Point { x, y } = middle(workbench);
            assert!(within_reach(&shown(workbench), x, y) >= 5 && y == -8, "at {generation} the middle is {x}, {y}");
        }
        act(workbench, [Action::Pan([1.0, 0.0])]);
        let left = workbench.viewport.camera;
        act(workbench, [Action::Seek(Seek::Generation(80))]);
        assert!(workbench.viewport.camera == left && !workbench.viewport.is_following());
    });
}

fn within_reach(cells: &Set, x: i64, y: i64) -> usize {
    cells.iter().filter(|cell| cell.0.abs_diff(x) <= 3 && cell.1.abs_diff(y) <= 3).count()
}

#[test]
fn a_ship_is_kept_in_view_as_it_crosses_a_toruss_corner() {
    let mut workbench = open(Topology::bounded(200, 200, Edges::Wrap).unwrap(), Cpu);
    stamp(&mut workbench, "glider", (0, 0));
    act(&mut workbench, [Action::ToggleFollow, Action::Seek(Seek::Generation(388))]);
    for generation in 389..410 {
        act(&mut workbench, [Action::Step]);
        assert!(workbench.viewport.is_following() && !shown(&workbench).is_empty(), "{generation}");
    }
}

#[test]
fn the_camera_stops_when_its_ship_is_gone() {
    let mut workbench = open(Topology::Plane, Cpu);
    stamp(&mut workbench, "glider", (0, 0));
    act(&mut workbench, [Action::ToggleFollow, Action::Seek(Seek::Generation(400))]);
    assert!(workbench.viewport.is_following() && middle(&workbench) == Point::new(100, 100));
    act(&mut workbench, [Action::SelectAll, Action::Selection(SelectionEdit::Clear)]);
    assert!(!workbench.viewport.is_following() && workbench.messages.list()[0].text.contains("gone"));
}

#[test]
fn each_first_board_but_the_empty_one_runs_at_once_and_what_grows_stays_in_view() {
    let mut workbench = open(TORUS, EngineKind::Auto);
    for first in [FirstBoard::Soup(64), FirstBoard::Gun, FirstBoard::Growth] {
        workbench.messages.welcome = Some(64);
        act(&mut workbench, [Action::Begin(first)]);
        wait_until(&mut workbench, |workbench| workbench.status().generation > 2);
        act(&mut workbench, [Action::Seek(Seek::Generation(3000))]);
        let (view, bounds) = (workbench.viewport.camera.view(false).area, workbench.status().bounds.unwrap());
        assert!(view.encloses(bounds) && view.height < 3 * bounds.height.max(bounds.width), "{first:?}: {view}");
        assert_eq!(workbench.messages.welcome, None);
    }
    act(&mut workbench, [Action::Seek(Seek::Reset)]);
    assert!(workbench.viewport.is_following() && workbench.viewport.camera.scale() > 8.0);
    act(&mut workbench, [Action::Begin(FirstBoard::Empty)]);
    assert!(workbench.status().population == 0 && !workbench.is_running() && !workbench.viewport.is_following());
}

#[test]
fn a_picture_that_keeps_failing_does_not_hold_up_the_commands() {
    let resources = resources_for(ResourceOptions { memory: Some(64 << 20), ..Default::default() }, HashLife);
    let mut workbench = open_on(resources.clone(), Topology::Plane, HashLife, None);
    act(&mut workbench, [Action::Open(Source::Library("glider".into())), Action::ToggleFollow]);
    // Looking for the ship now needs memory that there is not.
    let taken = resources.memory.reserve(resources.memory.free().into(), "the test").unwrap();
    workbench.perform(Action::Zoom(2.0, None));
    workbench.finish_frame();
    settle(&mut workbench);
    assert!(was_told(&mut workbench, "budget"));
    drop(taken);
    act(&mut workbench, [Action::Step]);
    assert_eq!(workbench.latest().frame.as_ref().unwrap().generation, 1);
}

#[test]
fn a_slanting_stroke_leaves_the_colours_beside_it_alone() {
    let mut workbench = open(TORUS, Cpu);
    stamp(&mut workbench, "block", (10, -10));
    act(&mut workbench, vec![Action::Step; 8]);
    let colours = |workbench: &Workbench| {
        let raster = workbench.latest().frame.as_ref().unwrap().raster.clone().unwrap();
        let Coverage::Embers(bytes) = raster.coverage else { panic!("not the activity theme") };
        bytes
    };
    let before = colours(&workbench);
    stroke(&mut workbench, Tool::Eraser, &[(-15, -15), (15, 15)]);
    assert!(colours(&workbench) == before && shown(&workbench).len() == 4);
}
