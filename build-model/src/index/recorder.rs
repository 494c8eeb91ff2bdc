//! Keeps the text and the tokens that one thread reads, and writes them as drafts of segments.

use std::ops::Range;

use bytemuck::cast_slice;
use bytesize::ByteSize;
use lexassoc_corpus::{Origin, Problem};
use lexassoc_files::disk::Writer;
use lexassoc_files::{Error, Result};
use lexassoc_model::format::index::{Section, TOKEN_PADDING, put_tokens};
use lexassoc_model::format::rows::container;
use lexassoc_model::text::Tokeniser;

use super::complete::SegmentFile;
use super::origins::Origins;
use crate::Budget;

/// A line of a concordance unpacks one frame. A larger one would hardly be packed better.
const FRAME_BYTES: usize = 64 << 10;
/// The next levels take twice as long, and save a twentieth.
const ZSTD_LEVEL: i32 = 1;
/// Keeps the ends of a segment's text within 32 bits.
const MAX_TEXT_BYTES: usize = 1 << 30;

/// The unit that is being read.
#[derive(Debug, Default)]
struct OpenUnit {
    /// Its tokens, in local ids.
    ids: Vec<u32>,
    origin: Origin,
    /// Its text starts at `start`. The last piece may go on past its end.
    text: String,
    start: usize,
    last_piece: usize,
    /// The tokens in the last piece, and how many of them are still to come.
    piece_tokens: usize,
    to_come: usize,
    /// Where they stand in it, once a unit has ended among them.
    places: Vec<Range<usize>>,
}

/// The sections of a draft.
#[derive(Debug, Default)]
struct Draft {
    tokens: Vec<u8>,
    token_ends: Vec<u32>,
    text: Vec<u8>,
    frames: Vec<[u32; 2]>,
    text_ends: Vec<u32>,
    origins: Origins,
    /// The text after the last frame.
    unpacked: Vec<u8>,
}

pub(crate) struct Recorder<'a> {
    tokeniser: &'a Tokeniser,
    budget: Budget,
    file: Writer,
    packer: zstd::bulk::Compressor<'static>,
    unit: OpenUnit,
    /// The origin of the last piece of text.
    latest: Origin,
    draft: Draft,
    written: Vec<Range<u64>>,
}

impl<'a> Recorder<'a> {
    pub fn new(tokeniser: &'a Tokeniser, budget: Budget, file: Writer) -> Result<Self> {
        let packer =
            zstd::bulk::Compressor::new(ZSTD_LEVEL).map_err(Error::io("write", file.path()))?;
        let (unit, latest, draft, written) = Default::default();
        Ok(Self { tokeniser, budget, file, packer, unit, latest, draft, written })
    }

    /// Takes a piece of text, whose `tokens` follow.
    pub fn text(&mut self, text: &str, tokens: usize, origin: &Origin) -> Result<(), Problem> {
        let (unit, limit) = (&mut self.unit, self.budget.limits().record_bytes);
        unit.text.drain(..std::mem::take(&mut unit.start));
        if unit.text.len() + text.len() > limit {
            return Err(Problem::Input(format!(
                "a context unit has over {} of text, which is more than an index keeps. Raise `memory`, \
                 or count a smaller `context`",
                ByteSize(limit as u64)
            )));
        }
        copy_origin(origin, &mut self.latest);
        if unit.text.is_empty() {
            copy_origin(origin, &mut unit.origin);
        } else if !unit.text.ends_with(char::is_whitespace)
            && !text.starts_with(char::is_whitespace)
        {
            unit.text.push(' ');
        }
        (unit.last_piece, unit.piece_tokens, unit.to_come) = (unit.text.len(), tokens, tokens);
        unit.text += text;
        unit.places.clear();
        Ok(())
    }

    /// Takes the next tokens.
    #[inline]
    pub fn words(&mut self, ids: &[u32]) {
        self.unit.ids.extend_from_slice(ids);
        self.unit.to_come -= ids.len();
    }

    /// Gives the last token back, since it starts the next unit.
    pub fn take_back(&mut self) {
        self.unit.ids.pop();
        self.unit.to_come += 1;
    }

    /// Forgets what it has of a unit that is being left out, of which `passed` tokens went unseen.
    pub fn discard(&mut self, passed: usize) {
        self.unit.to_come -= passed;
        self.unit.start = self.end_of_text();
        self.unit.ids.clear();
    }

