"""Says how a student's family, terms and offset differ from the key's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitmark.answers import Estimator, Fitted
from fitmark.answers.moments import MEAN, SD, SKEW
from fitmark.errors import ModelError
from fitmark.marking.fits.explanations import Finding, quoted
from fitmark.marking.fits.view import View, close
from fitmark.models.design import Column, Factor
from fitmark.models.names import friendly, split_level
from fitmark.models.rows import code_for, variables_in
from fitmark.models.setup import Setup

# No table has this column, so whatever needs the offset's values is unavailable.
_UNTRACED = Column((Factor("_untraced_offset"),))
_FAMILY_MISTAKES = {
    ("binomial", "linear"): "logit-for-linear",
    ("poisson", "negative_binomial"): "poisson-for-negative-binomial",
    ("multinomial", "ordinal"): "multinomial-for-ordinal",
    ("ordinal", "multinomial"): "ordinal-for-multinomial",
    ("binomial", "multinomial"): "separate-logits",
    ("binomial", "ordinal"): "separate-logits",
}


def family_findings(setup: Setup, model: Fitted | Estimator) -> list[Finding]:
    if model.family == setup.family:
        if model.link == setup.link:
            return []
        if (model.link, setup.link) != ("probit", "logit"):
            return [Finding("wrong-link")]
        trap = "`OrderedModel` fits one by default, and ignores a misspelt `distr=`. "
        return [Finding("probit-for-logit", trap if setup.family == "ordinal" else "")]
    if model.family == "linear":
        least_squares = "ols-for-counts" if setup.link == "log" else "ols-for-logit"
        return [Finding("gaussian-glm" if model.type == "GLM" else least_squares)]
    return [Finding(_FAMILY_MISTAKES.get((model.family, setup.family), "wrong-family"))]


def within(view: View, columns: Sequence[Column], basis: Sequence[Column]) -> list[bool]:
    """Whether each of `columns` is a combination of `basis` and a constant."""
    known = {column.unscaled for column in basis if column.scale} | {Column()}
    if all(column.unscaled in known for column in columns):
        return [True] * len(columns)

    def standard(some: Sequence[Column]) -> np.ndarray:
        x = replace(view.setup.design, columns=tuple(some)).matrix(view.setup.rows)
        x = x - x.mean(axis=0)
        return x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)

    x, y = standard(list(known)), standard([column.unscaled for column in columns])
    residuals = y - x @ np.linalg.lstsq(x, y, rcond=1e-9)[0]
    return (np.linalg.norm(residuals, axis=0) < 1e-6).tolist()


def term_name(column: Column) -> str:
    return ":".join(friendly(factor.code) for factor in column.factors)


def term_findings(
    view: View, columns: Sequence[Column | None], names: Sequence[str] = ()
) -> list[Finding]:
    """`columns` are the student's, with None for one that is not recognised."""
    wanted = view.setup.design.columns
    known = [column for column in columns if column]
    missing = [c for c, held in zip(wanted, within(view, wanted, known), strict=True) if not held]
    extra = [c for c, held in zip(known, within(view, known, wanted), strict=True) if not held]
    unknown = len(known) < len(columns)
    lacking = list(map(term_name, missing))

    is_factor = {friendly(f.code): bool(f.coding) for column in wanted for f in column.factors}
    for factor in (f for column in known for f in column.factors):
        name = friendly(factor.code)
        if is_factor.get(name) and not factor.suffix and name in lacking:
            return [Finding("factor-as-number", quoted([name]))]
        if is_factor.get(name) is False and factor.suffix and name in map(term_name, extra):
            return [Finding("number-as-factor", quoted([name]))]
    for code, level in map(split_level, names if unknown else ()):
        if level and is_factor.get(friendly(code)) is False:
            return [Finding("number-as-factor", quoted([friendly(code)]))]
    if missing and (extra or unknown):
        return [Finding("wrong-term", quoted(lacking))]
    if missing:
        used = set(map(term_name, known))
        absent = [c.name if term_name(c) in used else term_name(c) for c in missing]
        return [Finding("missing-term", quoted(absent))]
    if extra or unknown:
        return [Finding("extra-term", quoted(map(term_name, extra)) or "another predictor")]
    return []


def reference_findings(view: View, columns: Sequence[Column | None]) -> list[Finding]:
    """For a prompt that fixes the reference levels."""
    used = {column.unscaled for column in columns if column and column.scale > 0}
    wanted = set(view.setup.design.columns)
    factors = [
        term_name(column)
        for column in used ^ wanted
        if len(column.factors) == 1 and column.factors[0].coding
    ]
    return [Finding("wrong-reference", quoted(sorted(factors)))] if factors else []


def intercept_findings(view: View, has_constant: bool) -> list[Finding]:
    if has_constant == (view.moments.has_constant or view.setup.family == "ordinal"):
        return []
    return [Finding("extra-term", "an intercept") if has_constant else Finding("no-intercept")]


def read_offset(
    view: View, shape: np.ndarray, columns: Sequence[Column | None], same_rows: bool
) -> tuple[list[Finding], Column | None]:
    """What is wrong with the student's offset, and that offset if it can be made out."""
    wanted, right = view.setup.design.offset, view.moments.offset
    constant = Column(scale=shape[MEAN]) if shape[MEAN] else None
    if shape[SD] == 0 and view.as_rate:
        return [], wanted
    if shape[SD] == 0 and right[SD] > 0:
        used = {v for c in columns if c for f in c.factors for v in variables_in(f.code)}
        added = (used - set(view.setup.design.variables)) & set(view.offset_variables)
        return [Finding("exposure-as-predictor" if added else "no-offset")], constant
    if wanted is None:
        return ([], constant) if shape[SD] == 0 else _another_offset(view, shape)
    if not same_rows:
        return [], wanted
    # An exposure in other units, such as thousands, only moves the intercept.
    if close(shape[SD:], right[SD:], 10):
        shift = 0 if close(shape[MEAN], right[MEAN]) else shape[MEAN] - right[MEAN]
        return [], replace(wanted, shift=shift)
    code, values = wanted.factors[0].code, view.problem.offset
    if values.min() <= 0 and not np.isfinite(shape).all():
        return [Finding("exposure-logged-twice")], None
    if close(shape, view.shape_of(np.log(values)), 10):
        return [Finding("exposure-logged-twice")], Column((Factor(f"np.log({code})"),))
    # In any units: a raw exposure overflows, so students divide it by a thousand.
    raw = view.shape_of(np.exp(values))
    if close(shape[SKEW:], raw[SKEW:], 10):
        scale = shape[SD] / raw[SD]
        code = f"I({float(scale)!r} * np.exp({code}))"
        return [Finding("offset-not-logged")], Column((Factor(code),))
    return _another_offset(view, shape)


def _another_offset(view: View, shape: np.ndarray) -> tuple[list[Finding], Column]:
    """A column of the data or its log. Failing that, the estimates can still be carried forward."""
    for name in view.setup.rows.table:
        for code in (f"np.log({code_for(str(name))})", code_for(str(name))):
            column = Column((Factor(code),))
            with suppress(ModelError, TypeError):
                if close(shape, view.candidate(column).shape, 10):
                    return [Finding("wrong-offset")], column
    return [Finding("wrong-offset")], _UNTRACED
