import math
import random

import pytest

from fitmark.desk.anonymity import HIDDEN, Anonymiser, ClassList
from fitmark.desk.likeness import Likeness
from fitmark.desk.quoted_numbers import Evidence, check_numbers
from fitmark.reports.own_numbers import OwnFit, OwnNumber, OwnNumbers

FIT = OwnFit("fit", "fit", "binomial", "logit", ["Intercept", "rate"], [-5.1, 0.158], [0.15, 0.009])
EVIDENCE = Evidence(
    OwnNumbers(
        [
            OwnNumber("q1", "or_1", 1.1712, "ratio"),
            OwnNumber("q2", "p", 0.1256, "probability"),
            OwnNumber("q3", "change", -44.78, "percent"),
            OwnNumber("q4", "rows", 8000),
        ],
        [FIT],
    ),
    asked="Your applicant is offered 20.5%.",
    printed="Pseudo R-squ.: 0.08413",
)
NOTHING = "matches nothing of theirs"


@pytest.mark.parametrize(
    ("prose", "findings"),
    [
        ("The odds rise by 17%.", ["their percentage change"]),
        ("by 17 per cent, or 17.1 %", ["their percentage change"] * 2),
        ("multiplied by 1,17 or 1.2", ["their ratio"] * 2),
        ("multiplied by 1.18", [NOTHING]),
        ("a 117% rise", [NOTHING]),
        ("13 in 100, 1 in 8, 12.6% or .126", ["their probability"] * 4),
        ("a chance of 12.6", [NOTHING]),
        ("falls by 45%, that is −44.8%", ["their percentage change"] * 2),
        ("a slope of -0.158", [NOTHING]),
        ("a slope of 0.158 (0.009)", ["their coefficient", "their standard error"]),
        ("95% confidence interval 1.15-1.19, p < 0.05", ["an end of their 95% interval"] * 2),
        ("all 8,000 loans", ["their answer"]),
        ("8,000% of them", [NOTHING]),
        ("at 20.5%", ["given in the questions"]),
        ("a loan at 10% has a 2.9% risk", ["the value used for 2.9%", "their probability"]),
        ("4 points give 1.88 times the odds", ["the value used for 1.88", "their odds ratio"]),
        ("it explains 8.41%", ["in their output"]),
        ("In question 12, or_1, R^2 and the 3rd x2 gave 1 answer", []),
    ],
)
def test_each_number_is_traced(prose, findings):
    assert [check.finding for check in check_numbers(prose, EVIDENCE)] == findings


def test_any_rounding_of_an_own_number_matches_and_the_next_digit_does_not():
    luck = random.Random(1)
    for _ in range(300):
        value, places = math.exp(luck.uniform(-2, 6)), luck.randint(1, 5)
        evidence = Evidence(OwnNumbers([OwnNumber("q", "x", value, "odds")]))
        prose = f"{value:.{places}f} and {value + 1.1 * 10**-places:.{places + 1}f}"
        assert [check.tone for check in check_numbers(prose, evidence)] == ["own", "none"]


def test_no_text_breaks_the_check():
    luck = random.Random(2)
    pieces = [*"0123456789.,-−%e ", " in ", " per cent", "e99", "e-99", "9" * 400, "٣", "²"]
    for _ in range(500):
        prose = "".join(luck.choices(pieces, k=30))
        assert all(check.quoted in prose for check in check_numbers(prose, EVIDENCE))


def test_a_name_is_hidden_and_the_answer_is_not():
    others = ClassList(["bo002", "20231234"], ["Bo van Dijk"], "Fit a Poisson model.")
    hide = Anonymiser(["17", "20231234", "sp@uni.ac.uk"], ["Will Poisson"], others)
    assert hide.text("<p>With Bo van Dijk, bo002.</p>") == f"<p>With {HIDDEN}, {HIDDEN}.</p>"
    assert hide.text("will poisson (20231234, SP@uni.ac.uk). Will") == "# (#, #). #".replace(
        "#", HIDDEN
    )
    assert hide.text('STUDENT_ID = "a friend"') == f'STUDENT_ID = "{HIDDEN}"'
    untouched = "The Poisson rate will rise 17%, to 0.20231234."
    assert hide.text(untouched) == untouched


def test_like_answers_are_chained():
    texts = {"a": "odds rise", "x": "no cause shown", "b": "the odds rise fast", "y": "no cause"}
    assert list(Likeness(texts).chain(texts)) == ["a", "b", "x", "y"]
