//! The text behind a count: each occurrence of an item in its context, as it was written.

mod line;

use std::ops::Range;

use hashbrown::HashMap;
use lexassoc_files::named_enum;
use lexassoc_model::index::{Hit, Index, UnitId, meet};
use lexassoc_model::{Item, Subcorpus, WordId, keep_best};
pub use line::Line;

use crate::{Error, Result};

/// So many tokens on one side decide a line's place when lines are sorted.
const SORTED_TOKENS: usize = 3;

named_enum! {
    /// The order of a concordance.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum LineOrder {
        /// By the name of the file, and then as in the file.
        #[default]
        Corpus = "corpus",
        /// By the three words before the match, the nearest first.
        Left = "left",
        /// By the three words after it.
        Right = "right",
    }
}

/// Which lines to give.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConcordanceQuery {
    /// How many.
    pub count: usize,
    /// How many to pass over first, for a later page.
    pub skip: usize,
    /// Another item. Then a line is a whole unit in which the two meet, as their pair is counted.
    pub with: Option<String>,
    /// The tokens shown on either side. The default is 10 or, `with` another item, all.
    pub window: Option<u32>,
    /// Their order.
    pub order: LineOrder,
    /// A seed, to draw the lines at random before they are put in order.
    pub sample: Option<u64>,
}

impl Default for ConcordanceQuery {
    fn default() -> Self {
        Self {
            count: 20,
            skip: 0,
            with: None,
            window: None,
            order: LineOrder::Corpus,
            sample: None,
        }
    }
}

/// Some of an item's lines.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Concordance {
    /// How many there are in all.
    pub total: u64,
    /// Those that were asked for.
    pub lines: Vec<Line>,
}

/// One occurrence: a unit, and which of its matches.
#[derive(Debug, Clone, Copy)]
struct Pick {
    unit: UnitId,
    nth: u32,
}

/// The lines of `item`, which may be any [`Item`].
pub fn concordance(text: &Subcorpus, item: &str, query: &ConcordanceQuery) -> Result<Concordance> {
    let index = text.model().index("a concordance")?;
    if query.sample.is_some() && query.skip > 0 {
        return Err(Error::Invalid("a sample has no later pages. Drop `skip` or `sample`".into()));
    }
    let node = text.item(item)?;
    let other = query.with.as_ref().map(|other| text.item(other)).transpose()?;
    let is_start = other.is_none() && query.sample.is_none() && query.order == LineOrder::Corpus;
    let (units, total) = if is_start && text.is_whole() && node.word().is_some() {
        // A word's count is stored, so only the units that are shown need be read.
        (
            first_units(text, index, &node, query.skip.saturating_add(query.count))?,
            text.count(&node)?.tokens as usize,
        )
    } else {
        let units = find_units(text, index, &node, other.as_ref())?;
        let total = units.iter().map(|&(_, lines)| lines as usize).sum();
        (units, total)
    };
    if total == 0 {
        for query in [item].into_iter().chain(query.with.as_deref()) {
            if text.look_up(query)?.2.tokens == 0 {
                return Err(text.absent(query).into());
            }
        }
    }
    let all = units.iter().flat_map(|&(unit, lines)| (0..lines).map(move |nth| Pick { unit, nth }));
    let end = query.skip.saturating_add(query.count).min(total);
    let mut picks: Vec<_> = match query.sample {
        Some(seed) => {
            let mut drawn = fastrand::Rng::with_seed(seed).choose_multiple(all.enumerate(), end);
            drawn.sort_unstable_by_key(|&(number, _)| number);
            drawn.into_iter().map(|(_, pick)| pick).collect()
        }
        None if query.order == LineOrder::Corpus => all.take(end).collect(),
        None => all.collect(),
    };
    if query.order != LineOrder::Corpus {
        picks = first_by_context(text, index, &node, &picks, query.order, end)?;
    }
    let picks = picks.get(query.skip..).unwrap_or_default();
    let window = query.window.unwrap_or(if other.is_some() { u32::MAX } else { 10 }) as usize;
    let lines = line::read(text.model(), index, picks, &node, other.as_ref(), window)?;
    Ok(Concordance { total: total as u64, lines })
}

