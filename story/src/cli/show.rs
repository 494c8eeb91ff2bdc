//! Evaluations as tables.

use anyhow::Result;
use lexassoc::cli::print;

use crate::scorer::{Evaluation, Figures};

/// A row for each named evaluation, and for its control.
pub fn evaluations(named: &[(String, &Evaluation)]) -> Result<()> {
    let mut rows: Vec<(&str, &Figures)> = Vec::new();
    for (name, evaluation) in named {
        rows.push((name, &evaluation.figures));
        rows.extend(evaluation.ending_only.as_ref().map(|control| ("ending only", control)));
    }
    let table = |header: &[&str], cells: &dyn Fn(&Figures) -> Vec<String>| {
        print::line("")?;
        print::table(header, rows.iter().map(|row| [vec![row.0.into()], cells(row.1)].concat()))
    };
    let first = rows[0].1;
    if first.single.accuracy.is_some() {
        let header = [
            "",
            "single story",
            "95% interval",
            "F1 coherent",
            "F1 incoherent",
            "choice",
            "95% interval",
        ];
        table(&header, &|figures| {
            let f1 = [figures.f1_coherent, figures.f1_incoherent].map(print::score);
            [print::accuracy(figures.single), f1, print::accuracy(figures.choice)].concat()
        })?;
    }
    if first.kinds.len() > 1 {
        let names = first.kinds.keys().flat_map(|kind| [kind, "95% interval"]);
        table(&Vec::from_iter([""].into_iter().chain(names)), &|figures| {
            figures.kinds.values().copied().flat_map(print::accuracy).collect()
        })?;
    }
    if first.pearson.is_some() {
        let header = ["", "Pearson", "95% interval", "of log odds", "95% interval", "Spearman"];
        table(&header, &|figures| {
            let cells = |accuracy, interval| {
                print::accuracy(lexassoc::cloze::Accuracy { accuracy, interval })
            };
            let plain = cells(figures.pearson, figures.pearson_interval);
            let of_log_odds =
                cells(figures.pearson_of_log_odds, figures.pearson_of_log_odds_interval);
            [&plain[..], &of_log_odds, &[print::score(figures.spearman)]].concat()
        })?;
    }
    Ok(())
}
