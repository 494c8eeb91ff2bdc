//! AVX2 and AVX-512. Calling code that uses them is `unsafe`, since a processor may lack them.
//!
//! The argument for each such call is the same: [`LEVEL`] is never above what the processor has, and
//! an [`Avx512`] is made only at that level.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::sync::LazyLock;

use super::Simd;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Plain,
    Avx2,
    /// That of Ice Lake and Zen 4. Earlier processors slow down under theirs.
    Avx512,
}

/// `LEXASSOC_SIMD` can lower it, so that one machine can test and time every level.
static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    macro_rules! has {
        ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
    }
    let best = if !has!("avx2", "bmi1", "bmi2", "popcnt") {
        Level::Plain
    } else if has!("avx512f", "avx512bw", "avx512vl", "avx512vbmi2", "fma", "f16c") {
        Level::Avx512
    } else {
        Level::Avx2
    };
    match std::env::var("LEXASSOC_SIMD").as_deref() {
        Ok("none") => Level::Plain,
        Ok("avx2") => best.min(Level::Avx2),
        _ => best,
    }
});

#[inline(always)]
pub(super) fn dispatch<T>(work: impl FnOnce(Simd) -> T) -> T {
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn with_avx2<T>(work: impl FnOnce(Simd) -> T) -> T {
        work(Simd::default())
    }
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512vl,avx512vbmi2")]
    fn with_avx512<T>(work: impl FnOnce(Simd) -> T) -> T {
        work(Simd { avx512: Some(Avx512(())) })
    }
    /// Apart, so that its loops do not weigh on the caller.
    #[inline(never)]
    fn plainly<T>(work: impl FnOnce(Simd) -> T) -> T {
        work(Simd::default())
    }
    match *LEVEL {
        Level::Plain => plainly(work),
        Level::Avx2 => unsafe { with_avx2(work) },
        Level::Avx512 => unsafe { with_avx512(work) },
    }
}

#[inline(always)]
pub(super) fn prefetch_whole<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    for offset in (0..size_of::<T>()).step_by(64) {
        // Every x86-64 processor has this instruction, and it reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset)) }
    }
}

/// Proof that the processor has AVX-512.
#[derive(Debug, Clone, Copy)]
pub(super) struct Avx512(());

impl Avx512 {
    /// The top bit of each byte.
    #[inline(always)]
    pub fn top_bits(self, bytes: [u8; 64]) -> u64 {
        unsafe { _mm512_movepi8_mask(bytemuck::cast(bytes)) }
    }

    #[inline(always)]
    pub fn set_bits(self, mask: u64, base: u32, out: &mut [u32; 64]) {
        let every_position: [u8; 64] = std::array::from_fn(|position| position as u8);
        let packed = unsafe { _mm512_maskz_compress_epi8(mask, bytemuck::cast(every_position)) };
        let quarters: [__m128i; 4] = bytemuck::cast(packed);
        for (index, slots) in out.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            *slots = bytemuck::cast(unsafe {
                _mm512_add_epi32(
                    _mm512_cvtepu8_epi32(quarters[index]),
                    _mm512_set1_epi32(base as i32),
                )
            });
            if mask.count_ones() as usize <= 16 * (index + 1) {
                break;
            }
        }
    }
}
