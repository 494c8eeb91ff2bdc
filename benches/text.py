"""The sections that need an index: spans, keyness, vectors and the explorer."""

import concurrent.futures
import functools
import http.client
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from timing import apart, call, duration, install, once, process, row, table

from inputs import Bench

SPAN_PEERS = Path("../shared/tools/span_peers.py")


def peer_steps(*arguments: object) -> list[dict[str, Any]]:
    if not SPAN_PEERS.exists():
        return []
    output = subprocess.check_output([sys.executable, SPAN_PEERS, *map(str, arguments)], text=True)
    return [json.loads(line) for line in output.splitlines()]


def words_by_rank(bench: Bench, model: Path) -> tuple[str, str, str]:
    """The commonest word, a middling one, and the first neighbour of that."""

    def ask(*arguments: object) -> list[dict[str, Any]]:
        command = [str(part) for part in (bench.binary, *arguments, "--json")]
        return [json.loads(line) for line in subprocess.check_output(command).splitlines()]

    words = [found["item"] for found in ask("frequency", model, "-k", 1000)]
    middling = "strong" if "strong" in words else words[-1]
    return words[0], middling, ask("neighbors", model, middling)[0]["word"]


@apart
def peer_keyness(halves: list[Path], result: Path) -> None:
    import polars as pl
    import polars_corpus as plc

    sides = ({"token": path.read_text().split(), "file_id": 0} for path in halves)
    target, reference = map(pl.DataFrame, sides)
    seconds = call(lambda: plc.keywords(target, reference, "token", "ll"), runs=3)
    result.write_text(str(seconds))


def spans(bench: Bench) -> None:
    install("polars-corpus")
    model, output = bench.model("indexed", bench.corpus, "--index"), bench.folder / "output"
    table("Command, as a whole process", "Time", "Peer, with its corpus loaded", "Against it")
    common, middling, _ = words_by_rank(bench, model)

    def beside(name: str, theirs: float | None, *line: object) -> None:
        ours = process([bench.binary, *line], output, runs=3 if output in line else 21)
        ratio = [duration(theirs), f"**{theirs / ours.seconds:.0f}×**"] if theirs else ["", ""]
        row(name, duration(ours.seconds), *ratio)

    steps = peer_steps("collocates", bench.corpus, middling, common)
    seconds = {(step["step"], step.get("word")): step["seconds"] for step in steps}
    for command in ("collocates", "concordance"):
        for word in (middling, common):
            beside(f"`{command}` of *{word}*", seconds.get((command, word)), command, model, word)

    theirs = next((step["seconds"] for step in peer_steps("matrix", bench.corpus)), None)
    window = [
        "--window",
        5,
        "--directed",
        "--rare-words",
        "--format",
        "npz",
        "-o",
        output,
        "--force",
    ]
    beside("`export --window 5 --directed`", theirs, "export", model, *window)

    halves, result = sorted(bench.split(2).glob("*/*")), bench.folder / "keyness"
    peer_keyness(halves, result)
    models = [bench.model(path.stem, path) for path in halves]
    beside("`compare` of two halves", float(result.read_text()), "compare", *models)
    beside(f"the same for *{middling}*", None, "compare", *models, middling)


def vectors(bench: Bench) -> None:
    table("Vectors", "Cost", "CPU")
    for name, flags in [("from paragraphs", []), ("from windows", ["--index"])]:
        model = bench.model("with-vectors", bench.corpus, *flags)
        cost = once([bench.binary, "vectors", model])
        row(f"`vectors`, {name}", cost, duration(cost.cpu_seconds))


def skipgram(bench: Bench) -> None:
    """The peer of `vectors`. It takes a quarter of an hour or more."""
    table("Vectors", "Cost", "CPU")
    cost = once([sys.executable, SPAN_PEERS, "word2vec", bench.corpus, bench.folder / "skipgram"])
    row("gensim's skip-gram", cost, duration(cost.cpu_seconds))


def explorer(bench: Bench) -> None:
    requests(bench, bench.full_model())


def requests(bench: Bench, model: Path) -> None:
    _, word, partner = words_by_rank(bench, model)
    other = bench.of_small().model("other", bench.small())
    command = [str(part) for part in (bench.binary, "serve", model, other, "--port", 0)]
    paths = [
        "/",
        f"/word?item={word}",
        f"/pair?a={word}&b={partner}",
        f"/texts?a={word}+{partner}&b={partner}",
        "/compare",
        f"/api/pair?a={word}&b={partner}",
        f"/api/neighbors?word={word}",
        f"/api/similar?word={word}",
        f"/api/collocates?item={word}",
        f"/api/concordance?item={word}",
        f"/api/trend?item={word}&by=date",
        f"/api/cohesion?a={word}+{partner}&b={partner}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address = next(iter(server.stdout or ())).split("/")[2]

        def fetch(path: str, seconds: float = 0) -> int:
            """Asks on one connection, again and again for so long. Returns how often."""
            connection, start, count = http.client.HTTPConnection(address), time.perf_counter(), 0
            while count == 0 or time.perf_counter() < start + seconds:
                connection.request("GET", path)
                response = connection.getresponse()
                if not response.read() or response.status != http.HTTPStatus.OK:
                    sys.exit(f"{path} failed")
                count += 1
            return count

        table("Address", "One request", "Requests a second, from four clients")
        with concurrent.futures.ThreadPoolExecutor(4) as clients:
            for path in paths:
                alone = call(functools.partial(fetch, path), runs=11)
                rate = sum(clients.map(fetch, [path] * 4, [1] * 4))
                row(f"`{path}`", duration(alone), f"{rate:,.0f}")
        server.kill()


SECTIONS = [spans, vectors, skipgram, explorer]
