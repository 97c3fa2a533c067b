//! Grows the acorn on the unbounded plane, and prints what it leaves: `cargo run --release --example acorn`.

use teralife::{Error, Pattern, Simulation};

fn main() -> Result<(), Error> {
    let acorn: Pattern = "bo$3bo$2o2b3o!".parse()?;
    let mut simulation = Simulation::builder().pattern(acorn).build()?;
    for generations in [100, 900, 4206, 1 << 40] {
        simulation.advance(generations)?;
        let (generation, engine) = (simulation.generation(), simulation.engine());
        println!("generation {generation}: {} cells, on the {engine} engine", simulation.population()?);
    }
    Ok(())
}
