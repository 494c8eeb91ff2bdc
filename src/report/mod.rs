//! One self-contained HTML page about a model. It has no script and loads nothing.

mod charts;
mod graph;
mod heat_map;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use htmlize::escape_text as escape;
use indicatif::HumanCount;
use lexassoc_model::format::pnpmi::dequantise;
use lexassoc_model::{Model, WordId};
use rayon::prelude::*;

use crate::{Error, Result, TextScorer};
use lexassoc_files::Saved;

/// More would make the graph unreadable.
const MAX_CUES: usize = 12;
/// Among rare words, thousands of pairs tie at 1 because they share one name or phrase.
const COMMON_WORDS: u32 = 5000;
const LISTED_PAIRS: usize = 30;
const BINS: usize = 40;

/// What a report shows besides the model's own figures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The words whose neighbours are drawn. The default is some of the model's own choice.
    pub words: Vec<String>,
    /// Heat maps: each a title, and the two texts whose cohesion it explains.
    pub comparisons: Vec<(String, [String; 2])>,
    /// The files that those came from, which the page may not replace.
    pub inputs: Vec<PathBuf>,
}

/// Writes the page to `path`.
pub fn write(scorer: &mut TextScorer, options: &ReportOptions, path: &Path) -> Result<()> {
    let mut file = Saved::create(path, &[&scorer.model().files()[..], &options.inputs].concat())?;
    file.put(page(scorer, options)?.as_bytes())?;
    Ok(file.finish()?)
}

/// The page.
pub fn page(scorer: &mut TextScorer, options: &ReportOptions) -> Result<String> {
    if options.words.len() > MAX_CUES {
        return Err(Error::Invalid(format!(
            "a report can draw the neighbours of at most {MAX_CUES} words"
        )));
    }
    let model = scorer.model();
    let name = escape(model.path().file_name().unwrap_or_default().to_string_lossy());
    let strongest = strongest_pairs(model)?;
    let cues = if options.words.is_empty() { default_cues(scorer)? } else { options.words.clone() };

    let mut comparisons = String::new();
    for (title, texts) in &options.comparisons {
        let _ = write!(
            comparisons,
            "<section><h2>{}</h2>{}</section>",
            escape(title),
            heat_map::draw(scorer, texts)?
        );
    }
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        name = name,
        figures = figures(model),
        unit = model.manifest().context,
        frequencies = charts::rank_frequency(model)?,
        histogram = charts::histogram(&histogram(model)?),
        common = HumanCount(model.totals().words.min(COMMON_WORDS).into()),
        pairs = strongest,
        graph = graph::draw(model, &cues)?,
        comparisons = comparisons,
    ))
}

fn figures(model: &Model) -> String {
    let (totals, thresholds) = (model.totals(), &model.manifest().thresholds);
    let figures = [
        ("paragraphs", Some(totals.paragraphs)),
        ("tokens", Some(totals.tokens)),
        (&format!("words seen {}+ times", thresholds.min_count), Some(totals.words.into())),
        ("positive pairs", Some(totals.positive_pairs)),
        ("pairs counted", totals.counted_pairs),
    ];
    let tile = |(name, count): (&str, Option<u64>)| {
        Some(format!("<div><b>{}</b>{name}</div>", HumanCount(count?)))
    };
    figures.into_iter().filter_map(tile).collect()
}

fn histogram(model: &Model) -> Result<[u64; BINS]> {
    let add_row = |mut bins: [u64; BINS], row: u32| {
        model
            .pnpmi_row(row)?
            .for_each(0..row, |_, value| bins[(usize::from(value) * BINS) >> u16::BITS] += 1);
        Ok(bins)
    };
    let rows = (0..model.totals().words).into_par_iter().try_fold(|| [0; BINS], add_row);
    rows.try_reduce(|| [0; BINS], |a, b| Ok(std::array::from_fn(|bin| a[bin] + b[bin])))
}

fn strongest_pairs(model: &Model) -> Result<String> {
    let mut best = Vec::new();
    for row in 0..model.totals().words.min(COMMON_WORDS) {
        model.pnpmi_row(row)?.for_each(0..row, |column, value| {
            if best.len() < LISTED_PAIRS
                || best.last().is_some_and(|&(weakest, _, _)| value > weakest)
            {
                best.insert(
                    best.partition_point(|&(other, _, _)| other >= value),
                    (value, WordId::new(column), WordId::new(row)),
                );
                best.truncate(LISTED_PAIRS);
            }
        });
    }
    let item = |(value, a, b): (u16, WordId, WordId)| {
        let (a, b) = (escape(model.word(a)?), escape(model.word(b)?));
        Ok(format!("<li><span>{a} – {b}</span><span>{:.3}</span></li>", dequantise(value)))
    };
    best.into_iter().map(item).collect()
}

/// A few content words, from very common to middling.
fn default_cues(scorer: &mut TextScorer) -> Result<Vec<String>> {
    let (model, mut cues) = (scorer.model(), Vec::new());
    for id in model.known_ids().take(2000) {
        let word = model.word(id)?;
        if word.chars().all(char::is_alphabetic) && scorer.bag(word)?.tokens > 0 {
            cues.push(word.to_owned());
        }
    }
    Ok(cues.iter().rev().step_by(cues.len().div_ceil(5).max(1)).cloned().collect())
}
