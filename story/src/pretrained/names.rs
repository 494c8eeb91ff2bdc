//! The families name the same tensors differently. Everything else here uses BERT's names.

use anyhow::Result;

use crate::nn::Tensors;

const PREFIXES: [&str; 3] = ["bert.", "roberta.", "transformer."];

const RENAMED: [(&str, &str); 15] = [
    (".gamma", ".weight"),
    (".beta", ".bias"),
    (".lm_head.dense.", ".cls.predictions.transform.dense."),
    (".lm_head.layer_norm.", ".cls.predictions.transform.LayerNorm."),
    (".lm_head.bias", ".cls.predictions.bias"),
    (".wte.", ".embeddings.word_embeddings."),
    (".wpe.", ".embeddings.position_embeddings."),
    (".ln_f.", ".embeddings.LayerNorm."),
    (".h.", ".encoder.layer."),
    (".ln_1.", ".attention.output.LayerNorm."),
    (".ln_2.", ".output.LayerNorm."),
    (".attn.c_attn.", ".attention.self.all."),
    (".attn.c_proj.", ".attention.output.dense."),
    (".mlp.c_fc.", ".intermediate.dense."),
    (".mlp.c_proj.", ".output.dense."),
];

/// Tensors that already have BERT's names stay as they are.
pub(super) fn as_bert(stored: Tensors) -> Result<Tensors> {
    let mut tensors = Tensors::new();
    for (name, mut tensor) in stored {
        // GPT-2's linear layers are stored transposed, with query, key and value as one.
        if name.contains(".c_") && tensor.rank() == 2 {
            tensor = tensor.t()?.contiguous()?;
        }
        let bare = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        let name =
            RENAMED.iter().fold(format!(".{bare}"), |name, (from, to)| name.replace(from, to));
        let name = &name[1..];
        if name.contains(".self.all.") {
            for (part, third) in ["query", "key", "value"].into_iter().zip(tensor.chunk(3, 0)?) {
                tensors.insert(name.replace("all", part), third.force_contiguous()?);
            }
        } else {
            tensors.insert(name.into(), tensor);
        }
    }
    Ok(tensors)
}
