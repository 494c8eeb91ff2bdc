"""Prints what the `transformers` library computes for each model named, a JSON object a line.

`make story-parity` compares that with our own outputs. `reference.jsonl` is what it prints for the
tiny models of the tests, which they leave in the folder that TINY_MODELS names.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedTokenizerFast,
)

PAIRS = [
    ("Ann had a kite. It fell, and she was sad.", "Bo found it!"),
    ("", "The café's naïve dog ran home."),
]
PROMPTS = ["Ann had a cake and she ate it.", "the rain causes"]


def rounded(rows):
    return [[round(value, 5) for value in row] for row in rows.tolist()]


def encoder(name, tokeniser):
    model = AutoModel.from_pretrained(name)
    for context, text in PAIRS:
        tokens = tokeniser([context], [text], return_tensors="pt", return_token_type_ids=True)
        states = model(**tokens).last_hidden_state[0]
        ids = tokens.input_ids[0].tolist()
        yield {"context": context, "text": text, "ids": ids, "rows": rounded(states)}


def decoder(name, tokeniser):
    model = AutoModelForCausalLM.from_pretrained(name)
    for text in PROMPTS:
        ids = tokeniser(text, return_tensors="pt").input_ids
        yield {"text": text, "ids": ids[0].tolist(), "rows": rounded(model(ids).logits[0])}


torch.set_grad_enabled(False)
for name in sys.argv[1:]:
    is_tiny = Path(name).is_dir()
    if is_tiny:
        tokeniser = PreTrainedTokenizerFast(tokenizer_file=f"{name}/tokenizer.json")
    else:
        tokeniser = AutoTokenizer.from_pretrained(name)
    cases = decoder if AutoConfig.from_pretrained(name).model_type == "gpt2" else encoder
    label = Path(name).name if is_tiny else name
    print(json.dumps({"model": label, "cases": list(cases(name, tokeniser))}))
