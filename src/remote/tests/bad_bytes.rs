//! Each end, with another end that does not keep to the protocol.

use std::io::BufReader;

use super::*;
use crate::remote::channel::{Channel, Lane, Listener};
use crate::remote::messages::{self, FileReply, FileRequest, Long, Message, ToFar, ToNear};
use crate::remote::{fuzzing, greeting};
use crate::session::protocol::{Command, Event, Health, Link, Listing, Source, Speed, Status};
use crate::world::{Bitmap, Rect, Topology};

/// An end that is played by hand.
struct Puppet {
    channel: Arc<Channel>,
    listener: Listener<BufReader<Box<dyn Read + Send>>>,
}

impl Puppet {
    fn greet(Line { input, mut output, .. }: Line) -> Self {
        let (channel, mut input) = (Channel::new(), BufReader::new(input));
        greeting::write(&mut output).unwrap();
        assert!(greeting::read(&mut input).unwrap());
        channel.transmit(output, || ());
        Self { listener: Listener::new(channel.clone(), input), channel }
    }

    fn say(&self, message: impl Message) {
        self.channel.post(Lane::Events, &message);
    }

    fn hear<M: Message, T>(&mut self, wanted: impl Fn(M) -> Option<T>) -> T {
        std::iter::repeat_with(|| self.listener.next().unwrap().0).find_map(wanted).unwrap()
    }
}

impl Drop for Puppet {
    fn drop(&mut self) {
        self.channel.abandon();
    }
}

fn with_puppet_far_end() -> (Puppet, Remote) {
    let [(far_input, output), (input, far_output)] = [(); 2].map(|()| io::pipe().unwrap());
    let line = Mutex::new(Some(Line { input: Box::new(input), output: Box::new(output), carrier: None }));
    let dialler: Dialler = Arc::new(move || Ok(line.lock().unwrap().take().unwrap()));
    let near = std::thread::spawn(|| connect(dialler, request(8, 8, EngineKind::Cpu)).unwrap().0);
    let far = Puppet::greet(Line { input: Box::new(far_input), output: Box::new(far_output), carrier: None });
    let welcome = Welcome { host: "a\x1b[2J".into(), status: Status::default(), comfortable_side: None, resumed: None };
    far.say(ToNear::Welcome(Box::new(welcome)));
    (far, near.join().unwrap())
}

