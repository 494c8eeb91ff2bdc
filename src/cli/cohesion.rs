use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{EncodingFlag, StopFlag};
use super::{print, stream};
use crate::files::{PairKind, spreadsheet_cell};
use crate::{Contribution, TextScorer};

/// Score how strongly the words of two texts go together
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc cohesion model \"The nurse called a doctor.\" \"He came to the hospital.\" --explain
  lexassoc cohesion model --input text-pairs.tsv --json")]
pub(super) struct Cohesion {
    /// The model's folder
    model: PathBuf,
    /// The first text
    #[arg(required_unless_present = "input", requires = "b", value_name = "TEXT")]
    a: Option<String>,
    /// The second text
    #[arg(value_name = "TEXT")]
    b: Option<String>,
    /// A file with two texts a line, and a tab between them; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with = "a")]
    input: Option<PathBuf>,
    /// List the pairs of words that contribute most
    #[arg(long)]
    explain: bool,
    /// How many pairs --explain lists
    #[arg(short, default_value_t = 10)]
    k: usize,
    #[command(flatten)]
    stop: StopFlag,
    #[command(flatten)]
    encoding: EncodingFlag,
    /// Print JSON, a pair of texts a line
    #[arg(long)]
    json: bool,
}

/// The cohesion of two texts.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Scored {
    #[serde(flatten)]
    cohesion: crate::Cohesion,
    /// With --explain, the pairs that contribute most.
    #[serde(skip_serializing_if = "Option::is_none")]
    contributions: Option<Vec<Contribution>>,
}

impl Cohesion {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let scorers = self.stop.scorers(&model, self.encoding.encoding.as_deref())?;
        let Some(input) = &self.input else {
            let [a, b] = [&self.a, &self.b].map(|text| text.as_deref().unwrap_or_default());
            let scored = self.score(&mut scorers(), a, b)?;
            return if self.json { print::json([scored]) } else { show(scored) };
        };
        let header = format!(
            "pairs\tsum\tmean\tunknown{}",
            if self.explain { "\tcontributions" } else { "" }
        );
        let file = (&self.encoding.file(input), PairKind::Texts);
        stream::answer_pairs(
            file,
            (!self.json).then_some(&header),
            scorers,
            |scorer, batch, out| {
                for [a, b] in batch {
                    let scored = self.score(scorer, a, b)?;
                    if self.json { print::push_json(&scored, out) } else { push_row(&scored, out) }
                }
                Ok(())
            },
        )
    }

    fn score(&self, scorer: &mut TextScorer, a: &str, b: &str) -> Result<Scored> {
        let contributions = self.explain.then(|| scorer.explain(a, b, self.k)).transpose()?;
        Ok(Scored { cohesion: scorer.cohesion(a, b)?, contributions })
    }
}

fn push_row(Scored { cohesion, contributions }: &Scored, out: &mut Vec<u8>) {
    crate::decimal::push_integer(cohesion.pairs, out);
    print::push_score(Some(cohesion.sum), out);
    print::push_score(cohesion.mean, out);
    let pairs = contributions
        .as_ref()
        .map(|pairs| pairs.iter().map(|pair| format!("{}–{}", pair.a, pair.b)).collect());
    for words in [Some(&cohesion.unknown), pairs.as_ref()].into_iter().flatten() {
        out.push(b'\t');
        out.extend_from_slice(spreadsheet_cell(&words.join(" ")).as_bytes());
    }
    out.push(b'\n');
}

fn show(Scored { cohesion, contributions }: Scored) -> Result<()> {
    let facts = [
        ("sum", print::score(cohesion.sum)),
        ("mean", print::score(cohesion.mean)),
        ("pairs", print::count(cohesion.pairs)),
    ];
    let unknown = (!cohesion.unknown.is_empty()).then(|| ("unknown", cohesion.unknown.join(", ")));
    print::facts(facts.into_iter().chain(unknown))?;
    let Some(contributions) = contributions.filter(|pairs| !pairs.is_empty()) else {
        return Ok(());
    };
    print::line("")?;
    let row =
        |pair: Contribution| [pair.a, pair.b, print::score(pair.pnpmi), print::count(pair.times)];
    print::table(&["a", "b", "pnpmi", "times"], contributions.into_iter().map(row))
}
