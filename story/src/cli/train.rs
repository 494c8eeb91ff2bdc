use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use lexassoc::Model;
use lexassoc::cli::{OutputFlags, print};
use lexassoc::cloze::Lexicon;

use super::flags::{HeldOutFlag, LongFlag, Reading};
use crate::augment::with_mixed_faults;
use crate::commonsense::{Commonsense, Embedder};
use crate::emotions::Emotions;
use crate::folder::{Folder, Kind};
use crate::pretrained::{MINI_LM, Pretrained, ROBERTA};
use crate::progress::Progress;
use crate::run::{Output, Schedule};
use crate::scorer::{Part, Readers, ScorerTraining, Sources, Training};

/// Train a scorer on coherent and incoherent stories
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc-story train cloze.csv -o scorer
  lexassoc-story train cloze.csv -o metric --spoil rocstories.csv --epochs 2 --frozen-layers 4
  lexassoc-story train cloze.csv -o quick --encoder sentence-transformers/all-MiniLM-L6-v2
  lexassoc-story train cloze.csv -o full --emotions e --commonsense c --model m --sentiment")]
pub struct Train {
    /// Story Cloze stories with answers, or labelled stories such as `augment` writes
    #[arg(required_unless_present = "spoil")]
    stories: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// Also train on these good stories, and on a version of each with up to four faults
    #[arg(long, value_name = "FILE")]
    spoil: Vec<PathBuf>,
    /// The most stories to spoil. Each is seen once, whatever --epochs is
    #[arg(long, value_name = "N", default_value = "4000", requires = "spoil")]
    spoilt: NonZeroUsize,
    /// A BERT or RoBERTa model on the Hugging Face Hub, a folder with one, or none
    #[arg(long, value_name = "NAME", default_value = ROBERTA)]
    encoder: String,
    /// Leave the encoder's embeddings and lowest layers as they are, which is faster
    #[arg(long, value_name = "N", default_value_t = 0)]
    frozen_layers: usize,
    /// Add emotions, with this folder from `emotions-train`
    #[arg(long, value_name = "DIR")]
    emotions: Option<PathBuf>,
    /// Add commonsense, with this folder from `infer-train`
    #[arg(long, value_name = "DIR")]
    commonsense: Option<PathBuf>,
    /// Embed its inferences with this word2vec or GloVe file, and not with an encoder
    #[arg(long, value_name = "FILE", requires = "commonsense")]
    word_vectors: Option<PathBuf>,
    /// Or with this encoder
    #[arg(long, value_name = "NAME", default_value = MINI_LM, conflicts_with = "word_vectors")]
    embedder: String,
    /// Add cohesion, with this model from `lexassoc build`
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Add sentiment
    #[arg(long)]
    sentiment: bool,
    /// Also train each part alone, and the encoder with each, to see what they add
    #[arg(long)]
    ablation: bool,
    /// Leave out the ending-only control, which takes a quarter more time and twice the disk
    #[arg(long)]
    no_control: bool,
    #[command(flatten)]
    held_out: HeldOutFlag,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    long: LongFlag,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    printed: OutputFlags,
}

impl Train {
    pub fn run(self, progress: Progress) -> Result<()> {
        self.output.check()?;
        let mut stories = self.reading.all(&self.stories)?;
        if !self.spoil.is_empty() {
            let good = self.reading.good(&self.spoil)?;
            super::augment::count_usable(&good);
            stories.extend(with_mixed_faults(&good, self.spoilt.get(), self.schedule.seed)?);
        }
        let training = Training {
            readers: &self.readers(progress)?,
            schedule: &self.schedule,
            held_out: self.held_out.held_out,
            frozen_layers: self.frozen_layers,
            control: !self.no_control,
            ablation: self.ablation,
            long: self.long.long_stories,
            progress,
        };
        let report: ScorerTraining = training.run(&stories, &self.output)?;
        if self.printed.is_for_programs() {
            return self.printed.records([report]);
        }
        let [trained, held] =
            [report.stories, report.held_out.stories].map(|n| print::count(n as u64));
        print::line(format_args!("Trained on {trained} stories, and held out {held}."))?;
        let variants = report.ablation.iter().map(|variant| (&variant.parts, &variant.held_out));
        let rows = [(&report.parts, &report.held_out)].into_iter().chain(variants);
        super::show::evaluations(&Vec::from_iter(
            rows.map(|(parts, held)| (Part::joined(parts), held)),
        ))
    }

    fn readers(&self, progress: Progress) -> Result<Readers> {
        let emotions = |path| Emotions::open(&Folder::open(path, Kind::Emotions)?, "");
        let commonsense = |path| {
            let model = Commonsense::open(&Folder::open(path, Kind::Commonsense)?, "")?;
            anyhow::Ok(match &self.word_vectors {
                Some(path) => (model, Embedder::word2vec(path)?),
                None => (
                    model,
                    Embedder::Encoder(Pretrained::encoder(&self.embedder, progress)?.into()),
                ),
            })
        };
        let sources = Sources {
            emotions: self.emotions.as_deref().map(emotions).transpose()?,
            cohesion: self.model.as_ref().map(Model::open).transpose()?,
            commonsense: self.commonsense.as_deref().map(commonsense).transpose()?,
            sentiment: self.sentiment.then(Lexicon::vader),
        };
        let has_encoder = self.encoder != "none";
        ensure!(
            has_encoder || sources.parts().count() > 0,
            "without an encoder, switch on --emotions, --commonsense, --model or --sentiment"
        );
        let encoder =
            has_encoder.then(|| Pretrained::encoder(&self.encoder, progress)).transpose()?;
        Ok(Readers { encoder, sources })
    }
}
