//! Instruction sets: which ones exist, which one this CPU runs, and how a kernel enters it.

mod records;

pub(crate) use records::{Chosen, Records, pack};

use crate::Error;
use fearless_simd::Level;
use std::fmt;

/// A family of vector instructions. Every kernel is written once and compiled for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// AVX-512 as on Intel Ice Lake, AMD Zen 4 and later.
    Avx512,
    /// AVX2 with BMI2 and FMA (x86-64-v3).
    Avx2,
    /// NEON on 64-bit Arm.
    Neon,
    /// Runs on any CPU: SSE4.2 or SSE2 on x86-64, and plain Rust elsewhere.
    Portable,
}

impl InstructionSet {
    /// Every instruction set, the fastest first.
    pub const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// The instruction sets that this CPU has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&set| Backend::of(set).is_some())
    }

    /// The fastest instruction set that this CPU has.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// The name on the command line and in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Proof that the CPU has an instruction set.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Sse4_2(fearless_simd::Sse4_2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Baseline(Baseline),
}

/// What every CPU of this architecture has. Plain Rust would do on x86-64 too, but takes far longer to compile.
#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(not(target_arch = "x86_64"))]
type Baseline = fearless_simd::Fallback;

impl Backend {
    pub fn new(set: InstructionSet) -> Result<Self, Error> {
        Self::of(set).ok_or(Error::MissingInstructionSet(set))
    }

    pub fn best() -> Self {
        InstructionSet::ALL.into_iter().find_map(Self::of).unwrap_or(Self::baseline())
    }

    /// Whether one instruction counts the bits of each byte. Elsewhere that takes two shuffles and four other steps.
    pub fn has_byte_popcount(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => true,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => true,
            _ => false,
        }
    }

    fn baseline() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self::Baseline(Level::baseline().as_sse2().expect("SSE2 is part of x86-64"));
        #[cfg(not(target_arch = "x86_64"))]
        return Self::Baseline(Baseline::new());
    }

    fn of(set: InstructionSet) -> Option<Self> {
        match (set, Level::new()) {
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx512, level) => level.as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx2, level) => level.as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            (InstructionSet::Neon, level) => level.as_neon().map(Self::Neon),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Portable, level) if level.as_sse4_2().is_some() => level.as_sse4_2().map(Self::Sse4_2),
            (InstructionSet::Portable, _) => Some(Self::baseline()),
            _ => None,
        }
    }

    #[cfg(test)]
    pub fn available() -> impl Iterator<Item = Self> {
        InstructionSet::ALL.into_iter().filter_map(Self::of).chain([Self::baseline()])
    }
}

/// Evaluates `$body` with `$simd` bound to the token of `$backend` and its CPU features enabled.
/// Only what is inlined into the body gets those features, so kernels are `#[inline(always)]`.
///
/// `fearless_simd::dispatch!` will not do: it raises a forced level to the build's baseline.
macro_rules! vectorize {
    ($backend:expr, $simd:ident => $body:expr) => {
        match $backend {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx512($simd) => vectorize!(@enter $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2($simd) => vectorize!(@enter $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Backend::Neon($simd) => vectorize!(@enter $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Sse4_2($simd) => vectorize!(@enter $simd, $body),
            $crate::simd::Backend::Baseline($simd) => vectorize!(@enter $simd, $body),
        }
    };
    (@enter $simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}
pub(crate) use vectorize;

/// Does a step of a kernel that has many unrolled copies. The baseline has no shuffle of bytes, so there a step takes
/// hundreds of instructions, and the copies share it. Inlined, it would be most of the binary and of its build time.
#[inline(always)]
pub fn shared_on_baseline<S: fearless_simd::Simd, T>(simd: S, step: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn call<T>(step: impl FnOnce() -> T) -> T {
        step()
    }
    #[cfg(target_arch = "x86_64")]
    let is_baseline = simd.level().as_sse4_2().is_none();
    #[cfg(not(target_arch = "x86_64"))]
    let is_baseline = simd.level().is_fallback();
    if is_baseline { call(step) } else { step() }
}

/// Asks for a value to be fetched into the cache, if the CPU can do that. `at` may lie past the end.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<S: fearless_simd::Simd>(simd: S, values: &[u32], at: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, value: *const u32) {
                _mm_prefetch::<_MM_HINT_T0>(value.cast());
            }
        );
        fetch(sse2, values.as_ptr().wrapping_add(at));
    }
}
