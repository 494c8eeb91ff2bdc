//! `word/TAG` text, a sentence a line, as the Brown Corpus and many taggers have it.

use super::reader::{Reader, State};
use super::sentence::Sentence;
use crate::lines::{after_last_line, before_last_line, lines};
use crate::units::{Problem, Units};

pub(super) struct Tagged {
    /// Whether a tab starts each paragraph, as in Brown. Otherwise each line is one.
    has_indents: bool,
}

impl Tagged {
    pub fn new(head: &str) -> Self {
        Self { has_indents: head.lines().any(|line| line.starts_with('\t')) }
    }
}

/// The word of a token that has a tag. After an underscore, as in LOB, a tag is in capitals.
fn word(token: &str) -> Option<&str> {
    /// Brown's longest tags are like `fw-in+at-tl`.
    const MAX_TAG_BYTES: usize = 16;
    let (word, tag) = token
        .rsplit_once('/')
        .or_else(|| token.rsplit_once('_').filter(|(_, tag)| !tag.contains(char::is_lowercase)))?;
    let is_tag =
        (1..=MAX_TAG_BYTES).contains(&tag.len()) && !tag.starts_with(|c: char| c.is_ascii_digit());
    (is_tag && !word.is_empty()).then_some(word)
}

/// Whether these first lines are sentences in which nearly every token has a tag.
pub(crate) fn is_tagged(lines: &[&str]) -> bool {
    const SAMPLE_TOKENS: usize = 500;
    let (mut tokens, mut untagged) = (0, 0);
    for token in lines.iter().flat_map(|line| line.split_whitespace()).take(SAMPLE_TOKENS) {
        tokens += 1;
        untagged += usize::from(word(token).is_none());
        // Every plain file is looked at, and a corpus may have millions.
        if 10 * untagged > SAMPLE_TOKENS {
            return false;
        }
    }
    tokens > 2 * lines.len().min(SAMPLE_TOKENS / 4) && 10 * untagged <= tokens
}

impl Reader for Tagged {
    fn describe(&self) -> String {
        "word/TAG text".into()
    }

    fn boundary(&self, bytes: &[u8], whole_documents: bool) -> Option<usize> {
        before_last_line(bytes, |line| !self.has_indents || line.starts_with(b"\t"))
            .filter(|_| !whole_documents)
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        after_last_line(bytes)
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        let mut sentence = Sentence::default();
        for (at, line) in lines(text) {
            out.at = at;
            if !self.has_indents || line.starts_with('\t') {
                out.end_paragraph()?;
            }
            line.split_ascii_whitespace()
                .for_each(|token| sentence.push_unglued(word(token).unwrap_or(token), out));
            sentence.flush(out)?;
            out.end_sentence()?;
        }
        Ok(())
    }
}
