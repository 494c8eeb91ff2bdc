//! The first stage: a corpus becomes paragraphs of local ids, and runs of their words.

use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::HashMap;
use lexassoc_model::text::{Tokeniser, Tokens};
use serde::{Deserialize, Serialize};

use super::interner::Interner;
use super::pooling::Pooling;
use super::run::Run;
use super::script::Scripts;
use crate::batch::Batch;
use crate::index::{self, Recorder, SegmentFile};
use crate::scratch::Scratch;
use crate::{Budget, Corpus, Job, LongParagraphs, MAX_PARAGRAPH_WORDS, Options};
use lexassoc_corpus::{Consumer, Findings, Origin, Problem, Reading};
use lexassoc_files::Result;
use lexassoc_files::disk::Writer;

/// The paragraphs that share one numbering. They are in the same file as the run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub run: Run,
    pub batches: Vec<Range<u64>>,
    /// With an index, the drafts of the same paragraphs.
    pub drafts: Option<SegmentFile>,
    /// The ids and paragraphs in those batches.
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
    pub findings: Findings,
    scripts: Scripts,
    /// The names of the fields that an index has got values of.
    fields: BTreeSet<String>,
}

impl Tokenised {
    pub fn absorb(&mut self, other: Self) {
        self.segments.extend(other.segments);
        self.totals.paragraphs += other.totals.paragraphs;
        self.totals.tokens += other.totals.tokens;
        self.totals.pair_occurrences += other.totals.pair_occurrences;
        self.findings.absorb(other.findings);
        self.scripts.absorb(other.scripts);
        self.fields.extend(other.fields);
    }

    /// Fails if the whole corpus gives no sensible model.
    pub fn check(&self, options: &Options) -> crate::Result<()> {
        if self.totals.paragraphs == 0 {
            return Err(crate::Error::no_words(&self.findings));
        }
        if let Some(field) = options.read.fields.iter().find(|&field| !self.fields.contains(field))
        {
            return Err(crate::Error::Corpus(format!(
                "no document has a value for {field:?}. Check the names in `fields`: each is a field of JSON records or a column of a table"
            )));
        }
        /// No one writes a paragraph so long.
        const UNMARKED_TOKENS: u64 = 10_000;
        if self.totals.paragraphs == 1 && self.totals.tokens > UNMARKED_TOKENS {
            let problem = "the input is one long paragraph, in which all words meet once. Count \
                           stretches of it with `context=\"block:100\"`";
            return Err(crate::Error::Corpus(problem.into()));
        }
        self.scripts.problem().map_or(Ok(()), |problem| Err(crate::Error::Corpus(problem)))
    }

    /// The drafts of the index, if there is to be one.
    pub fn drafts(&self) -> Vec<index::Batch<'_>> {
        let each = self.segments.iter().enumerate();
        each.filter_map(|(run, of)| {
            Some(index::Batch { segments: of.drafts.as_ref()?, runs: run..run + 1 })
        })
        .collect()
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
    let reading =
        Reading { options: &options.read, tokeniser: &tokeniser, context: options.context };
    let recorder = || Recorder::new(&tokeniser, job.budget, scratch.file("drafts")?);
    let start = || {
        Ok(Worker {
            recorder: options.index.then(recorder).transpose()?,
            budget: job.budget,
            options,
            file: scratch.file("paragraphs")?,
            tokeniser: &tokeniser,
            interner: Interner::new(),
            pooling: Pooling::default(),
            counts: Vec::new(),
            token_ids: Vec::new(),
            batch: Batch::default(),
            open: Open::default(),
            written: Written::default(),
            encoded: Vec::new(),
            done: Tokenised::default(),
        })
    };
    let finish = |mut worker: Worker| worker.end_segment().map(|()| worker.done);
    let (parts, findings) =
        lexassoc_corpus::read(job, job.budget.limits(), corpus, reading, start, finish)?;
    let mut all = Tokenised { findings, ..Tokenised::default() };
    parts.into_iter().for_each(|part| all.absorb(part));
    Ok(all)
}

