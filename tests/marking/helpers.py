"""Simulated data, and a way to sit a key with real student code."""

import ast
import contextlib
import io
import warnings
from functools import cache

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel

from fitmark.answers import capture, capture_named
from fitmark.key.loading import load_key
from fitmark.marking import CodeCell, Response, mark

GRADES = ["poor", "fair", "good"]


@cache
def table(name):
    rng = np.random.default_rng(4)
    n = 900
    d = pd.DataFrame({"score": rng.integers(610, 830, n), "debt": rng.normal(2, 1, n).round(2)})
    d["band"] = rng.choice(["east", "north", "south"], n)
    d["split"] = np.where(np.arange(n) % 3, "train", "test")
    d["y"] = rng.binomial(1, special.expit(6.7 - 0.0119 * d.score + 0.45 * d.debt))
    latent = 0.9 * d.debt + 0.5 * (d.band == "south") + rng.logistic(size=n)
    d["grade"] = np.array(GRADES)[np.digitize(latent, [0.8, 3.1])]
    pull = np.column_stack([0 * d.debt, 0.7 * d.debt - 0.6, -0.8 * d.debt + 0.9])
    d["plan"] = np.array(["basic", "plus", "saver"])[(pull + rng.gumbel(size=(n, 3))).argmax(1)]
    d["years"] = rng.integers(4, 40, n)
    d["claims"] = rng.poisson(d.years * np.exp(-2.5 + 0.35 * d.debt) * rng.gamma(3, 1 / 3, n))
    d["paid"] = rng.binomial(d.years, special.expit(1 - 0.4 * d.debt + rng.normal(0, 0.5, n)))
    d["unpaid"] = d.years - d.paid
    return d.head(60) if name == "few" else d


def key_of(*regions):
    return load_key({f"q{i}": region for i, region in enumerate(regions, 1)}, table)


def run_cell(source, names):
    """Run a cell as a notebook does, and record what the runner would."""
    before, printed, failure, line, last = dict(names), io.StringIO(), None, None, None
    lines = source.split("\n")
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        failure, line = f"SyntaxError: {error.msg}", error.lineno
        body = ast.parse("\n".join(lines[: line - 1])).body
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(printed):
        try:
            for statement in body:
                last = None
                if isinstance(statement, ast.Expr):
                    last = eval(compile(ast.Expression(statement.value), "cell", "eval"), names)
                else:
                    exec(compile(ast.Module([statement], []), "cell", "exec"), names)
        except Exception as error:
            failure, line = f"{type(error).__name__}: {error}", statement.lineno
    new = {k: x for k, x in names.items() if x is not before.get(k) and not k.startswith("_")}
    stored = {name: capture(value) for name, value in (new | {"_": last}).items()}
    numbers = {k: float(x) for k, x in new.items() if isinstance(x, float) or type(x) is int}
    return CodeCell(source, failure, line, stored, printed.getvalue(), numbers=numbers)


def sit(key, *cells, prompt=""):
    """Run one cell of student code for each question, and return the verdicts in order."""
    names = {"np": np, "pd": pd, "sm": sm, "smf": smf, "stats": stats, "d": table("d").copy()}
    names["OrderedModel"] = OrderedModel
    responses = []
    for question, source in zip(key.questions, cells, strict=True):
        cell = run_cell(source, names)
        answers = capture_named(key.variables(question), names)
        responses.append(Response(question, answers, (cell,) if source else (), prompt=prompt))
    return list(mark(key, responses).values())


def hand_in(key, **answers):
    """Mark typed answers, and return the last question's verdict."""
    responses = [
        Response(q, {name: capture(answers[name]) for name in key.variables(q) if name in answers})
        for q in key.questions
    ]
    return list(mark(key, responses).values())[-1]
