//! Stories with several faults each, of the kinds that story generators make.

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::edits::Editor;
use super::related::RelatedSentences;
use super::{Fault, spoilable};
use crate::stories::Story;

/// The number of faults in a story is drawn from these.
const FAULT_COUNTS: [u8; 10] = [1, 1, 1, 1, 2, 2, 2, 3, 3, 4];
/// An edit may not take, as a negation does not without a known verb.
const TRIES: usize = 20;

#[derive(Debug, Clone, Copy)]
enum Edit {
    /// One that `augment` has too.
    Plain(Fault),
    /// A sentence gives way to one on the same topic from another story.
    Related,
    /// A sentence ends as another of the story does.
    Spliced,
    /// A word gives way to another of the story.
    Echoed,
}

/// Each edit is drawn from these. Generators go wrong in their logic far more often than they
/// leave the topic.
const EDITS: [Edit; 12] = [
    Edit::Related,
    Edit::Related,
    Edit::Related,
    Edit::Related,
    Edit::Spliced,
    Edit::Spliced,
    Edit::Echoed,
    Edit::Plain(Fault::Negated),
    Edit::Plain(Fault::Negated),
    Edit::Plain(Fault::Reordered),
    Edit::Plain(Fault::Repeated),
    Edit::Plain(Fault::Substituted),
];

/// Up to `count` of the stories, each labelled coherent and followed by a spoilt version.
pub fn with_mixed_faults(stories: &[Story], count: usize, seed: u64) -> Result<Vec<Story>> {
    let editor = Editor::new(stories);
    let related = RelatedSentences::new(stories, &editor.stop_words);
    let mut random = Rng::with_seed(seed);
    let order = spoilable(stories, &mut random);
    let pairs = order.into_iter().filter_map(|index| {
        let original = &stories[index];
        let wanted = FAULT_COUNTS[random.usize(..FAULT_COUNTS.len())];
        let (mut spoilt, mut faults) = (original.clone(), 0);
        for _ in 0..TRIES {
            let near = |cue: &str, random: &mut Rng| related.near(index, cue, random);
            if let Some(sentences) = edited(&spoilt, &editor, near, &mut random)
                && sentences != spoilt.sentences
                && sentences != original.sentences
            {
                (spoilt.sentences, faults) = (sentences, faults + 1);
            }
            if faults == wanted {
                break;
            }
        }
        let label = |story: Story, faults: u8| Story {
            coherent: Some(faults == 0),
            kind: Some(format!("{faults} fault{}", if faults == 1 { "" } else { "s" })),
            faults: Some(faults),
            ..story
        };
        (faults > 0).then(|| [label(original.clone(), 0), label(spoilt, faults)])
    });
    let all: Vec<_> = pairs.take(count).flatten().collect();
    ensure!(
        !all.is_empty(),
        "none of the stories can be spoilt. Give some of two sentences or more"
    );
    Ok(all)
}

/// The story's sentences after one edit. The first stays, since generators are usually given it.
fn edited(
    story: &Story,
    editor: &Editor,
    near: impl Fn(&str, &mut Rng) -> Option<String>,
    random: &mut Rng,
) -> Option<Vec<String>> {
    let mut sentences = story.sentences.clone();
    let at = random.usize(1..sentences.len());
    let other = &story.sentences[(at + random.usize(1..sentences.len())) % sentences.len()];
    sentences[at] = match EDITS[random.usize(..EDITS.len())] {
        Edit::Plain(fault) => return Some(editor.spoil(story, fault, random)),
        Edit::Related => near(other, random)?,
        Edit::Spliced => splice(&sentences[at], other, random)?,
        Edit::Echoed => editor.replace_word(&sentences[at], random, |_| other),
    };
    Some(sentences)
}

/// The start of one sentence and the end of another, joined at a word that both have. The result
/// reads well from word to word.
fn splice(first: &str, second: &str, random: &mut Rng) -> Option<String> {
    let [first, second] = [first, second].map(|text| Vec::from_iter(text.split(' ')));
    let joints = (2..first.len()).filter_map(|end| {
        let start = second.iter().position(|&word| word == first[end])?;
        (start + 1 < second.len()).then_some((end, start))
    });
    let (end, start) = random.choice(Vec::from_iter(joints))?;
    Some([&first[..end], &second[start..]].concat().join(" "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn splices_at_a_shared_word() {
        let splice = |first, second| super::splice(first, second, &mut fastrand::Rng::with_seed(0));
        assert_eq!(splice("Ann ran to school.", "She hoped to win.").unwrap(), "Ann ran to win.");
        assert_eq!(splice("Ann ran to school.", "She won."), None);
    }
}
