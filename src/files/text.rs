use std::path::{Path, PathBuf};

use lexassoc_build::Monitor;
use lexassoc_build::corpus::{Input, open_text};
use lexassoc_model::text::{Split, StopWords};

use super::{Separator, column_key};
use crate::{Error, Result};

/// The longest line, and the largest file that is read whole.
const MAX_LINE_BYTES: usize = 64 << 20;
const MAX_FILE_BYTES: usize = 1 << 30;
const CHUNK_BYTES: usize = 1 << 20;

/// A text file to read, perhaps compressed. `-` is standard input.
#[derive(Debug, Clone)]
pub struct TextFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its encoding, if it is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
}

impl<P: AsRef<Path>> From<P> for TextFile {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().into(), encoding: None }
    }
}

impl TextFile {
    /// An error in this file, or in one of its lines.
    pub fn error(&self, line: Option<u64>, problem: impl Into<String>) -> Error {
        let file = Input { path: self.path.clone(), bytes: None, named: true }.name();
        lexassoc_build::Error::Input {
            file,
            place: line.map(|line| ("line", line)),
            problem: problem.into(),
        }
        .into()
    }

    /// Calls `visit` with whole lines as they arrive, and the number of the first. Every line end
    /// has become `\n`.
    pub(crate) fn stream<E: From<Error>>(
        &self,
        mut visit: impl FnMut(u64, &str) -> Result<(), E>,
    ) -> Result<(), E> {
        let monitor = Monitor::default();
        let opened = Input::named(&self.path)
            .and_then(|input| open_text(&input, self.encoding.as_deref(), &monitor));
        let mut read = opened.map_err(Error::from)?;
        let (mut buffer, mut held, mut line) = (Vec::new(), 0, 1);
        loop {
            buffer.resize(buffer.len().max(held + CHUNK_BYTES), 0);
            let length = read(&mut buffer[held..]).map_err(Error::from)?;
            let new = &buffer[held..held + length];
            if line == 1 && memchr::memchr_iter(0, &new[..length.min(4096)]).count() > 4 {
                let problem = "it is not text. If it is UTF-16, pass --encoding utf-16le";
                return Err(self.error(None, problem).into());
            }
            // A carriage return at the very end may be half of a line end.
            let last_end = memchr::memrchr2(b'\n', b'\r', new.strip_suffix(b"\r").unwrap_or(new));
            let whole = if length == 0 { held } else { last_end.map_or(0, |at| held + at + 1) };
            held += length;
            let text = str::from_utf8(&buffer[..whole]).map_err(|error| {
                let before = memchr::memchr_iter(b'\n', &buffer[..error.valid_up_to()]).count();
                let problem = "this is not valid UTF-8. Save the file as UTF-8, or name its encoding with --encoding";
                self.error(Some(line + before as u64), problem)
            })?;
            let unified =
                text.contains('\r').then(|| text.replace("\r\n", "\n").replace('\r', "\n"));
            let text = unified.as_deref().unwrap_or(text);
            if !text.is_empty() {
                visit(line, text)?;
            }
            line += memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
            buffer.copy_within(whole..held, 0);
            held -= whole;
            if length == 0 {
                return Ok(());
            }
            if held > MAX_LINE_BYTES {
                return Err(self
                    .error(
                        Some(line),
                        "this line is over the limit of 64 MiB. Is it the right file?",
                    )
                    .into());
            }
        }
    }

    /// The whole text.
    pub fn read(&self) -> Result<String> {
        let mut all = String::new();
        self.stream(|_, text| {
            all.push_str(text);
            match all.len() {
                ..=MAX_FILE_BYTES => Ok(()),
                _ => Err(self.error(None, "it is over the limit of 1 GiB. Split it")),
            }
        })?;
        Ok(all)
    }

    /// Reads a stop list: words between line ends, spaces, commas or semicolons. `#` starts a
    /// comment, as does `|` after a word and a space in Snowball's lists.
    pub fn stop_words(&self, split: Split) -> Result<StopWords> {
        let text = self.read()?;
        let lines: Vec<_> =
            text.lines().map(|line| line.split(['#', '|']).next().unwrap_or("")).collect();
        let first = preamble(&lines);
        let fields =
            lines[first..].iter().flat_map(|line| line.split([',', ';'])).flat_map(|part| {
                Separator::Spaces.split(part).map(|word| word.trim_matches('"').to_owned())
            });
        Ok(StopWords::new(fields, split))
    }
}

/// How many lines of a stop list are a title or a header. Any word may also be an entry.
fn preamble(lines: &[&str]) -> usize {
    let is_several = |line: &&str| line.trim().contains([' ', '\t', ',', ';']);
    let mut filled = lines.iter().enumerate().filter(|(_, line)| !column_key(line).is_empty());
    let is_header = |line: &str| {
        matches!(&*column_key(line), "word" | "words" | "stopword" | "stopwords" | "stoplist")
    };
    match (filled.next(), filled.next()) {
        (Some((at, first)), _) if is_header(first) => at + 1,
        (Some((at, first)), Some((next, second))) => {
            let is_title = is_several(first) && column_key(first).contains("stop");
            if is_header(second) && (is_several(first) || next > at + 1) {
                next + 1
            } else if is_title && !lines[next..].iter().any(is_several) {
                at + 1
            } else {
                0
            }
        }
        _ => 0,
    }
}
