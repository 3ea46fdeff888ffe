"""Simulated students, and the downloads and rosters that each LMS would make of them."""

import csv
import io
import zipfile
from dataclasses import dataclass, field
from datetime import datetime

from fitmark.results import QuestionResult, StudentResult

FRIDAY = datetime(2026, 3, 6, 21, 14)
LMSS = ["canvas", "moodle", "blackboard", "brightspace"]


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    login: str
    number: str
    user: int

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"u{self.user}@example.edu"

    def id(self, lms):
        return self.email if lms == "moodle" else self.login


MARA = Person("Mara", "Quill", "mquill", "0048213", 40117)
TOBIN = Person("Tobin", "Oakes", "t_oakes", "0048214", 40118)
ZOE = Person("Zoë Ann", "O'Brien-Núñez", "007", "0048215", 40119)
IRIS = Person("Iris", "Venn", "AD\\kv1", "0048216", 40120)
TWIN = Person("Mara", "Quill", "mquill2", "0048299", 40199)
CLASS = [MARA, TOBIN, ZOE, IRIS]


@dataclass
class Work:
    person: Person
    files: dict = field(default_factory=lambda: {"hw.ipynb": "work"})
    when: datetime = FRIDAY
    late: bool = False


def _canvas(work):
    name = "".join(filter(str.isalnum, (work.person.last + work.person.first).lower()))
    start = f"{name}_{'LATE_' * work.late}{work.person.user}"
    first_id = int(work.when.timestamp()) * 10
    return {f"{start}_{first_id + n}_{f}": text for n, (f, text) in enumerate(work.files.items())}


def _moodle(work):
    folder = f"{work.person.name}_{work.person.user + 700000}_assignsubmission_file"
    return {f"{folder}/{name}": text for name, text in work.files.items()}


def _blackboard(work):
    username = work.person.login.replace("\\", "_")
    start = f"Home_work 1_{username}_attempt_{work.when:%Y-%m-%d-%H-%M-%S}"
    listed = "".join(f"\tOriginal filename: {f}\n\tFilename: {start}_{f}\n\n" for f in work.files)
    receipt = (
        f"Name: {work.person.name} ({work.person.login})\nAssignment: Homework 1\n"
        f"Date Submitted: {work.when:%A, %B %d, %Y %I:%M:%S %p} EST\nCurrent Grade: None\n\n"
        f"Submission Field:\nNone.\n\nComments:\nNone.\n\nFiles:\n{listed or 'No files.'}"
    )
    return {f"{start}.txt": receipt} | {f"{start}_{f}": text for f, text in work.files.items()}


def _brightspace(work):
    when = work.when
    time = f"{when:%b} {when.day}, {when.year} {when.hour % 12 or 12}{when:%M %p}"
    folder = f"{work.person.user}-77310 - {work.person.name} - {time}"
    return {f"{folder}/{name}": text for name, text in work.files.items()} | {"index.html": ""}


def entries(lms, works):
    layout = dict(zip(LMSS, [_canvas, _moodle, _blackboard, _brightspace], strict=True))[lms]
    return {name: text for work in works for name, text in layout(work).items()}


def write_zip(path, contents, made=FRIDAY):
    with zipfile.ZipFile(path, "w") as zipped:
        for name, text in contents.items():
            zipped.writestr(zipfile.ZipInfo(name, made.timetuple()[:6]), text)
    return path


def roster_rows(lms, people, works=(), maximum=20):
    times = {work.person: f"{work.when:%A, %d %B %Y, %I:%M %p}" for work in works}
    if lms == "canvas":
        header = "Student|ID|SIS User ID|SIS Login ID|Section|Homework 1 (88120)|Current Score"
        rows = [
            ["", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", f"{maximum}.00", "(read only)"],
            *([f"{p.last}, {p.first}", p.user, p.number, p.login, "A", "3.00", 15] for p in people),
            ["Student, Test", 49999, "", "5f2a9c", "A", "", ""],
        ]
    elif lms == "moodle":
        header = (
            "Identifier|Full name|Email address|Status|Grade|Maximum Grade|Grade can be changed|"
            "Last modified (submission)|Last modified (grade)|Feedback comments"
        )
        middle = ["Submitted", "3.00", f"{maximum}.00", "Yes"]
        rows = [
            [f"Participant {p.user + 700000}", p.name, p.email, *middle, times.get(p, "-"), "-", ""]
            for p in people
        ]
    elif lms == "blackboard":
        header = ["Last Name", "First Name", "Username", "Student ID", "Last Access"]
        header += ["Total [Total Pts: up to 20 Score] |5550100"]
        header += [f"Homework 1 [Total Pts: {maximum} Score] |5550123"]
        rows = [[p.last, p.first, p.login, p.number, "", "3.00", "3.00"] for p in people]
    elif lms == "brightspace":
        header = (
            "OrgDefinedId|Username|Last Name|First Name|Email|"
            f"Homework 1 Points Grade <Numeric MaxPoints:{maximum} Weight:5>|End-of-Line Indicator"
        )
        rows = [[f"#{p.number}", f"#{p.login}", p.last, p.first, p.email, 3, "#"] for p in people]
    else:
        header, rows = "Username|Name|Email", [[p.login, p.name, p.email] for p in people]
    header = header.split("|") if isinstance(header, str) else header
    return [header, *([str(cell) for cell in row] for row in rows)]


def write_csv(path, rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def result(student, score, status="graded", waits=False, name=""):
    if score is None:
        return StudentResult(student, status, None, 20, name)
    questions = (
        QuestionResult("fit", "hw", "Fit", "partial", score, 18),
        QuestionResult("essay", "hw", "Essay", "manual", None if waits else 0, 2),
    )
    return StudentResult(student, status, score, 20, name, questions)
