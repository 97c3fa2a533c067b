//! The near end's files, as the session reads and writes them. One is on its way at a time.

use std::io::{self, BufWriter, Cursor, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::remote::channel::{self, Channel, Lane};
use crate::remote::locking::lock;
use crate::remote::messages::{FILE_PIECE_BYTES, FILE_PIECES_AHEAD, FileReply, FileRequest, ToNear, malformed};
use crate::session::{NearFiles, NewFile};

#[derive(Default)]
struct Current {
    number: u64,
    replies: Option<SyncSender<FileReply>>,
    is_closed: bool,
}

pub struct FilesAcross {
    channel: Arc<Channel>,
    current: Mutex<Current>,
}

impl FilesAcross {
    pub fn new(channel: Arc<Channel>) -> Self {
        Self { channel, current: Mutex::default() }
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        lock(&self.current)
    }

    /// Replies to a transfer that has been abandoned are dropped.
    pub fn take(&self, transfer: u64, reply: FileReply) -> Result<()> {
        let current = self.current();
        let is_too_long = matches!(&reply, FileReply::Piece(bytes) if bytes.len() > FILE_PIECE_BYTES);
        let replies = current.replies.as_ref().filter(|_| current.number == transfer);
        if is_too_long || matches!(replies.map(|replies| replies.try_send(reply)), Some(Err(TrySendError::Full(_)))) {
            return Err(malformed("it sends more of a file than there is room for"));
        }
        Ok(())
    }

    /// No more replies will come.
    pub fn close(&self) {
        *self.current() = Current { is_closed: true, ..Current::default() };
    }

    pub fn check(&self) -> Result<()> {
        if self.current().is_closed { Err(channel::closed()) } else { Ok(()) }
    }

    /// Also returns the file's length.
    fn begin(&self, request: FileRequest, waiting: &dyn Fn() -> Result<()>) -> Result<(Transfer, u64)> {
        // There is also room for the first reply and the last.
        let ((sender, replies), mut current) = (mpsc::sync_channel(FILE_PIECES_AHEAD + 2), self.current());
        (current.number, current.replies) = (current.number + 1, Some(sender).filter(|_| !current.is_closed));
        let transfer = Transfer { channel: self.channel.clone(), number: current.number, replies };
        drop(current);
        transfer.ask(request);
        match transfer.reply(waiting)? {
            FileReply::Opened(length) => Ok((transfer, length)),
            _ => Err(out_of_turn()),
        }
    }
}

fn out_of_turn() -> Error {
    malformed("it answers out of turn about a file")
}

impl NearFiles for FilesAcross {
    fn open<'a>(&self, command: u64, progress: Progress<'a>) -> Result<Box<dyn Read + 'a>> {
        let (transfer, length) = self.begin(FileRequest::Read(command), &|| progress(0.0))?;
        Ok(Box::new(Incoming { transfer, progress, piece: Cursor::default(), done: 0, length, has_ended: false }))
    }

    fn create<'a>(&self, command: u64, waiting: &'a dyn Fn() -> Result<()>) -> Result<Box<dyn NewFile + 'a>> {
        let (transfer, _) = self.begin(FileRequest::Create(command), waiting)?;
        Ok(Box::new(BufWriter::with_capacity(FILE_PIECE_BYTES, Outgoing { transfer, waiting })))
    }
}

struct Transfer {
    channel: Arc<Channel>,
    number: u64,
    replies: Receiver<FileReply>,
}

impl Transfer {
    fn ask(&self, request: FileRequest) {
        self.channel.post(Lane::Files, &ToNear::File(self.number, request));
    }

    fn reply(&self, waiting: &dyn Fn() -> Result<()>) -> Result<FileReply> {
        loop {
            match self.replies.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => return unless_failed(reply),
                Err(RecvTimeoutError::Timeout) => self.channel.check().and_then(|()| waiting())?,
                Err(RecvTimeoutError::Disconnected) => return Err(channel::closed()),
            }
        }
    }
}

fn unless_failed(reply: FileReply) -> Result<FileReply> {
    let FileReply::Failed(mut report) = reply else { return Ok(reply) };
    report.tame();
    Err(Error::from_report(report))
}

impl Drop for Transfer {
    fn drop(&mut self) {
        self.ask(FileRequest::Abandon);
    }
}

struct Incoming<'a> {
    transfer: Transfer,
    progress: Progress<'a>,
    piece: Cursor<Vec<u8>>,
    done: u64,
    length: u64,
    has_ended: bool,
}

impl Read for Incoming<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A link that drops is an error, and never the file's end: half a pattern would pass for a whole one.
        while !self.has_ended && self.piece.position() == self.piece.get_ref().len() as u64 {
            let fraction = self.done as f64 / self.length.max(self.done + 1) as f64;
            let waiting = || (self.progress)(fraction);
            match waiting().and_then(|()| self.transfer.reply(&waiting)).map_err(io::Error::other)? {
                FileReply::Piece(bytes) => {
                    (self.done, self.piece) = (self.done + bytes.len() as u64, Cursor::new(bytes))
                }
                FileReply::Done => self.has_ended = true,
                _ => return Err(io::Error::other(out_of_turn())),
            }
            self.transfer.ask(FileRequest::More);
        }
        self.piece.read(buffer)
    }
}

struct Outgoing<'a> {
    transfer: Transfer,
    waiting: &'a dyn Fn() -> Result<()>,
}

impl Write for Outgoing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.transfer.channel.await_room_for_file(self.waiting).map_err(io::Error::other)?;
        if let Ok(reply) = self.transfer.replies.try_recv() {
            return Err(io::Error::other(unless_failed(reply).err().unwrap_or_else(out_of_turn)));
        }
        let piece = &bytes[..bytes.len().min(FILE_PIECE_BYTES)];
        self.transfer.ask(FileRequest::Write(piece.to_vec()));
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for BufWriter<Outgoing<'_>> {
    fn commit(self: Box<Self>) -> Result<()> {
        let Outgoing { transfer, waiting } = self.into_inner().map_err(|error| error.into_error())?;
        transfer.ask(FileRequest::Commit);
        match transfer.reply(waiting)? {
            FileReply::Done => Ok(()),
            _ => Err(out_of_turn()),
        }
    }
}
