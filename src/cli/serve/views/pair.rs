//! Two items: every measure, their trend, and the paragraphs that they share.

use anyhow::Result;
use lexassoc_model::MeasureKind;
use maud::{Markup, html};

use super::parts::{csv_link, number, score, section};
use super::{Page, lines};
use crate::cli::pair::PairCommand;

pub(super) fn draw(page: &Page) -> Result<Markup> {
    let form = page.form(html! {
        (page.word_field("First word", "a")) (page.word_field("Second word", "b")) (page.where_fields("Only where", "where"))
    });
    let (a, b) = (page.given.get("a"), page.given.get("b"));
    if a.is_empty() || b.is_empty() {
        return Ok(form);
    }
    Ok(
        html! { (form) (answers(page, a, b).unwrap_or_else(|error| section("No answer", "", Err(error)))) },
    )
}

fn answers(page: &Page, a: &str, b: &str) -> Result<Markup> {
    page.conditions()?;
    let kinds: Vec<_> = MeasureKind::ALL.into_iter().filter(|&kind| page.can_give(kind)).collect();
    let question = page
        .scope()
        .and("a", a)
        .and("b", b)
        .and("measure", Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(","));
    let asked = question.command::<PairCommand>()?;
    let answer = asked.answer(page.model)?;
    let measures = html! {
            table.rows {
                @for &kind in &kinds { tr { th scope="row" { (kind.name()) } td.number { (score(answer.scores.get(kind))) } td { (meaning(kind)) } } }
            }
            @if let Err(error) = page.model.vectors("A cosine") { (super::parts::problem(&error.into())) }
    (csv_link("pair", &question))
        };
    Ok(html! {
        section.figures {
            h1 { (page.word_link(a)) " and " (page.word_link(b)) small { (answer.status.name().replace('_', " ")) } }
            div { b { (number(answer.count_a)) } "with " bdi { (a) } }
            div { b { (number(answer.count_b)) } "with " bdi { (b) } }
            div { b { (number(answer.counted.and_then(|counted| counted.count))) } "with both" }
        }
        @for (query, name) in [(a, "a"), (b, "b")] {
            @if let Some(reason) = page.why_unknown(query, name)? { section { (reason) } }
        }
        @if answer.count_a.and(answer.count_b).is_some() {
            (section("Measures", "", Ok(measures)))
            (lines::trend(page, &page.scope().and("item", a).and("item", b)))
            (section("Paragraphs", "in which the two meet", lines::concordance(page, &page.scope().and("item", a).and("with", b))))
        }
    })
}

fn meaning(kind: MeasureKind) -> &'static str {
    match kind {
        MeasureKind::Pnpmi => {
            "From 0 for chance or less to 1 for always together. It favours rare words."
        }
        MeasureKind::Npmi => "The same, but it goes down to −1 for words that never meet.",
        MeasureKind::Pmi => "The logarithm of how many times more often than chance they meet.",
        MeasureKind::Ppmi => "The same, but never under 0.",
        MeasureKind::G2 => {
            "How strong the evidence is that this is not chance. Above 10.83, p is under 0.001."
        }
        MeasureKind::TScore => {
            "How sure it is that they meet more than by chance. It favours common words."
        }
        MeasureKind::Logdice => {
            "How much of their use they share, up to 14. It does not grow with the corpus."
        }
        MeasureKind::Conditional => {
            "The share of the first word's paragraphs that hold the second."
        }
        MeasureKind::Salience => {
            "How likely people are to think of the second, given the first. It ranks neighbours."
        }
        MeasureKind::Cosine => {
            "How alike their contexts are, up to 1, whether or not they ever meet."
        }
        _ => "The blend of cosine and PNPMI that agrees best with people's ratings.",
    }
}
