"""Containers, on a real Podman. Building the image fetches the libraries from the package index."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from fitmark.runner import Unconfined, container, image, local, packages
from fitmark.runner.engine import find_engine
from fitmark.runner.faults import NoContainer
from fitmark.runner.job import Step
from fitmark.runner.machine import Machine
from fitmark.runner.place import Folders

from .helpers import eventually, job, kinds, linux_only, printed, python, run
from .podman import BASE, CONFIG, STORAGE, import_base, podman

pytestmark = linux_only

STEPS = (
    Step("import numpy as np, pandas as pd\nx = np.random.default_rng().random()", ("x",)),
    Step("rows = len(pd.read_csv('C:/me/loans.csv')) + len(pd.read_csv('big/big.csv'))", ("rows",)),
    Step(
        "import statsmodels.formula.api as smf\n"
        "fit = smf.logit('y ~ x', {'y': [0, 1, 0, 1], 'x': [1, 2, 3, 4]}).fit()",
        ("fit",),
    ),
    Step("import tomlkit; x = 0\nwhile True: pass", ("x",)),
    "open('big/big.csv', 'a')",
    Step("rows == 5", test=True),
)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    if not shutil.which("podman"):
        pytest.skip("podman is not on PATH; install it and runc to test containers")
    folder = tmp_path_factory.mktemp("podman")
    (folder / "containers.conf").write_text(CONFIG)
    # Podman refuses a long path for its running state.
    short = subprocess.check_output(["mktemp", "-d"], text=True).strip()
    (folder / "storage.conf").write_text(STORAGE.format(short))
    # A few of this Python's packages, and one that does not exist for Linux.
    few = ("python", *packages.SCIENTIFIC, *packages.TOOLS, "tomlkit")
    versions = {name: packages.own_versions()[name] for name in few} | {"pywin32": "311"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(folder / "containers.conf"))
        patch.setenv("CONTAINERS_STORAGE_CONF", str(folder / "storage.conf"))
        patch.setenv("FITMARK_BASE_IMAGE", BASE)
        patch.setenv("FITMARK_CONTAINER", "podman")
        patch.setattr(packages, "own_versions", lambda: versions)
        import_base(folder)
        yield find_engine()
        podman("rmi", "--all", "--force")
    shutil.rmtree(short, ignore_errors=True)


def running():
    return podman("ps", "--all", "--quiet").split()


def assert_the_same_run(place, runner, shared):
    options = {"cell_seconds": 3, "links": {"big": str(shared)}}
    there, here = (run(each, *STEPS, **options) for each in (place, runner))
    assert kinds(there) == [None, None, None, "time", "exception", None]
    assert there.steps[-1].value is True
    assert there == here


def test_one_warm_container_serves_a_system_that_cannot_confine(
    engine, runner, shared, course, monkeypatch
):
    monkeypatch.setattr(local, "why_never_confined", lambda: "this is a test")
    monkeypatch.delenv("FITMARK_CONTAINER")
    monkeypatch.setattr("fitmark.runner.engine.ENGINES", ("podman",))
    with closing(Machine(Folders((course,), (shared,)), jobs=2)) as machine:
        place = machine.place()
        assert place.is_warm
        (name,) = running()
        assert_the_same_run(place, runner, shared)
        futures = [place.submit(job(Step(f"n = {n}", ("n",)))) for n in range(6)]
        assert [future.result().steps[0].answers["n"] for future in futures] == list(range(6))
        assert running() == [name]
        (described,) = json.loads(podman("inspect", name))
        assert (described["Mounts"], described["HostConfig"]["NetworkMode"]) == ([], "none")

        podman("kill", name)
        assert run(place, Step("x = 1", ("x",))).steps[0].answers == {"x": 1}
    eventually(lambda: not running(), 30)


LOOK_AROUND = """
import glob, os, socket
print(sorted(os.listdir("/fitmark/code/fitmark")), [name for _, name in socket.if_nameindex()])
print(os.getuid(), glob.glob("/fitmark/scratch/left"), glob.glob("/fitmark/site-packages/fitmark*"))
open("/fitmark/scratch/left", "w").close()
"""


def test_without_landlock_inside_each_job_has_its_own(
    engine, runner, shared, course, monkeypatch, tmp_path
):
    absent = {"names": ["landlock_create_ruleset"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38}
    profile = tmp_path / "seccomp.json"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [absent]}))
    options = f"{container._OPTIONS} --security-opt seccomp={profile}"
    monkeypatch.setattr(container, "_OPTIONS", options)
    with closing(Machine(Folders((course,), (shared,)), jobs=1)) as machine:
        place = machine.place()
        assert not place.is_warm
        assert_the_same_run(place, runner, shared)
        forbidden = (
            f"open('{shared}/way-in/answers.txt')",
            "open('/proc/1/fd/1', 'w')",
            "open(f'/proc/{os.getppid()}/mem', 'rb')",
        )
        for _ in range(2):
            looked, *refused = run(place, LOOK_AROUND, *forbidden).steps
            ours = "'__init__.py', 'answers', 'digests.py', 'errors.py', 'own_code.py', 'runner'"
            assert printed(looked) == f"[{ours}] ['lo']\n65534 [] []\n"
            errors = [step.failure.exception for step in refused]
            assert errors == ["FileNotFoundError", "PermissionError", "PermissionError"]
    eventually(lambda: not running(), 30)


GRADER = """
import sys, time
from fitmark.runner import container, engine, place
container.image_for = lambda *_: sys.argv[1]
kept = container.ContainerRunner(engine.find_engine(), None, place.Folders(), jobs=1)
print(flush=True)
time.sleep(120)
"""


def test_a_container_does_not_outlive_the_grader(engine, shared):
    with python(GRADER, image.image_for(engine, None, (shared,)), stdout=-1) as grader:
        grader.stdout.readline()
        assert len(running()) == 1
        grader.kill()
    eventually(lambda: not running(), 30)


@pytest.mark.parametrize(
    ("script", "cure"),
    [
        (None, "Install Docker or Podman"),
        ("echo 'Cannot connect' >&2; exit 1", r"Start Docker Desktop.*Cannot connect"),
        ("""echo '{"ServerErrors": ["no daemon"]}'""", r"Start Docker Desktop.*no daemon"),
        ("""echo '{"OSType": "windows"}'""", "Switch Docker to Linux containers"),
    ],
)
def test_a_refusal_names_its_cure(script, cure, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "why_never_confined", lambda: "this is a test")
    monkeypatch.delenv("FITMARK_CONTAINER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "docker").write_text(f"#!/bin/sh\n{script}")
        (tmp_path / "docker").chmod(0o755)
    with pytest.raises(NoContainer, match=cure):
        find_engine()
    with pytest.raises(Unconfined, match=f"this is a test. {cure}.*trust_submissions"):
        Machine(Folders()).place()
