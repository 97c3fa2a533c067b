//! Takes off what may be wrapped round any format: gzip, and the encoding that a byte-order mark names.

use std::{
    cell::Cell,
    io::{self, BufRead, BufReader, Cursor, Read},
    rc::Rc,
};

use flate2::read::MultiGzDecoder;

use crate::{
    error::{Error, Result},
    format::limits::GZIP_BYTES,
};

/// How many bytes a gzip may expand to at any ratio. A reader raises it as the cells call for more.
pub type Allowance = Rc<Cell<u64>>;

/// Past its allowance a gzip must stay under this ratio. Soups reach about 6, and the format's own limit is 1032.
const MAX_RATIO: u64 = 100;

/// A stream whose first bytes have been looked at.
pub struct Content<'a> {
    head: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Content<'a> {
    fn new(mut rest: Box<dyn Read + 'a>) -> Result<Self> {
        let mut head = Vec::new();
        rest.by_ref().take(64).read_to_end(&mut head)?;
        Ok(Self { head, rest })
    }

    pub fn head(&self) -> &[u8] {
        &self.head
    }

    pub fn into_reader(self) -> Box<dyn BufRead + 'a> {
        Box::new(BufReader::with_capacity(1 << 16, Cursor::new(self.head).chain(self.rest)))
    }
}

pub fn unwrap<'a>(reader: Box<dyn Read + 'a>) -> Result<(Content<'a>, Allowance)> {
    let (allowance, packed) = (Rc::new(Cell::new(GZIP_BYTES)), Rc::new(Cell::new(0)));
    let mut content = Content::new(Box::new(Counted { inner: reader, count: packed.clone() }))?;
    // Twice, because some web servers compress a .gz again.
    for _ in 0..2 {
        if content.head.starts_with(&[0x1f, 0x8b]) {
            let decoder = MultiGzDecoder::new(content.into_reader());
            let gunzip = Gunzip { decoder, packed: packed.clone(), unpacked: 0, allowance: allowance.clone() };
            content = Content::new(Box::new(gunzip))?;
        }
    }
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    let content = Content::new(Box::new(decoder.utf8_passthru(true).strip_bom(true).build(content.into_reader())))?;
    Ok((content, allowance))
}

struct Counted<R> {
    inner: R,
    count: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| self.count.set(self.count.get() + read as u64))
    }
}

struct Gunzip<R> {
    decoder: MultiGzDecoder<R>,
    packed: Rc<Cell<u64>>,
    unpacked: u64,
    allowance: Allowance,
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::other(
                    Error::input(format!("the gzip data is truncated or damaged ({error})"))
                        .advise("fetch the file again")
                        .caused_by(error),
                )
            }
            _ => error,
        })?;
        self.unpacked += read as u64;
        if self.unpacked > self.allowance.get().max(self.packed.get().saturating_mul(MAX_RATIO)) {
            let error = Error::input(format!("the gzip expands past the limit of {MAX_RATIO} times its size"));
            return Err(io::Error::other(error.advise("if it really is a pattern, unpack it with gunzip first")));
        }
        Ok(read)
    }
}
