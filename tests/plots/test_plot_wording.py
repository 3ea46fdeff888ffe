import pytest

from fitmark.answers.figures import Panel, PlotAxis
from fitmark.marking.plots.features import is_labelled, places_of
from fitmark.marking.plots.wording import meant_by, says


def labelled(x_label, y_label, x="interest", y="probability", in_per_cent=False):
    across = PlotAxis(x_label, (5, 29), False)
    up = PlotAxis(y_label, (0, 1), False, divided=in_per_cent)
    return is_labelled(Panel(across, up, (), (), ""), x, y, "default", None)


@pytest.mark.parametrize(
    "label",
    ["Prob.", "Default risk", r"$\hat{p}$", "Pr(default = 1)", "Probability (logit model)",
     "Share that default at each interest rate"],
)  # fmt: skip
def test_usual_words_for_a_probability(label):
    assert labelled("Interest rate (%)", label)


@pytest.mark.parametrize(
    "label",
    ["", "Relative risk", "Log-likelihood", "1 − P(default)", "P(default = 0)", r"$P(default \leq k)$",
     "Chance of no default", "Probability of rain", "Default (%)", "p_default"],
)  # fmt: skip
def test_labels_that_mean_something_else(label):
    assert not labelled("Interest rate (%)", label)


def test_per_cent_does_not_make_the_other_axis_label_right():
    assert labelled("Interest", "Defaults (%)", in_per_cent=True)
    assert not labelled("Interest", "Interest (%)", in_per_cent=True)


def test_a_predictor_may_be_called_a_share():
    assert labelled("share female", "Probability", x="share|female")


@pytest.mark.parametrize(
    ("text", "names", "meant"),
    [
        ("Logistic regression line", ["linear", "logit"], {1}),
        ("OLS curve", ["linear", "logit"], {0}),
        ("Generalised linear model", ["linear", "binomial"], {1}),
        ("Negative-binomial", ["binomial", "negative binomial"], {1}),
        ("Linear or logit", ["linear", "logit"], {0, 1}),
        ("Probit curve", ["linear", "logit"], set()),
        ("very likely", ["likely", "very likely"], {1}),
        ("III", ["I", "II", "III"], {2}),
        ("Voc.", ["general", "vocational"], {1}),
        (r"$\mu \pm 2\sigma$", ["mean", ["2", "standard deviation"]], {1}),
    ],
)
def test_which_name_a_legend_gives(text, names, meant):
    assert meant_by(text, names) == meant


def test_a_number_is_not_found_inside_another():
    assert says("#17", "17") and says("17.0", "17")
    assert not any(says(text, "17") for text in ("3.17", "170", "117", "17.5"))


def test_bars_for_categories_stand_at_their_own_names():
    def places(*texts):
        axis = PlotAxis("", (-1, 3), False, ticks=tuple(enumerate(texts)))
        return places_of(axis, ["low", "very low", "high"])

    assert list(places("Low", "Very low", "High")) == [0, 1, 2]
    assert places("high", "low", "very low") is None
    assert places() is None
