//! Ranks on one machine.

use crate::{
    common::{json_lines, mpirun},
    lab::{Lab, best, giga},
};

pub fn scaling(lab: &mut Lab) {
    let arguments = "run --mpi --size 32768 --seed 1 -g 512 --engine cpu --threads 1";
    let time = |ranks: u32| json_lines(&mut mpirun(lab.folder(), ranks, arguments))[0]["seconds"].as_f64().unwrap();
    let ([one, two], updates) = (best(3, [&|| time(1), &|| time(2)]), 32768.0 * 32768.0 * 512.0);
    lab.at_least(
        "two single-thread ranks against one, 32768²",
        one / two,
        1.7,
        format!("{} against {}", giga(updates, two), giga(updates, one)),
    );
}
