//! The zip of NumPy arrays that `scipy.sparse.load_npz` reads.

use std::io::{self, Seek, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::matrix::{Matrix, MatrixKind};

use crate::Result;
use lexassoc_files::Saved;

pub(super) fn write(matrix: &Matrix, file: &mut Saved) -> Result<()> {
    let path = file.path().to_owned();
    let failed = |cause| crate::Error::from(lexassoc_files::Error::io("write", &path)(cause));
    let starts = matrix.row_starts()?;
    let cells = format!("({},)", starts[starts.len() - 1]);
    // A zip holds one array after another, so the values wait in a file while the columns go in.
    let folder = file.staging().unwrap_or_else(std::env::temp_dir);
    let mut waiting = tempfile::tempfile_in(folder).map_err(failed)?;

    let mut zip = ZipWriter::new_stream(file);
    start_array(&mut zip, "indices", "i4", &cells).map_err(failed)?;
    matrix.for_each_window(&starts, |columns, values| {
        zip.write_all(bytemuck::cast_slice(&columns))
            .and_then(|()| waiting.write_all(values.bytes()))
            .map_err(failed)
    })?;
    let finish = || {
        let kind = match matrix.kind {
            MatrixKind::Pnpmi => "f4",
            MatrixKind::Counts if matrix.is_whole() => "i8",
            MatrixKind::Counts => "f8",
        };
        start_array(&mut zip, "data", kind, &cells)?;
        waiting.rewind()?;
        io::copy(&mut io::BufReader::with_capacity(1 << 20, waiting), &mut zip)?;
        let shape = [i64::from(matrix.words); 2];
        for (name, kind, shape, bytes) in [
            ("indptr", "i8", format!("({},)", starts.len()), bytemuck::cast_slice(&starts)),
            ("shape", "i8", "(2,)".into(), bytemuck::cast_slice(&shape)),
            ("format", "S3", "()".into(), b"csr".as_slice()),
        ] {
            start_array(&mut zip, name, kind, &shape)?;
            zip.write_all(bytes)?;
        }
        zip.finish().map(drop).map_err(io::Error::from)
    };
    finish().map_err(failed)
}

/// Starts a member, up to its data.
fn start_array(
    zip: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    kind: &str,
    shape: &str,
) -> io::Result<()> {
    let options = SimpleFileOptions::DEFAULT
        .compression_method(zip::CompressionMethod::Stored)
        .large_file(true);
    zip.start_file(format!("{name}.npy"), options)?;
    zip.write_all(&array_header(kind, shape))
}

/// The header of NumPy's format 1.0.
pub(super) fn array_header(kind: &str, shape: &str) -> Vec<u8> {
    let description = format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': {shape}}}");
    // The data must start at a multiple of 64 bytes: here 128, with 118 (0x76) after the length.
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{description:117}\n").as_bytes()].concat()
}
