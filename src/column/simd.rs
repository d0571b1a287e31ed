//! Choosing SIMD instructions at run time, so that one binary is portable and still uses what the machine has.

use std::cell::Cell;

pub use fearless_simd::{Level, Simd, dispatch};

thread_local! {
    static LEVEL: Cell<Level> = Cell::new(Level::new());
}

/// The instruction set that kernels on this thread use.
#[inline]
pub fn level() -> Level {
    LEVEL.get()
}

/// Compiles `$body` once for each instruction set, and runs the best that the machine has.
///
/// Only code that is inlined into `$body` gains, so helpers need `#[inline(always)]`.
#[macro_export]
macro_rules! vectorize {
    ($simd:pat => $body:expr) => {
        $crate::simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

/// Runs `check` once with each instruction set that the machine has, for holding a kernel to its scalar twin.
pub fn at_each_level(mut check: impl FnMut()) {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser =
        [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None];
    for level in lesser.into_iter().flatten().chain([best]) {
        LEVEL.set(level);
        check();
    }
}
