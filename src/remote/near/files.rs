//! This machine's files, as the far end may use them: only those that a command named, in the way that it named them,
//! and only until that command is done.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, mpsc};

use super::origin::Origin;
use crate::error::{Error, Result};
use crate::platform::files::AtomicFile;
use crate::remote::channel::{Channel, Lane};
use crate::remote::locking::lock;
use crate::remote::messages::{FILE_PIECE_BYTES, FILE_PIECES_AHEAD, FileReply, FileRequest, ToFar};

#[derive(Clone)]
enum Use {
    Read(Origin),
    Write { path: PathBuf, gzip: bool },
}

enum Transfer {
    /// Each unit that is sent lets another piece go. Dropping it stops the thread that reads the file.
    Sending(mpsc::SyncSender<()>),
    /// With the number of the command that named the file.
    Receiving(Box<AtomicFile>, u64),
}

#[derive(Default)]
struct State {
    /// By the command's number.
    allowed: Vec<(u64, Use)>,
    /// With its number, and the bytes that it has moved.
    current: Option<(u64, Transfer, u64)>,
}

pub struct Transfers {
    channel: Arc<Channel>,
    state: Mutex<State>,
}

impl Transfers {
    pub fn new(channel: Arc<Channel>) -> Self {
        Self { channel, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn allow_reading(&self, command: u64, origin: Origin) {
        self.state().allowed.push((command, Use::Read(origin)));
    }

    pub fn allow_writing(&self, command: u64, path: PathBuf, gzip: bool) {
        self.state().allowed.push((command, Use::Write { path, gzip }));
    }

    pub fn forget_up_to(&self, command: u64) {
        self.state().allowed.retain(|(number, ..)| *number > command);
    }

    /// Stops the file that is on its way, whatever the far end does, and withdraws the rest.
    pub fn cancel(&self) {
        if let Some((number, ..)) = std::mem::take(&mut *self.state()).current {
            reply(&self.channel, number, Err(Error::interrupted()));
        }
    }

    /// The bytes so far of the file that is on its way.
    pub fn moved(&self) -> Option<u64> {
        self.state().current.as_ref().map(|(.., moved)| *moved)
    }

    pub fn take(&self, number: u64, request: FileRequest) {
        let mut state = self.state();
        let current = state.current.take_if(|(own, ..)| *own == number);
        match (request, current) {
            (FileRequest::Read(command), _) => self.begin(&mut state, number, command, true),
            (FileRequest::Create(command), _) => self.begin(&mut state, number, command, false),
            (FileRequest::More, Some((_, Transfer::Sending(room), moved))) => {
                room.try_send(()).ok();
                state.current = Some((number, Transfer::Sending(room), moved + FILE_PIECE_BYTES as u64));
            }
            (FileRequest::Write(bytes), Some((_, Transfer::Receiving(mut file, command), moved))) => {
                match file.write_all(&bytes) {
                    Ok(()) => {
                        state.current = Some((number, Transfer::Receiving(file, command), moved + bytes.len() as u64))
                    }
                    Err(error) => reply(&self.channel, number, Err(error.into())),
                }
            }
            (FileRequest::Commit, Some((_, Transfer::Receiving(file, command), _))) => {
                state.allowed.retain(|(number, ..)| *number != command);
                drop(state);
                reply(&self.channel, number, file.commit().map(|()| FileReply::Done));
            }
            // It is abandoned, or was cancelled here while this was on its way.
            _ => {}
        }
    }

    fn begin(&self, state: &mut State, number: u64, command: u64, reads: bool) {
        let allowed = state.allowed.iter().find(|(own, how)| *own == command && matches!(how, Use::Read(_)) == reads);
        let transfer = match allowed.cloned() {
            None => Err(Error::interrupted()),
            Some((_, Use::Write { path, gzip })) => AtomicFile::create(&path, gzip).map(|file| {
                reply(&self.channel, number, Ok(FileReply::Opened(0)));
                Transfer::Receiving(Box::new(file), command)
            }),
            Some((_, Use::Read(origin))) => {
                let (channel, (sender, room)) = (self.channel.clone(), mpsc::sync_channel(FILE_PIECES_AHEAD));
                std::thread::spawn(move || reply(&channel, number, send(&channel, number, &origin, &room)));
                Ok(Transfer::Sending(sender))
            }
        };
        let transfer = transfer.map_err(|error| reply(&self.channel, number, Err(error))).ok();
        state.current = transfer.map(|transfer| (number, transfer, 0));
    }
}

fn reply(channel: &Channel, number: u64, reply: Result<FileReply>) {
    channel.post(Lane::Files, &ToFar::File(number, reply.unwrap_or_else(|error| FileReply::Failed(*error.report))));
}

/// Returns the last reply.
fn send(channel: &Channel, number: u64, origin: &Origin, room: &mpsc::Receiver<()>) -> Result<FileReply> {
    let mut file = origin.open()?;
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    reply(channel, number, Ok(FileReply::Opened(length)));
    let mut may_send = FILE_PIECES_AHEAD;
    loop {
        let mut piece = Vec::with_capacity(FILE_PIECE_BYTES);
        if (&mut file).take(FILE_PIECE_BYTES as u64).read_to_end(&mut piece)? == 0 {
            return Ok(FileReply::Done);
        }
        match if may_send == 0 { room.recv().map_err(|_| mpsc::TryRecvError::Disconnected) } else { room.try_recv() } {
            Ok(()) => {}
            Err(mpsc::TryRecvError::Empty) => may_send -= 1,
            Err(mpsc::TryRecvError::Disconnected) => return Err(Error::interrupted()),
        }
        channel.await_room_for_file(&|| Ok(()))?;
        reply(channel, number, Ok(FileReply::Piece(piece)));
    }
}
