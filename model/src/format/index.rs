//! The index: a corpus's tokens and text, in segments that were made apart.
//!
//! ```text
//! segments   each a row container, with a row for each `Section`
//! directory  (u64 start, u64 end) × segments
//! trailer    u64 segments, u64 words
//! ```
//!
//! Every question about word order stays inside one context unit. So a word's postings list only
//! units, which takes half the room of positions, and a search reads those units' tokens.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::rows::RowsView;
use super::{Malformed, put_varint, take, take_varint};

/// The field that every text has: the name of its file.
pub const FILE_FIELD: &str = "file";
/// In place of a string's number, for a text that lacks a field.
pub const NO_VALUE: u32 = u32::MAX;

/// The rows of a segment, in order. An *end* is where an item stops, and so where the next starts.
#[derive(Debug, Clone, Copy)]
pub enum Section {
    /// Each unit's tokens, as [`put_tokens`] writes them, and then [`TOKEN_PADDING`].
    Tokens,
    /// u32 by unit.
    TokenEnds,
    /// (u32 word, u32 end of its postings), by rising word.
    Words,
    /// For each word, the units that hold it: a varint of how many are skipped before each.
    Postings,
    /// The units' text in zstd frames, each of whole units.
    Text,
    /// (u32 end unit, u32 end byte) by frame.
    Frames,
    /// u32 by unit, in the segment's text as it is unpacked.
    TextEnds,
    /// u32 by unit: how many lines after its origin's it starts.
    Lines,
    /// Each [`Origin`].
    Origins,
    /// For each field, the u32 number of its name among the strings, and of each origin's value.
    Fields,
    /// The fields' names and values in UTF-8, each once.
    Strings,
    /// u32 by string.
    StringEnds,
}

impl Section {
    /// How many there are.
    pub const COUNT: usize = Self::StringEnds as usize + 1;
}

/// Lets the last token be read as four bytes, like any other.
pub const TOKEN_PADDING: [u8; 3] = [0; 3];

/// Consecutive units from one place in one file, which share their fields.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Origin {
    /// The unit after its last.
    pub end: u32,
    /// The tokens in its units.
    pub tokens: u32,
    /// Rises through a file. Threads read its pieces in any order, and this restores it.
    pub position: u64,
    /// The line or row of its first unit.
    pub line: u64,
}

// Its numbers are stored as they are in memory.
const _: () = assert!(cfg!(target_endian = "little"));

/// Appends a unit: a varint count, two bits for each token's length less one, and then the ids in
/// one to four bytes. Unlike varints, those are read without a branch.
pub fn put_tokens(ids: &[u32], out: &mut Vec<u8>) {
    put_varint(out, ids.len() as u64);
    let lengths = out.len();
    let mut end = lengths + ids.len().div_ceil(4);
    out.resize(end + 4 * ids.len(), 0);
    for (index, &id) in ids.iter().enumerate() {
        let extra = (id | 1).ilog2() / 8;
        out[lengths + index / 4] |= (extra as u8) << (index % 4 * 2);
        out[end..end + 4].copy_from_slice(&id.to_le_bytes());
        end += extra as usize + 1;
    }
    out.truncate(end);
}

/// What follows the segments, which lie at these `places`. Their ids are all under `words`.
pub fn directory(places: &[Range<u64>], words: u32) -> Vec<u8> {
    let numbers = places.iter().flat_map(|place| [place.start, place.end]);
    numbers.chain([places.len() as u64, words.into()]).flat_map(u64::to_le_bytes).collect()
}

/// The end of an index.
#[derive(Debug, Clone, Copy)]
pub struct Directory<'a> {
    places: &'a [[u8; 16]],
    /// Every id is under this. It is more than the model's vocabulary if that leaves words out.
    pub words: u32,
}

