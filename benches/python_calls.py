"""The sections that time Python calls."""

import functools
import gc
import itertools
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from text import words_by_rank
from timing import Cost, apart, call, duration, in_turns, install, process, remove, row, table

from inputs import Bench


def compare_builds(ways: dict[str, Callable[[], object]], output: Path) -> None:
    """Times calls that write `output`, each against the first."""

    def timed(build: Callable[[], object]) -> Cost:
        remove(output)
        return Cost(call(build, runs=1))

    costs = in_turns([functools.partial(timed, build) for build in ways.values()], rounds=3)
    for name, cost in zip(ways, costs, strict=True):
        row(name, f"{duration(cost.seconds)}: {cost.seconds / costs[0].seconds:.2f}×")


@apart
def tokenise_shared(shared: Path, path: Path) -> None:
    import pyarrow

    names = ("enwiki", "simplewiki", "wikinews")
    text = b"".join(pyarrow.input_stream(shared / f"data/corpus/{n}.txt.zst").read() for n in names)
    tokenise = [sys.executable, str(shared / "tools/tokenise.py")]
    path.write_bytes(subprocess.check_output(tokenise, input=text))


def python(bench: Bench) -> None:
    builds(bench)
    calls(bench, bench.full_model())


@apart
def builds(bench: Bench) -> None:
    import lexassoc

    table("Python call", "Time")
    output = bench.folder / "output"

    def build(source: Callable[[], Any]) -> Callable[[], object]:
        return lambda: lexassoc.build(source(), output, progress=False)

    def split() -> Iterator[list[str]]:
        return map(str.split, bench.lines())

    lists = list(split())
    ways = {
        "`build` from a file": build(lambda: bench.corpus),
        "`build` from a generator of strings": build(bench.lines),
        "`build` from token lists in memory": build(lambda: lists),
        "`str.split` on every line, and no build": lambda: sum(map(len, split())),
        "`build` from a generator that does that": build(split),
    }
    compare_builds(ways, output)


@apart
def calls(bench: Bench, path: Path) -> None:
    import lexassoc

    table("Python call", "Time")
    model, small = lexassoc.Model(path), lexassoc.Model(bench.of_small().full_model())
    word = words_by_rank(bench, path)[1]
    words = bench.word_pairs(5_000_000).read_text().split()
    a, b, lines = words[::2], words[1::2], list(itertools.islice(bench.sentences(20), 100_001))
    topics = bench.topics(600).read_text().splitlines()
    works: dict[str, tuple[Callable[[], object], int]] = {
        "`Model`": (lambda: lexassoc.Model(path), 999),
        "`pnpmi`": (lambda: model.pnpmi(a[0], b[0]), 999),
        "`pnpmi_many`, 10 pairs": (lambda: model.pnpmi_many(a[:10], b[:10]), 999),
        "`pnpmi_many`, 5 million pairs": (lambda: model.pnpmi_many(a, b), 3),
        "`score_many`, G², 5 million pairs": (lambda: model.score_many(a, b, "g2"), 3),
        "`neighbors`": (lambda: model.neighbors(word), 99),
        "`cohesion`, 20-word texts": (lambda: model.cohesion(lines[0], lines[1]), 999),
        "`cohesion_many`, 100,000": (lambda: model.cohesion_many(lines[:-1], lines[1:]), 3),
        "`tightness` of 1 MB": (lambda: model.tightness(bench.small().read_text()), 3),
        "`topic_coherence`, 600": (lambda: model.topic_coherence(topics), 3),
        "`cloze`, 50,000": (lambda: model.cloze(bench.stories(50_000)), 3),
        "`to_scipy`": (model.to_scipy, 1),
        "`collocates`": (lambda: model.collocates(word), 21),
        "`concordance`": (lambda: model.concordance(word), 21),
        "`trend`": (lambda: model.trend(word, by="date"), 21),
        "`compare`": (lambda: model.compare(small), 3),
        "`similar`": (lambda: model.similar(word), 21),
    }
    gc.freeze()  # A collection would walk the ten million words, and be timed as a call.
    warnings.simplefilter("ignore", lexassoc.UnknownWordWarning)
    for name, (work, runs) in works.items():
        row(name, duration(call(work, runs)))


@apart
def topics(bench: Bench) -> None:
    install("topica")
    import topica

    table("100 topics, c_npmi, 10M tokens", "Time", "Against topica")
    texts, tokens = [], 0
    for line in bench.lines():
        texts.append(line.split())
        if (tokens := tokens + len(texts[-1])) >= 10_000_000:
            break
    corpus = bench.text("ten-million", (" ".join(text) + "\n" for text in texts))
    lists = [line.split() for line in bench.topics(100).read_text().splitlines()]
    theirs = call(lambda: topica.coherence(lists, texts, coherence_type="c_npmi"))
    ours = process([bench.binary, "topics", bench.topics(100), "--corpus", corpus]).seconds
    row("topica, with the tokens in memory", duration(theirs), "")
    row("`topics --corpus`, as a whole process", duration(ours), f"**{theirs / ours:.1f}×**")


@apart
def dask(bench: Bench) -> None:
    import lexassoc
    from distributed import Client

    table("16 files", "Time")
    corpus, output = bench.split(16), bench.folder / "output"
    settings = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **settings) as client:
        build = functools.partial(lexassoc.build, corpus, output, progress=False)
        ways: dict[str, Callable[[], object]] = {
            "two threads": lambda: build(threads=2),
            "two one-thread Dask workers": lambda: build(client=client),
        }
        compare_builds(ways, output)


SECTIONS = [python, topics, dask]
