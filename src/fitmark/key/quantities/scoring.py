"""How well fitted probabilities rank the rows, match their rates, and pick a category."""

from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.quantity import BadKey, Formula, Mistake, Quantity
from fitmark.key.quantities import descriptive, model_values
from fitmark.key.quantities.classification import TRAINING_ROWS, is_held_out
from fitmark.key.step import Several, define, extra, percent, slip
from fitmark.models import Fit


def _on_training_rows(make: Any, score: Formula) -> Mistake:
    return make(
        "scored-on-training-rows",
        TRAINING_ROWS,
        lambda model, table=None: score(model, None) if is_held_out(model, table) else None,
    )


def _area(y: np.ndarray, score: np.ndarray, weights: np.ndarray) -> float:
    ranks = np.unique(np.round(score, 12), return_inverse=True)[1]
    events, others = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
    return events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum())


def auc(
    model: Any, data: str | None = None, rows: str | None = None, threshold: float = 0.5
) -> Quantity:
    """`threshold` only places a mistake.

    key.auc("fit", rows="split == 'test'")
    """
    model = model_values.model_of(model, "binary", "has_scale")

    def score(model: Fit, table: pd.DataFrame | None = None) -> float:
        return _area(model.outcome(table), model.predict(table), model.trials(table))

    return define(
        score,
        "The AUC is the share of positive-negative pairs in which the positive has the higher "
        "probability, with a tie counting half: {value}.",
        slip(
            "auc-from-labels",
            "You have used 0/1 predictions. The AUC ranks the probabilities, with no threshold.",
            lambda model, table=None: Several(
                _area(model.outcome(table), 1.0 * (model.predict(table) > cut), model.trials(table))
                for cut in dict.fromkeys([threshold, 0.5])
            ),
        ),
        _on_training_rows(slip, score),
        slip(
            "complement",
            "Your ranking is upside down. Use the probability of the event.",
            lambda value: 1 - value,
        ),
        percent(extra),
        scale="probability",
        # predict() can split tied rows in the last bit.
        noise=1e-4,
        shortcuts=frozenset({"roc_auc_score"}),
        model=model,
        **descriptive.rows_to_score(model, data, rows),
    )


def brier_score(model: Any, data: str | None = None, rows: str | None = None) -> Quantity:
    """The mean squared error of the probabilities.

    key.brier_score("fit")
    """
    model = model_values.model_of(model, "binary", "has_scale")

    def score(model: Fit, table: pd.DataFrame | None = None) -> float:
        y, p = model.outcome(table), model.predict(table)
        return np.average(y * (1 - p) ** 2 + (1 - y) * p**2, weights=model.trials(table))

    return define(
        score,
        "The mean of (outcome − probability)² is {value}.",
        _on_training_rows(extra, score),
        shortcuts=frozenset({"brier_score_loss"}),
        model=model,
        **descriptive.rows_to_score(model, data, rows),
    )


