"""Solutions in the files that are handed out, in whatever form."""

import io

import pytest
from matplotlib.figure import Figure

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.leaks import find_leaks
from tests.course.builder import MODEL_ANSWER, NAME, answer, quiz, read_only, save_source, text
from tests.submissions.course import zipped

NOTES = "Odds compare the chance of an event with the chance that it fails to happen. " * 3
SHORT = ["odds = np.exp(eta)", "p = odds / (1 + odds)", "def double(x):\n    return 2 * x"]
SHORT.append('eta = fit.params["Intercept"] + fit.params["hours"] * 7')


def pdf(words):
    figure, file = Figure((20, 5)), io.BytesIO()
    figure.text(0, 0.5, words)
    figure.savefig(file, format="pdf")
    return file.getvalue()


def spoilt(archive):
    return archive[:40] + b"????" + archive[44:]


FILES = {
    "model.pdf": (lambda: pdf(MODEL_ANSWER.replace(" odds ", "\nodds ")), True),
    "deep.zip": (lambda: zipped({"in.zip": zipped({"a.pdf": pdf(MODEL_ANSWER)})}), True),
    "notepad.txt": (lambda: MODEL_ANSWER.encode("utf-16"), True),
    "several.pdf": (lambda: pdf("\n".join([NOTES, *SHORT])), True),
    "one.py": (lambda: SHORT[1].encode(), True),
    "lecture.pdf": (lambda: pdf("\n".join([NOTES, *SHORT[:2]])), False),
    "mailed.pdf": (lambda: b"\r\n" + pdf(MODEL_ANSWER), True),
    "page-lost.pdf": (lambda: pdf(MODEL_ANSWER).replace(b"/Count 1", b"/Count 2"), True),
    "part.zip": (lambda: spoilt(zipped({"a.txt": NOTES, "b.txt": MODEL_ANSWER})), True),
    "damaged.zip": (lambda: spoilt(zipped({"a.txt": NOTES})), False),
    "damaged.pdf": (lambda: b"%PDF-1.4 and no more", False),
}


@pytest.mark.parametrize("name", FILES)
def test_a_listed_file_is_searched(course, name):
    content, leaks = FILES[name]
    (course.source(NAME) / name).write_bytes(content())
    (course.root / "fitmark.toml").write_text(f"[assignments.quiz]\nfiles = [{name!r}]")
    found = list(find_leaks(load_assignment(Course.open(course.root), NAME)))
    assert [f"{name} would give away" in each for each in found] == [True] * leaks


@pytest.mark.parametrize(
    ("solution", "name", "seen", "goes_out"),
    [
        ("Image('plot.png')", "plot.png", text("t", "Draw a plot."), False),
        ("from solution import p", "solution.py", text("t", "Write your solution."), False),
        ("plt.imread('cat.png')", "cat.png", text("t", "Read cat.png."), True),
        ("import kit", "kit.py", text("t", "Use the module that you were given."), True),
        ("import answers", "answers.py", text("t", "Use `answers.load()`."), True),
        ("import answers", "answers.py", read_only("t", "import answers"), True),
    ],
)
def test_a_file_that_only_a_solution_knows_of_is_asked_about(
    course, solution, name, seen, goes_out
):
    save_source(course.root, [*quiz(), seen, answer("a", solution)])
    (course.source(NAME) / name).write_text("# Anything.")
    assignment = load_assignment(course, NAME)
    assert (name in assignment.release_files()) == goes_out
    assert any(name in each for each in find_leaks(assignment)) != goes_out
