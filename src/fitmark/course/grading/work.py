"""One student's notebook, lined up with the release: what to run, and what came of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from fitmark.assignments.assignment import Notebook
from fitmark.assignments.questions import Question
from fitmark.digests import digest
from fitmark.runner.job import Run, Step, StepResult
from fitmark.submissions import AlignedCell
from fitmark.submissions.saved import Saved

VARIANT_IN_USE = "coursetools:variant_in_use"
ID_IN_USE = "coursetools:id_in_use"


@dataclass
class Work:
    notebook: Notebook
    cells: Sequence[AlignedCell]
    student_id: str | None
    """Given when the assignment has variants."""
    run: Run | None = None
    saved: Saved = field(default_factory=Saved)
    libraries: Mapping[str, str] = field(default_factory=dict)
    """The versions that it is run on."""

    @classmethod
    def of_solutions(cls, notebook: Notebook, student_id: str | None) -> "Work":
        # A plot's key stands in its scheme, which must not run beside the solution.
        cells = list(map(notebook.solution_at, range(len(notebook.cells))))
        return cls(notebook, _in_place(notebook, cells), student_id)

    @classmethod
    def of_blank(cls, notebook: Notebook, student_id: str | None) -> "Work":
        return cls(notebook, _in_place(notebook, notebook.cells), student_id)

    def steps(self, variables: Callable[[str], tuple[str, ...]]) -> tuple[Step, ...]:
        # The id is there even if the student deleted or broke the cell that sets it.
        steps = [Step("" if self.student_id is None else f"STUDENT_ID = {self.student_id!r}")]
        for at in self._step_of:
            question = self.notebook.graded_at(self.cells[at].released)
            if question and question.kind == "key":
                variant = () if self.student_id is None else (VARIANT_IN_USE, ID_IN_USE)
                steps.append(Step(take=(*variables(question.id), *variant)))
            elif question and question.kind == "plain":
                source = self.notebook.forms.tested[question.index]["source"]
                steps.append(Step(source, test=True, hidden=self.hidden_lines(self.cells[at])))
            else:
                steps.append(Step(self.cells[at].source))
        return tuple(steps)

    @cached_property
    def _step_of(self) -> dict[int, int]:
        """Positions in `cells` of those that run, and their steps."""
        stub = self.notebook.forms.delimiters.code_stub
        running = [
            at
            for at, cell in enumerate(self.cells)
            if cell.cell_type == "code"
            and (cell.source.strip() not in ("", stub) or self.is_test(cell))
        ]
        return {at: step for step, at in enumerate(running, start=1)}

    def is_test(self, cell: AlignedCell) -> bool:
        question = self.notebook.graded_at(cell.released)
        return question is not None and question.kind != "manual"

    def hidden_lines(self, test: AlignedCell) -> tuple[int, ...]:
        """The numbers, from 1, of the lines of a test that the student does not have."""
        assert test.released is not None
        forms, inside, found = self.notebook.forms, False, []
        begin, end = forms.delimiters.hidden
        for number, line in enumerate(forms.tested[test.released]["source"].split("\n"), start=1):
            inside = begin in line or (inside and end not in line)
            found += [number] * inside
        return tuple(found)

    def is_own(self, cell: AlignedCell) -> bool:
        """Whether the student wrote something in it."""
        if cell.released is None:
            return bool(cell.source.strip() or cell.attachments)
        return not cell.untouched and not self.notebook.is_read_only(cell.released)

    def result_at(self, at: int) -> StepResult | None:
        assert self.run is not None
        return self.run.steps[self._step_of[at]] if at in self._step_of else None

    def ran(self) -> Iterator[tuple[int, AlignedCell, StepResult]]:
        assert self.run is not None
        for at, step in self._step_of.items():
            yield at, self.cells[at], self.run.steps[step]

    @cached_property
    def owners(self) -> list[Question | None]:
        """The question that each cell is work on."""
        owners: list[Question | None] = []
        upcoming = self.notebook.questions[-1]
        for cell in reversed(self.cells):
            upcoming = self.notebook.graded_at(cell.released) or upcoming
            index = cell.question if cell.released is None else cell.released
            owners.append(upcoming if index is None else self.notebook.question_at.get(index))
        return owners[::-1]

    def own_cells(self, question: Question) -> list[int]:
        return self._own_cells.get(question.id, [])

    @cached_property
    def _own_cells(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, (cell, owner) in enumerate(zip(self.cells, self.owners, strict=True)):
            if owner and self.is_own(cell):
                found.setdefault(owner.id, []).append(at)
        return found

    def answer_digest(self, question: Question) -> str:
        """Leaves out what an instructor's edit could change, such as the wording of a prompt."""
        cells = [self.cells[at] for at in self.own_cells(question)]
        lines = [line.rstrip() for cell in cells for line in cell.source.splitlines()]
        pictures = [cell.attachments for cell in cells if cell.attachments]
        return digest([line for line in lines if line], pictures)


def _in_place(notebook: Notebook, cells: list[dict]) -> list[AlignedCell]:
    return [
        AlignedCell(
            cell_type=cell["cell_type"],
            source=cell["source"],
            released=index,
            untouched=cell["source"] == notebook.cells[index]["source"],
            attachments={},
            question=None,
        )
        for index, cell in enumerate(cells)
    ]
