"""Builds of 8 and 50 times the corpus in 4 GB. It needs ../shared, and about 50 GB of disk."""

import contextlib
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

from text import words_by_rank
from timing import once, process, remove, row, table

from inputs import Bench

VECTOR_COPIES = 8


def size(folder: Path) -> int:
    total = 0
    with contextlib.suppress(OSError):
        for path in folder.rglob("*"):
            total += path.stat().st_size
    return total


def grow(corpus: Path, copies: int, path: Path) -> None:
    with path.open("wb") as file:
        command = [sys.executable, "../shared/tools/grow.py", str(corpus), str(copies)]
        subprocess.run(command, stdout=file, check=True)


def measure(bench: Bench, corpus: Path, copies: int, flags: list[str]) -> None:
    output, tmp = bench.folder / f"grown{''.join(flags)}", bench.folder / "tmp"
    done, peak = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.2):
            peak.append(size(tmp))

    threading.Thread(target=watch, daemon=True).start()
    build = [bench.binary, "build", corpus, "-o", output, "--memory", "4G", "--tmp", tmp, *flags]
    cost = once(build, output)
    done.set()
    sizes = (f"{n / 1e9:.2f} GB" for n in (corpus.stat().st_size, max(peak), size(output)))
    row(copies, " ".join(flags), cost, f"{cost.seconds / copies:.2f} s", *sizes)
    once([bench.binary, "verify", output])
    if flags == ["--index"]:
        word = words_by_rank(bench, output)[1]
        for command in ("collocates", "concordance", "neighbors"):
            row("", f"`{command}` of *{word}*", process([bench.binary, command, output, word]))
        if copies == VECTOR_COPIES:
            row("", "`vectors`", once([bench.binary, "vectors", output, "--memory", "2G"]))
    remove(output)


def scale(bench: Bench) -> None:
    table("Copies", "Flags", "Cost", "A copy", "Text", "Temporary", "Model")
    for copies in (VECTOR_COPIES, 50):
        corpus = bench.made(f"copies-{copies}", partial(grow, bench.corpus, copies))
        for flags in ([], ["--index"]):
            measure(bench, corpus, copies, flags)
