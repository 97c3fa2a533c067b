//! What the user can do while the session is slow to answer.

use super::*;
use crate::session::protocol::{Browsed, Connection, Found, Health};

/// A link to a session that carries out nothing, and says only what the test puts here.
#[derive(Clone, Default)]
struct Stalled(Arc<Mutex<Vec<Event>>>);

impl Link for Stalled {
    fn send(&mut self, _: Command) {}

    fn receive(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

fn open_stalled() -> (Workbench, impl Fn(&mut Workbench, Event)) {
    let link = Stalled::default();
    let workbench = Workbench::new(Box::new(link.clone()), Status::default(), None, true);
    (workbench, move |workbench, event| {
        link.0.lock().unwrap().push(event);
        workbench.receive();
    })
}

#[test]
fn an_edit_that_is_still_on_its_way_counts_as_unsaved() {
    let source = Source::Library("glider".into());
    for (action, question) in
        [(Action::Quit, Question::Quit), (Action::Open(source.clone()), Question::Replace(source))]
    {
        let (mut workbench, _) = open_stalled();
        workbench.send(Command::Stamp(Point::new(0, 0), Default::default()));
        workbench.perform(action);
        assert!(workbench.messages.question == Some(question) && workbench.for_window.exit.is_none());
    }
}

#[test]
fn while_actions_wait_the_answer_about_one_name_is_not_taken_for_another() {
    let (mut workbench, hear) = open_stalled();
    let browse = |name: &str| Action::Browse { folder: String::new(), name: name.into() };
    workbench.perform(browse("a.pbm"));
    // The first command sets the speed.
    hear(&mut workbench, Event::Browsed(2, Ok(Browsed { path: "a.pbm".into(), found: Found::Nothing })));
    assert!(workbench.latest().browsed.is_some());
    workbench.perform(Action::SelectAll);
    workbench.perform(browse("b.pbm"));
    assert!(workbench.latest().browsed.is_none());
}

#[test]
fn quit_waits_for_a_save_and_asks_instead_if_the_link_is_silent() {
    for save in [Action::Save, Action::SavePicture] {
        let (mut workbench, hear) = open_stalled();
        workbench.perform(save(PathBuf::from("a").into()));
        workbench.perform(Action::Quit);
        assert!(workbench.for_window.exit.is_none());
        let health = Health::Silent(Duration::from_secs(5));
        hear(&mut workbench, Event::Connection(Connection { host: "far".into(), health }));
        workbench.perform(Action::QuitWhenSaved);
        assert!(workbench.for_window.exit.is_none() && workbench.messages.question.is_none());
        workbench.perform(Action::Quit);
        assert!(workbench.for_window.exit.is_none() && workbench.messages.question == Some(Question::Quit));
        workbench.perform(Action::Answer(true));
        assert!(workbench.for_window.exit.is_some());
    }
}

#[test]
fn a_stroke_is_echoed_during_a_save() {
    let (mut workbench, _) = open_stalled();
    workbench.perform(Action::Save(PathBuf::from("a.rle").into()));
    drag(&workbench, Tool::Pencil, &[(0, 0), (5, 5)]).into_iter().for_each(|action| workbench.perform(action));
    assert!(workbench.pointer.has_pending_strokes());
}
