//! Tiny models with random weights, in the files and under the names that the Hub's have.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{Device, Tensor};
use serde_json::{Value, json};

pub const FAMILIES: [&str; 3] = ["bert", "roberta", "gpt2"];

const WIDTH: usize = 24;
const WINDOW: usize = 64;
const WORDS: &str = "ann bo had a the cat dog kite cake it was she he ran ate lost found glad sad \
                     happy home fell rain wet causes requires and not . , !";

/// Writes the model of a family to `folder`.
pub fn write(family: &str, folder: &Path) {
    write_part(family, folder, "", Shapes::new());
}

/// The same with `more` tensors, and `prefix` before the name of each file.
pub fn write_part(family: &str, folder: &Path, prefix: &str, more: Shapes) {
    let specials: &[&str] = match family {
        "bert" => &["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
        "roberta" => &["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        _ => &["<|endoftext|>", "<unk>"],
    };
    let tokens: Vec<_> = specials.iter().copied().chain(WORDS.split(' ')).collect();
    let (config, shapes) = match family {
        "gpt2" => decoder(tokens.len()),
        _ => encoder(family, tokens.len()),
    };
    let tensors = shapes.into_iter().chain(more).map(|(name, shape)| {
        // A formula, so that the stored outputs of `transformers` depend on no generator.
        let seed = crc32fast::hash(name.as_bytes());
        let is_scale = shape.len() == 1 && !name.ends_with("bias") && !name.ends_with("beta");
        let value = |i: usize| {
            let hash = (seed ^ i as u32).wrapping_mul(0x9e37_79b1);
            let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b) >> 16;
            (hash as f32 / 65536.0 - 0.5) * 0.6 + f32::from(is_scale)
        };
        let values = (0..shape.iter().product()).map(value).collect();
        (name.clone(), Tensor::from_vec(values, shape.clone(), &Device::Cpu).unwrap())
    });
    std::fs::create_dir_all(folder).unwrap();
    let tensors: HashMap<_, _> = tensors.collect();
    let path = |name| folder.join(format!("{prefix}{name}"));
    candle_core::safetensors::save(&tensors, path("model.safetensors")).unwrap();
    let tokeniser = tokeniser(family, &tokens, specials.len());
    for (name, json) in [("config.json", config), ("tokenizer.json", tokeniser)] {
        std::fs::write(path(name), json.to_string()).unwrap();
    }
}

pub type Shapes = Vec<(String, Vec<usize>)>;

fn encoder(family: &str, words: usize) -> (Value, Shapes) {
    let (positions, types, norm) = match family {
        "bert" => (WINDOW, 2, ["gamma", "beta"]),
        _ => (WINDOW + 2, 1, ["weight", "bias"]),
    };
    let mut shapes = Shapes::new();
    let mut add =
        |name: String, shape: &[usize]| shapes.push((format!("{family}.{name}"), shape.into()));
    for (name, rows) in [("word", words), ("position", positions), ("token_type", types)] {
        add(format!("embeddings.{name}_embeddings.weight"), &[rows, WIDTH]);
    }
    norm.iter().for_each(|part| add(format!("embeddings.LayerNorm.{part}"), &[WIDTH]));
    for layer in ["encoder.layer.0", "encoder.layer.1"] {
        let square = ["self.query", "self.key", "self.value", "output.dense"];
        let square = square.map(|name| (format!("attention.{name}"), WIDTH, WIDTH));
        let others = [("intermediate.dense".into(), 40, WIDTH), ("output.dense".into(), WIDTH, 40)];
        for (name, to, from) in square.into_iter().chain(others) {
            add(format!("{layer}.{name}.weight"), &[to, from]);
            add(format!("{layer}.{name}.bias"), &[to]);
        }
        for name in ["attention.output", "output"] {
            norm.iter().for_each(|part| add(format!("{layer}.{name}.LayerNorm.{part}"), &[WIDTH]));
        }
    }
    let config = json!({
        "model_type": family, "vocab_size": words, "hidden_size": WIDTH, "intermediate_size": 40,
        "num_hidden_layers": 2, "num_attention_heads": 3, "max_position_embeddings": positions,
        "type_vocab_size": types, "hidden_act": "gelu", "layer_norm_eps": 1e-5, "pad_token_id": types % 2,
        "hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.1,
    });
    (config, shapes)
}

fn decoder(words: usize) -> (Value, Shapes) {
    let mut shapes =
        vec![("wte.weight".into(), vec![words, WIDTH]), ("wpe.weight".into(), vec![WINDOW, WIDTH])];
    let mut add = |name: String, shape: &[usize]| {
        shapes.push((format!("{name}.weight"), shape.into()));
        shapes.push((format!("{name}.bias"), shape[shape.len() - 1..].into()));
    };
    add("ln_f".into(), &[WIDTH]);
    for layer in ["h.0", "h.1"] {
        ["ln_1", "ln_2"].iter().for_each(|name| add(format!("{layer}.{name}"), &[WIDTH]));
        for (name, from, to) in
            [("attn.c_attn", 1, 3), ("attn.c_proj", 1, 1), ("mlp.c_fc", 1, 4), ("mlp.c_proj", 4, 1)]
        {
            add(format!("{layer}.{name}"), &[from * WIDTH, to * WIDTH]);
        }
    }
    let config = json!({
        "model_type": "gpt2", "vocab_size": words, "n_embd": WIDTH, "n_layer": 2, "n_head": 3,
        "n_positions": WINDOW, "activation_function": "gelu_new", "layer_norm_epsilon": 1e-5,
        "resid_pdrop": 0.1, "attn_pdrop": 0.1, "bos_token_id": 0, "eos_token_id": 0,
    });
    (config, shapes)
}

/// Like MiniLM's, it is saved to cut and pad every text.
fn tokeniser(family: &str, tokens: &[&str], specials: usize) -> Value {
    let added = tokens[..specials].iter().enumerate().map(|(id, token)| {
        json!({"id": id, "content": token, "special": true, "single_word": false, "lstrip": false,
               "rstrip": false, "normalized": false})
    });
    let (unknown, marks) = match family {
        "bert" => {
            ("[UNK]", json!({"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]}))
        }
        "roberta" => (
            "<unk>",
            json!({"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2],
                                      "trim_offsets": true, "add_prefix_space": false}),
        ),
        _ => ("<unk>", Value::Null),
    };
    let vocabulary: serde_json::Map<_, _> =
        tokens.iter().zip(0..).map(|(t, id)| (t.to_string(), id.into())).collect();
    json!({
        "version": "1.0", "added_tokens": Vec::from_iter(added), "post_processor": marks,
        "truncation": {"max_length": 8, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
        "padding": {"strategy": {"Fixed": 8}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": tokens[0]},
        "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "Whitespace"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": true},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": unknown},
    })
}
