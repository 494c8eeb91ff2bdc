//! Dense word vectors: their bytes, cosines, and the nearest words.
//!
//! ```text
//! header   u32 dimensions, u32 seed, u32 whether from windows, and zeros up to 64 bytes
//! rows     f32 × dimensions for each known word, of length 1 or all 0
//! ```

use multiversion::multiversion;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::format::Malformed;
use crate::{Error, Model, PartKind, Result, Term, WordId, keep_best};

const HEADER_BYTES: usize = 64;

/// A model's word vectors.
#[derive(Debug, Clone, Copy)]
pub struct Vectors<'a> {
    model: &'a Model,
    values: &'a [f32],
    dimensions: usize,
}

/// A word near some others.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Similar {
    /// The word.
    pub word: String,
    /// Its cosine with the query.
    pub score: f64,
}

impl Model {
    /// Whether it has word vectors.
    #[inline]
    pub fn has_vectors(&self) -> bool {
        !self.bytes(PartKind::Vectors).is_empty()
    }

    /// The vectors, or an error that names what they are `needed_for`.
    pub fn vectors(&self, needed_for: &str) -> Result<Vectors<'_>> {
        if !self.has_vectors() {
            return Err(Error::NoVectors {
                needed_for: needed_for.into(),
                path: self.path().into(),
            });
        }
        let read = || {
            let (header, rows) =
                self.bytes(PartKind::Vectors).split_first_chunk::<HEADER_BYTES>()?;
            let [dimensions, ..]: [u32; HEADER_BYTES / 4] = bytemuck::cast(*header);
            let (values, dimensions) = (bytemuck::try_cast_slice(rows).ok()?, dimensions as usize);
            (dimensions > 0 && values.len() == dimensions * self.totals().words as usize)
                .then_some(Vectors { model: self, values, dimensions })
        };
        self.check(PartKind::Vectors, read().ok_or(Malformed))
    }
}

impl<'a> Vectors<'a> {
    #[doc(hidden)]
    pub fn header(dimensions: u32, seed: u32, is_from_windows: bool) -> [u8; HEADER_BYTES] {
        let mut numbers = [0; HEADER_BYTES / 4];
        numbers[..3].copy_from_slice(&[dimensions, seed, is_from_windows.into()]);
        bytemuck::cast(numbers)
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// All of them, one after another, by id.
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// A known word's vector. That of any other id is empty.
    #[inline]
    pub fn of(&self, word: WordId) -> &'a [f32] {
        let start = word.0 as usize * self.dimensions;
        self.values.get(start..start + self.dimensions).unwrap_or_default()
    }

    /// The cosine of two known words.
    #[inline]
    pub fn cosine(&self, a: WordId, b: WordId) -> f64 {
        if a == b { 1.0 } else { f64::from(dot(self.of(a), self.of(b))).clamp(-1.0, 1.0) }
    }

    /// The `k` known words nearest to the sum of `added` less `subtracted`, other than those.
    pub fn similar(
        &self,
        added: &[impl AsRef<str>],
        subtracted: &[impl AsRef<str>],
        k: usize,
    ) -> Result<Vec<Similar>> {
        /// Enough for a thread to be worth waking.
        const ROWS_PER_TASK: usize = 2048;
        let signed = added
            .iter()
            .map(|word| (word.as_ref(), 1.0))
            .chain(subtracted.iter().map(|word| (word.as_ref(), -1.0)));
        let (mut query, mut given) = (vec![0.0f32; self.dimensions], Vec::new());
        for (word, sign) in signed {
            if self.model.term(word)? == Term::NotAWord {
                return Err(Error::InvalidQuery(format!(
                    "{word:?} is not one word, and only single words have vectors. Give its words apart"
                )));
            }
            let id = self.model.require_known(word)?;
            query.iter_mut().zip(self.of(id)).for_each(|(sum, value)| *sum += sign * value);
            given.push(id.0);
        }
        let length = dot(&query, &query).sqrt();
        if length == 0.0 {
            let problem =
                "these words give no direction: they cancel out, or keep no company. Add a word";
            return Err(Error::InvalidQuery(problem.into()));
        }
        let rows = self.values.par_chunks(self.dimensions).with_min_len(ROWS_PER_TASK).enumerate();
        let mut scored: Vec<_> =
            rows.map(|(id, row)| (dot(row, &query) / length, id as u32)).collect();
        scored.retain(|(_, id)| !given.contains(id));
        keep_best(&mut scored, k, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let describe = |(score, id): (f32, u32)| {
            Ok(Similar {
                word: self.model.word(WordId(id))?.into(),
                score: f64::from(score).clamp(-1.0, 1.0),
            })
        };
        scored.into_iter().map(describe).collect()
    }
}

/// The sums are kept apart in a fixed way, so the result is the same under any instructions.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 32;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter_mut().zip(a_rest.iter().zip(b_rest)).for_each(|(sum, (a, b))| *sum += a * b);
    for half in [16, 8, 4, 2, 1] {
        (0..half).for_each(|lane| sums[lane] += sums[lane + half]);
    }
    sums[0]
}
