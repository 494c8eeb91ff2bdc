import doctest
import glob
import json
import math
import multiprocessing
import os
import pickle
import re
import signal
import sqlite3
import threading
import time

import lexassoc
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import DEMO, ROOT, command, files

LINES = [line for line in DEMO.read_text().splitlines() if line]


def from_database():
    """A cursor works only in the thread that made it."""
    database = sqlite3.connect(":memory:")
    database.execute("create table texts (text)")
    database.executemany("insert into texts values (?)", [[line] for line in LINES])
    return (text for (text,) in database.execute("select text from texts"))


@pytest.mark.parametrize(
    "source",
    [
        lambda: str(DEMO),
        lambda: [str(DEMO)],
        lambda: DEMO.parent.glob("corpus.txt"),
        lambda: iter([str(DEMO)]),
        lambda: LINES,
        lambda: DEMO.read_text().split("\n\n"),
        lambda: (line.split() for line in LINES),
        lambda: pd.Series([*LINES, None, math.nan]),
        lambda: pd.Series([*LINES, None], dtype="string"),
        lambda: pd.Series([np.array(line.split()) for line in LINES]),
        lambda: pl.Series([*LINES, None]),
        lambda: pa.chunked_array([LINES[:9], [None], LINES[9:]]),
        from_database,
    ],
)
def test_every_source_gives_the_same_model(source, model, tmp_path):
    lexassoc.build(source(), tmp_path / "m", min_count=2)
    assert files(tmp_path / "m") == files(model.path)


def test_queries_agree_with_the_command(model, tmp_path):
    assert [model.info] == command("info", model.path)
    assert [model.pair("Doctor", "hospitl")] == command("pair", model.path, "Doctor", "hospitl")
    neighbors = command("neighbors", model.path, "tea", "milk", "--measure", "g2")
    assert model.neighbors(["tea", "milk"], measure="g2") == [
        (found["word"], found["score"]) for found in neighbors
    ]
    [cohesion] = command("cohesion", model.path, LINES[0], LINES[1], "--explain")
    assert model.explain_cohesion(LINES[0], LINES[1]) == cohesion
    assert model.cohesion(LINES[0], LINES[1]) == cohesion["sum"] > 0
    assert list(model.cohesion_many(LINES[:1] * 99, LINES[1:2] * 99)) == [cohesion["sum"]] * 99
    assert model.cohesion("the", "the", stopwords=[]) == 1
    [tightness] = command("tightness", model.path, DEMO)
    assert model.tightness(DEMO.read_text()) == tightness["tightness"]

    stories = DEMO.with_name("stories.csv")
    assert json.loads(json.dumps(model.cloze(stories))) == {
        **command("cloze", model.path, stories)[0],
        "predictions": [2, 1, 2, 1],
    }
    assert model.cloze([(["Ann was happy."] * 4, ["She cried.", "She smiled."], 2)])["correct"] == 1
    assert model.train_cloze(stories, tmp_path / "scorer", folds=2)["stories"] == 4
    own = model.cloze(stories, scorer=tmp_path / "scorer")
    assert (own["accuracy"], own["trained_on"]) == (None, len(own["predictions"]))


def test_many_pairs(model):
    words = [*model.words[:90], "zebra", "e-mail", "Tea"]
    a, b = np.repeat(words, len(words)), pd.Series(words * len(words))
    scores = model.pnpmi_many(a, b)
    assert scores.dtype == np.float64
    np.testing.assert_array_equal(scores, [model.pnpmi(x, y) for x, y in zip(a, b, strict=True)])
    assert model.pnpmi_many([], []).shape == (0,)
    assert math.isnan(model.score("tea", "zebra", "pmi"))


@pytest.mark.parametrize("column", [list, pd.Series, pd.array, pl.Series, pa.array])
def test_columns_with_gaps_go_in_and_frames_come_out(model, column):
    a, b = column(["tea", None, "ice cream", "zebra"]), column(["coffee"] * 4)
    expected = [model.pnpmi("tea", "coffee"), math.nan, math.nan, 0]
    np.testing.assert_array_equal(model.pnpmi_many(a, b), expected)
    statuses = ["associated", "missing", "not_a_word", "unknown_word"]
    for frame in (pd.DataFrame, pl.DataFrame):
        pairs = frame(model.pair_table(a, b, ["pnpmi", "g2"]))
        np.testing.assert_array_equal(pairs["pnpmi"], expected)
        assert list(pairs["status"]) == statuses
        assert pairs["p_value"][0] == model.pair("tea", "coffee", "g2")["p_value"]
        assert (
            frame(model.frequency(a))["tokens"][0]
            == command("frequency", model.path, "tea")[0]["tokens"]
        )
        assert list(frame(model.cohesion_table(a, b))["status"])[:2] == ["scored", "missing"]
        assert list(frame(model.tightness_table(a))["words"]) == [1, 0, 2, 1]
        assert frame(model.neighbor_table("tea", 3)).shape[0] == 3
    assert math.isnan(model.cohesion_many(a, b)[1])
    assert sum(model.frequency()["tokens"]) == model.info["tokens"]


