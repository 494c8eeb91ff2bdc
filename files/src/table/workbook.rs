//! Excel's `.xlsx`. A cell gives its value, whatever formula or style it has.

use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::header::{self, HEADER_ROWS, Heading, Wanted};
use super::rows::Rows;
use crate::{Result, TextFile};

/// The last column of a sheet, XFD.
const MAX_COLUMNS: u32 = 16_384;

type Workbook = Xlsx<BufReader<File>>;

/// The data rows of the one sheet that is wanted. A workbook's strings are stored apart from its
/// rows, so it is read whole, and may unpack to `max_bytes`.
pub(super) fn read(
    file: &TextFile,
    stored: File,
    wanted: &Wanted,
    max_bytes: u64,
) -> Result<(Rows, Heading)> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        file.error(
            None,
            format!("it is not a whole .xlsx workbook ({cause}). Save it as .xlsx or .csv"),
        )
    };
    let archive = zip::ZipArchive::new(&stored).map_err(|cause| unreadable(&cause))?;
    if archive.decompressed_size().is_some_and(|bytes| bytes > max_bytes.into()) {
        return Err(file.too_large(max_bytes));
    }
    let mut book = Workbook::new(BufReader::new(stored)).map_err(|cause| unreadable(&cause))?;
    let read = |book: &mut Workbook, sheet: &str, most_rows| {
        let rows = read_sheet(book, sheet, most_rows, max_bytes).map_err(|c| unreadable(&c))?;
        if rows.bytes() as u64 > max_bytes { Err(file.too_large(max_bytes)) } else { Ok(rows) }
    };

    let names = book.sheet_names();
    let (mut filled, mut headed, mut fullest) = (Vec::new(), Vec::new(), (0, ""));
    let is_given =
        |name: &&String| file.sheet.as_ref().is_none_or(|s| s.eq_ignore_ascii_case(name));
    for name in names.iter().filter(is_given) {
        let first = read(&mut book, name, HEADER_ROWS)?;
        filled.extend((!first.is_empty()).then_some(&**name));
        fullest = fullest.max((first.iter().map(|row| row.filled()).sum(), name));
        headed.extend(header::find(&first, wanted).map(|_| &**name));
    }
    let sheet = match (&headed[..], &filled[..]) {
        ([only], _) | ([], [only]) => only,
        // The caller says which names are missing.
        ([], [_, ..]) if wanted.needs_header => &fullest.1,
        ([], []) if file.sheet.is_none() => return Ok(Default::default()),
        ([], []) => {
            let problem = format!("that sheet is missing or empty. Its sheets are {names:?}");
            return Err(file.error(None, problem));
        }
        (several @ [first, ..], _) | ([], several @ [first, ..]) => {
            let problem = format!(
                "the sheets {several:?} could each be meant. Choose, as in `sheet={first:?}`"
            );
            return Err(file.error(None, problem));
        }
    };
    let all = read(&mut book, sheet, usize::MAX)?;
    let header = header::find(&all, wanted);
    let mut heading = Heading::new(&all, header.unwrap_or(0), header.is_some(), wanted);
    let mut rows = Rows::default();
    all.iter().skip(header.map_or(0, |index| index + 1)).for_each(|row| rows.push(row));
    // Here no separator can have strayed, so cells beyond the header are columns without a name.
    if let (Some(names), Some(width)) = (&mut heading.names, rows.iter().map(|r| r.width()).max()) {
        names.resize(names.len().max(width), String::new());
    }
    Ok((rows, heading))
}

fn read_sheet(
    book: &mut Workbook,
    sheet: &str,
    most_rows: usize,
    max_bytes: u64,
) -> Result<Rows, XlsxError> {
    let mut rows = Rows::default();
    let mut cells = match book.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(rows),
        cells => cells?,
    };
    let (mut open_row, mut next_column) = (0, 0);
    while let Some(cell) = cells.next_cell()?
        && rows.len() < most_rows
        && rows.bytes() as u64 <= max_bytes
    {
        let (row, column) = cell.get_position();
        if row != open_row {
            rows.end_row(u64::from(open_row) + 1);
            (open_row, next_column) = (row, 0);
        }
        let text = text(cell.get_value());
        if !text.is_empty() && column < MAX_COLUMNS {
            (next_column..column).for_each(|_| rows.push_cell(""));
            rows.push_cell(&text);
            next_column = column + 1;
        }
    }
    rows.end_row(u64::from(open_row) + 1);
    Ok(rows)
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let (date, time) = (
                format!("{year:04}-{month:02}-{day:02}"),
                format!("{hour:02}:{minute:02}:{second:02}"),
            );
            match moment.as_f64() {
                days if moment.is_duration() && days >= 1.0 => days.to_string(),
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {time}"),
            }
        }
    }
}
