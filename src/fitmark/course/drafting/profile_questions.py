"""Questions that go by hand from the coefficients to a prediction for one case."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fitmark.calculation.worked_solution import in_words
from fitmark.course.drafting.exercise import DraftSection, Exercise
from fitmark.course.drafting.quoting import Code, literal, span
from fitmark.course.drafting.study import Profile, Study
from fitmark.models.links import CLOGLOG, LOGIT, PROBIT, Link

_INVERSES = {
    LOGIT: "1 / (1 + np.exp(-{}))",
    PROBIT: "stats.norm.cdf({})",
    CLOGLOG: "1 - np.exp(-np.exp({}))",
}
_BY_HAND = ", by_hand=True"


def typical(study: Study) -> dict[str, Any]:
    """Medians, and common levels other than the first, which would leave its terms out of η."""
    profile = {}
    for name in filter(None, [*study.fit.variables, study.request.exposure]):
        if study.is_continuous(name):
            profile[name] = study.quantiles(name, 0.5)[0]
        else:
            column = study.table[name]
            later = column[column != study.levels(name)[0]]
            profile[name] = (later if len(later) else column).mode().tolist()[0]
    return profile


def in_prose(at: Profile) -> str:
    return in_words(
        [
            f"{span(name)} is " + ("the value below" if isinstance(value, Code) else _shown(value))
            for name, value in at.items()
        ]
    )


def _shown(value: Any) -> str:
    return span(value) if isinstance(value, str) else literal(value)


def profile_sections(study: Study) -> Iterator[DraftSection]:
    """A typical case, then rows with ever less usual η, where mistakes may lie further apart."""
    usual, varied = typical(study), study.varied
    ranked = np.argsort(study.fit.eta().reshape(len(study.table), -1)[:, 0], kind="stable")
    rows = [ranked[int(share * (len(ranked) - 1))] for share in (0.75, 0.25, 0.95, 0.05, 1)]
    cases = [{name: study.tidy(name, study.table[name][row]) for name in usual} for row in rows]
    for case in {literal(each): each for each in (usual, *cases)}.values():
        at, options = dict(case), [dict[str, Any]()]
        other = next(x for x in study.levels(varied) if x != case[varied])
        if study.is_continuous(varied):
            other, at[varied] = case[varied], Code(f"my.{varied}")
            values = study.quantiles(varied, 0.1, 0.2, 0.35, 0.65, 0.8, 0.9, 0.97, 1)
            options = [{varied: value} for value in values if value != other][:7]
        exercises = [_eta(study, at, case), *_onwards(study, at, case)]
        exercises += (
            _pair(study, at, case, other) if study.family.has_strata else [_averaged(study, other)]
        )
        lesson = (
            "## From coefficients to a prediction\n\nA coefficient compares cases. To say what to "
            "expect of *one* case, start by putting its values into the fitted equation."
        )
        yield DraftSection(lesson, exercises, options)


def _eta(study: Study, at: Profile, case: Profile) -> Exercise:
    family, varied = study.family, study.varied
    own = {name: at[name] for name in study.fit.design.variables}
    lines, eta = study.equation(own, case)
    what, check = r"$\eta$", ""
    if family.has_equations:
        what = rf"$\eta$ for {in_words(list(map(span, study.categories[1:])))}, in that order,"
        check = f'check.numbers("eta", {len(study.categories) - 1})'
    elif family.has_scale:
        what = study.predicted
    elif family.binary and family.glm and study.link is LOGIT:
        what = rf"$\eta$, the log-odds that {study.event},"
    aside = " Leave the exposure out for now." * bool(study.request.exposure)
    aside += " It has no intercept." * (not family.has_intercept)
    say = f"Your value of `{varied}` is **{{{varied}}}** (`my.{varied}`)."
    return Exercise(
        "eta",
        "Put the values in",
        f"Take a case in which {in_prose(own)}. From the coefficients of `fit`, work out {what} by "
        f"hand.{aside} Store {'the list' if check else 'it'} as `eta`.",
        f"{lines}eta = {eta}",
        {"eta": f'key.linear_predictor("fit", at={literal(own)}){_BY_HAND}'},
        check=check,
        say=say * isinstance(at[varied], Code),
        points=2,
    )


def _inverse(link: Link, eta: str) -> str:
    return _INVERSES[link].format(eta)


def _onwards(study: Study, at: Profile, case: Profile) -> Iterator[Exercise]:
    family, count = study.family, len(study.categories)
    if family.counts:
        yield from _counts(study, at, case)
    elif family.binary and family.glm:
        yield Exercise(
            "probability",
            "The probability",
            f"By hand, turn `eta` into {study.predicted}. Store it as `prediction`.",
            f"prediction = {_inverse(study.link, 'eta')}",
            {"prediction": f'key.probability("eta"){_BY_HAND}'},
        )
    elif family.has_cutpoints:
        yield Exercise(
            "cutpoints",
            "The cutpoints",
            "After the slopes, statsmodels reports the first cutpoint and then the *log of each "
            f"gap* to the next. Store the {count - 1} cutpoints themselves in a list, `cuts`.",
            f"first, *log_gaps = fit.params.iloc[-{count - 1}:]\n"
            "cuts = np.cumsum([first, *np.exp(log_gaps)])",
            {"cuts": 'key.cutpoints("fit")'},
            check=f'check.numbers("cuts", {count - 1})',
        )
        yield Exercise(
            "cumulative",
            "Cumulative probabilities",
            r"By hand, use `cuts` and `eta` to find $P(Y \le j)$ for every category but the last. "
            "Store them in a list, `cumulative`, from the lowest category up.",
            f"distances = cuts - eta\ncumulative = {_inverse(study.link, 'distances')}",
            {"cumulative": f'key.cumulative_probabilities("cuts", "eta"){_BY_HAND}'},
            check=f'check.numbers("cumulative", {count - 1})',
        )
    if family.categorical:
        source, solution = "cumulative", "probabilities = np.diff([0, *cumulative, 1])"
        if family.has_equations:
            source = "eta"
            solution = "weights = np.exp([0, *eta])\nprobabilities = weights / weights.sum()"
        yield Exercise(
            "probabilities",
            "Each category's probability",
            f"By hand, turn `{source}` into {study.predicted}. Store all {count} in a list, "
            "`probabilities`, in the order of `categories`.",
            solution,
            {"probabilities": f'key.category_probabilities("{source}"){_BY_HAND}'},
            check=f'check.numbers("probabilities", {count})',
            points=2,
        )


def _counts(study: Study, at: Profile, case: Profile) -> Iterator[Exercise]:
    family, exposure = study.family, study.request.exposure
    mean, where, size, zero = "np.exp(eta)", "", "", ""
    if exposure:
        mean, size = f"{mean} * {literal(at[exposure])}", f", exposure={literal(at[exposure])}"
        where = f" when {in_prose({exposure: at[exposure]})}"
    if family.zero_prefix:
        own = {name: at[name] for name in study.fit.need("zero").variables}
        lines, eta = study.equation(own, case, zeros=True)
        link, extra = study.model.zero_link, own.keys() - set(study.fit.design.variables)
        what = "is an excess zero" if family.zero_prefix == "inflate_" else "clears the hurdle"
        also = f" Suppose that {in_prose({n: own[n] for n in sorted(extra)})}." if extra else ""
        zero = ', zero="p"'
        inverse = link.inverse_maths.replace("-(E)", "-E").replace("E", r"\eta_0")
        yield Exercise(
            "zero-part",
            "The part for zeros",
            f"The coefficients whose names start with `{family.zero_prefix}` make a second "
            rf"equation, $\eta_0$, with $p = {inverse}$."
            f"{also} By hand, find the probability that your case {what}. Store it as `p`.",
            f"{lines}eta_zeros = {eta}\np = {_inverse(link, 'eta_zeros')}",
            {"p": f'key.zero_part_probability("fit", at={literal(own)}){_BY_HAND}'},
        )
    solution, hint = f"prediction = {mean}", ""
    if family.zero_prefix == "inflate_":
        solution, hint = f"prediction = (1 - p) * {mean}", " Use `p` to allow for the excess zeros."
    elif not family.glm:
        none = '(1 + b["alpha"] * mu) ** (-1 / b["alpha"])' if family.has_alpha else "np.exp(-mu)"
        maths = r"(1 + \alpha\mu)^{-1/\alpha}" if family.has_alpha else r"e^{-\mu}"
        solution = f"mu = {mean}\nprediction = {'p * ' * bool(zero)}mu / (1 - {none})"
        hint = rf" With its zeros ruled out, the count has mean $\mu / (1 - {maths})$."
        hint += " Use `p` to allow for the hurdle." * bool(zero)
    yield Exercise(
        "expected-count",
        "The expected count",
        f"By hand, turn `eta` into {study.predicted}{where}.{hint} Store it as `prediction`.",
        solution,
        {"prediction": f'key.expected_count("eta"{size}{zero}){_BY_HAND}'},
    )


def predicting(study: Study, table: str) -> str:
    """Code for the prediction in each row of a table."""
    more = f', exposure={table}["{study.request.exposure}"]' * bool(study.request.exposure)
    if study.family.zero_prefix == "inflate_":
        more += f", exog_infl=patsy.dmatrix(zeros.design_info, {table})"
    return f"fit.predict({table}{more})"


def _averaged(study: Study, other: Any) -> Exercise:
    moved, count = {study.varied: other}, len(study.categories)
    stored = "the list, in the order of `categories`," if count else "it"
    return Exercise(
        "average-prediction",
        "From one case to all of them",
        f"Suppose that {in_prose(moved)} in every one of your rows, and that nothing else changes. "
        f"Use `predict()` to find {study.predicted} in each row, and take the mean over the rows. "
        f"Store {stored} as `average`.",
        f"supposed = data.assign({study.varied}={literal(other)})\n"
        f"average = {predicting(study, 'supposed')}.mean(axis=0)",
        {"average": f'key.average_prediction("fit", at={literal(moved)})'},
        check=f'check.numbers("average", {count})' * bool(count),
        points=2,
    )


def _pair(study: Study, at: Profile, case: Profile, other: Any) -> Iterator[Exercise]:
    moved, second = {study.varied: other}, {**at, study.varied: other}
    lines, eta = study.equation(second, {**case, **moved})
    first, afresh = (f'key.linear_predictor("fit", at={literal(dict(x))})' for x in (at, second))
    # A student may move on from their own `eta`, slip and all.
    onwards = f'key.difference("eta", key.difference({first}, {afresh}))'
    yield Exercise(
        "second-case",
        "A second case",
        rf"A second case is like the first, except that {in_prose(moved)}. Store its $\eta$ as "
        "`eta_2`.",
        f"{lines}eta_2 = {eta}",
        {"eta_2": f"key.either({afresh}, {onwards})"},
    )
    yield Exercise(
        "which-case",
        "Which of the two?",
        f"The two cases make up a set, and {study.event} for exactly one of them. From `eta` and "
        "`eta_2`, find the probability that it is the first. Store it as `p_first`.",
        "p_first = np.exp(eta) / (np.exp(eta) + np.exp(eta_2))",
        {"p_first": 'key.probability(log_odds=key.difference("eta", "eta_2"))'},
    )
