"""A student's estimates as a `Fit`, in the key's terms and in the ways that they may read them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitmark.errors import ModelError
from fitmark.marking.fits.comparison import Comparison
from fitmark.marking.fits.spans import block_diagonal
from fitmark.marking.fits.terms import RECORDED, Terms, variables_of
from fitmark.models import Fit, Problem, Setup, Statistics
from fitmark.models.design import Column
from fitmark.models.families import BINOMIAL
from fitmark.models.rows import Rows


def as_written(comparison: Comparison, setup: Setup, covariance: np.ndarray | None) -> Fit:
    """With their own columns and baseline. `setup` is the comparison's."""
    fitted, terms, zeros = comparison.fitted, comparison.terms, comparison.zero_terms
    assert terms is not None
    offset = comparison.offset if comparison.offset != Column(scale=0.0) else None
    zero = None
    if fitted.zero and zeros and setup.zero:
        design = replace(setup.zero, columns=zeros.written)
        zero = Fit(BINOMIAL, setup.zero_link, design, fitted.zero.coefficients)
    size = terms.rank * len(fitted.coefficients) + len(fitted.cutpoints)
    size += zeros.rank if zeros else 0
    n = fitted.n or setup.rows.count
    df_residual = fitted.df_residual if fitted.df_residual and not zero else n - size
    figures = _figures(comparison, setup)
    scale = (figures["deviance"] or 0) / max(df_residual, 1) if setup.family.has_scale else None
    fit = Fit(
        setup.family,
        setup.link,
        replace(setup.design, columns=terms.written, offset=offset),
        fitted.coefficients,
        fitted.cutpoints,
        covariance,
        setup.categories,
        comparison.order[0] if setup.baseline else None,
        fitted.alpha,
        scale or fitted.scale,
        n=n,
        parameter_count=size + fitted.alpha_estimated,
        df_residual=df_residual,
        response=setup.response,
        zero=zero,
        groups=setup.groups,
        **figures,
    )
    if not fit.baseline:
        return fit
    order = [comparison.order.index(category) - 1 for category in fit.equations]
    return _changed(fit, np.kron(np.eye(len(order))[order], np.eye(len(terms.written))), fit)


def _figures(comparison: Comparison, setup: Setup) -> dict[str, Any]:
    """On the fit's own rows. The log-likelihood is the one that the student sees."""
    fitted, family, found = comparison.fitted, setup.family, Statistics()
    zero, sample = fitted.zero, fitted.sample
    if sample and comparison.kind.exact:
        groups = None if sample.groups is None else np.unique(sample.groups, False, True)[1]
        problem = Problem(
            family,
            setup.link,
            sample.x,
            sample.y.astype(int) if family.categorical else sample.y,
            sample.weights,
            sample.offset,
            z=zero.sample.x if zero and zero.sample else None,
            zero_link=setup.zero_link,
            groups=groups,
        )
        rest = zero.coefficients if zero else fitted.cutpoints
        if (groups is not None) >= family.has_strata and (problem.z is None) == (zero is None):
            found = problem.statistics(np.append(fitted.coefficients, rest), fitted.alpha)
            if np.isnan(found.null_log_likelihood) and comparison.findings:
                with suppress(ModelError):
                    found = problem.best._replace(**_finite(found))
    if (shown := fitted.log_likelihood) is not None and not family.has_scale:
        # It depends on how the weights and the scale were given.
        gain = (found.log_likelihood - found.null_log_likelihood) / np.float64(fitted.scale)
        found = found._replace(log_likelihood=shown, null_log_likelihood=shown - gain)
    figures = dict.fromkeys(Statistics._fields) | _finite(found)
    return {"pearson_chi2": figures.pop("pearson"), **figures}


def _finite(statistics: Statistics) -> dict[str, Any]:
    return {name: float(x) for name, x in statistics._asdict().items() if np.isfinite(x)}


def _changed(fit: Fit, change: np.ndarray, shape: Fit) -> Fit:
    """`shape`, with the parameters that are this linear function of the fit's."""
    covariance = None if fit.covariance is None else change @ fit.covariance @ change.T
    return replace(shape, covariance=covariance).with_parameters(change @ fit.parameters)


def _in_basis(fit: Fit, terms: Terms, zeros: Terms | None = None) -> Fit:
    equations, cuts = len(fit.coefficients), len(fit.cutpoints)
    rest = zeros.change if zeros else np.eye(len(fit.parameters) - fit.coefficients.size)
    change = block_diagonal(np.kron(np.eye(equations), terms.change), rest)
    if cuts:
        # What would have gone to an intercept moves the cutpoints the other way.
        change[-cuts:, :-cuts] = -terms.constant
    shape = replace(
        fit,
        design=replace(fit.design, columns=terms.basis),
        coefficients=np.zeros((equations, len(terms.basis))),
    )
    if zeros and fit.zero:
        design = replace(fit.zero.design, columns=zeros.basis)
        zero = replace(fit.zero, design=design, coefficients=np.zeros((1, len(zeros.basis))))
        shape = replace(shape, zero=zero)
    return _changed(fit, change, shape)


