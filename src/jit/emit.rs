//! From a program to machine code, by way of Cranelift.

use std::ops::Range;

use column::Primitive;
use column::kernels::Comparison;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Type, Value, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use crate::{Code, Node, Operation, Program};

pub fn compile(program: &Program) -> Option<Code> {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed").ok()?;
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    let word = module.target_config().pointer_type();
    context.func.signature.params = vec![AbiParam::new(word); 2];
    let function = module.declare_anonymous_function(&context.func.signature).ok()?;

    let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
    emit_function(&mut builder, program, word)?;
    builder.finalize(module.target_config());
    module.define_function(function, &mut context).ok()?;
    module.finalize_definitions().ok()?;
    // SAFETY: the function has this signature in the host's calling convention, and a module that is dropped leaves
    // its code in place.
    Some(unsafe { std::mem::transmute::<*const u8, Code>(module.get_finalized_function(function)) })
}

/// A loop that takes two rows at a time, if the program allows, and then one for the rest.
fn emit_function(builder: &mut FunctionBuilder, program: &Program, word: Type) -> Option<()> {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let &[table, rows] = builder.block_params(entry) else { return None };
    let address =
        |index: usize| builder.ins().load(word, MemFlagsData::trusted(), table, index as i32 * word.bytes() as i32);
    let columns = Vec::from_iter((0..program.inputs().count() + program.outputs.len()).map(address));
    let mut row = builder.ins().iconst(word, 0);
    if program.nodes.iter().all(|node| has_vector_form(node, program)) {
        let even = builder.ins().iconst(word, -2);
        let end = builder.ins().band(rows, even);
        emit_loop(builder, program, &columns, row..end, 2)?;
        row = end;
    }
    emit_loop(builder, program, &columns, row..rows, 1)?;
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    Some(())
}

fn emit_loop(
    builder: &mut FunctionBuilder,
    program: &Program,
    columns: &[Value],
    rows: Range<Value>,
    lanes: u32,
) -> Option<()> {
    let ([body, exit], word) = ([(); 2].map(|()| builder.create_block()), builder.func.dfg.value_type(rows.start));
    let row = builder.append_block_param(body, word);
    let enter_if_before_end = |builder: &mut FunctionBuilder, row: Value| {
        let is_before_end = builder.ins().icmp(IntCC::UnsignedLessThan, row, rows.end);
        builder.ins().brif(is_before_end, body, &[row.into()], exit, &[]);
    };
    enter_if_before_end(builder, rows.start);
    builder.switch_to_block(body);
    let (mut columns, flags) = (columns.iter(), MemFlagsData::new().with_notrap());
    let mut next_address = |builder: &mut FunctionBuilder, primitive: Primitive| {
        let width = builder.ins().iconst(word, primitive.bytes() as i64);
        let offset = builder.ins().imul(row, width);
        Some(builder.ins().iadd(*columns.next()?, offset))
    };
    let mut values = Vec::new();
    for node in &program.nodes {
        values.push(match node.operation {
            Operation::Input(_) => {
                let address = next_address(builder, node.result)?;
                builder.ins().load(type_of(node.result)?.by(lanes)?, flags, address, 0)
            }
            _ if lanes > 1 => emit_vector(builder, node, program, &values)?,
            _ => emit(builder, node, program, &values)?,
        });
    }
    for &output in &program.outputs {
        let address = next_address(builder, program.nodes[output].result)?;
        builder.ins().store(flags, values[output], address, 0);
    }
    let step = builder.ins().iconst(word, i64::from(lanes));
    let next = builder.ins().iadd(row, step);
    enter_if_before_end(builder, next);
    builder.switch_to_block(exit);
    Some(())
}

/// Cranelift's vectors have 128 bits, so only what takes 64 bits throughout gains.
fn has_vector_form(node: &Node, program: &Program) -> bool {
    use Operation::*;
    let operand = |index: usize| &program.nodes[node.operands[index]];
    node.result.bytes() == 8
        && match node.operation {
            Input(_) | Constant(_) | Add | Subtract | Multiply | SquareRoot | And | Or | Xor => true,
            Divide => node.result.is_float(),
            Convert => operand(0).result.is_float() == node.result.is_float(),
            ShiftLeft | ShiftRight => matches!(operand(1).operation, Constant(..64)),
            _ => false,
        }
}

fn emit_vector(builder: &mut FunctionBuilder, node: &Node, program: &Program, values: &[Value]) -> Option<Value> {
    let distance = node.operands.get(1).map(|&operand| program.nodes[operand].operation);
    Some(match (node.operation, distance) {
        (Operation::Constant(bits), _) => {
            let bytes = builder.func.dfg.constants.insert([bits.to_le_bytes(); 2].concat().into());
            builder.ins().vconst(type_of(node.result)?.by(2)?, bytes)
        }
        (Operation::ShiftLeft | Operation::ShiftRight, Some(Operation::Constant(distance))) => {
            let distance = builder.ins().iconst(types::I32, distance as i64);
            shift(builder, node, values[node.operands[0]], distance)
        }
        _ => emit(builder, node, program, values)?,
    })
}

fn shift(builder: &mut FunctionBuilder, node: &Node, bits: Value, distance: Value) -> Value {
    match node.operation {
        Operation::ShiftLeft => builder.ins().ishl(bits, distance),
        _ if node.result.is_signed() => builder.ins().sshr(bits, distance),
        _ => builder.ins().ushr(bits, distance),
    }
}

