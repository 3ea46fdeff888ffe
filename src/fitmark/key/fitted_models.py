"""The model constructors that authors call. They read no data and fit nothing.

Each takes a patsy formula, `data`, and these options:

- `rows`: a pandas query that picks the rows to fit, such as "split == 'train'".
- `reference`: the reference level of factors, such as {"ses": "low"}.
- `fix_reference`: the prompt states the reference levels, so others are a mistake.
- `scikit_learn`: False when the question needs what scikit-learn lacks, such as standard errors.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from fitmark.answers.values import label
from fitmark.errors import ModelError
from fitmark.models.reference import Spec

Dispersion = Literal["pearson", "deviance"]


class Options(TypedDict, total=False):
    rows: str | None
    reference: Mapping[str, Any]
    fix_reference: bool
    scikit_learn: bool


def linear(formula: str, data: str, **options: Unpack[Options]) -> Spec:
    """Least squares, such as a linear probability model."""
    return Spec("linear", formula, data, **options)


def logit(formula: str, data: str, **options: Unpack[Options]) -> Spec:
    """Binary logistic regression of a 0/1 outcome."""
    return Spec("binomial", formula, data, **options)


def ordinal(formula: str, data: str, order: Sequence[Any], **options: Unpack[Options]) -> Spec:
    """The proportional-odds model. `order` lists the categories from lowest to highest."""
    return Spec("ordinal", formula, data, order=_order(order), **options)


def multinomial(
    formula: str,
    data: str,
    baseline: Any,
    *,
    order: Sequence[Any] | None = None,
    fix_baseline: bool = False,
    **options: Unpack[Options],
) -> Spec:
    """Multinomial logit. With `fix_baseline`, a fit against another baseline is a mistake.

    `order` is the order of categories in answers that list them; by default they are sorted.
    """
    return Spec(
        "multinomial",
        formula,
        data,
        baseline=label(baseline),
        order=() if order is None else _order(order),
        fix_baseline=fix_baseline,
        **options,
    )


def poisson(
    formula: str,
    data: str,
    *,
    exposure: str | None = None,
    offset: str | None = None,
    **options: Unpack[Options],
) -> Spec:
    """Poisson regression. `exposure="n"` and `offset="np.log(n)"` say the same."""
    return Spec("poisson", formula, data, exposure=exposure, offset=offset, **options)


def quasipoisson(
    formula: str,
    data: str,
    *,
    exposure: str | None = None,
    offset: str | None = None,
    dispersion: Dispersion | None = None,
    **options: Unpack[Options],
) -> Spec:
    """Poisson with an estimated dispersion. Either estimate passes unless `dispersion` fixes it."""
    return Spec(
        "poisson",
        formula,
        data,
        exposure=exposure,
        offset=offset,
        dispersions=_dispersions(dispersion),
        **options,
    )


def negative_binomial(
    formula: str,
    data: str,
    *,
    exposure: str | None = None,
    offset: str | None = None,
    **options: Unpack[Options],
) -> Spec:
    """NB2, with variance mu + alpha mu² and alpha estimated."""
    return Spec("negative_binomial", formula, data, exposure=exposure, offset=offset, **options)


def binomial(
    formula: str, data: str, *, trials: str | None = None, **options: Unpack[Options]
) -> Spec:
    """x out of n, as "successes + failures ~ x", or as "successes ~ x" with `trials`."""
    return Spec("binomial", formula, data, grouped=True, trials=trials, **options)


def quasibinomial(
    formula: str,
    data: str,
    *,
    trials: str | None = None,
    dispersion: Dispersion | None = None,
    **options: Unpack[Options],
) -> Spec:
    """`binomial` with an estimated dispersion, as for `quasipoisson`."""
    return Spec(
        "binomial",
        formula,
        data,
        grouped=True,
        trials=trials,
        dispersions=_dispersions(dispersion),
        **options,
    )


def _order(order: Sequence[Any]) -> tuple[str, ...]:
    labels = tuple(map(label, order))
    if isinstance(order, str) or len(labels) < 3 or len(set(labels)) < len(labels):
        raise ModelError("order= must list three or more categories, each once.")
    return labels


def _dispersions(dispersion: Dispersion | None) -> tuple[str, ...]:
    if dispersion not in (None, "pearson", "deviance"):
        raise ModelError('dispersion= must be "pearson" or "deviance".')
    return (dispersion,) if dispersion else ("pearson", "deviance")
