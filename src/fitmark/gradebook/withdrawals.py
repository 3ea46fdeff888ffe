"""Students who were given somebody else's work, until `import --assign` took it away."""

import msgspec

from fitmark.assignments.folder import Course
from fitmark.errors import FitmarkError


class _Imported(msgspec.Struct):
    withdrawn: set[str] = set()


def read_withdrawn(course: Course, assignment: str) -> set[str]:
    path = course.state / "lms" / "assignments" / f"{assignment}.json"
    if not path.exists():
        return set()
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Imported).withdrawn
    except msgspec.DecodeError as error:
        raise FitmarkError(
            f"{path} is damaged. Restore it from a backup, or remove it and import again."
        ) from error
