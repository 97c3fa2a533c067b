//! The engine's programs, and putting their shaders together for a rule and a shape.

use std::{hash::BuildHasher, ops::Range, sync::LazyLock};

use regex_lite::{Captures, Regex};

use super::{Shape, planes_of, shape::Logic};
use crate::device::Access::{Read, Write};
use crate::device::Program;
use crate::rule::circuit::{self, Circuit, Gate, INPUTS, Style};
use crate::rule::{Family, Rule, RuleTree, Table};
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
pub const FIND_LOWEST: Program = Program { entry: "find_lowest", source: shader!("sample", "lowest"), ..COUNT_BLOCKS };
pub const TO_STATES: Program = Program { entry: "to_states", source: FIND_LOWEST.source, ..TO_COVERAGE };
pub const SAVE_BORDER: Program =
    Program { entry: "save_border", source: shader!("ring"), buffers: &[(1, Write), (2, Write), (3, Read)] };
pub const FILL_RING: Program = Program { entry: "fill_ring", ..SAVE_BORDER };
pub const PREPARE: Program = Program {
    entry: "prepare",
    source: shader!("prepare/job", "prepare/wake", "prepare/ghosts"),
    buffers: &[(1, Write), (2, Read), (3, Read), (4, Read), (5, Read), (6, Write), (7, Write)],
};
pub const STEP: Program =
    Program { entry: "step", source: TEMPLATE, buffers: &[(1, Read), (2, Write), (3, Read), (4, Write), (5, Write)] };
pub const STEP_STATES: Program =
    Program { entry: "step_states", source: shader!("step/rows", "step/job", "step/states"), ..STEP };
pub const STEP_TREE: Program = Program {
    entry: "step_tree",
    source: shader!("step/rows", "step/job", "step/tree"),
    buffers: &[(1, Read), (2, Write), (3, Read), (4, Write), (5, Write), (6, Read)],
};
pub const WEIGH: Program =
    Program { entry: "weigh", source: shader!("ranged/job", "ranged/weigh"), buffers: &[(1, Read), (3, Write)] };
pub const COUNT: Program = Program {
    entry: "count",
    source: shader!("ranged/job", "ranged/count"),
    buffers: &[(1, Read), (3, Write), (4, Write), (5, Read), (6, Read), (7, Write)],
};
pub const AGE: Program = Program {
    entry: "age",
    source: shader!("ranged/job", "step/rows", "step/generations", "ranged/age"),
    buffers: &[(1, Read), (2, Write), (4, Write), (8, Write)],
};

const TEMPLATE: &str = shader!("step/rows", "step/job", "step/tile");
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

/// The whole step shader of a binary rule. Only a parsed rule's gates and numbers go into a shader, never any text of
/// the user's.
pub fn step_shader(rule: Rule, edges: Edges, shape: Shape) -> String {
    tile_shader(TEMPLATE, rule, edges, shape)
}

/// The same for a Generations or History rule.
pub fn states_shader(rule: Rule, edges: Edges, shape: Shape) -> String {
    let cells = if let Family::History(_) = rule.family() { parts!("history") } else { parts!("generations") };
    let loads = format!("const LOADS_ARE_SLOW = {};\n", shape.is_for_software());
    tile_shader(STEP_STATES.source, rule, edges, shape) + &loads + &with_planes(cells, rule)
}

/// The same for a rule that is stepped by its tree, of which only the order of the cells goes into the shader.
pub fn tree_shader(rule: Rule, tree: &RuleTree, edges: Edges, shape: Shape) -> String {
    let mut text = tile_constants(rule, edges, shape) + &format!("const KEEPS_EMPTY = {};\n", keeps_empty(rule));
    text += STEP_TREE.source;
    text += "\nfn walk_tree(root: vec4<u32>, above: vec3<u32>, middle: vec3<u32>, below: vec3<u32>) -> vec4<u32> {\n";
    let descend = |nodes: String, &(x, y): &(i64, i64)| {
        format!("descend({nodes}, {}[{}])", ["above", "middle", "below"][(y + 1) as usize], x + 1)
    };
    text + &format!("    return {};\n}}\n", tree.cells.iter().fold("root".to_owned(), descend))
}

