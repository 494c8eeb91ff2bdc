//! The training loop.

use std::time::Instant;

use anyhow::Result;
use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor};
use fastrand::Rng;

use super::Run;
use crate::nn::{Adam, Tensors, Weights, passes};

/// The learning rate of layers that start from nothing.
const FRESH_RATE: f32 = 1e-3;
const WARM_UP_SHARE: f32 = 0.1;

#[derive(Debug, Clone, clap::Args)]
pub struct Schedule {
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    epochs: u16,
    /// The peak rate for pretrained layers [default: 3e-5; 1e-4 for small models and infer-train]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    learning_rate: Option<f32>,
    /// Decides the split, the order of the data, new layers and dropout
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

fn rate(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&rate| rate > 0.0 && rate < 1.0).ok_or("it must be between 0 and 1")
}

/// What to train on, and how.
#[derive(Debug)]
pub struct Course<'a> {
    /// The name of the stage.
    pub name: &'a str,
    pub schedule: &'a Schedule,
    /// The learning rate if the user gave none.
    pub learning_rate: f32,
    /// The tokens of each example.
    pub sizes: Vec<usize>,
    /// The examples in each step.
    pub batch: usize,
}

impl Schedule {
    /// The passes over the data, and a schedule of one pass for a caller that repeats it itself.
    pub fn unrolled(&self) -> (usize, Self) {
        (self.epochs.into(), Self { epochs: 1, ..self.clone() })
    }
}

impl Run<'_> {
    /// Trains `weights`. `loss` is the mean over the examples with the indexes that it is given.
    ///
    /// All chance comes from the seed and the step's number, so a resumed run ends on the same bytes.
    pub fn fit(
        &self,
        plan: Course,
        weights: Weights,
        loss: impl Fn(&[usize], &mut Rng) -> Result<Tensor>,
    ) -> Result<Tensors> {
        let checkpoint = format!("{} so far", plan.name);
        let trained = self.stage(plan.name, || self.steps(&plan, &checkpoint, weights, loss))?;
        self.partial.discard(&checkpoint);
        Ok(trained)
    }

    fn steps(
        &self,
        plan: &Course,
        checkpoint: &str,
        weights: Weights,
        loss: impl Fn(&[usize], &mut Rng) -> Result<Tensor>,
    ) -> Result<Tensors> {
        let Course { name, schedule, sizes, .. } = plan;
        let steps = usize::from(schedule.epochs) * sizes.len().div_ceil(plan.batch);
        let (mut adam, mut first) = (Adam::new(weights), 0);
        if let Some(state) = self.partial.load(checkpoint)? {
            adam.restore(&state)?;
            first = Weights::frozen(&state).constant("step", &[])?.to_scalar::<f32>()? as usize;
            self.progress.note(format_args!("Resuming {name} at step {first} of {steps}"));
        }
        let task = self.progress.task(format!("Training {name}"), steps);
        task.skip(first);

        let mut random = Rng::with_seed(schedule.seed);
        let mut order: Vec<_> = (0..sizes.len()).collect();
        let batches = (0..schedule.epochs).flat_map(|_| {
            random.shuffle(&mut order);
            order
                .chunks(plan.batch)
                .map(|batch| (batch.to_vec(), random.fork()))
                .collect::<Vec<_>>()
        });
        let (started, mut saved) = (Instant::now(), Instant::now());
        let (mut recent, mut tokens) = (0.0, 0);
        for (step, (batch, mut noise)) in batches.enumerate().skip(first) {
            let (mut gradients, mut mean) = (GradStore::default(), 0.0);
            for pass in passes(&batch, |&example| sizes[example]) {
                let share = (loss(pass, &mut noise)? * (pass.len() as f64 / batch.len() as f64))?;
                mean += share.to_scalar::<f32>()?;
                gradients.extend(share.backward()?)?;
            }
            // The rate rises, then falls to nothing.
            let done = (step as f32 + 0.5) / steps as f32;
            let share = (done / WARM_UP_SHARE).min((1.0 - done) / (1.0 - WARM_UP_SHARE));
            let rates = [schedule.learning_rate.unwrap_or(plan.learning_rate), FRESH_RATE];
            adam.step(step, &gradients, rates.map(|rate| rate * share))?;

            recent += (mean - recent) / (step - first + 1).min(30) as f32;
            tokens += batch.iter().map(|&example| sizes[example]).sum::<usize>();
            let rate = tokens as f64 / started.elapsed().as_secs_f64();
            task.detail(format_args!("loss {recent:.3}, {rate:.0} tokens/s"));
            task.advance(1);
            if saved.elapsed().as_secs() >= self.options.checkpoint_every {
                let mut state = adam.state()?;
                state.insert("step".into(), Tensor::new(step as u32 + 1, &Device::Cpu)?);
                self.partial.save(checkpoint, &state).map_err(super::resumable)?;
                saved = Instant::now();
            }
        }
        drop(task);
        let seconds = started.elapsed().as_secs_f64();
        self.progress.note(format_args!(
            "Trained {name}: {tokens} tokens in {seconds:.1} s, to a loss of {recent:.3}"
        ));
        Ok(adam.weights.tensors())
    }
}
