//! From a reader's paragraphs to the units that are counted.

use std::ops::Range;

use lexassoc_model::format::manifest::Context;
use lexassoc_model::text::{Split, Tokeniser, Tokens};

use lexassoc_files::Error;

use crate::findings::{Findings, LISTED_BAD_RECORDS};
use crate::options::Reading;
use crate::origin::{Fields, Origin, Tracker};

/// Why reading stops.
#[derive(Debug)]
pub enum Problem {
    /// What is wrong at the current place in the input, and the remedy.
    Input(String),
    /// Something that is not the input's fault.
    Other(Error),
    /// The consumer has seen all that it wants of this file.
    Enough,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Takes a corpus's tokens on one thread. Units come whole, but in no particular order.
pub trait Consumer {
    /// More tokens of the current unit; never none.
    fn words(&mut self, tokens: &Tokens, range: Range<usize>) -> Result<(), Problem>;

    /// The end of a unit that had tokens.
    fn end_unit(&mut self) -> Result<(), Problem>;

    /// Whether it wants [`Self::text`].
    fn keeps_text(&self) -> bool {
        false
    }

    /// More text as it was written, whose `tokens` come next. It may hold the ends of units.
    fn text(&mut self, _text: &str, _tokens: usize, _origin: &Origin) -> Result<(), Problem> {
        Ok(())
    }
}

/// What every reader writes to.
pub(super) struct Units<'a> {
    tokeniser: &'a Tokeniser,
    context: Context,
    consumer: &'a mut dyn Consumer,
    tokens: Tokens,
    /// Tokens in the current unit.
    held: usize,
    /// Where the reader is in its chunk, for error messages.
    pub at: usize,
    pub report: Findings,
    /// Only for a consumer that keeps text.
    pub tracker: Option<Tracker>,
    skips_bad_records: bool,
    /// The first broken records of the chunk, each with its place as `at` had it.
    pub bad_records: Vec<(usize, String)>,
}

impl<'a> Units<'a> {
    pub fn new(reading: Reading<'a>, consumer: &'a mut dyn Consumer) -> Self {
        let Reading { options, tokeniser, context } = reading;
        let (tokens, report, bad_records) = Default::default();
        let skips_bad_records = options.skip_bad_records;
        Self {
            tracker: consumer.keeps_text().then(Tracker::default),
            tokeniser,
            context,
            consumer,
            tokens,
            held: 0,
            at: 0,
            report,
            skips_bad_records,
            bad_records,
        }
    }

    /// The record at `self.at` is broken, and the reader can go on after it. Fails unless the user
    /// has asked for that.
    pub fn bad_record(&mut self, problem: impl Into<String>) -> Result<(), Problem> {
        let problem = problem.into();
        if !self.skips_bad_records {
            return Err(Problem::Input(format!(
                "{problem}. `skip_bad_records` passes over such records"
            )));
        }
        self.report.bad_records += 1;
        if self.bad_records.len() < LISTED_BAD_RECORDS {
            self.bad_records.push((self.at, problem));
        }
        Ok(())
    }

    /// Starts a record at `self.at` in a chunk. Its `fields` are read only if someone keeps them.
    #[inline]
    pub fn start_record(&mut self, fields: impl FnOnce() -> Fields) {
        if let Some(tracker) = &mut self.tracker {
            tracker.start_record(tracker.line_at(self.at), fields());
        }
    }

    pub fn counts_documents(&self) -> bool {
        self.context == Context::Document
    }

    pub fn splits_words(&self) -> bool {
        self.tokeniser.settings().split == Split::Words
    }

    /// Some of a paragraph, cut between tokens.
    pub fn text(&mut self, text: &str) -> Result<(), Problem> {
        if self.context != Context::Sentence {
            return self.unsplit(text);
        }
        for (index, sentence) in self.tokeniser.sentences(text).enumerate() {
            if index > 0 {
                self.end_sentence()?;
            }
            self.unsplit(sentence)?;
        }
        Ok(())
    }

    /// Some of a sentence, from a format that marks their ends itself.
    pub fn unsplit(&mut self, text: &str) -> Result<(), Problem> {
        let block = match self.context {
            Context::Block(tokens) => tokens.get() as usize,
            _ => usize::MAX,
        };
        for piece in self.tokeniser.pieces(text) {
            self.tokeniser.tokenise(piece, &mut self.tokens);
            self.report.overlong_tokens += self.tokens.overlong();
            if let Some(tracker) = &mut self.tracker
                && (self.held > 0 || !self.tokens.is_empty())
            {
                self.consumer.text(piece, self.tokens.len(), tracker.origin(self.at))?;
            }
            let mut start = 0;
            while start < self.tokens.len() {
                let taken = (self.tokens.len() - start).min(block - self.held);
                self.consumer.words(&self.tokens, start..start + taken)?;
                start += taken;
                self.held += taken;
                self.end_unit_if(self.held == block)?;
            }
        }
        Ok(())
    }

    /// A whole paragraph, or the last of one.
    pub fn paragraph(&mut self, text: &str) -> Result<(), Problem> {
        self.text(text)?;
        self.end_paragraph()
    }

    pub fn end_sentence(&mut self) -> Result<(), Problem> {
        self.end_unit_if(self.context == Context::Sentence)
    }

    pub fn end_paragraph(&mut self) -> Result<(), Problem> {
        self.end_unit_if(!self.counts_documents())
    }

    pub fn end_document(&mut self) -> Result<(), Problem> {
        self.end_unit_if(true)
    }

    fn end_unit_if(&mut self, ends: bool) -> Result<(), Problem> {
        if ends && std::mem::take(&mut self.held) > 0 { self.consumer.end_unit() } else { Ok(()) }
    }
}
