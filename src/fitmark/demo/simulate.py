"""A simulated class hands in real notebooks."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from msgspec.structs import asdict

from coursetools import Variant
from fitmark import marking
from fitmark.assignments.assignment import Assignment, Notebook
from fitmark.assignments.folder import Course
from fitmark.assignments.keys import Keys
from fitmark.demo import habits
from fitmark.demo.prose_and_plots import write_and_draw
from fitmark.demo.sitting import Sitting
from fitmark.files import write_folder


@dataclass(frozen=True)
class Persona:
    story: str
    habit: Callable[[Sitting, Random], None]
    types_id: bool = True
    copies: bool = False
    file_name: str = "{}.ipynb"


RIGHT = [
    Persona("as in the lecture", habits.follows_the_lecture),
    Persona("binomial GLM", habits.prefers_glm),
    Persona("shuffled rows", habits.shuffles_the_rows),
    Persona("answers in arrays", habits.keeps_arrays),
    Persona("rounded by hand", habits.uses_a_calculator),
    Persona("renamed the file", habits.follows_the_lecture, file_name="{} (1).ipynb"),
    Persona("forgot their id", habits.follows_the_lecture, types_id=False),
]
EARLY_SLIP = Persona("one early slip", habits.slips_early)
COPIER = Persona("copied numbers", habits.follows_the_lecture, copies=True)
BLANK = Persona("blank", habits.leaves_it_blank)
FAILING_CELL = Persona("a failing cell", habits.mistypes_a_name)
ERRING = Persona("classic mistakes", habits.makes_mistakes)
_CAST = [*RIGHT, EARLY_SLIP, Persona("probit", habits.fits_a_probit), FAILING_CELL, BLANK, COPIER]


def cast(size: int) -> dict[str, Persona]:
    return {
        f"s{number:03}": _CAST[number - 1] if number <= len(_CAST) else ERRING
        for number in range(1, size + 1)
    }


def simulate_class(course: Course, assignment: Assignment, size: int = 24) -> dict[str, Persona]:
    keys, pool = Keys(assignment, course.state / "cache"), assignment.pool
    personas = cast(size)

    def sitting(notebook: Notebook, typed_id: str, numbers_of: str) -> Sitting:
        key = keys.of(notebook, pool.number_for(numbers_of) if pool else None)
        return Sitting(notebook, typed_id, marking.all_expected(key))

    for student, persona in personas.items():
        files = {}
        typed_id = student if persona.types_id else ""
        for notebook in assignment.notebooks:
            work, numbers_of = sitting(notebook, typed_id, typed_id), typed_id
            persona.habit(work, Random(f"{assignment.name} {student}"))
            if persona.copies and pool:
                friend = next(s for s in personas if pool.number_for(s) != pool.number_for(student))
                work, numbers_of = sitting(notebook, typed_id, friend), friend
                habits.uses_a_calculator(work, Random())
            my = pool and Variant(asdict(pool), pool.number_for(numbers_of), assignment.folder)
            write_and_draw(work, my, 1 if persona in RIGHT else 0.55, Random(f"{student} writes"))
            files[persona.file_name.format(notebook.name)] = work.text(assignment.stamp).encode()
        write_folder(course.submitted(student, assignment.name), files)
    return personas
