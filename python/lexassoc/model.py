"""An open model, and what it can be asked."""

import math
import os
import pathlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from . import _lexassoc
from ._arguments import Column, Floats, Path, Table, strings, topic_lists, topic_scores

#: A Story Cloze file, or for each story its four sentences, two endings and perhaps its answer.
Stories: TypeAlias = Path | Iterable[Sequence[Any]]


class Model:
    """A model on disk. Opening maps its files, and is instant at any size.

    Every query goes through the model's tokeniser. Threads can share a model, it survives a
    fork, and it pickles as its path.
    """

    def __init__(self, path: Path) -> None:
        self.path = pathlib.Path(path).absolute()
        self._native = _lexassoc.Model(self.path)
        #: What the build that returned this model found; empty for a model that was opened.
        self.report: dict[str, Any] = {}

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
        ``shift``), ``g2``, ``t-score``, ``logdice`` and ``conditional``, which is P(b | a).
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
    ) -> dict[str, Any]:
        """The fields of ``lexassoc pair --json``, whose ``status`` says why a score is 0."""
        return self._native.pair(a, b, (_names(measure), smoothing, shift))

    def pair_table(
        self,
        words_a: Column,
        words_b: Column,
        measure: str | Iterable[str] = "pnpmi",
        *,
        smoothing: float = 1,
        shift: float = 1,
    ) -> Table:
        """The columns of ``lexassoc pair --csv`` under one measure or several, a row a pair."""
        arguments = (_names(measure), smoothing, shift)
        return self._native.pair_table(strings(words_a), strings(words_b), arguments)

    def frequency(self, words: str | Column | None = None) -> Table:
        """The columns of ``lexassoc frequency`` for a word, for several, or for all."""
        return self._native.frequency(None if words is None else _words(words))

    def neighbors(
        self,
        word: str | Iterable[str],
        k: int = 20,
        *,
        measure: str = "pnpmi",
        min_pair_count: int | None = None,
        smoothing: float = 1,
        shift: float = 1,
    ) -> list[tuple[str, float]]:
        """The ``k`` words that go best with a word, or with all of several, and their scores.

        Raises:
            UnknownWordError: A cue is not known. The message has close spellings.
        """
        arguments = ([measure], smoothing, shift)
        found = self._native.neighbors(_words(word), k, arguments, min_pair_count)
        return [(neighbor["word"], neighbor["score"]) for neighbor in found]

    def neighbor_table(
        self,
        word: str | Iterable[str],
        k: int = 20,
        *,
        measure: str = "pnpmi",
        min_pair_count: int | None = None,
        smoothing: float = 1,
        shift: float = 1,
    ) -> Table:
        """`neighbors` with all the fields of ``lexassoc neighbors --json``."""
        arguments = ([measure], smoothing, shift)
        found = self._native.neighbors(_words(word), k, arguments, min_pair_count)
        names = found[0] if found else ("word", "score", "pnpmi")
        return {name: [neighbor[name] for neighbor in found] for name in names}

    def cohesion(self, a: str, b: str, *, stopwords: Iterable[str] | None = None) -> float:
        """The sum of PNPMI over every pair of one content token from each text.

        ``stopwords`` replaces the stop list of the model's language.
        """
        return self._native.cohesion(a, b, _stop_list(stopwords))

    def cohesion_many(
        self,
        texts_a: Column,
        texts_b: Column,
        *,
        stopwords: Iterable[str] | None = None,
    ) -> Floats:
        """`cohesion` of each text of the first list with the text at its place in the second."""
        return self._native.cohesion_many(strings(texts_a), strings(texts_b), _stop_list(stopwords))

    def cohesion_table(
        self, texts_a: Column, texts_b: Column, *, stopwords: Iterable[str] | None = None
    ) -> Table:
        """The columns of ``lexassoc cohesion --csv``, a row for each pair of texts."""
        stop_list = _stop_list(stopwords)
        return self._native.cohesion_table(strings(texts_a), strings(texts_b), stop_list)

    def explain_cohesion(
        self, a: str, b: str, k: int = 10, *, stopwords: Iterable[str] | None = None
    ) -> dict[str, Any]:
        """The sum, mean and unknown words of `cohesion`, and its ``k`` largest contributions."""
        cohesion, contributions = self._native.explain_cohesion((a, b), k, _stop_list(stopwords))
        return {**cohesion, "contributions": contributions}

    def tightness(self, text: str, *, stopwords: Iterable[str] | None = None) -> float:
        """The mean PNPMI over all pairs of a text's distinct content words; NaN without any."""
        tightness = self.explain_tightness(text, stopwords=stopwords)["tightness"]
        return math.nan if tightness is None else float(tightness)

    def tightness_table(self, texts: Column, *, stopwords: Iterable[str] | None = None) -> Table:
        """The columns of ``lexassoc tightness --csv``, a row for each text."""
        return self._native.tightness_table(strings(texts), _stop_list(stopwords))

    def explain_tightness(
        self, text: str, *, stopwords: Iterable[str] | None = None
    ) -> dict[str, Any]:
        """`tightness` with its coverage, and each sentence's cohesion with the one before."""
        return self._native.tightness(text, _stop_list(stopwords))

    def topic_coherence(
        self,
        topics: Iterable[str | Iterable[str]],
        measure: str = "c_npmi",
        *,
        top: int = 10,
        preset: str = "exact",
    ) -> Floats:
        """Each topic's coherence, at once, from the model's counts of paragraphs.

        The arguments and results are those of `lexassoc.topic_coherence`, which counts windows.
        """
        return topic_scores(self._native.topics(topic_lists(topics), (measure, top, preset, None)))

    def evaluate(
        self, pairs: Path, measure: str = "pnpmi", *, columns: str | Iterable[str] = ()
    ) -> dict[str, Any]:
        """The Spearman correlation with a table of rated word pairs, and the coverage.

        ``columns`` gives the two words' columns, and perhaps the rating's, by name or number.
        """
        return self._native.evaluate(pairs, _names(columns), ([measure], 1, 1))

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
        summary, predictions = self._native.cloze(_stories(stories), system, scorer, lexicon)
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
        return self._native.train_cloze(_stories(labelled), output, stories, lexicon, (folds, seed))

    def to_scipy(self, matrix: str = "pnpmi") -> Any:
        """The ``pnpmi`` or ``counts`` matrix over `words`, as a symmetric SciPy ``csr_array``.

        Its diagonal is empty. It needs SciPy, and 16 bytes a pair for PNPMI or 24 for counts.
        """
        from scipy.sparse import csr_array

        values, columns, starts = self._native.csr(matrix)
        # With 64-bit starts, SciPy would copy the columns to 64 bits too.
        starts = starts.astype("int32") if starts[-1] < 2**31 else starts
        return csr_array((values, columns, starts), shape=(len(self), len(self)))


def _words(words: str | Column) -> list[Any]:
    return [words] if isinstance(words, str) else strings(words)


def _names(names: str | Iterable[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else [str(name) for name in names]


def _stop_list(stopwords: Iterable[str] | None) -> list[str] | None:
    return None if stopwords is None else strings(stopwords)


def _stories(stories: Stories) -> Path | list[tuple[list[str], list[str], Any]]:
    if isinstance(stories, str | os.PathLike):
        return stories
    found = [(strings(s[0]), strings(s[1]), s[2] if len(s) > 2 else None) for s in stories]
    if any((len(sentences), len(endings)) != (4, 2) for sentences, endings, _ in found):
        raise ValueError("each story must have four sentences and two endings")
    return found
