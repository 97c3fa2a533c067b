//! Gates, and the list of them that makes a circuit.

use std::sync::LazyLock;

use crate::rule::Table;

/// Wires 0 to 8 are the cells of the neighbourhood in reading order, and the rest are the gates' outputs in order.
pub type Wire = usize;

pub const INPUTS: usize = 9;
/// The cell itself.
pub(super) const CELL: Wire = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Not(Wire),
    And(Wire, Wire),
    /// The first and not the second.
    AndNot(Wire, Wire),
    Or(Wire, Wire),
    Xor(Wire, Wire),
    /// The second wire where the first is set, and the third elsewhere.
    Select(Wire, Wire, Wire),
}

impl Gate {
    /// The same gate on other wires.
    pub fn rewired(self, mut to: impl FnMut(Wire) -> Wire) -> Self {
        match self {
            Self::Not(a) => Self::Not(to(a)),
            Self::And(a, b) => Self::And(to(a), to(b)),
            Self::AndNot(a, b) => Self::AndNot(to(a), to(b)),
            Self::Or(a, b) => Self::Or(to(a), to(b)),
            Self::Xor(a, b) => Self::Xor(to(a), to(b)),
            Self::Select(a, b, c) => Self::Select(to(a), to(b), to(c)),
        }
    }

    /// Calls `visit` with each wire that the gate reads.
    pub fn each_input(self, mut visit: impl FnMut(Wire)) {
        self.rewired(|wire| {
            visit(wire);
            wire
        });
    }

    /// The gate's output, given what each wire is.
    #[inline]
    pub(super) fn output(self, value: &[Table]) -> Table {
        match self {
            Self::Not(a) => !value[a],
            Self::And(a, b) => value[a] & value[b],
            Self::AndNot(a, b) => value[a] & !value[b],
            Self::Or(a, b) => value[a] | value[b],
            Self::Xor(a, b) => value[a] ^ value[b],
            Self::Select(a, b, c) => value[a] & value[b] | !value[a] & value[c],
        }
    }
}

/// The last wire is the cell's next state.
#[derive(Clone, Debug)]
pub struct Circuit {
    gates: Vec<Gate>,
    /// What each wire is on every neighbourhood.
    pub(super) values: Vec<Table>,
}

impl Circuit {
    /// A circuit with no gates yet.
    pub(super) fn inputs() -> Self {
        static CELLS: LazyLock<[Table; INPUTS]> =
            LazyLock::new(|| std::array::from_fn(|cell| Table::from_fn(|cells| cells >> (8 - cell) & 1 == 1)));
        Self { gates: Vec::new(), values: CELLS.to_vec() }
    }

    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The wire of the cell's next state.
    pub(super) fn output(&self) -> Wire {
        self.values.len() - 1
    }

    pub(super) fn add(&mut self, gate: Gate) -> Wire {
        self.values.push(gate.output(&self.values));
        self.gates.push(gate);
        self.output()
    }

    /// Just the gates that `output` needs, ending with it.
    pub(super) fn ending_at(&self, output: Wire) -> Self {
        self.redirected(output, |wire| wire)
    }

    /// The same, with `instead(wire)` in place of each wire.
    pub(super) fn redirected(&self, output: Wire, instead: impl Fn(Wire) -> Wire + Copy) -> Self {
        let mut pruned = Self { gates: Vec::with_capacity(self.gates.len()), values: self.values.clone() };
        pruned.values.truncate(INPUTS);
        let last = self.copy(output, instead, &mut pruned, &mut vec![None; self.values.len()]);
        if last < INPUTS {
            pruned.add(Gate::Or(last, last));
        }
        pruned
    }

    fn copy(
        &self,
        wire: Wire,
        instead: impl Fn(Wire) -> Wire + Copy,
        to: &mut Self,
        made: &mut [Option<Wire>],
    ) -> Wire {
        let wire = instead(wire);
        if wire < INPUTS {
            return wire;
        }
        made[wire].unwrap_or_else(|| {
            let gate = self.gates[wire - INPUTS].rewired(|input| self.copy(input, instead, to, made));
            *made[wire].insert(to.add(gate))
        })
    }

    /// The same circuit, with each `Select` as three gates.
    pub(super) fn without_selects(&self) -> Self {
        let (mut plain, mut wires) = (Self::inputs(), Vec::from_iter(0..INPUTS));
        for gate in &self.gates {
            let gate = match gate.rewired(|wire| wires[wire]) {
                Gate::Select(choice, set, clear) => {
                    let differ = plain.add(Gate::Xor(set, clear));
                    Gate::Xor(plain.add(Gate::And(differ, choice)), clear)
                }
                gate => gate,
            };
            wires.push(plain.add(gate));
        }
        plain
    }
}