impl<'a> Directory<'a> {
    /// Reads it from an index.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let (before, trailer) = bytes.split_last_chunk::<16>().ok_or(Malformed)?;
        let [segments, words]: [u64; 2] = bytemuck::cast(*trailer);
        let places = before.as_rchunks().1;
        let first = places.len().checked_sub(segments as usize).ok_or(Malformed)?;
        Ok(Self { places: &places[first..], words: words.try_into().map_err(|_| Malformed)? })
    }

    /// How many segments there are.
    pub fn segments(&self) -> usize {
        self.places.len()
    }

    /// Where a segment lies.
    pub fn place(&self, segment: usize) -> Range<u64> {
        let [start, end]: [u64; 2] = bytemuck::cast(self.places[segment]);
        start..end
    }
}

/// A view of one segment.
#[derive(Debug, Clone, Copy)]
pub struct Segment<'a> {
    sections: [&'a [u8]; Section::COUNT],
    words: u32,
}

/// A field's value in each origin of a segment.
#[derive(Debug, Clone, Copy)]
pub struct FieldColumn<'a> {
    /// The field.
    pub name: &'a str,
    values: &'a [[u8; 4]],
}

impl FieldColumn<'_> {
    /// The number of an origin's value among the strings, or [`NO_VALUE`].
    #[inline]
    pub fn value(&self, origin: usize) -> u32 {
        self.values.get(origin).map_or(NO_VALUE, |&value| u32::from_le_bytes(value))
    }
}

/// The frame of text that was unpacked last. It belongs to one segment.
#[derive(Debug, Default)]
pub struct OpenFrame {
    units: Range<u32>,
    text: Vec<u8>,
}

/// Item `index` of a list, if each of `ends` has an item's end in its last four bytes.
#[inline]
fn between<const N: usize>(ends: &[[u8; N]], index: usize) -> Result<Range<usize>, Malformed> {
    let end = |index: usize| {
        let bytes = ends.get(index).and_then(|entry| entry.last_chunk()).ok_or(Malformed)?;
        Ok(u32::from_le_bytes(*bytes) as usize)
    };
    Ok(index.checked_sub(1).map_or(Ok(0), end)?..end(index)?)
}

/// The first number of a pair.
#[inline]
fn first(pair: &[u8; 8]) -> u32 {
    u64::from_le_bytes(*pair) as u32
}

impl<'a> Segment<'a> {
    /// Reads the header of a segment whose ids are under `words`.
    pub fn new(bytes: &'a [u8], words: u32) -> Result<Self, Malformed> {
        let rows = RowsView::new(bytes, Section::COUNT as u32)?;
        let mut sections = [&[][..]; Section::COUNT];
        for (row, section) in (0..).zip(&mut sections) {
            *section = rows.get(row)?;
        }
        Ok(Self { sections, words })
    }

    /// The bytes of each [`Section`].
    pub fn sections(&self) -> [&'a [u8]; Section::COUNT] {
        self.sections
    }

