"""The record of what each student was handed."""

import json
import shutil

import pandas as pd
import pytest

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import table_given
from fitmark.assignments.lock import locked
from fitmark.course.preparing.release import release
from fitmark.errors import FitmarkError
from fitmark.stamps import as_letters, stamp_in, without_stamp
from tests.course.builder import NAME, RIGHT, edit_source, filled, hand_in


def released(course, runner, name=NAME, **options):
    found = release(Course.open(course.root), name, runner, **options)
    assert found.ok, found.problems
    return found


def notebook_of(course, name=NAME):
    return (course.release(name) / "quiz.ipynb").read_text()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def drop_a_row(course):
    path = course.source(NAME) / "data" / "study.csv"
    header, _, *rows = path.read_text().splitlines(True)
    path.write_text("".join([header, *rows]))


def rows_given(course, notebook):
    handed = load_assignment(course, NAME).handed(notebook)
    return [len(table_given(each, "study")) for each in handed]


def as_before_records(course):
    """Leaves the course as stock nbgrader or fitmark 0.1 would have."""
    shutil.rmtree(course.state / "releases")
    (course.source(NAME) / "fitmark-id.json").unlink()
    content = filled(course, {})
    del content["metadata"]["release"]
    for cell in content["cells"]:
        cell["source"] = without_stamp(cell["source"])
    (course.release(NAME) / "quiz.ipynb").write_text(json.dumps(content))


def test_releasing_again_unchanged_changes_nothing_even_in_a_moved_course(varied, runner):
    before = contents(varied.release(NAME)), contents(varied.state / "releases")
    moved = Course.open(varied.root.rename(varied.root.with_name("moved")))
    released(moved, runner)
    assert (contents(moved.release(NAME)), contents(moved.state / "releases")) == before


def test_the_stamp_outlives_an_editor_and_any_one_cell(course):
    stamp = stamp_in(notebook_of(course))
    assert (stamp.course, stamp.assignment) == ("regression", NAME)
    texts = [cell["source"] for cell in filled(course, {})["cells"]]
    for gone in range(len(texts)):
        assert stamp_in(json.dumps(texts[:gone] + texts[gone + 1 :])) == stamp
    written = load_assignment(course, NAME).notebooks[0].cells
    assert [without_stamp(text) for text in texts] == [cell["source"] for cell in written]


@pytest.mark.parametrize("recorded", [True, False])
def test_each_notebook_leads_to_the_data_that_it_came_with(course, runner, recorded):
    if not recorded:
        as_before_records(course)
    first = notebook_of(course)
    drop_a_row(course)
    assert rows_given(course, first) == [400]
    released(course, runner)
    assert (rows_given(course, first), rows_given(course, notebook_of(course))) == ([400], [399])
    assert rows_given(course, "a notebook of the student's own") == [399, 400]

    sha = load_assignment(course, NAME).releases[-1].data["data/study.csv"]
    assert rows_given(course, f"{first} Data: file-{as_letters(sha, 8)}") == [399, 400]


def test_a_clone_without_the_records_knows_the_current_release_and_no_other(course, runner):
    first = notebook_of(course)
    drop_a_row(course)
    released(course, runner)
    shutil.rmtree(course.state)
    assert (rows_given(course, first), rows_given(course, notebook_of(course))) == ([], [399])


def test_an_old_release_is_read_as_its_own_coursetools_read_it(course):
    as_before_records(course)
    (course.release(NAME) / "data" / "study.csv").write_text("dose|n\nNone|1\nlow|2\n")
    old = "import pandas as pd\ndef read_table(path):\n    return pd.read_csv(path, sep='|')"
    (course.release(NAME) / "coursetools.py").write_text(old)
    with locked(course):
        shutil.rmtree(course.release(NAME))
    table = table_given(load_assignment(course, NAME).on(None), "study")
    pd.testing.assert_frame_equal(table, pd.DataFrame({"dose": [None, "low"], "n": [1, 2]}))


def test_a_copy_is_another_assignment_and_a_renamed_folder_is_not(varied, runner, capsys):
    stamp = stamp_in(notebook_of(varied))
    hand_in(varied, "ann")
    (varied.root / "fitmark.toml").write_text("[assignments.quiz]\nlimits = { cell_seconds = 7 }")
    shutil.copytree(varied.source(NAME), varied.source("a-copy"))
    varied.source(NAME).rename(varied.source("week1"))
    course = Course.open(varied.root)
    assert not load_assignment(course, "week1").is_other(stamp)
    assert load_assignment(course, "a-copy").is_other(stamp)

    released(course, runner, "a-copy")
    assert "quiz is now week1" in capsys.readouterr().err
    renamed = load_assignment(Course.open(course.root), "week1")
    assert renamed.is_other(stamp_in(notebook_of(course, "a-copy")))
    assert (renamed.former_names, renamed.limits.cell_seconds) == ((NAME,), 7)
    assert [course.students_with_work(n) for n in (NAME, "week1", "a-copy")] == [[], ["ann"], []]
    assert stamp_in(notebook_of(course, "week1")) == stamp


def test_two_assignments_can_swap_names(course, runner):
    shutil.copytree(course.source(NAME), course.source("other"))
    released(course, runner, "other")
    hand_in(course, "ann")
    for old, new in ((NAME, "spare"), ("other", NAME), ("spare", "other")):
        course.source(old).rename(course.source(new))
    with locked(course):
        assert [course.students_with_work(name) for name in (NAME, "other")] == [[], ["ann"]]
    assert stamp_in(notebook_of(course)).assignment == "other"


def test_a_rename_overwrites_nothing(course):
    hand_in(course, "ann")
    course.submitted("ann", "week1").mkdir()
    course.source(NAME).rename(course.source("week1"))
    with pytest.raises(FitmarkError, match="in the way"), locked(course):
        pass
    assert course.students_with_work(NAME) == ["ann"]


def test_the_instructors_own_files_stay_in_the_release(course, runner):
    (course.source(NAME) / "map.png").write_bytes(b"a picture")
    edit_source(course, "The data is simulated.", "![](map.png)")
    assert "map.png" in released(course, runner).released
    (course.release(NAME) / "slides.pdf").write_bytes(b"slides")
    (course.source(NAME) / "map.png").unlink()
    assert "slides.pdf" in " ".join(released(course, runner).remarks)
    assert {path.name for path in course.release(NAME).glob("*.p[dn]*")} == {"slides.pdf"}


def test_a_key_that_needs_what_the_release_lacked_waits(varied, regrade):
    own = {"student-id": "STUDENT_ID = 'ann'", "eta-answer": "eta = fit.params @ [1, my.hours]"}
    hand_in(varied, "ann", RIGHT | own | {"ratio-answer": "ratio = 2", "b0-answer": "b0 = 1"})
    source = varied.source(NAME)
    shutil.copy(source / "data" / "study.csv", source / "data" / "more.csv")
    with (source / "variants.toml").open("a") as file:
        file.write("step = [2, 3]")
    edit_source(varied, "my = my_variant(STUDENT_ID)", "my = my_variant(STUDENT_ID); my.step")
    edit_source(varied, "study = my.data", "more = my.data('more'); study = my.data")
    edit_source(varied, "per=3", "per=my.step")
    edit_source(varied, 'key.coefficient(\\"fit\\", \\"Intercept\\")', "key.count('more')")
    scores = {question.id: question.score for question in regrade(varied).of["ann"].questions}
    assert [scores[name] for name in ("fit", "eta", "ratio", "b0")] == [2, 2, None, None]
