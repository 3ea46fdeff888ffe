import shutil

import pytest
from nbgrader.coursedir import CourseDirectory

from fitmark.assignments.deadlines import IMPORT_FILE, TIMESTAMP_FILE, read_receipt
from fitmark.assignments.folder import Course
from fitmark.lms.exporting import export_grades
from fitmark.lms.importing import import_download
from tests.lms.simulated import CLASS, FRIDAY, entries, read_csv, roster_rows, write_csv, write_zip


class Desk:
    """A course with one assignment, and an instructor's downloads folder."""

    def __init__(self, folder):
        self.folder, self.root = folder, folder / "course"
        self.add_assignment("hw")
        self.set_up("")

    def add_assignment(self, name):
        (self.root / "source" / name).mkdir(parents=True)
        (self.root / "source" / name / f"{name}.ipynb").touch()

    def set_up(self, settings, zone="America/New_York"):
        (self.root / "fitmark.toml").write_text(f'time_zone = "{zone}"\n{settings}')
        self.course = Course(CourseDirectory(root=str(self.root)))

    def download(self, lms, works, people=CLASS, roster=None, extra=None, **options):
        made = max((work.when for work in works), default=FRIDAY)
        rows = roster or roster_rows(lms, people, works)
        return self.bring(entries(lms, works) | (extra or {}), rows, made, **options)

    def bring(self, contents, rows, made=FRIDAY, assignment="hw", **options):
        zipped = write_zip(self.folder / "download.zip", contents, made)
        roster = write_csv(self.folder / "roster.csv", rows)
        return import_download(self.course, assignment, zipped, roster, **options).report

    def export(self, results, to, assignment="hw", **options):
        out = self.folder / "grades.csv"
        options.setdefault("column", "Homework 1")
        report = export_grades(self.course, assignment, results, to, out, **options)
        return read_csv(out), report

    def forget_work(self):
        for folder in (self.root / "submitted", self.course.state / "attempts"):
            shutil.rmtree(folder, ignore_errors=True)

    def work(self, assignment="hw"):
        found = {}
        for student in self.course.students_with_work(assignment):
            folder = self.course.submitted(student, assignment)
            files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
            ours = (TIMESTAMP_FILE, IMPORT_FILE)
            found[student] = {name: p.read_text() for name, p in files.items() if name not in ours}
        return found

    def receipt(self, student):
        return read_receipt(self.course.submitted(student, "hw"), self.course.settings)

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
