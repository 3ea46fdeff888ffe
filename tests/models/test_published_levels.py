"""A misspelt level of a published model is refused, and is not taken for the reference."""

import pytest

from fitmark import key
from fitmark.errors import ModelError


def eta(named, level, **options):
    fit = key.published_logit({"Intercept": 1, f"x[{named}]": 2, "x[other]": 4}, **options).fit
    return fit.coefficients[0] @ fit.row({"x": level})


@pytest.mark.parametrize(
    ("named", "level"),
    [("middle", "midle"), ("middle", "Middle"), ("high", "hihg"), ("part time", "part-time ")],
)
def test_a_misspelling_is_refused(named, level):
    with pytest.raises(ModelError, match=f'Did you mean "{named}"'):
        eta(named, level)


@pytest.mark.parametrize(
    ("named", "level"),
    [("female", "male"), ("group B", "group A"), ("p95", "p25"), ("uninsured", "insured")],
)
def test_another_level_is_the_reference(named, level):
    assert (eta(named, level), eta(named, named), eta(named, "other")) == (1, 3, 5)


def test_a_stated_reference_is_the_only_other_level():
    assert eta("north", "nort", reference={"x": "nort"}) == 1
    with pytest.raises(ModelError, match='no level "medium"'):
        eta("middle", "medium", reference={"x": "low"})
    for reference in ({"x": "middle"}, {"y": "low"}):
        with pytest.raises(ModelError, match="reference="):
            eta("middle", "low", reference=reference)
