"""One writer at a time in a course."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from fitmark.assignments.folder import Course
from fitmark.assignments.upkeep import catch_up


@contextmanager
def locked(course: Course) -> Iterator[None]:
    course.state.mkdir(exist_ok=True)
    lock = FileLock(course.state / "lock", is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print("Another fitmark command is at work in this course. Waiting for it.", file=sys.stderr)
        lock.acquire()
    outermost = lock.lock_counter == 1
    try:
        if outermost:
            catch_up(course)
        yield
    finally:
        try:
            if outermost:
                course.share_with_group()
        finally:
            lock.release()
