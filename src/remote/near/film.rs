//! A film of what the window shows. It is made here, from the frames that arrive, so nothing more has to travel.

use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::memory::Ledger;
use crate::remote::locking::lock;
use crate::render::{Aim, Scene};
use crate::session::protocol::{Event, Frame, Look};
use crate::session::{Mailbox, Recorder};
use crate::world::{Raster, Topology};

/// What is known of the view.
#[derive(Default)]
struct View {
    look: Option<Look>,
    frame: Option<Frame>,
    topology: Topology,
    is_running: bool,
    /// Whether the film lacks the frame.
    is_new: bool,
    /// The length of the film that is being made.
    seconds: Option<f64>,
    size: [u32; 2],
}

impl View {
    fn picture(&self) -> Option<(Scene, Option<Raster>)> {
        let (look, frame) = self.look.zip(self.frame.as_ref())?;
        let camera = if let Aim::Fixed(camera) = look.aim { camera } else { frame.followed? };
        let Frame { rule, generation, .. } = *frame;
        Some((Scene { camera, theme: look.theme, topology: self.topology, rule, generation }, frame.raster.clone()))
    }
}

pub struct Film {
    mailbox: Arc<Mailbox>,
    view: Arc<Mutex<View>>,
    /// The sender wakes the thread, and dropping it ends the film.
    thread: Mutex<Option<(mpsc::SyncSender<()>, JoinHandle<()>)>>,
}

impl Film {
    pub fn new(mailbox: Arc<Mailbox>) -> Self {
        Self { mailbox, view: Arc::default(), thread: Mutex::default() }
    }

    pub fn seconds(&self) -> Option<f64> {
        lock(&self.view).seconds
    }

    /// Returns the size of the film that is being made, or zeros.
    pub fn look(&self, look: Look) -> [u32; 2] {
        let mut view = lock(&self.view);
        view.look = Some(look);
        view.seconds.map_or([0; 2], |_| view.size)
    }

    pub fn note(&self, event: &Event) {
        let mut view = lock(&self.view);
        match event {
            Event::Status(status) => (view.topology, view.is_running) = (status.topology, status.is_running),
            Event::Frame(frame) => (view.frame, view.is_new) = (Some(frame.clone()), true),
            _ => return,
        }
        drop(view);
        lock(&self.thread).iter().for_each(|(waker, _)| _ = waker.try_send(()));
    }

    pub fn begin(&self, path: &Path, memory: &Ledger) -> Result<()> {
        self.stop();
        let first = lock(&self.view).picture().ok_or_else(|| Error::input("there is no view to record yet"))?;
        let mut recorder = Recorder::begin(path, first, memory)?;
        recorder.add_frame()?;
        lock(&self.view).size = recorder.size;
        lock(&self.view).seconds = Some(0.0);
        let (view, mailbox, (waker, news)) = (self.view.clone(), self.mailbox.clone(), mpsc::sync_channel(1));
        let work = move || {
            let outcome = record(recorder, &view, &news);
            lock(&view).seconds = None;
            match outcome {
                Ok(notices) => mailbox.report_all(notices.into_iter().map(Event::Notice)),
                Err(error) => mailbox.report(Event::Failed(*error.report)),
            }
        };
        *lock(&self.thread) = Some((waker, std::thread::spawn(work)));
        Ok(())
    }

    /// Waits for the file to be finished.
    pub fn stop(&self) {
        // The lock is held throughout, so that a second caller waits too.
        let mut thread = lock(&self.thread);
        if let Some((waker, thread)) = thread.take() {
            drop(waker);
            thread.join().ok();
        }
    }
}

/// Returns what to tell the user.
fn record(mut recorder: Recorder, view: &Mutex<View>, news: &mpsc::Receiver<()>) -> Result<Vec<String>> {
    loop {
        let wait = recorder.wait(lock(view).is_running).unwrap_or(Duration::from_secs(3600));
        let has_ended = news.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Disconnected);
        let mut seen = lock(view);
        let (picture, is_running) =
            (std::mem::take(&mut seen.is_new).then(|| seen.picture()).flatten(), seen.is_running);
        seen.seconds = Some(recorder.seconds());
        drop(seen);
        picture.into_iter().for_each(|(scene, raster)| recorder.show(scene, raster));
        if has_ended {
            return recorder.finish();
        } else if recorder.wait(is_running) == Some(Duration::ZERO) {
            recorder.add_frame()?;
        }
    }
}
