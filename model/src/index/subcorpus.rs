//! A corpus, or a part of it, and how often things occur there.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::condition::Condition;
use super::fields::Grouping;
use super::item::Item;
use super::reader::UnitId;
use super::search::{Hit, Search, UnitSet};
use crate::{Error, Model, Result, Term, WordId};

/// How much there is of a word, of an item, or of all text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrences {
    /// The context units that hold it.
    pub paragraphs: u64,
    /// How often it occurs.
    pub tokens: u64,
}

/// A model's corpus, or the part of it that meets some [`Condition`]s. A part answers as a model
/// would that was built from it alone, with the same settings.
#[derive(Debug)]
pub struct Subcorpus<'a> {
    model: &'a Model,
    size: Occurrences,
    part: Option<Part>,
}

#[derive(Debug)]
struct Part {
    /// By segment, whether each origin belongs, and the units of those that do.
    origins: Vec<Vec<bool>>,
    units: Vec<UnitSet>,
    /// By word. Counting them reads the whole part, so it waits until someone asks.
    words: OnceLock<Vec<Occurrences>>,
    /// Under `max_words`, the rank of the last word that is kept, if any is left out.
    last_kept: OnceLock<Option<(Reverse<u64>, Vec<u8>)>>,
}

impl Model {
    /// All of its corpus.
    pub fn whole(&self) -> Subcorpus<'_> {
        let size =
            Occurrences { paragraphs: self.totals().paragraphs, tokens: self.totals().tokens };
        Subcorpus { model: self, size, part: None }
    }

    /// The texts that meet the conditions, or all if there are none. Of several conditions on one
    /// field, a text must meet one.
    pub fn subcorpus(&self, conditions: &[Condition]) -> Result<Subcorpus<'_>> {
        if conditions.is_empty() {
            return Ok(self.whole());
        }
        let index = self.index("`where`")?;
        let (origins, mut units, mut size) =
            (index.select(conditions)?, Vec::new(), Occurrences::default());
        for (number, chosen) in origins.iter().enumerate() {
            let segment = index.segment(number)?;
            let mut set = UnitSet::none(&segment);
            for ((origin, its_units), _) in segment.origins().zip(chosen).filter(|&(_, &is)| is) {
                size.paragraphs += its_units.len() as u64;
                size.tokens += u64::from(origin.tokens);
                its_units.for_each(|unit| set.insert(unit));
            }
            units.push(set);
        }
        if size.paragraphs == 0 {
            let all = Vec::from_iter(conditions.iter().map(Condition::to_string)).join(" and ");
            return Err(Error::InvalidQuery(format!("no text has {all}. Drop one of them")));
        }
        let part = Part { origins, units, words: OnceLock::new(), last_kept: OnceLock::new() };
        Ok(Subcorpus { model: self, size, part: Some(part) })
    }
}

impl<'a> Subcorpus<'a> {
    /// The model.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// Its units and tokens.
    pub fn size(&self) -> Occurrences {
        self.size
    }

