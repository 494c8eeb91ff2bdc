//! The sections that a word and a pair both have: their text, and their trend.

use anyhow::Result;
use maud::{Markup, html};

use super::Page;
use super::parts::{csv_link, number, section};
use crate::cli::concordance::ConcordanceCommand;
use crate::cli::serve::question::Parameters;
use crate::cli::trend::TrendCommand;
use crate::{Concordance, Line, LineOrder};

const PAGE_LINES: usize = 15;
/// The lines that a download has at most.
const DOWNLOADED_LINES: u64 = 1000;

/// A page of an item's lines or, if the `question` is `with` another, of their paragraphs.
pub(super) fn concordance(page: &Page, question: &Parameters) -> Result<Markup> {
    page.require_index()?;
    let (is_pair, skip) =
        (!question.get("with").is_empty(), page.given.get("skip").parse().unwrap_or(0usize));
    let question = question.clone().and("sort", page.given.get("sort"));
    let asked =
        question.clone().and("n", PAGE_LINES).and("skip", skip).command::<ConcordanceCommand>()?;
    let Concordance { total, lines } = asked.answer(page.model)?;
    let (end, anchor) = (skip + lines.len(), if is_pair { "#paragraphs" } else { "#lines" });
    Ok(html! {
        @if is_pair {
            @for line in &lines {
                blockquote.paragraph {
                    p dir="auto" { @for (piece, is_marked) in line.pieces() { @if is_marked { mark { (piece) } } @else { (piece) } } }
                    cite { (source(line)) }
                }
            }
        } @else {
            div.controls { (page.choice("Sort by", "sort", LineOrder::NAMES)) }
            div.concordance {
                @for line in &lines {
                    div dir="auto" title=(source(line)) {
                        span.before { span { (line.left) } } mark { (line.matched) } span.after { (line.right) }
                    }
                    cite { (source(line)) }
                }
            }
        }
        nav.pages aria-label="Pages" {
            @if skip > 0 { a rel="prev" href=(page.with("skip", skip.saturating_sub(PAGE_LINES)) + anchor) { "Earlier" } }
            span { ((skip + 1).min(end)) "–" (end) " of " (number(total)) }
            @if (end as u64) < total { a rel="next" href=(page.with("skip", end) + anchor) { "Later" } }
        }
        (csv_link("concordance", &question.and("n", DOWNLOADED_LINES)))
        @if total > DOWNLOADED_LINES { small { "the first " (number(DOWNLOADED_LINES)) } }
    })
}

fn source(line: &Line) -> String {
    let fields = line.fields.values().map(|value| format!("{value} · "));
    format!("{}{}:{}", fields.collect::<String>(), line.source, line.line)
}

/// The trend of the `question`'s items. It is drawn for a field that is chosen or, at first, by date.
pub(super) fn trend(page: &Page, question: &Parameters) -> Markup {
    /// More groups are of no use in a figure.
    const MAX_GROUPS: usize = 400;
    let mut fields = page.fields();
    // A date says most. A file or a title may have a group for each document.
    fields.sort_by_key(|&field| {
        (!matches!(field, "date" | "year"), matches!(field, "file" | "title"))
    });
    let Some(&first) = fields.first() else { return html! {} };
    if matches!(first, "file" | "title") {
        fields.insert(0, "");
    }
    let by = Some(page.given.get("by")).filter(|by| !by.is_empty()).unwrap_or(fields[0]);
    let periods =
        if by == "date" { ["year", "month", "value"] } else { ["value", "year", "month"] };
    let per = Some(page.given.get("per"))
        .filter(|per| !per.is_empty() && by == "date")
        .unwrap_or(periods[0]);
    let question = question.clone().and("by", by).and("per", if per == "value" { "" } else { per });
    let figure = || {
        let asked = question.command::<TrendCommand>()?;
        let points = asked.answer(page.model)?;
        anyhow::Ok(html! {
            @if points.len() <= MAX_GROUPS { (page.show("trend", asked.figure(&points))) }
            @else { p { "There are " (number(points.len() as u64)) " groups, too many to draw." } }
            (csv_link("trend", &question))
        })
    };
    let body = html! {
        div.controls { (page.choice("By", "by", &fields)) @if by == "date" { (page.choice("Per", "per", &periods)) } }
        @if !by.is_empty() { (figure().unwrap_or_else(|error| super::parts::problem(&error))) }
    };
    section("Trend", "across the values of a field", Ok(body))
}
