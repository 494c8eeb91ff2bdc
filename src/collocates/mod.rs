//! The words that stand near a node, counted from an index when they are asked for.

mod measures;
mod spans;

use lexassoc_build::windows::MAX_WINDOW;
use lexassoc_model::index::{Hit, Tally};
use lexassoc_model::{Item, StopChoice, Subcorpus, WordId, keep_best};
use measures::Evidence;
pub use measures::SpanMeasure;
use schemars::JsonSchema;
use serde::Serialize;
pub use spans::Convention;
use spans::Spans;

use crate::contrast::{Confidence, Share};
use crate::{Error, Result};

/// Which collocates to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollocateQuery {
    /// How many.
    pub k: usize,
    /// The tokens before the node that count. No span crosses the edge of a context unit.
    pub left: u32,
    /// The same after it.
    pub right: u32,
    /// How spans that overlap are counted.
    pub convention: Convention,
    /// What to rank by.
    pub measure: SpanMeasure,
    /// The least count in the spans. The default is the model's minimum pair count.
    pub min_pair_count: Option<u64>,
    /// Stop words are usually left out. They take up their places in a span either way.
    pub stop_words: StopChoice,
}

impl Default for CollocateQuery {
    fn default() -> Self {
        let (convention, measure, stop_words) = Default::default();
        Self { k: 20, left: 5, right: 5, convention, measure, min_pair_count: None, stop_words }
    }
}

/// A known word in a node's spans.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Collocate {
    /// The word.
    pub word: String,
    /// Its score.
    pub score: f64,
    /// Its tokens in the spans.
    pub count: u64,
    /// Those in the spans before the node.
    pub left: u64,
    /// Those in the spans after it. A token between two nodes may be in both.
    pub right: u64,
    /// Its tokens in all the text.
    pub frequency: u64,
    /// The measure of the score.
    pub measure: SpanMeasure,
    /// How spans that overlap were counted.
    pub convention: Convention,
    /// How often it stands at each offset from the node: −1 is just before, and 1 just after.
    #[serde(serialize_with = "by_offset")]
    #[schemars(with = "std::collections::BTreeMap<String, u64>")]
    pub positions: Vec<(isize, u64)>,
}

fn by_offset<S: serde::Serializer>(counts: &[(isize, u64)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(counts.iter().map(|(offset, count)| (offset.to_string(), count)))
}

/// What lies in all of a node's spans.
#[derive(Default)]
struct Surroundings {
    words: Tally<u64>,
    span_tokens: u64,
    nodes: u64,
    node_tokens: u64,
}

/// The best collocates of `node`, which may be any [`Item`]. Ties go to the higher count.
pub fn collocates(text: &Subcorpus, node: &str, query: &CollocateQuery) -> Result<Vec<Collocate>> {
    let model = text.model();
    model.index("a list of collocates")?;
    if !(1..=MAX_WINDOW).contains(&query.left.max(query.right)) {
        let problem = format!("`left` and `right` may be from 0 to {MAX_WINDOW}, and not both 0");
        return Err(Error::Invalid(problem));
    }
    let (item, stop_words) = (text.item(node)?, query.stop_words.list(model, true)?);
    let spans = Spans {
        left: query.left as usize,
        right: query.right as usize,
        convention: query.convention,
    };
    let around = surroundings(text, &item, spans)?;
    if around.nodes == 0 {
        return Err(text.absent(node).into());
    }
    let floor = query.min_pair_count.unwrap_or(model.manifest().thresholds.min_pair_count);
    let (confidence, mut ranked) = (Confidence::among(around.words.iter().count()), Vec::new());
    for (id, count) in around.words.iter().filter(|&(_, count)| count >= floor) {
        let (word, all) = (WordId::new(id), text.count_word(WordId::new(id))?);
        if !text.term_of_word(word, all.paragraphs)?.is_known()
            || stop_words
                .map_or(Ok(false), |list| model.word(word).map(|word| list.contains(word)))?
        {
            continue;
        }
        let evidence = Evidence {
            in_spans: Share { count, size: around.span_tokens },
            in_all: Share {
                count: all.tokens,
                size: text.size().tokens.saturating_sub(around.node_tokens),
            },
            node_frequency: around.nodes,
        };
        ranked.push(Ranked {
            word,
            key: text.key(word)?,
            score: query.measure.score(evidence, confidence),
            evidence,
        });
    }
    keep_best(&mut ranked, query.k, |a, b| {
        let count = |ranked: &Ranked| ranked.evidence.in_spans.count;
        b.score.total_cmp(&a.score).then_with(|| count(b).cmp(&count(a)).then(a.key.cmp(b.key)))
    });
    let placed = placements(text, &item, spans, &ranked)?;
    let describe = |(Ranked { word, score, evidence, .. }, placed): (Ranked, Placement)| {
        let positions = (-(spans.left as isize)..).zip(placed.by_offset);
        Ok(Collocate {
            word: model.word(word)?.into(),
            score,
            count: evidence.in_spans.count,
            left: placed.left,
            right: placed.right,
            frequency: evidence.in_all.count,
            measure: query.measure,
            convention: query.convention,
            positions: positions.filter(|&(offset, _)| offset != 0).collect(),
        })
    };
    ranked.into_iter().zip(placed).map(describe).collect()
}

struct Ranked<'a> {
    word: WordId,
    key: &'a [u8],
    score: f64,
    evidence: Evidence,
}

