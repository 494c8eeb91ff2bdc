//! What a model is, and where to start.

use anyhow::Result;
use maud::{Markup, html};

use super::Page;
use super::parts::section;
use crate::{figures, report, telling_words};

pub(super) fn draw(page: &Page) -> Result<Markup> {
    let (model, words) = (page.model, telling_words(page.model)?);
    let fields = page.require_index().map(|()| html! { p { "It has the corpus's text, with the fields " (page.fields().join(", ")) "." } });
    let vectors = model.vectors("A list of similar words").map_err(Into::into);
    let vectors = vectors.map(|vectors| html! { p { "Each known word has a vector of " (vectors.dimensions()) " dimensions." } });
    let link = |word: &str| Some(page.scope().and("item", word).address("/word"));
    let graph = figures::graph(&model.whole(), &words, &model.usual_neighbors(), &link);
    Ok(html! {
        (Page { path: "/word", figure: Default::default(), ..*page }.form(page.word_field("Look up a word", "item")))
        section { (report::totals(model)) }
        (section("Some of its subjects", "choose any word", graph.map(|graph| page.show("graph", graph)).map_err(Into::into)))
        div.side-by-side { (section("Index", "", fields)) (section("Vectors", "", vectors)) }
    })
}
