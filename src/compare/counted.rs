//! What is counted on each side of a comparison, and the same word on both.

use std::hash::BuildHasher;

use hashbrown::HashMap;
use lexassoc_model::index::Tally;
use lexassoc_model::{PairCounts, Subcorpus, WordId};
use rayon::prelude::*;

use crate::contrast::{Contrast, Share};
use crate::{Error, Result};

/// Words are dealt into so many heaps by their keys, so that each heap is joined within the cache.
const HEAPS: usize = 128;

/// A word on one side.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub id: WordId,
    pub count: u64,
}

/// Some of a side's words, with their keys.
type Heap<'a> = Vec<(&'a [u8], Entry)>;

/// A word of either side.
#[derive(Debug, Clone, Copy)]
pub(super) struct Joined<'a> {
    pub key: &'a [u8],
    pub sides: [Option<Entry>; 2],
}

/// One side: its words' tokens, or one word's company.
pub(super) struct Counted<'a> {
    pub text: &'a Subcorpus<'a>,
    heaps: Vec<Heap<'a>>,
    /// The sum of its counts.
    pub size: u64,
    company: Option<Company>,
}

/// What else is known of a side when its counts are one word's company.
#[derive(Clone, Copy)]
struct Company {
    /// The paragraphs that hold that word.
    paragraphs: u64,
    /// The sum of all words' counts of paragraphs. As a size, it allows for paragraphs' lengths.
    all: u64,
}

/// Every word of either side, in heaps.
pub(super) fn join<'a>([a, b]: &[Counted<'a>; 2]) -> Vec<Vec<Joined<'a>>> {
    let of_heap = |(ours, theirs): (&Heap<'a>, &Heap<'a>)| {
        let mut only_theirs: HashMap<_, _> = theirs.iter().copied().collect();
        let mut joined: Vec<_> = ours
            .iter()
            .map(|&(key, entry)| Joined { key, sides: [Some(entry), only_theirs.remove(key)] })
            .collect();
        joined.extend(
            only_theirs.into_iter().map(|(key, entry)| Joined { key, sides: [None, Some(entry)] }),
        );
        joined
    };
    a.heaps.par_iter().zip(&b.heaps).map(of_heap).collect()
}

impl<'a> Counted<'a> {
    pub fn new(text: &'a Subcorpus<'a>, word: Option<&str>) -> Result<Self> {
        let mut counted = Self { text, heaps: vec![Vec::new(); HEAPS], size: 0, company: None };
        let Some(word) = word else {
            for found in text.words()? {
                let (id, found) = found?;
                counted.add(Entry { id, count: found.tokens })?;
            }
            return Ok(counted);
        };
        let (paragraphs, company) = company_of(text, word).map_err(|error| match error {
            Error::Model(
                cause @ (lexassoc_model::Error::UnknownWord { .. }
                | lexassoc_model::Error::Absent { .. }),
            ) => Error::Invalid(format!(
                "{}: {cause}. Both sides must have the word",
                text.model().path().display()
            )),
            other => other,
        })?;
        company
            .iter()
            .try_for_each(|(id, count)| counted.add(Entry { id: WordId::new(id), count }))?;
        let all = text.words()?.try_fold(0u64, |sum, found| {
            found.map(|(_, found)| sum.saturating_add(found.paragraphs))
        })?;
        Ok(Self { company: Some(Company { paragraphs, all }), ..counted })
    }

    #[inline]
    fn add(&mut self, entry: Entry) -> Result<()> {
        let key = self.text.key(entry.id)?;
        let heap = foldhash::quality::FixedState::default().hash_one(key) as usize % HEAPS;
        self.heaps[heap].push((key, entry));
        self.size = self.size.saturating_add(entry.count);
        Ok(())
    }

    /// For a word's company: how much commoner a word is there than in the rest of this side.
    pub fn against_the_rest(&self, Entry { id, count }: Entry) -> Result<Option<Contrast>> {
        let Some(Company { all, .. }) = self.company else { return Ok(None) };
        let whole = Share { count: self.text.count_word(id)?.paragraphs, size: all };
        Ok(Some(Contrast::of_part(Share { count, size: self.size }, whole)))
    }

    /// For a word's company: its NPMI with the word of this key, unless this side lacks that.
    pub fn npmi(&self, key: &[u8], both: u64) -> Result<Option<Option<f64>>> {
        let Some(Company { paragraphs: a, .. }) = self.company else { return Ok(None) };
        let word = self.text.model().any_id(&String::from_utf8_lossy(key))?;
        let b = word
            .map(|word| self.text.count_word(word))
            .transpose()?
            .map_or(0, |found| found.paragraphs);
        Ok(Some(
            (b > 0).then(|| PairCounts { both, a, b, total: self.text.size().paragraphs }.npmi()),
        ))
    }
}

/// The paragraphs that hold a word, and how many of them hold each other word.
fn company_of(text: &Subcorpus, word: &str) -> Result<(u64, Tally<u64>)> {
    if !text.model().has_index() && text.model().term(word)?.id().is_none() {
        text.model().require_known(word)?;
    }
    let item = text.item(word)?;
    match text.count(&item)?.paragraphs {
        0 => Err(text.absent(word).into()),
        paragraphs => Ok((paragraphs, text.company(&item)?)),
    }
}
