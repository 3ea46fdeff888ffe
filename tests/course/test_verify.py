"""What `verify` proves, and what `release` lets out."""

import json

import pytest

from fitmark.assignments.folder import Course
from fitmark.course.preparing.release import release
from fitmark.errors import FitmarkError
from tests.course.builder import (
    MODEL_ANSWER,
    NAME,
    SCHEME,
    answer,
    edit_source,
    graded,
    keyed,
    make_course,
    quiz,
    save_source,
    text,
)


def problems(course, runner):
    return "\n".join(release(course, NAME, runner).problems)


def test_a_sound_assignment_verifies_and_its_release_is_clean(course, runner):
    found = release(course, NAME, runner)
    assert (found.ok, found.questions, found.keyed, found.plain_tests) == (True, 6, 4, ["double"])
    assert found.mistakes >= 8
    files = sorted(path.name for path in course.release(NAME).rglob("*") if path.is_file())
    assert files == ["coursetools.py", "quiz.ipynb", "requirements.txt", "study.csv"]
    notebook = (course.release(NAME) / "quiz.ipynb").read_text()
    assert not any(word in notebook for word in ("fitmark", "8642", SCHEME, MODEL_ANSWER, "exp("))


def test_a_wrong_solution_stops_the_release_and_keeps_the_old_one(course, runner):
    before = (course.release(NAME) / "quiz.ipynb").read_text()
    edit_source(course, "p = odds / (1 + odds)", "p = odds")
    edit_source(course, "Passing a test", "Another title")
    assert "p: The solution does not earn full marks" in problems(course, runner)
    assert (course.release(NAME) / "quiz.ipynb").read_text() == before


def test_a_mistake_like_rounding_stops_the_release_unless_dropped(course, runner):
    rare = keyed("rare", 1, "rare = 1e-5 / (1 + 1e-5)", "key.probability(odds=1e-5)")
    save_source(course.root, quiz() + rare)
    assert "odds-for-probability" in problems(course, runner)
    edit_source(course, "odds=1e-5)", "odds=1e-5), drop=['odds-for-probability']")
    assert problems(course, runner) == ""


def test_separation_stops_the_release(course, runner):
    rows = "".join(f"{hours},{int(hours > 5)}\n" for hours in range(12))
    (course.source(NAME) / "data" / "study.csv").write_text("hours,passed\n" + rows)
    assert "separat" in problems(course, runner).lower()


def test_a_key_that_a_blank_passes_stops_the_release(course, runner):
    edit_source(course, "import numpy as np", "import numpy as np; half = 0.5")
    cells = json.loads((course.source(NAME) / "quiz.ipynb").read_text())
    cells["cells"] += keyed("half", 1, "half = 1 / 2", "key.quantity(lambda: 0.5)")
    (course.source(NAME) / "quiz.ipynb").write_text(json.dumps(cells))
    assert "half: A blank notebook earns marks" in problems(course, runner)


@pytest.mark.parametrize("name", ["quiz.ipynb.bak", "export.py", "notes/scheme.txt"])
def test_a_side_file_with_secrets_stops_the_release(course, runner, name):
    content = {
        "quiz.ipynb.bak": (course.source(NAME) / "quiz.ipynb").read_text(),
        "export.py": "from fitmark import key\n",
        "notes/scheme.txt": SCHEME.replace(" and ", "\nand "),
    }
    path = course.source(NAME) / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(content[name])
    (course.root / "fitmark.toml").write_text(f"[assignments.quiz]\nfiles = [{name!r}]")
    assert f"{name} would" in problems(Course.open(course.root), runner)


def test_a_misspelt_marker_stops_the_release(course, runner):
    edit_source(course, "BEGIN HIDDEN TESTS", "Begin hidden tests")
    assert "Check the spelling" in problems(course, runner)


def test_what_editors_copy_into_metadata_is_not_released(course, runner):
    cells = quiz()
    for cell in cells:
        cell.metadata["deepnote_source"] = cell.source
    cells[-1]["attachments"] = {"worked.png": {"image/png": "c2VjcmV0"}}
    save_source(course.root, cells)
    assert problems(course, runner) == ""
    notebook = (course.release(NAME) / "quiz.ipynb").read_text()
    assert "deepnote" not in notebook
    assert "c2VjcmV0" not in notebook


@pytest.mark.filterwarnings("ignore:Non-unique cell id")
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([answer("a", "x = 1"), graded("a", 1, "", "assert x")], "Duplicate"),
        ([text("a", "### BEGIN SOLUTION\nx")], "no end solution"),
    ],
)
def test_a_faulty_source_notebook_is_explained(tmp_path, runner, cells, cause):
    course = make_course(tmp_path / "course", cells)
    with pytest.raises(FitmarkError, match=f"quiz.ipynb.*{cause}"):
        release(course, NAME, runner)


def test_verifying_again_runs_nothing(varied, runner, monkeypatch):
    release(varied, NAME, runner)
    monkeypatch.setattr(runner, "submit", None)
    found = release(varied, NAME, runner)
    assert (found.ok, len(found.draws)) == (True, 12)
