//! The panels, through egui's accessibility tree.

mod fit;
mod remote;
mod touch;

use egui::{Key, Modifiers, accesskit::Role, os::OperatingSystem};
use egui_kittest::{Harness, kittest::Queryable};

use super::{bindings, interface::Interface};
use crate::session::protocol::Source;
use crate::workbench::Action;
use crate::workbench::tests::{TORUS, open, settle, shown, shown_states, wait_until};
use crate::world::Topology;
use crate::{Edges, EngineKind, Rule, testing};

type Window = Harness<'static, Interface>;

fn window(width: f32) -> Window {
    window_of_size([width, 800.0])
}

fn window_of_size(size: [f32; 2]) -> Window {
    window_on(open(TORUS, EngineKind::Cpu), size)
}

fn window_on(workbench: crate::workbench::Workbench, size: [f32; 2]) -> Window {
    let interface = Interface::new(workbench, std::sync::Arc::new(|| ()));
    let mut harness = Harness::builder()
        .with_size(size)
        .build_ui_state(|ui, interface: &mut Interface| interface.show(ui), interface);
    rest(&mut harness);
    harness
}

fn rest(harness: &mut Window) {
    for _ in 0..2 {
        harness.run_steps(2);
        settle(&mut harness.state_mut().workbench);
    }
    harness.run_steps(2);
}

fn perform(harness: &mut Window, actions: impl IntoIterator<Item = Action>) {
    actions.into_iter().for_each(|action| harness.state_mut().workbench.perform(action));
    rest(harness);
}

fn click(harness: &mut Window, label: &str) {
    harness.get_by_label(label).click();
    rest(harness);
}

fn type_into(harness: &mut Window, label: &str, text: &str) {
    harness.get_by_role_and_label(Role::TextInput, label).focus();
    rest(harness);
    harness.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    harness.get_by_role_and_label(Role::TextInput, label).type_text(text);
    rest(harness);
}

fn click_board(harness: &mut Window) {
    click_at(harness, harness.state().canvas.rect.center() + egui::vec2(1.0, 1.0));
}

fn click_at(harness: &mut Window, pos: egui::Pos2) {
    harness.event(egui::Event::PointerMoved(pos));
    for pressed in [true, false] {
        harness.event(egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: egui::Modifiers::NONE,
        });
    }
    rest(harness);
}

#[test]
fn the_toolbar_and_the_keys_step_run_and_undo() {
    let mut harness = window(1200.0);
    click_board(&mut harness);
    harness.get_by_label_contains("Generation 0 · Population 1 ");
    click(&mut harness, "Step");
    harness.key_press(Key::Space);
    rest(&mut harness);
    harness.get_by_label_contains("Generation 2 · Population 0 ");
    click(&mut harness, "Undo");
    assert_eq!(shown(&harness.state().workbench), [(0, 0)].into());
    click(&mut harness, "▶ Run");
    harness.get_by_label("Pause");
}

#[test]
fn the_library_is_searched_and_a_pattern_stamped_from_it() {
    let mut harness = window(1200.0);
    click(&mut harness, "Library");
    harness.get_by_label("Glider");
    type_into(&mut harness, "Search", "pulsar");
    assert!(harness.query_by_label("Glider").is_none());
    click(&mut harness, "Pulsar");
    click_board(&mut harness);
    assert_eq!(harness.state().workbench.status().population, 48);
}

#[test]
fn the_rule_picker_shows_errors_in_place_and_follows_its_check_boxes() {
    let mut harness = window(1200.0);
    click(&mut harness, "Board");
    harness.get_all_by_label("6").next().unwrap().click();
    rest(&mut harness);
    assert_eq!(harness.state().workbench.status().rule.to_string(), "B36/S23");
    type_into(&mut harness, "Rule", "B3/S239");
    harness.get_by_label_contains("counts 9 neighbours");
    type_into(&mut harness, "Rule", "seeds");
    click(&mut harness, "Use");
    assert_eq!(harness.state().workbench.status().rule.to_string(), "B2/S");
    type_into(&mut harness, "Rule", "B3/S23:P30,20");
    click(&mut harness, "Use");
    let status = harness.state().workbench.status();
    assert_eq!((status.rule, status.topology), (Rule::LIFE, Topology::bounded(30, 20, Edges::Dead).unwrap()));
}

#[test]
fn the_board_panel_offers_rules_by_family_and_the_palette_and_keys_choose_a_state() {
    let mut harness = window(1200.0);
    click(&mut harness, "Board");
    click(&mut harness, "Generations");
    harness.get_by_role(Role::ComboBox).click();
    rest(&mut harness);
    click(&mut harness, "Star Wars");
    click(&mut harness, "Draw in state 3 (dying)");
    click_board(&mut harness);
    harness.get_by_label_contains("(0, 0) in state 3 (dying)");
    harness.key_press(Key::Num2);
    click_board(&mut harness);
    assert_eq!(shown_states(&harness.state().workbench), [((0, 0), 2)].into());
    perform(&mut harness, [Action::UseRule("23/3/256".into())]);
    click(&mut harness, "All…");
    click(&mut harness, "Draw in state 200 (dying)");
    assert_eq!(harness.state().workbench.pointer.state(), 200);
}

