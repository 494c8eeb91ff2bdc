//! Endings that GPT-2 writes.

use anyhow::Result;
use fastrand::Rng;

use crate::nn::Weights;
use crate::pretrained::{LanguageModel, Pretrained};
use crate::progress::Progress;
use crate::stories::{Story, sentences, tidy};

/// A sentence that has not ended by then gets a full stop.
const MAX_TOKENS: usize = 30;
/// About the tokens of the stories that are written together. For GPT-2 they take 1 GB.
const BATCH_TOKENS: usize = 12_000;

pub(super) fn endings(
    stories: &[&Story],
    model: &Pretrained,
    random: &mut Rng,
    progress: Progress,
) -> Result<Vec<String>> {
    let network = LanguageModel::new(&model.config, &mut Weights::frozen(&model.tensors))?;
    // Line ends, and the quotation marks that would follow them, would give the ending away.
    let is_prose = |text: String| {
        !text.is_empty()
            && !text.contains(|c: char| c.is_control() || "\"“”\u{a0}\u{fffd}".contains(c))
    };
    let allowed = (0..model.config.vocabulary as u32).map(|id| Ok(is_prose(model.text(&[id])?)));
    let allowed = allowed.collect::<Result<Vec<_>>>()?;
    let has_ended = |text: &str| sentences(&format!("{text} A")).len() > 1;
    let is_done =
        |ids: &[u32]| ids.len() == MAX_TOKENS || model.text(ids).is_ok_and(|t| has_ended(&t));

    let mut prompts = Vec::new();
    for story in stories {
        let ids = model.ids(&story.context())?;
        let room = model.config.window().saturating_sub(MAX_TOKENS);
        if ids.len() > room {
            let problem =
                format!("its context has {} tokens, and the generator reads {room}", ids.len());
            return Err(story.place.error(format_args!("{problem}. Shorten or remove it")));
        }
        prompts.push((ids, random.fork()));
    }
    let longest = prompts.iter().map(|(ids, _)| ids.len()).max().unwrap_or(0);
    let (task, mut endings) = (progress.task("Writing endings", prompts.len()), Vec::new());
    for batch in prompts.chunks_mut((BATCH_TOKENS / (longest + MAX_TOKENS)).max(1)) {
        for ids in network.sample(batch, &allowed, is_done)? {
            let text = tidy(&model.text(&ids)?);
            let unpunctuated = text.trim_end_matches([',', ';', ':']);
            endings.push(if has_ended(&text) { text.clone() } else { format!("{unpunctuated}.") });
        }
        task.advance(batch.len());
    }
    Ok(endings)
}
