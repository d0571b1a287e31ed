//! Machine code that takes eight rows at a time. A lane has 64 bits, and a narrower integer is kept widened in it.

mod assembler;

use assembler::*;
use column::Primitive;
use column::kernels::Comparison;
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};

use crate::{Node, Operation, Program};

/// `None` without AVX-512, and for a program that has a `Float32` or needs more registers than there are.
pub fn define(module: &mut JITModule, program: &Program) -> Option<FuncId> {
    if !column::simd::level().has_avx512() || program.nodes.iter().any(|node| node.result == Primitive::Float32) {
        return None;
    }
    let code = assemble(program)?;
    let function = module.declare_anonymous_function(&module.make_signature()).ok()?;
    module.define_function_bytes(function, 64, &code, &[]).ok().map(|()| function)
}

fn assemble(program: &Program) -> Option<Vec<u8>> {
    let mut last_uses = Vec::from_iter(0..program.nodes.len());
    for (position, node) in program.nodes.iter().enumerate() {
        node.operands.iter().for_each(|&operand| last_uses[operand] = position);
    }
    let mut writer = Writer { out: Assembler::new(), program, values: Vec::new(), inputs: 0 };
    let first_output = program.inputs().count();
    for (position, node) in program.nodes.iter().enumerate() {
        // A constant is loaded for each use, and so ties up no register.
        let value = if let Operation::Constant(_) = node.operation { None } else { Some(writer.node(node)?) };
        writer.values.push(value);
        for (index, _) in program.outputs.iter().enumerate().filter(|&(_, &output)| output == position) {
            let value = writer.value(position)?;
            writer.out.store(first_output + index, node.result, &value);
        }
        for &done in node.operands.iter().chain([&position]).filter(|&&used| last_uses[used] == position) {
            writer.values[done] = None;
        }
    }
    Some(writer.out.finish())
}

struct Writer<'a> {
    out: Assembler,
    program: &'a Program,
    /// Of the nodes so far that are still needed.
    values: Vec<Option<Register>>,
    inputs: usize,
}

impl Writer<'_> {
    fn value(&mut self, position: usize) -> Option<Register> {
        let Node { operation: Operation::Constant(bits), result, .. } = self.program.nodes[position] else {
            return self.values[position].clone();
        };
        let unused = 64 - 8 * result.bytes();
        self.out.constant(if result.is_signed() {
            ((bits << unused) as i64 >> unused) as u64
        } else {
            bits << unused >> unused
        })
    }

    fn node(&mut self, node: &Node) -> Option<Register> {
        use Operation::*;
        let operand = |index: usize| node.operands.get(index).map(|&operand| &self.program.nodes[operand]);
        let (given, second) =
            (operand(0).map_or(node.result, |first| first.result), operand(1).map(|node| node.operation));
        let operands = node.operands.iter().map(|&operand| self.value(operand)).collect::<Option<Vec<_>>>()?;
        let (out, is_float) = (&mut self.out, given.is_float());
        match (node.operation, &operands[..]) {
            (Input(_), []) => {
                self.inputs += 1;
                out.load(self.inputs - 1, given)
            }
            (Add, [left, right]) if is_float => out.binary(VADDPD, left, right),
            (Subtract, [left, right]) if is_float => out.binary(VSUBPD, left, right),
            (Multiply, [left, right]) if is_float => out.binary(VMULPD, left, right),
            (Divide, [left, right]) if is_float => out.binary(VDIVPD, left, right),
            (SquareRoot, [value]) => out.unary(VSQRTPD, value),
            (Add, [left, right]) => wrapping(out, VPADDQ, left, right, given),
            (Subtract, [left, right]) => wrapping(out, VPSUBQ, left, right, given),
            (Multiply, [left, right]) => wrapping(out, product(given), left, right, given),
            (Divide, [value, _]) if let Some(Constant(divisor)) = second => quotient(out, value, divisor, given),
            (Remainder, [value, _]) if let Some(Constant(divisor)) = second => remainder(out, value, divisor, given),
            (And, [left, right]) => out.binary(VPANDQ, left, right),
            (Or, [left, right]) => out.binary(VPORQ, left, right),
            (Xor, [left, right]) => out.binary(VPXORQ, left, right),
            (ShiftLeft, [bits, distance]) => wrapping(out, VPSLLVQ, bits, distance, given),
            (ShiftRight, [bits, distance]) if given.is_unsigned() => out.binary(VPSRLVQ, bits, distance),
            (ShiftRight, [bits, distance]) => {
                let (width, zero) = (out.constant(8 * given.bytes() as u64)?, out.constant(0)?);
                let shifted = out.binary(VPSRAVQ, bits, distance)?;
                compare(out, Comparison::Less, distance, &width, Primitive::UInt64);
                out.choose(&shifted, &zero)
            }
            (Compare(comparison), [left, right]) => {
                let (one, zero) = (out.constant(1)?, out.constant(0)?);
                compare(out, comparison, left, right, given);
                out.choose(&one, &zero)
            }
            (IsZero, [value]) => {
                let (one, zero) = (out.constant(1)?, out.constant(0)?);
                compare(out, Comparison::Equals, value, &zero, given);
                out.choose(&one, &zero)
            }
            (Select, [condition, then, otherwise]) => {
                let zero = out.constant(0)?;
                compare(out, Comparison::NotEquals, condition, &zero, given);
                out.choose(then, otherwise)
            }
            (Convert, [value]) => convert(out, value, given, node.result),
            _ => None,
        }
    }
}

