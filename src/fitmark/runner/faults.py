"""Whose fault it was: the system's, the machine's or the cell's."""

from fitmark.errors import FitmarkError


class Unconfined(FitmarkError):
    """Student code cannot be confined here, and nobody has said that they trust it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return (
            f"Student code cannot be confined here: {self.reason}. Grade on Linux with Landlock "
            "or, if you trust these submissions with your files, set trust_submissions = true "
            "in fitmark.toml."
        )


class MachineFault(Exception):
    """The runner or the machine failed. This is never held against the student."""


class Closed(BaseException):
    """The grader has finished or died, so the job in hand is abandoned."""
