"""The confusion matrix, and the measures that are read from it."""

from typing import Any

import numpy as np
import pandas as pd

from fitmark.calculation.quantity import BadKey, Formula, Labels, Mistake, Quantity
from fitmark.key.custom import place_of
from fitmark.key.quantities import model_values
from fitmark.key.quantities.descriptive import rows_to_score
from fitmark.key.shortcuts import SCORES
from fitmark.key.step import Several, as_step, define, extra, percent, slip, vector
from fitmark.models import Fit

TRAINING_ROWS = (
    "You have scored the rows that the model was fitted to. Predict for the test rows, which it "
    "has not seen."
)
_CELLS = {"tn": (0, 0), "fp": (0, 1), "fn": (1, 0), "tp": (1, 1)}
_LAYOUT = "The actual class goes down the side, and the predicted class across the top."


def _tally(model: Fit, table: pd.DataFrame | None, threshold: Any, flag: Any = np.greater) -> Any:
    flagged, y = flag(model.predict(table), threshold), model.outcome(table)
    return np.round([np.bincount(flagged, model.trials(table) * x, 2) for x in (1 - y, y)], 9)


def _category_table(model: Quantity, data: str | None, rows: str | None) -> Quantity:
    def tally(model: Fit, table: pd.DataFrame | None = None) -> pd.DataFrame:
        counts = np.zeros((len(model.categories),) * 2)
        likeliest = model.predict(table).argmax(axis=1)
        np.add.at(counts, (model.outcome(table), likeliest), model.trials(table))
        return pd.DataFrame(counts, model.categories, model.categories)

    def as_crosstab(model: Fit, table: pd.DataFrame | None = None) -> pd.DataFrame | None:
        """It has no column for a category that is never predicted."""
        counts = tally(model, table)
        return None if counts.any().all() else counts.loc[:, counts.any()]

    return define(
        tally,
        "Predict each row's most likely category, and count by the actual one: {value}.",
        slip(
            "matrix-transposed",
            f"Your rows and columns are swapped. {_LAYOUT}",
            # A table that is not square can only be read one way, so either way passes.
            lambda value: value.T if len(value) == len(value.T) else None,
        ),
        extra(
            "scored-on-training-rows",
            TRAINING_ROWS,
            lambda model, table=None: tally(model) if is_held_out(model, table) else None,
        ),
        also=[as_crosstab],
        exact=True,
        scale="categories",
        model=model,
        **rows_to_score(model, data, rows),
    )


def confusion_matrix(
    model: Any = None,
    threshold: Any = 0.5,
    data: str | None = None,
    rows: str | None = None,
    **counts: Any,
) -> Quantity:
    """Actual down, predicted across, 0 first; or from `tn`, `fp`, `fn`, `tp`. A tie may go either
    way.

    key.confusion_matrix("fit", threshold=0.2, rows="split == 'test'")
    """
    mistakes = [
        slip(
            "matrix-transposed",
            f"Your rows and columns are swapped. {_LAYOUT}",
            lambda value: value.T,
        ),
        extra(
            "classes-swapped",
            "Your classes are in the other order. Put 0 first, both down and across.",
            lambda value: value[::-1, ::-1],
        ),
    ]
    options: dict[str, Any] = {"exact": True, "labels": [["0", "1"], ["0", "1"]], "scale": "matrix"}
    if model is None:
        if counts.keys() != _CELLS.keys():
            raise BadKey("Give a model, or all of tn=, fp=, fn= and tp=.")
        cells = vector([counts[name] for name in _CELLS])
        return define(lambda cells: cells.reshape(2, 2), None, *mistakes, **options, cells=cells)
    model = model_values.model_of(model, "binary", "has_scale", "categorical")
    if counts:
        raise BadKey(f"confusion_matrix has no option {min(counts)}= for a model.")
    if model.model.family.categorical:
        return _category_table(model, data, rows)

    def cut_on_eta(model: Fit, threshold: Any, table: Any = None) -> Any:
        counts = _tally(model, table, model.link.mean(threshold))
        # Where a cut at 0.5 gives the same table, that is the likelier slip.
        is_plain = model.family.has_scale or np.array_equal(counts, _tally(model, table, 0.5))
        return None if is_plain else counts

    def counted_with_ties(model: Fit, threshold: Any, table: Any = None) -> Any:
        tied = np.isclose(model.predict(table), threshold, rtol=0, atol=1e-12).any()
        return _tally(model, table, threshold - 1e-12) if tied else None

    return define(
        lambda model, threshold, table=None: _tally(model, table, threshold + 1e-12),
        lambda value: (
            "Flag the rows whose probability reaches {threshold}, and count: "
            + ", ".join(f"{name.upper()} = {value[place]:g}" for name, place in _CELLS.items())
            + "."
        ),
        *mistakes,
        slip(
            "scored-on-training-rows",
            TRAINING_ROWS,
            lambda model, threshold, table=None: (
                _tally(model, None, threshold) if is_held_out(model, table) else None
            ),
        ),
        extra(
            "default-threshold",
            "You have cut the probabilities at 0.5. Use the threshold that the question gives.",
            lambda model, threshold, table=None: (
                None if threshold == 0.5 else _tally(model, table, 0.5)
            ),
        ),
        extra(
            "linear-predictor-for-fitted",
            "You have cut the linear predictor, which is what a logit's `.fittedvalues` holds. "
            "Cut the probabilities that `predict()` gives.",
            cut_on_eta,
        ),
        also=[counted_with_ties],
        **options,
        model=model,
        threshold=threshold,
        **rows_to_score(model, data, rows),
    )