fn compare(out: &mut Assembler, comparison: Comparison, left: &Register, right: &Register, given: Primitive) {
    // Of floats, only "not equal" holds for NaN.
    let (of_floats, of_integers) = match comparison {
        Comparison::Equals => (0x00, 0),
        Comparison::NotEquals => (0x04, 4),
        Comparison::Less => (0x11, 1),
        Comparison::LessOrEquals => (0x12, 2),
        Comparison::Greater => (0x1e, 6),
        Comparison::GreaterOrEquals => (0x1d, 5),
    };
    match given.is_float() {
        true => out.compare(VCMPPD, of_floats, left, right),
        false => out.compare(if given.is_signed() { VPCMPQ } else { VPCMPUQ }, of_integers, left, right),
    }
}

fn convert(out: &mut Assembler, value: &Register, from: Primitive, to: Primitive) -> Option<Register> {
    match (from, to) {
        _ if from == to => Some(value.clone()),
        (Primitive::UInt64, Primitive::Float64) => out.unary(VCVTUQQ2PD, value),
        (_, Primitive::Float64) => out.unary(VCVTQQ2PD, value),
        _ if to.range().0 <= from.range().0 && from.range().1 <= to.range().1 => Some(value.clone()),
        _ => wrap(out, value, to),
    }
}

fn wrapping(out: &mut Assembler, opcode: Opcode, left: &Register, right: &Register, to: Primitive) -> Option<Register> {
    let result = out.binary(opcode, left, right)?;
    wrap(out, &result, to)
}

/// Keeps the bits that the type has, and widens them again.
fn wrap(out: &mut Assembler, value: &Register, to: Primitive) -> Option<Register> {
    match 64 - 8 * to.bytes() as u64 {
        0 => Some(value.clone()),
        unused if to.is_unsigned() => out.with_constant(VPANDQ, value, u64::MAX >> unused),
        unused => {
            let raised = out.with_constant(VPSLLVQ, value, unused)?;
            out.with_constant(VPSRAVQ, &raised, unused)
        }
    }
}

/// The cheapest multiplication that gets all bits of the type right.
fn product(primitive: Primitive) -> Opcode {
    if primitive.bytes() == 8 { VPMULLQ } else { VPMULUDQ }
}

fn remainder(out: &mut Assembler, value: &Register, divisor: u64, given: Primitive) -> Option<Register> {
    if given.is_unsigned() && divisor.is_power_of_two() {
        return out.with_constant(VPANDQ, value, divisor - 1);
    }
    let quotient = quotient(out, value, divisor, given)?;
    let multiple = out.with_constant(product(given), &quotient, divisor)?;
    wrapping(out, VPSUBQ, value, &multiple, given)
}

/// A multiplication and shifts, after Granlund and Montgomery.
fn quotient(out: &mut Assembler, value: &Register, divisor: u64, given: Primitive) -> Option<Register> {
    if given.is_signed() {
        let (sign, magnitude) = (out.with_constant(VPSRAVQ, value, 63)?, out.unary(VPABSQ, value)?);
        let unsigned = quotient(out, &magnitude, divisor, Primitive::integer(false, given.bytes()))?;
        let flipped = out.binary(VPXORQ, &unsigned, &sign)?;
        return out.binary(VPSUBQ, &flipped, &sign);
    }
    let shift = u64::from(divisor.ilog2());
    if divisor.is_power_of_two() {
        return out.with_constant(VPSRLVQ, value, shift);
    }
    let magic = |bits: u32| ((((2u128 << shift) - u128::from(divisor)) << bits) / u128::from(divisor) + 1) as u64;
    if given.bytes() < 8 {
        let product = out.with_constant(VPMULUDQ, value, magic(32))?;
        let sum = plus_high_half(out, value, &product)?;
        return out.with_constant(VPSRLVQ, &sum, shift + 1);
    }
    let high = high_product(out, value, magic(64))?;
    let rest = out.binary(VPSUBQ, value, &high)?;
    let half = out.with_constant(VPSRLVQ, &rest, 1)?;
    let mean = out.binary(VPADDQ, &high, &half)?;
    out.with_constant(VPSRLVQ, &mean, shift)
}

/// The upper 64 bits of a product, from four of 32-bit halves.
fn high_product(out: &mut Assembler, value: &Register, factor: u64) -> Option<Register> {
    let high = out.with_constant(VPSRLVQ, value, 32)?;
    let (low_low, high_low) =
        (out.with_constant(VPMULUDQ, value, factor)?, out.with_constant(VPMULUDQ, &high, factor)?);
    let first = plus_high_half(out, &high_low, &low_low)?;
    let (low_high, carried) =
        (out.with_constant(VPMULUDQ, value, factor >> 32)?, wrap(out, &first, Primitive::UInt32)?);
    let second = out.binary(VPADDQ, &low_high, &carried)?;
    let high_high = out.with_constant(VPMULUDQ, &high, factor >> 32)?;
    let sum = plus_high_half(out, &high_high, &first)?;
    plus_high_half(out, &sum, &second)
}

fn plus_high_half(out: &mut Assembler, sum: &Register, value: &Register) -> Option<Register> {
    let half = out.with_constant(VPSRLVQ, value, 32)?;
    out.binary(VPADDQ, sum, &half)
}
