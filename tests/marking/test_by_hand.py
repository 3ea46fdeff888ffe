"""Which code counts as working by hand."""

import pytest

from fitmark.key.shortcuts import PREDICTION
from fitmark.marking import CodeCell
from fitmark.marking.by_hand import Tracer
from tests.marking.helpers import key_of, sit

HAND = "1 / (1 + np.exp(-eta))"

TAKEN = [
    "p = fit.predict(new)[0]",
    "p = round(float(fit.predict(new).iloc[0]), 4)",
    "a = fit.predict(new); b = a.values; p = b[0] * 1",
    "p = fit.get_prediction(new).summary_frame()['predicted'].item()",
    "p = clf.predict_proba([[700]])[0, 1]",
    "p = special.expit(fit.fittedvalues[3])",
    "def chance(x):\n    return fit.predict({'fico': x})\np = chance(700)",
    "def first(x):\n    return x[0]\np = first(fit.predict(new))",
    "chance = lambda x: fit.predict(x)\np = chance(new)",
    "f = fit.predict\np = f(new)",
    "new['p'] = fit.predict(new)\np = new.loc[0, 'p']",
    "p = new.assign(q=fit.predict(new)).q[0]",
    "q, p = 1, fit.predict(new)",
    "low, p = fit.predict(new)",
    "p = [fit.predict(x) for x in rows][0]",
    "out = []\nfor x in rows:\n    out.append(fit.predict(x))\np = np.array(out)",
    f"p = {HAND}\np = fit.predict(new)",
    "%matplotlib inline\np = fit.predict(new)",
    "%%time\np = fit.predict(new)",
    "p = f'{fit.predict(new)[0]:.2%}'",
    "try:\n    p = fit.predict(new)[0]\nexcept Exception:\n    p = None",
    "if ready:\n    p = fit.predict(new)",
    "q = fit.predict(new)\np = np.log(q / (1 - q))",
]
OWN = [
    f"p = {HAND}\nprint(p, fit.predict(new))",
    f"check = fit.predict(new)\np = {HAND}\nassert np.isclose(p, check)",
    f"p = fit.predict(new)\np = {HAND}",
    f"p = fit.predict(new)\n%time p = {HAND}",
    f"p, check = {HAND}, fit.predict(new)",
    f"both = {{'hand': {HAND}, 'library': fit.predict(new)}}\np = both['hand']",
    f"t = pd.DataFrame({{'a': {HAND}, 'b': fit.predict(new)}})\np = t.a[0]",
    "new['check'] = fit.predict(new)\np = special.expit(b0 + b1 * new['fico'][0])",
    f"def predict(x):\n    return {HAND}\np = predict(700)",
    f"class Mine:\n    def predict(self):\n        return {HAND}\np = Mine().predict()",
    f"p = {HAND}  # fit.predict(new) agrees",
    f"p = {HAND} if np.isclose(fit.predict(new), 1) else fit.predict(new)",
    f"try:\n    p = {HAND}\nexcept NameError:\n    p = fit.predict(new)",
    "row = d.loc[fit.predict(d).idxmax()]\np = special.expit(b0 + b1 * row.fico)",
    "q = fit.predict(new)\np = pd.Series(mine, index=q.index)",
    f"def check():\n    p = fit.predict(new)\np = {HAND}\ncheck()",
    f"p = fit.predict(new)\nfor i in range(3):\n    p[i] = {HAND}",
    "t = pd.concat([mine, fit.predict(new)], axis=1)\np = t.iloc[0, 0]",
    "def f(x):\n    return f(x)\np = f(fit.predict(new))",
    "p = fit.predict(new",
    "p = " + "1 + " * 5000 + "1 # predict",
]


def shortcut(*cells):
    tracer = Tracer(PREDICTION)
    tracer.ran(cells)
    return tracer.shortcut("p", PREDICTION, set())


@pytest.mark.parametrize("source", TAKEN)
def test_taken_from_the_library(source):
    assert shortcut(CodeCell(source))


@pytest.mark.parametrize("source", OWN, ids=lambda source: source[:60])
def test_own_work_or_in_doubt(source):
    assert shortcut(CodeCell(source)) is None


def test_code_after_a_failure_proves_nothing():
    source = "1 / 0\np = fit.predict(new)"
    assert shortcut(CodeCell(f"p = {HAND}"), CodeCell(source, "ZeroDivisionError", 1)) is None
    assert shortcut(CodeCell("p = fit.predict(new)\n1 / 0", "ZeroDivisionError", 2)) == "predict"


KEY = key_of(
    'key.expect("fit", key.logit("y ~ score", data="d"))',
    'key.expect("eta", key.log_odds("fit", at={"score": 700}), by_hand=True)',
    'key.expect("p", key.probability("eta"), by_hand=True)',
    'key.expect("lr", key.lr_statistic("fit"), by_hand=True)',
)
FIT = 'fit = smf.logit("y ~ score", d).fit(disp=0); q = fit.predict({"score": [700]})[0]'


def test_a_shortcut_is_charged_once_and_explained():
    _, eta, p, lr = sit(KEY, FIT, "eta = np.log(q / (1 - q))", f"p = {HAND}", "lr = fit.llr")
    assert (eta.mistake, eta.credit, p.credit, lr.mistake) == ("not-by-hand", 0, 1, "not-by-hand")
    assert "`predict`" in eta.parts[0].message


def test_a_library_log_likelihood_is_a_fair_input():
    cells = FIT, "eta = fit.params @ [1, 700]", "p = q", "lr = 2 * (fit.llf - fit.llnull)"
    assert [verdict.credit for verdict in sit(KEY, *cells)] == [1, 1, 0, 1]


def test_a_library_result_that_is_only_the_input_costs_nothing():
    key = key_of(
        'key.expect("fit", key.logit("y ~ score", data="d"))',
        'key.expect("odds", key.odds(key.probability("fit", at={"score": 700})), by_hand=True)',
        'key.expect("p", key.wald_p("fit", "score"), by_hand=True)',
    )
    cells = FIT, "odds = q / (1 - q)", "p = 2 * stats.norm.sf(abs(fit.tvalues.score))"
    assert [verdict.credit for verdict in sit(key, *cells)] == [1, 1, 1]
    assert sit(key, *cells[:2], "p = fit.pvalues.score")[2].mistake == "not-by-hand"
