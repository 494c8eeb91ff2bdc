//! Bad stories for training, made from good ones.

mod edits;
mod generated;
mod mixed;
mod related;
mod swaps;

use anyhow::{Result, bail};
use fastrand::Rng;
use lexassoc::Model;
use lexassoc::files::named_enum;
pub use mixed::with_mixed_faults;

use crate::pretrained::Pretrained;
use crate::progress::Progress;
use crate::stories::Story;

named_enum! {
    /// A way to spoil a story. The last four are those of UNION (Guan and Huang 2020).
    pub enum Fault {
        /// The ending of another story.
        Swapped = "swapped",
        /// The ending of another story that has high cohesion with the context.
        Hard = "hard",
        /// An ending that a language model writes.
        Generated = "generated",
        /// A sentence or a phrase comes twice.
        Repeated = "repeated",
        /// The sentences are shuffled.
        Reordered = "reordered",
        /// A sentence gains or loses its negation.
        Negated = "negated",
        /// Some words, or a sentence, come from other stories.
        Substituted = "substituted",
    }
}

/// A bad version of a story.
#[derive(Debug)]
pub struct Spoilt {
    /// The index of the original.
    pub source: usize,
    pub fault: Fault,
    pub sentences: Vec<String>,
}

/// What some faults need.
#[derive(Debug)]
pub struct Tools {
    pub model: Option<Model>,
    pub generator: Option<Pretrained>,
}

/// The indexes of the stories that have a sentence to spoil after their first, shuffled.
fn spoilable(stories: &[Story], random: &mut Rng) -> Vec<usize> {
    let mut order: Vec<_> =
        (0..stories.len()).filter(|&i| stories[i].sentences.len() > 1).collect();
    random.shuffle(&mut order);
    order
}

/// Makes the `wanted` number of each fault. Every story is used once before any is used twice.
pub fn augment(
    stories: &[Story],
    wanted: &[(Fault, usize)],
    tools: &Tools,
    seed: u64,
    progress: Progress,
) -> Result<Vec<Spoilt>> {
    let mut random = Rng::with_seed(seed);
    let order = spoilable(stories, &mut random);
    let (mut turns, mut all) = (order.iter().copied().cycle(), Vec::new());
    let editor = edits::Editor::new(stories);
    for &(fault, count) in wanted {
        let (mut made, mut tried) = (0, 0);
        while made < count {
            // A story may not take a fault, as one without a known verb takes no negation.
            if tried >= order.len() {
                bail!(
                    "only {made} of these stories can be made {fault}. Ask for fewer, or give more \
                     stories of at least two sentences, with different endings"
                );
            }
            let sources: Vec<_> =
                turns.by_ref().take((count - made).min(order.len() - tried)).collect();
            let chosen: Vec<_> = sources.iter().map(|&source| &stories[source]).collect();
            let ending = |(story, ending): (&&Story, String)| {
                [&story.sentences[..story.sentences.len() - 1], &[ending]].concat()
            };
            let with = |endings: Vec<String>| chosen.iter().zip(endings).map(ending).collect();
            let versions: Vec<Vec<String>> = match (fault, &tools.model, &tools.generator) {
                (Fault::Swapped, ..) => with(swaps::random(&chosen, stories, &mut random)?),
                (Fault::Hard, Some(model), _) => {
                    with(swaps::hard(&chosen, stories, model, &mut random)?)
                }
                (Fault::Generated, _, Some(generator)) => {
                    with(generated::endings(&chosen, generator, &mut random, progress)?)
                }
                _ => chosen.iter().map(|story| editor.spoil(story, fault, &mut random)).collect(),
            };
            tried += sources.len();
            for (source, sentences) in sources.into_iter().zip(versions) {
                if sentences != stories[source].sentences {
                    all.push(Spoilt { source, fault, sentences });
                    made += 1;
                }
            }
        }
    }
    all.sort_by_key(|spoilt| spoilt.source);
    Ok(all)
}
