//! Reading the two matrices by word id. Each stores a pair once, in the row of its rarer word.

use prefetch_index::prefetch_index;

use crate::format::part::PartKind;
use crate::format::rows::RowsView;
use crate::format::{Malformed, counts, pnpmi};
use crate::measures::PairCounts;
use crate::simd::vectorised;
use crate::{Model, Result, WordId};

impl Model {
    /// The positive pairs of a known word with more frequent words.
    #[doc(hidden)]
    #[inline]
    pub fn pnpmi_row(&self, id: u32) -> Result<pnpmi::PnpmiRow<'_>> {
        self.check(
            PartKind::Pnpmi,
            self.rows(PartKind::Pnpmi).get(id).and_then(pnpmi::PnpmiRow::new),
        )
    }

    /// Calls `visit` with each more frequent word in `columns` that `id` meets, and how often.
    #[doc(hidden)]
    #[inline]
    pub fn for_each_count(
        &self,
        id: u32,
        columns: std::ops::Range<u32>,
        block: &mut counts::CountBlock,
        visit: impl FnMut(u32, u64),
    ) -> Result<()> {
        let columns = columns.start..columns.end.min(id);
        let row = self.rows(PartKind::Counts).get(id).and_then(counts::CountRow::new);
        self.check(PartKind::Counts, row.and_then(|row| row.for_each(columns, block, visit)))
    }

    /// How many more frequent words `id` meets.
    #[doc(hidden)]
    pub fn count_row_len(&self, id: u32) -> Result<usize> {
        let row = self.rows(PartKind::Counts).get(id).and_then(counts::CountRow::new);
        self.check(PartKind::Counts, row.map(|row| row.len()))
    }

    /// The PNPMI of two known words.
    #[inline]
    pub fn pnpmi_of_ids(&self, a: WordId, b: WordId) -> Result<f64> {
        if a == b {
            return Ok(1.0);
        }
        Ok(pnpmi::dequantise(self.pnpmi_row(a.max(b).0)?.get(a.min(b).0)))
    }

    /// Appends the PNPMI of each pair of ids to `out`, several times faster than one at a time. An
    /// id past the known words, such as [`WordId::UNKNOWN`], stands for an unknown word and scores 0.
    pub fn pnpmi_of_id_pairs(&self, pairs: &[[WordId; 2]], out: &mut Vec<f64>) -> Result<()> {
        let rows = self.rows(PartKind::Pnpmi);
        let known = self.totals().words;
        self.check(
            PartKind::Pnpmi,
            vectorised(
                #[inline(always)]
                |_| look_up(rows, known, pairs, out),
            ),
        )
    }

    /// Calls `visit` with the indexes and PNPMI of each positive pair of a word of `rarer` and a more
    /// frequent word of `commoner`. Both must be known words in rising order of id.
    pub fn for_each_positive_pair(
        &self,
        rarer: &[WordId],
        commoner: &[WordId],
        visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        let rows = self.rows(PartKind::Pnpmi);
        self.check(
            PartKind::Pnpmi,
            vectorised(
                #[inline(always)]
                |_| look_across(rows, rarer, commoner, visit),
            ),
        )
    }

    /// The counts behind two words of the vocabulary. A word meets itself wherever it occurs.
    pub fn pair_counts(&self, a: WordId, b: WordId) -> Result<PairCounts> {
        self.pair_counts_with(a, b, &mut counts::CountBlock::default())
    }

    #[inline]
    fn pair_counts_with(
        &self,
        a: WordId,
        b: WordId,
        block: &mut counts::CountBlock,
    ) -> Result<PairCounts> {
        let both = if a == b { self.word_count(a)? } else { self.pair_count(a, b, block)? };
        let total = self.totals().paragraphs;
        Ok(PairCounts { both, a: self.word_count(a)?, b: self.word_count(b)?, total })
    }

    /// The counts behind each pair, if the model has counts and both ids are in its vocabulary.
    /// Like [`look_up`], it has the cache fetch each link of a group's look-ups before it is read.
    pub(crate) fn counts_of_id_pairs(
        &self,
        pairs: &[[WordId; 2]],
    ) -> Result<Vec<Option<PairCounts>>> {
        let (words, rows) = (self.rows(PartKind::Words), self.rows(PartKind::Counts));
        let limit = if self.has_counts() { self.totals().vocabulary } else { 0 };
        let (mut found, mut block) =
            (Vec::with_capacity(pairs.len()), counts::CountBlock::default());
        for group in pairs.chunks(16) {
            let wanted = || {
                group.iter().map(|&[a, b]| (a.max(b).0, a.min(b).0)).filter(|&(row, _)| row < limit)
            };
            for (row, column) in wanted() {
                rows.prefetch(row);
                [row, column].into_iter().for_each(|id| words.prefetch(id));
            }
            for (row, column) in wanted() {
                for bytes in [rows.get(row), words.get(row), words.get(column)] {
                    prefetch_index(bytes.unwrap_or_default(), 0);
                }
            }
            for (row, column) in wanted() {
                rows.get(row)
                    .and_then(counts::CountRow::new)
                    .unwrap_or_default()
                    .prefetch_column(column);
            }
            for &[a, b] in group {
                found.push(
                    (a.max(b).0 < limit)
                        .then(|| self.pair_counts_with(a, b, &mut block))
                        .transpose()?,
                );
            }
        }
        Ok(found)
    }

    #[inline]
    pub(crate) fn pair_count(
        &self,
        a: WordId,
        b: WordId,
        block: &mut counts::CountBlock,
    ) -> Result<u64> {
        let row = self.rows(PartKind::Counts).get(a.max(b).0).and_then(counts::CountRow::new);
        self.check(PartKind::Counts, row.and_then(|row| row.get(a.min(b).0, block)))
    }
}

