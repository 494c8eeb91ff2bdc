"""From Python's ways of saying things to the native module's."""

import itertools
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from .errors import UnknownWordWarning

Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = npt.NDArray[np.float64]
#: Columns by name. ``pandas.DataFrame(table)`` and ``polars.DataFrame(table)`` take it as it is.
Table: TypeAlias = dict[str, Any]
#: Words or texts, of which any may be missing: a list, or a column of pandas, Polars or Arrow.
Column: TypeAlias = Iterable[Any]
#: A path, a list of paths, or texts: strings and lists of tokens.
Source: TypeAlias = Path | Iterable[Path] | Iterable[str | Sequence[str] | Mapping[str, Any] | None]
#: A part of a corpus: ``"year=1995..2005"``, a list of such, or ``{"agency": ["nyt", "afp"]}``.
Where: TypeAlias = str | Iterable[str] | Mapping[str, Any] | None


def paths_or_texts(source: Source) -> list[Path] | Iterator[Any]:
    """A list of paths, or an iterator of texts.

    Strings could be either. They are paths if the first names a file or folder or, in a list, if
    every one looks like a file's name, so that a mistyped path is an error and not a corpus.
    """
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        raise TypeError(
            "the source is a table: pass its column of texts, as in table['text'], "
            "or with `fields` its rows, as in table.to_dict('records')"
        )
    items: Iterator[Any] = iter(source)
    first = next(items, None)
    items = itertools.chain([first], items)
    if isinstance(first, os.PathLike):
        return list(items)
    if isinstance(first, str):
        is_named = first.strip(". /") != "" and os.path.exists(first)
        if isinstance(source, list | tuple):
            if is_named or all(_looks_like_path(item) for item in source):
                return list(items)
        elif is_named and ("/" in first or _has_extension(first)):
            return list(items)
    return items


def _looks_like_path(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    is_one_name = item.startswith("/") or len(item.split()) == 1
    return (_has_extension(item) or "/" in item) and is_one_name


def _has_extension(name: str) -> bool:
    return os.path.splitext(name)[1][1:].isalnum()


def strings(values: Column) -> list[Any]:
    """A column as a list. A lone string is refused, since it would be read as its letters."""
    if isinstance(values, str):
        raise TypeError(f"expected a list of strings, and got the one string {values[:40]!r}")
    if hasattr(values, "columns"):
        raise TypeError("expected one column, as in table['word'], and got a table")
    if isinstance(values, list):
        return values
    # NumPy, then pandas and Polars, then Arrow. Each is far quicker than iterating.
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def conditions(where: Where) -> list[str]:
    """A part of a corpus as a list of ``FIELD=VALUE``."""
    if not isinstance(where, Mapping):
        texts = [] if where is None else _several(where)
        if not all(isinstance(text, str) for text in texts):
            raise TypeError("`where` is like 'year=1995..2005', or {'agency': ['nyt', 'afp']}")
        return texts
    lists = {field: _several(values) for field, values in where.items()}
    if not all(lists.values()):
        raise ValueError("`where` has a field with no values")
    return [f"{field}={_spelt(value)}" for field, values in lists.items() for value in values]


def _several(values: Any) -> list[Any]:
    return (
        [values] if isinstance(values, str) or not isinstance(values, Iterable) else strings(values)
    )


def _spelt(value: object) -> str:
    """A value as a build stores it. A missing one is empty."""
    if isinstance(value, float) and (value.is_integer() or math.isnan(value)):
        return "" if math.isnan(value) else str(int(value))
    return "" if value is None else str(value)


def table_of(rows: list[dict[str, Any]], names: Iterable[str]) -> Table:
    """Rows as columns. ``names`` are those of a table without rows."""
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else names)}


def topic_lists(topics: Iterable[str | Iterable[str]]) -> list[list[str]]:
    """Topics as lists of words."""
    if isinstance(topics, str):
        raise TypeError("expected a list of topics, and got one string")
    given = list(topics)
    if len(given) > 1 and all(
        isinstance(topic, str) and len(topic.split()) == 1 for topic in given
    ):
        raise TypeError("expected a list of topics, and got the words of one. Pass [words]")
    return [topic.split() if isinstance(topic, str) else strings(topic) for topic in given]


def topic_scores(results: list[dict[str, Any]]) -> Floats:
    """The scores of topics, with a warning that names the words left out."""
    left_out = list(dict.fromkeys(w for r in results for w in r["unknown"] + r["repeated"]))
    if left_out:
        more = f" and {len(left_out) - 20} more" if len(left_out) > 20 else ""
        message = f"left out of their topics, as unknown or repeated: {left_out[:20]}{more}"
        warnings.warn(message, UnknownWordWarning, stacklevel=3)
    return np.array([result["score"] for result in results], dtype=np.float64)
