"""Answers a supervisor's requests: start, run this cell, take that answer."""

import errno
import importlib
import math
import numbers
import os
import random
import signal
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import numpy as np

from fitmark import answers
from fitmark.runner import libraries, protocol
from fitmark.runner.child import failures, harmless, plots, rehearsal
from fitmark.runner.child.channel import Channel, Stream, to_json
from fitmark.runner.child.job_files import JobFiles
from fitmark.runner.child.shell import Shell
from fitmark.runner.job import Failure, Limits
from fitmark.runner.launch import home_variables

_UNDEFINED = object()


class Kernel:
    def __init__(self) -> None:
        self._channel = Channel()
        self._files = JobFiles(self._channel.note)
        self._preloaded: set[str] = set()
        self._tables = answers.TableWatch()
        answers.note_fits()
        self._requests = msgspec.json.Decoder(protocol.Request)
        stderr = sys.stderr
        sys.stdout = Stream(self._channel, "stdout")
        sys.stderr = Stream(self._channel, "stderr")
        self._streams = {"__stdout__": sys.stdout, "__stderr__": sys.stderr}
        try:
            self._shell = Shell.create(self._channel)
            plots.install()
            harmless.install(self._shell, self._files, self._channel.note)
        except BaseException:
            sys.stderr = stderr
            raise

    def preload(self, names: list[str]) -> bool:
        """Whether anything new was imported."""
        new = [name for name in names if name not in self._preloaded]
        for name in new:
            self._preloaded.add(name)
            with suppress(Exception):  # The cell that imports it will say what is wrong.
                for module in libraries.ON_DEMAND[name]:
                    importlib.import_module(module)
                if name == "requests":
                    self._files.install_for_requests()
        return bool(new)

    def rehearse(self) -> None:
        """For the template alone."""
        from fitmark.runner.child import parallel, precompiled

        parallel.install()
        self.preload(["statsmodels"])
        self._channel.make_room(0, 0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for cell in rehearsal.CELLS:
                self._shell.run_step(cell, test=False)
            for model in self._shell.user_ns.get(rehearsal.MODELS, ()):
                answers.capture(model)
        precompiled.install()
        self._channel.flush()
        self._shell.reset()
        self._shell.push(dict.fromkeys(["_", "__", "___"], ""), interactive=False)

    def serve(self, folder: Path, requests: int, events: int) -> NoReturn:
        self._channel.connect(events)
        spares = {fd: os.dup(fd) for fd in (0, 1, 2)}
        pipe = os.fstat(requests)
        with os.fdopen(requests, "rb") as lines:
            for line in lines:
                done = self._answer(self._requests.decode(line), folder)
                if self._channel.forked:  # A copy made by os.fork() has reached the cell's end.
                    break
                # Damage must show now, or the next cell would be blamed for it.
                for fd, spare in spares.items():
                    os.dup2(spare, fd)
                if not os.path.samestat(pipe, os.fstat(requests)):
                    os._exit(1)
                self._channel.send(done)
                del line
        os._exit(0)

    def _answer(self, request: protocol.Request, folder: Path) -> protocol.Done:
        if isinstance(request, protocol.RunCell):
            return self._run(request)
        if isinstance(request, protocol.Take):
            return self._take(request)
        self.preload(request.libraries)
        self._move_into(folder, request.files, request.links)
        _seed(request.seed)
        _set_limits(request.limits)
        return protocol.Done(request.serial)

    def _move_into(self, folder: Path, files: list[str], links: list[str]) -> None:
        os.chdir(folder / "work")
        os.environ.update(home_variables(folder / "home"))
        tempfile.tempdir = str(folder / "home")
        sys.path[:0] = ["", str(folder / "work")]
        vars(sys).update(self._streams)
        sys.dont_write_bytecode = True
        self._shell.home_dir = str(folder / "home")
        self._files.begin(folder / "work", files, links)
        self._files.install()

    def _run(self, request: protocol.RunCell) -> protocol.Done:
        shell = self._shell
        self._channel.make_room(request.text_room, request.display_room)
        result = shell.run_step(request.source, test=request.test, hidden=request.hidden)
        if sys.platform != "win32":
            signal.alarm(0)  # It would go off in some other cell.
        done = protocol.Done(request.serial)
        if len(shell.stored) <= protocol.MAX_STORED:
            done.stored = [name for name in shell.stored if len(name) < 100]
            held = ((name, shell.user_ns.get(name)) for name in done.stored)
            done.numbers = {name: float(x) for name, x in held if _is_plain_number(x)}
        stops = result.error_before_exec, result.error_in_exec, *shell.shown_errors
        error = next((stop for stop in stops if stop is not None), None)
        if error is None:
            done.value = _test_value(result.result) if request.test else None
            return done
        done.no_space = failures.has_errno(error, errno.ENOSPC, errno.EDQUOT)
        done.failure = failures.failure_of(error, shell.cell_name)
        if missing := next(filter(None, map(failures.missing_module, shell.shown_errors)), None):
            done.failure = msgspec.structs.replace(done.failure, missing_module=missing)
        return done

    def _take(self, request: protocol.Take) -> protocol.Done:
        module, _, name = request.name.rpartition(":")
        self._channel.make_room(0, 0)
        try:
            if request.name == answers.TABLES:
                value: object = self._tables.capture(self._shell.user_ns)
            elif module:
                value = getattr(sys.modules.get(module), name, _UNDEFINED)
            else:
                value = self._shell.user_ns.get(name, _UNDEFINED)
            if value is _UNDEFINED:
                return protocol.Done(request.serial)
            answer = to_json(value if request.name == answers.TABLES else answers.capture(value))
            if len(answer) <= protocol.MAX_ANSWER_BYTES:
                return protocol.Done(request.serial, answer=msgspec.Raw(answer))
        except BaseException:
            pass
        return protocol.Done(request.serial, Failure("exception", "It could not be captured."))


def _is_plain_number(value: Any) -> bool:
    """By its exact type, so that no code of the student's is run."""
    return type(value) in (int, float, np.int64, np.float64) and -1e300 < value < 1e300


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    # Where an unseeded default_rng() or RandomState() gets its entropy.
    vars(np.random.bit_generator)["randbits"] = random.Random(f"entropy {seed}").getrandbits


def _set_limits(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    import resource

    wanted = {
        resource.RLIMIT_FSIZE: limits.disk_mb << 20,
        resource.RLIMIT_NOFILE: 512,
        # At 1, Linux writes no core file and does not call a crash reporter either.
        resource.RLIMIT_CORE: 1,
        # Far past the supervisor's limits: for a process that has lost every overseer at once.
        resource.RLIMIT_CPU: int(4 * (limits.notebook_seconds + limits.cell_seconds)) + 60,
    }
    if sys.platform == "linux":
        mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        wanted[resource.RLIMIT_AS] = mapped + (limits.memory_mb << 20)
    for kind, value in wanted.items():
        hard = resource.getrlimit(kind)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (value, value))


def _test_value(value: object) -> bool | float | None:
    if unittest := sys.modules.get("unittest"):
        value = getattr(value, "result", None) if isinstance(value, unittest.main) else value
        if isinstance(value, unittest.TestResult):
            return value.wasSuccessful()
    if type(value).__name__ in ("TestResults", "ExitCode"):  # Of doctest and pytest.
        return not getattr(value, "failed", value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, numbers.Real):
        return None
    # JSON has no NaN, and None would read as a test that passed.
    with suppress(Exception):
        if math.isfinite(number := float(value)):
            return number
    return False
