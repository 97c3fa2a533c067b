//! The one table behind the keys, the buttons' tooltips and the help screen. The keys are Golly's where it has them.

use egui::{Event, Key, KeyboardShortcut, Modifiers, os::OperatingSystem};

use super::intent::{Intent, Tab};
use crate::platform::{self, FileJob};
use crate::session::protocol::{Seek, Speed};
use crate::workbench::{Action, SelectionEdit, Tool};
use crate::world::{Point, Transform};

/// Left, right, up and down.
pub const DIRECTIONS: [Point; 4] = [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)];

#[rustfmt::skip]
const DIGITS: [(Key, &str); 10] = [
    (Key::Num0, "Draw in state 0"), (Key::Num1, "Draw in state 1"), (Key::Num2, "Draw in state 2"), (Key::Num3, "Draw in state 3"),
    (Key::Num4, "Draw in state 4"), (Key::Num5, "Draw in state 5"), (Key::Num6, "Draw in state 6"), (Key::Num7, "Draw in state 7"),
    (Key::Num8, "Draw in state 8"), (Key::Num9, "Draw in state 9"),
];

pub struct Binding {
    pub group: &'static str,
    pub label: &'static str,
    pub keys: Vec<KeyboardShortcut>,
    pub intent: Intent,
}

pub fn table() -> &'static [Binding] {
    static TABLE: std::sync::LazyLock<Vec<Binding>> = std::sync::LazyLock::new(build);
    &TABLE
}

