//! JSON Lines: one document a line.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::documents::Documents;
use super::{Reader, State, after_last_line, lines, wikiextractor};
use crate::ReadOptions;
use crate::units::{Problem, Units};

pub(super) struct JsonLines<'a> {
    field: &'a str,
    documents: Documents,
}

impl<'a> JsonLines<'a> {
    pub fn new(head: &str, options: &'a ReadOptions, is_wikipedia: bool) -> Result<Self, String> {
        let field = options.text_field();
        // Faults in the sample are reported when their lines are read.
        let first: Value = serde_json::from_str(head.trim_start().lines().next().unwrap_or(""))
            .unwrap_or_default();
        let is_wikipedia =
            is_wikipedia || first["url"].as_str().is_some_and(wikiextractor::is_its_url);
        let sample: Vec<_> =
            head.lines().filter_map(|line| record(line, field).ok()?.text?).collect();
        Ok(Self {
            field,
            documents: Documents::new(sample.iter().map(|t| &*t.0), options, is_wikipedia)?,
        })
    }
}

impl Reader for JsonLines<'_> {
    fn describe(&self) -> String {
        match self.documents {
            Documents::WikiExtractor => "WikiExtractor JSON".into(),
            _ => "JSON Lines".into(),
        }
    }

    fn boundary(&self, bytes: &[u8], _: bool) -> Option<usize> {
        after_last_line(bytes)
    }

    fn parse(&self, text: &str, _: &mut State, out: &mut Units) -> Result<(), Problem> {
        for (at, line) in lines(text) {
            // Files joined with `cat` keep their byte-order marks.
            let line = line.trim_start_matches('\u{FEFF}');
            if line.trim().is_empty() {
                continue;
            }
            out.at = at;
            let Ok(Record { text: Some(text), title }) = record(line, self.field) else {
                return Err(Problem::Input(explain(line, self.field)));
            };
            let mut text = text.as_ref().map_or("", |text| &text.0);
            if let (Documents::WikiExtractor, Some(title)) = (self.documents, &title) {
                text = wikiextractor::without_title(text, &title.0);
            }
            self.documents.parse(text, out)?;
            out.end_document()?;
        }
        Ok(())
    }
}

fn explain(line: &str, field: &str) -> String {
    match serde_json::from_str::<Value>(line) {
        Ok(Value::Object(object)) if !object.contains_key(field) => {
            missing_field(field, object.keys().map(String::as_str))
        }
        Ok(Value::Object(_)) => {
            format!("the field {field:?} is not a string. Choose another with `text_field`")
        }
        Ok(_) => "this is not a JSON object. JSON Lines has one object a line".into(),
        Err(cause) if cause.is_eof() => {
            "this JSON object is cut off. Copy or download the file again".into()
        }
        Err(cause) => {
            format!("this is not valid JSON at column {}. Fix or remove the line", cause.column())
        }
    }
}

pub(super) fn missing_field<'a>(field: &str, present: impl Iterator<Item = &'a str>) -> String {
    let present: Vec<_> = present.collect();
    format!(
        "there is no field {field:?}, only: {}. Choose one with `text_field`",
        present.join(", ")
    )
}

struct Record<'a> {
    /// The outer option is the field's presence; the inner one is `null`, an empty document.
    text: Option<Option<Str<'a>>>,
    title: Option<Str<'a>>,
}

fn record<'a>(line: &'a str, field: &str) -> serde_json::Result<Record<'a>> {
    let mut deserializer = serde_json::Deserializer::from_str(line);
    let record = Fields(field).deserialize(&mut deserializer)?;
    deserializer.end().map(|()| record)
}

/// A string, read as bytes because web text has lone surrogate escapes, which are no characters.
struct Str<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Str<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Str<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Str<'de>, E> {
                let valid = simdutf8::basic::from_utf8(bytes).map(Cow::from);
                Ok(Str(valid.unwrap_or_else(|_| String::from_utf8_lossy(bytes))))
            }

            fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Str<'de>, E> {
                Bytes.visit_borrowed_bytes(bytes).map(|text| Str(text.0.into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// Picks the wanted fields without building the rest of the object.
struct Fields<'f>(&'f str);

impl<'de> DeserializeSeed<'de> for Fields<'_> {
    type Value = Record<'de>;

    fn deserialize<D: serde::Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Record<'de>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = Record<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record<'de>, A::Error> {
        let mut record = Record { text: None, title: None };
        while let Some(Str(key)) = map.next_key()? {
            if key == self.0 {
                record.text = Some(map.next_value()?);
            } else if key == "title" {
                let title: &serde_json::value::RawValue = map.next_value()?;
                record.title = serde_json::from_str(title.get()).ok();
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(record)
    }
}
