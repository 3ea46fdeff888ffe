"""What goes out with an assignment, and in what form."""

import json
import os
import runpy
import shutil
import stat
import tempfile
from pathlib import Path

import nbclient
import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell

from fitmark.assignments import exposure
from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import table_given
from fitmark.course.grading.grade import grade
from fitmark.course.preparing.new_course import init_course, init_next_term
from fitmark.course.preparing.practice_folder import write_practice
from fitmark.course.preparing.release import release
from fitmark.errors import FitmarkError
from tests.course.builder import (
    NAME,
    REPO,
    RIGHT,
    answer,
    edit_source,
    filled,
    graded,
    hand_in,
    make_course,
    quiz,
    read_only,
    save_source,
    text,
)


def put(course, *names):
    for name in names:
        (course.source(NAME) / name).parent.mkdir(parents=True, exist_ok=True)
        (course.source(NAME) / name).write_text("a,b\n1,2\n")


def test_files_that_nothing_uses_stop_the_release_until_listed_or_removed(course, runner):
    strays = ["solutions.pdf", "answer_key.csv", "data/grades.csv", "old/study.csv"]
    put(course, *strays, "notes/week 1.pdf", ".git/config")
    save_source(course.root, [new_code_cell("p = odds / (1 + odds)")], "Untitled")
    edit_source(course, "The data is simulated.", "solutions.pdf comes later.")
    edit_source(course, "import numpy as np", "import numpy as np  # not 'answer_key.csv'")
    (problem,) = release(course, NAME, runner).problems
    assert all(name in problem for name in [*strays, "Untitled.ipynb", "notes/week 1.pdf"])

    for name in [*strays, "Untitled.ipynb"]:
        (course.source(NAME) / name).unlink()
    (course.root / "fitmark.toml").write_text('[assignments.quiz]\nfiles = ["notes"]')
    assert "notes/week 1.pdf" in release(Course.open(course.root), NAME, runner).released
    (course.root / "fitmark.toml").unlink()
    found = release(Course.open(course.root), NAME, runner)
    assert "notes/week 1.pdf" in found.released
    assert not (course.release(NAME) / ".git").exists()


@pytest.mark.parametrize(
    ("cell", "name", "fate"),
    [
        (text("a", "![](img/a%20b.png)"), "img/a b.png", "copied"),
        (text("a", '<img src="./a.png">'), "a.png", "copied"),
        (read_only("a", 'open(os.path.join("raw", "a.txt"))'), "raw/a.txt", "copied"),
        (read_only("a", "%run tools/a.py"), "tools/a.py", "copied"),
        (read_only("a", "import os, kit.plots as p"), "kit/plots.py", "copied"),
        (answer("a", "pd.read_csv('a.csv', sep=';')"), "a.csv", "copied"),
        (answer("a", "t.to_csv('out.csv')\npd.read_csv('out.csv')"), "out.csv", "unlisted"),
        (read_only("a", "study['grades']"), "data/grades.csv", "unlisted"),
        (graded("a", 1, "", "assert x == open('want.csv').read()"), "want.csv", "for_tests"),
        (graded("a", 1, "", "key.expect('n', key.count('held'))"), "data/held.csv", "for_keys"),
        (read_only("a", "[my.data(n) for n in ('u', 'v')]"), "data/v.csv", "cleaned"),
    ],
)
def test_a_file_goes_out_if_students_need_it(course, cell, name, fate):
    save_source(course.root, [*quiz(), cell])
    put(course, name)
    assignment = load_assignment(course, NAME)
    assert name in getattr(assignment.contents, fate)
    assert (name in assignment.release_files()) == (fate in ("copied", "cleaned"))