def is_held_out(model: Fit, table: pd.DataFrame | None) -> bool:
    return table is not None and model.design.rows is not None and not table.equals(model.table)


def _matrix(source: Any, category: Any = None, any_size: bool = False) -> Quantity:
    step = as_step(source)
    step = step if step.model is None else confusion_matrix(step)
    if step.scale != "categories":
        if category is not None:
            raise BadKey("category= is for the table of an ordinal or multinomial model.")
        return step
    if category is None and not any_size:
        raise BadKey("This measure is for two classes. Say which counts as positive: category=.")

    def formula(m: Any, labels: Labels) -> Any:
        down, across = labels
        square = pd.DataFrame(m, down, across).reindex(columns=down, fill_value=0).to_numpy()
        if category is None:
            return square
        positive = np.arange(len(down)) == place_of(labels, category)[0]
        sides = np.array([~positive, positive], float)
        return sides @ square @ sides.T

    return define(formula, None, exact=True, reads_labels="m", m=step)


def cell(matrix: Any, name: str) -> Quantity:
    """ "tp", "fp", "fn" or "tn".

    key.cell(key.confusion_matrix("fit", 0.2), "fn")
    """
    if name not in _CELLS:
        raise BadKey(f"A cell is one of {', '.join(_CELLS)}, not {name!r}.")
    return define(
        lambda m: m[_CELLS[name]],
        None,
        extra(
            "other-kind-of-error",
            "That is the other kind of error. A false positive is flagged but is really a 0.",
            lambda m: m.T[_CELLS[name]] if name in ("fp", "fn") else None,
        ),
        exact=True,
        m=_matrix(matrix),
    )


def _share(matrix: Any, what: str, top: Formula, bottom: Formula, *mistakes: Mistake) -> Quantity:
    return define(
        lambda m: top(m) / bottom(m),
        lambda m: f"{what}: ${top(m):g} / {bottom(m):g} = {{value}}$.",
        *mistakes,
        extra(
            "share-of-all-rows",
            "You have divided by all the rows. This measure is a share of one row or column.",
            lambda m: top(m) / m.sum() if bottom(m) != m.sum() else None,
        ),
        percent(extra),
        scale="probability",
        shortcuts=SCORES,
        unshown=0,
        m=matrix,
    )


_ACCURACY = extra(
    "accuracy-for-measure",
    "{given} is the accuracy, which counts both classes. This measure is about the positives.",
    lambda m: np.trace(m) / m.sum(),
)


def _averaged(axis: int) -> Mistake:
    return extra(
        "averaged-over-classes",
        "{given} is averaged over both classes. This measure is about the positives alone.",
        lambda m: Several(
            np.average(np.diag(m) / m.sum(axis), weights=w) for w in (None, m.sum(1))
        ),
    )


def accuracy(matrix: Any) -> Quantity:
    """The share classed rightly.

    key.accuracy(key.confusion_matrix("fit", 0.2))
    """
    return _share(
        _matrix(matrix, any_size=True),
        "Accuracy is the share of all rows that are classed rightly",
        np.trace,
        np.sum,
        slip(
            "error-rate-for-accuracy",
            "{given} is the share classed wrongly. Accuracy adds up the diagonal.",
            lambda value: 1 - value,
        ),
        extra(
            "term-left-out",
            "You have counted only one kind of error. Misses and false alarms are both wrong.",
            lambda m: Several(1 - np.triu(each, 1).sum() / m.sum() for each in (m, m.T) if m.all()),
        ),
        extra(
            "extra-rows",
            "Your true negatives include the real positives. Take the false positives from the "
            "real negatives, not from all the rows.",
            lambda m, value: value + m[1].sum() / m.sum() if len(m) == 2 else None,
        ),
    )


def majority_baseline(matrix: Any) -> Quantity:
    """The commonest class's share.

    key.majority_baseline("fit")
    """
    return _share(
        _matrix(matrix, any_size=True),
        "Always predicting the commoner class is right for that class's share",
        lambda m: m.sum(axis=1).max(),
        np.sum,
        slip(
            "minority-for-majority",
            "{given} is the rarer class's share. The baseline always predicts the commoner one.",
            lambda value: 1 - value,
        ),
    )