#[test]
fn the_board_panel_offers_every_grid() {
    let mut harness = window(1200.0);
    click(&mut harness, "Board");
    type_into(&mut harness, "Shift", "5");
    for (size, choices, suffix) in [
        ("48x40", &[][..], "T48+5,40"),
        ("48x40", &["Tube"], "T0,40"),
        ("30", &["Strip", "Sides"], "P30,0"),
        ("48x40", &["Klein bottle"], "K48,40*"),
        ("48x40", &["Cross-surface"], "C48,40"),
        ("30", &["Sphere"], "S30"),
    ] {
        type_into(&mut harness, "Size", size);
        choices.iter().chain(&["Resize"]).for_each(|choice| click(&mut harness, choice));
        assert_eq!(Rule::LIFE.on(harness.state().workbench.status().topology).to_string(), format!("B3/S23:{suffix}"));
    }
}

#[test]
fn enter_answers_a_question_with_its_first_button_and_then_runs_the_board_again() {
    let mut harness = window(1200.0);
    let small = Topology::bounded(2, 2, Edges::Dead).unwrap();
    perform(&mut harness, [Action::Randomise, Action::Reshape(small)]);
    harness.get_by_label("Cut them off");
    for is_running in [false, true] {
        harness.key_press(Key::Enter);
        harness.run_steps(3);
        wait_until(&mut harness.state_mut().workbench, |workbench| workbench.status().topology == small);
        assert_eq!(harness.state().workbench.is_running(), is_running);
    }
}

/// Opens a zip of forty patterns, each with as many cells as its name says.
fn open_zip(harness: &mut Window) {
    let files: Vec<_> = (1..=40).map(|cells| (format!("Row of {cells}.rle"), format!("{cells}o!"))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (&name[..], text.as_bytes())).collect();
    perform(harness, [Action::Open(Source::Bytes("rows.zip".into(), testing::zipped(&files).into()))]);
}

#[test]
fn a_zips_pattern_is_chosen_with_the_keys_or_by_searching_and_each_list_starts_afresh() {
    let mut harness = window(1200.0);
    let far_down = [Key::PageDown, Key::PageDown, Key::PageDown, Key::ArrowUp];
    for (search, keys, population) in [("", &far_down[..], 30), ("OF 2", &[Key::ArrowDown], 20), ("", &[], 1)] {
        open_zip(&mut harness);
        harness.event(egui::Event::Text(search.into()));
        for &key in keys.iter().chain(&[Key::Enter]) {
            rest(&mut harness);
            harness.key_press(key);
        }
        rest(&mut harness);
        assert_eq!(harness.state().workbench.status().population, population);
    }
}

#[test]
fn a_key_or_a_click_dismisses_the_first_boards_and_still_does_its_work() {
    let mut harness = window(1200.0);
    let offer = |harness: &mut Window| {
        harness.state_mut().workbench.messages.welcome = Some(64);
        rest(harness);
        harness.get_by_label("Start with");
    };
    offer(&mut harness);
    click(&mut harness, "Show this next time");
    assert!(!harness.state().workbench.settings.current.shows_welcome);
    harness.get_by_label("Start with");
    harness.key_press(Key::Space);
    rest(&mut harness);
    assert!(harness.query_by_label("Start with").is_none() && harness.state().workbench.status().generation == 1);

    let mut harness = window(1200.0);
    perform(&mut harness, [Action::Zoom(8.0, None)]);
    offer(&mut harness);
    let beside_card = harness.state().canvas.rect.center() + egui::vec2(300.0, 0.0);
    click_at(&mut harness, beside_card);
    assert!(harness.query_by_label("Start with").is_none() && harness.state().workbench.status().population == 1);

    let mut harness = window(1200.0);
    offer(&mut harness);
    harness.get_by_label_contains("A glider gun").click();
    rest(&mut harness);
    assert!(harness.state().workbench.is_running() && harness.state().workbench.status().population >= 36);
}

#[test]
fn j_asks_for_a_cell_and_goes_there() {
    let mut harness = window(1200.0);
    harness.key_press(Key::J);
    harness.event(egui::Event::Text("j".into()));
    rest(&mut harness);
    type_into(&mut harness, "Go to x, y", "20, -7");
    harness.key_press(Key::Enter);
    rest(&mut harness);
    let (workbench, camera) = (&harness.state().workbench, harness.state().workbench.viewport.camera);
    assert!(camera.cell_at(camera.middle()) == crate::Point::new(20, -7) && !workbench.is_running());
}

#[test]
fn the_library_searches_gollys_patterns_and_opens_one() {
    let mut harness = window(1200.0);
    click(&mut harness, "Library");
    click(&mut harness, "Golly's");
    wait_until(&mut harness.state_mut().workbench, |workbench| workbench.files.listing().is_some());
    type_into(&mut harness, "Search", "methuselahs acorn.lif");
    wait_until(&mut harness.state_mut().workbench, |workbench| {
        workbench.files.preview(&workbench.files.shown[0]).is_some()
    });
    rest(&mut harness);
    harness.get_by_label("7×3, 7 live");
    click(&mut harness, "Open");
    assert_eq!(harness.state().workbench.status().population, 7);
    click(&mut harness, "Recent");
    harness.get_by_label("acorn.lif");
}

