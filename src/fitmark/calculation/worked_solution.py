"""Worked solutions: each step's template with the numbers filled in."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from fitmark.answers.values import label
from fitmark.calculation.evaluation import Evaluation
from fitmark.calculation.expectation import Expectation
from fitmark.calculation.quantity import Quantity, Value, Words, call

_MOST_SHOWN = 16
_FIELD = re.compile(r"\{(\w+)\}")
_NEEDS_BRACKETS = re.compile(r"([-+−/]|\\times|\\cdot|\\pm)\s*$")


def number(x: float) -> str:
    """Six significant digits, and never fewer than three decimals; in LaTeX."""
    text = f"{x:.3f}".rstrip("0").rstrip(".") if 1e3 <= abs(x) < 1e15 else f"{x + 0.0:.6g}"
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)


def plain(text: object) -> str:
    """Text that Markdown will show as it is, on one line."""
    return re.sub(r"([\\`*_{}\[\]<>#|$&~!])", r"\\\1", " ".join(str(text).split()))


def in_words(items: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def signed_sum(terms: list[tuple[float, float]]) -> str:
    """b₀ + b₁ × x₁ + ... in LaTeX, less the terms that vanish."""
    text = ""
    for b, x in terms:
        if x:
            factor = f"({number(x)})" if x < 0 else number(x)
            text += (" - " if b < 0 else " + ") + number(abs(b))
            text += "" if x == 1 else rf" \times {factor}"
    return re.sub(r"^ (\+|(-)) ", r"\2", text) or "0"


def steps_to(answer: Quantity, shown: set[Quantity]) -> list[str]:
    """The steps that lead to the answer, but for earlier answers and those already shown."""
    if answer.earlier or answer in shown:
        return []
    shown.add(answer)
    # Of several right routes, one is enough to show.
    before = [answer.inputs[name] for name in answer.inherits] or answer.inputs.values()
    lines = [line for each in before for line in steps_to(each, shown)]
    if answer.steps is None:
        return lines
    evaluation = Evaluation()
    values = {name: evaluation.value(each) for name, each in answer.inputs.items()}
    values["value"] = _as_shown(answer)
    points = {name: value.point for name, value in values.items()}
    template = call(answer.steps, points) if callable(answer.steps) else answer.steps
    return [*lines, fill(template, values)]


def _as_shown(answer: Quantity) -> Value:
    """Its value, with labels that can be read without the question."""
    value = Evaluation().value(answer)
    if answer.scale == "cumulative" and value.labels:
        return Value(value.point, (tuple(f"{name} or lower" for name in value.labels[0]),))
    if answer.scale == "matrix" and np.shape(value.point) == (2, 2):
        return Value(value.point, (("actual 0", "actual 1"), ("predicted 0", "predicted 1")))
    return value


def fill(template: str, values: dict[str, Value]) -> str:
    def filled(field: re.Match[str]) -> str:
        if field[1] not in values:
            return field[0]
        before, after = template[: field.start()], template[field.end() :]
        value = values[field[1]]
        if len(re.findall(r"(?<!\\)\$+", before)) % 2 == 0:
            return describe(value)
        text = _maths(value.point)
        crowded = text.startswith("-") and _NEEDS_BRACKETS.search(before)
        if crowded or (after.startswith("^") and not re.fullmatch(r"[\d.]+", text)):
            text = f"({text})"
        # The braces may also be LaTeX's, as in \frac{b}{se}.
        return f"{{{text}}}"

    return _FIELD.sub(filled, template)


def describe(value: Value) -> str:
    """A value in running text."""
    point = value.point
    if isinstance(point, Words):
        return plain(", ".join(point[:5])) + (", and so on" if len(point) > 5 else "")
    if not isinstance(point, (float, np.ndarray)):
        return plain(point)
    if value.labels == (("lower", "upper"),):
        return " to ".join(f"${number(limit)}$" for limit in np.asarray(point))
    if np.size(point) <= _MOST_SHOWN * 2 and value.labels:
        rows = zip(np.asarray(point), value.labels[0], strict=True)
        text = in_words([f"${_maths(row)}$ for {plain(name)}" for row, name in rows])
        across = [plain(name) for axis in value.labels[1:] for name in axis]
        return text + (f", where the columns are {in_words(across)}" if across else "")
    return f"${_maths(point)}$"


def _maths(point: Any) -> str:
    if not isinstance(point, (float, np.ndarray)):
        return rf"\text{{{re.sub(r'[^A-Za-z0-9 .,-]', ' ', str(point))}}}".replace("  ", " ")
    if not np.ndim(point):
        return number(float(point))
    point = np.asarray(point)
    shown = point if len(point) <= _MOST_SHOWN else point[:5]
    entries = [_maths(entry) for entry in shown] + [r"\ldots"] * (len(shown) < len(point))
    return "(" + r",\ ".join(entries) + ")"


def final_answer(expectation: Expectation) -> list[str]:
    value = _as_shown(expectation.answer)
    form = getattr(expectation.answer, "form", None)
    if form is None:
        return [f"So `{expectation.variable}` is {describe(value)}."]
    several = isinstance(value.point, Collection) and not isinstance(value.point, str)
    right = sorted(map(label, value.point if several else [value.point]))
    joint = ", " if form == "letters" else " or "
    lines = [f"`{expectation.variable}` is {plain(joint.join(right))}."]
    against: dict[str, list[str]] = {}
    for option, why in sorted(getattr(expectation.answer, "reasons", {}).items()):
        if option not in right:
            against.setdefault(why.sentence, []).append(plain(option))
        # Where the right options are worked out, a reason is for when its option is wrong.
        elif form == "letters" and not getattr(expectation.answer, "varies", True):
            lines.append(f"Option {plain(option)} holds: {why.sentence}")
    return lines + [f"Not {in_words(options, 'or')}: {why}" for why, options in against.items()]
