"""Builds a cell's nbformat outputs from untrusted events, within the output limit."""

import re
from typing import Any

import msgspec

from fitmark.answers.figures import FIGURE_TYPE
from fitmark.runner import protocol
from fitmark.runner.job import Limits

_JSON_TYPE = re.compile(r"application/(.*\+)?json")
_CUT = "\n[The rest of this cell's output was left out, because there is too much.]\n"
_MAX_OUTPUTS = 500
_MAX_TRACEBACKS = 3


def room_for_output(limits: Limits, shown: int) -> tuple[int, int]:
    """The bytes of text and of displays open to a cell, when its notebook has `shown` so many."""
    limit = limits.output_kb * 1024
    if shown < 4 * limit:
        return limit // 8, limit - limit // 8
    # Floods in earlier cells still leave room for a summary and a plot that a person must mark.
    return (limit // 128, limit // 16) if shown < 8 * limit else (0, 0)


class CellOutputs:
    def __init__(self, text_room: int = 0, display_room: int = 0) -> None:
        self.text_room = text_room
        self.display_room = display_room
        self._outputs: list[dict[str, Any]] = []
        self._by_id: dict[str, dict[str, Any]] = {}
        self._rooms = text_room, display_room
        self._tracebacks = 0
        self._clear_next = False
        self._cut = False

    @property
    def size(self) -> int:
        return sum(self._rooms) - self.text_room - self.display_room

    def add(self, event: protocol.Output) -> None:
        if isinstance(event, protocol.Clear):
            self._clear_next = True
            if not event.wait:
                self._clear()
            return
        if self._clear_next:
            self._clear()
        if isinstance(event, protocol.Traceback):
            self._add_traceback(event)
        elif isinstance(event, protocol.Cut) or len(self._outputs) >= _MAX_OUTPUTS:
            self._cut = True
        elif isinstance(event, protocol.Text):
            self._add_text(event)
        else:
            self._add_display(event)

    def finish(self) -> list[dict[str, Any]]:
        outputs = [
            {**output, "text": "".join(output["text"])} if "text" in output else output
            for output in self._outputs
        ]
        if self._cut:
            # On stdout, because nbgrader fails a test that writes to stderr.
            outputs.append({"output_type": "stream", "name": "stdout", "text": _CUT})
        return outputs

    def _clear(self) -> None:
        self._outputs.clear()
        self._by_id.clear()
        self.text_room, self.display_room = self._rooms
        self._clear_next = self._cut = False
        self._tracebacks = 0

    def _add_text(self, event: protocol.Text) -> None:
        encoded = event.text.encode()
        kept = encoded[: self.text_room]
        self.text_room -= len(kept)
        self._cut |= len(kept) < len(encoded)
        if not kept:
            return
        if not self._outputs or self._outputs[-1].get("name") != event.name:
            self._outputs.append({"output_type": "stream", "name": event.name, "text": []})
        self._outputs[-1]["text"].append(kept.decode(errors="ignore"))

    def _add_display(self, event: protocol.Display) -> None:
        data = {
            mime: content
            for mime, content in event.data.items()
            if isinstance(content, str) or _JSON_TYPE.fullmatch(mime)
        }
        bundle = {"data": data, "metadata": event.metadata}
        if protocol.is_shallow(bundle) and FIGURE_TYPE in data:
            # A picture matters more than its description, without which a person marks it.
            fits = _size(bundle) <= self.display_room - self._rooms[1] // 2
            data[FIGURE_TYPE] = data[FIGURE_TYPE] if fits else {}
        if not protocol.is_shallow(bundle) or (size := _size(bundle)) > self.display_room:
            self._cut = True
            return
        self.display_room -= size
        if event.update:
            self._by_id.get(event.display_id or "", {}).update(bundle)
            return
        output: dict[str, Any] = {"output_type": "display_data", **bundle}
        if event.result_of is not None:
            output.update(output_type="execute_result", execution_count=event.result_of)
        if event.display_id:
            self._by_id[event.display_id] = output
        self._outputs.append(output)

    def _add_traceback(self, event: protocol.Traceback) -> None:
        # Shown even after a flood of output: it is what the student most needs to see.
        self._tracebacks += 1
        if self._tracebacks <= _MAX_TRACEBACKS and any(self._rooms):
            self.display_room = max(0, self.display_room - _size(event))
            self._outputs.append(
                {
                    "output_type": "error",
                    "ename": event.ename,
                    "evalue": event.evalue,
                    "traceback": event.lines,
                }
            )


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
