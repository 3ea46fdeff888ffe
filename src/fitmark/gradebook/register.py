"""Makes the gradebook's list of cells match the source, even after marking has begun."""

import json
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.deadlines import due
from fitmark.assignments.folder import Course
from fitmark.assignments.source import nbgrader_of
from fitmark.gradebook import scores
from fitmark.gradebook.database import back_up
from fitmark.gradebook.hand_marks import Overlay
from fitmark.gradebook.in_step import Columns, changing
from fitmark.gradebook.ledger import SOURCE, Entry, Ledger, Questions
from fitmark.gradebook.records import question_key
from fitmark.gradebook.rubric import asked_today, identify
from fitmark.gradebook.student_ids import groups

Wanted = dict[tuple[type, str], dict[str, Any]]


def register(course: Course, gradebook: api.Gradebook, assignment: Assignment) -> list[str]:
    """Returns what the instructor should hear about questions that were removed."""
    name = assignment.name
    deadline = due(course.settings, name)
    row = gradebook.update_or_create_assignment(name, **({"duedate": deadline} if deadline else {}))
    ledger = Ledger(gradebook, name, [])
    asked, overlay = identify(ledger, assignment), Overlay(ledger, {}, {})
    dropped = {each.key for each in asked if overlay.is_dropped(each.identity)}
    wanted = {each.name: _wanted_cells(each, dropped) for each in assignment.notebooks}
    stored = {notebook.name: notebook for notebook in row.notebooks}
    if asked == asked_today(ledger) and _is_as_wanted(stored, wanted):
        return []
    old_names, new_names = stored.keys() - wanted.keys(), wanted.keys() - stored.keys()
    if len(old_names) == len(new_names) == 1:
        stored[new_names.pop()] = stored.pop(old_names.pop())
    removed = [
        cell
        for notebook, entry in stored.items()
        for key, cell in _stored_cells(entry).items()
        if key not in wanted.get(notebook, {})
    ]
    news = []
    if row.submissions and any(isinstance(cell, api.BaseCell) for cell in removed):
        backup = back_up(course, gradebook).relative_to(course.root)
        still_asked = {each.identity for each in asked}
        renamed = {each.key for each in asked_today(ledger) if each.identity in still_asked}
        questions = [cell for cell in removed if isinstance(cell, api.GradeCell | api.TaskCell)]
        if gone := [
            c.name for c in questions if question_key(c.notebook.name, c.name) not in renamed
        ]:
            news.append(
                f"Removed {', '.join(sorted(gone))} from the gradebook, which was saved as "
                f"{backup}. Hand marks come back if their question does."
            )
    with changing(gradebook, name, groups(course, name)) as columns:
        note_questions(columns.ledger, assignment)
        _remove(gradebook, removed, [stored[each] for each in stored.keys() - wanted.keys()])
        for notebook in assignment.notebooks:
            entry = stored.get(notebook.name) or _add_notebook(gradebook, row)
            entry.name = notebook.name
            entry.kernelspec = json.dumps(notebook.forms.released["metadata"].get("kernelspec", {}))
            gradebook.db.add(entry)
            _update_cells(gradebook, entry, wanted[notebook.name])
        gradebook.db.flush()
        columns.read_rows()
    return news


def note_questions(ledger: Ledger, assignment: Assignment) -> None:
    if (asked := identify(ledger, assignment)) != asked_today(ledger):
        ledger.add([Entry(Questions(asked))], SOURCE)


def show_points(columns: Columns) -> None:
    """In nbgrader too, a question that is dropped is worth nothing."""
    overlay = columns.overlay()
    for asked in asked_today(columns.ledger):
        points = 0.0 if overlay.is_dropped(asked.identity) else asked.points
        if columns.points.get(asked.key, points) != points:
            scores.write_points(columns.gradebook, columns.assignment, asked.key, points)
            columns.points[asked.key] = points


def _is_as_wanted(stored: dict[str, api.Notebook], wanted: dict[str, Wanted]) -> bool:
    cells = {name: _stored_cells(notebook) for name, notebook in stored.items()}
    same = {n: set(each) for n, each in cells.items()} == {n: set(w) for n, w in wanted.items()}
    return same and all(
        getattr(cells[name][key], column) == value
        for name, each in wanted.items()
        for key, values in each.items()
        for column, value in values.items()
    )


def _wanted_cells(notebook: Notebook, dropped: set[str]) -> Wanted:
    wanted: Wanted = {}
    for cell in notebook.forms.tested:
        meta = nbgrader_of(cell)
        if "checksum" not in meta or cell["cell_type"] == "raw":
            continue
        name, kind = meta["grade_id"], {"cell_type": cell["cell_type"]}
        for flag, table in (("grade", api.GradeCell), ("task", api.TaskCell)):
            if meta.get(flag):
                points = 0 if question_key(notebook.name, name) in dropped else meta["points"]
                wanted[table, name] = kind | {"max_score": float(points)}
        if meta.get("solution"):
            wanted[api.SolutionCell, name] = {}
        wanted[api.SourceCell, name] = kind | {
            "locked": not meta.get("solution"),
            "source": cell["source"],
            "checksum": meta["checksum"],
        }
    return wanted


def _stored_cells(notebook: api.Notebook) -> dict[tuple[type, str], Any]:
    cells = notebook.grade_cells + notebook.solution_cells + notebook.task_cells
    return {(type(cell), cell.name): cell for cell in cells + notebook.source_cells}


def _remove(gradebook: api.Gradebook, cells: list[Any], notebooks: list[api.Notebook]) -> None:
    ids = [cell.id for cell in cells]
    for table in (api.Grade, api.Comment) if ids else ():
        gradebook.db.execute(sql.delete(table).where(table.cell_id.in_(ids)))
    submissions = [submitted for notebook in notebooks for submitted in notebook.submissions]
    for row in cells + submissions + notebooks:
        gradebook.db.delete(row)


def _add_notebook(gradebook: api.Gradebook, assignment: api.Assignment) -> api.Notebook:
    submissions = assignment.submissions
    notebook = api.Notebook(assignment=assignment)
    for submission in submissions:
        gradebook.db.add(api.SubmittedNotebook(notebook=notebook, assignment=submission))
    return notebook


def _update_cells(gradebook: api.Gradebook, notebook: api.Notebook, wanted: Wanted) -> None:
    stored = _stored_cells(notebook)
    for (table, name), values in wanted.items():
        if cell := stored.get((table, name)):
            for column, value in values.items():
                setattr(cell, column, value)
            continue
        submissions = notebook.submissions
        cell = table(id=api.new_uuid(), name=name, notebook=notebook, **values)
        gradebook.db.add(cell)
        gradebook.db.flush()
        for submitted in submissions:
            if table in (api.GradeCell, api.TaskCell):
                gradebook.db.add(api.Grade(cell_id=cell.id, notebook_id=submitted.id))
            if table in (api.SolutionCell, api.TaskCell):
                gradebook.db.add(api.Comment(cell_id=cell.id, notebook_id=submitted.id))
