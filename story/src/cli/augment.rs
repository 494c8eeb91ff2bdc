use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc::Model;
use lexassoc::cli::tell;
use lexassoc::files::Saved;

use super::flags::Reading;
use crate::augment::{Fault, Tools, augment};
use crate::pretrained::Pretrained;
use crate::progress::Progress;
use crate::stories::{Story, groups};

/// Make bad stories from good ones, and write both, labelled, for `train`
#[derive(Debug, Args)]
#[command(after_help = "Without any number, every story gets a swapped ending.

Example:
  lexassoc-story augment rocstories.csv -o labelled.jsonl --swapped 10000 --generated 5000")]
pub struct Augment {
    /// Good stories, as CSV, TSV or JSON Lines, or one a line
    #[arg(required = true)]
    stories: Vec<PathBuf>,
    /// The .csv, .tsv or .jsonl file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many get the ending of another story
    #[arg(long, value_name = "N")]
    swapped: Option<usize>,
    /// How many get one that has high cohesion with their context
    #[arg(long, value_name = "N", requires = "model")]
    hard: Option<usize>,
    /// How many get an ending from the generator
    #[arg(long, value_name = "N")]
    generated: Option<usize>,
    /// How many repeat a sentence or a phrase
    #[arg(long, value_name = "N")]
    repeated: Option<usize>,
    /// How many are shuffled
    #[arg(long, value_name = "N")]
    reordered: Option<usize>,
    /// How many have a sentence negated
    #[arg(long, value_name = "N")]
    negated: Option<usize>,
    /// How many get words or a sentence from other stories
    #[arg(long, value_name = "N")]
    substituted: Option<usize>,
    /// A model from `lexassoc build`, for --hard
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// A GPT-2 model on the Hugging Face Hub, or a folder with one
    #[arg(long, value_name = "NAME", default_value = "openai-community/gpt2")]
    generator: String,
    /// Decides every choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

/// A row of the output.
#[derive(serde::Serialize)]
struct LabelledStory {
    id: String,
    source_id: usize,
    kind: &'static str,
    coherent: u8,
    context: String,
    ending: String,
}

/// How many of the stories can be spoilt. It tells the user of the others.
pub(super) fn count_usable(stories: &[Story]) -> usize {
    let usable = stories.iter().filter(|story| story.sentences.len() > 1).count();
    if usable < stories.len() {
        tell(format_args!(
            "Stories of one sentence, which are left out: {}",
            stories.len() - usable
        ));
    }
    usable
}

impl Augment {
    pub fn run(self, progress: Progress) -> Result<()> {
        let model = self.model.as_ref().map(Model::open).transpose()?;
        let inputs = [self.stories.clone(), model.as_ref().map(Model::files).unwrap_or_default()];
        let output = Saved::create_table(&self.output, &inputs.concat())?;
        let stories = self.reading.good(&self.stories)?;
        let Self { swapped, hard, generated, repeated, reordered, negated, substituted, .. } = self;
        let counts = [swapped, hard, generated, repeated, reordered, negated, substituted];
        let mut wanted: Vec<_> =
            Fault::ALL.iter().zip(counts).filter_map(|(&f, n)| Some((f, n?))).collect();
        let usable = count_usable(&stories);
        if wanted.is_empty() {
            wanted.push((Fault::Swapped, usable.max(1)));
        }
        let tools = Tools {
            model,
            generator: generated
                .map(|_| Pretrained::generator(&self.generator, progress))
                .transpose()?,
        };
        let spoilt = augment(&stories, &wanted, &tools, self.seed, progress)?;

        // The versions of a story keep one source, so that `train` keeps them on one side.
        let mut sources = vec![0; stories.len()];
        for group in groups(&stories) {
            group.iter().for_each(|&story| sources[story] = group[0] + 1);
        }
        let sets = || spoilt.chunk_by(|a, b| a.source == b.source);
        let rows = sets().flat_map(|set| {
            let original = &stories[set[0].source];
            let bad = set.iter().map(|spoilt| (spoilt.fault.name(), &spoilt.sentences));
            [("original", &original.sentences)].into_iter().chain(bad).map(|(kind, sentences)| {
                let (context, ending) = sentences.split_at(sentences.len() - 1);
                LabelledStory {
                    id: format!("{}:{kind}", original.id),
                    source_id: sources[set[0].source],
                    kind,
                    coherent: u8::from(kind == "original"),
                    context: context.join(" "),
                    ending: ending.concat(),
                }
            })
        });
        output.table(rows)?;
        progress.note(format_args!(
            "Wrote {} bad stories and their {} originals",
            spoilt.len(),
            sets().count()
        ));
        Ok(())
    }
}
