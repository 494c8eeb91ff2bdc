"""Word association from large corpora.

>>> import lexassoc, tempfile
>>> texts = ["Cats purr.", "Cats purr softly.", "Dogs bark.", "Dogs bark loudly."]
>>> with tempfile.TemporaryDirectory() as folder:
...     model = lexassoc.build(texts, f"{folder}/model", min_count=1, progress=False)
...     model.pnpmi("cats", "purr"), model.neighbors("dogs", measure="pnpmi")
(1.0, [('bark', 1.0)])
"""

from ._lexassoc import VERSION as __version__
from .corpus import add_vectors, build, merge, strip, topic_coherence
from .errors import (
    InputError,
    LexassocError,
    MergeError,
    ModelError,
    ModelNotFoundError,
    NoCountsError,
    NoIndexError,
    NoVectorsError,
    OutputBusyError,
    UnknownWordError,
    UnknownWordWarning,
)
from .model import Model

__all__ = [
    "InputError",
    "LexassocError",
    "MergeError",
    "Model",
    "ModelError",
    "ModelNotFoundError",
    "NoCountsError",
    "NoIndexError",
    "NoVectorsError",
    "OutputBusyError",
    "UnknownWordError",
    "UnknownWordWarning",
    "__version__",
    "add_vectors",
    "build",
    "merge",
    "strip",
    "topic_coherence",
]
