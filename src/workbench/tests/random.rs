//! Random actions, against a model that keeps every state whole and steps it naively.

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use super::*;
use crate::testing::seeded;

type Cell = (i64, i64);

#[derive(Clone, Debug)]
enum Move {
    Click(Cell),
    Erase(Cell),
    Invert(Cell, Cell),
    Turn(Cell, i64, Transform),
    Soup(Cell),
    Run(u8),
    Undo,
    Redo,
    Rewind(u8),
    Rule(bool),
    Clear,
    Engine(EngineKind),
}

fn moves() -> impl Strategy<Value = Move> {
    let cell = || (-24..24i64, -20..20i64);
    let transforms =
        [Transform::Clockwise, Transform::Anticlockwise, Transform::FlipLeftRight, Transform::FlipTopBottom];
    prop_oneof![
        4 => cell().prop_map(Move::Click),
        1 => cell().prop_map(Move::Erase),
        2 => (cell(), cell()).prop_map(|(a, b)| Move::Invert(a, b)),
        2 => ((-24..4i64, -20..0i64), 1..20i64, prop::sample::select(transforms.to_vec())).prop_map(|(at, side, turn)| Move::Turn(at, side, turn)),
        2 => cell().prop_map(Move::Soup),
        4 => prop_oneof![8 => 1..4u8, 1 => 1..40u8].prop_map(Move::Run),
        4 => Just(Move::Undo),
        3 => Just(Move::Redo),
        2 => (1..9u8).prop_map(Move::Rewind),
        1 => any::<bool>().prop_map(Move::Rule),
        1 => Just(Move::Clear),
        1 => prop::sample::select(vec![Cpu, Cpu, Cpu, Reference, Gpu]).prop_map(Move::Engine),
    ]
}

#[derive(Clone, Default)]
struct State {
    cells: Set,
    generation: u128,
    is_highlife: bool,
    /// Whether it came from the state before by running, or by clearing.
    ran: bool,
    cleared: bool,
}

impl State {
    fn next(&self) -> Self {
        let mut counts = [[0u8; 48]; 40];
        for (x, y) in &self.cells {
            (0..9).filter(|&i| i != 4).for_each(|i| {
                counts[(y + 20 + i / 3 - 1).rem_euclid(40) as usize][(x + 24 + i % 3 - 1).rem_euclid(48) as usize] += 1
            });
        }
        let lives = |cell: &Cell| match counts[(cell.1 + 20) as usize][(cell.0 + 24) as usize] {
            2 => self.cells.contains(cell),
            6 => self.is_highlife && !self.cells.contains(cell),
            count => count == 3,
        };
        let cells = (-24..24).flat_map(|x| (-20..20).map(move |y| (x, y))).filter(lives).collect();
        Self { cells, generation: self.generation + 1, ran: true, cleared: false, ..*self }
    }
}

/// A state for every generation and every edit.
struct Model {
    states: Vec<State>,
    now: usize,
}

impl Model {
    fn edit(&mut self, change: impl FnOnce(&mut State)) {
        let mut state = State { ran: false, cleared: false, ..self.states[self.now].clone() };
        change(&mut state);
        self.states.truncate(self.now + 1);
        self.states.push(state);
        self.now += 1;
    }

    fn step(&mut self) {
        if !self.states.get(self.now + 1).is_some_and(|next| next.ran) {
            self.states.truncate(self.now + 1);
            self.states.push(self.states[self.now].next());
        }
        self.now += 1;
    }

