//! One self-contained HTML page about a model. It has no script and loads nothing.

mod heat_map;
mod story;

use std::path::{Path, PathBuf};

pub(crate) use heat_map::heat_map;
use indicatif::HumanCount;
use lexassoc_files::Saved;
use lexassoc_model::format::pnpmi::dequantise;
use lexassoc_model::{Model, WordId};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
pub(crate) use story::decision;

use crate::cloze::{Explanation, Story};
use crate::{Result, TextScorer, figures, telling_words};

/// The style sheet of every page.
pub(crate) const STYLE: &str = include_str!("page.css");
/// Among rare words, thousands of pairs tie at 1 because they share one name or phrase.
const COMMON_WORDS: u32 = 5000;
const LISTED_PAIRS: usize = 30;
const BINS: usize = 40;

/// What a report shows besides the model's own figures.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The words whose neighbours are drawn. The default is some of the model's own choice.
    pub words: Vec<String>,
    /// Heat maps: each a title, and the two texts whose cohesion it explains.
    pub comparisons: Vec<(String, [String; 2])>,
    /// A story, and how a system or scorer decided it.
    pub story: Option<(Story, Explanation)>,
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
    let model = scorer.model();
    let name = model.path().file_name().unwrap_or_default().to_string_lossy();
    let cues = if options.words.is_empty() { telling_words(model)? } else { options.words.clone() };
    let graph = figures::graph(&model.whole(), &cues, &model.usual_neighbors(), &|_| None)?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (name) ": a lexassoc model" }
                style { (PreEscaped(STYLE)) (PreEscaped(figures::STYLE)) }
            }
            body {
                h1 { (name) " " small { "a lexassoc model, counted by " (model.manifest().context.to_string()) } }
                section { (totals(model)) }
                div.side-by-side {
                    section { h2 { "Word frequency" } (figures::rank_frequency(model)?.inline()) }
                    section { h2 { "Positive pairs by PNPMI" } (figures::histogram(&histogram(model)?).inline()) }
                }
                section { h2 { "Neighbours " small { "thicker lines are stronger" } } (graph.inline()) }
                @for (title, [a, b]) in &options.comparisons {
                    section { h2 { (title) } (heat_map(scorer, [a, b])?) }
                }
                @if let Some((story, explanation)) = &options.story {
                    section { h2 { "Story " (story.id) } (decision(model, story, explanation)?) }
                }
                section {
                    @let common = HumanCount(model.totals().words.min(COMMON_WORDS).into());
                    h2 { "Strongest pairs " small { "among the " (common.to_string()) " most frequent words" } }
                    ol.pairs { (strongest_pairs(model)?) }
                }
            }
        }
    };
    Ok(page.into_string())
}

/// A model's figures, as a row of tiles.
pub(crate) fn totals(model: &Model) -> Markup {
    let (totals, thresholds) = (model.totals(), &model.manifest().thresholds);
    let figures = [
        ("paragraphs", Some(totals.paragraphs)),
        ("tokens", Some(totals.tokens)),
        (&format!("words in {}+ paragraphs", thresholds.min_count), Some(totals.words.into())),
        ("positive pairs", Some(totals.positive_pairs)),
        ("pairs counted", totals.counted_pairs),
    ];
    html! {
        div.figures {
            @for (name, count) in figures {
                @if let Some(count) = count { div { b { (HumanCount(count).to_string()) } (name) } }
            }
        }
    }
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

fn strongest_pairs(model: &Model) -> Result<Markup> {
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
    Ok(html! {
        @for (value, a, b) in best {
            li {
                span { bdi { (model.word(a)?) } " – " bdi { (model.word(b)?) } }
                span { (format!("{:.3}", dequantise(value))) }
            }
        }
    })
}