/// A look-up is a chain of four cache misses. Taking a group of pairs through one link at a time,
/// with a prefetch for the next, overlaps them.
#[inline(always)]
fn look_up(
    rows: RowsView<'_>,
    known: u32,
    pairs: &[[WordId; 2]],
    out: &mut Vec<f64>,
) -> Result<(), Malformed> {
    const GROUP: usize = 64;
    let mut bytes: [&[u8]; GROUP] = [&[]; GROUP];
    let mut parsed = [pnpmi::PnpmiRow::default(); GROUP];
    let mut cells = [0; GROUP];
    for group in pairs.chunks(GROUP) {
        for &[WordId(a), WordId(b)] in group {
            rows.prefetch(a.max(b));
        }
        for (&[WordId(a), WordId(b)], bytes) in group.iter().zip(&mut bytes) {
            *bytes = if a.max(b) < known { rows.get(a.max(b))? } else { &[] };
            prefetch_index(*bytes, 0);
        }
        for (i, &[WordId(a), WordId(b)]) in group.iter().enumerate() {
            parsed[i] = pnpmi::PnpmiRow::new(bytes[i])?;
            parsed[i].prefetch_column(a.min(b));
        }
        for (i, &[WordId(a), WordId(b)]) in group.iter().enumerate() {
            cells[i] = parsed[i].find(a.min(b));
            parsed[i].prefetch_value(cells[i]);
        }
        out.extend(group.iter().enumerate().map(|(i, &[WordId(a), WordId(b)])| {
            if a == b && a < known { 1.0 } else { pnpmi::dequantise(parsed[i].value(cells[i])) }
        }));
    }
    Ok(())
}

/// As [`look_up`], but each row is opened once for all its columns.
#[inline(always)]
fn look_across<V: FnMut(usize, usize, f64)>(
    rows: RowsView<'_>,
    rarer: &[WordId],
    commoner: &[WordId],
    mut visit: V,
) -> Result<(), Malformed> {
    const GROUP: usize = 16;
    /// Up to this many columns, the look-ups of a group of rows are made together.
    const FEW: usize = 128;
    /// Reading a row's cell costs about this many times less than a look-up.
    const CELLS_PER_LOOKUP: usize = 8;
    // For each row, the index of each column that it has, and the cell.
    let mut found = vec![[0; 2]; GROUP * commoner.len().min(FEW)];
    for (group, first) in rarer.chunks(GROUP).zip((0..).step_by(GROUP)) {
        group.iter().for_each(|id| rows.prefetch(id.0));
        for &id in group {
            prefetch_index(rows.get(id.0)?, 0);
        }
        let mut opened = [(pnpmi::PnpmiRow::default(), &commoner[..0]); GROUP];
        for (&id, (row, columns)) in group.iter().zip(&mut opened) {
            *row = pnpmi::PnpmiRow::new(rows.get(id.0)?)?;
            *columns = &commoner[..commoner.partition_point(|&column| column < id)];
            row.prefetch_columns(columns.iter().take(FEW).map(|id| id.0));
        }
        let (mut ends, mut end) = ([0; GROUP + 1], 0);
        for (i, (row, columns)) in opened.iter().enumerate() {
            for (j, &column) in columns.iter().enumerate().filter(|_| columns.len() <= FEW) {
                let cell = row.find(column.0);
                row.prefetch_value(cell);
                // Whether a pair is there cannot be predicted, so there is no branch on it.
                found[end] = [j, cell];
                end += usize::from(cell != usize::MAX);
            }
            ends[i + 1] = end;
        }
        for (i, (row, columns)) in opened.iter().enumerate() {
            let mut visit = |j, value| {
                if value > 0 {
                    visit(first + i, j, pnpmi::dequantise(value));
                }
            };
            if columns.len() <= FEW {
                for &[j, cell] in &found[ends[i]..ends[i + 1]] {
                    visit(j, row.value(cell));
                }
            } else if columns.len() * CELLS_PER_LOOKUP < row.len() {
                for (j, &column) in columns.iter().enumerate() {
                    visit(j, row.get(column.0));
                }
            } else {
                let mut j = 0;
                row.for_each(0..columns[columns.len() - 1].0 + 1, |column, value| {
                    while columns[j].0 < column {
                        j += 1;
                    }
                    if columns[j].0 == column {
                        visit(j, value);
                    }
                });
            }
        }
    }
    Ok(())
}
