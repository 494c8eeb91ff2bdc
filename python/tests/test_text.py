"""The index, parts and vectors: the Python interface, and agreement with other packages."""

import gc
import random
import subprocess
import sys

import lexassoc
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from association_measures import frequencies, measures
from gensim.models import KeyedVectors


def paragraphs(seed, count, favoured=()):
    draw = random.Random(seed)
    for _ in range(count):
        words = [f"w{int(300 ** draw.random())}" for _ in range(draw.randint(3, 20))]
        if "w5" in words and draw.random() < 0.6:
            words.insert(words.index("w5"), draw.choice(("w40", "w250", *favoured)))
        yield words


TEXTS = {2001: list(paragraphs(1, 3000, ("old",))), 2002: list(paragraphs(2, 5000, ("new", "w2")))}
ALL = TEXTS[2001] + TEXTS[2002]


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    records = ({"text": t, "year": y, "mail": "private"} for y in TEXTS for t in TEXTS[y])
    path = tmp_path_factory.mktemp("text") / "model"
    settings = {"min_count": 1, "min_pair_count": 1, "progress": False}
    built = lexassoc.build(records, path, index=True, fields="year", **settings)
    return lexassoc.add_vectors(built, 16, progress=False)


def export(model, path, *flags):
    command = [sys.executable, "-m", "lexassoc", "export", model, "-o", path, *flags]
    subprocess.run(command, check=True)
    return path


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("mi", lambda table: measures.mutual_information(table) / np.log10(2)),
        ("t-score", measures.t_score),
        ("z-score", measures.z_score),
        ("g2", measures.log_likelihood),
        ("log-ratio", measures.log_ratio),
        ("conservative-log-ratio", measures.conservative_log_ratio),
    ],
)
def test_collocates_score_as_association_measures(indexed, ours, theirs):
    found = pd.DataFrame(indexed.collocates("w5", 999, left=2, right=1, measure=ours))
    others = sum(word != "w5" for words in ALL for word in words)
    counts = {"f": found["count"], "f1": found["count"].sum(), "f2": found.frequency, "N": others}
    table = frequencies.expected_frequencies(pd.DataFrame(counts), observed=True)
    assert found.score.to_numpy() == pytest.approx(theirs(table).to_numpy(), abs=1e-5)
    assert found.score.max() > 1


def test_keyness_scores_as_association_measures(indexed):
    parts = {"where_a": {"year": 2001}, "where_b": "year=2002"}
    found = pd.DataFrame(indexed.compare(indexed, k=999, **parts))
    sizes = [sum(map(len, TEXTS[year])) for year in TEXTS]
    counts = {"f1": found.count_a, "N1": sizes[0], "f2": found.count_b, "N2": sizes[1]}
    table = frequencies.expected_frequencies(pd.DataFrame(counts), observed=True)
    assert len(found) == len(indexed)
    for ours, theirs in [
        (found.g2, measures.log_likelihood(table)),
        (found.log_ratio, measures.log_ratio(table)),
        (found.conservative_log_ratio, measures.conservative_log_ratio(table, vocab=len(found))),
    ]:
        assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=1e-5)
    assert indexed.compare(indexed, "w5", **parts)["word"] == ["old", "new"]


def test_overlaps_count_as_polars_corpus(indexed):
    plc, pl = pytest.importorskip("polars_corpus"), pytest.importorskip("polars")
    corpus = pl.DataFrame({"token": ALL}).with_row_index("file_id")
    corpus = corpus.explode("token", empty_as_null=False)
    table = plc.collocations(plc.search(corpus, "w1"), "token", "logdice", window=4, min_freq=1)
    theirs = table.select("collocate", pl.col("freqs").struct.field("f12"))
    ours = indexed.collocates("w1", 999, left=4, right=4, overlaps=True)
    assert dict(zip(ours["word"], ours["count"], strict=True)) == dict(theirs.iter_rows())


def test_parts_lines_and_trends(indexed, tmp_path):
    assert indexed.info["fields"] == ["file", "year"]
    old = sum(words.count("old") for words in ALL)
    assert list(indexed.frequency("old w5", where={"year": range(2001, 2003)})["tokens"]) == [old]
    assert indexed.pair("old", "w5", where="year=2002")["status"] == "unknown_word"
    assert list(indexed.pair_table(["old"], ["w5"], where="year=2001")["count"]) == [old]
    assert "old" not in dict(indexed.neighbors("w5", where="year=2002"))
    lines = indexed.concordance("old", None, window=1)
    assert lines["right"] == [" w5"] * old
    assert lines["fields"][0] == {"year": "2001"}
    assert len(indexed.concordance("old", 5, with_="w5", sample=True)["marked"]) == 5
    assert indexed.trend("old", by="year", figure=tmp_path / "old.svg")["count"] == [old, 0]
    assert (tmp_path / "old.svg").read_text().startswith("<svg")
    topics = [["old w5", "w1", "w2"]]
    assert indexed.topic_coherence(topics, window=10) == lexassoc.topic_coherence(topics, ALL)

    shared = lexassoc.strip(indexed, tmp_path / "shared")
    with pytest.raises(lexassoc.NoIndexError, match="`index`"):
        shared.concordance("old")
    with pytest.raises(lexassoc.UnknownWordError):
        indexed.collocates("w5 old old")
    with pytest.raises(lexassoc.NoVectorsError):
        lexassoc.merge([shared], tmp_path / "merged", progress=False).similar("old")


