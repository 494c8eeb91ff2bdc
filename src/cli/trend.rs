use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use lexassoc_files::Saved;
use lexassoc_model::Model;

use super::flags::{WhereFlag, choice};
use super::messages::tell;
use super::print::{self, OutputFlags, count};
use crate::{Period, TrendFigure, TrendPoint, figures};

/// Follow an item's frequency, or a pair's NPMI, across the values of a field
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  lexassoc trend model \"refugee*\" --by agency
  lexassoc trend model climate change --by date --per year -o trend.svg")]
pub(super) struct TrendCommand {
    /// The folder of a model that was built with --index
    model: PathBuf,
    /// One item for its frequency, or two for their NPMI
    #[arg(required = true, num_args = 1..=2, value_name = "ITEM")]
    items: Vec<String>,
    /// The field
    #[arg(long, value_name = "FIELD")]
    by: String,
    /// Pool the field's dates, which are written as 1995-03-28
    #[arg(long, value_name = "PERIOD", value_parser = choice::<Period>(Period::NAMES))]
    per: Option<Period>,
    /// Draw it in this SVG file too
    #[arg(short, long, value_name = "FIGURE.svg")]
    output: Option<PathBuf>,
    #[command(flatten)]
    part: WhereFlag,
    #[command(flatten)]
    printed: OutputFlags,
}

impl TrendCommand {
    pub fn answer(&self, model: &Model) -> Result<Vec<TrendPoint>> {
        Ok(crate::trend(&self.part.of(model)?, &self.items, &self.by, self.per)?)
    }

    pub fn figure(&self, points: &[TrendPoint]) -> figures::Figure {
        figures::trend(
            &self.items.join(" and "),
            self.per.map_or(&*self.by, |per| per.name()),
            points,
        )
    }

    pub fn run(self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let points = self.answer(&model)?;
        if let Some(path) = &self.output {
            let is_printed = Saved::is_standard_output(path);
            if !is_printed
                && path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("svg"))
            {
                bail!(
                    "{}: the figure is SVG. End its name in .svg; for a table, use --csv",
                    path.display()
                );
            }
            Saved::whole(path, &model.files(), self.figure(&points).file().as_bytes())?;
            if is_printed {
                return Ok(());
            }
            tell(format_args!("Wrote {}", path.display()));
        }
        self.printed.print(&points, || self.show(&points))
    }

    fn show(&self, points: &[TrendPoint]) -> Result<()> {
        let most = points
            .iter()
            .filter_map(|point| point.figure.get())
            .fold(0.0, |most, value| value.abs().max(most));
        let row = |point: &TrendPoint| {
            let places = if matches!(point.figure, TrendFigure::Frequency { .. }) { 1 } else { 3 };
            let number =
                |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.places$}"));
            let (interval, drawn) = match point.figure.get() {
                Some(value) => {
                    (format!("{} to {}", number(point.low), number(point.high)), bar(value / most))
                }
                None => ("-".into(), point.status.name().replace('_', " ")),
            };
            [
                point.label().into(),
                count(point.paragraphs),
                count(point.count),
                number(point.figure.get()),
                interval,
                drawn,
            ]
        };
        let figure = points.first().map_or("", |point| point.figure.name());
        print::table(
            &[&self.by, "paragraphs", "count", figure, "95% interval", ""],
            points.iter().map(row),
        )
    }
}

/// A bar for a share from −1 to 1. A negative one is shaded.
fn bar(share: f64) -> String {
    const COLUMNS: f64 = 24.0;
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (8.0 * COLUMNS * share.abs()).round() as usize;
    if share < 0.0 {
        "░".repeat(eighths.div_ceil(8))
    } else {
        "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
    }
}