/// Bounds the memory of paragraphs that repeat a few words without end.
const MAX_LISTED_TOKENS: usize = 1 << 16;

/// The paragraph being read.
#[derive(Debug, Default)]
struct Open {
    /// Where its ids start in the batch.
    start: usize,
    /// Where its tokens start in `token_ids`.
    first_token: usize,
    /// By local id, the earlier tokens of a paragraph too long to list them.
    tallied: HashMap<u32, u64>,
    tokens: u64,
    /// Whether it has passed the limit.
    long: bool,
}

/// What has been written of the current segment.
#[derive(Debug, Default)]
struct Written {
    batches: Vec<Range<u64>>,
    ids: u64,
    paragraphs: u64,
}

/// How much of a word a segment has.
#[derive(Debug, Clone, Copy, Default)]
struct WordCounts {
    paragraphs: u32,
    tokens: u64,
}

struct Worker<'a> {
    budget: Budget,
    options: &'a Options,
    file: Writer,
    tokeniser: &'a Tokeniser,
    interner: Interner,
    pooling: Pooling,
    recorder: Option<Recorder<'a>>,
    /// By local id.
    counts: Vec<WordCounts>,
    /// The tokens that are not yet in those counts.
    token_ids: Vec<u32>,
    batch: Batch,
    open: Open,
    written: Written,
    encoded: Vec<u8>,
    done: Tokenised,
}

impl Worker<'_> {
    fn distinct(&self) -> usize {
        self.batch.ids.len() - self.open.start
    }

    fn is_skipping(&self) -> bool {
        self.open.long && self.options.long_paragraphs == LongParagraphs::Skip
    }

    /// Deals with a paragraph whose last token took it past the limit, and takes that token back.
    #[cold]
    fn overflow(&mut self) -> Result<(), Problem> {
        self.done.findings.long_paragraphs += u64::from(!self.open.long);
        match self.options.long_paragraphs {
            LongParagraphs::Refuse => {
                return Err(Problem::Input(format!(
                    "a {} has more than 20,000 distinct words. If the text marks no paragraphs, \
                     count stretches of it with `context=\"block:100\"`. If only a few are so long, \
                     pass `long_paragraphs=\"skip\"` or `long_paragraphs=\"split\"`",
                    self.options.context
                )));
            }
            LongParagraphs::Skip => {
                self.batch.ids.truncate(self.open.start);
                self.token_ids.truncate(self.open.first_token);
                self.open.tallied.clear();
                self.recorder.iter_mut().for_each(Recorder::take_back);
            }
            LongParagraphs::Split => {
                self.batch.ids.pop();
                self.token_ids.pop();
                self.open.tokens -= 1;
                self.recorder.iter_mut().for_each(Recorder::take_back);
                self.end_unit()?;
            }
        }
        self.open.long = true;
        Ok(())
    }

    /// Adds the tokens of the paragraphs that have ended to the counts.
    fn count_tokens(&mut self) {
        self.counts.resize(self.interner.len(), WordCounts::default());
        self.token_ids.drain(..).for_each(|id| self.counts[id as usize].tokens += 1);
        self.open
            .tallied
            .drain()
            .for_each(|(id, tokens)| self.counts[id as usize].tokens += tokens);
    }

    fn end_batch(&mut self) -> Result<()> {
        self.count_tokens();
        self.batch.ids.iter().for_each(|&id| self.counts[id as usize].paragraphs += 1);
        if !self.batch.ids.is_empty() {
            self.batch.encode(&mut self.encoded);
            self.written.batches.push(self.file.append(&self.encoded)?);
            self.written.ids += self.batch.ids.len() as u64;
            self.written.paragraphs += self.batch.lengths.len() as u64;
        }
        self.batch.ids.clear();
        self.batch.lengths.clear();
        Ok(())
    }

    fn end_segment(&mut self) -> Result<()> {
        self.end_batch()?;
        let Written { batches, ids, paragraphs } = std::mem::take(&mut self.written);
        if paragraphs > 0 {
            let word = |id| self.interner.word(id);
            let count = |id| u64::from(self.counts[id as usize].paragraphs);
            let words = self.interner.len() as u32;
            (0..words).for_each(|id| self.done.scripts.add(word(id), count(id)));
            let usages = self
                .pooling
                .usages(self.tokeniser, &self.interner, |id| self.counts[id as usize].tokens);
            let run = Run::write(&self.file, words, word, count, usages)?;
            let drafts = self.recorder.as_mut().map(Recorder::end_run).transpose()?;
            self.done.segments.push(Segment { run, batches, drafts, ids, paragraphs });
        }
        (self.interner, self.pooling, self.counts) =
            (Interner::new(), Pooling::default(), Vec::new());
        Ok(())
    }
}

