//! An engine beside a trusted one, taken through the same steps and edits and compared after each.
//!
//! The conformance suite, the GPU's self-test and `teralife check` are all scripts for a pair.

use std::{fmt, time::Duration};

use web_time::Instant;

use super::{Engine, StepRequest, reference::Reference};
use crate::error::Result;
use crate::rule::Rule;
use crate::world::{Coverage, Density, Detail, Edit, Grid, Point, Rect, Share, Soup, View};

#[derive(Clone, Debug)]
pub enum Step {
    /// Advances one generation at a time, with a check after each.
    Singles(u32),
    /// Asks for all the generations at once, which is the only way to run the fused kernels.
    Jump(u32),
    /// Asks for the generations with a deadline that has passed, which may leave a pass half done.
    Partial(u32),
    Edit(Edit),
    Rule(Rule),
    /// Compares both the raster and the activity of a view.
    Raster(View),
}

impl Step {
    pub fn soup(area: Rect, seed: u64) -> Self {
        Self::Edit(Edit::soup(area, Soup { seed, density: Density::HALF }))
    }
}

/// The first way in which an engine differed from the trusted one.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub generation: u128,
    pub symptom: Symptom,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    /// The first wrong cell.
    Cell { at: Point, expected: u8 },
    /// The cells are right, but not their population, bounds or digest.
    Counts,
    /// The raster of this view is wrong.
    Raster(View),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at generation {}, ", self.generation)?;
        match self.symptom {
            Symptom::Cell { at, expected: 0 } => write!(f, "cell {at} should be dead"),
            Symptom::Cell { at, expected: 1 } => write!(f, "cell {at} should be live"),
            Symptom::Cell { at, expected } => write!(f, "cell {at} should be in state {expected}"),
            Symptom::Counts => f.write_str("the cells are right but are counted wrongly"),
            Symptom::Raster(view) => write!(f, "the picture of {} at 1:{} is wrong", view.area, 1u64 << view.level),
        }
    }
}

/// Advances by `generations` from `generation`, and returns how long that took.
pub async fn run_for(engine: &mut dyn Engine, rule: Rule, generation: u128, generations: u128) -> Result<Duration> {
    let began = Instant::now();
    let deadline = began + Duration::from_secs(86_400);
    engine.advance(StepRequest { rule, odd: generation % 2 == 1, generations, deadline }).await?;
    Ok(began.elapsed())
}

/// The first cell of `area` on which two engines differ.
pub async fn wrong_cell(engine: &mut dyn Engine, trusted: &mut dyn Engine, area: Rect) -> Result<Option<Symptom>> {
    for chunk in area.chunks() {
        let right = trusted.read(chunk).await?;
        if let Some(at) = engine.read(chunk).await?.first_difference(&right) {
            return Ok(Some(Symptom::Cell { at, expected: right.state(at) }));
        }
    }
    Ok(None)
}

pub struct Pair {
    pub engine: Box<dyn Engine>,
    reference: Reference,
    pub area: Rect,
    is_plain: bool,
    pub rule: Rule,
    pub generation: u128,
}

impl Pair {
    /// `engine` must be empty.
    pub fn new(engine: Box<dyn Engine>, grid: Grid, rule: Rule) -> Result<Self> {
        Ok(Self {
            engine,
            reference: Reference::new(grid, rule)?,
            area: grid.area,
            is_plain: grid.is_plain(),
            rule,
            generation: 0,
        })
    }

    /// Stops at the first fault.
    pub async fn run(&mut self, script: &[Step]) -> Result<Option<Fault>> {
        // A jump of no generations only compares the cells, which not every step does.
        for step in script.iter().chain([&Step::Jump(0)]) {
            if let Some(symptom) = self.take(step).await? {
                return Ok(Some(Fault { generation: self.generation, symptom }));
            }
        }
        let is_miscounted = self.engine.census(Detail::Full).await? != self.reference.census(Detail::Full).await?;
        Ok(is_miscounted.then_some(Fault { generation: self.generation, symptom: Symptom::Counts }))
    }

