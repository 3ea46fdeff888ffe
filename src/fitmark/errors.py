"""Errors that are shown to the instructor or the author without a traceback."""


class FitmarkError(Exception):
    """Something needs the instructor. The message says what, and what to do next."""


class WrongCall(FitmarkError):
    """The command was called with something that does not exist or does not fit."""


class ModelError(ValueError):
    """A model in a key does not fit its data. The message tells the author what to change."""


class Unavailable(ModelError):
    """This fit lacks what was asked of it: a term, a standard error, a likelihood.

    From a key's own model that is the author's bug. From a student's it means no follow-through.
    """
