//! Endings taken from other stories. None is taken again before all have been, so that no
//! ending alone gives itself away.

use anyhow::Result;
use fastrand::Rng;
use lexassoc::{Model, TextScorer};

use crate::stories::Story;

/// The endings that a hard swap chooses among. With more, it often finds one that fits.
const CANDIDATES: usize = 100;

/// For each of `chosen`, the ending that `pick` chooses among a few others, or else its own.
fn deal<'a>(
    chosen: &[&'a Story],
    all: &'a [Story],
    count: usize,
    random: &mut Rng,
    mut pick: impl FnMut(&Story, &[usize]) -> Result<usize>,
) -> Result<Vec<String>> {
    let mut seen = hashbrown::HashSet::new();
    let distinct: Vec<_> = (0..all.len()).filter(|&i| seen.insert(all[i].ending())).collect();
    let mut free = distinct.clone();
    let deal_one = |story: &&Story| {
        let is_other = |index: usize| {
            let other = &all[index];
            let is_version =
                other.source == story.source && other.place.0.path == story.place.0.path;
            other.ending() != story.ending() && !is_version
        };
        if !free.iter().any(|&index| is_other(index)) {
            free.clone_from(&distinct);
        }
        // The start of a shuffle.
        let mut drawn = Vec::new();
        while drawn.len() < count && !free.is_empty() {
            let index = free.swap_remove(random.usize(..free.len()));
            drawn.extend(is_other(index).then_some(index));
        }
        if drawn.is_empty() {
            return Ok(story.ending().into());
        }
        let taken = drawn.swap_remove(pick(story, &drawn)?);
        free.append(&mut drawn);
        Ok(all[taken].ending().into())
    };
    chosen.iter().map(deal_one).collect()
}

pub(super) fn random(chosen: &[&Story], all: &[Story], random: &mut Rng) -> Result<Vec<String>> {
    deal(chosen, all, 1, random, |_, _| Ok(0))
}

/// It goes by mean cohesion, since the sum would favour long endings.
pub(super) fn hard(
    chosen: &[&Story],
    all: &[Story],
    model: &Model,
    random: &mut Rng,
) -> Result<Vec<String>> {
    let mut scorer = TextScorer::new(model);
    let endings =
        all.iter().map(|story| scorer.bag(story.ending())).collect::<Result<Vec<_>, _>>()?;
    deal(chosen, all, CANDIDATES, random, |story, candidates| {
        let (context, mut best) = (scorer.bag(&story.context())?, (0, 0.0));
        for (at, &candidate) in candidates.iter().enumerate() {
            let mean = scorer.cohesion_of_bags(&context, &endings[candidate])?.mean.unwrap_or(0.0);
            if mean > best.1 {
                best = (at, mean);
            }
        }
        Ok(best.0)
    })
}