def in_key_terms(written: Fit, comparison: Comparison, setup: Setup) -> Fit:
    """With the key's units, reference levels and baseline."""
    assert comparison.terms is not None
    own = _in_basis(written, comparison.terms, comparison.zero_terms)
    if (offset := written.design.offset) and offset != setup.design.offset:
        level = offset.shift if offset.factors else offset.scale
        is_intercept = [column == Column() for column in own.design.columns]
        own = replace(own, coefficients=own.coefficients + level * np.array(is_intercept))
    own = replace(own, design=setup.design)
    return own.rebased(setup.baseline) if setup.baseline else own


def on_rows(fit: Fit, rows: Rows) -> Fit:
    zero = fit.zero and on_rows(fit.zero, rows)
    return replace(fit, design=replace(fit.design, rows=rows), zero=zero)


def reads_differently(written: Fit, own: Fit) -> bool:
    same = (
        set(written.design.columns) == set(own.design.columns)
        and written.design.offset == own.design.offset
        and written.baseline == own.baseline
    )
    return not same or bool(written.zero and own.zero and reads_differently(written.zero, own.zero))


def in_units_asked(written: Fit) -> Fit | None:
    """As read by a student who rescaled a predictor, and puts a value in without rescaling it."""
    rescaled = {c: c.unscaled for c in written.design.columns if c.factors and c != c.unscaled}
    zero = written.zero and in_units_asked(written.zero)
    if not (rescaled or zero):
        return None
    return replace(_with_columns(written, rescaled), zero=zero or written.zero)


@dataclass(frozen=True)
class StandIn(Column):
    """A student's column, under another name, such as that of the one that was asked for."""

    asked: str = ""

    @cached_property
    def name(self) -> str:
        return self.asked


def told_apart(written: Fit) -> Fit:
    """Columns that share a name, as sum contrasts do, lose it, so that none is taken for a term."""
    shared = {
        column: StandIn(column.factors, column.scale, column.shift, f"column {place}")
        for place, column in enumerate(written.design.columns)
        if written.terms.count(column.name) > 1
    }
    return _with_columns(written, shared) if shared else written


def misreadings(own: Fit, written: Fit, comparison: Comparison) -> Iterator[Fit]:
    """The faulty fit as read by a student who takes it for the right one."""
    setup, terms = comparison.reference.setup, comparison.terms
    assert terms is not None
    if own.family.has_cutpoints and own.categories != setup.categories:
        yield replace(own, categories=setup.categories)
        yield replace(written, categories=setup.categories)
    if setup.baseline and written.baseline not in (None, setup.baseline):
        relabelled = replace(written, baseline=setup.baseline)
        # `written` has its equations in the key's order, and their output has them in their own.
        fitted = comparison.fitted
        yield replace(relabelled, coefficients=fitted.coefficients, covariance=fitted.covariance)
        yield relabelled
    if "no-offset" in comparison.findings:
        # `predict` takes an exposure whether or not the fit had one.
        yield replace(own, design=replace(own.design, offset=setup.design.offset))
    if "factor-as-number" in comparison.findings:
        # With the coefficient that it implies for each level.
        wanted, theirs = setup.design.columns, own.design.matrix(setup.rows)
        ones = np.ones((len(theirs), int(not own.family.has_intercept)))
        ours = np.hstack([setup.design.matrix(setup.rows), ones])
        change = np.linalg.lstsq(ours, theirs, rcond=None)[0]
        if np.allclose(ours @ change, theirs, atol=1e-6):
            levels = replace(terms, basis=wanted, change=change[: len(wanted)], constant=change[-1])
            yield _in_basis(own, levels)
    if pairs := _stand_ins(terms):
        named = {c: StandIn(c.factors, asked=asked.name) for c, asked in pairs.items()}
        yield _with_columns(own, named)
        # At a profile, one 0/1 column for another takes the value that the question gives.
        if all(RECORDED in c.name or _is_dummy(c, own) for c in pairs):
            yield _with_columns(own, pairs)


def _stand_ins(terms: Terms) -> dict[Column, Column]:
    if len(terms.missing) == len(terms.extra) == 1:
        return {terms.extra[0]: terms.missing[0]}
    pairs: dict[Column, Column] = {}
    for asked in terms.missing:
        alike = [c for c in terms.extra if variables_of([c]) == variables_of([asked])]
        if len(alike) == 1:
            pairs.setdefault(alike[0], asked)
    return pairs


def _is_dummy(column: Column, fit: Fit) -> bool:
    return set(np.unique(column.values(fit.design.on(None)))) == {0, 1}


def _with_columns(fit: Fit, others: dict[Column, Any]) -> Fit:
    columns = tuple(others.get(column, column) for column in fit.design.columns)
    return replace(fit, design=replace(fit.design, columns=columns))
