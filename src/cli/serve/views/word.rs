//! A word or an item: its frequency, neighbours, collocates, similar words and lines.

use anyhow::Result;
use lexassoc_model::MeasureKind;
use maud::{Markup, html};

use super::parts::{csv_link, number, score, section, table};
use super::{Page, lines};
use crate::cli::collocates::CollocatesCommand;
use crate::cli::frequency::FrequencyCommand;
use crate::cli::neighbors::NeighborsCommand;
use crate::cli::serve::question::Parameters;
use crate::cli::similar::SimilarCommand;
use crate::figures::{self, MAX_CUES};
use crate::{Collocate, CollocateQuery, SpanMeasure};

pub(super) fn draw(page: &Page) -> Result<Markup> {
    let label =
        if page.model.has_index() { "A word, a phrase, mouse|mice or refugee*" } else { "A word" };
    let form = page.form(
        html! { (page.word_field(label, "item")) (page.where_fields("Only where", "where")) },
    );
    let item = page.given.get("item");
    if item.is_empty() {
        return Ok(form);
    }
    Ok(
        html! { (form) (answers(page, item).unwrap_or_else(|error| section("No answer", "", Err(error)))) },
    )
}

fn answers(page: &Page, item: &str) -> Result<Markup> {
    page.conditions()?;
    let question = page.scope().and("item", item);
    let asked = question.command::<FrequencyCommand>()?;
    let frequency =
        asked.answer(page.model)?.next().transpose()?.filter(|found| found.paragraphs > Some(0));
    let Some(frequency) = frequency else {
        return Ok(html! { section { (page.why_unknown(item, "item")?.unwrap_or_default()) } });
    };
    let ((similar, lines), (neighbors, (graph, collocates))) = rayon::join(
        || (similar(page, item), lines::concordance(page, &question)),
        || {
            (
                neighbors(page, item, &question),
                rayon::join(|| graph(page, item), || collocates(page, item, &question)),
            )
        },
    );
    Ok(html! {
        section.figures {
            h1 dir="auto" { (item) }
            div { b { (number(frequency.tokens)) } "tokens" }
            div { b { (number(frequency.paragraphs)) } "paragraphs" }
            div { b { (frequency.per_million.map_or("–".into(), |rate| format!("{rate:.1}"))) } "per million" }
        }
        div.side-by-side {
            (section("Neighbours", "words that share its paragraphs", neighbors))
            (section("Collocates", "words that stand near it", collocates))
        }
        (section("Graph", "choose a word to add its neighbours", graph))
        (section("Similar words", "words that are used like it", similar))
        (section("Lines", "", lines))
        (lines::trend(page, &question))
    })
}

/// The question of the table of neighbours, and of the graph.
fn ranking(page: &Page, question: &Parameters) -> Parameters {
    with_stop_words(page, question).and("measure", page.given.get("measure"))
}

fn with_stop_words(page: &Page, question: &Parameters) -> Parameters {
    match page.given.get("stop_words") {
        "listed" => question.clone().and("keep_stopwords", 1),
        "left out" => question.clone().and("drop_stopwords", 1),
        _ => question.clone(),
    }
}

fn neighbors(page: &Page, item: &str, question: &Parameters) -> Result<Markup> {
    let usual = page.model.usual_neighbors().measure.kind();
    let others = MeasureKind::ALL.into_iter().filter(|&kind| kind != usual && page.can_give(kind));
    let names: Vec<_> = [usual].into_iter().chain(others).map(MeasureKind::name).collect();
    let question = ranking(page, question).and("k", page.given.get("k"));
    let list = || {
        let (found, measure) = question.command::<NeighborsCommand>()?.answer(page.model)?;
        let rows = found.iter().map(|found| {
            let pair = html! { a href=(page.pair_address(item, &found.word)) title="The pair, and its paragraphs" { (found.count.map_or(html! { "pair" }, number)) } };
            vec![page.word_link(&found.word), score(found.score), score(found.pnpmi), pair]
        });
        anyhow::Ok(
            html! { (table(&["word", measure.name(), "PNPMI", "paragraphs"], rows)) (csv_link("neighbors", &question)) },
        )
    };
    Ok(html! {
        div.controls {
            (page.choice("Measure", "measure", &names))
            (page.number_field("Rows", "k", 20))
            (page.choice("Stop words", "stop_words", &["as usual", "listed", "left out"]))
        }
        (list().unwrap_or_else(|error| super::parts::problem(&error)))
    })
}

