//! From an occurrence to its line.

use std::collections::BTreeMap;
use std::ops::Range;

use lexassoc_model::index::Index;
use lexassoc_model::{Item, Model};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::Pick;
use crate::Result;

/// Lines that one thread reads at once. Fewer are not worth waking it for.
const BATCH: usize = 64;

/// An occurrence in its context. `left`, `match` and `right` together are a stretch of the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Line {
    /// The text before the match.
    pub left: String,
    /// The match.
    #[serde(rename = "match")]
    pub matched: String,
    /// The text after it.
    pub right: String,
    /// Its file, as the build was given it.
    pub source: String,
    /// The line or row on which its paragraph, or that paragraph's record, starts.
    pub line: u64,
    /// For a pair: the whole stretch, with each occurrence of either item between ⟦ and ⟧.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marked: Option<String>,
    /// Its document's fields.
    pub fields: BTreeMap<String, String>,
    /// The bytes of the stretch that are marked, in order and apart.
    #[serde(skip)]
    marks: Vec<Range<usize>>,
}

impl Line {
    /// The stretch in pieces, each with whether it is an occurrence of what was asked for.
    pub fn pieces(&self) -> Vec<(String, bool)> {
        let (text, mut pieces, mut from) =
            ([&*self.left, &self.matched, &self.right].concat(), Vec::new(), 0);
        for mark in &self.marks {
            pieces.extend([
                (text[from..mark.start].into(), false),
                (text[mark.clone()].into(), true),
            ]);
            from = mark.end;
        }
        pieces.push((text[from..].into(), false));
        pieces
    }
}

/// One unit, with the places of its tokens and of what was looked for.
struct Unit {
    text: String,
    places: Vec<Range<usize>>,
    nodes: Vec<Range<usize>>,
    others: Vec<Range<usize>>,
}

pub(super) fn read(
    model: &Model,
    index: Index,
    picks: &[Pick],
    node: &Item,
    other: Option<&Item>,
    window: usize,
) -> Result<Vec<Line>> {
    let of_batch = |picks: &[Pick]| {
        let (mut reader, mut tokens, mut lines) = (index.reader(), Vec::new(), Vec::new());
        for picks in picks.chunk_by(|a, b| a.unit == b.unit) {
            let (text, source) = (
                Vec::from_iter(reader.text(picks[0].unit)?.lines()).join(" "),
                index.source(picks[0].unit)?,
            );
            let places = model.tokeniser().locate(&text);
            let mut unit = Unit { text, places, nodes: Vec::new(), others: Vec::new() };
            reader.tokens(picks[0].unit, &mut tokens)?;
            node.find(&tokens, &mut unit.nodes);
            other.iter().for_each(|other| other.find(&tokens, &mut unit.others));
            lines.extend(picks.iter().map(|pick| {
                Line {
                    source: source.file.into(),
                    line: source.line,
                    fields: source
                        .fields
                        .iter()
                        .map(|(&name, &value)| (name.into(), value.into()))
                        .collect(),
                    ..unit.line(pick.nth as usize, window)
                }
            }));
        }
        Ok(lines)
    };
    let batches: Vec<_> = picks.par_chunks(BATCH).map(of_batch).collect::<Result<_>>()?;
    Ok(batches.concat())
}

impl Unit {
    /// The bytes of some tokens.
    fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        let place = |token: usize| {
            self.places.get(token).cloned().unwrap_or(self.text.len()..self.text.len())
        };
        let start = place(tokens.start).start;
        start..place(tokens.end - 1).end.max(start)
    }

    /// A line without its source.
    fn line(&self, nth: usize, window: usize) -> Line {
        let (node, text) = (&self.nodes[nth], &self.text);
        let matched = self.bytes(node);
        // Punctuation at the unit's edges is shown if no word lies beyond the window.
        let first = node.start.checked_sub(window).filter(|&first| first > 0);
        let start =
            first.map_or(0, |first| self.bytes(&(first..node.end)).start).min(matched.start);
        let last = Some(node.end.saturating_add(window)).filter(|&end| end < self.places.len());
        let end =
            last.map_or(text.len(), |end| self.bytes(&(node.start..end)).end).max(matched.end);

        let is_pair = !self.others.is_empty();
        let marked =
            if is_pair { [&self.nodes[..], &self.others].concat() } else { vec![node.clone()] };
        let mut marks: Vec<_> = marked.iter().map(|tokens| self.bytes(tokens)).collect();
        marks.retain(|mark| start <= mark.start && mark.end <= end);
        marks.sort_unstable_by_key(|mark| mark.start);
        marks.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        let mut line = Line {
            left: text[start..matched.start].into(),
            matched: text[matched.clone()].into(),
            right: text[matched.end..end].into(),
            source: String::new(),
            line: 0,
            marked: None,
            fields: BTreeMap::new(),
            marks: marks.into_iter().map(|mark| mark.start - start..mark.end - start).collect(),
        };
        let mark = |(piece, is_marked): (String, bool)| {
            if is_marked { format!("⟦{piece}⟧") } else { piece }
        };
        line.marked = is_pair.then(|| line.pieces().into_iter().map(mark).collect());
        line
    }
}