    /// Where the text stops whose tokens have come. A mark that opens the next token goes with that.
    fn end_of_text(&mut self) -> usize {
        let OpenUnit { text, start, last_piece, piece_tokens, to_come, places, .. } =
            &mut self.unit;
        if *to_come == 0 {
            return text.len();
        }
        let piece = &text[*last_piece..];
        if places.is_empty() {
            *places = self.tokeniser.locate(piece);
        }
        let next = *piece_tokens - *to_come;
        let until = places.get(next).map_or(piece.len(), |place| place.start);
        let from = places[..next.min(places.len())].last().map_or(0, |place| place.end.min(until));
        let end = piece[from..until].rfind(char::is_whitespace).map_or(until, |space| from + space);
        (*last_piece + end).max(*start)
    }

    /// Ends a unit. `key` gives the id under which a token is counted.
    pub fn end_unit(&mut self, key: impl Fn(u32) -> u32) -> Result<()> {
        let end = self.end_of_text();
        let (unit, draft) = (&mut self.unit, &mut self.draft);
        unit.ids.iter_mut().for_each(|id| *id = key(*id));
        put_tokens(&unit.ids, &mut draft.tokens);
        draft.token_ends.push(draft.tokens.len() as u32);
        draft.origins.add(&unit.origin, unit.ids.len());
        let text = unit.text[std::mem::replace(&mut unit.start, end)..end].trim();
        draft.unpacked.extend_from_slice(text.as_bytes());
        let text_bytes = draft.text_ends.last().map_or(0, |&end| end as usize) + text.len();
        draft.text_ends.push(text_bytes as u32);
        unit.ids.clear();
        if unit.to_come > 0 {
            copy_origin(&self.latest, &mut unit.origin);
        }
        let unit_bytes = 3 * size_of::<u32>() * draft.token_ends.len();
        let bytes = draft.tokens.len() + draft.text.len() + unit_bytes + draft.origins.bytes();
        if bytes >= self.budget.draft_bytes() || text_bytes >= MAX_TEXT_BYTES {
            self.end_draft()
        } else if draft.unpacked.len() >= FRAME_BYTES {
            self.end_frame()
        } else {
            Ok(())
        }
    }

    fn end_frame(&mut self) -> Result<()> {
        let Draft { text, frames, text_ends, unpacked, .. } = &mut self.draft;
        text.extend(self.packer.compress(unpacked).map_err(Error::io("write", self.file.path()))?);
        frames.push([text_ends.len() as u32, text.len() as u32]);
        unpacked.clear();
        Ok(())
    }

    fn end_draft(&mut self) -> Result<()> {
        if self.draft.token_ends.is_empty() {
            return Ok(());
        }
        self.end_frame()?;
        let Draft { mut tokens, token_ends, text, frames, text_ends, mut origins, .. } =
            std::mem::take(&mut self.draft);
        tokens.extend(TOKEN_PADDING);
        let (fields, mut sections) = (origins.fields(), [&[][..]; Section::COUNT]);
        for (section, bytes) in [
            (Section::Tokens, &tokens[..]),
            (Section::TokenEnds, cast_slice(&token_ends)),
            (Section::Text, &text),
            (Section::Frames, cast_slice(&frames)),
            (Section::TextEnds, cast_slice(&text_ends)),
            (Section::Lines, cast_slice(&origins.lines)),
            (Section::Origins, cast_slice(&origins.origins)),
            (Section::Fields, cast_slice(&fields)),
            (Section::Strings, origins.strings.as_bytes()),
            (Section::StringEnds, cast_slice(&origins.string_ends)),
        ] {
            sections[section as usize] = bytes;
        }
        self.written.push(self.file.append(&container(&sections))?);
        Ok(())
    }

    /// The drafts since the last call, which share one numbering of words.
    pub fn end_run(&mut self) -> Result<SegmentFile> {
        self.end_draft()?;
        Ok(SegmentFile { path: self.file.path().into(), places: std::mem::take(&mut self.written) })
    }
}

/// Most pieces differ from the last only in their line, and then nothing is allocated.
fn copy_origin(from: &Origin, to: &mut Origin) {
    (to.line, to.position) = (from.line, from.position);
    if to != from {
        to.clone_from(from);
    }
}
