//! Gives a fuzzer the two decoders, with no threads or files.

use std::sync::Arc;

use super::channel::{Channel, Listener};
use super::messages::{self, Message, ToFar, ToNear};
use super::near::inbox::{Allowance, Inbox};
use super::{far, greeting};
use crate::render::{Aim, Camera, Picture, Scene, Theme};
use crate::session::protocol::{Command, Event, Look};
use crate::world::Topology;

/// Reads bytes as each end would. With an even first byte the rest is a stream of packets. Otherwise it is messages
/// before deflation, each after a byte for its length, since few random changes survive inflation. Returns how
/// many events would reach the window.
pub fn decode_link(bytes: &[u8]) -> usize {
    let Some((mode, bytes)) = bytes.split_first() else { return 0 };
    greeting::read(&mut &bytes[..]).ok();
    for (message, _) in messages_in::<ToFar>(*mode, bytes) {
        match message {
            ToFar::Begin(request) if request.is_sound() => drop((request.board_options(), request.resource_options())),
            message => drop(far::command_in(message)),
        }
    }

    let (allowance, camera, theme) = (Arc::new(Allowance::default()), Camera::new([24, 24], 1.0), Theme::Fates);
    let (aim, [on_device, minimap, populations], counted, inspected) = (Aim::Fixed(camera), [false; 3], None, None);
    let look = Look { aim, theme, on_device, counted, minimap, populations, inspected, film_size: [0; 2] };
    allowance.note_command(1, &Command::Look(look));
    let (mut inbox, mut topology, mut count) = (Inbox::new(allowance), Topology::Plane, 0);
    for (message, size) in messages_in::<ToNear>(*mode, bytes) {
        for event in inbox.take(message, size).unwrap_or_default() {
            count += 1;
            match event {
                Event::Status(status) => topology = status.topology,
                Event::Frame(frame) | Event::Minimap(frame) => {
                    let scene = Scene { camera, theme, topology, rule: frame.rule, generation: frame.generation };
                    Picture::paint(&scene, frame.raster.as_ref()).rgb();
                }
                _ => {}
            }
        }
    }
    count
}

fn messages_in<M: Message>(mode: u8, mut bytes: &[u8]) -> Vec<(M, usize)> {
    if mode.is_multiple_of(2) {
        let mut listener = Listener::new(Channel::new(), bytes);
        return std::iter::from_fn(|| listener.next().ok()).collect();
    }
    let mut found = Vec::new();
    while let Some((message, rest)) =
        bytes.split_first().and_then(|(&length, rest)| rest.split_at_checked(length.into()))
    {
        found.extend(messages::parse(message).ok().map(|parsed| (parsed, message.len())));
        bytes = rest;
    }
    found
}
