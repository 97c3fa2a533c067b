//! What the two ends say to each other. A message travels as postcard, deflated.

use std::fmt::Display;
use std::io::{Read, Write};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::request::Request;
use crate::error::{Error, Report, Result};
use crate::rule::Rule;
use crate::session::protocol::{Command, Event, Frame, Note, Status};
use crate::text;
use crate::world::Raster;

/// The limit for a message of its type's first variant. That holds only text and bytes, which take no more room in
/// memory than they do here.
pub const MOST_BYTES: usize = 256 << 20;
/// The limit for any other. A list of small things can take twenty times as much in memory.
const MOST_STRUCTURED_BYTES: usize = 16 << 20;

/// A file goes in pieces of at most this size, and a reader has room for this many that it has not yet read.
pub const FILE_PIECE_BYTES: usize = 64 << 10;
pub const FILE_PIECES_AHEAD: usize = 128;

pub trait Message: Serialize + DeserializeOwned {}
impl Message for ToFar {}
impl Message for ToNear {}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToFar {
    /// [`Command::Paste`]. It must stay first, to get [`MOST_BYTES`].
    Paste(String),
    /// The first message, and the only one of its kind.
    Begin(Box<Request>),
    Command(Box<Command>),
    /// The next command may name this rule, whose file is at the near end.
    Rule(Rule),
    /// With the number that the far end gave the transfer.
    File(u64, FileReply),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToNear {
    /// It must stay first, to get [`MOST_BYTES`].
    Long(Long),
    /// Work that comes before the welcome: what it is, and the fraction done.
    Preparing(String, f64),
    Welcome(Box<Welcome>),
    /// Why the far end cannot begin, or go on.
    Ended(Report),
    /// The rule of the statuses and frames that follow. Theirs is left as Life, since a rule file may be long.
    Rule(Rule),
    Event(Box<Event>),
    /// The events so far belong together, and can be shown.
    EndOfBatch,
    /// Part of a frame that has not been sent yet, and its [`Frame::commands_done`].
    Patch(Raster, u64),
    File(u64, FileRequest),
}

/// The events that may be very large.
#[derive(Debug, Serialize, Deserialize)]
pub enum Long {
    Copied(String),
    /// With `is_difference`, its bytes have been XORed with those of the frame before.
    Frame {
        frame: Box<Frame>,
        is_difference: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub host: String,
    pub status: Status,
    /// The side of the soup to offer a new user, if that was asked for.
    pub comfortable_side: Option<u32>,
    /// If the board is from an autosave, its note.
    pub resumed: Option<Note>,
}

/// A file is named only by the number of the command in which the near end named it.
#[derive(Debug, Serialize, Deserialize)]
pub enum FileRequest {
    Read(u64),
    /// A piece has been read, so there is room for another.
    More,
    Create(u64),
    Write(Vec<u8>),
    Commit,
    Abandon,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FileReply {
    /// With its length, or 0 if that is not known.
    Opened(u64),
    Piece(Vec<u8>),
    /// All of it has been sent, or it has been committed.
    Done,
    Failed(Report),
}

pub fn malformed(why: impl Display) -> Error {
    Error::input(format!("the other end sent a bad message: {why}"))
        .advise("check that nothing else writes to the link, and that both ends are the same version of Teralife")
}

fn limit_for(first_byte: u8) -> usize {
    if first_byte == 0 { MOST_BYTES } else { MOST_STRUCTURED_BYTES }
}

pub fn encode(message: &impl Message) -> Result<Vec<u8>> {
    let bytes = postcard::to_stdvec(message).map_err(Error::input)?;
    // Deflating adds a little to bytes that it cannot shorten.
    if bytes.len() > limit_for(bytes[0]) / 64 * 63 {
        let size = text::bytes(bytes.len() as u64);
        return Err(Error::input(format!("that is {size}, which is too much to send through the link")));
    }
    // Level 1 has fixed codes, which make nothing of a soup's few shades.
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::new(2));
    Ok(encoder.write_all(&bytes).and_then(|()| encoder.finish())?)
}

/// Also gives its size when inflated.
pub fn decode<M: Message>(deflated: &[u8]) -> Result<(M, usize)> {
    let (mut decoder, mut bytes) = (flate2::bufread::DeflateDecoder::new(deflated), vec![0]);
    decoder.read_exact(&mut bytes).map_err(malformed)?;
    let limit = limit_for(bytes[0]);
    decoder.take(limit as u64).read_to_end(&mut bytes).map_err(malformed)?;
    if bytes.len() > limit {
        return Err(malformed("it is too large"));
    }
    Ok((parse(&bytes)?, bytes.len()))
}

pub fn parse<M: Message>(bytes: &[u8]) -> Result<M> {
    match postcard::take_from_bytes(bytes).map_err(malformed)? {
        (message, []) => Ok(message),
        _ => Err(malformed("it goes on past its end")),
    }
}
