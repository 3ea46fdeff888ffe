"""Writes the class report beside the feedback pages that it links to."""

import os
from pathlib import Path
from urllib.parse import quote

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.course.handback.feedback import refresh_feedback
from fitmark.files import write_atomically
from fitmark.reports.class_report import class_report
from fitmark.results import QuestionResult


def write_report(course: Course, name: str) -> Path:
    results = refresh_feedback(course, name)
    assignment = load_assignment(course, name)
    path = course.root / "reports" / f"{name}.html"

    def link(student: str, question: QuestionResult | None) -> str:
        notebook = question.notebook if question else assignment.notebooks[0].name
        page = course.feedback(student, name) / f"{notebook}.html"
        return quote(Path(os.path.relpath(page, path.parent)).as_posix())

    write_atomically(path, class_report(assignment.title, results, link))
    return path
