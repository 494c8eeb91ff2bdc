//! Tuning a language model on tuples, and testing it.

use anyhow::Result;
use hashbrown::HashSet;
use lexassoc::cloze::Accuracy;
use lexassoc::stats::mean;
use schemars::JsonSchema;
use serde::Serialize;

use super::tuples::Tuple;
use super::{RELATIONS, complete, spaced};
use crate::folder::Kind;
use crate::nn::{Tensors, Weights, passes};
use crate::pretrained::{Continuation, LanguageModel, Pretrained};
use crate::progress::Progress;
use crate::run::{Course, Output, Run, Schedule};
use crate::stats::auc;

/// What came of `infer-train`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CommonsenseTraining {
    /// The tuples trained on.
    pub tuples: usize,
    /// The tuples of the test file that were not trained on, true and false.
    pub test_tuples: usize,
    /// How the pretrained model did on those.
    pub before: Quality,
    /// How the tuned one does.
    pub after: Quality,
}

/// How well a model knows some tuples. All is null without any.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Quality {
    /// Per token of the true tails.
    pub perplexity: Option<f64>,
    /// The chance that a true tail is likelier, per token, than a false one.
    pub auc: Option<f64>,
    /// How often a true tail is among the three that it writes.
    pub top_three: Accuracy,
}

fn continuation(model: &Pretrained, end: u32, tuple: &Tuple) -> Result<Continuation> {
    let prompt = [spaced(model, &tuple.head)?, model.ids(RELATIONS[tuple.relation].1)?].concat();
    let ids = [&prompt[..], &spaced(model, &tuple.tail)?, &[end]].concat();
    if ids.len() > model.config.window() / 2 {
        return Err(tuple
            .place
            .error("this tuple is too long for the model. Shorten or remove it"));
    }
    Ok(Continuation { ids, from: prompt.len() })
}

fn measure(
    model: &Pretrained,
    tensors: &Tensors,
    tests: &[Tuple],
    progress: Progress,
) -> Result<Quality> {
    let network = LanguageModel::new(&model.config, &mut Weights::frozen(tensors))?;
    let texts = tests.iter().map(|test| continuation(model, network.end, test));
    let (texts, mut losses) = (texts.collect::<Result<Vec<_>>>()?, Vec::new());
    for pass in passes(&texts, |text| text.ids.len()) {
        let all = network.losses(&Vec::from_iter(pass), None)?.flatten_all()?.to_vec1::<f32>()?;
        let mut all = all.into_iter().map(f64::from);
        losses.extend(pass.iter().map(|t| Vec::from_iter(all.by_ref().take(t.ids.len() - t.from))));
    }
    let cases =
        || losses.iter().zip(tests).map(|(losses, test)| (losses.iter().copied(), test.holds));
    let trues: Vec<_> = tests.iter().filter(|test| test.holds).collect();
    let written =
        complete(model, &network, &Vec::from_iter(trues.iter().map(|t| &*t.head)), progress)?;
    let hits = trues.iter().zip(written).filter(|(t, tails)| tails[t.relation].contains(&t.tail));
    Ok(Quality {
        perplexity: mean(cases().filter(|case| case.1).flat_map(|case| case.0)).map(f64::exp),
        auc: auc(cases().filter_map(|(losses, holds)| Some((-mean(losses)?, holds)))),
        top_three: Accuracy::new(Some(hits.count()), trues.len()),
    })
}

pub fn train(
    model: &Pretrained,
    [mut tuples, mut tests]: [Vec<Tuple>; 2],
    (schedule, output): (&Schedule, &Output),
    progress: Progress,
) -> Result<CommonsenseTraining> {
    tuples.retain(|tuple| tuple.holds);
    let trained: HashSet<_> = tuples.iter().map(Tuple::key).collect();
    tests.retain(|test| !trained.contains(&test.key()));
    let mut weights = Weights::trainable(&model.tensors, schedule.seed);
    let network = LanguageModel::new(&model.config, &mut weights)?;
    let texts = tuples.iter().map(|tuple| continuation(model, network.end, tuple));
    let texts = texts.collect::<Result<Vec<_>>>()?;
    let data: Vec<_> = texts.iter().map(|text| &text.ids).collect();
    let run = Run::start(output, (data, model.checksum(), format!("{schedule:?}")), progress)?;

    let before = measure(model, &model.tensors, &tests, progress)?;
    let sizes = texts.iter().map(|text| text.ids.len()).collect();
    let plan = Course { name: "commonsense", schedule, learning_rate: 1e-4, sizes, batch: 96 };
    let tensors = run.fit(plan, weights, |batch, noise| {
        let batch: Vec<_> = batch.iter().map(|&i| &texts[i]).collect();
        Ok(network.losses(&batch, Some(noise))?.mean_all()?)
    })?;
    let after = measure(model, &tensors, &tests, progress)?;
    run.finish(Kind::Commonsense, &model.files(&tensors, "")?)?;
    Ok(CommonsenseTraining { tuples: tuples.len(), test_tuples: tests.len(), before, after })
}
