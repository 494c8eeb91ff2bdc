//! Counts the sliding windows that hold the topics' words and pairs.
//!
//! No window is ever built. An occurrence makes its word present in a range of windows, and a pair
//! gains the overlap of that range with the other word's.

use std::ops::Range;

use hashbrown::HashMap;
use lexassoc_build::{Corpus, Monitor, Options};
use lexassoc_corpus::{Consumer, Findings, Problem};
use lexassoc_model::text::{Tokeniser, Tokens};

use super::options::Preset;
use crate::Result;

/// The words of the topics, and the pairs that share one.
#[derive(Debug, Default)]
pub(super) struct TopicWords {
    ids: HashMap<Box<[u8]>, u32>,
    /// By word, in order: each word that shares a topic with it, and the index of their pair.
    partners: Vec<Vec<(u32, usize)>>,
    pairs: usize,
}

impl TopicWords {
    pub fn new(topics: impl Iterator<Item = impl Iterator<Item = String>>) -> Self {
        let (mut wanted, mut pairs) = (Self::default(), Vec::new());
        for topic in topics {
            let mut id = |word: String| {
                let next = wanted.ids.len() as u32;
                *wanted.ids.entry(word.into_bytes().into()).or_insert(next)
            };
            let ids: Vec<_> = topic.map(&mut id).collect();
            pairs.extend(
                ids.iter().flat_map(|&a| ids.iter().filter(move |&&b| a < b).map(move |&b| (a, b))),
            );
        }
        pairs.sort_unstable();
        pairs.dedup();
        wanted.partners.resize(wanted.ids.len(), Vec::new());
        for (index, &(a, b)) in pairs.iter().enumerate() {
            wanted.partners[a as usize].push((b, index));
            wanted.partners[b as usize].push((a, index));
        }
        Self { pairs: pairs.len(), ..wanted }
    }

    #[inline]
    pub fn id(&self, word: &[u8]) -> Option<u32> {
        self.ids.get(word).copied()
    }

    fn pair(&self, a: u32, b: u32) -> Option<usize> {
        let partners = &self.partners[a as usize];
        partners.binary_search_by_key(&b, |&(word, _)| word).ok().map(|at| partners[at].1)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Counts {
    pub windows: u64,
    words: Vec<u64>,
    pairs: Vec<u64>,
}

impl Counts {
    pub fn word(&self, id: u32) -> u64 {
        self.words[id as usize]
    }

    pub fn pair(&self, wanted: &TopicWords, a: u32, b: u32) -> u64 {
        wanted.pair(a, b).map_or(if a == b { self.word(a) } else { 0 }, |pair| self.pairs[pair])
    }
}

/// Without a `window`, each text is one.
pub(super) fn count(
    corpus: Corpus,
    options: &Options,
    wanted: &TopicWords,
    window: Option<usize>,
    preset: Preset,
    monitor: &Monitor,
) -> Result<(Counts, Findings)> {
    let mut total =
        Counts { windows: 0, words: vec![0; wanted.ids.len()], pairs: vec![0; wanted.pairs] };
    let tokeniser = &Tokeniser::new(options.tokeniser.clone());
    let start = || Counter {
        tokeniser,
        pooled: HashMap::new(),
        wanted,
        window: window.map_or(u64::MAX, |tokens| tokens as u64),
        forgetful: preset == Preset::Gensim,
        counts: total.clone(),
        length: 0,
        hits: Vec::new(),
        counted: 0,
        present_until: vec![0; wanted.ids.len()],
    };
    let (counters, report) = lexassoc_build::scan(corpus, options, monitor, start)?;
    for Counter { counts: part, .. } in counters {
        total.windows += part.windows;
        let sums = total.words.iter_mut().chain(&mut total.pairs);
        sums.zip(part.words.iter().chain(&part.pairs)).for_each(|(sum, count)| *sum += count);
    }
    if total.windows == 0 {
        return Err(lexassoc_build::Error::no_words(&report).into());
    }
    Ok((total, report))
}

/// A topic word in a text.
#[derive(Debug, Clone, Copy)]
struct Hit {
    position: u64,
    word: u32,
}

struct Counter<'a> {
    tokeniser: &'a Tokeniser,
    /// The topic word, if any, of the tokens whose keys took work to find.
    pooled: HashMap<Vec<u8>, Option<u32>>,
    wanted: &'a TopicWords,
    window: u64,
    /// Whether a word is forgotten when any copy of it leaves the window, as in gensim.
    forgetful: bool,
    counts: Counts,
    /// The tokens of the current text so far.
    length: u64,
    /// Its recent topic words and their positions. The first `counted` are done.
    hits: Vec<Hit>,
    counted: usize,
    /// By word, the first window after the last that is known to hold it. Windows are numbered on
    /// from text to text, so this is never cleared.
    present_until: Vec<u64>,
}

impl Counter<'_> {
    #[inline]
    fn topic_word(&mut self, token: &[u8]) -> Option<u32> {
        const MAX_REMEMBERED: usize = 1 << 18;
        let settings = self.tokeniser.settings();
        if !settings.stem && settings.lemmas.is_none() && token.is_ascii() {
            return self.wanted.id(token);
        }
        if self.pooled.len() > MAX_REMEMBERED {
            self.pooled.clear();
        }
        let find =
            || self.wanted.id(self.tokeniser.key(&String::from_utf8_lossy(token)).as_bytes());
        *self.pooled.entry_ref(token).or_insert_with(find)
    }

