//! Pasted texts and stories.

use anyhow::{Result, bail};
use maud::{Markup, html};

use super::Page;
use super::parts::{csv_link, number, score, section, table};
use crate::cli::cohesion::CohesionCommand;
use crate::cli::serve::api::TightnessQuestion;
use crate::cloze::{Lexicon, Method, Solver, Story, System};
use crate::{Contribution, TextScorer, report};

const LISTED_PAIRS: usize = 12;

pub(super) fn draw_texts(page: &Page) -> Result<Markup> {
    let measures =
        &["pnpmi", "relatedness", "cosine"][..if page.model.has_vectors() { 3 } else { 1 }];
    let form = page.form(html! {
        (page.text_field("A text", "a", 4))
        (page.text_field("Another, to see how the two cohere", "b", 4))
        (page.choice("Measure", "measure", measures))
    });
    let texts = [page.given.get("a"), page.given.get("b")];
    Ok(html! {
        (form)
        div.side-by-side {
            @for (text, title) in texts.into_iter().zip(["First text", "Second text"]).filter(|(text, _)| !text.is_empty()) {
                (section(title, "how strongly its words go together", tightness(page, text)))
            }
        }
        @if !texts.contains(&"") { (section("Cohesion", "how strongly the words of one go with the other's", cohesion(page, texts))) }
    })
}

fn scorer<'a>(page: &Page<'a>) -> Result<TextScorer<'a>> {
    let measure = page.given.all("measure").next().map_or(Ok(Default::default()), str::parse);
    Ok(TextScorer::new(page.model).with_measure(measure.map_err(anyhow::Error::msg)?)?)
}

fn pairs(page: &Page, pairs: &[Contribution]) -> Markup {
    let rows = pairs.iter().map(|pair| {
        let link = html! { a href=(page.pair_address(&pair.a, &pair.b)) { bdi { (pair.a) } " – " bdi { (pair.b) } } };
        vec![link, score(pair.score.unwrap_or(pair.pnpmi)), number(pair.times)]
    });
    table(&["pair", "score", "times"], rows)
}

fn tightness(page: &Page, text: &str) -> Result<Markup> {
    let question = page.given.only(&["model", "measure"]).and("text", text);
    let found = question.command::<TightnessQuestion>()?.answer(page.model)?.text;
    Ok(html! {
        div.figures {
            div { b { (score(found.tightness)) } "tightness" }
            div { b { (found.known) " of " (found.words) } "words known" }
            div { b { (score(found.mean_sentence_cohesion)) } "between sentences" }
        }
        (pairs(page, &scorer(page)?.explain_tightness(text, LISTED_PAIRS)?))
        (csv_link("tightness", &question.and("explain", 1).and("k", LISTED_PAIRS)))
    })
}

fn cohesion(page: &Page, [a, b]: [&str; 2]) -> Result<Markup> {
    let question =
        page.given.only(&["model", "measure", "a", "b"]).and("explain", 1).and("k", LISTED_PAIRS);
    let found = question.command::<CohesionCommand>()?.answer(page.model)?;
    Ok(html! {
        (report::heat_map(&mut scorer(page)?, [a, b])?)
        h3 { "The pairs that add most" }
        (pairs(page, &found.contributions.unwrap_or_default()))
        (csv_link("cohesion", &question))
    })
}

pub(super) fn draw_story(page: &Page) -> Result<Markup> {
    let mut systems = System::NAMES.to_vec();
    systems.sort_by_key(|&name| name != System::default().name());
    let form = page.form(html! {
        (page.text_field("The story's four sentences", "story", 4))
        (page.text_field("Ending 1", "ending1", 1))
        (page.text_field("Ending 2", "ending2", 1))
        (page.choice("System", "system", &systems))
    });
    Ok(
        html! { (form) @if !page.given.get("story").is_empty() { (section("The choice", "", decide(page))) } },
    )
}

fn decide(page: &Page) -> Result<Markup> {
    let (text, endings) = (
        page.given.get("story"),
        ["ending1", "ending2"].map(|name| page.given.get(name).to_owned()),
    );
    let filled = |part: &&str| !part.trim().is_empty();
    let sentences: Vec<_> = match text.lines().filter(filled).count() {
        1 => page.model.tokeniser().sentences(text).filter(filled).collect(),
        _ => text.lines().filter(filled).collect(),
    };
    let Ok(context) = <[&str; 4]>::try_from(&sentences[..]) else {
        bail!(
            "A story has four sentences, and this has {}. Put each on a line of its own.",
            sentences.len()
        );
    };
    if endings.iter().any(String::is_empty) {
        bail!("Give both endings.");
    }
    let system = page
        .given
        .all("system")
        .next()
        .map_or(Ok(System::default()), str::parse)
        .map_err(anyhow::Error::msg)?;
    let story = Story {
        id: "1".into(),
        context: context.map(|sentence| sentence.trim().into()),
        endings,
        answer: None,
    };
    let lexicon = Lexicon::vader();
    let explanation = Solver::new(page.model, Method::Rules(system, &lexicon))?.explain(&story)?;
    Ok(report::decision(page.model, &story, &explanation)?)
}
