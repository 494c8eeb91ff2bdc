"""What `make bench` runs: run.py LEXASSOC FOLDER. It prints Markdown tables.

CORPUS  a corpus with one paragraph a line (default: wiki50, made from ../shared)
PEER    a command with {corpus} and {output} in it (default: MKL, from ../shared)
ONLY    the sections to run (default: build spans queries python), or "all"
"""

import bz2
import os
import shlex
import subprocess
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import python_calls
import text
from chart import chart
from scale import scale
from timing import Command, Cost, duration, in_turns, install, once, process, row, table, timer

from inputs import Bench

SHARED = Path("../shared")
# The packages that each peer needs.
PEERS = {
    "MKL": ["mkl", "sparse_dot_mkl"],
    "GraphBLAS": ["python-graphblas"],
    "SciPy": ["scipy"],
    "DuckDB": ["duckdb"],
}


def peer(bench: Bench, corpus: Path, name: str = "MKL") -> Command | None:
    output = bench.folder / "peer-output"
    if template := os.environ.get("PEER"):
        fill = {"{corpus}": corpus, "{output}": output}
        for name, path in fill.items():
            template = template.replace(name, shlex.quote(str(path)))
        return ["sh", "-c", template]
    if not SHARED.is_dir():
        return None
    install(*PEERS[name])
    return [sys.executable, SHARED / "tools/peers.py", name.lower(), corpus, output]


def built(bench: Bench, source: Path, *flags: object, runs: int = 3) -> Cost:
    return in_turns([bench.builder(source, *flags)], runs)[0]


def beside_peer(bench: Bench, name: str, corpus: Path, rounds: int) -> None:
    command = peer(bench, corpus)
    timers = [bench.builder(corpus, "--no-counts"), bench.builder(corpus)]
    bare, full, *theirs = in_turns(timers + ([timer(command)] if command else []), rounds)

    def cell(ours: Cost) -> str:
        return f"{ours}: **{theirs[0].seconds / ours.seconds:.1f}×**" if theirs else str(ours)

    row(name, theirs[0] if theirs else "set PEER", cell(bare), cell(full))


def build(bench: Bench) -> None:
    table("Corpus", "Peer", "`build --no-counts`", "`build`")
    beside_peer(bench, bench.corpus.name, bench.corpus, rounds=3)


def peers(bench: Bench) -> None:
    """Every peer once, and the chart for the README."""
    table("Builder", "Cost")
    names = ["PEER"] if os.environ.get("PEER") else list(PEERS)
    commands = {name: peer(bench, bench.corpus, name) for name in names}
    costs = {
        "lexassoc --no-counts": built(bench, bench.corpus, "--no-counts"),
        "lexassoc, with all counts": built(bench, bench.corpus),
        **{name: once(command) for name, command in commands.items() if command},
    }
    for name, cost in costs.items():
        row(name, cost)
    path = bench.folder.parent / "speed.svg"
    path.write_text(
        chart(f"Building a model of {bench.corpus.stem} on {os.cpu_count()} cores", costs)
    )
    print(f"\nThe chart is {path}")


def shapes(bench: Bench) -> None:
    table("Shape", "Peer", "`build --no-counts`", "`build`")
    for name, corpus in bench.shapes():
        beside_peer(bench, name, corpus, rounds=1)


def variants(bench: Bench) -> None:
    table("Build", "Cost", "Against the default, in turns")
    halves = [bench.model(path.stem, path) for path in bench.split(2).glob("*/*")]
    build, corpus = [bench.binary, "build"], bench.corpus
    commands: dict[str, Command] = {
        "`--threads 1`": [*build, corpus, "--threads", 1],
        "`--memory 128M`": [*build, corpus, "--memory", "128M"],
        "in 100,000 files": [*build, bench.split(100_000)],
        "`merge` of two halves": [bench.binary, "merge", *halves],
    }
    if not os.environ.get("CORPUS"):
        commands["from the raw `.zst` files"] = [*build, SHARED / "data/corpus"]
    output = bench.folder / "output"
    for name, command in commands.items():
        timers = [timer([*command, "-o", output], output), bench.builder(corpus)]
        cost, default = in_turns(timers, rounds=3)
        row(name, cost, f"{cost.seconds / default.seconds:.2f}×")
    packed = bench.made(
        "corpus.bz2", lambda path: path.write_bytes(bz2.compress(corpus.read_bytes()))
    )
    cost, alone = in_turns([bench.builder(packed), timer(["bzip2", "-t", packed])], rounds=1)
    row("from one `.bz2` file", cost, f"{cost.seconds / alone.seconds:.2f} of `bzip2 -t`")
    row("the first 1 MB", built(bench, bench.small(), runs=9), "")


