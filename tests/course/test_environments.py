"""`fitmark environment` with a real pandas 2.2.3 from the package index, and shared folders."""

import pytest
from click.testing import CliRunner

from fitmark.assignments.folder import Course
from fitmark.cli import main
from fitmark.course.grading.grade import grade
from fitmark.course.preparing.release import release
from fitmark.course.running import Runner
from fitmark.errors import FitmarkError
from fitmark.runner import packages
from fitmark.runner.environments import environments
from fitmark.runner.job import Job, Step
from tests.course.builder import NAME, RIGHT, hand_in
from tests.course.test_elsewhere import BY_POSITION, as_run, scores

# pandas 2 changes the table. pandas 3 changes a copy, and raises nothing.
CHAINED = RIGHT | {
    "eta-answer": "new = pd.DataFrame({'const': [1.0], 'hours': [0.0]})\n"
    "new['hours'][0] = 7\n"
    "eta = float(new.iloc[0] @ fit.params)"
}


def fitmark(*words):
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    return done.exit_code, done.output


def test_work_saved_on_older_libraries_is_marked_on_them(course, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_CACHE_DIR", packages.uv("cache", "dir").strip())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache"))
    monkeypatch.chdir(course.root)
    hand_in(course, "position", content=as_run(course, BY_POSITION))
    hand_in(course, "chained", content=as_run(course, CHAINED))
    hand_in(course, "slip", content=as_run(course, CHAINED | {"p-answer": "p = odds"}))
    hand_in(course, "here", content=as_run(course, CHAINED, packages.own_versions()["pandas"]))
    # As PowerShell saves it, and with an IPython that the runner could not use.
    pins = "pandas==2.2.3\r\nstatsmodels==0.14.6\r\nipython==7.34.0\r\n"
    (tmp_path / "our lab.txt").write_text(pins, encoding="utf-16")

    with Runner(course) as runner:

        def marks():
            return {each.student: scores(each) for each in grade(course, NAME, runner).results}

        before = marks()
        assert before["position"] == [2, None, None, None, 1]
        code, said = fitmark("environment", str(tmp_path / "our lab.txt"))
        assert (code, "our-lab" in said, "2.2.3" in said) == (0, True, True), said
        after = marks()
        assert after["position"] == after["chained"] == [2, 2, 2, 2, 1]
        assert after["slip"] == [2, 2, 2, 0, 1]
        assert after["here"] == before["here"] != after["chained"]

        secret = Step(f"open({str(course.source(NAME) / 'quiz.ipynb')!r})")
        (step,) = runner.submit(Job((secret,), {}), *environments(course.state)).result().steps
        assert step.failure.exception == "PermissionError"

        assert fitmark("environment", "--remove", "our-lab")[0] == 0
        assert marks() == before


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ([], 0, "fitmark environment colab"),
        (["missing.txt"], 2, "There is no file missing.txt"),
        (["colab", "--python", "3.9"], 2, "from 3.11 on"),
        (["colab", "--name", "../up"], 2, "--name"),
        (["--remove", "colab"], 2, "There is no environment colab"),
        (["nbgrader_config.py"], 1, "uv cannot find these libraries"),
    ],
)
def test_a_wrong_call_records_nothing(course, monkeypatch, words, code, said):
    monkeypatch.chdir(course.root)
    found = fitmark("environment", *words)
    assert (found[0], said in found[1], environments(course.state)) == (code, True, [])


def sharing(course, folder):
    (course.root / "fitmark.toml").write_text(f"shared_folders = [{str(folder)!r}]")
    return Course.open(course.root)


@pytest.mark.parametrize(
    "folder", [".", "..", "source", "source/quiz/data", "submitted/ann", ".fitmark", "../exchange"]
)
def test_a_shared_folder_never_opens_the_course(course, folder):
    with pytest.raises(FitmarkError, match="would let students read"):
        Runner(sharing(course, folder)).warm_up()


def test_linked_data_is_read_where_it_is(course, tmp_path):
    with pytest.raises(FitmarkError, match="which is not there"):
        Runner(sharing(course, "../large")).warm_up()
    (tmp_path / "large").mkdir()
    (tmp_path / "large/hours.csv").write_text("hours\n7\n")
    (course.source(NAME) / "extra").symlink_to(tmp_path / "large")
    eta = "a, b = fit.params\neta = a + b * pd.read_csv('extra/hours.csv').hours.item()"
    hand_in(course, "ann", RIGHT | {"eta-answer": eta})
    course = sharing(course, "../large")
    with Runner(course) as runner:
        assert release(course, NAME, runner).ok
        assert scores(grade(course, NAME, runner).results[0]) == [2, 2, 2, 2, 1]
