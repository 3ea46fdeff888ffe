"""The plot and the written answer, each with its marking scheme."""

from typing import NamedTuple

import numpy as np

from fitmark.course.drafting.exercise import DraftSection, Exercise
from fitmark.course.drafting.profile_questions import in_prose, predicting, typical
from fitmark.course.drafting.quoting import Code, literal, span
from fitmark.course.drafting.slope_questions import change, steps_of
from fitmark.course.drafting.study import Profile, Slope, Study

_MOST_BARS = 12


def closing(study: Study, slope: Slope) -> DraftSection:
    return DraftSection("## Telling others", [_plot(study), _note(study, slope)])


class _Picture(NamedTuple):
    task: str
    across: str
    """The column on the x axis."""
    lines: list[str]
    """Code, of which the last line draws."""
    key: str


def _holding(held: Profile) -> str:
    return f" Hold the rest fixed, so that {in_prose(held)}." if held else ""


def _curve(study: Study, x: str, held: Profile) -> _Picture:
    ends = study.quantiles(x, 0.02, 0.98)
    low, high = map(literal, ends if len(ends) == 2 else study.quantiles(x, 0, 1))
    stretch, over = f"from {low} to {high}", f", over=({low}, {high})"
    if "bs(" in study.right_side:
        low, high = f'data["{x}"].min()', f'data["{x}"].max()'
        stretch, over = "over its range in your rows", ""
    names = ", label=categories" * study.family.categorical
    return _Picture(
        f"Draw {study.predicted} according to `fit`, against {span(x)} {stretch}.{_holding(held)}",
        x,
        [
            f"grid = np.linspace({low}, {high}, 301)",
            f"cases = pd.DataFrame({literal({**held, x: Code('grid')})})",
            f"ax.plot(grid, {predicting(study, 'cases')}{names})",
        ],
        f'curve("fit", "{x}"{over}{f", at={literal(held)}" * bool(held)})',
    )


def _bars(study: Study, x: str, held: Profile) -> _Picture:
    grid = study.levels(x)[:_MOST_BARS]
    if study.is_continuous(x):
        grid = study.quantiles(x, 0.1, 0.3, 0.5, 0.7, 0.9)
        grid = grid if len(grid) > 1 else study.quantiles(x, 0, 1)
    at, shown = literal({**held, x: Code("x")}), study.predicted
    lines = [f"cases = pd.DataFrame({literal({**held, x: Code('grid')})})"]
    if study.family.categorical:
        x, held, shown = study.outcome, typical(study), "that category's probability"
        grid = study.categories if isinstance(study.categories[0], str) else study.levels(x)
        each = f'key.category_probabilities("fit", at={literal(held)}, category=x)'
        lines = [f"cases = pd.DataFrame([{literal(held)}])"]
        lines += ["heights = pd.Series(np.ravel(fit.predict(cases)), categories).loc[grid]"]
    elif study.family.has_strata:
        shown = f"the odds ratio that {study.event}, against the first value"
        first = f'key.linear_predictor("fit", at={literal({**held, x: grid[0]})})'
        each = f'key.odds(log_odds=key.difference(key.linear_predictor("fit", at={at}), {first}))'
        lines += [f"design = patsy.dmatrix({literal(study.right_side)}, data).design_info"]
        lines += ["etas = patsy.dmatrix(design, cases)[:, 1:] @ fit.params.to_numpy()"]
        lines += ["heights = np.exp(etas - etas[0])"]
    else:
        each = f'key.prediction("fit", at={at})'
        lines += [f"heights = {predicting(study, 'cases')}"]
    return _Picture(
        f"Draw a bar for each of these values of {span(x)}, in this order: "
        f"{', '.join(map(span, grid))}. Its height is {shown}, according to `fit`.{_holding(held)}",
        x,
        [f"grid = {literal(grid)}", *lines, "ax.bar([str(each) for each in grid], heights)"],
        f"heights({literal(grid)}, key.vector({{x: {each} for x in {literal(grid)}}}))",
    )