    #[inline]
    fn list<const N: usize>(&self, section: Section) -> &'a [[u8; N]] {
        self.sections[section as usize].as_chunks().0
    }

    #[inline]
    fn part(&self, section: Section, range: Range<usize>) -> Result<&'a [u8], Malformed> {
        self.sections[section as usize].get(range).ok_or(Malformed)
    }

    /// How many units it has.
    pub fn units(&self) -> u32 {
        self.list::<4>(Section::TokenEnds).len() as u32
    }

    /// Replaces `out` with a unit's tokens.
    #[inline]
    pub fn tokens(&self, unit: u32, out: &mut Vec<u32>) -> Result<(), Malformed> {
        const MASKS: [u32; 4] = [0xFF, 0xFFFF, 0xFF_FFFF, u32::MAX];
        let Range { start, end } = between(self.list::<4>(Section::TokenEnds), unit as usize)?;
        let mut bytes = self.part(Section::Tokens, start..end + TOKEN_PADDING.len())?;
        let count = take_varint(&mut bytes)? as usize;
        let lengths = take::<1>(&mut bytes, count.div_ceil(4))?.as_flattened();
        out.resize(count, 0);
        let (mut at, mut highest) = (0, 0);
        for (index, id) in out.iter_mut().enumerate() {
            let extra = usize::from(lengths[index / 4] >> (index % 4 * 2) & 3);
            let window = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(Malformed)?;
            *id = u32::from_le_bytes(*window) & MASKS[extra];
            highest = highest.max(*id);
            at += extra + 1;
        }
        if highest < self.words { Ok(()) } else { Err(Malformed) }
    }

    /// Calls `visit` with each unit that holds a word, in order.
    #[inline]
    pub fn units_of(&self, word: u32, mut visit: impl FnMut(u32)) -> Result<(), Malformed> {
        let words = self.list::<8>(Section::Words);
        let Ok(index) = words.binary_search_by_key(&word, first) else { return Ok(()) };
        let (mut gaps, mut next) = (self.part(Section::Postings, between(words, index)?)?, 0u64);
        while !gaps.is_empty() {
            let unit = next.saturating_add(take_varint(&mut gaps)?);
            if unit >= self.units().into() {
                return Err(Malformed);
            }
            visit(unit as u32);
            next = unit + 1;
        }
        Ok(())
    }

    /// A unit's text. Units in rising order share the work of unpacking, through `open`.
    pub fn text<'o>(&self, unit: u32, open: &'o mut OpenFrame) -> Result<&'o str, Malformed> {
        let (frames, ends) = (self.list::<8>(Section::Frames), self.list::<4>(Section::TextEnds));
        if !open.units.contains(&unit) {
            let index = frames.partition_point(|frame| first(frame) <= unit);
            let packed = self.part(Section::Text, between(frames, index)?)?;
            let start = index.checked_sub(1).map_or(0, |before| first(&frames[before]));
            let text = zstd::stream::decode_all(packed).map_err(|_| Malformed)?;
            *open = OpenFrame { units: start..first(&frames[index]), text };
        }
        let base = between(ends, open.units.start as usize)?.start;
        let Range { start, end } = between(ends, unit as usize)?;
        let bytes = open.text.get(start.wrapping_sub(base)..end.wrapping_sub(base));
        str::from_utf8(bytes.ok_or(Malformed)?).map_err(|_| Malformed)
    }

    /// Each origin, with its units.
    pub fn origins(&self) -> impl Iterator<Item = (Origin, Range<u32>)> + use<'a> {
        let (origins, units) =
            (self.list::<{ size_of::<Origin>() }>(Section::Origins), self.units());
        origins.iter().scan(0, move |start, &bytes| {
            let origin: Origin = bytemuck::cast(bytes);
            let end = origin.end.clamp(*start, units);
            Some((origin, std::mem::replace(start, end)..end))
        })
    }

    /// The origin of a unit, and its number.
    pub fn origin_of(&self, unit: u32) -> Result<(usize, Origin), Malformed> {
        let origins = self.list::<{ size_of::<Origin>() }>(Section::Origins);
        let index =
            origins.partition_point(|&bytes| bytemuck::cast::<_, Origin>(bytes).end <= unit);
        Ok((index, bytemuck::cast(*origins.get(index).ok_or(Malformed)?)))
    }

    /// The line or row on which a unit of this origin starts.
    pub fn line(&self, origin: &Origin, unit: u32) -> Result<u64, Malformed> {
        let after = self.list(Section::Lines).get(unit as usize).ok_or(Malformed)?;
        Ok(origin.line.saturating_add(u32::from_le_bytes(*after).into()))
    }

    /// Its fields. The first is [`FILE_FIELD`].
    pub fn fields(&self) -> Result<Vec<FieldColumn<'a>>, Malformed> {
        let origins = self.list::<{ size_of::<Origin>() }>(Section::Origins).len();
        let column = |column: &'a [[u8; 4]]| {
            Ok(FieldColumn {
                name: self.string(u32::from_le_bytes(column[0]))?,
                values: &column[1..],
            })
        };
        let fields: Vec<_> =
            self.list(Section::Fields).chunks(origins + 1).map(column).collect::<Result<_, _>>()?;
        if fields.is_empty() { Err(Malformed) } else { Ok(fields) }
    }

    /// A field's name or value.
    pub fn string(&self, number: u32) -> Result<&'a str, Malformed> {
        let range = between(self.list::<4>(Section::StringEnds), number as usize)?;
        str::from_utf8(self.part(Section::Strings, range)?).map_err(|_| Malformed)
    }
}
