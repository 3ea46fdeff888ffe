"""The `fitmark` command, as an instructor meets it."""

import json
import re
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from click.testing import CliRunner

from fitmark.cli import main
from fitmark.course.running import Runner
from tests.course.builder import NAME, REPO, RIGHT, edit_source, filled, hand_in, mark_by_hand


@pytest.fixture
def fitmark(course, runner, monkeypatch):
    monkeypatch.chdir(course.root)
    monkeypatch.setattr(Runner, "__enter__", lambda _: runner)

    def fitmark(*words, expect=0):
        done = CliRunner().invoke(main, words, catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done

    return fitmark


def test_help_imports_nothing_heavy():
    code = "import sys, fitmark.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "scipy", "nbgrader", "IPython", "sqlalchemy"} & set(loaded)


def test_status_leads_through_the_week(course, fitmark):
    assert "fitmark import quiz" in fitmark("status").output
    edit_source(course, "Passing a test", "Passing")
    assert "fitmark release quiz" in fitmark("status").output
    assert "verifies: 6 questions" in fitmark("release", "qu").output
    assert "fitmark import" in fitmark("grade", NAME, expect=1).output
    hand_in(course, "ann")
    assert "fitmark grade quiz" in fitmark("status").output
    assert "9 / 12" in fitmark("grade", NAME).output
    assert "fitmark mark quiz" in fitmark("status").output
    mark_by_hand(course, "ann", "words", 3)
    assert re.search(
        r"formgrader +ann +quiz/words +3 out of 3", fitmark("results", NAME, "--history").output
    )
    assert "fitmark feedback quiz" in fitmark("status").output
    fitmark("feedback", NAME)
    assert "fitmark export quiz" in fitmark("status").output
    assert "reports/quiz.html" in fitmark("report", NAME).output
    fitmark("export", NAME, "--to", "csv", "--out", "marks.csv")
    assert "12" in (course.root / "marks.csv").read_text()


def test_work_that_is_reassigned_takes_its_mark_along(course, fitmark):
    (course.root / "roster.csv").write_text("Username,Name\ns1,Student One\ns2,Student One\n")
    with zipfile.ZipFile(course.root / "work.zip", "w") as archive:
        name = "40117-7 - Student One - Mar 6, 2027 914 PM/quiz.ipynb"
        archive.writestr(name, json.dumps(filled(course, RIGHT)))
    for owner in ("s2", "s1"):
        fitmark("import", NAME, "work.zip", "--roster", "roster.csv", "--assign", f"40117={owner}")
        fitmark("grade", NAME)
    results = json.loads(fitmark("results", NAME, "--json").stdout)
    assert [(each["status"], each["score"]) for each in results] == [
        ("graded", 9),
        ("missing", None),
    ]


def test_json_has_the_documented_shape(course, fitmark):
    hand_in(course, "s001", RIGHT | {"p-answer": "p = odds"})
    fitmark("grade", NAME)
    (result,) = json.loads(fitmark("results", NAME, "--json").stdout)
    expected = {"student": "s001", "status": "graded", "score": 7, "max_score": 12, "notes": []}
    assert expected.items() <= result.items()
    expected = {"id": "p", "outcome": "mistake", "mistake": "odds-for-probability", "score": 0}
    assert expected.items() <= result["questions"][3].items()
    (found,) = json.loads(fitmark("verify", "--json").stdout)
    assert {"assignment": NAME, "ok": True, "questions": 6, "variants": 1}.items() <= found.items()


def test_exit_status_says_who_must_act(course, fitmark, tmp_path, monkeypatch):
    assert "This course has: quiz" in fitmark("grade", "nope", expect=2).output
    assert "already holds files" in fitmark("init", ".", expect=2).output
    (hand_in(course, "\x1b[2Jann") / "quiz.ipynb").write_text("")
    assert "\x1b" not in fitmark("grade", NAME, expect=1).output
    (course.root / "fitmark.toml").write_text("trem = 1")
    assert "trem" in fitmark("verify", expect=1).output
    monkeypatch.chdir(tmp_path)
    assert "fitmark init" in fitmark("status", expect=2).output


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(tmp_path, origin):
    if origin == "git" and not (REPO / ".git").exists():
        pytest.skip("this is not a git checkout")
    source = f"git+{REPO.as_uri()}" if origin == "git" else str(REPO)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert "fitmark/shipped/source/09-exam/09-exam.ipynb" in zipfile.ZipFile(wheel).namelist()

    # A new environment that borrows this one's libraries, but not its editable fitmark.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python = tmp_path / "env" / "bin" / "python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", wheel], check=True)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def fitmark(*words):
        done = subprocess.run(
            [python.with_name("fitmark"), *words], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    fitmark("init", "course")
    assert len(list((tmp_path / "course").glob("source/*/*.ipynb"))) == 9
    if origin == "wheel":
        said = fitmark("demo", "demo")
        assert "s024" in said
        assert "right for variant" in said
        pages = [line.split()[-1] for line in said.splitlines() if line.startswith("Open ")]
        assert [(tmp_path / page).is_file() for page in pages] == [True, True]
