//! A MediaWiki XML dump: the latest text of each article.

use std::borrow::Cow;

use quick_xml::events::Event;

use super::markup::unescape;
use super::reader::{Reader, State, cut_off};
use super::wikimarkup;
use crate::units::{Problem, Units};

/// The keys of the namespaces for media, files and categories.
const HIDDEN_KEYS: [&str; 3] = ["-2", "6", "14"];

pub(super) struct Dump {
    /// This wiki's own names for those namespaces, in lower case.
    hidden_namespaces: Vec<String>,
    /// All its names for namespaces. Before schema 0.6, only a page's title shows its namespace.
    namespaces: Vec<String>,
}

impl Dump {
    pub fn new(head: &str) -> Self {
        let named = head.split("<namespace key=\"").skip(1).filter_map(|element| {
            let name = element.split_once('>')?.1.split_once('<')?.0.trim();
            Some((element.split('"').next()?, name.to_lowercase())).filter(|_| !name.is_empty())
        });
        let hidden = named.clone().filter(|(key, _)| HIDDEN_KEYS.contains(key));
        Self {
            hidden_namespaces: hidden.map(|(_, name)| name).collect(),
            namespaces: named.map(|(_, name)| name).collect(),
        }
    }

    /// A page's title, and its source, which is empty unless it is an article; `None` if it is broken.
    fn article<'a>(&self, page: &'a str) -> Option<(&'a str, Cow<'a, str>)> {
        let mut xml = quick_xml::Reader::from_str(page);
        let (mut is_article, mut is_redirect, mut title, mut source) = (true, false, "", "");
        loop {
            let event = xml.read_event().ok()?;
            let mut content = |name| {
                xml.read_to_end(name).ok().map(|span| &page[span.start as usize..span.end as usize])
            };
            match &event {
                Event::Start(tag) if tag.name().0 == "title" => {
                    title = content(tag.name())?;
                    let prefix = title.split_once(':').map(|(prefix, _)| prefix.to_lowercase());
                    is_article = !prefix.is_some_and(|prefix| self.namespaces.contains(&prefix));
                }
                Event::Start(tag) if tag.name().0 == "ns" => {
                    is_article = content(tag.name())?.trim() == "0"
                }
                Event::Start(tag) | Event::Empty(tag) if tag.name().0 == "redirect" => {
                    is_redirect = true
                }
                // Revisions go from oldest to newest.
                Event::Start(tag) if tag.name().0 == "text" => source = content(tag.name())?,
                Event::Empty(tag) if tag.name().0 == "text" => source = "",
                Event::End(tag) if tag.name().0 == "page" => break,
                Event::Eof => return None,
                _ => {}
            }
        }
        const REDIRECT: &str = "#redirect";
        is_redirect |= source
            .trim_start()
            .get(..REDIRECT.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(REDIRECT));
        Some((
            title,
            quick_xml::escape::unescape(if is_article && !is_redirect { source } else { "" })
                .ok()?,
        ))
    }
}

impl Reader for Dump {
    fn describe(&self) -> String {
        "MediaWiki XML dump".into()
    }

    fn record_mark(&self) -> Option<&'static str> {
        Some("<page>")
    }

    fn is_cut_off(&self, end: &[u8], _: &State) -> bool {
        !end.trim_ascii_end().ends_with(b"</mediawiki>")
    }

    fn parse(&self, page: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        if !page.starts_with("<page>") {
            return Ok(());
        }
        let Some((title, source)) = self.article(page) else {
            return out.bad_record(cut_off("this <page>"));
        };
        out.start_record(|| vec![("title".into(), unescape(title).into())]);
        let text = wikimarkup::strip(&source, &self.hidden_namespaces);
        wikimarkup::paragraphs(&text)
            .try_for_each(|paragraph| out.paragraph(&unescape(paragraph)))?;
        out.end_document()
    }
}
