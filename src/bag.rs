//! A text as its content words, and the positive pairs among such words.

use lexassoc_model::format::pnpmi::dequantise;
use lexassoc_model::{Model, WordId};

use crate::Result;

/// The content words of a text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bag {
    /// The known words, in order of id.
    pub(crate) ids: Vec<WordId>,
    /// How often each occurs.
    pub(crate) repeats: Vec<u64>,
    /// The others, once each, in order of appearance.
    pub(crate) unknown: Vec<String>,
    /// All content tokens, known or not.
    pub(crate) tokens: u64,
}

/// Calls `visit` with the indexes and PNPMI of each positive pair of a word of `rarer` and a more
/// frequent word of `commoner`. Both are in order of id.
pub(crate) fn for_each_pair(
    model: &Model,
    rarer: &[WordId],
    commoner: &[WordId],
    mut visit: impl FnMut(usize, usize, f64),
) -> Result<()> {
    /// Reading a row's cell costs about this many times less than a look-up.
    const CELLS_PER_LOOKUP: usize = 8;
    /// Up to here a row's look-ups join those of other rows, whose cache misses then overlap.
    const FEW: usize = 64;
    let below = |row: WordId| &commoner[..commoner.partition_point(|&id| id < row)];
    let batched = rarer.partition_point(|&row| below(row).len() <= FEW);

    let mut pairs = Vec::with_capacity(batched * commoner.len().min(FEW));
    rarer[..batched]
        .iter()
        .for_each(|&row| pairs.extend(below(row).iter().map(|&column| [row, column])));
    let mut values = Vec::with_capacity(pairs.len());
    model.pnpmi_of_id_pairs(&pairs, &mut values)?;
    let mut values = values.into_iter();

    for (i, &id) in rarer.iter().enumerate() {
        let columns = below(id);
        let mut found = |j, value: f64| {
            if value > 0.0 {
                visit(i, j, value);
            }
        };
        if i < batched {
            values.by_ref().take(columns.len()).enumerate().for_each(|(j, value)| found(j, value));
            continue;
        }
        let row = model.pnpmi_row(id)?;
        if columns.len() * CELLS_PER_LOOKUP < row.len() {
            columns
                .iter()
                .enumerate()
                .for_each(|(j, &column)| found(j, dequantise(row.get(column))));
            continue;
        }
        let mut j = 0;
        row.for_each(0..columns[columns.len() - 1] + 1, |column, value| {
            while columns[j] < column {
                j += 1;
            }
            if columns[j] == column {
                found(j, dequantise(value));
            }
        });
    }
    Ok(())
}
