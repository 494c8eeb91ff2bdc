//! Paragraphs on disk between reading and counting.

use bitpacking::{BitPacker, BitPacker4x};
use lexassoc_model::format::{Malformed, put_varint, take_varint};

const GROUP: usize = BitPacker4x::BLOCK_LEN;

/// Some paragraphs, each as the local ids of its distinct words.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub lengths: Vec<u32>,
    pub ids: Vec<u32>,
}

impl Batch {
    /// Replaces `out` with both lists, bit-packed.
    pub fn encode(&self, out: &mut Vec<u8>) {
        out.clear();
        let packer = BitPacker4x::new();
        for list in [&self.lengths, &self.ids] {
            put_varint(out, list.len() as u64);
            let (groups, rest) = list.as_chunks::<GROUP>();
            let last = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0));
            for group in groups.iter().chain([&last]) {
                let bits = packer.num_bits(group);
                out.push(bits);
                let start = out.len();
                out.resize(start + BitPacker4x::compressed_block_size(bits), 0);
                packer.compress(group, &mut out[start..], bits);
            }
        }
    }

    pub fn decode(&mut self, mut bytes: &[u8]) -> Result<(), Malformed> {
        let packer = BitPacker4x::new();
        for list in [&mut self.lengths, &mut self.ids] {
            let length = take_varint(&mut bytes)? as usize;
            if length / GROUP > bytes.len() {
                return Err(Malformed);
            }
            list.resize((length / GROUP + 1) * GROUP, 0);
            for group in list.chunks_mut(GROUP) {
                let &bits = bytes.split_off_first().filter(|&&bits| bits <= 32).ok_or(Malformed)?;
                let packed =
                    bytes.split_off(..BitPacker4x::compressed_block_size(bits)).ok_or(Malformed)?;
                packer.decompress(packed, group, bits);
            }
            list.truncate(length);
        }
        let ids: usize = self.lengths.iter().map(|&length| length as usize).sum();
        if ids == self.ids.len() { Ok(()) } else { Err(Malformed) }
    }
}
