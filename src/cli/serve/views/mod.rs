//! The explorer's pages. Each is whole without its script, and all that it shows is in its address.

mod compare;
mod home;
mod lines;
mod pair;
mod parts;
mod texts;
mod word;

use std::sync::OnceLock;

use anyhow::Result;
use lexassoc_model::Model;
use maud::{DOCTYPE, Markup, html};

use super::question::Parameters;
use super::site::{Reply, Site};
use crate::figures::Figure;

/// Each page's path, its name in the menu, and what draws it.
type View = (&'static str, &'static str, fn(&Page) -> Result<Markup>);

const VIEWS: [View; 6] = [
    ("/", "Corpus", home::draw),
    ("/word", "Word", word::draw),
    ("/pair", "Pair", pair::draw),
    ("/texts", "Texts", texts::draw_texts),
    ("/story", "Story", texts::draw_story),
    ("/compare", "Compare", compare::draw),
];

const HTML: &str = "text/html; charset=utf-8";

/// What a view draws from.
struct Page<'a> {
    site: &'a Site,
    model: &'a Model,
    path: &'a str,
    given: &'a Parameters,
    /// The figure that `svg` in the address asks for in place of the page, once it has been drawn.
    figure: OnceLock<Figure>,
}

pub(super) fn reply(site: &Site, path: &str, given: &Parameters) -> Result<Option<Reply>> {
    let Some(&(_, name, draw)) = VIEWS.iter().find(|view| view.0 == path) else { return Ok(None) };
    let served = site.find(given.get("model"))?;
    let page = Page { site, model: &served.model, path, given, figure: OnceLock::new() };
    let main = draw(&page).unwrap_or_else(|error| html! { section { (parts::problem(&error)) } });
    if let Some(figure) = page.figure.get() {
        let download = Some(format!("{}.svg", given.get("svg")));
        return Ok(Some(Reply { download, ..Reply::new("image/svg+xml", figure.file()) }));
    }
    let subject = if matches!(path, "/word" | "/pair") {
        [given.get("item"), given.get("a"), given.get("b")].join(" ")
    } else {
        String::new()
    };
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (if subject.trim().is_empty() { name } else { subject.trim() }) " · " (served.name) " · lexassoc" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/style.css";
                script src="/explorer.js" type="module" {}
            }
            body {
                header {
                    b.brand { "lexassoc" }
                    nav aria-label="Views" {
                        @for (to, name, _) in VIEWS {
                            a href=(given.only(&["model"]).address(to)) aria-current=[(to == path).then_some("page")] { (name) }
                        }
                    }
                    @if site.models.len() > 1 && path != "/compare" {
                        nav.models aria-label="Models" {
                            @for other in &site.models {
                                @let address = given.without(&["model", "where", "by", "per", "grow", "skip"]).and("model", &other.name).address(path);
                                a href=(address) aria-current=[(other.name == served.name).then_some("true")] { (other.name) }
                            }
                        }
                    }
                }
                main { (main) }
            }
        }
    };
    Ok(Some(Reply::new(HTML, document.into_string())))
}

/// The page for an address that has no view, such as an old bookmark.
pub(super) fn lost(problem: &str) -> Reply {
    let document = html! {
        (DOCTYPE)
        title { "lexassoc" }
        link rel="stylesheet" href="/style.css";
        section { p.problem { (problem) } a href="/" { "Go to the start" } }
    };
    Reply::new(HTML, document.into_string())
}

impl Page<'_> {
    /// The model and the part of its corpus, which every question and link carries on.
    fn scope(&self) -> Parameters {
        self.given.only(&["model", "where"])
    }

    /// This page with another value for a parameter.
    fn with(&self, name: &str, value: impl ToString) -> String {
        self.given.without(&[name]).and(name, value).address(self.path)
    }

    fn word_link(&self, word: &str) -> Markup {
        html! { a href=(self.scope().and("item", word).address("/word")) { bdi { (word) } } }
    }

    fn pair_address(&self, a: &str, b: &str) -> String {
        self.scope().and("a", a).and("b", b).address("/pair")
    }

    fn fields(&self) -> Vec<&str> {
        self.model.index("").and_then(|index| index.fields()).unwrap_or_default()
    }

    fn show(&self, name: &str, figure: Figure) -> Markup {
        let shown = html! { figure { (figure.inline()) } a.download href=(self.with("svg", name)) { "Download SVG" } };
        if self.given.get("svg") == name {
            self.figure.get_or_init(|| figure);
        }
        shown
    }
}
