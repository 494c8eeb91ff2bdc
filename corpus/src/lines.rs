//! Lines of text.

/// Each line without its `\n`, and its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let unterminated = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unterminated).map(move |end| {
        let line = (start, &text[start..end]);
        start = end + 1;
        line
    })
}

/// The end of the last whole line.
pub(super) fn after_last_line(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', bytes).map(|at| at + 1)
}

/// The start of the last whole line, other than the first, that passes `test`.
pub(super) fn before_last_line(bytes: &[u8], test: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let mut ends = memchr::memrchr_iter(b'\n', bytes);
    let mut end = ends.next()?;
    ends.map(|before| before + 1..std::mem::replace(&mut end, before))
        .find(|line| test(&bytes[line.clone()]))
        .map(|line| line.start)
}

pub(super) fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}
