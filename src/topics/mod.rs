//! Topic coherence, from a model's stored counts or from one pass over a corpus.
//!
//! ```
//! use lexassoc::topics::{self, Preset, TopicOptions};
//! use lexassoc::{Corpus, Monitor, Options};
//!
//! let corpus = Corpus::paragraphs(["a x a b", "c d", "c d"]);
//! let settings = TopicOptions { window: Some(3), ..TopicOptions::default() };
//! let topics = [vec!["a".to_owned(), "b".to_owned()]];
//! let (scores, _) = topics::from_corpus(corpus, &Options::default(), &topics, &settings, &Monitor::default())?;
//! assert!((scores[0].score.unwrap() - 0.5).abs() < 1e-12);
//! # Ok::<(), lexassoc::Error>(())
//! ```

mod entries;
mod lines;
mod literal;
mod measures;
mod options;
mod read;
mod sources;
mod tables;
mod wanted;
mod windows;

pub use entries::Topic;
use lexassoc_build::{Corpus, Monitor, Options};
use lexassoc_corpus::Findings;
use lexassoc_model::PairCounts;
use lexassoc_model::text::Tokeniser;
use lexassoc_model::{Context, Model, Term, WordId};
pub use options::{MAX_TOP, Preset, TopicMeasure, TopicOptions};
pub use read::{TopicFile, read_topics};
use schemars::JsonSchema;
use serde::Serialize;
use wanted::{Entry, Wanted};
use windows::{Counter, Counts};

use crate::{Error, Result};

/// The coherence of one topic.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TopicScore {
    /// Its top entries, as given.
    pub topic: Vec<String>,
    /// Null if fewer than two entries can be used.
    pub score: Option<f64>,
    /// The entries that the counts lack, and that are left out.
    pub unknown: Vec<String>,
    /// The entries that repeat an earlier word, and are left out.
    pub repeated: Vec<String>,
    /// The measure.
    pub measure: TopicMeasure,
    /// What was counted, such as "paragraph" or "window of 10 tokens".
    pub unit: String,
}

/// Scores topics from a model's counts or, given a window, from its index. With an index, an entry
/// may be several words.
pub fn from_model(
    model: &Model,
    topics: &[Vec<String>],
    options: &TopicOptions,
) -> Result<Vec<TopicScore>> {
    options.check()?;
    if options.window.is_some() {
        model.index("`window`")?;
        let count = |counter: &Counter| Ok((sources::count_index(model, counter)?, ()));
        return Ok(from_windows(
            model.tokeniser(),
            model.manifest().context,
            topics,
            options,
            count,
        )?
        .0);
    }
    if options.measure != TopicMeasure::Pnpmi {
        model.require_counts(options.measure)?;
    }
    let unit = model.manifest().context.to_string();
    // The ids after the known words' are those of phrases.
    let (known, phrases) = (model.totals().words, std::cell::RefCell::new(Vec::new()));
    let find = |entry: &str| match model.term(entry)? {
        term if options.preset == Preset::Exact && model.may_be_item(entry, term) => {
            let (Term::KnownItem, item, _) = model.whole().look_up(entry)? else { return Ok(None) };
            let mut phrases = phrases.borrow_mut();
            let number =
                phrases.iter().position(|(other, _)| *other == item).unwrap_or(phrases.len());
            if number == phrases.len() {
                phrases.push((item, entry.to_owned()));
            }
            Ok(Some(known + number as u32))
        }
        term => Ok(term.known().map(WordId::index)),
    };
    let pair_of_text = |a: u32, b: u32| {
        let name = |id: u32| match id.checked_sub(known) {
            Some(number) => Ok(phrases.borrow()[number as usize].1.clone()),
            None => model.word(WordId::new(id)).map(String::from),
        };
        model.pair(&name(a)?, &name(b)?)
    };
    let options = &options.for_topics(topics, find)?;
    let score = |topic: &Vec<String>| {
        let (mut scored, ids) = options.select(topic, &unit, find)?;
        scored.score = match options.measure {
            TopicMeasure::Pnpmi => {
                measures::mean_over_pairs(&ids, |a, b| match a.max(b) < known {
                    true => Ok(model.pnpmi_of_ids(WordId::new(a), WordId::new(b))?),
                    false => Ok(pair_of_text(a, b)?.pnpmi),
                })?
            }
            _ => {
                measures::score(options, &ids, |a, b| {
                    match a.max(b) < known {
            true => Ok(model.pair_counts(WordId::new(a), WordId::new(b))?),
            false => pair_of_text(a, b)?.counts.ok_or_else(|| Error::Invalid("a word of a topic cannot be counted beside its phrases. Give a `window`".into())),
        }
                })?
            }
        };
        Ok(scored)
    };
    topics.iter().map(score).collect()
}

/// Scores topics in one parallel pass over a corpus, which is read as a build with `reading` would
/// read it. Each context unit is a text.
pub fn from_corpus(
    corpus: Corpus,
    reading: &Options,
    topics: &[Vec<String>],
    options: &TopicOptions,
    monitor: &Monitor,
) -> Result<(Vec<TopicScore>, Findings)> {
    options.check()?;
    let count = |counter: &Counter| sources::count_corpus(corpus, reading, counter, monitor);
    from_windows(
        &Tokeniser::new(reading.tokeniser.clone()),
        reading.context,
        topics,
        options,
        count,
    )
}

