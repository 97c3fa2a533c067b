//! The Census panel's count.

use super::document::Document;
use super::protocol::{Event, TakenCensus};
use super::reporter::Pace;
use crate::analysis::census::Counter;
use crate::error::Result;
use crate::world::Rect;

impl Document {
    /// The board stands still meanwhile, and other commands wait, but the view can be moved.
    pub async fn take_census(&mut self, area: Option<Rect>) -> Result<()> {
        let progress = self.progress("Counting objects");
        let mut counter = Counter::begin(&mut self.timeline.board, area, &progress).await?;
        counter.warning().into_iter().for_each(|warning| self.tell(format!("Census: {warning}.")));
        while !counter.is_finished() {
            while let Some(look) = self.mailbox.take_look() {
                self.command += 1;
                self.reporter.look(look);
            }
            self.reporter.refresh_raster(&mut self.timeline.board, Pace::Paused, self.command).await?;
            counter.advance(&mut self.timeline.board, &progress).await?;
        }
        let (generation, last_change) = (self.timeline.board.generation(), self.timeline.revision().serial);
        let census = TakenCensus { objects: counter.finish(), area, generation, last_change };
        self.mailbox.report(Event::Census(Box::new(census)));
        Ok(())
    }
}
