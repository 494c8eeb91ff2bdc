//! Writing with a language model, many texts at a time: by sampling, and by beam search.

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;

use super::LanguageModel;
use super::past::{Node, Past};
use crate::nn::{log_sum_exp, read, select, softmax};

/// A token and its log probability.
type Choice = (u32, f32);

/// A text being written.
#[derive(Debug, Clone)]
struct Draft {
    /// The index of its prompt.
    prompt: usize,
    last: Node,
    ids: Vec<u32>,
    log_probability: f32,
}

impl Draft {
    fn start(prompt: usize, last: Option<Node>) -> Self {
        Self { prompt, last: last.expect("no prompt is empty"), ids: vec![], log_probability: 0.0 }
    }

    fn then(&self, (id, log_probability): Choice) -> Self {
        let ids = [&self.ids[..], &[id]].concat();
        Self { ids, log_probability: self.log_probability + log_probability, ..*self }
    }

    /// Gives the model its newest token to read.
    fn fed(self, past: &mut Past) -> Self {
        let last = past.push(Some(self.last), &self.ids[self.ids.len() - 1..]);
        Self { last: last.unwrap_or(self.last), ..self }
    }
}

impl LanguageModel {
    /// The `k` likeliest next tokens of each draft among those `allowed`, the likeliest first.
    fn choices(
        &self,
        past: &mut Past,
        drafts: &[Draft],
        k: usize,
        allowed: impl Fn(&Draft, u32) -> bool + Sync,
    ) -> Result<Vec<Vec<Choice>>> {
        let (first, states) = past.advance(&self.transformer)?;
        let logits = self.head.apply(&select(&states, drafts.iter().map(|d| d.last - first))?)?;
        Ok(read([&logits], |[logits]| {
            let choose = |(row, draft)| {
                let (mut best, mut floor) = (Vec::<Choice>::with_capacity(k + 1), f32::MIN);
                let total = log_sum_exp(logits.row(row));
                for (id, &logit) in (0..).zip(logits.row(row)) {
                    if logit > floor && allowed(draft, id) {
                        best.insert(best.partition_point(|other| other.1 >= logit), (id, logit));
                        best.truncate(k);
                        floor = best.get(k - 1).map_or(floor, |last| last.1);
                    }
                }
                best.into_iter().map(|(id, logit)| (id, logit - total)).collect()
            };
            drafts.par_iter().enumerate().map(choose).collect()
        })?)
    }

    /// Continues each prompt until it `is_done`, drawing from the 40 likeliest `allowed` tokens.
    /// Each prompt has its own random numbers, so its text does not depend on the others.
    pub fn sample(
        &self,
        prompts: &mut [(Vec<u32>, Rng)],
        allowed: &[bool],
        is_done: impl Fn(&[u32]) -> bool,
    ) -> Result<Vec<Vec<u32>>> {
        const TOP: usize = 40;
        const TEMPERATURE: f32 = 0.8;
        let (mut past, mut texts) = (Past::default(), vec![Vec::new(); prompts.len()]);
        let start =
            |(i, (ids, _)): (usize, &(Vec<u32>, Rng))| Draft::start(i, past.push(None, ids));
        let mut drafts: Vec<_> = prompts.iter().enumerate().map(start).collect();
        while !drafts.is_empty() {
            let choices = self.choices(&mut past, &drafts, TOP, |_, id| allowed[id as usize])?;
            for (draft, choices) in std::mem::take(&mut drafts).into_iter().zip(choices) {
                let mut shares: Vec<_> = choices.iter().map(|c| c.1 / TEMPERATURE).collect();
                softmax(&mut shares);
                let mut left = prompts[draft.prompt].1.f32();
                let drawn = shares.iter().position(|share| {
                    left -= share;
                    left < 0.0
                });
                let Some(&choice) = choices.get(drawn.unwrap_or(0)) else { continue };
                match draft.then(choice) {
                    draft if is_done(&draft.ids) => texts[draft.prompt] = draft.ids,
                    draft => drafts.push(draft.fed(&mut past)),
                }
            }
        }
        Ok(texts)
    }

    /// For each head and then each suffix, the `width` likeliest completions of the two together,
    /// the likeliest first. A completion has 1 to `most` tokens.
    pub fn beam_search(
        &self,
        heads: &[Vec<u32>],
        suffixes: &[Vec<u32>],
        width: usize,
        most: usize,
    ) -> Result<Vec<Vec<Vec<u32>>>> {
        let (mut past, mut drafts) = (Past::default(), Vec::new());
        for head in heads {
            let head = past.push(None, head);
            for suffix in suffixes {
                drafts.push(Draft::start(drafts.len(), past.push(head, suffix)));
            }
        }
        let mut finished = vec![Vec::<Draft>::new(); drafts.len()];
        let keep_best = |drafts: &mut Vec<Draft>| {
            drafts.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
            drafts.truncate(width);
        };
        let allowed = |draft: &Draft, id| match draft.ids.len() {
            0 => id != self.end,
            length => length < most || id == self.end,
        };
        while !drafts.is_empty() {
            let choices = self.choices(&mut past, &drafts, width + 1, allowed)?;
            let beams: Vec<_> = std::mem::take(&mut drafts).into_iter().zip(choices).collect();
            for beam in beams.chunk_by(|a, b| a.0.prompt == b.0.prompt) {
                let finished = &mut finished[beam[0].0.prompt];
                let longer =
                    beam.iter().flat_map(|(d, choices)| choices.iter().map(|&c| d.then(c)));
                let (ended, mut open): (Vec<_>, Vec<_>) =
                    longer.partition(|draft| draft.ids.last() == Some(&self.end));
                finished.extend(ended);
                keep_best(finished);
                keep_best(&mut open);
                // A draft only gets less likely, so one below the last finished can never win.
                let floor = finished.get(width - 1).map_or(f32::MIN, |last| last.log_probability);
                open.retain(|draft| draft.log_probability > floor);
                drafts.extend(open.into_iter().map(|draft| draft.fed(&mut past)));
            }
        }
        let without_end = |draft: Draft| draft.ids[..draft.ids.len() - 1].to_vec();
        Ok(finished.into_iter().map(|best| best.into_iter().map(without_end).collect()).collect())
    }
}
