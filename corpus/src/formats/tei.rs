//! TEI: the paragraphs and verse of each `<body>`.

use quick_xml::events::{BytesStart, Event};

use super::markup::unescape;
use super::reader::{Reader, State, after_last, cut_off};
use crate::layout;
use crate::units::{Problem, Units};

/// Elements that end a paragraph. So a stanza is one, and so is a speech in verse.
const BLOCKS: &[&str] =
    &["p", "ab", "lg", "sp", "u", "item", "div", "div1", "div2", "div3", "body"];
/// Elements that part words, though they stand inside a paragraph.
const SPACED: &[&str] =
    &["l", "lb", "pb", "cb", "w", "s", "gap", "space", "cell", "said", "q", "quote"];
/// What is not the running text: headings, the editor's work, and rejected readings.
const HIDDEN: &[&str] = &[
    "head",
    "trailer",
    "note",
    "fw",
    "figure",
    "speaker",
    "stage",
    "castList",
    "desc",
    "formula",
    "del",
    "rdg",
    "interpGrp",
    "spanGrp",
    "linkGrp",
];
/// In a `<choice>`, these stand beside the form that is read.
const ALTERNATIVES: &[&str] = &["sic", "orig", "abbr"];

pub(super) struct Tei;

fn joins_words(tag: &BytesStart) -> bool {
    tag.try_get_attribute("break").ok().flatten().is_some_and(|attribute| attribute.value == "no")
}

impl Reader for Tei {
    fn describe(&self) -> String {
        "TEI".into()
    }

    fn pause(&self, bytes: &[u8]) -> Option<usize> {
        ["</p>", "</lg>", "</sp>", "</u>", "</ab>", "</l>", "</s>"]
            .iter()
            .find_map(|end| after_last(bytes, end))
    }

    fn parse(&self, text: &str, state: &mut State, out: &mut Units) -> Result<(), Problem> {
        let mut xml = quick_xml::Reader::from_str(text);
        // A chunk is not a whole XML document.
        xml.config_mut().check_end_names = false;
        xml.config_mut().allow_unmatched_ends = true;
        let (mut paragraph, mut in_choice, mut is_joined) = (String::new(), false, false);
        let flush = |paragraph: &mut String, out: &mut Units| {
            out.text(&layout::joined(&unescape(paragraph))).inspect(|()| paragraph.clear())
        };
        loop {
            out.at = xml.buffer_position() as usize;
            let Ok(event) = xml.read_event() else {
                return out.bad_record(cut_off("this element"));
            };
            let is_shown = state.bodies > 0 && state.hidden == 0;
            let (name, opens, closes) = match &event {
                Event::Eof => return flush(&mut paragraph, out),
                Event::Text(_) | Event::GeneralRef(_) if is_shown => {
                    let source = &text[out.at..xml.buffer_position() as usize];
                    paragraph +=
                        if std::mem::take(&mut is_joined) { source.trim_start() } else { source };
                    continue;
                }
                Event::Empty(tag) if is_shown && joins_words(tag) => {
                    paragraph.truncate(
                        paragraph.trim_end().trim_end_matches(['-', '¬', '\u{AD}']).len(),
                    );
                    is_joined = true;
                    continue;
                }
                Event::Start(tag) => (tag.local_name().into_inner(), true, false),
                Event::Empty(tag) => (tag.local_name().into_inner(), true, true),
                Event::End(tag) => (tag.local_name().into_inner(), false, true),
                _ => continue,
            };
            let depth =
                |depth: usize| (depth + usize::from(opens)).saturating_sub(usize::from(closes));
            if HIDDEN.contains(&name) || in_choice && ALTERNATIVES.contains(&name) {
                state.hidden = depth(state.hidden);
                // Only a reading, or what stands between two pages, can be inside a word.
                paragraph.extend(
                    ["note", "stage", "speaker", "head", "figure"].contains(&name).then_some(' '),
                );
            } else if is_shown && BLOCKS.contains(&name) {
                flush(&mut paragraph, out)?;
                out.end_paragraph()?;
            } else if is_shown && SPACED.contains(&name) {
                paragraph.push(if name == "lb" { '\n' } else { ' ' });
            }
            match name {
                "choice" => in_choice = !closes,
                "body" => state.bodies = depth(state.bodies),
                "TEI" | "TEI.2" if closes => out.end_document()?,
                _ => {}
            }
        }
    }

    fn is_cut_off(&self, _: &[u8], state: &State) -> bool {
        state.bodies > 0
    }
}
