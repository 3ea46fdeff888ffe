"""Drafts on simulated data verify, or say why not and leave nothing behind."""

import contextlib

import numpy as np
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from fitmark.assignments.assignment import load_assignment
from fitmark.cli import main
from fitmark.course.drafting.fit_questions import CALLS
from fitmark.course.drafting.quoting import identifier, literal, span
from fitmark.course.drafting.request import MODELS
from fitmark.course.drafting.tidying import Tidied
from fitmark.errors import FitmarkError
from fitmark.models.families import FAMILIES
from tests.drafting.simulated import TOWNS, survey


def test_every_family_can_be_drafted():
    assert CALLS.keys() == FAMILIES.keys() <= MODELS.keys()


@pytest.mark.parametrize(
    ("model", "formula", "options"),
    [
        ("linear", "score ~ log(income) * class", {}),
        ("quasibinomial", "hits ~ home town", {}),
        ("conditional_logit", "chosen ~ hours.worked + Q('home town')", {}),
        ("multinomial", "years ~ class", {"order": ("4", "2", "3", "5")}),
        ("ordinal", "grade ~ center(hours.worked) + income", {"order": ("low", "middle", "high")}),
        ("hurdle_poisson", "visits ~ `home town`", {}),
    ],
)
def test_a_draft_is_whole_and_verifies(course, draft, model, formula, options):
    made = draft(model, model, formula, **options)
    questions = load_assignment(course, model).questions
    assert made.verification.ok and made.verification.draws
    assert sum(each.kind == "key" for each in questions) >= 8
    assert questions[-2].plot_key and questions[-1].scheme.count("1 point:") == 3
    assert "drop=" not in made.notebook.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "model", "formula", "cause"),
    [
        (lambda t: t.assign(x=t.score), "logit", "I(score > 50) ~ x", "separate the outcome"),
        (lambda t: t.assign(x=3), "logit", "passed ~ x", '"x" is the same in every row'),
        (lambda t: t.assign(y=t.index < 3), "logit", "y ~ score", "Too few events: only 3"),
        (lambda t: t.head(2), "linear", "score ~ income", "too few rows"),
        (lambda t: t.assign(x=np.nan), "linear", "score ~ x", "All 300 rows lack x"),
        (lambda t: t.assign(x=2 * t.n), "poisson", "visits ~ x + n", "cannot be told apart"),
        (lambda t: t, "poisson", "score ~ n", "must hold counts"),
        (lambda t: t, "logit", "passed ~ incom", 'Did you mean "income"'),
        (lambda t: t, "logit", "grade ~ n", "Name the event with --event"),
        (lambda t: t, "ordinal", "grade ~ n", 'They are "high", "low", "middle"'),
        (lambda t: t, "logit", "passed ~ 1", "needs a predictor"),
        (lambda t: t, "poisson", "visits ~ n | class", "takes no inflation"),
    ],
)
def test_a_refusal_names_its_cause(course, draft, change, model, formula, cause):
    before = set(course.source("").iterdir())
    with pytest.raises(FitmarkError, match=cause):
        draft("refused", model, formula, change(survey()))
    assert set(course.source("").iterdir()) == before


@pytest.mark.parametrize("name", ["taken", "../out", ".hidden"])
def test_the_command_never_writes_over_or_outside(course, ask, name):
    course.source("taken").mkdir(exist_ok=True)
    data = str(ask("logit", "passed ~ n").data)
    with contextlib.chdir(course.root):
        words = ["new", name, "--data", data, "--model", "logit", "--formula", "passed ~ n"]
        assert CliRunner().invoke(main, words).exit_code == 2
    assert not any(course.source("taken").iterdir()) and not (course.root / "out").exists()


def test_gaps_are_left_out_only_where_the_model_needs_the_value(ask):
    table = survey().astype({"class": object})
    table.loc[:9, "class"], table.loc[10:29, "score"] = None, None
    tidied = Tidied(ask("logit", "passed ~ class", table))
    assert tidied.table["class_"].tolist() == table["class"][10:].map(int).tolist()
    assert tidied.table["passed_yes"].tolist() == (table.passed[10:] == "yes").tolist()
    assert "Left out 10 of 300 rows, which lack class_." in tidied.notes


@pytest.mark.parametrize(
    ("levels", "event", "column"),
    [
        (("case", "control"), None, "y_case"),
        (("no", "yes"), "no", "y_no"),
        ((2, 1), None, "y_2"),
        ((False, True), "False", "y_0"),
    ],
)
def test_the_event(ask, levels, event, column):
    table = survey().assign(y=np.resize(levels, 300))
    tidied = Tidied(ask("logit", "y ~ score", table, event=event))
    assert tidied.outcomes == [column] and tidied.table[column].tolist() == [1, 0] * 150


def test_students_get_only_the_columns_that_they_need(ask):
    tidied = Tidied(ask("binomial", "hits ~ class", keep=("home town",)))
    assert list(tidied.table) == ["home_town", "class_", "n", "hits", "failures"]


def test_r_spelling_is_understood(ask):
    formula = "visits ~ factor(class) + I(hours.worked^2) + offset(log(years)) | home town"
    request = Tidied(ask("zero_inflated_poisson", formula)).request
    assert request.formula == "visits ~ C(class_) + I(hours_worked**2)"
    assert (request.exposure, request.inflation) == ("years", "home_town")


def test_a_dot_stands_for_the_other_columns(ask):
    table = survey()[["visits", "class", "years", "n"]]
    request = Tidied(ask("poisson", "visits ~ .", table, exposure="years")).request
    assert request.formula == "visits ~ class_ + n"


@pytest.mark.parametrize("text", [*TOWNS, "a`b", "`", "back\\slash", "{x}", "2nd", "for", "%"])
def test_text_stays_text(text):
    (inline,) = MarkdownIt().parseInline(span(text))[0].children
    assert (inline.type, inline.content) == ("code_inline", text)
    assert eval(literal({text: [text]})) == {text: [text]}
    assert eval(identifier(text), {identifier(text): 1}) == 1
