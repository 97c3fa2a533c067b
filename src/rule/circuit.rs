//! A rule as logic gates, which work on a whole word of cells at once.
//!
//! A circuit starts by counting neighbours with adders, a row at a time. The gates that add up a row are the same
//! wherever it lies in the neighbourhood, so a compiler that sees several rows at once computes each row's sum once.

use super::{Counts, Table, synthesis};

/// A wire. 0 to 8 are the cells of the neighbourhood in reading order, and the rest are the gates in order.
pub type Signal = usize;

pub const INPUTS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Not(Signal),
    And(Signal, Signal),
    /// The first and not the second.
    AndNot(Signal, Signal),
    Or(Signal, Signal),
    Xor(Signal, Signal),
    /// The second where the first is set, and the third elsewhere.
    Select(Signal, Signal, Signal),
}

impl Gate {
    /// The same gate on other wires.
    pub fn rewired(self, mut to: impl FnMut(Signal) -> Signal) -> Self {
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

/// Which hardware a circuit is laid out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// The fewest two-input gates: 19 a word for Life.
    TwoInput,
    /// For hardware that fuses any three inputs into one instruction: 9 a word for Life.
    ThreeInput,
}

/// The last signal is the cell's next state.
#[derive(Clone, Debug)]
pub struct Circuit {
    gates: Vec<Gate>,
    /// What each signal is on every neighbourhood.
    values: Vec<Table>,
}

impl Circuit {
    /// # Panics
    /// If the circuit disagrees with the table on any of the 512 neighbourhoods, which would be a bug here.
    pub fn new(table: Table, style: Style) -> Self {
        let mut circuit = Self::inputs();
        let circuit = match style {
            Style::TwoInput if table == Counts::LIFE.table() => circuit.life_in_two_input_gates(),
            Style::ThreeInput if table == Counts::LIFE.table() => circuit.life_in_three_input_gates(),
            _ => {
                let count = circuit.count_nine();
                synthesis::complete(&circuit, &count, table)
            }
        };
        assert!(circuit.values.last() == Some(&table), "a circuit must match its table");
        circuit
    }

    fn inputs() -> Self {
        let values = (0..INPUTS).map(|cell| Table::from_fn(|cells| cells >> (8 - cell) & 1 == 1)).collect();
        Self { gates: Vec::new(), values }
    }

    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub(super) fn values(&self) -> &[Table] {
        &self.values
    }

    pub(super) fn add(&mut self, gate: Gate) -> Signal {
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
    pub(super) fn ending_at(&self, output: Signal) -> Self {
        fn copy(from: &Circuit, signal: Signal, to: &mut Circuit, copies: &mut [Option<Signal>]) -> Signal {
            if signal < INPUTS {
                return signal;
            }
            copies[signal].unwrap_or_else(|| {
                let gate = from.gates[signal - INPUTS].rewired(|input| copy(from, input, to, copies));
                *copies[signal].insert(to.add(gate))
            })
        }
        let mut pruned = Self::inputs();
        if copy(self, output, &mut pruned, &mut vec![None; self.values.len()]) < INPUTS {
            pruned.add(Gate::Or(output, output));
        }
        pruned
    }

    /// The sum and the carry.
    fn half_adder(&mut self, a: Signal, b: Signal) -> (Signal, Signal) {
        (self.add(Gate::Xor(a, b)), self.add(Gate::And(a, b)))
    }

    fn full_adder(&mut self, a: Signal, b: Signal, c: Signal, style: Style) -> (Signal, Signal) {
        let differ = self.add(Gate::Xor(a, b));
        let carry = match style {
            Style::ThreeInput => Gate::Select(differ, c, a),
            Style::TwoInput => Gate::Or(self.add(Gate::And(differ, c)), self.add(Gate::And(a, b))),
        };
        (self.add(Gate::Xor(differ, c)), self.add(carry))
    }

    /// Adds the outer cells first, since the middle row needs that sum alone.
    fn row_sum(&mut self, row: usize, style: Style) -> (Signal, Signal) {
        self.full_adder(3 * row, 3 * row + 2, 3 * row + 1, style)
    }

    /// The live cells among all nine, as bits worth 1, 2, 2 and 4.
    fn sum_rows(&mut self) -> [Signal; 4] {
        let [above, middle, below] = [0, 1, 2].map(|row| self.row_sum(row, Style::ThreeInput));
        let (one, two) = self.full_adder(above.0, middle.0, below.0, Style::ThreeInput);
        let (another_two, four) = self.full_adder(above.1, middle.1, below.1, Style::ThreeInput);
        [one, two, another_two, four]
    }

    /// The live cells among all nine in binary, from the lowest bit.
    fn count_nine(&mut self) -> [Signal; 4] {
        let [one, two, another_two, four] = self.sum_rows();
        let (twos, another_four) = self.half_adder(two, another_two);
        let (fours, eights) = self.half_adder(four, another_four);
        [one, twos, fours, eights]
    }

    /// Adding the neighbours leaves a ones bit and four carries. Two or three neighbours means exactly one carry.
    fn life_in_two_input_gates(&mut self) -> Self {
        let (above, below) = (self.row_sum(0, Style::TwoInput), self.row_sum(2, Style::TwoInput));
        let beside = self.half_adder(3, 5);
        let (odd, carry) = self.full_adder(above.0, below.0, beside.0, Style::TwoInput);
        let parity = Gate::Xor(self.add(Gate::Xor(above.1, below.1)), self.add(Gate::Xor(beside.1, carry)));
        let one_pair = Gate::Xor(self.add(Gate::Or(above.1, below.1)), self.add(Gate::Or(beside.1, carry)));
        let one_carry = Gate::And(self.add(parity), self.add(one_pair));
        let next = Gate::And(self.add(one_carry), self.add(Gate::Or(odd, 4)));
        let next = self.add(next);
        self.ending_at(next)
    }

    /// The last three steps came from a search of all circuits of three three-input gates.
    fn life_in_three_input_gates(&mut self) -> Self {
        let [one, two, another_two, four] = self.sum_rows();
        let first = self.add(Gate::Select(one, four, 4));
        let second = Gate::Or(self.add(Gate::Xor(two, another_two)), self.add(Gate::And(two, four)));
        let second = self.add(second);
        let next = Gate::And(self.add(Gate::Xor(one, first)), self.add(Gate::Xor(second, first)));
        let next = self.add(next);
        self.ending_at(next)
    }
}
