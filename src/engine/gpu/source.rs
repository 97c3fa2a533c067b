//! Putting the step shader together, for a rule and a shape.

use std::{fmt::Write, hash::BuildHasher};

use super::{Shape, shape::Logic};
use crate::{
    rule::{
        Rule, Table,
        circuit::{Circuit, Gate, INPUTS, Style},
    },
    world::Edges,
};

macro_rules! parts {
    ($($name:literal),+) => {
        concat!($("\n", include_str!(concat!("../../../shaders/step/", $name, ".wgsl"))),+)
    };
}

pub const TEMPLATE: &str = super::shader!("step/tile");
const ANY_RULE: &str = parts!("any_rule", "exchange_cells");

/// Life's own gates, where the logic has them.
fn life(logic: Logic) -> Option<&'static str> {
    match logic {
        Logic::TwoInput => None,
        Logic::ThreeInput => Some(parts!("life", "three_input", "exclusive_or", "exchange_sums")),
        Logic::MultiplyAdd => Some(parts!("life", "three_input", "multiply_add", "exchange_sums")),
        Logic::Select => Some(parts!("life", "select", "exchange_sums")),
    }
}

/// Changes whenever the shapes or their shaders do.
pub fn kernel_version() -> u64 {
    let shapes: Vec<(String, Option<&str>)> =
        Shape::all().map(|shape| (shape.to_string(), life(shape.logic))).collect();
    rustc_hash::FxBuildHasher.hash_one((TEMPLATE, ANY_RULE, shapes))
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
    text += &unrolled(shape.rows);
    let [even, odd] = rule.phases();
    if let Some(life) = life(shape.logic).filter(|_| rule.phases() == Rule::LIFE.phases()) {
        return text + life;
    }
    let style = if shape.logic == Logic::TwoInput { Style::TwoInput } else { Style::ThreeInput };
    text += ANY_RULE;
    text += &rule_function("even_rule", even, style);
    text + &rule_function("odd_rule", if rule.alternates() { odd } else { Table::NEVER }, style)
}

/// The template, with its marked lines repeated as its first comment describes.
fn unrolled(rows: u32) -> String {
    let line_of = |row: i64| match row {
        -1 => "beside.above".to_owned(),
        _ if row == i64::from(rows) => "beside.below".to_owned(),
        _ => format!("line{row}"),
    };
    let for_row = |line: &str, row: i64| {
        let line = [-1, 1, 2]
            .into_iter()
            .fold(line.to_owned(), |line, offset| line.replace(&format!("line${offset:+}"), &line_of(row + offset)));
        line.replace("$+1", &(row + 1).to_string()).replace('$', &row.to_string()) + "\n"
    };
    let mut text = String::new();
    for line in TEMPLATE.lines() {
        match line.split_once(" // for each ") {
            Some((line, unit)) => {
                let rows = (0..rows.into()).step_by(if unit == "pair" { 2 } else { 1 });
                text.extend(rows.map(|row| for_row(line, row)));
            }
            None => text += &(line.replace("line_last", &format!("line{}", rows - 1)) + "\n"),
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
    for (signal, value) in inputs.chain(gates).enumerate() {
        writeln!(text, "    let s{signal} = {value};").unwrap_or_default();
    }
    text + &format!("    return s{};\n}}\n", INPUTS + circuit.gates().len() - 1)
}
