"""Questions about one coefficient: its meaning, its size and its uncertainty."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from fitmark.course.drafting.exercise import DraftSection, Exercise
from fitmark.course.drafting.quoting import literal, span
from fitmark.course.drafting.study import Slope, Study, variables_of
from fitmark.models.names import friendly

_PERCENTS = (90, 95, 99)
_MOST_TRIED = 4


def steps_of(study: Study, slope: Slope) -> list[Any]:
    """Round steps near the term's standard deviation. A 0/1 term has none."""
    values = slope.column.values(study.fit.design.on(None))
    if len(np.unique(values)) < 3 or slope.column.factors[0].coding:
        return []
    aim = min(values.std(), 1.5 / abs(slope.value)) if study.ratio else values.std()
    whole, power = (values % 1 == 0).all(), int(np.floor(np.log10(aim)))
    steps = [float(f"{k}e{power + shift}") for shift in (-1, 0, 1) for k in (1, 2, 3, 4, 5)]
    steps = [s for s in steps if s != 1 and s <= np.ptp(values) and not (whole and s % 1)]
    nearest = sorted(steps, key=lambda step: abs(np.log(step / aim)))[:4]
    return [int(step) if step.is_integer() else step for step in sorted(nearest)]


def change(study: Study, slope: Slope, size: str = "1") -> str:
    """The comparison that the coefficient makes, to follow "when"."""
    factor, name = slope.column.factors[0], span(friendly(slope.column.factors[0].code))
    if not slope.stands_alone:
        return f"the term {span(slope.printed)} rises by {size} and every other term stays the same"
    others = " and the other predictors stay the same" * (len(study.fit.design.variables) > 1)
    if factor.coding:
        siblings = [f for c in study.fit.design.columns for f in c.factors if f.code == factor.code]
        unmarked = [x for x, _ in factor.coding if not any(f.value_of(x) for f in siblings)]
        if len(unmarked) != 1:
            return f"the term {span(slope.printed)} rises by 1{others}"
        return f"{name} is {span(factor.suffix)} rather than {span(unmarked[0])}{others}"
    if set(slope.column.values(study.fit.design.on(None))) == {0, 1}:
        return f"{name} is 1 rather than 0{others}"
    return f"{name} rises by {size}{others}"


def slope_sections(study: Study) -> Iterator[DraftSection]:
    for slope in study.slopes[:_MOST_TRIED]:
        steps = steps_of(study, slope)
        lesson = (
            r"Adding $k$ to a term adds $k b$ to $\eta$, where $b$ is its coefficient."
            + (
                f" Exponentiated, that is a factor of $e^{{k b}}$, the **{study.ratio}**."
                if study.ratio
                else ""
            )
            + f" The next questions are about {span(slope.printed)}"
            + (f", in the equation for {span(slope.category)}." if study.fit.equations else ".")
        )
        if not slope.stands_alone:
            shared = span(variables_of(slope.column)[0])
            lesson += f" Other terms hold {shared} too, so this is only a part of its effect."
        options = [{"percent": percent} for percent in _PERCENTS]
        if steps:
            options = [o | {"step": s} for s, o in zip(steps * 3, itertools.cycle(options))]
        exercises = [*_size(study, slope, bool(steps)), *_uncertainty(study, bool(steps))]
        lesson = f"## What a coefficient says\n\n{lesson}"
        yield DraftSection(lesson, exercises, options[: max(3, len(steps))])


def _size(study: Study, slope: Slope, stepped: bool) -> Iterator[Exercise]:
    term, place, where = literal(slope.column.name), f"[{literal(slope.printed)}]", ""
    if study.family.has_equations:
        term += f", category={literal(slope.category)}"
        place = f".loc[{literal(slope.printed)}, {study.categories.index(slope.category) - 1}]"
        where = f" for {span(slope.category)} against {span(study.categories[0])}"
    coding = ""
    if slope.column.factors[0].coding and slope.stands_alone:
        coding = f" It measures what happens when {change(study, slope)}."
    yield Exercise(
        "coefficient",
        "Read the output",
        f"Store the coefficient of {span(slope.printed)}{where} as `slope`, and its standard error "
        f"as `slope_se`.{coding} `fit.params` and `fit.bse` hold every digit of them.",
        f"slope = fit.params{place}\nslope_se = fit.bse{place}",
        {
            "slope": f'key.coefficient("fit", {term})',
            "slope_se": f'key.standard_error("fit", {term})',
        },
    )
    yield _reading(study, slope)
    when = change(study, slope, "the step below" if stepped else "1")
    say = "Your step is **{step}** (`my.step`)." * stepped
    times, per = "my.step * " * stepped, ", per=my.step" * stepped
    if study.ratio:
        yield Exercise(
            "ratio",
            f"The {study.ratio}",
            f"Use `slope` to find the factor that multiplies {study.multiplied(slope.category)} "
            f"when {when}. Store it as `ratio`.",
            f"ratio = np.exp({times}slope)",
            {"ratio": f'key.{study.ratio.replace(" ", "_")}("slope"{per})'},
            say=say,
        )
        yield Exercise(
            "percent-change",
            "The same as a percentage",
            "Restate `ratio` as a percentage change, and store it as `percent_change`. Write 12.34 "
            "for a rise of 12.34%, and -12.34 for a fall.",
            "percent_change = 100 * (ratio - 1)",
            {"percent_change": 'key.percent_change("ratio")'},
        )
    elif stepped:
        moved = study.predicted if study.family.has_scale else r"$\eta$"
        yield Exercise(
            "step",
            "A step of another size",
            f"Use `slope` to find the change in {moved} when {when}. Store it as `shift`, with a "
            "minus sign for a fall.",
            "shift = my.step * slope",
            {"shift": 'key.coefficient("slope", per=my.step)'},
            say=say,
        )
        if study.family.binary and slope.stands_alone and (x := slope.printed) in study.table:
            yield Exercise(
                "average-change",
                "The same step on the scale of probability",
                f"Add your step to {span(x)} in every row, and find how far that moves "
                f"{study.predicted}. Store the mean change over your rows as `average_change`. "
                "You may use `predict()` here.",
                f'moved = data.assign({x}=data["{x}"] + my.step)\n'
                "average_change = (fit.predict(moved) - fit.predict(data)).mean()",
                {"average_change": f'key.marginal_effect("fit", "{x}", change=my.step)'},
            )


