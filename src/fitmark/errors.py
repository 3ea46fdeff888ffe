"""Errors that are shown to the instructor without a traceback."""


class FitmarkError(Exception):
    """Something needs the instructor. The message says what, and what to do next."""


class WrongCall(FitmarkError):
    """The command was called with something that does not exist or does not fit."""