def test_any_path_works_and_stays_closed(tmp_path, runner):
    name = "hw [1] *{x}'é %41?"
    course = make_course(tmp_path / "stats [2027] 100%41 {a}? #é", quiz())
    course.source(NAME).rename(course.source(name))
    assert release(course, name, runner).ok
    content = json.loads((course.release(name) / "quiz.ipynb").read_text())
    peek = "import glob\nprint([open(f).read() for f in glob.glob('*.ipynb')])\n"
    for cell in content["cells"]:
        cell["source"] = RIGHT.get(cell["id"], cell["source"])
    content["cells"][3]["source"] = peek + content["cells"][3]["source"]
    course.submitted("ann", name).mkdir(parents=True)
    (course.submitted("ann", name) / "quiz.ipynb").write_text(json.dumps(content))
    assert [result.score for result in grade(course, name, runner).results] == [9]
    assert "SOLUTION" not in (course.feedback("ann", name) / "quiz.html").read_text()
    assert [path.name for path in tmp_path.iterdir()] == [course.root.name]
    assert (course.root / "gradebook.db").exists()


SAVED = {
    "csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
}


@pytest.mark.parametrize("kind", SAVED)
def test_author_keys_and_students_read_one_table_from_any_file(varied, kind, monkeypatch):
    import coursetools

    table = pd.DataFrame({"hours": [1.5, None, 0.1], "help": ["None", "café", "some, rarely"]})
    (varied.source(NAME) / "data" / "study.csv").unlink()
    SAVED[kind](table, varied.source(NAME) / "data" / f"study.{kind}")
    assignment = load_assignment(varied, NAME)
    assert sorted(assignment.handed_files) == ["coursetools.py", "data/study.csv", "variants.json"]
    for name, content in assignment.handed_files.items():
        (varied.release(NAME) / name).write_bytes(content)
    theirs = runpy.run_path(str(varied.release(NAME) / "coursetools.py"))["Variant"]
    for read in (
        table_given(assignment, "study"),
        coursetools.Variant({}, 0, varied.source(NAME)).data("study"),
        theirs({}, 0, varied.release(NAME)).data("study"),
    ):
        pd.testing.assert_frame_equal(read, table)


def test_a_file_that_the_notebook_reads_in_its_own_way_goes_out_as_it_is(course, runner):
    path = course.source(NAME) / "data" / "study.csv"
    path.write_text(path.read_text().replace(",", ";"))
    edit_source(course, 'study.csv\\")', "study.csv\\\", sep=';')")
    assert release(course, NAME, runner).problems == []
    assert (course.release(NAME) / "data" / "study.csv").read_bytes() == path.read_bytes()


def test_a_shared_folder_is_linked_and_any_other_link_followed(course, tmp_path):
    data = shutil.move(course.source(NAME) / "data", tmp_path / "big")
    (course.source(NAME) / "data").symlink_to(data)
    assert "data/study.csv" in load_assignment(course, NAME).handed_files
    (course.root / "fitmark.toml").write_text('shared_folders = ["../big"]')
    assignment = load_assignment(Course.open(course.root), NAME)
    assert (list(assignment.handed_files), assignment.links) == (["coursetools.py"], {"data": data})
    assert len(table_given(assignment, "study")) == 400


def test_plain_nbgrader_work_is_released_with_remarks_and_no_configuration(tmp_path, runner):
    cells = [
        answer("blank", "a = ..."),
        graded("sum", 1, "assert a == 3", ""),
        answer("asks", "name = input()"),
        graded("again", 1, "%run part1.ipynb\nassert b == 2", ""),
    ]
    root = make_course(tmp_path / "course", cells).root
    shutil.rmtree(root / "source" / NAME / "data")
    save_source(root, [answer("b", "b = 2"), graded("two", 1, "assert b == 2", "")], "part1")
    (root / "nbgrader_config.py").unlink()
    found = release(Course.open(root), NAME, runner)
    assert found.problems == []
    assert [text.split(":")[0] for text in found.remarks] == ["quiz.ipynb, cell 3 (asks)", "sum"]