fn surroundings(text: &Subcorpus, item: &Item, spans: Spans) -> Result<Surroundings> {
    let parts = text.gather(&[item], Surroundings::default, |around, hit| {
        around.nodes += hit.matches.len() as u64;
        around.node_tokens += spans::covered(hit.matches) as u64;
        spans.for_each(hit.matches, hit.tokens.len(), |stretch| {
            around.span_tokens += stretch.len() as u64;
            hit.tokens[stretch].iter().for_each(|&word| *around.words.of(word) += 1);
        });
    })?;
    let sum = |field: fn(&Surroundings) -> u64| parts.iter().map(field).sum();
    Ok(Surroundings {
        span_tokens: sum(|part| part.span_tokens),
        nodes: sum(|part| part.nodes),
        node_tokens: sum(|part| part.node_tokens),
        words: Tally::sum(parts.into_iter().map(|part| part.words), |sum, count| *sum += count),
    })
}

/// Where a word stands to the node.
#[derive(Clone)]
struct Placement {
    left: u64,
    right: u64,
    /// From the leftmost offset.
    by_offset: Vec<u64>,
}

/// A second pass, since a table of positions for every word would be far larger than the cache.
fn placements(
    text: &Subcorpus,
    item: &Item,
    spans: Spans,
    words: &[Ranked],
) -> Result<Vec<Placement>> {
    let mut numbers = Tally::<u32>::default();
    (1..).zip(words).for_each(|(number, ranked)| *numbers.of(ranked.word.index()) = number);
    let by_offset = vec![0; spans.left + 1 + spans.right];
    let start = || vec![Placement { left: 0, right: 0, by_offset: by_offset.clone() }; words.len()];
    let place = |placed: &mut Vec<Placement>, hit: Hit| {
        let longest = hit.matches.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
        let mut count = |at: usize, number: u32| {
            let (word, mut left, mut right) = (&mut placed[number as usize - 1], 0, 0);
            spans.offsets(hit.matches, longest, at, |offset| {
                word.by_offset[spans.left.wrapping_add_signed(offset)] += 1;
                if offset < 0 { left += 1 } else { right += 1 }
            });
            let most = if spans.convention == Convention::Surface { 1 } else { u64::MAX };
            word.left += most.min(left);
            word.right += most.min(right);
        };
        let mut visit = |stretch: std::ops::Range<usize>| {
            let numbered = stretch.map(|at| (at, numbers.get(hit.tokens[at])));
            numbered.filter(|&(_, number)| number > 0).for_each(|(at, number)| count(at, number));
        };
        match spans.convention {
            Convention::Surface => spans.for_each(hit.matches, hit.tokens.len(), visit),
            // `offsets` finds all the nodes near a token, so each is looked at once.
            Convention::Overlaps => visit(0..hit.tokens.len()),
        }
    };
    let mut sums = start();
    for part in text.gather(&[item], start, place)? {
        for (sum, word) in sums.iter_mut().zip(part) {
            sum.left += word.left;
            sum.right += word.right;
            sum.by_offset.iter_mut().zip(word.by_offset).for_each(|(sum, count)| *sum += count);
        }
    }
    Ok(sums)
}