    /// Counts the hits up to `end`, in a text whose last window starts at `last`.
    fn count_hits(&mut self, end: usize, last: u64) {
        let (base, mut oldest) = (self.counts.windows, 0);
        for index in self.counted..end {
            let Hit { position, word } = self.hits[index];
            let first = (position + 1).saturating_sub(self.window);
            oldest +=
                self.hits[oldest..index].iter().take_while(|hit| hit.position < first).count();
            let in_window = &self.hits[oldest..index];
            let earlier_copy =
                self.forgetful.then(|| in_window.iter().find(|hit| hit.word == word)).flatten();
            let until = base + earlier_copy.map_or(position, |hit| hit.position).min(last) + 1;
            let from = self.present_until[word as usize].max(base + first);
            if until <= from {
                continue;
            }
            self.present_until[word as usize] = until;
            self.counts.words[word as usize] += until - from;

            let overlap =
                |other: u32| self.present_until[other as usize].min(until).saturating_sub(from);
            let partners = &self.wanted.partners[word as usize];
            if partners.len() <= 8 * in_window.len() {
                partners
                    .iter()
                    .for_each(|&(other, pair)| self.counts.pairs[pair] += overlap(other));
                continue;
            }
            for (at, &Hit { word: other, .. }) in in_window.iter().enumerate() {
                if let Some(pair) = self.wanted.pair(word, other)
                    && in_window[..at].iter().all(|hit| hit.word != other)
                {
                    self.counts.pairs[pair] += overlap(other);
                }
            }
        }
        self.hits.drain(..oldest);
        self.counted = end - oldest;
    }
}

impl Consumer for Counter<'_> {
    fn words(&mut self, tokens: &Tokens, range: Range<usize>) -> Result<(), Problem> {
        /// A long text is counted as it goes, and not held.
        const MAX_WAITING: usize = 4096;
        for index in range {
            let word = self.topic_word(tokens.bytes(index));
            self.hits.extend(word.map(|word| Hit { position: self.length, word }));
            self.length += 1;
        }
        if self.hits.len() - self.counted > MAX_WAITING {
            if self.window == u64::MAX {
                self.count_hits(self.hits.len(), 0);
                // Where a word stands does not matter in a window without end.
                self.hits.sort_unstable_by_key(|hit| hit.word);
                self.hits.dedup_by_key(|hit| hit.word);
                self.counted = self.hits.len();
            } else if let Some(last) = self.length.checked_sub(self.window) {
                self.count_hits(
                    self.hits.partition_point(|hit| hit.position <= last).max(self.counted),
                    last,
                );
            }
        }
        Ok(())
    }

    fn end_unit(&mut self) -> Result<(), Problem> {
        let last = self.length.saturating_sub(self.window);
        self.count_hits(self.hits.len(), last);
        self.counts.windows += last + 1;
        self.hits.clear();
        (self.counted, self.length) = (0, 0);
        Ok(())
    }
}
