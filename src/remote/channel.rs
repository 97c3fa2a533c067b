//! Carries messages both ways over a pair of pipes, in small packets, so that an urgent one can overtake a long one.
//!
//! A packet is a byte for its kind, two for its length, lowest first, and that many more.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::flow::Flow;
use super::messages::{self, Message, malformed};
use crate::error::{Error, Result};
use crate::remote::locking::lock;

/// Messages keep their order within a lane. The first lane that has any goes first.
#[derive(Clone, Copy)]
pub enum Lane {
    Urgent,
    Events,
    Files,
}

const LANES: u8 = 3;
/// The kinds of packet. Those below `LAST_PIECE` are the earlier pieces of a message, with the lane as their kind.
const LAST_PIECE: u8 = LANES;
const PING: u8 = 2 * LANES;
/// With the number of packets of other kinds that have arrived, in eight bytes.
const ACKNOWLEDGEMENT: u8 = PING + 1;
const PIECE_BYTES: usize = 8 << 10;

/// An end that has had nothing to send for this long sends a ping.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// After this long without a byte, the link counts as dropped.
const PATIENCE: Duration = Duration::from_secs(30);

struct State {
    /// Each lane's messages, as the packets that are still to go.
    lanes: [VecDeque<Vec<u8>>; LANES as usize],
    flow: Flow,
    next_ping: Instant,
    received: u64,
    owes_acknowledgement: bool,
    /// When the wait for the next packet began. There is none while a message is being dealt with.
    listening_since: Option<Instant>,
    /// Nothing more may be queued, and then nothing more will be written.
    is_closed: bool,
    is_finished: bool,
}

pub struct Channel {
    state: Mutex<State>,
    changed: Condvar,
}

