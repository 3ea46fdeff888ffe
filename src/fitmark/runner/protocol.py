"""What a supervisor and its child say to each other: one JSON object to a line."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec

from fitmark.runner.job import Failure, Limits

MAX_LINE_BYTES = 16 << 20
MAX_ANSWER_BYTES = 8 << 20
MAX_DEPTH = 40
MAX_SENTENCE = 1000
MAX_STORED = 40

StreamName = Literal["stdout", "stderr"]
Sentence = Annotated[str, msgspec.Meta(max_length=MAX_SENTENCE)]


class Start(msgspec.Struct, tag=True):
    serial: int
    seed: int
    limits: Limits
    files: list[str]
    links: list[str]
    libraries: list[str]


class RunCell(msgspec.Struct, tag=True):
    serial: int
    source: str
    test: bool
    text_room: int
    display_room: int
    """The child need not send more than this. The supervisor does not rely on it."""
    hidden: tuple[int, ...] = ()


class Take(msgspec.Struct, tag=True):
    serial: int
    name: str


Request = Start | RunCell | Take


class Text(msgspec.Struct, tag=True):
    name: StreamName
    text: str


class Display(msgspec.Struct, tag=True):
    data: dict[str, Any]
    metadata: dict[str, Any] = {}
    result_of: Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)] | None = None
    """The execution count, when this is the value that a cell ended on."""
    display_id: Sentence | None = None
    update: bool = False


class Clear(msgspec.Struct, tag=True):
    wait: bool


class Traceback(msgspec.Struct, tag=True):
    ename: Sentence
    evalue: Sentence
    lines: Annotated[list[Sentence], msgspec.Meta(max_length=60)]


class Cut(msgspec.Struct, tag=True):
    """Some output was too large to send."""


class RunNote(msgspec.Struct, tag=True):
    text: Sentence


class Done(msgspec.Struct, tag=True, omit_defaults=True):
    serial: int
    failure: Failure | None = None
    value: bool | float | None = None
    answer: msgspec.Raw = msgspec.Raw()
    """Empty when the name is not defined."""
    no_space: bool = False
    stored: Annotated[list[Sentence], msgspec.Meta(max_length=MAX_STORED)] = []
    """The variables that a cell set, and the name that holds the value which it ended on."""
    numbers: Annotated[dict[Sentence, float], msgspec.Meta(max_length=MAX_STORED)] = {}
    """Those of them that hold one plain number."""


Output = Text | Display | Clear | Traceback | Cut
Event = Output | RunNote | Done


class Garbled(Exception):
    """The child sent something that its own code would never send."""


class EventReader:
    """Turns the untrusted bytes from a child into events, in bounded memory."""

    _decoder = msgspec.json.Decoder(Event)

    def __init__(self) -> None:
        self._partial = bytearray()

    def feed(self, data: bytes) -> Iterator[Event]:
        """One at a time, so that what came before any garbage is kept."""
        *lines, rest = data.split(b"\n")
        for line in lines:
            self._extend(line)
            yield self._decode(bytes(self._partial))
            self._partial.clear()
        self._extend(rest)

    def _extend(self, data: bytes) -> None:
        if len(self._partial) + len(data) > MAX_LINE_BYTES:
            raise Garbled
        self._partial += data

    def _decode(self, line: bytes) -> Event:
        try:
            event: Event = self._decoder.decode(line)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise Garbled from error
        if isinstance(event, Done) and event.failure:
            _check_failure(event.failure)
        return event


def _check_failure(failure: Failure) -> None:
    texts = failure.message, failure.exception, failure.missing_module, failure.missing_file
    if (
        failure.kind not in ("exception", "memory", "disk", "input")
        or any(len(text or "") > MAX_SENTENCE for text in texts)
        or not (failure.line is None or 0 < failure.line < 1 << 31)
    ):
        raise Garbled


def read_answer(raw: msgspec.Raw) -> Any:
    if len(raw) > MAX_ANSWER_BYTES:
        raise Garbled
    try:
        answer = msgspec.json.decode(raw)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Garbled from error
    if not is_shallow(answer):
        raise Garbled
    return answer


def is_shallow(value: Any, room: int = MAX_DEPTH) -> bool:
    """Whether code that recurses over this JSON value is safe from a RecursionError."""
    if not isinstance(value, dict | list):
        return True
    items = value.values() if isinstance(value, dict) else value
    if {dict, list}.isdisjoint(map(type, items)):
        return True
    return room > 0 and all(is_shallow(item, room - 1) for item in items)
