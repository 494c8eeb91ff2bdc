//! Training a scorer, its ending-only control, and the variants of an ablation.

use std::ops::Range;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use super::network::{Inputs, Network};
use super::{CONTROL, Evaluation, Part, Readers, SEEN};
use crate::folder::Kind;
use crate::nn::{self, Tensors, Weights, binary_cross_entropy, graded_cross_entropy, select};
use crate::pretrained::{LongStories, report_cut};
use crate::progress::Progress;
use crate::run::{Course, Output, Run, Schedule};
use crate::stories::{Story, groups, rivals, split};

/// The versions of a story stay together in a batch, up to this many.
const MAX_VERSIONS: usize = 8;
/// The sets of versions in each step.
const BATCH: usize = 16;

/// What each fault leaves of the probability that a spoilt story is taught. Were every such story
/// taught 0, most machine-written ones would score near 0, the better with the worse.
const LEFT_BY_FAULT: f32 = 1.0 / 3.0;

/// What to train.
#[derive(Debug)]
pub struct Training<'a> {
    pub readers: &'a Readers,
    pub schedule: &'a Schedule,
    pub held_out: f64,
    /// The encoder's lowest layers that stay as they are.
    pub frozen_layers: usize,
    pub control: bool,
    pub ablation: bool,
    pub long: LongStories,
    pub progress: Progress,
}

/// What came of `train`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ScorerTraining {
    /// The parts that were switched on.
    pub parts: Vec<Part>,
    /// The stories trained on.
    pub stories: usize,
    /// How it does on the others.
    pub held_out: Evaluation,
    /// With `--ablation`, the same for fewer parts.
    pub ablation: Vec<Variant>,
}

/// One row of an ablation.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Variant {
    /// Its parts.
    pub parts: Vec<Part>,
    /// How it does on the held-out stories.
    pub held_out: Evaluation,
}

/// The stories to train on, then those held out, then for the control all of them again as endings.
struct Data<'a> {
    stories: &'a [Story],
    inputs: &'a Inputs,
    /// The encoder's tensors that are not trained.
    frozen: Tensors,
    trained: usize,
    held: usize,
}