@pytest.mark.parametrize("directed", [False, True])
def test_window_matrices_load_elsewhere(indexed, tmp_path, directed):
    expected = indexed.to_scipy(window=3, weight="harmonic", directed=directed)
    total = sum(max(len(words) - gap, 0) / gap for words in ALL for gap in (1, 2, 3))
    assert expected.sum() == pytest.approx(total * (1 if directed else 2))
    flags = ["--window", "3", "--weight", "harmonic", *["--directed"] * directed, "--format"]
    loaded = scipy.sparse.load_npz(export(indexed, tmp_path / "w.npz", *flags, "npz"))
    assert abs(loaded - expected).max() == 0
    loaded = scipy.io.mmread(export(indexed, tmp_path / "w.mtx", *flags, "mtx"), spmatrix=False)
    assert abs(loaded - expected).max() < 1e-6
    table = pd.read_parquet(export(indexed, tmp_path / "w.parquet", *flags, "parquet"))
    cells = expected[table.a.map(indexed.index), table.b.map(indexed.index)]
    assert np.array_equal(cells, table["count"])


def test_vectors_are_a_view_and_load_in_gensim(indexed, tmp_path):
    vectors = lexassoc.Model(indexed).vectors
    gc.collect()
    assert vectors.shape == (len(indexed), 16)
    assert not vectors.flags.owndata and not vectors.flags.writeable
    assert np.array_equal(np.load(export(indexed, tmp_path / "v.npy", "--format", "npy")), vectors)
    assert (tmp_path / "v.vocab.txt").read_text().split() == indexed.words
    for name in ("word2vec", "word2vec-binary"):
        path = export(indexed, tmp_path / name, "--format", name)
        theirs = KeyedVectors.load_word2vec_format(path, binary=name.endswith("binary"))
        assert theirs.index_to_key == indexed.words
        assert np.allclose(theirs.vectors, vectors, atol=1e-6)
    expected = dict(theirs.most_similar(["old", "w3"], ["w4"], topn=5))
    assert dict(indexed.similar(["old", "w3"], 5, minus="w4")) == pytest.approx(expected, abs=1e-5)
    cosine = pytest.approx(theirs.similarity("old", "new"), abs=1e-5)
    assert indexed.score("old", "new", "cosine") == cosine
    assert indexed.cohesion("old", "new", measure="cosine") == cosine


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_times_in_parquet_are_dates(tmp_path, unit):
    dates = pd.to_datetime(["2001-03-04", "2006-12-31"]).as_unit(unit)
    pd.DataFrame({"text": ["old cat", "new cat"], "date": dates}).to_parquet(tmp_path / "c.parquet")
    settings = {"index": True, "fields": "date", "min_count": 1}
    model = lexassoc.build(tmp_path / "c.parquet", tmp_path / "model", **settings)
    assert model.concordance("cat", where="date=2005..")["left"] == ["new "]


def test_fields_and_conditions_from_pandas(tmp_path):
    dates = pd.to_datetime(["2020-01-01", None, "2021-06-30"])
    table = pd.DataFrame({"text": ["tea"] * 3, "date": dates, "year": [2020, None, 2021]})
    settings = {"index": True, "fields": ["date", "year"], "min_count": 1}
    model = lexassoc.build(table.to_dict("records"), tmp_path / "model", **settings)
    assert model.trend("tea", by="date", per="year")["value"] == ["2020", "2021", ""]
    assert model.trend("tea", by="year")["value"] == ["2020", "2021", ""]
    for years, count in [(table.year.dropna().unique(), 2), (None, 1), (table.year, 3)]:
        assert list(model.frequency("tea", where={"year": years})["tokens"]) == [count]
    for slip in (
        lambda: model.frequency(table[["text"]]),
        lambda: model.frequency("tea", where=table.year > 2020),
        lambda: model.topic_coherence(["tea", "milk"]),
    ):
        with pytest.raises(TypeError):
            slip()
    assert "dimensions" not in model.info
    lexassoc.add_vectors(model, 2)
    assert model.info["dimensions"] == 2
