//! The parts of the window that only a board on another machine has.

use super::*;
use crate::remote::tests::{FarMachine, request};
use crate::workbench::tests::remote::{await_loss, open_far};

fn confirm(harness: &mut Window, text: &str) {
    harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    harness.get_by_role(Role::TextInput).type_text(text);
    rest(harness);
    harness.key_press(Key::Enter);
    (0..3).for_each(|_| rest(harness));
}

fn choose(harness: &mut Window, verb: &str) {
    click(harness, "Menu");
    harness.get_by_label_contains(&format!("{verb} on ")).click();
    (0..2).for_each(|_| rest(harness));
}

#[test]
fn the_far_dialog_goes_through_folders_completes_names_and_asks_before_replacing() {
    for width in [1200.0, 360.0] {
        let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
        let (mut harness, file) = (
            window_on(open_far(&machine, request(48, 40, EngineKind::Cpu), None), [width, 800.0]),
            folder.path().join("in/a.rle"),
        );
        std::fs::create_dir(folder.path().join("in")).unwrap();
        std::fs::write(&file, "old").unwrap();
        harness.get_by_label_contains(" away · cpu");
        click_board(&mut harness);

        choose(&mut harness, "Save");
        confirm(&mut harness, folder.path().to_str().unwrap());
        click(&mut harness, "in/");
        confirm(&mut harness, "a");
        harness.get_by_label_contains("a.rle exists");
        assert_eq!(std::fs::read(&file).unwrap(), b"old");
        harness.key_press(Key::Enter);
        (0..4).for_each(|_| rest(&mut harness));
        assert!(std::fs::read_to_string(&file).unwrap().ends_with("\no!\n"));

        perform(&mut harness, [Action::Clear]);
        choose(&mut harness, "Open");
        confirm(&mut harness, "b.rle");
        harness.get_by_label_contains("there is no file");
        click(&mut harness, "a.rle");
        click(&mut harness, "Open");
        (0..3).for_each(|_| rest(&mut harness));
        perform(&mut harness, [Action::Answer(true)]);
        assert_eq!(harness.state().workbench.status().population, 1);
    }
}

#[test]
fn a_lost_link_is_explained_and_a_button_restores_the_board() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let workbench = open_far(&machine, request(48, 40, EngineKind::Cpu), Some(folder.path()));
    let mut harness = window_on(workbench, [1200.0, 800.0]);
    click_board(&mut harness);
    machine.to_near.break_after(0);
    await_loss(&mut harness.state_mut().workbench);
    rest(&mut harness);
    harness.get_by_label_contains("is lost.");
    click(&mut harness, "Reconnect and restore");
    wait_until(&mut harness.state_mut().workbench, |it| it.latest().connection.as_ref().unwrap().takes_commands());
    rest(&mut harness);
    assert!(harness.query_by_label_contains("is lost.").is_none());
    click_board(&mut harness);
    assert_eq!(harness.state().workbench.status().population, 0);
}

#[test]
fn a_quit_that_was_to_follow_a_save_is_forgotten_when_the_link_drops() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let workbench = open_far(&machine, request(48, 40, EngineKind::Cpu), Some(folder.path()));
    let mut harness = window_on(workbench, [1200.0, 800.0]);
    click_board(&mut harness);
    perform(&mut harness, [Action::Quit]);
    harness.get_by_label_contains("Save on ").click();
    (0..2).for_each(|_| rest(&mut harness));
    machine.to_near.break_after(0);
    await_loss(&mut harness.state_mut().workbench);
    rest(&mut harness);
    click(&mut harness, "Reconnect and restore");
    wait_until(&mut harness.state_mut().workbench, |workbench| !workbench.is_cut_off());
    rest(&mut harness);
    choose(&mut harness, "Save");
    confirm(&mut harness, folder.path().join("a.rle").to_str().unwrap());
    assert!(folder.path().join("a.rle").exists() && harness.state().workbench.for_window.exit.is_none());
}

#[test]
fn no_number_that_the_checks_accept_makes_either_end_panic() {
    use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

    use crate::engine::{ResourceOptions, Resources};
    use crate::remote::tests::mangler::Mangler;
    use crate::session::protocol::Seek;
    use crate::session::{Session, Setup};
    use crate::workbench::{SelectionEdit, Tool, Workbench};
    use crate::world::{Point, Transform};

    let glider = crate::format::library::find("glider").unwrap();
    let actions = [
        vec![Action::Step, Action::Seek(Seek::Generation(5)), Action::Seek(Seek::Undo), Action::Randomise, Action::Fit],
        vec![Action::SelectAll, Action::Copy, Action::Shrink, Action::Identify, Action::TakeCensus, Action::Escape],
        vec![Action::Arrow(Point::new(1, 0)), Action::Transform(Transform::Clockwise), Action::AdvanceInside],
        vec![Action::AdvanceOutside, Action::Selection(SelectionEdit::Invert), Action::Zoom(4.0, None), Action::Faster],
        vec![Action::Paste("3o!".into()), Action::Pick(glider), Action::Stamp, Action::ToggleFollow, Action::LongStep],
        [Tool::Draw, Tool::Pencil, Tool::Soup, Tool::Select].map(Action::SetTool).into(),
        vec![Action::Press([300.0; 2]), Action::Drag([340.0, 320.0]), Action::Release, Action::Answer(true)],
        vec![Action::Open(Source::Library("glider".into())), Action::Reshape(TORUS), Action::Reshape(Topology::Plane)],
    ]
    .concat();
    let first_seed: u64 = std::env::var("TERALIFE_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in 100 * first_seed..100 * first_seed + 16 {
        let resources =
            Resources::new(ResourceOptions { memory: Some(32 << 20), is_interactive: true, ..Default::default() });
        let setup = Setup::new(resources, crate::board::Start::empty(Rule::LIFE, TORUS), EngineKind::Auto, None);
        let ((session, status), mut random) =
            (Session::spawn(setup, std::sync::Arc::new(|| ())), StdRng::seed_from_u64(seed));
        let link = Mangler { session, random: StdRng::seed_from_u64(seed), changes_commands: seed % 2 == 0 };
        let interface = Interface::new(Workbench::new(Box::new(link), status, None, true), std::sync::Arc::new(|| ()));
        let mut harness = Harness::builder()
            .with_size([900.0, 600.0])
            .build_ui_state(|ui, it: &mut Interface| it.show(ui), interface);
        for _ in 0..300 {
            if random.random_ratio(1, 20) {
                harness.key_press(*[Key::T, Key::O, Key::V].choose(&mut random).unwrap());
            }
            let workbench = &mut harness.state_mut().workbench;
            // An extreme number may ask for work that would never end.
            workbench.latest().busy.is_some().then(|| workbench.perform(Action::Cancel));
            workbench.perform(actions.choose(&mut random).unwrap().clone());
            std::thread::sleep(std::time::Duration::from_millis(1));
            harness.run_steps(1);
        }
    }
}
