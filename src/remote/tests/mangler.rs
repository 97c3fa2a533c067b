//! A link that changes a number in some messages to an extreme one, and passes on those that the checks accept.

use rand::seq::IndexedRandom;
use rand::{RngExt, rngs::StdRng};
use serde::{Serialize, de::DeserializeOwned};

use crate::remote::checks;
use crate::session::Session;
use crate::session::protocol::{Command, Event, Link};

pub struct Mangler {
    pub session: Session,
    pub random: StdRng,
    /// Otherwise it changes events.
    pub changes_commands: bool,
}

impl Mangler {
    fn mangled<T: Serialize + DeserializeOwned>(&mut self, message: &T) -> Option<T> {
        let mut text = serde_json::to_string(message).unwrap();
        // A raster's bytes would crowd out the other numbers.
        let numbers = regex_lite::Regex::new(r"\[[0-9,]{200,}\]|(-?[0-9][0-9.e-]*)").unwrap();
        let places: Vec<_> = numbers.captures_iter(&text).filter_map(|found| Some(found.get(1)?.range())).collect();
        let power = *[0, 1, 8, 16, 31, 32, 59, 60, 61, 62, 63, 64, 127, 128].choose(&mut self.random)?;
        let size = (u128::MAX >> (128 - power.max(1))).saturating_add(self.random.random_range(0..2)) * power.min(1);
        let sign = if self.random.random_ratio(1, 4) { "-" } else { "" };
        text.replace_range(places.choose(&mut self.random)?.clone(), &format!("{sign}{size}"));
        serde_json::from_str(&text).ok()
    }
}

impl Link for Mangler {
    fn send(&mut self, command: Command) {
        assert!(!self.session.has_ended(), "the session panicked");
        let changed = self.changes_commands.then(|| self.mangled(&command)).flatten().filter(checks::command);
        self.session.send(changed.unwrap_or(command));
    }

    fn receive(&mut self) -> Vec<Event> {
        let is_accepted = |event: &mut Event| match event {
            Event::Frame(frame) => checks::frame(frame, [2048; 2]),
            event => checks::event(event),
        };
        let events = self.session.receive().into_iter().map(|event| {
            let mut changed = (!self.changes_commands).then(|| self.mangled(&event)).flatten();
            changed.take_if(is_accepted).unwrap_or(event)
        });
        events.collect()
    }
}
