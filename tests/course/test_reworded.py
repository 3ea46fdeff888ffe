"""Work that was done on another wording than today's is never marked down unseen."""

import pytest

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.rewording import reworded
from fitmark.course.preparing.release import release
from fitmark.stamps import stamp_in
from tests.course.builder import (
    NAME,
    RIGHT,
    edit_source,
    filled,
    hand_in,
    make_course,
    page_of,
    quiz,
    save_source,
    text,
)

ASKED = "Work out `eta`, to $4$ digits."


def changes(course):
    assignment = load_assignment(Course.open(course.root), NAME)
    return {name: said for (_, name), said in reworded(assignment, assignment.releases[0]).items()}


def asking(words):
    cells = quiz()
    cells[5] = text("eta-prompt", words)
    return cells


@pytest.fixture
def ask(course):
    """Takes `then` for what was released, and makes `now` the prompt."""

    def ask(then, now):
        (released,) = (course.state / "releases").rglob("quiz.ipynb")
        old = f'"### Question on eta\\n",\n    "\\n",\n    "{ASKED}"'
        before = released.read_text()
        assert old in before
        released.write_text(before.replace(old, '"{}"'.format(then.replace("\n", "\\n"))))
        save_source(course.root, asking(now))
        return changes(course)

    return ask


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Find the odds.", "Find the probability."),
        ("Find the odds.", "Find the **log-odds**."),
        ("Find the AIC.", "Find the BIC."),
        ("Find it for a male.", "Find it for a female."),
        ("Find it for smokers.", "Find it for non-smokers."),
        ("Find P(X > 3).", "Find P(X >= 3)."),
        ("Find Q1.", "Find Q3."),
        ("Fit `y ~ x*z`.", "Fit `y ~ x:z`."),
        ("Find it at -2.", "Find it at 2."),
        ("Compare rural with urban.", "Compare urban with rural."),
        ("Find the intergroup spread.", "Find the intragroup spread."),
        ("Find the mean.", "Find the mean. Leave out the zeros."),
        ("Find the mean. Leave out the zeros.", "Find the mean."),
        ("### 2. Find the mean", "### 2. Find the median"),
    ],
)
def test_any_word_may_make_another_task(ask, then, now):
    heading = "" if then[0] == "#" else "### Two\n\n"
    assert [*ask(heading + then, heading + now)] == ["eta"]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("### 2. Odds\n\nFind the odds ratio.", "### 3. A ratio\n\nNow work out the *odds-ratio*!"),
        ("### Q\n\nFind the probabilty (2 marks).", "### Q\n\nFind the probability (3 marks)."),
        ("### Q\n\nFind the odds, standardised.", "### Q\n\nCalculate your odds:\nstandardized"),
        ("### Q\n\nFind the ceofficient.", "### Q\n\nFind the coefficient."),
    ],
)
def test_spelling_layout_and_titles_make_none(ask, then, now):
    assert ask(then, now) == {}


def test_distant_text_counts_once_the_key_has_changed_too(course):
    edit_source(course, "Intercept", "const")
    edit_source(course, '\\"hours\\": 7', '\\"hours\\": 8')
    assert changes(course) == {}
    edit_source(course, "The data is simulated.", "Everybody has studied for longer.")
    assert [*changes(course)] == ["fit", "eta"]


@pytest.mark.parametrize("keys", ["recorded", "from an earlier fitmark"])
@pytest.mark.parametrize(
    ("now", "flagged"),
    [
        ("The data is simulated. Predict for 7 hours throughout.", ["fit", "eta"]),
        ("The data is simulated. Hand in `odds` by Friday, and show `eta`.", ["fit"]),
        ("The data is invented.", ["fit"]),
    ],
)
def test_distant_text_counts_if_it_now_states_what_the_key_uses(course, keys, now, flagged):
    if keys != "recorded":
        next((course.state / "releases").rglob("*.keys")).unlink()
    edit_source(course, "The data is simulated.", now)
    assert [*changes(course)] == flagged


def test_moving_and_removing_questions_rewords_none(course):
    cells = quiz()
    save_source(course.root, cells[:2] + cells[14:] + cells[2:11])
    assert changes(course) == {}


def test_only_those_who_lost_marks_on_the_earlier_wording_are_reviewed(tmp_path, runner, regrade):
    course = make_course(tmp_path / "course", asking("### Two\n\nFind `eta` for a keen pupil."))
    assert release(course, NAME, runner).ok
    idle = RIGHT | {"eta-answer": "eta = fit.params @ [1, 2]"}
    hand_in(course, "right")
    hand_in(course, "elsewhere", RIGHT | {"p-answer": "p = odds"})
    stripped = filled(course, idle) | {"metadata": {}}
    stripped["cells"] = [cell | {"metadata": {}, "id": ""} for cell in stripped["cells"]]
    hand_in(course, "earlier", content=stripped)
    first = stamp_in(str(stripped))

    edit_source(course, "a keen pupil", "an idle pupil")
    edit_source(course, "What does the slope say?", "What does the intercept say?")
    assert release(course, NAME, runner).ok
    assert stamp_in(str(filled(course, {}))) != first
    hand_in(course, "later", idle)
    of = regrade(course).of
    assert [student for student in of if of[student].status == "review"] == ["earlier"]
    (note,) = [note.text for note in of["earlier"].notes if note.review]
    assert "“keen” where the assignment now says “idle”" in note
    assert "“slope”" in of["right"].questions[-1].message
    assert of["later"].questions[-1].message == ""
    assert "earlier wording" in page_of(course, "right")
    assert "keen" not in page_of(course, "earlier")