def test_settings_are_typed_and_guarded(model, tmp_path):
    built = lexassoc.build(LINES, tmp_path / "m", stopwords=["tea", "Coffee"], memory=1 << 26)
    assert built.info["tokeniser"]["stop_words"] == ["coffee", "tea"]
    with pytest.raises(TypeError, match="`keep_case` must be True or False"):
        lexassoc.build(LINES, tmp_path / "n", keep_case="no")
    stories = tmp_path / "v.csv"
    stories.write_text(DEMO.with_name("stories.csv").read_text())
    with pytest.raises(FileExistsError, match="would be lost"):
        model.train_cloze(stories, stories, folds=2)


def test_words_and_corpora_as_on_the_command_line(tmp_path):
    folder = tmp_path / "my corpus"
    folder.mkdir()
    (folder / "a b.txt").write_text("L'eau des sources.\nUn verre d'eau de source.\n")
    (folder / "c.pdf").write_text("%PDF-1")
    names = glob.iglob(f"{folder}/*.txt")
    old = lexassoc.build(names, tmp_path / "old", language="fr", stem=True, min_count=1)
    assert old.pair("eau", "sources")["count"] == 2 and old.info["stop_list"] == "fr"
    new = lexassoc.build(folder, tmp_path / "new", like=old)
    assert files(new.path) == files(old.path) and new.report["skipped"][0]["bytes"] == 6
    with pytest.warns(UserWarning, match="sinh ra"):
        assert old.cohesion("eau", "eau", stopwords=["sinh ra"]) == 1


def test_ctrl_c_stops_a_long_query(model):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    texts = [DEMO.read_text()] * 3000
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    finished = []
    with pytest.raises(KeyboardInterrupt):
        finished.extend(map(model.cohesion_many, [texts], [texts]))
        time.sleep(5)
    assert not finished


def test_merge(model, tmp_path):
    halves = [
        lexassoc.build(half, tmp_path / str(len(half)), min_count=2)
        for half in (LINES[:40], LINES[40:])
    ]
    lexassoc.merge(halves, tmp_path / "m")
    assert files(tmp_path / "m") == files(model.path)


def test_errors_are_specific(model, tmp_path):
    bare = lexassoc.build(LINES, tmp_path / "bare", no_counts=True)
    output = tmp_path / "m"
    for error, message, call in [
        (FileNotFoundError, "no such folder", lambda: lexassoc.Model(output)),
        (lexassoc.ModelError, "not a model", lambda: lexassoc.Model(tmp_path)),
        (FileNotFoundError, "missing.txt", lambda: lexassoc.build(["missing.txt"], output)),
        (FileExistsError, "force", lambda: lexassoc.build(LINES, model.path)),
        (lexassoc.InputError, "no words", lambda: lexassoc.build([], output)),
        (TypeError, "item 1 is a int", lambda: lexassoc.build(["a b", 3], output)),
        (TypeError, "column", lambda: lexassoc.build(pd.DataFrame({"text": LINES}), output)),
        (TypeError, "`min_cuont`", lambda: lexassoc.build(LINES, output, min_cuont=1)),
        (ValueError, "`min_count=0`", lambda: lexassoc.build(LINES, output, min_count=0)),
        (ZeroDivisionError, "zero", lambda: lexassoc.build((t * (1 // 0) for t in LINES), output)),
        (lexassoc.UnknownWordError, "coffee", lambda: model.neighbors("cofee")),
        (lexassoc.NoCountsError, "g2", lambda: bare.score("tea", "coffee", "g2")),
        (lexassoc.MergeError, "no counts", lambda: lexassoc.merge([bare], output)),
        (ValueError, "one length", lambda: model.pnpmi_many(["a"], [])),
        (TypeError, "one string", lambda: model.pnpmi_many("tea", "pot")),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert os.listdir(tmp_path) == ["bare"]
    with pytest.warns(lexassoc.UnknownWordWarning, match="zebra"):
        assert model.topic_coherence(["tea coffee zebra"])[0] > 0


def test_an_iterator_that_fails_late_leaves_no_model(tmp_path):
    def texts():
        yield from LINES * 100
        raise RuntimeError("the source broke")

    with pytest.raises(RuntimeError, match="the source broke"):
        lexassoc.build(texts(), tmp_path / "m")
    assert os.listdir(tmp_path) == []


def test_a_build_releases_the_gil_and_answers_ctrl_c(tmp_path):
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.mkfifo(tmp_path / "pipe")
    ended = threading.Event()

    def interrupt():
        # This opens once the build has opened its end, and can go on only without the GIL.
        with open(tmp_path / "pipe", "w"):
            os.kill(os.getpid(), signal.SIGINT)
            ended.wait()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        lexassoc.build(tmp_path / "pipe", tmp_path / "m")
    ended.set()
    assert os.listdir(tmp_path) == ["pipe"]


def use_threads(model, output):
    built = lexassoc.build(LINES, output, min_count=2)
    return model.pnpmi_many(["tea"] * 9000, ["pot"] * 9000).sum(), built.to_scipy().nnz


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_model_pickles_by_path_and_survives_a_fork(model, tmp_path):
    assert len(pickle.dumps(model)) < 500
    expected = use_threads(model, tmp_path / "parent")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(use_threads, (model, tmp_path / "child")).get(60) == expected


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").symlink_to(DEMO.parent)
    assert doctest.testmod(lexassoc) == (0, 3)
    page = re.sub(r"^```.*$", "", (ROOT / "docs" / "python.md").read_text(), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert results.failed == 0 and results.attempted > 10
