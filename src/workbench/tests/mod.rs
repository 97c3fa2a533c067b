//! The workbench, driven through actions alone.

mod building;
mod camera;
mod census;
mod files;
mod grids;
mod model;
mod protocol;
mod random;
pub mod remote;
mod restart;
mod selection;
mod stalled;
mod states;
mod timeline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex, atomic::Ordering};
use std::time::Instant;

use super::*;
use crate::EngineKind::{self, Cpu, Gpu, HashLife, Reference};
use crate::app::opening::Opening;
use crate::board::Start;
use crate::engine::{ResourceOptions, Resources};
use crate::format::library;
use crate::render::{Theme, palette};
use crate::rule::{Lookup, Rule, RuleAndGrid};
use crate::session::protocol::{FileName, Motion, Source};
use crate::testing;
use crate::world::{Coverage, Edges, Edit, Point, Rect, Topology, Transform};

type Set = BTreeSet<(i64, i64)>;
/// Live cells, with their states.
type Map = BTreeMap<(i64, i64), u8>;

pub const TORUS: Topology = Topology::torus(48, 40);

fn resources_for(options: ResourceOptions, engine: EngineKind) -> Resources {
    let resources = Resources::new(ResourceOptions { is_interactive: true, ..options });
    resources.set_gpu((engine == Gpu).then(testing::gpu));
    resources
}

fn open_on(resources: Resources, topology: Topology, engine: EngineKind, folder: Option<&Path>) -> Workbench {
    let opening = Opening::new(Start::empty(Rule::LIFE, topology), engine, folder.map(Path::to_owned));
    let tester = std::thread::current();
    let mut workbench = Opening { close_up: true, ..opening }.open(resources, Arc::new(move || tester.unpark()));
    workbench.set_screen([256, 256]);
    settle(&mut workbench);
    workbench
}

fn open_with(options: ResourceOptions, topology: Topology, engine: EngineKind, folder: Option<&Path>) -> Workbench {
    open_on(resources_for(options, engine), topology, engine, folder)
}

pub fn open(topology: Topology, engine: EngineKind) -> Workbench {
    open_with(ResourceOptions::default(), topology, engine, None)
}

pub fn wait_until(workbench: &mut Workbench, mut condition: impl FnMut(&mut Workbench) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        workbench.receive();
        workbench.finish_frame();
        if condition(workbench) {
            return;
        }
        assert!(Instant::now() < deadline, "the workbench is stuck: {:?}", workbench.messages);
        std::thread::park_timeout(Duration::from_millis(5));
    }
}

pub fn settle(workbench: &mut Workbench) {
    wait_until(workbench, |workbench| workbench.is_settled());
}

fn act(workbench: &mut Workbench, actions: impl IntoIterator<Item = Action>) {
    for action in actions {
        workbench.perform(action);
        settle(workbench);
    }
}

/// The live cells that the window would show.
pub fn shown(workbench: &Workbench) -> Set {
    shown_states(workbench).into_keys().collect()
}

pub fn shown_states(workbench: &Workbench) -> Map {
    let Some(raster) = &workbench.latest().frame.as_ref().unwrap().raster else { return Map::new() };
    let (Coverage::Bytes(bytes) | Coverage::Embers(bytes) | Coverage::States { states: bytes, .. }, 0) =
        (&raster.coverage, raster.level)
    else {
        panic!("zoom in first")
    };
    let state = |byte: u8| match raster.coverage {
        Coverage::States { .. } => byte,
        Coverage::Embers(_) if palette::TRAIL.has(byte) || byte == palette::DIED => 0,
        _ => byte.min(1),
    };
    let place = |index: i64| {
        (raster.origin.x + index % i64::from(raster.width), raster.origin.y + index / i64::from(raster.width))
    };
    (0..).zip(bytes).filter(|(_, byte)| state(**byte) != 0).map(|(index, &byte)| (place(index), state(byte))).collect()
}

/// As the window reads it, with any markings.
fn rule_and_grid(text: &str) -> RuleAndGrid {
    RuleAndGrid::parse(text, &Lookup { keeps_markings: true, ..Lookup::default() }).unwrap()
}

fn use_rule(text: &str) -> Action {
    Action::UseRule(text.to_owned())
}

/// Whether a message has these words. All the messages are dismissed.
fn was_told(workbench: &mut Workbench, words: &str) -> bool {
    let is_told = workbench.messages.list().iter().any(|message| message.text.contains(words));
    workbench.messages.retain(|_| false);
    is_told
}

