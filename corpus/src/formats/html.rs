//! A web page: its text, a block a paragraph, without scripts, styles or navigation.

use std::convert::Infallible;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use super::markup::is_inline;
use super::reader::{Reader, State};
use crate::units::{Problem, Units};

/// Elements whose content is not the page's text.
const HIDDEN: &[&str] = &[
    "script", "style", "title", "template", "noscript", "iframe", "svg", "math", "nav", "header",
    "footer", "aside", "menu", "button", "select", "textarea", "rt",
];
/// The ARIA roles that say the same.
const HIDDEN_ROLES: &[&str] =
    &["navigation", "banner", "contentinfo", "complementary", "search", "menu"];
/// These must have an end tag, so only on these can an attribute hide what follows.
const CONTAINERS: &[&str] = &["div", "section", "span", "ul", "ol", "table", "form"];

pub(super) struct Html;

impl Reader for Html {
    fn describe(&self) -> String {
        "HTML".into()
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        paragraphs(text).split(PARAGRAPH_END).try_for_each(|paragraph| out.paragraph(paragraph))
    }
}

/// HTML's parser never gives this character.
pub(super) const PARAGRAPH_END: char = '\0';

/// The text of a page or a part of one, with [`PARAGRAPH_END`] after each block.
pub(super) fn paragraphs(html: &str) -> String {
    let mut page = Page::default();
    let mut emitter =
        CallbackEmitter::new(|event: CallbackEvent, _: Span<()>| -> Option<Infallible> {
            page.take(event);
            None
        });
    // So that "<" in a script starts no tag.
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
    String::from_utf8(page.text)
        .unwrap_or_else(|cause| String::from_utf8_lossy(cause.as_bytes()).into())
}

#[derive(Default)]
struct Page {
    text: Vec<u8>,
    /// The start tag being read, whether its last attribute is `role`, and whether one hides it.
    tag: String,
    in_role: bool,
    is_marked_hidden: bool,
    /// The element that is being left out, and how many of its name are open.
    hidden: String,
    hidden_depth: usize,
    /// Two `<br>` in a row end a paragraph.
    after_break: bool,
}

impl Page {
    fn take(&mut self, event: CallbackEvent) {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.tag.replace_range(.., &String::from_utf8_lossy(name));
                self.is_marked_hidden = false;
            }
            CallbackEvent::AttributeName { name } => {
                self.in_role = name == b"role";
                self.is_marked_hidden |= name == b"hidden";
            }
            CallbackEvent::AttributeValue { value } => {
                self.is_marked_hidden |=
                    self.in_role && HIDDEN_ROLES.iter().any(|role| role.as_bytes() == value);
            }
            CallbackEvent::CloseStartTag { self_closing } => self.start(self_closing),
            CallbackEvent::EndTag { name } if self.hidden_depth > 0 => {
                self.hidden_depth -= usize::from(name == self.hidden.as_bytes());
            }
            CallbackEvent::EndTag { name } if !is_inline(&String::from_utf8_lossy(name)) => {
                self.text.push(PARAGRAPH_END as u8)
            }
            CallbackEvent::String { value } if self.hidden_depth == 0 => {
                self.after_break &= value.trim_ascii().is_empty();
                self.text.extend_from_slice(value);
            }
            _ => {}
        }
    }

    fn start(&mut self, self_closing: bool) {
        let tag = &*self.tag;
        if self.hidden_depth > 0 {
            self.hidden_depth += usize::from(tag == self.hidden && !self_closing);
        } else if !self_closing
            && (HIDDEN.contains(&tag) || self.is_marked_hidden && CONTAINERS.contains(&tag))
        {
            // A ruby's reading stands inside its word.
            self.text.extend((tag != "rt").then_some(b' '));
            (self.hidden, self.hidden_depth) = (tag.into(), 1);
        } else if tag == "img"
            || tag == "sup"
            || tag == "br" && !std::mem::replace(&mut self.after_break, true)
        {
            self.text.push(b' ');
        } else if tag == "br" || !is_inline(tag) {
            self.text.push(PARAGRAPH_END as u8);
        }
    }
}
