"""Model questions that leave the student a choice. Later answers are worked from their fit."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fitmark.calculation.model_steps import solution_of
from fitmark.calculation.quantity import BadKey, Formula, Quantity
from fitmark.key.current import current
from fitmark.key.step import as_step
from fitmark.marking.fits.open_models import Conditions, OpenModel
from fitmark.marking.fits.terms import term_name
from fitmark.models import Fit, Reference
from fitmark.models.names import listed, plain


def own_model(
    example: Any,
    *,
    must_have: Sequence[str] = (),
    choose_from: Sequence[str] | None = None,
    at_least: int = 1,
    at_most: int | None = None,
    require: Mapping[str, Callable[[Fit], object]] | None = None,
) -> Quantity:
    """Any model like `example` but for its terms, which must meet the conditions.

    key.own_model(key.logit("default ~ int_rate + long_term", data="loans"), must_have=["int_rate"])
    """
    (step,) = _fitted_models([as_step(example)], "own_model()")
    if at_least < 1 or (at_most is not None and at_most < at_least):
        raise BadKey("at_least= must be 1 or more, and no more than at_most=.")
    conditions = Conditions(
        _names(must_have),
        None if choose_from is None else _names(choose_from),
        at_least,
        at_most,
        tuple((test, sentence) for sentence, test in (require or {}).items()),
    )

    def checked(solved: Reference) -> Fit:
        fit = solved.fit
        terms = [term_name(column) for column in fit.design.columns if column.factors]
        if absent := [
            name for name in conditions.must_have if plain(name) not in map(plain, terms)
        ]:
            raise BadKey(
                f"must_have= names {listed(absent)}, which the example lacks. "
                f"Its terms: {listed(dict.fromkeys(terms))}."
            )
        for name in conditions.choose_from or ():
            solved.setup.rows.column(name)
        return fit

    solved = {"solved": solution_of(step)}
    own = OpenModel(checked, solved, opaque=True, model=step.model, conditions=conditions)
    meets = Quantity(lambda fit: not conditions.unmet(fit, fit), {"fit": own}, opaque=True)
    current().writing.conditions.append((meets, "the example does not meet its own conditions"))
    return own


def either_model(options: Sequence[Quantity]) -> Quantity:
    """`key.either`, for models."""
    first, *others = _fitted_models(options, "either()")
    if any(each.model.family.categorical != first.model.family.categorical for each in others):
        raise BadKey("The models in either() must have the same kind of outcome.")
    inputs = {"solved": solution_of(first)}
    for i, other in enumerate(others):
        inputs[f"other{i}"] = solved = solution_of(other)
        fits = Quantity(lambda solved: not solved.problems(), {"solved": solved}, opaque=True)
        current().writing.conditions.append((fits, f'"{other.model.formula}" cannot be fitted'))

    def fit_of(name: str) -> Formula:
        return lambda **solved: solved[name].fit

    usual, *also = map(fit_of, inputs)
    return OpenModel(usual, inputs, opaque=True, also=also, model=first.model)


def _fitted_models(steps: Sequence[Quantity], where: str) -> Sequence[Quantity]:
    for step in steps:
        if step.earlier or isinstance(step, OpenModel) or not getattr(step.model, "data", None):
            raise BadKey(f"Give {where} models to fit, such as key.logit(...), and nothing else.")
    return steps


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
