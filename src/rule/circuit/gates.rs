//! Gates, and the list of them that makes a circuit.

use crate::rule::Table;

/// Wires 0 to 8 are the cells of the neighbourhood in reading order, and the rest are the gates' outputs in order.
pub type Wire = usize;

pub const INPUTS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        let values = (0..INPUTS).map(|cell| Table::from_fn(|cells| cells >> (8 - cell) & 1 == 1)).collect();
        Self { gates: Vec::new(), values }
    }

    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub(super) fn add(&mut self, gate: Gate) -> Wire {
        let value = &self.values;
        self.values.push(match gate {
            Gate::Not(a) => !value[a],
            Gate::And(a, b) => value[a] & value[b],
            Gate::AndNot(a, b) => value[a] & !value[b],
            Gate::Or(a, b) => value[a] | value[b],
            Gate::Xor(a, b) => value[a] ^ value[b],
            Gate::Select(a, b, c) => value[a] & value[b] | !value[a] & value[c],
        });
        self.gates.push(gate);
        self.values.len() - 1
    }

    /// Just the gates that `output` needs, ending with it.
    pub(super) fn ending_at(&self, output: Wire) -> Self {
        fn copy(from: &Circuit, wire: Wire, to: &mut Circuit, copies: &mut [Option<Wire>]) -> Wire {
            if wire < INPUTS {
                return wire;
            }
            copies[wire].unwrap_or_else(|| {
                let gate = from.gates[wire - INPUTS].rewired(|input| copy(from, input, to, copies));
                *copies[wire].insert(to.add(gate))
            })
        }
        let mut pruned = Self::inputs();
        if copy(self, output, &mut pruned, &mut vec![None; self.values.len()]) < INPUTS {
            pruned.add(Gate::Or(output, output));
        }
        pruned
    }
}
