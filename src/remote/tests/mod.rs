//! A far end on a thread of this process, at the other end of real pipes, and tests of each end by itself.

mod bad_bytes;
pub mod mangler;
mod screen;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::near::{Dialler, Line, Remote, Welcome};
use super::{FirstPattern, Request, far};
use crate::board::{BoardOptions, Size};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::error::Result;
use crate::session::RuleBook;
use crate::world::Density;

/// Counts the bytes that pass, and breaks when its allowance is used up.
#[derive(Default)]
pub struct Meter {
    pub passed: AtomicU64,
    limit: AtomicU64,
}

impl Meter {
    pub fn break_after(&self, bytes: u64) {
        self.limit.store(self.passed.load(SeqCst) + bytes, SeqCst);
    }
}

struct Metered(Option<io::PipeWriter>, Arc<Meter>);

impl Write for Metered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.1.limit.load(SeqCst).saturating_sub(self.1.passed.load(SeqCst));
        self.0.take_if(|_| room == 0);
        let pipe = self.0.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write(&bytes[..bytes.len().min(room.try_into().unwrap_or(usize::MAX))])
            .inspect(|&length| _ = self.1.passed.fetch_add(length as u64, SeqCst))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Each connection mends the meters.
#[derive(Default)]
pub struct FarMachine {
    pub to_far: Arc<Meter>,
    pub to_near: Arc<Meter>,
    servers: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl FarMachine {
    pub fn dialler(&self, folder: Option<&Path>) -> Dialler {
        let (meters, servers) = ([self.to_far.clone(), self.to_near.clone()], self.servers.clone());
        let folder: Option<PathBuf> = folder.map(Path::to_owned);
        Arc::new(move || {
            let [(far_input, output), (input, far_output)] = meters.clone().map(|meter| {
                let (reader, writer) = io::pipe().unwrap();
                meter.limit.store(u64::MAX, SeqCst);
                (Box::new(reader) as Box<dyn Read + Send>, Box::new(Metered(Some(writer), meter)))
            });
            let folder = folder.clone();
            let server = std::thread::spawn(move || drop(far::serve(far_input, far_output, folder, &|| Ok(()))));
            servers.lock().unwrap().push(server);
            Ok(Line { input, output, carrier: None })
        })
    }

    pub fn await_ends(&self) {
        let servers = std::mem::take(&mut *self.servers.lock().unwrap());
        servers.into_iter().for_each(|server| server.join().unwrap());
    }
}

/// For an empty torus.
pub fn request(width: u64, height: u64, engine: EngineKind) -> Request {
    request_with(Density::EMPTY, width, height, engine)
}

pub fn request_with(density: Density, width: u64, height: u64, engine: EngineKind) -> Request {
    let board = BoardOptions { size: Some(Size::Cells(width, height)), soup: Some(density), ..BoardOptions::default() };
    Request::new(FirstPattern::Soup, engine, board, &ResourceOptions::default(), None)
}

pub fn connect(dialler: Dialler, request: Request) -> Result<(Remote, Welcome)> {
    let resources = Resources::new(ResourceOptions::default());
    Remote::connect(dialler, request, resources, RuleBook::default(), &|_| Ok(()))
}
