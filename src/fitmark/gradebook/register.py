"""Makes the gradebook's list of cells match the source, even after marking has begun."""

import json
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.deadlines import due
from fitmark.assignments.folder import Course
from fitmark.assignments.source import nbgrader_of
from fitmark.gradebook.database import back_up

Wanted = dict[tuple[type, str], dict[str, Any]]


def register(course: Course, gradebook: api.Gradebook, assignment: Assignment) -> list[str]:
    """Returns what the instructor should hear about marks that went with removed cells."""
    deadline = due(course.settings, assignment.name)
    row = gradebook.update_or_create_assignment(
        assignment.name, **({"duedate": deadline} if deadline else {})
    )
    wanted = {notebook.name: _wanted_cells(notebook) for notebook in assignment.notebooks}
    stored = {notebook.name: notebook for notebook in row.notebooks}
    old_names, new_names = stored.keys() - wanted.keys(), wanted.keys() - stored.keys()
    if len(old_names) == len(new_names) == 1:
        # A renamed notebook keeps its hand marks.
        stored[new_names.pop()] = stored.pop(old_names.pop())

    removed = [
        cell
        for name, notebook in stored.items()
        for key, cell in _stored_cells(notebook).items()
        if key not in wanted.get(name, {})
    ]
    news = []
    marked = sorted({cell.name for cell in removed if isinstance(cell, api.BaseCell)})
    if marked and row.submissions:
        backup = back_up(course, gradebook).relative_to(course.root)
        news.append(f"Removed {', '.join(marked)} from the gradebook. It was saved as {backup}.")
    _remove(gradebook, removed, [stored[name] for name in stored.keys() - wanted.keys()])
    for notebook in assignment.notebooks:
        entry = stored.get(notebook.name) or _add_notebook(gradebook, row)
        entry.name = notebook.name
        entry.kernelspec = json.dumps(notebook.forms.released["metadata"].get("kernelspec", {}))
        gradebook.db.add(entry)
        _update_cells(gradebook, entry, wanted[notebook.name])
    gradebook.db.commit()
    return news


def _wanted_cells(notebook: Notebook) -> Wanted:
    wanted: Wanted = {}
    for cell in notebook.forms.tested:
        meta = nbgrader_of(cell)
        if "checksum" not in meta or cell["cell_type"] == "raw":
            continue
        name, kind = meta["grade_id"], {"cell_type": cell["cell_type"]}
        for flag, table in (("grade", api.GradeCell), ("task", api.TaskCell)):
            if meta.get(flag):
                wanted[table, name] = kind | {"max_score": float(meta["points"])}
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