    /// Whether it is the whole corpus, whose counts are stored.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.part.is_none()
    }

    pub(super) fn search<'s>(&'s self, items: &'s [&'s Item]) -> Result<Search<'s>> {
        let within = self.part.as_ref().map(|part| &part.units[..]);
        Ok(Search { index: self.model.index("this query")?, within, items })
    }

    /// Calls `visit`, on all threads, with each unit that holds the first of `items` and the words
    /// of the others, or with every unit if there are none. Returns what each thread has made of a
    /// value from `start`.
    pub fn gather<T: Send>(
        &self,
        items: &[&Item],
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, Hit) + Sync,
    ) -> Result<Vec<T>> {
        self.search(items)?.gather(start, visit)
    }

    /// The units that hold an item's words, in whatever order. It is far quicker than a search.
    pub fn units_with_words(&self, item: &Item) -> Result<Vec<UnitId>> {
        self.search(&[item])?.all_candidates()
    }

    /// Its texts by the value of a field.
    pub fn group_by(&self, field: &str) -> Result<Grouping<'a>> {
        let counts = |segment: usize, origin: usize| {
            self.part.as_ref().is_none_or(|part| part.origins[segment][origin])
        };
        self.model.index("`by`")?.group(field, counts)
    }

    /// How often an item occurs.
    pub fn count(&self, item: &Item) -> Result<Occurrences> {
        let is_counted = self.part.as_ref().is_none_or(|part| part.words.get().is_some());
        if let Some(word) = item.word().filter(|_| is_counted) {
            return self.count_word(word);
        }
        let mut found = Occurrences::default();
        self.search(&[item])?.for_each(|hit| {
            found.paragraphs += 1;
            found.tokens += hit.matches.len() as u64;
        })?;
        Ok(found)
    }

    /// The same for one of many words: in a part, the first call counts them all.
    #[inline]
    pub fn count_word(&self, word: WordId) -> Result<Occurrences> {
        match &self.part {
            Some(part) => {
                Ok(self.word_counts(part)?.get(word.0 as usize).copied().unwrap_or_default())
            }
            None => Ok(Occurrences {
                paragraphs: self.model.word_count(word)?,
                tokens: self.model.token_count(word)?.unwrap_or(0),
            }),
        }
    }

    fn word_counts<'s>(&self, part: &'s Part) -> Result<&'s [Occurrences]> {
        /// A word's counts, and the number of the last unit that held it.
        #[derive(Clone, Copy, Default)]
        struct Seen {
            found: Occurrences,
            last: u64,
        }
        if let Some(counts) = part.words.get() {
            return Ok(counts);
        }
        let words = self.model.all_words()? as usize;
        let gathered = self.gather(
            &[],
            || (0, vec![Seen::default(); words]),
            |(unit, seen), hit| {
                *unit += 1;
                for &token in hit.tokens {
                    let Seen { found, last } = &mut seen[token as usize];
                    found.tokens += 1;
                    found.paragraphs += u64::from(std::mem::replace(last, *unit) != *unit);
                }
            },
        )?;
        let mut sums = vec![Occurrences::default(); words];
        for (_, seen) in gathered {
            for (sum, Seen { found, .. }) in sums.iter_mut().zip(seen) {
                sum.paragraphs += found.paragraphs;
                sum.tokens += found.tokens;
            }
        }
        Ok(part.words.get_or_init(|| sums))
    }

    /// Each word that occurs, with how often, by rising id.
    pub fn words(&self) -> Result<impl Iterator<Item = Result<(WordId, Occurrences)>>> {
        let counted =
            (0..self.model.all_words()?).map(|id| Ok((WordId(id), self.count_word(WordId(id))?)));
        Ok(counted.filter(|word| !matches!(word, Ok((_, Occurrences { paragraphs: 0, .. })))))
    }

    /// What a word is looked up by, which models with one tokeniser agree on.
    pub fn key(&self, word: WordId) -> Result<&'a [u8]> {
        Ok(self.model.word_row(word.0)?.word)
    }

    /// What orders a word among the others, as ids do in a model: falling paragraphs, then bytes.
    pub fn rank(&self, word: WordId) -> Result<(Reverse<u64>, &'a [u8])> {
        Ok((Reverse(self.count_word(word)?.paragraphs), self.key(word)?))
    }

    /// Whether a word that so many `paragraphs` hold is known here, rare, or not in the vocabulary.
    pub fn term_of_word(&self, word: WordId, paragraphs: u64) -> Result<Term> {
        let is_kept = match &self.part {
            None => word.0 < self.model.totals().vocabulary,
            Some(part) => match self.last_kept(part)? {
                Some((count, key)) => self.rank(word)? <= (*count, key),
                None => paragraphs > 0,
            },
        };
        Ok(match is_kept {
            true if paragraphs >= self.model.manifest().thresholds.min_count => Term::Known(word),
            true if self.model.has_counts() => Term::Rare(word),
            _ => Term::Unknown,
        })
    }

    fn last_kept<'s>(&self, part: &'s Part) -> Result<Option<&'s (Reverse<u64>, Vec<u8>)>> {
        let Some(most) = self.model.manifest().thresholds.max_words else { return Ok(None) };
        if let Some(last) = part.last_kept.get() {
            return Ok(last.as_ref());
        }
        let mut ranks: Vec<_> =
            self.words()?.map(|word| self.rank(word?.0)).collect::<Result<_>>()?;
        ranks.sort_unstable();
        let last = ranks.get(most as usize - 1).map(|&(count, key)| (count, key.to_vec()));
        Ok(part.last_kept.get_or_init(|| last).as_ref())
    }

    /// What a query is here, with its item and how often that occurs.
    pub fn look_up(&self, query: &str) -> Result<(Term, Option<Item>, Occurrences)> {
        let Some(item) = self.model.item(query)? else {
            return Ok((Term::NotAWord, None, Occurrences::default()));
        };
        let found = self.count(&item)?;
        let term = match item.word() {
            Some(word) => self.term_of_word(word, found.paragraphs)?,
            None if found.paragraphs == 0 => Term::Unknown,
            None if found.paragraphs < self.model.manifest().thresholds.min_count => Term::RareItem,
            None => Term::KnownItem,
        };
        Ok((term, Some(item), found))
    }

    /// The item of a query, or an error that says why it is none.
    pub fn item(&self, query: &str) -> Result<Item> {
        let dropping = match self.model.tokeniser().settings().stop_words.is_empty() {
            true => "",
            false => ". This model dropped its stop words, so none may start or end an item",
        };
        self.model.item(query)?.ok_or_else(|| {
    Error::InvalidQuery(format!(
        "{query:?} is no item. Items are like tea, \"ice cream\", \"mouse|mice\" and \"refugee*\": each \
         side of a | has a word and no brackets, and a * ends a word{dropping}"
    ))
})
    }

    /// The error for a query that does not occur, with close spellings if it is a word.
    pub fn absent(&self, query: &str) -> Error {
        match self.model.require_known(query) {
            Err(unknown @ Error::UnknownWord { .. }) => unknown,
            _ => Error::Absent { item: query.into(), is_part: !self.is_whole() },
        }
    }
}
