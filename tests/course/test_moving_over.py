"""An instructor's own course and data, from their files to the marks."""

import json
import os
import runpy
import shutil
import stat
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from nbgrader.exchange import ExchangeError, ExchangeFactory, default

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.cli.options import open_course
from fitmark.course import exchange
from fitmark.course.grading.grade import grade
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from fitmark.errors import ModelError
from fitmark.models.formula import columns_of
from fitmark.models.rows import Rows
from tests.course.builder import NAME, answer, graded, hand_in, make_course, read_only, save_source


def test_student_code_reads_a_shared_folder_by_any_path(tmp_path):
    root, big = tmp_path / "course", tmp_path / "course" / "datasets"
    big.mkdir(parents=True)
    (big / "n.csv").write_text("n\n41\n")
    paths = {"linked": "data/n.csv", "full": big / "n.csv", "upwards": "../../datasets/n.csv"}
    tests = [graded(name, 1, f"assert first('{path}') == 41", "") for name, path in paths.items()]
    save_source(root, [answer("f", "first = lambda p: int(open(p).read().split()[1])"), *tests])
    (root / "source" / NAME / "data").symlink_to(big)
    (root / "fitmark.toml").write_text('shared_folders = ["datasets"]')
    course = Course.open(root)
    with Runner(course) as runner:
        found = release(course, NAME, runner)
        assert found.problems + found.remarks == []
        hand_in(course, "ann", {"f": "import pandas\nfirst = lambda p: pandas.read_csv(p).n[0]"})
        (result,) = grade(course, NAME, runner).results
    assert (result.score, result.status, result.notes) == (3, "graded", ())


def test_a_groupshared_courses_reports_and_exports_are_the_groups_too(tmp_path, monkeypatch):
    config = "c.CourseDirectory.groupshared = True"
    monkeypatch.chdir(make_course(tmp_path / "course", [], config=config).root)
    before = os.umask(0o027)
    try:
        open_course()
        Path("grades.csv").touch()
    finally:
        os.umask(before)
    assert stat.S_IMODE(Path("grades.csv").stat().st_mode) == 0o660


def stock_release(course):
    course.directory.assignment_id = NAME
    ExchangeFactory(config=course.config).ReleaseAssignment(coursedir=course.directory).start()


def test_nbgraders_own_release_refuses_while_solutions_are_open(course):
    with tempfile.TemporaryDirectory(dir="/tmp") as open_to_all:
        Path(open_to_all).chmod(0o755)
        copy = Course.open(shutil.copytree(course.root, Path(open_to_all) / "course"))
        with pytest.raises(ExchangeError, match="chmod"):
            stock_release(copy)
        assert not copy.exchange_root.exists()
        copy.root.chmod(0o700)
        stock_release(copy)
    assert (copy.exchange_root / "regression" / "outbound" / NAME / "quiz.ipynb").is_file()


class HubsRelease(default.ExchangeReleaseAssignment):
    def start(self):
        Path(self.coursedir.root, "sent").touch()


def test_a_hubs_own_exchange_is_still_used(course, tmp_path, monkeypatch):
    assert not exchange.has_exchange(course)
    line = f"c.ExchangeFactory.release_assignment = '{__name__}.HubsRelease'"
    (tmp_path / "nbgrader_config.py").write_text(line)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    course = Course.open(course.root)
    assert exchange.has_exchange(course)
    exchange.publish_assignment(course, NAME)
    assert (course.root / "sent").exists()


@pytest.mark.parametrize("odd", [["?"], ["about 1.5", "-"], ["12%"], ["$1,200"]])
def test_numbers_that_are_text_never_become_a_factor_unasked(odd):
    rows = Rows(pd.DataFrame({"x": [*(f"{n}.5" for n in range(12)), *odd]}))
    with pytest.raises(ModelError, match="holds numbers, but is text"):
        columns_of(((), ("x",)), rows, {})
    assert len(columns_of(((), ("C(x)",)), rows, {})) == 12 + len(odd)
    assert len(columns_of(((), ("x",)), Rows(pd.DataFrame({"x": ["1", "2", "3+"]})), {})) == 3


TABLE = pd.DataFrame({"hours": [5.1, None, 0.3], "pain": ["None", "Très", "None"]})
CODED, LABELS = TABLE.assign(pain=[0, 1, 0]), {"pain": {0: "None", 1: "Très"}}
FILES = {
    "r.csv": lambda path: TABLE.set_axis([1, 2, 3]).to_csv(path, na_rep="NA"),
    "excel.csv": lambda path: TABLE.to_csv(
        path, sep=";", decimal=",", index=False, encoding="cp1252"
    ),
    "unicode.csv": lambda path: TABLE.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "comma.csv": lambda path: path.write_bytes("hours,pain\n5.1,None,\n,Très,\n.3,None,".encode()),
    "stata.dta": lambda path: CODED.astype({"hours": np.float32}).to_stata(
        path, write_index=False, value_labels=LABELS, version=118
    ),
    "spss.sav": lambda path: pyreadstat.write_sav(
        CODED.fillna(99), path, variable_value_labels=LABELS, missing_ranges={"hours": [99]}
    ),
}


def test_students_read_the_table_that_the_author_saved(tmp_path, runner):
    reads = "".join(f"\nmy.data('{Path(name).stem}')" for name in FILES)
    setup = read_only("setup", f"from coursetools import my_variant\nmy = my_variant('a'){reads}")
    cells = [setup, answer("a", "a = 1"), graded("t", 1, "assert a == 1", "")]
    course = make_course(tmp_path / "course", cells, "count = 1\n[values]\nk = [1, 2]")
    (course.source(NAME) / "data" / "study.csv").unlink()
    for name, save in FILES.items():
        save(course.source(NAME) / "data" / name)
    found = release(course, NAME, runner)
    assert found.problems + found.remarks == []
    assert len(load_assignment(course, NAME).contents.cleaned) == len(FILES)
    folder = course.release(NAME)
    pool = json.loads((folder / "variants.json").read_text())
    my = runpy.run_path(str(folder / "coursetools.py"))["Variant"](pool, 0, folder)
    for name in FILES:
        pd.testing.assert_frame_equal(my.data(Path(name).stem), TABLE, check_exact=True, obj=name)
