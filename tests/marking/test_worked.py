"""Worked steps read as a lecturer would write them."""

import pytest

from tests.marking.helpers import key_of

FIT = 'key.logit("y ~ score", data="d")'
ORDINAL = 'key.published_ordinal({"x": 1.0}, cutpoints=[0.5, 2.0], order=["low", "middle", "high"])'


@pytest.mark.parametrize(
    ("quantity", "words"),
    [
        ('key.distribution_sd("poisson", rate=12)', r"\sqrt{{12}} ="),
        ("key.probability(log_odds=0.5)", "Exponentiate the log-odds"),
        (f'key.log_odds_se({FIT}, at={{"score": 700}})', r"x = {(1,\ 700)}"),
        ("key.interval(1, 0.5)", "$0.020018$ to $1.97998$"),
        (f'key.odds_ratio({FIT}, "score", per=0.05)', r"\exp(0.05 \times"),
        (f'key.crossing({FIT}, "score")', "With score at 0"),
        ('key.count("d", rows="index == 0")', "There is 1 row where"),
        ('key.poisson("y ~ 1", data="d", exposure="score")', "with `score` as exposure"),
        (f'key.cumulative_probabilities({ORDINAL}, at={{"x": 1}})', "for middle or lower"),
        ("key.confusion_matrix(tn=5, fp=1, fn=2, tp=3)", "are predicted 0 and predicted 1"),
        ('key.choice("c", dict.fromkeys("abd", "No."))', "Not a, b or d: No."),
        ('key.choices(["a"], {"a": "Yes.", "b": "No."})', "Option a holds: Yes."),
        (FIT, "$ ${}"),
    ],
)
def test_the_steps_say(quantity, words):
    assert words in " ".join(key_of(f'key.expect("x", {quantity})').worked("q1"))