def test_a_root_that_is_not_there_is_an_error(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.root = 'last-year'")
    with pytest.raises(FitmarkError, match="last-year, which is not there"):
        Course.open(tmp_path)


def test_a_groupshared_course_can_be_changed_by_the_group(course, runner, regrade):
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write("c.CourseDirectory.groupshared = True")
    hand_in(course, "ann")
    regrade(course)
    written = [*course.state.rglob("*"), *course.root.glob("[afg][ure]*/**/*")]
    written += [course.root / "gradebook.db", course.feedback("ann", NAME)]
    assert [path for path in written if not path.stat().st_mode & stat.S_IWGRP] == []


def test_solutions_that_others_can_read_are_not_published(course, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as open_to_all:
        Path(open_to_all).chmod(0o755)
        copy = Course.open(shutil.copytree(course.root, Path(open_to_all) / "my course"))
        package = shutil.copytree(course.root, Path(open_to_all) / "package")
        monkeypatch.setattr(exposure, "shipped_folder", lambda: package)
        with pytest.raises(FitmarkError, match=r"my course' .*package/source$") as refusal:
            exposure.refuse_if_exposed(copy, NAME)
        assert os.system(str(refusal.value).rpartition(": ")[2]) == 0
        exposure.refuse_if_exposed(copy, NAME)


def test_next_term_has_the_sources_and_settings_and_nothing_of_the_class(varied, tmp_path, runner):
    hand_in(varied, "ann")
    (varied.root / "fitmark.toml").write_text(
        'time_zone = "UTC"\n[late]\npercent_per_day = 10\n[assignments.quiz]\ndue = "2027-03-05"\n'
        "weight = 2\n[assignments.quiz.extensions]\nann = 2  # in hospital\n"
    )
    with (varied.root / "nbgrader_config.py").open("a") as file:
        file.write(f"c.CourseDirectory.db_url = 'sqlite:///{varied.root}/gradebook.db'")
    init_next_term(tmp_path / "spring", Course.open(varied.root))
    new = Course.open(tmp_path / "spring")
    own = new.settings.of(NAME)
    assert (new.settings.late.percent_per_day, own.weight, own.due) == (10, 2, None)
    assert "hospital" not in (new.root / "fitmark.toml").read_text()
    assert new.directory.db_url.endswith("spring/gradebook.db")
    assert new.students_with_work(NAME) == []
    before, after = load_assignment(varied, NAME), load_assignment(new, NAME)
    assert (after.pool, after.is_other(before.stamp)) == (None, True)
    assert new.settings.term != before.pool.term

    init_course(tmp_path / "empty", empty=True)
    assert Course.open(tmp_path / "empty").assignments() == []


def test_a_notebook_never_keeps_showing_another_ids_numbers(varied):
    setup = filled(varied, {})["cells"][2]["source"]
    sources = ['STUDENT_ID = ""', setup, 'STUDENT_ID = "anm"', setup, 'my.say("{hours} hours")']
    sources += ['STUDENT_ID = "ann"', "x = 1\ncheck.number('x')", setup, 'my.say("{hours} hours")']
    notebook = nbformat.v4.new_notebook(cells=[*map(new_code_cell, sources)])
    nbclient.execute(notebook, cwd=varied.release(NAME), allow_errors=True)
    shown = [json.dumps(cell.outputs) for cell in notebook.cells]
    assert "Type your student id" in shown[1]
    assert "hours" not in shown[4]
    assert "Run all the cells again" in shown[5]
    assert "STUDENT_ID has changed" in shown[6]
    assert f"Libraries: pandas {pd.__version__}" in shown[7]
    assert "hours" in shown[8]
    (handed,) = load_assignment(varied, NAME).handed(shown[7])
    assert handed.release.files_not_in(shown[7]) == 0


def test_practice_asks_for_no_id_and_speaks_of_no_handing_in(tmp_path):
    init_course(tmp_path)
    course = Course.open(tmp_path)
    names = course.assignments()
    closed = "".join(f'[assignments.{name}]\ncloses = "2020-01-01"\n' for name in names)
    (tmp_path / "fitmark.toml").write_text(f'time_zone = "UTC"\n{closed}')
    for name in names[1], names[-1]:
        shutil.copy(REPO / "source" / name / "variants.json", course.source(name))
        (path,) = write_practice(Course.open(tmp_path), name).glob("*.ipynb")
        cells = nbformat.read(path, 4).cells[1:]
        words = " ".join(cell.source for cell in cells).lower()
        assert not any(each in words for each in ("student id", "student_id", "you hand in"))
        assert "practice_set = 1 " in words
        for cell in cells:
            if "practice.solution" in cell.source:
                compile(cell.source.replace("#", ""), "cell", "exec")
