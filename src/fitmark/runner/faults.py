"""Whose fault it was: the system's, the machine's or the cell's."""

from fitmark.errors import FitmarkError


class Unconfined(FitmarkError):
    """Student code cannot be confined here, and nobody has said that they trust it."""

    def __init__(self, reason: str, cure: str = "Install Docker or Podman") -> None:
        super().__init__(reason, cure)
        self.reason, self.cure = reason, cure

    def __str__(self) -> str:
        return (
            f"Student code cannot be confined here: {self.reason}. {self.cure}, and fitmark will "
            "use a container. Or, if you trust these submissions with your files, set "
            "trust_submissions = true in fitmark.toml."
        )


class NoContainer(Exception):
    """A container cannot be had. The message is the cure, as a command with no full stop."""


class MachineFault(Exception):
    """The runner or the machine failed. This is never held against the student."""


class Closed(BaseException):
    """The grader has finished or died, so the job in hand is abandoned."""
