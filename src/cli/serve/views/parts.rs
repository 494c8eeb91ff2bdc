//! What the pages are made of: sections, tables and the fields of forms.

use anyhow::Result;
use maud::{Markup, html};

use super::Page;
use crate::cli::as_flags;
use crate::cli::print::count;
use crate::cli::serve::question::Parameters;

pub(super) fn problem(error: &anyhow::Error) -> Markup {
    let message = as_flags(&error.to_string());
    html! {
        p.problem {
            @match message.split_once(": lexassoc ") {
                Some((cause, command)) => { (cause) ": " code { "lexassoc " (command) } }
                None => (message),
            }
        }
    }
}

/// One question's answer, or why there is none. The rest of the page is shown either way.
pub(super) fn section(title: &str, about: &str, body: Result<Markup>) -> Markup {
    html! {
        section id=(title.to_lowercase().replace(' ', "-")) {
            h2 { (title) " " small { (about) } }
            (body.unwrap_or_else(|error| problem(&error)))
        }
    }
}

/// A table that the script sorts. The first column names each row, and the others are numbers.
pub(super) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<Markup>>) -> Markup {
    html! {
        table.rows.sortable {
            thead { tr { @for (column, name) in header.iter().enumerate() { th.number[column > 0] scope="col" { (name) } } } }
            tbody { @for row in rows { tr { @for (column, cell) in row.iter().enumerate() { td.number[column > 0] { (cell) } } } } }
        }
    }
}

pub(super) fn score(score: impl Into<Option<f64>>) -> Markup {
    html! { (score.into().map_or("–".into(), |score| format!("{score:.3}"))) }
}

pub(super) fn number(number: impl Into<Option<u64>>) -> Markup {
    html! { (number.into().map_or("–".into(), count)) }
}

pub(super) fn csv_link(command: &str, question: &Parameters) -> Markup {
    html! { a.download href=(question.clone().and("csv", 1).address(&format!("/api/{command}"))) { "Download CSV" } }
}

impl Page<'_> {
    /// The page's one form. Fields anywhere on the page belong to it.
    pub fn form(&self, fields: Markup) -> Markup {
        html! {
            form #question action=(self.path) {
                @for name in self.given.all("model") { input type="hidden" name="model" value=(name); }
                (fields)
                button { "Show" }
            }
        }
    }

    /// A field for a word, which the script completes.
    pub fn word_field(&self, label: &str, name: &str) -> Markup {
        let (value, list) = (self.given.get(name), format!("words-{name}"));
        html! {
            label.wide {
                (label)
                input name=(name) value=(value) list=(list) dir="auto" autocomplete="off" autofocus[value.is_empty()];
            }
            datalist id=(list) {}
        }
    }

    pub fn text_field(&self, label: &str, name: &str, rows: u8) -> Markup {
        html! {
            label.whole {
                (label)
                @if rows > 1 { textarea name=(name) rows=(rows) dir="auto" { (self.given.get(name)) } }
                @else { input name=(name) value=(self.given.get(name)) dir="auto"; }
            }
        }
    }

    /// A field for each condition that is given, and one for another.
    pub fn where_fields(&self, label: &str, name: &str) -> Markup {
        let fields = self.fields();
        let example = fields.iter().find(|&&field| field != "file").or(fields.first());
        html! {
            @if let Some(example) = example {
                @for value in self.given.all(name).chain([""]) {
                    label { (label) input name=(name) value=(value) placeholder={ (example) "=…" } dir="auto"; }
                }
            }
        }
    }

    /// The first of the `options` is the default.
    pub fn choice(&self, label: &str, name: &str, options: &[&str]) -> Markup {
        html! {
            label {
                (label)
                select name=(name) form="question" {
                    @for &option in options {
                        option value=(option) selected[option == self.given.get(name)] { (if option.is_empty() { "–" } else { option }) }
                    }
                }
            }
        }
    }

    pub fn number_field(&self, label: &str, name: &str, usual: u32) -> Markup {
        html! {
            label { (label) input type="number" min="0" name=(name) form="question" value=(self.given.get(name)) placeholder=(usual); }
        }
    }

    /// Why a query has no scores, with links to close spellings.
    pub fn why_unknown(&self, query: &str, parameter: &str) -> Result<Option<Markup>> {
        let text = self.model.subcorpus(&self.conditions()?)?;
        Ok(text.why_unknown(query).map(|error| match error {
            lexassoc_model::Error::UnknownWord { word, suggestions } => html! {
                p.problem {
                    "“" bdi { (word) } "” is not in the vocabulary."
                    @if !suggestions.is_empty() { " Did you mean:" }
                    @for other in suggestions { " " a href=(self.with(parameter, &other)) { bdi { (other) } } }
                }
            },
            other => problem(&other.into()),
        }))
    }

    /// Whether this model, and this part of its corpus, can give a measure.
    pub fn can_give(&self, kind: lexassoc_model::MeasureKind) -> bool {
        self.model.measure(kind, 1.0, 1.0).is_ok()
            && (self.given.get("where").is_empty() || !kind.needs_vectors())
    }

    pub fn conditions(&self) -> Result<Vec<lexassoc_model::Condition>> {
        self.given.all("where").map(|text| text.parse().map_err(anyhow::Error::msg)).collect()
    }

    /// Fails, with the command that would do it, unless the model has an index.
    pub fn require_index(&self) -> Result<()> {
        anyhow::ensure!(
            self.model.has_index(),
            "This needs the corpus's text. Build the model again with it: lexassoc build CORPUS -o {} --index --force",
            self.model.path().display()
        );
        Ok(())
    }
}
