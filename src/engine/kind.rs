//! The list of engines, and which of them `auto` takes for a grid.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Engine, Maker, Resources, gpu};
use crate::error::{Advice, Error, Result};
use crate::rule::Rule;
use crate::world::{Grid, Rect, Topology};

/// Makes [`EngineKind`] from a line for each engine: its variant, maker and description. The module exports `NAME`, and
/// `general_maker` for what its first maker does not take.
macro_rules! engines {
    ($($kind:ident = $module:ident::$maker:ident: $description:literal,)*) => {
        /// Which engine holds the cells. All of them give the same results.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum EngineKind {
            /// Whichever should be fastest. On the unbounded plane it keeps measuring, and may change.
            #[default]
            Auto,
            $(#[doc = $description] $kind,)*
        }

        impl EngineKind {
            pub(crate) const ALL: [Self; 1 + [$(Self::$kind),*].len()] = [Self::Auto, $(Self::$kind),*];

            /// As the user types it.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    Self::Auto => "auto",
                    $(Self::$kind => super::$module::NAME,)*
                }
            }

            /// The maker for any rule and grid. Life on a torus pays nothing for the others, since it has a maker of its own.
            pub(crate) fn maker_for(self, rule: Rule, is_plain: bool) -> Box<dyn Maker> {
                match self {
                    Self::Auto => Self::Cpu.maker_for(rule, is_plain),
                    $(Self::$kind if rule.is_binary() && is_plain => Box::new(super::$module::$maker),)*
                    $(Self::$kind => super::$module::general_maker(rule),)*
                }
            }

            /// The maker for binary rules on plain grids. `Auto` has the CPU engine's, since it can always fall back on that engine.
            pub(crate) fn maker(self) -> &'static dyn Maker {
                match self {
                    Self::Auto => Self::Cpu.maker(),
                    $(Self::$kind => &super::$module::$maker,)*
                }
            }
        }
    };
}

engines! {
    Gpu = gpu::GpuMaker: "A compute shader, for large busy boards.",
    Cpu = cpu::CpuMaker: "Vector instructions on all cores.",
    HashLife = hashlife::BINARY_MAKER: "Memoised quadtrees, for huge regular patterns on the unbounded plane.",
    Reference = reference::ReferenceMaker: "A byte a cell: slow, and plainly right.",
}

impl EngineKind {
    /// Refuses a rule or topology that the engine cannot run, and says which engines can.
    pub(crate) fn check(self, rule: Rule, topology: Topology) -> Result<()> {
        rule.check(topology)?;
        let check = |kind: Self| kind.maker_for(rule, topology.is_plain()).check(rule, topology);
        check(self).map_err(|error| {
            let able: Vec<&str> = Self::ALL.into_iter().filter(|&kind| check(kind).is_ok()).map(Self::name).collect();
            let Some((last, others)) = able.split_last() else { return error };
            error.or_advise(Advice::UseEngine(format!("{} or {last}", others.join(", "))))
        })
    }

    /// A tree engine that can run this rule and topology, if there is one.
    pub(crate) fn tree_for(rule: Rule, topology: Topology) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.maker().keeps_tree() && kind.check(rule, topology).is_ok())
    }

    /// Turns `Auto` into the engine for a grid: the GPU if it is hardware and there is enough to do, or else the CPU.
    pub(crate) async fn settled_for(self, resources: &Resources, rule: Rule, area: Rect) -> Self {
        match self {
            Self::Auto if gpu::is_worth_using(resources, rule, area).await => Self::Gpu,
            Self::Auto => Self::Cpu,
            named => named,
        }
    }

    /// An empty engine for a grid. `auto` falls back on the CPU if the GPU cannot take it.
    pub(crate) async fn bounded(self, resources: &Resources, rule: Rule, grid: Grid) -> Result<Box<dyn Engine>> {
        let kind = self.settled_for(resources, rule, grid.area).await;
        match kind.maker_for(rule, grid.is_plain()).bounded(resources, grid).await {
            Err(error) if (self, kind) == (Self::Auto, Self::Gpu) => {
                log::warn!("the CPU engine is used instead of the GPU: {}", error.cause());
                Self::Cpu.maker_for(rule, grid.is_plain()).bounded(resources, grid).await
            }
            made => made,
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for EngineKind {
    type Err = Error;
    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let [others @ .., last] = Self::ALL.map(Self::name);
            Error::input("there is no such engine").advise(format!("choose {} or {last}", others.join(", ")))
        })
    }
}
