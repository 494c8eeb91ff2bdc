"""An open model, and what it can be asked."""

import math
import os
import pathlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from . import _lexassoc
from ._arguments import (
    Column,
    Floats,
    Path,
    Table,
    Where,
    conditions,
    strings,
    table_of,
    topic_lists,
    topic_scores,
)
from ._text import TextQueries

#: A Story Cloze file, or for each story its four sentences, two endings and perhaps its answer.
Stories: TypeAlias = Path | Iterable[Sequence[Any]]


class Model(TextQueries):
    """A model on disk. Opening maps its files, and is instant at any size.

    Every query goes through the model's tokeniser. Threads can share a model, it survives a
    fork, and it pickles as its path. With an index, whatever takes a word takes any item, and
    ``where`` restricts a query to a part of the corpus.
    """

    def __init__(self, path: Path) -> None:
        self.path = pathlib.Path(path).absolute()
        self._open()
        #: What the build that returned this model found; empty for a model that was opened.
        self.report: dict[str, Any] = {}

    def _open(self) -> None:
        self._native = _lexassoc.Model(self.path)
        for cached in ("info", "words"):
            vars(self).pop(cached, None)

    def __reduce__(self) -> tuple[type["Model"], tuple[pathlib.Path]]:
        return type(self), (self.path,)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    def __len__(self) -> int:
        """The number of known words."""
        return int(self.info["words"])

    def __contains__(self, word: str) -> bool:
        """Whether a word is known: at or above the model's minimum count."""
        return self.index(word) is not None

    @cached_property
    def info(self) -> dict[str, Any]:
        """The figures and settings of ``lexassoc info --json``."""
        return self._native.info()

    @cached_property
    def words(self) -> list[str]:
        """The known words by falling count: the rows and columns of `to_scipy`."""
        return self._native.words()

    def index(self, word: str) -> int | None:
        """A word's place in `words`, if it is known."""
        return self._native.index(word)

    def tokenise(self, text: str) -> list[str]:
        """The tokens that the model makes of a text."""
        return self._native.tokenise(text)

    def verify(self) -> None:
        """Check every byte against its checksum, and raise `ModelError` if one has changed."""
        self._native.verify()

    def pnpmi(self, a: str, b: str) -> float:
        """The positive NPMI of two words, from 0 to 1.

        It is 0 if either is not known, and NaN if either is missing or is not one word.
        """
        return self._native.pnpmi(a, b)

    def pnpmi_many(self, words_a: Column, words_b: Column) -> Floats:
        """`pnpmi` of each word of the first list with the word at its place in the second."""
        return self.score_many(words_a, words_b)

    def score(
        self, a: str, b: str, measure: str = "pnpmi", *, smoothing: float = 1, shift: float = 1
    ) -> float:
        """Two words' score under a measure; NaN for an unknown word or an infinite score.

        The measures are ``pnpmi``, ``npmi``, ``pmi``, ``ppmi`` (which takes ``smoothing`` and
        ``shift``), ``g2``, ``t-score``, ``logdice``, ``conditional``, which is P(b | a),
        ``salience`` and, with vectors, ``cosine`` and ``relatedness``.
        """
        return float(self.score_many([a], [b], measure, smoothing=smoothing, shift=shift)[0])

    def score_many(
        self,
        words_a: Column,
        words_b: Column,
        measure: str = "pnpmi",
        *,
        smoothing: float = 1,
        shift: float = 1,
    ) -> Floats:
        """`score` of each word of the first list with the word at its place in the second."""
        arguments = ([measure], smoothing, shift)
        return self._native.score_many(strings(words_a), strings(words_b), arguments)

    def pair(
        self,
        a: str,
        b: str,
        measure: str | Iterable[str] = "pnpmi",
        *,
        smoothing: float = 1,
        shift: float = 1,
        where: Where = None,
    ) -> dict[str, Any]:
        """The fields of ``lexassoc pair --json``, whose ``status`` says why a score is 0."""
        return self._native.pair(a, b, (_names(measure), smoothing, shift), conditions(where))

    def pair_table(
        self,
        words_a: Column,
        words_b: Column,
        measure: str | Iterable[str] = "pnpmi",
        *,
        smoothing: float = 1,
        shift: float = 1,
        where: Where = None,
    ) -> Table:
        """The columns of ``lexassoc pair --csv`` under one measure or several, a row a pair."""
        arguments = (_names(measure), smoothing, shift)
        return self._native.pair_table(
            strings(words_a), strings(words_b), arguments, conditions(where)
        )

    def frequency(self, words: str | Column | None = None, *, where: Where = None) -> Table:
        """The columns of ``lexassoc frequency`` for a word, for several, or for all."""
        return self._native.frequency(None if words is None else _words(words), conditions(where))

    def neighbors(
        self, word: str | Iterable[str], k: int = 20, **ranking: Any
    ) -> list[tuple[str, float]]:
        """The words and scores of `neighbor_table`, which has the same arguments."""
        found = self.neighbor_table(word, k, **ranking)
        return list(zip(found["word"], found["score"], strict=True))

    def neighbor_table(
        self,
        word: str | Iterable[str],
        k: int = 20,
        *,
        measure: str | None = None,
        min_pair_count: int | None = None,
        keep_stopwords: bool | None = None,
        smoothing: float = 1,
        shift: float = 1,
        where: Where = None,
    ) -> Table:
        """The ``k`` words that go best with a word, or with all of several.

        The columns are the fields of ``lexassoc neighbors --json``. The default ``measure`` is
        ``salience``. That leaves stop words out and the others list them, unless
        ``keep_stopwords`` says otherwise.

        Raises:
            UnknownWordError: A cue is not known. The message has close spellings.
        """
        ranking = (measure, smoothing, shift, min_pair_count, keep_stopwords)
        found = self._native.neighbors(_words(word), k, ranking, conditions(where))
        return table_of(found, ("word", "score", "pnpmi"))

    @property
    def vectors(self) -> npt.NDArray[np.float32]:
        """A row of length 1 for each of `words`. It is the mapped file, and so is read-only."""
        return self._native.vectors()

    def similar(
        self, words: str | Iterable[str], k: int = 20, *, minus: str | Iterable[str] = ()
    ) -> list[tuple[str, float]]:
        """The ``k`` words nearest to the sum of ``words`` less ``minus``, and their cosines."""
        found = self._native.similar(_words(words), _words(minus), k)
        return [(near["word"], near["score"]) for near in found]

    def cohesion(
        self, a: str, b: str, *, measure: str = "pnpmi", stopwords: Iterable[str] | None = None
    ) -> float:
        """The sum of PNPMI over every pair of one content token from each text.

        ``stopwords`` replaces the stop list of the model's language. With vectors, ``measure``
        may be ``cosine`` or ``relatedness``.
        """
        return self._native.cohesion(a, b, _scorer(measure, stopwords))

    def cohesion_many(
        self,
        texts_a: Column,
        texts_b: Column,
        *,
        measure: str = "pnpmi",
        stopwords: Iterable[str] | None = None,
    ) -> Floats:
        """`cohesion` of each text of the first list with the text at its place in the second."""
        return self._native.cohesion_many(
            strings(texts_a), strings(texts_b), _scorer(measure, stopwords)
        )

    def cohesion_table(
        self,
        texts_a: Column,
        texts_b: Column,
        *,
        measure: str = "pnpmi",
        stopwords: Iterable[str] | None = None,
    ) -> Table:
        """The columns of ``lexassoc cohesion --csv``, a row for each pair of texts."""
        scorer = _scorer(measure, stopwords)
        return self._native.cohesion_table(strings(texts_a), strings(texts_b), scorer)

    def explain_cohesion(
        self,
        a: str,
        b: str,
        k: int = 10,
        *,
        measure: str = "pnpmi",
        stopwords: Iterable[str] | None = None,
    ) -> dict[str, Any]:
        """The sum, mean and unknown words of `cohesion`, and its ``k`` largest contributions."""
        cohesion, contributions = self._native.explain_cohesion(
            (a, b), k, _scorer(measure, stopwords)
        )
        return {**cohesion, "contributions": contributions}

    def tightness(
        self, text: str, *, measure: str = "pnpmi", stopwords: Iterable[str] | None = None
    ) -> float:
        """The mean PNPMI over all pairs of a text's distinct content words; NaN without any."""
        tightness = self.explain_tightness(text, measure=measure, stopwords=stopwords)["tightness"]
        return math.nan if tightness is None else float(tightness)

    def tightness_table(
        self, texts: Column, *, measure: str = "pnpmi", stopwords: Iterable[str] | None = None
    ) -> Table:
        """The columns of ``lexassoc tightness --csv``, a row for each text."""
        return self._native.tightness_table(strings(texts), _scorer(measure, stopwords))

    def explain_tightness(
        self, text: str, *, measure: str = "pnpmi", stopwords: Iterable[str] | None = None
    ) -> dict[str, Any]:
        """`tightness` with its coverage, and each sentence's cohesion with the one before."""
        return self._native.tightness(text, _scorer(measure, stopwords))

    def topic_coherence(
        self,
        topics: Iterable[str | Iterable[str]],
        measure: str = "c_npmi",
        *,
        top: int = 10,
        window: int | None = None,
        preset: str = "exact",
    ) -> Floats:
        """Each topic's coherence, from the model's counts or, given a ``window``, from its index.

        Without a ``window`` it counts paragraphs. The other arguments and the results are those
        of `lexassoc.topic_coherence`.
        """
        arguments = (measure, top, preset, window)
        return topic_scores(self._native.topics(topic_lists(topics), arguments))

    def evaluate(
        self, pairs: Path, measure: str = "pnpmi", *, columns: str | Iterable[str] = ()
    ) -> dict[str, Any]:
        """The Spearman correlation with a table of rated word pairs, and the coverage.

        ``columns`` gives the two words' columns, and perhaps the rating's, by name or number.
        """
        return self._native.evaluate(pairs, _names(columns), ([measure], 1, 1))

    def evaluate_norms(
        self,
        norms: Path,
        measure: str | None = None,
        *,
        columns: str | Iterable[str] = (),
        min_pair_count: int | None = None,
        keep_stopwords: bool | None = None,
    ) -> dict[str, Any]:
        """How often `neighbors` lists people's commonest response to a cue among its first ten.

        ``norms`` is a table of a cue, a response and its strength.
        """
        ranking = (measure, 1, 1, min_pair_count, keep_stopwords)
        return self._native.evaluate_norms(norms, _names(columns), ranking)

    def cloze(
        self,
        stories: Stories,
        system: str = "combined-last",
        *,
        scorer: Path | None = None,
        lexicon: Path | None = None,
    ) -> dict[str, Any]:
        """Choose the endings of Story Cloze stories.

        Args:
            stories: A file, or for each story ``(sentences, endings)`` or
                ``(sentences, endings, answer)``, where the answer is 1 or 2.
            system: One of the systems of ``lexassoc cloze``.
            scorer: A file from `train_cloze`, to use in place of a system.
            lexicon: A sentiment lexicon to use in place of VADER.

        Returns:
            The fields of ``lexassoc cloze --json``, and ``predictions``: 1, 2 or None for each.
        """
        summary, predictions = _lexassoc.choose_endings(
            self._native, _stories(stories), system, scorer, lexicon
        )
        return {**summary, "predictions": predictions}

    def train_cloze(
        self,
        labelled: Stories,
        output: Path,
        *,
        stories: Path | None = None,
        lexicon: Path | None = None,
        folds: int = 10,
        seed: int = 0,
    ) -> dict[str, Any]:
        """Train a scorer as ``lexassoc cloze-train`` does, and return its cross-validation."""
        return _lexassoc.train_cloze(
            self._native, _stories(labelled), output, stories, lexicon, (folds, seed)
        )

    def to_scipy(
        self,
        matrix: str | None = None,
        *,
        window: int | None = None,
        weight: str = "plain",
        directed: bool = False,
    ) -> Any:
        """The ``pnpmi`` or ``counts`` matrix over `words`, as a symmetric SciPy ``csr_array``.

        It needs SciPy, and 16 bytes a pair for PNPMI or 24 for counts.
        With a ``window`` it has the counts of ``lexassoc export --window``, whose ``weight`` may
        be ``harmonic``, and which may be ``directed``. Without one, its diagonal is empty.
        """
        from scipy.sparse import csr_array

        if window is None and (directed or weight != "plain"):
            raise ValueError("`weight` and `directed` are of a `window`. Give one")
        if window is not None and matrix not in (None, "counts"):
            raise ValueError("a `window` gives counts. Drop `matrix`")
        windows = None if window is None else (window, weight, directed)
        values, columns, starts = self._native.csr(matrix or "pnpmi", windows)
        # With 64-bit starts, SciPy would copy the columns to 64 bits too.
        starts = starts.astype("int32") if starts[-1] < 2**31 else starts
        return csr_array((values, columns, starts), shape=(len(self), len(self)))


def _words(words: str | Column) -> list[Any]:
    return [words] if isinstance(words, str) else strings(words)


def _names(names: str | Iterable[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else [str(name) for name in names]


def _scorer(measure: str, stopwords: Iterable[str] | None) -> tuple[str, list[str] | None]:
    return measure, None if stopwords is None else strings(stopwords)


def _stories(stories: Stories) -> Path | list[tuple[list[str], list[str], Any]]:
    if isinstance(stories, str | os.PathLike):
        return stories
    found = [(strings(s[0]), strings(s[1]), s[2] if len(s) > 2 else None) for s in stories]
    if any((len(sentences), len(endings)) != (4, 2) for sentences, endings, _ in found):
        raise ValueError("each story must have four sentences and two endings")
    return found
