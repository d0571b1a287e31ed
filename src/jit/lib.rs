//! Compiles a chain of arithmetic into one loop over the rows, which keeps what is in between in registers.
//!
//! A [`Program`] knows only machine numbers, and none of its operations can fail. NULLs are the business of whoever
//! writes the program, as further inputs and outputs.
//!
//! Cranelift compiles a loop that takes one row at a time. It has no wide vectors, so where the machine has AVX2 or
//! AVX-512, a small assembler of our own writes a second loop, which takes four or eight and leaves the first only the
//! last few.

mod scalar;
#[cfg(target_arch = "x86_64")]
mod wide;
#[cfg(not(target_arch = "x86_64"))]
mod wide {
    pub fn lanes() -> usize {
        1
    }

    pub fn define(_: &mut super::JITModule, _: &super::Program) -> Option<cranelift_module::FuncId> {
        None
    }
}

use std::collections::HashMap;
use std::sync::LazyLock;

use column::kernels::Comparison;
use column::{Column, Numbers, Primitive, with_width};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::default_libcall_names;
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

/// Takes the addresses of the inputs and then of the outputs, and the start and end of at least one step of rows.
type Loop = unsafe extern "C" fn(*const *mut u8, usize, usize);

#[derive(Clone, Copy)]
struct Code {
    scalar: Loop,
    wide: Option<Loop>,
    /// The rows in a step of the wide loop.
    lanes: usize,
}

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
        type Known = HashMap<(Program, usize), Option<Code>>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let (mut known, key) = (KNOWN.lock(), (self.clone(), wide::lanes()));
        if !known.contains_key(&key) && known.len() < MOST_PROGRAMS {
            known.insert(key.clone(), self.emit());
        }
        let outputs = self.outputs.iter().map(|&output| self.nodes[output].result).collect();
        Some(Compiled { code: (*known.get(&key)?)?, inputs: self.inputs().collect(), outputs })
    }

    fn emit(&self) -> Option<Code> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        // This also refuses a program that breaks the rules, which the wide loop relies on.
        let scalar = scalar::define(&mut module, self)?;
        let wide = wide::define(&mut module, self);
        module.finalize_definitions().ok()?;
        // SAFETY: each function has this signature in the host's calling convention, and a module that is dropped
        // leaves its code in place.
        let address =
            |function| unsafe { std::mem::transmute::<*const u8, Loop>(module.get_finalized_function(function)) };
        Some(Code { scalar: address(scalar), wide: wide.map(address), lanes: wide::lanes() })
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
        let middle = if self.code.wide.is_some() { rows - rows % self.code.lanes } else { 0 };
        for (code, rows) in [(self.code.wide, 0..middle), (Some(self.code.scalar), middle..rows)] {
            if let Some(code) = code.filter(|_| !rows.is_empty()) {
                // SAFETY: the code reads these rows of each input and writes them in each output, and nothing else.
                // The inputs were just checked to be so long, the outputs have the room, and the steps are whole.
                unsafe { code(addresses.as_ptr(), rows.start, rows.end) };
            }
        }
        finishes.into_iter().map(|finish| finish()).collect()
    }
}
