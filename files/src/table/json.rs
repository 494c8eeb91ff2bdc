//! JSON Lines and JSON lists. An object is a row under its keys, and a list is one without names.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::delimited::PATIENCE;
use super::header::Heading;
use super::rows::Rows;
use crate::Result;
use crate::text::{TextBuffer, count_line_ends};

/// The columns are those of this many records. Later ones may add more.
const LOOKAHEAD_RECORDS: usize = 1000;
const LOOKAHEAD_BYTES: usize = 1 << 20;
/// Records that each have keys of their own are no table, and would take quadratic memory.
const MAX_COLUMNS: usize = 16_384;

/// A JSON string. It is read as bytes because web text has lone surrogate escapes, which are no
/// characters.
#[derive(Debug)]
pub struct Text<'a>(pub Cow<'a, str>);

impl<'a> Text<'a> {
    /// With U+FFFD for what is no character.
    pub fn lossy(bytes: &'a [u8]) -> Self {
        let valid = simdutf8::basic::from_utf8(bytes).map(Cow::from);
        Self(valid.unwrap_or_else(|_| String::from_utf8_lossy(bytes)))
    }
}

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
                Ok(Text::lossy(bytes))
            }

            fn visit_bytes<E: serde::de::Error>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
                Bytes.visit_borrowed_bytes(bytes).map(|text| Text(text.0.into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// An object's fields in their order, with the values unparsed.
#[derive(Debug)]
pub struct Fields<'a>(pub Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;
        impl<'de> Visitor<'de> for Object {
            type Value = Fields<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields<'de>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Fields)
            }
        }
        deserializer.deserialize_map(Object)
    }
}

/// A value as a cell: a string's text, nothing for null, and anything else as it was typed.
pub fn cell(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        "null" => "".into(),
        raw if raw.starts_with('"') => {
            serde_json::from_str(raw).map_or(raw.into(), |Text(text)| text)
        }
        raw => raw.into(),
    }
}

