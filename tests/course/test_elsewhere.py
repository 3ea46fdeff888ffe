"""A student's other libraries, language or id never quietly changes a mark."""

import msgspec
import pytest
from msgspec.structs import replace

from fitmark.files import write_atomically
from fitmark.gradebook import freshness
from fitmark.gradebook.database import open_gradebook
from fitmark.runner.environments import Environment, record_of
from tests.course.builder import RIGHT, filled, hand_in, mark_by_hand, page_of

BY_POSITION = RIGHT | {"eta-answer": "eta = fit.params[0] + 7 * fit.params[1]"}


def as_run(course, answers, pandas="2.2.3", failed=(), counts=True, padding=0):
    content = filled(course, answers)
    for count, cell in enumerate(each for each in content["cells"] if each["cell_type"] == "code"):
        said = f"Libraries: pandas {pandas}\n" if cell["id"] == "setup" else "x" * padding
        stream = {"output_type": "stream", "name": "stdout", "text": [said]}
        error = {"output_type": "error", "ename": "KeyError", "evalue": "0", "traceback": []}
        quiet = cell["id"].endswith("-answer")
        cell["outputs"] = [error] if cell["id"] in failed else [] if quiet else [stream]
        cell["execution_count"] = count + 1 if counts else None
    return content


def scores(result):
    return [question.score for question in result.questions[:5]]


def test_a_cell_that_fails_only_here_makes_what_rests_on_it_wait(course, regrade):
    ours = freshness.installed_versions()["pandas"]
    typed = {"odds-answer": "odds = 9.5", "double-answer": "double = lambda x: x + 1"}
    for student, content in {
        "colab": as_run(course, BY_POSITION),
        "no-counts": as_run(course, BY_POSITION, counts=False),
        "large": as_run(course, BY_POSITION, padding=400_000),
        "also-wrong": as_run(course, BY_POSITION | typed),
        "blank": as_run(course, {k: v for k, v in BY_POSITION.items() if k != "p-answer"}),
        "failed-there": as_run(
            course, BY_POSITION, ours, ["eta-answer", "odds-answer", "p-answer"]
        ),
        "slip": as_run(course, RIGHT | {"p-answer": "p = odds"}),
        "same-slip": as_run(course, RIGHT | {"p-answer": "p = odds"}, ours),
        "right": as_run(course, RIGHT),
    }.items():
        hand_in(course, student, content=content)
    of = regrade(course).of

    for student in ("colab", "no-counts", "large"):
        assert (scores(of[student]), of[student].status) == ([2, None, None, None, 1], "graded")
        assert "pandas 2.2.3" in of[student].notes[0].text
    assert "KeyError" in of["colab"].questions[3].message
    assert "KeyError" in page_of(course, "colab")
    assert scores(of["also-wrong"])[1] is None
    assert scores(of["also-wrong"])[4] == 0
    assert scores(of["failed-there"]) == [2, 0, 0, 0, 1]
    assert [of[s].status for s in ("slip", "same-slip", "right")] == ["review", "graded", "graded"]
    mark_by_hand(course, "colab", "eta", 2)
    assert regrade(course).of["colab"].score == 5


def test_a_notebook_is_sent_to_the_libraries_nearest_its_own(course, regrade, runner, monkeypatch):
    ours = freshness.installed_versions()
    hand_in(course, "colab", content=as_run(course, BY_POSITION))
    hand_in(course, "like-us", content=as_run(course, RIGHT, ours["pandas"]))
    hand_in(course, "unrecorded", content=as_run(course, BY_POSITION, pandas=""))
    assert "fitmark environment colab" in regrade(course).of["colab"].notes[-1].text

    for name, pandas in {"colab": "2.2.2", "old": "1.5.3"}.items():
        recorded = Environment(name, ours | {"pandas": pandas})
        write_atomically(record_of(course.state, name), msgspec.json.encode(recorded))
    sent, submit = [], runner.submit

    def by_position_in_colab(job, environment=None):
        sent.append(environment and environment.name)
        if sent[-1] == "colab":
            old = [
                replace(s, source=s.source.replace("params[", "params.iloc[")) for s in job.steps
            ]
            job = replace(job, steps=tuple(old))
        return submit(job)

    monkeypatch.setattr(runner, "submit", by_position_in_colab)
    again = regrade(course)
    assert again.moves[0].causes == ["environments changed"]
    assert sent == ["colab", "colab", "old"]
    assert [(each.score, each.notes) for each in again.results] == [(9, ())] * 3


def test_a_change_of_the_graders_libraries_runs_the_code_again(course, regrade, monkeypatch):
    hand_in(course, "s")
    regrade(course)
    monkeypatch.setitem(freshness.installed_versions(), "pandas", "99.0")
    assert regrade(course).ran == 1


@pytest.mark.parametrize("labelled", [True, False])
def test_a_notebook_in_r_is_said_to_be(course, regrade, labelled):
    fit = "fit <- glm(passed ~ hours, binomial, study)"
    content = filled(course, {"fit-answer": fit, "eta-answer": "eta <- sum(coef(fit) * c(1, 7))"})
    if labelled:
        content["metadata"]["kernelspec"] = {"name": "ir", "language": "R"}
    hand_in(course, "s", content=content)
    result = regrade(course).of["s"]
    assert (result.status, scores(result)[:2]) == ("review", [None, None])
    assert any("is in R" in note.text for note in result.notes)


def test_an_id_that_is_not_the_students_own_gives_review(varied, regrade):
    for student, typed in {"ann": " ANN ", "bo": "ann", "cy": "made-up", "di": "d.lee"}.items():
        hand_in(varied, student, RIGHT | {"student-id": f"STUDENT_ID = {typed!r}"})
    statuses = [result.status for result in regrade(varied).results]
    assert statuses == ["graded", "review", "review", "review"]
    with open_gradebook(varied) as gradebook:
        gradebook.update_or_create_student("di", email="d.lee@example.edu")
    again = regrade(varied)
    assert (again.marked, again.ran, again.of["di"].status) == (1, 0, "graded")
