use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lexassoc_model::Model;
use unicode_width::UnicodeWidthChar;

use super::flags::{WhereFlag, choice};
use super::messages::tell;
use super::print::{self, OutputFlags, count};
use crate::{Concordance, ConcordanceQuery, Line, LineOrder};

/// The columns on either side of the match, unless a window is given.
const SIDE_COLUMNS: usize = 42;

/// Show a word or phrase in its context, as it was written
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc concordance model \"climate change\" --sort left
  lexassoc concordance model \"refugee*\" --sample -n 200 --csv > lines.csv
  lexassoc concordance model doctor --with hospital")]
pub(super) struct ConcordanceCommand {
    /// The folder of a model that was built with --index
    model: PathBuf,
    /// A word, "ice cream", "mouse|mice" or "refugee*"
    item: String,
    /// Show the paragraphs that the two share, as `pair` counts them, with both marked
    #[arg(long, value_name = "ITEM")]
    with: Option<String>,
    /// How many lines to show
    #[arg(short = 'n', long, value_name = "N", default_value_t = ConcordanceQuery::default().count)]
    count: usize,
    /// How many lines to pass over first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: usize,
    /// The tokens to show on either side [default: 10; all for --with]
    #[arg(long, value_name = "N")]
    window: Option<u32>,
    /// The order: the corpus's, or by the words on one side
    #[arg(long, value_name = "HOW", default_value_t, value_parser = choice::<LineOrder>(LineOrder::NAMES))]
    sort: LineOrder,
    /// Draw the lines at random
    #[arg(long)]
    sample: bool,
    /// Decides which lines are drawn, and implies --sample [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    part: WhereFlag,
    #[command(flatten)]
    output: OutputFlags,
}

impl ConcordanceCommand {
    pub fn answer(&self, model: &Model) -> Result<Concordance> {
        let Self { count, skip, window, sort: order, .. } = *self;
        let (with, sample) = (self.with.clone(), self.seed.or(self.sample.then_some(0)));
        let query = ConcordanceQuery { count, skip, with, window, order, sample };
        Ok(crate::concordance(&self.part.of(model)?, &self.item, &query)?)
    }

    pub fn run(self) -> Result<()> {
        let Concordance { total, lines } = self.answer(&Model::open(&self.model)?)?;
        self.output.print(&lines, || self.show(&lines))?;
        let what = if self.with.is_some() { "paragraphs" } else { "lines" };
        let more = if (lines.len() as u64) < total { ". -n gives more" } else { "" };
        tell(format_args!("{} of {} {what}{more}", count(lines.len() as u64), count(total)));
        Ok(())
    }

    fn show(&self, lines: &[Line]) -> Result<()> {
        let source = |line: &Line| format!("{}:{}", line.source, line.line);
        if self.with.is_some() {
            return lines.iter().try_for_each(|line| {
                let fields: String =
                    line.fields.iter().map(|(name, value)| format!("  {name}={value}")).collect();
                let text = on_one_line(line.marked.as_deref().unwrap_or_default());
                print::line(format_args!("{}{}\n  {text}\n", source(line), on_one_line(&fields)))
            });
        }
        let sides = lines.iter().flat_map(|line| [&line.left, &line.right]).map(|side| width(side));
        let side = sides.max().unwrap_or(0).min(if self.window.is_some() {
            usize::MAX
        } else {
            SIDE_COLUMNS
        });
        let widest = lines.iter().map(|line| width(&line.matched)).max().unwrap_or(0);
        let mut out = String::new();
        for line in lines {
            let left: String =
                fit(on_one_line(line.left.trim_end()).chars().rev(), side).chars().rev().collect();
            let rest =
                format!("{}  {}", on_one_line(&line.matched), on_one_line(line.right.trim_start()));
            out += &format!("{left}  {}  {}\n", fit(rest.chars(), widest + 2 + side), source(line));
        }
        if out.is_empty() { Ok(()) } else { print::line(out.trim_end_matches('\n')) }
    }
}

/// A tab would break the alignment, and a field may have a line end.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_whitespace, " ")
}

fn width(text: &str) -> usize {
    text.chars().map(|c| c.width().unwrap_or(1)).sum()
}

/// As many characters as fill these columns of a terminal, and then spaces.
fn fit(characters: impl Iterator<Item = char>, mut columns: usize) -> String {
    let mut fitted = String::new();
    for character in characters {
        let Some(rest) = columns.checked_sub(character.width().unwrap_or(1)) else { break };
        fitted.push(character);
        columns = rest;
    }
    fitted + &" ".repeat(columns)
}
