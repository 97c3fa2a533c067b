//! The messages that pass between ranks. This is the only file that names MPI.

use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives, Destination, Root, Source};

use crate::error::{Error, ErrorKind, Result};
use crate::world::{Census, Rect, Soup, digest::Digest};

pub struct Communicator {
    all: SimpleCommunicator,
    pub(super) rank: i32,
    pub count: i32,
    /// This rank's number among those on its host, and how many they are.
    pub on_host: (usize, usize),
    /// Dropping it ends MPI, so it comes last.
    _universe: Universe,
}

impl Communicator {
    pub fn join() -> Result<Self> {
        // The CPU engine has threads of its own, but only this one calls MPI.
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            .ok_or_else(|| Error::input("MPI could not be started"))?;
        let all = universe.world();
        let host = all.split_shared(all.rank());
        let on_host = (host.rank() as usize, host.size() as usize);
        Ok(Self { rank: all.rank(), count: all.size(), all, on_host, _universe: universe })
    }

    pub fn is_first(&self) -> bool {
        self.rank == 0
    }

    /// The bytes that rank `from` gives, on every rank.
    pub(super) fn broadcast(&self, from: i32, mut bytes: Vec<u8>) -> Vec<u8> {
        let (root, mut length) = (self.all.process_at_rank(from), bytes.len() as u64);
        root.broadcast_into(&mut length);
        bytes.resize(length as usize, 0);
        root.broadcast_into(&mut bytes[..]);
        bytes
    }

    pub(super) fn shared_seed(&self) -> u64 {
        let mut seed = Soup::fresh_seed();
        self.all.process_at_rank(0).broadcast_into(&mut seed);
        seed
    }

    /// The lowest rank on which `holds` is true.
    pub fn first_where(&self, holds: bool) -> Option<i32> {
        let mut first = 0;
        self.all.all_reduce_into(&if holds { self.rank } else { i32::MAX }, &mut first, SystemOperation::min());
        (first != i32::MAX).then_some(first)
    }

    /// Succeeds only if every rank did. Otherwise they all get the first one's error, so none is left waiting.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        let Some(failed) = self.first_where(result.is_err()) else { return result };
        let own = result.err().and_then(|error| serde_json::to_vec(&error.report).ok());
        let report = serde_json::from_slice(&self.broadcast(failed, own.unwrap_or_default()));
        let shared = Error::from_report(report.map_err(std::io::Error::from)?);
        let names_rank = failed != 0 && shared.kind() != ErrorKind::Interrupted;
        Err(if names_rank { shared.within(format!("rank {failed}")) } else { shared })
    }

    /// Sends words to one rank while receiving as many from another.
    pub(super) fn send_receive(&self, words: &[u64], to: Option<i32>, received: &mut [u64], from: Option<i32>) {
        match [to, from].map(|rank| rank.map(|rank| self.all.process_at_rank(rank))) {
            [Some(to), Some(from)] => drop(send_receive_into(words, &to, received, &from)),
            [Some(to), None] => to.send(words),
            [None, Some(from)] => drop(from.receive_into(received)),
            [None, None] => {}
        }
    }

    /// The sum of every rank's census. A bounded board has fewer than 2^64 cells.
    pub(super) fn total(&self, own: Census) -> Census {
        let bounds = own.bounds.unwrap_or_default();
        let [first, second] = own.digest.residues();
        let mine =
            [own.population as u64, bounds.x as u64, bounds.y as u64, bounds.width, bounds.height, first, second];
        let mut all = vec![0; mine.len() * self.count as usize];
        self.all.all_gather_into(&mine[..], &mut all[..]);
        all.as_chunks().0.iter().fold(Census::default(), |sum, &[population, x, y, width, height, first, second]| {
            let bounds = (population > 0).then(|| Rect::new(x as i64, y as i64, width, height));
            sum + Census { population: population.into(), bounds, digest: Digest::from_residues([first, second]) }
        })
    }
}
