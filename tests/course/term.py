"""A tiny course, in which a simulated instructor and students do what they would in a term."""

import copy
import io
import json
import random
import re
import shutil
import zipfile
from concurrent.futures import Future
from contextlib import chdir
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from click.testing import CliRunner
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook
from sqlalchemy import URL

import coursetools
from fitmark.assignments.folder import Course
from fitmark.cli import main
from fitmark.course.running import Runner
from fitmark.gradebook.database import open_gradebook
from fitmark.gradebook.markbook import MarkBook
from fitmark.runner.job import Run
from tests.course import builder
from tests.course.term_model import KEYED, START, Attempt, HandMark, Model, day
from tests.lms import simulated

PEOPLE = [simulated.MARA, simulated.TOBIN]
MODEL_ANSWER = (
    "A mean moves with every row of the table, however far out that row may happen to lie"
)
SECRETS = [MODEL_ANSWER, "marker looks for", "secret_route", "key.expect", "last year's grades"]
PROMPTS = {
    "centre": "### The centre\n\n{} the mean of the outcome, and call it `centre`.",
    "why": "### Outliers\n\n{} words for why one outlier can move a mean.",
    "height": "### Heights\n\n{} the average of z over your own rows, as `height`.",
    "how": "### Sampling\n\n{} a way to tell how far a sample is from its population.",
}
STRAYS = {
    "solutions.pdf": f"%PDF-1.4 {MODEL_ANSWER}",
    "data/answer_key.csv": "question,answer\nsecret_route,1\n",
    "old/marks.txt": "last year's grades",
    "Untitled.ipynb": json.dumps(
        {"cells": [new_code_cell("secret_route = 1")], "metadata": {}}
        | {"nbformat": 4, "nbformat_minor": 5}
    ),
}


def cells_of(source):
    setup = (
        "from coursetools import check, my_variant\nstudy = my_variant(STUDENT_ID).data('study')"
    )
    cells = [
        builder.text("title", "# Means\n\nThe data is simulated."),
        new_code_cell('STUDENT_ID = ""', id="student-id"),
        builder.read_only("setup", setup),
    ]
    for name in source.asked:
        verb = ("Find", "Now find", "Please find")[source.wording[name]]
        if name in KEYED:
            column = source.column if name == "centre" else "z"
            solution = f"{name} = secret_route = study.{column}.mean()"
            own = builder.keyed(
                name, source.points[name], solution, f'key.mean("study", "{column}")'
            )
        else:
            words = f"=== BEGIN SOLUTION ===\n{MODEL_ANSWER} ({name})\n=== END SOLUTION ===\n"
            words += (
                "=== BEGIN MARK SCHEME ===\nThe marker looks for sense.\n=== END MARK SCHEME ==="
            )
            own = [
                builder.text(f"{name}-prompt", ""),
                builder.written(name, source.points[name], words),
            ]
        own[0].source = PROMPTS[name].format(verb)
        own[-1].metadata.nbgrader["grade_id"] = source.ids[name]
        cells += own
    return cells


def answer_cell(question):
    return f"{question}-answer" if question in KEYED else question