fn packet(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[kind][..], &(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

pub fn closed() -> Error {
    io::Error::other("the connection has closed").into()
}

impl State {
    /// What may be written now. If that is nothing, how long to wait.
    fn due(&mut self, now: Instant) -> Result<Vec<u8>, Duration> {
        let mut bytes = Vec::new();
        if std::mem::take(&mut self.owes_acknowledgement) {
            bytes = packet(ACKNOWLEDGEMENT, &self.received.to_le_bytes());
        }
        while bytes.len() < 4 * PIECE_BYTES {
            let may_send = self.is_closed || self.flow.wait(now) == Some(Duration::ZERO);
            let open_lanes = if may_send { LANES.into() } else { usize::from(self.flow.has_spare_room()) };
            let piece = self.lanes[..open_lanes].iter_mut().find_map(VecDeque::pop_front);
            let Some(next) = piece.or_else(|| (now >= self.next_ping).then(|| packet(PING, &[]))) else { break };
            self.flow.note_sent(next.len(), now);
            self.next_ping = now + HEARTBEAT;
            bytes.extend(next);
        }
        let until_piece = self.flow.wait(now).filter(|_| self.lanes.iter().any(|lane| !lane.is_empty()));
        if bytes.is_empty() { Err(until_piece.unwrap_or(HEARTBEAT).min(self.next_ping - now)) } else { Ok(bytes) }
    }
}

impl Channel {
    pub fn new() -> Arc<Self> {
        let (now, (lanes, received, listening_since)) = (Instant::now(), Default::default());
        let state = State {
            lanes,
            flow: Flow::new(now),
            next_ping: now,
            received,
            owes_acknowledgement: false,
            listening_since,
            is_closed: false,
            is_finished: false,
        };
        Arc::new(Self { state: Mutex::new(state), changed: Condvar::new() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Writes to `output` from a thread of its own, until the channel is closed. That thread calls `on_progress` after
    /// each write.
    pub fn transmit(self: &Arc<Self>, mut output: Box<dyn Write + Send>, on_progress: impl Fn() + Send + 'static) {
        let channel = self.clone();
        std::thread::spawn(move || {
            while let Some(bytes) = channel.next_to_write()
                && output.write_all(&bytes).and_then(|()| output.flush()).is_ok()
            {
                channel.changed.notify_all();
                on_progress();
            }
            drop(output);
            channel.state().is_finished = true;
            channel.abandon();
            on_progress();
        });
    }

    fn next_to_write(&self) -> Option<Vec<u8>> {
        let mut state = self.state();
        loop {
            match state.due(Instant::now()) {
                Ok(bytes) => return Some(bytes),
                Err(_) if state.is_closed => return None,
                Err(wait) => state = self.changed.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0,
            }
        }
    }

    /// Queues a message, and returns its size on the wire. It fails only if the message is too large.
    pub fn send(&self, lane: Lane, message: &impl Message) -> Result<usize> {
        let bytes = messages::encode(message)?;
        let last = bytes.len().div_ceil(PIECE_BYTES) - 1;
        let kind = |index: usize| lane as u8 + if index == last { LAST_PIECE } else { 0 };
        let packets = bytes.chunks(PIECE_BYTES).enumerate().map(|(index, piece)| packet(kind(index), piece));
        let mut state = self.state();
        if !state.is_closed {
            state.lanes[lane as usize].extend(packets);
        }
        self.changed.notify_all();
        Ok(bytes.len())
    }

    /// The same for a message that is known to be small.
    pub fn post(&self, lane: Lane, message: &impl Message) {
        if let Err(error) = self.send(lane, message) {
            log::error!("{error}");
        }
    }

    pub fn is_idle(&self, lane: Lane) -> bool {
        self.state().lanes[lane as usize].is_empty()
    }

    /// Waits until the files' lane is nearly empty, calling `waiting` now and then.
    pub fn await_room_for_file(&self, waiting: &dyn Fn() -> Result<()>) -> Result<()> {
        loop {
            self.check().and_then(|()| waiting())?;
            let is_full = |state: &mut State| state.lanes[Lane::Files as usize].len() > 32;
            let woken = self.changed.wait_timeout_while(self.state(), Duration::from_millis(50), is_full);
            if !woken.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
                return Ok(());
            }
        }
    }

    pub fn round_trip(&self) -> Option<Duration> {
        self.state().flow.round_trip()
    }

    pub fn time_for(&self, bytes: usize) -> Duration {
        self.state().flow.time_for(bytes)
    }

    pub fn silence(&self) -> Duration {
        self.state().listening_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// Fails if the other end has been silent for too long.
    pub fn check_silence(&self) -> Result<()> {
        if self.silence() > PATIENCE {
            return Err(io::Error::other(format!("nothing has come for {} seconds", PATIENCE.as_secs())).into());
        }
        Ok(())
    }

    /// Also fails if the channel is closed.
    pub fn check(&self) -> Result<()> {
        if self.state().is_closed { Err(closed()) } else { self.check_silence() }
    }

    /// Closes the output, without sending what is queued.
    pub fn abandon(&self) {
        let mut state = self.state();
        (state.is_closed, state.lanes) = (true, Default::default());
        self.changed.notify_all();
    }

    /// Sends what is queued, apart from files, and closes the output. It waits for that, but not for long.
    pub fn finish(&self) {
        let mut state = self.state();
        state.is_closed = true;
        state.lanes[Lane::Files as usize].clear();
        self.changed.notify_all();
        drop(self.changed.wait_timeout_while(state, Duration::from_secs(2), |state| !state.is_finished));
    }
}

/// The receiving half of a channel.
pub struct Listener<R> {
    channel: Arc<Channel>,
    input: R,
    /// The pieces so far of each lane's next message.
    pieces: [Vec<u8>; LANES as usize],
}

impl<R: Read> Listener<R> {
    pub fn new(channel: Arc<Channel>, input: R) -> Self {
        Self { channel, input, pieces: Default::default() }
    }

    /// Waits for the next message. Also gives its size in memory, roughly.
    pub fn next<M: Message>(&mut self) -> Result<(M, usize)> {
        loop {
            self.channel.state().listening_since = Some(Instant::now());
            let (kind, bytes) = self.read_packet()?;
            let mut state = self.channel.state();
            state.listening_since = None;
            self.channel.changed.notify_all();
            if kind == ACKNOWLEDGEMENT {
                let count = bytes.try_into().map(u64::from_le_bytes);
                if !count.is_ok_and(|count| state.flow.note_acknowledged(count, Instant::now())) {
                    return Err(malformed("it acknowledges what was never sent"));
                }
                continue;
            }
            (state.received, state.owes_acknowledgement) = (state.received + 1, true);
            drop(state);
            if kind == PING {
                continue;
            }
            let pieces = &mut self.pieces[usize::from(kind % LANES)];
            pieces.extend(bytes);
            if pieces.len() > messages::MOST_BYTES {
                return Err(malformed("it is too large"));
            } else if kind >= LAST_PIECE {
                return messages::decode(&std::mem::take(pieces));
            }
        }
    }

    fn read_packet(&mut self) -> Result<(u8, Vec<u8>)> {
        let mut head = [0; 3];
        self.input.read_exact(&mut head).map_err(|_| closed())?;
        let (kind, length) = (head[0], usize::from(u16::from_le_bytes([head[1], head[2]])));
        if kind > ACKNOWLEDGEMENT || length > PIECE_BYTES {
            return Err(malformed("it is not a packet"));
        }
        let mut bytes = vec![0; length];
        self.input.read_exact(&mut bytes).map_err(|_| closed())?;
        Ok((kind, bytes))
    }
}
