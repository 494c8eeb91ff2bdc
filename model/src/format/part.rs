//! The files that a manifest lists.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a part holds.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// The FST from each known word to its id.
    Vocabulary,
    /// By id, each word and its count.
    Words,
    /// The positive pairs.
    Pnpmi,
    /// Each word's strongest pairs with rarer words.
    Strongest,
    /// The count of every pair.
    Counts,
    /// The lemma of each form.
    Lemmas,
    /// The corpus's tokens and text, in order.
    Index,
    /// For an index: every word of the corpus, where `Words` leaves some out.
    IndexWords,
    /// A dense vector for each known word.
    Vectors,
}

impl PartKind {
    /// Every kind.
    pub const ALL: [Self; 9] = [
        Self::Vocabulary,
        Self::Words,
        Self::Pnpmi,
        Self::Strongest,
        Self::Counts,
        Self::Lemmas,
        Self::Index,
        Self::IndexWords,
        Self::Vectors,
    ];

    /// Whether it belongs to the index, and so gives away the corpus's text.
    pub fn is_of_index(self) -> bool {
        matches!(self, Self::Index | Self::IndexWords)
    }

    /// Whether it is part of the model's identity. The other parts are optional.
    pub fn is_core(self) -> bool {
        self <= Self::Lemmas
    }

    /// A part's name holds its checksum, so a new model's parts can lie beside the old one's.
    pub fn file_name(self, crc32: &str) -> String {
        match self {
            Self::Vocabulary => format!("vocabulary-{crc32}.fst"),
            Self::Words => format!("words-{crc32}.bin"),
            Self::Pnpmi => format!("pnpmi-{crc32}.bin"),
            Self::Strongest => format!("strongest-{crc32}.bin"),
            Self::Counts => format!("counts-{crc32}.bin"),
            Self::Lemmas => format!("lemmas-{crc32}.fst"),
            Self::Index => format!("index-{crc32}.bin"),
            Self::IndexWords => format!("indexwords-{crc32}.bin"),
            Self::Vectors => format!("vectors-{crc32}.bin"),
        }
    }

    /// The kind of part that has this file name, if any can have it.
    pub fn of_file(name: &str) -> Option<Self> {
        let crc32 = name.split_once('-')?.1.get(..8)?;
        let kind = Self::ALL.into_iter().find(|kind| kind.file_name(crc32) == name);
        kind.filter(|_| crc32.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}

/// One file of a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Part {
    /// Its name in the model's folder.
    pub file: String,
    /// Its size.
    pub bytes: u64,
    /// Its CRC-32, as eight hexadecimal digits.
    pub crc32: String,
}

impl Part {
    /// Describes a file by reading it, in parallel and in little memory.
    pub fn of(kind: PartKind, file: &File) -> io::Result<Self> {
        const STRIPE_BYTES: u64 = 16 << 20;
        const READ_BYTES: usize = 128 << 10;
        let bytes = file.metadata()?.len();
        let hash_stripe = |stripe: u64| {
            let end = bytes.min((stripe + 1) * STRIPE_BYTES);
            let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; READ_BYTES]);
            for position in (stripe * STRIPE_BYTES..end).step_by(READ_BYTES) {
                let buffer = &mut buffer[..READ_BYTES.min((end - position) as usize)];
                file.read_exact_at(buffer, position)?;
                hasher.update(buffer);
            }
            io::Result::Ok(hasher)
        };
        let stripes = (0..bytes.div_ceil(STRIPE_BYTES)).into_par_iter().map(hash_stripe);
        let hasher = stripes.try_reduce(crc32fast::Hasher::new, |mut first, second| {
            first.combine(&second);
            Ok(first)
        })?;
        let crc32 = hexadecimal(hasher.finalize());
        Ok(Self { file: kind.file_name(&crc32), bytes, crc32 })
    }
}

/// The written form of a checksum.
pub fn hexadecimal(crc32: u32) -> String {
    format!("{crc32:08x}")
}
