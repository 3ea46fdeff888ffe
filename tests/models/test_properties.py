"""Seeded properties: any parametrisation passes, any change of substance fails, nothing raises."""

import copy
import random

import numpy as np
import pytest
import statsmodels.api as sm

from fitmark import key
from fitmark.answers import capture, restore
from fitmark.marking.fits import judge, prove
from tests.answers.mangling import mangle
from tests.models.classroom import SPECS, reference, run, simulate, through_json
from tests.models.routes import VALID

FORMULA = "~ score + age + owner + region"


def problem(seed):
    table = simulate(seed, n=120 + 40 * (seed % 5))
    levels = [table.region == "west", table.region == "east"]
    x = np.column_stack([np.ones(len(table)), table.score, table.age, table.owner, *levels])
    spec, y, model = [
        (key.logit("y" + FORMULA, "d"), table.y, sm.Logit),
        (key.linear("y" + FORMULA, "d"), table.y, sm.OLS),
        (key.poisson("band" + FORMULA, "d"), table.band, sm.Poisson),
        (
            key.multinomial("mode" + FORMULA, "d", "car"),
            table["mode"].factorize()[0],
            sm.MNLogit,
        ),
    ][seed % 4]

    def judged(y, x):
        fit = model(y, x).fit() if model is sm.OLS else model(y, x).fit(disp=0)
        return judge(solved, through_json(fit))

    solved = spec.solve(lambda _: table)
    return solved, np.array(y), x, judged


@pytest.mark.parametrize("seed", range(24))
def test_any_basis_of_the_same_model_on_shuffled_rows_passes(seed):
    solved, y, x, judged = problem(seed)
    dice = np.random.default_rng(seed)
    rows = dice.permutation(len(y))
    rescaled = x * 10.0 ** dice.integers(-2, 2, 6) * dice.choice([-1, 1], 6)
    mixed = x / np.abs(x).max(axis=0) @ np.linalg.qr(dice.normal(size=(6, 6)))[0]
    for columns in (rescaled[:, dice.permutation(6)], mixed):
        judgement = judged(y[rows], columns[rows])
        assert judgement.accepted, judgement.message
        np.testing.assert_allclose(judgement.own.predict(), solved.fit.predict(), atol=1e-7)


@pytest.mark.parametrize("seed", range(24))
def test_the_smallest_change_of_substance_fails(seed):
    _, y, x, judged = problem(seed)
    dice = np.random.default_rng(seed)
    swapped = y.copy()
    pair = [0, np.flatnonzero(y != y[0])[0]]
    swapped[pair] = y[pair[::-1]]
    assert judged(swapped, x).mistake == "other-outcome"
    assert judged(y[1:], x[1:]).mistake == "rows-dropped"
    assert judged(y, np.delete(x, dice.integers(1, 6), axis=1)).mistake == "missing-term"
    assert judged(y, np.column_stack([x, dice.normal(size=len(y))])).mistake == "extra-term"


@pytest.mark.parametrize("seed", range(2, 6))
def test_mistakes_are_told_apart_on_other_samples(seed):
    table = simulate(seed, n=200)
    for spec in SPECS.values():
        proofs = prove(spec.solve(lambda _: table))
        assert [proof for proof in proofs if not proof.holds] == [], spec.formula


@pytest.mark.parametrize("spec", VALID)
def test_a_mangled_capture_is_judged_without_raising(spec):
    dice = random.Random(spec)
    others = list(SPECS)
    for code in (VALID[spec][0], VALID[spec][-1]):
        data = capture(run(code))
        for _ in range(40):
            answer = restore(mangle(copy.deepcopy(data), dice))
            for name in (spec, dice.choice(others)):
                judgement = judge(reference(name), answer)
                assert judgement.own if judgement.accepted else judgement.message
