//! A cluster's files. Each rank reads and writes its own rows of a PBM; any other format passes through rank 0.

use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::os::unix::{ffi::OsStringExt, fs::OpenOptionsExt};
use std::path::Path;
use std::{ffi::OsString, fs::File};

use super::{Slab, rows_of};
use crate::board::Start;
use crate::engine::bands;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::format::read::Chunks;
use crate::format::write::{self, Description, Writer};
use crate::memory::Ledger;
use crate::platform::files::AtomicFile;
use crate::world::{Bitmap, Edit, SpanSink};

impl Slab<'_> {
    /// The bytes of a PBM's rows that come before this rank's, and of all its rows.
    fn pbm_extent(&self) -> (u64, u64) {
        let row = self.board.width.div_ceil(8);
        (row * self.band.y.abs_diff(self.board.y), row * self.board.height)
    }

    /// With `may_skip`, a rank reads only its own rows of a raw PBM that we wrote. It cannot then check the file's
    /// digest, so it returns it.
    pub(super) async fn read_rows(
        &mut self,
        mut chunks: Chunks<'_>,
        path: &Path,
        may_skip: bool,
    ) -> Result<Option<String>> {
        let (mut file, mut magic, mut digest) = (File::open(path)?, [0; 2], None);
        file.read_exact(&mut magic)?;
        if magic == *b"P4" && may_skip && chunks.is_ours() {
            let (before, all) = self.pbm_extent();
            let header = file.metadata()?.len().checked_sub(all).ok_or_else(|| Error::input("the PBM is cut short"))?;
            file.seek(SeekFrom::Start(header + before))?;
            let rows = file.take(self.board.width.div_ceil(8) * self.band.height);
            digest = chunks.narrow(Box::new(BufReader::with_capacity(1 << 20, rows)), self.band);
        }
        while let Some(chunk) = chunks.next_chunk()? {
            self.engine.edit(&Edit::add(chunk)).await?;
        }
        Ok(digest)
    }

    /// Writes the board into rank 0's file, and returns a warning if the format cannot keep everything.
    ///
    /// `is_shared` says that the file is a plain one which every rank can open.
    pub async fn write(
        &mut self,
        file: Option<&mut AtomicFile>,
        format: Format,
        is_shared: bool,
    ) -> Result<Option<String>> {
        let (census, ranks, generation) = (self.census().await?, self.ranks, self.generation);
        let Start { rule, topology, ref notes, .. } = self.start;
        let about = Description { rule, topology, generation, census, notes: notes.clone() };
        let written = if format == Format::Pbm && is_shared {
            self.write_own_rows(&about, file).await
        } else {
            let writer = file.map(|file| write::begin(format, &about, &self.resources.memory, file.writer()));
            self.write_through_first(ranks.agree(writer.transpose())?).await
        };
        ranks.agree(written).map(|()| about.loss(format))
    }

    async fn write_own_rows(&mut self, about: &Description, file: Option<&mut AtomicFile>) -> Result<()> {
        let mut header = Vec::new();
        write::begin(Format::Pbm, about, &Ledger::default(), &mut header)?;
        let name = file.and_then(|file| file.temporary_path()).unwrap_or(Path::new(""));
        let name = OsString::from_vec(self.ranks.broadcast(0, name.as_os_str().to_owned().into_vec()));
        // Neighbouring ranks' rows share a page of the file. An NFS client that caches writes may round them out to
        // whole pages, and so put stale bytes over a neighbour's. It does not do that to synchronous writes.
        let opened = File::options().write(true).custom_flags(libc::O_DSYNC).open(name);
        let mut file = opened.map_err(|error| Error::from(error).advise("every rank must see the same folder"))?;
        if self.ranks.is_first() {
            file.write_all(&header)?;
        }
        file.seek(SeekFrom::Start(header.len() as u64 + self.pbm_extent().0))?;
        let mut out = BufWriter::with_capacity(8 << 20, &file);
        let mut rows = write::PbmRows::new(self.band, &mut out);
        for chunk in self.band.chunks() {
            self.engine.read(chunk).await?.spans().try_for_each(|span| rows.push(span))?;
        }
        rows.finish()?;
        Ok(out.flush().and_then(|()| file.sync_all())?)
    }

    /// Only rank 0 has a `writer`. A rank that fails goes on sending or receiving, so that no other is left waiting.
    async fn write_through_first(&mut self, mut writer: Option<Box<dyn Writer + '_>>) -> Result<()> {
        let (mut outcome, me) = (Ok(()), self.ranks.rank);
        for (rows, rank) in bands::shared(self.board.height as u32, self.ranks.count as u32).iter().zip(0..) {
            for area in rows_of(self.board, rows).chunks().filter(|_| me == rank || me == 0) {
                let mut chunk = Bitmap::new(area);
                if me == rank {
                    outcome = outcome.and(self.engine.read(area).await.map(|own| chunk = own));
                }
                match &mut writer {
                    Some(writer) => {
                        self.ranks.send_receive(&[], None, chunk.words_mut(), Some(rank).filter(|&rank| rank != 0));
                        outcome = outcome.and_then(|()| chunk.spans().try_for_each(|span| writer.push(span)));
                    }
                    None => self.ranks.send_receive(chunk.words(), Some(0), &mut [], None),
                }
            }
        }
        outcome.and_then(|()| writer.map_or(Ok(()), |mut writer| writer.finish()))
    }
}
