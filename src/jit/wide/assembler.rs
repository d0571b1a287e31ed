//! The bytes of some AVX-512 instructions on eight 64-bit lanes, inside one loop over rows.
//!
//! The encoding is that of Intel's manual, volume 2, "EVEX". By the System V convention, `rdi` holds the table of
//! columns, `rsi` the row and `rdx` the end. `rax` holds one column's address, and `k1` the latest comparison.

use std::rc::Rc;

use column::Primitive;

use crate::LANES;

/// The number of a vector register, which is free again when its last holder drops it.
pub type Register = Rc<u8>;

/// The opcode map; the W bit with the implied prefix, as the second byte of EVEX has them; and the opcode.
#[derive(Clone, Copy)]
pub struct Opcode(u8, u8, u8);

const W0_66: u8 = 0x01;
const W0_F3: u8 = 0x02;
const W1_66: u8 = 0x81;
const W1_F3: u8 = 0x82;

pub const VPADDQ: Opcode = Opcode(1, W1_66, 0xd4);
pub const VPSUBQ: Opcode = Opcode(1, W1_66, 0xfb);
pub const VPMULLQ: Opcode = Opcode(2, W1_66, 0x40);
/// The whole product of the low 32 bits of each side.
pub const VPMULUDQ: Opcode = Opcode(1, W1_66, 0xf4);
pub const VPABSQ: Opcode = Opcode(2, W1_66, 0x1f);
pub const VPANDQ: Opcode = Opcode(1, W1_66, 0xdb);
pub const VPORQ: Opcode = Opcode(1, W1_66, 0xeb);
pub const VPXORQ: Opcode = Opcode(1, W1_66, 0xef);
pub const VPSLLVQ: Opcode = Opcode(2, W1_66, 0x47);
pub const VPSRLVQ: Opcode = Opcode(2, W1_66, 0x45);
pub const VPSRAVQ: Opcode = Opcode(2, W1_66, 0x46);
pub const VADDPD: Opcode = Opcode(1, W1_66, 0x58);
pub const VSUBPD: Opcode = Opcode(1, W1_66, 0x5c);
pub const VMULPD: Opcode = Opcode(1, W1_66, 0x59);
pub const VDIVPD: Opcode = Opcode(1, W1_66, 0x5e);
pub const VSQRTPD: Opcode = Opcode(1, W1_66, 0x51);
pub const VCVTQQ2PD: Opcode = Opcode(1, W1_F3, 0xe6);
pub const VCVTUQQ2PD: Opcode = Opcode(1, W1_F3, 0x7a);
pub const VPCMPQ: Opcode = Opcode(3, W1_66, 0x1f);
pub const VPCMPUQ: Opcode = Opcode(3, W1_66, 0x1e);
pub const VCMPPD: Opcode = Opcode(1, W1_66, 0xc2);
const VPBLENDMQ: Opcode = Opcode(2, W1_66, 0x64);
const VPBROADCASTQ: Opcode = Opcode(2, W1_66, 0x59);

const K1: u8 = 1;

/// The last operand of an instruction.
enum Place {
    Register(u8),
    /// The present rows of the column in `rax`, whose values have so many bytes.
    Rows(usize),
    /// At a distance from the next instruction, which is filled in later.
    Constant,
}

/// A method that needs a register gives `None` if there is none left.
pub struct Assembler {
    code: Vec<u8>,
    registers: [Register; 32],
    /// Each with the end of the instruction that reads it.
    constants: Vec<(u64, usize)>,
}

impl Assembler {
    pub fn new() -> Self {
        Self { code: Vec::new(), registers: std::array::from_fn(|number| Rc::new(number as u8)), constants: Vec::new() }
    }

    pub fn constant(&mut self, bits: u64) -> Option<Register> {
        let target = self.compute(VPBROADCASTQ, 0, Place::Constant, 0)?;
        self.constants.push((bits, self.code.len()));
        Some(target)
    }

    /// Widens each value to 64 bits, as its sign says.
    pub fn load(&mut self, column: usize, primitive: Primitive) -> Option<Register> {
        self.point_at(column);
        let opcode = match primitive.bytes() {
            8 => Opcode(1, W1_F3, 0x6f),
            bytes => Opcode(2, W0_66, resizing(bytes) - if primitive.is_signed() { 0x10 } else { 0 }),
        };
        self.compute(opcode, 0, Place::Rows(primitive.bytes()), 0)
    }

