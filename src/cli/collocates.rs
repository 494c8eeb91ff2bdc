use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;

use super::flags::{StopSwitch, WhereFlag};
use super::messages::tell;
use super::print::{self, OutputFlags, count};
use crate::{Collocate, CollocateQuery, Convention, SpanMeasure};

/// List the words that stand near a word or phrase
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc collocates model strong
  lexassoc collocates model \"climate change\" --left 0 --right 2 --measure g2
  lexassoc collocates model \"depend*\" --keep-stopwords --positions")]
pub(super) struct CollocatesCommand {
    /// The folder of a model that was built with --index
    model: PathBuf,
    /// The node: a word, "ice cream", "mouse|mice" or "refugee*"
    item: String,
    /// The tokens before the node that count
    #[arg(long, value_name = "N", default_value_t = CollocateQuery::default().left)]
    left: u32,
    /// The tokens after it that count
    #[arg(long, value_name = "N", default_value_t = CollocateQuery::default().right)]
    right: u32,
    /// Count a token once for each node that it is near, as Sketch Engine and quanteda do
    #[arg(long)]
    overlaps: bool,
    /// logdice, mi, mi3, t-score, z-score, g2, delta-p, delta-p-reverse, log-ratio or conservative-log-ratio
    #[arg(long, value_name = "NAME", default_value_t, value_parser = SpanMeasure::parse)]
    measure: SpanMeasure,
    /// How many to list
    #[arg(short, default_value_t = CollocateQuery::default().k)]
    k: usize,
    /// The least count in the spans [default: the model's]
    #[arg(long, alias = "min-count", value_name = "N")]
    min_pair_count: Option<u64>,
    /// Show the count at each position, which JSON and CSV always have
    #[arg(long)]
    positions: bool,
    #[command(flatten)]
    stop: StopSwitch,
    #[command(flatten)]
    part: WhereFlag,
    #[command(flatten)]
    output: OutputFlags,
}

impl CollocatesCommand {
    pub fn answer(&self, model: &Model) -> Result<Vec<Collocate>> {
        let Self { k, left, right, measure, min_pair_count, .. } = *self;
        let convention = if self.overlaps { Convention::Overlaps } else { Convention::Surface };
        let query = CollocateQuery {
            k,
            left,
            right,
            convention,
            measure,
            min_pair_count,
            stop_words: self.stop.choice(),
        };
        Ok(crate::collocates(&self.part.of(model)?, &self.item, &query)?)
    }

    pub fn run(self) -> Result<()> {
        let found = self.answer(&Model::open(&self.model)?)?;
        if found.is_empty() {
            tell(format_args!(
                "No known word is near {} often enough. Lower `min_pair_count`, or widen the span",
                self.item
            ));
            return Ok(());
        }
        self.output.print(&found, || self.show(&found))
    }

    fn show(&self, found: &[Collocate]) -> Result<()> {
        let shown = if self.positions { usize::MAX } else { 0 };
        let offsets: Vec<_> = found[0]
            .positions
            .iter()
            .take(shown)
            .map(|(offset, _)| format!("{offset:+}"))
            .collect();
        let mut header = vec!["word", self.measure.name(), "count", "left", "right", "frequency"];
        header.extend(offsets.iter().map(String::as_str));
        let row = |found: &Collocate| {
            let counts = [found.count, found.left, found.right, found.frequency].into_iter();
            let counts = counts.chain(found.positions.iter().take(shown).map(|&(_, count)| count));
            Vec::from_iter(
                [found.word.clone(), print::score(found.score)]
                    .into_iter()
                    .chain(counts.map(count)),
            )
        };
        print::table(&header, found.iter().map(row))?;
        let convention = match self.overlaps {
            true => "Overlaps: a token counts for each node that it is near",
            false => "Surface co-occurrence: a token near two nodes counts once",
        };
        print::line(format_args!("\n{} left, {} right. {convention}", self.left, self.right))
    }
}