/// Why the link was dropped. No event but the link's own may come first.
fn cause_of_loss(remote: &mut Remote) -> String {
    for _ in 0..60_000 {
        for event in remote.receive() {
            let Event::Connection(connection) = event else { panic!("{event:?} was let through") };
            assert!(!connection.host.contains('\x1b'));
            if let Health::Lost(report) = connection.health {
                return crate::Error::from_report(report).to_string();
            }
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("the link stayed up")
}

#[test]
fn the_far_end_gets_only_the_files_that_commands_name_in_the_way_that_they_name_them() {
    let (folder, (mut far, mut remote)) = (tempfile::tempdir().unwrap(), with_puppet_far_end());
    let [opened, saved, listed] = ["opened.rle", "saved.rle", "listed.rle"].map(|name| folder.path().join(name));
    [&opened, &saved, &listed].into_iter().for_each(|path| std::fs::write(path, "o!").unwrap());
    remote.send(Command::Open(Source::File(opened.clone().into())));
    remote.send(Command::Save(saved.clone().into()));
    remote.send(Command::Preview(vec![listed.into()]));
    let commands = [(); 3].map(|()| far.hear(|it| if let ToFar::Command(command) = it { Some(command) } else { None }));
    assert!(!format!("{commands:?}").contains("Preview"));

    let mut transfer = 0;
    let mut is_granted = |far: &mut Puppet, request: FileRequest| {
        transfer += 1;
        far.say(ToNear::File(transfer, request));
        far.hear(|message| match message {
            ToFar::File(number, reply) if number == transfer => Some(matches!(reply, FileReply::Opened(_))),
            _ => None,
        })
    };
    let mut granted = |far: &mut Puppet| {
        [0, 1, 2, 3, 4].map(|n| [is_granted(far, FileRequest::Read(n)), is_granted(far, FileRequest::Create(n))])
    };
    assert_eq!(granted(&mut far), [[false; 2], [true, false], [false, true], [false; 2], [false; 2]]);
    far.say(ToNear::Event(Box::new(Event::Status(Box::new(Status { commands_done: 3, ..Status::default() })))));
    far.say(ToNear::EndOfBatch);
    assert_eq!(granted(&mut far), [[false; 2]; 5]);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3);
    assert_eq!([opened, saved].map(|path| std::fs::read(path).unwrap()), [b"o!"; 2]);
}

#[test]
fn the_near_end_drops_a_link_that_brings_what_it_should_not() {
    let event = |event: Event| ToNear::Event(Box::new(event));
    let flat = Topology::Bounded { width: 0, height: 0, edges: crate::Edges::Wrap, shift: Default::default() };
    for message in [
        event(Event::Listing(PathBuf::from("/etc").into(), Ok(Listing::default()))),
        event(Event::Reconnected(None)),
        event(Event::Selected(Some(Rect::new(i64::MAX, 0, 9, 9)))),
        event(Event::Status(Box::new(Status { topology: flat, ..Status::default() }))),
        ToNear::Long(Long::Copied("nobody asked for this".into())),
        ToNear::Preparing(String::new(), 0.0),
    ] {
        let (far, mut remote) = with_puppet_far_end();
        far.say(message);
        far.say(ToNear::EndOfBatch);
        assert!(cause_of_loss(&mut remote).contains("sent a bad message"));
    }
}

#[test]
fn the_far_end_answers_a_bad_command_with_an_error_and_ends() {
    for command in [
        Command::SetSpeed(Speed::Unlimited(200)),
        Command::Copy(Rect::new(0, 0, u64::MAX, 1)),
        Command::Record(PathBuf::from("a.gif").into()),
    ] {
        let machine = FarMachine::default();
        let mut near = Puppet::greet(machine.dialler(None)().unwrap());
        near.say(ToFar::Begin(Box::new(request(8, 8, EngineKind::Cpu))));
        near.hear(|message| matches!(message, ToNear::Welcome(_)).then_some(()));
        near.say(ToFar::Command(Box::new(command)));
        let report = near.hear(|message| if let ToNear::Ended(report) = message { Some(report) } else { None });
        assert!(crate::Error::from_report(report).to_string().contains("sent a bad message"));
        machine.await_ends();
    }
}

#[test]
fn a_message_that_inflates_past_the_limit_or_has_a_false_bitmap_is_refused() {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&vec![1; 17 << 20]).unwrap();
    assert!(messages::decode::<ToNear>(&encoder.finish().unwrap()).unwrap_err().to_string().contains("too large"));

    let bitmap = |planes: Vec<Vec<u64>>| postcard::to_stdvec(&(Rect::new(0, 0, 65, 2), planes)).unwrap();
    let is_read = |planes: Vec<Vec<u64>>| postcard::from_bytes::<Bitmap>(&bitmap(planes)).is_ok();
    assert_eq!(
        [vec![vec![0; 4]], vec![], vec![vec![0; 3]], vec![vec![0; 4]; 10]].map(is_read),
        [true, false, false, false]
    );
}

#[test]
fn a_rule_from_the_link_is_never_looked_for_in_a_folder() {
    let name = "Langtons-Ant";
    assert!(name.parse::<crate::Rule>().is_ok(), "Golly is installed; scripts/test does that");
    assert!(postcard::from_bytes::<crate::Rule>(&postcard::to_stdvec(name).unwrap()).is_err());
}

#[test]
fn whatever_comes_in_place_of_the_greeting_is_named() {
    let refusal = |mut bytes: &[u8]| greeting::read(&mut bytes).unwrap_err().to_string();
    assert!(
        refusal(b"\x1b[1mWelcome\n to gpubox\nteralife-link 1 0.1.0\n").starts_with("\"[1mWelcome to gpubox\" came")
    );
    assert!(refusal(b"\nteralife-link 1 0.1.0\n").starts_with("a blank line came"));
    assert!(refusal(b"teralife-link 999 7.0.0\n").contains("Teralife 7.0.0, with version 999"));
    assert!(refusal(b"teralife-link 1 0.1.0\r\n").contains("terminal"));
    assert!(refusal(&[b"teralife-link ".as_slice(), &[b'1'; 999]].concat()).contains("greeting"));
}

/// The fuzzer's way in must reach the checks, which the fuzzer itself cannot tell.
#[test]
fn the_fuzzers_way_in_takes_messages_as_they_are_before_deflation() {
    let messages = [ToNear::Event(Box::new(Event::Status(Box::default()))), ToNear::EndOfBatch];
    let parts =
        messages.map(|message| postcard::to_stdvec(&message).unwrap()).map(|it| [vec![it.len() as u8], it].concat());
    assert_eq!(fuzzing::decode_link(&[vec![1], parts.concat()].concat()), 1);
}
