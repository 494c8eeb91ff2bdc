"""The package's exceptions. A file that cannot be read or written raises ``OSError``."""


class LexassocError(Exception):
    """The base of the others."""


class ModelError(LexassocError):
    """A path is no model, or the model is damaged or of a newer format."""


class ModelNotFoundError(ModelError, FileNotFoundError):
    """Nothing is at a model's path."""


class NoCountsError(LexassocError, ValueError):
    """The query needs counts, and the model was built with ``no_counts``."""


class NoIndexError(LexassocError, ValueError):
    """The query needs the corpus's text, and the model was built without ``index``."""


class NoVectorsError(LexassocError, ValueError):
    """The query needs word vectors, which `add_vectors` gives a model."""


class UnknownWordError(LexassocError, KeyError):
    """A cue word is not known to the model."""

    def __str__(self) -> str:
        return Exception.__str__(self)


class InputError(LexassocError, ValueError):
    """A corpus or another input is malformed, or gives no words."""


class MergeError(LexassocError, ValueError):
    """Models cannot be merged."""


class OutputBusyError(LexassocError):
    """Another build is writing to the same output."""


class UnknownWordWarning(UserWarning):
    """Words were left out of a topic's score."""
