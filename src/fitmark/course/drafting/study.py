"""The instructor's model on the whole of their data, and the words and code that describe it."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import patsy

from fitmark.course.drafting.quoting import identifier, literal, span
from fitmark.course.drafting.request import MODELS
from fitmark.course.drafting.tidying import Tidied
from fitmark.errors import FitmarkError
from fitmark.models.design import Column, Design
from fitmark.models.links import LOGIT
from fitmark.models.rows import variables_in

Profile = Mapping[str, Any]
_LEARNED = re.compile(r"\b(center|standardize|scale|bs|cr|cc)\(")
_FEWEST_ON_A_CURVE = 5


@dataclass(frozen=True)
class Slope:
    """One coefficient, which questions are asked about."""

    column: Column
    printed: str
    """Its name in statsmodels."""
    category: Any
    value: float
    z: float
    stands_alone: bool
    """No other term moves with it."""


class Study:
    def __init__(self, tidied: Tidied) -> None:
        self.request, self.table, self.meanings = tidied.request, tidied.table, tidied.meanings
        self.outcomes, self.categories = tidied.outcomes, tidied.categories
        self.outcome, self.right_side = tidied.outcomes[0], tidied.right_side
        self.notes = tidied.notes
        self.name = identifier(self.request.data.stem).strip("_")
        self.model = MODELS[self.request.model](self.formula(), self.name, **self._options)
        self.family, self.link = self.model.family, self.model.link
        self.reference = self.model.solve(lambda _: self.table)
        self.fit = self.reference.fit
        if problems := self.reference.problems():
            raise FitmarkError(problems[0])

    @property
    def has_dispersion(self) -> bool:
        return bool(self.family.has_scale or self.model.dispersions)

    @property
    def _options(self) -> dict[str, Any]:
        request, options = self.request, {}
        for name in ("exposure", "groups", "inflation", "link"):
            options[name] = getattr(request, name)
        if request.model == "multinomial":
            options["baseline"] = self.categories[0]
        options["order"] = self.categories or None
        options["dispersion"] = "pearson" if request.model.startswith("quasi") else None
        return {name: value for name, value in options.items() if value is not None}

    def formula(self, right_side: str = "") -> str:
        return f"{' + '.join(self.outcomes)} ~ {right_side or self.right_side}"

    def key(self, right_side: str = "") -> str:
        options = "".join(f", {name}={literal(value)}" for name, value in self._options.items())
        formula = literal(self.formula(right_side))
        return f"key.{self.request.model}({formula}, data={literal(self.name)}{options})"

    @property
    def event(self) -> str:
        if self.model.grouped:
            return f"one trial counts towards {span(self.outcome)}"
        return f"{span(self.outcome)} is 1"

    @property
    def ratio(self) -> str:
        """What exp(b) is called, if anything."""
        if self.family.has_equations:
            return "relative risk ratio"
        return "" if self.family.has_cutpoints and self.link is not LOGIT else self.link.ratio

    def multiplied(self, category: Any = None) -> str:
        """What exp(b) multiplies."""
        outcome = span(self.outcome)
        if self.family.has_equations:
            return f"the probability of {span(category)} relative to {span(self.categories[0])}"
        if self.family.has_cutpoints:
            return f"the odds of being above any given category of {outcome}"
        if self.family.counts:
            return f"the expected count of {outcome}" if self.family.glm else r"the mean $\mu$"
        return f"the {self.ratio.removesuffix(' ratio')} that {self.event}"

    @property
    def predicted(self) -> str:
        if self.family.binary:
            return f"the probability that {self.event}"
        if self.family.categorical:
            return f"the probability of each category of {span(self.outcome)}"
        return f"the expected {'count' if self.family.counts else 'value'} of {span(self.outcome)}"

    @cached_property
    def factors(self) -> list[str]:
        """The columns that are used by their levels."""
        designs = [self.fit.design, *([self.fit.zero.design] if self.fit.zero else [])]
        coded = [f.code for d in designs for c in d.columns for f in c.factors if f.coding]
        inside = {name for code in coded for name in variables_in(code)}
        return [
            n for n in self.fit.variables if n in inside or self.table[n].dtype.kind not in "if"
        ]

    def levels(self, name: str) -> list[Any]:
        return sorted(self.table[name].unique().tolist())

    def is_continuous(self, name: str) -> bool:
        return name not in self.factors and self.table[name].nunique() >= _FEWEST_ON_A_CURVE

    def tidy(self, name: str, value: float) -> Any:
        """A round number that the column could hold."""
        column = self.table[name]
        if not self.is_continuous(name):
            return value.item() if isinstance(value, np.generic) else value
        spread = column.quantile(0.75) - column.quantile(0.25) or column.std()
        places = -int(np.floor(np.log10(spread / 3)))
        rounded = round(float(value), min(places, 0) if column.dtype.kind == "i" else places)
        rounded = rounded if column.min() <= rounded <= column.max() else float(value)
        return int(rounded) if rounded.is_integer() else rounded

    def quantiles(self, name: str, *shares: float) -> list[Any]:
        values = self.table[name].quantile(shares, interpolation="nearest")
        return list(dict.fromkeys(self.tidy(name, each) for each in values))

    def printed(self, design: Design) -> dict[Column, str]:
        """statsmodels' name for each column."""
        right_side = self.right_side if design is self.fit.design else self.zero_side
        environment = patsy.EvalEnvironment([{"np": np, "numpy": np}])
        theirs = patsy.dmatrix(right_side, self.table, environment, return_type="dataframe")
        ours = design.matrix(design.on(None))
        return {
            column: theirs.sub(values, axis=0).abs().max().idxmin()
            for column, values in zip(design.columns, ours.T, strict=True)
        }

    @property
    def zero_side(self) -> str:
        return str(self.model.zero)

    @cached_property
    def slopes(self) -> list[Slope]:
        """Those that are easiest to put into words come first, and of those the clearest."""
        design, found = self.fit.design, []
        for column, printed in self.printed(design).items():
            codes = [factor.code for factor in column.factors]
            sharing = [
                c for c in design.columns if set(variables_of(c)) & set(variables_of(column))
            ]
            alone = all([factor.code for factor in c.factors] == codes for c in sharing)
            alone = alone and len(codes) == 1 and column.factors[0].basis is None
            for category in self.categories[1:] if self.family.has_equations else [None]:
                b = self.fit.coefficient(column.name, category)
                z = b / self.fit.standard_error(column.name, category)
                found += [Slope(column, printed, category, b, z, alone)] * bool(codes)

        def awkwardness(slope: Slope) -> tuple[Any, ...]:
            has_steps = slope.printed in self.table and self.is_continuous(slope.printed)
            clear = abs(slope.z) > 2
            return not slope.stands_alone, not (has_steps and clear), -abs(slope.z)

        return sorted(found, key=awkwardness)

    @cached_property
    def varied(self) -> str:
        """The predictor that is plotted, and that differs between students' profiles."""
        names = [name for slope in self.slopes for name in variables_of(slope.column)]
        return next(filter(self.is_continuous, names), names[0])

    def equation(self, at: Profile, numbers: Profile, zeros: bool = False) -> tuple[str, str]:
        """Lines to run first, and then η. `numbers` is `at` with numbers in place of code."""
        design = self.fit.need("zero").design if zeros else self.fit.design
        prefix, printed = self.family.zero_prefix * zeros, self.printed(design)
        b = "b.loc" if self.family.has_equations else "b"
        lines, pieces = "b = fit.params\n", []
        if any(_LEARNED.search(name) for name in printed.values()):
            right_side = literal(self.zero_side if zeros else self.right_side)
            lines += f"design = patsy.dmatrix({right_side}, data).design_info\n"
            lines += f"case = pd.DataFrame([{literal(dict(at))}])\n"
            lines += 'x = patsy.dmatrix(design, case, return_type="dataframe").iloc[0]\n'
            names = "x.index" if self.family.has_intercept else "x.index[1:]"
            term = f"{literal(prefix)} + term" if prefix else "term"
            return lines, f"sum({b}[{term}] * x[term] for term in {names})"
        for column, name in printed.items():
            coded = Column(tuple(factor for factor in column.factors if factor.coding))
            if weight := design.at([coded], numbers, False)[0]:
                values = [_filled(f.code, at) for f in column.factors if not f.coding]
                values = [value for value in values if value != "1"]
                values += [literal(weight)] * bool(weight != 1)
                pieces.append(" * ".join([f"{b}[{literal(prefix + name)}]", *values]))
        if len(line := " + ".join(pieces) or "0") > 80:
            line = "(\n    " + "\n    + ".join(pieces) + "\n)"
        return lines, line


def variables_of(column: Column) -> list[str]:
    return [name for factor in column.factors for name in variables_in(factor.code)]


def _filled(code: str, at: Profile) -> str:
    """A term's expression, with the profile's values in place of the columns."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return ast.parse(literal(at[node.id]), mode="eval").body if node.id in at else node

    if code in at:
        return literal(at[code])
    filled = ast.unparse(Filler().visit(ast.parse(code.strip(), mode="eval")))
    return filled.removeprefix("I")
