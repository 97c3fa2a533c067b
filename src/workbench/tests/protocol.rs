//! A session behind a link that turns every message into bytes and back, against one that is linked directly.

use serde::{Serialize, de::DeserializeOwned};

use super::*;
use crate::session::{Session, Setup};

type Kinds = Arc<Mutex<BTreeSet<String>>>;

struct ThroughBytes {
    session: Session,
    /// The kinds of message that have passed, in either direction.
    seen: Kinds,
}

impl ThroughBytes {
    fn carry<T: Serialize + DeserializeOwned + std::fmt::Debug>(&self, side: &str, message: T) -> T {
        let (bytes, before) = (postcard::to_stdvec(&message).unwrap(), format!("{message:?}"));
        let arrived: T = postcard::from_bytes(&bytes).unwrap();
        assert_eq!(format!("{arrived:?}"), before);
        self.seen.lock().unwrap().insert(format!("{side}::{}", before.split(['(', ' ']).next().unwrap()));
        arrived
    }
}

impl Link for ThroughBytes {
    fn send(&mut self, command: Command) {
        let command = self.carry("Command", command);
        self.session.send(command);
    }

    fn receive(&mut self) -> Vec<Event> {
        self.session.receive().into_iter().map(|event| self.carry("Event", event)).collect()
    }
}

/// Serde lists an enum's variants when it is given an unknown one, so a new kind of message cannot be forgotten here.
fn variants<T: DeserializeOwned>(side: &str) -> Vec<String> {
    let refusal = serde_json::from_str::<T>("\"?\"").err().unwrap().to_string();
    refusal.split('`').skip(3).step_by(2).map(|name| format!("{side}::{name}")).collect()
}

/// With `seen`, the link goes through bytes.
fn connect(topology: Topology, folder: &Path, seen: Option<&Kinds>) -> Workbench {
    let (resources, start) = (resources_for(ResourceOptions::default(), Gpu), Start::empty(Rule::LIFE, topology));
    let (session, status) = Session::spawn(Setup::new(resources, start, Cpu, Some(folder.into())), Arc::new(|| ()));
    let link: Box<dyn Link> = match seen {
        Some(seen) => Box::new(ThroughBytes { session, seen: seen.clone() }),
        None => Box::new(session),
    };
    let mut workbench = Workbench::new(link, status, None, true);
    workbench.set_screen([256, 256]);
    workbench
}

