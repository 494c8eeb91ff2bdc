//! How well a model agrees with people's judgements of word pairs.

use lexassoc_model::{Measure, Model, Pair, Resolver};
use schemars::JsonSchema;
use serde::Serialize;

use lexassoc_files::TextFile;
use lexassoc_files::table::{Column, Rows, Table, column_key, positions};

use crate::inputs::{QueryKind, QueryTable};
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
#[non_exhaustive]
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

/// Reads a table of two words and a rating. `columns` may give the three, or the first two, by name
/// or by number from 1.
pub fn read_rated_pairs(file: &TextFile, columns: &[String]) -> Result<Vec<RatedPair>> {
    if ![0, 2, 3].contains(&columns.len()) {
        let problem = "`columns` must give the two words' columns, and perhaps the rating's";
        return Err(crate::Error::Invalid(problem.into()));
    }
    let (of_words, of_rating) = columns.split_at(columns.len().min(2));
    let pairs = QueryTable::open(file, QueryKind::WordPair, of_words)?;
    let (words, mut table) = ([pairs.columns()[0], pairs.columns()[1]], pairs.into_table());
    let rows = table.all_rows()?;
    if rows.is_empty() {
        return Err(file
            .error(None, "it has no pairs. Each line should hold two words and a number")
            .into());
    }
    let rating = match (of_rating, positions(of_rating).as_deref()) {
        (_, Some(&[column])) => column,
        ([name], _) => table.require(&Column::required(&[name]), "Check the name")?,
        _ => rating_column(&table, &rows, words)?,
    };
    let ratings = table.numbers(&rows, rating);
    let ratings = ratings.map_err(|error| table.misplaced_header().unwrap_or(error))?;
    let rated = rows.iter().zip(ratings).map(|(row, rating)| match words.map(|at| row.value(at)) {
        ["", _] | [_, ""] => Err(table
            .error(row.line, "expected two words and a number. Fix or remove the row")
            .into()),
        words => Ok(RatedPair { words: words.map(String::from), rating }),
    });
    rated.collect()
}

/// Of the columns that hold numbers: the one that is named like ratings, or else the first after
/// the words.
fn rating_column(table: &Table, rows: &Rows, words: [usize; 2]) -> Result<usize> {
    const NAMES: [&str; 8] =
        ["rating", "score", "human", "gold", "mean", "sim", "related", "strength"];
    let after = words[0].max(words[1]) + 1;
    let has_number = |&column: &usize| {
        !words.contains(&column)
            && rows.iter().any(|row| {
                row.value(column).trim_start_matches(['-', '−', '.']).starts_with(char::is_numeric)
            })
    };
    let Some(header) = table.header() else {
        return Ok((after..rows.get(0).width()).find(has_number).unwrap_or(after));
    };
    let rank = |&column: &usize| {
        let key = column_key(&header[column]);
        (
            !NAMES.contains(&&*key),
            NAMES.iter().position(|name| key.contains(name)).unwrap_or(NAMES.len()),
        )
    };
    let is_named = |column: &usize| rank(column).1 < NAMES.len();
    let candidates = (after..header.len()).chain((0..after).filter(is_named)).filter(has_number);
    let remedy = "Give the words' columns and the rating's with `columns`";
    Ok(candidates
        .min_by_key(rank)
        .ok_or_else(|| table.lacks("no column holds numbers to rate by", remedy))?)
}

/// Correlates `measure` with the ratings.
pub fn evaluate(model: &Model, rated: &[RatedPair], measure: &Measure) -> Result<Evaluation> {
    let queries: Vec<_> =
        rated.iter().map(|pair| pair.words.each_ref().map(String::as_str)).collect();
    let pairs = Resolver::new(model).pairs_for(&queries, &[*measure])?;
    let is_known = |pair: &Pair| pair.terms.iter().all(|term| term.is_known());
    // Known words have no score only if they never meet, which ranks last. A phrase has no vector.
    let is_known =
        |pair: &Pair| is_known(pair) && (pair.cosine.is_some() || !measure.kind().needs_vectors());
    let score = |pair| if is_known(pair) { pair.score(measure).unwrap_or(f64::MIN) } else { 0.0 };
    let spearman = |only_known: bool| {
        let kept = pairs.iter().zip(rated).filter(|(pair, _)| !only_known || is_known(pair));
        let (scores, ratings): (Vec<_>, Vec<_>) =
            kept.map(|(pair, rated)| (score(pair), rated.rating)).unzip();
        stats::spearman(&scores, &ratings)
    };
    let known = pairs.iter().filter(|pair| is_known(pair)).count();
    Ok(Evaluation {
        spearman: spearman(false),
        spearman_known: spearman(true),
        pairs: rated.len(),
        known,
        coverage: known as f64 / rated.len().max(1) as f64,
    })
}
