"""Makes the table that students get: plain names, complete rows and an outcome ready to fit."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coursetools import read_clean
from fitmark.answers.values import label
from fitmark.assignments.tables import read_data
from fitmark.course.drafting.quoting import identifier, span
from fitmark.course.drafting.request import Request
from fitmark.errors import FitmarkError, WrongCall
from fitmark.models import formula
from fitmark.models.names import friendly, listed
from fitmark.models.rows import Rows, variables_in

FEWEST_EVENTS = 5
_TRIALS = {"n", "total", "trials", "size", "number"}
_NO_EVENT = re.compile(r"(no|not|non|none|never|control|absent|negative|neg|false)\b", re.I)


class Tidied:
    """`notes` tell the instructor of every change and guess; `meanings` tell the students."""

    def __init__(self, request: Request) -> None:
        raw = read_data(request.data)
        names: dict[str, str] = {}
        for old in raw:
            names[old] = identifier(old, {*names.values(), *raw} - {old})
        self.table = raw.rename(columns=names)
        self.request = request.spelt(names)
        self.notes: list[str] = []
        self.meanings = {new: f"Originally {span(old)}" for old, new in names.items() if new != old}
        outcomes, terms = formula.parse(self.request.formula)
        terms += formula.parse(f"y ~ {self.request.inflation or 1}")[1]
        self._codes = [code for term in terms for code in term]
        self.right_side = self.request.formula.partition("~")[2].strip()
        if not self._codes:
            raise WrongCall('A draft needs a predictor, as in --formula "passed ~ hours".')

        given = filter(None, [self.request.trials, self.request.exposure, self.request.groups])
        self._used = _variables([*outcomes, *self._codes, *given])
        for name in self._used:
            Rows(self.table).column(name)
        self.notes += [
            f'"{old}" is called {new}.'
            for old, new in names.items()
            if old != new and new in self._used
        ]
        gaps = [name for name in self._used if self.table[name].isna().any()]
        self._keep(self.table[self._used].notna().all(axis=1), f"lack {' or '.join(gaps)}")
        self.outcomes = [self._as_column(code) for code in outcomes]
        self.categories: list[Any] = []
        self._settle_outcome()
        for name in _variables([*outcomes, *self._codes]):
            if self.table[name].nunique() < 2:
                raise FitmarkError(f'"{name}" is the same in every row, so it tells us nothing.')
        self._rescale()
        wanted = {*self._used, self.request.groups}
        wanted |= {Rows(self.table).column(names.get(each, each)).name for each in request.keep}
        # The rest of the file may name people, or hold next week's answers.
        if others := [name for name in self.table if name not in wanted]:
            self.table = self.table.drop(columns=others)
            self.notes.append(f"Students get only {', '.join(self.table)}. --keep adds columns.")

    def _keep(self, rows: pd.Series, why: str) -> None:
        if not rows.any():
            raise FitmarkError(f"All {len(rows):,} rows {why}, so there is nothing to fit.")
        if not rows.all():
            self.notes.append(f"Left out {(~rows).sum():,} of {len(rows):,} rows, which {why}.")
        # Read afresh, since gaps turn whole numbers into decimals and True into an object.
        table = read_clean(io.StringIO(self.table[rows].to_csv(index=False)))
        for name in table:
            column = table[name]
            whole = column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < 2**53)).all()
            if name in self._used and column.dtype == bool:
                self.meanings[name] = "1 for true, 0 for false"
            if name in self._used and (whole or column.dtype == bool):
                table[name] = column.astype(int)
        self.table = table

    def _add(self, name: str, values: Any, meaning: str) -> str:
        name = identifier(name, list(self.table))
        self.table[name], self.meanings[name] = values, meaning
        self._used.append(name)
        self.notes.append(f"Added the column {name}: {meaning.replace('`', '')}.")
        return name

    def _as_column(self, code: str) -> str:
        if (shown := friendly(code)) in self.table:
            return shown
        values = pd.Series(Rows(self.table).value(code))
        if values.dtype == bool:
            return self._add("event", values.astype(int), f"1 where {span(shown)}, 0 elsewhere")
        return self._add(shown, values, span(shown))

    def _settle_outcome(self) -> None:
        request, name = self.request, self.outcomes[0]
        values = self.table[name]
        levels = sorted(values.unique().tolist())
        if request.takes("order"):
            self.categories = self._in_order(name, levels)
        elif request.takes("trials") and len(self.outcomes) == 2:
            self._keep(self.table[self.outcomes].any(axis=1), "have no trials")
        elif request.takes("trials") and (trials := self._trials(values, levels)):
            failures = Rows(self.table).numbers(trials) - Rows(self.table).numbers(name)
            meaning = f"{span(trials)} less {span(name)}"
            self.outcomes.append(self._add("failures", failures, meaning))
            self._keep(self.table[self.outcomes].any(axis=1), "have no trials")
        elif request.takes("event") or (request.model == "linear" and _is_yes_or_no(levels)):
            self._code_event(name, levels)
        elif request.model.startswith("truncated"):
            self._keep(values != 0, f"have 0 for {name}")
        if request.exposure:
            self.request = replace(request, exposure=self._as_column(request.exposure))
            self._keep(
                pd.Series(Rows(self.table).numbers(request.exposure) > 0), "have no exposure"
            )
        if request.takes("groups"):
            self.request = replace(request, groups=self._as_column(request.groups or self._sets()))

    def _in_order(self, name: str, levels: list[Any]) -> list[Any]:
        by_label, order = {label(level): level for level in levels}, self.request.order
        if not 3 <= len(levels) <= 20:
            raise FitmarkError(
                f'"{name}" has {len(levels)} categories, and this model takes 3 to 20. For two, '
                "use --model logit."
            )
        needs_order = self.request.model == "ordinal" and isinstance(levels[0], str)
        if (order or needs_order) and sorted(order) != sorted(by_label):
            raise WrongCall(
                f'List each category of "{name}" once in --order, from lowest to highest and with '
                f"commas between. They are {listed(by_label)}."
            )
        return [by_label[each] for each in order] or levels

    def _trials(self, values: pd.Series, levels: list[Any]) -> str | None:
        if self.request.trials or (len(levels) <= 2 and self.request.takes("event")):
            return self.request.trials
        numbers = self.table.select_dtypes("number")
        named = [name for name in numbers if name.lower() in _TRIALS and name not in self._used]
        if len(named) != 1 or values.name not in numbers or (values > numbers[named[0]]).any():
            raise WrongCall(
                'Name the column of trials with --trials, or write "successes + failures ~ x". '
                "For one yes or no in each row, use --model logit."
            )
        self.notes.append(f"Took {named[0]} for the number of trials. --trials names another.")
        self._used.append(named[0])
        return named[0]

    def _code_event(self, name: str, levels: list[Any]) -> None:
        by_label, event = {label(level): level for level in levels}, self.request.event
        if event is not None and by_label.keys() == {"0", "1"}:
            event = {"true": "1", "false": "0"}.get(event.lower(), event)
        if event not in by_label and (event is not None or len(levels) > 2):
            raise WrongCall(
                f'"{name}" holds {listed(list(by_label)[:8])}{" and more" * (len(levels) > 8)}. '
                f'Name the event with --event, or write a condition, as in "I({name} > 3) ~ x".'
            )
        event = event or max(reversed(by_label), key=lambda each: not _NO_EVENT.match(each))
        happened = self.table[name] == by_label[event]
        if len(levels) > 1 and (levels != [0, 1] or event != "1"):
            meaning = f"1 where {span(name)} is {span(event)}, 0 elsewhere"
            self.outcomes[0] = self._add(f"{name}_{event}"[:40], happened.astype(int), meaning)
            self.notes[-1] += " --event names another." * (self.request.event is None)
        if 0 < (rarer := min(happened.sum(), (~happened).sum())) < FEWEST_EVENTS:
            raise FitmarkError(
                f"Too few events: only {rarer} of {len(happened):,} rows have the rarer value of "
                f'"{name}". A draft needs {FEWEST_EVENTS} or more.'
            )

    def _sets(self) -> str:
        """The column that parts the rows into sets with one event each."""
        events = self.table[self.outcomes[0]]
        for name in self.table.columns.difference([*self._used, *self.outcomes], sort=False):
            sets = events.groupby(self.table[name])
            if self.table[name].notna().all() and (sets.sum() == 1).mean() > 0.9:
                self.notes.append(f"Took {name} for the matched sets. --groups names another.")
                return str(name)
        raise WrongCall("Name the column that holds the matched sets with --groups.")

    def _rescale(self) -> None:
        """On a huge or tiny scale, statsmodels stops short of the maximum for students too."""
        is_glm = re.fullmatch("linear|logit|probit|(quasi)?(binomial|poisson)", self.request.model)
        most = 1e6 if is_glm else 100
        for name in _variables(self._codes):
            own = [code for code in self._codes if name in variables_in(code)]
            is_power = (re.fullmatch(rf"{name}|I\({name} ?\*\* ?\d\)", code) for code in own)
            if self.table[name].dtype.kind not in "if" or not all(is_power):
                continue
            if 1 / most < (spread := self.table[name].std()) < most:
                continue
            power = int(np.floor(np.log10(spread)))
            factor, how = 10 ** abs(power), "over" if power > 0 else "times"
            values = [float(f"{each:.12g}") for each in self.table[name] / 10.0**power]
            meaning = f"{span(name)} {'divided by' if power > 0 else 'times'} {factor:,}"
            new = self._add(f"{name}_{how}_{factor}", values, meaning)
            self.right_side, zeros = (
                re.sub(rf"""(?<![\w.'"]){name}(?![\w.('"])""", new, text)
                for text in (self.right_side, self.request.inflation or "")
            )
            self.request = replace(self.request, inflation=zeros or None)


def _is_yes_or_no(levels: list[Any]) -> bool:
    return len(levels) == 2 and isinstance(levels[0], str)


def _variables(codes: list[str]) -> list[str]:
    return list(dict.fromkeys(name for code in codes for name in variables_in(code)))
