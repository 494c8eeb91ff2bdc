"""The methods of a model that read its corpus's text, or compare it with another."""

import pathlib

from . import _lexassoc
from ._arguments import Path, Table, Where, conditions, table_of


class TextQueries:
    """A part of `Model`. An *item* is a word, ``"ice cream"``, ``"mouse|mice"`` or ``"refugee*"``.

    All but `compare` need a model that was built with ``index=True``.
    """

    _native: _lexassoc.Model

    def collocates(
        self,
        item: str,
        k: int = 20,
        *,
        left: int = 5,
        right: int = 5,
        measure: str = "logdice",
        overlaps: bool = False,
        min_pair_count: int | None = None,
        keep_stopwords: bool | None = None,
        where: Where = None,
    ) -> Table:
        """The fields of ``lexassoc collocates --json``: the words that stand near an item."""
        given = {
            "k": k,
            "left": left,
            "right": right,
            "measure": measure,
            "overlaps": overlaps,
            "min_pair_count": min_pair_count,
            "keep_stopwords": keep_stopwords,
        }
        found = _lexassoc.collocates(self._native, item, given, conditions(where))
        names = ["word", "score", "count", "left", "right", "frequency"]
        return table_of(found, [*names, "measure", "convention", "positions"])

    def concordance(
        self,
        item: str,
        n: int | None = 20,
        *,
        with_: str | None = None,
        window: int | None = None,
        sort: str = "corpus",
        sample: bool = False,
        seed: int | None = None,
        skip: int = 0,
        where: Where = None,
    ) -> Table:
        """The fields of ``lexassoc concordance --json`` for ``n`` lines, or all if that is None.

        ``with_`` gives the paragraphs that the item shares with another. ``sort`` may be ``left``
        or ``right``. A ``seed`` implies ``sample``.
        """
        seed = 0 if sample and seed is None else seed
        given = {"n": n, "skip": skip, "other": with_, "window": window, "sort": sort, "seed": seed}
        found = _lexassoc.concordance(self._native, item, given, conditions(where))
        return table_of(found, ("left", "match", "right", "source", "line", "fields"))

    def compare(
        self,
        other: "TextQueries",
        word: str | None = None,
        k: int | None = None,
        *,
        where: Where = None,
        where_a: Where = None,
        where_b: Where = None,
        keep_stopwords: bool | None = None,
    ) -> Table:
        """The fields of ``lexassoc compare --json``, with this model as the first side.

        They are the key words of each side or, given a ``word``, the differences in its company.
        """
        if not isinstance(other, TextQueries):
            raise TypeError("`other` must be a model: pass lexassoc.Model(path)")
        parts = (conditions(where) + conditions(where_a), conditions(where) + conditions(where_b))
        found = _lexassoc.compare((self._native, other._native), parts, word, k, keep_stopwords)
        names = ["word", "side", "score", "count_a", "count_b", "per_million_a", "per_million_b"]
        names += ["log_ratio", "g2", "conservative_log_ratio"]
        return table_of(found, names + (["npmi_a", "npmi_b"] if word else []))

    def trend(
        self,
        item: str,
        other: str | None = None,
        *,
        by: str,
        per: str | None = None,
        where: Where = None,
        figure: Path | None = None,
    ) -> Table:
        """The fields of ``lexassoc trend --json``: an item's frequency, or two items' NPMI.

        There is a row for each value of the field ``by`` or, with ``per``, for each ``year`` or
        ``month`` of its dates. ``figure`` names an SVG file to draw them in.
        """
        if figure is not None and pathlib.Path(figure).suffix.lower() != ".svg":
            raise ValueError("the figure is SVG. End its name in .svg")
        items = [item] if other is None else [item, other]
        points = _lexassoc.trend(self._native, items, by, per, conditions(where), figure)
        return table_of(points, ())
