"""An author's own quantities, and ways to take answers apart and put them together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fitmark.answers.values import label
from fitmark.calculation.quantity import BadKey, Formula, Labels, Mistake, Quantity, parameters
from fitmark.key import shortcuts as known
from fitmark.key.own_models import either_model
from fitmark.key.step import as_step

_SCALES = (
    "probability", "odds", "log-odds", "coefficient", "ratio", "percent", "p-value",
    "log-likelihood", "deviance",
)  # fmt: skip


def quantity(
    formula: Formula,
    /,
    *,
    steps: str | Formula | None = None,
    mistakes: Sequence[Mistake] = (),
    exact: bool = False,
    scale: str | None = None,
    labels: Sequence[Any] | None = None,
    also: Sequence[Formula] = (),
    shortcuts: Sequence[str] | None = None,
    **inputs: Any,
) -> Quantity:
    """A quantity of your own: a formula, and its inputs by name.

    key.quantity(lambda b: b / 4, b=key.coefficient("fit", "int_rate"), steps="b / 4 is {value}.")
    """
    if scale is not None and scale not in _SCALES:
        raise BadKey(f"scale must be one of {', '.join(_SCALES)}, not {scale!r}.")
    if "value" in inputs:
        raise BadKey("Give the input `value` another name: that one stands for the result.")
    for name in parameters(formula) or ():
        if name in (quantity.__kwdefaults__ or ()):
            raise BadKey(f"{name}= is an option of quantity. Give that input another name.")
        if name not in inputs and not getattr(formula, "__defaults__", None):
            raise BadKey(f"The formula takes {name!r}, but no input has that name.")
    given = {name: as_step(each) for name, each in inputs.items()}
    if shortcuts is None:
        # What a library may fairly supply as an input is no shortcut to this step.
        fair = {name for each in given.values() for step in each.tree for name in step.shortcuts}
        shortcuts = list((known.PREDICTION | known.CUTPOINTS | known.LR_TEST) - fair)
    return Quantity(
        formula,
        given,
        steps,
        tuple(mistakes),
        scale,
        exact=exact,
        labels=labels,
        also=tuple(also),
        unshown=1,
        shortcuts=frozenset(shortcuts),
    )


def answer(variable: str) -> Quantity:
    """An earlier answer, where a bare string would mean something else.

    key.answer("fit")
    """
    return as_step(variable)


def either(first: Any, *others: Any) -> Quantity:
    """Any of these is right.

    key.either(key.aic("fit"), key.bic("fit"))
    """
    options = {f"option{i}": as_step(each) for i, each in enumerate((first, *others))}
    main = options["option0"]
    if main.model is not None:
        return either_model(list(options.values()))
    if main.opaque:
        raise BadKey("either() takes numbers or models. For a choice, list the letters that pass.")
    picks: dict[Formula, str] = {(lambda name=name, **x: x[name]): name for name in options}
    usual, *also = picks
    return Quantity(
        usual,
        options,
        also=also,
        picked_by=picks,
        labels="option0",
        inherits=("option0",),
        scale=main.scale,
        exact=all(each.exact for each in options.values()),
        shortcuts=main.shortcuts,
        any_order=main.any_order,
    )


def entry(whole: Any, *where: Any, mistakes: Sequence[Mistake] = ()) -> Quantity:
    """One entry of a vector or table, by label or else by position.

    key.entry(key.coefficient_interval("fit", "int_rate"), "upper")
    """
    source = as_step(whole)
    return Quantity(
        lambda whole, labels: whole[place_of(labels, *where)],
        {"whole": source},
        mistakes=mistakes,
        reads_labels="whole",
        inherits=("whole",),
        scale=source.scale,
        exact=source.exact,
        shortcuts=source.shortcuts,
    )


def place_of(labels: Labels | None, *where: Any) -> tuple[int, ...]:
    places = []
    for axis, wanted in enumerate(where):
        if labels and label(wanted) in labels[axis]:
            places.append(labels[axis].index(label(wanted)))
        elif isinstance(wanted, (int, np.integer)):
            places.append(int(wanted))
        else:
            has = ", ".join(labels[axis]) if labels else "no labels"
            raise BadKey(f"There is no entry {wanted!r}. There are: {has}.")
    return tuple(places)
