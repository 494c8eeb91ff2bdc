"""The calls that read a corpus or write a model."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _lexassoc
from ._arguments import Floats, Path, Source, paths_or_texts, topic_lists, topic_scores
from .model import Model

if TYPE_CHECKING:
    from distributed import Client


def build(
    source: Source,
    output: Path,
    *,
    client: "Client | None" = None,
    progress: bool = True,
    **settings: object,
) -> Model:
    """Count a corpus into the folder ``output``, and return the model.

    Args:
        source: A path or a list of paths, in any format that the command reads. Or any
            iterable of texts: a string is a document, split into paragraphs as plain text is,
            and a list of tokens is one paragraph. Missing values are passed over. A dict has
            such a text under ``"text"``, beside the ``fields`` that an index is to keep. For a
            DataFrame with fields, pass ``table.to_dict("records")``.
        output: The model's folder.
        client: A Dask client, to build on its workers. They must share the file system, and
            ``source`` must be paths.
        progress: Whether to show progress and a summary on standard error.
        settings: The flags of ``lexassoc build``, with underscores: ``min_count=5``,
            ``min_pair_count=2``, ``no_counts=True``, ``memory="4G"``, ``force=True`` and so on.
            ``stopwords`` is a file or a list of words.

    Returns:
        The model. Its ``report`` has the fields of ``lexassoc build --json``, such as ``skipped``.

    Raises:
        InputError: The corpus is malformed, or gives no words.
        FileExistsError: Something is at ``output``, and it may not be replaced.
    """
    corpus, options = paths_or_texts(source), _lexassoc.Options(settings)
    if client is None:
        outcome = _lexassoc.build(corpus, output, options, progress)
    elif isinstance(corpus, list):
        from . import cluster

        outcome = cluster.build(client, corpus, output, options, progress)
    else:
        raise TypeError("a build on Dask needs paths that its workers can read, and not texts")
    return _opened(output, outcome, progress)


def merge(
    models: Iterable[Model | Path], output: Path, *, progress: bool = True, **settings: object
) -> Model:
    """Join models into the one that a build over all their text would give.

    With one model, apply new thresholds. ``settings`` are the flags of ``lexassoc merge``.
    """
    if isinstance(models, str):
        raise TypeError("expected a list of models, and got one string")
    paths = list[Path](models)
    return _opened(output, _lexassoc.merge(paths, output, settings, progress), progress)


def add_vectors(
    model: Model | Path,
    dimensions: int = 300,
    *,
    seed: int = 0,
    progress: bool = True,
    **settings: object,
) -> Model:
    """Give each known word a vector, and return the model. One that is passed has them too.

    ``settings`` are ``memory``, ``threads`` and ``tmp``.
    """
    _lexassoc.add_vectors(model, dimensions, seed, settings, progress)
    if not isinstance(model, Model):
        return Model(model)
    model._open()
    return model


def strip(model: Model | Path, output: Path, *, force: bool = False) -> Model:
    """Copy a model without its index, so that the copy holds none of the corpus's text.

    ``force`` replaces a model at ``output``. If that is the model itself, its index is deleted.
    """
    _lexassoc.strip(model, output, force)
    return Model(output)


def topic_coherence(
    topics: Iterable[str | Iterable[str]],
    corpus: Source,
    measure: str = "c_npmi",
    *,
    top: int = 10,
    window: int | None = None,
    preset: str = "exact",
    **settings: object,
) -> Floats:
    """Each topic's coherence, from sliding windows in one pass over a corpus.

    Args:
        topics: Each topic's words in order of rank.
        corpus: As the ``source`` of `build`.
        measure: ``c_npmi``, ``c_uci``, ``u_mass``, ``c_v`` or ``pnpmi``.
        top: How many words of each topic count.
        window: Tokens in a window. The default is 10, or 110 for ``c_v``.
        preset: ``gensim`` gives the numbers of gensim's ``CoherenceModel``, quirks included.
        settings: How to read and tokenise, as for `build`.

    Words that the corpus lacks are left out with an `UnknownWordWarning`. A topic with fewer
    than two others scores NaN.
    """
    arguments = (measure, top, preset, window)
    source, reading = paths_or_texts(corpus), _lexassoc.Options(settings)
    lists = topic_lists(topics)
    return topic_scores(_lexassoc.topics_from_corpus(source, lists, arguments, reading))


def _opened(output: Path, outcome: tuple[str, dict[str, Any]], progress: bool) -> Model:
    model = Model(output)
    summary, model.report = outcome
    if progress:
        print(summary, file=sys.stderr)
    return model
