import numpy as np
import pytest

from tests.marking.helpers import hand_in, key_of

ONE = key_of(
    'key.expect("x", key.choice("b", {"a": ("times-as-likely", "Risk ratio", "Odds, not risk."),'
    ' "c": "A coefficient is not a probability."}))'
)
MANY = key_of('key.expect("x", key.choices(["a", "d"], {"b": "No.", "c": "Nor.", "e": "Never."}))')


@pytest.mark.parametrize("value", ["b", " B ", "(b)", "b.", ["b"], "Option B", np.str_("b")])
def test_a_letter_in_any_form(value):
    assert hand_in(ONE, x=value).outcome == "correct"


@pytest.mark.parametrize("value", ["abc", ["a", "b"], 2, True, "the second one", [["b"]], {"b": 1}])
def test_hedging_and_nonsense_are_unreadable(value):
    assert (hand_in(ONE, x=value).credit, hand_in(ONE, x=value).mistake) == (0, "unreadable")


def test_a_wrong_option_gets_its_reason_and_no_more():
    assert hand_in(ONE, x="a").mistake == "times-as-likely"
    assert hand_in(ONE, x="c").parts[0].message == "A coefficient is not a probability."
    assert hand_in(ONE, x="z").outcome == "wrong"


@pytest.mark.parametrize(
    ("value", "credit"),
    [
        (["d", "a"], 1), ({"a", "d"}, 1), ("a, d", 1), ("A and D", 1), ("ad", 1), ("da", 1),
        (["a", "a"], 0.5), ("abd", 2 / 3), ("abcde", 0), ("bc", 0), ([], 0),
    ],
)  # fmt: skip
def test_ticking_everything_does_not_pay(value, credit):
    assert hand_in(MANY, x=value).credit == pytest.approx(credit)


def test_the_right_option_follows_the_students_own_number():
    key = key_of(
        'key.expect("p", key.wald_p(9.781, 5.299))',
        'key.expect("x", key.choice(lambda p: "a" if p < 0.05 else "b",'
        ' {"a": "It is not below.", "b": "It is below.", "c": "Never."}, p="p"))',
    )
    assert hand_in(key, p=0.065, x="b").outcome == "correct"
    assert hand_in(key, p=0.065, x="a").outcome == "wrong"
    assert hand_in(key, p=0.0325, x="a").outcome == "follow_through"
    assert hand_in(key, p=0.0325, x="b").outcome == "correct"
    assert hand_in(key, x="b").outcome == "correct"


def test_labels():
    key = key_of('key.expect("x", key.label(lambda d: d.band.mode()[0], d=key.data("d")))')
    assert hand_in(key, x=" North").credit == 1
    assert hand_in(key, x="south").outcome == "wrong"
    assert hand_in(key_of('key.expect("x", key.label(12))'), x=np.float64(12)).credit == 1


def test_the_worked_solution_explains_the_wrong_options():
    assert MANY.worked("q1") == ["`x` is a, d.", "Not b: No.", "Not c: Nor.", "Not e: Never."]


def test_a_true_option_that_is_left_out_can_be_named():
    key = key_of(
        'key.expect("x", key.choices(["a", "b"], {"a": ("zero-overlooked", "Zero has no log."),'
        ' "b": "So it is.", "c": ("sign-overlooked", "It is positive.")}))'
    )
    assert hand_in(key, x=["b"]).mistake == "zero-overlooked"
    assert hand_in(key, x=["b", "c"]).mistake == "sign-overlooked"
    assert hand_in(key, x=["a"]).mistake is None
