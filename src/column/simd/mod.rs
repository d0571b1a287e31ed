//! Choosing SIMD instructions at run time, so that one binary is portable and still uses what the machine has.

pub use fearless_simd::Simd;
#[cfg(not(target_arch = "x86_64"))]
pub use fearless_simd::{Level, dispatch};
#[cfg(target_arch = "x86_64")]
pub use x86::Level;

#[cfg(target_arch = "x86_64")]
mod x86;

thread_local! {
    static LEVEL: std::cell::Cell<Level> = Level::new().into();
}

/// The instruction set that kernels on this thread use.
#[inline]
pub fn level() -> Level {
    LEVEL.get()
}

/// Compiles `$body` once for each instruction set, and runs the best that the machine has.
///
/// Only code that is inlined into `$body` gains, so helpers need `#[inline(always)]`. Running totals belong inside
/// it too: one that it borrows lives in memory, which keeps the loop from being vectorized.
#[macro_export]
macro_rules! vectorize {
    ($simd:pat => $body:expr) => {
        $crate::simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

#[cfg(target_arch = "x86_64")]
pub use crate::dispatch_on_x86 as dispatch;

/// A vector of `len` results of `make`, in a loop that can be vectorized. Not clearing the vector first saves a third
/// of the time of a simple kernel.
#[inline(always)]
pub fn collect<T: Copy>(len: usize, mut make: impl FnMut(usize) -> T) -> Vec<T> {
    let mut values = Vec::with_capacity(len);
    let slots = &mut values.spare_capacity_mut()[..len];
    let mut index = 0;
    while index < len {
        slots[index].write(make(index));
        index += 1;
    }
    // SAFETY: the first `len` elements have just been written.
    unsafe { values.set_len(len) };
    values
}

/// Starts to fetch an element from memory, so that it is in the cache when it is wanted. This halves the time of a
/// lookup in a table that is larger than the cache.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, which changes nothing and faults at no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 has the instruction, which changes nothing and faults at no address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// The bits of `word` at the places that `places` has set, packed at the low end.
#[inline(always)]
pub fn extract_bits(_simd: impl Simd, word: u64, places: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        return x86::extract_bits(avx2, word, places);
    }
    lowest_bits(places).enumerate().fold(0, |packed, (index, place)| packed | u64::from(word & place != 0) << index)
}

/// The low bits of `packed`, spread over the places that `places` has set.
#[inline(always)]
pub fn deposit_bits(_simd: impl Simd, packed: u64, places: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        return x86::deposit_bits(avx2, packed, places);
    }
    if places == u64::MAX {
        return packed;
    }
    lowest_bits(places).enumerate().fold(0, |word, (index, place)| word | place & (packed >> index & 1).wrapping_neg())
}

/// Each set bit alone, from the lowest.
#[inline(always)]
fn lowest_bits(mut bits: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = bits & bits.wrapping_neg();
        bits ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Each bit is the XOR of itself and all lower ones. Of the bits of quotes, that gives those inside quotes.
#[inline(always)]
pub fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Runs `check` once with each instruction set that the machine has, for testing a kernel against a scalar version.
pub fn at_each_level(mut check: impl FnMut()) {
    #[cfg(target_arch = "x86_64")]
    let levels = Level::all();
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Level::new()];
    for level in levels {
        LEVEL.set(level);
        check();
    }
}
