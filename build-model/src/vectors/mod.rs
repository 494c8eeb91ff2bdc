//! Adds word vectors to a model: `contexts` weighs each word's company, and `factorise` reduces that
//! to a few hundred dimensions. `docs/vectors.md` has the method, and what else was tried.

mod contexts;
mod factorise;

use std::path::Path;

use bytesize::ByteSize;
use lexassoc_files::disk::{self, Writer};
use lexassoc_files::{Error, Monitor};
use lexassoc_model::{Manifest, Model, PartKind, Vectors, dot};

use self::factorise::Basis;
use crate::output::Output;
use crate::{Job, Options, Resources, Result};

const MAX_DIMENSIONS: u32 = 2000;

/// The dimensions are found from so many of the commonest words. More add only noise.
const FITTED_WORDS: usize = 30_000;

/// The settings of [`add_vectors`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VectorOptions {
    /// The length of each vector.
    pub dimensions: u32,
    /// Decides the random draws.
    pub seed: u32,
    /// What the work may use. None of it changes the vectors.
    pub resources: Resources,
}

impl Default for VectorOptions {
    fn default() -> Self {
        Self { dimensions: 300, seed: 0, resources: Resources::default() }
    }
}

/// Gives each known word of the model in `folder` a vector, in place of any that it has. They are
/// learnt from windows if it has an index, and else from its paragraphs.
pub fn add_vectors(folder: &Path, options: &VectorOptions, monitor: &Monitor) -> Result<Manifest> {
    if !(1..=MAX_DIMENSIONS).contains(&options.dimensions) {
        return Err(
            Error::Settings(format!("`dimensions` must be from 1 to {MAX_DIMENSIONS}")).into()
        );
    }
    if Manifest::read(folder)?.format_version == 1 {
        let problem =
            "a model of format version 1 has no place for vectors. Build it again from its text";
        return Err(Error::Settings(problem.into()).into());
    }
    Job::run(&options.resources, monitor, |job| {
        let settings =
            Options { resources: options.resources.clone(), force: true, ..Options::default() };
        let mut output = Output::acquire(folder, &settings, None)?;
        let model = Model::open(folder)?;
        check_memory(job, &model, options)?;
        write(job, &model, options, &output)?;
        let mut manifest = model.manifest().clone().without_unknown_parts();
        manifest.parts.insert(PartKind::Vectors, output.describe(PartKind::Vectors)?);
        manifest.seal();
        job.check()?;
        output.publish_parts(&manifest, &[PartKind::Vectors]).map(|()| manifest)
    })
}

fn check_memory(job: &Job, model: &Model, options: &VectorOptions) -> Result<()> {
    // The rest is for blocks of rows, and for their vectors.
    let needed = factorise::bytes(contexts::columns(model), options.dimensions as usize) * 2;
    if needed > job.budget.bytes() {
        let (given, megabytes) = (ByteSize(job.budget.bytes()), needed.div_ceil(1 << 20));
        let problem = format!(
            "{given} is too little for these vectors. Pass `memory={megabytes}M`, or fewer `dimensions`"
        );
        return Err(Error::Settings(problem).into());
    }
    Ok(())
}

fn write(
    job: &Job,
    model: &Model,
    &VectorOptions { dimensions, seed, .. }: &VectorOptions,
    output: &Output,
) -> Result<()> {
    let contexts = contexts::write(job, model, seed, &output.scratch)?;
    // A commoner word's contexts are better known. The sums stay well within 32-bit floats.
    let weight = |id| Ok((model.word_count(id)? as f64).ln_1p().powi(3) as f32 / 100.0);
    let weights: Vec<_> =
        model.known_ids().take(FITTED_WORDS).map(weight).collect::<Result<_>>()?;
    let basis = Basis::fit(job, &contexts, &weights, dimensions as usize, seed)?;
    let file = Writer::create(output.staged(PartKind::Vectors))?;
    file.append(&Vectors::header(dimensions, seed, model.has_index()))?;
    disk::flushing(&output.staging(), || {
        basis.project(job, &contexts, dimensions as usize, |vectors| {
            for vector in vectors.chunks_mut(dimensions as usize) {
                let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
                vector.iter_mut().for_each(|value| *value /= length);
            }
            file.append(bytemuck::cast_slice(vectors)).map(drop)
        })
    })?;
    Ok(disk::sync(file.path())?)
}
