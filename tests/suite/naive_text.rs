//! Items and spans by their definitions, over paragraphs of words with spaces between.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use lexassoc::{Corpus, Model, Monitor, Options};
use proptest::prelude::*;

use crate::support::{Sandbox, with};

/// A model with an index, in which every word and pair is known.
pub fn indexed(sandbox: &Sandbox, paragraphs: &[String]) -> Model {
    let options = with(Options::default(), |options| {
        (options.index, options.force) = (true, true);
        (options.thresholds.min_count, options.thresholds.min_pair_count) = (1, 1);
    });
    let corpus = Corpus::paragraphs(paragraphs.to_vec());
    lexassoc::build(corpus, &sandbox.path("indexed"), &options, &Monitor::default()).unwrap();
    Model::open(sandbox.path("indexed")).unwrap()
}

/// Items of every shape, over the words of `random_paragraphs`.
pub fn items() -> impl Strategy<Value = String> {
    let word = (1..4u32, prop::bool::weighted(0.2))
        .prop_map(|(n, star)| format!("w{n}{}", if star { "*" } else { "" }));
    let phrase = prop::collection::vec(word, 1..3).prop_map(|words| words.join(" "));
    prop::collection::vec(phrase, 1..3).prop_map(|phrases| phrases.join("|"))
}

/// From each place, the longest alternative that fits there.
pub fn occurrences(item: &str, tokens: &[&str]) -> Vec<Range<usize>> {
    let fits = |start: usize, phrase: &str| {
        let slots: Vec<_> = phrase.split(' ').collect();
        let is_match = |(slot, token): (&&str, &&str)| {
            slot.strip_suffix('*').map_or(slot == token, |prefix| token.starts_with(prefix))
        };
        let here = tokens.get(start..start + slots.len())?;
        slots.iter().zip(here).all(is_match).then_some(start + slots.len())
    };
    let longest = |start| {
        item.split('|').filter_map(|phrase| fits(start, phrase)).max().map(|end| start..end)
    };
    (0..tokens.len()).filter_map(longest).collect()
}

/// The occurrences among `ours` that share no token with any of `theirs`.
pub fn apart(ours: &[Range<usize>], theirs: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_apart = |a: &&Range<usize>| theirs.iter().all(|b| a.end <= b.start || b.end <= a.start);
    ours.iter().filter(is_apart).cloned().collect()
}

pub fn meet(a: &str, b: &str, tokens: &[&str]) -> bool {
    let (a, b) = (occurrences(a, tokens), occurrences(b, tokens));
    !a.is_empty() && !b.is_empty() && apart(&a, &b).len() + apart(&b, &a).len() > 0
}

pub fn split(paragraphs: &[String]) -> Vec<Vec<&str>> {
    paragraphs.iter().map(|paragraph| paragraph.split(' ').collect()).collect()
}

/// What lies around a node.
#[derive(Debug, Default)]
pub struct Around<'a> {
    pub nodes: usize,
    /// The tokens outside the node.
    pub others: usize,
    pub words: BTreeMap<&'a str, Near>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Near {
    pub count: u64,
    pub left: u64,
    pub right: u64,
    pub positions: BTreeMap<isize, u64>,
}

pub fn around<'a>(
    text: &[Vec<&'a str>],
    item: &str,
    [left, right]: [isize; 2],
    overlaps: bool,
) -> Around<'a> {
    let mut around = Around::default();
    for tokens in text {
        let nodes = occurrences(item, tokens);
        let inside: BTreeSet<_> = nodes.iter().cloned().flatten().collect();
        around.nodes += nodes.len();
        around.others += tokens.len() - inside.len();
        for (at, word) in
            tokens.iter().enumerate().filter(|(at, _)| overlaps || !inside.contains(at))
        {
            let offset =
                |node: &Range<usize>| at as isize - at.clamp(node.start, node.end - 1) as isize;
            let offsets: Vec<_> = nodes
                .iter()
                .map(offset)
                .filter(|&o| o != 0 && (-left..=right).contains(&o))
                .collect();
            let tally = |side: fn(&&isize) -> bool| {
                offsets.iter().filter(side).take(if overlaps { usize::MAX } else { 1 }).count()
                    as u64
            };
            if !offsets.is_empty() {
                let near = around.words.entry(word).or_default();
                near.count += tally(|_| true);
                near.left += tally(|&&offset| offset < 0);
                near.right += tally(|&&offset| offset > 0);
                offsets.iter().for_each(|&offset| *near.positions.entry(offset).or_default() += 1);
            }
        }
    }
    around
}
