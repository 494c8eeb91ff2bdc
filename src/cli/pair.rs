use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::{Measure, MeasureKind, Model, Resolver};

use super::flags::{EncodingFlag, MeasureFlags};
use super::{print, stream};
use crate::PairReport;
use crate::files::{PairKind, spreadsheet_cell};

/// Score the association of two words, or of each pair in a file
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc pair model doctor hospital
  lexassoc pair model --input pairs.tsv --measure g2 --json")]
pub(super) struct Pair {
    /// The model's folder
    model: PathBuf,
    /// The first word
    #[arg(required_unless_present = "input", requires = "b")]
    a: Option<String>,
    /// The second word
    b: Option<String>,
    /// A file with two words a line; - is standard input. The answers are tab-separated
    #[arg(short, long, value_name = "FILE", conflicts_with = "a")]
    input: Option<PathBuf>,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    encoding: EncodingFlag,
    /// Print JSON, a pair a line
    #[arg(long)]
    json: bool,
}

impl Pair {
    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let measure = self.measure.measure(&model)?;
        let header = header(&model, &measure);
        let Some(input) = &self.input else {
            let queries = [&self.a, &self.b].map(|query| query.as_deref().unwrap_or_default());
            let report = PairReport::new(&model, queries, &measure)?;
            return if self.json { print::json([report]) } else { show(&model, &header, &report) };
        };
        let header = (!self.json).then(|| header.join("\t"));
        let file = (&self.encoding.file(input), PairKind::Words);
        stream::answer_pairs(
            file,
            header.as_deref(),
            || Resolver::new(&model),
            |resolver, batch, out| {
                let queries: Vec<_> = batch.iter().map(|[a, b]| [&**a, &**b]).collect();
                for (&queries, pair) in queries.iter().zip(resolver.pairs(&queries)?) {
                    let report = PairReport::of(&model, queries, &pair, &measure);
                    if self.json { print::push_json(&report, out) } else { push_row(&report, out) }
                }
                Ok(())
            },
        )
    }
}

fn header(model: &Model, measure: &Measure) -> Vec<&'static str> {
    let mut header = vec!["a", "b", "pnpmi", "status"];
    header.extend(["count", "npmi"].into_iter().filter(|_| model.has_counts()));
    header.extend(match measure.kind() {
        MeasureKind::Pnpmi => None,
        MeasureKind::Npmi => Some("score"),
        other => Some(other.name()),
    });
    header
}

fn push_row(report: &PairReport, out: &mut Vec<u8>) {
    out.extend_from_slice(spreadsheet_cell(report.a).as_bytes());
    out.push(b'\t');
    out.extend_from_slice(spreadsheet_cell(report.b).as_bytes());
    print::push_score(Some(report.pnpmi), out);
    out.push(b'\t');
    out.extend_from_slice(report.status.name().as_bytes());
    if let Some(counted) = report.counted {
        out.push(b'\t');
        counted.count.into_iter().for_each(|n| crate::decimal::push_integer(n, out));
        print::push_score(counted.npmi, out);
    }
    report.measured.into_iter().for_each(|measured| print::push_score(measured.score, out));
    out.push(b'\n');
}

fn show(model: &Model, header: &[&str], report: &PairReport) -> Result<()> {
    let mut row = vec![
        report.a.into(),
        report.b.into(),
        print::score(report.pnpmi),
        report.status.name().into(),
    ];
    if let Some(counted) = report.counted {
        row.extend([counted.count.map_or("-".into(), print::count), print::score(counted.npmi)]);
    }
    row.extend(report.measured.map(|measured| print::score(measured.score)));
    print::table(header, [row])?;
    let mut reasons =
        [report.a, report.b].into_iter().filter_map(|query| model.require_known(query).err());
    reasons.try_for_each(print::line)
}
