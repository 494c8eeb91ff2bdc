//! The first stage: a corpus becomes paragraphs of local ids, and runs of their words.

use std::ops::Range;

use lexassoc_model::format::manifest::Context;
use lexassoc_model::text::{Tokeniser, Tokens};
use serde::{Deserialize, Serialize};

use super::Run;
use super::interner::Interner;
use super::script::Scripts;
use crate::corpus::{self, Consumer, Problem, Report};
use crate::count::Block;
use crate::disk::Writer;
use crate::scratch::Scratch;
use crate::{Budget, Corpus, Error, Job, LongParagraphs, MAX_PARAGRAPH_WORDS, Options, Result};

/// The paragraphs that share one numbering. They are in the same file as the run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub run: Run,
    pub blocks: Vec<Range<u64>>,
    /// The ids and paragraphs in those blocks.
    pub ids: u64,
    pub paragraphs: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CorpusTotals {
    pub paragraphs: u64,
    pub tokens: u64,
    /// The pairs of distinct words in each paragraph, summed: the work of counting.
    pub pair_occurrences: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokenised {
    pub segments: Vec<Segment>,
    pub totals: CorpusTotals,
    pub report: Report,
    scripts: Scripts,
}

impl Tokenised {
    pub fn absorb(&mut self, other: Self) {
        self.segments.extend(other.segments);
        self.totals.paragraphs += other.totals.paragraphs;
        self.totals.tokens += other.totals.tokens;
        self.totals.pair_occurrences += other.totals.pair_occurrences;
        self.report.absorb(other.report);
        self.scripts.absorb(other.scripts);
    }

    /// Fails if the whole corpus gives no sensible model.
    pub fn check(&self) -> Result<()> {
        if self.totals.paragraphs == 0 {
            return Err(Error::Corpus(format!(
                "the input has no words: {}",
                self.report.why_empty()
            )));
        }
        self.scripts.problem().map_or(Ok(()), |problem| Err(Error::Corpus(problem)))
    }

    pub fn runs(&self) -> Vec<&Run> {
        self.segments.iter().map(|segment| &segment.run).collect()
    }
}

pub(crate) fn tokenise(
    job: &Job,
    corpus: Corpus,
    options: &Options,
    scratch: &Scratch,
) -> Result<Tokenised> {
    let tokeniser = Tokeniser::new(options.tokeniser.clone());
    let start = || {
        Ok(Worker {
            budget: job.budget,
            options,
            file: scratch.file("paragraphs")?,
            interner: Interner::new(),
            counts: Vec::new(),
            block: Block::default(),
            open: Open::default(),
            written: (Vec::new(), 0, 0),
            encoded: Vec::new(),
            done: Tokenised::default(),
        })
    };
    let finish = |mut worker: Worker| worker.end_segment().map(|()| worker.done);
    let (parts, report) =
        corpus::read(job, corpus, &options.read, (&tokeniser, options.context), start, finish)?;
    let mut all = Tokenised { report, ..Tokenised::default() };
    parts.into_iter().for_each(|part| all.absorb(part));
    Ok(all)
}

/// The paragraph being read.
#[derive(Debug, Default)]
struct Open {
    /// Where its ids start in the block.
    start: usize,
    tokens: u64,
    /// Whether it has passed the limit.
    long: bool,
}

struct Worker<'a> {
    budget: Budget,
    options: &'a Options,
    file: Writer,
    interner: Interner,
    /// By local id, the paragraphs that hold the word.
    counts: Vec<u32>,
    block: Block,
    open: Open,
    /// The current segment's blocks, ids and paragraphs.
    written: (Vec<Range<u64>>, u64, u64),
    encoded: Vec<u8>,
    done: Tokenised,
}

impl Worker<'_> {
    fn distinct(&self) -> usize {
        self.block.ids.len() - self.open.start
    }

    fn is_skipping(&self) -> bool {
        self.open.long && self.options.long_paragraphs == LongParagraphs::Skip
    }

    /// Deals with a paragraph whose last token took it past the limit, and takes that token back.
    #[cold]
    fn overflow(&mut self) -> Result<(), Problem> {
        self.done.report.long_paragraphs += u64::from(!self.open.long);
        match self.options.long_paragraphs {
            LongParagraphs::Refuse => {
                let hint = match self.options.context {
                    Context::Paragraph => "Check that line ends separate the paragraphs",
                    _ => "Choose a smaller --context",
                };
                return Err(Problem::Input(format!(
                    "a {} has more than 20,000 distinct words. {hint}, or pass --long-paragraphs \
                     split or --long-paragraphs skip",
                    self.options.context
                )));
            }
            LongParagraphs::Skip => self.block.ids.truncate(self.open.start),
            LongParagraphs::Split => {
                self.block.ids.pop();
                self.open.tokens -= 1;
                self.end_unit()?;
            }
        }
        self.open.long = true;
        Ok(())
    }

    fn end_block(&mut self) -> Result<()> {
        self.counts.resize(self.interner.len(), 0);
        self.block.ids.iter().for_each(|&id| self.counts[id as usize] += 1);
        if !self.block.ids.is_empty() {
            self.block.encode(&mut self.encoded);
            self.written.0.push(self.file.append(&self.encoded)?);
            self.written.1 += self.block.ids.len() as u64;
            self.written.2 += self.block.lengths.len() as u64;
        }
        self.block.ids.clear();
        self.block.lengths.clear();
        Ok(())
    }

    fn end_segment(&mut self) -> Result<()> {
        self.end_block()?;
        let (blocks, ids, paragraphs) = std::mem::take(&mut self.written);
        if paragraphs > 0 {
            let entry = |id| (self.interner.word(id), u64::from(self.counts[id as usize]));
            let words = self.interner.len() as u32;
            (0..words).map(entry).for_each(|(word, count)| self.done.scripts.add(word, count));
            let run = Run::write(&self.file, words, entry)?;
            self.done.segments.push(Segment { run, blocks, ids, paragraphs });
        }
        (self.interner, self.counts) = (Interner::new(), Vec::new());
        Ok(())
    }
}

impl Consumer for Worker<'_> {
    fn words(&mut self, tokens: &Tokens, mut range: Range<usize>) -> Result<(), Problem> {
        /// As many as the cache can have on their way.
        const BATCH: usize = 128;
        while !range.is_empty() && !self.is_skipping() {
            // Only the last token of a batch can pass the limit.
            let taken = range.len().min(BATCH).min(MAX_PARAGRAPH_WORDS + 1 - self.distinct());
            self.interner.add(tokens, range.start..range.start + taken, &mut self.block.ids);
            self.open.tokens += taken as u64;
            range.start += taken;
            if self.distinct() > MAX_PARAGRAPH_WORDS {
                self.overflow()?;
                range.start -= 1;
            }
        }
        Ok(())
    }

    fn end_unit(&mut self) -> Result<(), Problem> {
        if !self.is_skipping() {
            let (distinct, totals) = (self.distinct(), &mut self.done.totals);
            self.block.lengths.push(distinct as u32);
            totals.paragraphs += 1;
            totals.tokens += self.open.tokens;
            totals.pair_occurrences += (distinct * (distinct - 1) / 2) as f64;
        }
        self.interner.end_paragraph();
        if self.interner.is_full(self.budget.interner_bytes()) {
            self.end_segment()?;
        } else if self.block.ids.len() >= self.budget.block_ids() {
            self.end_block()?;
        }
        self.open = Open { start: self.block.ids.len(), ..Open::default() };
        Ok(())
    }
}