fn graph(page: &Page, item: &str) -> Result<Markup> {
    let cues: Vec<_> = [item].into_iter().chain(page.given.all("grow")).map(String::from).collect();
    let mut question = ranking(page, &page.scope());
    question = cues.iter().fold(question, |question, cue| question.and("word", cue));
    let query = question.command::<NeighborsCommand>()?.ranking.query(page.model)?;
    let link = |word: &str| match cues.iter().any(|cue| cue == word) || cues.len() == MAX_CUES {
        true => Some(page.scope().and("item", word).address("/word")),
        false => Some(page.given.clone().and("grow", word).address(page.path) + "#graph"),
    };
    Ok(page.show(
        "graph",
        figures::graph(&page.model.subcorpus(&page.conditions()?)?, &cues, &query, &link)?,
    ))
}

fn collocates(page: &Page, item: &str, question: &Parameters) -> Result<Markup> {
    page.require_index()?;
    let carry = |question: Parameters, name: &str| question.and(name, page.given.get(name));
    let question = ["left", "right", "k"].into_iter().fold(with_stop_words(page, question), carry);
    let question = question.and("measure", page.given.get("span_measure"));
    let list = || {
        let found = question.command::<CollocatesCommand>()?.answer(page.model)?;
        let rows = found.iter().map(|found| {
            let pair = html! { a href=(page.pair_address(item, &found.word)) title="The pair, and its paragraphs" { (number(found.count)) } };
            vec![page.word_link(&found.word), score(found.score), pair, positions(found)]
        });
        let measure = found.first().map_or("score", |found| found.measure.name());
        anyhow::Ok(
            html! { (table(&["word", measure, "count", "positions"], rows)) (csv_link("collocates", &question)) },
        )
    };
    Ok(html! {
        div.controls {
            (page.choice("Measure", "span_measure", SpanMeasure::NAMES))
            (page.number_field("Left", "left", CollocateQuery::default().left))
            (page.number_field("Right", "right", CollocateQuery::default().right))
        }
        (list().unwrap_or_else(|error| super::parts::problem(&error)))
    })
}

/// A bar for each offset, on either side of a mark for the node. It sorts by the commonest offset.
fn positions(found: &Collocate) -> Markup {
    let (commonest, most) =
        found.positions.iter().copied().max_by_key(|&(_, count)| count).unwrap_or((0, 1));
    let bar = |&(offset, count): &(isize, u64)| {
        html! {
            i title=(format!("{offset:+}: {count}")) style=(format!("height:{}%", 100 * count / most.max(1))) {}
        }
    };
    let (left, right) =
        found.positions.split_at(found.positions.partition_point(|&(offset, _)| offset < 0));
    html! {
        span.positions role="img" aria-label=(format!("mostly at {commonest:+}")) data-order=(commonest) {
            @for position in left { (bar(position)) } i.node {} @for position in right { (bar(position)) }
        }
    }
}

fn similar(page: &Page, item: &str) -> Result<Markup> {
    page.model.vectors("A list of similar words")?;
    if page.model.term(item)?.known().is_none() {
        anyhow::bail!("Only single known words have vectors.");
    }
    let question = page.given.only(&["model"]).and("word", item);
    let found = question.command::<SimilarCommand>()?.answer(page.model)?;
    Ok(html! {
        @if !page.given.get("where").is_empty() { p { "Vectors are of the whole corpus." } }
        ul.chips { @for near in &found { li { (page.word_link(&near.word)) small { (format!("{:.2}", near.score)) } } } }
        (csv_link("similar", &question))
    })
}
