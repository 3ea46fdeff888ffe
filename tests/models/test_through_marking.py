"""Models as the marker meets them: in a key, with later answers built on the fit."""

import numpy as np
import pandas as pd
import pytest

from fitmark.answers import TABLES, capture, capture_named
from fitmark.key.loading import load_key
from fitmark.marking import CodeCell, Response, mark
from tests.models.classroom import TABLE, WHOLE, run

KEY = {
    "fit": 'key.expect("fit", key.logit("y ~ score + region", data="d"))',
    "ratio": 'key.expect("ratio", key.odds_ratio("fit", "score", per=50))',
    "p": 'key.expect("p", key.probability("fit", at={"score": 680, "region": "west"}))',
}


@pytest.mark.parametrize(
    ("code", "unit", "outcomes"),
    [
        ("smf.logit('y ~ region + score', d).fit()", 1, ["correct"] * 3),
        ("smf.logit('y ~ 0 + region + I(score / 100)', d).fit()", 100, ["correct"] * 3),
        ("smf.logit('y ~ score', d).fit()", 1, ["mistake", "follow_through", "follow_through"]),
        (
            "smf.logit('I(1 - y) ~ region + I(score / 10)', whole).fit()",
            10,
            ["mistake", "follow_through", "follow_through"],
        ),
    ],
)
def test_a_slip_in_the_fit_is_charged_once(code, unit, outcomes):
    fit = run(code)
    answers = {
        "fit": fit,
        "ratio": np.exp(fit.params.iloc[-1] * 50 / unit),
        "p": fit.predict(pd.DataFrame({"score": [680], "region": ["west"]})),
    }
    key = load_key(
        {q: f"from fitmark import key\n{text}" for q, text in KEY.items()}, lambda _: TABLE
    )
    tables = capture_named([TABLES], {"whole": WHOLE})
    verdicts = mark(
        key, [Response(q, {q: capture(answers[q]), **tables}, (CodeCell(f"{q} = x"),)) for q in KEY]
    )
    for question, outcome in zip(KEY, outcomes, strict=True):
        assert verdicts[question].credit == (outcome != "mistake")
        assert verdicts[question].outcome == outcome
