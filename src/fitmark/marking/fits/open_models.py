"""Questions that leave the model to the student: one of several, or any that meets conditions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fitmark.answers import Value
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.model_steps import solution_of
from fitmark.calculation.quantity import Quantity
from fitmark.errors import ModelError
from fitmark.marking.fits.explanations import PREDICTOR_UNKNOWN, quoted
from fitmark.marking.fits.judgement import Judgement
from fitmark.marking.fits.judging import judge
from fitmark.marking.fits.terms import RECORDED, TERMS, term_name, variables_of
from fitmark.models import Fit, Reference
from fitmark.models.design import Column
from fitmark.models.names import plain
from fitmark.models.rows import variables_in

UNMET = "conditions-not-met"


@dataclass(frozen=True)
class Conditions:
    must_have: tuple[str, ...] = ()
    choose_from: tuple[str, ...] | None = None
    at_least: int = 1
    at_most: int | None = None
    tests: tuple[tuple[Callable[[Fit], object], str], ...] = ()

    def required(self, example: Fit) -> list[Column]:
        names = set(map(plain, self.must_have))
        return [column for column in example.design.columns if plain(term_name(column)) in names]

    def unmet(self, example: Fit, fit: Fit, missing: Sequence[Column] = ()) -> list[str]:
        """A sentence for each. `missing` are the example's columns that the fit lacks."""
        used = variables_of(fit.design.columns)
        barred = used & set(variables_in(example.need("response").code))
        if self.choose_from is not None:
            barred |= used - set(self.choose_from) - variables_of(self.required(example))
        lacking = [term_name(column) for column in self.required(example) if column in missing]
        most = self.at_most
        checks = [
            (lacking, f"It must have {quoted(lacking)}."),
            (barred, f"It may not use {quoted(sorted(barred))}."),
            (len(used) < self.at_least, f"It needs at least {_predictors(self.at_least)}."),
            (most and len(used) > most, f"It may have at most {_predictors(most or 0)}."),
            (not fit.converged, "Its predictors separate the outcome, so it has no estimates."),
        ]
        unmet = [sentence for fails, sentence in checks if fails]
        return unmet or [sentence for test, sentence in self.tests if not test(fit)]


def _predictors(count: int) -> str:
    return f"{count} predictor{'s' * (count != 1)}"


@dataclass(eq=False, repr=False)
class OpenModel(Quantity):
    """Its inputs are the references that pass. With `conditions`, its one input is an example."""

    conditions: Conditions | None = None


def judge_answer(asked: Quantity, answer: Value) -> Judgement:
    if not isinstance(asked, OpenModel):
        return judge(Evaluation().value(solution_of(asked)).point, answer)
    references = [Evaluation().value(each).point for each in asked.inputs.values()]
    if asked.conditions:
        return _judge_own(references[0], asked.conditions, answer)
    judged = [judge(reference, answer) for reference in references]
    # A faulty fit is told how it differs from the model that it is nearest to.
    return min(
        judged, key=lambda each: (not each.accepted, not _is_alike(each), len(each.findings))
    )


def _is_alike(found: Judgement) -> bool:
    theirs, ours = found.setup, found.reference.setup
    return theirs is not None and (theirs.family, theirs.link) == (ours.family, ours.link)


def _judge_own(example: Reference, conditions: Conditions, answer: Value) -> Judgement:
    """Against the example, with the student's terms in place of its own."""
    first = found = judge(example, answer)
    if first.terms is None:
        is_only_fault = first.is_a_fit and first.findings.keys() <= set(TERMS)
        return replace(first, findings={}, unsettled=PREDICTOR_UNKNOWN) if is_only_fault else first
    # Once their variables are known, powers and interactions of those can be traced too.
    for _ in range(2):
        if found.terms and found.findings.keys() & set(TERMS):
            known = [column for column in found.terms.basis if RECORDED not in column.name]
            if example.fit.family.has_intercept and not found.terms.has_constant:
                known.insert(0, Column())
            design = replace(example.setup.design, columns=tuple(known))
            try:
                found = judge(example.altered(replace(example.setup, design=design)), answer)
            except ModelError:
                break
    if found.findings.keys() & set(TERMS):
        return replace(found, findings={}, unsettled=PREDICTOR_UNKNOWN)
    unmet = conditions.unmet(example.fit, found.reference.fit, first.terms.missing)
    if not unmet:
        return found
    findings = {name: text for name, text in found.findings.items() if name != "not-converged"}
    return replace(found, findings=findings | {UNMET: " ".join(unmet)})
