//! A workbench whose session is at the far end of a pair of pipes.

use std::fs;
use std::sync::atomic::Ordering::SeqCst;

use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;
use crate::remote::tests::{FarMachine, connect, request, request_with};
use crate::remote::{FirstPattern, Request};
use crate::session::protocol::{Found, Health, Side};

pub fn open_far(machine: &FarMachine, request: Request, folder: Option<&Path>) -> Workbench {
    let ((link, welcome), tester) = (connect(machine.dialler(folder), request).unwrap(), std::thread::current());
    link.wake_with(Arc::new(move || tester.unpark()));
    let mut workbench = Workbench::new(Box::new(link), welcome.status, None, true);
    workbench.set_screen([256, 256]);
    settle(&mut workbench);
    workbench
}

/// With a soup, which no link can compress.
fn open_far_soup(machine: &FarMachine, side: u64, folder: Option<&Path>) -> Workbench {
    let mut workbench = open_far(machine, request(side, side, Cpu), folder);
    act(&mut workbench, [Action::Randomise]);
    workbench
}

fn open_file(workbench: &mut Workbench, name: FileName) {
    act(workbench, [Action::Open(Source::File(name)), Action::Answer(true)]);
}

pub fn await_loss(workbench: &mut Workbench) {
    wait_until(workbench, |it| it.latest().connection.as_ref().is_some_and(|it| matches!(it.health, Health::Lost(_))));
}

