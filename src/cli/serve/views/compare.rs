//! Two models, or two parts of one.

use anyhow::Result;
use maud::{Markup, html};

use super::Page;
use super::parts::{csv_link, number, score, section, table};
use crate::cli::compare::CompareCommand;
use crate::cli::serve::site::Served;
use crate::{Difference, Side, figures};

pub(super) fn draw(page: &Page) -> Result<Markup> {
    let sides = page.site.sides(page.given)?;
    let fields = |side: usize, model: &str, part: &str| {
        let mut names: Vec<_> = page.site.models.iter().map(|served| &*served.name).collect();
        names.sort_by_key(|&name| name != sides[side].name);
        let of_side = Page { model: &sides[side].model, figure: Default::default(), ..*page };
        html! { (page.choice(["First", "Second"][side], model, &names)) (of_side.where_fields("where", part)) }
    };
    let form = page.form(html! {
        (fields(0, "a", "where_a")) (fields(1, "b", "where_b")) (page.word_field("The company of one word", "word"))
    });
    let names = [(sides[0], "where_a"), (sides[1], "where_b")].map(|(served, part)| {
        Vec::from_iter([&*served.name].into_iter().chain(page.given.all(part))).join(" ")
    });
    let title = if page.given.get("word").is_empty() { "Key words" } else { "Changed company" };
    let found = match names[0] == names[1] {
        true => Err(anyhow::anyhow!(
            "Choose a part of the corpus for each side, or serve two models: lexassoc serve FIRST SECOND"
        )),
        false => differences(page, sides, [&names[0], &names[1]]),
    };
    Ok(html! { (form) (section(title, "", found)) })
}

fn differences(page: &Page, sides: [&Served; 2], names: [&str; 2]) -> Result<Markup> {
    let question = page.given.only(&["a", "b", "word", "where_a", "where_b", "k"]);
    let found = question
        .without(&["a", "b"])
        .command::<CompareCommand>()?
        .answer(&sides[0].model, &sides[1].model)?;
    anyhow::ensure!(!found.is_empty(), "No word differs beyond chance.");
    let row = |found: &Difference| {
        let side = usize::from(found.side == Side::B);
        let scope = page.given.only(&[]).and("model", &sides[side].name);
        let scope = page
            .given
            .all(["where_a", "where_b"][side])
            .fold(scope, |scope, part| scope.and("where", part));
        let address = match page.given.get("word") {
            "" => scope.and("item", &found.word).address("/word"),
            word => scope.and("a", word).and("b", &found.word).address("/pair"),
        };
        let link = html! { a href=(address) { bdi { (found.word) } } };
        vec![
            link,
            score(found.score),
            number(found.count_a),
            number(found.count_b),
            score(found.log_ratio),
        ]
    };
    Ok(html! {
        (page.show("differences", figures::differences(names, &found)))
        div.side-by-side {
            @for (&side, name) in Side::ALL.iter().zip(names) {
                div {
                    h3 { "More in " bdi { (name) } }
                    (table(&["word", "score", "in first", "in second", "log ratio"], found.iter().filter(|found| found.side == side).map(row)))
                }
            }
        }
        (csv_link("compare", &question))
    })
}
