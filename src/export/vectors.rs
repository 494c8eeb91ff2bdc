//! Word vectors in other programs' formats.

use std::ops::Range;
use std::path::Path;

use lexassoc_files::decimal::push_fixed;
use lexassoc_files::{Saved, named_enum};
use lexassoc_model::{Model, WordId};

use super::Exported;
use super::npz::array_header;
use super::word_list::{add_list, list_path};
use crate::Result;
use crate::ordered::in_order;

const BLOCK_WORDS: usize = 1024;

named_enum! {
    /// A format for word vectors.
    #[non_exhaustive]
    pub enum VectorFormat {
        /// word2vec's text: a line of sizes, and then a word and its numbers a line.
        Word2vec = "word2vec",
        /// The same with the numbers as 32-bit floats.
        Word2vecBinary = "word2vec-binary",
        /// A NumPy array with a row for each word.
        Npy = "npy",
    }
}

/// Writes a model's vectors to `path`. As for [`export`](super::export), an array gets a
/// `.vocab.txt` beside it.
pub fn export_vectors(
    model: &Model,
    format: VectorFormat,
    path: &Path,
    force: bool,
) -> Result<Exported> {
    let vectors = model.vectors(&format!("the format {format}"))?;
    let (words, dimensions) = (model.totals().words, vectors.dimensions());
    let mut file = Saved::create(path, &model.files())?;
    let list = (format == VectorFormat::Npy).then(|| list_path(path));
    let vocabulary = add_list(&mut file, list, model, words, |_| Ok(None), force)?;
    let encode = |ids: &Range<u32>| {
        let mut out = Vec::new();
        for id in ids.clone().map(WordId::new) {
            if format != VectorFormat::Npy {
                // A lemma may have a space, which would end the word here.
                out.extend(model.word(id)?.replace(char::is_whitespace, "_").bytes());
            }
            match format {
                VectorFormat::Word2vec => vectors.of(id).iter().for_each(|&value| {
                    out.push(b' ');
                    push_fixed(value.into(), &mut out);
                }),
                VectorFormat::Word2vecBinary => {
                    out.extend([b" ", bytemuck::cast_slice::<_, u8>(vectors.of(id))].concat())
                }
                VectorFormat::Npy => out.extend_from_slice(bytemuck::cast_slice(vectors.of(id))),
            }
            out.extend((format != VectorFormat::Npy).then_some(b'\n'));
        }
        Ok(out)
    };
    let blocks =
        (0..words).step_by(BLOCK_WORDS).map(|start| start..words.min(start + BLOCK_WORDS as u32));
    file.put(&match format {
        VectorFormat::Npy => array_header("f4", &format!("({words}, {dimensions})")),
        _ => format!("{words} {dimensions}\n").into(),
    })?;
    file.flushing(|file| in_order(&Vec::from_iter(blocks), encode, |bytes| Ok(file.put(&bytes)?)))?;
    file.finish()?;
    Ok(Exported { matrix: path.into(), vocabulary, words, pairs: 0, dimensions: Some(dimensions) })
}