fn drag(workbench: &Workbench, tool: Tool, path: &[(i64, i64)]) -> Vec<Action> {
    let pixel = |&(x, y): &(i64, i64)| {
        workbench.viewport.camera.pixel_of(Point::new(x, y)).map(|at| at + workbench.viewport.camera.scale() / 2.0)
    };
    let moves = path[1..].iter().map(|cell| Action::Drag(pixel(cell)));
    [Action::SetTool(tool), Action::Press(pixel(&path[0]))].into_iter().chain(moves).chain([Action::Release]).collect()
}

fn stroke(workbench: &mut Workbench, tool: Tool, path: &[(i64, i64)]) {
    act(workbench, drag(workbench, tool, path));
}

fn stamp(workbench: &mut Workbench, name: &str, at: (i64, i64)) {
    let click = drag(workbench, Tool::Draw, &[at]).split_off(1);
    act(workbench, [vec![Action::Pick(library::find(name).unwrap())], click, vec![Action::Escape]].concat());
}

fn each_engine(test: impl Fn(&mut Workbench)) {
    for (topology, engine) in
        [(TORUS, Cpu), (TORUS, Gpu), (TORUS, Reference), (Topology::Plane, HashLife), (Topology::Plane, Cpu)]
    {
        let mut workbench = open(topology, engine);
        test(&mut workbench);
        assert!(
            workbench.messages.list().iter().all(|message| !message.is_error),
            "{engine}: {:?}",
            workbench.messages
        );
    }
}

const UNDO: Action = Action::Seek(Seek::Undo);
const REDO: Action = Action::Seek(Seek::Redo);

#[test]
fn a_click_toggles_a_cell_and_a_drag_is_one_joined_undoable_line() {
    each_engine(|workbench| {
        stroke(workbench, Tool::Draw, &[(3, -4)]);
        assert_eq!(shown(workbench), Set::from([(3, -4)]));
        stroke(workbench, Tool::Pencil, &[(0, 0), (3, 3), (3, 5)]);
        let both = Set::from([(3, -4), (0, 0), (1, 1), (2, 2), (3, 3), (3, 4), (3, 5)]);
        assert_eq!(shown(workbench), both);
        stroke(workbench, Tool::Draw, &[(3, 5), (3, -9)]);
        assert_eq!(shown(workbench), Set::from([(0, 0), (1, 1), (2, 2)]));
        act(workbench, [UNDO, UNDO]);
        assert_eq!(shown(workbench), Set::from([(3, -4)]));
        act(workbench, [REDO]);
        assert_eq!(shown(workbench), both);
    });
}

#[test]
fn a_click_waits_for_the_gpu_once_before_its_picture_is_ready() {
    let (resources, gpu) = (resources_for(ResourceOptions::default(), Cpu), testing::fresh_gpu());
    resources.set_gpu(Some(gpu.clone()));
    let waits = move || gpu.waits.load(Ordering::Relaxed);
    // The waker runs on the session's thread as each event is sent, and a click's first event is its frame.
    let (counts, count) = (Arc::new(Mutex::new(Vec::new())), waits.clone());
    let its_counts = counts.clone();
    let opening = Opening { close_up: true, ..Opening::new(Start::empty(Rule::LIFE, TORUS), Gpu, None) };
    let mut workbench = opening.open(resources, Arc::new(move || its_counts.lock().unwrap().push(count())));
    workbench.set_screen([256, 256]);
    settle(&mut workbench);
    // The first edit compiles its shader, which may take long enough to be reported.
    stroke(&mut workbench, Tool::Draw, &[(5, 5)]);

    let before = waits();
    act(&mut workbench, [Action::Press([128.5, 128.5]), Action::Release]);
    let at_frame = counts.lock().unwrap().iter().copied().find(|&count| count > before);
    assert_eq!((at_frame, shown(&workbench).len()), (Some(before + 1), 2));
    act(&mut workbench, [UNDO]);
    assert_eq!(shown(&workbench), Set::from([(5, 5)]));
}

#[test]
fn a_drag_keeps_drawing_when_other_edits_come_between_and_when_history_is_trimmed() {
    let mut workbench = open(Topology::bounded(20_000, 8, Edges::Dead).unwrap(), Cpu);
    stroke(&mut workbench, Tool::Draw, &[(-9, 2)]);
    stroke(&mut workbench, Tool::Select, &[(-9, 2), (-8, 3)]);
    let path: Vec<(i64, i64)> = (0..9000).map(|x| (x, 0)).collect();
    let mut actions = drag(&workbench, Tool::Draw, &path);
    actions.insert(5, Action::Selection(SelectionEdit::Clear));
    actions.into_iter().for_each(|action| workbench.perform(action));
    settle(&mut workbench);
    assert_eq!((workbench.status().population, workbench.status().can_undo), (9000, true));
}

