//! Numbers as text. `format!` would take most of the time that a stream of pairs has.

pub(crate) fn push_integer(number: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends a number to six places.
pub(crate) fn push_fixed(number: f64, out: &mut Vec<u8>) {
    let millionths = (number.abs() * 1e6 + 0.5) as u64;
    if number < 0.0 {
        out.push(b'-');
    }
    push_integer(millionths / 1_000_000, out);
    let point = out.len();
    push_integer(1_000_000 + millionths % 1_000_000, out);
    out[point] = b'.';
}
