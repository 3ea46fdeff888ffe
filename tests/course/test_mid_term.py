"""Events of a term that fall between releases, attempts, hand marks and exports."""

import itertools
import json
import re
import shlex
import shutil

import nbformat
import pytest

from fitmark.assignments.folder import Course
from fitmark.course.grading import stages
from fitmark.submissions import read_submission
from tests.course.builder import (
    NAME,
    RIGHT,
    edit_source,
    filled,
    hand_in,
    keyed,
    mark_by_hand,
    quiz,
    save_source,
    text,
    written,
)
from tests.course.test_commands import fitmark  # noqa: F401
from tests.course.test_upgrade import BEFORE, STORED, marks
from tests.course.test_upgrade import course as version_1  # noqa: F401
from tests.lms import simulated

AUTOMATIC = {name: code for name, code in RIGHT.items() if name != "words"}
SLIP = AUTOMATIC | {"p-answer": "p = odds"}


@pytest.fixture
def run(fitmark):  # noqa: F811
    return fitmark


def results(run, name=NAME, expect=0):
    found = json.loads(run("results", name, "--json", expect=expect).stdout)
    return {each["student"]: (each["status"], each["score"]) for each in found}


def test_a_fault_that_stays_on_one_submission_does_not_hold_up_the_class(course, run, monkeypatch):
    def record(self, task, *rest, real=stages.Stages._record):
        assert task.student != "bob"
        return real(self, task, *rest)

    monkeypatch.setattr(stages.Stages, "_record", record)
    hand_in(course, "ann", AUTOMATIC)
    hand_in(course, "bob", AUTOMATIC)
    run("grade", NAME, expect=1)
    run("export", NAME, "--to", "csv", "--out", "marks.csv", expect=1)
    rows = simulated.read_csv(course.root / "marks.csv")[1:]
    assert [row[2:4] for row in rows] == [["graded", "9"], ["failed", ""]]


@pytest.mark.parametrize(("day", "score"), [(3, 9), (1, 7)])
def test_work_handed_in_under_the_old_name_is_an_attempt(course, run, day, score):
    hand_in(course, "ann", SLIP, time="2026-03-02 10:00:00 UTC")
    again = filled(course, AUTOMATIC)
    course.source(NAME).rename(course.source("week1"))
    run("grade", "week1")
    for _ in range(2):  # `nbgrader collect quiz` brings it each time.
        hand_in(course, "ann", content=again, time=f"2026-03-0{day} 10:00:00 UTC")
        run("grade", "week1")
        assert results(run, "week1") == {"ann": ("graded", score)}


@pytest.mark.parametrize(
    "settings",
    [
        '[assignments."qui\\u007a"]\ndue = "2026-03-01"',
        '[assignments]\nquiz.due = "2026-03-01"',
        'assignments = { quiz = { due = "2026-03-01" } }',
        '[assignments.quiz] # Week one\ndue = "2026-03-01"\n[totals]\n[assignments.quiz.late]',
    ],
)
def test_a_deadline_follows_a_rename_however_it_is_written(course, run, settings):
    path = course.root / "fitmark.toml"
    path.write_text(f'time_zone = "UTC" # Ours\n{settings}\n')
    course.source(NAME).rename(course.source("week 1"))
    run("status")
    found = Course.open(course.root).settings.assignments
    assert {name: each.due for name, each in found.items()} == {"week 1": "2026-03-01"}
    assert path.read_text().count("#") == 1 + settings.count("#")


def test_a_download_for_a_renamed_assignment_is_refused_by_todays_name(course, run):
    work = simulated.Work(simulated.MARA, {"quiz.ipynb": json.dumps(filled(course, AUTOMATIC))})
    simulated.write_zip(course.root / "work.zip", simulated.entries("canvas", [work]))
    simulated.write_csv(course.root / "roster.csv", simulated.roster_rows("canvas", [work.person]))
    course.source(NAME).rename(course.source("week1"))
    run("status")
    shutil.copytree(course.source("week1"), course.source(NAME))
    refusal = run("import", NAME, "work.zip", "--roster", "roster.csv", expect=2)
    assert "those of week1, not of quiz" in refusal.output