def hosmer_lemeshow(
    model: Any,
    groups: int = 10,
    rule: str = "quantiles",
    data: str | None = None,
    rows: str | None = None,
) -> Quantity:
    """`rule` is "quantiles" (`pd.qcut`) or "equal" (`np.array_split`).

    key.hosmer_lemeshow("fit", groups=8)
    """
    if rule not in ("quantiles", "equal"):
        raise BadKey(f'rule= is "quantiles" or "equal", not {rule!r}.')
    model = model_values.model_of(model, "binary", "has_scale")
    if model.model.grouped or model.model.weights:
        raise BadKey(
            "Hosmer-Lemeshow needs one row for each case. Rows that are groups already can be "
            "tested with key.pearson_chi2 or key.deviance."
        )

    # A row that lies on a boundary goes up or down with the last bit of its quantile. pandas 3
    # rounds that up, and pandas 2 takes it as it comes, by way of a percentage.
    shares = np.linspace(0, 1, groups + 1)
    rounded_up = np.where(groups * shares != np.arange(groups + 1), np.nextafter(shares, 1), shares)

    def score(
        model: Fit, table: pd.DataFrame | None = None, both: bool = True, cuts: Any = rounded_up
    ) -> float:
        p = model.predict(table)
        if rule == "quantiles":
            group = np.searchsorted(np.quantile(p, cuts[1:-1]), p)
            group = np.unique(group, return_inverse=True)[1]
        else:
            group = np.empty(len(p), int)
            for number, members in enumerate(np.array_split(np.argsort(p, kind="stable"), groups)):
                group[members] = number
        size, expected = np.bincount(group), np.bincount(group, p)
        gaps = (np.bincount(group, model.outcome(table)) - expected) ** 2
        return (gaps / expected + both * gaps / (size - expected)).sum()

    def on_the_rest(model: Fit, table: Any = None, whole: Any = None) -> float | None:
        if whole is None or is_held_out(model, table):
            return None
        rest = whole.drop(model.table.index)
        return score(model, rest) if len(rest) else None

    return define(
        score,
        rf"Sort the rows into {groups} groups by fitted probability. Adding $(O - E)^2 / E$ over "
        "the events and the non-events of every group gives {value}.",
        slip(
            "events-only",
            "You have summed over the events alone. Each group's non-events add a term too.",
            lambda model, table=None: score(model, table, both=False),
        ),
        _on_training_rows(extra, score),
        extra(
            "scored-on-test-rows",
            "You have used the rows that were held out. This question asks about the rows that "
            "the model was fitted to.",
            on_the_rest,
        ),
        scale="chi2",
        also=[
            lambda model, table=None: score(model, table, cuts=shares),
            lambda model, table=None: score(model, table, cuts=100 * shares / 100),
        ],
        noise=lambda value: 1e-3 * value,
        model=model,
        **(
            {"whole": descriptive.data(model.model.data)}
            if getattr(model.model, "rows", None)
            else {}
        ),
        **descriptive.rows_to_score(model, data, rows),
    )


def hosmer_lemeshow_df(groups: Any = 10) -> Quantity:
    """Groups less 2.

    key.hosmer_lemeshow_df(8)
    """
    return define(
        lambda groups: groups - 2,
        "The degrees of freedom are ${groups} - 2 = {value}$.",
        slip(
            "wrong-df",
            "The Hosmer-Lemeshow test has two fewer degrees of freedom than it has groups.",
            lambda groups: Several([groups - 1, groups]),
        ),
        exact=True,
        groups=groups,
    )


def category_accuracy(
    model: Any, within: int = 0, data: str | None = None, rows: str | None = None
) -> Quantity:
    """The likeliest category is `within` steps of the real one.

    key.category_accuracy("ordered", within=1)
    """
    model = model_values.model_of(model, "categorical")

    def score(model: Fit, table: pd.DataFrame | None = None, steps: int = within) -> float:
        right = abs(model.predict(table).argmax(axis=1) - model.outcome(table)) <= steps
        return np.average(right, weights=model.trials(table))

    def one_way(model: Fit, table: pd.DataFrame | None = None) -> Several:
        miss = model.predict(table).argmax(axis=1) - model.outcome(table)
        return Several(np.average(x <= within, weights=model.trials(table)) for x in (miss, -miss))

    close = f"no more than {within} from the real one" if within else "the real one"
    return define(
        score,
        f"Predict each row's most likely category. It is {close} in a share of {{value}}.",
        slip(
            "exact-for-within-one",
            "{given} counts exact matches only. Count the neighbouring categories too.",
            lambda model, table=None: score(model, table, 0) if within else None,
        ),
        extra(
            "term-left-out",
            "{given} counts the near misses only. The exact matches count too.",
            lambda model, value, table=None: value - score(model, table, 0) if within else None,
        ),
        extra(
            "misses-one-way",
            "You have let every miss in one direction count as close. Take the absolute value.",
            one_way,
        )
        if within
        else None,
        percent(),
        _on_training_rows(extra, score),
        scale="probability",
        model=model,
        **descriptive.rows_to_score(model, data, rows),
    )
