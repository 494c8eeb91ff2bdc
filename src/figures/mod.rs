//! Drawings in SVG, for the report, the explorer and files of their own. The templates escape every
//! word, so a corpus's text stays text.

mod differences;
mod distributions;
mod graph;
mod plot;
mod trend;

pub use differences::differences;
pub(crate) use distributions::{histogram, rank_frequency};
pub use graph::{MAX_CUES, graph};
use maud::{Markup, PreEscaped, Render, html};
pub use trend::trend;

/// The style sheet of a page that holds figures.
pub(crate) const STYLE: &str = include_str!("figure.css");

/// A drawing.
#[derive(Debug, Clone)]
pub struct Figure {
    width: f64,
    height: f64,
    /// What it shows, for those who cannot see it.
    description: String,
    marks: Markup,
}

impl Figure {
    /// The text of an SVG file that needs nothing else.
    pub fn file(&self) -> String {
        let Self { width, height, description, marks } = self;
        let file = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                title { (plain(description)) }
                style { (PreEscaped(STYLE)) }
                rect width="100%" height="100%" fill="#fff" {}
                (marks)
            }
        };
        file.into_string() + "\n"
    }

    /// The same as a part of a page. It grows and shrinks only as far as its text stays easy to read.
    pub(crate) fn inline(&self) -> Markup {
        let limits =
            format!("min-width:{:.0}px;max-width:{:.0}px", 0.7 * self.width, 1.2 * self.width);
        html! { svg style=(limits) viewBox={ "0 0 " (self.width) " " (self.height) } role="group" aria-label=(self.description) { (self.marks) }
        }
    }
}

/// A coordinate. A tenth of a pixel is exact enough.
struct At(f64);

impl Render for At {
    fn render_to(&self, out: &mut String) {
        *out += &format!("{:.1}", self.0);
    }
}

/// XML has no way to write control characters.
fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ")
}

/// A word, cut short if it would run across a figure.
fn label(text: &str) -> String {
    const MAX_CHARACTERS: usize = 24;
    let more = text.chars().nth(MAX_CHARACTERS).map(|_| '…');
    plain(text).chars().take(MAX_CHARACTERS).chain(more).collect()
}
