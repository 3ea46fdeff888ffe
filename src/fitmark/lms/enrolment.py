"""Students in nbgrader's gradebook."""

from collections.abc import Iterable

from nbgrader import api

from fitmark.lms.common import Student


def enrolled_in(gradebook: api.Gradebook) -> list[Student]:
    rows = gradebook.db.execute(api.Student.__table__.select())
    return [Student(r.id, r.first_name or "", r.last_name or "", r.email or "") for r in rows]


def enrol(gradebook: api.Gradebook, students: Iterable[Student]) -> None:
    """In one transaction: nbgrader's own call commits once for each student."""
    rows = {row.id: row for row in gradebook.students}
    for student in students:
        row = rows.get(student.id) or api.Student(id=student.id)
        if student.name:
            row.first_name, row.last_name = student.first[:128] or None, student.last[:128] or None
        row.email = student.email[:128] or row.email
        gradebook.db.add(row)
    gradebook.db.commit()