#[rustfmt::skip]
fn build() -> Vec<Binding> {
    use Action as A;
    let [left, right, up, down] = DIRECTIONS;
    let key = |key| KeyboardShortcut::new(Modifiers::NONE, key);
    let shift = |key| KeyboardShortcut::new(Modifiers::SHIFT, key);
    let ctrl = |key| KeyboardShortcut::new(Modifiers::COMMAND, key);
    let ctrl_shift = |key| KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key);
    let mut rows: Vec<(&str, &str, Vec<KeyboardShortcut>, Intent)> = vec![
        ("Time", "Run or pause", vec![key(Key::Enter)], A::ToggleRun.into()),
        ("Time", "Next generation", vec![key(Key::Space)], A::Step.into()),
        ("Time", "Next step", vec![key(Key::Tab)], A::LongStep.into()),
        ("Time", "Previous generation", vec![key(Key::Backspace), shift(Key::Space)], A::Seek(Seek::Back).into()),
        ("Time", "Faster", vec![key(Key::Plus), key(Key::Equals)], A::Faster.into()),
        ("Time", "Slower", vec![key(Key::Minus)], A::Slower.into()),
        ("Time", "Keep speeding up", vec![key(Key::H)], A::SetSpeed(Speed::Accelerating).into()),
        ("Time", "Reset to the start", vec![ctrl(Key::R), key(Key::Home)], A::Seek(Seek::Reset).into()),
        ("Time", "Stop, or let go", vec![key(Key::Escape)], A::Escape.into()),
        ("Edit", "Undo", vec![ctrl(Key::Z), key(Key::Z)], A::Seek(Seek::Undo).into()),
        ("Edit", "Redo", vec![ctrl_shift(Key::Z), shift(Key::Z), ctrl(Key::Y)], A::Seek(Seek::Redo).into()),
        ("Edit", "Randomise the board", vec![key(Key::R)], A::Randomise.into()),
        ("Edit", "Clear the board", vec![ctrl(Key::N)], A::Clear.into()),
        ("Tools", "Draw: toggles cells close up, and seeds soup from afar", vec![key(Key::F2), key(Key::D)], A::SetTool(Tool::Draw).into()),
        ("Tools", "Pencil", vec![key(Key::P)], A::SetTool(Tool::Pencil).into()),
        ("Tools", "Eraser", vec![key(Key::E)], A::SetTool(Tool::Eraser).into()),
        ("Tools", "Soup brush", vec![key(Key::B)], A::SetTool(Tool::Soup).into()),
        ("Tools", "Select", vec![key(Key::F4), key(Key::S)], A::SetTool(Tool::Select).into()),
        ("Tools", "Hand: drag to pan", vec![key(Key::F5), key(Key::G)], A::SetTool(Tool::Hand).into()),
        ("States", "Pick a state from the board", vec![key(Key::F3), shift(Key::P)], A::SetTool(Tool::Picker).into()),
        ("States", "Previous state", vec![key(Key::Semicolon)], A::ShiftState(-1).into()),
        ("States", "Next state", vec![key(Key::Quote)], A::ShiftState(1).into()),
        ("Selection", "Select all", vec![ctrl(Key::A), key(Key::A)], A::SelectAll.into()),
        ("Selection", "Deselect", vec![ctrl(Key::K), key(Key::K)], A::Deselect.into()),
        ("Selection", "Cut", vec![ctrl(Key::X)], A::Cut.into()),
        ("Selection", "Copy as RLE", vec![ctrl(Key::C)], A::Copy.into()),
        ("Selection", "Paste", vec![ctrl(Key::V)], Intent::Paste),
        ("Selection", "Clear the selection", vec![key(Key::Delete)], A::Selection(SelectionEdit::Clear).into()),
        ("Selection", "Fill the selection in the chosen state", vec![shift(Key::D)], A::Selection(SelectionEdit::Fill).into()),
        ("Selection", "Invert the selection", vec![shift(Key::I)], A::Selection(SelectionEdit::Invert).into()),
        ("Selection", "Randomise the selection", vec![ctrl(Key::Num5)], A::Selection(SelectionEdit::Randomise).into()),
        ("Selection", "Rotate clockwise (also >)", vec![key(Key::Period)], A::Transform(Transform::Clockwise).into()),
        ("Selection", "Rotate anticlockwise (also <)", vec![key(Key::Comma)], A::Transform(Transform::Anticlockwise).into()),
        ("Selection", "Flip left to right", vec![key(Key::X)], A::Transform(Transform::FlipLeftRight).into()),
        ("Selection", "Flip top to bottom", vec![key(Key::Y)], A::Transform(Transform::FlipTopBottom).into()),
        ("Selection", "Shrink the selection to its cells", vec![shift(Key::S)], A::Shrink.into()),
        ("Selection", "Advance the pattern in hand, or only the selection", vec![key(Key::W), ctrl(Key::Space)], A::AdvanceInside.into()),
        ("Selection", "Advance all but the selection", vec![shift(Key::W), ctrl_shift(Key::Space)], A::AdvanceOutside.into()),
        ("Selection", "Next paste mode: or, copy, xor, and", vec![shift(Key::M)], A::NextPasteMode.into()),
        ("Selection", "Stamp the pattern in hand", vec![shift(Key::Enter)], A::Stamp.into()),
        ("Selection", "Nudge left, or else pan", vec![key(Key::ArrowLeft)], A::Arrow(left).into()),
        ("Selection", "Nudge right, or else pan", vec![key(Key::ArrowRight)], A::Arrow(right).into()),
        ("Selection", "Nudge up, or else pan", vec![key(Key::ArrowUp)], A::Arrow(up).into()),
        ("Selection", "Nudge down, or else pan", vec![key(Key::ArrowDown)], A::Arrow(down).into()),
        ("Selection", "Identify", vec![key(Key::I)], A::Identify.into()),
        ("View", "Fit the board", vec![key(Key::F)], A::Fit.into()),
        ("View", "Fit the selection, or the live cells", vec![shift(Key::F)], A::FitSelection.into()),
        ("View", "Go to the origin", vec![key(Key::M)], A::GoTo(Point::default()).into()),
        ("View", "Go to a cell", vec![key(Key::J)], Intent::GoTo),
        ("View", "Follow the pattern, or the selected spaceship", vec![key(Key::Q)], A::ToggleFollow.into()),
        ("View", "Zoom in", vec![key(Key::CloseBracket)], A::Zoom(2.0, None).into()),
        ("View", "Zoom out", vec![key(Key::OpenBracket)], A::Zoom(0.5, None).into()),
        ("View", "Pan left", vec![shift(Key::ArrowLeft)], A::PanStep(left).into()),
        ("View", "Pan right", vec![shift(Key::ArrowRight)], A::PanStep(right).into()),
        ("View", "Pan up", vec![shift(Key::ArrowUp)], A::PanStep(up).into()),
        ("View", "Pan down", vec![shift(Key::ArrowDown)], A::PanStep(down).into()),
        ("Panels", "Pattern library", vec![key(Key::L)], Intent::Toggle(Tab::Library)),
        ("Panels", "Size, rule and engine", vec![key(Key::O)], Intent::Toggle(Tab::Board)),
        ("Panels", "Colours and camera", vec![key(Key::V)], Intent::Toggle(Tab::View)),
        ("Panels", "Timeline and population", vec![key(Key::T)], Intent::Toggle(Tab::Time)),
        ("Panels", "Census of the objects", vec![shift(Key::C)], Intent::Toggle(Tab::Census)),
        ("Panels", "Compare CPU and GPU", vec![key(Key::C)], Intent::Toggle(Tab::Compare)),
        ("Panels", "How Life works", vec![key(Key::N)], Intent::Toggle(Tab::Learn)),
        ("Panels", "Keys", vec![key(Key::F1), key(Key::Questionmark)], Intent::Toggle(Tab::Keys)),
        ("Files", "Open", vec![ctrl(Key::O)], Intent::ChooseFile(FileJob::Open)),
        ("Files", "Save", vec![ctrl(Key::S)], Intent::ChooseFile(FileJob::Save)),
        ("Files", "Save the view as a PNG", vec![ctrl(Key::P)], Intent::ChooseFile(FileJob::Picture)),
        ("Files", "Record a film, or stop", vec![ctrl(Key::G)], Intent::Record),
        match platform::window::page_address() {
            Some(_) => ("Files", "Copy a link to the board", vec![key(Key::U)], Intent::Share),
            None => ("Files", "Quit", vec![ctrl(Key::Q)], A::Quit.into()),
        },
    ];
    let states = DIGITS.into_iter().zip(0..).map(|((digit, label), state)| ("States", label, vec![key(digit)], A::SetState(state).into()));
    let place = rows.iter().take_while(|(group, ..)| *group != "States").count();
    rows.splice(place..place, states);
    // A browser keeps these for reloading and for a new window.
    let reserved = platform::window::page_address().map(|_| [ctrl(Key::R), key(Key::F5), ctrl(Key::N)]);
    let bindings = rows.into_iter().map(|(group, label, mut keys, intent)| {
        keys.retain(|keys| !reserved.is_some_and(|reserved| reserved.contains(keys)));
        Binding { group, label, keys, intent }
    });
    bindings.filter(|binding| !binding.keys.is_empty()).collect()
}