#[test]
fn escape_lets_go_of_a_pattern_and_then_deselects_without_waiting_for_the_session() {
    let mut workbench = open(TORUS, Cpu);
    act(&mut workbench, [Action::SelectAll, Action::Pick(library::find("glider").unwrap())]);
    assert!(workbench.selection.area().is_some());
    [Action::Escape, Action::Escape].into_iter().for_each(|action| workbench.perform(action));
    assert!(workbench.selection.held().is_none() && workbench.selection.area().is_none());
}

#[test]
fn a_stroke_is_echoed_at_once_and_until_a_raster_shows_it() {
    let mut workbench = open(TORUS, Cpu);
    workbench.perform(Action::Press([128.5, 128.5]));
    assert_eq!((workbench.pointer.pending_strokes().len(), shown(&workbench).len()), (1, 0));
    settle(&mut workbench);
    assert_eq!((workbench.pointer.pending_strokes().len(), shown(&workbench).len()), (0, 1));
}

#[test]
fn the_soup_brush_seeds_its_square_and_the_eraser_clears_its_own() {
    each_engine(|workbench| {
        (workbench.settings.current.soup_size, workbench.settings.current.density) = (20, 1.0);
        stroke(workbench, Tool::Soup, &[(0, 0)]);
        assert_eq!((workbench.status().population, workbench.status().bounds), (400, Some(Rect::centred(20, 20))));
        stroke(workbench, Tool::Eraser, &[(-15, 0), (15, 0)]);
        assert_eq!(workbench.status().population, 400 - 5 * 20);
    });
}

#[test]
fn zoomed_far_out_a_click_seeds_a_visible_patch_and_the_pencil_still_toggles_one_cell() {
    let mut workbench = open(Topology::bounded(20_000, 20_000, Edges::Dead).unwrap(), Cpu);
    act(&mut workbench, [Action::Fit, Action::SetTool(Tool::Pencil), Action::Press([100.5, 200.5]), Action::Release]);
    assert_eq!(workbench.status().bounds, Some(Rect::cell(workbench.viewport.camera.cell_at([100.5, 200.5]))));
    act(&mut workbench, [UNDO, Action::SetTool(Tool::Draw), Action::Press([130.5, 130.5]), Action::Release]);
    assert!(workbench.status().bounds.unwrap().width as f64 * workbench.viewport.camera.scale() > 40.0);
}

#[test]
fn resizing_keeps_the_cells_and_asks_before_cutting_any_off() {
    let (mut workbench, small) = (open(TORUS, Cpu), Topology::bounded(9, 9, Edges::Dead).unwrap());
    stroke(&mut workbench, Tool::Pencil, &[(0, 0), (9, 0)]);
    act(&mut workbench, [Action::Reshape(Topology::Plane), Action::SetEngine(HashLife), Action::Reshape(small)]);
    assert_eq!(
        (workbench.status().population, &workbench.messages.question),
        (10, &Some(Question::CutOff { topology: small, cells: 5 }))
    );
    act(&mut workbench, [Action::Answer(true)]);
    assert_eq!((workbench.status().population, workbench.status().topology), (5, small));
    act(&mut workbench, [UNDO]);
    assert_eq!((workbench.status().population, workbench.status().topology), (10, Topology::Plane));
}

#[test]
fn failures_are_reported_and_leave_the_board_as_it_was() {
    let (mut workbench, folder) = (open(TORUS, Cpu), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("bad.rle"), "x = 1, y = 1\no?!").unwrap();
    stamp(&mut workbench, "pulsar", (0, 0));
    let before = shown(&workbench);
    assert_eq!(before.len(), 48);
    for (action, cause) in [
        (Action::Open(Source::File(folder.path().join("bad.rle").into())), "bad.rle"),
        (Action::Save(folder.path().join("missing/a.rle").into()), "a.rle"),
        (Action::Paste("Dear Sir".into()), "the clipboard"),
        (Action::SetEngine(HashLife), "plane"),
        (Action::Reshape(Topology::bounded(1 << 30, 1 << 30, Edges::Wrap).unwrap()), "budget"),
    ] {
        workbench.messages.retain(|_| false);
        act(&mut workbench, [action.clone(), Action::Answer(true)]);
        let message = &workbench.messages.list()[0];
        assert!(message.is_error && message.text.contains(cause) && !message.text.contains("--"), "{message:?}");
        assert_eq!(shown(&workbench), before, "{action:?}");
    }
}

