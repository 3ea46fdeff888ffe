"""What a student worked with: the data and variants of a release, and a set of libraries."""

import zlib
from collections.abc import Mapping, Sequence

from fitmark.assignments.assignment import Assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import Keys
from fitmark.course.grading import runs
from fitmark.course.grading.elsewhere import other_versions
from fitmark.course.grading.submission_marker import SubmissionMarker
from fitmark.course.grading.task import JobKey
from fitmark.course.grading.work import Work
from fitmark.digests import digest
from fitmark.runner.job import Job
from fitmark.submissions import Submission


class Handed:
    """Today's questions and keys, on the data and variants of one release."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.assignment = assignment
        self.keys = Keys(assignment, course.state / "cache")
        self.marker = SubmissionMarker(self.keys, course.students_with_work(assignment.name))
        self._given = digest(assignment.working_files, assignment.unrecorded_data)
        editable = course.config.Autograde.get("exclude_overwriting", {}).get(assignment.name, ())
        self._fixed = assignment.working_files.keys() - editable

    def works(
        self, student: str, submission: Submission, environment: str, libraries: Mapping[str, str]
    ) -> dict[JobKey, Work]:
        return {
            JobKey(self.assignment.release_id, environment, notebook.name): Work(
                notebook,
                submission.notebooks[notebook.name],
                student if self.assignment.pool else None,
                saved=submission.saved[notebook.name],
                libraries=libraries,
            )
            for notebook in self.assignment.notebooks
        }

    def job(self, student: str, work: Work, submission: Submission) -> tuple[Job, str]:
        """Without the files that everybody was given; and a digest of all that it depends on."""
        assignment, pool = self.assignment, self.assignment.pool
        files = {name: file for name, file in submission.files.items() if name not in self._fixed}
        steps = work.steps(self.keys.of(work.notebook, pool.draws[0] if pool else None).variables)
        scripts = (c for name, c in (assignment.side_files | files).items() if name.endswith(".py"))
        # Only on demand, since saving a notebook again would otherwise run it again.
        if any("ipynb" in step.source or "%run" in step.source for step in steps) or any(
            b"ipynb" in script for script in scripts
        ):
            files |= submission.notebook_files
        links = assignment.working_links
        job = Job(steps, files, seed=_seed(student), limits=assignment.limits, links=links)
        return job, runs.job_digest(job, self._given, work.libraries)

    def lane(self, student: str) -> int:
        return self.assignment.pool.number_for(student) if self.assignment.pool else _seed(student)


def environments_for(
    submission: Submission, available: Mapping[str, Mapping[str, str]]
) -> Sequence[str]:
    """The one most like the student's. If the notebook ran and does not say on what, each."""
    saved = submission.libraries
    if not saved.keys() - {"python"}:
        ran = any(cell.ran for cells in submission.notebooks.values() for cell in cells)
        return list(available)[: None if ran else 1]

    def distance(name: str) -> tuple[int, int]:
        here = available[name]
        minor = [v.split(".")[:2] != here.get(n, "").split(".")[:2] for n, v in saved.items()]
        return len(other_versions(saved, here)), sum(minor)

    return [min(available, key=distance)]


def _seed(student: str) -> int:
    return zlib.crc32(student.encode(errors="replace"))