/// Uses every kind of message, and returns the generation and the cells after each part of the work.
fn work(seen: Option<&Kinds>) -> Vec<(u128, Set)> {
    let (folder, mut boards) = (tempfile::tempdir().unwrap(), Vec::new());
    let file = |name: &str| FileName::from(folder.path().join(name));
    let mut then = |workbench: &mut Workbench, actions: &[Action]| {
        act(workbench, actions.to_vec());
        workbench.viewport.camera = crate::render::Camera::new([256, 256], 4.0);
        workbench.finish_frame();
        settle(workbench);
        boards.push((workbench.status().generation, shown(workbench)));
    };

    let mut first = connect(TORUS, folder.path(), seen);
    let workbench = &mut first;
    (workbench.viewport.wants_minimap, workbench.viewport.inspected) = (true, Some(Point::new(1, 1)));
    workbench.viewport.wants_populations = true;
    workbench.perform(Action::Browse { folder: String::new(), name: "missing".into() });
    settle(workbench);
    workbench.send(Command::Restart(Some(crate::world::Soup { seed: 7, density: crate::world::Density::HALF })));
    then(workbench, &[Action::Step, Action::SetRule("HighLife".parse().unwrap()), Action::Seek(Seek::Generation(30))]);
    act(workbench, [Action::CheckRule("B9".into()), Action::UseRule("B36/S238".into())]);
    stroke(workbench, Tool::Pencil, &[(-20, 3), (20, 9)]);
    stamp(workbench, "pulsar", (0, 0));
    then(workbench, &[Action::SetEngine(Gpu), Action::Step]);
    stroke(workbench, Tool::Select, &[(0, 0), (9, 6)]);
    stroke(workbench, Tool::Select, &[(1, 1), (-5, 4)]);
    then(workbench, &[UNDO, REDO]);
    then(workbench, &[Action::Transform(Transform::Clockwise), Action::Identify, Action::Copy]);
    then(workbench, &[Action::TakeCensus]);
    then(workbench, &[Action::Cut, Action::Paste("3o$o!".into()), Action::Transform(Transform::FlipLeftRight)]);
    then(workbench, &[Action::Press([20.5, 128.5]), Action::Release, Action::Press([60.5, 128.5]), Action::Escape]);
    then(workbench, &[Action::Save(file("a.rle")), Action::SavePicture(file("a.png")), Action::List(file(""))]);
    workbench.files.shown = vec![file("a.rle")];
    wait_until(workbench, |workbench| workbench.files.preview(&file("a.rle")).and(workbench.files.listing()).is_some());
    then(workbench, &[Action::Escape, Action::PickFile(file("a.rle")), Action::AdvanceInside, Action::Escape]);
    stroke(workbench, Tool::Select, &[(0, 0), (19, 16)]);
    then(workbench, &[Action::Shrink, Action::AdvanceInside, Action::AdvanceOutside]);
    then(workbench, &[Action::Share("https://example.org/".into()), Action::SetEngine(HashLife), Action::SelectAll]);
    then(workbench, &[Action::Reshape(Topology::bounded(20, 20, Edges::Dead).unwrap()), Action::Answer(true)]);
    then(workbench, &[Action::Open(Source::File(file("a.rle"))), Action::Answer(true), Action::SetEngine(Cpu)]);

    let zip = testing::zipped(&[("a.rle", &std::fs::read(folder.path().join("a.rle")).unwrap()), ("b.rle", b"o!")]);
    let open_zip = Action::Open(Source::Bytes("two.zip".into(), zip.into()));
    then(workbench, &[open_zip, Action::ChooseInZip("a.rle".into())]);

    // These depend on the clock or on a fresh seed, so the board is put back afterwards.
    let generation = workbench.status().generation;
    workbench.perform(Action::Seek(Seek::Generation(1 << 60)));
    wait_until(workbench, |workbench| workbench.latest().busy.is_some());
    act(workbench, [Action::Escape, Action::Record(file("a.gif")), Action::StopRecording, Action::ToggleRun]);
    act(workbench, [Action::Compare, Action::StopComparing]);
    wait_until(workbench, |workbench| workbench.latest().comparison.as_ref().is_some_and(|found| found.done == 1.0));
    act(workbench, [Action::Reshape(Topology::bounded(2000, 2000, Edges::Wrap).unwrap()), Action::Randomise]);
    stroke(workbench, Tool::Soup, &[(0, 0), (90, 0)]);
    act(workbench, [Action::Share("https://example.org/".into()), Action::Answer(false), UNDO, UNDO, UNDO]);
    then(workbench, &[Action::Seek(Seek::Generation(generation))]);

    // A window that ends without quitting leaves its autosave for the next.
    let is_board = |file: std::fs::DirEntry| file.path().extension().is_some_and(|end| end == "board");
    let has_autosave =
        || std::fs::read_dir(folder.path().join("autosave-1")).into_iter().flatten().flatten().any(is_board);
    stroke(workbench, Tool::Draw, &[(2, 2)]);
    wait_until(workbench, |_| has_autosave());
    drop(first);
    let mut second = connect(TORUS, folder.path(), seen);
    settle(&mut second);
    act(&mut second, [Action::Answer(true), Action::Quit]);
    assert!(second.status().population > 0);
    second.perform(Action::Answer(true));

    let mut third = connect(Topology::Plane, folder.path(), seen);
    act(&mut third, [Action::Open(Source::Library("glider".into())), Action::ToggleFollow, Action::Clear]);

    let mut too_large = connect(Topology::bounded(1 << 30, 1 << 30, Edges::Wrap).unwrap(), folder.path(), seen);
    wait_until(&mut too_large, |workbench| matches!(workbench.for_window.exit, Some(Err(_))));
    boards
}

#[test]
fn every_kind_of_message_passes_through_bytes_and_gives_the_same_board() {
    let seen = Kinds::default();
    let (direct, through_bytes) = (work(None), work(Some(&seen)));
    assert!(direct.iter().all(|(_, cells)| cells.len() > 20) && direct.iter().collect::<BTreeSet<_>>().len() > 6);
    assert_eq!(through_bytes, direct);
    let mut kinds = BTreeSet::from_iter([variants::<Command>("Command"), variants::<Event>("Event")].concat());
    // Only a link sends these.
    assert!(
        kinds.remove("Command::Nothing") && kinds.remove("Event::Connection") && kinds.remove("Event::Reconnected")
    );
    assert_eq!(*seen.lock().unwrap(), kinds);
}
