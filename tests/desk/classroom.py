"""A small simulated class with something of every kind for a person to mark."""

import json
import re
import subprocess
import sys
from contextlib import chdir

from click.testing import CliRunner
from nbformat.v4 import new_code_cell

from fitmark.cli import main
from fitmark.desk.open_desk import OpenDesk
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.standing import class_results
from tests.course import builder
from tests.course.builder import NAME, graded, quiz, text, written
from tests.reports import hostile

ESSAY, WORDS, PLOT, ODDS, HALF = (f"{NAME}/{q}" for q in ("essay", "words", "plot", "odds", "half"))

_ESSAY = """=== BEGIN SOLUTION ===
Study pays.
=== END SOLUTION ===
=== BEGIN MARK SCHEME ===
- 1 point: quotes an odds ratio.
- 2 points: says that it is only an association.

Accept any step.
=== END MARK SCHEME ==="""
_CURVE = """import matplotlib.pyplot as plt
grid = pd.DataFrame({"hours": np.linspace(0, 10, 40)})
plt.plot(grid.hours, 1 / (1 + np.exp(-fit.params.iloc[0] - fit.params.iloc[1] * grid.hours)))
"""
_LABELS = 'plt.xlabel("Hours")\nplt.ylabel("Probability")\n'
_PLOT = f"""### BEGIN SOLUTION
{_CURVE}{_LABELS}### END SOLUTION
### BEGIN MARK SCHEME
from fitmark import key
# 1 point: the fitted curve.
key.plot.curve("fit", "hours", over=(0, 10))
# 1 point: labelled axes.
key.plot.labels(x="hour", y="probab")
### END MARK SCHEME"""

NAMES = {
    "ada01": ("Ada", "Lovelace"),
    "bo002": ("Bo", "Nakamura"),
    "cy003": ("Cyrus", "Okafor"),
    "di004": ("Diane", "Moreau"),
    "ed005": ("Edwin", "Hubbard"),
    "mal06": (hostile.BREAKOUT, "Mallory"),
    "nil07": ("Nils", "Bohlin"),
}


def cells():
    plot = written("plot", 2, "")
    return [
        *quiz(),
        text("half-prompt", "### Doubling a half"),
        graded("half", 1, "", "double(0.5)"),
        text("essay-prompt", "### Advice\n\nShould a student who works 7 hours work more?"),
        written("essay", 3, _ESSAY),
        text("plot-prompt", "### The curve\n\nDraw it."),
        new_code_cell(_PLOT, id="plot", metadata=plot.metadata),
    ]


def hand_in_class(course):
    right = builder.RIGHT | {"plot": _CURVE + _LABELS}
    attack = "\n\n".join(hostile.texts(""))
    shown = (
        f"from IPython.display import HTML, display\ndisplay(HTML({attack!r}))\nprint({attack!r})"
    )
    answers = {
        "ada01": {"essay": "Study helps, but this is only an association. Ada Lovelace, ada01"},
        "bo002": {"essay": "I do not know.", "plot": _CURVE},
        "cy003": {"essay": "I do not know.", "odds-answer": "odds = 1 / (1 + np.exp(-eta))"},
        "di004": {
            "essay": "Study helps, but it is an association: 999% is not a cause.",
            "double-answer": "double = lambda x: 2 * x if x >= 1 else 5",
        },
        "ed005": {"essay": "Zebras gallop.", "eta-answer": "import no_such_package\neta = 1.5"},
        "mal06": {
            "essay": attack,
            "words": hostile.BREAKOUT,
            "plot": shown,
            "p-answer": f"p = {hostile.BREAKOUT!r}",
        },
    }
    for student, own in answers.items():
        builder.hand_in(course, student, right | own)
    (builder.hand_in(course, "nil07") / f"{NAME}.ipynb").write_text("")
    with open_gradebook(course) as gradebook:
        for student, (first, last) in NAMES.items():
            gradebook.update_or_create_student(student, first_name=first, last_name=last)


def marks(course, question):
    """By student, as `results`, feedback and `export` have them."""
    return {
        result.student: each
        for result in class_results(course, NAME)
        for each in result.questions
        if f"{NAME}/{each.id}" == question
    }


def scores(course, question):
    return {student: each.score for student, each in marks(course, question).items()}


def fitmark(course, *words, expect=0):
    with chdir(course.root):
        done = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output


class Marker:
    """Makes the page's calls, on a desk of their own, as on a hub."""

    def __init__(self, course, name):
        self.desk, self.name = OpenDesk(course.root, NAME), name

    def __call__(self, call, expect=200, **request):
        body = json.dumps({"marker": self.name, "tab": self.name} | request).encode()
        status, reply = self.desk.call(call, body).result()
        assert status == expect, reply
        return json.loads(reply)

    def handle(self, student):
        return next(row["student"] for row in self("students") if student in row["name"])

    def open(self, question, student):
        return self("open", question=question, students=[self.handle(student)])["answer"]


class Server:
    """`fitmark mark`, as a user runs it."""

    def __init__(self, course):
        self.course, self.port = course, 0
        self.start()

    def start(self):
        words = ["mark", "--no-browser", "--marker", "Ana", "--port", str(self.port)]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "fitmark", *words],
            cwd=self.course.root,
            env=builder.environment(self.course.root.parent / "home"),
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = next(line.strip() for line in self.process.stdout if "http://" in line)
        self.port = int(re.search(r":(\d+)/", self.url)[1])

    def kill(self):
        self.process.kill()
        self.process.communicate()
