"""The child's end of the pipe to its supervisor, and the streams that print into it."""

import io
import json
import os
import threading
from typing import Any

import msgspec

from fitmark.runner import protocol


class Channel:
    def __init__(self) -> None:
        self.fd: int | None = None
        """None in the template, and in processes that the student's code forks."""
        self.forked = False
        self._lock = threading.RLock()
        self._text_room = self._display_room = 0
        self._rooms = 0, 0
        self._pending: list[str] = []
        self._pending_name: protocol.StreamName = "stdout"

    def connect(self, fd: int) -> None:
        self.fd = fd
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._disconnect)

    def _disconnect(self) -> None:
        self.fd, self.forked = None, True
        self._lock = threading.RLock()
        self._pending = []

    def make_room(self, text: int, display: int) -> None:
        # One more than fits, so that the supervisor sees that something was cut.
        self._text_room, self._display_room = text + 1, display
        self._rooms = text, display

    def send(self, event: protocol.Event) -> None:
        with self._lock:
            self.flush()
            self._write(_encode(event))

    def note(self, text: str) -> None:
        self.send(protocol.RunNote(text[: protocol.MAX_SENTENCE]))

    def display(self, event: protocol.Display) -> None:
        line = _encode(event)
        fits = len(line) <= min(self._display_room, protocol.MAX_LINE_BYTES)
        with self._lock:
            self.flush()
            self._write(line if fits else _encode(protocol.Cut()))

    def clear(self, wait: bool) -> None:
        self.send(protocol.Clear(wait))
        self.make_room(*self._rooms)

    def print(self, name: protocol.StreamName, text: str) -> None:
        if self.forked:
            write_all(1 if name == "stdout" else 2, text.encode(errors="replace"))
        elif self._text_room > 0:
            with self._lock:
                if name != self._pending_name:
                    self.flush()
                    self._pending_name = name
                self._pending.append(text[: min(self._text_room, protocol.MAX_LINE_BYTES // 8)])
                self._text_room -= len(text)
                # By the line, so that what was printed before a crash is not lost with it.
                if "\n" in text or len(text) > 1000:
                    self.flush()

    def flush(self) -> None:
        with self._lock:
            if self._pending:
                text, self._pending = "".join(self._pending), []
                self._write(_encode(protocol.Text(self._pending_name, text)))

    def _write(self, line: bytes) -> None:
        if self.fd is not None:
            try:
                write_all(self.fd, line + b"\n")
            except OSError:
                os._exit(1)


def write_all(fd: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(fd, rest) :]


def to_json(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value, enc_hook=_plain)
    except UnicodeEncodeError:  # Half of a surrogate pair.
        plain = msgspec.to_builtins(value, enc_hook=_plain)
        return json.dumps(plain, ensure_ascii=False).encode(errors="replace")


def _encode(event: protocol.Event) -> bytes:
    try:
        return to_json(event)
    except (TypeError, ValueError, RecursionError):
        if not isinstance(event, protocol.Display):
            raise
        return to_json(protocol.Display({"text/plain": str(event.data.get("text/plain", ""))}))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return str.__str__(value) if isinstance(value, str) else repr(value)


class Stream(io.TextIOBase):
    encoding = "utf-8"
    errors = "replace"

    def __init__(self, channel: Channel, name: protocol.StreamName) -> None:
        self._channel = channel
        self.name = name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._channel.print(self.name, text)
        return len(text)

    def flush(self) -> None:
        self._channel.flush()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""

    def reconfigure(self, **_: object) -> None:
        """It is UTF-8 already."""
