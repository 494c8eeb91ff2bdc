//! The WikiText language-modelling files: a tokenised paragraph a line, under headings.

use super::plain::pause_in_text;
use super::reader::{Reader, State};
use crate::lines::{after_last_line, before_last_line, lines};
use crate::units::{Problem, Units};

pub(super) struct WikiText;

impl Reader for WikiText {
    fn describe(&self) -> String {
        "WikiText".into()
    }

    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize> {
        match whole_documents {
            true => before_last_line(bytes, |line| heading_level(line) == 1),
            false => after_last_line(bytes),
        }
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        pause_in_text(bytes)
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        for (start, line) in lines(text) {
            match heading_level(line.as_bytes()) {
                0 => out.text(&detokenise(line))?,
                1 => out.end_document()?,
                _ => {}
            }
            if start + line.len() < text.len() {
                out.end_paragraph()?;
            }
        }
        Ok(())
    }
}

/// 1 for ` = Title = `, 2 for ` = = Section = = `, and 0 for other lines.
fn heading_level(line: &[u8]) -> usize {
    let line = line.trim_ascii();
    if line.ends_with(b" =") { line.chunks(2).take_while(|pair| pair == b"= ").count() } else { 0 }
}

pub(crate) fn is_wikitext(sample: &str) -> bool {
    let first = sample.lines().find(|line| !line.trim().is_empty()).unwrap_or("");
    let count = |marker| memchr::memmem::find_iter(sample.as_bytes(), marker).take(5).count();
    let has_markers = || match count(" @-@ ") + count(" <unk> ") {
        0 => false,
        // Prose may mention one, but its lines do not all start with a space.
        1..5 => sample.lines().all(|line| line.is_empty() || line.starts_with(' ')),
        _ => true,
    };
    (first.starts_with(" = ") && heading_level(first.as_bytes()) > 0)
        || memchr::memchr2(b'@', b'<', sample.as_bytes()).is_some() && has_markers()
}

/// Undoes WikiText's tokenisation where it would change the words.
fn detokenise(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    let mut joined = false;
    for token in line.split(' ') {
        let (token, joins_before, joins_after) = match token {
            "<unk>" | "<formula>" | "<eos>" => ("", false, false),
            "@-@" | "@,@" | "@.@" => (&token[1..2], true, true),
            "'s" | "'t" | "'re" | "'ve" | "'ll" | "'d" | "'m"
                if text.ends_with(char::is_alphanumeric) =>
            {
                (token, true, false)
            }
            "'s" => ("", false, false),
            _ => (token, false, false),
        };
        if !joined && !joins_before {
            text.push(' ');
        }
        text.push_str(token);
        joined = joins_after;
    }
    text
}
