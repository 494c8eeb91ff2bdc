//! Common Crawl's WET: WARC records, of which those of type `conversion` hold a page's text.

use std::ops::Range;

use super::reader::{Reader, State, cut_off};
use crate::lines::{after_last_line, lines};
use crate::units::{Problem, Units};

pub(super) struct Wet;

struct Record {
    is_text: bool,
    body: Range<usize>,
}

enum Found {
    Record(Record),
    Nothing,
    CutOff,
    Garbled,
}

/// Only the stated length says where a body ends: a page may quote a WARC header.
fn record(bytes: &[u8], from: usize) -> Found {
    let mut at = bytes.len() - bytes[from..].trim_ascii_start().len();
    let start = at;
    let (mut is_text, mut length) = (false, None);
    while let Some(end) = memchr::memchr(b'\n', &bytes[at..]) {
        let line = String::from_utf8_lossy(bytes[at..at + end].trim_ascii());
        if at == start && !line.starts_with("WARC/") {
            return Found::Garbled;
        }
        at += end + 1;
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("WARC-Type") => {
                is_text = value.trim() == "conversion"
            }
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok()
            }
            None if line.is_empty() => {
                return match length.and_then(|length| at.checked_add(length)) {
                    Some(end) if end <= bytes.len() => {
                        Found::Record(Record { is_text, body: at..end })
                    }
                    Some(_) => Found::CutOff,
                    None => Found::Garbled,
                };
            }
            _ => {}
        }
    }
    if start == bytes.len() { Found::Nothing } else { Found::CutOff }
}

/// Where reading can go on after the broken record at `from`.
fn next_record(bytes: &[u8], from: usize) -> Option<usize> {
    let start = bytes.len() - bytes[from..].trim_ascii_start().len();
    memchr::memmem::find(&bytes[start..], b"\nWARC/1.").map(|at| start + at + 1)
}

impl Reader for Wet {
    fn describe(&self) -> String {
        "Common Crawl WET".into()
    }

    fn boundary(&self, bytes: &[u8], _: bool) -> Option<usize> {
        let mut end = 0;
        loop {
            match record(bytes, end) {
                Found::Record(record) => end = record.body.end,
                // Passing it on lets the parser report it.
                Found::Garbled => return next_record(bytes, end).or(after_last_line(bytes)),
                Found::Nothing | Found::CutOff => return Some(end),
            }
        }
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let mut end = 0;
        loop {
            out.at = text.len() - text[end..].trim_start().len();
            let record = match record(text.as_bytes(), end) {
                Found::Nothing => return Ok(()),
                Found::Record(record) if text.is_char_boundary(record.body.end) => record,
                _ => {
                    out.bad_record(cut_off("this WARC record"))?;
                    end = next_record(text.as_bytes(), out.at).unwrap_or(text.len());
                    continue;
                }
            };
            end = record.body.end;
            if record.is_text {
                for (at, line) in lines(&text[record.body.clone()]) {
                    out.at = record.body.start + at;
                    out.paragraph(line)?;
                }
                out.end_document()?;
            }
        }
    }
}
