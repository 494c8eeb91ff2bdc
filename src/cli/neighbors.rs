use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::{MeasureKind, Model, Neighbor, NeighborQuery};

use super::flags::{MeasureFlags, StopSwitch, WhereFlag};
use super::messages::tell;
use super::print::{self, OutputFlags};

/// List the words that go most strongly with a word, or with all of several
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc neighbors model coffee
  lexassoc neighbors model cottage swiss cake -k 5
  lexassoc neighbors model tea --measure logdice --min-pair-count 10")]
pub(super) struct NeighborsCommand {
    /// The model's folder
    model: PathBuf,
    /// The cue words or, with an index, items. With several, a neighbour's score is its lowest with any of them
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// How many to list
    #[arg(short, default_value_t = NeighborQuery::default().k)]
    k: usize,
    #[command(flatten)]
    pub ranking: RankingFlags,
    #[command(flatten)]
    part: WhereFlag,
    #[command(flatten)]
    output: OutputFlags,
}

// `evaluate --norms` judges a ranking, and so has the same flags.
#[derive(Debug, Args)]
pub(super) struct RankingFlags {
    #[command(flatten)]
    pub measure: MeasureFlags,
    /// The fewest paragraphs that a neighbour shares with each cue [default: the model's]
    #[arg(long, value_name = "N")]
    min_pair_count: Option<u64>,
    #[command(flatten)]
    stop: StopSwitch,
}

impl RankingFlags {
    pub fn query(&self, model: &Model) -> Result<NeighborQuery> {
        let mut query = model.usual_neighbors();
        query.measure = self.measure.one(model, query.measure.kind())?;
        query.min_pair_count = self.min_pair_count;
        query.stop_words = self.stop.choice();
        Ok(query)
    }
}

impl NeighborsCommand {
    /// The neighbours, and what ranks them.
    pub fn answer(&self, model: &Model) -> Result<(Vec<Neighbor>, MeasureKind)> {
        let mut query = self.ranking.query(model)?;
        query.k = self.k;
        Ok((self.part.of(model)?.neighbors_of(&self.words, &query)?, query.measure.kind()))
    }

    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let (neighbors, measure) = self.answer(&model)?;
        if neighbors.is_empty() {
            tell(format_args!("No word goes with {}", self.words.join(" and ")));
            return Ok(());
        }
        let other = Some(measure).filter(|&kind| kind != MeasureKind::Pnpmi);
        let header = [
            Some("word"),
            other.map(MeasureKind::name),
            Some("pnpmi"),
            model.has_counts().then_some("count"),
        ];
        let rows = neighbors.iter().map(|found| {
            let (score, pnpmi) =
                (other.map(|_| print::score(found.score)), print::score(found.pnpmi));
            [Some(found.word.clone()), score, Some(pnpmi), found.count.map(print::count)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
        });
        let header: Vec<_> = header.into_iter().flatten().collect();
        self.output.print(&neighbors, || print::table(&header, rows))
    }
}
