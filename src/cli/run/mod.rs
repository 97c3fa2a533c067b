//! `teralife run`. One loop, in `job.rs`, runs a board on one machine or on a cluster.

mod arguments;
#[cfg(feature = "mpi")]
mod cluster;
mod job;
mod rescue;
mod saver;
mod single;

use crate::error::Result;

pub use self::arguments::Arguments;

pub async fn execute(arguments: Arguments) -> Result<()> {
    match arguments.mpi {
        false => single::execute(&arguments).await,
        #[cfg(feature = "mpi")]
        true => cluster::execute(&arguments).await,
        #[cfg(not(feature = "mpi"))]
        true => Err(crate::Error::input("this build has no MPI")
            .advise("install libopenmpi-dev and libclang-dev, then run: cargo install --path . --features mpi")),
    }
}