    async fn take(&mut self, step: &Step) -> Result<Option<Symptom>> {
        match step {
            Step::Singles(generations) => {
                for _ in 0..*generations {
                    if let Some(symptom) = self.jump(1).await? {
                        return Ok(Some(symptom));
                    }
                }
            }
            Step::Jump(generations) => return self.jump(*generations).await,
            Step::Partial(generations) => self.advance((*generations).into(), Duration::ZERO).await?,
            Step::Edit(edit) => {
                self.engine.edit(edit).await?;
                self.reference.edit(edit).await?;
                return self.compare_cells().await;
            }
            Step::Rule(rule) => self.rule = *rule,
            Step::Raster(view) => {
                let ours = rasterise(&mut *self.engine, *view).await?;
                let is_right =
                    ours == rasterise(&mut self.reference, *view).await? && self.agree_on_activity(*view).await?;
                return Ok((!is_right).then_some(Symptom::Raster(*view)));
            }
        }
        Ok(None)
    }

    async fn agree_on_activity(&mut self, view: View) -> Result<bool> {
        let (rule, odd) = (self.rule, self.generation % 2 == 1);
        let (ours, right) =
            (self.engine.activity(view, rule, odd).await?, self.reference.activity(view, rule, odd).await?);
        if ours.is_none() && !self.is_plain {
            return Ok(true);
        }
        let Some((ours, right)) = ours.as_ref().zip(right.as_ref()).filter(|_| view.level >= 5) else {
            return Ok(ours == right);
        };
        // Far out, changing cells are rounded to squares, so that 2 counts as 1. Past level 15 a GPU rounds all counts up.
        let are_close = |ours: &[Share], right: &[Share], most: f32| {
            let is_close = |(a, b): (&Share, &Share)| a.max(b).fraction() <= most * a.min(b).fraction();
            ours.len() == right.len() && ours.iter().zip(right).all(is_close)
        };
        let [live, changing] = if view.level > 15 { [65_536.0; 2] } else { [1.0, 2.0] };
        Ok(are_close(&ours.live, &right.live, live) && are_close(&ours.changing, &right.changing, changing))
    }

    async fn advance(&mut self, generations: u128, time: Duration) -> Result<()> {
        let (rule, odd) = (self.rule, self.generation % 2 == 1);
        let done = self.engine.advance(StepRequest { rule, odd, generations, deadline: Instant::now() + time }).await?;
        run_for(&mut self.reference, rule, self.generation, done).await?;
        self.generation += done;
        Ok(())
    }

    async fn jump(&mut self, generations: u32) -> Result<Option<Symptom>> {
        let end = self.generation + u128::from(generations);
        while self.generation < end {
            self.advance(end - self.generation, Duration::from_millis(5)).await?;
        }
        self.compare_cells().await
    }

    /// Compares a margin round the board too, where every cell must be dead.
    async fn compare_cells(&mut self) -> Result<Option<Symptom>> {
        wrong_cell(&mut *self.engine, &mut self.reference, self.area.grown(3)).await
    }
}

/// A raster's corner, width and bytes.
async fn rasterise(engine: &mut dyn Engine, view: View) -> Result<Option<(Point, u32, Vec<u8>)>> {
    Ok(engine.raster(view).await?.map(|raster| match raster.coverage {
        Coverage::Bytes(bytes) | Coverage::Embers(bytes) => (raster.origin, raster.width, bytes),
        Coverage::States { shades, states } => (raster.origin, raster.width, [shades, states].concat()),
        Coverage::OnDevice(_) => (raster.origin, raster.width, Vec::new()),
    }))
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::world::Edges;

    #[test]
    fn a_fault_says_which_cell_is_wrong_and_when() {
        let grid = Grid::new(Rect::centred(20, 20), Edges::Dead);
        let mut pair = Pair::new(Box::new(Reference::new(grid, Rule::LIFE).unwrap()), grid, Rule::LIFE).unwrap();
        assert_eq!(block_on(pair.run(&[Step::Jump(3)])).unwrap(), None);
        block_on(pair.engine.edit(&Edit::fill(Rect::new(4, -7, 2, 2), true))).unwrap();
        let fault = block_on(pair.run(&[Step::Singles(5)])).unwrap().unwrap();
        assert_eq!(fault.to_string(), "at generation 4, cell (4, -7) should be dead");
    }
}
