//! The vector primitives that the tokeniser and the counter share.

/// Bit `i` of the result says whether `test` holds for `items[i]`. `N` is 16, 32, 48 or 64.
///
/// The compiler vectorises the tests with whatever instructions the calling function was built
/// for, but never gathers their results into bits, so that step is spelt out.
#[inline(always)]
pub fn mask<T: Copy, const N: usize>(items: &[T; N], test: impl Fn(T) -> bool) -> u64 {
    let mut flags = [0u8; N];
    for i in 0..N {
        flags[i] = u8::from(test(items[i])).wrapping_neg();
    }
    let mut mask = 0;
    for (i, &lane) in flags.as_chunks().0.iter().enumerate() {
        mask |= u64::from(wide::u8x16::from_array(lane).to_bitmask()) << (16 * i);
    }
    mask
}

/// Writes `base` plus the position of each set bit to `out`, and returns how many there were.
///
/// Writing `STEP` positions at a time, wanted or not, avoids a mispredicted branch per mask. The
/// slots after the returned count hold rubbish.
#[inline(always)]
pub fn set_bits<const STEP: usize>(mut mask: u64, base: u32, out: &mut [u32; 64]) -> usize {
    let count = mask.count_ones() as usize;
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
