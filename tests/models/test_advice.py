"""What a student is told to do about a fit works, on every variant of the shipped data."""

import re

import pytest

from fitmark.marking.fits import judge
from tests.models.classroom import TABLE, reference, run, through_json
from tests.models.routes import MODES
from tests.models.shipped import assignment, variants

IN_ORDER = "d['g'] = pd.Categorical(d[y], order, ordered=True); "
MODELS = {
    "binomial": "smf.logit(formula, d)",
    "poisson": "smf.poisson(formula, d, exposure=exposure)",
    "negative_binomial": "smf.negativebinomial(formula, d, exposure=exposure)",
    "ordinal": IN_ORDER + "OrderedModel.from_formula('g ~' + x, d, distr='logit')",
    "multinomial": "d['g'] = pd.Categorical(d[y], order).codes; smf.mnlogit('g ~' + x, d)",
}


def advice(solved, stopped):
    judgement = judge(solved, through_json(stopped))
    assert judgement.mistake in ("not-converged", "other-estimates")
    return re.search(r"Use `(.*?)`", judgement.message)[1]


@pytest.mark.parametrize(
    ("number", "variable", "count"),
    [
        ("07", "nb_fit", 50),
        ("09", "spread", 8),
        ("07", "log_fit", 5),
        ("03", "fit_big", 5),
        ("05", "om", 5),
        ("06", "full", 5),
    ],
)
def test_the_advice_on_convergence_reaches_the_maximum(number, variable, count):
    key = assignment(number)[1]
    model = next(each.answer.model for each in key.expectations if each.variable == variable)
    y, x = (side.strip() for side in model.formula.split("~"))
    told = None
    for my in variants(number)[:count]:
        solved, table = model.solve(my.data), my.data(model.data)
        exposure = model.exposure and f"d[{model.exposure!r}]"
        code = f"formula, y, x, order = {model.formula, y, x, solved.setup.coded}; "
        code += f"exposure = {exposure}; {MODELS[model.family]}"
        told = told or advice(solved, run(code + ".fit(maxiter=1)", table))
        assert judge(solved, through_json(run(code + told, table))).accepted, (my, told)


@pytest.mark.parametrize(
    ("spec", "code"),
    [
        ("zip", "sm.ZeroInflatedPoisson(d.visits, X, sm.add_constant(d.owner))"),
        ("zinb", "sm.ZeroInflatedNegativeBinomialP(d.visits, X, sm.add_constant(d.owner))"),
        ("hurdle", "HurdleCountModel(d.visits, X)"),
        ("hurdle negbin", "HurdleCountModel(d.visits, X, dist='negbin')"),
        ("truncated", "TruncatedLFPoisson(d.visits, X)"),
        ("conditional", MODES + "ConditionalLogit(d.y, X, groups=d.matched)"),
    ],
)
def test_so_it_does_for_families_that_the_course_does_not_use(spec, code):
    code = "X = sm.add_constant(d.age); " + code
    told = advice(reference(spec), run(code + ".fit(maxiter=1)", TABLE))
    assert judge(reference(spec), through_json(run(code + told))).accepted, told


def test_the_advice_for_scikit_learn_works_on_the_loans():
    key, my = assignment("04")[1:]
    solved = key.expectations[0].answer.model.solve(my.data)
    columns = list(solved.fit.design.variables)
    code = f"LogisticRegression(C=np.inf, {{}}).fit(d[{columns}], d.default)"
    told = advice(solved, run(code.format("max_iter=5"), solved.fit.table))
    assert judge(solved, through_json(run(code.format(told), solved.fit.table))).accepted
