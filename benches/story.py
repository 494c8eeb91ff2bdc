"""What `make story-bench` runs: story.py LEXASSOC_STORY ENCODER... It prints a Markdown table.

Both sides train in 32-bit floats on all cores, with 16 Story Cloze items a step, dropout, clipping
and AdamW. PyTorch's batches are sorted by length, to spare it padding.

STORIES  Story Cloze items in the official CSV layout (default: those in ../shared)
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from timing import row, table
from transformers import AutoModel, AutoTokenizer

ITEMS, BATCH = 128, 16


def ours(binary: str, encoder: str, rows: list[list[str]]) -> list[float]:
    """The tokens a second of training, and the stories a second of scoring."""
    with tempfile.TemporaryDirectory() as folder:
        stories, scorer = Path(folder, "stories.csv"), Path(folder, "scorer")
        with stories.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        flags = ["--encoder", encoder, "--epochs", "1", "--held-out", "0", "--no-control"]
        train = [binary, "train", str(stories), "-o", str(scorer), *flags]
        log = subprocess.run(train, check=True, capture_output=True, text=True).stderr
        [(tokens, seconds)] = re.findall(r"(\d+) tokens in ([\d.]+) s", log)
        start = time.perf_counter()
        subprocess.check_output([binary, "score", scorer, stories])
        return [int(tokens) / float(seconds), 2 * ITEMS / (time.perf_counter() - start)]


def theirs(encoder: str, rows: list[list[str]]) -> list[float]:
    tokeniser, model = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder)
    items = sorted(rows[1:], key=lambda item: len(tokeniser(" ".join(item[1:6])).input_ids))

    def batch(start: int) -> Any:
        pairs = [(" ".join(i[1:5]), end) for i in items[start : start + BATCH] for end in i[5:7]]
        return tokeniser(pairs, padding=True, return_tensors="pt")

    batches = [batch(start) for start in range(0, ITEMS, BATCH)]
    head = torch.nn.Linear(model.config.hidden_size, 1)
    parameters = [*model.parameters(), *head.parameters()]
    optimiser = torch.optim.AdamW(parameters, lr=3e-5, fused=True)

    def step(inputs: Any) -> None:
        logits = head(model(**inputs).last_hidden_state.mean(1))
        torch.nn.functional.softplus(logits).mean().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()

    model.train()
    step(batches[0])
    start = time.perf_counter()
    for inputs in batches:
        step(inputs)
    trained = time.perf_counter()
    with torch.inference_mode():
        for inputs in batches:
            model.eval()(**inputs)
    tokens = sum(int(inputs.attention_mask.sum()) for inputs in batches)
    return [tokens / (trained - start), 2 * ITEMS / (time.perf_counter() - trained)]


def main() -> None:
    binary, *encoders = sys.argv[1:]
    path = Path(os.environ.get("STORIES") or "../shared/data/cloze/val-2016.csv")
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))[: ITEMS + 1]
    table("Encoder", "Training, tokens/s", "PyTorch", "Scoring, stories/s", "PyTorch")
    for encoder in encoders:
        both = zip(ours(binary, encoder, rows), theirs(encoder, rows), strict=True)
        cells = ([f"{a:,.0f}: **{a / b:.1f}×**", f"{b:,.0f}"] for a, b in both)
        row(encoder.split("/")[-1], *(cell for pair in cells for cell in pair))


if __name__ == "__main__":
    main()
