//! JSON Lines: one document a line.

use std::borrow::Cow;
use std::fmt;

use lexassoc_files::table::json::{Fields, Text, cell, without_non_finite};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::document::Document;
use super::reader::{Reader, State};
use super::wikiextractor;
use crate::options::ReadOptions;
use crate::units::{Problem, Units};

type Found<'a> = Document<Cow<'a, str>>;

pub(super) struct JsonLines<'a> {
    pub options: &'a ReadOptions,
    /// Whether every record is WikiExtractor's, whatever its address.
    pub is_wikipedia: bool,
}

impl JsonLines<'_> {
    fn document<'t>(&self, line: &'t str) -> Option<Found<'t>> {
        let mut json = serde_json::Deserializer::from_str(line);
        json.deserialize_map(self).ok().filter(|_| json.end().is_ok())?
    }

    fn fields(&self, line: &str) -> crate::Fields {
        let all = Some(line).filter(|_| !self.options.fields.is_empty());
        let Some(Ok(Fields(all))) = all.map(serde_json::from_str) else { return Vec::new() };
        let names: Vec<_> = all.iter().map(|(Text(name), _)| name).collect();
        let found = self.options.find_fields(&names).into_iter();
        found.map(|(name, at)| (name.into(), cell(all[at].1).trim().into())).collect()
    }

    fn read_line(&self, line: &str, out: &mut Units) -> Result<(), Problem> {
        // Files joined with `cat` keep their byte-order marks.
        let line = line.trim_start_matches('\u{FEFF}').trim_end();
        match self.document(line) {
            Some(document) => {
                out.start_record(|| self.fields(line));
                document.read(self.options.paragraphs, out)
            }
            None if line.is_empty() => Ok(()),
            None => match without_non_finite(line) {
                Some(fixed) => self.read_line(&fixed, out),
                None => out.bad_record(self.explain(line)),
            },
        }
    }

    fn explain(&self, line: &str) -> String {
        let field = self.options.text_field();
        match serde_json::from_str::<Fields>(line) {
            Ok(Fields(fields)) if fields.iter().any(|(Text(name), _)| name == field) => {
                format!(
                    "the field {field:?} is no string or list of strings. Choose another with `text_field`"
                )
            }
            Ok(Fields(fields)) => {
                let names: Vec<_> = fields.into_iter().map(|(Text(name), _)| name).collect();
                format!(
                    "there is no field {field:?}, only: {}. Choose one with `text_field`",
                    names.join(", ")
                )
            }
            Err(cause) if cause.is_eof() => {
                "this JSON object is cut off. Copy or download the file again".into()
            }
            Err(cause) if cause.is_data() => {
                "this is not a JSON object. JSON Lines has one object a line".into()
            }
            Err(cause) => format!(
                "this is not valid JSON at column {}. Fix or remove the line",
                cause.column()
            ),
        }
    }
}

impl Reader for JsonLines<'_> {
    fn describe(&self) -> String {
        if self.is_wikipedia { "WikiExtractor JSON" } else { "JSON Lines" }.into()
    }

    fn record_mark(&self) -> Option<&'static str> {
        Some("\n")
    }

    fn parse(&self, line: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        self.read_line(line, out)
    }
}

/// Picks the wanted fields without building the rest of the object.
impl<'de> Visitor<'de> for &JsonLines<'_> {
    type Value = Option<Found<'de>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut found, mut title, mut is_wikipedia) = (None, None, self.is_wikipedia);
        while let Some(Text(key)) = map.next_key()? {
            match &*key {
                key if key == self.options.text_field() => {
                    found = Some(map.next_value_seed(TextField)?)
                }
                "title" => title = Some(map.next_value::<&RawValue>()?),
                "url" => {
                    is_wikipedia |= wikiextractor::is_its_url(map.next_value::<&RawValue>()?.get())
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(found.map(|found| match found {
            Document::Text(text) if is_wikipedia => {
                Document::Article { text, title: title.map(cell).unwrap_or_default() }
            }
            other => other,
        }))
    }
}

/// A string, a list of them, or null.
struct TextField;

impl<'de> DeserializeSeed<'de> for TextField {
    type Value = Found<'de>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for TextField {
    type Value = Found<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Document::Paragraphs(Vec::new()))
    }

    /// As bytes, a string may hold lone surrogates. Asked for bytes, the parser gives a list too.
    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Document::Text(Text::lossy(bytes).0))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Document::Text(Text::lossy(bytes).0.into_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut paragraphs = Vec::new();
        while let Some(item) = list.next_element::<Option<Text>>()? {
            paragraphs.extend(item.map(|Text(text)| text));
        }
        Ok(Document::Paragraphs(paragraphs))
    }
}
