//! The engine's programs, and putting the step shader together for a rule and a shape.

use std::{hash::BuildHasher, sync::LazyLock};

use regex_lite::{Captures, Regex};

use super::{Shape, shape::Logic};
use crate::device::Access::{Read, Write};
use crate::device::Program;
use crate::rule::circuit::{Circuit, Gate, INPUTS, Style};
use crate::rule::{Rule, Table};
use crate::world::Edges;

/// A shader's text: `layout.wgsl` and then the files named.
macro_rules! shader {
    ($($name:literal),+) => {
        concat!(include_str!("../../../shaders/layout.wgsl"), $("\n", include_str!(concat!("../../../shaders/", $name, ".wgsl"))),+)
    };
}

macro_rules! parts {
    ($($name:literal),+) => {
        concat!($("\n", include_str!(concat!("../../../shaders/step/", $name, ".wgsl"))),+)
    };
}

pub const CENSUS: Program = Program { entry: "census", source: shader!("census"), buffers: &[(1, Read), (2, Write)] };
pub const READ: Program = Program { entry: "read_cells", source: shader!("read"), buffers: &[(1, Read), (2, Write)] };
pub const EDIT: Program =
    Program { entry: "edit", source: shader!("soup", "edit"), buffers: &[(1, Write), (2, Write), (3, Read)] };
pub const COUNT_BLOCKS: Program =
    Program { entry: "count_blocks", source: shader!("sample"), buffers: &[(1, Read), (2, Read), (3, Write)] };
pub const ADD_COUNTS: Program = Program { entry: "add_counts", buffers: &[(4, Read), (5, Write)], ..COUNT_BLOCKS };
pub const TO_COVERAGE: Program = Program { entry: "to_coverage", buffers: &[(3, Write), (6, Write)], ..COUNT_BLOCKS };
pub const TO_SHARES: Program = Program { entry: "to_shares", ..TO_COVERAGE };
pub const COUNT_CHANGING: Program =
    Program { entry: "count_changing", source: shader!("sample", "step/rows", "activity"), ..COUNT_BLOCKS };
pub const PREPARE: Program = Program {
    entry: "prepare",
    source: shader!("prepare/job", "prepare/wake", "prepare/ghosts"),
    buffers: &[(1, Write), (2, Read), (3, Read), (4, Read), (5, Read), (6, Write), (7, Write)],
};
pub const STEP: Program =
    Program { entry: "step", source: TEMPLATE, buffers: &[(1, Read), (2, Write), (3, Read), (4, Write), (5, Write)] };

const TEMPLATE: &str = shader!("step/rows", "step/tile");
const ANY_RULE: &str = parts!("any_rule");
const ANY_GENERATION: &str = parts!("any_rule_generation");
const LIFE_GENERATION: &str = parts!("life_generation");

/// Life's own gates, where the logic has them.
fn life(logic: Logic) -> Option<&'static str> {
    match logic {
        Logic::TwoInput => None,
        Logic::ThreeInput => Some(parts!("life", "three_input", "exclusive_or")),
        Logic::MultiplyAdd => Some(parts!("life", "three_input", "multiply_add")),
        Logic::AndOr => Some(parts!("life", "and_or")),
    }
}

/// Changes whenever the shapes or their shaders do.
pub fn kernel_version() -> u64 {
    let shapes: Vec<_> = Shape::all().map(|shape| (shape.to_string(), life(shape.logic))).collect();
    rustc_hash::FxBuildHasher.hash_one((TEMPLATE, ANY_RULE, ANY_GENERATION, LIFE_GENERATION, shapes))
}

/// The whole step shader. Only the parsed rule's gates go into it, never any text of the user's.
pub fn step_shader(rule: Rule, edges: Edges, shape: Shape) -> String {
    let mut text = format!(
        "const THREADS = {}u;\nconst ROWS = {}u;\nconst DEAD_EDGES = {};\nconst ALTERNATES = {};\n\n",
        shape.threads,
        shape.rows,
        edges == Edges::Dead,
        rule.alternates()
    );
    let [even, odd] = rule.phases();
    if let Some(life) = life(shape.logic).filter(|_| rule.phases() == Rule::LIFE.phases()) {
        return text + &unrolled(LIFE_GENERATION, shape.rows) + life;
    }
    let style = if shape.logic == Logic::TwoInput { Style::TwoInput } else { Style::ThreeInput };
    text += &(unrolled(ANY_GENERATION, shape.rows) + ANY_RULE);
    text += &rule_function("even_rule", even, style);
    text + &rule_function("odd_rule", if rule.alternates() { odd } else { Table::NEVER }, style)
}

/// The shader that counts changing cells, on a board that is at an `odd` generation or an even one.
pub fn activity_shader(rule: Rule, odd: bool, edges: Edges) -> String {
    let function = |name: &str, odd: bool| rule_function(name, rule.phases()[usize::from(odd)], Style::TwoInput);
    let rules = function("first_rule", odd) + &function("second_rule", !odd);
    format!("const DEAD_EDGES = {};\n{}{rules}", edges == Edges::Dead, COUNT_CHANGING.source)
}

/// The template with a generation's code in it, and its marked lines repeated as the top of `tile.wgsl` describes.
fn unrolled(generation: &str, rows: u32) -> String {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\w*)\$([+-]\d)?").expect("the pattern is valid"));
    let for_row = |line: &str, row: i64| {
        let numbered = |found: &Captures<'_>| {
            let offset = found.get(2).and_then(|offset| offset.as_str().parse().ok()).unwrap_or(0);
            match (&found[1], row + offset) {
                (name, -1) => format!("beside_{name}.above"),
                (name, row) if row == i64::from(rows) => format!("beside_{name}.below"),
                (name, row) => format!("{name}{row}"),
            }
        };
        NUMBERED.replace_all(line, numbered).into_owned() + "\n"
    };
    let generation = generation.trim().replace("_last", &(rows - 1).to_string());
    let mut text = String::new();
    for line in TEMPLATE.replace("// The generation goes here.", &generation).lines() {
        match line.split_once(" // for each ") {
            Some((line, unit)) => {
                text.extend((0..rows.into()).step_by(if unit == "pair" { 2 } else { 1 }).map(|row| for_row(line, row)));
            }
            None => text.extend([line, "\n"]),
        }
    }
    text
}

fn rule_function(name: &str, table: Table, style: Style) -> String {
    let circuit = Circuit::new(table, style);
    let mut text = format!("\nfn {name}(cells: array<vec4<u32>, 9>) -> vec4<u32> {{\n");
    let inputs = (0..INPUTS).map(|cell| format!("cells[{cell}]"));
    let gates = circuit.gates().iter().map(|gate| match gate {
        Gate::Not(a) => format!("~s{a}"),
        Gate::And(a, b) => format!("s{a} & s{b}"),
        Gate::AndNot(a, b) => format!("s{a} & ~s{b}"),
        Gate::Or(a, b) => format!("s{a} | s{b}"),
        Gate::Xor(a, b) => format!("s{a} ^ s{b}"),
        Gate::Select(a, b, c) => format!("((s{b} ^ s{c}) & s{a}) ^ s{c}"),
    });
    text.extend(inputs.chain(gates).enumerate().map(|(signal, value)| format!("    let s{signal} = {value};\n")));
    text + &format!("    return s{};\n}}\n", INPUTS + circuit.gates().len() - 1)
}
