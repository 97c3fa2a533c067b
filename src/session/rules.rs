//! The commands that change the rule.

use std::{io::Read, path::Path};

use super::change::Change;
use super::document::Document;
use super::protocol::Event;
use crate::board::Board;
use crate::error::{Error, Result};
use crate::memory::Ledger;
use crate::platform::files;
use crate::rule::{Lookup, Rule, RuleAndGrid};
use crate::text::excerpt;
use crate::world::{Detail, Topology};

/// Whether a text is a rule file, and not a pattern.
pub fn is_rule_text(text: &str) -> bool {
    text.trim_start().starts_with("@RULE")
}

/// The rule that the content of a rule file defines.
fn rule_in(bytes: &[u8]) -> Result<Rule> {
    let text = String::from_utf8_lossy(bytes);
    let start = text.find("@RULE").ok_or_else(|| Error::input("it is not a rule file, since it has no @RULE line"))?;
    // Empty lines stand for whatever comes before that, so that an error names the right line.
    Lookup::default().rule(&("\n".repeat(text[..start].matches('\n').count()) + &text[start..]))
}

pub fn read_rule_file(file: impl Read, path: &Path, ledger: &Ledger) -> Result<Rule> {
    let mut bytes = Vec::new();
    // One byte more than there is room for is enough to be refused.
    file.take(ledger.free() / 3 + 1).read_to_end(&mut bytes).map_err(|error| files::failure("read", path, error))?;
    let _lease = ledger.reserve(3 * bytes.len() as u128, "the rule file")?;
    rule_in(&bytes).map_err(|error| error.within(path.display()))
}

impl Document {
    /// Says so if cells had to change their states.
    pub async fn set_rule(&mut self, rule: Rule) -> Result<()> {
        let old = self.timeline.board.rule();
        self.rules.remember(old);
        self.rules.remember(rule);
        if rule.states() >= old.states() {
            return self.apply(vec![Change::Rule(rule)], false).await;
        }
        let before = self.timeline.board.census(Detail::Full).await?;
        self.apply(vec![Change::Rule(rule)], false).await?;
        if self.timeline.board.census(Detail::Full).await? != before {
            let (name, highest) = (excerpt(&rule.to_string()), rule.states() - 1);
            self.tell(if Board::drops_markings(old, rule) {
                format!("{name} has no markings, so only the live cells are kept. Undo brings the markings back.")
            } else {
                format!(
                    "The states of {name} end at {highest}, so higher ones have become that. Undo brings them back."
                )
            });
        }
        Ok(())
    }

    pub fn check_rule(&self, text: String) {
        let fault = RuleAndGrid::parse(&text, &self.rules.lookup(None)).err();
        self.mailbox.report(Event::RuleChecked(text, fault.map(|error| *error.report)));
    }

    pub async fn use_rule(&mut self, text: &str) -> Result<()> {
        let RuleAndGrid { rule, grid } = RuleAndGrid::parse(text, &self.rules.lookup(None))?;
        let topology = grid.unwrap_or(self.timeline.board.topology());
        rule.check(topology)?;
        if grid.is_some() && self.asks_before_cutting(topology).await? {
            self.rule_after_cut = Some((topology, rule));
            return Ok(());
        }
        self.change_rule_and_grid(rule, topology, false).await
    }

    /// Carries out a change of grid that the user has agreed to, with the rule that was typed with it.
    pub async fn reshape_and_cut(&mut self, topology: Topology) -> Result<()> {
        let Some((_, rule)) = self.rule_after_cut.take().filter(|&(asked, _)| asked == topology) else {
            return self.reshape(topology, true).await;
        };
        let result = self.change_rule_and_grid(rule, topology, true).await;
        // A command that has failed may be tried again.
        result.inspect_err(|_| self.rule_after_cut = Some((topology, rule)))
    }

    async fn change_rule_and_grid(&mut self, rule: Rule, topology: Topology, may_cut: bool) -> Result<()> {
        let old = self.timeline.board.rule();
        // Between the two changes, one rule has to run on the other's grid.
        let mut grid = Some(topology).filter(|&grid| grid != self.timeline.board.topology());
        if let Some(grid) = grid.take_if(|grid| old.check(*grid).is_ok()) {
            self.reshape(grid, may_cut).await?;
        }
        if rule != old {
            self.set_rule(rule).await?;
        }
        if let Some(grid) = grid { self.reshape(grid, may_cut).await } else { Ok(()) }
    }

    /// `place` is where the content came from.
    pub async fn open_rule_text(&mut self, bytes: &[u8], place: &str) -> Result<()> {
        self.open_rule(rule_in(bytes).map_err(|error| error.within(place))?).await
    }

    /// The rule can be found by its name from now on, even if it does not suit this board.
    pub async fn open_rule(&mut self, rule: Rule) -> Result<()> {
        self.set_rule(rule).await?;
        self.tell(format!("The rule is now {}.", excerpt(&rule.to_string())));
        Ok(())
    }
}