pub fn of(intent: &Intent) -> Option<&'static Binding> {
    table().iter().find(|binding| binding.intent == *intent)
}

/// What an event asks for, when no text field has the keyboard.
pub fn intent(event: &Event, system: OperatingSystem) -> Option<Intent> {
    let (key, modifiers) = match event {
        Event::Copy => return Some(Action::Copy.into()),
        Event::Cut => return Some(Action::Cut.into()),
        Event::Paste(text) => return Some(Action::Paste(text.clone()).into()),
        Event::Key { key, pressed: true, modifiers, .. } => (*key, *modifiers),
        _ => return None,
    };
    if system.is_mac() && key == Key::Backspace && modifiers.is_none() {
        return Some(Action::DeleteOrBack.into());
    }
    // Keyboards differ in which symbols need Shift or Alt. With a letter, those make someone else's shortcut.
    let symbols = [
        Key::Plus,
        Key::Equals,
        Key::Minus,
        Key::Period,
        Key::Comma,
        Key::OpenBracket,
        Key::CloseBracket,
        Key::Questionmark,
        Key::Semicolon,
        Key::Quote,
    ];
    let is_symbol = symbols.contains(&key) || DIGITS.iter().any(|(digit, _)| *digit == key);
    let matches = if is_symbol { Modifiers::matches_logically } else { Modifiers::matches_exact };
    let is_pressed = |keys: &KeyboardShortcut| keys.logical_key == key && matches(&modifiers, keys.modifiers);
    table().iter().find(|binding| binding.keys.iter().any(is_pressed)).map(|binding| binding.intent.clone())
}