/// Scores topics from what `count` makes of a fresh counter.
fn from_windows<T>(
    tokeniser: &Tokeniser,
    context: Context,
    topics: &[Vec<String>],
    options: &TopicOptions,
    count: impl FnOnce(&Counter) -> Result<(Counts, T)>,
) -> Result<(Vec<TopicScore>, T)> {
    let window = match options.measure {
        TopicMeasure::UMass => None,
        TopicMeasure::CV => options.window.or(Some(110)),
        _ => options.window.or(Some(10)),
    };
    // gensim knows no phrases.
    let most = if options.preset == Preset::Gensim { 1 } else { usize::MAX };
    let keys = |entry: &str| {
        let of_tokens = || {
            tokeniser.words(entry).iter().map(|token| tokeniser.key(token).into_owned()).collect()
        };
        let keys: Entry = tokeniser.key_of_unspaced(entry).map_or_else(of_tokens, |key| vec![key]);
        (1..=most).contains(&keys.len()).then_some(keys)
    };
    let reach = options.for_topics(topics, |_| Ok(None))?.reach();
    let wanted = Wanted::new(
        topics.iter().map(|topic| topic.iter().take(reach).filter_map(|entry| keys(entry))),
    );
    let (counts, report) = count(&Counter::new(&wanted, window, options.preset))?;
    let unit = window.map_or(context.to_string(), |tokens| format!("window of {tokens} tokens"));
    let find = |entry: &str| {
        Ok(keys(entry).and_then(|keys| wanted.entry(&keys)).filter(|&id| counts.word(id) > 0))
    };
    let options = &options.for_topics(topics, find)?;
    let score = |topic: &Vec<String>| {
        let (mut scored, ids) = options.select(topic, &unit, find)?;
        let pair = |a, b| PairCounts {
            both: counts.pair(&wanted, a, b),
            a: counts.word(a),
            b: counts.word(b),
            total: counts.windows,
        };
        scored.score = measures::score(options, &ids, |a, b| Ok(pair(a, b)))?;
        Ok(scored)
    };
    Ok((topics.iter().map(score).collect::<Result<_>>()?, report))
}

impl TopicOptions {
    fn check(&self) -> Result<()> {
        if !(2..=MAX_TOP).contains(&self.top) || self.window.is_some_and(|window| window < 2) {
            return Err(Error::Invalid(format!(
                "top must be from 2 to {MAX_TOP}, and a window at least 2"
            )));
        }
        Ok(())
    }

    /// The options as they apply to these topics. gensim cuts them only if the first is too long.
    fn for_topics(
        &self,
        topics: &[Vec<String>],
        find: impl Fn(&str) -> Result<Option<u32>>,
    ) -> Result<Self> {
        let first = topics.first().map_or(&[][..], |first| first);
        if self.preset != Preset::Gensim || first.len() > self.reach() {
            return Ok(*self);
        }
        let known = first.iter().map(|entry| Ok(usize::from(find(entry)?.is_some())));
        Ok(if known.sum::<Result<usize>>()? > self.top {
            *self
        } else {
            Self { top: MAX_TOP, ..*self }
        })
    }

    /// How many entries may be used. gensim drops unknown words first, and so reaches further.
    fn reach(&self) -> usize {
        const UNKNOWN_ALLOWED: usize = 100;
        self.top + if self.preset == Preset::Gensim { UNKNOWN_ALLOWED } else { 0 }
    }

    /// The ids of the entries to score, and an account of the others.
    fn select(
        &self,
        topic: &[String],
        unit: &str,
        find: impl Fn(&str) -> Result<Option<u32>>,
    ) -> Result<(TopicScore, Vec<u32>)> {
        let (unknown, repeated, mut ids) = <(Vec<_>, Vec<_>, Vec<_>)>::default();
        let mut scored = TopicScore {
            topic: Vec::new(),
            score: None,
            unknown,
            repeated,
            measure: self.measure,
            unit: unit.into(),
        };
        for entry in topic.iter().take(self.reach()) {
            if ids.len() == self.top {
                break;
            }
            scored.topic.push(entry.clone());
            match find(entry)? {
                None => scored.unknown.push(entry.clone()),
                Some(id) if self.preset == Preset::Exact && ids.contains(&id) => {
                    scored.repeated.push(entry.clone())
                }
                Some(id) => ids.push(id),
            }
        }
        Ok((scored, ids))
    }
}

/// Fails with the cause if no topic has a score. A mean of none is no result.
pub fn check_some_scored(scores: &[TopicScore]) -> Result<()> {
    let Some(first) = scores.first().filter(|_| scores.iter().all(|scored| scored.score.is_none()))
    else {
        return Ok(());
    };
    let cause = match first.unknown.first() {
        Some(word) => format!("the counts lack their words, such as {word:?}"),
        None => "each has fewer than two words".into(),
    };
    Err(Error::Invalid(format!(
        "no topic can be scored: {cause}. Check that the topics are words of this corpus, split and \
         cased as they are there"
    )))
}