fn type_of(primitive: Primitive) -> Option<Type> {
    match primitive {
        Primitive::Float32 => Some(types::F32),
        Primitive::Float64 => Some(types::F64),
        _ => Type::int_with_byte_size(primitive.bytes() as u16).filter(|_| primitive.bytes() <= 8),
    }
}

fn constant(builder: &mut FunctionBuilder, primitive: Primitive, bits: u64) -> Option<Value> {
    Some(match primitive {
        Primitive::Float32 => builder.ins().f32const(f32::from_bits(bits as u32)),
        Primitive::Float64 => builder.ins().f64const(f64::from_bits(bits)),
        _ => builder.ins().iconst(type_of(primitive)?, (bits & u64::MAX >> (64 - 8 * primitive.bytes().min(8))) as i64),
    })
}

/// `None` for a node that breaks the rules of its operation.
fn emit(builder: &mut FunctionBuilder, node: &Node, program: &Program, values: &[Value]) -> Option<Value> {
    use Operation::*;
    let operand = |index: usize| node.operands.get(index).map(|&operand| &program.nodes[operand]);
    let given = operand(0).map_or(node.result, |first| first.result);
    let (is_float, is_signed) = (given.is_float(), given.is_signed());
    // Any other divisor could trap.
    let can_divide = matches!(operand(1), Some(&Node { operation: Constant(bits @ 1..), .. }) if i128::from(bits) <= given.range().1);
    Some(match (node.operation, &Vec::from_iter(node.operands.iter().map(|&operand| values[operand]))[..]) {
        (Constant(bits), []) => constant(builder, node.result, bits)?,
        (Add, &[left, right]) if is_float => builder.ins().fadd(left, right),
        (Add, &[left, right]) => builder.ins().iadd(left, right),
        (Subtract, &[left, right]) if is_float => builder.ins().fsub(left, right),
        (Subtract, &[left, right]) => builder.ins().isub(left, right),
        (Multiply, &[left, right]) if is_float => builder.ins().fmul(left, right),
        (Multiply, &[left, right]) => builder.ins().imul(left, right),
        (Divide, &[left, right]) if is_float => builder.ins().fdiv(left, right),
        (Divide, &[left, right]) if can_divide && is_signed => builder.ins().sdiv(left, right),
        (Divide, &[left, right]) if can_divide => builder.ins().udiv(left, right),
        (Remainder, &[left, right]) if can_divide && is_signed => builder.ins().srem(left, right),
        (Remainder, &[left, right]) if can_divide => builder.ins().urem(left, right),
        (SquareRoot, &[value]) => builder.ins().sqrt(value),
        (And, &[left, right]) => builder.ins().band(left, right),
        (Or, &[left, right]) => builder.ins().bor(left, right),
        (Xor, &[left, right]) => builder.ins().bxor(left, right),
        (ShiftLeft | ShiftRight, &[bits, distance]) => {
            let shifted = shift(builder, node, bits, distance);
            let (width, zero) = (constant(builder, given, 8 * given.bytes() as u64)?, constant(builder, given, 0)?);
            let is_within = builder.ins().icmp(IntCC::UnsignedLessThan, distance, width);
            builder.ins().select(is_within, shifted, zero)
        }
        (Compare(comparison), &[left, right]) => compare(builder, comparison, given, left, right),
        (IsZero, &[value]) => {
            let zero = constant(builder, given, 0)?;
            compare(builder, Comparison::Equals, given, value, zero)
        }
        (Convert, &[value]) => convert(builder, value, given, node.result)?,
        (Select, &[condition, then, otherwise]) => builder.ins().select(condition, then, otherwise),
        _ => return None,
    })
}

fn compare(
    builder: &mut FunctionBuilder,
    comparison: Comparison,
    given: Primitive,
    left: Value,
    right: Value,
) -> Value {
    let (of_floats, of_signed) = match comparison {
        Comparison::Equals => (FloatCC::Equal, IntCC::Equal),
        Comparison::NotEquals => (FloatCC::NotEqual, IntCC::NotEqual),
        Comparison::Less => (FloatCC::LessThan, IntCC::SignedLessThan),
        Comparison::LessOrEquals => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
        Comparison::Greater => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
        Comparison::GreaterOrEquals => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
    };
    match given.is_float() {
        true => builder.ins().fcmp(of_floats, left, right),
        false => builder.ins().icmp(if given.is_signed() { of_signed } else { of_signed.unsigned() }, left, right),
    }
}

fn convert(builder: &mut FunctionBuilder, value: Value, from: Primitive, to: Primitive) -> Option<Value> {
    let target = type_of(to)?;
    Some(match (from, to) {
        _ if from == to => value,
        (Primitive::Float32, Primitive::Float64) => builder.ins().fpromote(target, value),
        (Primitive::Float64, Primitive::Float32) => builder.ins().fdemote(target, value),
        _ if from.is_float() => return None,
        // By way of a Float64, which is how a cast rounds.
        (_, Primitive::Float32) => {
            let wide = convert(builder, value, from, Primitive::Float64)?;
            builder.ins().fdemote(target, wide)
        }
        (Primitive::UInt64, Primitive::Float64) => builder.ins().fcvt_from_uint(target, value),
        (_, Primitive::Float64) => {
            let wide = convert(builder, value, from, Primitive::Int64)?;
            builder.ins().fcvt_from_sint(target, wide)
        }
        _ if to.bytes() < from.bytes() => builder.ins().ireduce(target, value),
        _ if to.bytes() == from.bytes() => value,
        _ if from.is_signed() => builder.ins().sextend(target, value),
        _ => builder.ins().uextend(target, value),
    })
}
