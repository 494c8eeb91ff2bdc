//! Numbers as text. `format!` would take most of the time that a stream of pairs has.

/// Appends a whole number.
#[inline]
pub fn push_integer(number: u64, out: &mut Vec<u8>) {
    match number {
        ..10 => out.push(b'0' + number as u8),
        _ => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

/// Appends a number to six places.
#[inline]
pub fn push_fixed(number: f64, out: &mut Vec<u8>) {
    /// From here on, a number of millionths no longer fits 64 bits.
    const LARGE: f64 = 1e13;
    if number.abs() >= LARGE {
        return out.extend_from_slice(format!("{number:.6}").as_bytes());
    }
    let millionths = (number.abs() * 1e6 + 0.5) as u64;
    if number < 0.0 {
        out.push(b'-');
    }
    push_integer(millionths / 1_000_000, out);
    // A copy of fixed length is a single store; one of any length is a call.
    let fraction = (millionths % 1_000_000) as u32;
    let digits =
        [100_000, 10_000, 1_000, 100, 10, 1].map(|place| b'0' + (fraction / place % 10) as u8);
    out.push(b'.');
    out.extend_from_slice(&digits);
}