def test_the_names_of_unreadable_files_do_not_outvote_a_stamp(course, run):
    shutil.copytree(course.source(NAME), course.source("week2"))
    (course.source("week2") / "quiz.ipynb").rename(course.source("week2") / "hw.ipynb")
    files = [json.dumps(filled(course, AUTOMATIC)), "%PDF", "%PDF"]
    people = simulated.CLASS[:3]
    works = [simulated.Work(who, {"hw.ipynb": f}) for who, f in zip(people, files, strict=True)]
    simulated.write_zip(course.root / "work.zip", simulated.entries("canvas", works))
    simulated.write_csv(course.root / "roster.csv", simulated.roster_rows("canvas", people))
    assert "3 new" in run("import", NAME, "work.zip", "--roster", "roster.csv").output


def test_work_whose_folder_is_gone_waits_when_its_points_change(course, run):
    hand_in(course, "ann", AUTOMATIC)
    folder = hand_in(course, "bob", AUTOMATIC)
    run("grade", NAME)
    shutil.rmtree(folder)
    assert results(run)["bob"] == ("graded", 9)
    edit_source(course, '"points": 2', '"points": 3')
    run("grade", NAME, expect=1)
    assert results(run, expect=1) == {"ann": ("graded", 13), "bob": ("review", 9)}


def test_answers_and_hand_marks_stay_with_questions_that_are_renumbered(course, run):
    def release(*numbered):
        cells = quiz()
        for name, number in numbered:
            cells += [
                text(f"{name}-prompt", f"### On {name}\n\nExplain {name}."),
                written(name, 4, ""),
            ]
            cells[-1].metadata.nbgrader["grade_id"] = number
        save_source(course.root, cells)
        run("release", NAME)

    release(("bias", "q1"), ("variance", "q2"), ("noise", "q3"))
    hand_in(
        course, "ann", AUTOMATIC | {"bias": "Off centre.", "variance": "Spread.", "noise": "Luck."}
    )
    run("grade", NAME)
    for number in (1, 2, 3):
        mark_by_hand(course, "ann", f"q{number}", number)
    release(("variance", "q1"), ("noise", "q2"))
    run("grade", NAME)
    assert results(run) == {"ann": ("graded", 9 + 2 + 3)}
    release(("bias", "q3"), ("variance", "q1"), ("noise", "q2"))
    run("grade", NAME)
    assert results(run) == {"ann": ("graded", 9 + 1 + 2 + 3)}


def test_a_reworded_question_does_not_inherit_a_mark_with_a_removed_ones_id(course, run):
    def write(*asked):
        cells = quiz()
        for name, number, more in asked:
            question = [text(f"{name}-prompt", f"### On {name}\n\nExplain {name}. {more}")]
            question.append(written(name, 4, ""))
            question[-1].metadata.nbgrader["grade_id"] = number
            cells += question
        save_source(course.root, cells)

    write(("bias", "q1", ""), ("variance", "q2", ""))
    run("release", NAME)
    hand_in(course, "ann", AUTOMATIC | {"bias": "Off centre.", "variance": "Spread."})
    run("grade", NAME)
    mark_by_hand(course, "ann", "q1", 1)
    mark_by_hand(course, "ann", "q2", 3)
    write(("variance", "q1", "Keep it short, and write for somebody who has not met the idea."))
    (notebook,) = course.source(NAME).glob("*.ipynb")
    notebook.rename(notebook.with_stem("renamed"))
    run("grade", NAME)
    assert results(run) == {"ann": ("graded", 9 + 3)}