#[test]
fn history_shares_the_budget_with_the_board() {
    const BUDGET: u64 = 3 << 20;
    let (options, topology) =
        (ResourceOptions { memory: Some(BUDGET), ..Default::default() }, Topology::bounded(2048, 2048, Edges::Wrap));
    let mut workbench = open_with(options, topology.unwrap(), Cpu, None);
    let board = Cpu.maker().bytes_for(Rect::centred(2048, 2048)) as u64;
    act(&mut workbench, [Action::Randomise, Action::SelectAll]);
    let mut populations = Vec::new();
    for _ in 0..12 {
        populations.push(workbench.status().population);
        act(&mut workbench, [Action::Selection(SelectionEdit::Randomise)]);
        assert!(
            (1..=BUDGET - board).contains(&workbench.status().history_bytes) && workbench.messages.list().is_empty()
        );
    }
    act(&mut workbench, [UNDO]);
    assert_eq!(Some(workbench.status().population), populations.pop());
}

#[test]
fn a_long_replay_can_be_cancelled() {
    let mut workbench = open(TORUS, Cpu);
    stamp(&mut workbench, "glider", (0, 0));
    workbench.perform(Action::Seek(Seek::Generation(1 << 60)));
    wait_until(&mut workbench, |workbench| workbench.latest().busy.is_some());
    act(&mut workbench, [Action::Escape]);
    assert!(
        workbench.status().generation > 0 && workbench.status().population == 5 && workbench.messages.list().is_empty()
    );
}

#[test]
fn a_lost_device_is_recovered_from_on_a_new_one_or_on_the_cpu() {
    for is_replaced in [true, false] {
        let (resources, doomed) = (resources_for(ResourceOptions::default(), Cpu), testing::fresh_gpu());
        let (mut workbench, mut twin) = (open_on(resources.clone(), TORUS, Cpu, None), open(TORUS, Reference));
        resources.set_gpu(Some(doomed.clone()));
        act(&mut workbench, [Action::SetEngine(Gpu)]);
        for workbench in [&mut workbench, &mut twin] {
            stamp(workbench, "r-pentomino", (0, 0));
            act(workbench, [Action::Seek(Seek::Generation(70))]);
        }
        doomed.device.destroy();
        if is_replaced {
            resources.set_gpu(Some(testing::fresh_gpu()));
        }
        for workbench in [&mut workbench, &mut twin] {
            stroke(workbench, Tool::Pencil, &[(-20, 3), (20, 3)]);
            act(workbench, [Action::Step]);
        }
        assert_eq!((shown(&workbench), workbench.status().engine), (shown(&twin), if is_replaced { Gpu } else { Cpu }));
        assert!(workbench.messages.list()[0].text.contains("The GPU failed"));
    }
}

#[test]
fn settings_of_version_1_open_and_damaged_ones_fall_back_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let open = || open_with(ResourceOptions::default(), TORUS, Cpu, Some(folder.path()));
    std::fs::write(folder.path().join("settings.json"), include_str!("../../../tests/fixtures/settings-1.json"))
        .unwrap();
    let first = open().settings.current.clone();
    assert_eq!(
        (first.theme, first.speed, first.density, first.recent_files.len()),
        (Theme::Fates, Speed::Paced(7), 0.25, 1)
    );
    assert_eq!(open().settings.current, first);
    std::fs::write(folder.path().join("settings.json"), r#"{"version": 1, "theme": "classic"}"#).unwrap();
    assert_eq!((open().settings.current.theme, Settings::default().theme), (Theme::Classic, Theme::Activity));
    std::fs::write(folder.path().join("settings.json"), "{\"theme\": 7").unwrap();
    let workbench = open();
    assert!(workbench.settings.current == Settings::default() && workbench.messages.list()[0].text.contains("damaged"));

    let later = r#"{"version": 2, "theme": "sepia"}"#;
    std::fs::write(folder.path().join("settings.json"), later).unwrap();
    open().settings.current.pencil_size = 7;
    assert_eq!(std::fs::read_to_string(folder.path().join("settings.json")).unwrap(), later);
}
