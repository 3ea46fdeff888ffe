"""Writes the reference in docs/quantities.md from the code: python scripts/make_reference.py"""

import inspect
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from fitmark import key
from fitmark.calculation.answer_key import AnswerKey
from fitmark.calculation.expectation import LISTED
from fitmark.calculation.mistakes import TITLES
from fitmark.key.loading import load_key
from fitmark.marking.fits.explanations import SENTENCES

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "quantities.md"
MARKER = "<!-- scripts/make_reference.py writes the rest. -->"
TOPICS = {
    "Probabilities and ratios": "scales linear_predictor ratios",
    "Coefficients and effects": "estimates combinations rescaled marginal_effects",
    "Tests and intervals": "wald_tests joint_tests likelihood_ratio intervals",
    "Fit": "likelihood pseudo_r2 diagnostics",
    "Classification": "classification scoring",
    "Categories": "ordinal multinomial",
    "Counts": "counts overdispersion",
    "Tables of counts": "contingency stratified",
    "Distributions": "distributions",
    "From the data": "descriptive",
}
"""The modules of key/quantities under each heading."""

FILES = {
    "loans": "04-classification",
    "graduate": "05-ordinal",
    "hsb": "06-multinomial",
    "insurance": "07-counts",
    "schools": "08-proportions-and-families",
    "rand": "09-exam",
}
EARLIER = {
    "fit": 'logit("default ~ int_rate + long_term", "loans")',
    "ordered": 'ordinal("apply ~ pared + gpa", "graduate", '
    '["unlikely", "somewhat likely", "very likely"])',
    "choice": 'multinomial("prog ~ ses + write", "hsb", "academic")',
    "counts": 'poisson("claims ~ city + young", "insurance", exposure="holders")',
    "nb": 'negative_binomial("visits ~ chronic", "rand")',
    "inflated": 'zero_inflated_poisson("visits ~ coinsurance", "rand", inflation="chronic")',
}
"""The answers that docstrings' examples build on."""


def table(name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / "source" / FILES[name] / "data" / f"{name}.csv")


def summary_and_example(name: str) -> tuple[str, str]:
    summary, *_, example = (inspect.getdoc(getattr(key, name)) or "").split("\n\n")
    return " ".join(summary.split()), inspect.cleandoc(example)


def run_example(name: str) -> AnswerKey:
    """A key whose question "example" holds it."""
    example = summary_and_example(name)[1]
    earlier = "\n".join(f'key.expect("{n}", key.{model})' for n, model in EARLIER.items())
    if name in ("mistake", "require"):
        example += '\nkey.expect("x", 1)'
    elif name == "data" or name.startswith("published_"):
        example = f'key.expect("x", key.quantity(lambda made: 1, made={example}))'
    elif name != "expect":
        example = f'key.expect("x", {example})'
    return load_key({"earlier": earlier, "example": example}, table)


def _module(name: str) -> str:
    return getattr(key, name).__module__.rpartition(".")[2]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def reference() -> str:
    lines: list[str] = []
    shown: set[str] = set()
    for topic, modules in TOPICS.items():
        lines += [f"### {topic}", ""]
        proved: dict[str, None] = {}
        for module in modules.split():
            spellings: dict[int, list[str]] = {}
            for name in (name for name in key.__all__ if _module(name) == module):
                line = inspect.unwrap(getattr(key, name)).__code__.co_firstlineno
                spellings.setdefault(line, []).append(name)
            for *others, name in map(spellings.__getitem__, sorted(spellings)):
                takes = ", ".join(inspect.signature(getattr(key, name)).parameters)
                also = f" or {_names(others)}" * bool(others)
                lines.append(f"- `{name}({takes})`{also}: {summary_and_example(name)[0]}")
                (stated,) = run_example(name).questions["example"].expectations
                proved |= {s.mistake.name: None for s in stated.suspects if s.rank == LISTED}
        lines += (
            ["", f"Mistakes: {_names(n for n in proved if n not in shown)}.", ""]
            if (proved.keys() - shown)
            else [""]
        )
        shown |= proved.keys()
    others = sorted(TITLES.keys() - shown - SENTENCES.keys())
    lines += ["### Further mistakes in numbers and plots", "", _names(others) + ".", ""]
    lines += ["### Mistakes in a fit", "", _names(SENTENCES) + "."]
    return "\n".join(lines)


def page() -> str:
    written = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return f"{written}{MARKER}\n\n{reference()}\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
