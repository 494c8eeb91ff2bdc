"""The sections that time every query, through each interface, on small and large models."""

import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import python_calls
import text
from scale import VECTOR_COPIES, grow
from timing import duration, process, remove, row, table

from inputs import Bench

PAIRS, TEXTS, STORIES = 5_000_000, 200_000, 50_000
MODEL = "{model}"


def commands(bench: Bench, models: Sequence[Path]) -> None:
    sizes = (sum(part.stat().st_size for part in model.iterdir()) for model in models)
    table("Command, as a whole process", *(f"Model of {size / 1e6:,.0f} MB" for size in sizes))
    pairs, output = bench.word_pairs(PAIRS), bench.folder / "output"
    common, word, partner = text.words_by_rank(bench, models[-1])

    def timed(name: str, *line: object, items: int = 0) -> None:
        cells = []
        for path in models:
            command = [bench.binary, *(str(part).replace(MODEL, str(path)) for part in line)]
            seconds = process(command, output, runs=7).seconds
            cells.append(f"{items / seconds:,.0f} a second" if items else duration(seconds))
        row(name, *cells)

    m, scorer, stories = MODEL, f"{MODEL}.scorer", bench.stories(STORIES)
    halves = ["--where-a", "date=..2010", "--where-b", "date=2011.."]
    timed("`info`", "info", m)
    timed("`verify`", "verify", m)
    timed("`frequency`", "frequency", m, word)
    timed("`pair`", "pair", m, common, word)
    timed("`pair` of a phrase", "pair", m, f"{word} {partner}", common)
    timed("`pair --input`", "pair", m, "-i", pairs, items=PAIRS)
    timed("`pair --input --json`", "pair", m, "-i", pairs, "--json", items=PAIRS)
    timed("`neighbors`", "neighbors", m, word)
    timed("`neighbors -k 1000`", "neighbors", m, word, "-k", 1000)
    timed("`neighbors --measure g2`", "neighbors", m, common, "--measure", "g2")
    timed("`neighbors --where`", "neighbors", m, word, "--where", "date=..2010")
    timed("`similar`", "similar", m, word)
    timed("`evaluate`, 3,000 pairs", "evaluate", m, bench.rated_pairs(3000))
    timed("`collocates`", "collocates", m, word)
    timed("`concordance --sort left`", "concordance", m, word, "--sort", "left")
    timed("`trend` of a pair", "trend", m, word, partner, "--by", "date")
    timed("`compare` with a small model", "compare", m, bench.of_small().full_model())
    timed("`compare` of two parts", "compare", m, m, *halves)
    for name, length in [("20-word texts", 20), ("whole paragraphs", 1000)]:
        texts = bench.text_pairs(TEXTS, length)
        timed(f"`cohesion --input`, {name}", "cohesion", m, "-i", texts, items=TEXTS)
    timed("`tightness` of 1 MB", "tightness", m, bench.small())
    topics = ["topics", bench.topics(600), "--model", m]
    timed("`topics --model`, 600", *topics)
    timed("`topics --model --window 10`, 600", *topics, "--window", 10)
    timed("`cloze`", "cloze", m, stories, items=STORIES)
    timed("`cloze-train`, 2,000", "cloze-train", m, bench.stories(2000), "-o", scorer)
    timed("`cloze --scorer`", "cloze", m, stories, "--scorer", scorer, items=STORIES)
    timed("`report`", "report", m, "-o", output)
    timed("`strip`", "strip", m, "-o", output)
    for form in ("parquet", "npz", "mtx", "tsv", "glove"):
        timed(f"`export --format {form}`", "export", m, "--format", form, "-o", output, "--force")
    remove(output)


def rust(bench: Bench, model: Path) -> None:
    table("Rust call", "Time")
    inputs = [model, bench.word_pairs(PAIRS), bench.text_pairs(TEXTS, 20)]
    command = ["cargo", "bench", "-q", "--bench", "lookup", "--"]
    word = text.words_by_rank(bench, model)[1]
    subprocess.run([*command, *(path.resolve() for path in inputs), word], check=True)


def queries(bench: Bench) -> None:
    commands(bench, [bench.of_small().full_model(), bench.full_model()])
    rust(bench, bench.full_model())


def growth(bench: Bench) -> None:
    table("`cloze-train`", "Cost", "For each thousand")
    model = bench.model("model", bench.corpus)
    for count in (2_000, 20_000):
        line = ["cloze-train", model, bench.stories(count), "-o", bench.folder / "scorer"]
        cost = process([bench.binary, *line], runs=1)
        row(f"{count:,} stories", cost, duration(1000 * cost.seconds / count))


def large(bench: Bench) -> None:
    """The sections queries, python and explorer, on eight times the corpus. It needs ../shared."""
    grown = bench.made(f"copies-{VECTOR_COPIES}", partial(grow, bench.corpus, VECTOR_COPIES))
    model = bench.of(grown).full_model()
    commands(bench, [model])
    rust(bench, model)
    python_calls.calls(bench, model)
    text.requests(bench, model)


SECTIONS = [queries, growth, large]
