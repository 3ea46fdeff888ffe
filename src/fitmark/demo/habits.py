"""What simulated students do to the model answer. Each habit suits any assignment."""

import math
import re
from random import Random

from fitmark.demo.sitting import Sitting, TypedAnswer


def follows_the_lecture(sitting: Sitting, luck: Random) -> None:
    pass


def prefers_glm(sitting: Sitting, luck: Random) -> None:
    # A GLM's results lack these.
    if not re.search(r"\.(llr|prsquared|pred_table|mle_retvals|fittedvalues)", sitting.code):
        family = "family=sm.families.Binomial()"
        sitting.rewrite(
            r"(?m)^(\w+) = smf\.logit\((.*[^,\s])\)\.fit\(",
            rf"import statsmodels.api as sm\n\1 = smf.glm(\2, {family}).fit(",
        )


def shuffles_the_rows(sitting: Sitting, luck: Random) -> None:
    # Fitted values would no longer be in the table's order.
    if not re.search(r"\.predict\(\)|\.fittedvalues|\.resid|\.mu\b|exposure|offset", sitting.code):
        sitting.rewrite(r"(smf\.(?:ols|logit|mnlogit)\(.*data=\w+)\)", r"\1.sample(frac=1))")


def keeps_arrays(sitting: Sitting, luck: Random) -> None:
    for answer in sitting.answers("number"):
        if not sitting.is_used_later(answer) and _is_alone(sitting, answer):
            sitting.assign(answer, "np.atleast_1d({})")


def uses_a_calculator(sitting: Sitting, luck: Random) -> None:
    for answer in sitting.answers("number"):
        sitting.assign(answer, repr(answer.landing.rounded))


def fits_a_probit(sitting: Sitting, luck: Random) -> None:
    sitting.rewrite(r"smf\.logit\(", "smf.probit(")
    sitting.rewrite(r', distr="logit"', "")


def slips_early(sitting: Sitting, luck: Random) -> None:
    """Gets one step of a hand calculation wrong, and carries on correctly from there."""
    keys = "\n".join(question.hidden for question in sitting.notebook.questions)
    for answer in sitting.answers("number"):
        is_a_step = keys.count(f'"{answer.landing.variable}"') > 1
        # Later steps would have nothing to work on after a "probability" of 24.
        harmless = "percent-for-proportion" not in answer.landing.mistakes
        if is_a_step and harmless and answer.landing.mistakes and _has_own_line(sitting, answer):
            _make_mistake(sitting, answer, luck)
            return


def makes_mistakes(sitting: Sitting, luck: Random) -> None:
    weakness = luck.uniform(0.1, 0.55)
    slipped = False
    for answer in sitting.answers("number", "choice"):
        # Some questions trip up more of the class than others.
        if answer.landing.mistakes and luck.random() < weakness * _hardness(answer):
            leads_on = sitting.is_used_later(answer)
            if not (leads_on and slipped):
                _make_mistake(sitting, answer, luck)
                slipped |= leads_on


def leaves_it_blank(sitting: Sitting, luck: Random) -> None:
    sitting.sources.clear()


def mistypes_a_name(sitting: Sitting, luck: Random) -> None:
    # The last in its cell, so that the failure takes no other answer with it.
    last = {answer.cell: answer for answer in sitting.answers("number", "numbers", "model")}
    for answer in last.values():
        if _has_own_line(sitting, answer) and not sitting.is_used_later(answer):
            sitting.assign(answer, "np.rund({}, 4)")
            return


def _make_mistake(sitting: Sitting, answer: TypedAnswer, luck: Random) -> None:
    values = list(answer.landing.mistakes.values())
    (value,) = luck.choices(values, weights=[4.0**-rank for rank in range(len(values))])
    if not isinstance(value, float):
        sitting.assign(answer, repr(value))
        return
    # Where the mistake is to stop a step early, the student writes that step's name.
    earlier = [each.landing for each in sitting.answers("number") if each.cell < answer.cell]
    same = [each.variable for each in earlier if math.isclose(each.right, value, rel_tol=1e-9)]
    sitting.assign(answer, same[-1] if same else f"{value:.6g}")


def _hardness(answer: TypedAnswer) -> float:
    return Random(answer.landing.variable).uniform(0.2, 1.8)


def _is_alone(sitting: Sitting, answer: TypedAnswer) -> bool:
    return len(re.findall(rf"\b{answer.landing.variable}\b", sitting.sources[answer.cell])) == 1


def _has_own_line(sitting: Sitting, answer: TypedAnswer) -> bool:
    return bool(re.search(rf"(?m)^{answer.landing.variable} = ", sitting.sources[answer.cell]))
