//! What the next window gets from one that did not end properly.

use std::fs;

use super::*;

fn open_in(folder: &Path) -> Workbench {
    open_with(ResourceOptions::default(), TORUS, Cpu, Some(folder))
}

fn autosave_files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(folder.join("autosave-1")).into_iter().flatten().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// A copy of a data folder's autosaves, which no window has a lock on.
pub fn as_if_killed(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("autosave-1")).unwrap();
    for path in [autosave_files(folder, "lock"), autosave_files(folder, "board")].concat() {
        fs::copy(&path, copy.path().join(path.strip_prefix(folder).unwrap())).unwrap();
    }
    copy
}

fn said(workbench: &Workbench, words: &str) -> bool {
    workbench.messages.list().iter().any(|message| message.text.contains(words))
}

#[test]
fn unsaved_work_is_offered_again_after_a_crash_but_not_to_a_second_window() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = open_in(folder.path());
    stamp(&mut first, "pulsar", (0, 0));
    let drawn = shown(&first);
    wait_until(&mut first, |workbench| workbench.status().is_autosaved);
    assert_eq!(open_in(folder.path()).messages.question, None);
    drop(first);

    let mut second = open_in(folder.path());
    act(&mut second, [Action::Answer(true), Action::Quit]);
    assert_eq!((shown(&second), &second.messages.question), (drawn, &Some(Question::Quit)));
    assert_eq!(autosave_files(folder.path(), "board").len(), 1);
    act(&mut second, [Action::Answer(true)]);
    drop(second);
    assert_eq!(fs::read_dir(folder.path().join("autosave-1")).unwrap().count(), 0);
}

#[test]
fn a_board_that_has_only_run_leaves_nothing_to_ask_about() {
    let folder = tempfile::tempdir().unwrap();
    act(&mut open_in(folder.path()), [Action::Step]);
    let next = open_in(folder.path());
    assert!(next.messages.question.is_none() && next.messages.list().is_empty());
}

#[test]
fn an_autosave_that_has_no_note_opens_as_unsaved_work() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("autosave-1")).unwrap();
    fs::write(folder.path().join("autosave-1/a.board"), include_bytes!("../../../tests/fixtures/bounded-1.pbm"))
        .unwrap();
    fs::write(folder.path().join("autosave-1/a.lock"), "").unwrap();
    let (mut restored, mut opened) = (open_in(folder.path()), open(TORUS, Cpu));
    act(&mut opened, [Action::Open(Source::File(folder.path().join("autosave-1/a.board").into()))]);
    act(&mut restored, [Action::Answer(true)]);
    let facts = |workbench: &Workbench| (workbench.status().generation, workbench.status().population);
    assert!(facts(&restored) == facts(&opened) && facts(&opened).1 > 0);
    assert!(restored.status().has_unsaved_work && restored.messages.list().is_empty());
}

#[test]
fn when_autosaving_fails_the_next_window_says_what_could_not_be_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = open_in(folder.path());
    stamp(&mut first, "pulsar", (0, 0));
    wait_until(&mut first, |workbench| workbench.status().is_autosaved);
    // No file can be renamed over a folder, so the next autosave fails.
    let (board, drawn) = (autosave_files(folder.path(), "board").remove(0), shown(&first));
    let earlier = fs::read(&board).unwrap();
    fs::remove_file(&board).and_then(|()| fs::create_dir(&board)).unwrap();
    stamp(&mut first, "glider", (-15, -15));
    wait_until(&mut first, |workbench| said(workbench, "autosave: "));
    fs::remove_dir(&board).unwrap();

    let with_no_board = as_if_killed(folder.path());
    let next = open_in(with_no_board.path());
    assert!(said(&next, "its board could not be kept") && next.messages.question.is_none());

    fs::write(&board, earlier).unwrap();
    let with_earlier_board = as_if_killed(folder.path());
    let mut next = open_in(with_earlier_board.path());
    act(&mut next, [Action::Answer(true)]);
    assert!(shown(&next) == drawn && said(&next, "this is an earlier board"));
}

#[test]
fn work_is_unsaved_whenever_the_timeline_differs_from_what_was_saved() {
    let (mut workbench, folder) = (open(TORUS, Cpu), tempfile::tempdir().unwrap());
    let (file, click) = (folder.path().join("a.rle"), [Action::Press([128.5, 128.5]), Action::Release]);
    for (actions, is_unsaved) in [
        (vec![Action::Randomise, Action::Step, Action::Clear], false),
        (click.to_vec(), true),
        (vec![UNDO], false),
        (vec![REDO, Action::Clear], true),
        (vec![UNDO, Action::Save(file.clone().into()), Action::Step], false),
        ([&click[..], &[Action::Seek(Seek::Back)]].concat(), true),
        (vec![Action::Step, UNDO], false),
        (vec![Action::Reshape(Topology::Plane)], false),
        (vec![Action::SetRule("HighLife".parse().unwrap())], true),
        (vec![Action::Open(Source::File(file.into())), Action::Answer(true)], false),
        (vec![UNDO], true),
    ] {
        act(&mut workbench, actions.clone());
        assert_eq!(workbench.status().has_unsaved_work, is_unsaved, "after {actions:?}");
    }
}

#[test]
fn part_of_an_autosave_that_a_kill_has_left_is_deleted_but_not_one_that_is_being_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join("autosave-1").join(name);
    fs::create_dir(file("")).unwrap();
    ["dead.part", "dead.lock", "live.part"].into_iter().for_each(|name| fs::write(file(name), "").unwrap());
    let lock = fs::File::create(file("live.lock")).unwrap();
    lock.lock().unwrap();
    let mut workbench = open_in(folder.path());
    stamp(&mut workbench, "pulsar", (0, 0));
    wait_until(&mut workbench, |workbench| workbench.status().is_autosaved);
    assert_eq!(autosave_files(folder.path(), "part"), [file("live.part")]);
}

#[test]
fn a_board_that_was_offered_is_left_alone_if_its_window_has_come_back_for_it() {
    let folder = tempfile::tempdir().unwrap();
    stamp(&mut open_in(folder.path()), "pulsar", (0, 0));
    let board = autosave_files(folder.path(), "board").remove(0);
    for restores in [false, true] {
        let mut other = open_in(folder.path());
        assert_eq!(other.messages.question, Some(Question::Restore));
        let lock = fs::File::options().write(true).open(board.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        act(&mut other, [Action::Answer(restores)]);
        assert!(board.exists() && said(&other, "another window has taken") == restores);
        lock.unlock().unwrap();
    }
}
