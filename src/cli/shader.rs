//! `teralife shader`: prints the generated step shader, or lists its shapes.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::options::edges_parser;
use super::terminal;
use crate::engine::gpu::shape::STRIP_WORDS;
use crate::engine::gpu::source::{AGE, COUNT, WEIGH, ranged_shader, states_shader, step_shader, tree_shader};
use crate::engine::gpu::{self, Shape};
use crate::error::Result;
use crate::rule::{Family, Lookup, Rule};
use crate::world::{Edges, Rect, Topology};

#[derive(Args)]
pub struct Arguments {
    #[arg(long, default_value = "B3/S23")]
    rule: String,
    /// Where else to look for .rule files; may be given more than once
    #[arg(long, value_name = "FOLDER")]
    rules: Vec<PathBuf>,
    /// Keep the markings of History and Super rules
    #[arg(long)]
    keep_states: bool,
    #[arg(long, default_value = "wrap", value_parser = edges_parser())]
    edges: Edges,
    /// Rows a thread, threads, and the kind of logic; trees and long ranges have no choice of shape
    #[arg(long, default_value = "6x128-2")]
    shape: Shape,
    /// List the shapes instead, and the vendors that each is offered to
    #[arg(long, conflicts_with_all = ["rule", "rules", "keep_states", "edges", "shape"])]
    list: bool,
    /// List as one JSON object for each shape
    #[arg(long, requires = "list")]
    json: bool,
}

/// The shaders that step a rule, one after another, as an engine would compile them.
fn step_shaders(rule: Rule, edges: Edges, shape: Shape) -> String {
    match rule.family() {
        Family::Binary(_) => step_shader(rule, edges, shape),
        Family::Generations { .. } | Family::History(_) => states_shader(rule, edges, shape),
        Family::Ranged(ranged) => {
            let plan = gpu::ranged::plan::Plan::new(ranged, Rect::centred(1, 1));
            let pass = |(number, program)| {
                let shader = ranged_shader(program, rule, edges, plan.step, plan.list_length() > 1);
                format!("// Pass {number} of 3, a module of its own.\n\n{shader}")
            };
            [(1, &WEIGH), (2, &COUNT), (3, &AGE)].map(pass).join("\n")
        }
        family => family.tree().map(|tree| tree_shader(rule, &tree, edges, Shape::SMALL)).unwrap_or_default(),
    }
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    if !arguments.list {
        let lookup =
            Lookup { folders: arguments.rules.clone(), keeps_markings: arguments.keep_states, ..Lookup::default() };
        let rule = lookup.rule(&arguments.rule)?;
        rule.check(Topology::bounded(2, 2, arguments.edges)?)?;
        return terminal::print(step_shaders(rule, arguments.edges, arguments.shape).trim_end());
    }
    if !arguments.json {
        terminal::print("shape     tile rows  kept words  offered to")?;
    }
    for shape in Shape::all() {
        let rows = shape.kept_rows();
        // The words of 32 cells that a thread steps and that are not rim, on average.
        let words = f64::from(STRIP_WORDS * rows) / f64::from(shape.threads);
        let vendors: Vec<&str> = shape.vendors().iter().map(|vendor| vendor.name()).collect();
        terminal::print(if arguments.json {
            json!({"shape": shape.to_string(), "vendors": vendors, "kept_words": words, "tile_rows": rows}).to_string()
        } else {
            format!("{shape:<9} {rows:>9} {words:>11.2}  {}", vendors.join(", "))
        })?;
    }
    Ok(())
}
