"""Processes that read, mark and write pages, so that the gradebook's one writer only writes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, Concatenate, ParamSpec, TypeVar

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError

T = TypeVar("T")
P = ParamSpec("P")

SMALLEST_CLASS = 24
"""For fewer submissions than this, starting workers costs more than it saves."""


class Bench:
    """What a task is given: the assignment, and tools that its process makes once."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self._tools: dict[tuple, Any] = {}

    def tool(self, make: Callable[..., T], *options: object) -> T:
        if (make, options) not in self._tools:
            self._tools[make, options] = make(self.course, self.assignment, *options)
        return self._tools[make, options]


class Workers:
    """With a count of 0, tasks are done at once in this process."""

    def __init__(self, course: Course, assignment: Assignment, count: int = 0) -> None:
        self._bench = Bench(course, assignment)
        # A fork has the imports for nothing, but is safe only while there is one thread.
        safe = sys.platform == "linux" and threading.active_count() == 1
        self._workers = [_Worker(self._bench, "fork" if safe else "spawn") for _ in range(count)]
        self.ahead = 4 * count
        """How many tasks to have under way."""

    def submit(
        self, lane: int, task: Callable[Concatenate[Bench, P], T], *args: P.args, **kw: P.kwargs
    ) -> Future[T]:
        """Tasks in one lane go to one worker, in order."""
        if self._workers:
            return self._workers[lane % len(self._workers)].submit((task, args, kw))
        done: Future[T] = Future()
        done.set_result(task(self._bench, *args, **kw))
        return done

    def results(self, futures: Iterable[Future[T]]) -> Iterator[T]:
        """In order. Draws on `futures` only a little ahead, so that memory stays flat."""
        waiting: deque[Future[T]] = deque()
        for future in futures:
            waiting.append(future)
            while waiting and (waiting[0].done() or len(waiting) > self.ahead):
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    def __init__(self, bench: Bench, method: str) -> None:
        context: Any = multiprocessing.get_context(method)
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(bench, theirs), daemon=True)
        self._process.start()
        theirs.close()
        # Apart, so that the next task is on its way while the last is being done.
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def submit(self, task: object) -> Future:
        return self._receiver.submit(self._receive, self._sender.submit(self._pipe.send, task))

    def _receive(self, sent: Future) -> object:
        try:
            sent.result()
            result, error = self._pipe.recv()
        except (EOFError, OSError) as lost:
            raise FitmarkError(
                "One of fitmark's processes was stopped, perhaps for want of memory. "
                "Run the command again; it carries on where it stopped."
            ) from lost
        if error:
            raise error
        return result

    def stop(self) -> None:
        # Every file is written whole or not at all, so there is nothing to wait for.
        self._process.kill()
        self._process.join()
        self._sender.shutdown(cancel_futures=True)
        self._receiver.shutdown(cancel_futures=True)
        self._pipe.close()


def _serve(bench: Bench, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            task, args, options = pipe.recv()
        except (EOFError, OSError):
            return
        answer: tuple[object, Exception | None]
        try:
            answer = task(bench, *args, **options), None
        except Exception as error:
            answer = None, error
        pipe.send(answer)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
