//! Compiles a chain of arithmetic into one loop over the rows, which keeps what is in between in registers.
//!
//! A [`Program`] knows only machine numbers, and none of its operations can fail. NULLs are the business of whoever
//! writes the program, as further inputs and outputs.

mod emit;

use std::collections::HashMap;
use std::sync::LazyLock;

use column::kernels::Comparison;
use column::{Column, Numbers, Primitive, with_width};
use parking_lot::Mutex;

/// Unless it says otherwise, an operation takes and gives one type. Integers wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The input with this position.
    Input(usize),
    /// A value with these bits.
    Constant(u64),
    Add,
    Subtract,
    Multiply,
    /// Of floats, or of an integer by a constant above zero.
    Divide,
    /// Of an integer by a constant above zero.
    Remainder,
    SquareRoot,
    And,
    Or,
    Xor,
    /// Zero if the distance is not within the width.
    ShiftLeft,
    ShiftRight,
    /// Gives a `UInt8` that is 0 or 1, as the next does.
    Compare(Comparison),
    IsZero,
    /// To the node's type, but never from a float to an integer.
    Convert,
    /// The second operand if the first, a `UInt8`, is not zero; otherwise the third.
    Select,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub operation: Operation,
    /// Earlier nodes, by position.
    pub operands: Vec<usize>,
    pub result: Primitive,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub outputs: Vec<usize>,
}

/// Takes the addresses of the inputs and then of the outputs, and the number of rows.
type Code = unsafe extern "C" fn(*const *mut u8, usize);

#[derive(Clone)]
pub struct Compiled {
    code: Code,
    inputs: Vec<(usize, Primitive)>,
    outputs: Vec<Primitive>,
}

/// Code is never freed, so after this many programs no more are compiled.
const MOST_PROGRAMS: usize = 4096;

impl Program {
    /// `None` where the machine is not one that can be compiled for, or the system refuses executable memory.
    pub fn compile(&self) -> Option<Compiled> {
        static KNOWN: LazyLock<Mutex<HashMap<Program, Option<Code>>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock();
        if !known.contains_key(self) && known.len() < MOST_PROGRAMS {
            known.insert(self.clone(), emit::compile(self));
        }
        let outputs = self.outputs.iter().map(|&output| self.nodes[output].result).collect();
        Some(Compiled { code: (*known.get(self)?)?, inputs: self.inputs().collect(), outputs })
    }

    /// The position and type of each input that is read, in the order of the nodes.
    fn inputs(&self) -> impl Iterator<Item = (usize, Primitive)> {
        let input =
            |node: &Node| if let Operation::Input(index) = node.operation { Some((index, node.result)) } else { None };
        self.nodes.iter().filter_map(input)
    }
}

impl Compiled {
    /// `inputs` are flat columns of numbers.
    pub fn run(&self, inputs: &[Column], rows: usize) -> Vec<Column> {
        let mut addresses = Vec::new();
        for &(index, primitive) in &self.inputs {
            let numbers = inputs[index].as_numbers();
            assert!(numbers.primitive() == primitive && numbers.len() == rows);
            addresses.push(numbers.buffer().as_ptr().cast_mut());
        }
        // A column is made only once its values are written.
        let mut finishes: Vec<Box<dyn FnOnce() -> Column>> = Vec::new();
        for &primitive in &self.outputs {
            with_width!(primitive, T => {
                let mut values = Vec::<T>::with_capacity(rows);
                addresses.push(values.as_mut_ptr().cast());
                finishes.push(Box::new(move || {
                    // SAFETY: this is called after the code has written all rows.
                    unsafe { values.set_len(rows) };
                    Numbers::from(values).reinterpret(primitive).into()
                }));
            });
        }
        // SAFETY: the code reads `rows` values of each input's type and writes as many of each output's, and nothing
        // else. The inputs were just checked to be so long, and the outputs have the room.
        unsafe { (self.code)(addresses.as_ptr(), rows) };
        finishes.into_iter().map(|finish| finish()).collect()
    }
}
