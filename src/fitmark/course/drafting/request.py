"""What the instructor asks for, and their formula in the spelling that students will use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fitmark.errors import WrongCall
from fitmark.key import fitted_models
from fitmark.models.names import listed, split_outside_brackets

MODELS = {
    name: value
    for name, value in vars(fitted_models).items()
    if getattr(value, "__module__", "") == fitted_models.__name__ and name[0] != "_"
}
_QUOTED = r""""[^"]*"|'[^']*'"""
# The models that take each option, by a part of their names.
_TAKEN_BY = {
    "order": "ordinal|multinomial",
    "event": "logit|probit|^binomial",
    "trials": "^(quasi)?binomial",
    "exposure": "^(?!hurdle).*(poisson|negative)",
    "groups": "conditional",
    "inflation": "inflated",
    "link": "^logit|^(quasi)?binomial|ordinal",
}


@dataclass(frozen=True)
class Request:
    data: Path
    model: str
    formula: str
    order: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    event: str | None = None
    trials: str | None = None
    exposure: str | None = None
    groups: str | None = None
    inflation: str | None = None
    link: str | None = None

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise WrongCall(f'--model is one of {listed(MODELS)}, not "{self.model}".')
        for option, pattern in _TAKEN_BY.items():
            if getattr(self, option) and not self.takes(option):
                takers = ", ".join(name for name in MODELS if re.search(pattern, name))
                raise WrongCall(f"A {self.model} draft takes no {option}. That is for {takers}.")

    def takes(self, option: str) -> bool:
        return bool(re.search(_TAKEN_BY[option], self.model))

    def spelt(self, names: Mapping[str, str]) -> "Request":
        """With each column under its new name, and R's ways of writing a model in patsy's."""
        formula, found = _respelt(self.formula, names), {}
        for option, pattern in (
            ("groups", r"strata\((\w+)\)"),
            ("exposure", r"offset\(np\.log\((\w+)\)\)"),
        ):
            if term := re.search(rf"\s*\+\s*{pattern}|\b{pattern}\s*\+\s*", formula):
                formula, found[option] = formula.replace(term[0], ""), term[1] or term[2]
        if (dot := re.fullmatch(r"(.*)~ ?\. ?", formula)) is not None:
            named = {*re.findall(r"\w+", dot[1]), *found.values()}
            named |= {names.get(str(each)) for each in (self.trials, self.exposure, self.groups)}
            formula = f"{dot[1]}~ {' + '.join(x for x in names.values() if x not in named)}"
        formula, *zeros = split_outside_brackets(formula, "|")
        formula = re.sub(r"^\s*cbind\((\w+),([^~]+)\)\s*~", r"\1 + I(\2) ~", formula)
        given = {
            option: _respelt(text, names)
            for option in ("trials", "exposure", "groups", "inflation")
            if (text := getattr(self, option))
        }
        given |= found | ({"inflation": zeros[0].strip()} if zeros else {})
        return replace(self, formula=formula.strip(), **given)  # type: ignore[arg-type]


def _respelt(text: str, names: Mapping[str, str]) -> str:
    """A name may be bare, in backticks or in Q()."""
    if text in names:
        return names[text]
    worded = (name for name in names if re.search(r"[^\W\d]", name))
    bare = "|".join(map(re.escape, sorted(worded, key=len, reverse=True)))
    pattern = (
        rf"""\bQ\(\s*(?P<quoted>{_QUOTED})\s*\)|(?P<ticked>`[^`]*`)|{_QUOTED}"""
        rf"|(?<![\w.])(?:(?P<bare>{bare or '(?!)'})(?![\w.(])"
        r"|(?P<numpy>log(?:2|10|1p)?|exp|sqrt)(?=\()|(?P<factor>(?:as\.)?factor)(?=\())|\^|\s+"
    )

    def respell(found: re.Match[str]) -> str:
        if name := found["bare"] or (found["quoted"] or found["ticked"] or "")[1:-1]:
            return names.get(name, f"Q({name!r})")
        if found["numpy"] or found["factor"]:
            return "C" if found["factor"] else f"np.{found[0]}"
        return " " if found[0].isspace() else "**" if found[0] == "^" else found[0]

    return re.sub(pattern, respell, text)
