"""Measures against other people's implementations, and exports in their real consumers."""

import collections
import itertools
import math
import random

import lexassoc
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import scipy.stats
from conftest import command
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from nltk.metrics import BigramAssocMeasures


@pytest.fixture(scope="module")
def counted(texts, tmp_path_factory):
    return lexassoc.build(texts, tmp_path_factory.mktemp("counted") / "m", min_count=2)


def test_measures_match_nltk_and_scipy(texts, counted):
    holders = collections.defaultdict(set)
    for number, text in enumerate(texts):
        for word in text:
            holders[word].add(number)
    n = len(texts)
    known = [len(holders[word]) for word in counted.words]
    scale = sum(known) / sum(count**0.75 for count in known)
    checked = 0
    for a, b in itertools.permutations(counted.words[:300:7], 2):
        both, first, second = len(holders[a] & holders[b]), len(holders[a]), len(holders[b])
        table = [[both, first - both], [second - both, n - first - second + both]]
        g2 = scipy.stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")[0]
        assert counted.score(a, b, "g2") == pytest.approx(g2, abs=1e-8)
        if both == 0:
            continue
        marginals = (both, (first, second), n)
        pmi = BigramAssocMeasures.pmi(*marginals) * math.log(2)
        for measure, expected in {
            "pmi": pmi,
            "ppmi": max(pmi, 0),
            "npmi": pmi / -math.log(both / n),
            "g2": BigramAssocMeasures.likelihood_ratio(*marginals),
            "t-score": BigramAssocMeasures.student_t(*marginals),
            "logdice": 14 + math.log2(BigramAssocMeasures.dice(*marginals)),
            "conditional": both / first,
        }.items():
            assert counted.score(a, b, measure) == pytest.approx(expected, abs=1e-8), measure
        smoothed = max(math.log(both * n / (first * scale * second**0.75) / 2), 0)
        assert counted.score(a, b, "ppmi", smoothing=0.75, shift=2) == pytest.approx(smoothed)
        checked += 1
    assert checked > 50


def test_spearman_matches_scipy(counted, tmp_path):
    pairs = list(itertools.combinations([*counted.words[20:40], "zzz"], 2))
    ratings = random.Random(1).choices(range(5), k=len(pairs))
    lines = [f"{a}\t{b}\t{rating}\n" for (a, b), rating in zip(pairs, ratings, strict=True)]
    (tmp_path / "rated").write_text("".join(lines))
    expected = scipy.stats.spearmanr(counted.pnpmi_many(*zip(*pairs, strict=True)), ratings)[0]
    assert counted.evaluate(tmp_path / "rated")["spearman"] == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::lexassoc.UnknownWordWarning")
@pytest.mark.parametrize("measure", ["c_npmi", "c_uci", "u_mass", "c_v"])
def test_the_gensim_preset_matches_gensim(texts, counted, measure):
    topics = [random.Random(seed).sample(counted.words[:150], 12) for seed in range(5)]
    topics[1][2], topics[2][3] = "zzz", topics[2][0]
    reference = CoherenceModel(
        topics=topics,
        texts=texts,
        dictionary=Dictionary(texts),
        coherence=measure,
        topn=10,
        processes=1,
    )
    ours = lexassoc.topic_coherence(topics, texts, measure, preset="gensim")
    assert ours == pytest.approx(reference.get_coherence_per_topic(), abs=1e-9)


@pytest.mark.parametrize("matrix", ["pnpmi", "counts"])
def test_exports_load_in_their_consumers(counted, matrix, tmp_path):
    words, expected = counted.words, counted.to_scipy(matrix)
    assert expected.has_canonical_format and (expected != expected.T).nnz == 0
    for a, b in itertools.combinations(range(0, 200, 9), 2):
        pair = counted.pair(words[a], words[b])
        assert expected[a, b] == pytest.approx(pair["pnpmi" if matrix == "pnpmi" else "count"])

    def export(form, name):
        arguments = ["--format", form, "--matrix", matrix, "-o", tmp_path / name]
        assert command("export", counted.path, *arguments)[0]["pairs"] == expected.nnz / 2
        return tmp_path / name

    def of_table(table):
        ids = [table[column].map(dict(zip(words, itertools.count()))) for column in "ab"]
        half = scipy.sparse.coo_array((table.iloc[:, 2], ids), shape=expected.shape)
        return half + half.T

    records = np.fromfile(export("glove", "glove") / "cooccurrence.bin", "i4,i4,f8")
    loaded = [
        scipy.sparse.load_npz(export("npz", "a.npz")),
        scipy.io.mmread(export("mtx", "b.mtx")),
        of_table(pd.read_parquet(export("parquet", "c.parquet"))),
        of_table(pd.read_csv(export("tsv", "d.tsv"), sep="\t", keep_default_na=False)),
        scipy.sparse.coo_array(
            (records["f2"], (records["f0"] - 1, records["f1"] - 1)), shape=expected.shape
        ),
    ]
    for found in loaded:
        assert abs(found - expected).max() < 1e-6
    for name in ["a.vocab.txt", "b.vocab.txt", "glove/vocab.txt"]:
        assert [line.split()[0] for line in (tmp_path / name).read_text().splitlines()] == words
