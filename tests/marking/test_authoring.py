"""What an author is told: by `audit`, by a broken key, and in their own kernel."""

import json
import sys
from dataclasses import asdict

import pytest
from IPython.core.interactiveshell import InteractiveShell

from fitmark.answers import TABLES
from fitmark.key import current
from fitmark.key.loading import load_key
from fitmark.marking import Response, all_expected, audit, mark
from tests.marking.helpers import hand_in, key_of, table

RARE = 'key.expect("p", key.probability(log_odds=-8.0){})'


@pytest.mark.parametrize(
    ("region", "told"),
    [
        (RARE.format(""), 'drop=["odds-for-probability"]'),
        ('key.expect("x", key.distribution_sd("poisson", rate=1))', "inside the accepted range"),
        (
            'key.expect("x", key.poisson_probability(2, 1), prove=["tail-for-poin"])',
            "no mistake named",
        ),
        ('key.expect("x", key.odds(probability=0.618034))', "which"),
        (
            'key.expect("x", key.odds(probability=0.35), within=1e-7)',
            "rounded as the prompt allows",
        ),
        ('key.expect("x", key.choice("a", {"c": "No."}))', "option b has no reason"),
        ('key.expect("x", key.choices(["a", "b"], {}))', "every option is right"),
        ('key.expect("x", 1); key.require(lambda x: x > 2, "too few", x="x")', "too few"),
        ('key.expect("m", key.logit("I(debt > 2) ~ debt", data="d"))', "separate"),
        ('key.expect("m", key.multinomial("plan ~ debt", data="d", baseline="top"))', '"top"'),
        ('key.expect("x", 2.5, mistakes=[key.mistake("a", "A", "", lambda: [][0])])', "IndexError"),
        ('key.expect("x", key.log_odds(probability=1.0))', "NaN or infinity"),
        ('key.expect("x", key.probability("nothing"))', "No earlier expect"),
        ("pass", "without reaching key.expect"),
    ],
)
def test_audit_refuses(region, told):
    problems = audit(key_of(region)).problems
    assert problems
    assert any(told in problem.text for problem in problems), problems


@pytest.mark.parametrize("option", [', drop=["odds-for-probability"]', ", digits=7"])
def test_the_advice_works(option):
    assert audit(key_of(RARE.format(option))).problems == []


def test_a_mistake_that_cannot_apply_is_not_listed():
    one, ten = (key_of(f'key.expect("x", key.odds_ratio(0.3, per={k}))') for k in (1, 10))
    assert (audit(one).mistakes, audit(ten).mistakes) == (2, 4)
    assert "k-times-ratio" not in all_expected(one)["q1"][0].mistakes


@pytest.mark.parametrize(
    "bug",
    [
        'key.expect("x", key.no_such_quantity())',
        'key.expect("x", key.quantity(lambda: 1 / 0))',
        'key.expect("x", key.mean("d", "no_such_column"))',
        'key.expect("x", 1',
        'raise SystemExit; key.expect("x", 1)',
    ],
)
def test_a_broken_key_is_never_a_zero(bug):
    key = key_of(
        'key.expect("x", 0.5)',
        bug,
        'key.expect("y", key.odds(probability="x"))',
        'key.expect("z", 3)',
    )
    assert key.variables("q2")[0] == "x"
    verdicts = mark(key, [Response(q, {"x": 0.5, "z": 3}) for q in key.questions])
    assert [v.credit for v in verdicts.values()] == [1, None, None, 1]
    assert verdicts["q2"].outcome == verdicts["q3"].outcome == "key_error"
    assert verdicts["q2"].key_error not in verdicts["q2"].parts[0].message
    assert (key.worked("q2"), all_expected(key)["q2"]) == ([], [])


def test_loading_reads_no_data_and_regions_share_names():
    regions = {
        "a": 'study = key.logit("y ~ score", data="d"); key.expect("n", key.count("d"))',
        "b": 'key.expect("p", key.probability(study, at={"score": my}))',
    }
    read = []
    key = load_key(regions, lambda name: read.append(name) or table(name), {"my": 700})
    assert (key.variables("b"), read) == (("p", TABLES), [])
    assert hand_in(key, p=0.29).outcome != "key_error"
    json.dumps([asdict(each) for found in all_expected(key).values() for each in found])


def test_a_quantity_of_ones_own():
    key = key_of(
        'key.expect("p", key.probability(odds=0.25))',
        """key.expect("slope", key.quantity(lambda b, p: b * p * (1 - p), b=-0.5, p="p",
            steps=r"It is $\\frac{b}{1} \\times {p} \\times (1 - {p}) = {value}$.",
            mistakes=[key.mistake("bare", "Bare slope", "{given} is b.", lambda b: b)]))""",
    )
    assert hand_in(key, p=0.3, slope=-0.105).outcome == "follow_through"
    assert hand_in(key, p=0.3, slope=-0.5).mistake == "bare"
    assert key.worked("q2") == [
        r"It is $\frac{-0.5}{1} \times {0.2} \times (1 - {0.2}) = {-0.08}$.",
        "So `slope` is $-0.08$.",
    ]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    table("d").to_csv(tmp_path / "data" / "d.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(current, "_kernel_keys", {})
    yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


def test_in_an_authors_kernel(shell, capsys):
    shell.run_cell(
        "import pandas as pd, statsmodels.formula.api as smf\nfrom fitmark import key\n"
        "fit = smf.logit('y ~ score', pd.read_csv('data/d.csv')).fit(disp=0)\n"
        "p = fit.predict({'score': [700]})\nkey.expect('fit', key.logit('y ~ score', data='d'))"
    ).raise_error()
    test_cell = "key.expect('p', key.probability('fit', at={'score': 700}))"
    for _ in range(2):
        ran = shell.run_cell(test_cell)
        shown = capsys.readouterr()
        assert (ran.success, ran.result, shown.err) == (True, None, "")
        assert "accepted: 0." in shown.out
        assert "odds-for-probability: 0." in shown.out
    assert not shell.run_cell(f"p = p / (1 - p)\n{test_cell}").success
    assert "is the odds" in capsys.readouterr().out
