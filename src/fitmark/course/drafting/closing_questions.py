"""The plot and the written answer, each with its marking scheme."""

import numpy as np

from fitmark.course.drafting.exercise import Exercise, Section
from fitmark.course.drafting.profile_questions import in_prose, predicting, typical
from fitmark.course.drafting.quoting import Code, literal, span
from fitmark.course.drafting.slope_questions import change, steps_of
from fitmark.course.drafting.study import Slope, Study

_MOST_BARS = 12


def closing(study: Study, slope: Slope) -> Section:
    return Section("## Telling others", [_plot(study), _note(study, slope)])


def _plot(study: Study) -> Exercise:
    family, x, held = study.family, study.varied, typical(study)
    is_curve = study.is_continuous(x) and not family.has_strata
    shown, y_label, y_words = study.predicted, "Probability", "probab|chance|proportion|P(|Pr("
    if family.has_strata:
        y_label, y_words = "Odds ratio", "odds|ratio"
    elif not (family.binary or family.categorical):
        y_label = "Expected count" if family.counts else "Expected value"
        y_words = f"expected|predicted|fitted|mean|{_words(study.outcome)}"
    if is_curve or not family.categorical:
        del held[x]
    grid, heights = Code("grid"), predicting(study, "cases")
    hold = f" Hold the rest fixed, so that {in_prose(held)}." if held else ""

    if is_curve:
        ends = study.quantiles(x, 0.02, 0.98)
        ends = ends if len(ends) == 2 else study.quantiles(x, 0, 1)
        low, high = map(literal, ends)
        span_of_x, over = f"from {low} to {high}", f", over=({low}, {high})"
        if "bs(" in study.right_side:
            low, high = f'data["{x}"].min()', f'data["{x}"].max()'
            span_of_x, over = "over its range in your rows", ""
        task = f"Draw {shown} according to `fit`, against {span(x)} {span_of_x}.{hold}"
        lines = [f"grid = np.linspace({low}, {high}, 301)"]
        drawing = f"ax.plot(grid, {heights}{', label=categories' * family.categorical})"
        key = f'curve("fit", "{x}"{over}{f", at={literal(held)}" * bool(held)})'
        point = "a smooth curve" + " for each category" * family.categorical
    elif family.categorical:
        task = f"Draw a bar chart of {shown} according to `fit`, in the order of `categories`, "
        task += f"for a case in which {in_prose(held)}."
        x, lines = study.outcome, [f"cases = pd.DataFrame([{literal(held)}])"]
        drawing = f"ax.bar([str(each) for each in categories], np.ravel({heights}))"
        each = f'key.category_probabilities("fit", at={literal(held)})'
        key, point = f"heights(range({len(study.categories)}), {each})", "a bar for each category"
    else:
        levels = study.levels(x)[:_MOST_BARS]
        if study.is_continuous(x):
            levels = study.quantiles(x, 0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
            levels = levels[1:-1] if len(levels) > 4 else levels
        at = literal(held | {x: Code("x")})
        each = f'key.prediction("fit", at={at})'
        lines = [f"grid = {literal(levels)}"]
        if family.has_strata:
            shown = f"the odds ratio against the first of them, that {study.event}"
            first = f'key.linear_predictor("fit", at={literal(held | {x: levels[0]})})'
            each = (
                f'key.odds(log_odds=key.difference(key.linear_predictor("fit", at={at}), {first}))'
            )
            lines += [f"design = patsy.dmatrix({literal(study.right_side)}, data).design_info"]
            heights = "np.exp(etas - etas[0])"
        task = (
            f"Draw a bar chart with a bar for each of these values of {span(x)}, in this order: "
            f"{', '.join(map(span, levels))}. Its height is {shown}, according to `fit`.{hold}"
        )
        drawing = f"ax.bar([str(each) for each in grid], {heights})"
        key = f"heights(range({len(levels)}), key.vector({{x: {each} for x in {literal(levels)}}}))"
        point = "a bar for each value"
    if is_curve or not family.categorical:
        lines += [f"cases = pd.DataFrame({literal(held | {x: grid})})"]
    if family.has_strata:
        lines += ["etas = patsy.dmatrix(design, cases)[:, 1:] @ fit.params.to_numpy()"]

    legend = is_curve and family.categorical
    x_label = x.replace("_", " ").strip()
    lines += ["", "fig, ax = plt.subplots()", drawing]
    lines += [f"ax.set(xlabel={literal(x_label)}, ylabel={literal(y_label)})"]
    lines += [*["ax.legend()"] * legend, "plt.show()"]
    scheme = [
        f"# 2 points: {point}, at the heights that the fitted model gives.",
        f"key.plot.{key}",
        "# 1 point: both axes are labelled in words" + ", and each curve is named" * legend + ".",
        f"key.plot.labels(x={literal(_words(x))}, y={literal(y_words)})",
        *["key.plot.legend()"] * legend,
    ]
    return Exercise(
        "plot",
        "A picture of the model",
        f"{task} Label both axes in words{', and add a legend' * legend}."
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
