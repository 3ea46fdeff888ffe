"""Lets `multiprocessing` work without /dev/shm, which every student would share."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
import multiprocessing.heap
import multiprocessing.synchronize
import os
import types
from typing import Any

_libc = ctypes.CDLL(None)
_pages: list[mmap.mmap] = []


class _UnnamedSemaphore:
    """Lives in anonymous shared memory, which forked processes inherit."""

    def __new__(cls, kind: int, value: int, most: int, *_: object) -> Any:
        _pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        _libc.sem_init(ctypes.c_void_p(address), 1, value)
        return _multiprocessing.SemLock._rebuild(address, kind, most, None)


def install() -> None:
    stand_in = types.SimpleNamespace(SemLock=_UnnamedSemaphore)
    vars(multiprocessing.synchronize)["_multiprocessing"] = stand_in
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # The other ways of starting a process cannot see functions defined in a notebook anyway.
    contexts = vars(multiprocessing.context)["_concrete_contexts"]
    contexts.update(dict.fromkeys(contexts, contexts["fork"]))
    vars(multiprocessing.context)["_default_context"]._default_context = contexts["fork"]
    # A pool as large as a server would pass the process limit there, and not on a laptop.
    vars(os).update(cpu_count=lambda: 2, process_cpu_count=lambda: 2)