fn reconnect(workbench: &mut Workbench) {
    workbench.perform(Action::Reconnect);
    wait_until(workbench, |workbench| !workbench.client.is_cut_off());
    settle(workbench);
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn files_of_this_machine_stream_through_the_link_and_those_of_the_other_do_not() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let mut workbench = open_far_soup(&machine, 10_000, None);
    let (soup, population) = (shown(&workbench), workbench.status().population);
    for (side, name) in [(Side::Near, "a.pbm"), (Side::Near, "b.pbm.gz"), (Side::Far, "c.pbm")] {
        let name = FileName::on(side, folder.path().join(name));
        let passed = || [&machine.to_near, &machine.to_far].map(|meter| meter.passed.load(SeqCst));
        let before = passed();
        act(&mut workbench, [Action::Save(name.clone()), Action::Clear]);
        assert!(was_told(&mut workbench, if side == Side::Near { "on this computer" } else { "on the far machine" }));
        open_file(&mut workbench, name.clone());
        assert_eq!((&shown(&workbench), workbench.status().population), (&soup, population));
        assert_eq!([0, 1].map(|way| passed()[way] - before[way] > 12_000_000), [side == Side::Near; 2]);
        assert_eq!(workbench.settings.current.recent_files[0] == name.path(), side == Side::Near);
    }
    let [plain, gzipped, far] = ["a.pbm", "b.pbm.gz", "c.pbm"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(plain == far && gzipped.starts_with(&[0x1f, 0x8b]));
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_the_link_goes_on() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let mut workbench = open_far_soup(&machine, 64, None);
    let (soup, file) = (shown(&workbench), |name: &str| FileName::from(folder.path().join(name)));
    fs::write(folder.path().join("bad.rle"), "x = 1, y = 1\no?!").unwrap();
    for (action, words) in [
        (Action::Open(Source::File(file("missing.rle"))), "missing.rle: No such file"),
        (Action::Open(Source::File(file("bad.rle"))), "bad.rle: line 2"),
        (Action::Save(file("missing/a.rle")), "a.rle: No such file"),
        (Action::Save(file("a.what")), "a.what"),
        (Action::Record(file("missing/a.gif")), "a.gif"),
        (Action::Open(Source::File(FileName::on(Side::Far, "-".into()))), "not a regular file"),
    ] {
        act(&mut workbench, [action]);
        assert!(workbench.messages.list().iter().any(|it| it.text.contains(words)), "{:?}", workbench.messages);
        assert_eq!(shown(&workbench), soup);
    }
    assert_eq!(names_in(folder.path()), ["bad.rle"]);
}

#[test]
fn a_link_that_drops_in_the_middle_of_a_file_leaves_the_file_and_the_board_whole() {
    let (machine, [data, folder]) = (FarMachine::default(), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let (mut workbench, path) = (open_far_soup(&machine, 2048, Some(data.path())), folder.path().join("a.rle"));
    act(&mut workbench, [Action::Save(path.clone().into()), Action::Step]);
    let (old, board) = (fs::read(&path).unwrap(), (shown(&workbench), workbench.status().population));
    let open = Action::Open(Source::File(path.clone().into()));
    for (meter, action) in [(&machine.to_near, Action::Save(path.clone().into())), (&machine.to_far, open)] {
        meter.break_after(300_000);
        workbench.perform(action);
        await_loss(&mut workbench);
        assert!(was_told(&mut workbench, "a.rle"));
        reconnect(&mut workbench);
        assert_eq!((shown(&workbench), workbench.status().population), board);
        assert!(fs::read(&path).unwrap() == old && names_in(folder.path()) == ["a.rle"]);
    }
}

#[test]
fn a_rule_file_beside_a_pattern_or_in_its_zip_goes_with_it() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let table = |name: &str| {
        format!("@RULE {name}\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n")
    };
    let pattern = |name: &str| format!("x = 1, y = 1, rule = {name}\nA!");
    let (inner, inner_table) = (pattern("Inner"), table("Inner"));
    let zip = testing::zipped(&[("a.rle", inner.as_bytes()), ("b.rle", b"o!"), ("Inner.rule", inner_table.as_bytes())]);
    let files = [("Beside.rule", table("Beside")), ("Typed.rule", table("Typed")), ("a.rle", pattern("Beside"))];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    fs::write(folder.path().join("two.zip"), zip).unwrap();
    let file = |name: &str| FileName::from(folder.path().join(name));
    let check = |workbench: &mut Workbench, rule: &str| {
        act(workbench, [Action::Seek(Seek::Generation(1))]);
        let found = (workbench.status().rule.to_string(), shown_states(workbench).into_values().collect());
        assert_eq!(found, (rule.to_owned(), vec![2]), "{:?}", workbench.messages);
    };

    let mut first = request(8, 8, Cpu);
    first.pattern = FirstPattern::File(file("a.rle"));
    check(&mut open_far(&machine, first, None), "Beside");
    let mut workbench = open_far(&machine, request(8, 8, Cpu), None);
    open_file(&mut workbench, file("a.rle"));
    check(&mut workbench, "Beside");
    act(&mut workbench, [Action::Paste(pattern("Typed"))]);
    assert_eq!(workbench.selection.held().unwrap().rule.unwrap().to_string(), "Typed");
    act(&mut workbench, [Action::Escape, use_rule("Typed")]);
    check(&mut workbench, "Typed");
    open_file(&mut workbench, file("Beside.rule"));
    check(&mut workbench, "Beside");
    act(&mut workbench, [Action::Open(Source::File(file("two.zip"))), Action::Answer(true)]);
    act(&mut workbench, [Action::ChooseInZip("a.rle".into())]);
    check(&mut workbench, "Inner");
}

#[test]
fn pictures_films_the_library_the_census_and_compare_work_through_the_link() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let file = |name: &str| FileName::from(folder.path().join(name));
    let (mut far, mut own) = (open_far(&machine, request(48, 40, Cpu), None), open(TORUS, Cpu));
    for (workbench, name) in [(&mut far, "far.png"), (&mut own, "own.png")] {
        workbench.settings.current.theme = Theme::Classic;
        stamp(workbench, "pulsar", (0, 0));
        act(workbench, [Action::SavePicture(file(name)), Action::TakeCensus, Action::Save(file("a.rle"))]);
        assert_eq!(workbench.latest().census.as_ref().unwrap().objects.objects(), 1);
    }
    assert_eq!(fs::read(file("far.png").path()).unwrap(), fs::read(file("own.png").path()).unwrap());

    act(&mut far, [Action::Record(file("a.gif")), Action::List(file(""))]);
    far.files.shown = vec![file("a.rle")];
    wait_until(&mut far, |far| far.status().recorded > Some(0.2) && far.files.preview(&file("a.rle")).is_some());
    act(&mut far, [Action::StopRecording, Action::ToggleRun, Action::Compare]);
    assert!(far.status().recorded.is_none() && was_told(&mut far, "a.gif, a film of"));
    assert!(fs::read(file("a.gif").path()).unwrap().starts_with(b"GIF89a"));
    wait_until(&mut far, |far| far.latest().comparison.as_ref().is_some_and(|it| !it.findings.measurements.is_empty()));
    act(
        &mut far,
        [Action::StopComparing, Action::Browse { folder: folder.path().display().to_string(), name: ".".into() }],
    );
    let names = ["a.gif", "a.rle", "far.png", "own.png"].map(String::from).into();
    assert_eq!(far.latest().browsed.clone().unwrap().unwrap().found, Found::Folder(names));
}