    fn play(&mut self, workbench: &mut Workbench, chosen: Move) {
        let toggle = |cells: &mut Set, cell: Cell| _ = cells.remove(&cell) || cells.insert(cell);
        let select = |workbench: &Workbench, a: Cell, b: Cell, then: Action| {
            [vec![Action::Deselect], drag(workbench, Tool::Select, &[a, b]), vec![then]].concat()
        };
        let actions = match chosen {
            Move::Click(cell) => {
                self.edit(|state| toggle(&mut state.cells, cell));
                drag(workbench, Tool::Draw, &[cell])
            }
            Move::Erase(at) => {
                self.edit(|state| state.cells.retain(|(x, y)| (x - at.0).abs() > 2 || (y - at.1).abs() > 2));
                drag(workbench, Tool::Eraser, &[at])
            }
            Move::Invert(a, b) => {
                let cells =
                    (a.0.min(b.0)..=a.0.max(b.0)).flat_map(|x| (a.1.min(b.1)..=a.1.max(b.1)).map(move |y| (x, y)));
                self.edit(|state| cells.for_each(|cell| toggle(&mut state.cells, cell)));
                select(workbench, a, b, Action::Selection(SelectionEdit::Invert))
            }
            Move::Turn((left, top), last, transform) => {
                let turn = |&(x, y): &Cell| match (x - left, y - top, transform) {
                    (dx, dy, _) if dx.min(dy) < 0 || dx.max(dy) > last => (x, y),
                    (dx, dy, Transform::Clockwise) => (left + last - dy, top + dx),
                    (dx, dy, Transform::Anticlockwise) => (left + dy, top + last - dx),
                    (dx, _, Transform::FlipLeftRight) => (left + last - dx, y),
                    (_, dy, Transform::FlipTopBottom) => (x, top + last - dy),
                };
                self.edit(|state| state.cells = state.cells.iter().map(turn).collect());
                select(workbench, (left, top), (left + last, top + last), Action::Transform(transform))
            }
            Move::Soup(at) => {
                // The seed is fresh, so the model takes the cells as they come, and holds history to them.
                stroke(workbench, Tool::Soup, &[at]);
                assert!(shown(workbench) != self.states[self.now].cells, "the soup at {at:?} changed nothing");
                return self.edit(|state| state.cells = shown(workbench));
            }
            Move::Run(generations) => {
                (0..generations).for_each(|_| self.step());
                vec![Action::Step; generations.into()]
            }
            Move::Undo => {
                self.now = if self.states[self.now].ran {
                    self.states[..self.now].iter().rposition(|state| !state.ran).unwrap()
                } else {
                    self.now.saturating_sub(1)
                };
                vec![UNDO]
            }
            Move::Redo => {
                let run = self.states[self.now + 1..].iter().take_while(|state| state.ran).count();
                self.now = (self.now + run.max(1)).min(self.states.len() - 1);
                vec![REDO]
            }
            Move::Rewind(by) => {
                let target = self.states[self.now].generation.saturating_sub(by.into());
                self.now = self.states[..=self.now].iter().rposition(|state| state.generation == target).unwrap();
                vec![Action::Seek(Seek::Generation(target))]
            }
            Move::Rule(is_highlife) => {
                self.edit(|state| state.is_highlife = is_highlife);
                vec![Action::SetRule(if is_highlife { "HighLife" } else { "Life" }.parse().unwrap())]
            }
            Move::Clear => {
                self.edit(|state| *state = State { is_highlife: state.is_highlife, cleared: true, ..State::default() });
                vec![Action::Clear]
            }
            Move::Engine(engine) => vec![Action::SetEngine(engine)],
        };
        actions.into_iter().for_each(|action| workbench.perform(action));
        settle(workbench);
        let state = &self.states[self.now];
        assert!(
            (workbench.status().generation, &shown(workbench)) == (state.generation, &state.cells),
            "wrong board after {chosen:?}"
        );
        assert_eq!(workbench.status().rule != Rule::LIFE, state.is_highlife, "after {chosen:?}");
        assert!(!matches!(chosen, Move::Engine(engine) if engine != workbench.status().engine), "after {chosen:?}");
        assert!(workbench.messages.list().is_empty(), "{:?}", workbench.messages);
    }
}

fn begin() -> (Model, Workbench) {
    (Model { states: vec![State::default()], now: 0 }, open(TORUS, Gpu))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_sequence_of_edits_steps_undos_and_rewinds_ends_on_the_right_board(script in prop::collection::vec(moves(), 1..60)) {
        let (mut model, mut workbench) = begin();
        script.into_iter().for_each(|chosen| model.play(&mut workbench, chosen));
    }
}

/// Each move is one action or several.
#[test]
fn a_soak_of_100_000_moves_stays_right_and_keeps_its_history_bounded() {
    let ((mut model, mut workbench), mut runner, moves) = (begin(), TestRunner::new(seeded(1)), moves());
    let mut most_history = 0;
    for _ in 0..std::env::var("TERALIFE_SOAK_MOVES").map_or(100_000, |moves| moves.parse().unwrap()) {
        // The GPU takes a millisecond a move, and the test above gives it its share.
        let chosen = moves.new_tree(&mut runner).unwrap().current();
        model.play(&mut workbench, if matches!(chosen, Move::Engine(Gpu)) { Move::Engine(Cpu) } else { chosen });
        most_history = most_history.max(workbench.status().history_bytes);
        if let Some(cleared) =
            (model.now > 4000).then(|| model.states[..2000].iter().rposition(|state| state.cleared)).flatten()
        {
            model.states.drain(..cleared);
            model.now -= cleared;
        }
    }
    assert!((1..8 << 20).contains(&most_history), "history grew to {most_history} bytes");
}
