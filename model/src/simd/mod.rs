//! Picks vector instructions at run time, and has the two steps that a compiler cannot vectorise.
//!
//! Hot loops are plain Rust, written once. [`vectorised`] has them compiled for each kind of
//! processor. They work in integers and in exactly rounded floats, so all kinds give the same bytes.

#[cfg(target_arch = "x86_64")]
mod x86;

/// Runs `work` with the best instructions that the processor has.
///
/// Only what is inlined gets them. So `work`, and the functions that it calls, are marked
/// `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce(Simd) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return x86::dispatch(work);
    #[cfg(not(target_arch = "x86_64"))]
    work(Simd::default())
}

/// Starts loading all of a value that spans several cache lines. Elsewhere than on x86, only the first.
#[inline(always)]
pub fn prefetch_whole<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch_whole(value);
    #[cfg(not(target_arch = "x86_64"))]
    prefetch_index::prefetch_index(std::slice::from_ref(value), 0);
}

/// The instructions that may be used. The default is those that every processor has.
#[derive(Debug, Clone, Copy, Default)]
pub struct Simd {
    #[cfg(target_arch = "x86_64")]
    avx512: Option<x86::Avx512>,
}

impl Simd {
    /// Bit `i` of the result says whether `test` holds for `items[i]`. `N` is 16, 32, 48 or 64.
    ///
    /// The compiler vectorises the tests, but never gathers their results into bits.
    #[inline(always)]
    pub fn mask<T: Copy, const N: usize>(self, items: &[T; N], test: impl Fn(T) -> bool) -> u64 {
        let mut flags = [0u8; 64];
        for i in 0..N {
            flags[i] = u8::from(test(items[i])).wrapping_neg();
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.avx512 {
            return avx512.top_bits(flags);
        }
        let mut mask = 0;
        for (i, &lane) in flags[..N].as_chunks().0.iter().enumerate() {
            mask |= u64::from(wide::u8x16::from_array(lane).to_bitmask()) << (16 * i);
        }
        mask
    }

    /// Writes `base` plus the position of each set bit to `out`, and returns how many there were.
    ///
    /// Writing at least `STEP` positions at a time, wanted or not, avoids a mispredicted branch per
    /// mask. The slots after the returned count hold rubbish.
    #[inline(always)]
    pub fn set_bits<const STEP: usize>(
        self,
        mut mask: u64,
        base: u32,
        out: &mut [u32; 64],
    ) -> usize {
        let count = mask.count_ones() as usize;
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.avx512 {
            avx512.set_bits(mask, base, out);
            return count;
        }
        for group in out.as_chunks_mut::<STEP>().0 {
            for slot in group {
                *slot = base + mask.trailing_zeros();
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
        }
        count
    }

    /// Writes the index of each item that passes `test` to `out`, which is as long as `items`, and
    /// returns how many there were.
    #[inline(always)]
    pub fn indexes<T: Copy>(
        self,
        items: &[T],
        test: impl Fn(T) -> bool + Copy,
        out: &mut [u32],
    ) -> usize {
        let ((groups, rest), mut found) = (items.as_chunks::<64>(), 0);
        for (group, first) in groups.iter().zip((0..).step_by(64)) {
            let slots = out[found..].first_chunk_mut().expect("it is as long as the items");
            found += self.set_bits::<8>(self.mask(group, test), first, slots);
        }
        for (&item, index) in rest.iter().zip(64 * groups.len() as u32..) {
            out[found] = index;
            found += usize::from(test(item));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn the_best_instructions_and_the_plainest_find_the_same_items(
            items in proptest::collection::vec(0u16..100, 0..300),
            least in 0u16..=100,
        ) {
            let expected = Vec::from_iter((0..items.len() as u32).filter(|&i| items[i as usize] >= least));
            for simd in [Simd::default(), vectorised(|best| best)] {
                let mut found = vec![0; items.len()];
                let count = simd.indexes(&items, |item| item >= least, &mut found);
                assert_eq!(found[..count], expected);
            }
        }
    }
}
