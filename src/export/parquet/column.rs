//! A dictionary-encoded column chunk. Our values already have small numbers for keys, so a direct
//! table finds each one's index. The `parquet` crate's own encoder hashes every value, which is
//! several times slower; it still writes the pages and the metadata.

use bytes::Bytes;
use hashbrown::HashMap;
use integer_encoding::VarInt;
use parquet::basic::Encoding;
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

const PAGE_VALUES: usize = 1 << 16;

pub(super) struct Column {
    /// For each key, its index plus one, or 0 if it has not come yet.
    small: Vec<u32>,
    large: HashMap<u64, u32>,
    keys: Vec<u64>,
    indexes: Vec<u32>,
}

impl Column {
    /// Keys under `small` are fast.
    pub fn new(small: usize, values: usize) -> Self {
        let (large, keys) = Default::default();
        Self { small: vec![0; small], large, keys, indexes: Vec::with_capacity(values) }
    }

    #[inline(always)]
    pub fn push(&mut self, key: u64) {
        let slot = match self.small.get_mut(key as usize) {
            Some(slot) => slot,
            None => self.large.entry(key).or_default(),
        };
        if *slot == 0 {
            self.keys.push(key);
            *slot = self.keys.len() as u32;
        }
        self.indexes.push(*slot - 1);
    }

    /// `plain` appends the value of a key, in Parquet's plain encoding.
    pub fn finish(
        self,
        column: ColumnDescPtr,
        plain: impl Fn(u64, &mut Vec<u8>),
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let mut dictionary = Vec::new();
        self.keys.iter().for_each(|&key| plain(key, &mut dictionary));
        let mut bytes =
            TrackedWrite::new(Vec::with_capacity(dictionary.len() + 3 * self.indexes.len()));
        let mut writer = SerializedPageWriter::new(&mut bytes);
        let mut write = |page: Page| {
            let size = page.buffer().len();
            writer.write_page(CompressedPage::new(page, size)).map(|spec| spec.bytes_written)
        };
        let first_page = write(Page::DictionaryPage {
            buf: dictionary.into(),
            num_values: self.keys.len() as u32,
            encoding: Encoding::PLAIN,
            is_sorted: false,
        })?;
        let mut size = first_page;
        for indexes in self.indexes.chunks(PAGE_VALUES) {
            size += write(Page::DataPage {
                buf: encode(indexes).into(),
                num_values: indexes.len() as u32,
                encoding: Encoding::RLE_DICTIONARY,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            })?;
        }
        let metadata = ColumnChunkMetaData::builder(column)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_num_values(self.indexes.len() as i64)
            .set_total_compressed_size(size as i64)
            .set_total_uncompressed_size(size as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(first_page as i64)
            .build()?;
        let (bloom_filter, column_index, offset_index) = (None, None, None);
        let rows_written = self.indexes.len() as u64;
        let closed = ColumnCloseResult {
            bytes_written: size,
            rows_written,
            metadata,
            bloom_filter,
            column_index,
            offset_index,
        };
        Ok((bytes.into_inner()?.into(), closed))
    }
}

/// The bit width, then Parquet's hybrid encoding: all as runs, or all packed, whichever is shorter.
fn encode(indexes: &[u32]) -> Vec<u8> {
    let width = indexes.iter().fold(1, |all, index| all | index).ilog2() as usize + 1;
    let runs = 1 + indexes.iter().zip(&indexes[1..]).filter(|(a, b)| a != b).count();
    let mut out = vec![width as u8];
    if runs * (width.div_ceil(8) + 1) < indexes.len() * width / 8 {
        for run in indexes.chunk_by(u32::eq) {
            out.extend((2 * run.len()).encode_var_vec());
            out.extend(&run[0].to_le_bytes()[..width.div_ceil(8)]);
        }
        return out;
    }
    // Values are packed in groups of 8, from the lowest bit up.
    let groups = indexes.len().div_ceil(8);
    out.extend((2 * groups + 1).encode_var_vec());
    let (mut at, end) = (out.len(), out.len() + groups * width);
    out.resize(end + 8, 0);
    let (mut held, mut bits) = (0u64, 0);
    for &index in indexes {
        held |= u64::from(index) << bits;
        out[at..at + 8].copy_from_slice(&held.to_le_bytes());
        bits += width;
        (at, held, bits) = (at + bits / 8, held >> (bits & !7), bits % 8);
    }
    out.truncate(end);
    out
}