def _reading(study: Study, slope: Slope) -> Exercise:
    if study.ratio:
        subject = study.multiplied(slope.category)
        right, verbs = "c", ["Add $b$", "Multiply by $b$", "Multiply by $e^b$", "Add $e^b$"]
        reasons = {
            "a": "It is the logarithm that changes by $b$.",
            "b": "The coefficient is on the log scale, so exponentiate it first.",
            "d": "Adding on the log scale is multiplying on this one.",
        }
    elif study.family.has_scale:
        subject = study.predicted
        right, verbs = "b", ["Multiply by $b$", "Add $b$", "Multiply by $e^b$", "Add $b$ per cent"]
        reasons = {
            "a": "The terms of a linear model are added together.",
            "c": "That is how a model with a log link is read.",
            "d": "The coefficient is in the outcome's own units.",
        }
    else:
        subject, right = study.predicted, "d"
        verbs = ["Add $b$", "Multiply by $b$", "Multiply by $e^b$", "It depends on where you start"]
        reasons = {
            "a": r"It is $\eta$ that changes by $b$, and the probability is a curve in $\eta$.",
            "b": r"The coefficient is added to $\eta$. It multiplies nothing.",
            "c": "With this link, $e^b$ is no fixed factor on a probability.",
        }
    return Exercise(
        "reading",
        "What it measures",
        f"Write $b$ for that coefficient. According to the model, how do you update {subject} when "
        f"{change(study, slope)}? Store one letter, in quotes, as `reading`.\n\n{_listed(verbs)}",
        f'reading = "{right}"',
        {"reading": f'key.choice("{right}", {_reasons(reasons)})'},
        check='check.choice("reading", "abcd")',
    )


def _uncertainty(study: Study, stepped: bool) -> Iterator[Exercise]:
    letter = "t" if study.family.has_scale else "z"
    yield Exercise(
        "wald",
        "Could it be zero?",
        f"From `slope` and `slope_se`, find the ${letter}$ statistic for the hypothesis that the "
        f"coefficient is 0. Store it as `{letter}`.",
        f"{letter} = slope / slope_se",
        {letter: 'key.wald_z("slope", "slope_se")'},
    )
    curve, df = ("t", ", fit.df_resid") if study.family.has_scale else ("norm", "")
    yield Exercise(
        "interval",
        "A confidence interval",
        f"From `slope` and `slope_se`, find the {'Wald ' * (letter == 'z')}confidence interval for "
        "the coefficient at the level below. Store its lower and upper limits in a list, `limits`.",
        f"margin = stats.{curve}.ppf(0.5 + my.percent / 200{df}) * slope_se\n"
        "limits = [slope - margin, slope + margin]",
        {"limits": 'key.coefficient_interval("slope", "slope_se", level=my.percent / 100)'},
        check='check.numbers("limits", 2)',
        say="Your confidence level is **{percent}%** (`my.percent`).",
        points=2,
    )
    if study.ratio:
        yield Exercise(
            "ratio-interval",
            f"An interval for the {study.ratio}",
            f"Turn `limits` into an interval for `ratio`{', over the same step' * stepped}. Store "
            "its lower and upper limits in a list, `ratio_limits`.",
            f"ratio_limits = np.exp({'my.step * np.array(limits)' if stepped else 'limits'})",
            {"ratio_limits": f'key.ratio_interval("limits"{", per=my.step" * stepped})'},
            check='check.numbers("ratio_limits", 2)',
        )
    options = [
        "The coefficient is above 0",
        "The coefficient is below 0",
        "The data leave its sign open",
        "The coefficient is exactly 0",
    ]
    reasons = {
        "a": "That needs both limits to be above 0.",
        "b": "That needs both limits to be below 0.",
        "c": "Both limits are on the same side of 0.",
        "d": "An interval can never show that a coefficient is exactly 0.",
    }
    rule = '"a" if min(limits) > 0 else "b" if max(limits) < 0 else "c"'
    yield Exercise(
        "conclusion",
        "What may you conclude?",
        "At your confidence level, which conclusion does `limits` support? Store the letter as "
        f"`conclusion`.\n\n{_listed(options)}",
        f"conclusion = {rule}",
        {"conclusion": f'key.choice(lambda limits: {rule}, {_reasons(reasons)}, limits="limits")'},
        check='check.choice("conclusion", "abcd")',
    )


def _listed(options: list[str]) -> str:
    return "\n".join(
        f"- **{letter}.** {text}." for letter, text in zip("abcd", options, strict=True)
    )


def _reasons(reasons: dict[str, str]) -> str:
    return "{\n" + "".join(f'    "{k}": {literal(text)},\n' for k, text in reasons.items()) + "}"
