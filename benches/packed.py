"""The sections that start from compressed files, as people have them."""

import bz2
import html
import itertools
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from peers import peer
from timing import Cost, duration, in_turns, once, row, table, timer

from inputs import Bench

# What pzstd puts in a frame by default.
FRAME_BYTES = 8 << 20
DUMP_PAGES = 20_000


def compressed(bench: Bench) -> None:
    def piped(*command: str) -> Callable[[Path], object]:
        def write(path: Path) -> None:
            with path.open("wb") as file:
                subprocess.run([*command, bench.corpus], stdout=file, check=True)

        return write

    def frames(path: Path) -> None:
        import pyarrow

        with bench.corpus.open("rb") as text, path.open("wb") as file:
            while piece := text.read(FRAME_BYTES):
                file.write(pyarrow.compress(piece, "zstd", asbytes=True))

    table("One file", "`build`", "Cores busy", "Against plain text", "Against the program's `-t`")
    for name, write, test in [
        ("corpus.bz2", piped("bzip2", "-c"), ["bzip2", "-t"]),
        ("blocks.xz", piped("xz", "-c1", "-T2"), ["xz", "-t", "-T1"]),
        ("frames.zst", frames, ["zstd", "-t"]),
    ]:
        path = bench.made(name, write)
        timers = [bench.builder(path), bench.builder(bench.corpus), timer([*test, path])]
        cost, plain, alone = in_turns(timers, rounds=3)
        ratios = (f"{cost.seconds / other.seconds:.2f}" for other in (plain, alone))
        row(name, cost, f"{cost.cpu_seconds / cost.seconds:.2f}", *ratios)


def write_dump(bench: Bench, path: Path) -> None:
    """The corpus as wiki pages, with a template in each, and links and references throughout."""
    with bz2.open(path, "wt", encoding="utf-8") as file:
        file.write('<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">\n')
        for number, document in enumerate(itertools.islice(bench.documents(), DUMP_PAGES)):
            linked = (html.escape(p).replace(" of ", " [[a|of]] ") for p in document)
            text = "".join(f"{p}&lt;ref&gt;x&lt;/ref&gt;\n\n" for p in linked)
            file.write(
                f"<page><title>T{number}</title><ns>0</ns><id>{number}</id>"
                f"<revision><text>{{{{Box|a=b}}}}\n{text}</text></revision></page>\n"
            )
        file.write("</mediawiki>\n")


def paragraphs_of(text: str, *_: object) -> list[str]:
    """In place of gensim's tokens, which lose the ends of paragraphs: each one's, joined."""
    from gensim.corpora.wikicorpus import tokenize

    return [" ".join(words) for line in text.split("\n") if (words := tokenize(line, 1, 100))]


def extract(dump: Path, output: Path) -> None:
    from gensim.corpora import WikiCorpus

    # An empty dictionary spares it a pass, and its default leaves one core idle.
    settings = {"dictionary": {}, "article_min_tokens": 1, "processes": os.cpu_count()}
    corpus = WikiCorpus(str(dump), tokenizer_func=paragraphs_of, **settings)
    with output.open("w", encoding="utf-8") as file:
        file.writelines("\n".join(article) + "\n" for article in corpus.get_texts())


def dump(bench: Bench) -> None:
    path = bench.made("dump.xml.bz2", lambda path: write_dump(bench, path))
    tokens = bench.folder / "extracted.txt"
    table("From a MediaWiki dump to a model", "Cost", "Against lexassoc")
    ours = in_turns([bench.builder(path)], rounds=3)[0]
    row("`build`", ours, "")
    if command := peer(bench, tokens):
        steps = [once([sys.executable, __file__, path, tokens]), once(command)]
        theirs = Cost(sum(s.seconds for s in steps), max(s.peak_bytes for s in steps))
        each = " and ".join(duration(step.seconds) for step in steps)
        ratio = f"**{theirs.seconds / ours.seconds:.0f}×**"
        row(f"gensim's `WikiCorpus`, then the peer: {each}", theirs, ratio)


SECTIONS = [compressed, dump]

if __name__ == "__main__":
    extract(*map(Path, sys.argv[1:]))
