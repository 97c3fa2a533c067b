//! Describes and makes the HashLife engine.

use async_trait::async_trait;

use super::{HashLife, bits::BitLeaf, bytes::ByteLeaf, check_rule};
use crate::engine::{Engine, Maker, Resources};
use crate::error::{Advice, Error, Result};
use crate::rule::Rule;
use crate::world::{Grid, Rect, Topology};

/// Makes engines for one rule.
pub struct RuleMaker(Rule);

/// The maker for binary rules. Its engines start with Life, and take any other such rule when they are asked to step.
pub const BINARY_MAKER: RuleMaker = RuleMaker(Rule::LIFE);

pub fn general_maker(rule: Rule) -> Box<dyn Maker> {
    Box::new(RuleMaker(rule))
}

#[async_trait(?Send)]
impl Maker for RuleMaker {
    fn check(&self, rule: Rule, topology: Topology) -> Result<()> {
        check_rule(rule)?;
        match topology {
            Topology::Plane => Ok(()),
            Topology::Bounded { .. } => Err(not_bounded()),
            Topology::Endless { .. } => {
                Err(Error::input(format!("HashLife runs on the unbounded plane, not on an {topology}"))
                    .advise(Advice::UsePlane))
            }
        }
    }

    fn keeps_tree(&self) -> bool {
        true
    }

    fn bytes_for(&self, _: Rect) -> u128 {
        0
    }

    fn device(&self, resources: &Resources) -> String {
        resources.describe_cpu(1)
    }

    async fn bounded(&self, _: &Resources, _: Grid) -> Result<Box<dyn Engine>> {
        Err(not_bounded())
    }

    fn unbounded(&self, resources: &Resources) -> Option<Box<dyn Engine>> {
        let (rule, vectors, may_leap) = (self.0, resources.vectors(), !resources.options.is_interactive);
        check_rule(rule).ok()?;
        Some(if rule.states() > 2 {
            Box::new(HashLife::<ByteLeaf>::new(rule, vectors, &resources.memory, may_leap))
        } else {
            Box::new(HashLife::<BitLeaf>::new(rule, vectors, &resources.memory, may_leap))
        })
    }
}

fn not_bounded() -> Error {
    Error::input("HashLife runs on the unbounded plane, not on a bounded board").advise(Advice::UsePlane)
}
