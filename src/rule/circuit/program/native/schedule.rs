//! Turns a circuit into loads, gates and stores on a fixed number of registers.

use rustc_hash::FxHashMap;

use crate::rule::circuit::program::sweep::{COLUMN_WORDS, STRIDE};
use crate::rule::circuit::{Circuit, Gate, INPUTS};

/// The room for values that no register is free for.
pub const SPARE_VECTORS: usize = 120;
/// The spare vector in which the caller sets every bit.
pub const ONES: usize = 0;

/// The function's arguments that are pointers, after the three input columns.
const OUTPUT: usize = 3;
const SPARE: usize = 4;

/// So many bytes on from one of the function's arguments.
#[derive(Clone, Copy)]
pub struct Address {
    pub argument: usize,
    pub bytes: usize,
}

impl Address {
    fn row(argument: usize, row: usize) -> Self {
        Self { argument, bytes: 8 * STRIDE * row }
    }

    fn spare(index: usize) -> Self {
        Self { argument: SPARE, bytes: 8 * COLUMN_WORDS * index }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    And,
    /// The first and not the second.
    AndNot,
    Or,
    Xor,
}

/// The numbers are registers. A gate's first is its output.
#[derive(Clone, Copy)]
pub enum Instruction {
    Load(u8, Address),
    Store(u8, Address),
    Gate(Operation, u8, u8, u8),
}

/// An index into [`Registers::homes`].
type Value = usize;

enum Step {
    Gate(Operation, Value, [Value; 2]),
    Output(Value, usize),
}

impl Step {
    fn reads(&self, value: Value) -> bool {
        match self {
            Self::Gate(_, _, inputs) => inputs.contains(&value),
            Self::Output(output, _) => *output == value,
        }
    }
}

/// The instructions for two rows, which share the gates that they have in common. `None` if the circuit has a gate of
/// three inputs, or needs more spare vectors than there are.
pub fn two_rows(circuit: &Circuit, registers: usize) -> Option<Vec<Instruction>> {
    // The first values are four rows of three cells, and then the ones.
    let mut homes: Vec<_> = (0..12).map(|cell| Some(Address::row(cell % 3, cell / 3))).collect();
    let ones = homes.len();
    homes.push(Some(Address::spare(ONES)));
    let (mut steps, mut known) = (Vec::new(), FxHashMap::default());
    for row in 0..2 {
        let mut values = Vec::from_iter(3 * row..3 * row + INPUTS);
        for gate in circuit.gates() {
            let (operation, inputs) = match gate.rewired(|wire| values[wire]) {
                Gate::Not(a) => (Operation::Xor, [a, ones]),
                Gate::AndNot(a, b) => (Operation::AndNot, [a, b]),
                Gate::And(a, b) => (Operation::And, [a.min(b), a.max(b)]),
                Gate::Or(a, b) => (Operation::Or, [a.min(b), a.max(b)]),
                Gate::Xor(a, b) => (Operation::Xor, [a.min(b), a.max(b)]),
                Gate::Select(..) => return None,
            };
            values.push(*known.entry((operation, inputs)).or_insert_with(|| {
                steps.push(Step::Gate(operation, homes.len(), inputs));
                homes.push(None);
                homes.len() - 1
            }));
        }
        steps.push(Step::Output(values[circuit.output()], row));
    }
    let mut state = Registers { held: vec![None; registers], homes, spare: vec![ones], instructions: Vec::new() };
    (0..steps.len()).try_for_each(|index| state.take(&steps[index..]))?;
    Some(state.instructions)
}

struct Registers {
    /// The value in each register.
    held: Vec<Option<Value>>,
    /// Where each value is in memory, if it is.
    homes: Vec<Option<Address>>,
    /// The value in each spare vector.
    spare: Vec<Value>,
    instructions: Vec<Instruction>,
}

impl Registers {
    /// Adds the instructions for the first of `steps`, which are all that are left.
    fn take(&mut self, steps: &[Step]) -> Option<()> {
        let instruction = match steps[0] {
            Step::Output(value, row) => Instruction::Store(self.load(value, steps)?, Address::row(OUTPUT, row)),
            Step::Gate(operation, output, [a, b]) => {
                let (a, b) = (self.load(a, steps)?, self.load(b, steps)?);
                Instruction::Gate(operation, self.place(output, &steps[1..])?, a, b)
            }
        };
        self.instructions.push(instruction);
        Some(())
    }

    fn load(&mut self, value: Value, steps: &[Step]) -> Option<u8> {
        if let Some(register) = self.held.iter().position(|&held| held == Some(value)) {
            return Some(register as u8);
        }
        let register = self.place(value, steps)?;
        self.instructions.push(Instruction::Load(register, self.homes[value]?));
        Some(register)
    }

    /// Gives `value` the register whose own value is not needed for the longest, and saves that one if need be.
    fn place(&mut self, value: Value, steps: &[Step]) -> Option<u8> {
        let next_use = |value: Value| steps.iter().position(|step| step.reads(value));
        let wait = |&register: &usize| self.held[register].and_then(next_use).unwrap_or(usize::MAX);
        let register = (0..self.held.len()).max_by_key(wait)?;
        let old = self.held[register].replace(value);
        if let Some(old) = old.filter(|&old| self.homes[old].is_none() && next_use(old).is_some()) {
            let is_free = |&index: &usize| self.spare.get(index).is_none_or(|&value| next_use(value).is_none());
            let index = (ONES + 1..SPARE_VECTORS).find(is_free)?;
            self.spare.resize(self.spare.len().max(index + 1), old);
            (self.spare[index], self.homes[old]) = (old, Some(Address::spare(index)));
            self.instructions.push(Instruction::Store(register as u8, Address::spare(index)));
        }
        Some(register as u8)
    }
}
