"""One life of a child: from a clean scratch folder until it finishes or has to be stopped."""

import codecs
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil

from fitmark.runner import libraries, protocol
from fitmark.runner.faults import MachineFault
from fitmark.runner.job import Failure, Job, Limits, Step
from fitmark.runner.meter import Meter, out_of_disk, out_of_memory
from fitmark.runner.outputs import CellOutputs
from fitmark.runner.process import Child, Pipe, Stopped
from fitmark.runner.scratch import Scratch, is_full, remove

GARBLED = Failure("crash", "This cell was stopped because it wrote to a file that it did not open.")
_START_SECONDS = 120
_MAX_NOTES = 20


@dataclass(frozen=True)
class Workplace:
    folder: Path
    start_child: Callable[[Path, Job], Child]
    check_open: Callable[[], None]
    """Raises Closed when the grader no longer wants the result."""


class Session:
    def __init__(self, job: Job, place: Workplace, notes: list[str]) -> None:
        self._limits = job.limits
        self._place = place
        self._notes = notes
        self._serials = itertools.count()
        self._reader = protocol.EventReader()
        decoder = codecs.getincrementaldecoder("utf-8")
        self._decoders = {"stdout": decoder("replace"), "stderr": decoder("replace")}
        self._scratch = Scratch(place.folder, job.files, job.links)
        self._child: Child | None = None
        try:
            self._start(job)
        except BaseException:
            self.close()
            raise

    def _start(self, job: Job) -> None:
        self._child = self._place.start_child(self._scratch.path, job)
        self._meter = Meter(self._child, self._scratch, Limits())  # Starting is not the job's cost.
        wanted = libraries.wanted_by(job)
        start = protocol.Start(0, job.seed, job.limits, list(job.files), list(job.links), wanted)
        outputs = CellOutputs(text_room=1 << 16)
        try:
            self._ask(start, _START_SECONDS, outputs)
        except Stopped as stopped:
            said = "".join(output.get("text", "") for output in outputs.finish()).strip()
            cause = said.rpartition("\n")[2] or stopped.failure.message
            raise MachineFault(f"Python did not start ({cause})") from None
        self._meter = Meter(self._child, self._scratch, job.limits)

    @property
    def seconds(self) -> float:
        """What the latest request cost."""
        return self._meter.seconds

    def run(self, step: Step, allowance: float, outputs: CellOutputs) -> protocol.Done:
        request = protocol.RunCell(
            0, step.source, step.test, outputs.text_room, outputs.display_room, step.hidden
        )
        done = self._ask(request, allowance, outputs)
        self._meter.settle()
        if done.failure is None:
            return done
        if done.no_space or is_full(self._place.folder):
            raise MachineFault(f"the disk that holds {self._place.folder.parents[1]} is full")
        # The memory or disk that the cell took would stay taken, so its child has to go.
        if done.failure.kind == "disk":
            raise Stopped(out_of_disk(self._limits))
        if done.failure.kind == "memory":
            if psutil.virtual_memory().available < 64 << 20:
                raise MachineFault("the machine ran out of memory; use fewer --jobs")
            raise Stopped(out_of_memory(self._limits))
        return done

    def take(self, name: str, allowance: float) -> protocol.Done:
        return self._ask(protocol.Take(0, name), allowance, CellOutputs())

    def close(self) -> None:
        if self._child:
            self._child.kill()
        remove(self._scratch.path)

    def _ask(
        self, request: protocol.Request, allowance: float, outputs: CellOutputs
    ) -> protocol.Done:
        assert self._child
        request.serial = next(self._serials)
        self._meter.restart(allowance)
        self._child.send(msgspec.json.encode(request) + b"\n")
        replies: list[protocol.Done] = []
        try:
            while not replies:
                self._place.check_open()
                if not self._meter.until_tick():
                    self._meter.tick()
                replies = self._sort(self._child.receive(self._meter.until_tick()), outputs)
            if isinstance(request, protocol.RunCell):
                # What a subprocess wrote may be a moment behind.
                replies += self._sort(self._child.receive(0), outputs)
        except protocol.Garbled:
            raise Stopped(GARBLED) from None
        if [reply.serial for reply in replies] != [request.serial]:
            raise Stopped(GARBLED)
        return replies[0]

    def _sort(self, arrived: list[tuple[Pipe, bytes]], outputs: CellOutputs) -> list[protocol.Done]:
        replies = []
        for pipe, data in arrived:
            if pipe != "events":
                outputs.add(protocol.Text(pipe, self._decoders[pipe].decode(data)))
                continue
            for event in self._reader.feed(data):
                if isinstance(event, protocol.Done):
                    replies.append(event)
                elif not isinstance(event, protocol.RunNote):
                    outputs.add(event)
                elif event.text not in self._notes and len(self._notes) < _MAX_NOTES:
                    self._notes.append(event.text)
        return replies