def _plot(study: Study) -> Exercise:
    family, held = study.family, typical(study)
    del held[study.varied]
    is_curve = study.is_continuous(study.varied) and not family.has_strata
    picture = (_curve if is_curve else _bars)(study, study.varied, held)
    y_label, y_words = "Probability", "probab|chance|proportion|P(|Pr("
    if family.has_strata:
        y_label, y_words = "Odds ratio", "odds|ratio"
    elif not (family.binary or family.categorical):
        y_label = "Expected count" if family.counts else "Expected value"
        y_words = f"expected|predicted|fitted|mean|{_words(study.outcome)}"
    legend, x_label = is_curve and family.categorical, picture.across.replace("_", " ").strip()
    lines = [*picture.lines[:-1], "", "fig, ax = plt.subplots()", picture.lines[-1]]
    lines += [f"ax.set(xlabel={literal(x_label)}, ylabel={literal(y_label)})"]
    lines += [*["ax.legend()"] * legend, "plt.show()"]
    drawn = "the bars have" if not is_curve else "each curve has" if legend else "the curve has"
    scheme = [
        f"# 2 points: {drawn} the heights that the fitted model gives.",
        f"key.plot.{picture.key}",
        "# 1 point: both axes are labelled in words" + ", and each curve is named" * legend + ".",
        f"key.plot.labels(x={literal(_words(picture.across))}, y={literal(y_words)})",
        *["key.plot.legend()"] * legend,
    ]
    return Exercise(
        "plot",
        "A picture of the model",
        f"{picture.task} Label both axes in words{', and add a legend' * legend}."
        + " You may use `predict()` here." * (not family.has_strata),
        "\n".join(lines),
        scheme="\n".join(["from fitmark import key", "", *scheme]),
        points=3,
    )


def _words(name: str) -> str:
    return "|".join(filter(None, name.split("_")))


def _note(study: Study, slope: Slope) -> Exercise:
    step = next(iter(steps_of(study, slope)[-2:]), 1)
    b, when = step * slope.value, change(study, slope, literal(step))
    limits = np.sort(b + np.array([-1.96, 1.96]) * b / slope.z)
    if study.ratio:
        low, high = np.exp(limits)
        effect = (
            f"the model multiplies {study.multiplied(slope.category)} by about {_about(np.exp(b))}"
        )
        scale = f"reading the {study.ratio} as a factor or a percentage change"
    else:
        low, high = limits
        moved = (
            study.predicted if study.family.has_scale else rf"$\eta$, on the {study.link} scale,"
        )
        effect = f"the model moves {moved} by about {_about(b)}"
        scale = "on the right scale"
    sure = (
        "so the direction is clear" if abs(slope.z) > 1.96 else "so even the direction is in doubt"
    )
    return Exercise(
        "note",
        "A note to a colleague",
        f"A colleague with no statistical training asks what `fit` says about "
        f"{span(slope.printed)}, and whether changing it would change {span(study.outcome)}. Reply "
        "in four or five sentences. Give the size of the effect in plain words, say how sure you "
        "can be of it, and answer their question.",
        f"When {when}, {effect}. A 95% confidence interval runs from about {_about(low)} to "
        f"{_about(high)}, {sure}. That describes how cases in these data differ from one another. "
        "It shows what a change would do only if the predictor was assigned at random, since "
        "otherwise something that the model leaves out could lie behind both.\n\n"
        "(These figures are for the whole data set. Your own may differ a little.)",
        scheme=f"- 1 point: gives the direction and size of the effect, {scale}, and says what is "
        "being compared. Accept figures that follow from the student's own fit.\n"
        "- 1 point: uses an interval or a test to say how sure we can be, and reads it rightly.\n"
        "- 1 point: says that the fit alone shows an association, and what a claim of cause needs.",
        written=True,
        points=3,
    )


def _about(value: float) -> str:
    return np.format_float_positional(value, 3, fractional=False, trim="-")
