"""Restates a student's fit in the key's units, reference levels and baseline."""

from dataclasses import replace

import numpy as np

from fitmark.models import Fit
from fitmark.models.design import Column
from fitmark.models.newton import for_each_equation
from fitmark.models.setup import Setup


def with_categories(fit: Fit, theirs: tuple[str, ...], setup: Setup) -> Fit:
    """Labels a fit whose categories, baseline first, are `theirs`."""
    if fit.family != "multinomial":
        return replace(fit, categories=theirs)
    labelled = replace(fit, categories=setup.categories, baseline=theirs[0])
    order = [theirs.index(category) - 1 for category in labelled.equations]
    moved = np.arange(fit.coefficients.size).reshape(fit.coefficients.shape)[order].ravel()
    covariance = None if fit.covariance is None else fit.covariance[np.ix_(moved, moved)]
    return replace(labelled, coefficients=fit.coefficients[order], covariance=covariance)


def restate(written: Fit, setup: Setup) -> tuple[Fit, Fit | None]:
    """`Judgement.own` and `Judgement.as_written`."""
    own = _in_key_terms(written, setup)
    if setup.baseline and own.baseline:
        own = own.rebased(setup.baseline)
    if written.family == "ordinal":
        written = replace(written, categories=setup.categories)
    same = (
        set(written.design.columns) == set(own.design.columns)
        and written.design.offset == own.design.offset
        and (written.categories, written.baseline) == (own.categories, own.baseline)
    )
    ambiguous = len(set(written.terms)) < len(written.terms)
    return own, None if same or ambiguous else written


def by_levels(own: Fit, setup: Setup) -> Fit | None:
    """A fit that has a factor as a number, with the coefficient that it implies for each level."""
    constant = [Column()] * (own.family == "ordinal")
    basis, columns = ([*design.columns, *constant] for design in (setup.design, own.design))
    ours, theirs = (
        replace(setup.design, columns=tuple(some)).matrix(setup.rows) for some in (basis, columns)
    )
    change = np.linalg.lstsq(ours, theirs, rcond=None)[0]
    change[np.abs(change) < 1e-10] = 0
    return _in_basis(own, basis, change) if np.allclose(ours @ change, theirs, atol=1e-6) else None


def _in_key_terms(fit: Fit, setup: Setup) -> Fit:
    columns = [*fit.design.columns, *[Column()] * (fit.family == "ordinal")]
    return _in_basis(fit, *change_of_basis(columns, setup))


def _in_basis(fit: Fit, basis: list[Column], change: np.ndarray) -> Fit:
    ordinal = fit.family == "ordinal"
    shift = np.zeros((len(fit.cutpoints), len(fit.terms)))
    if ordinal:
        # What would have gone to an intercept moves the cutpoints the other way.
        constant = basis.index(Column())
        shift -= change[constant, :-1]
        change = np.delete(change[:, :-1], constant, axis=0)
        del basis[constant]
    equations, cuts = len(fit.coefficients), len(fit.cutpoints)
    jacobian = for_each_equation(change, equations, cuts)
    if ordinal:
        jacobian[-cuts:, :-cuts] = shift
    parameters = jacobian @ fit.parameters
    coefficients = parameters[: equations * len(basis)].reshape(equations, len(basis))

    offset = fit.design.offset
    if offset and Column() in basis:
        coefficients[:, basis.index(Column())] += offset.shift if offset.factors else offset.scale
        offset = offset.unscaled if offset.factors else None
    return replace(
        fit,
        design=replace(fit.design, columns=tuple(basis), offset=offset),
        coefficients=coefficients,
        cutpoints=parameters[coefficients.size :],
        covariance=None if fit.covariance is None else jacobian @ fit.covariance @ jacobian.T,
    )


def change_of_basis(columns: list[Column], setup: Setup) -> tuple[list[Column], np.ndarray]:
    """Columns that span the same model, the key's where possible, and the matrix that carries
    coefficients over to them."""
    wanted = list(dict.fromkeys([Column()] * (setup.family == "ordinal") + [*setup.design.columns]))
    unscaled = [column.unscaled for column in columns]
    if Column() in unscaled and set(unscaled) <= set(wanted) and all(c.scale for c in columns):
        basis = [column for column in wanted if column in unscaled]
        change = np.zeros((len(basis), len(columns)))
        for i, column in enumerate(columns):
            change[basis.index(column.unscaled), i] += column.scale
            change[basis.index(Column()), i] += column.shift
        return basis, change

    pool = list(dict.fromkeys([Column(), *wanted, *unscaled, *columns]))
    x = replace(setup.design, columns=tuple(pool)).matrix(setup.rows)
    lengths = np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    # The triangle has the columns' geometry in a few rows.
    x = np.asarray(np.linalg.qr(x / lengths, mode="r"))
    theirs = [pool.index(column) for column in columns]

    def holds(spanning: list[int], index: int) -> bool:
        nearest = x[:, spanning] @ np.linalg.lstsq(x[:, spanning], x[:, index], rcond=1e-10)[0]
        return bool(np.linalg.norm(x[:, index] - nearest) < 1e-8)

    chosen: list[int] = []
    for index in range(len(pool)):
        if holds(theirs, index) and not holds(chosen, index):
            chosen.append(index)
    change = np.linalg.lstsq(x[:, chosen], x[:, theirs], rcond=None)[0]
    change[np.abs(change) < 1e-11] = 0
    return [pool[i] for i in chosen], change * lengths[theirs] / lengths[chosen][:, None]