#[test]
fn a_link_cut_at_any_byte_keeps_its_picture_and_reconnects_to_all_that_was_shown() {
    let (machine, data) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let mut random = StdRng::seed_from_u64(1);
    let (mut workbench, mut twin) =
        (open_far(&machine, request(48, 40, Cpu), Some(data.path())), open(TORUS, Reference));
    for round in 0..12 {
        let (x, y) = (random.random_range(-20..20), random.random_range(-16..16));
        [&mut workbench, &mut twin].into_iter().for_each(|workbench| stamp(workbench, "r-pentomino", (x, y)));
        act(&mut workbench, [Action::SetSpeed(Speed::Paced(8))]);
        [&machine.to_near, &machine.to_far][round % 2].break_after(random.random_range(0..[4000, 200][round % 2]));
        workbench.perform(Action::ToggleRun);
        await_loss(&mut workbench);
        let (last, camera) = (workbench.latest().frame.as_ref().unwrap().generation, workbench.viewport.camera);
        act(&mut twin, [Action::Seek(Seek::Generation(last))]);
        stroke(&mut workbench, Tool::Draw, &[(0, 0)]);
        assert!(
            shown(&workbench) == shown(&twin) && !workbench.is_running() && !workbench.pointer.has_pending_strokes()
        );

        reconnect(&mut workbench);
        workbench.set_screen([256, 256]);
        let Status { generation, has_unsaved_work, .. } = *workbench.status();
        act(&mut twin, [Action::Seek(Seek::Generation(generation))]);
        assert!(generation >= last && has_unsaved_work && workbench.viewport.camera == camera);
        assert_eq!(shown(&workbench), shown(&twin));
        // The cut may come before Run has been answered.
        workbench.messages.retain(|message| !message.text.contains("may not have reached the board"));
        assert!(workbench.messages.list().iter().all(|message| !message.is_error), "{:?}", workbench.messages);
    }
    act(&mut workbench, [Action::Quit]);
    workbench.perform(Action::Answer(true));
    drop(workbench);
    machine.await_ends();
    assert_eq!(names_in(&data.path().join("autosave-1")), [""; 0]);
}

#[test]
fn a_board_that_nearly_fills_the_budget_is_restored_opened_and_rewound() {
    let (machine, data) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let board =
        crate::board::BoardOptions { size: Some(crate::board::Size::Cells(16384, 16384)), ..Default::default() };
    let tight = ResourceOptions { memory: Some(90 << 20), ..Default::default() };
    let mut workbench =
        open_far(&machine, Request::new(FirstPattern::Soup, Cpu, board, &tight, None), Some(data.path()));
    let (file, board) =
        (FileName::on(Side::Far, data.path().join("a.pbm")), |it: &Workbench| (shown(it), it.status().population));
    act(&mut workbench, [Action::Step]);
    let first = board(&workbench);
    machine.to_near.break_after(0);
    await_loss(&mut workbench);
    reconnect(&mut workbench);
    assert_eq!(board(&workbench), first, "{:?}", workbench.messages);
    act(&mut workbench, [Action::Save(file.clone()), Action::Step, Action::Seek(Seek::Back)]);
    assert_eq!(board(&workbench), first);

    // Saving over the file that the board was opened from does not change where its history begins.
    open_file(&mut workbench, file.clone());
    act(&mut workbench, [Action::Step, Action::Save(file), Action::Seek(Seek::Back)]);
    assert_eq!(board(&workbench), first);
    assert!(workbench.messages.list().iter().all(|message| !message.is_error), "{:?}", workbench.messages);
}

#[test]
fn with_no_autosave_to_restore_a_reconnection_gives_the_first_board_and_says_so() {
    let (machine, first) = (FarMachine::default(), request_with(crate::world::Density::HALF, 48, 40, Cpu));
    let mut workbench = open_far(&machine, first, None);
    let soup = shown(&workbench);
    act(&mut workbench, [Action::Step]);
    machine.to_near.break_after(0);
    await_loss(&mut workbench);
    reconnect(&mut workbench);
    assert!(shown(&workbench) == soup && was_told(&mut workbench, "no autosave"));
}

#[test]
fn a_rule_file_that_was_found_before_a_drop_is_found_after_it() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let table = "@RULE Beside\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";
    fs::write(folder.path().join("Beside.rule"), table).unwrap();
    fs::write(folder.path().join("a.rle"), "o!").unwrap();
    let mut workbench = open_far_soup(&machine, 8, None);
    open_file(&mut workbench, folder.path().join("a.rle").into());
    machine.to_near.break_after(0);
    await_loss(&mut workbench);
    reconnect(&mut workbench);
    act(&mut workbench, [use_rule("Beside")]);
    assert_eq!(workbench.status().rule.to_string(), "Beside");
}

#[test]
fn a_film_keeps_its_whole_view_when_the_window_shrinks() {
    let (machine, folder) = (FarMachine::default(), tempfile::tempdir().unwrap());
    let mut workbench = open_far_soup(&machine, 200, None);
    let area = |workbench: &Workbench| workbench.latest().frame.as_ref().unwrap().view.area;
    let whole = area(&workbench);
    act(&mut workbench, [Action::Record(folder.path().join("a.gif").into())]);
    workbench.set_screen([64, 64]);
    workbench.finish_frame();
    settle(&mut workbench);
    assert_eq!(area(&workbench), whole);
}