/// The shader of [`WEIGH`], [`COUNT`] or [`AGE`]. `shaders/ranged/` explains `step` and `has_gaps`.
pub fn ranged_shader(program: &Program, rule: Rule, edges: Edges, step: u32, has_gaps: bool) -> String {
    let source = repeated(&with_planes(program.source, rule), "four cells", 0..8);
    let own = format!("const STEP = {step}u;\nconst HAS_GAPS = {has_gaps};\nconst LOADS_ARE_SLOW = false;\n");
    constants(rule, edges) + &own + &source
}

/// Whether a cell among empty ones stays empty, as it is stored. A binary rule with B0 is stored so that it does.
pub fn keeps_empty(rule: Rule) -> bool {
    rule.is_binary() || rule.family().next([0; 9]) == Some(0)
}

fn constants(rule: Rule, edges: Edges) -> String {
    let (states, planes, is_dead) = (rule.states(), planes_of(rule), edges == Edges::Dead);
    format!("const STATES = {states}u;\nconst PLANES = {planes}u;\nconst DEAD_EDGES = {is_dead};\n")
}

fn tile_constants(rule: Rule, edges: Edges, Shape { threads, rows, .. }: Shape) -> String {
    format!("const THREADS = {threads}u;\nconst ROWS = {rows}u;\n{}", constants(rule, edges))
}

/// A template that keeps a tile in registers, with the generation of the rule's two-state table.
fn tile_shader(template: &str, rule: Rule, edges: Edges, shape: Shape) -> String {
    let mut text = tile_constants(rule, edges, shape) + &format!("const ALTERNATES = {};\n\n", rule.alternates());
    let [even, odd] = rule.phases();
    let is_life = rule.phases() == Rule::LIFE.phases();
    if let Some(life) = life(shape.logic).filter(|_| is_life) {
        return text + &unrolled(template, LIFE_GENERATION, shape.rows) + life;
    }
    let style = if shape.logic == Logic::TwoInput { Style::TwoInput } else { Style::ThreeInput };
    text += &(unrolled(template, ANY_GENERATION, shape.rows) + ANY_RULE);
    // The search for fewer gates takes tens of milliseconds, which a small board would notice.
    let should_shrink = style == Style::TwoInput && shape != Shape::SMALL && !rule.is_binary() && !is_life;
    text +=
        &rule_function("even_rule", &if should_shrink { circuit::smallest(even) } else { Circuit::new(even, style) });
    text + &rule_function("odd_rule", &Circuit::new(if rule.alternates() { odd } else { Table::NEVER }, style))
}

fn with_planes(source: &str, rule: Rule) -> String {
    repeated(source, "upper plane", 1..planes_of(rule))
}

/// Repeats each line that ends in "for each" and `unit`, with # replaced by each number. Unlike a loop over an array,
/// that is sure to keep the values in registers.
fn repeated(source: &str, unit: &str, numbers: Range<u32>) -> String {
    let (mark, mut text) = (format!(" // for each {unit}"), String::new());
    for line in source.lines() {
        match line.strip_suffix(&mark) {
            Some(line) => text.extend(numbers.clone().map(|number| line.replace('#', &number.to_string()) + "\n")),
            None => text.extend([line, "\n"]),
        }
    }
    text
}

/// The shader that counts changing cells, on a board that is at an `odd` generation or an even one.
pub fn activity_shader(rule: Rule, odd: bool, edges: Edges) -> String {
    let function =
        |name: &str, odd: bool| rule_function(name, &Circuit::new(rule.phases()[usize::from(odd)], Style::TwoInput));
    let rules = function("first_rule", odd) + &function("second_rule", !odd);
    format!("const DEAD_EDGES = {};\n{}{rules}", edges == Edges::Dead, COUNT_CHANGING.source)
}

/// The template with a generation's code in it, and its marked lines repeated as the top of `tile.wgsl` describes.
fn unrolled(template: &str, generation: &str, rows: u32) -> String {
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
    for line in template.replace("// The generation goes here.", &generation).lines() {
        match line.split_once(" // for each ") {
            Some((line, unit)) => {
                text.extend((0..rows.into()).step_by(if unit == "pair" { 2 } else { 1 }).map(|row| for_row(line, row)));
            }
            None => text.extend([line, "\n"]),
        }
    }
    text
}

/// A WGSL function from the nine cells of a neighbourhood to the next state, for four words at once.
pub fn rule_function(name: &str, circuit: &Circuit) -> String {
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
