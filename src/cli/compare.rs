use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::{Condition, Model};

use super::flags::{StopSwitch, WhereFlag};
use super::messages::tell;
use super::print::{self, OutputFlags, count, score};
use crate::{CompareQuery, Difference, Side};

/// List the key words of two corpora, or how a word's company differs between them
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc compare news encyclopaedia
  lexassoc compare news encyclopaedia climate
  lexassoc compare news news --where-a date=1995 --where-b date=2005")]
pub(super) struct CompareCommand {
    /// The first model's folder
    a: PathBuf,
    /// The second model's folder, which may be the same
    b: PathBuf,
    /// Compare what shares a paragraph with this word or item
    word: Option<String>,
    /// How many to list for each side [default: up to 20, of those that differ beyond chance]
    #[arg(short)]
    k: Option<usize>,
    #[command(flatten)]
    part: WhereFlag,
    /// As --where, for the first side alone
    #[arg(long, value_name = "FIELD=VALUE")]
    where_a: Vec<Condition>,
    /// As --where, for the second side alone
    #[arg(long, value_name = "FIELD=VALUE")]
    where_b: Vec<Condition>,
    #[command(flatten)]
    stop: StopSwitch,
    #[command(flatten)]
    output: OutputFlags,
}

impl CompareCommand {
    pub fn answer(&self, a: &Model, b: &Model) -> Result<Vec<Difference>> {
        let conditions = |own: &[Condition]| [&self.part.conditions, own].concat();
        let query =
            CompareQuery { word: self.word.clone(), k: self.k, stop_words: self.stop.choice() };
        let (a, b) =
            (a.subcorpus(&conditions(&self.where_a))?, b.subcorpus(&conditions(&self.where_b))?);
        Ok(crate::compare(&a, &b, &query)?)
    }

    pub fn run(self) -> Result<()> {
        let first = Model::open(&self.a)?;
        if !self.b.exists() && !self.where_b.is_empty() {
            anyhow::bail!(
                "{} is not a model. To compare two parts of one, name it twice",
                self.b.display()
            );
        }
        let found = self.answer(&first, &Model::open(&self.b)?)?;
        if found.is_empty() {
            tell("No word differs beyond chance. -k lists those that differ most");
            return Ok(());
        }
        self.output.print(&found, || self.show(&found))
    }

    fn show(&self, found: &[Difference]) -> Result<()> {
        let figures = match self.word {
            Some(_) => ["npmi_a", "npmi_b"],
            None => ["per_million_a", "per_million_b"],
        };
        let header =
            [&["word", "score", "count_a", "count_b"], &figures[..], &["log_ratio", "g2"]].concat();
        let row = |found: &Difference| {
            let figure =
                |npmi: Option<Option<f64>>, rate: f64| npmi.map_or(format!("{rate:.1}"), score);
            [
                found.word.clone(),
                format!("{:.2}", found.score),
                count(found.count_a),
                count(found.count_b),
                figure(found.npmi_a, found.per_million_a),
                figure(found.npmi_b, found.per_million_b),
                format!("{:.2}", found.log_ratio),
                format!("{:.1}", found.g2),
            ]
        };
        for (side, path, own) in
            [(Side::A, &self.a, &self.where_a), (Side::B, &self.b, &self.where_b)]
        {
            let part: String = own.iter().map(|condition| format!(" {condition}")).collect();
            let about =
                self.word.as_ref().map_or("Key words".into(), |word| format!("With {word}"));
            let gap = if side == Side::B { "\n" } else { "" };
            print::line(format_args!("{gap}{about} in {side}: {}{part}", path.display()))?;
            print::table(&header, found.iter().filter(|found| found.side == side).map(row))?;
        }
        Ok(())
    }
}