#[test]
fn the_time_panel_goes_to_a_generation_and_back() {
    let mut harness = window(1200.0);
    click(&mut harness, "Time");
    type_into(&mut harness, "Go to generation", "1e3");
    click(&mut harness, "Go");
    click(&mut harness, "Back");
    harness.get_by_label_contains("Generation 999 ");
    harness.get_by_label_contains("Generations 0 to 1,000");
}

#[test]
fn the_compare_panel_measures_without_touching_the_board() {
    let mut harness = window(1200.0);
    click_board(&mut harness);
    click(&mut harness, "Compare");
    click(&mut harness, "Measure");
    wait_until(&mut harness.state_mut().workbench, |workbench| {
        workbench.latest().comparison.as_ref().is_some_and(|standing| standing.done > 0.2)
    });
    rest(&mut harness);
    click(&mut harness, "Stop measuring");
    wait_until(&mut harness.state_mut().workbench, |workbench| {
        workbench.latest().comparison.as_ref().unwrap().done == 1.0
    });
    rest(&mut harness);
    harness.get_by_label("Stopped before the end.");
    harness.get_by_label_contains("gpu: ");
    harness.get_by_label("All engines ended on the same cells.");
    harness.get_by_label_contains("Generation 0 · Population 1 ");
}

#[test]
fn the_census_panel_lists_the_rarest_first_and_a_click_flies_to_each_example_in_turn() {
    let mut harness = window(1200.0);
    let pattern = "x = 90, y = 2\n2o38b2o45b3o$2o38b2o!";
    perform(&mut harness, [Action::Open(Source::Bytes("ash.rle".into(), pattern.as_bytes().into()))]);
    click(&mut harness, "Census");
    harness.get_by_label("3 objects at generation 0");
    let top = |label: &str| harness.get_by_label(label).rect().top();
    assert!(top("1 × blinker") < top("2 × block"));
    for x in [0, 40, 0] {
        click(&mut harness, "Fly to xs4_33");
        let camera = harness.state().workbench.viewport.camera;
        assert_eq!((camera.cell_at(camera.middle()).x, camera.scale()), (x + 1, 16.0));
    }
    assert!(harness.query_by_label("The board has changed since.").is_none());
    click(&mut harness, "Step");
    harness.get_by_label("The board has changed since.");
    click(&mut harness, "Count the board");
    harness.get_by_label("3 objects at generation 1");
}

#[test]
fn the_help_screen_lists_every_binding_and_no_key_has_two() {
    let mut harness = window(1200.0);
    let listed = |harness: &Window| {
        bindings::table().iter().all(|binding| harness.query_all_by_label(binding.label).next().is_some())
    };
    assert!(!listed(&harness));
    harness.key_press(Key::F1);
    rest(&mut harness);
    assert!(listed(&harness));
    let keys: Vec<_> = bindings::table().iter().flat_map(|binding| &binding.keys).collect();
    assert!(keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key)));
}

#[test]
fn a_macs_delete_key_empties_a_selection_and_elsewhere_backspace_always_steps_back() {
    for (system, population, generation) in [(OperatingSystem::Mac, 0, 1), (OperatingSystem::Windows, 1, 0)] {
        let mut harness = window(1200.0);
        harness.ctx.set_os(system);
        click_board(&mut harness);
        for key in [Key::Space, Key::Space, Key::Backspace] {
            harness.key_press(key);
            rest(&mut harness);
        }
        click_board(&mut harness);
        for key in [Key::A, Key::Backspace] {
            harness.key_press(key);
            rest(&mut harness);
        }
        let status = harness.state().workbench.status();
        assert_eq!((status.population, status.generation), (population, generation), "{system:?}");
    }
}

#[test]
fn alt_or_shift_with_a_letter_is_another_shortcut_but_a_symbol_may_need_them() {
    let intent = |key, modifiers| {
        let event = egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        bindings::intent(&event, OperatingSystem::Nix)
    };
    assert_eq!(intent(Key::R, Modifiers::NONE), Some(Action::Randomise.into()));
    assert_eq!([intent(Key::R, Modifiers::ALT), intent(Key::R, Modifiers::SHIFT)], [None, None]);
    assert_eq!(intent(Key::Plus, Modifiers::SHIFT), Some(Action::Faster.into()));
    assert_eq!(intent(Key::CloseBracket, Modifiers::ALT), Some(Action::Zoom(2.0, None).into()));
}

#[test]
fn a_narrow_window_has_a_bottom_bar_of_finger_sized_buttons_and_gives_the_board_the_rest() {
    let harness = window(360.0);
    for label in ["▶ Run", "Step", "Library", "Menu"] {
        let rect = harness.get_by_label(label).rect();
        assert!(rect.height() >= 44.0 && rect.right() <= 360.0 && rect.top() > 700.0, "{label}: {rect:?}");
    }
    assert!(harness.state().canvas.rect.height() > 600.0);
}
