"""Docker or Podman, whose commands are alike."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass

from fitmark.errors import FitmarkError
from fitmark.runner.faults import NoContainer

ENGINES = ("docker", "podman")
CHOICE = "FITMARK_CONTAINER"
"""An engine to use even where it is not needed, or "none"."""

_START = {
    "docker": "Start Docker Desktop or the Docker service",
    "podman": "Run `podman machine start`",
}
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}


@dataclass(frozen=True)
class Engine:
    program: str
    processor: str = ""
    cores: int = 1

    def call(self, *arguments: str, seconds: float | None = 60) -> subprocess.CompletedProcess[str]:
        command = [self.program, *arguments]
        try:
            return subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, 1, "", "it did not answer")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:400].rstrip(".")


def find_engine() -> Engine:
    choice = os.environ.get(CHOICE, "")
    if choice == "none":
        raise NoContainer(f"Unset {CHOICE}")
    if choice and choice not in ENGINES:
        raise FitmarkError(f"{CHOICE} is {choice}. Set it to docker, podman or none.")
    cures = []
    for name in [choice] if choice else ENGINES:
        if not (program := shutil.which(name)):
            continue
        done = Engine(program).call("info", "--format", "{{json .}}")
        said = json.loads(done.stdout) if done.returncode == 0 else {}
        if host := said.get("host"):  # Podman, which may also go by the name of docker.
            return Engine(program, _PROCESSORS.get(host["arch"], host["arch"]), host["cpus"])
        if said.get("OSType") == "linux":
            return Engine(program, said["Architecture"], said["NCPU"])
        if said.get("OSType"):
            cures.append("Switch Docker to Linux containers")
        else:
            why = last_line(done.stderr) or "; ".join(said.get("ServerErrors", ()))
            cures.append(f"{_START[name]} (it said: {why})")
    raise NoContainer(cures[0] if cures else f"Install {choice.title() or 'Docker or Podman'}")
