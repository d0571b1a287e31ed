//! The machine numbers that fixed-width values are stored as.

use std::fmt::Debug;

use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    UInt128,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Float32,
    Float64,
}

impl Primitive {
    pub const ALL: [Self; 12] = {
        use Primitive::*;
        [UInt8, UInt16, UInt32, UInt64, UInt128, Int8, Int16, Int32, Int64, Int128, Float32, Float64]
    };

    /// The narrowest integer of at least `bytes` bytes, or the widest there is.
    pub fn integer(signed: bool, bytes: usize) -> Self {
        let step = bytes.next_power_of_two().ilog2().min(4) as usize;
        Self::ALL[step + if signed { 5 } else { 0 }]
    }

    #[inline(always)]
    pub fn bytes(self) -> usize {
        crate::with_primitive!(self, T => size_of::<T>())
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    #[inline(always)]
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::UInt8 | Self::UInt16 | Self::UInt32 | Self::UInt64 | Self::UInt128)
    }

    /// True of floats too.
    #[inline(always)]
    pub fn is_signed(self) -> bool {
        !self.is_unsigned()
    }

    /// The least and greatest value of an integer. `UInt128` is cut off at the greatest `i128`.
    pub fn range(self) -> (i128, i128) {
        let unused = 128 - 8 * self.bytes();
        if self.is_unsigned() {
            (0, (u128::MAX >> unused.max(1)) as i128)
        } else {
            (i128::MIN >> unused, i128::MAX >> unused)
        }
    }
}

/// Evaluates `$body` with `$T` naming the Rust type of a [`Primitive`].
#[macro_export]
macro_rules! with_primitive {
    ($primitive:expr, $T:ident => $body:expr) => {
        $crate::with_one_of!($primitive, $T => $body;
            UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, UInt128 u128,
            Int8 i8, Int16 i16, Int32 i32, Int64 i64, Int128 i128, Float32 f32, Float64 f64)
    };
}

/// Like [`with_primitive!`], for a primitive that is known to be an integer.
#[macro_export]
macro_rules! with_integer {
    ($primitive:expr, $T:ident => $body:expr) => {
        $crate::with_one_of!($primitive, $T => $body;
            UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, UInt128 u128,
            Int8 i8, Int16 i16, Int32 i32, Int64 i64, Int128 i128; otherwise)
    };
}

/// Evaluates `$body` with `$T` naming the unsigned integer as wide as a [`Primitive`], for code that only moves bits.
#[macro_export]
macro_rules! with_width {
    ($primitive:expr, $T:ident => $body:expr) => {
        $crate::with_one_of!($crate::Primitive::integer(false, $primitive.bytes()), $T => $body;
            UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, UInt128 u128; otherwise)
    };
}

/// Like [`with_primitive!`], for the listed primitives. After `; otherwise`, the rest have been ruled out.
#[macro_export]
macro_rules! with_one_of {
    ($primitive:expr, $T:ident => $body:expr; $($variant:ident $native:ty),+ $(; $otherwise:ident)?) => {
        match $primitive {
            $($crate::Primitive::$variant => { type $T = $native; $body })+
            $($otherwise => unreachable!("{:?} was ruled out", $otherwise),)?
        }
    };
}

/// A Rust number that a column can hold. Conversions behave like `as`.
pub trait Native: arrow_buffer::ArrowNativeType + bytemuck::Pod + PartialOrd + Debug {
    const PRIMITIVE: Primitive;

    fn from_i128(value: i128) -> Self;
    fn to_i128(self) -> i128;
    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;

    #[inline]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    #[inline]
    fn to_value(self) -> Value {
        match Self::PRIMITIVE {
            Primitive::Float32 | Primitive::Float64 => Value::Float(self.to_f64()),
            Primitive::UInt128 => Value::from(self.to_i128() as u128),
            _ => Value::Int(self.to_i128()),
        }
    }

    /// Anything but a number gives zero.
    #[inline]
    fn from_value(value: &Value) -> Self {
        match *value {
            Value::Int(number) => Self::from_i128(number),
            Value::Large(number) if Self::PRIMITIVE.is_float() => Self::from_f64(number as f64),
            Value::Large(number) => Self::from_i128(number as i128),
            Value::Float(number) => Self::from_f64(number),
            _ => Self::default(),
        }
    }
}

macro_rules! natives {
    ($($variant:ident $native:ty),+) => {$(
        impl Native for $native {
            const PRIMITIVE: Primitive = Primitive::$variant;

            #[inline(always)]
            fn from_i128(value: i128) -> Self { value as Self }
            #[inline(always)]
            fn to_i128(self) -> i128 { self as i128 }
            #[inline(always)]
            fn from_f64(value: f64) -> Self { value as Self }
            #[inline(always)]
            fn to_f64(self) -> f64 { self as f64 }
        }
    )+};
}

natives!(UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, UInt128 u128);
natives!(Int8 i8, Int16 i16, Int32 i32, Int64 i64, Int128 i128, Float32 f32, Float64 f64);
