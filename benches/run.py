"""What `make bench` runs: run.py LEXASSOC FOLDER. It prints Markdown tables.

CORPUS  a corpus with one paragraph a line (default: wiki50, made from ../shared)
PEER    a command with {corpus} and {output} in it (default: MKL, from ../shared)
ONLY    the sections to run (default: build dump spans queries python), or "all"
"""

import os
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import packed
import python_calls
import queries
import text
from chart import chart
from peers import PEERS, SHARED, peer
from scale import scale
from timing import Command, Cost, duration, in_turns, once, row, table, timer

from inputs import Bench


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
    parts = [bench.model(f"parts/{path.stem}", path) for path in bench.split(300).glob("*/*")]
    build, corpus = [bench.binary, "build"], bench.corpus
    commands: dict[str, Command] = {
        "`--index`": [*build, corpus, "--index"],
        "`--threads 1`": [*build, corpus, "--threads", 1],
        "`--memory 128M`": [*build, corpus, "--memory", "128M"],
        "in 100,000 files": [*build, bench.split(100_000)],
        "`merge` of two halves": [bench.binary, "merge", *halves],
        "`merge` of 300 parts": [bench.binary, "merge", *parts],
    }
    if not os.environ.get("CORPUS"):
        commands["from the raw `.zst` files"] = [*build, SHARED / "data/corpus"]
    output = bench.folder / "output"
    for name, command in commands.items():
        timers = [timer([*command, "-o", output], output), bench.builder(corpus)]
        cost, default = in_turns(timers, rounds=3)
        row(name, cost, f"{cost.seconds / default.seconds:.2f}×")
    row("the first 1 MB", built(bench, bench.small(), runs=9), "")


def cores(bench: Bench) -> None:
    """What would limit a machine with more cores than this one."""
    table("Threads", "Cost", "CPU", "Against one thread's", "Cores idle", "Of one thread's build")
    counts = [1, os.cpu_count() or 1, 8, 32]
    costs = in_turns([bench.builder(bench.corpus, "--threads", n) for n in counts], rounds=7)
    for threads, cost in zip(counts, costs, strict=True):
        # On two cores, this is the time in which only one thread has work, and twice that in
        # which none has.
        idle = min(threads, os.cpu_count() or 1) * cost.seconds - cost.cpu_seconds
        work = f"{cost.cpu_seconds / costs[0].cpu_seconds:.2f}×"
        share = f"{idle / costs[0].seconds:.1%}"
        row(threads, cost, duration(cost.cpu_seconds), work, duration(idle), share)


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
    every: list[Callable[[Bench], None]] = [build, peers, variants, cores, shapes, readers, scale]
    every += [*packed.SECTIONS, *queries.SECTIONS, *python_calls.SECTIONS, *text.SECTIONS]
    sections = {section.__name__: section for section in every}
    wanted = (os.environ.get("ONLY") or "build dump spans queries python").split()
    for name in sections if wanted == ["all"] else wanted:
        if name not in sections:
            sys.exit(f"ONLY={name}: the sections are {', '.join(sections)} and all")
        sections[name](Bench(binary, corpus, folder))


if __name__ == "__main__":
    main()
