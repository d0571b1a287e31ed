//! The instruction sets of x86-64. They are those of `fearless_simd`, with the AVX-512 of Skylake in place of SSE4.2.

use fearless_simd::{Avx2, Avx512, Sse2};

#[derive(Clone, Copy)]
pub enum Level {
    Sse2(Sse2),
    Avx2(Avx2),
    Skylake(Skylake),
    IceLake(Avx512),
}

/// A token that proves the machine has the first generation of AVX-512, as many servers do. Explicit vector code uses
/// AVX2 with it, but the compiler gains products, comparisons and conversions of 64-bit numbers.
#[derive(Clone, Copy)]
pub struct Skylake(Avx2);

impl Level {
    /// The best that the machine has.
    pub(super) fn new() -> Self {
        Self::all().last().expect("every x86-64 has SSE2")
    }

    /// Those that the machine has, from the least.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let best = fearless_simd::Level::new();
        let skylake = best.as_avx2().filter(|_| Skylake::is_detected()).map(Skylake);
        let lesser = [best.as_sse2().map(Self::Sse2), best.as_avx2().map(Self::Avx2), skylake.map(Self::Skylake)];
        lesser.into_iter().flatten().chain(best.as_avx512().map(Self::IceLake))
    }
}

impl Skylake {
    fn is_detected() -> bool {
        is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
    }

    #[inline(always)]
    pub fn avx2(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    pub fn vectorize<R>(self, body: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave")]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        fn with_features<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: the `Avx2` in `self` proves the first line of features, and `self` exists only if the second was found.
        unsafe { with_features(body) }
    }
}

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn extract_bits(_avx2: Avx2, word: u64, places: u64) -> u64 {
        std::arch::x86_64::_pext_u64(word, places)
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn deposit_bits(_avx2: Avx2, packed: u64, places: u64) -> u64 {
        std::arch::x86_64::_pdep_u64(packed, places)
    }
);

#[doc(hidden)]
#[macro_export]
macro_rules! dispatch_on_x86 {
    ($level:expr, $simd:pat => $body:expr) => {{
        use $crate::simd::{Level, Simd};
        match $level {
            Level::Sse2(token) => Simd::vectorize(
                token,
                #[inline(always)]
                || {
                    let $simd = token;
                    $body
                },
            ),
            Level::Avx2(token) => Simd::vectorize(
                token,
                #[inline(always)]
                || {
                    let $simd = token;
                    $body
                },
            ),
            Level::Skylake(token) => token.vectorize(
                #[inline(always)]
                || {
                    let $simd = token.avx2();
                    $body
                },
            ),
            Level::IceLake(token) => Simd::vectorize(
                token,
                #[inline(always)]
                || {
                    let $simd = token;
                    $body
                },
            ),
        }
    }};
}
