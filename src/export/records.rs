//! The formats that are a header and then one record for each cell.

use crate::Result;
use crate::export::matrix::Matrix;
use crate::ordered::in_order;
use lexassoc_files::decimal::{push_fixed, push_integer};
use lexassoc_files::{Saved, spreadsheet_cell};

const BLOCK_CELLS: u64 = 1 << 17;

fn write(
    matrix: &Matrix,
    file: &mut Saved,
    record: impl Fn(u32, u32, u64, &mut Vec<u8>) + Sync,
) -> Result<()> {
    let encode = |rows: &std::ops::Range<u32>| {
        let mut out = Vec::with_capacity(40 * BLOCK_CELLS as usize);
        matrix.for_each(rows.clone(), 0..matrix.words, |row, column, stored| {
            record(row, column, stored, &mut out)
        })?;
        Ok(out)
    };
    in_order(&matrix.blocks(BLOCK_CELLS), encode, |bytes| Ok(file.put(&bytes)?))
}

fn end_line(matrix: &Matrix, stored: u64, out: &mut Vec<u8>) {
    if matrix.is_whole() {
        push_integer(stored, out)
    } else {
        push_fixed(matrix.value(stored), out)
    }
    out.push(b'\n');
}

/// A symmetric Matrix Market file holds the lower triangle, and counts from 1.
pub(super) fn mtx(matrix: &Matrix, file: &mut Saved) -> Result<()> {
    let field = if matrix.is_whole() { "integer" } else { "real" };
    let symmetry = if matrix.is_directed { "general" } else { "symmetric" };
    let Matrix { words, pairs, .. } = matrix;
    file.put(
        format!("%%MatrixMarket matrix coordinate {field} {symmetry}\n{words} {words} {pairs}\n")
            .as_bytes(),
    )?;
    write(matrix, file, |row, column, stored, out| {
        for id in [row, column] {
            push_integer(u64::from(id) + 1, out);
            out.push(b' ');
        }
        end_line(matrix, stored, out);
    })
}

pub(super) fn tsv(matrix: &Matrix, file: &mut Saved) -> Result<()> {
    file.put(format!("a\tb\t{}\n", matrix.value_name()).as_bytes())?;
    let (mut cells, mut ends) = (Vec::new(), vec![0]);
    for id in 0..matrix.words {
        cells.extend(
            spreadsheet_cell(matrix.model.word(lexassoc_model::WordId::new(id))?)
                .bytes()
                .chain([b'\t']),
        );
        ends.push(cells.len());
    }
    write(matrix, file, |row, column, stored, out| {
        for id in [row as usize, column as usize] {
            out.extend_from_slice(&cells[ends[id]..ends[id + 1]]);
        }
        end_line(matrix, stored, out);
    })
}

/// GloVe's record is two ints that count from 1 and a double, in the machine's byte order. It has
/// each pair in both directions, and shuffles them before it trains.
pub(super) fn glove(matrix: &Matrix, file: &mut Saved) -> Result<()> {
    write(matrix, file, |row, column, stored, out| {
        let directions = if matrix.is_directed || row == column { 1 } else { 2 };
        for ids in [[row + 1, column + 1], [column + 1, row + 1]].into_iter().take(directions) {
            let record = [bytemuck::cast::<_, [u8; 8]>(ids), matrix.value(stored).to_ne_bytes()];
            out.extend_from_slice(record.as_flattened());
        }
    })
}
