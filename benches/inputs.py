"""The benchmarks' inputs, each made once from a corpus with one paragraph a line."""

import csv
import gzip
import itertools
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from timing import Cost, apart, once, timer


@dataclass(frozen=True)
class Bench:
    binary: Path
    corpus: Path
    folder: Path

    def builder(self, source: Path, *flags: object) -> Callable[[], Cost]:
        """Times one build each time that it is called."""
        output = self.folder / "output"
        return timer([self.binary, "build", source, "-o", output, *flags], output)

    def model(self, name: str, source: Path, *flags: object) -> Path:
        once([self.binary, "build", source, "-o", self.folder / name, *flags], self.folder / name)
        return self.folder / name

    def of(self, corpus: Path) -> "Bench":
        """The same for another corpus, in a folder of its own."""
        folder = self.folder / f"of-{corpus.stem}"
        folder.mkdir(exist_ok=True)
        return Bench(self.binary, corpus, folder)

    def of_small(self) -> "Bench":
        return self.of(self.small())

    def full_model(self) -> Path:
        """A model that can answer anything. It is kept until the program is built again."""
        model = self.folder / "full-model"
        made = [part.stat().st_mtime for part in model.glob("vectors-*")]
        if not made or made[0] < self.binary.stat().st_mtime:
            self.model(model.name, self.dated(), "--index", "--fields", "date")
            once([self.binary, "vectors", model])
        return model

    def lines(self) -> Iterator[str]:
        with self.corpus.open(encoding="utf-8") as file:
            yield from filter(None, (line.strip() for line in file))

    def documents(self) -> Iterator[list[str]]:
        lines = self.lines()
        while document := list(itertools.islice(lines, 10)):
            yield document

    def made(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            apart(write)(self.folder / "unfinished")
            (self.folder / "unfinished").rename(path)
        return path

    def text(self, name: str, pieces: Iterable[str]) -> Path:
        def write(path: Path) -> None:
            zipped = name.endswith(".gz")
            with gzip.open(path, "wt", 4) if zipped else path.open("w") as file:
                file.writelines(pieces)

        return self.made(name, write)

    def split(self, files: int) -> Path:
        def write(folder: Path) -> None:
            lines = list(self.lines())
            for number in range(files):
                path = folder / str(number // 1000) / f"{number}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                share = lines[len(lines) * number // files : len(lines) * (number + 1) // files]
                path.write_text("\n".join(share) + "\n")

        return self.made(f"in-{files}-files", write)

    def dated(self) -> Path:
        """The corpus as JSON Lines, spread evenly over twenty years."""
        documents = enumerate(self.documents())
        records = ({"text": "\n".join(d), "date": f"{2001 + n % 20}-01-01"} for n, d in documents)
        return self.text("dated.jsonl", (json.dumps(record) + "\n" for record in records))

    def small(self) -> Path:
        with self.corpus.open(encoding="utf-8") as file:
            return self.text("small.txt", file.readlines(1_000_000))

    def word_pairs(self, pairs: int) -> Path:
        """Two words of one paragraph each."""
        chance = random.Random(1)
        paragraphs = itertools.cycle(line.split() for line in self.lines())
        drawn = (chance.choices(words, k=2) for words in paragraphs for _ in range(8))
        lines = (f"{a}\t{b}\n" for a, b in itertools.islice(drawn, pairs))
        return self.text(f"pairs-{pairs}.tsv", lines)

    def rated_pairs(self, pairs: int) -> Path:
        lines = enumerate(self.word_pairs(pairs).read_text().splitlines())
        return self.text(f"rated-{pairs}.tsv", (f"{line}\t{n % 10}\n" for n, line in lines))

    def sentences(self, words: int) -> Iterator[str]:
        return itertools.cycle(" ".join(line.split()[:words]) for line in self.lines())

    def text_pairs(self, pairs: int, words: int) -> Path:
        texts = itertools.islice(itertools.pairwise(self.sentences(words)), pairs)
        return self.text(f"texts-{pairs}-{words}.tsv", (f"{a}\t{b}\n" for a, b in texts))

    def topics(self, count: int) -> Path:
        chance = random.Random(1)
        paragraphs = (sorted({w for w in line.split() if len(w) > 4}) for line in self.lines())
        topics = (chance.sample(words, 10) for words in paragraphs if len(words) >= 10)
        return self.text(
            f"topics-{count}", (" ".join(t) + "\n" for t in itertools.islice(topics, count))
        )

    def stories(self, count: int) -> Path:
        def write(path: Path) -> None:
            sentences = self.sentences(9)
            with path.open("w", newline="") as file:
                table = csv.writer(file)
                table.writerow([f"sentence{n}" for n in "1234"] + ["ending1", "ending2", "answer"])
                table.writerows([*itertools.islice(sentences, 6), 1] for _ in range(count))

        return self.made(f"stories-{count}.csv", write)

    def formats(self) -> Iterator[tuple[str, Path]]:
        """The corpus in each format."""

        def each(name: str, document: Callable[[list[str]], str], *around: str) -> Path:
            documents = map(document, self.documents())
            return self.text(name, itertools.chain(around[:1], documents, around[1:]))

        def joined(template: str, change: Callable[[str], str] = str) -> Callable[[list[str]], str]:
            return lambda document: "".join(template.format(change(p)) for p in document)

        def inside(template: str, body: Callable[[list[str]], str]) -> Callable[[list[str]], str]:
            return lambda document: template.format(body(document), len(body(document).encode()))

        def wrap(paragraph: str) -> str:
            return "\n".join(re.findall(r"\S.{0,69}(?= |$)|\S+", paragraph))

        def parquet(path: Path) -> None:
            import pyarrow.parquet

            table = pyarrow.table({"text": ["\n".join(d) for d in self.documents()]})
            pyarrow.parquet.write_table(table, path, row_group_size=1000)

        def conllu(paragraph: str) -> str:
            words = enumerate(paragraph.split(), 1)
            return "".join(f"{n}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n" for n, word in words)

        lines = joined("{}\n")
        story = '<DOC id="x" type="story" >\n<TEXT>\n{}</TEXT>\n</DOC>\n'
        page = "<page><ns>0</ns><revision><text>{{{{Box|a=b}}}}\n{}</text></revision></page>\n"
        wet = "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: {1}\r\n\r\n{0}\r\n\r\n"
        links = joined("{}&lt;ref&gt;x&lt;/ref&gt;\n\n", lambda p: p.replace(" of ", " [[a|of]] "))
        yield "plain text", self.corpus
        yield "plain text, one `.gz`", each("plain.gz", lines)
        yield "wrapped text", each("wrapped", joined("{}\n\n", wrap))
        yield "WikiText", each("wikitext", inside(" = T = \n \n{}", joined(" {} \n")))
        yield "Gigaword, one `.gz`", each("sgml.gz", inside(story, joined("<P>\n{}\n</P>\n", wrap)))
        yield "JSON Lines", each("jsonl", lambda d: json.dumps({"text": "\n".join(d)}) + "\n")
        yield "Parquet", self.made("parquet", parquet)
        yield (
            "WikiExtractor",
            each("doc", inside('<doc id="1" url="u" title="T">\n{}</doc>\n', lines)),
        )
        yield "MediaWiki", each("xml", inside(page, links), "<mediawiki>\n", "</mediawiki>\n")
        yield "WET", each("wet", inside(wet, lines))
        yield "CoNLL-U", each("conllu", joined("# newpar\n{}\n", conllu))
        yield (
            "vertical",
            each("vertical", joined("<p>\n{}\n</p>\n", lambda p: p.replace(" ", "\n"))),
        )

    def shapes(self) -> Iterator[tuple[str, Path]]:
        """Text of other shapes, a paragraph a line, so that the peer can read it too."""
        cut = (line.split() for line in self.lines())
        short = (" ".join(w[i : i + 30]) + "\n" for w in cut for i in range(0, len(w), 30))
        yield "short paragraphs", self.text("short", short)
        half = itertools.islice(self.documents(), 30_000)
        yield (
            "documents of ten paragraphs, 30,000",
            self.text("long", (" ".join(d) + "\n" for d in half)),
        )
        cyrillic = {ord("a") + n: ord("а") + n for n in range(26)}
        yield (
            "Cyrillic",
            self.text("cyrillic", (line.translate(cyrillic) + "\n" for line in self.lines())),
        )
        once = (
            f"{line} {' '.join(f'x{n}y{k}' for k in range(11))}\n"
            for n, line in enumerate(self.lines())
        )
        yield "11 more words seen once in each paragraph", self.text("rare", once)