/// The units that give lines, in the corpus's order, and how many each gives.
fn find_units(
    text: &Subcorpus,
    index: Index,
    node: &Item,
    other: Option<&Item>,
) -> Result<Vec<(UnitId, u32)>> {
    let visit = |(units, of_other): &mut (Vec<_>, Vec<Range<usize>>), hit: Hit| match other {
        None => units.push((hit.unit, hit.matches.len() as u32)),
        Some(other) => {
            other.find(hit.tokens, of_other);
            units.extend((other == node || meet(hit.matches, of_other)).then_some((hit.unit, 1)));
        }
    };
    let parts =
        text.gather(&Vec::from_iter([node].into_iter().chain(other)), Default::default, visit)?;
    let mut units: Vec<_> = parts.into_iter().flat_map(|(units, _)| units).collect();
    units.sort_by_key(|&(unit, _)| unit);
    index.sort_as_corpus(&mut units, |&(unit, _)| unit)?;
    Ok(units)
}

/// The same for a word, but only enough of them to give `count` lines.
fn first_units(
    text: &Subcorpus,
    index: Index,
    word: &Item,
    count: usize,
) -> Result<Vec<(UnitId, u32)>> {
    let mut units = text.units_with_words(word)?;
    index.sort_as_corpus(&mut units, |&unit| unit)?;
    let (reader, mut tokens, mut matches) = (index.reader(), Vec::new(), Vec::new());
    let with_lines = |unit| {
        reader.tokens(unit, &mut tokens)?;
        word.find(&tokens, &mut matches);
        Ok((unit, matches.len() as u32))
    };
    units.into_iter().take(count).map(with_lines).collect()
}

/// The first `count` of `picks` by the words on one side, in byte order. Ties keep their order.
fn first_by_context(
    text: &Subcorpus,
    index: Index,
    node: &Item,
    picks: &[Pick],
    order: LineOrder,
    count: usize,
) -> Result<Vec<Pick>> {
    /// Stands for the edge of a unit, which comes before any word.
    const EDGE: u32 = u32::MAX;
    let (reader, mut tokens, mut matches) = (index.reader(), Vec::new(), Vec::new());
    let mut contexts = Vec::with_capacity(picks.len());
    for of_unit in picks.chunk_by(|a, b| a.unit == b.unit) {
        reader.tokens(of_unit[0].unit, &mut tokens)?;
        node.find(&tokens, &mut matches);
        for place in of_unit.iter().map(|pick| &matches[pick.nth as usize]) {
            let words: [u32; SORTED_TOKENS] = std::array::from_fn(|step| {
                let at = if order == LineOrder::Left {
                    place.start.wrapping_sub(step + 1)
                } else {
                    place.end + step
                };
                tokens.get(at).copied().unwrap_or(EDGE)
            });
            contexts.push((words, contexts.len()));
        }
    }
    let mut ranks: HashMap<u32, u32> = HashMap::new();
    contexts.iter().flat_map(|(words, _)| words).for_each(|&word| _ = ranks.insert(word, 0));
    let keyed = ranks
        .keys()
        .filter(|&&word| word != EDGE)
        .map(|&word| Ok((text.key(WordId::new(word))?, word)));
    let mut keyed: Vec<_> = keyed.collect::<Result<_>>()?;
    keyed.sort_unstable();
    ranks.extend(keyed.into_iter().map(|(_, word)| word).zip(1..));
    contexts.iter_mut().for_each(|(words, _)| *words = words.map(|word| ranks[&word]));
    keep_best(&mut contexts, count, Ord::cmp);
    Ok(contexts.into_iter().map(|(_, number)| picks[number]).collect())
}