impl Consumer for Worker<'_> {
    fn keeps_text(&self) -> bool {
        self.recorder.is_some()
    }

    fn text(&mut self, text: &str, tokens: usize, origin: &Origin) -> Result<(), Problem> {
        for (name, _) in &origin.fields {
            if !self.done.fields.contains(name) {
                self.done.fields.insert(name.clone());
            }
        }
        self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.text(text, tokens, origin))
    }
    fn words(&mut self, tokens: &Tokens, mut range: Range<usize>) -> Result<(), Problem> {
        /// As many as the cache can have on their way.
        const GROUP: usize = 128;
        while !range.is_empty() && !self.is_skipping() {
            if self.token_ids.len() - self.open.first_token > MAX_LISTED_TOKENS {
                let listed = self.token_ids.drain(self.open.first_token..);
                listed.for_each(|id| *self.open.tallied.entry(id).or_default() += 1);
            }
            // Only the last token of a group can pass the limit.
            let taken = range.len().min(GROUP).min(MAX_PARAGRAPH_WORDS + 1 - self.distinct());
            self.interner.add(
                tokens,
                range.start..range.start + taken,
                &mut self.batch.ids,
                &mut self.token_ids,
            );
            if let Some(recorder) = &mut self.recorder {
                recorder.words(&self.token_ids[self.token_ids.len() - taken..]);
            }
            self.open.tokens += taken as u64;
            range.start += taken;
            if self.distinct() > MAX_PARAGRAPH_WORDS {
                self.overflow()?;
                range.start -= 1;
            }
        }
        if self.is_skipping() {
            self.recorder.iter_mut().for_each(|recorder| recorder.discard(range.len()));
        }
        Ok(())
    }

    fn end_unit(&mut self) -> Result<(), Problem> {
        self.pooling.pool(self.tokeniser, &mut self.interner, &mut self.batch.ids, self.open.start);
        if !self.is_skipping() {
            let (distinct, totals) = (self.distinct(), &mut self.done.totals);
            self.batch.lengths.push(distinct as u32);
            totals.paragraphs += 1;
            totals.tokens += self.open.tokens;
            totals.pair_occurrences += (distinct * (distinct - 1) / 2) as f64;
            if let Some(recorder) = &mut self.recorder {
                recorder.end_unit(|token| self.pooling.key(token))?;
            }
        } else {
            self.recorder.iter_mut().for_each(|recorder| recorder.discard(0));
        }
        self.interner.end_paragraph();
        if self.interner.is_full(self.budget.interner_bytes(), Pooling::BYTES_PER_WORD) {
            self.end_segment()?;
        } else if self.batch.ids.len() >= self.budget.batch_ids() {
            self.end_batch()?;
        } else if self.token_ids.len() > MAX_LISTED_TOKENS || !self.open.tallied.is_empty() {
            self.count_tokens();
        }
        self.open = Open {
            start: self.batch.ids.len(),
            first_token: self.token_ids.len(),
            ..Open::default()
        };
        Ok(())
    }
}
