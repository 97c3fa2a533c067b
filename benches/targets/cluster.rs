//! How the speed scales with MPI ranks on one machine.

use crate::{
    common::{json_lines, mpirun},
    harness::{Harness, rate_text},
};

pub fn scaling(harness: &mut Harness) {
    let arguments = "run --mpi --size 32768 --seed 1 -g 256 --engine cpu --threads 1";
    let time = |ranks: u32| json_lines(&mut mpirun(harness.folder(), ranks, arguments))[0]["seconds"].as_f64().unwrap();
    // On a shared machine one core is free far more often than two are, so best times would favour one rank. This takes
    // the pair of timings with the median ratio.
    let mut pairs: Vec<[f64; 2]> = (0..11).map(|_| [time(1), time(2)]).collect();
    pairs.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    let ([one, two], updates) = (pairs[pairs.len() / 2], 32768.0 * 32768.0 * 256.0);
    harness.at_least(
        "two single-thread ranks against one, 32768²",
        one / two,
        1.7,
        format!("{} against {}", rate_text(updates, two), rate_text(updates, one)),
    );
}