    pub fn store(&mut self, column: usize, primitive: Primitive, value: &Register) {
        self.point_at(column);
        let opcode = match primitive.bytes() {
            8 => Opcode(1, W1_F3, 0x7f),
            bytes => Opcode(2, W0_F3, resizing(bytes)),
        };
        self.encode(opcode, **value, 0, Place::Rows(primitive.bytes()), 0);
    }

    pub fn unary(&mut self, opcode: Opcode, value: &Register) -> Option<Register> {
        self.compute(opcode, 0, Place::Register(**value), 0)
    }

    pub fn binary(&mut self, opcode: Opcode, left: &Register, right: &Register) -> Option<Register> {
        self.compute(opcode, **left, Place::Register(**right), 0)
    }

    pub fn with_constant(&mut self, opcode: Opcode, left: &Register, right: u64) -> Option<Register> {
        let right = self.constant(right)?;
        self.binary(opcode, left, &right)
    }

    /// Leaves the outcome for [`choose`](Self::choose).
    pub fn compare(&mut self, opcode: Opcode, predicate: u8, left: &Register, right: &Register) {
        self.encode(opcode, K1, **left, Place::Register(**right), 0);
        self.code.push(predicate);
    }

    pub fn choose(&mut self, then: &Register, otherwise: &Register) -> Option<Register> {
        self.compute(VPBLENDMQ, **otherwise, Place::Register(**then), K1)
    }

    /// Closes the loop, and lays the constants behind it.
    pub fn finish(mut self) -> Vec<u8> {
        // add rsi, LANES; cmp rsi, rdx; jb to the start
        self.code.extend([0x48, 0x83, 0xc6, LANES as u8, 0x48, 0x39, 0xd6, 0x0f, 0x82]);
        self.code.extend((-(self.code.len() as i32 + 4)).to_le_bytes());
        // vzeroupper; ret
        self.code.extend([0xc5, 0xf8, 0x77, 0xc3]);
        self.code.resize(self.code.len().next_multiple_of(64), 0);
        for (bits, reader_end) in self.constants {
            let distance = (self.code.len() - reader_end) as u32;
            self.code[reader_end - 4..reader_end].copy_from_slice(&distance.to_le_bytes());
            self.code.extend(bits.to_le_bytes());
        }
        self.code
    }

    /// mov rax, [rdi + 8 * column]
    fn point_at(&mut self, column: usize) {
        self.code.extend([0x48, 0x8b, 0x87].into_iter().chain((8 * column as u32).to_le_bytes()));
    }

    fn compute(&mut self, opcode: Opcode, left: u8, right: Place, mask: u8) -> Option<Register> {
        let target = self.registers.iter().find(|register| Rc::strong_count(register) == 1)?.clone();
        self.encode(opcode, *target, left, right, mask);
        Some(target)
    }

    /// An instruction with no `second` operand has 0 there. The high bits of registers are stored inverted.
    fn encode(&mut self, Opcode(map, prefix, opcode): Opcode, first: u8, second: u8, last: Place, mask: u8) {
        let inverted = |register: u8, bit: u8| !register >> bit & 1;
        let third = if let Place::Register(number) = last { number } else { 0 };
        self.code.extend([
            0x62,
            inverted(first, 3) << 7 | inverted(third, 4) << 6 | inverted(third, 3) << 5 | inverted(first, 4) << 4 | map,
            prefix | (!second & 15) << 3 | 0b100,
            0b10 << 5 | inverted(second, 4) << 3 | mask,
            opcode,
        ]);
        let first = (first & 7) << 3;
        match last {
            Place::Register(_) => self.code.push(0b11 << 6 | first | third & 7),
            // [rax + rsi * bytes]
            Place::Rows(bytes) => self.code.extend([first | 0b100, (bytes.ilog2() as u8) << 6 | 6 << 3]),
            Place::Constant => self.code.extend([first | 0b101, 0, 0, 0, 0]),
        }
    }
}

/// The opcode of both `vpmovzx*q` and `vpmovq*` for values of so many bytes.
fn resizing(bytes: usize) -> u8 {
    [0x32, 0x34, 0x35][bytes.ilog2() as usize]
}
