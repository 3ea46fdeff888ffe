"""Puts a draft together, and moves it into source/ only once it verifies."""

import contextlib
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nbformat
import tomlkit
from patsy import PatsyError

from fitmark.assignments.assignment import load_assignment
from fitmark.assignments.folder import Course
from fitmark.assignments.variants import DECLARATION
from fitmark.calculation.answer_key import quietly
from fitmark.course.drafting import fit_questions
from fitmark.course.drafting.closing_questions import closing
from fitmark.course.drafting.draft_notebook import notebook_of
from fitmark.course.drafting.exercise import DraftSection
from fitmark.course.drafting.profile_questions import profile_sections
from fitmark.course.drafting.request import Request
from fitmark.course.drafting.selection import Selector
from fitmark.course.drafting.slope_questions import slope_sections
from fitmark.course.drafting.study import Study
from fitmark.course.drafting.tidying import Tidied
from fitmark.course.preparing.verify import Verification, verify
from fitmark.course.running import Progress, Runner, no_progress
from fitmark.errors import FitmarkError, ModelError, WrongCall
from fitmark.models.names import listed, split_outside_brackets

FEWEST_QUESTIONS = 8
_ESSENTIAL = {"fit", "plot", "note"}
_UNSUITABLE_NAME = re.compile(r'^[.\s-]|[.\s]$|^$|[/\\:*?"<>|+\x00-\x1f]')


@dataclass(frozen=True)
class Draft:
    notebook: Path
    verification: Verification
    notes: list[str]
    """What was changed, guessed or left out."""


def write_draft(
    course: Course,
    name: str,
    request: Request,
    variants: int,
    runner: Runner,
    progress: Progress = no_progress,
) -> Draft:
    if _UNSUITABLE_NAME.search(name):
        raise WrongCall(f'"{name}" will not do for a folder. Use a name such as 03-admissions.')
    if course.source(name).exists():
        raise WrongCall(f"There is already an assignment called {name}. Choose another name.")
    # A folder whose name starts with a dot is no assignment to any other command.
    staged = f".draft-{os.getpid()}"
    try:
        with quietly():
            plan = _plan(request)
        runner.warm_up()
        while True:
            plan.write(course, course.source(staged), name, variants)
            found = verify(course, load_assignment(course, staged), runner, progress)
            if found.ok:
                break
            plan.give_way(found.problems)
        course.source(staged).rename(course.source(name))
    except WrongCall:
        raise
    except (FitmarkError, ModelError, PatsyError) as error:
        raise FitmarkError(f"No draft was written. {_for_the_command(str(error))}") from error
    finally:
        shutil.rmtree(course.source(staged), ignore_errors=True)
    notebook = course.source(name) / f"{name}.ipynb"
    return Draft(notebook, replace(found, assignment=name), plan.notes)


def _plan(request: Request) -> "_Plan":
    try:
        return _Plan(Study(Tidied(request)))
    except FitmarkError:
        if not request.takes("inflation") or request.inflation or "|" in request.formula:
            raise
        # Excess zeros that do not show overall may show along one predictor.
        for term in split_outside_brackets(request.formula.partition("~")[2], "+"):
            with contextlib.suppress(FitmarkError, ModelError, PatsyError):
                plan = _Plan(Study(Tidied(replace(request, inflation=term.strip()))))
                plan.study.notes.append(f"Took {term.strip()} for --inflation.")
                return plan
        raise


def _for_the_command(message: str) -> str:
    """Without the cures that are for a key's author."""
    message = re.sub(r"(, or| Reword the question.*, or) add drop=\[.*?\]", "", message)
    message = re.sub(r", or leave (them|those rows) out with rows=.*", ".", message)
    return re.sub(r"\bkey\.(\w+)", r"--model \1", message).replace("..", ".")


class _Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.optimisers = fit_questions.optimisers(study)
        self.selector = Selector(study, fit_questions.the_fit(study, self.optimisers[0]))
        chosen = [
            self.selector.best(candidates)
            for candidates in (
                [fit_questions.opening(study)],
                slope_sections(study),
                profile_sections(study),
                fit_questions.comparisons(study, ""),
            )
        ]
        self.places, self.chosen = [each[0] for each in chosen], [each[1] for each in chosen]
        self.unprovable = {name: text for *_, why in chosen for name, text in why.items()}
        self.unreached: dict[str, str] = {}
        """Questions that `verify` refused with today's optimiser."""
        self.rough: set[str] = set()
        """Optimisers that pass the fit but not all that follows, and so come last."""

    @property
    def sections(self) -> list[DraftSection]:
        study, optimiser = self.study, self.optimisers[0]
        comparison = list(fit_questions.comparisons(study, optimiser))[self.places[3]]
        fit, end = (
            fit_questions.the_fit(study, optimiser),
            closing(study, study.slopes[self.places[1]]),
        )
        sections = [self.chosen[0], fit, *self.chosen[1:3], comparison, end]
        return [each.without(self.unprovable | self.unreached) for each in sections]

    @property
    def notes(self) -> list[str]:
        notes = [*self.study.notes]
        if self.selector.rows == len(self.study.table):
            notes.append("Every student has all the rows, so only their values differ.")
        if left_out := [title for section in self.sections for title in section.left_out]:
            notes.append(
                f"Left out questions that cannot be marked safely on these data: "
                f"{listed(left_out)}."
            )
        return notes

    def give_way(self, problems: Sequence[str]) -> None:
        """Another optimiser if the solutions fell short, or one question fewer, or all the rows."""
        ids = {each.id for section in self.sections for each in section.exercises}
        blamed = [(re.split("[ :]", text)[0], text) for text in problems]
        blamed.sort(key=lambda each: each[0] != "fit")
        name, text = next((each for each in blamed if each[0] in ids), ("", " ".join(problems)))
        fell_short = any("The solution does" in each or "It fails." in each for each in problems)
        current, *others = self.optimisers
        if fell_short and others and name == "fit":
            self.optimisers, self.unreached = others, {}
        elif fell_short and others and current not in self.rough:
            self.optimisers = [*others, current]
            self.rough.add(current)
        elif name and name not in _ESSENTIAL:
            self.unreached[name] = text
        elif self.selector.rows < len(self.study.table):
            self.selector.rows, self.unreached = len(self.study.table), {}
            self.optimisers = fit_questions.optimisers(self.study)
        else:
            raise FitmarkError(f"It would not verify: {text}")

    def write(self, course: Course, folder: Path, name: str, variants: int) -> None:
        study, sections, rows = self.study, self.sections, self.selector.rows
        if sum(len(each.exercises) for each in sections) < FEWEST_QUESTIONS:
            why = next(iter((self.unreached | self.unprovable).values()))
            raise FitmarkError(f"Too few questions can be marked safely on these data. {why}")
        values: dict[str, list[Any]] = {}
        for option in (option for section in sections for option in section.options):
            for key, value in option.items():
                values[key] = sorted({*values.get(key, ()), value})
        sampled = {"rows": {study.name: rows}} if rows < len(study.table) else {}
        (folder / "data").mkdir(parents=True, exist_ok=True)
        study.table.to_csv(folder / "data" / f"{study.name}.csv", index=False, lineterminator="\n")
        declaration = tomlkit.dumps({"count": variants, **sampled, "values": values})
        (folder / DECLARATION).write_text(declaration, encoding="utf-8")
        nbformat.write(notebook_of(study, sections, rows, course.config), folder / f"{name}.ipynb")
