//! How well a model agrees with people's judgements of word pairs.

use lexassoc_model::{Measure, Model, Resolver};
use schemars::JsonSchema;
use serde::Serialize;

use crate::files::{PairKind, PairLayout, TextFile, number, parse_lines};
use crate::{Result, stats};

/// Two words and how related people find them.
#[derive(Debug, Clone, PartialEq)]
pub struct RatedPair {
    /// The words.
    pub words: [String; 2],
    /// Higher is more related.
    pub rating: f64,
}

/// The agreement of a model with rated pairs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Evaluation {
    /// Over all pairs, those with an unknown word scoring 0; null if all score the same.
    pub spearman: Option<f64>,
    /// The same over the known pairs alone.
    pub spearman_known: Option<f64>,
    /// The number of pairs.
    pub pairs: usize,
    /// The pairs whose words are both known.
    pub known: usize,
    /// Their share.
    pub coverage: f64,
}

/// Reads lines of two words and a rating.
pub fn read_rated_pairs(file: &TextFile) -> Result<Vec<RatedPair>> {
    let text = file.read()?;
    let empty =
        || file.error(None, "it has no pairs. Each line should hold two words and a number");
    let layout = PairLayout::detect(PairKind::Words, 1, &text).ok_or_else(empty)?;
    let rating = layout.rating_field(&text);
    let parse = |line: &str| {
        let (words, others) =
            layout.fields(line).filter(|(words, _)| words.iter().all(|word| !word.is_empty()))?;
        Some(RatedPair { words: words.map(String::from), rating: number(others.get(rating)?)? })
    };
    let lines = (1..).zip(text.lines()).filter(|&(number, line)| layout.is_data(number, line));
    let pairs = match layout.has_header() {
        true => lines.map(|(number, line)| parse(line).ok_or(number)).collect(),
        false => parse_lines(lines, parse),
    };
    let expected =
        "expected two words and a number, with tabs, commas or spaces between them. Fix the line";
    Some(pairs.map_err(|line| file.error(Some(line), expected))?)
        .filter(|pairs| !pairs.is_empty())
        .ok_or_else(empty)
}

/// Correlates `measure` with the ratings.
pub fn evaluate(model: &Model, rated: &[RatedPair], measure: &Measure) -> Result<Evaluation> {
    let queries: Vec<_> =
        rated.iter().map(|pair| pair.words.each_ref().map(String::as_str)).collect();
    let pairs = Resolver::new(model).pairs(&queries)?;
    let (mut all, mut known) = ((Vec::new(), Vec::new()), (Vec::new(), Vec::new()));
    for (pair, rated) in pairs.iter().zip(rated) {
        let is_known = pair.terms.iter().all(|term| term.known().is_some());
        // Known words have no score only if they never meet, which ranks last.
        let scores =
            (if is_known { pair.score(measure).unwrap_or(f64::MIN) } else { 0.0 }, rated.rating);
        all.extend([scores]);
        known.extend(is_known.then_some(scores));
    }
    Ok(Evaluation {
        spearman: stats::spearman(&all.0, &all.1),
        spearman_known: stats::spearman(&known.0, &known.1),
        pairs: rated.len(),
        known: known.0.len(),
        coverage: known.0.len() as f64 / rated.len().max(1) as f64,
    })
}
