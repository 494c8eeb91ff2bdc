//! Puts a tagger's tokens back together as text.

use crate::units::{Problem, Units};

/// The tokens of a sentence so far.
#[derive(Debug, Default)]
pub(super) struct Sentence {
    text: String,
    is_glued: bool,
}

impl Sentence {
    /// No space stood between the last token and the next.
    pub fn glue(&mut self) {
        self.is_glued = true;
    }

    pub fn push(&mut self, token: &str, out: &Units) {
        // The Penn Treebank's names for brackets.
        let token = match token {
            "-LRB-" | "-lrb-" => "(",
            "-RRB-" | "-rrb-" => ")",
            "-LSB-" | "-lsb-" => "[",
            "-RSB-" | "-rsb-" => "]",
            "-LCB-" | "-lcb-" => "{",
            "-RCB-" | "-rcb-" => "}",
            other => other,
        };
        // The tokeniser drops a final 's, so one that stands alone is no word either.
        let is_glued = std::mem::take(&mut self.is_glued) || matches!(token, "'s" | "’s" | "'S");
        match (is_glued && out.splits_words(), token) {
            (true, "'s" | "’s" | "'S") => {}
            (true, _) => self.text += token,
            (false, _) => self.text.extend([" ", token]),
        }
    }

    /// As [`Self::push`], in a format that does not say where its clitics were joined.
    pub fn push_unglued(&mut self, token: &str, out: &Units) {
        self.is_glued = matches!(token, "n't" | "N'T" | "'re" | "'ve" | "'ll" | "'d" | "'m");
        self.push(token, out);
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Hands on what it holds.
    pub fn flush(&mut self, out: &mut Units) -> Result<(), Problem> {
        out.unsplit(&self.text).inspect(|()| self.text.clear())
    }
}