def readers(bench: Bench) -> None:
    table("Format", "MB", "Reading, MB/s", "`build`", "Against plain text, in turns")
    for name, path in bench.formats():
        # With one word kept, next to nothing is left to do after reading.
        reading = built(bench, path, "--no-counts", "--max-words", 1, runs=1)
        cost, plain = in_turns([bench.builder(path), bench.builder(bench.corpus)], rounds=2)
        size = path.stat().st_size / 1e6
        row(
            name,
            f"{size:.0f}",
            f"{size / reading.seconds:.0f}",
            cost,
            f"{cost.seconds / plain.seconds:.2f}×",
        )


def queries(bench: Bench) -> None:
    table("Command, as a whole process", "Model of the first 1 MB", "Model of the corpus")
    models = [bench.model("small-model", bench.small()), bench.model("model", bench.corpus)]
    pairs, output = bench.word_pairs(5_000_000), bench.folder / "output"
    listed = subprocess.check_output([bench.binary, "info", models[0], "--top", "999"], text=True)
    words = [line.split()[0] for line in listed.split("\nword ")[1].splitlines()[1:]]
    common, rare = words[0], words[-1]

    def timed(name: str, *line: object, items: int = 0) -> None:
        cells = []
        for path in models:
            command = [bench.binary, *(str(part).replace("{model}", str(path)) for part in line)]
            seconds = process(command, output, runs=3 if items or output in line else 7).seconds
            rate = f", {items / seconds:,.0f} a second" if items else ""
            written = sum(p.stat().st_size for p in [output, *output.glob("*")] if p.is_file())
            rate += f", {written / seconds / 1e6:.0f} MB/s" if "export" in name else ""
            cells.append(duration(seconds) + rate)
        row(name, *cells)

    m, scorer, stories = "{model}", "{model}.scorer", bench.stories(50_000)
    timed("`info`", "info", m)
    timed("`verify`", "verify", m)
    timed("`pair`", "pair", m, common, rare)
    timed("`pair --input`", "pair", m, "-i", pairs, items=5_000_000)
    timed("`pair --input --json`", "pair", m, "-i", pairs, "--json", items=5_000_000)
    timed("`neighbors`, the most frequent word", "neighbors", m, common)
    timed("`neighbors`, a middling word", "neighbors", m, rare)
    timed("`neighbors -k 1000`", "neighbors", m, common, "-k", 1000)
    timed("`neighbors --measure g2`", "neighbors", m, common, "--measure", "g2")
    for name, length in [("20-word texts", 20), ("whole paragraphs", 1000)]:
        texts = bench.text_pairs(200_000, length)
        timed(f"`cohesion --input`, {name}", "cohesion", m, "-i", texts, items=200_000)
    timed("`tightness` of 1 MB", "tightness", m, bench.small())
    timed("`topics --model`, 600", "topics", bench.topics(600), "--model", m)
    timed("`cloze`", "cloze", m, stories, items=50_000)
    timed("`cloze-train`", "cloze-train", m, bench.stories(2000), "-o", scorer, items=2000)
    timed("`cloze --scorer`", "cloze", m, stories, "--scorer", scorer, items=50_000)
    timed("`report`", "report", m, "-o", output)
    for form in ("npz", "mtx", "parquet", "tsv", "glove"):
        timed(f"`export --format {form}`", "export", m, "--format", form, "-o", output, "--force")
    table("Call", "Rate")
    subprocess.run(
        ["cargo", "bench", "-q", "--bench", "lookup", "--", models[1].resolve(), pairs.resolve()],
        check=True,
    )


def wiki50(folder: Path) -> Path:
    path = folder / "wiki50.txt"
    if not SHARED.is_dir():
        sys.exit("Name a corpus: make bench CORPUS=file [PEER='command {corpus} {output}']")
    if not path.exists():
        python_calls.tokenise_shared(SHARED, path)
    return path


def main() -> None:
    binary, folder = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    corpus = Path(os.environ.get("CORPUS") or wiki50(folder)).expanduser().resolve()
    # Inputs are kept between runs, apart for each corpus.
    folder /= f"{zlib.crc32(f'{corpus}{corpus.stat().st_mtime_ns}'.encode()):08x}"
    folder.mkdir(exist_ok=True)
    sections: dict[str, Callable[[Bench], None]] = {
        **{
            section.__name__: section
            for section in (build, peers, variants, shapes, readers, queries, scale)
        },
        **{section.__name__: section for section in (*python_calls.SECTIONS, *text.SECTIONS)},
    }
    wanted = (os.environ.get("ONLY") or "build spans queries python").split()
    for name in sections if wanted == ["all"] else wanted:
        if name not in sections:
            sys.exit(f"ONLY={name}: the sections are {', '.join(sections)} and all")
        sections[name](Bench(binary, corpus, folder))


if __name__ == "__main__":
    main()
