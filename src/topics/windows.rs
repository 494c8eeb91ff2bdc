//! Counts the sliding windows that hold the topics' words and pairs.
//!
//! No window is ever built. An occurrence makes its word present in a range of windows, and a pair
//! gains the overlap of that range with the other word's.

use super::options::Preset;
use super::wanted::{Hit, Wanted};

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

    pub fn pair(&self, wanted: &Wanted, a: u32, b: u32) -> u64 {
        let both = |a, b| wanted.pair(a, b).map_or(0, |pair| self.pairs[pair]);
        match wanted.remainder(a, b).zip(wanted.remainder(b, a)) {
            Some((only_a, only_b)) => both(only_a, b) + both(only_b, a) - both(only_a, only_b),
            None if a == b => self.word(a),
            None => both(a, b),
        }
    }
}

/// One thread's counts.
#[derive(Clone)]
pub(super) struct Counter<'a> {
    wanted: &'a Wanted,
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

impl<'a> Counter<'a> {
    /// Without a `window`, each text is one.
    pub fn new(wanted: &'a Wanted, window: Option<usize>, preset: Preset) -> Self {
        let words = vec![0; wanted.partners.len()];
        Self {
            wanted,
            window: window.map_or(u64::MAX, |tokens| tokens as u64),
            forgetful: preset == Preset::Gensim,
            counts: Counts { windows: 0, words: words.clone(), pairs: vec![0; wanted.pairs] },
            length: 0,
            hits: Vec::new(),
            counted: 0,
            present_until: words,
        }
    }

    #[inline]
    pub fn wanted(&self) -> &'a Wanted {
        self.wanted
    }

    /// Its counts and those of the `others`.
    pub fn sum(&self, others: impl IntoIterator<Item = Self>) -> Counts {
        let mut total = self.counts.clone();
        for Self { counts: part, .. } in others {
            total.windows += part.windows;
            let sums = total.words.iter_mut().chain(&mut total.pairs);
            sums.zip(part.words.iter().chain(&part.pairs)).for_each(|(sum, count)| *sum += count);
        }
        total
    }

    /// The text's next token, with its id if it is wanted.
    #[inline]
    pub fn push(&mut self, word: Option<u32>) {
        self.hits.extend(word.map(|word| Hit { position: self.length, earlier: 0, word }));
        self.length += 1;
    }

    /// Counts the hits up to `end`, in a text whose last window starts at `last`.
    fn count_hits(&mut self, end: usize, last: u64) {
        let (base, mut oldest) = (self.counts.windows, 0);
        for index in self.counted..end {
            let hit @ Hit { position, word, .. } = self.hits[index];
            let first = (position + 1).saturating_sub(self.window);
            oldest +=
                self.hits[oldest..index].iter().take_while(|hit| hit.position < first).count();
            let in_window = &self.hits[oldest..index];
            let earlier_copy =
                self.forgetful.then(|| in_window.iter().find(|hit| hit.word == word)).flatten();
            let until = base + earlier_copy.unwrap_or(&hit).start().min(last) + 1;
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

    /// Counts what it can of a long text, so that this is not held. Phrases need the whole of it.
    pub fn catch_up(&mut self) {
        const MAX_WAITING: usize = 4096;
        if self.hits.len() - self.counted > MAX_WAITING && !self.wanted.has_phrases() {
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
    }

    pub fn end_text(&mut self) {
        if self.wanted.has_phrases() {
            self.wanted.complete(&mut self.hits);
        }
        let last = self.length.saturating_sub(self.window);
        self.count_hits(self.hits.len(), last);
        self.counts.windows += last + 1;
        self.hits.clear();
        (self.counted, self.length) = (0, 0);
    }
}