impl Training<'_> {
    pub fn run(&self, stories: &[Story], output: &Output) -> Result<ScorerTraining> {
        if let Some(story) = stories.iter().find(|story| story.coherent.is_none()) {
            return Err(story.place.error(
                "this story has no label. Use Story Cloze stories with answers, or a column named \
                 coherent. Give stories that are all good to --spoil, or to `lexassoc-story augment`",
            ));
        }
        let [mut all, held] = split(stories, self.held_out, self.schedule.seed);
        let has = |class| all.iter().any(|story| story.coherent == Some(class));
        ensure!(
            has(true) && has(false),
            "training needs coherent and incoherent stories. `lexassoc-story augment` makes the latter"
        );
        if held.is_empty() && self.held_out > 0.0 {
            self.progress.note("Too few stories differ in id, source and context to hold any out");
        }
        let trained = all.len();
        all.extend_from_slice(&held);
        if self.control {
            all.extend(Vec::from_iter(all.iter().map(Story::ending_only)));
        }
        let inputs = self.readers.encode(&all, self.long)?;

        let encoder = self.readers.encoder.as_ref();
        let frozen = encoder
            .map(|encoder| encoder.lower_layers(self.frozen_layers))
            .transpose()?
            .unwrap_or_default();

        let told: Vec<_> =
            all.iter().map(|s| (&s.sentences, &s.source, s.coherent, s.faults)).collect();
        let pretrained = encoder.map(|encoder| (encoder.checksum(), self.frozen_layers));
        let settings = (format!("{:?}", self.schedule), trained, self.readers.files(&[].into())?);
        let run = Run::start(output, (told, pretrained, settings), self.progress)?;
        let features = || self.readers.sources.features(&all, self.long, self.progress);
        let inputs = Inputs { features: run.stage("features", features)?, ..inputs };
        report_cut(inputs.cut(stories.len())?.into_iter().filter(|&cut| cut).count());
        let data = Data { stories: &all, inputs: &inputs, frozen, trained, held: held.len() };

        let parts = self.readers.parts();
        let (weights, logits) = self.fit(&run, "the scorer", &parts, &data, 0)?;
        let mut files = self.readers.files(&weights)?;
        let seen = lexassoc::cloze::SeenStories::new(all[..trained].iter().map(Story::opening));
        files.insert(SEEN.into(), serde_json::to_vec(&seen)?);
        let mut control = None;
        if self.control {
            let (weights, logits) = self.fit(&run, "the control", &parts, &data, stories.len())?;
            files.insert(CONTROL.into(), nn::encode(&weights)?);
            control = Some(logits);
        }
        let mut ablation = Vec::new();
        for parts in variants(&parts).into_iter().filter(|_| self.ablation) {
            let (_, logits) = self.fit(&run, &Part::joined(&parts), &parts, &data, 0)?;
            ablation.push(Variant { parts, held_out: Evaluation::new(&held, &logits, None) });
        }
        run.finish(Kind::Scorer, &files)?;
        let held_out = Evaluation::new(&held, &logits, control.as_deref());
        Ok(ScorerTraining { parts, stories: trained, held_out, ablation })
    }

    /// Trains on the stories from `first` on. Returns the weights, and the held-out stories' logits.
    fn fit(
        &self,
        run: &Run,
        name: &str,
        parts: &[Part],
        &Data { stories, inputs, ref frozen, trained, held }: &Data,
        first: usize,
    ) -> Result<(Tensors, Vec<f32>)> {
        let encoder = self.readers.encoder.as_ref().filter(|_| parts.contains(&Part::Encoder));
        let listed = |range: Range<usize>| Vec::from_iter(range.map(|index| first + index));
        let mut scaling = inputs.scaling(parts, &listed(0..trained))?;
        let mut start = encoder.map(|encoder| encoder.tensors.clone()).unwrap_or_default();
        start.extend(scaling.clone());
        // An encoder that is a scorer's folder brings a head, which may have other parts.
        start.retain(|name, _| !name.starts_with("head."));
        let mut weights = Weights::trainable(&start, self.schedule.seed).fixing(frozen);
        let network = Network::new(parts, encoder, inputs, &mut weights)?;

        let groups = groups(&stories[..trained]);
        let mut sets: Vec<_> = groups.iter().flat_map(|group| group.chunks(MAX_VERSIONS)).collect();
        // Spoilt stories cost nothing to make, and a new one teaches more than one seen before. So
        // each is seen once, among all the passes over the others.
        let is_spoilt = |set: &&[usize]| set.iter().all(|&index| stories[index].faults.is_some());
        let mut schedule = self.schedule.clone();
        if sets.iter().any(is_spoilt) {
            let (spoilt, labelled): (Vec<_>, Vec<_>) = sets.into_iter().partition(is_spoilt);
            let epochs;
            (epochs, schedule) = schedule.unrolled();
            sets = [spoilt, labelled.repeat(epochs)].concat();
        }
        let size = |set: &&[usize]| match encoder {
            Some(_) => set.iter().map(|index| inputs.tokens(first + index)).sum(),
            None => set.len(),
        };
        let learning_rate = encoder.map_or(0.0, |encoder| encoder.config.learning_rate());
        let sizes = sets.iter().map(size).collect();
        let plan = Course { name, schedule: &schedule, learning_rate, sizes, batch: BATCH };
        let mut tensors = run.fit(plan, weights, |batch, noise| {
            let batch: Vec<_> =
                batch.iter().flat_map(|&set| sets[set]).map(|i| first + i).collect();
            let logits = network.logits(inputs, &batch, Some(noise))?;
            let single = graded_cross_entropy(
                &logits,
                batch.iter().map(|&i| target(&stories[i])).collect(),
            )?;
            // Comparing two versions of a story shows the encoder what matters.
            let pairs = rivals(stories, batch.iter().copied());
            if pairs.is_empty() {
                return Ok(single);
            }
            let side = |side: usize| select(&logits, pairs.iter().map(|pair| pair[side]));
            let choice = binary_cross_entropy(&(side(0)? - side(1)?)?, vec![true; pairs.len()])?;
            Ok(((single + choice)? / 2.0)?)
        })?;
        tensors.append(&mut scaling);
        tensors.extend(encoder.into_iter().flat_map(|_| frozen.clone()));
        let network = Network::new(parts, encoder, inputs, &mut Weights::frozen(&tensors))?;
        let logits = network.predict(inputs, &listed(trained..trained + held), self.progress)?;
        Ok((tensors, logits))
    }
}

/// The probability that a story is taught.
fn target(story: &Story) -> f32 {
    match story.faults {
        Some(faults) => LEFT_BY_FAULT.powi(faults.into()),
        None => f32::from(story.coherent == Some(true)),
    }
}

/// Each part alone, the encoder with each other one, and all but the encoder.
fn variants(parts: &[Part]) -> Vec<Vec<Part>> {
    let mut variants: Vec<_> = parts.iter().map(|&part| vec![part]).collect();
    if let [Part::Encoder, others @ ..] = parts {
        variants.extend((others.len() > 1).then(|| others.to_vec()));
        variants.extend(others.iter().map(|&part| vec![Part::Encoder, part]));
    }
    variants.retain(|variant| variant != parts);
    variants
}