def test_a_hand_mark_stays_when_another_question_has_the_same_answer(course, run):
    more = [text("more-prompt", "### More\n\nAnything else?"), written("more", 1, "")]
    extra = keyed("b0", 1, "b0 = fit.params.iloc[0]", 'key.coefficient("fit", "Intercept")')
    save_source(course.root, quiz() + extra + more)
    run("release", NAME)
    hand_in(course, "ann", RIGHT | {"b0-answer": "b0 = a", "more": RIGHT["words"]})
    run("grade", NAME)
    mark_by_hand(course, "ann", "more", 1)
    save_source(course.root, quiz() + more)
    run("grade", NAME)
    assert results(run) == {"ann": ("graded", 10)}


def test_a_spare_copy_of_the_notebook_is_not_released(course, run):
    folder = course.source(NAME)
    shutil.copy(folder / "quiz.ipynb", folder / "quiz-Copy1.ipynb")
    edit_source(course, "Passing a test", "Passing")
    assert "quiz-Copy1.ipynb" in run("release", NAME, expect=1).output
    hand_in(course, "ann", AUTOMATIC)
    run("grade", NAME)


def test_every_command_works_on_any_name_and_can_be_pasted(course, run, monkeypatch):
    name = "hw [1]* 'é' 100%41?"
    hand_in(course, "ann", AUTOMATIC)
    (course.root / "fitmark.toml").write_text(
        'time_zone = "UTC"\n[assignments.quiz]\ncloses = "2026-03-01"'
    )
    course.source(NAME).rename(course.source(name))
    monkeypatch.chdir(course.root.rename(course.root.with_name("[a] b?%41#*")))
    assert shlex.split(re.search("fitmark grade .*", run("status").output)[0])[2:] == [name]
    for command in ("verify", "release", "grade", "results", "feedback", "report", "practice"):
        run(command, name)
    run("export", name, "--to", "csv", "--out", "[marks].csv", "--feedback", "[pages].zip")
    assert "75.0" in run("totals").output
    run("init", "../next [term]", "--from", ".")


class TestACourseFromTheFirstRelease:
    @pytest.fixture
    def course(self, version_1):  # noqa: F811
        return version_1

    def test_a_folder_renamed_before_the_first_command_keeps_its_marks(self, course, run):
        course.source(NAME).rename(course.source("week1"))
        run("grade", "week1", expect=1)
        assert marks(json.loads(run("results", "week1", "--json", expect=1).stdout)) == marks(
            BEFORE
        )

    def test_work_on_a_release_that_is_gone_is_not_marked_on_another(self, course, run):
        shutil.rmtree(course.release(NAME))
        data = course.source(NAME) / "data" / "study.csv"
        header, _, *rows = data.read_text().splitlines(True)
        data.write_text("".join([header, *rows]))
        run("release", NAME)
        hand_in(course, "eve", content=json.loads((STORED / "still-out.ipynb").read_text()))
        run("grade", NAME, expect=1)
        assert results(run, expect=1)["eve"][0] == "review"


@pytest.mark.parametrize("verb", ["Explain", "Describe"])
def test_unlabelled_answers_stay_with_their_prompts_when_questions_are_reordered(tmp_path, verb):
    def released(*names):
        cells = [text("title", "# Errors")]
        for name in names:
            cells += [
                text(f"{name}-prompt", f"### On {name}\n\nExplain what {name} does to a mean."),
                written(name, 1, "YOUR ANSWER HERE"),
            ]
        return nbformat.v4.new_notebook(cells=cells)

    names = ("bias", "variance", "noise", "leverage")
    own = released(*names)
    for prompt in own.cells[1::2]:
        prompt.source = prompt.source.replace("Explain", verb)
    for cell in own.cells:
        if cell.pop("id") in names:
            cell.source = f"My view of {cell.metadata.nbgrader['grade_id']}."
        cell.metadata = {}
    (tmp_path / "quiz.ipynb").write_text(json.dumps(own))
    for order in itertools.permutations(names):
        today = json.loads(json.dumps(released(*order)))
        cells = read_submission(tmp_path, {"quiz": today}).notebooks["quiz"]
        at = {cell.released: cell.source for cell in cells}
        assert [at[2 + 2 * n] for n in range(4)] == [f"My view of {e}." for e in order], order
