"""Every answer in sheets/ gets the mark and the diagnosis that its label says."""

import re
from collections import Counter

import numpy as np
import pytest

from fitmark import key
from tests.corpus.sheets import ANSWERS, SHEETS
from tests.corpus.sitting import marked

OUTCOMES = {
    "right": {"correct"},
    "rounded": {"correct"},
    "follows": {"follow_through"},
    "partly": {"partial"},
    "wrong": {"wrong"},
    "near": {"wrong", "mistake"},
    "refused": {"wrong", "mistake", "unanswered"},
    "unreadable": {"unanswered"},
    "blank": {"unanswered"},
    "error": {"error"},
    "waits": {"manual"},
}
NAMES = {"near": {"rounded-too-far", "rounded-too-early"}, "unreadable": {"unreadable"}}
SYLLABUS = """
    odds-for-probability inverted-ratio base-10-log missing-binomial-coefficient
    trials-for-failures variance-for-sd ols-for-logit probit-for-logit gaussian-glm
    outcome-reversed no-intercept rows-dropped coefficient-for-odds-ratio k-times-ratio
    sign-of-eta percent-for-proportion penalised one-sided-p wald-chi2-for-z
    symmetric-ratio-interval slope-se-on-probability missing-factor-2 lr-reversed wrong-df
    cox-snell-for-mcfadden scored-on-training-rows matrix-transposed precision-for-recall
    auc-from-labels hosmer-lemeshow-read-backwards order-alphabetical order-reversed
    log-gap-for-cutpoint gap-without-exp cutpoint-plus-eta cumulative-for-category
    differenced-again baseline-left-out logistic-per-equation separate-binary-logits
    wrong-column df-ignores-equations no-offset exposure-logged-twice exposure-left-out
    alpha-left-at-1 theta-for-alpha dividing-by-n unweighted-proportions totals-for-failures
    se-times-dispersion two-column-scale
"""


def faults(answer):
    verdict = marked(answer).verdict
    if (verdict.credit or 0) != pytest.approx(float(answer.credit)):
        yield f"earns {verdict.credit}, not {answer.credit}"
    if not answer.is_mistake and verdict.outcome not in OUTCOMES[answer.label]:
        yield f"is called {verdict.outcome}"
    fair_names = {None, answer.label, *NAMES.get(answer.label, ())}
    if answer.label not in ("refused", "follows") and verdict.mistake not in fair_names:
        yield f"is misnamed {verdict.mistake}"
    if answer.label == "unreadable" and verdict.mistake is None:
        yield "is not told that it could not be read"
    if answer.label not in ("right", "rounded") and not all(p.message for p in verdict.parts):
        yield "gets no explanation"


def numbers_in(text):
    return [float(found) for found in re.findall(r"\d+\.?\d*(?:e-?\d+)?", text.replace(",", ""))]


def leaks(answer):
    """Numbers in the feedback that match the solution's and are not the student's own."""
    found = marked(answer)
    solution = getattr(found.solution, "params", found.solution)
    values = np.asarray(solution)
    if values.dtype.kind not in "iuf":
        return []
    secrets = np.abs(values).ravel()
    # Small whole numbers belong to ordinary sentences: "1 + odds", "twice the gap, 2 × ...".
    secrets = secrets[~np.isin(secrets, [0, 1, 2])][:20]
    return [
        number
        for part in found.verdict.parts
        for number in numbers_in(part.message)
        if np.isclose(number, secrets, rtol=2e-3, atol=0).any()
        and not np.isclose(number, numbers_in(part.given), rtol=2e-3, atol=0).any()
    ]


def answers_on(sheet):
    return [answer for script in SHEETS[sheet].scripts for answer in script]


@pytest.mark.parametrize("sheet", SHEETS)
def test_each_answer_gets_its_mark_and_none_is_misnamed(sheet):
    found = [
        f"{answer.place} [{answer.label}] {' and '.join(wrong)}: {marked(answer).verdict}"
        for answer in answers_on(sheet)
        if (wrong := list(faults(answer)))
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("sheet", SHEETS)
def test_feedback_never_holds_the_expected_value(sheet):
    assert not {answer.place: found for answer in answers_on(sheet) if (found := leaks(answer))}


def test_at_least_99_percent_of_mistakes_are_named():
    mistakes = [answer for answer in ANSWERS if answer.is_mistake]
    unnamed = [answer.place for answer in mistakes if marked(answer).verdict.mistake is None]
    print(f"Named {len(mistakes) - len(unnamed)} of {len(mistakes)}. Not named: {unnamed}")
    assert len(unnamed) <= 0.01 * len(mistakes), unnamed


def test_every_mistake_that_the_course_teaches_is_named():
    named = {answer.label for answer in ANSWERS if marked(answer).verdict.mistake == answer.label}
    assert set(SYLLABUS.split()) <= named


def test_the_corpus_uses_every_quantity():
    keys = "".join(region for sheet in SHEETS.values() for region in sheet.regions.values())
    for_authors = {"answer", "mistake", "require"}
    assert set(key.__all__) - for_authors <= set(re.findall(r"key\.(\w+)\(", keys))
    print(len(ANSWERS), Counter("a mistake" if a.is_mistake else a.label for a in ANSWERS))
    assert len(ANSWERS) >= 400
