//! Seeded random actions, with the board compared to the model's after each.

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use super::model::{Cell, Model, Origin, State};
use super::*;
use crate::remote::tests::{FarMachine, request};
use crate::session::protocol::PasteMode;
use crate::testing::seeded;

#[derive(Clone, Debug)]
enum Move {
    Click(Cell),
    /// Chooses a state, counting round those that the rule has.
    Choose(u8),
    /// Draws a row of cells with the pencil, from one cell and this many further.
    Row(Cell, i64),
    Fill(Cell, Cell),
    /// Copies a rectangle by its corner and size, and stamps it with its middle on a cell.
    Paste(Cell, Cell, Cell, PasteMode),
    Reshape(&'static str),
    Erase(Cell),
    Soup(Cell),
    /// One finger lands and slides, and then a second finger joins it.
    Pinch(Tool, Cell, Cell),
    Invert(Cell, Cell),
    /// Selects a rectangle by its corner and size, and then moves or turns it several times.
    Carry(Cell, Cell, Vec<Motion>),
    Step(u8),
    /// Runs for at least this many generations, and pauses.
    Run(u8),
    Back(u8),
    GoTo(i8),
    Reset,
    Undo,
    Redo,
    Rule(&'static str),
    Clear,
    Engine(EngineKind),
    Save(&'static str),
    Open(&'static str),
    /// Whether the program is killed, or has time to end.
    Restart(bool),
}

/// Moves that stay within one session, and touch no file.
fn moves() -> impl Strategy<Value = Move> {
    let cell = || (-24..24i64, -20..20i64);
    let turns =
        vec![Transform::Clockwise, Transform::Anticlockwise, Transform::FlipLeftRight, Transform::FlipTopBottom];
    let motion = prop_oneof![
        prop::sample::select(turns).prop_map(Motion::Turn),
        (1..4i64, -3..4i64).prop_map(|(x, y)| Motion::Shift(Point::new(x, y))),
    ];
    let carry = ((-12..2i64, -8..0i64), (2..10i64, 1..8i64), prop::collection::vec(motion, 1..4));
    let tool = prop::sample::select(vec![Tool::Draw, Tool::Pencil, Tool::Eraser, Tool::Soup, Tool::Select]);
    prop_oneof![
        4 => cell().prop_map(Move::Click),
        1 => cell().prop_map(Move::Erase),
        2 => cell().prop_map(Move::Soup),
        1 => (tool, cell(), cell()).prop_map(|(tool, from, to)| Move::Pinch(tool, from, to)),
        2 => (cell(), cell()).prop_map(|(a, b)| Move::Invert(a, b)),
        2 => carry.prop_map(|(corner, size, motions)| Move::Carry(corner, size, motions)),
        6 => prop_oneof![8 => 1..4u8, 1 => 1..40u8].prop_map(Move::Step),
        4 => (1..6u8).prop_map(Move::Back),
        4 => (-12..12i8).prop_map(Move::GoTo),
        1 => Just(Move::Reset),
        5 => Just(Move::Undo),
        4 => Just(Move::Redo),
        1 => prop::sample::select(vec!["Life", "HighLife"]).prop_map(Move::Rule),
        1 => Just(Move::Clear),
        1 => prop::sample::select(vec![Cpu, Cpu, Cpu, Reference, Gpu]).prop_map(Move::Engine),
    ]
}

fn all_moves() -> impl Strategy<Value = Move> {
    let file = || prop::sample::select(vec!["a.rle", "b.mc", "c.pbm.gz"]);
    prop_oneof![
        30 => moves(),
        3 => (1..20u8).prop_map(Move::Run),
        2 => file().prop_map(Move::Save),
        2 => file().prop_map(Move::Open),
        2 => any::<bool>().prop_map(Move::Restart),
    ]
}

fn moves_with_states_and_grids() -> impl Strategy<Value = Move> {
    let (cell, inner) = (|| (-24..24i64, -20..20i64), || (-10..2i64, -8..0i64));
    let rules = vec![
        "Life",
        "Star Wars",
        "LifeHistory",
        "WireWorld",
        "23/3/256",
        "R2,C4,M1,S5..9,B4..6,NM",
        "R2,C0,M0,S5..9,B5..6,NM",
    ];
    let grids = vec!["T48,40", "P48,40", "T48+5,40", "K48*,40", "K48,40*+1", "C48,40"];
    let modes = prop::sample::select(vec![PasteMode::Or, PasteMode::Copy, PasteMode::Xor, PasteMode::And]);
    prop_oneof![
        20 => all_moves(),
        3 => any::<u8>().prop_map(Move::Choose),
        3 => (inner(), 1..20i64).prop_map(|(from, more)| Move::Row(from, more)),
        1 => (cell(), cell()).prop_map(|(a, b)| Move::Fill(a, b)),
        2 => (inner(), (2..10i64, 2..8i64), inner(), modes).prop_map(|(corner, size, at, mode)| Move::Paste(corner, size, at, mode)),
        3 => prop::sample::select(rules).prop_map(Move::Rule),
        1 => prop::sample::select(grids).prop_map(Move::Reshape),
    ]
}

struct Evening {
    workbench: Workbench,
    model: Model,
    /// The program's data folder, if it has one, and the user's files with the state that each should hold.
    data: Option<tempfile::TempDir>,
    documents: tempfile::TempDir,
    saved: std::collections::HashMap<&'static str, State>,
    /// With this, the session is at the far end of a pair of pipes.
    far: Option<FarMachine>,
}

fn put(cells: &mut Map, cell: Cell, state: u8) {
    _ = if state == 0 { cells.remove(&cell) } else { cells.insert(cell, state) };
}

/// What a click in a state makes of a cell.
fn toggled(cells: &Map, cell: Cell, state: u8) -> u8 {
    if cells.get(&cell) == Some(&state) { 0 } else { state }
}

fn between(a: Cell, b: Cell) -> impl Iterator<Item = Cell> {
    (a.0.min(b.0)..=a.0.max(b.0)).flat_map(move |x| (a.1.min(b.1)..=a.1.max(b.1)).map(move |y| (x, y)))
}

/// Where a cell of `area` lands. It is written apart from `Transform::point`, to check that.
fn moved((x, y): Cell, area: Rect, motion: Motion) -> Cell {
    let (dx, dy, width, height) = (x - area.x, y - area.y, area.width as i64, area.height as i64);
    let (left, top) = (area.x + (width - height) / 2, area.y - (width - height) / 2);
    match motion {
        Motion::Shift(by) => (x + by.x, y + by.y),
        Motion::Turn(Transform::Clockwise) => (left + height - 1 - dy, top + dx),
        Motion::Turn(Transform::Anticlockwise) => (left + dy, top + width - 1 - dx),
        Motion::Turn(Transform::FlipLeftRight) => (area.x + width - 1 - dx, y),
        Motion::Turn(Transform::FlipTopBottom) => (x, area.y + height - 1 - dy),
    }
}

impl Evening {
    fn open(far: Option<&FarMachine>, data: Option<&Path>) -> Workbench {
        match far {
            Some(machine) => remote::open_far(machine, request(48, 40, Cpu), data),
            None => open_with(ResourceOptions::default(), TORUS, Gpu, data),
        }
    }

    fn begin(has_data_folder: bool, far: Option<FarMachine>) -> Self {
        let (data, documents) = (has_data_folder.then(|| tempfile::tempdir().unwrap()), tempfile::tempdir().unwrap());
        let workbench = Self::open(far.as_ref(), data.as_ref().map(|data| data.path()));
        let mut evening = Self {
            workbench,
            model: Model::new(State::empty(Rule::LIFE, TORUS)),
            data,
            documents,
            saved: [].into(),
            far,
        };
        evening.workbench.viewport.wants_populations = true;
        evening.play(Move::Click((0, 0)));
        evening
    }

    /// Performs the actions without a pause between them, and then compares all that history shows.
    fn check(&mut self, actions: impl IntoIterator<Item = Action>) {
        let Self { workbench, model, .. } = self;
        actions.into_iter().for_each(|action| workbench.perform(action));
        settle(workbench);
        let Status { generation, rule, topology, timeline, .. } = *workbench.status();
        assert_eq!(
            (&State { cells: shown_states(workbench), generation, rule, topology }, timeline),
            (model.state(), model.span())
        );
        for &(generation, population) in &workbench.latest().populations {
            assert_eq!(Some(population), model.population_at(generation), "the graph at generation {generation}");
        }
        assert!(workbench.messages.list().iter().all(|message| !message.is_error), "{:?}", workbench.messages);
    }

    fn edit(&mut self, actions: Vec<Action>, change: impl FnOnce(&mut State)) {
        self.model.change(Origin::Edit, change);
        self.check(actions);
    }

    fn selecting(&self, a: Cell, b: Cell) -> Vec<Action> {
        [vec![Action::Deselect], drag(&self.workbench, Tool::Select, &[a, b])].concat()
    }

    fn play(&mut self, chosen: Move) {
        let State { generation, rule, topology, .. } = *self.model.state();
        let pen = self.workbench.pointer.state();
        match chosen {
            Move::Click(at) => self.play(Move::Row(at, 0)),
            Move::Choose(state) => self.check([Action::SetState((u16::from(state) % rule.states()) as u8)]),
            Move::Row((x, y), more) => {
                let (to, drawn) = ((x + more, y), toggled(&self.model.state().cells, (x, y), pen));
                self.edit(drag(&self.workbench, Tool::Draw, &[(x, y), to]), |state| {
                    between((x, y), to).for_each(|cell| put(&mut state.cells, cell, drawn))
                })
            }
            Move::Fill(a, b) => {
                let actions = [self.selecting(a, b), vec![Action::Selection(SelectionEdit::Fill)]].concat();
                self.edit(actions, |state| between(a, b).for_each(|cell| put(&mut state.cells, cell, pen)));
            }
            Move::Paste((x, y), (width, height), at, mode) => {
                self.paste((x, y), (x + width - 1, y + height - 1), at, mode)
            }
            Move::Reshape(grid) => {
                let topology = rule_and_grid(&format!("Life:{grid}")).grid.unwrap();
                if rule.check(topology).is_ok() {
                    self.edit(vec![Action::Reshape(topology)], |state| state.topology = topology);
                }
            }
            Move::Erase(at) => self.edit(drag(&self.workbench, Tool::Eraser, &[at]), |state| {
                state.cells.retain(|(x, y), _| (x - at.0).abs() > 2 || (y - at.1).abs() > 2)
            }),
            Move::Soup(at) => {
                // The seed is fresh, so the model takes the cells as they come, and holds history to them.
                stroke(&mut self.workbench, Tool::Soup, &[at]);
                let cells = shown_states(&self.workbench);
                assert!(cells != self.model.state().cells, "the soup at {at:?} changed nothing");
                self.edit(Vec::new(), |state| state.cells = cells);
            }
            Move::Pinch(tool, from, to) => {
                self.check(drag(&self.workbench, tool, &[from, to]).into_iter().map(|action| match action {
                    Action::Press(pixel) => Action::Touch(pixel),
                    Action::Release => Action::AbandonDrag,
                    other => other,
                }))
            }
            Move::Invert(a, b) => {
                let actions = [self.selecting(a, b), vec![Action::Selection(SelectionEdit::Invert)]].concat();
                self.edit(actions, |state| {
                    for cell in between(a, b) {
                        let was_dead = !state.cells.contains_key(&cell);
                        put(&mut state.cells, cell, was_dead.into());
                    }
                });
            }
            Move::Carry((x, y), (width, height), motions) => {
                self.check(self.selecting((x, y), (x + width - 1, y + height - 1)));
                self.carry(motions);
            }
            Move::Step(steps) => self.go_to(generation + u128::from(steps), vec![Action::Step; steps.into()]),
            Move::Run(least) => {
                act(&mut self.workbench, [Action::SetSpeed(Speed::Paced(9)), Action::ToggleRun]);
                wait_until(&mut self.workbench, |workbench| {
                    workbench.status().generation >= generation + u128::from(least)
                });
                act(&mut self.workbench, [Action::ToggleRun]);
                self.go_to(self.workbench.status().generation, Vec::new());
            }
            Move::Back(steps) => {
                self.go_to(generation.saturating_sub(steps.into()), vec![Action::Seek(Seek::Back); steps.into()])
            }
            Move::GoTo(by) => {
                let target = generation.saturating_add_signed(by.into());
                self.go_to(target, vec![Action::Seek(Seek::Generation(target))]);
            }
            Move::Reset => self.go_to(0, vec![Action::Seek(Seek::Reset)]),
            Move::Undo => {
                self.model.undo();
                self.check([UNDO]);
            }
            Move::Redo => {
                self.model.redo();
                self.check([REDO]);
            }
            Move::Rule(text) => {
                let rule = rule_and_grid(text).rule;
                if rule.check(topology).is_ok() {
                    self.edit(vec![Action::SetRule(rule)], |state| state.set_rule(rule));
                }
            }
            Move::Clear => {
                self.model.change(Origin::Start, |state| *state = State::empty(rule, topology));
                self.check([Action::Clear]);
            }
            Move::Engine(engine) => {
                self.check([Action::SetEngine(engine)]);
                assert_eq!(self.workbench.status().engine, engine);
            }
            Move::Save("c.pbm.gz") if rule.states() > 2 => self.play(Move::Save("b.mc")),
            Move::Save(name) => {
                self.saved.insert(name, self.model.state().clone());
                self.check([Action::Save(self.documents.path().join(name).into())]);
                assert_eq!(self.workbench.status().has_unsaved_work, self.model.has_later_edits());
            }
            Move::Open(name) => {
                let Some(saved) = self.saved.get(name) else { return self.play(Move::Save(name)) };
                self.model.change(Origin::Start, |state| *state = saved.clone());
                self.check([Action::Open(Source::File(self.documents.path().join(name).into())), Action::Answer(true)]);
            }
            Move::Restart(is_killed) => self.restart(is_killed),
        }
    }

    fn go_to(&mut self, generation: u128, actions: Vec<Action>) {
        self.model.go_to(generation);
        self.check(actions);
    }

    /// Through the clipboard's text.
    fn paste(&mut self, a: Cell, b: Cell, at: Cell, mode: PasteMode) {
        let copied: Map =
            between(a, b).filter_map(|cell| Some((cell, *self.model.state().cells.get(&cell)?))).collect();
        let Some(bounds) = copied.keys().map(|&(x, y)| Rect::cell(Point::new(x, y))).reduce(Rect::union) else {
            return;
        };
        self.check([self.selecting(a, b), vec![Action::Copy]].concat());
        let (text, by) = (self.workbench.for_window.copied.take().unwrap(), Point::new(at.0, at.1) - bounds.middle());
        let click = drag(&self.workbench, Tool::Draw, &[at]).split_off(1);
        let actions = [vec![Action::Paste(text), Action::SetPasteMode(mode)], click, vec![Action::SetTool(Tool::Draw)]];
        self.edit(actions.concat(), |state| {
            for (x, y) in between((bounds.x, bounds.y), (bounds.right() - 1, bounds.bottom() - 1)) {
                let cell = (x + by.x, y + by.y);
                let [new, old] = [copied.get(&(x, y)), state.cells.get(&cell)].map(|state| state.copied().unwrap_or(0));
                let result = match mode {
                    PasteMode::Or | PasteMode::Xor if new == 0 => old,
                    PasteMode::Or | PasteMode::Copy => new,
                    PasteMode::Xor => new * u8::from(new != old),
                    PasteMode::And => new * u8::from(new == old),
                };
                put(&mut state.cells, cell, result);
            }
        });
    }

    /// However often the selection moves, the board is the cells that were outside it, plus those that were in it.
    fn carry(&mut self, motions: Vec<Motion>) {
        let area = self.workbench.selection.area().unwrap();
        let (mut carried, others): (Map, Map) =
            self.model.state().cells.clone().into_iter().partition(|&((x, y), _)| area.contains(Point::new(x, y)));
        for motion in motions {
            let area = self.workbench.selection.area().unwrap();
            carried = carried.iter().map(|(&cell, &state)| (moved(cell, area, motion), state)).collect();
            let actions = match motion {
                Motion::Turn(turn) => vec![Action::Transform(turn)],
                Motion::Shift(by) => {
                    drag(&self.workbench, Tool::Select, &[(area.x, area.y), (area.x + by.x, area.y + by.y)])
                }
            };
            self.edit(actions, |state| state.cells = others.clone().into_iter().chain(carried.clone()).collect());
        }
    }

    /// A kill waits for the autosave, and leaves the files just as they are then.
    fn restart(&mut self, is_killed: bool) {
        let old = self.data.take().unwrap();
        let data = if is_killed {
            wait_until(&mut self.workbench, |workbench| workbench.status().is_autosaved);
            restart::as_if_killed(old.path())
        } else {
            drop(std::mem::replace(&mut self.workbench, open(TORUS, Cpu)));
            self.far.iter().for_each(FarMachine::await_ends);
            old
        };
        let had_unsaved_work = is_killed.then(|| self.workbench.status().has_unsaved_work);
        self.workbench = Self::open(self.far.as_ref(), Some(data.path()));
        (self.workbench.viewport.wants_populations, self.data) = (true, Some(data));
        assert_eq!(self.workbench.messages.question, Some(Question::Restore));
        act(&mut self.workbench, [Action::Answer(true)]);
        // Edits that lay ahead of the board are gone, which the user must be told.
        let is_told =
            self.workbench.messages.list().iter().any(|message| message.text.contains("at later generations"));
        assert_eq!(is_told, self.model.has_later_edits());
        self.workbench.messages.retain(|message| !message.text.contains("at later generations"));
        assert!(had_unsaved_work.is_none_or(|had| had == self.workbench.status().has_unsaved_work));

        // The autosave may be of an earlier generation, from which the board has just been run to the last one.
        let (last, now) = (self.model.state().clone(), self.workbench.status().generation);
        assert_eq!((shown_states(&self.workbench), now), (last.cells, last.generation));
        self.model.go_to(self.workbench.status().timeline.0);
        let restored = self.model.state().clone();
        self.model = Model::new(restored);
        self.go_to(now, Vec::new());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_evening_of_edits_runs_undos_files_and_restarts_keeps_the_models_board(script in prop::collection::vec(all_moves(), 1..120)) {
        let mut evening = Evening::begin(true, None);
        script.into_iter().for_each(|chosen| evening.play(chosen));
    }

    /// The seed gives it the same scripts.
    #[test]
    fn so_does_the_same_evening_through_a_pipe(script in prop::collection::vec(all_moves(), 1..120)) {
        let mut evening = Evening::begin(true, Some(FarMachine::default()));
        script.into_iter().for_each(|chosen| evening.play(chosen));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn so_does_any_evening_with_more_states_and_other_grids_by_either_link(script in prop::collection::vec(moves_with_states_and_grids(), 1..100)) {
        for far in [None, Some(FarMachine::default())] {
            let mut evening = Evening::begin(true, far);
            evening.play(Move::Engine(Cpu));
            script.iter().for_each(|chosen| evening.play(chosen.clone()));
        }
    }
}

/// Each move is one action or several.
#[test]
fn a_soak_of_100_000_moves_stays_right_and_keeps_its_history_bounded() {
    let (mut evening, mut runner, moves) = (Evening::begin(false, None), TestRunner::new(seeded(1)), moves());
    let mut most_history = 0;
    for _ in 0..std::env::var("TERALIFE_SOAK_MOVES").map_or(100_000, |moves| moves.parse().unwrap()) {
        // The GPU takes a millisecond a move, and the test above gives it its share.
        let chosen = moves.new_tree(&mut runner).unwrap().current();
        evening.play(if matches!(chosen, Move::Engine(Gpu)) { Move::Engine(Cpu) } else { chosen });
        most_history = most_history.max(evening.workbench.status().history_bytes);
        evening.model.forget_old_states();
    }
    assert!((1..8 << 20).contains(&most_history), "history grew to {most_history} bytes");
}
