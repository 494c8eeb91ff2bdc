//! Which ending of a story wins, and the reason that decided it.

use lexassoc_model::Model;
use maud::{Markup, html};

use super::heat_map;
use crate::cloze::{Explanation, Rule, Story};
use crate::{Result, TextScorer};

pub(crate) fn decision(model: &Model, story: &Story, explanation: &Explanation) -> Result<Markup> {
    let chosen = explanation.ending.map(|ending| ending + 3);
    let context = story.context[explanation.cohesion_from..].join(" ");
    Ok(html! {
        p.verdict { b { (explanation.verdict()) } ". " (explanation.rule.meaning()) }
        table.rows {
            thead { tr { th {} th { "text" } th.number { "sentiment" } th { "from" } } }
            @for (index, (label, text, sentence)) in explanation.rows(story).enumerate() {
                tr.chosen[Some(index) == chosen] {
                    th { (label) }
                    td dir="auto" { (text) }
                    td.number { (format!("{:+.2}", sentence.value)) }
                    td { (sentence.sources()) }
                }
            }
        }
        p { "The context's sentiment is " (format!("{:+.2}", explanation.context_sentiment)) "." }
        @if !explanation.features.is_empty() {
            table.rows {
                thead { tr { th { "what weighs most" } th.number { "weight" } th { "favours" } } }
                @for (name, weight) in &explanation.features {
                    tr {
                        td { (name) }
                        td.number { (format!("{:.2}", weight.abs())) }
                        td { "ending " (if *weight > 0.0 { 1 } else { 2 }) }
                    }
                }
            }
        }
        @if matches!(explanation.rule, Rule::Cohesion | Rule::TieBreak) && explanation.features.is_empty() {
            @for (index, ending) in story.endings.iter().enumerate() {
                h3 { "Cohesion of ending " (index + 1) }
                (heat_map(&mut TextScorer::new(model), [&context, ending])?)
            }
        }
    })
}
