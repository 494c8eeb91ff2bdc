//! Keeping the versions of a story together, so that no context is both trained and tested on.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::Story;

/// The indexes of stories that are linked by an id, a source or a context, in order of appearance.
pub fn groups(stories: &[Story]) -> Vec<Vec<usize>> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents: Vec<_> = (0..stories.len()).collect();
    let mut first_with = hashbrown::HashMap::new();
    for (index, story) in stories.iter().enumerate() {
        // Copies of a data set differ in case, spaces and punctuation.
        let told = if story.sentences.len() > 1 { story.context() } else { story.ending().into() };
        let letters = told.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
        let named = |kind, name: &String| (kind, Some(&story.place.0.path), name.clone());
        for key in
            [named("id", &story.id), named("source", &story.source), ("", None, letters.collect())]
        {
            let first = *first_with.entry(key).or_insert(index);
            let (a, b) = (root(&mut parents, first), root(&mut parents, index));
            parents[a.max(b)] = a.min(b);
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    (0..stories.len()).for_each(|i| groups.entry(root(&mut parents, i)).or_default().push(i));
    groups.into_values().collect()
}

/// The stories to train on, which are at least one group, and the `share` of groups to hold out.
pub fn split(stories: &[Story], share: f64, seed: u64) -> [Vec<Story>; 2] {
    let mut groups = groups(stories);
    Rng::with_seed(seed).shuffle(&mut groups);
    let held = ((groups.len() as f64 * share).round() as usize).min(groups.len() - 1);
    [&groups[held..], &groups[..held]]
        .map(|side| side.iter().flatten().map(|&index| stories[index].clone()).collect())
}

/// Pairs each incoherent story `among` these with the first coherent one of its source. A pair is two
/// positions in `among`, the coherent first.
pub fn rivals(stories: &[Story], among: impl Iterator<Item = usize> + Clone) -> Vec<[usize; 2]> {
    let labelled = |wanted| {
        let all = among.clone().map(|index| &stories[index]).enumerate();
        let chosen = all.filter(move |(_, story)| story.coherent == Some(wanted));
        chosen.map(|(at, story)| ((&story.place.0.path, &story.source), at))
    };
    let mut originals = hashbrown::HashMap::new();
    labelled(true).for_each(|(source, at)| _ = originals.entry(source).or_insert(at));
    labelled(false).filter_map(|(source, bad)| Some([*originals.get(&source)?, bad])).collect()
}