def precision(matrix: Any, category: Any = None) -> Quantity:
    """TP / (TP + FP).

    key.precision(key.confusion_matrix("fit", 0.2))
    """
    return _share(
        _matrix(matrix, category),
        "Precision is the share of flagged rows that really are positive",
        lambda m: m[1, 1],
        lambda m: m[:, 1].sum(),
        slip(
            "recall-for-precision",
            "{given} is the recall. Precision divides the true positives by all that were flagged.",
            lambda m: m[1, 1] / m[1].sum(),
        ),
        _ACCURACY,
        _averaged(axis=0),
    )


def recall(matrix: Any, category: Any = None) -> Quantity:
    """TP / (TP + FN).

    key.recall("choice", category="general")
    """
    return _share(
        _matrix(matrix, category),
        "Recall is the share of real positives that are flagged",
        lambda m: m[1, 1],
        lambda m: m[1].sum(),
        slip(
            "precision-for-recall",
            "{given} is the precision. Recall divides the true positives by all real positives.",
            lambda m: m[1, 1] / m[:, 1].sum(),
        ),
        extra(
            "specificity-for-recall",
            "{given} is the specificity, which is about the negatives. Recall is about positives.",
            lambda m: m[0, 0] / m[0].sum(),
        ),
        _ACCURACY,
        _averaged(axis=1),
    )


def _of_negatives(matrix: Any, what: str, place: int, other: str) -> Quantity:
    return _share(
        matrix,
        what,
        lambda m: m[0, place],
        lambda m: m[0].sum(),
        slip(
            "complement", f"{{given}} is the {other}. Subtract it from 1.", lambda value: 1 - value
        ),
        extra(
            "divided-by-predictions",
            "You have divided by a total of predictions. Divide by all the real negatives.",
            lambda m: m[0, place] / m[:, place].sum(),
        ),
    )


def specificity(matrix: Any, category: Any = None) -> Quantity:
    """TN / (TN + FP).

    key.specificity(key.confusion_matrix("fit", 0.2))
    """
    what = "Specificity is the share of real negatives that are not flagged"
    return _of_negatives(_matrix(matrix, category), what, 0, "false positive rate")


def false_positive_rate(matrix: Any, category: Any = None) -> Quantity:
    """FP / (TN + FP).

    key.false_positive_rate(key.confusion_matrix("fit", 0.2))
    """
    what = "The false positive rate is the share of real negatives that are flagged"
    return _of_negatives(_matrix(matrix, category), what, 1, "specificity")


_precision, _recall = precision, recall


def f1(
    matrix: Any = None, *, precision: Any = None, recall: Any = None, category: Any = None
) -> Quantity:
    """The harmonic mean of precision and recall.

    key.f1(precision=0.6, recall=0.3)
    """
    if matrix is not None:
        matrix = _matrix(matrix, category)
        precision, recall = _precision(matrix), _recall(matrix)
    return define(
        lambda p, r: 2 * p * r / (p + r),
        r"F1 is their harmonic mean: $2 \times {p} \times {r} / ({p} + {r}) = {value}$.",
        slip(
            "arithmetic-mean-for-f1",
            "{given} is the ordinary mean of precision and recall. F1 is their harmonic mean.",
            lambda p, r: (p + r) / 2,
        ),
        slip(
            "missing-factor-2",
            "The factor of 2 is missing: F1 is twice the product over the sum.",
            lambda value: value / 2,
        ),
        percent(extra),
        scale="probability",
        shortcuts=SCORES,
        unshown=2,
        p=precision,
        r=recall,
    )


_COSTS = "The two costs are swapped. A false negative is a real positive that the model missed."


def cost(matrix: Any, false_negative: Any, false_positive: Any) -> Quantity:
    """The errors' total cost.

    key.cost(key.confusion_matrix("fit", 0.2), false_negative=5, false_positive=1)
    """
    return define(
        lambda m, miss, alarm: m[1, 0] * miss + m[0, 1] * alarm,
        lambda m: (
            rf"Misses and false alarms cost ${m[1, 0]:g} \times {{miss}} + {m[0, 1]:g} \times "
            "{alarm} = {value}$."
        ),
        slip(
            "costs-swapped",
            _COSTS,
            lambda m, miss, alarm: None if miss == alarm else m[1, 0] * alarm + m[0, 1] * miss,
        ),
        unshown=0,
        m=_matrix(matrix),
        miss=false_negative,
        alarm=false_positive,
    )


def cost_threshold(false_negative: Any, false_positive: Any) -> Quantity:
    """The cheapest threshold.

    key.cost_threshold(false_negative=5, false_positive=1)
    """
    return define(
        lambda miss, alarm: alarm / (alarm + miss),
        "Flagging pays when the probability is above ${alarm} / ({alarm} + {miss}) = {value}$.",
        slip(
            "costs-swapped",
            "The two costs are swapped. The dearer a miss is, the lower the threshold should be.",
            lambda miss, alarm: None if miss == alarm else miss / (alarm + miss),
        ),
        percent(extra),
        scale="probability",
        unshown=0,
        miss=false_negative,
        alarm=false_positive,
    )
