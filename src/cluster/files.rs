//! A cluster's files. Each rank reads and writes its own rows of a PBM; any other format passes through rank 0.

use std::{
    fs::File,
    io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{Slab, rows_of};
use crate::{
    engine::bands,
    error::{Error, Result},
    files::{self, AtomicFile},
    format::{
        Format,
        read::Strips,
        write::{self, Description, PbmRows, Writer},
    },
    memory::Ledger,
    world::{Bitmap, Edit, SpanSink},
};

impl Slab<'_> {
    /// The bytes of a PBM's rows that come before this rank's, and of all its rows.
    fn pbm_extent(&self) -> (u64, u64) {
        let row = self.board.width.div_ceil(8);
        (row * self.band.y.abs_diff(self.board.y), row * self.board.height)
    }

    /// With `may_skip`, it goes straight to its own rows if it can, and returns the digest that it could not check.
    pub(super) async fn read_rows(
        &mut self,
        mut strips: Strips<'_>,
        path: &Path,
        may_skip: bool,
    ) -> Result<Option<String>> {
        let (mut file, mut magic, mut promised) = (File::open(path)?, [0; 2], None);
        file.read_exact(&mut magic)?;
        if magic == *b"P4" && may_skip && strips.is_ours() {
            let (before, all) = self.pbm_extent();
            let header = file.metadata()?.len().checked_sub(all).ok_or_else(|| Error::input("the PBM is cut short"))?;
            file.seek(SeekFrom::Start(header + before))?;
            let rows = file.take(self.board.width.div_ceil(8) * self.band.height);
            promised = strips.narrow(Box::new(BufReader::with_capacity(1 << 20, rows)), self.band);
        }
        while let Some(strip) = strips.next_strip()? {
            self.engine.edit(&Edit::stamp(strip)).await?;
        }
        Ok(promised)
    }

    /// Saves to a file, which is replaced only once every rank's part is on disk, or with no path to standard output.
    pub async fn save(
        &mut self,
        path: Option<&Path>,
        format: Format,
        gzip: bool,
        memory: &Ledger,
    ) -> Result<Option<String>> {
        let (census, start, world) = (self.census().await?, &self.start, self.world);
        let about = Description {
            rule: start.rule,
            topology: start.topology,
            generation: self.generation,
            census,
            notes: start.notes.clone(),
        };
        let mut file =
            world.agree(path.filter(|_| world.is_first()).map(|path| AtomicFile::create(path, gzip)).transpose())?;
        let written = if format == Format::Pbm && !gzip {
            self.write_own_rows(&about, file.as_mut()).await
        } else {
            let mut stdout = BufWriter::new(std::io::stdout());
            let out = file.as_mut().map_or(&mut stdout as &mut dyn Write, AtomicFile::writer);
            match world.agree(world.is_first().then(|| write::begin(format, &about, memory, out)).transpose()) {
                Ok(writer) => self.funnel(writer).await,
                Err(error) => Err(error),
            }
        };
        world
            .agree(written)
            .map_err(|error| files::failure("write", path.unwrap_or(Path::new("standard output")), error))?;
        world.agree(file.map_or(Ok(()), AtomicFile::commit)).map(|()| about.loss(format))
    }

    async fn write_own_rows(&mut self, about: &Description, file: Option<&mut AtomicFile>) -> Result<()> {
        let mut header = Vec::new();
        write::begin(Format::Pbm, about, &Ledger::default(), &mut header)?;
        let name = file.map(|file| file.temporary_path().to_string_lossy().into_owned()).unwrap_or_default();
        let name = PathBuf::from(String::from_utf8_lossy(&self.world.broadcast(0, name.into_bytes())).into_owned());
        let opened = File::options().write(true).open(name);
        let mut file = opened.map_err(|error| Error::from(error).advise("every rank must see the same folder"))?;
        if self.world.is_first() {
            file.write_all(&header)?;
        }
        file.seek(SeekFrom::Start(header.len() as u64 + self.pbm_extent().0))?;
        let mut out = BufWriter::with_capacity(1 << 20, &file);
        let mut rows = PbmRows::new(self.band, &mut out);
        for strip in self.band.strips() {
            self.engine.read(strip).await?.spans().try_for_each(|span| rows.push(span))?;
        }
        rows.finish()?;
        Ok(out.flush().and_then(|()| file.sync_all())?)
    }

    /// A rank that fails goes on sending or receiving, so that no other is left waiting.
    async fn funnel(&mut self, mut writer: Option<Box<dyn Writer + '_>>) -> Result<()> {
        let (mut outcome, me) = (Ok(()), self.world.rank());
        for (rows, rank) in bands::shared(self.board.height as u32, self.world.ranks() as u32).iter().zip(0..) {
            for area in rows_of(self.board, rows).strips().filter(|_| me == rank || me == 0) {
                let mut strip = Bitmap::new(area);
                if me == rank {
                    outcome = outcome.and(self.engine.read(area).await.map(|own| strip = own));
                }
                match &mut writer {
                    Some(writer) => {
                        self.world.pass_on(&[], None, strip.words_mut(), Some(rank).filter(|&rank| rank != 0));
                        outcome = outcome.and_then(|()| strip.spans().try_for_each(|span| writer.push(span)));
                    }
                    None => self.world.pass_on(strip.words(), Some(0), &mut [], None),
                }
            }
        }
        outcome.and_then(|()| writer.map_or(Ok(()), |mut writer| writer.finish()))
    }
}