/// `text` with `null` for each bare `NaN` and `Infinity`, which Python writes and JSON lacks;
/// `None` if it has none.
pub fn without_non_finite(text: &str) -> Option<String> {
    let (bytes, mut fixed, mut copied) = (text.as_bytes(), String::new(), 0);
    let (mut at, mut in_string) = (0, false);
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if in_string => at += 1,
            b'"' => in_string = !in_string,
            // No string spans lines, so a broken record does not spoil the next.
            b'\n' => in_string = false,
            b'N' | b'I' | b'-' if !in_string => {
                let words = ["NaN", "Infinity", "-Infinity"];
                if let Some(word) = words.iter().find(|word| text[at..].starts_with(**word)) {
                    fixed.extend([&text[copied..at], "null"]);
                    copied = at + word.len();
                    at = copied - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    (copied > 0).then(|| fixed + &text[copied..])
}

/// Whether text that starts so is JSON, and not a table whose first cell merely holds some.
pub(super) fn is_json(start: &str) -> bool {
    let line = start.lines().next().unwrap_or("");
    let opens = match line.as_bytes() {
        [b'{', ..] => start[1..].trim_start().starts_with(['"', '}']),
        [b'[', ..] => start[1..].trim_start().starts_with(['{', '[', '"', ']']),
        _ => false,
    };
    let mut values = serde_json::Deserializer::from_str(line).into_iter::<IgnoredAny>();
    let is_cell = match values.next() {
        Some(Ok(_)) => {
            line[values.byte_offset()..].trim_start_matches(' ').starts_with(['\t', ',', ';', '|'])
        }
        _ => line.trim().contains('\t'),
    };
    (opens || line.trim().len() == 1 && line.starts_with(['{', '['])) && !is_cell
}

pub(super) struct Json {
    pub text: TextBuffer,
    /// Whether the records stand in one list that has not yet been closed.
    in_list: bool,
    row_bytes: usize,
    /// What was read to find the columns.
    ahead: Option<(Rows, Result<()>)>,
    is_first: bool,
}

impl Json {
    pub fn open(mut text: TextBuffer, row_bytes: usize) -> Result<(Self, Heading)> {
        // Lines that are each a list of words or texts are records, and not the start of one list.
        loop {
            let start = text.rest().trim_start();
            let (first, later) = start.split_once('\n').unwrap_or((start, ""));
            let is_nested =
                first.get(1..).is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
            let is_clear = !first.starts_with('[') || is_nested || !later.trim().is_empty();
            if is_clear || text.ended || start.contains('\n') && !text.has_more_within(PATIENCE) {
                break;
            }
            text.read_more_of_row(row_bytes)?;
        }
        let start = text.rest().trim_start();
        let (first, later) = start.split_once('\n').unwrap_or((start, ""));
        let is_record = (!text.ended || !later.trim().is_empty())
            && serde_json::from_str::<IgnoredAny>(first).is_ok()
            && !first.starts_with("[{")
            && !first.starts_with("[[");
        let in_list = first.starts_with('[') && !is_record;
        let mut json = Self { text, in_list, row_bytes, ahead: None, is_first: true };
        if in_list {
            json.skip_past(json.text.rest().find('[').map_or(0, |at| at + 1));
        }

        let (mut rows, mut names) = (Rows::default(), Vec::new());
        let read = loop {
            let before = rows.len();
            let read = json.read(&mut rows, &mut names);
            let is_enough = rows.len() >= LOOKAHEAD_RECORDS || rows.bytes() > LOOKAHEAD_BYTES;
            if read.is_err()
                || rows.len() == before
                || is_enough
                || !json.text.has_more_within(PATIENCE)
            {
                break read;
            }
        };
        // A broken first record hides the names, and is the cause to report.
        let read = if rows.is_empty() { Ok(read?) } else { read };
        json.ahead = Some((rows, read));
        Ok((json, if names.is_empty() { Heading::default() } else { Heading::of_names(names) }))
    }

    fn skip_past(&mut self, bytes: usize) {
        self.text.consume(bytes, count_line_ends(&self.text.rest()[..bytes]));
    }

    /// Appends the records that have arrived, waiting for at least one unless the text has ended.
    pub fn read(&mut self, rows: &mut Rows, names: &mut Vec<String>) -> Result<()> {
        if let Some((ahead, read)) = self.ahead.take() {
            *rows = ahead;
            return read;
        }
        let before = rows.len();
        loop {
            while self.read_record(rows, names)? {}
            if rows.len() > before {
                return Ok(());
            }
            if self.text.ended {
                let problem = "this JSON is cut off. Copy or download the file again";
                let is_whole = !std::mem::take(&mut self.in_list) && self.text.rest().is_empty();
                let error = self.text.file.error(Some(self.text.line), problem);
                self.skip_past(self.text.rest().len());
                return if is_whole { Ok(()) } else { Err(error) };
            }
            self.text.read_more_of_row(self.row_bytes)?;
        }
    }

    /// Returns whether a whole record was there. After an error, the next call goes on a line later.
    fn read_record(&mut self, rows: &mut Rows, names: &mut Vec<String>) -> Result<bool> {
        // Files joined with `cat` keep their byte-order marks.
        let in_list = self.in_list;
        let is_filler = |c: char| c.is_whitespace() || c == '\u{FEFF}' || in_list && c == ',';
        self.skip_past(self.text.rest().find(|c| !is_filler(c)).unwrap_or(self.text.rest().len()));
        let (rest, line) = (self.text.rest(), self.text.line);
        if in_list && rest.starts_with(']') {
            self.in_list = false;
            self.skip_past(1);
            return Ok(true);
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let (problem, bytes) = match values.next() {
            None => return Ok(false),
            // More may yet come of a value that stops with the text, such as half of "NaN".
            Some(Err(cause)) if cause.is_eof() => return Ok(false),
            Some(Err(_))
                if !self.text.ended
                    && rest.lines().last().is_some_and(|last| {
                        !rest.ends_with('\n')
                            && last.trim_end_matches(char::is_alphabetic).len() < last.len()
                    }) =>
            {
                return Ok(false);
            }
            Some(Ok(value)) => {
                let is_first = std::mem::take(&mut self.is_first);
                (push_record(value, line, is_first, rows, names).err(), values.byte_offset())
            }
            Some(Err(cause)) => {
                if let Some(fixed) = without_non_finite(rest) {
                    self.text.replace_rest(fixed);
                    return Ok(true);
                }
                let problem =
                    format!("this is not valid JSON at column {}. Fix the line", cause.column());
                let line = line + cause.line() as u64 - 1;
                self.skip_past(rest.find('\n').map_or(rest.len(), |at| at + 1));
                return Err(self.text.file.error(Some(line), problem));
            }
        };
        self.skip_past(bytes);
        problem.map_or(Ok(true), |problem| Err(self.text.file.error(Some(line), problem)))
    }
}

fn push_record(
    record: &RawValue,
    line: u64,
    is_first: bool,
    rows: &mut Rows,
    names: &mut Vec<String>,
) -> Result<(), &'static str> {
    let mut cells: Vec<Option<&RawValue>> = Vec::new();
    if let Ok(Fields(fields)) = serde_json::from_str(record.get()) {
        if is_first
            && !fields.is_empty()
            && fields.iter().all(|(_, v)| v.get().starts_with("{\"0\""))
        {
            return Err("this JSON holds columns, and not records. In pandas, save it with \
                        to_json(orient=\"records\")");
        }
        for (index, (Text(key), value)) in fields.into_iter().enumerate() {
            // Records nearly always have the keys of the one before.
            let usual = names.get(index).filter(|name| **name == key).map(|_| index);
            let column = usual.or_else(|| names.iter().position(|name| *name == key));
            let column = column.unwrap_or(names.len());
            if column == MAX_COLUMNS {
                return Err("the records have over 16,384 different fields. Is it the right file?");
            }
            names.extend((column == names.len()).then(|| key.into()));
            cells.resize(cells.len().max(column + 1), None);
            cells[column] = Some(value);
        }
    } else if !names.is_empty() {
        return Err("this is not a JSON object, as the records before it are. Fix the line");
    } else {
        let listed = serde_json::from_str::<Vec<&RawValue>>(record.get());
        cells.extend(listed.unwrap_or(vec![record]).into_iter().map(Some));
    }
    cells.into_iter().for_each(|value| rows.push_cell(&value.map(cell).unwrap_or_default()));
    rows.end_record(line);
    Ok(())
}
