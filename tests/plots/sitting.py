"""Marks a plot that is drawn after an assignment's model answers, in a real runner."""

from functools import cache
from pathlib import Path

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import Keys
from fitmark.course.grading.question_marks import mark_questions
from fitmark.course.grading.work import Work
from fitmark.runner.job import Job

REPO = Path(__file__).parents[2]


@cache
def shipped(number):
    course = Course.open(REPO)
    assignment = load_assignment(course, course.find_assignment(number))
    return assignment, Keys(assignment, course.state / "cache")


def mark_plot(runner, number, code=None, student="s1", **instead):
    """`instead` replaces the answer cells that set those variables."""
    assignment, keys = shipped(number)
    (notebook,) = assignment.notebooks
    (question,) = [each for each in notebook.questions if each.plot_key]
    key = keys.of(notebook, assignment.pool.number_for(student))
    work = Work.of_solutions(notebook, student)
    cells = []
    for cell in work.cells:
        source = cell.source.replace('STUDENT_ID = ""', f'STUDENT_ID = "{student}"')
        for variable, other in instead.items():
            if notebook.is_answer(cell.released) and f"\n{variable} = " in f"\n{source}":
                source = other
        if cell.released == question.index and code is not None:
            source = code
        cells.append(type(cell)(**vars(cell) | {"source": source}))
    work = Work(notebook, cells, student)
    work.run = runner.submit(Job(work.steps(key.variables), assignment.working_files)).result()
    failure = work.result_at(question.index).failure
    assert failure is None, failure
    results, _ = mark_questions(work, key)
    return next(each for each in results if each.id == question.id)