@dataclass
class Term:
    root: Path
    lms: str
    model: Model = field(default_factory=Model)
    name: str = "quiz"
    term: int = 1
    now: datetime = START
    handouts: list = field(default_factory=list)
    """The files of each release, as a student would have kept them."""
    other_week: dict = field(default_factory=dict)
    uploads: dict = field(default_factory=dict)
    """By student, what the LMS holds."""
    downloads: list = field(default_factory=list)
    last: dict = field(default_factory=dict)
    """By student, the last notebook that they handed in that can be read."""
    unseen: dict = field(default_factory=dict)
    """By student, work in submitted/ that no command has yet had the chance to keep."""
    strays: set = field(default_factory=set)
    new_pool: bool = False
    on_screen: dict = field(default_factory=dict)
    """By student, the attempt and the source that markers see: those of the last `grade`."""
    registered: object = None
    """The source as the formgrader has it."""
    runner_was_down: bool = False
    cleared: set = field(default_factory=set)

    @classmethod
    def begin(cls, root):
        term = cls(root, "")
        (term.folder / "data").mkdir(parents=True)
        shutil.copy(builder.REPO / "nbgrader_config.py", root)
        with (root / "nbgrader_config.py").open("a") as file:
            file.write(f"c.Exchange.root = {str(root.parent / 'no exchange')!r}\n")
        luck = random.Random(1)
        rows = [[luck.uniform(low, 2 * low) for low in (100, 3000, 7)] for _ in range(30)]
        table = pd.DataFrame(rows, columns=["x", "y", "z"]).round(3)
        table.to_csv(term.folder / "data" / "study.csv", index=False)
        term.write_pool(12)
        term.write_source()
        term.write_settings()
        term.release()
        shutil.copytree(term.folder, root / "source" / "week2")
        term.run("release", "week2")
        term.other_week = files_in(root / "release" / "week2")
        return term

    def copy_to(self, root):
        return replace(copy.deepcopy(self), root=shutil.copytree(self.root, root))

    @property
    def folder(self):
        return self.root / "source" / self.name

    @property
    def students(self):
        return {person.id(self.lms): person for person in PEOPLE}

    def run(self, *words, expect=(0,)):
        with chdir(self.root):
            done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert done.exit_code in expect, done.output
        return done

    # The instructor's edits.

    def write_source(self):
        notebook = {"cells": cells_of(self.model.source), "metadata": builder.KERNEL}
        text = json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5})
        (self.folder / f"{self.model.source.notebook}.ipynb").write_text(text)

    def rename_notebook(self, name):
        source = self.model.source
        (self.folder / f"{source.notebook}.ipynb").rename(self.folder / f"{name}.ipynb")
        source.notebook = name

    def write_pool(self, rows):
        (self.folder / "variants.toml").write_text(f"count = 2\n[rows]\nstudy = {rows}\n")

    def write_settings(self):
        times, heading = self.model.deadlines, f"assignments.{json.dumps(self.name)}"
        lines = [f'term = "{self.term}"', 'time_zone = "America/New_York"']
        lines += ["[late]", "percent_per_day = 10", "max_percent = 50"]
        lines += [f"[{heading}]", f'due = "{day(times.due)}"']
        lines += [f'closes = "{day(times.closes)}"'] if times.closes else []
        lines += [f"[{heading}.extensions]"]
        lines += [f'"{student}" = "{day(days)}"' for student, days in times.extensions.items()]
        (self.root / "fitmark.toml").write_text("\n".join(lines) + "\n")

    def delete_a_row(self):
        path = self.folder / "data" / "study.csv"
        header, _, *rows = path.read_text().splitlines(True)
        path.write_text("".join([header, *rows]))

    def rename(self, name):
        self.folder.rename(self.folder.with_name(name))
        self.name = name

    def leave(self, stray):
        (self.folder / stray).parent.mkdir(exist_ok=True)
        (self.folder / stray).write_text(STRAYS[stray])
        self.strays.add(stray)

    def release(self):
        words = "release", self.name, *["--redraw"] * self.new_pool
        if self.strays:
            refusal = self.run(*words, expect=[1]).output
            for stray in self.strays:
                assert stray in refusal
                (self.folder / stray).unlink()
            self.strays.clear()
        self.run(*words)
        self.new_pool, self.registered = False, copy.deepcopy(self.model.source)
        self.handouts.append(files_in(self.root / "release" / self.name))

    # The students.

    def notebook(self, student, handout, choices, typed_id, stripped):
        """Each choice is a column and whether its mean is typed in, or some words, or None."""
        (file,) = [content for name, content in handout.items() if name.endswith(".ipynb")]
        notebook, answers, columns = json.loads(file), {}, {}
        cells, pool = {c["id"]: c for c in notebook["cells"]}, json.loads(handout["variants.json"])
        variant = coursetools.Variant(pool, coursetools.variant_number(pool, typed_id))
        rows = variant.rows_of("study", pd.read_csv(io.BytesIO(handout["data/study.csv"])))
        cells["student-id"]["source"] = f'STUDENT_ID = "{typed_id}"'
        for cell in notebook["cells"]:
            question = cell["id"].removesuffix("-answer")
            if question not in choices or cell["id"] != answer_cell(question):
                continue
            choice = choices[question]
            if choice and question in KEYED:
                column, typed = choice
                value = f"{sum(rows[column]) / len(rows):.7g}"
                choice = f"{question} = " + (
                    value if typed else f"sum(study.{column}) / len(study)"
                )
                columns[question] = column
            if choice and typed_id != student:
                choice += " # In a friend's words."
            answers[question] = choice or ""
            cell["source"] = choice or cell["source"]
        if stripped:
            notebook["metadata"] = {}
            for cell in notebook["cells"]:
                cell["metadata"] = {}
                del cell["id"]
        return Attempt(self.now, json.dumps(notebook), answers, columns, typed_id, stripped)

    def hand_in(self, student, attempt, days_later, by_folder):
        self.now += timedelta(days=days_later, minutes=7)
        attempt = replace(attempt, when=self.now)
        if attempt.readable:
            self.last[student] = attempt
        if self.lms == "canvas":
            late = self.model.deadlines.cost(student, self.now) > 0
            attempt = replace(attempt, timed=False, flagged_late=late)
        # Nothing could tell whether a folder came before an upload that has no time.
        elif by_folder:
            return self._put_in_folder(student, attempt)
        return self.uploads.setdefault(student, []).append(attempt)

    def _put_in_folder(self, student, attempt):
        if overwritten := self.unseen.get(student):
            self.model.received[student].remove(overwritten)
        folder = self.root / "submitted" / student / self.name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "quiz.ipynb").write_text(attempt.file)
        (folder / "timestamp.txt").write_text(f"{attempt.when} America/New_York")
        self.unseen[student] = attempt
        self.model.receive(student, attempt)

    # Bringing work in, and marking it.

    def download(self):
        newest = self.lms in ("canvas", "moodle")
        held = [(s, each) for s, own in self.uploads.items() for each in own[-1 if newest else 0 :]]
        self.downloads.append((self.now, held))
        return self.downloads[-1]

    def import_(self, download, *options, expect=(0, 1)):
        made, held = download
        works = [
            simulated.Work(self.students[student], {"quiz.ipynb": e.file}, e.when, e.flagged_late)
            for student, e in held
        ]
        simulated.write_zip(self.root / "work.zip", simulated.entries(self.lms, works), made)
        self.write_roster(works)
        words = "import", self.name, "work.zip", "--roster", "roster.csv", *options
        done = self.run(*words, expect=expect)
        assert "Next: " in done.output or done.exit_code == 2, done.output
        for student, attempt in held if done.exit_code != 2 else ():
            self.model.receive(student, attempt)
            self.unseen.pop(student, None)
        return done

    def write_roster(self, works=()):
        simulated.write_csv(
            self.root / "roster.csv", simulated.roster_rows(self.lms, PEOPLE, works)
        )

    def grade(self, *options):
        assert "Feedback is in" in self.run("grade", self.name, *options, expect=(0, 1)).output
        self.registered = source = copy.deepcopy(self.model.source)
        self.on_screen = {each: (self.model.counted(each), source) for each in self.model.received}
        self.unseen.clear()
        self.runner_was_down = False

    def grade_while_the_runner_is_down(self):
        down = Future()
        down.set_result(Run(error="The machine is restarting."))
        with patch.object(Runner, "submit", lambda *_: down):
            self.grade("--force")
        self.on_screen, self.runner_was_down = {}, True

    def markable(self):
        """Each answer that a marker can have in front of them."""
        return [
            (student, question)
            for student, (attempt, source) in sorted(self.on_screen.items())
            for question in source.asked
            if attempt and attempt.answers.get(question) and question in self.registered.asked
        ]

    def mark(self, student, question, share, at_the_desk):
        attempt, source = self.on_screen[student]
        source = source if at_the_desk else self.registered
        out_of, answer = source.points[question], attempt.answers[question]
        # Marks differ a little, since nbgrader keeps no trace of one that is typed in again.
        number = len(self.model.marks) + 1
        points = round(max(out_of * share - number / 100, 0), 2)
        mark = HandMark(student, question, answer, points, out_of, f"Remark {number}.", attempt)
        if at_the_desk:
            key = f"{source.notebook}/{source.ids[question]}"
            mark.action = self.at_the_desk(
                lambda book: book.save(
                    key,
                    {student: book.answers(key, student)[0].seen},
                    "marker",
                    points=points,
                    comment=mark.comment,
                )
            )
        else:
            self._in_nbgrader(mark, source.ids[question])
        self.model.marks.append(mark)

    def _in_nbgrader(self, mark, cell):
        address = URL.create("sqlite", database=str(self.root / "gradebook.db"))
        with Gradebook(str(address), "regression") as gradebook:
            where = self.registered.notebook, self.name, mark.student
            grade = gradebook.find_grade(cell, *where)
            grade.manual_score, grade.needs_manual_grade = mark.points, False
            cell = answer_cell(mark.question) if mark.question in KEYED else cell
            gradebook.find_comment(cell, *where).manual_comment = mark.comment
            gradebook.db.commit()

    def undo(self, mark):
        self.at_the_desk(lambda book: book.undo(mark.action, "marker"))
        mark.undone = True

    def at_the_desk(self, act):
        course = Course.open(self.root)
        with open_gradebook(course) as gradebook:
            return act(MarkBook(course, gradebook, self.name))

    # What goes out.

    def exported(self):
        """The marks in the file for the LMS, out of 20, and the pages in its zip."""
        header, *rows = simulated.read_csv(self.root / "marks.csv")
        at = next(n for n, each in enumerate(header) if re.match("Homework 1|Grade$", each))
        marks = {
            student: float(row[at])
            for student in self.students
            for row in rows
            if {student, f"#{student}"} & set(row) and row[at]
        }
        with zipfile.ZipFile(self.root / "pages.zip") as pages:
            return marks, {name: pages.read(name).decode() for name in pages.namelist()}


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def secrets_in(texts):
    return [secret for text in texts for secret in SECRETS if secret in text.replace("&#39;", "'")]
